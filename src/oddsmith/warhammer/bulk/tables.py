"""The response tables of one setting, shared among the batches that a unit cannot tell apart."""

from collections.abc import Hashable, Sequence
from math import prod

import numpy as np

from oddsmith.dice.arithmetic import DOUBLES, Array
from oddsmith.warhammer.bulk.offences import Kind
from oddsmith.warhammer.bulk.parts import Saves, harm_of, saves_of
from oddsmith.warhammer.bulk.responses import Response, Tail, end_values
from oddsmith.warhammer.compile.allocation import Preference
from oddsmith.warhammer.compile.batch import CRITICAL_SAVE, DEVASTATING, SAVE, Batch, Harm
from oddsmith.warhammer.engine.blows import Blows
from oddsmith.warhammer.engine.lines import powers
from oddsmith.warhammer.engine.lone import MOST_WOUNDS, Loss, one_blow
from oddsmith.warhammer.engine.program import Engine
from oddsmith.warhammer.engine.resolver import timing
from oddsmith.warhammer.engine.states import State
from oddsmith.warhammer.engine.steps import Declared
from oddsmith.warhammer.engine.walk import face_weights

_MOST_KEPT_CELLS = 10_000_000
_ONLY_SAVES = Kind((SAVE,), independent=True, direct=False)


