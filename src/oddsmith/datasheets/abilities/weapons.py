"""The words that pick out some of a model's weapons."""

import re

from oddsmith.datasheets.abilities.scene import Limits
from oddsmith.datasheets.abilities.vocabulary import Unclear

NAME = r"[\w'\[\] /-]{1,60}"
_BUT = r"\(excluding (?P<but>[^()]{1,60})\)"
WEAPONS = (
    rf"(?:(?P<owner>@(?='s? )|its|their)(?:'s?)? (?P<sort>{NAME}?)"
    rf"|(?:all |the )?(?P<sort2>{NAME}?))"
    rf"(?: {_BUT})?(?(owner)(?= (?:also )?(?:have|has|gains?|by|to|and (?:add|improve|subtract)|if"
    r"|instead|as well|while|until)\b|[,;]|$| and [@]| and you| and each"
    r"| and increase)| (?:equipped by|in) (?P<bearer>@))"
).replace("[@]", "<")
_KEYWORDS = r"psychic|pistol|torrent|blast|heavy|melta|rapid fire|hazardous|extra attacks|assault"
_NO_NAME = re.compile(
    r"(?i)\b(?:attacks?|that|this|each|one|two|other|with|those|selected|such|characteristics?|is"
    r"|are|can|if|while|until|have|has|to|add|ranged|melee)\b|[\[\]]"
)


def weapon_limits(words: str, but: str = "") -> Limits:
    """The limits in "melee weapons", "[TORRENT] weapons", "ash rifle and bog knife".

    >>> weapon_limits("ranged Blast weapons").when
    ('ranged', 'weapon: Blast')
    """
    when = []
    rest = re.sub(r"(?i) ?\bweapons?$", "", words.strip())
    family = rest != words.strip() or words.endswith(" ")
    for kind in re.findall(r"(?i)\b(?:melee|ranged)\b", rest):
        when.append(kind.lower())
        rest = rest.replace(kind, "").strip()
    if keyword := re.fullmatch(rf"(?i)\[([\w -]+)\]|({_KEYWORDS})s?", rest):
        when.append(f"weapon: {keyword[1] or keyword[2]}")
        rest = ""
    if but:
        if not (keyword := re.fullmatch(rf"(?i)\[?({_KEYWORDS})\]? weapons", but)):
            raise Unclear
        when.append(f"not weapon: {keyword[1]}")
    if _NO_NAME.search(rest) or (family and rest.islower() and " " not in rest and rest[-1] != "d"):
        raise Unclear  # which weapons are of a family, their names may not tell
    names = re.split(r" and | or |/", rest) if rest else []
    if names[2:] and "/" not in rest:
        raise Unclear  # a name may have "and" in it
    return Limits(when=tuple(when), weapons=tuple(names))
