"""Weapons and units, sorted into classes that the compiler cannot tell apart.

Each part of a batch has classes of its own, and one pair of each is compiled for them all.
"""

from collections.abc import Hashable, Iterable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from oddsmith.dice.arithmetic import DOUBLES, Array
from oddsmith.values import Value
from oddsmith.warhammer.bulk import parts
from oddsmith.warhammer.bulk.parts import PARTS, BatchPart, Lens
from oddsmith.warhammer.bulk.setting import Setting
from oddsmith.warhammer.compile import active_effects
from oddsmith.warhammer.compile.active_effects import CompiledRule, keyword_use, rule_of
from oddsmith.warhammer.compile.batch import Batch
from oddsmith.warhammer.compile.compiler import Tactic
from oddsmith.warhammer.compile.target import Target
from oddsmith.warhammer.engine.program import Engine
from oddsmith.warhammer.rules.conditions import Term, keyword_key
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.profiles import Unit, Weapon

_DENSE = 4_000_000
_WEAKENED = frozenset({"target_below_strength", "target_below_half"})


class Numbered(dict[Hashable, int]):
    """Numbers each thing when it is first asked for. `things` goes the other way."""

    def __init__(self) -> None:
        super().__init__()
        self.things: list[Any] = []

    def __missing__(self, thing: Hashable) -> int:
        self[thing] = len(self.things)
        self.things.append(thing)
        return len(self.things) - 1


def combinations(*columns: Array) -> tuple[Array, tuple[Array, ...]]:
    """The number of each entry's combination of these integers, and the combinations in order."""
    sizes = [int(column.max()) + 1 for column in columns]
    keys = columns[0].astype(np.int64)
    for column, size in zip(columns[1:], sizes[1:], strict=True):
        keys *= size
        keys += column
    if prod(sizes) <= _DENSE:
        present = np.zeros(prod(sizes), bool)
        present[keys] = True
        distinct = present.nonzero()[0]
        places: Array = np.empty(len(present), np.int32)
        places[distinct] = np.arange(len(distinct))
        numbers: Array = places[keys]
    else:
        distinct, numbers = np.unique(keys, return_inverse=True)
    return numbers.reshape(keys.shape), np.unravel_index(distinct, sizes)


class _Defender(NamedTuple):
    target: Target
    keywords: frozenset[str]
    rules: list[CompiledRule]
    group_rules: list[list[CompiledRule]]


class _Armed(NamedTuple):
    """The rules that some weapons bring, as one part sees them."""

    lens: Lens
    rules: tuple[Any, ...]


