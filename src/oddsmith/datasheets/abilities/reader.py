"""Abilities written as prose, turned into effects only where every word is understood.

What depends on something that the engine cannot test becomes a switch. Whatever else touches
the odds is listed as not modelled.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from string import capwords
from typing import NamedTuple

from oddsmith.datasheets.abilities import book, wording
from oddsmith.datasheets.abilities.core import core_ability
from oddsmith.datasheets.abilities.phrases import Fields
from oddsmith.datasheets.abilities.relevance import affects_odds
from oddsmith.datasheets.abilities.sentences import Found, Sentence, State, Who
from oddsmith.datasheets.abilities.vocabulary import Unclear, Vocabulary
from oddsmith.datasheets.markup import BULLET, plain
from oddsmith.datasheets.records import Ability, Rule
from oddsmith.datasheets.statlines import is_weapon_keyword
from oddsmith.errors import InputError

_LONGEST_SENTENCE = 700
_CHOICE = re.compile(
    r"(?:select|choose)s? (?:either|one of|up to \w+ of|\w+ of the)|following abil"
)
_CHANCE = re.compile(r"\broll (?:one|a|an|two|three|\d) ?\d?d[36]|\bon an? \d|\btest for\b|\d?d6\b")
_GATE = re.compile(
    r"\b(?:select|once per|can (?:use|spend|call|make|do)|until|if|while|when|following|each time"
    r"|at the (?:start|end)|after|below)"
)
_SELECTED = re.compile(
    r"(?i)select one (?:(?P<enemy>(?:visible )?enemy unit|unit from your opponent's army)"
    r"|friendly (?P<keywords>[\w' /-]+?) unit)\b(?![^.]*excluding)"
)
_STRATAGEM = re.compile(r"(?s)WHEN:(.*?)TARGET:(.*?)EFFECT:(.*?)(?:RESTRICTIONS?:.*)?")
_EITHER = re.compile(
    r"Select (?:either )?the (\[[^\]]+\])(?: ability)? or (?:the )?(\[[^\]]+\]) abilit\w+\. "
    r"Until the end of the phase, (\w* ?weapons equipped by models in your unit) "
    r"have th[\w ]+ ability\.\s*"
)
_IN_A_STATE = re.compile(r"each time a model from your army in an? (\w+ed) unit")
_HEADING = re.compile(rf"(?:{BULLET})?([A-Z][\w']{{3,}}(?: [A-Z][\w']*){{0,3}})")
_BEST_ONE_COUNTS = re.compile(r"reroll_|fnp|invuln|critical_(?:hit|wound|if_hit)$")


class _Piece(NamedTuple):
    """A sentence. One from a list begins with the words that introduce the list."""

    text: str
    option: str = ""
    """Its name, if the list is one to choose from."""
    bullet: int = 0


def _sentences(paragraph: str) -> list[str]:
    return re.split(r"(?<=\.) (?=[A-Z\[])|(?<=!) (?=If )", paragraph)


def _pieces(text: str) -> Iterator[_Piece]:
    # A line break in the middle of a sentence is an accident of copying.
    text = re.sub(r"(?<=[a-z,])\n(?=[a-z\[])", " ", text)
    text = _EITHER.sub(r"Select one of the following for \3:\n■ \1\n■ \2\n", text)
    text = _IN_A_STATE.sub(r"if this unit is \1, each time a model in this unit", text)
    opening, heading, choosing = "", "", False
    for index, line in enumerate(text.split("\n"), 1):
        if re.match(r"(?i)designer'?s note|example:", line):
            return
        if choosing and (title := _HEADING.fullmatch(line)):
            heading, opening = title[1].title(), ""
            continue
        if heading:
            sentences = _sentences(line.removeprefix(BULLET))
            yield from (_Piece(sentence, heading, index) for sentence in sentences)
            continue
        choosing |= bool(_CHOICE.search(line.lower()))
        if not line.startswith(BULLET):
            sentences = _sentences(line)
            opening = sentences[-1]
            yield from map(_Piece, sentences)
            continue
        item, option = line.removeprefix(BULLET), ""
        lead = opening.removesuffix(":") + ", " if opening.endswith(":") else ""
        if _CHOICE.search(opening.lower()):
            lead = ""
            if bare := re.fullmatch(r"\[([^\]]+)\]\.?", item):
                option = bare[1].title()
                if owner := re.search(r"(?i)(melee |ranged )?weapons", opening):
                    whose = "this unit" if re.search(r"unit", opening) else "this model"
                    item = f"{owner[0]} equipped by {whose} have {item}"
            elif titled := re.match(r"([^:,.]{1,40}): (.*)", item):
                option, item = titled.groups()
            else:
                option = f"option {index}"
        for position, sentence in enumerate(_sentences(item)):
            yield _Piece(("" if position else lead) + sentence, option, index)


def _short(text: str, most: int = 240) -> str:
    return text if len(text) <= most else text[: most - 3].rsplit(" ", 1)[0] + "..."


def _only_in(timing: str) -> tuple[str, ...]:
    """Whether something that lasts for one phase is limited to shooting, or to melee."""
    ranged = bool(re.search(r"shooting phase|to shoot", timing))
    melee = bool(re.search(r"fight phase|(?:to|or) fight", timing))
    return () if ranged == melee else ("ranged",) if ranged else ("melee",)


class _Reading:
    """One ability's text, sentence by sentence."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.found: list[tuple[str, Found]] = []
        self.unread: list[str] = []
        self.context = State()
        self.previous: State | None = None
        self.before = ""
        self.owner = Who()
        self.phase: tuple[str, ...] = ()
        self.blocked = False
        self.doubtful: set[str] = set()
        self.one_of_many = False
        """A stratagem is for a model that may be just one of its unit."""
        if stratagem := _STRATAGEM.fullmatch(text):
            timing, target, text = (part.strip() for part in stratagem.groups())
            self._aim(timing, target)
        pieces = list(_pieces(text))
        for piece, following in zip(pieces, [*pieces[1:], _Piece("")], strict=False):
            if piece.text.endswith(":") and following.bullet and not following.option:
                continue
            self._read(piece)

    def _aim(self, timing: str, target: str) -> None:
        """Who may use a stratagem, and when."""
        self.phase = _only_in(" ".join(timing.lower().split()))
        self.one_of_many = not re.search(r"(?i)vehicle|monster|knights|titanic|walker", target)
        if match := re.match(r"(?i)(?:one|that) (.+?) (unit|model)\b", target):
            try:
                self.owner = Who(keywords=tuple(self.vocabulary.required(match[1])))
            except Unclear:
                self.owner = Who()
        self.context = State(conditions=(target.rstrip("."),))

    def _read(self, piece: _Piece) -> None:
        lower = piece.text.lower()
        if affects_odds(lower):
            try:
                self.found += [(piece.option, each) for each in self._effects(piece)]
            except Unclear:
                self.unread.append(piece.text)
                self.previous = None
                self._note(piece)
        else:
            self.previous = None
            self._note(piece)
        if not piece.bullet:
            self.before += f" {lower}"

    def _note(self, piece: _Piece) -> None:
        """Keep what a sentence that gives no effect means for those after it."""
        text, lower = piece.text, piece.text.lower()
        self.blocked |= bool(_CHANCE.search(lower))
        if piece.bullet:
            # What follows in this branch may depend on it.
            self.doubtful |= {piece.option} if piece.option and _GATE.search(lower) else set()
            return
        if _GATE.search(lower):
            that = self.context.that
            if selected := _SELECTED.search(text):
                try:
                    keywords = selected["keywords"] and self.vocabulary.required(
                        selected["keywords"]
                    )
                    that = Who(keywords=tuple(keywords or ()), enemy=bool(selected["enemy"]))
                except Unclear:
                    that = None
            elif "is leading a unit" in lower:
                that = Who(needs="leading")
            elif "when you select this model's unit" in lower:
                that = Who()
            elif re.search(r"select|\b(?:an?|each|one) (?:[\w']+ ){0,4}unit\b", lower):
                that = None
            needs = "leading" if "this model is leading a unit" in lower else self.context.needs
            conditions = self.context.conditions or (
                re.sub(r"(?i)^if your army faction is [^,]*, |[.:]$", "", text),
            )
            self.context = replace(self.context, that=that, needs=needs, conditions=conditions)

    def _effects(self, piece: _Piece) -> list[Found]:
        lower = piece.text.lower()
        chosen_elsewhere = not piece.option and _CHOICE.search(self.before)
        if (
            self.blocked
            or piece.option in self.doubtful
            or chosen_elsewhere
            or len(lower) > _LONGEST_SENTENCE
        ):
            raise Unclear
        state = self.context
        if not piece.bullet and not lower.startswith(("in addition", "if ", "until")):
            state = replace(state, needs="nothing")
        if self.previous and re.match(r"if (?!your army faction)", lower):
            state = self.previous
        sentence = Sentence(piece.text, state, self.vocabulary)
        said = f"{self.before} {lower}"
        phase = self.phase
        if "until the end of the phase" in said:
            phase = phase or _only_in(said)
        # What happens after a unit has attacked can only help the others.
        too_late = re.search(r"has (?:shot|fought|resolved)", said) and not re.search(
            r"until the (?:start of your next|end of the battle)", said
        )
        found = []
        for each in sentence.found:
            if each.side == "attack" and too_late:
                raise Unclear
            if each.instead and not all(map(_BEST_ONE_COUNTS.match, each.fields)):
                raise Unclear
            if self.one_of_many and each.who.scope == "model":
                raise Unclear
            who = each.who._replace(keywords=each.who.keywords or self.owner.keywords)
            conditions = each.conditions or (piece.option,) * bool(piece.option)
            each = each._replace(who=who, when=each.when + phase, conditions=conditions)
            _rule(each)
            found.append(each)
        after = self.previous = sentence.state
        if not piece.bullet:
            # "In addition, ..." lasts as long as the sentence before it does.
            lasting = tuple(c for c in after.conditions if _LASTS.match(c))
            conditions = self.context.conditions or lasting
            self.context = State(after.that, after.needs, conditions)
        return found


