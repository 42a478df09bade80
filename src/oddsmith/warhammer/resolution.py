"""The answer to an attack: every stage's distribution, the losses, and the working."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from oddsmith.dice import Dice, Distribution
from oddsmith.dice.arithmetic import Arithmetic, Array, Number, arithmetic
from oddsmith.names import unique
from oddsmith.warhammer.compile.allocation import Preference, decimal, model_points
from oddsmith.warhammer.compile.batch import CRITICAL_SAVE, MORTAL, SAVE
from oddsmith.warhammer.compile.compiler import unit_keywords
from oddsmith.warhammer.compile.salvo import Salvo
from oddsmith.warhammer.engine.offence import HITS, WOUNDS, padded_sum
from oddsmith.warhammer.engine.program import Engine, Firing, Program
from oddsmith.warhammer.engine.resolver import UNSAVED, Resolver
from oddsmith.warhammer.engine.search import OBVIOUS, best_attack
from oddsmith.warhammer.engine.states import State
from oddsmith.warhammer.engine.walk import face_weights
from oddsmith.warhammer.results import BatchResult, GroupLosses, Hazard, Mean, Points, Result, Save
from oddsmith.warhammer.rules.conditions import keyword_key
from oddsmith.warhammer.rules.doubts import of_attacker
from oddsmith.warhammer.rules.profiles import Unit, Weapon
from oddsmith.warhammer.rules.scenario import Scenario
from oddsmith.warhammer.weapon_lines import profile

_Losses = tuple[list[int], list[int]]
"""In each end state, the wounds lost and the models slain."""
TACTICS = {
    "fish_for_hits": ("re-roll only misses", "re-roll every hit roll that is not critical"),
    "fish_for_wounds": (
        "re-roll only failed wound rolls",
        "re-roll every wound roll that is not critical",
    ),
    "lethal_hits": ("roll to wound instead of taking Lethal Hits", "take Lethal Hits"),
    "critical_first": ("resolve critical wounds last", "resolve critical wounds first"),
}


def attack(scenario: Scenario, *, exact: bool = False, full: bool = False) -> Result:
    """The exact outcome of an attack, in doubles or, with `exact`, in fractions.

    With several batches, the totals of attacks, hits, wounds and unsaved wounds hold only their
    means unless `full` is given.

    >>> from oddsmith.warhammer import ModelGroup
    >>> rifles = Weapon(count=10, attacks=2, skill=3, strength=4)
    >>> guards = Unit(toughness=4, groups=[ModelGroup(count=20, wounds=1, save=3)])
    >>> attack(Scenario(weapons=[rifles], target=guards), exact=True).models_slain.mean
    Fraction(20, 9)
    """
    program, notes = best_attack(Engine(scenario, arithmetic(exact)))
    return summarise(program, notes, full)


def summarise(program: Program, notes: Sequence[str] = (), full: bool = False) -> Result:
    """Run a program forwards and gather its answer."""
    engine, scenario = program.engine, program.engine.scenario
    starts, unsaved, ends = program.trace()
    firings = zip(program.firings, starts, unsaved, strict=True)
    batches = tuple(_batch(engine, *each) for each in firings)
    totals = {s: _total(program, batches, s, full) for s in ("attacks", HITS, WOUNDS, UNSAVED)}
    wounds_lost, models_slain, p_wipe, groups = losses(engine, program.states, ends)
    return Result(
        ruleset=scenario.ruleset.name,
        goal=scenario.goal,
        order=order_used(engine, program.fixed),
        **totals,
        wounds_lost=wounds_lost,
        models_slain=models_slain,
        p_wipe=p_wipe,
        groups=groups,
        batches=batches,
        hazardous=hazard(engine, program.salvos),
        points=points(engine, groups, [scenario.attacker]),
        applied=applied(program.salvos),
        available=scenario.available,
        ignored=ignored(program),
        notes=(*scenario.notes, *notes, *caveats(program)),
        unchecked=scenario.unchecked,
    )


def order_used(engine: Engine, fixed: Preference) -> str | tuple[str, ...]:
    """The order declared, or the policy's name."""
    order = tuple(engine.allocation.names(fixed)) if fixed else engine.scenario.order
    return "function" if callable(order) else order


