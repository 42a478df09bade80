"""A step resolves one count of a batch, such as its save dice, against the unit.

Values flow backwards through a step and probability flows forwards:

    values   [state, pending, criterion]  ->  [start, count, pending, criterion]
    chances  [start, count, pending, tally]  ->  [state, pending, tally]

`pending` runs over the counts that later steps resolve, which the defender already knows.
`tally` counts unsaved wounds, or has length 1 when nobody is counting.
"""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from oddsmith.dice.arithmetic import Arithmetic, Array
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.offence import padded_sum
from oddsmith.warhammer.engine.states import Index, Moves, Options, State

Edges = list[tuple[State, Any, bool]]
"""Where one wound leads: each state, its chance, and whether it counts as unsaved."""


class Step(Protocol):
    """See the module's description."""

    most: int
    options: Options

    def backward(self, values: Array, criteria: int) -> tuple[Array, Any]:
        """The values under the defender's best choices, and those choices."""

    def forward(self, chances: Array, chosen: Any, count: bool) -> Array:
        """The chances under those choices."""

    def decision(self, chosen: Any, state: State, number: int, pending: int) -> Any:
        """The option taken in a state, with this number still to resolve."""


def widened(chances: Array, extra: int) -> Array:
    """Room for the tally to grow."""
    wide = np.zeros((*chances.shape[:-1], chances.shape[-1] + extra), chances.dtype)
    wide[..., : chances.shape[-1]] = chances
    return wide


