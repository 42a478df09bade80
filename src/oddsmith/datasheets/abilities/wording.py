"""Rules in a player's words."""

from collections.abc import Iterable, Sequence
from typing import Any

from oddsmith.datasheets.records import Rule
from oddsmith.warhammer.rules.conditions import parse_term
from oddsmith.warhammer.rules.effects import CHANGES
from oddsmith.warhammer.rules.profiles import Weapon

_SIGNED = {
    "hit_modifier": "to hit",
    "wound_modifier": "to wound",
    "skill_modifier": "BS or WS",
    "save_modifier": "to armour saves",
    "attacks_modifier": "Attacks",
    "strength_modifier": "Strength",
    "toughness_modifier": "Toughness",
    "damage_modifier": "Damage",
    "improve_save": "Save",
    "extra_wounds": "Wounds",
    "extra_range": "Range",
}
_PHRASES = {
    "critical_hit": "Critical Hits on {}+",
    "critical_wound": "Critical Wounds on {}+",
    "critical_if_hit": "successful hits of {}+ are critical",
    "critical_if_wound": "successful wounds of {}+ are critical",
    "lowest_hit": "hit rolls below {} fail",
    "critical_ap": "AP improved by {} on a Critical Wound",
    "critical_hit_mortals": "{} mortal wounds on a Critical Hit",
    "critical_wound_mortals": "{} mortal wounds on a Critical Wound",
    "invuln": "{}+ invulnerable save",
    "armour": "{}+ Save",
    "fnp": "Feel No Pain {}+",
    "fnp_mortal": "Feel No Pain {}+ against mortal wounds",
    "fnp_psychic": "Feel No Pain {}+ against Psychic Attacks",
    "damage_reduction": "-{} Damage",
    "halve_damage": "Damage halved",
    "multiply_damage": "Damage multiplied by {}",
    "set_damage": "Damage becomes {}",
    "set_wounds": "{} Wounds",
    "negate_first_failed_save": "the first failed save does no damage",
    "attacks_per_five_models": "+{} Attacks for every five models in the target",
    "attacks_locked": "Attacks cannot be modified",
    "improve_ap": "AP improved by {}",
    "worsen_ap": "AP worsened by {}",
    "cover": "Benefit of Cover",
    "stealth": "Stealth",
    "automatic_hits": "hits automatically",
    "sustained_hits": "Sustained Hits {}",
    "lethal_hits": "Lethal Hits",
    "devastating_wounds": "Devastating Wounds",
    "precision": "Precision",
    "hazardous": "Hazardous",
    "psychic": "Psychic",
    "ignores_cover": "Ignores Cover",
    "ignore_hit_penalties": "ignores penalties to hit",
    "overwatch_hit": "Overwatch hits on {}+",
    "set_attacks": "Attacks become {}",
    "set_skill": "BS or WS becomes {}+",
    "no_hit_rerolls": "no hit re-rolls",
    "cannot_attack": "cannot attack",
}
_WORDS = {"skill": "BS or WS", "ap": "AP"} | {
    w: w.title() for w in ("attacks", "strength", "damage")
}
_ROLLS = {
    "reroll_hits": "hit rolls",
    "reroll_wounds": "wound rolls",
    "reroll_damage": "Damage rolls",
    "reroll_attacks": "Attacks rolls",
    "reroll_saves": "saves",
}
_REROLLS = {
    "ones": "re-roll {} of 1",
    "failed": "re-roll failed {}",
    "low": "re-roll below-average {}",
    "non-critical": "re-roll non-critical {}",
    "best": "re-roll whichever {} it is best to",
}
_FACTS = {
    "melee": ("in melee", "for ranged attacks"),
    "ranged": ("for ranged attacks", "in melee"),
    "charged": ("after a charge", "without a charge"),
    "stationary": ("if stationary", "unless stationary"),
    "half_range": ("within half range", "beyond half range"),
    "cover": ("if the target has cover", "unless the target has cover"),
    "stealth": ("if the target has Stealth", "unless the target has Stealth"),
    "psychic": ("for Psychic Attacks", "except for Psychic Attacks"),
    "overwatch": ("in Overwatch", "outside Overwatch"),
    "indirect": ("when firing indirectly", "unless firing indirectly"),
    "target_engaged": ("if the target is engaged", "unless the target is engaged"),
    "closest": ("against the closest target", "except against the closest target"),
    "on_objective": (
        "if the attacker is on an objective",
        "unless the attacker is on an objective",
    ),
    "target_on_objective": (
        "if the target is on an objective",
        "unless the target is on an objective",
    ),
    "advanced": ("after advancing", "without advancing"),
    "disembarked": ("after disembarking", "without disembarking"),
    "arrived": (
        "in the turn that the attacker arrives",
        "except in the turn that the attacker arrives",
    ),
    "battle_shocked": (
        "if the attacker is battle-shocked",
        "unless the attacker is battle-shocked",
    ),
    "target_battle_shocked": (
        "if the target is battle-shocked",
        "unless the target is battle-shocked",
    ),
    "below_strength": (
        "if the attacker is below starting strength",
        "if the attacker is at starting strength",
    ),
    "below_half": (
        "if the attacker is below half strength",
        "unless the attacker is below half strength",
    ),
    "target_below_strength": (
        "if the target is below starting strength",
        "if the target is at starting strength",
    ),
    "target_below_half": (
        "if the target is below half strength",
        "unless the target is below half strength",
    ),
}
_SETS = {
    "target": "against {} units",
    "attacker": "for attacks by {} units",
    "weapon": "with {} weapons",
    "named": "with the {}",
    "bearer": "for attacks by the {}",
}
_RELATIONS = {
    ">": "is more than",
    "<": "is less than",
    ">=": "is at least",
    "<=": "is at most",
    "=": "equals",
    "!=": "is not",
}
_QUANTITIES = {"ap": "AP", "distance": "the distance", "models": "the target's number of models"}


