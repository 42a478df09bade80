"""The phrases that effects are written in, and what each one means to the engine."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from oddsmith.datasheets.abilities.vocabulary import Unclear

Fields = dict[str, Any]
Phrases = dict[str, Callable[[re.Match[str]], Fields]]


@cache
def pattern(text: str) -> re.Pattern[str]:
    """A phrase in any case, which ends where a word does. `@` is any unit or model."""
    return re.compile("(?:" + text.replace("@", r"<\d+>") + r")(?![\w'-])", re.IGNORECASE)


AND = r"(?:,? and(?:/or)? |, |/)"
_STATS = {
    "attacks_modifier": "attacks|a",
    "strength_modifier": "strength|s",
    "improve_ap": "armour penetration|ap",
    "damage_modifier": "damage|d",
    "weapon_skill": "weapon skill|ws",
    "ballistic_skill": "ballistic skill|bs",
    "toughness_modifier": "toughness|t",
    "extra_wounds": "wounds|w",
    "improve_save": "save|sv",
    "": "move|leadership|objective control|range|m|ld|oc|r",
}
OF_MODELS = {"toughness_modifier", "extra_wounds", "improve_save"}
_STAT = rf"(?:{'|'.join(_STATS.values())})\b"
_SHORT = r"(?-i:A|S|AP|D|WS|BS|T|W|Sv|SV|M|Ld|OC|R)\b"
STATS = (
    rf"(?P<stats>{_STAT}(?:(?: characteristics?)?{AND}(?:the "
    rf")?{_STAT}){{0,6}})(?: characteristics?|(?= of))"
)
SHORT_STATS = (
    rf"(?P<sign>[+-])(?P<amount>\d|d3)\"? (?:to )?(?P<stats>{_SHORT}(?:{AND}{_SHORT}){{0,5}})"
)
KEYWORD = r"\[[^\[\]]{1,60}\]"
GRANTS = (
    rf"(?:the )?(?P<grants>{KEYWORD}(?:{AND}{KEYWORD}){{0,5}})(?: abilit(?:y|ies))?(?! weapons)"
)
THE_ATTACK = r"(?:that attack|the attack|those attacks)"
_ROLL = r"(?:hit|wound|damage)"
_ROLLS = rf"(?P<rolls>{_ROLL}(?:(?: rolls?)?{AND}(?:the |a )?{_ROLL}){{0,2}}) rolls?"
_CAN = r"(?:(?:you|it|@) )?(?:can )?(?:also )?"
SINGLE_REROLLS = (
    rf"{_CAN}re-?roll one {_ROLL} roll(?:(?:{AND}| or ){_CAN}(?:re-?roll )?one {_ROLL} roll){{0,2}}"
    r"(?: (?:made )?for (?P<who>@))?"
)
_IGNORED = (
    rf"(?:the |its |that attack's )?(?:{_STAT}(?: characteristics?)?|(?:hit|wound)(?: rolls?)?)"
)
_MODIFIERS = r"(?:any or all )?modifiers to(?: the following)?[:,]? "
_PENALTIES = {"improve_ap": "ap", "weapon_skill": "skill", "ballistic_skill": "skill"}


def stats(words: str) -> list[str]:
    """The fields of some characteristics, less those that no attack depends on."""
    return [f for f, names in _STATS.items() if f and re.search(rf"(?i)\b(?:{names})\b", words)]


def changed(words: str, amount: str, better: bool) -> Fields:
    """The fields for characteristics that get better, or worse, by an amount."""
    if not amount.isdigit():
        if not better or {*stats(words)} - {"attacks_modifier", "damage_modifier"}:
            raise Unclear
        return dict.fromkeys(stats(words), amount.upper())
    size = int(amount)
    opposites = {} if better else {"improve_ap": "worsen_ap", "damage_modifier": "damage_reduction"}
    return {opposites.get(f, f): size if better or f in opposites else -size for f in stats(words)}


def keywords_in(text: str) -> tuple[str, ...]:
    """The weapon keywords in brackets, less those that only say when a weapon may be fired."""
    words = re.findall(r"\[(.*?)\]", text)
    return tuple(w for w in words if w.lower() not in ("assault", "pistol", "close-quarters"))


def _granted(match: re.Match[str]) -> Fields:
    return {"keywords": words} if (words := keywords_in(match["grants"])) else {}


def _rolls(match: re.Match[str]) -> list[str]:
    return re.findall(_ROLL, match["rolls"].lower())


def _modified(match: re.Match[str]) -> Fields:
    if "damage" in _rolls(match):
        raise Unclear
    sign = -1 if match["verb"].lower() in ("subtract", "-") else 1
    return {f"{roll}_modifier": sign * int(match["amount"]) for roll in _rolls(match)}


def _rerolled(match: re.Match[str]) -> Fields:
    fields = {"hit": "reroll_hits", "wound": "reroll_wounds", "damage": "reroll_damage"}
    return {
        fields[roll]: "ones" if match["ones"] else "low" if roll == "damage" else "failed"
        for roll in _rolls(match)
    }


def _ignored(match: re.Match[str]) -> Fields:
    words = match["what"].lower().replace("that attack's", "")
    fields = stats(words)
    if OF_MODELS & {*fields}:
        raise Unclear
    names = [_PENALTIES.get(field, field.removesuffix("_modifier")) for field in fields]
    names = re.findall(r"\b(?:hit|wound)\b", words) + names
    return {"ignore_penalties": tuple(dict.fromkeys(names))}


ON_THE_ATTACK: Phrases = {
    rf"{_CAN}(?P<verb>add|subtract) (?P<amount>\d) (?:to"
    rf"|from) (?:the|that attack's) {_ROLLS}": _modified,
    rf"(?P<verb>[+-])(?P<amount>\d) to {_ROLLS}": _modified,
    rf"{_CAN}re-?roll (?:an? (?=[^.]{{1,40}} of 1)"
    rf"|the )?{_ROLLS}(?P<ones> of 1)?(?: for that attack)?": _rerolled,
    rf"{_CAN}(?:re-?roll )?(?:the )?rolls? to determine the (?:a of a weapon|number of attacks"
    r"(?: made)?)": lambda m: {"reroll_attacks": "low"},
    rf"{_CAN}ignore {_MODIFIERS}(?P<what>{_IGNORED}"
    rf"(?:(?:{AND}| or |; (?:and )?)(?:{_MODIFIERS}|to )?{_IGNORED}){{0,6}})"
    r"(?: of that (?:weapon|attack))?": _ignored,
    r"(?:an?|any|every) (?:successful(?: unmodified)?|unmodified successful) (hit|wound) roll"
    r"(?: of (\d)\+)? scores a critical \1": lambda m: {
        f"critical_if_{m[1].lower()}": int(m[2] or 2)
    },
    r"an attacks characteristic of (\d\d?)": lambda m: {"set_attacks": int(m[1])},
    r"a (?:ballistic|weapon) skill characteristic of (\d)\+": lambda m: {"set_skill": int(m[1])},
    r"an unmodified (hit|wound) roll of (\d)\+ scores a critical \1": lambda m: {
        f"critical_{m[1].lower()}": int(m[2])
    },
    r"a critical (hit|wound) is scored on an unmodified \1 roll of (\d)\+"
    r"(?:,? instead of only (?:a )?6)?": lambda m: {f"critical_{m[1].lower()}": int(m[2])},
    r"a critical hit is scored on a successful unmodified hit roll of (\d)\+": lambda m: {
        "critical_if_hit": int(m[1])
    },
    rf"on a critical wound, improve the armour penetration characteristic of {THE_ATTACK} "
    r"by (\d)": lambda m: {"critical_ap": int(m[1])},
    r"fails? on an unmodified hit roll of 1-([2-5])": lambda m: {"lowest_hit": int(m[1]) + 1},
    r"an unmodified hit roll of 1-([2-5]) always fails": lambda m: {"lowest_hit": int(m[1]) + 1},
    rf"halve the damage characteristic of {THE_ATTACK}": lambda m: {"halve_damage": True},
    rf"change the damage characteristic of {THE_ATTACK} to ([1-9])": lambda m: {
        "set_damage": int(m[1])
    },
    rf"(?:{THE_ATTACK} (?:also )?(?:has|have|gains?) )?{GRANTS}": _granted,
    r"the target (?:does not|cannot) (?:have|receive) the benefit of cover"
    r"(?: against that attack)?": lambda m: {"ignores_cover": True},
    r"add (\d) to (?:any|the) armour saving throws?(?: made against that attack)?": lambda m: {
        "save_modifier": int(m[1])
    },
}
"""What can follow "each time ... makes an attack", "... attacks have" and "... weapons have"."""

DEFENCES: Phrases = {
    r"(?:the )?feel no pain (\d)\+(?: abilit(?:y|ies))?": lambda m: {"fnp": int(m[1])},
    r"(?:an? )?(\d)\+ (?:invulnerable save|insv)": lambda m: {"invuln": int(m[1])},
    r"an invulnerable save of (\d)\+": lambda m: {"invuln": int(m[1])},
    r"a save characteristic of (\d)\+": lambda m: {"armour": int(m[1])},
    r"(?:an? )?(\d)\+ sv": lambda m: {"armour": int(m[1])},
    r"a wounds characteristic of (\d\d?)": lambda m: {"set_wounds": int(m[1])},
    r"(?:the )?stealth(?: abilit(?:y|ies))?": lambda m: {"stealth": True},
    r"\+(\d) to save rolls": lambda m: {"save_modifier": int(m[1])},
    r"the benefit of cover": lambda m: {"cover": True},
    SHORT_STATS: lambda m: changed(m["stats"], m["amount"], m["sign"] == "+"),
    r"(?:the )?(?:lone operative|fights first|deep strike|infiltrators|scouts \d+\")"
    r"(?: abilit(?:y|ies))?|(?:the )?(?:grenades|smoke|explosives)(?: keyword)?"
    r"|an? (?:move|leadership|objective control) characteristic of \d+[+\"]?": lambda m: {},
}
"""What can follow "this model has"."""

_MOVES = r"(?:advance|charge|battle-shock|leadership|desperate escape)"
_MOVE_ROLLS = rf"(?:the )?{_MOVES}(?:(?: rolls| tests)?{AND}{_MOVES}){{0,2}} (?:roll|test)s?"
ASIDE = (
    rf"(?:(?:you|@) can re-?roll|add \d to|subtract \d from) {_MOVE_ROLLS}"
    r"(?: (?:made|taken) for (?:@|it))?"
    r"|(?:@|it) (?:is (?:not )?eligible to|cannot|can) (?:shoot(?: and(?:/or)? | or ))?(?:shoot"
    r"|declare a charge)(?: in a turn in which it (?:advanced|fell back)(?: or (?:advanced|fell"
    r" back))?)?(?! this phase| as if| again)"
    r"|(?:@|it) must (?:then )?take a battle-shock test|the [\w!']+ is active for your army"
    r"|(?:(?:it|@) )?can only target @(?: \(and only if it is an eligible target[a-z ]*\))?"
    r"|(?:when|while) (?:resolving|making) (?:that attack|(?:its |those |@'s )?attacks)"
    r"|@ regains (?:up to )?(?:d?\d|that many) lost wounds?|you gain \dcp"
    r"|(?:@|it) (?:must (?:first )?take|takes|makes) a (?:leadership|battle-shock) (?:test|roll)"
    r"|@ (?:can only be selected as the target of a ranged attack if|cannot be targeted by ranged"
    r" attacks unless) @ is within \d+\""
    r"|(?:you|@) can ignore any or all modifiers to (?:its|@'s) move characteristic"
    rf"(?: and(?:/or)? to {_MOVE_ROLLS} made for it)?"
)
"""Clauses that change no odds, and that nothing after them depends on."""
