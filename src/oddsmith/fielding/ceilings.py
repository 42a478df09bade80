"""Upper bounds on what weapons do to some targets, cheap enough to try on every loadout.

A *ceiling* is a distribution of wounds that is, at every total, at least as likely to reach it as
the weapons are, whatever was fired before and whatever the defender does. So the ceilings of an
attack's parts convolve to one for the whole. It is held as `[target, wounds]`; the chance that
is missing from a row is that of destroying the target.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from oddsmith.dice.arithmetic import DOUBLES, Array
from oddsmith.errors import InputError
from oddsmith.fielding.means import fingerprint
from oddsmith.warhammer.compile.active_effects import CompiledRule, rule_of, standing_rules
from oddsmith.warhammer.compile.batch import CRITICAL_SAVE, DEVASTATING, FACES, MORTAL, SAVE, Batch
from oddsmith.warhammer.compile.compiler import Compiler
from oddsmith.warhammer.compile.salvo import gather
from oddsmith.warhammer.compile.target import Target
from oddsmith.warhammer.engine import offence
from oddsmith.warhammer.engine.blows import Blows
from oddsmith.warhammer.engine.lines import powers
from oddsmith.warhammer.engine.search import tactics
from oddsmith.warhammer.engine.walk import face_weights
from oddsmith.warhammer.rules.conditions import STRENGTH_FACTS, keyword_key
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.profiles import OneOf, Weapon
from oddsmith.warhammer.rules.scenario import Scenario

_VARYING = {"half_range", "damaged", *STRENGTH_FACTS}
_MOST_WOUNDS = 160
"""Beyond so many wounds, a target counts as destroyed."""


class Ceilings:
    """The ceilings of one attacker's weapons."""

    def __init__(self, scenarios: Sequence[Scenario], like: "Ceilings | None" = None) -> None:
        """A scenario for each target, without weapons. `like` has the same targets and rules."""
        self._rows: dict[tuple[int, Batch, int], Array] = like._rows if like else {}
        self._compilers = [Compiler(scenario) for scenario in scenarios]
        self._wounds = [_wounds_left(each.target) for each in self._compilers]
        self._size = min(max(map(sum, self._wounds)), _MOST_WOUNDS)
        self.nothing = np.eye(1, self._size).repeat(len(scenarios), 0)
        self._batches: dict[object, list[set[Batch]]] = {}
        self._known: dict[tuple[object, int], Array] = {}

    def of(self, entries: Iterable[Weapon | OneOf], models: int = 1) -> Array:
        """For so many models that each attack with these."""
        parts = [
            _highest([self.of(option, models) for option in entry.one_of])
            if isinstance(entry, OneOf)
            else self._weapon(entry, models)
            for entry in entries
        ]
        return reduce(together, parts) if parts else self.nothing

    def may_hold(self, effect: Effect) -> bool:
        """Whether the situation and some target's keywords let an effect apply."""
        terms = rule_of(effect).terms if effect.when else ()
        return any(all(t.holds(own) for t in terms if t.subject in own) for own in self._facts)

    @cached_property
    def _facts(self) -> list[dict[str, Any]]:
        """What holds whoever attacks, for each view of each target."""
        found = []
        for compiler in self._compilers:
            facts = compiler.scenario.situation.facts()
            fixed = {key: facts[key] for key in facts.keys() - _VARYING}
            views = compiler.target.views()
            found += [fixed | {"target": frozenset(map(keyword_key, v.keywords))} for v in views]
        return found

    @cached_property
    def suits_anyone(self) -> bool:
        """Whether no rule of the game or of a target asks who is attacking, or a weapon's name."""
        rules, ruleset = list[CompiledRule](), self._compilers[0].ruleset
        for scenario in (each.scenario for each in self._compilers):
            rules += standing_rules(ruleset, scenario.situation)
            effects = [*scenario.attacker.effects, *scenario.target.effects]
            effects += [effect for group in scenario.target.groups for effect in group.effects]
            rules += map(rule_of, effects)
        custom = ruleset.stages or re.search("attacker|named", str(ruleset.keywords))
        return not (custom or any(map(asks_who, rules)))

    def shortfalls(self, by: str) -> Array:
        """[target, wounds]: the least that `wounds`, `slain` or `kill` then falls short of 1."""
        lost, rows = np.arange(self._size), []
        for wounds in self._wounds:
            slain = np.searchsorted(np.cumsum(wounds), lost, "right") / len(wounds)
            share = {
                "wounds": np.minimum(lost / sum(wounds), 1),
                "slain": slain,
                "kill": slain == 1,
            }
            rows.append(1.0 - share[by])
        return np.array(rows)

    def _weapon(self, weapon: Weapon, models: int) -> Array:
        if not (copies := models * weapon.count):
            return self.nothing
        nameless = self.suits_anyone and not weapon.effects
        key = fingerprint(weapon, "count", "name" if nameless else "")
        if (known := self._known.get((key, copies))) is None:
            known = self._known[key, copies] = np.zeros_like(self.nothing)
            try:
                if key not in self._batches:
                    self._batches[key] = [_batches(each, weapon) for each in self._compilers]
                for row, batches in enumerate(self._batches[key]):
                    own = _highest([self._batch(row, batch, copies) for batch in batches])
                    known[row, : len(own)] = own
            except InputError:
                known[:] = 0  # No bound at all: the engine will say what is wrong.
        return known

    def _batch(self, row: int, batch: Batch, copies: int) -> Array:
        if (known := self._rows.get(key := (row, batch, copies))) is None:
            known = self._rows[key] = _ceiling(batch, copies, self._compilers[row].target)
        return known


