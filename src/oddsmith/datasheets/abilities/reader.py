"""Abilities written as prose, turned into effects only where every word is understood.

What depends on something that the engine cannot test becomes a switch. Whatever else touches
the odds is listed as not modelled.
"""

import re
from dataclasses import replace
from string import capwords

from oddsmith.datasheets.abilities import book, circumstances, rules, selections
from oddsmith.datasheets.abilities.core import core_ability
from oddsmith.datasheets.abilities.layout import CHOICE, Piece, pieces
from oddsmith.datasheets.abilities.parties import Parties
from oddsmith.datasheets.abilities.phrases import pattern
from oddsmith.datasheets.abilities.relevance import (
    borrows,
    gap_side,
    known_gaps,
    may_change,
    topics,
)
from oddsmith.datasheets.abilities.scene import Found, Scene
from oddsmith.datasheets.abilities.sentences import Sentence
from oddsmith.datasheets.abilities.vocabulary import Unclear, Vocabulary, with_takers
from oddsmith.datasheets.markup import plain
from oddsmith.datasheets.records import Ability

_LONGEST_SENTENCE = 700
_BORROWED = "it draws on a rule or a profile that is printed elsewhere"
_STRATAGEM = re.compile(r"(?s)(?:WHEN:(.*?))?TARGET:(.*?)EFFECT:(.*?)(?:RESTRICTIONS?:.*)?")
_BEARER = re.compile(r"([^.\n]{1,200}?) only( \(excluding [^()]{1,120}\))?(?:\.|\n)\s*")
_FOLLOWS = re.compile(
    r"(?i)(?:if (?!your army faction)|until|in addition|then"
    r"|when (?:doing|\w+ do)|while (?:a unit is \w+ed"
    r"|\w+ed\b)|on an? \d|for each|from the|otherwise|that |those )"
)
_GATE = re.compile(r"(?i)\b(?:select|once per|can (?:use|spend|call|make|do)|roll |following)")
_ABOUT_STRATAGEMS = re.compile(r"(?i)\dCP|stratagem")
_ADDS = re.compile(r"(?i)\b(?:instead|as well|also)\b")
_DRAWBACK = re.compile(r"(?i)\[hazardous\]|\bcannot\b|not eligible|(?:this \w+|bearer) suffers")
_RESTRICTS = re.compile(
    r"(?i)\bthis (?:ability|enhancement|bonus|effect) (?:only applies|does not apply|has no effect)"
    r"|\bdo(?:es)? not have \[|\bthese mortal wounds are\b"
)
_HAS_THE_FOLLOWING = r"(?P<who>@) (?:have|has|gains?) the following abilit(?:y|ies):?"


def _offers(piece: Piece) -> bool:
    return bool(CHOICE.search(piece.text))


