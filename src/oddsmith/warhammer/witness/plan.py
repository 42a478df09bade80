"""What both players do, for a resolver that rolls the dice: the batches, and each choice.

The exact engine is solved only when a choice that the scenario leaves to "best" really arises.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from math import prod
from typing import Any, NamedTuple

from oddsmith.dice.arithmetic import DOUBLES
from oddsmith.errors import LimitError
from oddsmith.names import unique
from oddsmith.warhammer.compile.allocation import Preference
from oddsmith.warhammer.compile.batch import (
    CRITICAL_SAVE,
    DEVASTATING,
    MORTAL,
    SAVE,
    UNSAVEABLE,
    Batch,
    Roll,
)
from oddsmith.warhammer.compile.salvo import Loadouts, Salvo, gather
from oddsmith.warhammer.compile.target import View
from oddsmith.warhammer.engine.blows import state_of
from oddsmith.warhammer.engine.budget import TooLargeToSolveError
from oddsmith.warhammer.engine.program import Engine, Program
from oddsmith.warhammer.engine.search import best_attack
from oddsmith.warhammer.resolution import caveats, gaps, order_used
from oddsmith.warhammer.rules.scenario import Scenario

SAVES = (SAVE, CRITICAL_SAVE)
NEGATION, REROLL = "negation", "re-roll"
FEEL_NO_PAIN = "feel-no-pain"
STAGES = ("attacks", "hits", "wounds", "unsaved")
COUNTED = {"hit": "hits", "wound": "wounds"}
"""The measure that a die adds to when it gets past a stage."""

Count = tuple[int, str]
"""A batch's place in the attack, and one kind of its wounds."""
Once = tuple[str, int]
"""A `NEGATION` and its owner, or a batch's single damage `REROLL` and its slot."""


class Die(NamedTuple):
    """What an attack has earned so far. Both resolvers roll a stage's dice in this order."""

    skips: tuple[str, ...] = ()
    to: str = SAVE

    def critical(self, roll: Roll) -> "Die":
        """The same attack after a critical."""
        skips = (*self.skips, roll.skips) if roll.skips else self.skips
        return Die(skips, roll.critical_to or self.to)

    @property
    def place(self) -> str:
        """The kind of wound that it is, at the end of the chain."""
        return UNSAVEABLE if SAVE in self.skips and self.to in SAVES else self.to


class Position(NamedTuple):
    """All that the defender knows when choosing."""

    lost: tuple[int, ...]
    marked: tuple[int, ...]
    """By pool: whether an unwounded model has been assigned an attack."""
    used: Mapping[Once, int]
    waiting: Mapping[Count, int]
    """The wounds known to be on their way, the present one included."""
    attacks_left: int


class Plan:
    """One scenario's batches in the order that they are fired."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.ruleset = scenario, scenario.ruleset
        self.engine = engine = Engine(scenario, DOUBLES)
        self.target, self.allocation = engine.target, engine.allocation
        self.fixed: Preference = None
        self._program: Program | None = None
        self._notes: tuple[str, ...] = ()
        self._facings: dict[tuple[int, View], Facing] = {}
        loadouts = Loadouts.of(scenario.armed)
        weapons = loadouts.weapons(next(loadouts.picks()))
        self.salvos: Sequence[Salvo] = gather(engine.compiler, weapons)
        one_order = scenario.order == "best" and self.ruleset.allocation == "once"
        if (
            loadouts.size > 1
            or (scenario.weapon_order == "best" and len(self.salvos) > 1)
            or any(any(salvo.choices().values()) for salvo in self.salvos)
            or (one_order and len(self.target.pools) > 1)
        ):
            with _solving():
                program, self._notes = best_attack(engine)
            self.salvos, self.fixed = program.salvos, program.fixed
            self._program = program
        elif one_order:
            self.fixed = (0,)

    def fire_instead(self, salvos: Sequence[Salvo]) -> None:
        """Put other batches in place of the plan's own, before it is used."""
        self.salvos, self._program = salvos, None

    def facing(self, number: int, lost: Sequence[int]) -> "Facing":
        """One batch, against the unit as it stands when the batch starts."""
        key = (number, self.target.view(lost))
        if key not in self._facings:
            self._facings[key] = Facing(self, number, self.salvos[number].batch(key[1]))
        return self._facings[key]

    @cached_property
    def program(self) -> Program:
        """The exact engine's program, solved for the best defence."""
        with _solving():
            self._program = self._program or Program(self.engine, self.salvos, self.fixed)
            self._program.solve()
        return self._program

    @property
    def batches(self) -> list[Batch]:
        """Each batch against the target as it first stands."""
        return [salvo.batch(self.target.first_view) for salvo in self.salvos]

    @property
    def order(self) -> str | tuple[str, ...]:
        """The order declared, or the policy's name."""
        return order_used(self.engine, self.fixed)

    @property
    def ignored(self) -> tuple[str, ...]:
        parts = (part for salvo in self.salvos for part in salvo.parts())
        return unique(self.scenario.ignored, *(part.ignored for part in parts), gaps(self.salvos))

    @property
    def notes(self) -> tuple[str, ...]:
        """What else the reader should know."""
        policies = caveats(self._program) if self._program else []
        if not self._program and any(batch.single_damage_rerolls for batch in self.batches):
            policies = ["A single damage re-roll goes to the first roll below average."]
        return (*self.scenario.notes, *self._notes, *policies)

    def typical_dice(self) -> float:
        """About how many dice one trial rolls."""
        return sum(map(_typical_dice, self.batches))


