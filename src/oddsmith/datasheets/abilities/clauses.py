"""A place in a sentence, and the clauses that set the scene for its effects."""

import re
from dataclasses import replace

from oddsmith.datasheets.abilities import circumstances, phrases, selections
from oddsmith.datasheets.abilities.phrases import KEYWORD, Fields, pattern
from oddsmith.datasheets.abilities.scene import Attack, Found, Limits, Scene, Who
from oddsmith.datasheets.abilities.vocabulary import Unclear

_JOINT = re.compile(r"(?i)(?:[,;:.]? |[,;:.]$|(?:and|in addition|then|also|as well)\b)+")
UP_TO_A_STOP = (
    r"[^,:;]+?(?=[,:;]|$| and (?:add|subtract|improve|until|each time|roll)\b| instead| you can )"
)
_PHASE = r"(?:command|movement|shooting|charge|fight)"
_TIME = (
    r"(?:(?:at )?(?:the )?(?:start|end) of |in |during )?(?:(?:your opponent's|your|the|either"
    rf" player's|any|each) )?(?:(?:{_PHASE} )?phases?|(?:first )?battle round|battle|turn)"
)
_COST = (
    r"(?:you (?:can|must) )?spend (?:\d ?yp|(?:\d|one) \w+ tokens?)(?: to \w+ @)?"
    r"|you can make a psychic roll for @ by rolling one d6|(?P<who>@"
    r"|it) suffers (?:\d?d[36](?:\+\d)?|\d) mortal wounds?"
)


