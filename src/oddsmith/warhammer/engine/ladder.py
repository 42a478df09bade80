"""The response to saves sorted upwards when damage is fixed, for many starts and orders at once.

Each failure then moves the unit one *rung* along its route, so only the number of failures is
random. That depends on nothing but the save at each rung, and routes that agree on those share
one table. It is worked out as in `lines`, a run of equal saves at a time.
"""

from collections.abc import Sequence
from functools import cache, lru_cache, partial

import numpy as np

from oddsmith.dice.arithmetic import Arithmetic, Array
from oddsmith.warhammer.compile.allocation import Order, leading
from oddsmith.warhammer.compile.target import Target
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.blows import Blows
from oddsmith.warhammer.engine.lines import in_blocks
from oddsmith.warhammer.engine.states import Index, State

MOST_CELLS = 10_000_000
_FEW_PATTERNS = 4
_SHARED_DICE = 40

Pattern = bytes
"""The chance to fail the save at each rung of a route, in 36ths."""


class Ladders:
    """See `steps.Response`."""

    def __init__(
        self,
        routes: Sequence[tuple[State, Order]],
        ends: Index,
        most: int,
        below: Sequence[int],
        damage: Sequence[int],
        blows: Blows,
    ) -> None:
        """`below` is each pool's chance to fail a save, in 36ths; `damage`, what that costs it."""
        numbers = self.numbers = blows.numbers
        states, shares, onward = _rungs(routes, most, below, damage, blows.target)
        self._ends, places = ends, np.array(ends.places(states))
        if len(routes) == 1:
            self._places, patterns, kinds = places[None], {bytes(shares): 0}, [0]
        else:
            longest = min(most, sum(blows.target.totals), len(states) - 1)
            paths = _paths(np.array(onward), len(routes), longest + 1)
            self._places, patterns, width = places[paths], {}, paths.shape[1]
            joined = np.array(shares, np.uint8)[paths].tobytes()
            by_route = (joined[at : at + width] for at in range(0, len(joined), width))
            kinds = [patterns.setdefault(pattern, len(patterns)) for pattern in by_route]
        budget.check(numbers, (most + 1) * max(self._places.size, most))
        if len(patterns) > _FEW_PATTERNS or most > _SHARED_DICE or numbers.exact:
            tables = _tables(tuple(patterns), most, numbers)
        else:
            tables = _shared_tables(tuple(patterns), _SHARED_DICE, numbers)[..., : most + 1]
        self._tables, self._kinds = tables, kinds
        """[pattern, failures, dice]: the chance to end at `_places[route, failures]`."""

    def pull(self, values: Array) -> Array:
        columns = values.shape[1]
        cells = self._places.size * columns
        budget.check(self.numbers, cells, cells * self._tables.shape[2] // 4)
        return self._each_route(self._tables.swapaxes(1, 2), values.take(self._places, 0))

    def _each_route(self, tables: Array, arrays: Array) -> Array:
        """Each route's table times its own array."""
        if len(tables) in (1, len(arrays)):
            return self.numbers.matmul(tables, arrays)
        result = np.empty((len(arrays), tables.shape[1], arrays.shape[2]), arrays.dtype)
        for some in in_blocks(len(arrays), len(arrays) * tables[0].size):
            result[some] = self.numbers.matmul(tables[self._kinds[some]], arrays[some])
        return result

    def push(self, chances: Array, count: bool) -> Array:
        arriving = self._each_route(self._tables, chances)
        _, rungs, columns = arriving.shape
        shape = len(self._ends), rungs if count else 1, columns
        budget.check(self.numbers, shape[0] * rungs * columns)
        cells = self._places * rungs + np.arange(rungs) if count else self._places
        if columns > 1:
            cells = cells[..., None] * columns + np.arange(columns)
        result = self.numbers.zeros(shape)
        np.add.at(result.ravel(), cells.ravel(), arriving.ravel())
        return result


def _rungs(
    routes: Sequence[tuple[State, Order]],
    most: int,
    below: Sequence[int],
    damage: Sequence[int],
    target: Target,
) -> tuple[list[State], list[int], list[int]]:
    """Each rung within reach, the routes' first: its state, its chance to fail, and the next."""
    rungs, seen = list(routes), dict(zip(routes, range(len(routes)), strict=True))
    shares, onward, sizes = [], [], [pool.wounds for pool in target.pools]
    depth, deeper, passing_on = 0, len(rungs), any(pool.damage_to for pool in target.pools)
    for number, (state, order) in enumerate(rungs):  # which grows as they are found
        if number == deeper:
            depth, deeper = depth + 1, len(rungs)
        if not order or depth == most:
            shares.append(0)
            onward.append(number)
            continue
        saver = order[0] if order[0] >= 0 else ~order[0]
        pool = target.recipient(state, saver) if passing_on else saver
        lost, left = state[pool], sizes[pool] - state[pool] % sizes[pool]
        slain = damage[pool] >= left
        then = (*state[:pool], lost + (left if slain else damage[pool]), *state[pool + 1 :])
        rung = then, leading(order, then, target) if slain else order
        shares.append(below[saver])
        onward.append(seen.setdefault(rung, len(rungs)))
        if onward[-1] == len(rungs):
            rungs.append(rung)
    return [state for state, _ in rungs], shares, onward


def _paths(onward: Array, routes: int, length: int) -> Array:
    """[route, failures]: the rung, given where one failure leads from each. Found by doubling."""
    paths = np.arange(routes)[:, None]
    while paths.shape[1] < length:
        paths, onward = np.concatenate([paths, onward[paths]], 1), onward[onward]
    return paths[:, :length]


def _tables(patterns: tuple[Pattern, ...], most: int, numbers: Arithmetic) -> Array:
    """[pattern, failures, dice]"""
    shares = np.frombuffer(b"".join(patterns), np.uint8).reshape(len(patterns), -1)
    present = set(np.bincount(shares.ravel()).nonzero()[0].tolist())
    levels, rungs = sorted({36, *present}), shares.shape[1]
    level_at, dice = np.searchsorted(levels, shares), np.arange(most + 1)
    splits = cache(partial(numbers.binomials, most))
    run_at = (np.diff(level_at, prepend=level_at[:, :1]) != 0).cumsum(1)
    reached = np.ones((len(patterns), len(levels), most + 1), numbers.dtype)
    weights, halts = numbers.zeros(shares.shape), []
    rows, first = np.arange(len(patterns)), np.zeros(len(patterns), int)
    for run in range(run_at.max() + 1):
        if not (going := first < rungs).all():
            rows, first, reached = rows[going], first[going], reached[going]
        if not len(rows):
            break
        own, inside = level_at[rows, first], run_at[rows] == run
        failing = reached[np.arange(len(rows)), own] * (dice > first[:, None])
        weights[rows] += np.where(inside, failing[:, :rungs], 0)
        halted, end = reached[:, -1].copy(), first + inside.sum(1)
        reached *= dice >= end[:, None, None]
        for level in set(own[shares[rows, first] > 0].tolist()):
            at = (own == level).nonzero()[0]
            halted[at] -= numbers.matmul(failing[at], splits(levels[level], 36).T)
            crossed = reached[at, level]
            for higher in range(level + 1, len(levels)):
                split = splits(levels[level], levels[higher])
                reached[at, higher] = numbers.matmul(crossed, split.T)
        halts.append((rows, first, halted))
        first = np.where(shares[rows, first], end, rungs)  # a save that never fails ends the route
    # Inside a run, the failures are all the dice below its save. At its start, none more fails.
    columns = numbers.zeros((len(levels), rungs, most + 1))
    for share in present - {0}:
        columns[levels.index(share)] = splits(share, 36).T[:rungs]
    tables: Array = columns.reshape(-1, most + 1).take(level_at * rungs + dice[:rungs], 0)
    tables *= weights[..., None]
    for rows, first, halted in halts:
        tables[rows, first] = halted
    return tables


_shared_tables = lru_cache(maxsize=256)(_tables)
