"""The response to saves sorted upwards, for many starts and orders at once.

Under one order the unit's states form a line, made of *legs*: in each, one pool saves and one
takes the damage. The first die that a leg saves ends the batch, so all that matters about the
dice is how many lie below each roll needed, and all that matters about the damage is how many
failures each leg takes to cross. For every leg this module keeps

    reached[level, i, k]

the chance that exactly i failures lead to its start, given that k dice lie below that level's
roll, and counting only those dice. Crossing a leg convolves i with its length in failures.
Going up a level splits k binomially.
"""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from oddsmith.dice.arithmetic import Arithmetic, Array
from oddsmith.warhammer.compile.allocation import Order, leading
from oddsmith.warhammer.compile.target import Target
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.blows import Blows
from oddsmith.warhammer.engine.states import Index, State

Kind = tuple[int, int, int, int]
"""The pool that saves, the pool that is damaged, and its wounds lost before and after."""
_BLOCK = 30_000
_END: Kind = (-1, -1, 0, 1)


class Leg(NamedTuple):
    """One stretch of a line, linked to the rest of it."""

    kind: Kind
    track: int
    """Legs on one track run through the same states."""
    rest: "Leg | None"


class DamageLines:
    """The lines of one target, which every batch shares."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.kept: dict[Any, Any] = {}
        """The steps built on these lines that may be asked for again, the latest last."""
        self.tracks: list[tuple[State, State]] = []
        self._tracks: dict[tuple[State, State], int] = {}
        self._legs: dict[tuple[State, Order], Leg] = {}

    def line(self, state: State, order: Order) -> Leg:
        """The line from a state under an order. It ends with a leg of one state: the wipe."""
        if leg := self._legs.get((state, order)):
            return leg
        budget.spend(budget.STATE // 3)
        target, rest = self.target, leading(order, state, self.target)
        if rest:
            saver = max(rest[0], ~rest[0])
            pool = target.recipient(state, saver)
            lost, end, wounds = state[pool], target.totals[pool], target.pools[pool].wounds
            if rest[0] < 0 and pool == saver:
                end = lost + wounds - lost % wounds
            before, after = state[:pool], state[pool + 1 :]
            following = self.line((*before, end, *after), rest if pool != saver else rest[1:])
            leg = Leg((saver, pool, lost, end), self._track(before, after), following)
        else:
            leg = Leg(_END, self._track(state, ()), None)
        self._legs[state, order] = leg
        return leg

    def _track(self, before: State, after: State) -> int:
        number = self._tracks.setdefault((before, after), len(self.tracks))
        if number == len(self.tracks):
            self.tracks.append((before, after))
        return number


class _Stretch(NamedTuple):
    """What failed saves do along one kind of leg. Positions count from `base` wounds lost."""

    base: int
    start: int
    progress: Array
    """[failures, position]; nothing once the leg is crossed, nor for no failures."""
    positions: list[int]
    """Those that can be reached."""
    fewest: int
    crossing: Array
    """The chance to take `fewest`, `fewest + 1`, ... failures to cross."""


class _Depth(NamedTuple):
    """Every route's n-th leg. Routes whose legs so far are of the same kinds share a node."""

    routes: Any
    nodes: list[int]
    tracks: list[int]
    levels: list[int]
    starts: list[int]
    stops: Array
    """[node, k, position]: k dice lie below its level, and all fail, leaving the unit there."""
    offsets: Array
    halts: Array
    """[node, i - offset, n]: of n dice, i fail to reach the leg's start, and no more fail."""


