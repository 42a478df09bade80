"""The questions that a player asks about a battle."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import fsum
from typing import Any, NamedTuple

import numpy as np

from oddsmith import reading
from oddsmith.dice.arithmetic import DOUBLES, Arithmetic, Array, Number, arithmetic, to_weights
from oddsmith.dice.distribution import Distribution
from oddsmith.errors import InputError, LimitError
from oddsmith.risk.backward import solve
from oddsmith.risk.battle import Battle, Front
from oddsmith.risk.forward import Link, State, fight

MAX_FLOW_ARMIES = 60
_FAINTEST = 1e-280  # below this, underflow has eaten into the terms of a sum of doubles
# Balanced Blitz.
HOPELESS = 0.05
WIN_POWER = 1.3
TAIL = 0.10
OUTCOME_POWER = 1.8


class Survivors(NamedTuple):
    """The armies left on each side."""

    attackers: Distribution
    defenders: Distribution


@dataclass(frozen=True)
class Odds:
    """How a battle ends.

    Attackers left are those still with the attack: not the army at home, nor the one left in each
    territory on the way. Defenders left are those of every territory. `after_win` and
    `after_loss` are None if that result is impossible, or too unlikely for a double to hold.
    `p_reach` and `p_take` give, for each territory, the chance to attack it and to conquer it.
    `advice` maps the attacker's best dice in the first round to the defender's best number of dice.
    """

    p_win: Number
    attackers_left: Distribution
    defenders_left: Distribution
    after_win: Survivors | None
    after_loss: Survivors | None
    p_reach: tuple[Number, ...]
    p_take: tuple[Number, ...]
    advice: Mapping[tuple[int, ...], int]


def resolve(battle: Battle, *, exact: bool = False) -> Odds:
    """The odds of a battle.

    >>> resolve(Battle(attackers=2, defenders=3), exact=True).p_win
    Fraction(692225, 3359232)
    """
    battle.most_attackers(exact)
    numbers, fronts = arithmetic(exact), battle.fronts()
    plans = policies(battle, numbers)
    starts: dict[int, Any] = {battle.attackers: 1}
    lost: dict[State, Any] = defaultdict(int)
    beyond, reach, take = battle.all_defenders, [], []
    for front, policy in zip(fronts, plans, strict=True):
        beyond -= front.defenders
        reach.append(_total((p for a, p in starts.items() if a > front.floor), numbers))
        if battle.balanced_blitz:
            endings = _blitz(front, starts)
        else:
            endings = fight(front, starts, numbers, policy)
        won = {state: chance for state, chance in endings.items() if not state[1]}
        for (attackers, defenders), chance in endings.items():
            if defenders:
                lost[attackers, defenders + beyond] += chance
        take.append(_total(won.values(), numbers))
        starts = {attackers - 1: chance for (attackers, _), chance in won.items()}
    p_win, p_loss = take[-1], _total(lost.values(), numbers)
    if p_loss < p_win:  # the smaller sum carries the smaller rounding error
        p_win = take[-1] = 1 - p_loss

    def given(part: Mapping[State, Any], chance: Number) -> Survivors | None:
        return _survivors(part, chance, numbers) if chance > (0 if exact else _FAINTEST) else None

    return Odds(
        p_win,
        *_survivors(won | lost, 1, numbers),
        given(won, p_win),
        given(lost, p_loss),
        tuple(max(pair) for pair in zip(reach, take, strict=True)),
        tuple(take),
        _advice(fronts[0], battle.attackers, plans[0]),
    )


def win_table(battle: Battle, *, exact: bool = False) -> Array:
    """`table[a, d]`: the chance that a attackers beat d defenders, up to the battle's numbers.

    In a chain, d is the first territory's defenders, and the attackers must take the rest too.

    >>> win_table(Battle(attackers=3, defenders=3), exact=True)[1, 1]
    Fraction(5, 12)
    """
    if battle.balanced_blitz:
        _only_front(battle, "under Balanced Blitz, a table")
    battle.most_attackers(exact, every_state=True)
    wins = solve(battle.fronts(), battle.attackers, arithmetic(exact))[0].wins
    return blitz_wins(wins) if battle.balanced_blitz else wins


def fewest_attackers(battle: Battle, chance: object, *, exact: bool = False) -> int:
    """The fewest attackers who win with at least this chance, in place of the battle's own.

    >>> fewest_attackers(Battle(attackers=1, defenders=5), "50%")
    5
    """
    wanted = Fraction(str(reading.chance(chance)))
    if wanted == 1 and not battle.balanced_blitz:
        raise InputError("no number of armies is certain to win. Ask for less, such as 99%.")
    most = battle.replace(attackers=battle.stop_at + 1).most_attackers(exact)

    @cache
    def enough(attackers: int) -> bool:
        return bool(resolve(battle.replace(attackers=attackers), exact=exact).p_win >= wanted)

    low, high = battle.stop_at, min(battle.stop_at + battle.all_defenders, most)
    while not enough(high):
        if high == most:
            raise LimitError(f"that chance needs more than {most:,} attackers, which is the limit.")
        low, high = high, min(2 * high, most)
    return bisect_left(range(high), True, low + 1, key=enough)


def flow(battle: Battle, *, exact: bool = False) -> list[Link]:
    """Every step that the battle can take from one state to the next, earliest first."""
    front = _only_front(battle, "the flow")
    if battle.balanced_blitz:
        raise InputError("it has no rounds, so there is no flow to show.", field="balanced_blitz")
    if max(battle.attackers, front.defenders) > MAX_FLOW_ARMIES:
        raise LimitError(f"the flow can be shown for at most {MAX_FLOW_ARMIES} armies a side.")
    links: list[Link] = []
    numbers = arithmetic(exact)
    fight(front, {battle.attackers: 1}, numbers, policies(battle, numbers)[0], links)
    return links


def policies(battle: Battle, numbers: Arithmetic) -> list[Array | None]:
    """For each territory, the defender's choices, if the battle allows any."""
    if not battle.best_defence:
        return [None] * len(battle.defenders)
    return [each.policy for each in solve(battle.fronts(), battle.attackers, numbers)]