class Tables:
    """Builds each table once, at the largest size yet asked for."""

    def __init__(self) -> None:
        self._tables: dict[Hashable, Array] = {}
        self._tails: dict[Hashable, Tail] = {}
        self._steps: dict[Hashable, tuple[Declared, list[State]]] = {}
        self._undecided: dict[Hashable, tuple[Declared, Array]] = {}
        self._cells = 0
        self._losses: dict[Hashable, Loss] = {}
        self._values: dict[Engine, Array] = {}

    def _likeness(self, kind: Kind, engine: Engine, batch: Batch) -> Hashable:
        """Equal for the batches whose blows do the same to this unit.

        Three damage and D6+2 are alike to a model of three wounds.
        """
        if not self._simple(kind, engine, batch):
            return engine, batch.after_save, batch.negates, harm_of(batch)
        harms = (batch.harm, batch.devastating_harm)[: 1 + (DEVASTATING in kind.counts)]
        return engine, *(
            self._loss(engine, batch, harm, pool.wounds)
            for by_pool in harms
            for harm, pool in zip(by_pool, engine.target.pools, strict=True)
        )

    def table(
        self, kind: Kind, engine: Engine, batch: Batch, preference: Preference, shape: list[int]
    ) -> Array:
        """[counts..., column], at least this large."""
        likeness = self._likeness(kind, engine, batch)
        key = (kind.counts, likeness, preference, saves_of(batch))
        table = self._tables.get(key)
        if table is not None:
            if all(map(int.__le__, shape, table.shape)):
                return table
            shape = list(map(max, shape, table.shape))
        sizes, target = dict(zip(kind.counts, shape, strict=True)), engine.target
        one_line = batch.needs == (7,) and target.totals[0] <= MOST_WOUNDS
        if one_line and self._simple(kind, engine, batch):
            table = self._of_one_pool(engine, batch, sizes)
        else:
            table = self._by_steps(kind, Response(engine, batch, preference), likeness, sizes)
        if self._cells > _MOST_KEPT_CELLS:
            self._tables, self._tails, self._steps, self._undecided = {}, {}, {}, {}
            self._cells = 0
        self._tables[key], self._cells = table, self._cells + table.size
        return table

    def _by_steps(
        self, kind: Kind, response: Response, likeness: Hashable, sizes: dict[str, int]
    ) -> Array:
        """The table from the single-attack engine's own steps."""
        resolver, batch = response.resolver, response.resolver.batch
        counts = resolver.now + resolver.held
        key = (likeness, resolver.preference, batch.precision, batch.after_save, batch.negates)
        # Devastating wounds meet no save, so every AP shares their step.
        tail = self._tails.setdefault(key, Tail()) if counts == [SAVE, DEVASTATING] else None
        one_roll = counts in ([SAVE], [SAVE, DEVASTATING]) and not resolver.each_wound
        alike = len(batch.needs) > 1 and len(set(batch.needs)) == 1
        if one_roll and alike and self._simple(kind, response.engine, batch):
            table = self._saving_alike(response, sizes, key, tail)
        else:
            table = response.table(sizes, tail)
        self._cells += tail.values.size if tail else 0
        return table

    def _saving_alike(
        self, response: Response, sizes: dict[str, int], key: Hashable, tail: Tail | None
    ) -> Array:
        """The table of pools that need the same save. Every AP shares the values by failures."""
        engine, resolver = response.engine, response.resolver
        batch, preference = resolver.batch, resolver.preference
        saves, last = sizes[SAVE], sizes.get(DEVASTATING, 1)
        kept = self._undecided.get(key)
        had = kept[1].shape[1:3] if kept else (0, 0)
        if not kept or had[0] < saves or had[1] < last:
            # With or without devastating wounds to follow, the saves do the same.
            own = (self._likeness(_ONLY_SAVES, engine, batch), preference, batch.precision)
            if own not in self._steps or self._steps[own][0].most + 1 < saves:
                self._steps[own] = Response(engine, without_saves(batch), preference).saves(saves)
            step, ends = self._steps[own]
            by_order = step.by_route(response.after(ends, tail, max(last, had[1])))
            kept = self._undecided[key] = step, by_order
            self._cells += by_order.size
        step, by_order = kept
        by_order = with_saves(by_order[:, :saves, :last], batch, ("order", SAVE))
        table = response.decided(step, by_order)
        return table.swapaxes(0, 1) if tail else table[:, 0]

    @staticmethod
    def _simple(kind: Kind, engine: Engine, batch: Batch) -> bool:
        """Whether every blow just wounds one model, with nothing to remember."""
        rules = engine.target.ruleset
        own = rules.devastating_is_mortal and not rules.devastating_spills and not kind.direct
        fits = kind.counts == (SAVE,) or (kind.counts == (DEVASTATING, SAVE) and own)
        return fits and Blows(batch, engine.target, DOUBLES).plain

    def _loss(self, engine: Engine, batch: Batch, harm: Harm, wounds: int) -> Loss:
        key = (batch.damage, batch.reroll_damage_up_to, harm)
        if (loss := self._losses.get((key, wounds))) is None:
            chances = Blows(batch, engine.target, DOUBLES).loss(harm)
            loss = self._losses[key, wounds] = (*chances[:wounds], round(sum(chances[wounds:]), 15))
        return loss

    def _of_one_pool(self, engine: Engine, batch: Batch, sizes: dict[str, int]) -> Array:
        """The table by failed saves. With no choice to make, it is the powers of two matrices."""
        [pool] = engine.target.pools
        size = pool.total + 1
        if engine not in self._values:
            self._values[engine] = end_values(engine, [(lost, 0) for lost in range(size)])
        now, held = timing(batch, engine.target.ruleset)
        values, counts = self._values[engine], now + held
        for count in reversed(counts):
            [harm] = batch.harm if count == SAVE else batch.devastating_harm
            move = one_blow(
                pool.wounds, pool.total, self._loss(engine, batch, harm, pool.wounds)
            ).copy()
            move[-1, -1] = 1
            starts = [pool.lost] if count == counts[0] else list(range(size))
            moved = powers(move, starts, sizes[count] - 1, DOUBLES)
            values = (moved.swapaxes(0, 1).reshape(-1, size) @ values).reshape(len(starts), -1)
        table = values.reshape(*(sizes[count] for count in counts), -1)
        return np.ascontiguousarray(table.transpose(*map(counts.index, sizes), len(counts)))


def without_saves(batch: Batch) -> Batch:
    """The same batch, if every save failed. If all need the same, `with_saves` undoes it."""
    never = (7,) * len(batch.needs)
    return batch._replace(needs=never, critical_needs=never, reroll_saves="none")


def with_saves(table: Array, batch: Batch | Saves, counts: Sequence[str]) -> Array:
    """A table by save dice from one by failed saves: against one save, failures are binomial."""
    for count, needs in ((SAVE, batch.needs[0]), (CRITICAL_SAVE, batch.critical_needs[0])):
        if count in counts and needs < 7:
            axis, fails = counts.index(count), face_weights(needs, batch.reroll_saves)[: needs - 1]
            chances = DOUBLES.binomials(table.shape[axis] - 1, sum(fails), 36)
            by_dice = table.reshape(-1, len(chances), prod(table.shape[axis + 1 :]))
            table = (chances @ by_dice).reshape(table.shape)
    return table
