"""What a text has settled so far: whom its words mean, and what limits its effects."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from oddsmith.datasheets.abilities.parties import Parties, Party
from oddsmith.datasheets.abilities.phrases import Fields, pattern
from oddsmith.datasheets.abilities.vocabulary import Unclear, terms

CHOSEN = "against the chosen enemy"


class Limits(NamedTuple):
    """What must hold for an effect. `a & b` is both."""

    when: tuple[str, ...] = ()
    own: tuple[str, ...] = ()
    enemy: tuple[str, ...] = ()
    """Facts about each party, which become tests once it is known which of them attacks."""
    enemy_is: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    weapons: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()

    def __and__(self, other: "Limits") -> "Limits":
        return Limits(*(tuple(dict.fromkeys(a + b)) for a, b in zip(self, other, strict=True)))

    def __sub__(self, other: "Limits") -> "Limits":
        pairs = zip(self, other, strict=True)
        return Limits(*(tuple(word for word in a if word not in b) for a, b in pairs))

    def opposite(self) -> "Limits":
        """What holds when these do not, if they are a single test."""
        if sum(map(len, self)) != 1 or self.weapons or self.needs or self.conditions:
            raise Unclear
        name, (word,) = next(item for item in self._asdict().items() if item[1])
        prefix = "not " if name in ("when", "own", "enemy") else "non-"
        flipped = word.removeprefix(prefix) if word.startswith(prefix) else prefix + word
        return Limits(**{name: (flipped,)})


class Who(NamedTuple):
    """Whom a clause is about."""

    scope: str = "unit"
    """As a rule's. An enemy's is `friends` if all can profit from what is done to it."""
    limits: Limits = Limits()
    enemy: bool = False
    reach: str = ""
    """For an enemy in an aura, how many inches that is."""
    within: int = 0
    """For a chosen enemy, how many inches from the owner it may be."""

    def in_range(self) -> Limits:
        """Its limits, with the distance at which it may be chosen."""
        if not self.within:
            return self.limits
        return self.limits & Limits(when=(f"distance <= {self.within}",))

    def answers_to(self, keywords: tuple[str, ...]) -> bool:
        """Whether these are among the keywords that it was mentioned by."""
        return {*keywords} <= {*self.limits.only, *self.limits.models, *self.limits.enemy_is}

    def under(self, limits: Limits) -> "Who":
        """The same, limited further."""
        return self._replace(limits=self.limits & limits)


class Attack(NamedTuple):
    """The attacks that a sentence is about: those that `who` makes, or else suffers."""

    made: bool
    who: Who
    other: Who | None = None
    """The other party, if it has been mentioned."""


class Found(NamedTuple):
    """One effect, with all that it depends on."""

    side: str
    scope: str
    fields: Fields
    limits: Limits
    option: str = ""
    unless: tuple[str, ...] = ()
    """The conditions under which another takes its place."""


@dataclass(frozen=True)
class Scene:
    """What the clauses so far have settled."""

    parties: Parties
    name: str
    kind: str
    limits: Limits = field(default_factory=Limits)
    yours: Who | None = None
    """Whom "your unit" means, and "this unit" in a rule for a whole army."""
    that: Who | None = None
    enemy: Who | None = None
    """Whom "that unit" and "that enemy unit" mean."""
    attack: Attack | None = None
    phases: frozenset[str] = frozenset()
    """When the ability is used."""
    lasts: str = ""
    """`phase`, `turn` or `longer`, if the text says."""
    own_turn: bool = False
    risky: bool = False
    """The text has a drawback, so a player who may use it might rather not."""
    late: bool = False
    """The owner has already attacked."""
    choices: tuple[str, ...] = ()
    """The weapon keywords that "the selected ability" may be."""
    doubtful: bool = False
    """Something before was not understood, and what follows may depend on it."""

    def under(self, limits: Limits) -> "Scene":
        """The same, limited further."""
        return replace(self, limits=self.limits & limits)

    def who(self, mark: str, opposing: bool = False) -> Who:
        """Whom a mark means. `opposing`: it stands where a plain "a unit" is an enemy."""
        return self._who(self.parties[mark], opposing)

    def _who(self, party: Party, opposing: bool) -> Who:
        if (
            party.inside
            and party.inside.article == "that"
            and party.inside.is_model
            and self.attack
        ):
            return self._who(party.inside, opposing)  # the unit that attacks, or is attacked
        if party.inside:
            return self._part(party, self._who(party.inside, opposing))
        if party.article in ("this", "your", "its") and not party.state:
            who = self._own(party)
        elif party.adjectives & {"attacking", "target"}:
            who = self.fighter("attacking" in party.adjectives)
        elif party.article in ("that", "those", "such a", "such an") or (
            "selected" in party.adjectives
        ):
            who = self._earlier(party, opposing)
        elif "enemy" in party.adjectives or (opposing and "friendly" not in party.adjectives):
            return self._enemy(party)
        else:
            who = self._friends(party)
        return who.under(Limits(models=party.but_models))

    def inches(self, words: str) -> int:
        """The range in words like `within 6" of this model`. It is 0 if measured from elsewhere."""
        near = pattern(r"within (\d\d?)\" of (?:and visible to )?(@|it)").search(words)
        if not near:
            return 0
        if near[2].startswith("<"):
            party = self.parties[near[2]]
            party = party.inside or party
            if party.article not in ("this", "your") and "ability" not in party.adjectives:
                return 0
        return int(near[1])

    def fighter(self, attacker: bool) -> Who:
        """The attacker, or else the target."""
        if not self.attack:
            if attacker and self.enemy:
                return self.enemy
            raise Unclear
        made, who, other = self.attack
        return who if made == attacker else other or Who(enemy=not who.enemy)

    def _own(self, party: Party) -> Who:
        if self.kind not in ("stratagem", "army", "detachment"):
            if party.keywords and (not party.is_model or party.keywords[0].startswith("non-")):
                raise Unclear
            return Who("model" if party.is_model else "unit")
        if not self.yours:
            if self.kind == "stratagem" or party.is_model or not self.limits.only:
                raise Unclear
            return Who()
        if party.is_model:
            personal = self.yours.limits.only + party.keywords
            return self.yours.under(Limits(models=personal))
        return self.yours.under(Limits(only=party.keywords))

    def _earlier(self, party: Party, opposing: bool) -> Who:
        other = self.attack.other if self.attack else None
        if self.kind == "stratagem" and "friendly" in party.adjectives and self.yours:
            return self.yours
        if "enemy" in party.adjectives or opposing:
            who = other if other and other.enemy else self.enemy
        elif party.keywords:
            known = (each for each in (self.that, self.yours, self.enemy) if each)
            who = next((each for each in known if each.answers_to(party.keywords)), None)
        elif party.is_model and self.attack and not self.attack.who.enemy:
            return self.attack.who
        elif other and self.that and other.enemy != self.that.enemy:
            raise Unclear
        else:
            who = self.that or other or (self.attack.who if self.attack else None)
        if not who:
            raise Unclear
        if party.is_model and not who.enemy and who.scope != "model" and not who.limits.models:
            raise Unclear  # one model of a unit
        if not party.is_model and who.scope == "model":
            return who._replace(scope="unit")
        return who

    def _enemy(self, party: Party) -> Who:
        known = self.parties.vocabulary
        words = (w for each in party.keywords for w in each.removeprefix("non-").split("/"))
        if party.but_models or "other" in party.adjectives or not all(w in known for w in words):
            raise Unclear
        limits = Limits(
            enemy_is=party.keywords, when=("closest",) * ("closest" in party.adjectives)
        )
        if party.state == "battle-shocked":
            limits &= Limits(enemy=("battle_shocked",))
        elif party.state or "engaged" in party.adjectives:
            limits &= Limits(conditions=(f"the enemy is {party.state or 'engaged'}",))
        if test := terms()["states"].get(party.state, {}).get("when"):
            limits &= Limits(when=(test,))
        if "visible" in party.adjectives and party.article not in ("one", "up to one"):
            limits &= Limits(when=("not indirect",))
        return Who(limits=limits, enemy=True)

    def _friends(self, party: Party) -> Who:
        shared = self.kind in ("army", "detachment")
        keywords = party.keywords
        if party.state:
            raise Unclear
        if "ability" in party.adjectives:
            if self.kind != "army":
                return Who("model" if party.is_model else "unit", Limits(only=keywords))
            keywords += (self.name,)
        elif not (keywords or "friendly" in party.adjectives):
            raise Unclear
        limits = Limits(models=keywords) if party.is_model else Limits(only=keywords)
        return Who("unit" if shared else "friends", limits)

    @staticmethod
    def _part(party: Party, whole: Who) -> Who:
        """Some models of a unit, or the unit of a model."""
        some = party.article in ("one", "two") or "other" in party.adjectives
        if party.state or some or (party.keywords and whole.enemy):
            raise Unclear
        if party.is_model:
            return whole.under(Limits(models=party.keywords))
        if whole.limits.models and whole.scope != "model":
            raise Unclear
        limits = whole.limits
        scope = "unit" if whole.scope == "model" else whole.scope
        return Who(scope, limits & Limits(models=party.but_models + party.keywords), whole.enemy)
