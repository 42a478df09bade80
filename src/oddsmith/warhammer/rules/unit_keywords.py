"""A unit's keywords, as people paste them from a datasheet."""

import re
from functools import cache, lru_cache
from typing import Annotated

from oddsmith import values
from oddsmith.names import likeness, tidy
from oddsmith.reading import is_blank
from oddsmith.warhammer.rules.conditions import Term

_CORE = (
    "aircraft|battleline|beast|character|dedicated transport|epic hero|explosive|fly|fortification"
    "|grenade|infantry|monster|mounted|psyker|smoke|swarm|titanic|towering|transport|vehicle|walker"
)
_CORE_WORDS = frozenset(_CORE.split("|"))
# These also occur in names, beside a core keyword: "Gnarled Chaos Beast" is one keyword.
_ALLEGIANCES = "chaos|daemon|imperium"
_KNOWN = re.compile(rf"(?i)(?<!\S)((?:{_CORE}|{_ALLEGIANCES})s?)\.?(?!\S)")
_DIVIDER = re.compile(
    r"(?i)\b(?:faction |unit )?keywords?\b(?:\W{1,3}all models)? ?:?|(?<!\bw)/|[,;|•·■*\t\n]"
)


def read_unit_keywords(value: object) -> tuple[str, ...]:
    """Keywords without their heading, however they are divided.

    >>> read_unit_keywords("KEYWORDS: Vehicle/Smoke, Fly Epic Hero, Ash Monster Hunters")
    ('Vehicle', 'Smoke', 'Fly', 'Epic Hero', 'Ash Monster Hunters')
    """
    return values.at_most([word for item in values.words(value) for word in _divided(item)], 500)


@lru_cache(maxsize=4096)
def _divided(text: str) -> tuple[str, ...]:
    words = (word for phrase in _DIVIDER.split(text) for word in _at_spaces(phrase.strip()))
    return tuple(word for word in words if not is_blank(word))


def _at_spaces(phrase: str) -> list[str]:
    """A keyword can hold spaces, so they divide only what cannot be one unit's name."""
    parts = [part.strip() for part in _KNOWN.split(tidy(phrase))]
    core = sum(bool(re.match(_CORE, word.lower())) for word in parts[1::2])
    if ":" in phrase or not (core > 1 or (core and not any(parts[::2]))):
        return [phrase]
    return [part for part in parts if part.lower() not in ("", "and", "&", "-")]


@lru_cache(maxsize=4096)
def near_misses(term: Term, keywords: frozenset[str]) -> tuple[str, ...]:
    """Why a test of a unit's keywords, which finds none of them, may be meant to find one."""
    if not term.any_of.isdisjoint(keywords):
        return ()
    return (
        tuple(
            f"{wanted.upper()!r} was read as one keyword. Put / between alternatives"
            for wanted in sorted(term.any_of)
            if len(_at_spaces(wanted)) > 1
        )
        + tuple(
            f"the {term.subject}'s {keyword.upper()!r} was read as one keyword, which is not "
            f"{wanted.upper()}. If it is several, put commas between them"
            for wanted in sorted(term.any_of)
            for keyword in sorted(keywords)
            if f" {wanted} " in f" {keyword} " or f" {wanted}s " in f" {keyword} "
        )
        + tuple(
            f"the {term.subject}'s {keyword.upper()!r} is not {wanted.upper()}. Check its spelling"
            for wanted in sorted(term.any_of)
            for keyword in sorted(keywords)
            if _is_slip(wanted, keyword) or _is_slip(keyword, wanted)
        )
    )


@lru_cache(maxsize=8192)
def _is_slip(core: str, typed: str) -> bool:
    """Whether a word is a core keyword misspelt, or run into another."""
    if core not in _CORE_WORDS:
        return False
    return typed in _run_together(core) or (" " not in typed and likeness(core, typed) > 0.84)


@cache
def _run_together(core: str) -> frozenset[str]:
    pairs = [pair for other in _CORE_WORDS for pair in ((core, other), (other, core))]
    return frozenset(first + plural + second for first, second in pairs for plural in ("", "s"))


UnitKeywords = Annotated[tuple[str, ...], values.read_by(read_unit_keywords)]