class _Reading:
    """One ability's text, sentence by sentence."""

    def __init__(self, name: str, text: str, kind: str, vocabulary: Vocabulary) -> None:
        self.found: list[Found] = []
        self.unread: list[str] = []
        self.bearer: tuple[str, ...] = ()
        self.parties = Parties(vocabulary)
        self.base = Scene(self.parties, name, kind, risky=bool(_DRAWBACK.search(text)))
        """What holds for every sentence."""
        if stratagem := _STRATAGEM.fullmatch(text):
            timing, target, text = (part.strip() for part in stratagem.groups(""))
            self.base = self._aimed(replace(self.base, kind="stratagem"), timing, target)
        elif kind == "enhancement" and (limit := _BEARER.match(text)):
            text = text[limit.end() :]
            self._borne(limit)
        self.before = self.after = self.choice = self.base
        """The scenes around the last sentence, and the one that a list's items start from."""
        self.last: Sentence | None = None
        self.latest = 0
        """Where the last sentence's effects begin."""
        self.gate = False
        """The last sentence gave no effect, and sets the scene for the next."""
        previous = Piece("", -1)
        for piece in pieces(text):
            self._read(piece, previous)
            previous = piece

    def _borne(self, limit: re.Match[str]) -> None:
        noun = "" if re.search(r"\b(?:model|unit)", limit[1]) else " model"
        marked = self.parties.marked(f"{limit[1]}{noun}{limit[2] or ''}")
        try:
            if not pattern("@").fullmatch(marked):
                raise Unclear
            party = self.parties[marked]
            self.bearer = with_takers(party.keywords + party.but_models)
        except Unclear:
            self.base = replace(self.base, doubtful=True)

    def _aimed(self, scene: Scene, timing: str, target: str) -> Scene:
        """Who may use a stratagem, and when."""
        try:
            if len(timing + target) > _LONGEST_SENTENCE:
                raise Unclear
            timing, target = (self.parties.marked(each.rstrip(".")) for each in (timing, target))
            return selections.stratagem(scene, timing, target)
        except Unclear:
            return replace(scene, doubtful=True)

    def _scene(self, piece: Piece, previous: Piece) -> Scene:
        """As much of what came before as a sentence depends on."""
        after, new_line = self.after, piece.line != previous.line
        if piece.option and new_line and (piece.option != previous.option or piece.option == "?"):
            return replace(self.choice, attack=None)
        if piece.listed and new_line and not piece.option:
            return self.choice
        follows = bool(_FOLLOWS.match(piece.text))
        if self.gate and (follows or not new_line):
            return after
        follows |= piece.text.startswith("While") and "instead" in piece.text and not new_line
        if follows and self.last and _ADDS.search(piece.text) and "addition" not in piece.text[:12]:
            return replace(after, doubtful=after.doubtful or not self._narrows(piece))
        if re.match(r"If (?!\w+ do)", piece.text) and re.match(r"If (?!\w+ do)", previous.text):
            return self.before
        addition = piece.text.startswith("In addition")
        if follows and (after.lasts or not (addition or piece.text.startswith("If "))):
            return replace(after, attack=None)
        if follows and not addition and not (self.last and self.last.found):
            return after
        if (
            follows
            and not addition
            and after.attack
            and not re.search(r"each time|weapons", piece.text)
        ):
            return replace(after, doubtful=after.doubtful or not self._narrows(piece))
        start = self.choice if piece.option else self.base
        if re.search(r"(?i)\b(?:that|those|such an?) (?:enemy )?unit", piece.text):
            return replace(start, that=after.that, enemy=after.enemy, doubtful=after.doubtful)
        return replace(start, lasts=after.lasts) if start.kind == "stratagem" else start

    def _narrows(self, piece: Piece) -> bool:
        """Whether a further "if" is within the last sentence's own, and not beside it."""
        return not (self.last and self.last.tested) or bool(
            re.search(r"(?i)\balso\b|below half", piece.text)
        )

    def _read(self, piece: Piece, previous: Piece) -> None:
        opens_list = piece.listed and not previous.listed and not piece.option
        if opens_list or (piece.option == "?" and not (previous.option or _offers(previous))):
            self.choice = self._scene(piece._replace(listed=False, option=""), previous)
        scene = self.before = self._scene(piece, previous)
        sentence = Sentence(self.parties.marked(piece.text[:_LONGEST_SENTENCE]), scene)
        clear = sentence.read() and len(piece.text) <= _LONGEST_SENTENCE
        matters = bool(
            sentence.found
            or topics(piece.text)
            or (scene.choices and re.search(r"\bability", piece.text))
            or (self.found and _RESTRICTS.search(piece.text))
        )
        self.after, self.gate = sentence.scene, not sentence.found
        try:
            if clear and sentence.found:
                self._keep(sentence, piece)
            elif not clear and matters:
                raise Unclear
            elif not clear:
                self._aside(sentence, piece)
        except Unclear:
            if matters:
                self._give_up(piece.text)
            self.after = replace(self.after, doubtful=True)
            self.gate = _offers(piece) or (not sentence.found and bool(_GATE.search(piece.text)))
        if _offers(piece) and not piece.option and not sentence.scene.choices:
            # Outside its branches, what follows a choice may be chosen elsewhere.
            self.choice, self.base = self.after, replace(self.base, doubtful=True)
        elif piece.text.endswith(":") and self.after.yours == scene.yours:
            self.base = replace(self.base, doubtful=True)  # it introduces all that follows
        elif self.base.doubtful and not piece.option and not piece.listed and self.gate:
            self.choice = self.after
        self.last = sentence

    def _give_up(self, text: str) -> None:
        self.unread.append(text)
        if _RESTRICTS.search(text):
            self.found, self.latest = [], 0
            self.base = self.choice = replace(self.base, doubtful=True)
        elif re.search("instead|already has", text) and self.last and self.last.found:
            self.found[self.latest :] = rules.harmless(self.found[self.latest :], text)

    def _aside(self, sentence: Sentence, piece: Piece) -> None:
        """Keep what a sentence that gives no effect means for those after it."""
        rest, scene = sentence.text[sentence.at :], sentence.scene
        self.gate = bool(_GATE.search(piece.text)) and not _ABOUT_STRATAGEMS.search(rest)
        if whom := pattern(_HAS_THE_FOLLOWING).fullmatch(rest):
            yours = scene.who(whom["who"]).under(scene.limits)
            self.base = self.after = replace(self.base, yours=yours)
        elif whom := pattern(r"(?:appl(?:y|ies) to|active for) (?P<who>@)").search(rest):
            self.after, self.gate = replace(scene, yours=scene.who(whom["who"])), True
        elif CHOICE.search(rest) or pattern(r"you can only select").match(rest):
            self.gate = True
        elif "roll one d6" in piece.text.lower() and "select" not in rest:
            raise Unclear  # what follows may hold only on some results
        else:
            self.after = scene.under(circumstances.assumed(scene, rest))
            if {"a", "an", "one", "those"} & {each.article for each in self.parties.among(rest)}:
                self.after = replace(self.after, that=None)

    def _keep(self, sentence: Sentence, piece: Piece) -> None:
        if sentence.scene.doubtful:
            raise Unclear
        option = f"?{piece.line}" if piece.option == "?" else piece.option
        found = []
        for each in sentence.found:
            each = each._replace(option=" with ".join(filter(None, (option, each.option))))
            found.append(rules.timed(each, sentence.scene))
            rules.rules_of(found[-1])
        if sentence.parted:
            later = found[sentence.parted :]
            if not later:
                raise Unclear
            found[: sentence.parted] = rules.replaced(found[: sentence.parted], later)
        if sentence.instead:
            if not (self.last and self.last.found and self.found[self.latest :]):
                raise Unclear
            self.found[self.latest :] = rules.replaced(self.found[self.latest :], found)
        self.latest = len(self.found)
        self.found += found


