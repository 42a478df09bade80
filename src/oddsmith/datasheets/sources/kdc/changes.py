"""What one leaf of a `wh40kdc` effect tree changes in an attack."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from oddsmith.datasheets.sources.kdc import EDITION
from oddsmith.errors import InputError
from oddsmith.names import name_key
from oddsmith.warhammer.rules.ruleset_files import load_ruleset

Raw = dict[str, Any]
_Found = Iterator[tuple[str, Raw]]
"""Pairs of whom a change helps ("attack" or "defence") and the change."""

_ENEMIES = {"defender", "target", "enemy-within-aura", "all-enemy"}
_FRIENDS = {"friendly-within-aura", "all-friendly"}
_UNDERSTOOD = {
    *("roll", "stat", "operation", "value", "subset", "result_scope", "optional", "incoming"),
    *("attack_type", "weapon_type", "weapon_name", "weapon", "weapon_keyword", "scope", "context"),
    *("keywords", "keyword", "threshold", "invuln_sv", "reduction", "amount", "critical_on"),
    *("uses", "count", "grant_type", "ability_id", "direction", "rule", "rule_kind", "keyword_id"),
    "restriction",
}
_NARROWING = {"applies_when", "condition", "requires", "target_condition", "until"}
_CONTEXTS = {
    **dict.fromkeys(("melee", "vs-melee"), "melee"),
    **dict.fromkeys(("ranged", "vs-ranged", "shooting"), "ranged"),
    "psychic": "psychic",
}
_OTHER_KINDS = {
    "mortal-wounds": ("it deals mortal wounds outside the attack", "attack"),
    "modifier-immunity": ("it ignores modifiers", "both"),
    "auto-result": ("it sets the result of a roll", "both"),
    "replace-roll-from-pool": ("it sets the result of a roll", "both"),
    "hazard-rolls": ("it changes Hazardous tests", "attack"),
    "for-its-leader": ("it gives its leader a rule", "both"),
    "named-region-state": ("it depends on a region of the table", "both"),
}
_SOUNDS_LIKE_COMBAT = re.compile(
    r"(?<!re)(?<!-)special$|debuff|weapon|crit|re-?roll|\bhits?\b|damage|lethal|sustained|"
    r"mortal|shoot-again|feel-no|invuln|\bsaves?\b|\bap\b"
)


class NotModelled(Exception):
    """A leaf bears on the odds, but cannot be made an effect."""

    def __init__(self, reason: str, side: str) -> None:
        self.reason, self.side = reason, side


class Change(NamedTuple):
    """A leaf, understood."""

    side: str
    effect: Raw
    fields: Raw
    """Of the rule, beside its effect."""
    when: list[str]
    said: list[str]
    reach: str
    """`model`, `unit`, or `others` for an aura or a mark on the enemy."""


def changes(leaf: Raw) -> list[Change]:
    """The changes that a leaf makes; none if it has nothing to do with an attack."""
    kind, given, target = leaf["type"], leaf.get("modifier") or {}, leaf.get("target")
    if kind in _OTHER_KINDS:
        raise NotModelled(*_OTHER_KINDS[kind])
    found = list(_READERS[kind](given)) if kind in _READERS else []
    return [_change(helps, effect, given, target, leaf) for helps, effect in found]


def _change(helps: str, effect: Raw, given: Raw, target: str | None, leaf: Raw) -> Change:
    if strange := sorted(given.keys() - _UNDERSTOOD - _NARROWING | leaf.keys() & {"scaling"}):
        raise NotModelled(f"it depends on {strange[0].replace('_', ' ')}", helps)
    own_roll = effect.keys() & {"hit_modifier", "wound_modifier", "skill_modifier", "worsen_ap"}
    own_roll |= effect.keys() & {"attacks_modifier", "strength_modifier"}
    on_enemy = target in _ENEMIES or target == "attacker" or given.get("incoming")
    lowers_defence = helps == "attack" and effect.keys() & {"toughness_modifier", "improve_save"}
    # Read literally, such a leaf harms its owner. Most are a slip, but there is no telling which.
    if ((helps == "defence" and own_roll) or lowers_defence) and not on_enemy:
        raise NotModelled("the data does not say clearly whom it affects", "both")
    if helps == "attack" and given.get("incoming"):
        raise NotModelled("the data does not say clearly whom it affects", "both")
    when, said = [], [_plain(given[key]) for key in sorted(given.keys() & _NARROWING)]
    for key in ("attack_type", "weapon_type", "context"):
        if (value := given.get(key)) and value not in {"any", "all"}:
            if value not in _CONTEXTS:
                raise NotModelled(f"it is only for {_plain(value)}", helps)
            when.append(_CONTEXTS[value])
    if keyword := given.get("weapon_keyword"):
        if "keywords" in effect:
            raise NotModelled(f"it is only for {keyword} weapons", helps)
        when.append(f"weapon: {load_ruleset(EDITION).keyword(_with_value(keyword)).name}")
    if target in _ENEMIES:
        said.append("if the enemy unit is affected")
    elif target in _FRIENDS and "aura" in target:
        said.append("if in range")
    if given.get("uses") or given.get("count") or "negate_first_failed_save" in effect:
        said.append("limited uses")
    fields: Raw = {key: effect.pop(key) for key in ("extra_wounds", "set_wounds") if key in effect}
    weapon = given.get("weapon_name") or given.get("weapon")
    if (weapon and helps == "defence") or (fields and when):
        raise NotModelled("it holds only against some attacks", helps)
    if weapon:
        fields["weapon"] = weapon
    elif given.get("scope") == "weapon":
        said.append("the data does not say for which weapon")
    reach = "others" if target in _ENEMIES | _FRIENDS else "unit"
    reach = "model" if target in {"self", "bearer"} else reach
    return Change(helps, effect, fields, when + effect.pop("when", []), said, reach)


def _plain(value: object) -> str:
    return name_key(str(value))


def _with_value(keyword: str) -> str:
    """A keyword's name with a value, where the parser needs one to accept it."""
    needs = _plain(keyword) in {"rapid fire", "melta", "sustained hits"}
    return f"{keyword} 1" if needs else keyword


