"""Telling the unit keywords in a rule's words."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from oddsmith.names import name_key
from oddsmith.warhammer.rules.conditions import keyword_key

_LINKS = ("and", "or", "with")
_OR = re.compile(r"(?i),? (?:or|and|and/or) |, | ?/ ?")


class Unclear(Exception):
    """The sentence says something that cannot be modelled for certain."""


@cache
def terms() -> dict[str, Any]:
    """The stand-in `keywords`, the `states` and the `gaps` of terms.toml."""
    path = files("oddsmith.datasheets.abilities").joinpath("terms.toml")
    return tomllib.loads(path.read_text(encoding="utf-8"))


def with_takers(required: tuple[str, ...]) -> tuple[str, ...]:
    """Keyword limits, widened to the units that take those keywords when an army is mustered."""
    widened, needed = {word: word for word in required}, []
    for entry in terms()["keywords"]:
        if "beside" in entry and entry["beside"] not in required:
            continue
        for word in widened.keys() & entry["words"]:
            if entry.get("chosen"):
                raise Unclear
            widened[word] = "/".join(entry.get("instead") or [word, *entry["also"]])
            if "needs" in entry:
                needed.append(entry["needs"])
    return tuple(dict.fromkeys([*widened.values(), *needed]))


class Vocabulary:
    """A source's unit keywords."""

    def __init__(self, keywords: Iterable[str]) -> None:
        self._keys = set(map(keyword_key, keywords))
        self._words = {word.rstrip("s") for key in self._keys for word in key.split()}

    def __contains__(self, keyword: str) -> bool:
        return keyword_key(keyword) in self._keys

    def may_hold(self, word: str) -> bool:
        """Whether a word could be part of a list of keywords."""
        parts = name_key(word.removeprefix("non-")).split()
        return all(part.rstrip("s") in self._words or part in _LINKS for part in parts)

    def _split(self, words: list[str]) -> list[str] | None:
        words = words[1:] if words[0] == "with" and words[1:] else words
        for end in range(min(len(words), 7), 0, -1):
            if (head := " ".join(words[:end])) in self:
                rest = self._split(words[end:]) if words[end:] else []
                if rest is not None:
                    return [head.upper(), *rest]
        return None

    def required(self, phrase: str) -> tuple[str, ...]:
        """The limits that a list of keywords sets, as a rule's `only` has them.

        >>> Vocabulary(["Red Guard", "Walker", "Mounted"]).required("Red Guard Walker/Mounted")
        ('RED GUARD', 'WALKER/MOUNTED')
        """
        if phrase.lower().startswith("non-"):
            return self.excluded(phrase[4:])
        choices = self._choices(phrase)
        if len(choices) == 1:
            return tuple(choices[0])
        if re.search(r"/|(?i: or (?:gravis|mounted|vehicle|monster|infantry)$)", phrase) and all(
            len(choice) == 1 for choice in choices[1:]
        ):
            choices[1:] = [choices[0][:-1] + choice for choice in choices[1:]]
        elif "/" in phrase and all(len(choice) == 1 for choice in choices[:-1]):
            choices[:-1] = [choice + choices[-1][1:] for choice in choices[:-1]]
        shared = [word for word in choices[0] if all(word in choice for choice in choices)]
        own = [" ".join(word for word in choice if word not in shared) for choice in choices]
        return (*shared, "/".join(own)) if all(own) else tuple(shared)

    def excluded(self, phrase: str) -> tuple[str, ...]:
        """The limit that leaves out whatever has one of these keywords."""
        return ("non-" + "/".join(" ".join(choice) for choice in self._choices(phrase)),)

    def _choices(self, phrase: str) -> list[list[str]]:
        choices = []
        for choice in [phrase] if phrase in self and "/" not in phrase else _OR.split(phrase):
            words = choice.split()
            if not 0 < len(words) < 10 or (keywords := self._split(words)) is None:
                raise Unclear
            choices.append(keywords)
        return choices