def _only_front(battle: Battle, work: str) -> Front:
    if len(battle.defenders) > 1:
        raise InputError(f"{work} is for one territory, not a chain.", field="defenders")
    return battle.fronts()[0]


def _blitz(front: Front, starts: Mapping[int, float]) -> dict[State, float]:
    endings: dict[State, float] = defaultdict(float)
    for attackers, share in starts.items():
        for state, chance in blitz_endings(fight(front, {attackers: 1}, DOUBLES)).items():
            endings[state] += share * chance
    return dict(endings)


def _total(chances: Iterable[Any], numbers: Arithmetic) -> Any:
    if not numbers.exact:
        return min(fsum(chances), 1.0)
    weights, bottom = to_weights(numbers.array(list(chances)))
    return Fraction(weights.sum(), bottom)


def _survivors(endings: Mapping[State, Any], total: Any, numbers: Arithmetic) -> Survivors:
    sides = []
    for side in (0, 1):
        parts: list[list[Any]] = [[] for _ in range(max(state[side] for state in endings) + 1)]
        for state, chance in endings.items():
            parts[state[side]].append(chance)
        array = numbers.array([p[0] if len(p) == 1 else _total(p, numbers) for p in parts])
        if np.count_nonzero(array) == 1:
            array[array.nonzero()] = 1
        elif total != 1:
            array = array / total
        sides.append(Distribution.from_array(array))
    return Survivors(*sides)


def _advice(front: Front, attackers: int, policy: Array | None) -> dict[tuple[int, ...], int]:
    if policy is None:
        return {}
    ((_, _, dice),) = front.stretches(attackers + front.defenders, attackers)
    table = front.rounds()[dice]
    choices = policy[attackers, front.defenders]
    return {
        tuple(roll): table.options[choices[index] if len(table.options) > 1 else 0]
        for index, roll in enumerate(table.rolls.tolist())
    }


def blitz_wins(true_wins: Array) -> Array:
    """The chance to win under Balanced Blitz, which depends only on the true chance."""
    return np.asarray(np.clip((_sharpened(true_wins) - TAIL) / (1 - 2 * TAIL), 0, 1))


def blitz_endings(endings: Mapping[State, float]) -> dict[State, float]:
    """One battle's true endings, from one start, as Global Domination 3.3 reshapes them."""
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