class Classes:
    """Compiles any weapons against a fixed list of units, under one setting."""

    def __init__(self, setting: Setting, units: Sequence[Unit]) -> None:
        self.setting, self.units = setting, units
        self.pieces = {part: Numbered() for part in PARTS}
        """The distinct values that each part has taken."""
        self.choices: set[str] = set()
        """The fields of `Tactic` for which some weapon so far has asked for the best."""
        situation, ruleset = setting.situation, setting.ruleset
        # A unit's own losses can put it below strength.
        self._settled = {k: on for k, on in situation.facts().items() if on or k not in _WEAKENED}
        if situation.distance is not None:
            del self._settled["half_range"]
        self._defenders = [self._defender(unit) for unit in units]
        shared = [*active_effects.standing_rules(ruleset)]
        shared += map(rule_of, (*setting.attack, *setting.defence))
        shared += [rule_of(s)._replace(changes=((parts.STAGE, True),)) for s in ruleset.stages]
        shared += [r for d in self._defenders for own in (d.rules, *d.group_rules) for r in own]
        self._shared = self._with_granted(dict.fromkeys(shared))
        self._by_models = _by_models(self._shared)
        self._engines: dict[int, Engine] = {}
        self._armed: dict[Hashable, dict[BatchPart, _Armed]] = {}
        self._lenses: dict[Hashable, Lens] = {}
        self._unit_numbers: dict[Hashable, Array] = {}
        self._unit_classes: dict[Lens, tuple[Array, list[int]]] = {}
        self._rows: dict[Hashable, Array] = {}

    def engine(self, unit: int) -> Engine:
        """The single-attack engine, aimed at one of the units."""
        if unit not in self._engines:
            self._engines[unit] = Engine(self.setting.against(self.units[unit]), DOUBLES)
        return self._engines[unit]

    def numbers(self, weapons: Sequence[Weapon], tactic: Tactic) -> dict[BatchPart, Array]:
        """[weapon, unit]: for each part, the place of its value among `pieces`."""
        rows: dict[BatchPart, list[Array]] = {part: [] for part in PARTS}
        for weapon in weapons:
            for part, armed in self._rules_of(weapon).items():
                rows[part].append(self._row(part, armed, weapon, tactic))
        return {part: np.array(own) for part, own in rows.items()}

    def _row(self, part: BatchPart, armed: _Armed, weapon: Weapon, tactic: Tactic) -> Array:
        key = (part.cut, tactic, armed, self._characteristics(weapon, armed.lens))
        if (row := self._rows.get(key)) is not None:
            return row
        classes, examples = self._classes_of_units(armed.lens)
        found = np.full(len(examples), -1, np.int32)
        # Against a unit that cannot trigger a keyword, the weapon is as it would be without it.
        for text in weapon.keywords if "weapon" not in armed.lens.facts else ():
            if text in armed.rules and (idle := self._idle(text)[examples]).any():
                others = tuple(other for other in weapon.keywords if other != text)
                plain = weapon.model_copy(update={"keywords": others})
                without = self._row(part, self._rules_of(plain)[part], plain, tactic)
                found[idle] = without[examples][idle]
        pieces, unknown = self.pieces[part], np.flatnonzero(found < 0).tolist()
        found[unknown] = [
            pieces[part.cut(self._compile(weapon, examples[at], tactic))] for at in unknown
        ]
        row = self._rows[key] = found[classes]
        return row

    def _idle(self, keyword: str) -> Array:
        """For each unit, whether its keywords rule out all that a weapon's keyword does."""
        if keyword not in self._unit_numbers:
            idle = self._unit_numbers[keyword] = np.ones(len(self.units), bool)
            for rule in self._of_keyword(keyword):
                tests = [self._holding(term) for term in rule.terms if term.subject == "target"]
                idle &= ~np.all(tests, 0)
        return self._unit_numbers[keyword]

    def _compile(self, weapon: Weapon, unit: int, tactic: Tactic) -> Batch:
        engine = self.engine(unit)
        view = engine.target.first_view
        compiled = engine.compiler.compile(weapon, view)
        if any(compiled.choices.values()):
            asked = {field: getattr(tactic, field) for field, b in compiled.choices.items() if b}
            self.choices |= asked.keys()
            compiled = engine.compiler.compile(weapon, view, Tactic(**asked))
        return compiled.batch

    def _live(self, rules: Iterable[CompiledRule]) -> list[CompiledRule]:
        """The rules that the situation does not rule out."""
        settled = self._settled
        return [
            rule
            for rule in rules
            if rule.changes and all(t.holds(settled) for t in rule.terms if t.subject in settled)
        ]

    def _stated(self, carrier: Value, effects: Sequence[Effect]) -> list[CompiledRule]:
        return self._live(map(rule_of, (carrier, *effects)))

    def _of_keyword(self, text: str) -> tuple[CompiledRule, ...]:
        """All of a keyword's rules, if any can apply."""
        rules = keyword_use(self.setting.ruleset, text).rules
        return rules if self._live(rules) else ()

    def _with_granted(self, rules: Iterable[CompiledRule]) -> list[CompiledRule]:
        live = self._live(rules)
        granted = [text for rule in live for text in dict(rule.changes).get("keywords", ())]
        return live + [rule for text in granted for rule in self._of_keyword(text)]

    def _defender(self, unit: Unit) -> _Defender:
        target = Target(unit, self.setting.ruleset)
        return _Defender(
            target,
            frozenset(map(keyword_key, target.first_view.keywords)),
            self._stated(unit, unit.effects),
            [self._stated(group, group.effects) for group in unit.groups],
        )

    def _rules_of(self, weapon: Weapon) -> dict[BatchPart, _Armed]:
        """For each part, its lens for this weapon, and the weapon's rules through that."""
        own = self._stated(weapon, weapon.effects)
        key = (weapon.keywords, weapon.mortal_per_model, *own)
        if key not in self._armed:
            keywords = {text: self._of_keyword(text) for text in weapon.keywords}
            brought = self._with_granted(own) + [r for rules in keywords.values() for r in rules]
            conditional = frozenset(rule for rule in brought if rule.terms)
            by_models = weapon.mortal_per_model or self._by_models or _by_models(brought)
            self._armed[key] = {}
            for part in PARTS:
                lens = self._lens(parts.bare_lens(part, by_models), conditional)
                seen = [
                    text
                    for text, rules in keywords.items()
                    if "weapon" in lens.facts or any(map(lens.sees, rules))
                ]
                self._armed[key][part] = _Armed(lens, (lens.of(own), *seen))
        return self._armed[key]

    def _lens(self, bare: Lens, rules: frozenset[CompiledRule]) -> Lens:
        key = (bare, rules)
        if key not in self._lenses:
            self._lenses[key] = parts.widened(bare, [*self._shared, *rules])
        return self._lenses[key]

    def _characteristics(self, weapon: Weapon, lens: Lens) -> Hashable:
        if weapon.mortal_on:
            return repr(weapon)
        stated = parts.reader(lens.facts)(weapon)
        known = self.setting.situation.distance is not None
        return stated, known and (weapon.range, weapon.melee), "named" in lens.facts and weapon.name

    def _classes_of_units(self, lens: Lens) -> tuple[Array, list[int]]:
        """Each unit's class, and one unit of each class."""
        if lens not in self._unit_classes:
            classes = self._profiles(lens)
            for term in lens.target_terms:
                classes, _ = combinations(classes, self._holding(term))
            self._unit_classes[lens] = classes, np.unique(classes, return_index=True)[1].tolist()
        return self._unit_classes[lens]

    def _holding(self, term: Term) -> Array:
        if term not in self._unit_numbers:
            held = [term.holds({"target": each.keywords}) for each in self._defenders]
            self._unit_numbers[term] = np.array(held, np.int8)
        return self._unit_numbers[term]

    def _profiles(self, lens: Lens) -> Array:
        """Each unit's class, keywords apart."""
        facts = lens.facts & {"models", "toughness", "pools", "save", *_WEAKENED}
        key = (facts, lens.changes)
        if key not in self._unit_numbers:
            numbered = Numbered()
            self._unit_numbers[key] = np.array(
                [numbered[_profile(each, lens)] for each in self._defenders]
            )
        return self._unit_numbers[key]


def _by_models(rules: Iterable[CompiledRule]) -> bool:
    return any(rule.touches({"attacks_per_five_models"}) for rule in rules)


def _profile(defender: _Defender, lens: Lens) -> Hashable:
    target, facts, pools = defender.target, lens.facts, []
    for pool in target.pools if "pools" in facts else ():
        leads, save = pool.character and pool.lost < pool.total, "save" in facts and pool.group.save
        pools.append((pool.line, leads, save, lens.of(defender.group_rules[pool.line])))
    toughness = "toughness" in facts and target.first_view.toughness
    weakened = not _WEAKENED.isdisjoint(facts) and target.unit.weakened
    return lens.of(defender.rules), "models" in facts and target.models, weakened, toughness, *pools
