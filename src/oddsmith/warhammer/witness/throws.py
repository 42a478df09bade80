"""The attacker's dice in many trials at once: attacks, and each stage up to the save."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from oddsmith.dice import Dice
from oddsmith.dice.arithmetic import Array
from oddsmith.warhammer.compile.batch import MORTAL, Roll, Volley
from oddsmith.warhammer.witness.plan import COUNTED, Die
from oddsmith.warhammer.witness.rows import each
from oddsmith.warhammer.witness.streams import Streams

STOPPED, PASSED, CRITICAL = range(3)


def attacks(streams: Streams, number: int, volleys: Sequence[Volley], rows: Array) -> Array:
    """How many attacks the batch makes in each row."""
    total = np.zeros(len(rows), np.int64)
    for volley in volleys:
        random = volley.attacks.sides or volley.bonus.sides
        for _ in range(volley.copies if random else 1):
            rolled = streams.total((number, "attacks"), rows, volley.attacks)
            low = rolled <= volley.reroll_up_to
            rolled[low] = streams.total((number, "attacks again"), rows[low], volley.attacks)
            bonus = streams.total((number, "attacks bonus"), rows, volley.bonus)
            total += np.maximum(rolled + bonus, rolled > 0) * (1 if random else volley.copies)
    return total


class Throw:
    """One stage of one batch."""

    def __init__(self, streams: Streams, number: int, roll: Roll) -> None:
        self.streams, self.roll, self._purpose = streams, roll, (number, roll.name)
        self._results = np.array([(f in roll.passes) + (f in roll.critical) for f in range(7)])
        self._again = np.array([face in roll.reroll for face in range(7)])

    def die(self, rows: Array) -> tuple[Array, Array]:
        """One die in each row: its result, and whether it was re-rolled."""
        faces = self.streams.roll((*self._purpose, "first"), rows)
        again = self._again[faces]
        if self.roll.reroll:
            faces[again] = self.streams.roll((*self._purpose, "again"), rows[again])
        return self._results[faces], again

    def single(self, rows: Array) -> Array:
        """The result of one single re-roll in each row."""
        return self._results.take(self.streams.roll((*self._purpose, "single"), rows))

    def mortals(self, rows: Array, dice: Array) -> Array:
        """The mortal wounds of so many dice in each row, where the face decides the amount."""
        total, roll = np.zeros(len(rows), np.int64), self.roll
        for at in each(dice):
            faces = self.streams.roll((*self._purpose, "first"), rows[at])
            for face in roll.critical:
                own, wounds = at[faces == face], roll.mortals_on(face)
                total[own] += self.streams.total((*self._purpose, "mortals"), rows[own], wounds)
        return np.minimum(total, roll.cap) if roll.cap else total

    def bonus(self, what: str, dice: Dice, rows: Array, criticals: Array) -> Array:
        """The total of one roll of `dice` for each critical."""
        if not dice.sides:
            return criticals * dice.bonus
        total = np.zeros_like(criticals)
        for at in each(criticals):
            total[at] += self.streams.total((*self._purpose, what), rows[at], dice)
        return total


def through(
    streams: Streams, number: int, chain: Sequence[Roll], rows: Array, dice: Array
) -> dict[str, Array]:
    """What so many attacks come to in each row: hits, wounds, and each kind of wound."""

    def zeros() -> Array:
        return np.zeros(len(rows), np.int64)

    if chain[0].tiers or chain[0].cap:
        return {MORTAL: Throw(streams, number, chain[0]).mortals(rows, dice)}
    found: dict[str, Array] = defaultdict(zeros)
    going = {Die(): dice}
    for roll in chain:
        throw, criticals, failures = Throw(streams, number, roll), zeros(), zeros()
        arriving, going = going, defaultdict(zeros)
        special = roll.adds or roll.mortals or Die().critical(roll) != Die()
        for die, count in sorted(arriving.items()):
            if roll.automatic or roll.name in die.skips:
                going[die] += count
                continue
            passes, own = zeros(), zeros()
            for at in each(count):
                results, again = throw.die(rows[at])
                passes[at] += results != STOPPED
                if special:
                    own[at] += results == CRITICAL
                if roll.single_rerolls:
                    failures[at] += (results == STOPPED) & ~again
            going[die] += passes - own
            going[die.critical(roll)] += own
            criticals += own
        for at in each(np.minimum(failures, roll.single_rerolls)):
            results = throw.single(rows[at])
            going[Die()][at] += results == PASSED
            going[Die().critical(roll)][at] += results == CRITICAL
            criticals[at] += results == CRITICAL
        if special:
            going[Die()] += throw.bonus("adds", roll.adds, rows, criticals)
            found[MORTAL] += throw.bonus("mortals", roll.mortals, rows, criticals)
        if roll.name in COUNTED:
            found[COUNTED[roll.name]] += sum(going.values())
    for die, count in going.items():
        found[die.place] += count
    return found
