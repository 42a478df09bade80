"""The exact outcome of volleys on one target, against the defender's best reply in each."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from oddsmith.dice.arithmetic import DOUBLES, Array
from oddsmith.errors import LimitError, blaming
from oddsmith.warhammer.compile.allocation import model_points
from oddsmith.warhammer.compile.salvo import Salvo, gather
from oddsmith.warhammer.decisions.turn.arsenal import Arsenal, Needs, Volley, needs_of
from oddsmith.warhammer.decisions.turn.phase import GOALS
from oddsmith.warhammer.engine.blows import lasting
from oddsmith.warhammer.engine.program import LOST, POINTS, WIPE, Engine, Program
from oddsmith.warhammer.engine.search import best_play, first_best, fixed_orders, tactics
from oddsmith.warhammer.engine.states import Index, State
from oddsmith.warhammer.resolution import gaps, ignored, policies, unit_points
from oddsmith.warhammer.rules.profiles import Unit, Weapon
from oddsmith.warhammer.rules.scenario import Scenario

MAX_TACTICS = 1024
STAND_IN = "best-save-first"
_MOST_GROUPS, _MOST_STATES = 5, 1500


class Spread(NamedTuple):
    """The states that a target may be in, and their chances."""

    states: Sequence[State]
    chances: Array


class Victim:
    """One target, and what volleys do to it from any state."""

    def __init__(self, arsenal: Arsenal, number: int) -> None:
        phase = self._phase = arsenal.phase
        self._arsenal, self.quarry = arsenal, phase.targets[number]
        self.simplified = phase.order == "best" and _has_too_many_states(self.quarry.unit)
        """Whether it defends by `STAND_IN`, and not as well as it can."""
        order = STAND_IN if self.simplified else phase.order
        rules = {"ruleset": phase.ruleset, "goal": GOALS[phase.goal], "order": order}
        self._idle = Scenario.read(rules | {"weapons": (), "target": self.quarry.unit})
        self.engine = Engine(self._idle, DOUBLES)
        self.target = self.engine.target
        self.needs = needs_of(phase.ruleset, self.quarry.unit)
        self.worth = float(unit_points(self.quarry.unit) or 0)
        self.prices = [float(price) for price in model_points(self.target) or ()]
        """Of one model of each pool."""
        self.fresh = Spread([self.engine.start], np.ones(1))
        self.ignored: dict[Volley, list[str]] = {}
        self.caveats: dict[Volley, list[str]] = {}
        self._plays: dict[Volley, tuple[Engine, list[Salvo]]] = {}
        self._units: dict[State, Unit] = {}

    def scenario(
        self, attacker: int, form: int, weapons: Sequence[Weapon], rerolls: bool = True
    ) -> Scenario:
        """An attack on the target as it now stands."""
        unit = self._arsenal.form(attacker, form).unit
        if not rerolls:
            unit = unit.replace(effects=[e.replace(single_rerolls=()) for e in unit.effects])
        situation = self._phase.attackers[attacker].reach[self.quarry.name]
        fields = {"weapons": tuple(weapons), "attacker": unit, "situation": situation}
        waiting = (*self._arsenal.form(attacker, form).waiting, *self.quarry.waiting)
        return self._idle.model_copy(update=fields | {"available": waiting})

    def seen_in(self, scenario: Scenario, state: State) -> Scenario:
        """The same attack, declared when the target is in another state."""
        if state not in self._units:
            self._units[state] = self.target.with_losses(self.quarry.unit, state)
        return scenario.model_copy(update={"target": self._units[state]})

    def sight(self, state: State, needs: Needs) -> tuple[Any, ...]:
        """Equal for two states in which an attack with these needs has the same rolls."""
        pools = self.target.pools
        models = sum(-((lost - p.total) // p.wounds) for lost, p in zip(state, pools, strict=False))
        seen = self.seen_in(self._idle, state).target.weakened if needs.strength else ()
        return models * needs.models, models // 5 * needs.fives, seen

    def values(self, states: Sequence[State]) -> Array:
        """What the goal counts, for ending the phase in each state."""
        measure = {"points": POINTS, "units": WIPE, "wounds": LOST}[self._phase.goal]
        scale = {POINTS: 1, WIPE: self.worth, LOST: self.worth / sum(self.target.totals)}[measure]
        return scale * self.engine.values(states, [measure])[:, 0]

    def wiped(self, states: Sequence[State]) -> Array:
        """1 for each state in which it is destroyed."""
        return self.engine.values(states, [WIPE])[:, 0]

    def play(self, volley: Volley) -> tuple[Engine, list[Salvo]]:
        """A volley's batches. Its open tactics are those best against the target as it now is."""
        if volley not in self._plays:
            lines = [(self._arsenal.lines[line], lots) for line, lots in volley.lots]
            weapons, first = [line.part(lots) for line, lots in lines], lines[0][0]
            scenario = self.scenario(first.attacker, first.form, weapons, volley.rerolls)
            engine = Engine(scenario, DOUBLES, self.engine.lines)
            salvos = gather(engine.compiler, weapons)
            choices = [tactics(salvo, everything=False) for salvo in salvos]
            if prod(map(len, choices)) > MAX_TACTICS:
                raise LimitError("too many tactics are left to 'best'. Decide some of them.")
            salvos = list(best_play(engine, list(product(*choices))))
            self._plays[volley] = engine, salvos
        return self._plays[volley]

    def after(self, volley: Volley, before: Spread) -> Spread:
        """The target once a volley is resolved."""
        ends = Index()
        chances = self.moved(volley, before.states, before.chances[:, None], ends)[:, 0]
        reached = np.flatnonzero(chances > 0)
        states = list(ends)
        return Spread([states[row] for row in reached], chances[reached])

    def moved(self, volley: Volley, starts: Sequence[State], chances: Array, ends: Index) -> Array:
        """[end, column] from [start, column]: where a volley takes each column's chances."""
        line = self._arsenal.lines[volley.lots[0][0]]
        needs = self.needs.join(self._arsenal.needs[line.attacker, line.form])
        alike: dict[object, list[int]] = {}
        for row, state in enumerate(starts):
            alike.setdefault((self.target.alive(state), self.sight(state, needs)), []).append(row)
        parts = []
        with blaming(f"{self._phase.attackers[line.attacker].name} against {self.quarry.name}"):
            for rows in alike.values():
                own = [starts[row] for row in rows]
                for states, reached in self._resolved(volley, own, chances[rows]):
                    parts.append(([ends[lasting(state)] for state in states], reached))
        result = np.zeros((len(ends), chances.shape[1]))
        for places, reached in parts:
            np.add.at(result, places, reached)
        return result

    def _resolved(
        self, volley: Volley, starts: list[State], chances: Array
    ) -> list[tuple[Sequence[State], Array]]:
        """The ends and their chances, from starts that the attacker sees alike."""
        if not self.target.alive(starts[0]):
            return [(starts, chances)]
        engine, salvos = self.play(volley)
        if starts[0] != engine.start:
            engine = Engine(self.seen_in(engine.scenario, starts[0]), DOUBLES, engine.lines)
            salvos = [batch for salvo in salvos for batch in salvo.against(engine.compiler)]
        programs = [Program(engine, salvos, order, starts) for order in fixed_orders(engine)]
        self.ignored.setdefault(volley, list(ignored(programs[0]))).extend(gaps(salvos))
        self.caveats.setdefault(volley, []).extend(policies(programs[0]))
        chosen = np.zeros(len(starts), int)
        if len(programs) > 1:
            scores = np.array(
                [p.backward(engine.values(p.states, engine.criteria)) for p in programs]
            )
            count = len(engine.criteria)
            chosen[:] = [first_best(scores[:, row], count, False) for row in range(len(starts))]
        return [
            (program.states, program.run(chances=(chances * (chosen == n)[:, None])[:, None]))
            for n, program in enumerate(programs)
            if n in chosen
        ]


def _has_too_many_states(unit: Unit) -> bool:
    """Under the best order, any groups may have losses while any one has a wounded model."""
    guards = [group for group in unit.groups if group.models_left and not group.character]
    states = prod(g.models_left + 1 for g in guards) * (1 + sum(g.wounds - 1 for g in guards))
    return len(guards) > _MOST_GROUPS or (len(guards) > 1 and states > _MOST_STATES)
