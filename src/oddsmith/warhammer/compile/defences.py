"""One group's saves and its ways to lessen damage, against one weapon."""

from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

from oddsmith.warhammer.compile import rolls
from oddsmith.warhammer.compile.active_effects import CompiledRule, Modifiers
from oddsmith.warhammer.compile.batch import Harm, Roll
from oddsmith.warhammer.rules.ruleset import Ruleset
from oddsmith.warhammer.rules.scenario import Matchup

_ONCE = ("halve_damage", "negate_first_failed_save")
_NO_STAGES: tuple[Roll, ...] = ()


class Defence(NamedTuple):
    """One pool's entry in each of a `Batch`'s tuples, its own rules, and what is ignored."""

    needs: int
    critical_needs: int
    after_save: tuple[Roll, ...]
    negates: int | None
    harm: Harm
    devastating_harm: Harm
    mortal_fnp: int
    rules: tuple[CompiledRule, ...]
    ignored: tuple[str, ...]


@lru_cache(maxsize=4096)
def weapons_harm(unit: Modifiers, defenders: tuple[CompiledRule, ...]) -> Harm:
    """The changes to the weapon's own Damage, without those that the defender makes."""
    set_to = None
    if "set_damage" in unit:
        changes = (dict(rule.changes) for rule in unit.rules if rule not in defenders)
        set_to = min((own["set_damage"] for own in changes if "set_damage" in own), default=None)
    return Harm(set_to, prod(unit["multiply_damage"]), unit.dice("damage_modifier"))


def defence(
    line: int,
    rules: list[CompiledRule],
    unit: Modifiers,
    weapons: Harm,
    known: dict[str, Any],
    facing: Matchup,
    ruleset: Ruleset,
) -> Defence:
    """The group at `line`, which `facing` holds, given its own rules and the whole unit's."""
    weapon, group = facing.weapon, facing.group
    assert group
    modifiers, needs = _saving(weapon.ap, rules, unit, known, facing, ruleset)
    critical_needs, after_save = needs, _NO_STAGES
    if better := unit.total("critical_ap"):
        _, critical_needs = _saving(weapon.ap - better, rules, unit, known, facing, ruleset)
    if ruleset.stages:
        after_save = rolls.extra_rolls("save", ruleset, known | {"save": group.save}, facing)
    landing = _landing(line, modifiers, unit, weapons, bool(weapon.mortal_on), ruleset)
    return Defence(needs, critical_needs, after_save, *landing)


def _saving(
    printed_ap: int,
    rules: list[CompiledRule],
    unit: Modifiers,
    known: dict[str, Any],
    facing: Matchup,
    ruleset: Ruleset,
) -> tuple[Modifiers, int]:
    """The group's modifiers against one AP, and the roll that it needs."""
    assert facing.group
    save, ap, modifiers = facing.group.save, rolls.final_ap(printed_ap, unit), unit
    if rules:
        facts = known | {"ap": ap}
        modifiers = unit.taking([rule for rule in rules if not rule.by_group], facts, facing)
        if late := [rule for rule in rules if rule.by_group]:
            facts["save"] = rolls.final_save(save, modifiers, ruleset)
            modifiers = modifiers.taking(late, facts, facing)
    return modifiers, rolls.save_needed(save, ap, modifiers, ruleset, facing)


@lru_cache(maxsize=4096)
def _landing(
    line: int, modifiers: Modifiers, unit: Modifiers, weapons: Harm, direct: bool, ruleset: Ruleset
) -> tuple[int | None, Harm, Harm, int, tuple[CompiledRule, ...], tuple[str, ...]]:
    """The fields of a `Defence` from `negates` on."""
    fnp = min(modifiers.best("fnp"), modifiers.best("fnp_psychic") if "psychic" in unit else 7)
    harm = Harm(
        min(modifiers["set_damage"], default=None),
        weapons.multiplier,
        weapons.bonus,
        "halve_damage" in modifiers,
        modifiers.total("damage_reduction"),
        fnp,
    )
    mortal_fnp = min(fnp, modifiers.best("fnp_mortal"))
    mortal = Harm() if direct else harm if ruleset.devastating_reduced else weapons
    negates = None
    if "negate_first_failed_save" in modifiers:
        negates = -1 if "negate_first_failed_save" in unit else line
    twice = [field for field in _ONCE if modifiers[field][1:] and not direct]
    return (
        negates,
        harm,
        mortal if mortal.fnp == mortal_fnp else mortal._replace(fnp=mortal_fnp),
        mortal_fnp,
        modifiers.rules[len(unit.rules) :],
        tuple(f"{field} is given twice, and counts once" for field in twice),
    )
