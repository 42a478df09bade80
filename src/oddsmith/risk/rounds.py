"""One round of dice."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from oddsmith import reading
from oddsmith.dice.arithmetic import Array
from oddsmith.dice.distribution import Distribution
from oddsmith.risk.rules import Rules, Side


class Round(NamedTuple):
    """Everything that can follow when each side has so many dice at its disposal.

    The defender has one option or, if free to choose, one for each number of dice, most first.
    `ways[roll, option, move]` counts, out of `total`, the throws in which the attacker shows
    `rolls[roll]` and the two sides lose `moves[move]`. With one option the rolls are merged.
    """

    rolls: Array
    options: tuple[int, ...]
    moves: tuple[tuple[int, int], ...]
    ways: Array
    total: int


def round_odds(
    attack_dice: int, defence_dice: int, rules: Rules | None = None, *, exact: bool = False
) -> Distribution:
    """The armies that the attacker loses in one round. The defender loses the other pairs.

    >>> round_odds(3, 2, exact=True).exactly(0) * 7776
    Fraction(2890, 1)
    """
    rules = rules or Rules()
    attack_dice = reading.whole(attack_dice, 1, rules.attack_dice)
    defence_dice = reading.whole(defence_dice, 1, rules.defence_dice)
    table = round_table(rules, attack_dice, defence_dice, False)
    ways = zip(table.moves, table.ways[0, 0].tolist(), strict=True)
    return Distribution({lost: count for (lost, _), count in ways}, exact=exact)


@lru_cache(maxsize=512)
def round_table(rules: Rules, attack_dice: int, defence_dice: int, choosing: bool) -> Round:
    options = tuple(range(defence_dice, 0, -1)) if choosing else (defence_dice,)
    rolls, roll_ways = _throws(rules.attacker, attack_dice, min(attack_dice, defence_dice))
    sizes = sorted({min(attack_dice, dice) for dice in options})
    moves = tuple((lost, pairs - lost) for pairs in sizes for lost in range(pairs + 1))
    most = int(np.prod(rules.defender.sides(defence_dice)))
    ways = np.zeros((len(rolls), len(options), len(moves)), np.int64)
    for option, dice in enumerate(options):
        pairs = min(attack_dice, dice)
        replies, reply_ways = _throws(rules.defender, dice, pairs)
        margins = rolls[:, None, :pairs] - replies
        lost = (margins < (1 if rules.ties == "defender" else 0)).sum(axis=2)
        for count in range(pairs + 1):
            share = (lost == count) @ reply_ways * (most // reply_ways.sum())
            ways[:, option, moves.index((count, pairs - count))] = roll_ways * share
    if len(options) == 1:
        ways = ways.sum(axis=0, keepdims=True)
    return Round(rolls, options, moves, ways, int(roll_ways.sum()) * most)


@lru_cache(maxsize=256)
def _throws(side: Side, dice: int, pairs: int) -> tuple[Array, Array]:
    """Each way that a side's best `pairs` dice can end up, in ascending order, with its count."""
    hands: Counter[tuple[tuple[int, int], ...]] = Counter({(): 1})
    for sides in side.sides(dice):
        grown: Counter[tuple[tuple[int, int], ...]] = Counter()
        for hand, count in hands.items():
            for face in range(1, sides + 1):
                grown[tuple(sorted((*hand, (face, sides)), reverse=True)[:dice])] += count
        hands = grown
    shows: Counter[tuple[int, ...]] = Counter()
    for hand, count in hands.items():
        faces = [
            min(max(face + side.every + (0 if place else side.highest), 1), sides)
            for place, (face, sides) in enumerate(hand)
        ]
        faces.sort(reverse=True)
        faces[0] += side.lead
        shows[tuple(faces[:pairs])] += count
    ordered = sorted(shows)
    return np.array(ordered, np.int8), np.array([shows[each] for each in ordered], np.int64)
