"""Balanced Blitz, as Global Domination 3.3 reshapes a battle's true endings."""

from collections.abc import Mapping

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.risk.forward import State

HOPELESS = 0.05
WIN_POWER = 1.3
TAIL = 0.10
OUTCOME_POWER = 1.8


def blitz_wins(true_wins: Array) -> Array:
    """The chance to win under Balanced Blitz, which depends only on the true chance."""
    return np.asarray(np.clip((_sharpened(true_wins) - TAIL) / (1 - 2 * TAIL), 0, 1))


def blitz_endings(endings: Mapping[State, float]) -> dict[State, float]:
    """The endings of one battle, from one start, under Balanced Blitz."""
    states = sorted(endings, key=lambda state: (state[1], -state[0]))
    chances = np.array([endings[state] for state in states])
    won = np.array([defenders == 0 for _, defenders in states])

    def shared(weights: Array, wins: Array) -> Array:
        weights = weights.copy()
        for side, share in ((won, wins), (~won, 1 - wins)):
            total = weights[side].sum()
            weights[side] = weights[side] / total * share if total else 0
        return weights

    true_wins = np.minimum(chances[won].sum(), 1.0)
    edges = np.cumsum(shared(chances, _sharpened(true_wins)))
    middle = np.diff(np.clip(edges, TAIL, 1 - TAIL), prepend=TAIL)
    final = shared(middle**OUTCOME_POWER, blitz_wins(true_wins))
    return {state: chance for state, chance in zip(states, final.tolist(), strict=True) if chance}


def _sharpened(wins: Array) -> Array:
    wins = np.where(wins <= HOPELESS, 0.0, np.where(1 - wins <= HOPELESS, 1.0, wins))
    return np.asarray(wins**WIN_POWER / (wins**WIN_POWER + (1 - wins) ** WIN_POWER))
