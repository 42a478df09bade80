"""Probability flowing from a battle's start to its endings.

Every round removes armies, so the states with one total of armies (an anti-diagonal) depend only
on the few totals above it. Only those are held, and nothing recurses.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import gcd, lcm
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from oddsmith.dice.arithmetic import Arithmetic, Array, Number, to_weights
from oddsmith.risk.backward import chosen_ways
from oddsmith.risk.battle import Front
from oddsmith.risk.rounds import Round

State: TypeAlias = tuple[int, int]
"""Attackers and defenders."""


class Link(NamedTuple):
    """The chance that the battle passes through one state and straight on to another."""

    source: State
    target: State
    chance: Number


def fight(
    front: Front,
    starts: Mapping[int, Any],
    numbers: Arithmetic,
    policy: Array | None = None,
    links: list[Link] | None = None,
) -> dict[State, Any]:
    """The chance of each ending, given the chance of starting with each number of attackers.

    `policy` holds the defender's choices, if any. Every step taken is added to `links`.
    """
    endings = {(a, front.defenders): chance for a, chance in starts.items() if a <= front.floor}
    starts = {a: chance for a, chance in starts.items() if a > front.floor}
    if not starts:
        return endings
    rounds, most = front.rounds(), max(starts)
    # Exact weights are integers over `bottom * unit ** (armies lost so far)`.
    unit = _unit(rounds.values()) if numbers.exact else 1
    entering, bottom = numbers.array(list(starts.values())), 1
    if numbers.exact:
        entering, bottom = to_weights(entering)
    joining = dict(zip(starts, entering.tolist(), strict=True))
    lift = 1

    def weigh(table: Round, ways: Array) -> Array:
        if not numbers.exact:
            return np.asarray(ways / table.total)
        lifts = np.array([unit ** sum(move) for move in table.moves], object)
        return np.asarray(ways.astype(object) * lifts // table.total)

    def unweigh(weight: Any, lost: int = 0) -> Any:
        return Fraction(weight, bottom * lift * unit**lost) if numbers.exact else float(weight)

    fixed = {
        dice: weigh(table, table.ways[0, 0]).tolist()
        for dice, table in rounds.items()
        if len(table.options) == 1
    }
    depth = min(front.rules.attack_dice, front.rules.defence_dice)
    ahead = [numbers.zeros(most + 1) for _ in range(depth + 1)]
    overshoot = max(front.floor + 1 - depth, 0)
    for armies in range(most + front.defenders, 0, -1):
        row, fewest = ahead[0], armies - front.defenders
        if fewest in joining:
            row[fewest] += joining[fewest] * lift
        stopped = range(max(fewest, overshoot), min(front.floor, most, armies - 1) + 1)
        for attackers in (*stopped, armies) if armies <= most else stopped:
            if row[attackers]:
                state = (attackers, armies - attackers)
                endings[state] = endings.get(state, 0) + unweigh(row[attackers])
        for first, end, dice in front.stretches(armies, most):
            single = end == first + 1
            mass = row[first] if single else row[first:end]
            if not (mass if single else mass.any()):
                continue
            table = rounds[dice]
            if dice in fixed:
                weights = fixed[dice]
            else:
                assert policy is not None
                here = first if single else np.arange(first, end)
                weights = weigh(table, chosen_ways(table, policy[here, armies - here])).T
            for (lost, slain), weight in zip(table.moves, weights, strict=True):
                moved = mass * weight
                target = first - lost if single else slice(first - lost, end - lost)
                ahead[lost + slain][target] += moved
                if links is not None:
                    for a, part in enumerate([moved] if single else moved, first):
                        if part:
                            step = (a, armies - a), (a - lost, armies - a - slain)
                            links.append(Link(*step, unweigh(part, lost + slain)))
        row[max(fewest, 0) : armies + 1] = 0
        ahead.append(ahead.pop(0))
        lift *= unit
    return endings


def _unit(rounds: Iterable[Round]) -> int:
    """A small number whose nth power clears the denominator of every move that costs n armies."""
    needs = {
        (table.total // gcd(table.total, *table.ways[..., index].ravel().tolist()), sum(move))
        for table in rounds
        for index, move in enumerate(table.moves)
    }
    unit = lcm(*(bottom for bottom, _ in needs))
    for prime in (2, 3):
        while unit % prime == 0 and all((unit // prime) ** n % bottom == 0 for bottom, n in needs):
            unit //= prime
    return unit
