"""Response tables: what a unit loses to each number of save dice, devastating and mortal wounds.

The steps are the single-attack engine's own, run backwards from the measures below.
"""

from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from oddsmith.dice.arithmetic import DOUBLES, Array
from oddsmith.warhammer.compile.allocation import Preference
from oddsmith.warhammer.compile.batch import SAVE, Batch
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.program import SLAIN, WIPE, Engine
from oddsmith.warhammer.engine.resolver import Resolver
from oddsmith.warhammer.engine.states import Index, State
from oddsmith.warhammer.engine.steps import Declared, Step

# A table's columns: the three of `measures`, then these. The variance is taken about whichever
# end is nearer, so that nothing cancels when a wipe is all but certain.
SLAIN_SQUARED, LEFT, LEFT_SQUARED, LEADS = range(3, 7)
"""From `LEADS` on, in a unit of several pools: the chance that each group takes the first wound."""

Link = tuple[Step, int]
"""A step, and the row of the unharmed unit among its starts."""


class Tail:
    """The values before a batch's last count: [state, number, column], and each state's row."""

    def __init__(self) -> None:
        self.rows, self.values = Index(), np.zeros((0, 0, 0))


def measures(engine: Engine) -> list[str]:
    """Models slain, wounds lost and the wipe, in the order that the defender compares them."""
    return list(dict.fromkeys([*engine.criteria, WIPE]))


def end_values(engine: Engine, states: list[State]) -> Array:
    """[state, column]: what it would mean for the attack to end there."""
    target, named = engine.target, measures(engine)
    values = np.zeros((len(states), LEADS + (len(target.names) if len(target.pools) > 1 else 0)))
    values[:, :SLAIN_SQUARED] = engine.values(states, named)
    slain = values[:, named.index(SLAIN)]
    left = target.models - slain
    values[:, SLAIN_SQUARED], values[:, LEFT], values[:, LEFT_SQUARED] = slain**2, left, left**2
    return values


@lru_cache(maxsize=256)
def _marks(groups: int, *firsts: int) -> Array:
    return np.eye(groups)[list(firsts)]


