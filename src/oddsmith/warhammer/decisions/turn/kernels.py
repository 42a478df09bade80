"""One lot of a weapon against a target's tracks, as a matrix: sketched, or provably generous."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np

from oddsmith.dice.arithmetic import DOUBLES, Array
from oddsmith.errors import blaming
from oddsmith.warhammer.compile.active_effects import CompiledRule
from oddsmith.warhammer.compile.batch import CRITICAL_SAVE, DEVASTATING, MORTAL, SAVE, Batch
from oddsmith.warhammer.compile.compiler import Compiler
from oddsmith.warhammer.compile.salvo import gather
from oddsmith.warhammer.compile.target import Target, View
from oddsmith.warhammer.decisions.turn.arsenal import Arsenal, Line, Needs, has_singles
from oddsmith.warhammer.decisions.turn.outcomes import Victim
from oddsmith.warhammer.decisions.turn.tracks import Die, Tracks
from oddsmith.warhammer.engine.blows import Blows
from oddsmith.warhammer.engine.offence import offence_of
from oddsmith.warhammer.engine.resolver import timing
from oddsmith.warhammer.engine.search import tactics
from oddsmith.warhammer.engine.states import State
from oddsmith.warhammer.engine.walk import face_weights
from oddsmith.warhammer.rules.profiles import Weapon

_AS_IT_IS, _UNIFORM, _SPILLING = range(3)
"""Ever more generous ways to land dice. In the last, their order never matters."""


class Kernels(NamedTuple):
    """One line against one target."""

    first: Array
    """The sketch of its first lot, which has any single re-rolls."""
    further: Array
    generous: tuple[Array, ...]
    """Whatever one real lot does, in any place in any volley, one of these does at least that."""


class Tabulator:
    """Makes the kernels of one target."""

    def __init__(self, arsenal: Arsenal, victim: Victim, sketch: Tracks, generous: Tracks) -> None:
        self._arsenal, self._victim, self._target = arsenal, victim, victim.target
        self.sketch, self.generous = sketch, sketch if generous == sketch else generous
        self._views = self._every_view()
        self._made: dict[Hashable, Array] = {}

    def kernels(self, attacker: int, form: int) -> list[Kernels | None]:
        """For each line of a form; None if it cannot attack this target."""
        arsenal, victim = self._arsenal, self._victim
        lines = [arsenal.lines[line] for line in arsenal.lines_of(attacker, form)]
        weapons = [line.part(1) for line in lines]
        needs = victim.needs.join(arsenal.needs[attacker, form])
        scenario = victim.scenario(attacker, form, weapons)
        compilers = {s: Compiler(victim.seen_in(scenario, s)) for s in self._turning_points(needs)}
        # A smaller Blast is never the more generous, so only other changes make a new variant.
        telling = [(s, compilers[s]) for s in self._turning_points(needs._replace(fives=False))]
        with blaming(f"{arsenal.phase.attackers[attacker].name} against {victim.quarry.name}"):
            sketches = list(self._sketches(weapons, compilers))
            variants = [
                self._variants([weapon, *_lenders(lines, line)], telling) if sketch else {}
                for line, weapon, sketch in zip(lines, weapons, sketches, strict=True)
            ]
        # Wounds that are held back land among those of the unit's other weapons.
        batches = [batch for own in variants for batch in own]
        held = any(timing(batch, self._target.ruleset)[1] for batch in batches)
        level = self._level(batches) if held else _AS_IT_IS
        return [
            Kernels(*sketch, tuple(self._bounding(*each, level) for each in own.items()))
            if sketch
            else None
            for sketch, own in zip(sketches, variants, strict=True)
        ]

    def _sketches(
        self, weapons: Sequence[Weapon], compilers: Mapping[State, Compiler]
    ) -> Iterator[tuple[Array, Array] | None]:
        """Each weapon's first lot and its further ones. The first takes the single re-rolls."""
        view, taken = self._target.first_view, frozenset[CompiledRule]()
        for weapon in weapons:
            fresh = compilers[self._victim.engine.start].compile(weapon, view, taken=taken)
            if not fresh.batch.volleys or (fresh.hazardous and not self._arsenal.phase.hazardous):
                yield None
                continue
            lots = []
            for spent in dict.fromkeys([taken, taken | fresh.singles]):
                seen = [
                    (s, c.compile(weapon, view, taken=spent).batch) for s, c in compilers.items()
                ]
                lots.append(self._sketched(seen))
            taken |= fresh.singles
            yield lots[0], lots[-1]

    def _turning_points(self, needs: Needs) -> list[State]:
        """The start, and each later state at which rules with these needs see a change."""
        if not (needs.fives or needs.models or needs.strength):
            return [self._victim.engine.start]
        found: dict[object, State] = {}
        for state in self._decline():
            found.setdefault(self._victim.sight(state, needs), state)
        return list(found.values())

    def _decline(self) -> Iterator[State]:
        """The states along the sketch, while the unit lives: a model at a time, unless alone."""
        state, models = list(self._victim.engine.start), self.sketch.guards + self.sketch.characters
        for model in models:
            for lost in [1] * model.wounds if len(models) == 1 else [model.wounds]:
                yield tuple(state)
                state[model.pool] += lost

    def _every_view(self) -> dict[View, Array]:
        """Each way that the unit can look, and the generous positions at which it may."""
        target, tracks = self._target, self.generous
        alive, views = target.alive(target.start), dict[View, Array]()
        gone = np.array(tracks.positions) == tracks.ends
        pools = [{model.pool for model in track} for track in (tracks.guards, tracks.characters)]
        for left in (c for n in range(len(alive), 0, -1) for c in combinations(alive, n)):
            emptied = [not own.intersection(left) for own in pools]
            if (rows := gone[:, emptied].all(1))[:-1].any():
                lost = [p.lost if i in left else p.total for i, p in enumerate(target.pools)]
                unit = target.with_losses(target.unit, lost) if left != alive else target.unit
                view = Target(unit, target.ruleset).first_view
                views[view] = views.get(view, rows) | rows
        return views

    def _variants(
        self, weapons: Sequence[Weapon], compilers: Sequence[tuple[State, Compiler]]
    ) -> dict[Batch, Array]:
        """Each batch that a lot can be, and the generous positions at which it may."""
        found: dict[Batch, Array] = {}
        tracks, victim = self.generous, self._victim
        smallest = sorted(model.wounds for model in tracks.guards + tracks.characters)
        for state, compiler in compilers:
            slain, lost = (int(each.sum()) for each in victim.engine.losses([state]))
            least = sum(smallest[:slain]) if len(smallest) > 1 else lost
            for salvo in tactics(gather(compiler, weapons)[0], everything=False):
                for view, seen in self._views.items():
                    batch, rows = salvo.batch(view), seen & (tracks.progress >= least)
                    for chain in batch.chains:
                        one = batch._replace(chains=(chain,))
                        found[one] = found.get(one, rows) | rows
        return found

    def _sketched(self, batches: Sequence[tuple[State, Batch]]) -> Array:
        """Each position's row, from the batch that is declared there."""
        start, tracks = sum(self._target.start), self.sketch
        kernel, last = np.empty(0), None
        for state, batch in batches:
            if batch != last:
                dice = tuple(self._sketched_die(batch, count) for count in self._counts(batch))
                own = self._kernel(tracks, batch, dice)
                rows = tracks.progress[:, None] >= sum(state) - start
                kernel, last = own if last is None else np.where(rows, own, kernel), batch
        return kernel

    def _bounding(self, batch: Batch, rows: Array, level: int) -> Array:
        dice = self._generous_dice(batch, max(level, self._level([batch])))
        kernel = self._kernel(self.generous, batch, dice)
        return kernel if rows.all() else np.where(rows[:, None], kernel, np.eye(len(kernel)))

    def _level(self, batches: Sequence[Batch]) -> int:
        """The least generous way in which these batches' dice can land in any order."""
        if self.generous.spills:
            return _SPILLING
        if sum(len(self._counts(batch)) for batch in batches) == 1:
            return _AS_IT_IS
        for level in (_AS_IT_IS, _UNIFORM):
            dice = {die for batch in batches for die in self._generous_dice(batch, level)}
            pairs = combinations([self._die(self.generous, die) for die in dice], 2)
            if all(abs(a @ b - b @ a).max() < 1e-14 for a, b in pairs):
                return level
        return _SPILLING

    def _counts(self, batch: Batch) -> list[str]:
        now, held = timing(batch, self._target.ruleset)
        return now + held

    def _damage(self, batch: Batch, count: str, pool: int, best: bool = False) -> Array:
        """The chance of 0, 1, 2, ... wounds, once any save has failed."""
        if count == MORTAL:
            return np.array([(7 - batch.mortal_fnp[pool]) / 6, (batch.mortal_fnp[pool] - 1) / 6])
        mortal = count == DEVASTATING and (
            self._target.ruleset.devastating_is_mortal or batch.direct
        )
        harm = (batch.devastating_harm if mortal else batch.harm)[pool]
        stages = [stage for own in batch.after_save for stage in own]
        if best and (stages or self._overflows):
            harm = harm._replace(fnp=7)

        def chances(reroll: bool) -> Array:
            rolls = Blows(batch, self._target, DOUBLES).damage(harm, reroll)
            return np.bincount([dealt for dealt, _ in rolls], list(rolls.values()))

        def make() -> Array:
            if not best:
                return chances(False)
            each = _envelope([chances(False), chances(bool(batch.single_damage_rerolls))])
            dice = prod(1 + stage.adds.max for stage in stages)
            return np.polynomial.polynomial.polypow(each, dice, dice) if dice > 1 else each

        rerolls = (batch.reroll_damage_up_to, batch.single_damage_rerolls)
        return self._once((batch.damage, rerolls, harm, best, tuple(stages)), make)

    @property
    def _overflows(self) -> bool:
        """Whether one die can harm several models."""
        rules = self._target.ruleset
        late = any(stage.after == "save" for stage in rules.stages)
        return rules.damage_spills or rules.devastating_spills or late

    def _sketched_die(self, batch: Batch, count: str) -> Die:
        wounds = (
            _saved(self._damage(batch, count, pool), needs, batch.reroll_saves)
            for pool, needs in enumerate(_needs(batch, count))
        )
        return Die(
            tuple(wounds), self._is_precise(batch, count), self._target.ruleset.damage_spills
        )

    def _generous_dice(self, batch: Batch, level: int) -> tuple[Die, ...]:
        return tuple(self._generous_die(batch, count, level) for count in self._counts(batch))

    def _generous_die(self, batch: Batch, count: str, level: int) -> Die:
        """Each track takes the worst save and the most damage of its models.

        Sorted saves favour the attacker only when a later model saves worse than an earlier one.
        So each track also takes the saves of the one after it, and the dice count as unsorted.
        """
        tracks, needs, order = self.generous, _needs(batch, count), self._target.ruleset.save_order
        precise = self._is_precise(batch, count) and tracks.grid
        first, second = (
            {model.pool for model in track}
            for track in (tracks.guards, tracks.characters)[:: -1 if precise else 1]
        )
        every = first | second
        savers = {"rolled": (first, second), "ascending": (every, second)}.get(
            order, (every, every)
        )
        reroll = batch.reroll_saves if len({needs[pool] for pool in every}) == 1 else "none"
        wounds: list[tuple[float, ...]] = [()] * len(needs)
        for pools, saving in zip((first, second), savers, strict=True):
            if not pools:
                continue
            alike, saving = (every, every) if level else (pools, saving)
            damage = _envelope([self._damage(batch, count, pool, best=True) for pool in alike])
            if level == _SPILLING and not self._overflows:
                most = max(model.wounds for model in tracks.guards + tracks.characters)
                damage = np.append(damage[:most], damage[most:].sum())
            for pool in pools:
                wounds[pool] = _saved(damage, max(needs[each] for each in saving), reroll)
        return Die(tuple(wounds), precise, level == _SPILLING)

    def _is_precise(self, batch: Batch, count: str) -> bool:
        each_wound = self._target.ruleset.allocation == "each-wound"
        return bool(batch.precision) and (count != MORTAL or each_wound)

    def _die(self, tracks: Tracks, die: Die) -> Array:
        return self._once((tracks is self.sketch, die), lambda: tracks.matrix(die))

    def _kernel(self, tracks: Tracks, batch: Batch, dice: tuple[Die, ...]) -> Array:
        def make() -> Array:
            odds = offence_of(batch, self._counts(batch), DOUBLES).odds
            return _landed(odds, [self._die(tracks, die) for die in dice])

        return self._once(
            (tracks is self.sketch, batch.volleys, batch.chains, batch.strength, dice), make
        )

    def _once(self, key: Hashable, make: Callable[[], Array]) -> Array:
        if (found := self._made.get(key)) is None:
            found = self._made[key] = make()
        return found


