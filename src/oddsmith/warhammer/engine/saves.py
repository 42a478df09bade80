"""The step for saves that are rolled together: which response serves it, and reusing one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.warhammer.compile.allocation import Allocation, Order, Preference, leading
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.blows import Blows
from oddsmith.warhammer.engine.ladder import Ladder
from oddsmith.warhammer.engine.lines import DamageLines, LineResponse
from oddsmith.warhammer.engine.states import Index, State
from oddsmith.warhammer.engine.steps import Declared, Response, Step
from oddsmith.warhammer.engine.walk import Walk, face_weights

_FEW_ROUTES = 4
_WORTH_KEEPING = 32
_KEPT_CELLS = 30_000_000


def declared(
    blows: Blows,
    allocation: Allocation,
    lines: DamageLines,
    preference: Preference,
    needs: tuple[int, ...],
    starts: Sequence[State],
    ends: Index,
    most: int,
) -> Step:
    """The step for up to `most` saves.

    A response does not depend on the hit and wound rolls. So a search, which meets one batch from
    many states and with many buffs, reuses any large one that covers the states and the dice.
    """
    if len(starts) < _WORTH_KEEPING or not blows.plain:
        return _build(blows, allocation, lines, preference, needs, starts, ends, most)
    batch, kept = blows.batch, lines.kept
    damage = (batch.damage, batch.reroll_damage_up_to, batch.harm)
    key = (needs, damage, batch.reroll_saves, batch.precision, preference, allocation.structure())
    step, rows, reached = kept.pop(key, (None, Index(), None))
    if step is None or step.most < most or not rows.keys() >= set(starts):
        rows, reached = Index.of(list(rows | Index.of(starts))), Index()
        most_ever = max(most, step.most) if step else most
        step = _build(blows, allocation, lines, preference, needs, list(rows), reached, most_ever)
    kept[key] = step, rows, reached
    width = sum(allocation.target.totals)
    while sum(each.routes * each.most * width for each, _, _ in kept.values()) > _KEPT_CELLS:
        del kept[next(iter(kept))]
    return _StepSlice(step, [rows[state] for state in starts], reached, ends, most)


def _build(
    blows: Blows,
    allocation: Allocation,
    lines: DamageLines,
    preference: Preference,
    needs: tuple[int, ...],
    starts: Sequence[State],
    ends: Index,
    most: int,
) -> Declared:
    batch, sorting = blows.batch, blows.ruleset.save_order
    orders = [allocation.orders(state, preference, batch.precision) for state in starts]
    budget.check(blows.numbers, 20 * (most + 1) * sum(map(len, orders)))
    routes = [(state, order) for state, own in zip(starts, orders, strict=True) for order in own]
    # The group that leads decides which saves are re-rolled, or even what all of them need.
    by_lead: dict[int, list[int]] = {needs[0]: list(range(len(routes)))}
    if sorting == "leading" or (batch.reroll_saves == "failed" and sorting != "rolled"):
        by_lead = {}
        for number, (state, order) in enumerate(routes):
            first = (*leading(order, state, blows.target), 0)[0]
            by_lead.setdefault(needs[max(first, ~first)], []).append(number)
    responses: list[tuple[list[int], Response]] = []
    for lead, numbers in by_lead.items():
        rolls = (lead,) * len(needs) if sorting == "leading" else needs
        weights = face_weights(lead, batch.reroll_saves)
        mine: list[tuple[State, Order]] = [routes[number] for number in numbers]
        if not blows.plain or (sorting != "ascending" and len(set(rolls)) > 1):
            responses.append((numbers, Walk(mine, ends, most, rolls, weights, blows)))
            continue
        legs = [lines.line(*route) for route in mine]
        below = [sum(weights[: needed - 1]) for needed in rolls]
        if len(legs) <= _FEW_ROUTES and (damage := blows.fixed_damage()):
            for number, (state, _), leg in zip(numbers, mine, legs, strict=True):
                responses.append(([number], Ladder(state, leg, ends, most, below, damage, blows)))
        else:
            responses.append((numbers, LineResponse(legs, ends, most, below, blows, lines)))
    return Declared(starts, orders, responses, most, blows.numbers)


class _StepSlice:
    """Some of a step's starts and dice. See `steps.Step`."""

    def __init__(self, step: Declared, rows: list[int], reached: Index, ends: Index, most: int):
        self.most, self.options, self._step, self._ends = most, step.options, step, ends
        self._size = len(step.options.options)
        self._rows: Any = slice(len(rows)) if rows == list(range(len(rows))) else np.array(rows)
        self._places = np.array([ends[state] for state in reached])

    def backward(self, values: Array, criteria: int) -> tuple[Array, Any]:
        values, chosen = self._step.backward(values[self._places], criteria)
        return values[self._rows, : self.most + 1], chosen

    def forward(self, chances: Array, chosen: Any, count: bool) -> Array:
        step = self._step
        whole = step.numbers.zeros((self._size, step.most + 1, *chances.shape[2:]))
        whole[self._rows, : self.most + 1] = chances
        reached = step.forward(whole, chosen, count)
        result = step.numbers.zeros((len(self._ends), *reached.shape[1:]))
        result[self._places] = reached
        return result

    def decision(self, chosen: Any, state: State, number: int, pending: int) -> Any:
        return self._step.decision(chosen, state, number, pending)
