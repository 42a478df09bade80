"""Names as people spell them: when two are the same, and which known one is nearest."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from heapq import nlargest
from itertools import chain, pairwise

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’‛ʼ`´′", "'")
    | dict.fromkeys("“”„″", '"')
    | dict.fromkeys("\u200b\u200c\u200d\ufeff\u00ad")
)
_UNUSUAL = re.compile(f"[{''.join(map(chr, _TYPOGRAPHY))}]")
_WORD = re.compile(r"[^\W_]+")
_LABEL = re.compile(r"(?i)[(\[](?:legends|upgrade)[)\]]")
_SPELLINGS = {"armor": "armour", "incubus": "incubi", "w": "with", "the": "", "and": "", "of": ""}
_PLURALS = {"ies": "y", "ves": "f", "men": "man"}
_SHORTLIST = 8


def tidy(text: str) -> str:
    """Text with plain dashes, quotes and single spaces."""
    if not text.isascii():
        plainer = _UNUSUAL.sub(lambda mark: mark[0].translate(_TYPOGRAPHY), text)
        text = unicodedata.normalize("NFKC", plainer)
    return " ".join(text.split())


def printable(text: str) -> str:
    """Text with a space in place of each control character."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


@lru_cache(maxsize=4096)
def name_key(text: str) -> str:
    """What two spellings of one name share: no case, accents or punctuation.

    >>> name_key("Khârn  the Betrayer"), name_key("T’au"), name_key("[TWIN-LINKED]")
    ('kharn the betrayer', 'tau', 'twin linked')
    """
    letters = tidy(text).casefold().replace("'", "")
    if not letters.isascii():
        parts = unicodedata.normalize("NFKD", letters)
        letters = "".join(c for c in parts if not unicodedata.combining(c))
    return " ".join(_WORD.findall(letters))


@lru_cache(maxsize=16384)
def stems(name: str) -> tuple[str, ...]:
    """A name's words, without what sources disagree on: plurals, "the" and "[Legends]".

    >>> stems("The Mist Harpies w/ Knives [Legends]") == stems("mist harpy with knife")
    True
    """
    bare = name_key(_LABEL.sub("", name))
    return tuple(_stem(word) for each in bare.split() if (word := _SPELLINGS.get(each, each)))


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    if len(word) < 3:
        return word
    word = word[:-3] + _PLURALS.get(word[-3:], word[-3:])
    return re.sub("v$", "f", word.rstrip("sz").removesuffix("e").rstrip("sz")) or word


def loose(name: str) -> str:
    """What every spelling of one name shares. "Chain sword" is "Chainswords"."""
    return "".join(stems(name))


@lru_cache(maxsize=16384)
def stem(name: str) -> str:
    """A name's stems as one text, without the "squad" that players leave out.

    >>> stem("Ash Wyches") == stem("the ash wych squad")
    True
    """
    return " ".join([word for word in stems(name) if word != "squad"] or stems(name))


def mentions(text: str, name: str) -> bool:
    """Whether a name occurs in a text, in the singular or the plural."""
    return f" {' '.join(stems(name))} " in f" {' '.join(stems(text))} "


def holds(name: str, typed: str) -> bool:
    """Whether a name holds what someone has typed of it, which may be part of a word."""
    return name_key(typed).removesuffix("s") in name_key(name) or mentions(name, stem(typed))


def shared_words(one: str, other: str) -> int:
    """How many words two names have in common."""
    return len(set(stems(one)) & set(stems(other)))


def likeness(name: str, other: str) -> float:
    """From 0 to 1 by their letters, and up to half as much again for the words that they share."""
    letters = SequenceMatcher(None, name_key(other), name_key(name)).ratio()
    return letters + shared_words(name, other) / (2 * len(set(stems(name))) + 2)


def nearest(name: str, known: Iterable[str], count: int = 3, least: float = 0.6) -> list[str]:
    """The known names most like this one, best first, down to a `likeness` of `least`."""
    name = name[:100]
    pairs = set(pairwise(name_key(name)))

    def roughly(other: str) -> float:
        theirs = set(pairwise(name_key(other)))
        return len(pairs & theirs) / (len(pairs | theirs) or 1)

    shortlist = nlargest(_SHORTLIST, sorted(set(known)), key=roughly)
    scores = {other: likeness(name, other) for other in shortlist}
    best = nlargest(count, scores, scores.__getitem__)
    return [other for other in best if scores[other] >= least]


def closest(name: str, known: Iterable[str]) -> str | None:
    """The nearest known name, however unlike it is."""
    return next(iter(nearest(name, known, 1, 0)), None)


def same_name(name: str, known: Iterable[str]) -> str | None:
    """The known name that differs from this one only in case, spacing, plurals or a slip."""
    spelt = {loose(each): each for each in reversed(list(known))}
    wanted = loose(name)
    if wanted in spelt:
        return spelt[wanted]
    similar = (key for key in spelt if abs(len(key) - len(wanted)) <= len(wanted) / 4)
    return next((spelt[key] for key in nearest(wanted, similar, 1, 0.9)), None)


def akin(name: str, known: Iterable[str]) -> str | None:
    """The same name, or else the one that shares most words with it and has fewest others."""
    shared = {other: shared_words(name, other) for other in known}
    best = max(shared, key=lambda k: (shared[k], -len(set(stems(k)))), default="")
    return same_name(name, shared) or (best if shared.get(best) else None)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them.

    >>> suggest("skil", ["skill", "strength"])
    "Did you mean 'skill'?"
    """
    known = list(known)
    if close := nearest(name, known, 1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(known)}."


def unique(*parts: Iterable[str]) -> tuple[str, ...]:
    """The names or lines of all these parts in order, each once."""
    return tuple(dict.fromkeys(chain(*parts)))


def offer(close: Iterable[str], otherwise: str = "") -> str:
    """A sentence that lists the nearest of many names, if there are any."""
    listed = ", ".join(map(repr, close))
    return f"Nearest: {listed}." if listed else otherwise