def _lenders(lines: Sequence[Line], line: Line) -> list[Weapon]:
    """No copies of the other weapons with single re-rolls, which identical attacks would pool."""
    return [o.weapon.replace(count=0) for o in lines if o is not line and has_singles(o.weapon)]


def _needs(batch: Batch, count: str) -> tuple[int, ...]:
    unsaved = (7,) * len(batch.needs)
    return {SAVE: batch.needs, CRITICAL_SAVE: batch.critical_needs}.get(count, unsaved)


def _saved(damage: Array, needs: int, reroll: str) -> tuple[float, ...]:
    """The wounds of a die that a save may yet stop."""
    fails = sum(face_weights(needs, reroll)[: needs - 1]) / 36
    none, *some = (fails * damage).tolist()
    return (none + 1 - fails, *some)


def _envelope(damages: Sequence[Array]) -> Array:
    """The least damage that reaches every amount at least as often as each of these does."""
    if all(each is damages[0] for each in damages):
        return damages[0]
    tails = np.zeros(max(map(len, damages)) + 1)
    for damage in damages:
        tails[: len(damage)] = np.maximum(tails[: len(damage)], damage[::-1].cumsum()[::-1])
    return -np.diff(tails)


def _landed(joint: Array, dice: Sequence[Array]) -> Array:
    """The sum, over the counts, of their chance times each die's matrix to its count."""
    *earlier, last = dice
    powers = [np.eye(len(last))]
    if not earlier:
        total = joint[-1] * powers[0]
        for chance in joint[-2::-1].tolist():
            total = last @ total
            total.flat[:: len(last) + 1] += chance
        return np.asarray(total)
    for _ in range(joint.shape[-1] - 1):
        powers.append(powers[-1] @ last)
    stack = np.array(powers)

    def summed(part: Array, dice: Sequence[Array]) -> Array:
        if not dice:
            return np.tensordot(part, stack, 1)
        total = summed(part[-1], dice[1:])
        for fewer in part[-2::-1]:
            total = dice[0] @ total + summed(fewer, dice[1:])
        return total

    return summed(joint, earlier)
