"""The phrases that rules are written in, and what each one means to the engine."""

import re
from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]
Phrase = tuple[re.Pattern[str], Callable[[re.Match[str]], Fields]]


def pattern(text: str) -> re.Pattern[str]:
    """A phrase in any case, which ends where a word does."""
    return re.compile(rf"(?:{text})(?![\w'-])", re.IGNORECASE)


STATS = (
    r"(?P<stats>(?:(?:attacks|strength|damage|armour penetration|weapon skill|ballistic skill)"
    r"(?: characteristics?)?(?:, | and (?:the )?)?){1,5}) characteristics?"
)
GRANTS = r"(?:the )?(?P<grants>(?:\[[^\[\]]{1,60}\](?:, | and )?){1,5})(?: abilit(?:y|ies))?"
_THAT_ATTACK = r"(?:that attack|the attack|those attacks)"
_ROLLS = r"(?P<rolls>(?:hit|wound)(?: rolls?)?(?: and (?:the )?wound)?) rolls?"
_STAT_FIELDS = {
    "attacks": "attacks_modifier",
    "strength": "strength_modifier",
    "damage": "damage_modifier",
    "skill": "skill_modifier",
    "penetration": "improve_ap",
}


def changed_stats(match: re.Match[str]) -> Fields:
    """The fields for "add 1 to the Attacks and Strength characteristics" and the like."""
    verb, amount = match["verb"].lower(), int(match["amount"])
    fields: Fields = {f: amount for s, f in _STAT_FIELDS.items() if s in match["stats"].lower()}
    if verb in ("add", "subtract") and fields.keys() & {"skill_modifier", "improve_ap"}:
        return {}  # adding to a number for which lower is better could mean either
    skills = re.findall(r"(ballistic|weapon) skill", match["stats"].lower())
    only = {"when": ("melee" if skills == ["weapon"] else "ranged",)} if len(skills) == 1 else {}
    if verb in ("add", "improve", "increase"):
        return fields | only
    opposites = {"improve_ap": "worsen_ap", "damage_modifier": "damage_reduction"}
    return {opposites.get(f, f): amount if f in opposites else -amount for f in fields} | only


def granted(match: re.Match[str]) -> Fields:
    """The fields for "the [LETHAL HITS] and [PRECISION] abilities"."""
    return {"keywords": tuple(re.findall(r"\[(.*?)\]", match["grants"]))}


def stat_changes(of: str) -> list[Phrase]:
    """Both ways to say that a characteristic of something changes."""
    return [
        (pattern(text), changed_stats)
        for text in (
            rf"(?P<verb>add|subtract) (?P<amount>\d) (?:to|from) the {STATS} of {of}",
            rf"(?P<verb>improve|increase|worsen|reduce) the {STATS} of {of} by (?P<amount>\d)",
        )
    ]


def _each_roll(match: re.Match[str], field: str, value: object) -> Fields:
    return {
        field.format(roll): value for roll in ("hit", "wound") if roll in match["rolls"].lower()
    }


def _modified(match: re.Match[str]) -> Fields:
    sign = -1 if match["verb"].lower() in ("subtract", "-") else 1
    return _each_roll(match, "{}_modifier", sign * int(match["amount"]))


def _phrases(*pairs: tuple[str, Callable[[re.Match[str]], Fields]]) -> list[Phrase]:
    return [(pattern(text), meaning) for text, meaning in pairs]


