"""Whether an ability with no recorded effect is still worth a line in an answer."""

import re
from functools import lru_cache

from oddsmith.reading import name_key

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


@lru_cache(maxsize=4096)
def may_matter(name: str, text: str) -> bool:
    """False only if it is plainly about something else, and never speaks of an attack.

    >>> may_matter("Fleet", "Add 1 to Advance rolls."), may_matter("Old Grudge", "See page 12.")
    (False, True)
    """
    words = name_key(text)
    if _CORE.fullmatch(name_key(name)):
        return False
    return bool(_COMBAT.search(words)) or not _ELSEWHERE.search(words)