def asks_who(rule: CompiledRule) -> bool:
    """Whether a rule depends on the attacking unit's keywords, or on a weapon's name."""
    return bool(rule.predicates) or any(t.subject in ("attacker", "named") for t in rule.terms)


def together(one: Array, other: Array) -> Array:
    """The ceiling of two attacks."""
    return np.asarray((one[:, None] @ adding(other))[:, 0])


def adding(ceiling: Array) -> Array:
    """[..., before, after]: the matrices that add a ceiling's wounds to those lost already."""
    padded = np.concatenate([ceiling, np.zeros_like(ceiling[..., :1])], -1)
    return padded[..., _gaps(ceiling.shape[-1])]


@lru_cache(maxsize=64)
def _gaps(size: int) -> Array:
    return np.asarray(np.maximum(np.arange(size) - np.arange(size)[:, None], -1))


def _highest(ceilings: Sequence[Array] | Array) -> Array:
    """The lowest ceiling that covers each of these."""
    if len(ceilings) == 1:
        return np.asarray(ceilings[0])
    at_most = np.cumsum(ceilings, -1).min(0)
    at_most[..., 1:] -= at_most[..., :-1].copy()
    return np.asarray(at_most)


def _wounds_left(target: Target) -> list[int]:
    """Those of each living model, the fewest first."""
    found = []
    for pool in target.pools:
        whole, hurt = divmod(pool.total - pool.lost, pool.wounds)
        found += [pool.wounds] * whole + [hurt]
    return sorted(filter(None, found))


def _batches(compiler: Compiler, weapon: Weapon) -> set[Batch]:
    """One copy of a weapon under every tactic, against every view of the target."""
    [salvo] = gather(compiler, [weapon if weapon.count == 1 else weapon.replace(count=1)])
    return {each.batch(view) for each in tactics(salvo, True) for view in compiler.target.views()}


class _Blow(NamedTuple):
    """One die against one pool."""

    lands: float
    damage: tuple[tuple[int, float], ...]
    wounds: int
    """Those of a model. Damage beyond them is lost."""


def _ceiling(batch: Batch, copies: int, target: Target) -> Array:
    size = min(sum(target.totals) - sum(target.start), _MOST_WOUNDS)
    if any(batch.after_save):
        return np.zeros(size)
    counts = tuple(sorted(offence.outcomes(batch)))
    chances = offence.offence_of(_rolls(batch, copies), counts, DOUBLES).odds
    *others, last = (
        _runs(_blows(batch, count, target), dice, size)
        for count, dice in zip(counts, chances.shape, strict=True)
    )
    ceiling = chances @ last
    for runs in reversed(others):
        ceiling = np.tensordot(ceiling, adding(runs), 2)
    return np.asarray(ceiling)


def _rolls(batch: Batch, copies: int) -> Batch:
    """The batch of so many copies. A single re-roll is taken to reach every failure."""
    chains = tuple(
        tuple(
            roll._replace(single_rerolls=0, reroll=roll.reroll | set(FACES) - roll.passes)
            if roll.single_rerolls
            else roll
            for roll in chain
        )
        for chain in batch.chains
    )
    volleys = tuple(each._replace(copies=each.copies * copies) for each in batch.volleys)
    return batch._replace(volleys=volleys, chains=chains)


def _blows(batch: Batch, count: str, target: Target) -> frozenset[_Blow]:
    """What one die of a count does to each pool."""
    rules, blows, found = target.ruleset, Blows(batch, target, DOUBLES), set()
    devastating = count == DEVASTATING and (rules.devastating_is_mortal or batch.direct)
    spills = rules.devastating_spills if devastating else rules.damage_spills
    needs = max(batch.critical_needs if count == CRITICAL_SAVE else batch.needs)
    reroll = batch.reroll_saves if len({*batch.needs, *batch.critical_needs}) == 1 else "none"
    saved = count in (SAVE, CRITICAL_SAVE)
    lands = sum(face_weights(needs, reroll)[: needs - 1]) / 36 if saved else 1.0
    for place, pool in enumerate(target.pools):
        if count == MORTAL:
            found.add(_Blow((batch.mortal_fnp[place] - 1) / 6, ((1, 1.0),), 1))
            continue
        harm = (batch.devastating_harm if devastating else batch.harm)[place]
        for reroll_damage in {False, bool(batch.single_damage_rerolls)}:
            dealt = blows.damage(harm, reroll_damage, after_fnp=not spills)
            damage = tuple((wounds, chance) for (wounds, _), chance in dealt.items())
            found.add(_Blow(lands, damage, _MOST_WOUNDS if spills else pool.wounds))
    return frozenset(found)


@lru_cache(maxsize=512)
def _runs(blows: frozenset[_Blow], dice: int, size: int) -> Array:
    """[dice, wounds]: the ceiling of each number of dice, landing one after another."""
    if len(blows) > 1:
        each = [_runs(frozenset([blow]), 2, size)[1] for blow in blows]
        move, starts = adding(_highest(each)), 1
    else:
        # The first model hit may have lost any of its wounds. Positions count from its first.
        [(lands, damage, wounds)] = blows
        starts = wounds if wounds < size else 1
        before = np.arange(size + starts)
        move = (1 - lands) * np.eye(len(before), 2 * len(before))
        for dealt, chance in damage:
            after = before + np.minimum(dealt, np.minimum(wounds - before % wounds, size))
            move[before, after] += lands * chance
        move = move[:, : len(before)]
    reached = powers(move, list(range(starts)), dice - 1, DOUBLES)
    return _highest([reached[:, start, start : start + size] for start in range(starts)])