def summary(*rules: Rule) -> str:
    """What rules do, and when. Those with the same condition share its words.

    >>> summary(Rule(side="attack", effect={"when": "melee", "reroll_hits": "ones"}))
    're-roll hit rolls of 1 in melee'
    """
    cases: dict[str, list[Rule]] = {}
    for rule in rules:
        cases.setdefault(_when(rule), []).append(rule)
    said = {when: changes(alike) for when, alike in cases.items()}
    if said.keys() == set(_FACTS["melee"]) and len(both := set(said.values())) == 1:
        return both.pop()
    return "; ".join(f"{what} {when}".strip() for when, what in said.items())


def changes(rules: Iterable[Rule]) -> str:
    """What rules do, without their conditions."""
    said: list[str] = []
    for rule in rules:
        fields = {name: v for name, v in rule.effect.to_data().items() if name in CHANGES}
        own = "extra_wounds", "set_wounds", "extra_range"
        fields |= {name: v for name in own if (v := getattr(rule, name))}
        said += [phrase for name, value in fields.items() for phrase in _change(name, value)]
        if rule.mortals:
            said.append(_mortals(rule.mortals, rule.each))
        if rule.effect.not_modelled:
            said.append(f"not modelled: {rule.effect.not_modelled}")
    return _joined(list(dict.fromkeys(said)), "and")


def _mortals(weapon: Weapon, each: str) -> str:
    tiers = [(weapon.mortal_on, weapon.damage), *weapon.mortal_tiers]
    said = "mortal wounds: " + ", ".join(
        f"{n} on {roll}+" if roll != 1 else f"{n}" for roll, n in tiers
    )
    each = "enemy model" if weapon.mortal_per_model else each.replace("tough", "point of Tough")
    if str(weapon.attacks) != "1":
        said += f", {weapon.attacks} times"
    if each != "unit":
        said += f" for each {each}"
    return f"{said}, at most {weapon.mortal_most}" if weapon.mortal_most else said


def _change(name: str, value: Any) -> list[str]:
    if name == "keywords":
        return list(value)
    if name == "ignore_penalties":
        words = [each if each in ("hit", "wound") else _WORDS[each] for each in value]
        return [f"ignores penalties to {_joined(words, 'and')}"]
    if name == "single_rerolls":
        counts = {roll: value.count(roll) for roll in value}
        return [f"re-roll {n} {roll} roll{'s' * (n > 1)}" for roll, n in counts.items()]
    if name in _ROLLS and isinstance(value, list):
        return [f"re-roll {_ROLLS[name]} of {_joined([*map(str, value)], 'or')}"]
    if name in _ROLLS:
        return [_REROLLS[value].format(_ROLLS[name])]
    if name in _SIGNED:
        return [f"{'' if str(value).startswith('-') else '+'}{value} {_SIGNED[name]}"]
    return [_PHRASES[name].format(value)]


def _when(rule: Rule) -> str:
    said = [in_words(each) for each in rule.effect.when]
    if rule.weapon:
        said.append(_SETS["named"].format(rule.weapon))
    said = list(dict.fromkeys(said))
    return (", " if len(said) > 2 else " ").join(said)


def in_words(phrase: object) -> str:
    """One phrase of a condition."""
    if not isinstance(phrase, str):
        return "under a condition of your own"
    term = parse_term(phrase)
    opening = "unless" if term.negated else "if"
    if term.relation:
        sides = (
            _QUANTITIES.get(each, each.title()) if isinstance(each, str) else f"{each:g}"
            for each in (term.subject, term.other)
        )
        return f"{opening} {f' {_RELATIONS[term.relation]} '.join(sides)}"
    if term.any_of:
        written = (word.strip() for word in phrase.partition(":")[2].split("/"))
        words = [word[4:] if word[:4].lower() in ("non-", "non ") else word for word in written]
        return "except " * term.negated + _SETS[term.subject].format(_joined(words, "or"))
    if term.subject in _FACTS:
        return _FACTS[term.subject][term.negated]
    return f"{opening} {term.subject.replace('_', ' ')}"


def _joined(words: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
