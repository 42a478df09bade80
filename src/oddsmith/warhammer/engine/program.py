"""A whole attack: batches run backwards for the best defence and forwards for the odds."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from oddsmith.dice.arithmetic import Arithmetic, Array
from oddsmith.errors import InputError
from oddsmith.warhammer.compile.allocation import Allocation, Preference, model_points
from oddsmith.warhammer.compile.compiler import Compiler
from oddsmith.warhammer.compile.salvo import Salvo
from oddsmith.warhammer.compile.target import View
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.branch import Branch
from oddsmith.warhammer.engine.lines import DamageLines
from oddsmith.warhammer.engine.offence import padded_sum
from oddsmith.warhammer.engine.resolver import UNSAVED, Resolver
from oddsmith.warhammer.engine.states import Index, State
from oddsmith.warhammer.engine.steps import Step
from oddsmith.warhammer.rules.scenario import Scenario

SLAIN, LOST, WIPE = "models_slain", "wounds_lost", "p_wipe"
POINTS, KEPT_LOST = "points_lost", "p_lost"
_GOALS = {"models": SLAIN, "survive": WIPE, "wounds": LOST, "points": POINTS, "keep": KEPT_LOST}


class Engine:
    """All that the attacks on one scenario's target share."""

    def __init__(
        self, scenario: Scenario, numbers: Arithmetic, lines: DamageLines | None = None
    ) -> None:
        """`lines` may be those of another engine whose target has the same groups."""
        self.scenario, self.numbers = scenario, numbers
        self.compiler = Compiler(scenario)
        self.target = self.compiler.target
        self.allocation = Allocation(scenario, self.target)
        self.lines = lines or DamageLines(self.target)
        self.start: State = (*self.target.start, 0)
        self.criteria = list(dict.fromkeys([_GOALS[scenario.goal.split()[0]], SLAIN, LOST]))
        """What the defender minimises and the attacker maximises, most important first."""
        self._resolvers: dict[tuple[Any, ...], Resolver] = {}

    def resolver(self, salvo: Salvo, view: View, fixed: Preference) -> Resolver:
        """One batch against one view. `fixed` overrides the scenario's order."""
        batch = salvo.batch(view)
        key = (batch, fixed or self.allocation.preference(batch, salvo.weapons[0]))
        if key not in self._resolvers:
            self._resolvers[key] = Resolver(*key, self.allocation, self.lines, self.numbers)
        return self._resolvers[key]

    def losses(self, states: Sequence[State]) -> tuple[Array, Array]:
        """[state, pool]: the models slain, and the wounds lost, in this attack."""
        target = self.target
        lost = np.array([state[:-1] for state in states])
        wounds, before = np.array([[pool.wounds for pool in target.pools], target.start])
        return lost // wounds - before // wounds, lost - before

    def values(self, states: Sequence[State], measures: Sequence[str]) -> Array:
        """[state, measure]: what it would mean for the attack to end there."""
        numbers, target = self.numbers, self.target
        slain, lost = self.losses(states)
        gone = lost + target.start == target.totals
        table = numbers.zeros((len(states), len(measures)))
        for column, measure in enumerate(measures):
            if measure == POINTS:
                prices = [numbers.ratio(*p.as_integer_ratio()) for p in model_points(target) or []]
                table[:, column] = numbers.matmul(numbers.array(slain), numbers.array(prices))
            elif measure in (WIPE, KEPT_LOST):
                kept = [measure == WIPE or bool(worth) for worth in self.allocation.worth]
                table[:, column] = numbers.array(gone[:, kept].all(1))
            else:
                table[:, column] = (slain if measure == SLAIN else lost).sum(1)
        return table