@contextmanager
def _solving() -> Iterator[None]:
    try:
        yield
    except TooLargeToSolveError:
        raise LimitError(
            "the best play comes from the exact engine, and this attack is too large for it. "
            "Declare the defender's order, or name a heuristic such as 'best-save-first', and "
            "leave none of the attacker's choices to 'best'.",
            field="order",
        ) from None


def _typical_dice(batch: Batch) -> float:
    def growth(rolls: Sequence[Roll]) -> float:
        return prod(
            1 + sum(r.adds.mean + r.mortals_on(face).mean for face in r.critical) / 6 for r in rolls
        )

    attacks = sum(v.copies * max(v.attacks.mean + v.bonus.mean, 1) for v in batch.volleys)
    chain = max(len(rolls) * growth(rolls) for rolls in batch.chains)
    return attacks * chain * max(map(growth, batch.after_save))


class Facing:
    """One batch against one view of the target: when its wounds land, and who may take them."""

    def __init__(self, plan: Plan, number: int, batch: Batch) -> None:
        self.plan, self.number, self.batch = plan, number, batch
        rules, weapon = plan.ruleset, plan.salvos[number].weapons[0]
        self.preference = plan.fixed or plan.allocation.preference(batch, weapon)
        self.each_wound = rules.allocation == "each-wound"
        rolls = [roll for chain in batch.chains for roll in chain]
        times = {}
        if any(roll.critical and roll.critical_to == DEVASTATING for roll in rolls):
            times[DEVASTATING] = "after-batch" if batch.direct else rules.devastating_timing
        if any(roll.critical and roll.mortals for roll in rolls):
            times[MORTAL] = "after-batch" if batch.direct else rules.mortal_timing
        first, last, self.held = (
            [kind for kind, time in times.items() if time == when]
            for when in ("first", "after-batch", "after-activation")
        )
        saves = () if batch.direct else (UNSAVEABLE, *SAVES[:: -1 if batch.critical_first else 1])
        self.now = [*first, *saves, *last]
        """The kinds of wound that land with the batch, in order. `held` wait for every batch."""
        together = first or last or len(batch.chains) > 1 or any(r.single_rerolls for r in rolls)
        self.one_by_one = self.each_wound and rules.defender_sees == "attack" and not together
        """Whether each attack is finished before the next is rolled."""
        self.legal = lru_cache(maxsize=20_000)(self._legal)

    def declares(self, kind: str) -> bool:
        """Whether these wounds are saved together, after an order is declared."""
        return kind in SAVES and not self.each_wound

    def needs(self, kind: str) -> tuple[int, ...]:
        """By pool: the roll that saves this kind of wound."""
        return self.batch.critical_needs if kind == CRITICAL_SAVE else self.batch.needs

    def is_mortal(self, kind: str) -> bool:
        """Whether these are mortal wounds, and not failed saves."""
        mortal = self.plan.ruleset.devastating_is_mortal or self.batch.direct
        return kind == MORTAL or (kind == DEVASTATING and mortal)

    def _legal(self, kind: str, lost: tuple[int, ...], marked: tuple[int, ...]) -> list[Any]:
        """The orders that may be declared, or else the pools that may take one wound."""
        allocation, precision = self.plan.allocation, self.batch.precision
        if self.declares(kind):
            return allocation.orders(lost, self.preference, precision)
        if kind == MORTAL and not self.each_wound:
            precision = ()
        return allocation.picks(lost, self.preference, precision, _pools(marked))

    def best(self, kind: str, position: Position) -> Any:
        """The exact engine's choice, where `legal` has several."""
        program, used = self.plan.program, position.used.items()
        negated = [owner for (what, owner), times in used if what == NEGATION and times]
        rerolls = {slot: times for (what, slot), times in used if what == REROLL}
        branches = program.firings[self.number].branches
        return program.decision(
            None if kind in self.held else self.number,
            (self.number, kind),
            state_of(position.lost, _pools(position.marked), negated, rerolls),
            position.waiting,
            [branch.resolver.batch for _, branch in branches].index(self.batch),
            position.attacks_left,
        )


def _pools(marked: Sequence[int]) -> list[int]:
    return [pool for pool, is_marked in enumerate(marked) if is_marked]
