"""The defending models one by one, and what one wound does to them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import ceil

from oddsmith.warhammer.compile.batch import MORTAL, Harm, Roll
from oddsmith.warhammer.compile.target import Target
from oddsmith.warhammer.witness.plan import FEEL_NO_PAIN, NEGATION, REROLL, Facing, Once
from oddsmith.warhammer.witness.streams import Hand
from oddsmith.warhammer.witness.trace import Damage, Left, Rolled

Pick = Callable[[], int | None]
"""The pool whose model is next in line, if any lives."""


class Models:
    """Each pool's living models, as their wounds left. A pool's last is the one that is hit."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.pools: list[list[int]] = []
        for pool in target.pools:
            whole, part = divmod(pool.total - pool.lost, pool.wounds)
            self.pools.append([pool.wounds] * whole + ([part] if part else []))
        self.marked = [0] * len(self.pools)
        self.used: Counter[Once] = Counter()

    @property
    def lost(self) -> tuple[int, ...]:
        """The wounds that each pool has lost."""
        pairs = zip(self.target.totals, self.pools, strict=True)
        return tuple(total - sum(models) for total, models in pairs)

    def name(self, pool: int) -> str:
        """The group that a pool belongs to."""
        return self.target.names[self.target.pools[pool].line]

    def is_wounded(self, pool: int) -> bool:
        """Whether the pool has a model that has lost wounds and lives."""
        return bool(self.pools[pool]) and self.pools[pool][-1] < self.target.pools[pool].wounds

    def wound(self, pool: int, wounds: int) -> tuple[int, bool]:
        """One model loses wounds. Returns how many it had to lose, and whether it is slain."""
        models = self.pools[pool]
        taken = min(wounds, models[-1])
        models[-1] -= taken
        if taken:
            self.marked[pool] = 0
        slain = not models[-1]
        if slain:
            models.pop()
        return taken, slain

    def left(self) -> tuple[Left, ...]:
        by_name: dict[str, list[int]] = {name: [] for name in self.target.names}
        for pool, models in enumerate(self.pools):
            by_name[self.name(pool)] += models
        return tuple(Left(name, len(models), sum(models)) for name, models in by_name.items())


def roll_stage(hand: Hand, number: int, roll: Roll, first: int | None = None) -> Rolled:
    """One die of a stage. With `first`, a single re-roll of a die that showed that."""
    die = hand.roll((number, roll.name, "first" if first is None else "single"))
    if first is None and die in roll.reroll:
        first, die = die, hand.roll((number, roll.name, "again"))
    result = "critical" if die in roll.critical else "passed" if die in roll.passes else "stopped"
    return Rolled(roll.name, die, first, result)


