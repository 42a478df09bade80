"""Names as list builders spell them."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from heapq import nlargest
from itertools import pairwise

from oddsmith.reading import name_key

_SHORTLIST = 8
_SPELLINGS = {"armor": "armour", "w": "with", "the": "", "and": ""}


@lru_cache(maxsize=16384)
def stems(name: str) -> tuple[str, ...]:
    """A name's words, without what builders disagree on: plurals, "the" and "[Legends]".

    >>> stems("The Mist Harpies w/ Axes [Legends]") == stems("mist harpy with axe")
    True
    """
    bare = name_key(re.sub(r"(?i)[(\[](?:legends|upgrade)[)\]]", "", name))
    words = (_SPELLINGS.get(word, word) for word in bare.split())
    return tuple(_singular(word) for word in words if word)


def _singular(word: str) -> str:
    if len(word) < 3:
        return word
    for plural, single in (("ies", "y"), ("ves", "f"), ("men", "man")):
        word = re.sub(f"{plural}$", single, word)
    return re.sub(r"(?<!s)[sz]$", "", word).removesuffix("e")


def loose(name: str) -> str:
    """What every builder's spelling of one name shares. "Chain sword" is "Chainswords"."""
    return "".join(stems(name))


def is_rank(option: str) -> bool:
    """Whether a choice such as "Night Hunt Character" makes its unit a Character."""
    return name_key(option).endswith(" character")


def closest(name: str, known: Iterable[str]) -> str | None:
    """The known name most like this one, however unlike it is."""
    key, words = name_key(name[:100]), set(stems(name[:100]))
    matcher, pairs = SequenceMatcher(b=key), set(pairwise(key))

    def roughly(other: str) -> float:
        theirs = set(pairwise(name_key(other)))
        return len(pairs & theirs) / (len(pairs | theirs) or 1)

    def likeness(other: str) -> float:
        matcher.set_seq1(name_key(other))
        return matcher.ratio() + len(words & set(stems(other))) / (len(words) + 1) / 2

    return max(nlargest(_SHORTLIST, sorted(set(known)), key=roughly), key=likeness, default=None)
