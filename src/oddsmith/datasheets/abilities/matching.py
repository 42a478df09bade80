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
    keys = _stemmed(tuple(own))
    negated, alternatives = _alternatives(phrase)
    return negated != any(_is_spelt(words, keys) for words in alternatives)


def _is_spelt(words: tuple[str, ...], keys: frozenset[tuple[str, ...]]) -> bool:
    for cut in range(len(words), 0, -1):
        if words[:cut] in keys and _is_spelt(words[cut:], keys):
            return True
    return not words


@lru_cache(maxsize=2048)
def _alternatives(phrase: str) -> tuple[bool, list[tuple[str, ...]]]:
    negated = phrase.lower().startswith("non-")
    return negated, [stems(one)[:12] for one in (phrase[4:] if negated else phrase).split("/")]


@lru_cache(maxsize=256)
def _stemmed(keywords: tuple[str, ...]) -> frozenset[tuple[str, ...]]:
    return frozenset(map(stems, keywords))


def is_for(names: str, weapon: str) -> bool:
    """Whether a weapon is among those that a rule names, as in `bolt rifle/flamer`."""
    return any(stem(name) in stem(weapon) for name in names.split("/"))