def applied(salvos: Sequence[Salvo]) -> tuple[str, ...]:
    return unique(name for salvo in salvos for part in salvo.parts() for name in part.applied)


def ignored(program: Program) -> tuple[str, ...]:
    parts = (part for salvo in program.salvos for part in salvo.parts())
    return unique(
        program.engine.scenario.ignored, *(part.ignored for part in parts), gaps(program.salvos)
    )


def gaps(salvos: Sequence[Salvo]) -> list[str]:
    """What is not modelled of the rules in force, or in force once earlier batches slay models."""
    found = [gap for salvo in salvos for part in salvo.parts() for gap in part.gaps]
    later = (
        part for s in salvos[1:] for view in s.compiler.target.views() for part in s.parts(view)
    )
    return found + sorted(gap for part in later for gap in part.gaps)


def caveats(program: Program) -> list[str]:
    """Its `policies`, and what to check of its situation."""
    weapons = [weapon for firing in program.firings for weapon in firing.salvo.weapons]
    doubts = of_attacker(program.engine.scenario.situation, weapons)
    return [*policies(program), *(f"The attacker {doubt}" for doubt in doubts)]


def policies(program: Program) -> list[str]:
    """Where a stated policy stands in for a choice that is not searched."""
    engine, batches = program.engine, [firing.first.batch for firing in program.firings]
    ruleset, best, notes = engine.scenario.ruleset, engine.scenario.order == "best", []
    choosing = best and len(engine.target.pools) > 1
    if choosing and ruleset.merge_groups and any(map(engine.allocation.mixed_blocks, batches)):
        notes.append(
            "Models that allocate as one group take damage differently. The defender puts them in "
            "order before the saves are rolled, and does not pick again for each die."
        )
    if any(firing.first.seen_early for firing in program.firings):
        notes.append(
            "A batch with a single re-roll or a random Strength is rolled together, so all its "
            "wounds are known before any is allocated."
        )
    if ruleset.merge_weapons and len(batches) > 1 and _split_by_tactics(program):
        notes.append("Identical weapons with different tactics are resolved as separate batches.")
    if any(batch.single_damage_rerolls for batch in batches):
        notes.append("A single damage re-roll is spent on the first roll that is below average.")
    spills = ruleset.damage_spills or ruleset.devastating_spills
    if choosing and spills:
        notes.append(
            "Spilt damage goes to the next model in order; the defender does not pick anew."
        )
    return notes


def _split_by_tactics(program: Program) -> bool:
    parts = [s.using(OBVIOUS).parts()[0] for s in program.salvos if s.parts()[0].choices]
    return len({(part.identity, part.batch._replace(volleys=())) for part in parts}) < len(parts)


def number(value: Any, numbers: Arithmetic) -> Number:
    """An array's entry as a Python number."""
    return Fraction(value) if numbers.exact else float(value)


def chance(value: Any, numbers: Arithmetic) -> Number:
    """A probability as a Python number, held within 0 and 1 against rounding."""
    return number(min(max(value, 0), 1), numbers)


def _tally(counts: Sequence[int], chances: list[Any], numbers: Arithmetic) -> Distribution:
    total = [0] * (max(counts) + 1)
    for count, share in zip(counts, chances, strict=True):
        total[count] += share
    return Distribution.from_array(np.array(total, numbers.dtype))


