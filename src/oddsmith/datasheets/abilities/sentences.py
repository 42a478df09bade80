"""One sentence of a rule, read clause by clause. A sentence with a word left over is not read."""

import re
from dataclasses import replace

from oddsmith.datasheets.abilities import circumstances, phrases
from oddsmith.datasheets.abilities.clauses import UP_TO_A_STOP, Clauses
from oddsmith.datasheets.abilities.mortals import mortal_wounds
from oddsmith.datasheets.abilities.phrases import KEYWORD, STATS, THE_ATTACK, Fields, pattern
from oddsmith.datasheets.abilities.scene import Limits, Who
from oddsmith.datasheets.abilities.vocabulary import Unclear
from oddsmith.datasheets.abilities.weapons import NAME, WEAPONS, weapon_limits

_KIND = r"(?:(?P<kind>melee|ranged|psychic) )?"
_UP_TO_A_VERB = (
    r"[^,:;]+?(?=[,:;]|$| (?:have|can (?:re-?roll|ignore|have)|can$|can(?=[:,])|fail|add|subtract"
    r"|you can|re-?roll|improve|if|while|in a turn)\b| has [-+\[])"
)
_HAVE = r"(?:also |each |can )?(?:have|has|gains?)[:,]?"
_AGAINST = (
    r" against (?P<what>(?:mortal wounds|psychic attacks)"
    r"(?: and (?:mortal wounds|psychic attacks))?"
    r"|(?:ranged|melee) attacks|that attack)(?: only)?"
)
_OBJECT = (
    rf"(?: of (?:(?P<attack>{THE_ATTACK}|(?:those|that|such) weapons?)|{WEAPONS}|(?P<whom>@)))?"
)
_WHOSE = r"(?:the|(?P<its>that attack's)|(?P<whose>@)'s?)"
_AMOUNT = r"(?P<amount>d3|\d)\"?"
_CHANGES = (
    rf"(?P<verb>add|subtract) (?:an additional )?{_AMOUNT} (?:to|from) {_WHOSE} {STATS}{_OBJECT}",
    rf"(?P<verb>improve|increase|worsen|reduce) {_WHOSE} {STATS}{_OBJECT} by {_AMOUNT}",
    rf"(?P<verb>change) {_WHOSE} (?P<stats>attacks) characteristic{_OBJECT} to (?P<amount>\d\d?)",
)
_NEGATION = (
    r"(?:(?P<first>the first time)|when|after) (?:a saving throw is failed for|an attack (?:is|has "
    r"been) allocated to) (?P<who>@)(?: (?:each|this|in a) (?:turn"
    r"|phase))?, (?:you (?:can )?)?change the "
    r"damage characteristic(?: of that attack)? to 0"
)
_OFTEN = r"once per (?:turn|phase)"
_ANY_MODIFIER = (
    r"(?:(?P<who>@) can ignore any or all modifiers to (?:its|their)|you can ignore any or all "
    r"modifiers to (?P<whose>@)'s) characteristics and/or to any roll or test made for (?:it|them)"
    r" \(excluding modifiers to saving throws\)"
)
_SNAP = r"(?P<who>@)'s snap shooting attacks hit on unmodified hit rolls of (?P<roll>\d)\+"
_OVERWATCH = (
    r"(?:each time you (?:target|select) (?P<who>@) (?:with|for) the fire overwatch stratagem, )"
    r"(?:(?:when|while) resolving that stratagem, )?hits are scored on unmodified hit rolls of "
    r"(?P<roll>\d)\+(?: (?:when|while) resolving that stratagem)?"
)


