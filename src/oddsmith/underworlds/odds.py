"""The odds of one attack, those of taking a fighter out with several, and their caveats."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import product
from typing import TypeAlias

from oddsmith import reading
from oddsmith.dice.arithmetic import Number
from oddsmith.dice.distribution import Distribution
from oddsmith.errors import InputError, LimitError
from oddsmith.underworlds.contest import Outcome, contest, has_choices, to_hit, work
from oddsmith.underworlds.matchup import Matchup

MAX_ATTACKS = 20
MAX_WOUNDS = 30
MAX_WORK = 6_000_000

_Target: TypeAlias = tuple[int, bool]
"""The damage that a fighter has taken, and whether an earlier attack staggered it."""


@dataclass(frozen=True)
class Odds:
    """One attack's chances. A critical hit is a hit with a crit in the attack roll.

    `p_overrun` and `p_stand_fast` are hits with more crits than the save, and with fewer; they are
    None in an edition without those rules. `p_backlash` is the chance that a spell wounds its
    caster, and None for other attacks.
    """

    p_hit: Number
    p_draw: Number
    p_fail: Number
    p_critical: Number
    p_overrun: Number | None
    p_stand_fast: Number | None
    p_backlash: Number | None
    damage: Distribution


@dataclass(frozen=True)
class TakeOut:
    """The chance that the fighter is out after each attack, and the wounds that it loses."""

    p_after: tuple[Number, ...]
    damage: Distribution

    @property
    def p_take_out(self) -> Number:
        """The chance that the fighter is out after every attack."""
        return self.p_after[-1]


def resolve(matchup: Matchup, *, exact: bool = False) -> Odds:
    """The odds of one attack. Best play, if asked for, aims at the chance to hit.

    >>> resolve(Matchup(attack="3 swords", defence="1 shield"), exact=True).p_hit
    Fraction(707, 1296)
    """
    outcomes = contest(matchup)

    def chance(test: Callable[[Outcome], bool]) -> Number:
        total = sum((p for outcome, p in outcomes.items() if test(outcome)), Fraction())
        return total if exact else float(total)

    damage: dict[int, Fraction] = defaultdict(Fraction)
    for outcome, share in outcomes.items():
        damage[_damage(matchup, outcome)] += share
    leads = matchup.edition.stand_fast
    return Odds(
        p_hit=chance(lambda o: o.result == "hit"),
        p_draw=chance(lambda o: o.result == "draw"),
        p_fail=chance(lambda o: o.result == "fail"),
        p_critical=chance(lambda o: o.result == "hit" and o.crits > 0),
        p_overrun=chance(lambda o: o.result == "hit" and o.crit_lead > 0) if leads else None,
        p_stand_fast=chance(lambda o: o.result == "hit" and o.crit_lead < 0) if leads else None,
        p_backlash=chance(lambda o: o.crits > 1) if matchup.magic else None,
        damage=Distribution(damage, exact=exact),
    )


def take_out(attacks: Sequence[Matchup], wounds: int, *, exact: bool = False) -> TakeOut:
    """Attacks made in turn on a fighter with so many wounds left.

    Best play, if asked for, aims at taking the fighter out by the last attack.

    >>> swing = Matchup(attack="2 hammers", defence="1 shield", damage=2, edition=2)
    >>> take_out([swing, swing], wounds=1, exact=True).p_after
    (Fraction(1, 2), Fraction(3, 4))
    """
    wounds = reading.whole(wounds, 1, MAX_WOUNDS)
    if not 1 <= len(attacks) <= MAX_ATTACKS:
        raise InputError(f"make from 1 to {MAX_ATTACKS} attacks, not {len(attacks):,}.")
    staggers = any("stagger" in each.abilities(crit=True) for each in attacks)
    forms = [[each, each.replace(staggered=True)][: 1 + staggers] for each in attacks]
    check_work(sum(work(m) * (wounds if has_choices(m) else 1) for pair in forms for m in pair))
    plain = cache(contest)

    def after(matchup: Matchup, target: _Target, outcome: Outcome) -> _Target:
        hit = outcome.result == "hit"
        stagger = hit and "stagger" in matchup.abilities(crit=outcome.crits > 0)
        return min(target[0] + _damage(matchup, outcome), wounds), target[1] or stagger

    def goal(
        moved: Callable[[Outcome], _Target], prospects: Mapping[_Target, Fraction], outcome: Outcome
    ) -> tuple[Fraction | int, ...]:
        return prospects[moved(outcome)], *to_hit(outcome)

    # Backwards: each attack's steps from each state, played for the prospects that follow it.
    targets = list(product(range(wounds + 1), (False, True)[: 1 + staggers]))
    prospects = {target: Fraction(target[0] == wounds) for target in targets}
    stages = []
    for pair in reversed(forms):
        steps: dict[_Target, dict[_Target, Fraction]] = {}
        for target in targets:
            matchup = pair[target[1]]
            moved = partial(after, matchup, target)
            choosing = has_choices(matchup) and target[0] < wounds
            outcomes = contest(matchup, partial(goal, moved, prospects)) if choosing else None
            steps[target] = defaultdict(Fraction)
            for outcome, chance in (outcomes or plain(matchup)).items():
                steps[target][moved(outcome)] += chance
        prospects = {
            target: sum((prospects[end] * p for end, p in steps[target].items()), Fraction())
            for target in targets
        }
        stages.append(steps)

    states, out = {(0, False): Fraction(1)}, []
    for steps in reversed(stages):
        following: dict[_Target, Fraction] = defaultdict(Fraction)
        for target, share in states.items():
            for end, chance in steps[target].items():
                following[end] += share * chance
        states = following
        damage = {n: following[n, False] + following.get((n, True), 0) for n in range(wounds + 1)}
        out.append(damage[wounds] if exact else float(damage[wounds]))
    return TakeOut(tuple(out), Distribution(damage, exact=exact))


def check_work(steps: int) -> None:
    """Refuse a question whose contests together take too long."""
    if steps > MAX_WORK:
        raise LimitError(
            "so many dice, re-rolls and attacks together are past the limit. "
            "Ask about fewer, or re-roll misses in place of best play."
        )


def _damage(matchup: Matchup, outcome: Outcome) -> int:
    if outcome.result != "hit":
        return 0
    damage = matchup.damage + ("grievous" in matchup.abilities(crit=outcome.crits > 0))
    if matchup.edition.stand_fast and outcome.crit_lead < 0:
        return max(damage - 1, matchup.edition.stand_fast_floor)
    return damage


def caveats(matchups: Sequence[Matchup]) -> list[str]:
    """How the request was read, and each unconfirmed rule on which the answer rests."""
    notes: dict[str, None] = {}
    for each in matchups:
        edition, attacker, abilities = each.edition, each.attacker(), each.abilities(crit=True)
        levels = each.support_levels
        counted = attacker.innate_crits + attacker.innate_successes
        applies = {
            f"Only the side with more supporters benefits: the attack has support level "
            f"{levels[0]} and the defence {levels[1]}. Later seasons may count each side "
            "separately.": edition.net_support and each.support and each.defence_support,
            "Magic dice have no support faces.": each.magic and levels[0],
            "Unconfirmed: two or more crits deal the caster 1 damage.": each.magic,
            "Unconfirmed: an innate symbol is added to the roll, and must count as a success.": (
                each.innate or each.defence_innate
            ),
            f"An innate symbol is no success for {each.attack}.": counted < len(each.innate),
            "Only misses are re-rolled; best play can do better.": (
                each.reroll_policy == "misses" and attacker.rerolls + each.defence_rerolls
            ),
            "A staggered target gives the attacker a re-roll and (unconfirmed) loses guard.": (
                each.staggered or "stagger" in abilities
            ),
            "Unconfirmed: brutal stops the save's support faces counting.": "brutal" in abilities,
            "Unconfirmed: cover lets the save count its single-support face.": each.cover,
            f"Unconfirmed: no successes on either side is a "
            f"{'draw' if edition.blank_draws else 'fail'}.": not edition.crits_first,
            f"Unconfirmed: standing fast never takes damage below {edition.stand_fast_floor}.": (
                edition.stand_fast and each.damage == 1
            ),
        }
        notes |= {note: None for note, holds in applies.items() if holds}
    return list(notes)
