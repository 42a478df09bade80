"""Whether an ability's text bears on an attack: for certain, perhaps, or not at all."""

import re
from functools import lru_cache
from typing import Any

from oddsmith.datasheets.abilities.vocabulary import terms
from oddsmith.names import name_key

# Each pattern is tried only on text that holds its key, which is several times quicker.
_ODDS = {
    key: re.compile(words or key)
    for key, words in {
        " roll": r"\b(?:hit|wound|damage|save) roll",
        " characteristic": (
            r"\b(?:attacks?|strength|toughness|damage|penetration|save|wounds|skill) characteristic"
        ),
        "[": r"\[(?!assault\]|pistol\]|close-quarters\])[a-z]",
        "+": r"\+\d (?:(?:to )?(?:a|s|t|w|ap|d|bs|ws|sv)\b|to (?:hit|wound))",
        "-": r"-\d (?:(?:to )?(?:a|s|t|w|ap|d|bs|ws|sv)\b|to (?:hit|wound))",
        "stealth": r"\bstealth\b",
        "insv": r"\binsv\b",
        "critical ": "critical (?:hit|wound)",
        "additional": "additional (?:hit|attack)|(?:shoot|fight) one additional",
        "automatically": "automatically (?:wound|hit)",
        **dict.fromkeys(("saving throw", "invulnerable", "feel no pain", "benefit of cover"), ""),
        **dict.fromkeys(("mortal wound", "number of attacks", "how many attacks"), ""),
        **dict.fromkeys(("lethal hits", "sustained hits", "devastating wounds"), ""),
        **dict.fromkeys(("hits are scored", "hazardous test", "shoot again", "fight again"), ""),
    }.items()
}
_CORE = re.compile(
    r"(?:deadly demise|scouts?|firing deck)\b.*|deep strike|infiltrators|lone operative|hover"
    r"|leader|support|attached unit|fights first|supreme commander|transport"
)
_COMBAT = re.compile(
    r"\b(?:attack|weapon|hits?\b|wound|damage|saves?\b|saving|invuln|toughness|penetration|ap\b"
    r"|cover|stealth|crit|mortal|feel no|destroy|death|resurrect|again\b|half range|hazard"
    r"|(?<!starting )(?<!half )strength|skill|[bw]s\b|ability to|orders?\b)"
)
_ELSEWHERE = re.compile(
    r"\b(?:mov(?:e|ing)|advanc|charg|fall(?:ing|s)? ?back|fell back|deploy|redeploy|reserves"
    r"|reinforcement|set up|deep strike|infiltrat|scouts|lone operative|objective|leadership"
    r"|battle shock|\d?cp\b|command point|embark|disembark|transport|warlord|attach|detection"
    r"|fights? first)"
)
_TOPICS = {
    "hit rolls": r"hit rolls?\b|to hit\b|critical hit|hits are scored|additional hit|ally hit"
    r"|(?:weapon|ballistic) skill|\b[bw]s\b",
    "wound rolls": r"wound rolls?\b|to wound\b|critical wound|automatically wound",
    "Attacks": (
        r"attacks? characteristic|(?:number of|how many"
        r"|additional) attack|[+-]\d a\b|the a of"
    ),
    "Strength": (
        r"strength(?: and \w+)? characteristic|strength, "
        r"[a-z ,]{1,40} characteristics|[+-]\d s\b"
    ),
    "AP": r"penetration|\d ap\b",
    "Damage": r"damage (?:characteristic|roll)|[+-]\d d\b",
    "Toughness": r"toughness(?: and \w+)? characteristic|[+-]\d t\b",
    "Wounds": r"wounds characteristic|[+-]\d w\b",
    "saves": r"saving throw|save (?:characteristic|roll)|invulnerable|\b(?:in)?sv\b",
    "Feel No Pain": r"feel no pain|would lose a wound",
    "cover": r"benefit of cover|\bstealth\b",
    "weapon keywords": r"\[(?!assault\]|pistol\]|close-quarters\])[a-z]|lethal hits|sustained hits"
    r"|devastating wounds",
    "Hazardous tests": r"hazard(?:ous)? (?:test|roll)",
    "mortal wounds": r"^(?!.*deadly demise).*mortal wound|enemy unit suffers",
    "the dice rolled": r"additional d6",
    "any roll": r"ignore (?:any or all )?modifiers(?![^.]{0,40}(?:move|advance|charge|leadership))",
}
_BORROWS = re.compile(
    r"(?i)\b(?:is|are)(?: both| also)? active for (?!your army"
    r"|\w+ unit, [^.]{0,60}[+\[])|described in full|following weapon"
    r"|\bboth (?:of the )?abilities|selected augmentation"
    r"|\bability applies to|is equipped with those"
    r"|\b(?:affected by the [^.]{1,30}|select one) order\b|\bha(?:s|ve) the (?-i:[A-Z]\w+ "
    r"of [A-Z]\w+) ability|datasheet abilities|miracle dice used"
    r"|\b(?:has|have|gains?) the (?!grenades|smoke|battleline|explosives"
    r"|transport|[\w ]{1,30} faction)[\w ]{1,30} keyword(?!,)"
    r"|considered to be within half range|that unit is within your army's|are also destroyed"
    r"|the effects? of (?:that|all|the selected) |counts? "
    r"as containing|to be active for(?! your army)"
    r"|affected by (?:that|those) aura|re-roll one d6|which profile"
    r"|unit is riled up(?:\.| until)"
    r"|\bhas the [\w ]{1,30} army rule"
    r"|\bone model in that unit is destroyed|only select one of the [^.]{1,30} weapons"
)