_LASTS = re.compile(r"(?i)until|once per|when|while|at the|if (?:you|it) do")
_TIMING = re.compile(r"(?i)until |if (?:you|it|they) do(?:es)?(?: so)?$|when doing so")


def _rule(found: Found, condition: str = "", option: str = "") -> Rule:
    fields = dict(found.fields)
    when = tuple(dict.fromkeys((*found.when, *fields.pop("when", ()))))
    if not all(map(is_weapon_keyword, fields.get("keywords", ()))) or {"melee", "ranged"} <= {
        *when
    }:
        raise Unclear
    rule: Fields = {
        field: fields.pop(field) for field in ("extra_wounds", "set_wounds") if field in fields
    }
    if rule and when:
        raise Unclear
    rule |= {"side": found.side, "scope": found.who.scope, "needs": found.needs}
    rule |= {"only": found.who.keywords, "weapon": found.who.weapon}
    rule |= {"condition": _short(condition), "option": option}
    try:
        return Rule.read(rule | {"effect": fields | {"when": when}})
    except InputError:
        raise Unclear from None


def _condition(found: Found) -> str:
    telling = [each for each in found.conditions if not _TIMING.match(each)] or found.conditions
    return "; ".join(each[:1].lower() + each[1:] for each in telling)


def _side(text: str) -> str:
    lower = text.lower()
    defence = re.search(
        r"attack (?:targets|is allocated)|feel no pain|invulnerable|saving th", lower
    )
    attack = re.search(r"makes an? (?:\w+ )?attack|weapon|suffers .*mortal wound", lower)
    if bool(defence) == bool(attack) or (re.search(r"subtract|worsen", lower) and attack):
        return "both"
    return "defence" if defence else "attack"


