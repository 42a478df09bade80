"""The clauses that say when an effect holds: as tests where possible, else as a switch's words."""

import re
from collections.abc import Callable
from dataclasses import replace

from oddsmith.datasheets.abilities.phrases import KEYWORD, THE_ATTACK, pattern
from oddsmith.datasheets.abilities.relevance import affects_odds
from oddsmith.datasheets.abilities.scene import Limits, Scene, Who
from oddsmith.datasheets.abilities.vocabulary import Unclear

_TURN = r"(?: (?:this|that|in the same) (?:turn|phase))?"
_MARKER = r"(?:an|one or more|any) objectives?(?: markers?|(?! marker))"
_FACTS = {
    rf"(?:made|makes|ends|(?:has )?(?:just )?ended) a charge move{_TURN}": "charged",
    rf"(?:remained|remains) stationary{_TURN}": "stationary",
    rf"(?:advanced|made an advance move){_TURN}": "advanced",
    rf"disembark(?:ed|s)(?: from (?:a transport|@))?{_TURN}": "disembarked",
    r"(?:(?:was |were )?set up(?: on the battlefield)?(?: as reinforcements| from reserves"
    rf")?|made an ingress move|arrived from reserves){_TURN}": ("arrived"),
    r"controlling an objective": "on_objective",
    r"battle-shocked": "battle_shocked",
    r"not battle-shocked": "not battle_shocked",
    r"below (?:its )?starting strength": "below_strength",
    r"(?:at|not below) (?:its )?starting strength": "not below_strength",
    r"below half[- ]strength": "below_half",
    r"not below half[- ]strength": "not below_half",
    rf"within range of {_MARKER}(?: (?:that )?you "
    r"control)?(?! you| that you| your)": "on_objective",
}
_SETTLED = (
    r"(?:not (?:yet |already )?been selected to (?:shoot|fight)(?: or fight)?|eligible to fight)"
    rf"{_TURN}|(?:selected|chosen) as the target (?:of|as) one or more of (?:@'s|those) attacks"
    r"|selected its targets|on the battlefield|an eligible target|selected to attack"
    r"|suffers a mortal wound|a mortal wound allocated to it"
)
_ACTS = r"(?P<acts>(?:shoot|fight)s?(?: or (?:to )?(?:shoot|fight)s?)?)"
_LINK = r"(?:,? (?:and |that |which )*(?:(?:is|are|was|were|has|have) )?(?:just |also )?(?:been )?)"
_OWN_T = (
    r"(?:the (?:toughness characteristic|t) of (?:@|the target)"
    r"|@'s? (?:toughness characteristic|t))"
)
_STRENGTH = (
    rf"(?:the (?:strength characteristic|s) of {THE_ATTACK} is|with a s) "
    rf"(?P<how>greater|higher|lower|less) than (?P<equal>or equal to )?{_OWN_T}"
)
_TESTABLE = re.compile(
    r"(?i)\bweapon|\bfor (?:each|every)\b|\battacks? (?:is "
    r"|was )?made\b|\broll|\bd[36]\b|charge move"
    r"|stationary|leading|\bled\b|attached|half range|keyword|\bcontain|\binclud|\bfly\b|equipped"
    r"|\btargeting|\b(?:shooting|fight) phase|\bif\b|\bexcluding|\bcritical|\bscores"
    r"|\bwounds?\b|(?:that|an|each) attack\b|\bfirst time|\beither\b"
)
_TABLE = re.compile(r"(?i)strength|battle-shocked|closest|disembark|set up|advance|objective")
_NARROWER = re.compile(r"(?i)\bor\b|not control|opponent controls|(?:your \w+|that) objective")


def assumed(scene: Scene, words: str) -> Limits:
    """A switch for what the product cannot test, unless it hides something that it could."""
    plain = re.sub(r"(?i)one or more|\d or more", "some", words)
    parties = scene.parties.among(words)
    hidden = any(each.keywords and "enemy" in each.adjectives for each in parties)
    if (
        affects_odds(words)
        or _TESTABLE.search(words)
        or hidden
        or re.search(r"[A-Z]{4}", words)
        or (_TABLE.search(plain) and not _NARROWER.search(plain))
    ):
        raise Unclear
    return Limits(conditions=(scene.parties.spelt(words).strip(" ,"),))