class Blow:
    """One wound that was not saved, with a record of what it did."""

    def __init__(self, facing: Facing, models: Models, hand: Hand, pick: Pick) -> None:
        self.facing, self.batch, self.rules = facing, facing.batch, facing.plan.ruleset
        self.models, self.hand, self.pick = models, hand, pick
        self.negated = False
        self.rolls: list[Rolled] = []
        self.damage: list[Damage] = []

    def land(self, kind: str, pool: int) -> None:
        """Inflict it on a model of this pool."""
        batch = self.batch
        if kind == MORTAL:
            self._on_one_model(pool, None, 1, batch.mortal_fnp[pool])
        elif self.facing.is_mortal(kind):
            rolled, damage = self._damage(batch.devastating_harm[pool])
            if self.rules.devastating_spills and not batch.direct:
                self._spilling(pool, rolled, damage, batch.mortal_fnp, self.pick)
            else:
                self._on_one_model(pool, rolled, damage, batch.devastating_harm[pool].fnp)
        else:
            self._failed_save(pool)

    def _failed_save(self, pool: int) -> None:
        owner, models = self.batch.negates[pool], self.models
        if owner is not None and not models.used[NEGATION, owner]:
            models.used[NEGATION, owner], self.negated = 1, True
        before = models.lost
        for feels in self._after_save(self.batch.after_save[pool], ()):
            saver = pool if models.lost == before else self.pick()
            if saver is not None:
                self._normal_damage(saver, feels)

    def _after_save(self, stages: Sequence[Roll], skips: tuple[str, ...]) -> Iterator[bool]:
        """For each die that comes through these stages: whether Feel No Pain applies to it."""
        if not stages:
            yield FEEL_NO_PAIN not in skips
            return
        roll, later, number = stages[0], stages[1:], self.facing.number
        if roll.name not in skips:
            self.rolls.append(rolled := roll_stage(self.hand, number, roll))
            if rolled.result == "stopped":
                return
            if rolled.result == "critical":
                yield from self._after_save(later, (*skips, roll.skips))
                for _ in range(self.hand.total((number, roll.name, "adds"), roll.adds)):
                    yield from self._after_save(later, ())
                return
        yield from self._after_save(later, skips)

    def _normal_damage(self, saver: int, feels: bool) -> None:
        def recipient(pool: int | None) -> int | None:
            others = () if pool is None else self.models.target.pools[pool].damage_to
            return next((other for other in others if self.models.pools[other]), pool)

        pool = recipient(saver)
        assert pool is not None
        harm = self.batch.harm[pool]
        rolled, damage = self._damage(harm._replace(set_to=0) if self.negated else harm)
        fnps = [each.fnp if feels else 7 for each in self.batch.harm]
        if self.rules.damage_spills:
            self._spilling(pool, rolled, damage, fnps, lambda: recipient(self.pick()))
        else:
            self._on_one_model(pool, rolled, damage, fnps[pool])

    def _roll_damage(self, may_use_single: bool) -> int:
        batch, dice, used = self.batch, self.batch.damage, self.models.used
        first, again = (self.facing.number, "damage"), (self.facing.number, "damage again")
        faces = [self.hand.roll(first, sides) for sides in dice.sides]
        total = sum(faces) + dice.bonus
        if faces and total <= batch.reroll_damage_up_to:
            return self.hand.total(again, dice)
        if not may_use_single or used[REROLL, batch.slot] >= batch.single_damage_rerolls:
            return total
        if self.rules.single_reroll_takes == "all-dice":
            if total < dice.mean:
                used[REROLL, batch.slot] += 1
                return self.hand.total(again, dice)
            return total
        pairs = zip(faces, dice.sides, strict=True)
        gain, face, sides = max(((sides + 1) / 2 - face, face, sides) for face, sides in pairs)
        if gain > 0:
            used[REROLL, batch.slot] += 1
            return total - face + self.hand.roll(again, sides)
        return total

    def _damage(self, harm: Harm) -> tuple[int | None, int]:
        """The roll, if there is one, and the damage after its modifiers."""
        rolled = self._roll_damage(harm.set_to is None)
        bonus = self.hand.total((self.facing.number, "damage bonus"), harm.bonus)
        shown = rolled if self.batch.damage.sides else None
        if harm.set_to == 0 and self.rules.zero_damage_is_final:
            return shown, 0
        modifiers: dict[str, Callable[[Fraction], Fraction]] = {
            "set": lambda value: value if harm.set_to is None else Fraction(harm.set_to),
            "multiply": lambda value: value * harm.multiplier,
            "add": lambda value: value + bonus,
            "divide": lambda value: value / 2 if harm.halve else value,
            "subtract": lambda value: value - harm.reduction,
        }
        value = Fraction(rolled)
        for step in self.rules.damage_order:
            value = modifiers[step](value)
        return shown, max(ceil(value), 1 if modifiers["set"](Fraction(rolled)) else 0)

    def _feel_no_pain(self, fnp: int, points: int) -> list[int]:
        purpose = (self.facing.number, FEEL_NO_PAIN)
        return [self.hand.roll(purpose) for _ in range(points if fnp < 7 else 0)]

    def _on_one_model(self, pool: int, rolled: int | None, damage: int, fnp: int) -> None:
        dice = self._feel_no_pain(fnp, damage)
        lost, slain = self.models.wound(pool, damage - sum(die >= fnp for die in dice))
        self.damage.append(Damage(self.models.name(pool), rolled, damage, tuple(dice), lost, slain))

    def _spilling(
        self, pool: int | None, rolled: int | None, damage: int, fnps: Sequence[int], pick: Pick
    ) -> None:
        while pool is not None:
            dice: list[int] = []
            points, lost, slain = 0, 0, False
            while points < damage and not slain:
                points += 1
                die = self._feel_no_pain(fnps[pool], 1)
                taken, slain = self.models.wound(pool, 0 if die and die[0] >= fnps[pool] else 1)
                dice, lost = dice + die, lost + taken
            name = self.models.name(pool)
            self.damage.append(Damage(name, rolled, points, tuple(dice), lost, slain))
            damage, rolled = damage - points, None
            pool = pick() if damage else None
