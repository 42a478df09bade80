"""One batch against one view of the target: its offence, and the steps that resolve it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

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
from oddsmith.warhammer.engine.offence import Offence
from oddsmith.warhammer.engine.states import Index, State
from oddsmith.warhammer.engine.steps import (
    Declared,
    Edges,
    OneAtATime,
    Response,
    Step,
    StepSlice,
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
        if self.preference is None and blows.plain:
            hardest = max(max(blows.damage(harm))[0] for harm in batch.harm)
            orders = self.allocation.telling_orders(starts, batch.precision, most, hardest or 1)
        else:
            orders = [
                self.allocation.orders(each, self.preference, batch.precision) for each in starts
            ]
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