def phases(words: str) -> frozenset[str]:
    """The phases that some words name."""
    words = re.sub(r"\(.*", "", words.lower())
    named = re.findall(r"\b(command|movement|shoot|charge|fight)(?:ing|s)?\b", words)
    return frozenset(named)


class Description:
    """What some words say of a party. `scene` takes what they say of the time."""

    def __init__(self, scene: Scene, who: Who, words: str, subject: str) -> None:
        self.scene, self.who, self.limits = scene, who, Limits()
        self._words, self._at = words, 0
        while self._at < len(words):
            link = re.compile(_LINK).match(words, self._at)
            start, self._at = self._at, link.end() if link else self._at
            if not self._predicate():
                self._rest(subject, start)
                break

    def _rest(self, subject: str, start: int) -> None:
        rest = self._words[start:]
        if re.match(r" using ", rest) and self.scene.kind != "stratagem":
            self.limits, rest = Limits(), self._words.replace("set up", "placed")
        if re.match(r",? (?:and/)?or ", rest):
            # One of two things will do, and the player says whether either does.
            if not start or self.limits.when or self.limits.enemy_is or self.limits.only:
                raise Unclear
            self.limits, rest = Limits(), self._words
        elif other := re.match(r",? and (?:if )?(?=<|it |you|the )", rest):
            self.scene, limits = statement(self.scene, rest[other.end() :])
            self.limits &= limits
            return
        if any(party.keywords for party in self.scene.parties.among(rest)) and re.search(
            r"\b(?:is|or|targets|against)(?: not)? <", rest
        ):
            raise Unclear
        self.limits &= assumed(self.scene, subject + re.sub(r"^,? (?:and|that|which) ", " ", rest))

    def _take(self, phrase: str) -> re.Match[str] | None:
        if match := pattern(phrase).match(self._words, self._at):
            self._at = match.end()
        return match

    def _predicate(self) -> bool:
        for phrase, fact in _FACTS.items():
            if self._take(phrase):
                self.limits &= Limits(enemy=(fact,)) if self.who.enemy else Limits(own=(fact,))
                return True
        for phrase, meaning in self._others().items():
            if match := self._take(phrase):
                self.limits &= meaning(match)
                return True
        return False

    def _others(self) -> dict[str, Callable[[re.Match[str]], Limits]]:
        common = {
            _SETTLED: lambda m: Limits(),
            rf"(?:selected to )?{_ACTS}(?: in (?:your|the) \w+ phase)?": lambda m: self._acting(m),
            r"(?P<no>not )?(?P<is>@)": self._is,
            r"(?P<no>(?:does )?not have )?the "
            r"(?P<has>(?-i:[A-Z][\w' ,/]{1,60}?)) keywords?": self._is,
            r"(?P<no>does not have )(?P<has>(?-i:[A-Z][A-Z /]{1,60}))$": self._is,
            _STRENGTH: _compared,
        }
        if self.who.enemy:
            return common | {
                r"can(?P<no>not)? fly": lambda m: Limits(
                    enemy_is=("non-FLY" if m["no"] else "FLY",)
                ),
                r"(?P<no>not |more than )?(?:within )?(?P<far>\d\d?)\""
                r"(?: away| of (?:it|(?P<of>@)))?"
                r"(?! of)": self._distance,
                r"\(excluding @ that can fly\)": lambda m: Limits(enemy_is=("non-FLY",)),
                r"within half range": lambda m: Limits(when=("half_range",)),
                r"the closest eligible target": lambda m: Limits(when=("closest",)),
                r"contain(?:s|ing) (\d\d?) or (more|fewer) @": lambda m: Limits(
                    when=(f"models {'>=' if m[2] == 'more' else '<='} {m[1]}",)
                ),
                r"(?:no @ with a t) of (\d\d?)\+": lambda m: Limits(when=(f"toughness < {m[1]}",)),
            }
        return common | {
            r"leading (?P<unit>@)": self._leading,
            r"contains (?P<some>@)": lambda m: self._contains(m["some"]),
            r"within (?P<far>\d\d?)\" of (?P<of>@)": self._near,
            r"led by (?P<leader>@)": lambda m: led_by(self.scene, m["leader"]),
            r"shot|fought|(?:finished making|resolved) its attacks": self._attacked,
        }

    def _contains(self, mark: str) -> Limits:
        if not (keywords := self.scene.parties[mark].keywords):
            raise Unclear
        return Limits(only=keywords)

    def _near(self, match: re.Match[str]) -> Limits:
        if "attacking" in self.scene.parties[match["of"]].adjectives:
            return Limits(when=(f"distance <= {match['far']}",))
        if re.match(",? (?:and/)?or ", self._words[self._at :]):
            return Limits()
        return assumed(self.scene, match[0])

    def _acting(self, match: re.Match[str]) -> Limits:
        if "your shooting" in match[0].lower():
            self.scene = replace(self.scene, own_turn=True)
        return self._timed(phases(match["acts"]))

    def _timed(self, phases: frozenset[str]) -> Limits:
        if len(self.scene.phases) != 1:
            self.scene = replace(self.scene, phases=phases)
        return Limits()

    def _attacked(self, match: re.Match[str]) -> Limits:
        self.scene = replace(self.scene, late=True)
        done = {"shot": "shoot", "fought": "fight"}.get(match[0].lower())
        return self._timed(frozenset([done])) if done else Limits()

    def _is(self, match: re.Match[str]) -> Limits:
        if words := match.groupdict().get("has"):
            keywords = self.scene.parties.vocabulary.required(words)
        else:
            party = self.scene.parties[match["is"]]
            if party.state and not party.keywords and not match["no"]:
                return Limits(conditions=(f"it is {party.words}",))
            if party.state or party.inside or "closest" in party.adjectives:
                raise Unclear
            keywords = party.keywords
            if not (keywords or match["no"]):
                return Limits()
        if not keywords or (match["no"] and (keywords[1:] or keywords[0].startswith("non-"))):
            raise Unclear
        keywords = (f"non-{keywords[0]}",) if match["no"] else keywords
        if self.who.enemy:
            return Limits(enemy_is=keywords)
        if self.who.scope == "model" or self.who.limits.models:
            return Limits(models=keywords)
        return Limits(only=keywords)

    def _distance(self, match: re.Match[str]) -> Limits:
        attack = self.scene.attack
        if match["of"]:
            party = self.scene.parties[match["of"]]
            mine = (party.inside or party).article in ("this", "your", "that")
            if not mine or (attack and attack.who.scope == "friends"):
                return Limits(conditions=(f"the enemy is {self.scene.parties.spelt(match[0])}",))
        elif not attack:
            raise Unclear
        return Limits(when=(f"distance {'>' if match['no'] else '<='} {match['far']}",))

    def _leading(self, match: re.Match[str]) -> Limits:
        leading = Limits(needs=("leading",), only=self.scene.parties[match["unit"]].keywords)
        self.scene = replace(self.scene, that=Who(limits=leading))
        return leading


