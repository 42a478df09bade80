"""The offence: the joint distribution of a batch's save dice, devastating and mortal wounds.

One attack is a polynomial whose exponents count what it produces. A batch is its power.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property, lru_cache
from math import prod
from operator import add
from typing import Any

import numpy as np

from oddsmith.dice import Dice, Distribution
from oddsmith.dice.arithmetic import Arithmetic, Array, from_weights, to_weights
from oddsmith.warhammer.compile.batch import (
    DEVASTATING,
    MORTAL,
    SAVE,
    UNSAVEABLE,
    Batch,
    Roll,
    Volley,
)
from oddsmith.warhammer.engine import budget

ATTACKS, HITS, WOUNDS = "attacks", "hits", "wounds"
NEGLIGIBLE = 1e-16
_SHORT = 24
_SMALL = 4096
_NO_DICE = Dice()

Polynomial = dict[tuple[int, ...], Any]


def rerolled(dice: Dice, up_to: int, numbers: Arithmetic) -> Distribution:
    """A roll's total, when any total of `up_to` or less is rolled again."""
    first = dice.distribution(exact=numbers.exact)
    return first.map(lambda total: first if total <= up_to else total) if up_to >= 0 else first


def attacks(volleys: Sequence[Volley], numbers: Arithmetic) -> Distribution:
    """The number of attacks."""
    total, fixed = None, 0
    for volley in volleys:
        if volley.attacks.sides or volley.bonus.sides:
            more = _one_weapon(volley, numbers).repeat(volley.copies)
            total = more if total is None else total + more
        else:
            fixed += volley.copies * _with_bonus(volley.attacks.bonus, volley.bonus.bonus)
    return Dice((), fixed).distribution(exact=numbers.exact) if total is None else total + fixed


def _with_bonus(rolled: int, bonus: int) -> int:
    return max(rolled + bonus, min(rolled, 1))


def _one_weapon(volley: Volley, numbers: Arithmetic) -> Distribution:
    rolled = rerolled(volley.attacks, volley.reroll_up_to, numbers)
    bonus = volley.bonus.distribution(exact=numbers.exact)
    if bonus.min >= 0:
        return rolled + bonus
    return rolled.map(lambda a: bonus.map(lambda b: _with_bonus(a, b)))


@lru_cache(maxsize=512)
def chances(roll: Roll) -> tuple[int, int, int, int]:
    """In 36ths: an ordinary pass, a critical, a failure re-rolled already, and one not yet."""
    if roll.automatic:
        return 36, 0, 0, 0
    again = len(roll.reroll)

    def share(faces: frozenset[int]) -> int:
        return 6 * len(faces - roll.reroll) + again * len(faces)

    fresh_failures = 6 * (6 - len(roll.passes | roll.reroll))
    passes = share(roll.passes)
    return (
        passes - share(roll.critical),
        share(roll.critical),
        36 - passes - fresh_failures,
        fresh_failures,
    )


def outcomes(batch: Batch) -> frozenset[str]:
    """The places where this batch's dice can end up."""
    return _outcomes(batch.chains, batch.direct)


@lru_cache(maxsize=1024)
def _outcomes(chains: tuple[tuple[Roll, ...], ...], direct: bool) -> frozenset[str]:
    found = set() if direct else {SAVE}
    for roll in (roll for chain in chains for roll in chain if roll.critical):
        found |= {
            roll.critical_to,
            MORTAL if roll.mortals else "",
            UNSAVEABLE if roll.skips == SAVE else "",
        }
    return frozenset(found - {""})


