"""One batch, ready to run backwards and forwards from a set of states."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from oddsmith.dice import Distribution
from oddsmith.dice.arithmetic import Array
from oddsmith.warhammer.engine import budget, offence
from oddsmith.warhammer.engine.offence import ATTACKS
from oddsmith.warhammer.engine.resolver import UNSAVED, Resolver
from oddsmith.warhammer.engine.states import Index, State
from oddsmith.warhammer.engine.steps import (
    Step,
    widened,
)


class Branch:
    """A batch from some states, which all see the target alike.

    Arrays have the axes [state, held, ...]: `held` runs over the counts that wait for the end of
    the attack, this batch's own being the fastest-changing, and present only after it.
    """

    def __init__(
        self, resolver: Resolver, starts: list[State], ends: Index, held: Sequence[int]
    ) -> None:
        """`held` gives the length of each held count's axis."""
        self.resolver, self.numbers, self.held = resolver, resolver.numbers, tuple(held)
        self.one_by_one = resolver.attack_by_attack
        self._starts, self._ends = len(starts), ends
        self.shape = self._offence().shape[: len(resolver.now)]
        if not self.one_by_one:
            self.steps = self._chain(starts, ends)
            return
        # Each attack starts where the last one ended, so the states must be closed under it.
        closed, size = Index.of(starts), 0
        while size < len(closed):
            size = len(closed)
            self.steps = self._chain(list(closed), closed)
        self._places = np.array([ends[state] for state in closed])
        cells, attacks = len(closed) * prod(held) * prod(self.shape), resolver.attacks.max
        depth = min(attacks, sum(resolver.blows.target.totals))
        budget.check_passes(self.numbers, cells * depth, attacks)

    def _chain(self, starts: list[State], ends: Index) -> list[Step]:
        steps = []
        for place, (count, size) in enumerate(zip(self.resolver.now, self.shape, strict=True), 1):
            reached = ends if place == len(self.shape) else Index()
            steps.append(self.resolver.step(count, starts, reached, size - 1, self.one_by_one))
            starts = list(reached)
        return steps

    def _offence(self, *tally: str) -> Array:
        resolver = self.resolver
        counts = [*resolver.now, *resolver.held, *tally]
        if self.one_by_one:
            return offence.one_attack(resolver.batch, counts, self.numbers)
        if tally:
            return offence.joint(resolver.batch, counts, resolver.attacks, self.numbers)
        return resolver.offence

    def _kernel(self, *tally: str) -> Array:
        """[held before, counts now, held after, added to the tally]: what one roll does."""
        if tally == (ATTACKS,):
            return self._by_attacks()
        joint = self._offence(*tally)
        now, held = len(self.shape), self.held
        extra = joint.shape[-1:] if tally else ()
        if not self.one_by_one:
            fitted = offence.fitted(joint, (*self.shape, *held, *extra))
            return fitted.reshape(1, prod(self.shape), prod(held), -1)
        budget.check(self.numbers, prod(held) ** 2 * prod(self.shape) * prod(extra))
        kernel = self.numbers.zeros((*held, *self.shape, *held, *extra))
        everything = (slice(None),) * now
        for before in product(*map(range, held)):
            for added in product(*map(range, joint.shape[now : now + len(held)])):
                sums = zip(before, added, held, strict=True)
                after = tuple(min(b + a, size - 1) for b, a, size in sums)
                kernel[before + everything + after] += joint[everything + added]
        return kernel.reshape(prod(held), prod(self.shape), prod(held), -1)

    def _by_attacks(self) -> Array:
        """The kernel that tallies the attacks themselves."""
        resolver, numbers, plain = self.resolver, self.numbers, self._kernel()
        if self.one_by_one:
            return np.concatenate([plain * 0, plain], axis=-1)
        kernel = numbers.zeros((*plain.shape[:-1], resolver.attacks.max + 1))
        for count, chance in resolver.attacks.items():
            certain = Distribution.constant(count, exact=numbers.exact)
            joint = offence.joint(resolver.batch, resolver.now + resolver.held, certain, numbers)
            fitted = offence.fitted(joint, self.shape + self.held)
            kernel[..., count] = chance * fitted.reshape(plain.shape[:-1])
        return kernel

    def backward(self, values: Array, criteria: int) -> tuple[Array, list[list[Any]]]:
        """The starts' values, and each step's choices for each roll: the last roll first."""
        kernel = self._kernel()[..., 0]
        if not self.one_by_one:
            values, chosen = self._roll_backward(values, kernel, criteria)
            return values, [chosen]
        values, choices, own = values[self._places], [], prod(self.held)
        odds = self.resolver.attacks.to_array()
        budget.check_passes(self.numbers, values.size * prod(self.shape), len(odds))
        total = odds[0] * values[: self._starts, ::own]
        for chance in odds[1:]:
            values, chosen = self._roll_backward(values, kernel, criteria)
            choices.append(chosen)
            if chance:
                total += chance * values[: self._starts, ::own]
        return total, choices

    def _roll_backward(
        self, values: Array, kernel: Array, criteria: int
    ) -> tuple[Array, list[Any]]:
        chosen: list[Any] = []
        for step in reversed(self.steps):
            values, taken = step.backward(values, criteria)
            values = values.reshape(len(values), -1, values.shape[-1])
            chosen.insert(0, taken)
        before, now, after = kernel.shape
        states, columns = len(values), values.shape[-1]
        by_roll = values.reshape(states, now, -1, after, columns).transpose(0, 2, 1, 3, 4)
        flat = by_roll.reshape(-1, now * after, columns)
        expected = self.numbers.matmul(kernel.reshape(before, -1), flat)
        return expected.reshape(states, -1, columns), chosen

    def forward(self, chances: Array, choices: list[list[Any]] | None, tally: str) -> Array:
        """The ends' chances. `tally` names what to count: one of the four stages, or nothing."""
        kernel = self._kernel() if tally in ("", UNSAVED) else self._kernel(tally)
        if not self.one_by_one:
            return self._roll_forward(chances, kernel, choices[0] if choices else None, tally)
        own, odds = prod(self.held), self.resolver.attacks.to_array()
        cells = len(self._places) * own * chances[0].size * prod(self.shape)
        budget.check_passes(self.numbers, cells, len(odds))
        going = self.numbers.zeros((len(self._places), chances.shape[1] * own, chances.shape[2]))
        for left in reversed(range(len(odds))):
            if odds[left]:
                going[: self._starts, ::own, : chances.shape[2]] += odds[left] * chances
            if left:
                chosen = choices[left - 1] if choices else None
                going = self._roll_forward(going, kernel, chosen, tally)
        result = self.numbers.zeros((len(self._ends), *going.shape[1:]))
        result[self._places] = going
        return result

    def _roll_forward(
        self, chances: Array, kernel: Array, chosen: list[Any] | None, tally: str
    ) -> Array:
        before, now, after, added = kernel.shape
        states, length = len(chances), chances.shape[2]
        budget.check(self.numbers, chances.size // before * now * after * added)
        by_roll = chances.reshape(-1, before, length)
        rolled = self.numbers.matmul(kernel[..., 0].reshape(before, -1).T, by_roll)
        if added > 1:
            rolled = widened(rolled, added - 1)
            for n in range(1, added):
                roll = kernel[..., n].reshape(before, -1).T
                rolled[..., n : n + length] += self.numbers.matmul(roll, by_roll)
        going = rolled.reshape(states, -1, now, after, rolled.shape[2]).transpose(0, 2, 1, 3, 4)
        for place, step in enumerate(self.steps):
            going = going.reshape(len(going), step.most + 1, -1, going.shape[-1])
            going = step.forward(going, chosen[place] if chosen else None, tally == UNSAVED)
        return going