def losses(
    engine: Engine, states: Sequence[State], chances: Array
) -> tuple[Distribution, Distribution, Number, tuple[GroupLosses, ...]]:
    """Wounds lost, models slain, the chance of a wipe and each group's part, from end states."""
    target, numbers, shares = engine.target, engine.numbers, chances.tolist()
    by_line: dict[int, _Losses] = {}
    for pool, column in zip(target.pools, zip(*states, strict=True), strict=False):
        wounds, before = pool.wounds, pool.lost
        own = [n - before for n in column], [n // wounds - before // wounds for n in column]
        by_line[pool.line] = _both(by_line[pool.line], own) if pool.line in by_line else own
    lost, slain = (_tally(each, shares, numbers) for each in reduce(_both, by_line.values()))
    groups = []
    for name, group, own in zip(target.names, target.unit.groups, by_line.values(), strict=True):
        its_lost, its_slain, models = lost, slain, group.models_left
        if len(by_line) > 1:
            its_lost, its_slain = _tally(own[0], shares, numbers), _tally(own[1], shares, numbers)
        groups.append(GroupLosses(name, models, its_slain, its_lost, its_slain.exactly(models)))
    return lost, slain, slain.exactly(target.models), tuple(groups)


def _both(first: _Losses, second: _Losses) -> _Losses:
    return list(map(add, first[0], second[0])), list(map(add, first[1], second[1]))


def _batch(engine: Engine, firing: Firing, starts: Array, unsaved: Array) -> BatchResult:
    def mixed(count: str) -> Distribution:
        if len(firing.branches) == 1:
            return firing.first.rolled.total(count)
        parts = [(rows, branch.resolver.rolled.total(count)) for rows, branch in firing.branches]
        weighted = [starts[rows].sum() * part.to_array() for rows, part in parts]
        return Distribution.from_array(padded_sum(weighted))

    resolver = firing.first
    batch, rolls = resolver.batch, {roll.name: roll for roll in resolver.batch.chains[0]}
    hit = rolls.get("hit") or rolls["mortal"]
    wounds = (roll for chain in batch.chains for roll in chain if roll.name == "wound")
    return BatchResult(
        name=firing.salvo.name,
        profile=profile(firing.salvo),
        hit=None if hit.automatic else min(hit.passes, default=7),
        wound=tuple(sorted({min(roll.passes, default=7) for roll in wounds})),
        saves=() if batch.direct else _saves(engine, resolver),
        tactics=tactics(firing.salvo),
        attacks=mixed("attacks"),
        hits=mixed(HITS),
        wounds=mixed(WOUNDS),
        unsaved=Distribution.from_array(unsaved),
    )


def tactics(salvo: Salvo) -> tuple[str, ...]:
    """The choices that were made for a batch, in words."""
    made = zip(salvo.tactic._fields, salvo.tactic, strict=True)
    return tuple(TACTICS[field][answer] for field, answer in made if answer is not None)


def _saves(engine: Engine, resolver: Resolver) -> tuple[Save, ...]:
    numbers, batch, means = engine.numbers, resolver.batch, resolver.rolled.per_attack
    saves: dict[int, Save] = {}
    for index, pool in enumerate(engine.target.pools):
        if not engine.target.unit.groups[pool.line].models_left:
            continue
        rolls = {SAVE: batch.needs[index], CRITICAL_SAVE: batch.critical_needs[index]}
        per_attack = 0
        for count, mean in means.items():
            needs = rolls.get(count, 7)
            weights = face_weights(needs, batch.reroll_saves)
            fails = 0 if count == MORTAL else sum(weights[: needs - 1])
            per_attack += mean * numbers.ratio(fails, 36)
        needed = rolls[SAVE] if rolls[SAVE] < 7 else None
        saves.setdefault(pool.line, Save(engine.target.names[pool.line], needed, per_attack))
    return tuple(saves.values())


def _total(
    program: Program, batches: Sequence[BatchResult], stage: str, full: bool
) -> Distribution | Mean:
    parts: list[Distribution] = [getattr(batch, stage) for batch in batches]
    if len(parts) < 2:
        return parts[0] if parts else Distribution.constant(0, exact=program.engine.numbers.exact)
    if not full:
        return Mean(sum(part.mean for part in parts))
    # A batch's rolls are independent of the earlier ones unless the survivors can change them.
    others = (
        (firing.first, b.resolver) for firing in program.firings for _, b in firing.branches[1:]
    )
    if stage == UNSAVED or any(a.rolled.total(stage) != b.rolled.total(stage) for a, b in others):
        return Distribution.from_array(program.run(stage).sum(0))
    return reduce(add, parts)


def unit_points(unit: Unit) -> Fraction | None:
    """What a unit costs, if that is known."""
    if unit.points is not None:
        return decimal(unit.points)
    if not unit.groups or any(group.points is None for group in unit.groups):
        return None
    return sum((decimal(group.points or 0) * group.count for group in unit.groups), Fraction(0))


def points(
    engine: Engine, groups: Sequence[GroupLosses], attackers: Sequence[Unit]
) -> Points | None:
    """Points destroyed, and for each 100 that the attackers cost, as far as they are known."""
    prices, numbers = model_points(engine.target), engine.numbers
    if prices is None:
        return None
    by_line = {pool.line: price for pool, price in zip(engine.target.pools, prices, strict=True)}
    worth = sum(
        number(by_line[n], numbers) * group.models_slain.mean for n, group in enumerate(groups)
    )
    destroyed = number(worth, numbers)
    costs = [unit_points(unit) for unit in attackers]
    if not all(costs):
        return Points(destroyed)
    spent = number(sum(cost or 0 for cost in costs), numbers)
    return Points(destroyed, spent, 100 * destroyed / spent)


def hazard(engine: Engine, salvos: Sequence[Salvo]) -> Hazard[Distribution] | None:
    fired = (pair for s in salvos for pair in zip(s.weapons, s.parts(), strict=True))
    weapons = [weapon for weapon, part in fired if part.hazardous]
    if not weapons:
        return None
    scenario, exact = engine.scenario, engine.numbers.exact
    unit, rules = scenario.attacker, scenario.ruleset.hazardous
    tests = sum(weapon.count for weapon in weapons)
    large = frozenset(map(keyword_key, scenario.ruleset.large))
    living = (group.replace(damage_to="") for group in unit.groups if group.models_left)
    models = [unit.replace(groups=[group]) for group in living] or [unit]
    each = rules.mortal_wounds
    if all(large & unit_keywords(model) for model in models):
        each = rules.large_mortal_wounds
    mortal_wounds = Distribution.constant(0, exact=exact)
    if each:
        one_test = Distribution({0: 6 - rules.fails_on, each: rules.fails_on}, exact=exact)
        mortal_wounds = one_test.repeat(tests)
    groups = [group.replace(damage_to="", toughness=1) for group in unit.groups]
    if rules.on_bearer and groups and all(weapon.bearer for weapon in weapons):
        carried = [0] * len(groups)
        for weapon in weapons:
            carried[unit.index(weapon.bearer)] += weapon.count
        groups = [
            g.replace(count=min(n, g.models_left), wounds_lost=g.wounds_lost % g.wounds)
            for g, n in zip(groups, carried, strict=True)
            if n and g.wounds_lost < g.total_wounds
        ]
    if not any(g.wounds_lost < g.total_wounds for g in groups):
        return Hazard(tests, mortal_wounds)
    harm = Weapon(
        attacks=Dice((), tests if rules.fails_on else 0),
        mortal_on=7 - max(rules.fails_on, 1),
        damage=Dice((), each),
        mortal_spills=not rules.on_bearer,
    )
    target = unit.replace(groups=groups, effects=())
    own = Engine(Scenario(ruleset=scenario.ruleset, weapons=(harm,), target=target), engine.numbers)
    program = best_attack(own).program
    return Hazard(tests, mortal_wounds, *losses(own, program.states, program.run()[:, 0])[:2])