def _signed(given: Raw, what: str) -> int:
    value, operation = given.get("value"), given.get("operation")
    if not isinstance(value, int) or operation not in {"add", "improve", "subtract", "worsen"}:
        raise NotModelled(f"it changes {what} in a way that no effect does", "both")
    return value if operation in {"add", "improve"} else -value


def _side(amount: int) -> str:
    return "attack" if amount > 0 else "defence"


def _roll(given: Raw) -> _Found:
    roll, operation = given.get("roll"), given.get("operation")
    if roll in {"hit", "all", "any"} and operation == "ignore-modifiers":
        yield "attack", {"ignore_hit_penalties": True}
        if roll != "hit":
            raise NotModelled("it ignores modifiers", "both")
    elif roll in {"hit", "wound"} and (given.get("critical_on") or operation == "crit-on"):
        yield "attack", {f"critical_{roll}": given.get("critical_on") or given.get("value")}
    elif roll in {"hit", "wound"}:
        amount = _signed(given, f"the {roll} roll")
        yield _side(amount), {f"{roll}_modifier": amount}
    elif roll == "damage":
        yield from _stat(given | {"stat": "D"})
    elif roll in {"save", "saving-throw"} and _signed(given, "the save") > 0:
        yield "defence", {"save_modifier": given["value"]}
    elif re.search(r"(?i)hit|wound|sav|^a(ll|ny)$", str(roll)):
        raise NotModelled("it changes rolls in a way that no effect does", "both")


def _reroll(given: Raw) -> _Found:
    roll = given.get("roll")
    ones = given.get("subset") == "ones" or given.get("value") == 1
    once = given.get("uses") or given.get("count")
    if roll in {"hit", "wound", "damage"} and once and not ones:
        yield "attack", {"single_rerolls": [roll]}
    elif roll in {"hit", "wound"} and not once:
        yield "attack", {f"reroll_{roll}s": "ones" if ones else "failed"}
    elif roll in {"damage", "attacks", "attacks-characteristic", "weapon-attacks"} and not once:
        field = "reroll_damage" if roll == "damage" else "reroll_attacks"
        yield "attack", {field: "ones" if ones else "low"}
    elif roll in {"hit", "wound", "damage", "save", "any", "hazardous"}:
        raise NotModelled("a re-roll of the player's choice", "both")


def _skill(given: Raw, when: str = "ranged") -> _Found:
    # "Add 1 to BS" is used for both better and worse.
    if given.get("operation") == "add":
        raise NotModelled("the data does not say whether the skill is better or worse", "both")
    amount = _signed(given, "a skill")
    yield _side(amount), {"skill_modifier": amount, "when": [when]}


