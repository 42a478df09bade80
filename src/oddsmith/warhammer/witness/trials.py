"""One attack resolved in many trials at once. Fed the same dice, it agrees with `literal`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.warhammer.compile.batch import FACES, MORTAL
from oddsmith.warhammer.witness import throws
from oddsmith.warhammer.witness.casualties import Blows, Units
from oddsmith.warhammer.witness.plan import SAVES, Count, Facing, Plan, Position
from oddsmith.warhammer.witness.rows import distinct, each, split
from oddsmith.warhammer.witness.streams import Streams


class Trials:
    """An attack in progress, in each of the trials that some streams hold."""

    def __init__(self, plan: Plan, streams: Streams) -> None:
        def zeros() -> Array:
            return np.zeros(streams.size, np.int32)

        self.plan, self.streams, self.units = plan, streams, Units(plan.target, streams.size)
        self.tally: dict[Count, Array] = defaultdict(zeros)
        """For each batch: its four stages, and how many of each kind of wound it made."""
        self._waiting: dict[Count, Array] = defaultdict(zeros)
        self._attacks_left = zeros()
        self._sizes = np.array([[pool.wounds] for pool in plan.target.pools], np.int32)
        self._totals = np.array(plan.target.totals, np.int32)[:, None]

    def play(self) -> "Trials":
        """Fire every batch, and then land the wounds held back."""
        held, everyone = [], np.arange(self.streams.size)
        for number in range(len(self.plan.salvos)):
            gone = np.where(self.units.lost == self._totals, self._totals, 0)
            states, which = distinct(list(gone))
            facings = [self.plan.facing(number, lost) for lost in states]
            unlike = list(dict.fromkeys(facings))
            labels = np.array([unlike.index(facing) for facing in facings])[which]
            for label, rows in split(everyone, labels):
                self._fire(unlike[label], rows)
                held += [(unlike[label], kind, rows) for kind in unlike[label].held]
        for facing, kind, rows in held:
            self._one_at_a_time(facing, kind, rows)
        return self

    def _fire(self, facing: Facing, rows: Array) -> None:
        batch, number, streams = facing.batch, facing.number, self.streams
        attacks = throws.attacks(streams, number, batch.volleys, rows)
        self.tally[number, "attacks"][rows] = self._attacks_left[rows] = attacks
        if facing.one_by_one:
            for at in each(attacks):
                self._throw(facing, 0, rows[at], np.ones_like(at))
                self._land(facing, rows[at])
                self._attacks_left[rows[at]] -= 1
            return
        strength = streams.total((number, "strength"), rows, batch.strength) - batch.strength.min
        alike = np.array([batch.chains.index(chain) for chain in batch.chains])
        for chain, at in split(np.arange(len(rows)), alike[strength]):
            self._throw(facing, chain, rows[at], attacks[at])
        self._land(facing, rows)

    def _throw(self, facing: Facing, chain: int, rows: Array, dice: Array) -> None:
        found = throws.through(self.streams, facing.number, facing.batch.chains[chain], rows, dice)
        for name, count in found.items():
            self.tally[facing.number, name][rows] += count
            if name in facing.now or name in facing.held:
                self._waiting[facing.number, name][rows] += count

    def _land(self, facing: Facing, rows: Array) -> None:
        for kind in facing.now:
            if (facing.number, kind) in self._waiting:
                resolve = self._saves if facing.declares(kind) else self._one_at_a_time
                resolve(facing, kind, rows)

    def _legal(self, facing: Facing, kind: str, rows: Array) -> tuple[list[list[Any]], Array]:
        """The options in each way that the unit can stand, and which way it stands in each row."""
        lost, pools = self.units.lost[:, rows], len(self._sizes)
        lost = np.where(lost == self._totals, lost, lost % self._sizes)
        ways, which = distinct([*lost, *self.units.marked[:, rows]])
        return [facing.legal(kind, tuple(w[:pools]), tuple(w[pools:])) for w in ways], which

    def _choose(self, facing: Facing, kind: str, rows: Array) -> tuple[list[Any], Array]:
        """Some orders or pools (-1 for nobody), and the one that the defender takes in each row."""
        legal, which = self._legal(facing, kind, rows)
        choices = [options[0] if options else -1 for options in legal]
        undecided = np.array([len(options) > 1 for options in legal])[which]
        if undecided.any():
            positions, own = self._positions(rows[undecided])
            which[undecided] = len(choices) + own
            choices += [facing.best(kind, position) for position in positions]
        return choices, which

    def _positions(self, rows: Array) -> tuple[list[Position], Array]:
        units, pools = self.units, len(self._sizes)
        used = list(units.used)
        waiting = [count for count, left in self._waiting.items() if left.any()]
        columns = [*units.lost, *units.marked, *units.used.values()]
        columns += [*(self._waiting[count] for count in waiting), self._attacks_left]
        lines, which = distinct([column[rows] for column in columns])
        positions = []
        for *line, attacks_left in lines:
            lost, marked, counts = line[:pools], line[pools : 2 * pools], line[2 * pools :]
            spent = dict(zip(used, counts, strict=False))
            coming = dict(zip(waiting, counts[len(used) :], strict=True))
            positions.append(Position(tuple(lost), tuple(marked), spent, coming, attacks_left))
        return positions, which

    def _one_at_a_time(self, facing: Facing, kind: str, rows: Array) -> None:
        """Each wound is allocated, then saved if it can be."""

        def pick(rows: Array) -> Array:
            if not rows.size:
                return rows
            legal, which = self._legal(facing, kind, rows)
            return np.take([options[0] if options else -1 for options in legal], which)

        units, waiting = self.units, self._waiting[facing.number, kind]
        blows, needs = Blows(facing, units, self.streams, pick), np.array(facing.needs(kind))
        while (rows := rows[waiting[rows] > 0]).size:
            choices, which = self._choose(facing, kind, rows)
            pools = np.array(choices)[which]
            waiting[rows] = np.where(pools < 0, 0, waiting[rows] - 1)
            hit, pools = rows[pools >= 0], pools[pools >= 0]
            if facing.each_wound and not facing.batch.direct:
                units.marked[pools, hit] = units.lost[pools, hit] % self._sizes[pools, 0] == 0
            if kind in SAVES:
                failed = self._save_dice(facing, kind, hit, needs[pools]) < needs[pools]
                hit, pools = hit[failed], pools[failed]
            if kind != MORTAL and not facing.batch.direct:
                self.tally[facing.number, "unsaved"][hit] += 1
            blows.land(kind, hit, pools)

    def _save_dice(self, facing: Facing, kind: str, rows: Array, needs: Array) -> Array:
        dice, policy = self.streams.roll((facing.number, kind), rows), facing.batch.reroll_saves
        if policy != "none":
            again = dice == 1 if policy == "ones" else dice < needs
            dice[again] = self.streams.roll((facing.number, kind, "again"), rows[again])
        return dice

    def _saves(self, facing: Facing, kind: str, rows: Array) -> None:
        """An order is declared, and then every save is rolled."""
        waiting, sorting = self._waiting[facing.number, kind], self.plan.ruleset.save_order
        if not (rows := rows[waiting[rows] > 0]).size:
            return
        queue = _Queue(self.units, rows, *self._choose(facing, kind, rows))
        blows = Blows(facing, self.units, self.streams, queue.next_pools)
        number, waiting[rows] = waiting[rows], 0
        needs = np.array([*facing.needs(kind), 0])  # once nobody is left, no die fails
        lead = needs[queue.pools[rows]]

        def fail(rows: Array) -> None:
            self.tally[facing.number, "unsaved"][rows] += 1
            blows.land(kind, rows, queue.pools[rows])
            queue.advance(rows)

        if sorting in ("rolled", "leading"):
            for at in each(number):
                own, pools = rows[at], queue.pools[rows[at]]
                needed = lead[at] if sorting == "leading" else needs[pools]
                fail(own[(self._save_dice(facing, kind, own, needed) < needed) & (pools >= 0)])
            return
        # Sorted dice are held as a count of each face, so memory does not grow with their number.
        showing = np.zeros((7, len(rows)), np.int32)
        for at in each(number):
            dice = self._save_dice(facing, kind, rows[at], lead[at])
            showing.ravel()[dice * len(rows) + at] += 1
        for face in FACES if sorting == "ascending" else FACES[::-1]:
            at, done = np.flatnonzero(showing[face]), 0
            # When a die is saved, the same model saves the rest that show that face.
            while (at := at[face < needs[queue.pools[rows[at]]]]).size:
                fail(rows[at])
                done += 1
                at = at[showing[face][at] > done]


class _Queue:
    """Each trial's declared order, and how far along it the saves have got."""

    def __init__(
        self, units: Units, rows: Array, choices: Sequence[tuple[int, ...]], which: Array
    ) -> None:
        starts: dict[tuple[int, ...], int] = {}
        # The pool, and the number whose multiples of wounds lost mean it is used up.
        entries: list[tuple[int, int]] = []
        for order in dict.fromkeys(choices):
            starts[order], pools = len(entries), units.target.pools
            entries += [(e, 0) if e >= 0 else (~e, pools[~e].wounds) for e in order] + [(-1, 0)]
        self._lost, (self._pools, self._sizes) = units.lost, np.array(entries).T
        self._totals = np.array([*units.target.totals, -1])[self._pools]
        self._places = np.zeros(units.lost.shape[1], np.intp)
        self._places[rows] = np.array([starts[order] for order in choices])[which]
        self.pools = np.zeros_like(self._places)
        """The current pool of each trial; -1 once nobody is left."""
        self.advance(rows)

    def _next_places(self, rows: Array) -> Array:
        places, at = self._places[rows], np.arange(len(rows))
        while at.size:
            here = places[at]
            lost = self._lost[self._pools[here], rows[at]]
            gone = lost == self._totals[here]
            if self._sizes.any():
                gone |= (self._sizes[here] > 0) & (lost % np.maximum(self._sizes[here], 1) == 0)
            at = at[gone]
            places[at] += 1
        return places

    def next_pools(self, rows: Array) -> Array:
        """The pools that would be current if the present die were over."""
        return np.asarray(self._pools[self._next_places(rows)])

    def advance(self, rows: Array) -> None:
        """Pass over the entries that have no model left."""
        self._places[rows] = places = self._next_places(rows)
        self.pools[rows] = self._pools[places]