def _compared(match: re.Match[str]) -> Limits:
    relation = ">" if match["how"].lower() in ("greater", "higher") else "<"
    if match["equal"]:
        relation += "="
    return Limits(when=(f"strength {relation} toughness",))


def led_by(scene: Scene, mark: str) -> Limits:
    """The limits of "while ... is leading this unit"."""
    keywords = tuple(word for word in scene.parties[mark].keywords if word != "CHARACTER")
    return Limits(needs=("led",), only=keywords)


def target(scene: Scene, words: str) -> Who:
    """The party that an attack is aimed at, with all that is said of it."""
    if match := pattern(r"@").match(words):
        who = scene.who(match[0], opposing=not (scene.attack and scene.attack.who.enemy))
    elif match := pattern(r"the closest (?:eligible )?target").match(words):
        who = Who(limits=Limits(when=("closest",)), enemy=True)
    elif pattern(r"(?:your|its|their|the) [a-z' -]{3,40}(?:@)?").fullmatch(words):
        return Who(limits=assumed(scene, f"against {words}"), enemy=True)
    else:
        raise Unclear
    subject = "the target" if who.enemy else "it"
    return who.under(Description(scene, who, words[match.end() :], subject).limits)


def statement(scene: Scene, words: str) -> tuple[Scene, Limits]:
    """What follows "if", "while" or "when"."""

    def opens(phrase: str) -> re.Match[str] | None:
        return pattern(phrase).match(words)

    if pattern(r"(?:you|it|they|@) do(?:es)?(?: so)?|your army faction is [\w' ]+").fullmatch(
        words
    ):
        return scene, Limits()
    if match := pattern(r"@ is leading (?P<unit>@) and contains @").fullmatch(words):
        return statement(scene, words[: match.end("unit")])
    if match := pattern(_STRENGTH).fullmatch(words):
        return scene, _compared(match)
    match = pattern(r"(?P<leader>@) (?:is|are) leading (?P<unit>@)").fullmatch(words)
    if match and scene.parties[match["unit"]].article in ("this", "your"):
        return scene, led_by(scene, match["leader"])
    if match := pattern(rf"you select (?P<who>@) to {_ACTS}").fullmatch(words):
        return statement(scene, f"{match['who']} is selected to {match['acts']}")
    if match := pattern(rf"(?:{THE_ATTACK} is|it is) an? (melee|ranged|psychic) attack").fullmatch(
        words
    ):
        return scene, Limits(when=(match[1].lower(),))
    if match := pattern(rf"{THE_ATTACK} has the ({KEYWORD}) ability").fullmatch(words):
        return scene, Limits(when=(f"weapon: {match[1][1:-1]}",))
    if (match := opens(rf"(?:{THE_ATTACK}|it) targets?(?= )")) and scene.attack:
        other = target(scene, words[match.end() + 1 :])
        if not (scene.attack.made and other.enemy):
            raise Unclear
        return replace(scene, attack=scene.attack._replace(other=Who(enemy=True))), other.limits
    if match := opens(rf"th(?:e|at) target(?: @)?(?: of {THE_ATTACK})?"):
        who = scene.fighter(attacker=False)
    elif match := opens(r"it|they"):
        who = scene.attack.who if scene.attack else scene.yours or scene.that or Who()
        if scene.attack and scene.attack.other and re.match(r"it (?:is|has|can)", words):
            raise Unclear
    elif match := opens(rf"@(?: of {THE_ATTACK})?"):
        return _of_a_party(scene, match[0].split()[0], words[match.end() :])
    else:
        return scene, assumed(scene, words)
    told = Description(scene, who, words[match.end() :], match[0])
    return told.scene, told.limits


