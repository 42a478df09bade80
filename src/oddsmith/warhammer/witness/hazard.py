"""Hazardous tests, as a roll for mortal wounds that the attacker makes against itself."""

from collections import Counter
from typing import NamedTuple

from oddsmith.dice import Dice
from oddsmith.warhammer.rules.conditions import keyword_key
from oddsmith.warhammer.rules.profiles import ModelGroup, Unit, Weapon
from oddsmith.warhammer.rules.scenario import Scenario
from oddsmith.warhammer.witness.plan import Plan


class Tests(NamedTuple):
    """The tests, and the attack that stands for them."""

    number: int
    each: int
    """The mortal wounds of one failure."""
    plan: Plan
    has_models: bool
    """False if the attacker's models are unknown, and the plan's target is a stand-in."""


def hazardous_tests(plan: Plan) -> Tests | None:
    """The tests that follow an attack, if it used a Hazardous weapon."""
    bearers: Counter[str] = Counter()
    for salvo in plan.salvos:
        for weapon, part in zip(salvo.weapons, salvo.parts(), strict=True):
            if part.hazardous:
                bearers[weapon.bearer] += weapon.count
    if not bearers:
        return None
    unit, rules = plan.scenario.attacker, plan.ruleset.hazardous
    large = {keyword_key(word) for word in plan.ruleset.large}
    each = rules.large_mortal_wounds
    for own in [group.keywords for group in unit.groups] or [()]:
        if large.isdisjoint(map(keyword_key, (*unit.keywords, *own))):
            each = rules.mortal_wounds
    groups = _exposed(unit, bearers if rules.on_bearer and "" not in bearers else None)
    roll = Weapon(
        attacks=Dice((), bearers.total() if rules.fails_on else 0),
        mortal_on=7 - (rules.fails_on or 1),
        damage=Dice((), each),
        mortal_spills=not rules.on_bearer,
    )
    target = unit.replace(groups=groups or [{"wounds": 1, "save": 7}], toughness=1, effects=())
    own_attack = Scenario(ruleset=plan.ruleset, weapons=(roll,), target=target)
    return Tests(bearers.total(), each, Plan(own_attack), bool(groups))


def _exposed(unit: Unit, bearers: Counter[str] | None) -> list[ModelGroup]:
    """The living models that can take the mortal wounds: the bearers, or else any."""
    groups = []
    for line, group in enumerate(unit.groups):
        slain, wounded = divmod(group.wounds_lost, group.wounds)
        count = group.count - slain
        if bearers is not None:
            count = min(count, sum(n for name, n in bearers.items() if unit.index(name) == line))
        if count:
            groups.append(group.replace(count=count, wounds_lost=wounded, damage_to=""))
    return groups