def _stat(given: Raw) -> _Found:
    stat, operation, value = given.get("stat"), given.get("operation"), given.get("value")
    if stat in {"BS", "WS"}:
        yield from _skill(given, "ranged" if stat == "BS" else "melee")
    elif stat in {"A", "S"}:
        amount = _signed(given, "Attacks" if stat == "A" else "Strength")
        yield _side(amount), {"attacks_modifier" if stat == "A" else "strength_modifier": amount}
    elif stat in {"D", "Damage"}:
        amount = _signed(given, "Damage")
        yield _side(amount), {"damage_modifier" if amount > 0 else "damage_reduction": abs(amount)}
    elif stat == "AP":
        # AP is negative, so adding -1 improves it.
        amount = _signed(given, "AP") * (-1 if operation == "add" else 1)
        if operation == "subtract":
            raise NotModelled("the data does not say whether AP is better or worse", "both")
        yield _side(amount), {"improve_ap" if amount > 0 else "worsen_ap": abs(amount)}
    elif stat == "T":
        amount = _signed(given, "Toughness")
        yield _side(-amount), {"toughness_modifier": amount}
    elif stat in {"Sv", "InvSv", "W"} and operation == "set":
        yield "defence", {{"Sv": "armour", "InvSv": "invuln", "W": "set_wounds"}[stat]: value}
    elif stat == "Sv":
        amount = _signed(given, "the Save")
        yield _side(-amount), {"improve_save": amount}
    elif stat == "W":
        yield "defence", {"extra_wounds": _signed(given, "Wounds")}


def _granted(given: Raw) -> _Found:
    """Keywords and abilities, which the data gives by name in several ways."""
    if given.get("direction", "granted") != "granted":
        if _plain(given.get("rule")) == "benefit of cover":
            yield "attack", {"ignores_cover": True}
        return
    fields = ("keyword", "keyword_id", "grant_type", "ability_id", "rule", "restriction")
    for name in given.get("keywords") or [given[key] for key in fields if given.get(key)][:1]:
        key = _plain(name)
        if key == "stealth":
            yield "defence", {"stealth": True}
        elif key == "benefit of cover":
            yield "defence", {"cover": True, "when": ["ranged"]}
        elif key == "worsen incoming ap":
            raise NotModelled("it worsens AP under conditions that the data lacks", "defence")
        elif match := re.fullmatch(
            r"(?:(melee) )?critical (hit|wound)s? (?:on )?(\d)( plus)?", key
        ):
            when = ["melee"] if match[1] else []
            yield "attack", {f"critical_{match[2]}": int(match[3]), "when": when}
        elif keyword := _weapon_keyword(name, given.get("value")):
            if keyword != "Assault":
                yield "attack", {"keywords": [keyword]}
        elif _SOUNDS_LIKE_COMBAT.search(key) or key.startswith("anti "):
            raise NotModelled(f"the data says only {key!r}", "both")


def _weapon_keyword(name: str, value: object) -> str:
    spaced = re.sub(r"-(\d)(?:plus)?$", r" \1", name)
    for text in (spaced, f"{spaced} {value}"):
        try:
            return str(load_ruleset(EDITION).keyword(text))
        except InputError:
            continue
    return ""


def _feel_no_pain(given: Raw) -> _Found:
    against = given.get("scope") or "all"
    kinds = [word for word in ("mortal", "psychic") if word in against]
    if against != "all" and not kinds:
        raise NotModelled(f"it is only against {_plain(against)}", "defence")
    yield "defence", dict.fromkeys([f"fnp_{k}" for k in kinds] or ["fnp"], given["threshold"])


def _invulnerable(given: Raw) -> _Found:
    yield "defence", {"invuln": given.get("invuln_sv") or given.get("threshold")}


def _reduction(given: Raw) -> _Found:
    amount = given.get("reduction") or given.get("value") or given.get("amount")
    named = {"half": "halve_damage", "to-zero": "negate_first_failed_save"}
    yield "defence", {named[amount]: True} if amount in named else {"damage_reduction": amount}


_READERS: dict[str, Callable[[Raw], _Found]] = {
    "roll-modifier": _roll,
    "re-roll": _reroll,
    "stat-modifier": _stat,
    "bs-modifier": _skill,
    "feel-no-pain": _feel_no_pain,
    "invulnerable-save": _invulnerable,
    "damage-reduction": _reduction,
    **dict.fromkeys(("keyword-grant", "ability-grant", "unit-keyword", "rule-state"), _granted),
    "attack-restriction": _granted,
}
