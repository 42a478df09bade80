"""Sorted saves in the commonest case: one line of models, and fixed damage."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from oddsmith.dice.arithmetic import Arithmetic, Array
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.blows import Blows
from oddsmith.warhammer.engine.lines import Leg
from oddsmith.warhammer.engine.states import Index, State

_SHARED = 63
"""Up to so many dice, a table serves every unit whose legs are as long and save alike."""


class Ladder:
    """The response along one line when damage is fixed, which is the commonest question.

    Only the save dice are random, so it is one table over dice and failures.
    """

    def __init__(
        self,
        start: State,
        leg: Leg,
        ends: Index,
        most: int,
        below: Sequence[int],
        damage: Sequence[int],
        blows: Blows,
    ) -> None:
        """`below` is each pool's chance to fail a save, in 36ths; `damage`, what that costs it."""
        numbers = self.numbers = blows.numbers
        self._ends = ends
        budget.check(numbers, (most + 1) ** 2)
        state, places, legs = list(start), [ends[start]], []
        while leg.rest and len(places) <= most:
            saver, pool, lost, end = leg.kind
            wounds, dealt, first = blows.target.pools[pool].wounds, damage[pool], len(places)
            while lost < end and len(places) <= most:
                state[pool] = lost = min(lost + dealt, lost + wounds - lost % wounds)
                places.append(ends[tuple(state)])
            legs.append((len(places) - first, below[saver]))
            leg = leg.rest
        if most > _SHARED or numbers.exact:
            self._table = _table(tuple(legs), most, numbers)
        else:
            self._table = _shared_table(tuple(legs), _SHARED, numbers)[: most + 1]
        self._places = np.array(places)

    def pull(self, values: Array) -> Array:
        return self.numbers.matmul(self._table, values[self._places])[None]

    def push(self, chances: Array, count: bool) -> Array:
        arriving = self.numbers.matmul(self._table.T, chances[0])
        rungs = len(arriving)
        budget.check(self.numbers, len(self._ends) * arriving.size)
        result = self.numbers.zeros((len(self._ends), rungs if count else 1, arriving.shape[1]))
        result[self._places, np.arange(rungs) if count else 0] = arriving
        return result


def _table(legs: tuple[tuple[int, int], ...], most: int, numbers: Arithmetic) -> Array:
    """[dice, failures], from each leg's failures to cross and its chance to fail, in 36ths."""
    levels = sorted({36, *(share for _, share in legs)})
    reached = np.ones((len(levels), most + 1), numbers.dtype)
    table, first = numbers.zeros((most + 1, most + 1)), 0
    for length, share in legs:
        level = levels.index(share)
        failing = numbers.binomials(most, share, 36)[:, first + 1 :] * reached[level, first + 1 :]
        table[:, first + 1 :] = failing
        table[:, first] = reached[-1] - failing.sum(1)
        first += length
        reached[:, :first] = 0
        for higher in range(level + 1, len(levels)):
            splits = numbers.binomials(most, share, levels[higher])
            reached[higher] = numbers.matmul(splits, reached[level])
    table[:, first] = reached[-1]
    return table[:, : first + 1]


_shared_table = lru_cache(maxsize=512)(_table)
