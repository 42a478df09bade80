"""The units and models that a sentence mentions. Each gives way to a mark such as `<2>`."""

import re
from contextlib import suppress
from typing import NamedTuple

from oddsmith.datasheets.abilities.vocabulary import Unclear, Vocabulary

MARK = r"<\d+>"
_NOUN = re.compile(r"(?i)\b(?:units?|models?|bearer)\b")
_ADJECTIVES = (
    r"friendly|enemy|other|visible|eligible|selected|attacking|target|closest|engaged|disembarking"
)
_OPENING = re.compile(
    r"(?i)(?<![\w'-])(?:(?P<article>(?:either|both|each|one) of (?:your|those)|one or more|such an?"
    r"|up to \w+|this|that|those|your|the|its|an?|one|two|each|every|all|any) )?"
    rf"(?P<adjectives>(?:(?:{_ADJECTIVES}|unengaged) ){{0,4}})$"
)
_DESCRIBED = re.compile(
    r"(?<![\w'-])(?P<article>[Aa]n?|their|its|One"
    rf"|your) (?P<adjectives>(?:(?:{_ADJECTIVES}) ){{0,3}})"
    r"(?P<state>[A-Za-z-]+ed) (?P<more>enemy )?$"
)
_CLOSING = re.compile(
    r"(?i) \(excluding (?P<excluded>[^()]{1,120}?)(?: (?P<noun>unit|model)s?)?\)"
    r"| (?:from|in) your (?P<army>opponent's )?army(?!')| with this (?P<ability>ability)"
)
_BARE = re.compile(
    r"(?<![\w'-])(?:an?|this|your|that|one) ((?:(?:enemy|friendly) )?)"
    r"([A-Z][\w'/-]*(?:(?:,| or)? [A-Z][\w'/-]*){0,6})(?=[,.:]"
    r"|$|'s| (?:is|has|makes|and|within|this|that)\b)"
)
_NESTINGS = [re.compile(rf"({MARK})({link})({MARK})") for link in ("'s? ", " in | from ")]


class Party(NamedTuple):
    """One mention of some units or models."""

    words: str
    article: str = ""
    adjectives: frozenset[str] = frozenset()
    keywords: tuple[str, ...] = ()
    is_model: bool = False
    but_models: tuple[str, ...] = ()
    """Limits on the models of a unit: "(excluding SEER models)"."""
    state: str = ""
    """A word for something that has been done to it: "a scorched unit"."""
    inside: "Party | None" = None
    """The unit that holds these models, or the model whose unit this is."""


class Parties:
    """The mentions in one ability's text."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._all: list[Party] = []

    def __getitem__(self, mark: str) -> Party:
        return self._all[int(mark[1:-1])]

    def among(self, text: str) -> list[Party]:
        """Those marked in a text."""
        return [self[mark] for mark in re.findall(MARK, text)]

    def spelt(self, text: str) -> str:
        """A text with words again in place of its marks."""
        return re.sub(MARK, lambda mark: self[mark[0]].words, text)

    def marked(self, text: str) -> str:
        """A text with a mark for each mention.

        >>> Parties(Vocabulary(["Seer"])).marked("Help a Seer model in that unit's van")
        "Help <2>'s van"
        """
        text, done = re.sub(r"[<>]", " ", text), ""
        while noun := _NOUN.search(text):
            before, after = text[: noun.start()], text[noun.end() :]
            start, party = self._before(before, noun[0].lower())
            end, party = self._after(after, party)
            done += before[:start] + self._mark(party, text[start : noun.end() + end])
            text = after[end:]
        text = _BARE.sub(self._bare, done + text)
        for nesting in _NESTINGS:
            text = nesting.sub(self._nested, text)
        return text

    def _mark(self, party: Party, words: str) -> str:
        self._all.append(party._replace(words=words))
        return f"<{len(self._all) - 1}>"

    def _before(self, text: str, noun: str) -> tuple[int, Party]:
        """Where a mention begins, in the text that runs up to its noun."""
        party, end = Party("", is_model=not noun.startswith("unit")), len(text)
        for word in reversed([*re.finditer(r"\S+", text)][-30:]):
            if not self.vocabulary.may_hold(word[0]) or word[0][-1] in ".:;" or text[-2:] == ", ":
                break
            if word[0][0].isupper() or word[0].startswith("non-"):
                with suppress(Unclear):
                    keywords = self.vocabulary.required(text[word.start() :].strip())
                    party, end = party._replace(keywords=keywords), word.start()
        near = max(0, end - 70)
        opening = _OPENING.search(text, near, end)
        if not opening:
            return end, party
        adjectives = opening["adjectives"]
        if not opening["article"] and (described := _DESCRIBED.search(text, near, end)):
            opening, party = described, party._replace(state=described["state"].lower())
            adjectives = described["adjectives"] + (described["more"] or "")
        article = "this" if noun == "bearer" else (opening["article"] or "").lower()
        article = article.rpartition(" of ")[2]
        adjectives = frozenset(adjectives.lower().split())
        return opening.start(), party._replace(article=article, adjectives=adjectives)

    def _after(self, text: str, party: Party) -> tuple[int, Party]:
        end = 0
        while closing := _CLOSING.match(text, end):
            if closing["excluded"]:
                try:
                    but = self.vocabulary.excluded(closing["excluded"])
                except Unclear:
                    break
                if closing["noun"] == "model" and not party.is_model:
                    party = party._replace(but_models=party.but_models + but)
                else:
                    party = party._replace(keywords=party.keywords + but)
            else:
                word = "ability" if closing["ability"] else "enemy" if closing["army"] else ""
                party = party._replace(adjectives=party.adjectives | {word or "friendly"})
            end = closing.end()
        return end, party

    def _bare(self, match: re.Match[str]) -> str:
        """Keywords with no noun after them: "targets a MONSTER", "this PSYKER"."""
        try:
            keywords = self.vocabulary.required(match[2])
        except Unclear:
            return match[0]
        article = match[0].split()[0]
        party = Party("", article, frozenset(match[1].split()), keywords, is_model=True)
        return self._mark(party, match[0])

    def _nested(self, match: re.Match[str]) -> str:
        first, second = self[match[1]], self[match[3]]
        if match[2].startswith("'"):
            if not second.article:
                return self._mark(second._replace(inside=first), self.spelt(match[0]))
        elif first.is_model and not second.is_model:
            return self._mark(first._replace(inside=second), self.spelt(match[0]))
        return match[0]