class _Attack:
    """The polynomial of one die from any stage of a chain on, over some counts.

    A stage with single re-rolls adds a count of its own: the failures that one could be spent on.
    """

    def __init__(self, chain: Sequence[Roll], counts: Sequence[str], numbers: Arithmetic) -> None:
        self.chain, self.numbers = chain, numbers
        self.singles = [index for index, roll in enumerate(chain) if roll.single_rerolls]
        self.axes: list[object] = [*counts, *self.singles]
        self.nothing = (0,) * len(self.axes)

    def marked(self, polynomial: Polynomial, axis: object, times: int = 1) -> Polynomial:
        if axis not in self.axes:
            return polynomial
        at = self.axes.index(axis)
        return {(*e[:at], e[at] + times, *e[at + 1 :]): w for e, w in polynomial.items()}

    def die(self, stage: int = 0, skips: tuple[str, ...] = (), to: str = SAVE) -> Polynomial:
        if stage == len(self.chain):
            place = UNSAVEABLE if SAVE in skips and to != DEVASTATING else to
            return self.marked({self.nothing: 1}, place)
        roll = self.chain[stage]
        if roll.name in skips:
            return self.passed(stage, skips, to)
        return self.rolled(stage, roll, skips, to)

    def rolled(
        self, stage: int, roll: Roll, skips: tuple[str, ...] = (), to: str = SAVE
    ) -> Polynomial:
        ordinary, critical, spent, fresh = chances(roll)
        nothing = {self.nothing: 1}
        parts = [(spent, nothing), (fresh, self.marked(nothing, stage))]
        if not _special(roll):
            ordinary, critical = ordinary + critical, 0
        if ordinary:
            parts.append((ordinary, self.passed(stage, skips, to)))
        if critical:
            result = self.passed(stage, (*skips, roll.skips), roll.critical_to or to)
            if roll.adds:
                result = _times(result, self.repeated(self.passed(stage, (), SAVE), roll.adds))
            if roll.mortals and MORTAL in self.axes:
                result = _times(result, self.mortals(roll))
            parts.append((critical, result))
        return _mixed([(self.numbers.ratio(share, 36), part) for share, part in parts if share])

    def mortals(self, roll: Roll) -> Polynomial:
        """What a critical inflicts. A roll with tiers has no re-rolls, so its faces weigh alike."""
        point = self.marked({self.nothing: 1}, MORTAL)
        if not roll.tiers:
            return self.repeated(point, roll.mortals)
        share = self.numbers.ratio(1, len(roll.critical))
        return _mixed([(share, self.repeated(point, roll.mortals_on(f))) for f in roll.critical])

    def passed(self, stage: int, skips: tuple[str, ...], to: str) -> Polynomial:
        tally = {"hit": HITS, "wound": WOUNDS}.get(self.chain[stage].name)
        return self.marked(self.die(stage + 1, skips, to), tally)

    def repeated(self, polynomial: Polynomial, times: Dice) -> Polynomial:
        odds = times.distribution(exact=self.numbers.exact)
        power, parts = {self.nothing: 1}, []
        for count in range(odds.max + 1):
            parts.append((odds.exactly(count), power))
            budget.check(self.numbers, 0, 2000 * len(power) * len(polynomial))
            power = _times(power, polynomial)
        return _mixed([part for part in parts if part[0]])


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    product: Polynomial = {}
    for a, p in left.items():
        for b, q in right.items():
            both = tuple(map(add, a, b))
            product[both] = product.get(both, 0) + p * q
    return product


def _mixed(parts: list[tuple[Any, Polynomial]]) -> Polynomial:
    total: Polynomial = {}
    for share, polynomial in parts:
        for exponents, weight in polynomial.items():
            total[exponents] = total.get(exponents, 0) + share * weight
    return total


def one_attack(batch: Batch, counts: Sequence[str], numbers: Arithmetic) -> Array:
    """The joint distribution of these counts for a single attack, without single re-rolls."""
    chain = [roll._replace(single_rerolls=0) for roll in batch.chains[0]]
    return _dense(_Attack(chain, counts, numbers).die(), numbers)