class Firing:
    """One batch from any of several states, which may see the target differently."""

    def __init__(
        self, engine: Engine, salvo: Salvo, starts: list[State], ends: Index, fixed: Preference
    ):
        budget.spend(budget.BATCH)
        self.salvo, self.starts, self.ends, self._numbers = salvo, starts, ends, engine.numbers
        by_view: dict[View, list[int]] = {}
        for row, state in enumerate(starts):
            by_view.setdefault(engine.target.view(state), []).append(row)
        rows: dict[Resolver, list[int]] = {}
        for view, own in by_view.items():
            rows.setdefault(engine.resolver(salvo, view, fixed), []).extend(own)
        self.first = next(iter(rows))
        held = self.first.held
        if any(r.held for r in rows) and any(
            _after_the_saves(other, alive) != _after_the_saves(self.first, alive)
            for other, own in rows.items()
            for alive in {engine.target.alive(starts[row]) for row in own}
        ):
            raise InputError(
                f"{salvo.name} holds wounds back, and what they do changes as models die. That is "
                "not modelled: set recheck_target = false, and name one model in use_precision.",
                field="ruleset",
            )
        sizes = [max(r.offence.shape[len(r.now) + i] for r in rows) for i in range(len(held))]
        self.held = list(zip(held, sizes, strict=True))
        self.branches = [
            (own, Branch(r, [starts[row] for row in own], ends, sizes)) for r, own in rows.items()
        ]

    def backward(self, values: Array, criteria: int) -> tuple[Array, list[Any]]:
        """The starts' values under the best defence, and each branch's choices."""
        parts = [branch.backward(values, criteria) for _, branch in self.branches]
        result = np.empty((len(self.starts), *parts[0][0].shape[1:]), values.dtype)
        for (rows, _), (part, _) in zip(self.branches, parts, strict=True):
            result[rows] = part
        return result, [chosen for _, chosen in parts]

    def forward(self, chances: Array, choices: list[Any] | None, tally: str) -> Array:
        """The ends' chances."""
        parts = [
            branch.forward(chances[rows], choices[place] if choices else None, tally)
            for place, (rows, branch) in enumerate(self.branches)
        ]
        return padded_sum(parts)


def _after_the_saves(resolver: Resolver, alive: Sequence[int]) -> tuple[Any, ...]:
    batch = resolver.batch
    precision = [pool for pool in batch.precision if pool in alive]
    return resolver.held, batch.harm, batch.devastating_harm, batch.mortal_fnp, precision


class Held(NamedTuple):
    """Wounds of one batch that land after every batch has been resolved."""

    firing: int
    name: str
    step: Step


def held_steps(firings: Sequence[Firing], states: list[State]) -> tuple[list[Held], list[State]]:
    """The steps that land these firings' held wounds, in order, and the states they reach."""
    steps = []
    for number, firing in enumerate(firings):
        for count, size in firing.held:
            ends = Index()
            steps.append(Held(number, count, firing.first.step(count, states, ends, size - 1)))
            states = list(ends)
    return steps, states


def through_held(steps: Sequence[Held], values: Array, criteria: int) -> tuple[Array, list[Any]]:
    """[state, held, measure] before the held wounds land, and the defender's choices as they do."""
    values, choices = values[:, None], []
    for held in reversed(steps):
        values, chosen = held.step.backward(values, criteria)
        values = values.reshape(len(values), -1, values.shape[-1])
        choices.append(chosen)
    return values, choices[::-1]


