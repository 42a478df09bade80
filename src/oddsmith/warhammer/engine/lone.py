"""The commonest target: one pool of wounds, which leaves the defender no choice.

Every blow then makes the same move, so the response is the powers of one small matrix.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from oddsmith.dice.arithmetic import DOUBLES, Array
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.lines import powers
from oddsmith.warhammer.engine.states import Index, State

MOST_WOUNDS = 100
MOST_DICE = 127

Loss = tuple[float, ...]
"""The chance of each number of wounds that a blow deals."""


@lru_cache(maxsize=256)
def one_blow(wounds: int, total: int, loss: Loss) -> Array:
    """[wounds lost before, after]. Nothing follows a wipe, so the last row is empty."""
    lost = np.arange(total)[:, None]
    after = lost + np.minimum(np.arange(len(loss)), wounds - lost % wounds)
    cells = (lost * (total + 1) + after).ravel()
    move = np.bincount(cells, np.tile(loss, total), (total + 1) ** 2).reshape(total + 1, -1)
    move.flags.writeable = False
    return move


class LonePool:
    """See `steps.Response`."""

    def __init__(
        self,
        starts: Sequence[State],
        ends: Index,
        most: int,
        move: Array,
        fails: int,
        tallied: bool = True,
    ) -> None:
        """`fails` is the chance that a die becomes a blow, in 36ths."""
        budget.check(DOUBLES, (most + 1) * len(starts) * len(move))
        moved = powers(move, [lost for lost, _ in starts], most if fails else 0, DOUBLES)
        reached = moved.sum((0, 1)).nonzero()[0]
        self._moved = moved[:, :, reached]
        """[blows, start, place]. A wipe counts only at the blow that brings it about."""
        self._wipes = reached[-1] == len(move) - 1
        self._blows = DOUBLES.binomials(most, fails, 36)[:, : len(moved)]
        self._ends, self._tallied = ends, tallied
        self._places = np.array(ends.places([(lost, 0) for lost in reached.tolist()]))

    def pull(self, values: Array) -> Array:
        moved, values = self._moved, values[self._places]
        budget.check(DOUBLES, len(self._blows) * moved.shape[1] * values.shape[1])
        if self._wipes:
            moved = moved.copy()
            moved[..., -1] = moved[..., -1].cumsum(0)
        by_blows = (moved.reshape(-1, len(values)) @ values).reshape(len(moved), -1)
        by_dice: Array = self._blows @ by_blows
        return by_dice.reshape(len(by_dice), moved.shape[1], -1).swapaxes(0, 1)

    def push(self, chances: Array, count: bool) -> Array:
        moved, columns = self._moved.swapaxes(1, 2), chances.shape[2]
        budget.check(DOUBLES, len(self._ends) * len(moved) * columns)
        by_blows = (self._blows.T @ chances).swapaxes(0, 1)
        ended = moved @ by_blows
        if self._wipes:
            ended[:, -1:] = moved[:, -1:] @ by_blows[::-1].cumsum(0)[::-1]
        if not (count and self._tallied):
            ended = ended.sum(0, keepdims=True)
        result = np.zeros((len(self._ends), len(ended), columns))
        result[self._places] = ended.swapaxes(0, 1)
        return result