class Interpreter:
    """Gives the abilities of one source their rules: the book's, or else those that it reads."""

    def __init__(self, vocabulary: Vocabulary, use_book: bool = True) -> None:
        self.vocabulary, self._use_book = vocabulary, use_book
        self._known: dict[tuple[str, str, str, bool], Ability] = {}

    def read(self, name: str, text: str, kind: str = "unit", psychic: bool = False) -> Ability:
        """The ability that a text describes. `psychic`: its source tags it so, outside its name.

        >>> text = "Each time this model makes a melee attack, add 1 to the Hit roll."
        >>> Interpreter(Vocabulary([])).read("Duellist", text).rules[0].effect
        Effect(hit_modifier=1, when=('melee',))
        """
        name = capwords(name) if name.islower() else name
        key = name, text, kind, psychic or "(psychic" in name.lower()
        if key not in self._known:
            if self._use_book and (entry := book.known(text)):
                own = {"name": name, "kind": kind, "text": plain(text), "cost": None}
                ability = entry.ability().model_copy(update=own)
            else:
                ability = self._read(name, plain(text), kind, psychic=key[3])
                if not ability.rules:
                    ability = core_ability(name) or ability
            self._known[key] = ability
        return self._known[key]

    def _read(self, name: str, text: str, kind: str, psychic: bool) -> Ability:
        borrowed = _BORROWED if borrows(text) else ""
        named = tuple(map(book.read_rule, known_gaps(text)))
        if not topics(text):
            return Ability(name=name, kind=kind, text=text, rules=named, not_modelled=borrowed)
        reading = _Reading(name, text, kind, self.vocabulary)
        explains_itself = reading.found and kind in ("army", "detachment")
        gap, sides = "" if explains_itself else borrowed, {"both"}
        if reading.unread and not gap:
            gap = may_change(" ".join(reading.unread), text)
            sides = {gap_side(text), *map(gap_side, reading.unread)}
        found = list(rules.with_states(reading.found))
        if psychic:
            found = [*map(rules.psychic, found)]
        return Ability(
            name=name,
            kind=kind,
            text=text,
            bearer=reading.bearer,
            rules=tuple(rules.switched(found, reading.base.kind == "stratagem")) + named,
            not_modelled=gap,
            side=sides.pop() if len(sides) == 1 else "both",
        )
