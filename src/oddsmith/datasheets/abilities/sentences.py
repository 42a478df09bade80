"""One sentence of a rule, read clause by clause. A sentence with a word left over is not read."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from oddsmith.datasheets.abilities import phrases
from oddsmith.datasheets.abilities.phrases import Fields, pattern
from oddsmith.datasheets.abilities.relevance import affects_odds
from oddsmith.datasheets.abilities.vocabulary import Unclear, Vocabulary


class Who(NamedTuple):
    """Whom a clause is about."""

    scope: str = "unit"
    keywords: tuple[str, ...] = ()
    enemy: bool = False
    needs: str = "nothing"
    weapon: str = ""
    """The one weapon of theirs that is meant."""


@dataclass(frozen=True)
class State:
    """What the clauses so far have settled."""

    that: Who | None = None
    """Whom "that unit" means."""
    needs: str = "nothing"
    conditions: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    tested: bool = False
    """An "if" has put something in `when`."""
    trigger: tuple[str, Who, tuple[str, ...]] | None = None
    """The side, the owner and the tests of the attack that "each time" began."""


class Found(NamedTuple):
    """One effect, with all that it depends on."""

    side: str
    who: Who
    fields: Fields
    when: tuple[str, ...]
    needs: str
    conditions: tuple[str, ...]
    instead: bool = False


_KEYWORDS = r"[\w' /-]{1,70}?"
_LIST = r"[\w' /,-]{1,90}?"
_UNIT = r"(?:this|that|your|the bearer's|this model's|this psyker's|its) (?:enemy )?unit"
_WHO = (
    rf"(?P<who>(?:(?:a |each |all )?models? in )?{_UNIT}|the bearer"
    r"|(?:this|your) (?:model|fortification|psyker|vehicle)"
    r"|(?:an? )?(?:model|unit)s? (?:from your army )?with this ability"
    rf"|(?:(?:a )?models? in )?(?:an? )?(?:friendly {_KEYWORDS} (?:model|unit)s?"
    rf"|{_KEYWORDS} (?:model|unit)s? from your army))"
)
_KIND = r"(?:(?P<kind>melee|ranged|psychic) )?"
_WEAPONS = (
    rf"(?:(?:all |the )?{_KIND}weapons equipped by {_WHO}"
    r"|(?P<owner>this model's|the bearer's|this unit's|your unit's|that unit's|its) "
    r"(?:(?P<kind2>melee|ranged) )?weapons)"
)
_JOINT = re.compile(r"(?i)(?:[,;:.]? |[,;:.]$|(?:and|in addition|then|also|as well)\b)+")
_LEADING = pattern(r"while (?:this model|this unit|the bearer) is leading a unit")
_LED = pattern(r"while a character(?: model| unit)? is leading this unit")
_AURA = pattern(
    rf"while a friendly (?P<keywords>{_LIST}) (?:unit|model) is within \d+\" of "
    r"(?:this model|this unit|the bearer|this fortification)(?=,)"
)
_GIVEN = pattern(r"if your army faction is [\w' ]+(?=,)")
_MARKED = pattern(r"while a unit is \w+ed(?=,)")
_PHASE = pattern(r"(?:in|during) (?:your|the) (?:(?P<ranged>shooting)|fight) phase(?=, each time)")
_MAKES = pattern(rf"each time {_WHO} makes an? {_KIND}attack")
_SUFFERS = pattern(
    rf"each time an? {_KIND}attack (?:targets|is allocated to|is made against) {_WHO}"
)
_MADE_BY = pattern(rf"each time an? {_KIND}attack (?:is )?made by {_WHO}(?= targets)")
_AIMED = pattern(
    r"(?:that targets|against|which targets|targets) (?P<target>[^:;]+?)(?=,? (?:if|add|subtract"
    r"|you can|re-?roll|improve|worsen|that attack|the target|on a|until|an? (?:successful"
    r"|unmodified|critical))\b)"
)
_IF_TARGET = pattern(
    r"if (?:that attack targets|th(?:e|at) target(?: of that attack)? is) (?P<target>[^,]+)(?=,|$)"
)
_KEYWORD_TARGET = pattern(
    rf"an? (?:enemy )?(?:(?P<keywords>{_LIST}) )?unit"
    r"(?: that (?P<fly>can|cannot) fly| \(excluding (?P<excluded>[\w ,]+?)(?: units)?\))?"
)
_CONDITION = pattern(
    r"(?:if|while|when|unless|until|once per|provided|after|at the (?:start|end)|in your|in the"
    r"|during|each time (?=[^,]* (?:is selected to|makes a charge|ends a charge)))"
    # A comma ends it, unless that is one in a list of keywords.
    r"(?-i:[^,:;]|: (?=[A-Z]\w+ [A-Z])|, (?=[A-Z][\w']*(?: [A-Z][\w']*){0,2}(?:, [A-Z]| or )))*"
)
_HAS = pattern(rf"{_WHO} (?:has|have|gains?)(?= )")
_AGAINST = pattern(
    r" against (?P<what>mortal wounds and psychic attacks|psychic attacks and mortal wounds"
    r"|mortal wounds|(?:psychic|ranged|melee) attacks|that attack)(?: only)?"
)
_ON_WEAPONS = [
    *phrases.stat_changes(_WEAPONS),
    (pattern(rf"{_WEAPONS} (?:have|gain) {phrases.GRANTS}"), phrases.granted),
]
_ATTACKS_HAVE = pattern(
    rf"(?P<owner>this model's|this unit's|your unit's) {_KIND}(?:attacks|weapons) have"
)
_WITH = pattern(r" with (?:its|an?) (?P<weapon>[\w' -]{3,40}?)(?=,| that targets| against)")
_WEAPON_HAS = pattern(
    rf"(?P<owner>this model's|its) (?P<weapon>[\w' -]{{3,40}}?) (?:has|have) {phrases.GRANTS}"
)
_MORE_WOUNDS = pattern(r"add (\d) to (?P<who>the bearer|this model)'s wounds characteristic")
_NO_COVER = pattern(rf"{_WHO} cannot have the benefit of cover")
_ONE_REROLL = pattern(
    r"each time (?P<who>this model|this unit) "
    r"(?:is selected to (?P<acts>shoot or fight|shoot|fight)"
    r"|shoots or fights), you can re-roll one hit roll and you can re-roll one wound roll "
    r"when resolving (?:its|those) attacks"
)
_INSTEAD = pattern(r" instead")
_ASIDE = pattern(
    r"(?:the [\w!']+ is active for your army"
    r"|you can re-roll (?:advance|charge|advance and charge) rolls made for [\w' ]+? unit"
    r"|add \d\"? to (?:the (?:move|objective control) characteristic of|(?:advance|charge"
    r"|advance and charge) rolls made for) [\w' ]+? (?:unit|model))"
)


class Sentence:
    """Reads one sentence into `found`, or raises `Unclear`."""

    def __init__(self, text: str, state: State, vocabulary: Vocabulary) -> None:
        self.text, self.state, self.vocabulary = text.rstrip(". "), state, vocabulary
        self.found: list[Found] = []
        self.at = 0
        # The state under which the last effect was found.
        settled, trailing = state, False
        while self._skip_joint():
            before, start = len(self.found), self.at
            if not any(clause() for clause in self._clauses()):
                raise Unclear
            if len(self.found) > before:
                if trailing:
                    raise Unclear
                settled = self.state
            elif before and self.state != settled:
                trailing |= not re.search(r"(?:,|\band) $", self.text[:start])
        if self.state != settled:
            self._apply_afterwards(settled)

    def _clauses(self) -> tuple[Callable[[], bool], ...]:
        return (
            self._one_reroll,
            self._setting,
            self._trigger,
            self._test,
            self._attack_effect,
            self._weapon_effect,
            self._defence,
            lambda: bool(self._take(_ASIDE)),
            self._condition,
        )

    def _apply_afterwards(self, settled: State) -> None:
        """A closing "if" governs the effect before it; with two, which is anyone's guess."""
        if len(self.found) != 1 or self.state.trigger != settled.trigger:
            raise Unclear
        last, state = self.found[0], self.state
        when = last.when + state.when[len(settled.when) :]
        needs = last.needs if state.needs == "nothing" else state.needs
        self.found = [last._replace(when=when, needs=needs, conditions=state.conditions)]

    def _skip_joint(self) -> bool:
        if joint := _JOINT.match(self.text, self.at):
            self.at = joint.end()
        return self.at < len(self.text)

    def _take(self, phrase: re.Pattern[str]) -> re.Match[str] | None:
        if match := phrase.match(self.text, self.at):
            self.at = match.end()
        return match

    def _who(self, words: str) -> Who:
        words = re.sub(r"^(?:a |each |all )?models? in ", "", words.lower())
        if words == "its":
            subjects = set(re.findall(r"(?i)this (model(?!'s unit)|unit)", self.text[: self.at]))
            if len(subjects) != 1:
                raise Unclear
            return Who(subjects.pop().lower())
        if words.startswith("that "):
            if self.state.that is None:
                raise Unclear
            return self.state.that
        if re.match("this |your |the bearer|its ", words) or words.endswith("with this ability"):
            return Who("unit" if re.search(r"\bunit", words) else "model")
        named = re.fullmatch(
            r"(?:an? )?(?:friendly )?(.+) (model|unit)s?(?: from your army)?", words
        )
        if not named:
            raise Unclear
        keywords = self.vocabulary.required(named[1])
        if named[2] == "model" and self.vocabulary.is_personal(keywords):
            raise Unclear  # it would spread from a leader to the whole unit
        return Who(keywords=tuple(keywords))

    def _emit(self, side: str, who: Who, fields: Fields, when: tuple[str, ...] = ()) -> bool:
        if not fields:
            raise Unclear
        if who.enemy:
            side, who = ("defence" if side == "attack" else "attack"), Who()
        state = self.state
        needs = who.needs if state.needs == "nothing" else state.needs
        instead = bool(self._take(_INSTEAD))
        self.found.append(
            Found(side, who, fields, state.when + when, needs, state.conditions, instead)
        )
        return True

    def _setting(self) -> bool:
        if self._take(_LEADING):
            self.state = replace(self.state, that=Who(needs="leading"), needs="leading")
        elif self._take(_LED):
            self.state = replace(self.state, needs="led")
        elif match := self._take(_AURA):
            keywords = tuple(self.vocabulary.required(match["keywords"]))
            self.state = replace(self.state, that=Who(keywords=keywords))
        elif match := self._take(_PHASE):
            kind = "ranged" if match["ranged"] else "melee"
            self.state = replace(self.state, when=(*self.state.when, kind))
        elif not (self.state.that and self.state.that.enemy and self._take(_MARKED)):
            return bool(self._take(_GIVEN))
        return True

    def _trigger(self) -> bool:
        if match := self._take(_MAKES) or self._take(_MADE_BY):
            side = "attack"
        elif match := self._take(_SUFFERS):
            side = "defence"
        else:
            return False
        if self.found and (self.state.tested or (self.state.trigger and self.state.conditions)):
            raise Unclear
        who, when = self._who(match["who"]), _kind(match)
        if side == "attack" and (used := self._take(_WITH)):
            who = _armed(who, used["weapon"])
        if side == "attack" and self._skip_joint() and (aimed := self._take(_AIMED)):
            when += self._target(aimed, who)
        self.state = replace(self.state, trigger=(side, who, when))
        return True

    def _target(self, match: re.Match[str], who: Who) -> tuple[str, ...]:
        """Tests for a target's keywords. Anything else about it becomes a condition."""
        if who.enemy:
            raise Unclear
        words = match["target"]
        if target := _KEYWORD_TARGET.fullmatch(words if "unit" in words else f"{words} unit"):
            try:
                required = self.vocabulary.required
                named = target["keywords"]
                when = [f"target: {keyword}" for keyword in required(named)] if named else []
                if target["fly"]:
                    when.append("not " * (target["fly"].lower() != "can") + "target: FLY")
                if target["excluded"]:
                    excluded = required(target["excluded"])
                    if len(excluded) > 1:
                        raise Unclear
                    when.append(f"not target: {excluded[0]}")
                return tuple(when)
            except Unclear:
                pass
        self._assume(f"the target is {words}")
        return ()

    def _assume(self, words: str) -> None:
        if affects_odds(words) or _VARIES.search(words):
            raise Unclear
        self.state = replace(self.state, conditions=(*self.state.conditions, words))

    def _test(self) -> bool:
        trigger = self.state.trigger
        if trigger and trigger[0] == "attack" and (match := self._take(_IF_TARGET)):
            when = self._target(match, trigger[1])
        elif name := next((n for p, n in phrases.CIRCUMSTANCES.items() if self._take(p)), None):
            when = (name,)
        else:
            return False
        # A second "if" may narrow the first, or stand beside it.
        if when and self.state.tested:
            raise Unclear
        tested = self.state.tested or bool(when)
        self.state = replace(self.state, when=self.state.when + when, tested=tested)
        return True

    def _condition(self) -> bool:
        if match := self._take(_CONDITION):
            if re.match(r"(?i)while an? enemy (?:unit|model) (?:\(.*\) )?is within", match[0]):
                if "excluding" in match[0]:
                    raise Unclear
                self.state = replace(self.state, that=Who(enemy=True))
            elif re.match(r"(?i)while an? .*(?:unit|model)", match[0]):
                self.state = replace(self.state, that=None)
            self._assume(match[0])
        return bool(match)

    def _attack_effect(self) -> bool:
        if self.state.trigger:
            side, who, when = self.state.trigger
            for phrase, meaning in phrases.ON_THE_ATTACK:
                if match := self._take(phrase):
                    return self._emit(side, who, meaning(match), when)
        return False

    def _weapon_effect(self) -> bool:
        for phrase, meaning in _ON_WEAPONS:
            if match := self._take(phrase):
                who = self._who(match["who"] or match["owner"])
                return self._emit("attack", who, meaning(match), _kind(match))
        if match := self._take(_WEAPON_HAS):
            who = _armed(self._who(match["owner"]), match["weapon"])
            return self._emit("attack", who, phrases.granted(match))
        if match := self._take(_ATTACKS_HAVE):
            fields: Fields = {}
            while self._skip_joint() and (more := self._any_of(phrases.SHORT_FORMS)):
                if fields.keys() & more.keys():
                    raise Unclear
                fields |= more
            return self._emit("attack", self._who(match["owner"]), fields, _kind(match))
        return False

    def _one_reroll(self) -> bool:
        if not (match := self._take(_ONE_REROLL)):
            return False
        when = {"shoot": ("ranged",), "fight": ("melee",)}.get((match["acts"] or "").lower(), ())
        fields = {"single_rerolls": ("hit", "wound")}
        return self._emit("attack", self._who(match["who"]), fields, when)

    def _any_of(self, known: list[phrases.Phrase]) -> Fields:
        return next((meaning(m) for phrase, meaning in known if (m := self._take(phrase))), {})

    def _defence(self) -> bool:
        if match := self._take(_NO_COVER):
            return self._emit("defence", self._who(match["who"]), {"ignores_cover": True})
        if match := self._take(_MORE_WOUNDS):
            return self._emit("defence", self._who(match["who"]), {"extra_wounds": int(match[1])})
        start, before = self.at, len(self.found)
        if not (match := self._take(_HAS)):
            return False
        end = self.at
        while self._skip_joint() and (fields := self._any_of(phrases.DEFENCES)):
            trigger = self.state.trigger
            when = trigger[2] if trigger else ()
            if trigger and trigger[0] == "attack":
                raise Unclear
            if against := self._take(_AGAINST):
                if len(self.found) > before:
                    raise Unclear
                fields, only = _restricted(fields, against["what"].lower())
                when += only
            self._emit("defence", self._who(match["who"]), fields, when)
            end = self.at
        self.at = end if len(self.found) > before else start
        return len(self.found) > before


_VARIES = re.compile(r"(?i)\bweapon|\bfor (?:each|every)\b|\battacks? (?:is |was )?made\b|\broll")
"""A condition that differs between weapons or dice cannot be one switch."""


def _armed(who: Who, weapon: str) -> Who:
    if who.enemy or re.search(r"(?i)\b(?:weapons?|attacks?|unit|and|or|that)\b", weapon):
        raise Unclear
    return who._replace(weapon=weapon)


def _kind(match: re.Match[str]) -> tuple[str, ...]:
    groups = match.groupdict()
    kind = groups["kind"] or groups.get("kind2")
    return (kind.lower(),) if kind else ()


def _restricted(fields: Fields, against: str) -> tuple[Fields, tuple[str, ...]]:
    if "fnp" in fields and (kinds := [k for k in ("mortal", "psychic") if k in against]):
        return {f"fnp_{kind}": fields["fnp"] for kind in kinds}, ()
    if "mortal" in against:
        raise Unclear
    return fields, () if against == "that attack" else (against.split()[0],)
