"""Which effects apply to one weapon against one view of the target, and what they add up to."""

from collections.abc import Callable, Iterable, Sequence, Set
from functools import lru_cache, reduce
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from oddsmith.dice import Dice
from oddsmith.errors import InputError, in_field
from oddsmith.values import Value
from oddsmith.warhammer.rules import conditions
from oddsmith.warhammer.rules.conditions import Term, keyword_key, parse_term
from oddsmith.warhammer.rules.effects import CHANGES, GROUP_CHANGES, Effect
from oddsmith.warhammer.rules.ruleset import Ruleset
from oddsmith.warhammer.rules.scenario import Matchup, Situation

_NO_DICE = (Dice(),)
# These can differ from weapon to weapon, or from unit to unit.
_VARYING = ("half_range", "damaged", *conditions.STRENGTH_FACTS)
_FIXED = [fact for fact in conditions.SITUATIONS if fact not in _VARYING]
_FIXED_FACTS = attrgetter(*_FIXED)
_FIELD = itemgetter(0)
_PENALISED = {
    "hit_modifier": "hit",
    "skill_modifier": "skill",
    "wound_modifier": "wound",
    "attacks_modifier": "attacks",
    "strength_modifier": "strength",
    "worsen_ap": "ap",
    "damage_modifier": "damage",
    "damage_reduction": "damage",
    "halve_damage": "damage",
}


class CompiledRule(NamedTuple):
    """An effect, taken apart for quick use."""

    name: str
    changes: tuple[tuple[str, Any], ...]
    terms: tuple[Term, ...] = ()
    predicates: tuple[Callable[..., Any], ...] = ()
    rank: int = conditions.GIVEN
    by_group: bool = False
    """Its condition must be tested for each group that might save."""
    shared: bool = False
    """A whole unit carries it, and not one weapon."""
    gap: str = ""
    """The line for what it does that is not modelled."""

    def touches(self, fields: Set[str]) -> bool:
        """Whether it changes any of these fields."""
        return not fields.isdisjoint(map(_FIELD, self.changes))

    def keeping(self, fields: Set[str]) -> "CompiledRule":
        """The same rule, changing only these fields."""
        return self._replace(changes=tuple(c for c in self.changes if c[0] in fields))

    def holds(self, known: dict[str, Any], matchup: Matchup) -> bool:
        """Whether its condition is met."""
        for term in self.terms:
            if not term.holds(known):
                return False
        return not self.predicates or all(predicate(matchup) for predicate in self.predicates)


def rule_of(source: Value, name: str = "", *, shared: bool = False) -> CompiledRule:
    """The rule in an effect, or in the fields that a weapon, unit or group states directly."""
    stated, fields = CHANGES.keys() & source.model_fields_set, vars(source)
    if "when" not in fields:
        stated.discard("keywords")
    changes = tuple([(field, fields[field]) for field in stated if fields[field] != CHANGES[field]])
    gap = source.gap(name) if fields.get("not_modelled") and isinstance(source, Effect) else ""
    if not fields.get("when"):
        return CompiledRule(name, changes, shared=shared, gap=gap)
    # Not every callable can be hashed, but its method can.
    when = tuple([part if isinstance(part, str) else part.__call__ for part in fields["when"]])
    return _conditional(name, changes, when, shared, gap)


@lru_cache(maxsize=4096)
def _conditional(
    name: str, changes: tuple[tuple[str, Any], ...], when: tuple[Any, ...], shared: bool, gap: str
) -> CompiledRule:
    terms = tuple(parse_term(part) for part in when if isinstance(part, str))
    predicates = tuple(part for part in when if callable(part))
    groupwise = all(field in GROUP_CHANGES for field, _ in changes)
    reads_save = any("save" in (term.subject, term.other) for term in terms)
    if reads_save and not groupwise:
        raise InputError(
            f"{name or 'an effect'} tests 'save', so it can only change saves and damage."
        )
    rank = max((term.rank for term in terms), default=conditions.GIVEN)
    # A critical wound may have a better AP, so a save that depends on AP is settled for each pool.
    reads_ap = any("ap" in (term.subject, term.other) for term in terms)
    per_pool = reads_ap and all(field in ("save_modifier", "invuln") for field, _ in changes)
    by_group = groupwise and (reads_save or per_pool or bool(predicates))
    return CompiledRule(name, changes, terms, predicates, rank, by_group, shared, gap)


