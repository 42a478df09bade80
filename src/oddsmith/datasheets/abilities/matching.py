"""Telling which ability a name means, and which units a rule's keywords mean."""

import re
from collections.abc import Iterable
from functools import lru_cache

from oddsmith.names import name_key, stem, stems


@lru_cache(maxsize=4096)
def switch_key(name: str) -> str:
    """What two spellings of a switch share. A tag such as "(Aura)" may be left out."""
    return name_key(re.sub(r"(?i)\((aura|bondsman|psychic|upgrade)[^)]*\)", "", name))


def has_keywords(own: Iterable[str], phrase: str) -> bool:
    """Whether keywords meet a phrase like `Infantry/Mounted`, `non-Titanic` or `Ash Infantry`."""
    keys = {stems(keyword) for keyword in own}

    def spelt(words: tuple[str, ...]) -> bool:
        cuts = range(len(words), 0, -1)
        return not words or any(words[:cut] in keys and spelt(words[cut:]) for cut in cuts)

    negated = phrase.lower().startswith("non-")
    return negated != any(spelt(stems(one)[:12]) for one in phrase[4 * negated :].split("/"))


def is_for(names: str, weapon: str) -> bool:
    """Whether a weapon is among those that a rule names, as in `bolt rifle/flamer`."""
    return any(stem(name) in stem(weapon) for name in names.split("/"))
