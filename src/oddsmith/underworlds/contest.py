"""The opposed roll with both sides' re-rolls, counted in whole numbers of ways."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product
from math import lcm
from typing import NamedTuple, TypeAlias

from oddsmith.dice.symbols import Die
from oddsmith.underworlds.matchup import Matchup, Side

Hand: TypeAlias = tuple[int, int]
"""The crits and the other successes on a side's dice."""


class Outcome(NamedTuple):
    """What one attack comes to. `crits` stops at 2, and `crit_lead` is -1, 0 or 1."""

    result: str
    crits: int
    crit_lead: int


Goal: TypeAlias = Callable[[Outcome], Sequence[Fraction | int]]
"""An outcome's worth to the attacker: numbers from 0 to 1, the most important first."""

_OUTCOMES = [Outcome(*each) for each in product(("hit", "draw", "fail"), (0, 1, 2), (-1, 0, 1))]


def to_hit(outcome: Outcome) -> tuple[int, ...]:
    """A hit; failing that a draw; and of equal chances, the one with more critical hits."""
    hit = outcome.result == "hit"
    return hit, outcome.result == "draw", hit and outcome.crits > 0


def contest(matchup: Matchup, goal: Goal = to_hit) -> dict[Outcome, Fraction]:
    """The chance of each outcome.

    The attacker re-rolls before the defence is rolled, and the defender afterwards. With best
    play the attacker makes the goal's average as high as possible, and the defender as low.
    """
    attacker, best = matchup.attacker(), matchup.reroll_policy == "best"
    defenders = matchup.defender(crit=False), matchup.defender(crit=True)
    total = _ways(attacker) * _ways(defenders[0])
    worth = _ranked(goal, total)

    @cache
    def against(hand: Hand) -> Counter[Outcome]:
        crits, others = hand[0] + attacker.innate_crits, hand[1] + attacker.innate_successes
        defender = defenders[crits > 0]

        @cache
        def outcome(reply: Hand) -> Outcome:
            saved = reply[0] + defender.innate_crits, reply[1] + defender.innate_successes
            return _judge(matchup, (crits, others), saved)

        outcomes: Counter[Outcome] = Counter()
        choice = (lambda reply: -worth[outcome(reply)]) if best and defender.rerolls else None
        for reply, ways in _final(defender, choice).items():
            outcomes[outcome(reply)] += ways
        return outcomes

    def prospect(hand: Hand) -> int:
        return sum(worth[outcome] * ways for outcome, ways in against(hand).items())

    results: Counter[Outcome] = Counter()
    for hand, ways in _final(attacker, prospect if best else None).items():
        for outcome, replies in against(hand).items():
            results[outcome] += ways * replies
    return {outcome: Fraction(ways, total) for outcome, ways in results.items()}


def has_choices(matchup: Matchup) -> bool:
    """Whether the goal can change the odds."""
    rerolls = matchup.attacker().rerolls + matchup.defence_rerolls
    return matchup.reroll_policy == "best" and rerolls > 0


def work(matchup: Matchup) -> int:
    """About how many steps one `contest` takes."""
    attacker, defender = matchup.attacker(), matchup.defender(crit=False)
    replies = _hands(defender.dice) * (_hands(defender.rerolls) if has_choices(matchup) else 1)
    return _hands(attacker.dice) * (replies + _hands(attacker.rerolls))


def _hands(dice: int) -> int:
    return (dice + 1) * (dice + 2) // 2


def _judge(matchup: Matchup, attack: Hand, defence: Hand) -> Outcome:
    edition, lead = matchup.edition, attack[0] - defence[0]
    margin = lead if edition.crits_first and lead else sum(attack) - sum(defence)
    if margin == 0 and (any(attack) or edition.blank_draws):
        result = "hit" if matchup.trapped else "draw"
    else:
        result = "hit" if margin > 0 else "fail"
    return Outcome(result, min(attack[0], 2), (lead > 0) - (lead < 0))


def _ranked(goal: Goal, total: int) -> dict[Outcome, int]:
    """Each outcome's worth as one integer, whose sums compare as the goal's numbers do in turn."""
    worth = dict.fromkeys(_OUTCOMES, 0)
    for column in zip(*map(goal, _OUTCOMES), strict=True):
        bottom = lcm(*(Fraction(number).denominator for number in column))
        for outcome, number in zip(_OUTCOMES, column, strict=True):
            worth[outcome] = worth[outcome] * (total * bottom + 1) + int(number * bottom)
    return worth


def _faces(side: Side) -> int:
    return side.crit_faces + side.success_faces + side.miss_faces


def _ways(side: Side) -> int:
    return int(_faces(side) ** (side.dice + side.rerolls))


@lru_cache(maxsize=256)
def _throws(crit_faces: int, success_faces: int, miss_faces: int, dice: int) -> dict[Hand, int]:
    faces = ["crit"] * crit_faces + ["success"] * success_faces + [""] * miss_faces
    return {
        (roll.get("crit", 0), roll.get("success", 0)): int(chance * len(faces) ** dice)
        for roll, chance in (dice * Die(*faces)).outcomes(exact=True).items()
    }


def _final(side: Side, worth: Callable[[Hand], int] | None) -> Counter[Hand]:
    """The ways to end with each hand, re-rolling misses and, if they are worth less, successes."""
    return _rerolling_misses(side) if worth is None else _rerolling(side, cache(worth))


@lru_cache(maxsize=64)
def _rerolling_misses(side: Side) -> Counter[Hand]:
    return _rerolling(side, None)


def _rerolling(side: Side, worth: Callable[[Hand], int] | None) -> Counter[Hand]:
    # A crit is never worse than a success, nor a success than a miss. So misses go first,
    # crits stay, and the only choice is how many successes to give up.
    kinds = side.crit_faces, side.success_faces, side.miss_faces

    def after(crits: int, kept: int, thrown: int) -> Iterator[tuple[Hand, int]]:
        unused = _faces(side) ** (side.rerolls - thrown)
        for (more_crits, more), ways in _throws(*kinds, thrown).items():
            yield (crits + more_crits, kept + more), ways * unused

    @cache
    def value(option: tuple[int, int, int]) -> int:
        return sum(worth(hand) * ways for hand, ways in after(*option)) if worth else 0

    chosen: Counter[tuple[int, int, int]] = Counter()
    for (crits, others), ways in _throws(*kinds, side.dice).items():
        misses = min(side.dice - crits - others, side.rerolls)
        spare = min(side.rerolls - misses, others)
        chosen[max(((crits, others - n, misses + n) for n in range(spare + 1)), key=value)] += ways
    hands: Counter[Hand] = Counter()
    for option, ways in chosen.items():
        for hand, more in after(*option):
            hands[hand] += ways * more
    return hands