def _stretches(kinds: set[Kind], most: int, blows: Blows) -> dict[Kind, _Stretch]:
    numbers = blows.numbers
    nowhere = numbers.zeros((most + 1, 1))
    found = {_END: _Stretch(0, 0, nowhere, [0], most + 1, nowhere[:0, 0])}
    for pool in {kind[1] for kind in kinds} - {-1}:
        mine = [kind for kind in kinds if kind[1] == pool]
        wounds = blows.target.pools[pool].wounds
        damage = [(dealt, p) for (dealt, _), p in blows.damage(blows.batch.harm[pool]).items()]
        starts = sorted({kind[2] for kind in mine})
        base, hardest = starts[0], min(max(damage)[0], wounds)
        size = min(max(kind[3] for kind in mine), starts[-1] + most * hardest + 1) - base
        budget.check(numbers, (size + len(starts) * most) * size, size**3 * most.bit_length() // 4)
        move = numbers.zeros((size + 1, size + 1))
        for position in range(size):
            left = min(wounds - (base + position) % wounds, size - position)
            for dealt, chance in damage:
                move[position, position + min(dealt, left)] += chance
        moved = powers(move, [start - base for start in starts], most, numbers)
        for kind in mine:
            progress, end = moved[:, starts.index(kind[2])], min(kind[3] - base, size)
            crossing = numbers.matmul(progress[:-1, :end], move[:end, end])
            possible = crossing.nonzero()[0].tolist() or [most]
            positions = np.nonzero(progress[:, :end].any(0))[0].tolist()
            inside = numbers.zeros((most + 1, size))
            inside[1:, :end] = progress[1:, :end]
            crossing = crossing[possible[0] : possible[-1] + 1]
            start = kind[2] - base
            found[kind] = _Stretch(base, start, inside, positions, possible[0] + 1, crossing)
    return found


def powers(move: Array, starts: list[int], most: int, numbers: Arithmetic) -> Array:
    """[j, start, position]: where j moves lead, by repeated doubling."""
    rows, wanted = len(starts), (most + 1) * len(starts)
    reached = numbers.zeros((wanted, len(move)))
    for row, start in enumerate(starts):
        reached[row, start] = 1
    while rows < wanted:
        more = min(rows, wanted - rows)
        reached[rows : rows + more] = numbers.matmul(reached[:more], move)
        rows += more
        if rows < wanted:
            move = numbers.matmul(move, move)
    return reached.reshape(most + 1, len(starts), -1)


def stacked(arrays: Sequence[Array], numbers: Arithmetic) -> Array:
    """Arrays of different shapes as one, padded with zeros."""
    stack = numbers.zeros((len(arrays), *map(max, zip(*(a.shape for a in arrays), strict=True))))
    for row, array in zip(stack, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return stack


def _one_each(arrays: Sequence[Array], numbers: Arithmetic) -> Array:
    """`stacked`, for many arrays of which few are distinct objects."""
    distinct = {id(array): array for array in arrays}
    stack = stacked(list(distinct.values()), numbers)
    if len(stack) == len(arrays):
        return stack
    place = dict(zip(distinct, range(len(distinct)), strict=True))
    return stack.take([place[id(array)] for array in arrays], 0)


def in_blocks(routes: int, cells: int) -> list[slice]:
    """The routes, so few at a time that their share of these cells fits the processor's cache."""
    step = max(1, _BLOCK * routes // cells)
    return [slice(first, first + step) for first in range(0, routes, step)]


def _by_value(values: list[int]) -> list[tuple[int, Any]]:
    """Each distinct value, with an index to the places that hold it."""
    if len(set(values)) == 1:
        return [(values[0], slice(None))]
    array = np.array(values)
    order = array.argsort(kind="stable")
    ranked = array[order]
    cuts = [0, *((ranked[1:] != ranked[:-1]).nonzero()[0] + 1).tolist(), len(values)]
    return [(values[order[first]], order[first:end]) for first, end in pairwise(cuts)]


@lru_cache(maxsize=64)
def _gaps(rows: int, columns: int) -> Array:
    """`[row, column]`: column minus row."""
    return np.arange(columns) - np.arange(rows)[:, None]


class LineResponse:
    """See `steps.Response`."""

    def __init__(
        self,
        legs: Sequence[Leg],
        ends: Index,
        most: int,
        below: Sequence[int],
        blows: Blows,
        lines: DamageLines,
    ) -> None:
        """`below` is each pool's chance to fail a save, in 36ths."""
        self.most, self.numbers, self._ends, self._count = most, blows.numbers, ends, len(legs)
        self._levels = sorted({*below, 36})
        budget.check(self.numbers, (most + 1) ** 2)
        self._binomials = [self.numbers.binomials(most, level, 36) for level in self._levels]
        level_of = [self._levels.index(share) for share in below] + [-1]  # the last is the end's
        kinds: set[Kind] = set()
        links: Collection[Leg] = legs
        while links:
            kinds.update([leg.kind for leg in links])
            links = {id(leg.rest): leg.rest for leg in links if leg.rest}.values()
        stretches = _stretches(kinds, most, blows)
        self._depths: list[_Depth] = []
        self._columns: dict[int, list[int]] = {}

        routes, parents = list(range(len(legs))), [0] * len(legs)
        reached = np.ones((1, len(self._levels), 1, most + 1), self.numbers.dtype)
        offsets = [0]
        while routes:
            index: dict[tuple[int, Kind], int] = {}
            pairs = zip(parents, legs, strict=True)
            nodes = [index.setdefault((p, leg.kind), len(index)) for p, leg in pairs]
            for track, kind in {(leg.track, leg.kind) for leg in legs}:
                self._register(lines.tracks[track], track, stretches[kind])
            own = [stretches[kind] for _, kind in index]
            levels = [level_of[kind[0]] for _, kind in index]
            cells = len(own) * reached[0].size
            budget.check(self.numbers, cells, cells * most)
            if len(reached) > 1 or len(own) > 1:
                reached = reached[[parent for parent, _ in index]]
            offsets = [offsets[parent] for parent, _ in index]
            shifts = np.array(offsets)
            stops, halts = self._ending_here(reached, shifts, levels, own)
            at = slice(None) if len(routes) == self._count else np.array(routes)
            starts, tracks = [stretch.start for stretch in own], [leg.track for leg in legs]
            self._depths.append(_Depth(at, nodes, tracks, levels, starts, stops, shifts, halts))

            onward = [node for node, s in enumerate(own) if offsets[node] + s.fewest <= most]
            if not onward:
                break
            renumbered = dict(zip(onward, range(len(onward)), strict=True))
            offsets = [offsets[node] + own[node].fewest for node in onward]
            reached = self._crossed(
                reached if len(onward) == len(own) else reached[onward],
                offsets,
                [levels[node] for node in onward],
                [own[node].crossing for node in onward],
            )
            kept = [place for place, node in enumerate(nodes) if node in renumbered]
            routes, parents = [routes[at] for at in kept], [renumbered[nodes[at]] for at in kept]
            legs = [rest for at in kept if (rest := legs[at].rest)]

    def _register(self, states: tuple[State, State], track: int, stretch: _Stretch) -> None:
        """Number the states that a leg can reach. Unreachable positions stay at -1."""
        before, after = states
        columns = self._columns.setdefault(track, [-1] * stretch.progress.shape[1])
        if new := [position for position in stretch.positions if columns[position] < 0]:
            found = [(*before, stretch.base + at, *after) if after else before for at in new]
            for position, place in zip(new, self._ends.places(found), strict=True):
                columns[position] = place

    def _ending_here(
        self, reached: Array, offsets: Array, levels: list[int], own: list[_Stretch]
    ) -> tuple[Array, Array]:
        """The `stops` and `halts` of one depth."""
        numbers, size = self.numbers, self.most + 1
        count, _, band, _ = reached.shape
        if max(levels) < 0:
            return numbers.zeros((count, size, 1)), reached[:, -1]
        if count == 1:
            progress, at_level = own[0].progress[None], reached[:, levels[0]]
        else:
            width = max(stretch.progress.shape[1] for stretch in own)
            budget.check(numbers, count * size * max(width, size if band > 1 else 0))
            progress = _one_each([stretch.progress for stretch in own], numbers)
            at_level = reached[np.arange(count), levels]
        inside = _gaps(band, size) - offsets[:, None, None]  # [node, i, k]: failures in this leg
        failing = at_level * (inside > 0)
        halts = reached[:, -1].copy()
        for level, at in _by_value(levels):
            if level >= 0:
                halts[at] -= self._along_dice(failing[at], self._binomials[level])
        node = np.arange(count)[:, None]
        if band == 1:
            return failing[:, 0, :, None] * progress[node, np.maximum(inside[:, 0], 0)], halts
        by_failures = numbers.zeros((count, size, size))
        by_failures[node[..., None], np.arange(size), np.maximum(inside, 0)] = failing
        return numbers.matmul(by_failures, progress), halts

    def _along_dice(self, array: Array, table: Array) -> Array:
        """The sum over k of `array[..., k] * table[n, k]`."""
        return self.numbers.matmul(array.reshape(-1, len(table)), table.T).reshape(array.shape)

    def _crossed(
        self, reached: Array, offsets: list[int], levels: list[int], crossings: list[Array]
    ) -> Array:
        """`reached` for the legs that follow these."""
        numbers, size = self.numbers, self.most + 1
        crossing = _one_each(crossings, numbers)
        band, spread = reached.shape[2], crossing.shape[1]
        wider = min(band + spread - 1, size - min(offsets))
        budget.check(numbers, len(reached) * len(self._levels) * wider * size)
        if spread == 1:
            moved = reached[:, :, :wider] * crossing[:, :, None, None]
        else:
            padded = numbers.zeros((len(crossing), spread + 1))
            padded[:, :spread] = crossing
            gaps = _gaps(band, wider).T
            convolution = padded[:, np.where((gaps >= 0) & (gaps < spread), gaps, spread)]
            moved = numbers.matmul(convolution[:, None], reached)
        enough = _gaps(wider, size) >= np.array(offsets)[:, None, None, None]
        moved *= enough
        for level, at in _by_value(levels):
            for higher in range(level + 1, len(self._levels)):
                splits = numbers.binomials(self.most, self._levels[level], self._levels[higher])
                moved[at, higher] = self._along_dice(moved[at, level], splits)
        return moved

    @cached_property
    def _endings(self) -> tuple[list[tuple[Array, Array]], Array]:
        """Each depth's chances by [node, dice, position] and its node for each route; and the
        states by [route, position], one depth after another. The last node is no leg at all."""
        numbers, parts, states = self.numbers, [], []
        for depth in self._depths:
            nodes, size, width = depth.stops.shape
            part = numbers.zeros((nodes + 1, size, width))
            for level, at in _by_value(depth.levels):
                if level >= 0:
                    part[:-1][at] = numbers.matmul(self._binomials[level], depth.stops[at])
            part[np.arange(nodes), :, depth.starts] += depth.halts.sum(1)
            node_of, own = np.full(self._count, nodes), np.zeros((self._count, width), int)
            node_of[depth.routes] = depth.nodes
            for track, at in _by_value(depth.tracks):
                rows = at if isinstance(depth.routes, slice) else depth.routes[at]
                own[rows, : len(self._columns[track])] = self._columns[track]
            parts.append((part, node_of))
            states.append(own)
        return parts, np.maximum(np.concatenate(states, 1), 0)

    def pull(self, values: Array) -> Array:
        (parts, states), numbers, columns = self._endings, self.numbers, values.shape[1]
        cells = states.size * (self.most + 1)
        budget.check(numbers, states.size * columns, cells * columns // 4)
        result = np.empty((self._count, self.most + 1, columns), values.dtype)
        for some in in_blocks(self._count, cells):
            table = np.concatenate([part.take(node_of[some], 0) for part, node_of in parts], 2)
            result[some] = numbers.matmul(table, values.take(states[some], 0))
        return result

    def push(self, chances: Array, count: bool) -> Array:
        numbers, size, columns = self.numbers, self.most + 1, chances.shape[2]
        budget.check(numbers, len(self._ends) * size * columns)
        # Two spare rows: a state for unreachable positions, and failures past the last die.
        result = numbers.zeros((len(self._ends) + 1, size + 1, columns))
        for depth in self._depths:
            arriving = chances[depth.routes]
            shared = len(depth.levels) < len(depth.nodes)
            nodes: Any = np.array(depth.nodes) if shared else slice(None)
            levels = [depth.levels[node] for node in depth.nodes]
            if max(levels) >= 0:
                below, stops = numbers.zeros(arriving.shape), depth.stops[nodes]
                for level, at in _by_value(levels):
                    if level >= 0:
                        below[at] = numbers.matmul(self._binomials[level].T, arriving[at])
                for track, at in _by_value(depth.tracks):
                    states = self._columns[track]
                    part = stops[at, :, : len(states)].transpose(1, 2, 0)
                    ended = numbers.matmul(part, below[at].transpose(1, 0, 2))
                    result[states, :size] += ended.transpose(1, 0, 2)
            halted = numbers.matmul(depth.halts[nodes], arriving)
            places = zip(depth.tracks, depth.nodes, strict=True)
            entries = np.array([self._columns[t][depth.starts[n]] for t, n in places])
            failures = np.minimum(depth.offsets[nodes, None] + np.arange(halted.shape[1]), size)
            rows = entries[:, None] * (size + 1) + failures
            cells = rows[..., None] * columns + np.arange(columns)
            np.add.at(result.reshape(-1), cells.reshape(-1), halted.reshape(-1))
        result = result[:-1, :size]
        return result if count else result.sum(1, keepdims=True)