def _of_a_party(scene: Scene, mark: str, words: str) -> tuple[Scene, Limits]:
    party = scene.parties[mark]
    new = (party.inside or party).article in ("a", "an", "one or more", "any", "")
    if new and scene.that and scene.that.enemy and pattern(r" is \w+ed").fullmatch(words):
        return scene, Limits(conditions=(f"the enemy{words}",))
    if new and scene.attack:
        return scene, assumed(scene, mark + words)
    aimed = scene.attack and scene.attack.other and scene.attack.other.enemy
    who = scene.who(mark, opposing=bool(aimed) and party.words.lower() == "that unit")
    if new:
        reach = r" is (?:wholly )?within (?P<far>\d\d?\"|engagement range) of (?P<of>@)"
        if (aura := pattern(reach).match(words)) and (
            scene.parties[aura["of"]].inside or scene.parties[aura["of"]]
        ).article in ("this", "your"):
            words, who = words[aura.end() :], _in_an_aura(scene, who, aura)
        elif who.scope == "friends" and scene.parties[mark].is_model and "destroyed" not in words:
            raise Unclear
        elif who.enemy and (scene.kind != "stratagem" or scene.late):
            who = who._replace(scope="friends", within=scene.inches(words))
            who = who.under(assumed(scene, mark + words))
            words = ""
        scene = replace(scene, that=who, enemy=who if who.enemy else scene.enemy)
    elif not scene.that and not scene.attack and not who.enemy:
        scene = replace(scene, that=who)
    told = Description(scene, who, words, mark)
    if new and told.scene.that == who:
        return replace(told.scene, that=who.under(told.limits)), told.limits
    return told.scene, told.limits


def _in_an_aura(scene: Scene, who: Who, aura: re.Match[str]) -> Who:
    near = Limits(conditions=(f"within {aura['far']} of {scene.parties.spelt(aura['of'])}",))
    if not who.enemy:
        return who if who.scope == "friends" else who.under(near)
    if aura["far"][0].isdigit():
        return who._replace(scope="friends", reach=aura["far"].rstrip('"')).under(near)
    return who.under(Limits(when=("melee",)))