class OneAtATime:
    """Wounds that are each allocated, then resolved, before the next."""

    def __init__(
        self,
        starts: Sequence[State],
        ends: Index,
        most: int,
        picks: Callable[[State], list[int]],
        resolve: Callable[[State, int], Edges],
        numbers: Arithmetic,
        endless: bool = False,
    ) -> None:
        """With `endless`, states are followed however many wounds it takes to reach them."""
        self.most, self.numbers, self._starts = most, numbers, len(starts)
        self._states = index = Index.of(starts)
        edges: tuple[list[Any], list[Any]] = ([], [])
        options: list[list[Any]] = []
        frontier, rows, depth = list(starts), 0, 0
        while frontier:
            known = len(index)
            for state in frontier:
                legal = picks(state) if endless or depth < most else []
                options.append(list(legal) or [None])
                for pool in options[-1]:
                    moves = [(state, 1, False)] if pool is None else resolve(state, pool)
                    for then, chance, counts in moves:
                        edges[counts].append((rows, index[then], chance))
                    rows += 1
            frontier, depth = list(index)[known:] if len(index) > known else [], depth + 1
        shape = (rows, len(index))
        self.options = Options(options)
        self._moves = Moves(edges[0] + edges[1], shape, numbers)
        self._quiet, self._counted = (Moves(part, shape, numbers) for part in edges)
        self._ends, self._places = ends, np.array(ends.places(index))

    def backward(self, values: Array, criteria: int) -> tuple[Array, Any]:
        values = values[self._places]
        budget.check(self.numbers, values[: self._starts].size * (self.most + 1))
        budget.check_passes(self.numbers, values.size, self.most)
        result = np.empty((self._starts, self.most + 1, *values.shape[1:]), values.dtype)
        result[:, 0], chosen = values[: self._starts], [None]
        for number in range(1, self.most + 1):
            values, taken = self.options.best(self._moves.pull(values), criteria)
            result[:, number] = values[: self._starts]
            chosen.append(taken)  # type: ignore[arg-type]
        return result, chosen

    def forward(self, chances: Array, chosen: Any, count: bool) -> Array:
        count = count and bool(self._counted.edges)
        _, _, pending, tally = chances.shape
        cells = len(self._states) * pending * (tally + self.most * count // 2)
        budget.check_passes(self.numbers, cells, self.most)
        going = self.numbers.zeros((len(self._states), pending, tally))
        for number in range(self.most, 0, -1):
            going[: self._starts, :, :tally] += chances[:, number]
            rows = self.options.spread(going, chosen[number] if chosen else None)
            if count:
                going = widened(self._quiet.push(rows), 1)
                going[..., 1:] += self._counted.push(rows)
                if not going[..., -1].any():
                    going = going[..., :-1]
            else:
                going = self._moves.push(rows)
        going[: self._starts, :, :tally] += chances[:, 0]
        result = self.numbers.zeros((len(self._ends), *going.shape[1:]))
        result[self._places] = going
        return result

    def decision(self, chosen: Any, state: State, number: int, pending: int) -> Any:
        row = self._states[state]
        taken = chosen[number] if chosen else None
        return self.options.options[row][0 if taken is None else taken[row, pending]]


class Response(Protocol):
    """How a unit answers any number of save dice, along each of several routes.

    A route is a starting state and an order.
    """

    def pull(self, values: Array) -> Array:
        """[state, column] -> [route, dice, column]"""

    def push(self, chances: Array, count: bool) -> Array:
        """[route, dice, column] -> [state, failures, column]; failures summed unless counted."""


class Declared:
    """Save dice that are rolled together, after the defender declares an order."""

    def __init__(
        self,
        starts: Sequence[State],
        orders: list[list[Any]],
        responses: list[tuple[Any, Response]],
        most: int,
        numbers: Arithmetic,
    ) -> None:
        """Each response serves some of the routes, which are every start's orders in turn."""
        self.most, self.numbers, self.options = most, numbers, Options(orders)
        self._starts, self._responses = starts, responses
        self.routes = sum(map(len, orders))

    def backward(self, values: Array, criteria: int) -> tuple[Array, Any]:
        return self.options.best(self.by_route(values), criteria)

    def by_route(self, values: Array) -> Array:
        """[route, dice, pending, measure]: the values before the defender has chosen."""
        flat = values.reshape(len(values), -1)
        budget.check(self.numbers, self.routes * (self.most + 1) * flat.shape[1])
        if len(self._responses) == 1:
            result = self._responses[0][1].pull(flat)
        else:
            result = np.empty((self.routes, self.most + 1, flat.shape[1]), flat.dtype)
            for routes, response in self._responses:
                result[routes] = response.pull(flat)
        return result.reshape(self.routes, -1, *values.shape[1:])

    def forward(self, chances: Array, chosen: Any, count: bool) -> Array:
        _, _, pending, tally = chances.shape
        budget.check(self.numbers, self.routes * (self.most + 1) * pending * tally)
        rows = self.options.spread(chances, chosen).reshape(self.routes, self.most + 1, -1)
        if len(self._responses) == 1:
            flat = self._responses[0][1].push(rows, count)
        else:
            flat = padded_sum([response.push(rows[at], count) for at, response in self._responses])
        by_failures = flat.reshape(len(flat), -1, pending, tally)
        if tally == 1:
            return by_failures[..., 0].transpose(0, 2, 1)
        result = self.numbers.zeros((len(flat), pending, tally + by_failures.shape[1] - 1))
        for failures in range(by_failures.shape[1]):
            result[..., failures : failures + tally] += by_failures[:, failures]
        return result

    def decision(self, chosen: Any, state: State, number: int, pending: int) -> Any:
        row = self._starts.index(state)
        return self.options.options[row][0 if chosen is None else chosen[row, number, pending]]


class StepSlice:
    """Some of a step's starts and dice. See `Step`."""

    def __init__(self, step: Declared, rows: list[int], reached: Index, ends: Index, most: int):
        self.most, self.options, self._step, self._ends = most, step.options, step, ends
        self._size = len(step.options.options)
        self._rows: Any = slice(len(rows)) if rows == list(range(len(rows))) else np.array(rows)
        self._places = np.array(ends.places(reached))

    def backward(self, values: Array, criteria: int) -> tuple[Array, Any]:
        values, chosen = self._step.backward(values[self._places], criteria)
        return values[self._rows, : self.most + 1], chosen

    def forward(self, chances: Array, chosen: Any, count: bool) -> Array:
        step = self._step
        shape = (self._size, step.most + 1, *chances.shape[2:])
        whole = chances
        if shape != chances.shape or not isinstance(self._rows, slice):
            whole = step.numbers.zeros(shape)
            whole[self._rows, : self.most + 1] = chances
        reached = step.forward(whole, chosen, count)
        result = step.numbers.zeros((len(self._ends), *reached.shape[1:]))
        result[self._places] = reached
        return result

    def decision(self, chosen: Any, state: State, number: int, pending: int) -> Any:
        return self._step.decision(chosen, state, number, pending)
