"""One batch, ready to run from a set of states: its offence, and the steps that resolve it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

import numpy as np

from oddsmith.dice import Distribution
from oddsmith.dice.arithmetic import Arithmetic, Array
from oddsmith.warhammer.compile.allocation import Allocation, Order, Preference, leading
from oddsmith.warhammer.compile.batch import (
    CRITICAL_SAVE,
    DEVASTATING,
    MORTAL,
    SAVE,
    UNSAVEABLE,
    Batch,
)
from oddsmith.warhammer.engine import budget, ladder, lone, offence
from oddsmith.warhammer.engine.blows import Blows, marked_pools
from oddsmith.warhammer.engine.lines import DamageLines, LineResponse
from oddsmith.warhammer.engine.offence import ATTACKS, Offence
from oddsmith.warhammer.engine.states import Index, State
from oddsmith.warhammer.engine.steps import (
    Declared,
    Edges,
    OneAtATime,
    Response,
    Step,
    StepSlice,
    widened,
)
from oddsmith.warhammer.engine.walk import Walk, face_weights
from oddsmith.warhammer.rules.ruleset import Ruleset

UNSAVED = "unsaved"
_WORTH_KEEPING = 32
_KEPT_CELLS = 30_000_000


def timing(batch: Batch, ruleset: Ruleset) -> tuple[list[str], list[str]]:
    """The counts that a batch resolves at once, in order, and those held until every batch has."""
    pools = [CRITICAL_SAVE, SAVE] if batch.critical_first else [SAVE, CRITICAL_SAVE]
    now, held = [UNSAVEABLE, *pools], []
    if ruleset.devastating_timing == "first":
        now.insert(0, DEVASTATING)
    elif ruleset.devastating_timing == "after-batch" or batch.direct:
        now.append(DEVASTATING)
    else:
        held.append(DEVASTATING)
    (now if ruleset.mortal_timing == "after-batch" or batch.direct else held).append(MORTAL)
    possible = offence.outcomes(batch)
    return [c for c in now if c in possible], [c for c in held if c in possible]


class Resolver:
    """Makes the steps of one batch, under one preference of the defender's."""

    def __init__(
        self,
        batch: Batch,
        preference: Preference,
        allocation: Allocation,
        lines: DamageLines,
        numbers: Arithmetic,
    ) -> None:
        self.batch, self.preference, self.allocation = batch, preference, allocation
        self.lines, self.numbers, self.ruleset = lines, numbers, allocation.ruleset
        self.blows = Blows(batch, allocation.target, numbers)
        self.now, self.held = timing(batch, self.ruleset)
        self.each_wound = self.ruleset.allocation == "each-wound" and len(batch.needs) > 1

    @cached_property
    def rolled(self) -> Offence:
        """What the attacker rolls."""
        return offence.offence_of(self.batch, self.now + self.held, self.numbers)

    @property
    def attacks(self) -> Distribution:
        """The number of attacks."""
        return self.rolled.attacks

    @property
    def offence(self) -> Array:
        """The joint distribution of the counts `now`, then those `held`."""
        return self.rolled.odds

    @property
    def _sequence_matters(self) -> bool:
        """Whether it matters that each attack is resolved before the next one's dice are seen."""
        return (
            self.each_wound
            and self.ruleset.defender_sees == "attack"
            and (self.preference is None or CRITICAL_SAVE in self.now or UNSAVEABLE in self.now)
            # Wounds that land first or last in their batch need the whole batch rolled.
            and {DEVASTATING, MORTAL}.isdisjoint(self.now)
        )

    @property
    def seen_early(self) -> bool:
        """Whether a single re-roll or a random Strength has such a batch rolled together."""
        chains = self.batch.chains
        return self._sequence_matters and (
            len(chains) > 1 or any(roll.single_rerolls for roll in chains[0])
        )

    @property
    def attack_by_attack(self) -> bool:
        """Whether the attacks are resolved one at a time."""
        return self._sequence_matters and not self.seen_early

    def step(
        self, count: str, starts: Sequence[State], ends: Index, most: int, endless: bool = False
    ) -> Step:
        """The step that resolves up to `most` of one count."""
        batch, blows, allocation = self.batch, self.blows, self.allocation
        needs = batch.critical_needs if count == CRITICAL_SAVE else batch.needs
        saves = count in (SAVE, CRITICAL_SAVE)
        if len(needs) == 1 and (step := self._lone(count, needs[0], starts, ends, most)):
            return step
        if saves and not self.each_wound:
            return self._declared(needs, starts, ends, most)
        precision = batch.precision if count != MORTAL or self.each_wound else ()
        blow = blows.failed_save
        if count == MORTAL:
            blow = blows.mortal
        elif count == DEVASTATING and (self.ruleset.devastating_is_mortal or batch.direct):
            blow = blows.devastating
        failing = [face_weights(n, batch.reroll_saves)[: n - 1] if saves else [36] for n in needs]
        fails = [self.numbers.ratio(sum(weights), 36) for weights in failing]
        tallied = count != MORTAL and not batch.direct

        def picks(state: State) -> list[int]:
            return allocation.picks(state, self.preference, precision, marked_pools(state))

        def pick(state: State) -> int | None:
            return next(iter(picks(state)), None)

        def resolve(state: State, pool: int) -> Edges:
            if self.each_wound and not batch.direct:
                state = blows.marked(state, pool)
            chance, outcomes = fails[pool], blow(state, pool, pick)
            edges = [(then, chance * p, tallied) for then, p in outcomes.items() if chance]
            return edges if chance == 1 else [*edges, (state, 1 - chance, False)]

        return OneAtATime(starts, ends, most, picks, resolve, self.numbers, endless)

    def _lone(
        self, count: str, needs: int, starts: Sequence[State], ends: Index, most: int
    ) -> Step | None:
        """The step against a small unit of one pool, if every blow just wounds one model."""
        batch, blows, rules = self.batch, self.blows, self.ruleset
        [pool], saves = blows.target.pools, count in (SAVE, CRITICAL_SAVE)
        devastating = count == DEVASTATING and (rules.devastating_is_mortal or batch.direct)
        if (
            self.numbers.exact
            or pool.total > lone.MOST_WOUNDS
            or most > lone.MOST_DICE
            or not blows.plain
            or (devastating and rules.devastating_spills)
            or any(flags for _, flags in starts)
        ):
            return None
        if count == MORTAL:
            loss: lone.Loss = ((7 - batch.mortal_fnp[0]) / 6, (batch.mortal_fnp[0] - 1) / 6)
        else:
            loss = blows.loss((batch.devastating_harm if devastating else batch.harm)[0])
        fails = sum(face_weights(needs, batch.reroll_saves)[: needs - 1]) if saves else 36
        move = lone.one_blow(pool.wounds, pool.total, loss)
        tallied = count != MORTAL and not batch.direct
        response = lone.LonePool(starts, ends, most, move, fails, tallied)
        only: list[list[Any]] = [[(0,) if saves else 0]] * len(starts)
        return Declared(starts, only, [(slice(None), response)], most, self.numbers)

    def _declared(
        self, needs: tuple[int, ...], starts: Sequence[State], ends: Index, most: int
    ) -> Step:
        """The step for up to `most` saves that are rolled together.

        A response does not depend on the hit and wound rolls. So a search, which meets one batch
        from many states and with many buffs, reuses any large one that covers the states and dice.
        """
        if len(starts) < _WORTH_KEEPING or not self.blows.plain:
            return self._build(needs, starts, ends, most)
        batch, kept, allocation = self.batch, self.lines.kept, self.allocation
        damage = (batch.damage, batch.reroll_damage_up_to, batch.harm)
        defence = (batch.precision, self.preference, allocation.structure())
        key = (needs, damage, batch.reroll_saves, defence)
        step, rows, reached = kept.pop(key, (None, Index(), None))
        if step is None or step.most < most or not rows.keys() >= set(starts):
            rows, reached = Index.of(list(rows | Index.of(starts))), Index()
            most_ever = max(most, step.most) if step else most
            step = self._build(needs, list(rows), reached, most_ever)
        kept[key] = step, rows, reached
        width = sum(allocation.target.totals)
        while sum(each.routes * each.most * width for each, _, _ in kept.values()) > _KEPT_CELLS:
            del kept[next(iter(kept))]
        return StepSlice(step, [rows[state] for state in starts], reached, ends, most)

    def _build(
        self, needs: tuple[int, ...], starts: Sequence[State], ends: Index, most: int
    ) -> Declared:
        batch, blows, lines, sorting = self.batch, self.blows, self.lines, self.ruleset.save_order
        orders = [self.allocation.orders(each, self.preference, batch.precision) for each in starts]
        budget.check(blows.numbers, 20 * (most + 1) * sum(map(len, orders)))
        routes = [(at, order) for at, own in zip(starts, orders, strict=True) for order in own]
        # The group that leads decides which saves are re-rolled, or even what all of them need.
        by_lead: dict[int, list[int]] = {needs[0]: list(range(len(routes)))}
        if sorting == "leading" or (batch.reroll_saves == "failed" and sorting != "rolled"):
            by_lead = {}
            for number, (state, order) in enumerate(routes):
                first = (*leading(order, state, blows.target), 0)[0]
                by_lead.setdefault(needs[max(first, ~first)], []).append(number)
        responses: list[tuple[Any, Response]] = []
        for lead, numbers in by_lead.items():
            rolls = (lead,) * len(needs) if sorting == "leading" else needs
            weights = face_weights(lead, batch.reroll_saves)
            mine: list[tuple[State, Order]] = [routes[number] for number in numbers]
            if not blows.plain or (sorting != "ascending" and len(set(rolls)) > 1):
                responses.append((numbers, Walk(mine, ends, most, rolls, weights, blows)))
                continue
            below, damage = [sum(weights[: needed - 1]) for needed in rolls], blows.fixed_damage()
            cells = len(mine) * most * min(most, sum(blows.target.totals))
            if damage and cells <= ladder.MOST_CELLS:
                responses.append((numbers, ladder.Ladders(mine, ends, most, below, damage, blows)))
            else:
                legs = [lines.line(*route) for route in mine]
                responses.append((numbers, LineResponse(legs, ends, most, below, blows, lines)))
        return Declared(starts, orders, responses, most, blows.numbers)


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