class Sentence(Clauses):
    """The clauses that give effects, which are gathered in `found`."""

    def read(self) -> bool:
        """Whether every word was understood. If not, `at` is where that ended."""
        start = 0
        try:
            while self._skip_joint():
                start, before = self.at, len(self.found)
                self._clause()
                if len(self.found) > before:
                    self._recent, self._last, self._unused = self._recent + 1, before, Limits()
            for fields in self._waiting:
                self._on_the_attack(fields)
        except Unclear:
            self.at = start
            return False
        # Attacks that are mentioned last, with no effect, may belong to the effect before them.
        return not (self.found and self._begun == len(self.found))

    def _clause(self) -> None:
        effects = (self._stock, self._mortals, self._trigger, self._change, self._effect)
        others = (self._weapons, self._defence, self._timing, self._selection, self._condition)
        if not any(clause() for clause in (*effects, *others)):
            raise Unclear

    def _on_the_attack(self, fields: Fields, option: str = "") -> bool:
        if not self.scene.attack or fields.keys() & phrases.OF_MODELS:
            raise Unclear
        made, who, other = self.scene.attack
        if other and who.enemy:
            made, who, other = not made, other, who
        return self._emit(made, who.under(other.limits) if other else who, fields, option)

    def _aim(self, words: str) -> None:
        assert self.scene.attack
        other = circumstances.target(self.scene, words)
        if other.enemy == self.scene.attack.who.enemy:
            raise Unclear
        self.scene = replace(self.scene, attack=self.scene.attack._replace(other=other))

    def _stock(self) -> bool:
        if self._take(r"instead(?! of)"):
            self.instead = not self.parted
        elif self.found and not self.parted and self._take(r"or,?(?= [^,;]* if )"):
            self.parted, self._recent = len(self.found), 0
        elif match := self._take(phrases.SINGLE_REROLLS):
            self._single_rerolls(match)
        elif match := self._take(_ANY_MODIFIER):
            who = self.scene.who(match["who"] or match["whose"])
            self._emit(True, who, {"ignore_penalties": ("hit", "skill", "wound")})
        elif match := self._take(_SNAP):
            self._emit(True, self.scene.who(match["who"]), {"overwatch_hit": int(match["roll"])})
        elif match := self._take(_NEGATION):
            often = tuple(c for c in self.scene.limits.conditions if re.match(_OFTEN, c))
            if not (match["first"] or self.scene.limits.conditions) or (
                match["first"] and not (often or re.search(r"turn|phase", match[0]))
            ):
                raise Unclear
            kept = tuple(c for c in self.scene.limits.conditions if c not in often)
            self.scene = replace(self.scene, limits=self.scene.limits._replace(conditions=kept))
            self._emit(False, self.scene.who(match["who"]), {"negate_first_failed_save": True})
        elif match := self._take(_OVERWATCH):
            who = self.scene.who(match["who"]).under(Limits(when=("ranged",)))
            self._emit(True, who, {"overwatch_hit": int(match["roll"])})
        elif match := self._take(r"(?P<who>@|it) cannot have the benefit of cover"):
            who = self._subject(match["who"]).under(Limits(when=("ranged",)))
            self._emit(False, who, {"ignores_cover": True})
        else:
            return bool(self._take(phrases.ASIDE))
        return True

    def _single_rerolls(self, match: re.Match[str]) -> None:
        """One re-roll for each time that the unit attacks. Its models do not have one each."""
        rolls = re.findall(r"one (hit|wound|damage)", match[0].lower())
        attack, limits = self.scene.attack, self.scene.limits
        who = self.scene.who(match["who"]) if match["who"] else self.scene.that
        who = attack.who if attack else who
        if not who or who.enemy or (attack and (attack.other or "ach time" in self.text)):
            raise Unclear
        kept = tuple(each for each in limits.conditions if each != "once per phase")
        self.scene = replace(self.scene, limits=limits._replace(conditions=kept))
        if " or " in match[0]:
            for roll in rolls:
                self._emit(True, who, {"single_rerolls": (roll,)}, f"{roll.title()} roll")
        else:
            self._emit(True, who, {"single_rerolls": tuple(rolls)})

    def _mortals(self) -> bool:
        if not (found := mortal_wounds(self.scene, self.text, self.at)):
            return False
        self.at, limits, who, fields = found
        if self.scene.attack or re.search(r"(?i)destroy", " ".join(self.scene.limits.conditions)):
            raise Unclear
        if self.scene.yours:
            who = who.under(self.scene.yours.limits)
        return self._emit(True, who.under(limits), fields)

    def _trigger(self) -> bool:
        if match := self._take(
            rf"each time (?P<by>@) makes an? {_KIND}attack that targets (?P<who>@)(?=,)"
        ):
            party = self.scene.parties[match["by"]]
            if party.words.lower() in ("a model", "an enemy model", "an enemy unit"):
                self._begin(False, self.scene.who(match["who"]).under(_kind(match)))
                return True
            self.at = match.start()
        if self.scene.attack and self._take(
            r"each time (?:an attack (?:is )?made with )?such an? (?:weapon|attack)(?: is made)?"
        ):
            self._recent = 0
            self._details()
        elif match := self._take(
            rf"each time (?P<who>@|it) targets (?P<aim>@) with an? {_KIND}attack"
        ):
            self._begin(True, self._subject(match["who"]).under(_kind(match)))
            self._aim(match["aim"])
        elif (
            match := self._take(rf"each time (?P<who>@|it) makes an? {_KIND}attack")
            or self._take(rf"{_KIND}attacks made by (?P<who>@)")
            or self._take(rf"each time an? {_KIND}attack (?:is )?made by (?P<who>@)")
        ):
            who = self._subject(match["who"])
            self._begin(True, who.under(_kind(match)))
            self._details()
        elif match := self._take(
            rf"each time an? {_KIND}attack (?:with an? (?:unmodified )?damage characteristic of "
            r"(?P<damage>\d) )?(?:targets|is allocated to|is made against) (?P<who>@)"
        ) or self._take(rf"{_KIND}attacks (?:that target|made against|allocated to) (?P<who>@)"):
            who = self.scene.who(match["who"]).under(_kind(match))
            if damage := match.groupdict().get("damage"):
                who = who.under(Limits(when=(f"damage = {damage}",)))
            self._begin(False, who)
            if more := self._take(rf"(?= with| that| within){_UP_TO_A_VERB}"):
                self._narrow(circumstances.Description(self.scene, who, more[0], "it").limits)
        elif match := self._take(rf"(?P<who>@)'s? (?P<sort>(?:{NAME} )??)attacks(?! char)"):
            self._begin(True, self.scene.who(match["who"]).under(weapon_limits(match["sort"])))
            self._details()
        elif match := self._take(
            r"(?P<who>@)(?= can re-?roll (?:the )?(?:hit|wound|damage|rolls to))"
        ):
            if not self.scene.attack:
                self._begin(True, self.scene.who(match["who"]))
        else:
            return False
        self._take(rf" (?:{_HAVE}|can[:,])")
        return True

    def _details(self) -> None:
        """With what an attack is made, and at whom."""
        while True:
            if match := self._take(
                rf" with (?:its|an?|the|their) (?P<name>{NAME}?)(?=,| that | against| targets)"
            ):
                self._narrow(weapon_limits(match["name"]))
            elif match := self._take(
                r"(?: (?:that |which )?target(?:s|ed)?| against"
                rf"| is allocated to) (?P<aim>{_UP_TO_A_VERB})"
            ):
                self._aim(match["aim"])
            elif match := self._take(rf" \(excluding ({KEYWORD}) attacks\)"):
                self._narrow(weapon_limits("", f"{match[1]} weapons"))
            elif match := self._take(r" \(excluding attacks that target ([^()]{1,60}?)\)"):
                but = self.scene.parties.vocabulary.excluded(match[1])
                self._narrow(Limits(enemy_is=but))
            else:
                return

    def _armed(self, match: re.Match[str]) -> Who:
        owner = match["bearer"] or match["owner"]
        if not owner.startswith("<"):
            that = self.scene.that
            if not that or (that.scope != "model" and owner.lower() == "its"):
                raise Unclear
        but = match["but"] or ""
        limits = weapon_limits(match["sort"] or match["sort2"] or "", but)
        return self._subject(owner).under(limits)

    def _turn_to(self, who: Who) -> None:
        """Go on to some weapons, which are under whatever limited the attacks before them."""
        if attack := self.scene.attack:
            aimed = attack.other and attack.other.limits != Limits()
            if self.found and (self.tested or (aimed and self._begun != len(self.found))):
                raise Unclear  # what limited the effects before may limit this one too
            if self.tested or self._begun == len(self.found):
                if not attack.made or attack.who.enemy != who.enemy:
                    raise Unclear
                who = who.under(attack.who.limits)
                who = who.under(attack.other.limits) if attack.other else who
        waiting, self._waiting = self._waiting, []
        self._begin(True, who)
        for fields in waiting:
            self._on_the_attack(fields)

    def _weapons(self) -> bool:
        attack, that = self.scene.attack, self.scene.that
        if not attack and that and pattern(THE_ATTACK).match(self.text, self.at) and not that.enemy:
            self._begin(True, that)
            attack = self.scene.attack
        if attack and self._take(rf"(?:(?:those|that|such) weapons?|{THE_ATTACK}) {_HAVE}"):
            return True
        if attack and attack.made and self._take(rf"it {_HAVE}(?= the \[)"):
            return True
        if aimed := self._take(rf"(?:if|each time) (?P<who>@)'s? (?P<sort>{NAME}?)(?= targets )"):
            self._turn_to(self.scene.who(aimed["who"]).under(weapon_limits(aimed["sort"])))
            self._details()
            return True
        if match := self._take(rf"{WEAPONS} {_HAVE}"):
            self._turn_to(self._armed(match))
        return bool(match)

    def _change(self) -> bool:
        if not (match := next(filter(None, map(self._take, _CHANGES)), None)):
            return False
        verb = match["verb"].lower()
        better = verb in ("add", "improve", "increase")
        fields = phrases.changed(match["stats"], match["amount"], better)
        if verb == "change":
            fields = {"set_attacks": int(match["amount"])}
        elif verb in ("add", "subtract") and re.search(r"(?i)skill|penetr|save", match["stats"]):
            raise Unclear  # adding to a number for which lower is better could mean either
        if not fields:
            return True
        if whom := match["whom"] or match["whose"]:
            if fields.keys() - phrases.OF_MODELS or self._waiting:
                raise Unclear
            return self._on_the_holder(self.scene.who(whom), fields)
        if match["bearer"] or match["owner"]:
            self._turn_to(self._armed(match))
        elif not (match["attack"] or match["its"]):
            self._waiting.append(fields)
            return True
        waiting, self._waiting = self._waiting, []
        return all(self._on_the_attack(each) for each in (*waiting, fields))

    def _effect(self) -> bool:
        if not self.scene.attack:
            return False
        if self.scene.choices and self._take(
            r"(?:that|this|th(?:e|at) (?:selected|chosen)) ability"
        ):
            return all(
                self._on_the_attack({"keywords": (w,)}, w.title()) for w in self.scene.choices
            )
        if not self._holder and (match := self._take(phrases.SHORT_STATS)):
            fields = phrases.changed(match["stats"], match["amount"], match["sign"] == "+")
            return self._on_the_attack(fields)
        if match := self._take(rf"(?:while|when) targeting (?P<aim>{UP_TO_A_STOP})"):
            return self._afterwards(circumstances.target(self.scene, match["aim"]).limits)
        known = self._any_of(phrases.ON_THE_ATTACK)
        return known is not None and self._on_the_attack(known)

    def _defence(self) -> bool:
        start = self.at
        if match := self._take(
            rf"(?P<who>@|it|the target)(?P<near> within \d+\" of @)? {_HAVE}(?= )"
        ):
            attack = self.scene.attack
            plain = not match["who"].startswith("<") and attack and not attack.made
            self._holder = attack.who if plain and attack else self._subject(match["who"])
            if match["near"] and (self._holder.scope != "friends" or self._holder.enemy):
                raise Unclear
            self._skip_joint()
            if pattern(r"@|if").match(self.text, self.at):
                return True
        fields = self._any_of(phrases.DEFENCES) if self._holder else None
        if fields is None or not self._holder:
            self.at = start
            return False
        who = self._holder
        if fields.keys() & {
            "attacks_modifier",
            "strength_modifier",
            "improve_ap",
            "damage_modifier",
        }:
            raise Unclear
        if against := self._take(_AGAINST):
            what = against["what"].lower()
            if self._recent and what != "that attack" and not self.found[-1].limits.when:
                raise Unclear  # it may limit the defence before this one too
            if "fnp" in fields and (kinds := re.findall("mortal|psychic", what)):
                fields = {f"fnp_{kind}": fields["fnp"] for kind in kinds}
            elif "mortal" in what:
                raise Unclear
            elif what != "that attack":
                who = who.under(Limits(when=(what.split()[0],)))
        return self._on_the_holder(who, fields)

    def _on_the_holder(self, who: Who, fields: Fields) -> bool:
        attack = self.scene.attack
        if attack and fields and (not attack.made or self.tested or not self.found):
            if attack.made or attack.who.enemy != who.enemy:
                raise Unclear
            who = who.under(attack.who.limits)
        return self._emit(False, who, fields)


def _kind(match: re.Match[str]) -> Limits:
    return Limits(when=(match["kind"].lower(),) if match["kind"] else ())
