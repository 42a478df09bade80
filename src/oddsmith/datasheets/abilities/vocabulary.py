"""Telling the unit keywords in a rule's words."""

import re
from collections.abc import Iterable, Mapping

from oddsmith.warhammer.rules.conditions import keyword_key


class Unclear(Exception):
    """The sentence says something that cannot be modelled for certain."""


class Vocabulary:
    """A source's unit keywords, each with whether only characters have it."""

    def __init__(self, personal: Mapping[str, bool]) -> None:
        self.personal = {keyword_key(word): only for word, only in personal.items()}

    def _split(self, words: list[str]) -> list[str] | None:
        for end in range(min(len(words), 6), 0, -1):
            head = " ".join(words[:end])
            if keyword_key(head) in self.personal:
                rest = self._split(words[end:]) if words[end:] else []
                if rest is not None:
                    return [head.upper(), *rest]
        return None

    def required(self, phrase: str) -> list[str]:
        """`["RED GUARD", "WALKER/MOUNTED"]` for "Red Guard Walker or Red Guard Mounted"."""
        choices = []
        for choice in re.split(r"(?i),? (?:or|and|and/or) |, |/", phrase):
            words = choice.split()
            if not 0 < len(words) < 9 or (keywords := self._split(words)) is None:
                raise Unclear
            choices.append(keywords)
        shared = [word for word in choices[0] if all(word in choice for choice in choices)]
        own = [[word for word in choice if word not in shared] for choice in choices]
        if len(choices) == 1:
            return shared
        if any(len(words) != 1 for words in own):
            raise Unclear
        return [*shared, "/".join(words[0] for words in own)]

    def is_personal(self, required: Iterable[str]) -> bool:
        """Whether some of these keywords may belong to a leader, and not to the unit it leads."""
        return any(self.personal[keyword_key(w)] for each in required for w in each.split("/"))