def standing_rules(
    ruleset: Ruleset, situation: Situation | None = None
) -> tuple[CompiledRule, ...]:
    """The rules that a ruleset applies to every attack, less those that a situation rules out."""
    return _standing(ruleset, _FIXED_FACTS(situation) if situation else ())


@lru_cache(maxsize=64)
def _standing(ruleset: Ruleset, facts: tuple[bool, ...]) -> tuple[CompiledRule, ...]:
    known = dict(zip(_FIXED, facts, strict=False))
    every = (rule_of(effect, name) for name, effect in ruleset.effects.items())
    return tuple(r for r in every if all(t.holds(known) for t in r.terms if t.subject in known))


class KeywordUse(NamedTuple):
    """One keyword on a weapon."""

    name: str
    spelling: str
    keys: frozenset[str]
    rules: tuple[CompiledRule, ...]
    size: float
    """Of two with one name, only the larger applies."""
    notice: str


@lru_cache(maxsize=1024)
def keyword_use(ruleset: Ruleset, text: str) -> KeywordUse:
    """What a keyword, as written on a weapon, does under these rules."""
    keyword = ruleset.keyword(text)
    rule, spelling, notice = ruleset.keywords[keyword.name], str(keyword), ""
    value = default = Dice((), rule.default or 0)
    if rule.absent:
        notice = f"{spelling}: the {ruleset.name} rules have no {keyword.name}"
    elif rule.fixed and keyword.value not in (None, default):
        notice = f"{spelling}: counts as {keyword.name} {default} under the {ruleset.name} rules"
    elif keyword.value is not None:
        value = keyword.value
    effects = (
        [] if rule.absent else rule.effects_with("", value, keyword.subject, keyword.condition)
    )
    return KeywordUse(
        keyword.name,
        spelling,
        frozenset(map(keyword_key, (keyword.name, *rule.aliases))),
        tuple(rule_of(effect, spelling) for effect in effects),
        -value.mean if keyword.is_roll else value.mean,
        notice,
    )


class Modifiers:
    """The values that the rules in force give to each field, kept apart until they are used.

    It never changes, and the same rules give the same object. So whatever follows from it can be
    cached, and most attacks find their rolls already worked out.
    """

    def __init__(self, rules: tuple[CompiledRule, ...] = ()) -> None:
        self.rules = rules
        self.values: dict[str, tuple[Any, ...]] = {}
        for rule in rules:
            for field, value in rule.changes:
                self.values[field] = (*self[field], value)
        if "ignore_penalties" in self or "ignore_hit_penalties" in self:
            for field in _PENALISED.keys() & self.values.keys():
                if kept := tuple(v for v in self.values.pop(field) if not self.ignores(field, v)):
                    self.values[field] = kept

    def taking(
        self, rules: Sequence[CompiledRule], known: dict[str, Any], matchup: Matchup
    ) -> "Modifiers":
        """These modifiers, with each rule whose condition holds."""
        held = rules and [r for r in rules if (r.changes or r.gap) and r.holds(known, matchup)]
        return _extended(self, *held) if held else self

    def ignores(self, field: str, value: Any) -> bool:
        """Whether this change is a penalty that the attacker disregards."""
        kind = _PENALISED.get(field)
        if not any(kind in kinds for kinds in self["ignore_penalties"]) and not (
            kind in ("hit", "skill") and "ignore_hit_penalties" in self
        ):
            return False
        signed = field.endswith("_modifier")
        return not signed or bool((value.mean if isinstance(value, Dice) else value) < 0)

    def __contains__(self, field: str) -> bool:
        return field in self.values

    def __getitem__(self, field: str) -> tuple[Any, ...]:
        return self.values.get(field, ())

    def total(self, field: str) -> int:
        """Modifiers add up."""
        return sum(self.values.get(field, ()))

    def best(self, field: str) -> int:
        """Of several rolls needed only the lowest counts; 7 if there is none."""
        return int(min(self.values.get(field, (7,))))

    def dice(self, field: str) -> Dice:
        """Bonuses of dice add up."""
        total: Dice = reduce(Dice.plus, self.values.get(field, _NO_DICE))
        return total

    def widest(self, field: str, order: tuple[str, ...]) -> str:
        """Of several permissions to re-roll, the one that comes last in `order`."""
        if field not in self.values:
            return order[0]
        return max(
            (word for word in order if word in self.values[field]),
            key=order.index,
            default=order[0],
        )

    def faces(self, field: str) -> list[int]:
        """The faces that any re-roll policy lists by number."""
        return [face for each in self[field] if isinstance(each, tuple) for face in each]


