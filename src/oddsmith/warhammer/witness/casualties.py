"""The defending unit in many trials at once, and what one wound in each does to it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.warhammer.compile.batch import MORTAL, Harm, Roll
from oddsmith.warhammer.compile.target import Target
from oddsmith.warhammer.witness.plan import FEEL_NO_PAIN, NEGATION, REROLL, Facing, Once
from oddsmith.warhammer.witness.rows import each, split
from oddsmith.warhammer.witness.streams import Streams
from oddsmith.warhammer.witness.throws import CRITICAL, PASSED, Throw

Pick = Callable[[Array], Array]
"""For each row, the pool whose model is next in line; -1 if none lives."""


class Units:
    """The unit in each trial. Arrays are [pool, trial]."""

    def __init__(self, target: Target, size: int) -> None:
        self.target = target
        self.lost = np.repeat(np.array(target.start, np.int32)[:, None], size, axis=1)
        self.marked = np.zeros(self.lost.shape, np.int8)
        self.used: dict[Once, Array] = defaultdict(lambda: np.zeros(size, np.int16))

    def wound(self, rows: Array, pool: int, wounds: Array) -> Array:
        """One model in each row loses wounds. Returns where it is slain."""
        lost, size = self.lost[pool][rows], self.target.pools[pool].wounds
        left = size - lost % size
        self.lost[pool][rows] = lost + np.minimum(wounds, left)
        if self.target.ruleset.allocation == "each-wound":
            self.marked[pool][rows[wounds > 0]] = 0
        return np.asarray(wounds >= left)

    def recipients(self, rows: Array, savers: Array) -> Array:
        """The pools that take the damage of these pools' failed saves."""
        pools = savers.copy()
        for saver, at in split(np.arange(len(rows)), savers):
            for other in reversed(self.target.pools[saver].damage_to):
                pools[at[self.lost[other][rows[at]] < self.target.totals[other]]] = other
        return pools