class Clauses:
    """A marked sentence, read as far as `at`."""

    def __init__(self, text: str, scene: Scene) -> None:
        self.text, self.scene, self.at = text.rstrip(". "), scene, 0
        self.found: list[Found] = []
        self.instead = False
        self.tested = False
        """Its attacks are limited by an "if" of their own."""
        self._recent = 0
        """How many clauses have given effects since anything was said that parts them."""
        self._last = self._begun = 0
        """How many effects came before the last clause that gave any, and the last attack."""
        self._holder: Who | None = None
        self._unused = Limits()
        """What has been said of the present attack since its last effect."""
        self._waiting: list[Fields] = []
        self._rolled: Scene | None = None
        """The scene when a die was rolled, which each of its results starts from."""
        self.parted = 0
        """How many effects come before an "or", after which others hold in their place."""

    def _skip_joint(self) -> bool:
        if joint := _JOINT.match(self.text, self.at):
            self.at = joint.end()
            self._recent *= not joint[0].startswith((",", ";"))
        return self.at < len(self.text)

    def _take(self, phrase: str) -> re.Match[str] | None:
        if match := pattern(phrase).match(self.text, self.at):
            self.at = match.end()
        return match

    def _any_of(self, known: phrases.Phrases) -> Fields | None:
        return next(
            (meaning(m) for text, meaning in known.items() if (m := self._take(text))), None
        )

    def _emit(self, made: bool, who: Who, fields: Fields, option: str = "") -> bool:
        """An effect on the attacks that `who` makes, or else on those that it suffers."""
        side = "attack" if made != who.enemy else "defence"
        limits = self.scene.limits & who.limits & self._unused
        if who.enemy and who.scope != "friends" and self.scene.yours:
            limits &= self.scene.yours.limits
        if fields and who.reach:
            # The owner's own fights say how far off the enemy is.
            near = Limits(when=(f"distance <= {who.reach}",))
            apart = self.scene.limits & who.limits._replace(conditions=who.limits.conditions[1:])
            self.found.append(Found(side, "unit", fields, apart & near, option, limits.conditions))
        if fields:
            self.found.append(Found(side, who.scope, fields, limits, option))
        else:
            self._begun = -1
        return True

    def _begin(self, made: bool, who: Who) -> None:
        if self._waiting:
            raise Unclear
        self.scene = replace(self.scene.under(self._unused), attack=Attack(made, who))
        self._recent, self._holder, self.tested = 0, None, False
        self._begun = len(self.found)

    def _narrow(self, limits: Limits) -> None:
        if attack := self.scene.attack:
            self.scene = replace(self.scene, attack=attack._replace(who=attack.who.under(limits)))
        else:
            self.scene = self.scene.under(limits)

    def _subject(self, words: str) -> Who:
        if words.startswith("<"):
            return self.scene.who(words)
        if not self.scene.that or self.scene.that.limits.needs:
            raise Unclear  # the leader, or its unit
        return self.scene.that

    def _timing(self) -> bool:
        if match := self._take(
            r"until (?:the (?:start|end) of (?:the|that|this|your(?: opponent's)?)(?: next)? "
            rf"(?:{_PHASE} )?(?:phase|turn|battle round|battle)|@ has (?:attacked|finished making "
            r"its attacks|shot|fought)|those attacks (?:are|have been) resolved)"
        ):
            words = match[0].lower()
            short = re.search(r"end of th\w+ (phase|turn)$| has | resolved", words)
            self.scene = replace(self.scene, lasts=(short[1] or "phase") if short else "longer")
        elif match := self._take(
            rf"{_TIME}(?: (?:or|and) {_TIME})?(?: \(excluding the command phase\))?(?=[,.]|$)"
        ):
            named = "shooting fight" if match[0].endswith("any phase") else match[0]
            self.scene = replace(self.scene, phases=circumstances.phases(named))
            self.scene = replace(self.scene, own_turn="your shooting" in match[0].lower())
        elif match := self._take(
            r"\(?((?:once|(?:up to )?twice) per (?:battle round"
            r"|battle|turn|phase))(?:,? per (?:army|@))?"
            r"(?: for each [\w' ]{1,40} @ has)?\)?"
        ):
            self.scene = self.scene.under(Limits(conditions=(match[1].lower(),)))
        elif match := self._take(
            r"from the \w+ battle round onwards|during the [\w, ]+ battle rounds"
        ):
            self._narrow(Limits(conditions=(match[0],)))
        elif self._take(r"(?:you can )?roll one d6(?=[:,.])"):
            self._rolled = self.scene
        elif self._rolled and (match := self._take(r"on an? \d(?:-\d|\+)?")):
            self.scene = self._rolled.under(Limits(conditions=(match[0],)))
            self._recent, self.tested, self._unused = 0, False, Limits()
        elif match := self._take(_COST):
            if match["who"] and self._subject(match["who"]).scope == "friends":
                raise Unclear
            self._narrow(Limits(conditions=(self.scene.parties.spelt(match[0]),)))
        elif self._take(r"(?:you|it|@) can use (?:this (?:ability|enhancement)|it)"):
            risk = self.scene.risky and not self.scene.limits.conditions
            self.scene = self.scene.under(Limits(conditions=("accepting its drawback",) * risk))
        else:
            return bool(self._take(r"when doing so|\((?:aura|psychic(?: level \d)?)\)"))
        return True

    def _selection(self) -> bool:
        if match := self._take(
            rf"select (?:either |one of the following(?: abilities)?[:,] )?(?:the )?{KEYWORD}"
            rf"(?:(?: ability)?(?:,? or |[,;] )(?:the )?{KEYWORD}){{1,5}}(?: abilit(?:y|ies))?"
        ):
            self.scene = replace(self.scene, choices=phrases.keywords_in(match[0]))
        elif match := self._take(
            r"(?:(?:you|it|@) (?:can|must) )?select (?P<who>@)(?P<rest>[^,:;]*?)"
            r"(?=[,:;]|$| and (?:roll|until|select)\b)"
        ):
            self.scene = selections.chosen(self.scene, match["who"], match["rest"])
        elif match := self._take(r"(?P<who>@) is [a-z]+ed(?=$| until|:)"):
            return self.scene.who(match["who"]).enemy
        return bool(match)

    def _condition(self) -> bool:
        closing = self._recent and not re.search(r"(?:,|\band) $", self.text[: self.at])
        match = self._take(
            r"(?:if|while|when(?:ever)?|(?:just )?after|provided(?: that)?|each time|(?P<no>unless)"
            r"|in a turn(?: in which)?) "
            rf"(?P<words>{UP_TO_A_STOP})"
        )
        if not match:
            return False
        self.scene, limits = circumstances.statement(self.scene, match["words"])
        if match["no"]:
            limits = limits.opposite()
        if closing:
            return self._afterwards(limits)
        if self.found and self.tested and not re.search("(?i)below half", match[0]):
            raise Unclear  # a second "if" may narrow the first, or stand beside it
        self.tested |= bool(self.scene.attack)
        self._unused &= limits
        self._narrow(limits)
        return True

    def _afterwards(self, limits: Limits) -> bool:
        """A closing "if" governs the effect before it; with two, which is anyone's guess."""
        if self._recent != 1:
            raise Unclear
        for index in range(self._last, len(self.found)):
            self.found[index] = self.found[index]._replace(limits=self.found[index].limits & limits)
        self._recent = 0
        return True