class Response:
    """One unit's defence against the saves and damage of one batch."""

    def __init__(self, engine: Engine, batch: Batch, preference: Preference) -> None:
        self.engine = engine
        self.resolver = Resolver(batch, preference, engine.allocation, engine.lines, DOUBLES)

    def table(self, shape: dict[str, int], tail: Tail | None = None) -> Array:
        """[counts..., column], with the axes that `shape` names.

        `tail` may be shared with every batch that resolves the same last count in the same way.
        """
        counts = self.resolver.now + self.resolver.held
        links, ends = self._links(counts[:-1] if tail else counts, shape, [self.engine.start])
        values = self.after(ends, tail, shape[counts[-1]])
        sizes = [shape[count] for count in counts]
        table: Array = self._backward(links, values)[0].reshape(*sizes, -1)
        return table.transpose(*map(counts.index, shape), len(counts))

    def saves(self, size: int) -> tuple[Declared, list[State]]:
        """The step of a batch's saves, if they are rolled together, and the states that follow."""
        [(step, _)], ends = self._links([SAVE], {SAVE: size}, [self.engine.start])
        assert isinstance(step, Declared)
        return step, ends

    def after(self, ends: list[State], tail: Tail | None, size: int) -> Array:
        """[state, last count, column]: the values of these states, with any tail still to come."""
        if not tail:
            return end_values(self.engine, ends)[:, None]
        if tail.values.shape[1] < size or not tail.rows.keys() >= set(ends):
            last = (self.resolver.now + self.resolver.held)[-1]
            self._extend(tail, last, max(size, tail.values.shape[1]), ends)
        return tail.values[[tail.rows[state] for state in ends], :size]

    def decided(self, step: Declared, by_order: Array) -> Array:
        """[saves, last count, column], once the defender has declared its best order."""
        values, chosen = step.options.best(by_order, len(self.engine.criteria))
        table: Array = values[0].copy()
        if len(table) > 1:
            table[1:, :, LEADS:] = self._leaders(step, 0, chosen)
        return table

    def _extend(self, tail: Tail, count: str, size: int, starts: list[State]) -> None:
        rows = Index.of([*dict.fromkeys([*tail.rows, *starts])])
        links, ends = self._links([count], {count: size}, list(rows))
        tail.rows, tail.values = rows, self._backward(links, end_values(self.engine, ends)[:, None])

    def by_attacks(self, attacks: Array, shape: dict[str, int], most: int) -> Array:
        """[chain, n, column] after n attacks, for a defender who sees them one at a time.

        `attacks` is [chain, counts...] for one attack. `shape` bounds the counts that are held.
        """
        now, held, names = self.resolver.now, self.resolver.held, list(shape)
        kernel = attacks.transpose(0, *(names.index(count) + 1 for count in now + held))
        single = dict(zip(now, kernel.shape[1:], strict=False))
        closed, known = Index.of([self.engine.start]), 0
        while known < len(closed):
            known = len(closed)
            links, _ = self._links(now, single, list(closed), closed)
        waiting, ends = self._links(held, shape, list(closed))
        values = self._backward(waiting, end_values(self.engine, ends)[:, None])
        sizes, chains, columns = [shape[count] for count in held], len(kernel), values.shape[-1]
        budget.check(DOUBLES, values.size * kernel.size)
        kernel = kernel.reshape(chains, -1, *kernel.shape[1 + len(now) :])
        values = np.tile(values, (1, chains, 1))
        found = [values[0].reshape(chains, -1, columns)[:, 0]]
        for _ in range(most):
            rolled = self._backward(links, values).reshape(known, -1, chains, *sizes, columns)
            values = np.zeros((known, chains, *sizes, columns))
            for roll, *added in product(*map(range, kernel.shape[1:])):
                if (chances := kernel[:, roll].T[tuple(reversed(added))]).any():
                    part = rolled[:, roll]
                    for axis, (more, size) in enumerate(zip(added, sizes, strict=True), 2):
                        if more:
                            part = part.take(np.arange(size) + more, axis, mode="clip")
                    values += chances.reshape(-1, *[1] * (len(sizes) + 1)) * part
            values = values.reshape(known, -1, columns)
            found.append(values[0].reshape(chains, -1, columns)[:, 0])
        return np.stack(found, 1)

    def _links(
        self,
        counts: list[str],
        shape: dict[str, int],
        starts: list[State],
        closed: Index | None = None,
    ) -> tuple[list[Link], list[State]]:
        """The steps that resolve these counts in turn, and the states in which they end."""
        links = []
        for count in counts:
            ends = closed if closed and count == counts[-1] else Index()
            step = self.resolver.step(count, starts, ends, shape[count] - 1, bool(closed))
            links.append((step, starts.index(self.engine.start)))
            starts = list(ends)
        return links, starts

    def _backward(self, links: list[Link], values: Array) -> Array:
        for step, start in reversed(links):
            values, chosen = step.backward(values, len(self.engine.criteria))
            if step.most and values.shape[-1] > LEADS:
                values[start, 1:, :, LEADS:] = self._leaders(step, start, chosen)
            values = values.reshape(len(values), -1, values.shape[-1])
        return values

    def _leaders(self, step: Step, start: int, chosen: Any) -> Array:
        """[count - 1, pending, group]: 1 for the group that is put first."""
        target, options = self.engine.target, step.options.options[start]
        firsts = (option[0] if isinstance(option, tuple) else option for option in options)
        marks = _marks(len(target.names), *[target.pools[max(p, ~p)].line for p in firsts])
        if len(options) == 1:
            return marks
        by_wound = isinstance(chosen, list)
        taken = np.array([each[start] for each in chosen[1:]]) if by_wound else chosen[start, 1:]
        return np.asarray(marks[taken])