_NO_MODIFIERS = Modifiers()


@lru_cache(maxsize=4096)
def _extended(earlier: Modifiers, *rules: CompiledRule) -> Modifiers:
    return Modifiers(earlier.rules + rules)


def settle(
    ruleset: Ruleset, rules: list[CompiledRule], known: dict[str, Any], matchup: Matchup
) -> tuple[Modifiers, list[CompiledRule], tuple[KeywordUse, ...]]:
    """Apply the rules that do not compare final numbers or look at a group, rank by rank.

    Returns their modifiers, the rules left over, and the weapon's keywords. `known` gains the
    facts that the rules decide.
    """
    ranks: list[list[CompiledRule]] = [[], [], [], [], []]
    given, by_keyword, by_stealth, by_cover, late = ranks
    for rule in rules:
        ranks[conditions.NUMBERS if rule.by_group else rule.rank].append(rule)
    modifiers = _NO_MODIFIERS.taking(given, known, matchup)
    uses, known["weapon"] = _keyword_uses(ruleset, matchup.weapon.keywords, modifiers)
    for use in without_duplicates(uses, known):
        for rule in use.rules:
            rank = max(rule.rank, conditions.KEYWORDS)
            ranks[conditions.NUMBERS if rule.by_group else rank].append(rule)
    modifiers = modifiers.taking(by_keyword, known, matchup)
    known["psychic"], known["stealth"] = "psychic" in modifiers, "stealth" in modifiers
    modifiers = modifiers.taking(by_stealth, known, matchup)
    covered = matchup.situation.cover or "cover" in modifiers
    known["cover"] = covered and "ignores_cover" not in modifiers
    return modifiers.taking(by_cover, known, matchup), late, uses


@lru_cache(maxsize=4096)
def _keyword_uses(
    ruleset: Ruleset, own: tuple[str, ...], modifiers: Modifiers
) -> tuple[tuple[KeywordUse, ...], frozenset[str]]:
    """A weapon's keywords and those granted, and their names as conditions compare them."""
    with in_field("keywords"):
        uses = tuple(keyword_use(ruleset, text) for text in chain(own, *modifiers["keywords"]))
    return uses, frozenset().union(*(use.keys for use in uses))


def without_duplicates(uses: Iterable[KeywordUse], known: dict[str, Any]) -> Iterable[KeywordUse]:
    """Keywords of one name never add up: the largest that can trigger is the one used."""

    def merit(use: KeywordUse) -> tuple[bool, float]:
        given = ([t for t in rule.terms if t.rank == conditions.GIVEN] for rule in use.rules)
        return any(all(term.holds(known) for term in terms) for terms in given), use.size

    best: dict[str, KeywordUse] = {}
    for use in uses:
        if use.name not in best or merit(use) > merit(best[use.name]):
            best[use.name] = use
    return best.values()
