"""Several units attack one target, one after another."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.dice import Distribution
from oddsmith.dice.arithmetic import Array, Number, arithmetic
from oddsmith.errors import InputError, LimitError
from oddsmith.names import unique
from oddsmith.warhammer.compile.allocation import Preference
from oddsmith.warhammer.compile.salvo import Salvo
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.blows import lasting
from oddsmith.warhammer.engine.program import Engine, Program
from oddsmith.warhammer.engine.search import best_attack, first_best, fixed_orders
from oddsmith.warhammer.engine.states import Index, State
from oddsmith.warhammer.resolution import caveats, gaps, ignored, losses, points
from oddsmith.warhammer.results import GroupLosses, Points
from oddsmith.warhammer.rules.scenario import Scenario

MAX_UNITS = 20


class After(NamedTuple):
    """The target's losses so far, once one more unit has attacked."""

    name: str
    weapons: tuple[str, ...]
    wounds_lost: Distribution
    models_slain: Distribution
    p_wipe: Number
    groups: tuple[GroupLosses, ...]
    points: Points | None


class Combined(NamedTuple):
    """The losses after each unit."""

    ruleset: str
    after: tuple[After, ...]
    ignored: tuple[str, ...]
    notes: tuple[str, ...]


class _Activation:
    """One unit's attack from each state that the earlier units can leave."""

    def __init__(
        self,
        first: Engine,
        scenario: Scenario,
        play: list[Salvo],
        starts: list[State],
        fixed: Preference,
    ):
        self.ends, self._size, self._numbers = Index(), len(starts), first.numbers
        # Blast, the target's strength and, under some rules, its Toughness are settled when the
        # unit declares its target.
        alike: dict[Any, list[int]] = {}
        pools, lone = first.target.pools, sum(g.count for g in scenario.target.groups) == 1
        for row, state in enumerate(starts):
            pairs = zip(state, pools, strict=False)
            left = [-((lost - pool.total) // pool.wounds) for lost, pool in pairs]
            weakened = lone and first.target.with_losses(scenario.target, state).weakened
            alike.setdefault((sum(left), tuple(map(bool, left)), weakened), []).append(row)
        self.gaps: list[str] = []
        self._parts: list[tuple[list[int], Program, Array]] = []
        for (models, *_), rows in alike.items():
            seen, state = scenario, starts[rows[0]]
            if models:
                seen = scenario.replace(target=first.target.with_losses(scenario.target, state))
            engine = Engine(seen, first.numbers, first.lines)
            batches = [b for each in play for b in each.against(engine.compiler)] if models else []
            self.gaps += gaps(batches)
            program = Program(engine, batches, fixed, [starts[row] for row in rows])
            places = np.array([self.ends[lasting(state)] for state in program.states])
            self._parts.append((rows, program, places))

    def backward(self, values: Array) -> Array:
        before = self._numbers.zeros((self._size, values.shape[1]))
        for rows, program, places in self._parts:
            before[rows] = program.backward(values[places])
        return before

    def forward(self, chances: Array) -> Array:
        after = self._numbers.zeros(len(self.ends))
        for rows, program, places in self._parts:
            np.add.at(after, places, program.run(chances=chances[rows, None, None])[:, 0])
        return after


@budget.question()
def combine(scenarios: Sequence[Scenario], *, exact: bool = False) -> Combined:
    """The attacks of several units on one target, in the order given.

    Wounds carry over, and the defender knows every attack that is coming. The first scenario sets
    the rules and the goal. Each unit's own open choices are those best against the fresh target.
    """
    if not 0 < len(scenarios) <= MAX_UNITS:
        raise LimitError(f"give from 1 to {MAX_UNITS} attacks, not {len(scenarios)}.")
    lead, numbers = scenarios[0], arithmetic(exact)
    for place, other in enumerate(scenarios):
        if _shape(other) != _shape(lead) or other.ruleset != lead.ruleset:
            raise InputError(f"attack {place + 1} has another target or ruleset than the first.")
    scenarios = [each.replace(goal=lead.goal) for each in scenarios]
    first = Engine(lead, numbers)
    alone = [best_attack(Engine(each, numbers, first.lines)) for each in scenarios]
    plays = [attack.program.salvos for attack in alone]

    def solved(fixed: Preference) -> tuple[Array, list[_Activation]]:
        chain, states = [], [first.start]
        for scenario, play in zip(scenarios, plays, strict=True):
            chain.append(_Activation(first, scenario, play, states, fixed))
            states = list(chain[-1].ends)
        values = first.values(states, first.criteria)
        for activation in reversed(chain):
            values = activation.backward(values)
        return values[0], chain

    orders, best = fixed_orders(first), 0
    if len(orders) > 1:
        best = first_best(np.array([solved(o)[0] for o in orders]), len(first.criteria), False)
    chances, after = numbers.array([1]), []
    left_out = [line for attack in alone for line in ignored(attack.program)]
    for place, activation in enumerate(solved(orders[best])[1]):
        left_out += activation.gaps
        chances = activation.forward(chances)
        lost, slain, wipe, groups = losses(first, list(activation.ends), chances)
        name = scenarios[place].attacker.name or scenarios[place].name or f"unit {place + 1}"
        spent = points(first, groups, [each.attacker for each in scenarios[: place + 1]])
        weapons = tuple(salvo.name for salvo in plays[place])
        after.append(After(name, weapons, lost, slain, wipe, groups, spent))
    pairs = zip(scenarios, alone, strict=True)
    notes = unique(n for s, a in pairs for n in (*s.notes, *a.notes, *caveats(a.program)))
    kinds = {group.character for group in lead.target.groups if group.models_left}
    if len(after) > 1 and len(kinds) > 1:
        notes += ("What a leader and its bodyguard give each other lasts through all the attacks.",)
    return Combined(lead.ruleset.name, tuple(after), unique(left_out), notes)


def _shape(scenario: Scenario) -> list[tuple[Any, ...]]:
    groups = scenario.target.groups
    return [(g.name, g.count, g.wounds, g.wounds_lost, g.character, g.damage_to) for g in groups]
