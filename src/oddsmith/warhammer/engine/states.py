"""The unit's states, found by reachability, and sparse moves between them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from oddsmith.dice.arithmetic import Arithmetic, Array
from oddsmith.warhammer.engine import budget

State = tuple[int, ...]
"""The wounds lost by each pool, and last a number whose bits hold what else is remembered."""

TIE = 1e-12
_DENSE = 40_000


class Index(dict[Any, int]):
    """Numbers each state when it is first asked for."""

    def __missing__(self, state: Any) -> int:
        if len(self) >= budget.MAX_STATES:
            raise budget.too_large()
        budget.spend(budget.STATE)
        number = self[state] = len(self)
        return number

    def places(self, states: Iterable[Any]) -> list[int]:
        """The numbers of many states at once."""
        before = len(self)
        numbers = [self.setdefault(state, len(self)) for state in states]
        if len(self) > budget.MAX_STATES:
            raise budget.too_large()
        budget.spend(budget.STATE * (len(self) - before))
        return numbers

    @classmethod
    def of(cls, states: Sequence[Any]) -> "Index":
        """These distinct states, numbered in order."""
        return cls(zip(states, range(len(states)), strict=True))


class Moves:
    """A sparse matrix of the chances to go from each row to each column."""

    def __init__(
        self, edges: list[tuple[int, int, Any]], shape: tuple[int, int], numbers: Arithmetic
    ):
        self.edges, self.shape, self.numbers = edges, shape, numbers
        self._kept: dict[bool, list[tuple[Any, Array, Array]]] = {}

    def pull(self, values: Array) -> Array:
        """Each row's expectation of the columns' values."""
        return self._apply(values, forwards=False)

    def push(self, chances: Array) -> Array:
        """Where the rows' probability goes."""
        return self._apply(chances, forwards=True)

    def _apply(self, array: Array, forwards: bool) -> Array:
        flat = array.reshape(len(array), -1)
        if self.shape[0] * self.shape[1] <= _DENSE:
            result = self.numbers.matmul(self._dense.T if forwards else self._dense, flat)
        else:
            result = self.numbers.zeros((self.shape[forwards], flat.shape[1]))
            if forwards not in self._kept:
                self._kept[forwards] = self._layers(int(forwards))
            for targets, sources, chances in self._kept[forwards]:
                result[targets] += chances * flat[sources]
        return result.reshape(len(result), *array.shape[1:])

    @cached_property
    def _dense(self) -> Array:
        matrix = self.numbers.zeros(self.shape)
        for row, column, chance in self.edges:
            matrix[row, column] += chance
        return matrix

    def _layers(self, side: int) -> list[tuple[Any, Array, Array]]:
        """The edges in sets that each touch a target once, so that plain indexing can add them."""
        if not self.edges:
            return []
        columns = list(zip(*self.edges, strict=True))
        order = np.argsort(columns[side], kind="stable")
        targets, sources = np.array(columns[side])[order], np.array(columns[1 - side])[order]
        chances = self.numbers.array(columns[2])[order, None]
        firing = np.arange(len(targets)) - np.searchsorted(targets, targets)
        layers = [np.flatnonzero(firing == layer) for layer in range(firing.max() + 1)]
        return [
            (slice(None) if len(at) == self.shape[side] else targets[at], sources[at], chances[at])
            for at in layers
        ]


def lower(left: Array, right: Array, criteria: int) -> Array:
    """Where `left` comes first, comparing so many entries of the last axis in turn."""
    wins = None
    for criterion in reversed(range(criteria)):
        a, b = left[..., criterion], right[..., criterion]
        if left.dtype == object:
            less, tied = a < b, a == b
        else:
            gap, slack = b - a, TIE * np.abs(b)
            less, tied = gap > slack, gap >= -slack
        wins = less if wins is None else less | (tied & wins)
    return np.asarray(wins, bool)


class Options:
    """The defender's options in each of several states, as consecutive rows of an array."""

    def __init__(self, options: list[list[Any]]) -> None:
        self.options = options
        self.open = max(map(len, options), default=0) > 1

    @cached_property
    def _ranks(self) -> list[tuple[Any, Array]]:
        """For each place in a list of options, the states that have one there, and its rows."""
        counts = list(map(len, self.options))
        firsts, fewest = np.array([0, *accumulate(counts[:-1])]), min(counts)
        ranks: list[tuple[Any, Array]] = [(slice(None), firsts + rank) for rank in range(fewest)]
        sizes = np.array(counts)
        for rank in range(fewest, max(counts)):
            states = (sizes > rank).nonzero()[0]
            ranks.append((states, firsts[states] + rank))
        return ranks

    def best(self, values: Array, criteria: int) -> tuple[Array, Array | None]:
        """Each state's lowest row, entry by entry, and which it was. A tie keeps the earlier.

        With no criteria, each measure is minimised by itself, and the choices mean nothing.
        """
        if not self.open:
            return values, None
        (_, firsts), *later = self._ranks
        best = values.take(firsts, 0)
        chosen = np.zeros(best.shape[:-1], np.int16)
        for rank, (states, rows) in enumerate(later, 1):
            rival, holder = values.take(rows, 0), best[states]
            if not criteria:
                best[states] = np.minimum(holder, rival)
                continue
            wins, taken = lower(rival, holder, criteria), chosen[states]
            at = wins.ravel().nonzero()[0]
            holder.reshape(wins.size, -1)[at] = rival.reshape(wins.size, -1).take(at, 0)
            taken.ravel()[at] = rank
            if not isinstance(states, slice):  # then those were copies
                best[states], chosen[states] = holder, taken
        return best, chosen

    def spread(self, chances: Array, chosen: Array | None) -> Array:
        """Each state's probability, moved to the row of the option chosen."""
        if chosen is None:
            return chances
        spread = np.empty((sum(map(len, self.options)), *chances.shape[1:]), chances.dtype)
        for rank, (states, rows) in enumerate(self._ranks):
            spread[rows] = chances[states] * (chosen[states] == rank)[..., None]
        return spread