def topics(text: str) -> list[str]:
    """The parts of an attack that a text speaks of.

    >>> topics("Swap its Hit roll and its saving throw.")
    ['hit rolls', 'saves']
    """
    lower = text.lower()
    return [topic for topic, words in _TOPICS.items() if re.search(words, lower, re.MULTILINE)]


def may_change(*texts: str) -> str:
    """A gap in our own words, from the first of these texts that speaks of part of an attack."""
    return f"may change {', '.join(next(filter(None, map(topics, texts)), ['an attack']))}"


def borrows(text: str) -> bool:
    """Whether a text hands out what only some other text spells out."""
    states = "|".join(name for name, state in terms()["states"].items() if "within" in state)
    return bool(_BORROWS.search(text) or re.search(rf"(?i)that enemy unit is (?:{states})\b", text))


def known_gaps(text: str) -> list[dict[str, Any]]:
    """Rules, as the book writes them, that name what a text does and the reader cannot say.

    >>> known_gaps('Its guns have +6" R.'), known_gaps('Add 3" to the range of its aura.')
    ([{'when': 'ranged', 'gap': 'may change Range'}], [])
    """
    lower = text.lower()
    kinds = (each for each in terms()["gaps"] if each["key"] in lower)
    return [r for each in kinds if re.search(each.get("words", ""), lower) for r in each["rules"]]


def gap_side(text: str) -> str:
    """Whether text that was not understood bears on `attack`, on `defence` or on `both`."""
    lower = text.lower()
    defence = re.search(
        r"attacks? (?:targets|is allocated|made against)|(?:^|\. )(?:\w+ )?attacks that target"
        r"|feel no pain|invulnerable|saving th|sv\b|stealth"
        r"|toughness|wounds char|cover|lose a wound",
        lower,
    )
    attack = re.search(r"makes an? (?:\w+ )?attack|'s? (?:\w+ )?attacks|weapon|mortal wound", lower)
    either = re.search(
        r"(?:hit|wound|damage) roll(?:,| or)|modifiers|cannot have the|opponent would", lower
    )
    if (
        either
        or bool(defence) == bool(attack)
        or (re.search(r"subtract|worsen|-\d|hazard", lower) and attack)
    ):
        return "both"
    return "defence" if defence else "attack"


def affects_odds(text: str) -> bool:
    """Whether text has any of the words without which a rule cannot change an attack's odds."""
    lower = text.lower()
    return any(key in lower and words.search(lower) for key, words in _ODDS.items())


@lru_cache(maxsize=4096)
def may_matter(name: str, text: str) -> bool:
    """False only if it is plainly about something else, and never speaks of an attack.

    >>> may_matter("Fleet", "Add 1 to Advance rolls."), may_matter("Old Grudge", "See page 12.")
    (False, True)
    """
    words = name_key(text)
    if _CORE.fullmatch(name_key(name)):
        return False
    return affects_odds(text) or bool(_COMBAT.search(words)) or not _ELSEWHERE.search(words)
