"""One attack resolved as the rules are written: a die at a time, with a record of each."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from oddsmith.warhammer.compile.batch import MORTAL, Roll
from oddsmith.warhammer.witness.models import Blow, Models, Pick, roll_stage
from oddsmith.warhammer.witness.plan import COUNTED, SAVES, Count, Die, Facing, Plan, Position
from oddsmith.warhammer.witness.streams import Hand
from oddsmith.warhammer.witness.trace import Rolled, Step


class Record:
    """What one batch has done so far."""

    def __init__(self, facing: Facing) -> None:
        self.facing = facing
        self.strength: int | None = None
        self.rolls: list[Rolled] = []
        self.orders: list[tuple[str, ...]] = []
        self.steps: list[Step] = []
        self.held: list[Step] = []
        self.tally: Counter[str] = Counter()


class Table:
    """One attack in progress."""

    def __init__(self, plan: Plan, hand: Hand) -> None:
        self.plan, self.hand, self.models = plan, hand, Models(plan.target)
        self.records: list[Record] = []
        self._waiting: Counter[Count] = Counter()
        self._attacks_left = 0

    def play(self, batches: int | None = None) -> "Table":
        """Fire every batch, or just the first few, and then land the wounds held back."""
        for number in range(len(self.plan.salvos))[:batches]:
            self.records.append(Record(self.plan.facing(number, self.models.lost)))
            self._fire(self.records[-1])
        for record in self.records:
            for kind in record.facing.held:
                record.held += self._one_at_a_time(record, kind)
        return self

    def _fire(self, record: Record) -> None:
        facing, batch = record.facing, record.facing.batch
        attacks = record.tally["attacks"] = self._attacks(facing)
        strength = self.hand.total((facing.number, "strength"), batch.strength)
        record.strength = strength if batch.strength.sides else None
        self._attacks_left = attacks
        for together in [1] * attacks if facing.one_by_one else [attacks]:
            dice = [Die()] * together
            for roll in batch.chains[strength - batch.strength.min]:
                dice = self._stage(record, roll, dice)
            self._waiting.update((facing.number, die.place) for die in dice)
            for kind in facing.now:
                resolve = self._saves if facing.declares(kind) else self._one_at_a_time
                record.steps += resolve(record, kind)
            self._attacks_left -= together

    def _attacks(self, facing: Facing) -> int:
        total, hand, number = 0, self.hand, facing.number
        for volley in facing.batch.volleys:
            for _ in range(volley.copies):
                rolled = hand.total((number, "attacks"), volley.attacks)
                if rolled <= volley.reroll_up_to:
                    rolled = hand.total((number, "attacks again"), volley.attacks)
                bonus = hand.total((number, "attacks bonus"), volley.bonus)
                total += max(rolled + bonus, 1 if rolled else 0)
        return total

    def _stage(self, record: Record, roll: Roll, dice: list[Die]) -> list[Die]:
        """The dice that go on to the next stage."""
        hand, number = self.hand, record.facing.number
        going = [die for die in dice if roll.automatic or roll.name in die.skips]
        rolling = [die for die in sorted(dice) if not (roll.automatic or roll.name in die.skips)]
        thrown = [(die, roll_stage(hand, number, roll)) for die in rolling]
        failures = [
            place
            for place, (_, rolled) in enumerate(thrown)
            if rolled.result == "stopped" and rolled.rerolled_from is None
        ]
        for place in failures[: roll.single_rerolls]:
            thrown[place] = Die(), roll_stage(hand, number, roll, thrown[place][1].die)
        for die, rolled in thrown:
            record.rolls.append(rolled)
            if rolled.result == "passed":
                going.append(die)
            elif rolled.result == "critical":
                going.append(die.critical(roll))
                going += [Die()] * hand.total((number, roll.name, "adds"), roll.adds)
                mortals = hand.total((number, roll.name, "mortals"), roll.mortals_on(rolled.die))
                self._waiting[number, MORTAL] += mortals
        if roll.cap:
            self._waiting[number, MORTAL] = min(self._waiting[number, MORTAL], roll.cap)
        if roll.name in COUNTED:
            record.tally[COUNTED[roll.name]] += len(going)
        return going

    def _legal(self, facing: Facing, kind: str) -> list[Any]:
        return facing.legal(kind, self.models.lost, tuple(self.models.marked))

    def _choose(self, facing: Facing, kind: str) -> Any:
        """The defender's order or pool, or None if there is nobody to choose."""
        legal, models = self._legal(facing, kind), self.models
        if len(legal) < 2:
            return legal[0] if legal else None
        known = (models.lost, tuple(models.marked), models.used, self._waiting, self._attacks_left)
        return facing.best(kind, Position(*known))

    def _one_at_a_time(self, record: Record, kind: str) -> list[Step]:
        """Each wound is allocated, then saved if it can be."""
        facing, models, steps = record.facing, self.models, []
        count = (facing.number, kind)
        while self._waiting[count]:
            pool = self._choose(facing, kind)
            self._waiting[count] -= 1
            needs, die, first = 7, None, None
            if pool is not None:
                if facing.each_wound and not facing.batch.direct and not models.is_wounded(pool):
                    models.marked[pool] = 1
                if kind in SAVES:
                    needs = facing.needs(kind)[pool]
                    die, first = self._save_die(facing, kind, needs)
            elif kind in SAVES:
                die = self.hand.roll((facing.number, kind))

            def pick() -> int | None:
                return next(iter(self._legal(facing, kind)), None)

            steps.append(self._resolve(record, kind, pool, needs, (die, first), pick))
        return steps

    def _save_die(self, facing: Facing, kind: str, needs: int) -> tuple[int, int | None]:
        """The die that stands, and the one that it replaced."""
        die, policy = self.hand.roll((facing.number, kind)), facing.batch.reroll_saves
        if (policy == "ones" and die == 1) or (policy == "failed" and die < needs):
            return self.hand.roll((facing.number, kind, "again")), die
        return die, None

    def _saves(self, record: Record, kind: str) -> list[Step]:
        """An order is declared, and then every save is rolled."""
        facing, sorting = record.facing, self.plan.ruleset.save_order
        number, needs = self._waiting[facing.number, kind], facing.needs(kind)
        if not number:
            return []
        order = list(self._choose(facing, kind))
        self._waiting[facing.number, kind] = 0
        if order:
            record.orders.append(tuple(self.plan.allocation.names(tuple(order))))

        def pick() -> int | None:
            return self._current(order)[1]

        lead = pick()
        lead_needs = 0 if lead is None else needs[lead]
        dice = []
        if sorting != "rolled":
            dice = [self._save_die(facing, kind, lead_needs) for _ in range(number)]
        if sorting in ("ascending", "descending"):
            dice.sort(key=lambda pair: pair[0], reverse=sorting == "descending")
        steps = []
        for place in range(number):
            gone, pool = self._current(order)
            del order[:gone]
            needed = lead_needs if sorting == "leading" or pool is None else needs[pool]
            die = dice[place] if dice else self._save_die(facing, kind, needed)
            steps.append(self._resolve(record, kind, pool, needed, die, pick))
        return steps

    def _current(self, order: Sequence[int]) -> tuple[int, int | None]:
        """How many entries of an order are used up, and the pool of the next."""
        for place, entry in enumerate(order):
            if self.models.pools[entry] if entry >= 0 else self.models.is_wounded(~entry):
                return place, max(entry, ~entry)
        return len(order), None

    def _resolve(
        self,
        record: Record,
        kind: str,
        pool: int | None,
        needs: int,
        dice: tuple[int | None, int | None],
        pick: Pick,
    ) -> Step:
        facing, models, die = record.facing, self.models, dice[0]
        blow = Blow(facing, models, self.hand, pick)
        if pool is None:
            result = "discarded"
        elif die is not None and die >= needs:
            result = "saved"
        else:
            result = "no save" if die is None else "failed"
            record.tally["unsaved"] += kind != MORTAL and not facing.batch.direct
            blow.land(kind, pool)
        return Step(
            facing.number + 1,
            kind,
            *dice,
            None if pool is None else models.name(pool),
            None if pool is None or needs == 7 else needs,
            result,
            blow.negated,
            tuple(blow.rolls),
            tuple(blow.damage),
            models.left(),
        )