class Offence:
    """All that a batch rolls before the saves, each part worked out when first asked for."""

    def __init__(
        self,
        volleys: tuple[Volley, ...],
        strength: Dice,
        chains: tuple[tuple[Roll, ...], ...],
        counts: tuple[str, ...],
        numbers: Arithmetic,
    ) -> None:
        self.strength, self.chains, self.counts, self.numbers = strength, chains, counts, numbers
        self.attacks = attacks(volleys, numbers)
        most = self.attacks.max * prod(
            1 + r.adds.max + r.most_mortals for r in chains[0] if _special(r)
        )
        self.small = not numbers.exact and (most + 1) ** len(counts) <= _SMALL
        self._totals = {ATTACKS: self.attacks}

    @cached_property
    def odds(self) -> Array:
        """The joint distribution of the counts. Read-only."""
        odds = self._of(self.counts)
        odds.flags.writeable = False
        return odds

    @cached_property
    def per_attack(self) -> dict[str, Any]:
        """Each count's mean, for one attack."""
        means, odds = {}, self.odds
        for axis, count in enumerate(self.counts):
            margin = odds.swapaxes(0, axis).reshape(odds.shape[axis], -1).sum(1)
            mean = margin @ np.arange(len(margin))
            means[count] = (mean if self.numbers.exact else float(mean)) / (self.attacks.mean or 1)
        return means

    def total(self, stage: str) -> Distribution:
        """The number of attacks, hits or wounds."""
        if stage not in self._totals:
            usual = all([roll.name for roll in chain] == ["hit", "wound"] for chain in self.chains)
            all_saved = stage == WOUNDS and usual and self.counts == (SAVE,)
            odds = self.odds if all_saved else self._of([stage])
            self._totals[stage] = Distribution.from_array(odds)
        return self._totals[stage]

    def _of(self, counts: Sequence[str]) -> Array:
        with budget.free() if self.small else nullcontext():
            return joint(self, counts, self.attacks, self.numbers)


def offence_of(batch: Batch, counts: Sequence[str], numbers: Arithmetic) -> Offence:
    """A batch's offence. A small one is shared by all that roll alike, whatever they shoot at."""
    key = batch.volleys, batch.strength, batch.chains, tuple(counts), numbers
    return _if_small(*key) or Offence(*key)


@lru_cache(maxsize=1024)
def _if_small(*key: Any) -> Offence | None:
    made = Offence(*key)
    return made if made.small else None


def joint(
    batch: Batch | Offence, counts: Sequence[str], number: Distribution, numbers: Arithmetic
) -> Array:
    """The joint distribution of these counts for the batch, one axis each.

    In doubles, the end of a long axis is cut where all that lies beyond is below 1e-16.
    """
    if numbers.exact:  # each hit lengthens every fraction, as well as adding one
        hits = number.max * prod(1 + roll.adds.max for roll in batch.chains[0])
        budget.check(numbers, hits**2)
    if len(batch.chains) == 1:
        found, cap = _for_chain(batch.chains[0], counts, number, numbers), batch.chains[0][0].cap
        if cap and MORTAL in counts and found.shape[axis := counts.index(MORTAL)] > cap + 1:
            found = np.add.reduceat(found, np.arange(cap + 1), axis)
        return found
    shares: dict[tuple[Roll, ...], Any] = {}
    for total, chance in batch.strength.distribution(exact=numbers.exact).items():
        chain = batch.chains[total - batch.strength.min]
        shares[chain] = shares.get(chain, 0) + chance
    return padded_sum([w * _for_chain(c, counts, number, numbers) for c, w in shares.items()])


def _coin(chain: Sequence[Roll], count: str, numbers: Arithmetic) -> Any:
    """The chance that an attack adds one to the count, if criticals are only successes."""
    if count not in (HITS, SAVE) or any(_special(roll) or roll.single_rerolls for roll in chain):
        return None
    top = bottom = 1
    for roll in chain:
        top, bottom = top * sum(chances(roll)[:2]), bottom * 36
        if count == HITS and roll.name == "hit":
            return numbers.ratio(top, bottom)
    return numbers.ratio(top, bottom) if count == SAVE else None


def _special(roll: Roll) -> bool:
    return bool(roll.skips or roll.critical_to) or roll.adds != _NO_DICE or roll.mortals != _NO_DICE


