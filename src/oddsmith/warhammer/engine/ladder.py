"""Sorted saves in the commonest case: one line of models, and fixed damage."""

from collections.abc import Sequence

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.blows import Blows
from oddsmith.warhammer.engine.lines import Leg
from oddsmith.warhammer.engine.states import Index, State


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
        levels = sorted({*below, 36})
        reached = np.ones((len(levels), most + 1), numbers.dtype)
        table = numbers.zeros((most + 1, most + 1))
        state, places = list(start), [ends[start]]
        while True:
            first = len(places) - 1
            table[:, first] = reached[-1]
            if leg.rest is None or first == most:
                break
            saver, pool, lost, end = leg.kind
            wounds, dealt = blows.target.pools[pool].wounds, damage[pool]
            for _ in range(most - first):
                state[pool] = lost = min(lost + dealt, lost + wounds - lost % wounds)
                places.append(ends[tuple(state)])
                if lost == end:
                    break
            level, share = levels.index(below[saver]), below[saver]
            chances = numbers.binomials(most, share, 36)
            failing = chances[:, first + 1 :] * reached[level, first + 1 :]
            table[:, first + 1 :] = failing
            table[:, first] -= failing.sum(1)
            if lost < end:
                break
            reached[:, : len(places) - 1] = 0
            for higher in range(level + 1, len(levels)):
                splits = numbers.binomials(most, share, levels[higher])
                reached[higher] = numbers.matmul(splits, reached[level])
            leg = leg.rest
        self._table, self._places = table[:, : len(places)], np.array(places)

    def pull(self, values: Array) -> Array:
        return self.numbers.matmul(self._table, values[self._places])[None]

    def push(self, chances: Array, count: bool) -> Array:
        arriving = self.numbers.matmul(self._table.T, chances[0])
        rungs = len(arriving)
        budget.check(self.numbers, len(self._ends) * arriving.size)
        result = self.numbers.zeros((len(self._ends), rungs if count else 1, arriving.shape[1]))
        result[self._places, np.arange(rungs) if count else 0] = arriving
        return result
