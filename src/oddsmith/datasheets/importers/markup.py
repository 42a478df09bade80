"""The plain words under a source's HTML and Markdown, and names compared loosely."""

import html
import re
from collections.abc import Iterable
from functools import lru_cache

from oddsmith import reading

BULLET = "■ "
_LONGEST = 20_000


@lru_cache(maxsize=8192)
def plain(text: str) -> str:
    r"""Text without markup: a paragraph a line, and each item of a list after a `BULLET`.

    >>> plain("Pick <b>one</b>:<ul><li>^^**Left**^^</li><li>Right</li></ul>").split("\n")
    ['Pick one:', '■ Left', '■ Right']
    """
    text = text[:_LONGEST]
    if "<" in text:
        text = re.sub(r"(?i)<li\b[^<>]*>", f"\n{BULLET}", text)
        text = re.sub(r"(?i)</?(?:br|ul|ol|p|div|tr|td|table)\b[^<>]*>", "\n", text)
        text = re.sub(r"</?[A-Za-z][^<>]*>", "", text)
    text = html.unescape(text).replace("**", "").replace("^", "")
    text = re.sub(r"(?m)[■•▪▫◦●]|^[ \t\xa0]*[-*][ \xa0]", f"\n{BULLET}", text)
    lines = (reading.tidy(line) for line in text.split("\n"))
    return "\n".join(line for line in lines if line and line != BULLET.strip())


@lru_cache(maxsize=16384)
def label(text: str) -> str:
    """A name without markup, on one line."""
    if re.search(r"[<&*^]", text):
        text = plain(text)
    return " ".join(text[:200].split())


def _singular(word: str) -> str:
    for plural, single in (("ies", "y"), ("ves", "f"), ("men", "man"), ("oes", "o")):
        if word.endswith(plural):
            return word.removesuffix(plural) + single
    return word.rstrip("sz").removesuffix("e") or word


@lru_cache(maxsize=16384)
def stems(name: str) -> tuple[str, ...]:
    """A name's words, the same for singular and plural.

    >>> stems("Ash Wolves") == stems("ash wolf"), stems("Knives") == stems("knife")
    (True, True)
    """
    return tuple(map(_singular, reading.name_key(name).split()))


def same_name(name: str, known: Iterable[str]) -> str | None:
    """The known name that differs from this one only in case, spacing, plurals or a slip."""
    by_stem = {"".join(stems(each)): each for each in reversed(list(known))}
    wanted = "".join(stems(name))
    if wanted in by_stem:
        return by_stem[wanted]
    from difflib import get_close_matches

    return next((by_stem[key] for key in get_close_matches(wanted, by_stem, 1, 0.9)), None)


def closest(name: str, known: Iterable[str]) -> str | None:
    """The known name that shares most words with this one and has fewest others."""
    names = list(known)
    if same := same_name(name, names):
        return same
    words = set(stems(name))
    best = max(
        names,
        key=lambda each: (len(words & set(stems(each))), -len(set(stems(each)) - words)),
        default=None,
    )
    return best if best and words & set(stems(best)) else None


def mentions(text: str, name: str) -> bool:
    """Whether a name occurs in a text, in the singular or the plural."""
    return _spaced(name) in _spaced(text)


@lru_cache(maxsize=16384)
def _spaced(text: str) -> str:
    return f" {' '.join(stems(text))} "