def _for_chain(
    chain: Sequence[Roll], counts: Sequence[str], number: Distribution, numbers: Arithmetic
) -> Array:
    if len(counts) == 1 and (odds := _coin(chain, counts[0], numbers)):
        if number.min == number.max:
            return _trimmed(numbers.binomial(number.min, odds), numbers)
        if not numbers.exact and number.max < 128:
            rows = [p * numbers.binomial(n, odds) for n, p in number.items()]
            return _trimmed(padded_sum(rows), numbers)
    attack = _Attack(chain, counts, numbers)
    one = attack.die()
    if len(attack.axes) == 1 and not attack.singles:
        single = _dense(one, numbers)
        times = number.min if number.min == number.max else number
        return _trimmed(Distribution.from_array(single).repeat(times).to_array(), numbers)
    caps = [0] * len(counts) + [chain[stage].single_rerolls for stage in attack.singles]
    spread = [max(e[axis] for e in one) * number.max + 1 for axis in range(len(counts))]
    cells = prod(size if numbers.exact else min(size, 40 + size * 3 // 5) for size in spread)
    budget.check(numbers, cells, cells * number.max * len(one) // 2)
    total = _power(one, number, caps, numbers)
    # A failed die adds nothing, so re-rolling one is just one more die from its stage on.
    for stage in attack.singles:
        axis = attack.axes.index(stage)
        fresh = attack.rolled(stage, chain[stage]._replace(reroll=frozenset()))
        again = _mixed([(w, {(*e[:axis], 0, *e[axis + 1 :]): 1}) for e, w in fresh.items()])
        parts = []
        for failures in range(total.shape[axis]):
            part = total.take([failures], axis)
            for _ in range(failures):
                part = _multiplied(part, again, caps)
            parts.append(part)
        total = padded_sum(parts)
    return _trimmed(total.reshape(total.shape[: len(counts)]), numbers)


def _power(one: Polynomial, number: Distribution, caps: list[int], numbers: Arithmetic) -> Array:
    """The polynomial to a random power, by Horner's rule; exact numbers as integer weights."""
    weights, odds, bottom, under = list(one.values()), number.to_array(), 1, 1
    if numbers.exact:
        (whole, bottom), (odds, under) = to_weights(numbers.array(weights)), to_weights(odds)
        one = dict(zip(one, whole.tolist(), strict=True))
    origin = (0,) * len(caps)
    total = numbers.zeros((1,) * len(caps))
    total[origin] = odds[-1]
    for done, count in enumerate(range(number.max - 1, -1, -1), 1):
        total = _multiplied(total, one, caps)
        total[origin] += odds[count] * bottom**done
        if done % 32 == 0:
            total = _trimmed(total, numbers, NEGLIGIBLE / 100)
    return from_weights(total, under * bottom**number.max) if numbers.exact else total


def _multiplied(array: Array, polynomial: Polynomial, caps: list[int]) -> Array:
    shape = array.shape
    growth = map(max, zip(*polynomial, strict=True))
    product = np.zeros(tuple(map(add, shape, growth)), array.dtype)
    for exponents, weight in polynomial.items():
        product[tuple(map(slice, exponents, map(add, exponents, shape)))] += weight * array
    for axis, cap in enumerate(caps):
        if cap and product.shape[axis] > cap + 1:
            product = np.add.reduceat(product, np.arange(cap + 1), axis)
    return product


def _dense(polynomial: Polynomial, numbers: Arithmetic) -> Array:
    array = numbers.zeros([max(powers) + 1 for powers in zip(*polynomial, strict=True)])
    for exponents, weight in polynomial.items():
        array[exponents] = weight
    return array


def _trimmed(array: Array, numbers: Arithmetic, below: float = NEGLIGIBLE) -> Array:
    if numbers.exact:
        return array
    for axis, size in enumerate(array.shape):
        if size > _SHORT:
            tails = np.cumsum(array.swapaxes(0, axis).reshape(size, -1).sum(1)[::-1])
            array = array[(slice(None),) * axis + (slice(max(int((tails >= below).sum()), 1)),)]
    return array


def padded_sum(arrays: Sequence[Array]) -> Array:
    """The sum of arrays of different shapes, aligned at their origins."""
    if len(arrays) == 1:
        return arrays[0]
    total = np.zeros(tuple(map(max, zip(*(a.shape for a in arrays), strict=True))), arrays[0].dtype)
    for array in arrays:
        total[tuple(map(slice, array.shape))] += array
    return total


def fitted(array: Array, shape: Sequence[int]) -> Array:
    """An array cut, or padded with zeros, to a shape."""
    if array.shape == tuple(shape):
        return array
    result = np.zeros(shape, array.dtype)
    shared = tuple(map(slice, map(min, shape, array.shape)))
    result[shared] = array[shared]
    return result