class Interpreter:
    """Gives the abilities of one source their rules: the book's, or else those that it reads."""

    def __init__(self, vocabulary: Vocabulary, use_book: bool = True) -> None:
        self.vocabulary, self._use_book = vocabulary, use_book
        self._known: dict[tuple[str, ...], Ability] = {}

    def read(self, name: str, text: str, kind: str = "unit") -> Ability:
        """The ability that a text describes.

        >>> text = "Each time this model makes a melee attack, add 1 to the Hit roll."
        >>> Interpreter(Vocabulary({})).read("Duellist", text).rules[0].effect
        Effect(hit_modifier=1, when=('melee',))
        """
        name = capwords(name) if name.islower() else name
        if (name, text, kind) not in self._known:
            if self._use_book and (entry := book.known(text)):
                own = {"name": name, "kind": kind, "text": plain(text), "cost": None}
                ability = entry.ability().model_copy(update=own)
            else:
                ability = self._read(name, plain(text), kind)
                if not ability.rules:
                    ability = core_ability(name) or ability
            self._known[name, text, kind] = ability
        return self._known[name, text, kind]

    def _read(self, name: str, text: str, kind: str) -> Ability:
        if not affects_odds(text):
            return Ability(name=name, kind=kind, text=text)
        reading = _Reading(text, self.vocabulary)
        # One switch must not turn on effects that need different things, so each further
        # condition becomes an option, named after its effect.
        options: dict[tuple[str, str], str] = {}
        needed = [set(f.conditions) for option, f in reading.found if f.conditions and not option]
        if any(not needed[0] <= each for each in needed):
            options["", ""] = ""  # an option would turn on the first too, which it does not imply
        rules = []
        for option, found in reading.found:
            condition = _condition(found)
            if condition and (option, condition) not in options:
                title = option
                if title in options.values():
                    title = f"{title} {wording.changes([_rule(found)])}".strip()
                if title in options.values():
                    title = f"{title} {len(options)}"
                options[option, condition] = title
            rules.append(_rule(found, condition, options.get((option, condition), option)))
        unread = " ".join(reading.unread)
        return Ability(
            name=name,
            kind=kind,
            text=text,
            rules=tuple(rules),
            not_modelled=_short(unread),
            side=_side(unread) if unread else "both",
        )