class Program:
    """The batches of an attack, each over just the states that the earlier ones can reach."""

    def __init__(
        self,
        engine: Engine,
        salvos: Sequence[Salvo],
        fixed: Preference = None,
        starts: Sequence[State] = (),
    ) -> None:
        self.engine, self.salvos, self.fixed = engine, list(salvos), fixed
        self.firings: list[Firing] = []
        states = list(starts) or [engine.start]
        for salvo in salvos:
            self.firings.append(Firing(engine, salvo, states, Index(), fixed))
            states = list(self.firings[-1].ends)
        self.held, self.states = held_steps(self.firings, states)
        """`states` are those in which the attack can end."""
        self._choices: tuple[list[Any], list[Any]] | None = None

    def backward(self, values: Array) -> Array:
        """[start, measure] from [end state, measure], criteria first. Fixes the best defence."""
        criteria = len(self.engine.criteria)
        values, held_choices = through_held(self.held, values, criteria)
        choices: list[Any] = []
        for firing in reversed(self.firings):
            values, chosen = firing.backward(values, criteria)
            choices.insert(0, chosen)
        self._choices = choices, held_choices
        return values[:, 0]

    def solve(self, measures: Sequence[str] = ()) -> Array:
        """The expected criteria, then these measures, under the best defence."""
        values = self.engine.values(self.states, [*self.engine.criteria, *measures])
        return np.asarray(self.backward(values)[0])

    @property
    def choices(self) -> tuple[list[Any], list[Any]]:
        """The best defence in each batch, and for each held count."""
        if self._choices is None:
            steps = [s for firing in self.firings for _, b in firing.branches for s in b.steps]
            if any(step.options.open for step in steps + [held.step for held in self.held]):
                self.solve()
        self._choices = self._choices or ([None] * len(self.firings), [None] * len(self.held))
        return self._choices

    def run(self, tally: str = "", only: int | None = None, chances: Array | None = None) -> Array:
        """[state, tally] at the end, counting in every batch, or from and in `only` one."""
        choices, held_choices = self.choices
        going = self.engine.numbers.array([[[1]]]) if chances is None else chances
        for number in range(only or 0, len(self.firings)):
            counted = tally if only in (None, number) else ""
            going = self.firings[number].forward(going, choices[number], counted)
        for held, chosen in zip(self.held, held_choices, strict=True):
            going = going.reshape(len(going), held.step.most + 1, -1, going.shape[-1])
            counting = tally == UNSAVED and only in (None, held.firing)
            going = held.step.forward(going, chosen, counting)
        return going[:, 0]

    def trace(self) -> tuple[list[Array], list[Array], Array]:
        """The chances of each batch's starts, of its unsaved wounds, and of the end states."""
        going = self.engine.numbers.array([[[1]]])
        starts, unsaved, ends = [], [], None
        for number, firing in enumerate(self.firings):
            starts.append(going.sum((1, 2)))
            if firing.held:
                ends = self.run(UNSAVED, number, going)
                unsaved.append(ends.sum(0))
                going = firing.forward(going, self.choices[0][number], "")
            else:
                going = firing.forward(going, self.choices[0][number], UNSAVED)
                unsaved.append(going.sum((0, 1)))
                going = going.sum(2, keepdims=True)
        return starts, unsaved, going[:, 0, 0] if ends is None else ends.sum(1)

    def decision(
        self,
        firing: int | None,
        count: tuple[int, str],
        state: State,
        counts: Mapping[tuple[int, str], int],
        place: int = 0,
        attacks_left: int = 0,
    ) -> Any:
        """The defender's choice, for a simulation: an order for a batch's saves, or else a pool.

        `count` is the (batch, count) being resolved, during `firing` or, if that is None, with
        the held wounds. `counts` has what is known to remain of each, this one included.
        `place` is the firing's branch that has the batch's starting state among its rows.
        `attacks_left` includes the present attack, where a branch goes `one_by_one`.
        """
        known = [h for h in self.held if firing is None or h.firing <= firing]
        axes = [((h.firing, h.name), h.step.most + 1) for h in known]
        steps, chosen = [h.step for h in self.held], self.choices[1]
        if firing is not None:
            branch, choices = self.firings[firing].branches[place][1], self.choices[0][firing]
            now = zip(branch.resolver.now, branch.shape, strict=True)
            axes, steps = [((firing, name), size) for name, size in now] + axes, branch.steps
            roll = attacks_left - 1 if branch.one_by_one else 0
            chosen = choices[place][roll] if choices else [None] * len(steps)
        at = [axis for axis, _ in axes].index(count)
        number, *later = (min(counts.get(axis, 0), size - 1) for axis, size in axes[at:])
        sizes = [size for _, size in axes[at + 1 :]]
        pending = sum(n * prod(sizes[i + 1 :]) for i, n in enumerate(later))
        return steps[at].decision(chosen[at], state, number, pending)