class Blows:
    """One batch's wounds that were not saved."""

    def __init__(self, facing: Facing, units: Units, streams: Streams, pick: Pick) -> None:
        self.facing, self.batch, self.rules = facing, facing.batch, facing.plan.ruleset
        self.units, self.streams, self.pick = units, streams, pick

    def land(self, kind: str, rows: Array, pools: Array) -> None:
        """Inflict one in each row, on a model of that row's pool."""
        batch = self.batch
        for pool, own in split(rows, pools):
            if kind == MORTAL:
                self._on_one_model(own, pool, np.ones(len(own), np.int64), batch.mortal_fnp[pool])
            elif self.facing.is_mortal(kind):
                harm = batch.devastating_harm[pool]
                if self.rules.devastating_spills and not batch.direct:
                    self._spill(own, pool, self._damage(own, harm), batch.mortal_fnp, self.pick)
                else:
                    self._on_one_model(own, pool, self._damage(own, harm), harm.fnp)
            elif (owner := batch.negates[pool]) is None:
                self._failed_save(own, pool, False)
            else:
                used = self.units.used[NEGATION, owner]
                for spent, part in split(own, used[own]):
                    used[part] = 1
                    self._failed_save(part, pool, not spent)

    def _failed_save(self, rows: Array, pool: int, negated: bool) -> None:
        stages, lost = self.batch.after_save[pool], self.units.lost
        if not stages:
            self._normal_damage(rows, pool, negated, True)
            return
        before = lost.sum(0)
        for going, feels in self._after_save(rows, stages, ()):
            savers, hurt = np.full(len(going), pool), lost[:, going].sum(0) != before[going]
            savers[hurt] = self.pick(going[hurt])
            for saver, own in split(going, savers):
                self._normal_damage(own, saver, negated, feels)

    def _after_save(
        self, rows: Array, stages: Sequence[Roll], skips: tuple[str, ...]
    ) -> Iterator[tuple[Array, bool]]:
        """Rows in which a die comes through these stages, and whether Feel No Pain applies."""
        if not rows.size:
            return
        if not stages:
            yield rows, FEEL_NO_PAIN not in skips
        elif stages[0].name in skips:
            yield from self._after_save(rows, stages[1:], skips)
        else:
            throw = Throw(self.streams, self.facing.number, stages[0])
            results, _ = throw.die(rows)
            criticals = rows[results == CRITICAL]
            yield from self._after_save(rows[results == PASSED], stages[1:], skips)
            yield from self._after_save(criticals, stages[1:], (*skips, throw.roll.skips))
            added = throw.bonus("adds", throw.roll.adds, criticals, np.ones_like(criticals))
            for at in each(added):
                yield from self._after_save(criticals[at], stages[1:], ())

    def _normal_damage(self, rows: Array, saver: int, negated: bool, feels: bool) -> None:
        units, harms, takers = self.units, self.batch.harm, [(saver, rows)]
        if units.target.pools[saver].damage_to:
            takers = split(rows, units.recipients(rows, np.full(len(rows), saver)))
        fnps = [harm.fnp for harm in harms] if feels else [7] * len(harms)
        for pool, own in takers:
            damage = self._damage(own, harms[pool]._replace(set_to=0) if negated else harms[pool])
            if self.rules.damage_spills:
                self._spill(own, pool, damage, fnps, lambda r: units.recipients(r, self.pick(r)))
            else:
                self._on_one_model(own, pool, damage, fnps[pool])

    def _roll_damage(self, rows: Array, may_use_single: bool) -> Array:
        batch, dice, streams = self.batch, self.batch.damage, self.streams
        if not dice.sides:
            return np.full(len(rows), dice.bonus)
        first, again = (self.facing.number, "damage"), (self.facing.number, "damage again")
        faces = np.stack([streams.roll(first, rows, sides) for sides in dice.sides])
        total: Array = faces.sum(0) + dice.bonus
        whole = total <= batch.reroll_damage_up_to
        if may_use_single and batch.single_damage_rerolls:
            used = self.units.used[REROLL, batch.slot]
            spend = ~whole & (used[rows] < batch.single_damage_rerolls)
            if self.rules.single_reroll_takes == "all-dice":
                spend &= total < dice.mean
                whole |= spend
            else:
                # The dice are listed largest first, so a tie goes to the largest.
                shortfalls = np.array(dice.sides)[:, None] + 1 - 2 * faces
                spend &= shortfalls.max(0) > 0
                for worst, at in split(np.flatnonzero(spend), shortfalls.argmax(0)[spend]):
                    total[at] += streams.roll(again, rows[at], dice.sides[worst]) - faces[worst, at]
            used[rows[spend]] += 1
        total[whole] = streams.total(again, rows[whole], dice)
        return total

    def _damage(self, rows: Array, harm: Harm) -> Array:
        """Damage after its modifiers. It is kept in halves until it is rounded up."""
        rolled = self._roll_damage(rows, harm.set_to is None)
        bonus = self.streams.total((self.facing.number, "damage bonus"), rows, harm.bonus)
        if harm.set_to == 0 and self.rules.zero_damage_is_final:
            return np.zeros_like(rolled)
        halves = 2 * rolled
        for step in self.rules.damage_order:
            match step:
                case "set" if harm.set_to is not None:
                    halves[:] = 2 * harm.set_to
                case "multiply":
                    halves *= harm.multiplier
                case "add":
                    halves += 2 * bonus
                case "divide" if harm.halve:
                    halves >>= 1
                case "subtract":
                    halves -= 2 * harm.reduction
        least = rolled > 0 if harm.set_to is None else harm.set_to > 0
        return np.asarray(np.maximum((halves + 1) >> 1, least))

    def _on_one_model(self, rows: Array, pool: int, damage: Array, fnp: int) -> Array:
        """Returns where the model is slain."""
        wounds = damage
        if fnp < 7:
            wounds, purpose = np.zeros_like(damage), (self.facing.number, FEEL_NO_PAIN)
            for at in each(damage):
                wounds[at] += self.streams.roll(purpose, rows[at]) < fnp
        return self.units.wound(rows, pool, wounds)

    def _spill(
        self, rows: Array, pool: int, damage: Array, fnps: Sequence[int], pick: Pick
    ) -> None:
        pools = np.full(len(rows), pool)
        for places in each(damage):
            for hit, at in split(places, pools[places]):
                slain = at[self._on_one_model(rows[at], hit, np.ones_like(at), fnps[hit])]
                pools[slain] = pick(rows[slain])