ON_THE_ATTACK = stat_changes(_THAT_ATTACK) + _phrases(
    (
        rf"(?P<verb>add|subtract) (?P<amount>\d) (?:to|from) (?:the|that attack's) {_ROLLS}",
        _modified,
    ),
    (
        rf"(?:you can )?re-?roll (?:an? )?{_ROLLS} of 1",
        lambda m: _each_roll(m, "reroll_{}s", "ones"),
    ),
    (rf"you can re-?roll the {_ROLLS}", lambda m: _each_roll(m, "reroll_{}s", "failed")),
    (r"(?:you can )?re-?roll a damage roll of 1", lambda m: {"reroll_damage": "ones"}),
    (r"you can re-?roll the damage roll", lambda m: {"reroll_damage": "low"}),
    (
        r"an? (?:successful unmodified|unmodified successful) hit roll of (\d)\+ "
        r"scores a critical hit",
        lambda m: {"critical_if_hit": int(m[1])},
    ),
    (
        r"an unmodified (hit|wound) roll of (\d)\+ scores a critical \1",
        lambda m: {f"critical_{m[1].lower()}": int(m[2])},
    ),
    (
        r"a critical (hit|wound) is scored on an unmodified \1 roll of (\d)\+"
        r"(?:,? instead of only (?:a )?6)?",
        lambda m: {f"critical_{m[1].lower()}": int(m[2])},
    ),
    (
        rf"on a critical wound, improve the armour penetration characteristic of {_THAT_ATTACK} "
        r"by (\d)",
        lambda m: {"critical_ap": int(m[1])},
    ),
    (rf"halve the damage characteristic of {_THAT_ATTACK}", lambda m: {"halve_damage": True}),
    (rf"{_THAT_ATTACK} (?:has|have|gains?) {GRANTS}", granted),
    (
        r"the target (?:does not|cannot) (?:have|receive) the benefit of cover"
        r"(?: against that attack)?",
        lambda m: {"ignores_cover": True},
    ),
    (
        r"add (\d) to (?:any|the) armour saving throws?(?: made against that attack)?",
        lambda m: {"save_modifier": int(m[1])},
    ),
)
"""What can follow "each time ... makes an attack" or "each time an attack targets ..."."""

DEFENCES = _phrases(
    (r"(?:the )?feel no pain (\d)\+(?: ability)?", lambda m: {"fnp": int(m[1])}),
    (r"an? (\d)\+ invulnerable save", lambda m: {"invuln": int(m[1])}),
    (r"an invulnerable save of (\d)\+", lambda m: {"invuln": int(m[1])}),
    (r"(?:an? )?(\d)\+ insv", lambda m: {"invuln": int(m[1])}),
    (r"a save characteristic of (\d)\+", lambda m: {"armour": int(m[1])}),
    (r"a wounds characteristic of (\d\d?)", lambda m: {"set_wounds": int(m[1])}),
    (r"(?:the )?stealth(?: ability)?", lambda m: {"stealth": True}),
    (r"the benefit of cover", lambda m: {"cover": True}),
)
"""What can follow "this model has"."""

SHORT_FORMS = _phrases(
    (rf"(?P<verb>[+-])(?P<amount>\d) to {_ROLLS}", _modified),
    (r"\+(\d) a", lambda m: {"attacks_modifier": int(m[1])}),
    (r"\+(\d) s", lambda m: {"strength_modifier": int(m[1])}),
    (r"\+(\d) ap", lambda m: {"improve_ap": int(m[1])}),
    (r"\+(\d) d", lambda m: {"damage_modifier": int(m[1])}),
    (GRANTS, granted),
)
"""What can follow "this unit's attacks have", in the wording of 11th edition."""

_IT = r"(?:it|the bearer|(?:this|that|your|its|the bearer's|th(?:is|at) model's) (?:model|unit))"
CIRCUMSTANCES = {
    pattern(text): phrase
    for text, phrase in {
        rf"if {_IT} made a charge move this turn": "charged",
        rf"each time {_IT} (?:makes|ends) a charge move, until the end of the turn": "charged",
        rf"(?:if|provided) {_IT} remained stationary this turn": "stationary",
        rf"(?:in your movement phase, )?(?:if|each time) {_IT} remains stationary, "
        r"until the end of (?:the|this) turn": "stationary",
        r"if the strength characteristic of that attack is greater than (?:the toughness "
        r"characteristic of (?:this|that|your) (?:unit|model)|(?:this|that|your) unit's "
        r"toughness characteristic)": "strength > toughness",
    }.items()
}
"""Conditions that the engine can test, and its name for each."""
