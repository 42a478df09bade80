"""What one failed save, devastating wound or mortal wound does to a state."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import ceil, prod
from typing import Any

from oddsmith.dice import Dice
from oddsmith.dice.arithmetic import Arithmetic
from oddsmith.warhammer.compile.batch import Batch, Harm, Roll
from oddsmith.warhammer.compile.target import Target
from oddsmith.warhammer.engine import budget, offence
from oddsmith.warhammer.engine.states import State
from oddsmith.warhammer.rules.ruleset import Ruleset

Outcomes = dict[Any, Any]
Pick = Callable[[State], int | None]
"""The pool that is hit next, for damage that goes on past one model."""

# The last entry of a state: a bit for each pool that was assigned an attack, then for each
# once-only negation that was used, then a count of each batch's damage re-rolls.
_REROLL_BITS = 6


def _negation_bit(pools: int, owner: int) -> int:
    return pools + 1 + owner


def _reroll_bit(pools: int, slot: int) -> int:
    return 2 * pools + 1 + _REROLL_BITS * slot


def state_of(
    lost: Sequence[int], marked: Iterable[int], negated: Iterable[int], rerolls: Mapping[int, int]
) -> State:
    """A state from its pools marked, the owners of negations used, and re-rolls used by slot."""
    flags = sum(1 << pool for pool in marked)
    flags += sum(1 << _negation_bit(len(lost), owner) for owner in negated)
    return (*lost, flags + sum(n << _reroll_bit(len(lost), slot) for slot, n in rerolls.items()))


def marked_pools(state: State) -> list[int]:
    """The pools in which an unwounded model has been assigned an attack."""
    return [pool for pool in range(len(state) - 1) if state[-1] >> pool & 1] if state[-1] else []


@lru_cache(maxsize=1024)
def damage_dealt(harm: Harm, rolled: int, bonus: int, rules: Ruleset) -> int:
    """Damage after its modifiers, in the ruleset's order."""
    value: int | Fraction = rolled
    for step in rules.damage_order:
        if step == "set" and harm.set_to is not None:
            if rules.zero_damage_is_final and not harm.set_to:
                return 0
            value = harm.set_to
        elif step == "multiply":
            value *= harm.multiplier
        elif step == "add":
            value += bonus
        elif step == "divide" and harm.halve:
            value = Fraction(value, 2)
        elif step == "subtract":
            value -= harm.reduction
    return max(ceil(value), min(1, rolled if harm.set_to is None else harm.set_to))


def lasting(state: State) -> State:
    """A state without what belongs to one unit's attack: the damage re-rolls that it has used."""
    return (*state[:-1], state[-1] % (1 << _reroll_bit(len(state) - 1, 0)))


def _add(outcomes: Outcomes, key: Any, chance: Any) -> None:
    if chance:
        outcomes[key] = outcomes.get(key, 0) + chance


@lru_cache(maxsize=256)
def _damage_rolls(dice: Dice, up_to: int, single: str, numbers: Arithmetic) -> Outcomes:
    """The chance of each (total, whether the single re-roll was spent on it)."""
    if not single:
        return {(total, False): p for total, p in offence.rerolled(dice, up_to, numbers).items()}
    budget.check(numbers, 0, 100_000 * prod(dice.sides))
    fresh = dice.distribution(exact=numbers.exact)
    rolls: Outcomes = {}
    each = numbers.ratio(1, prod(dice.sides))
    for faces in product(*(range(1, sides + 1) for sides in dice.sides)):
        total = sum(faces) + dice.bonus
        shortfall, face, sides = max(
            (s + 1 - 2 * f, f, s) for f, s in zip(faces, dice.sides, strict=True)
        )
        if total <= up_to or (single == "all-dice" and total < dice.mean):
            again = fresh
        elif single == "one-die" and shortfall > 0:
            again = Dice((sides,), total - face).distribution(exact=numbers.exact)
        else:
            _add(rolls, (total, False), each)
            continue
        for result, chance in again.items():
            _add(rolls, (result, total > up_to), each * chance)
    return rolls


@lru_cache(maxsize=1024)
def _damage(
    roll: tuple[Dice, int, str], harm: Harm, after_fnp: bool, rules: Ruleset, numbers: Arithmetic
) -> Outcomes:
    found: Outcomes = {}
    if after_fnp and harm.fnp < 7:
        for (dealt, spent), chance in _damage(roll, harm, False, rules, numbers).items():
            kept = numbers.binomial(dealt, numbers.ratio(harm.fnp - 1, 6))
            for wounds, share in enumerate(kept.tolist()):
                _add(found, (wounds, spent), chance * share)
        return found
    for bonus, share in harm.bonus.distribution(exact=numbers.exact).items():
        for (rolled, spent), chance in _damage_rolls(*roll, numbers).items():
            _add(found, (damage_dealt(harm, rolled, bonus, rules), spent), chance * share)
    return found


class Blows:
    """The outcomes of one batch's blows, from any state."""

    def __init__(self, batch: Batch, target: Target, numbers: Arithmetic) -> None:
        self.batch, self.target, self.numbers, self.ruleset = batch, target, numbers, target.ruleset
        self._negations = _negation_bit(len(target.pools), 0)
        self._rerolls = _reroll_bit(len(target.pools), batch.slot)

    @property
    def plain(self) -> bool:
        """Whether a failed save just wounds one model, with nothing to remember."""
        batch = self.batch
        return not (
            self.ruleset.damage_spills
            or batch.single_damage_rerolls
            or any(batch.after_save)
            or batch.negates.count(None) < len(batch.negates)
        )

    def damage(self, harm: Harm, can_reroll: bool = False, after_fnp: bool = True) -> Outcomes:
        """The chance of each (wounds inflicted, whether a single re-roll was spent)."""
        batch, rules = self.batch, self.ruleset
        single = rules.single_reroll_takes if can_reroll and harm.set_to is None else ""
        roll = batch.damage, batch.reroll_damage_up_to, single
        return _damage(roll, harm, after_fnp, rules, self.numbers)

    def loss(self, harm: Harm) -> tuple[float, ...]:
        """The chance of each number of wounds inflicted, with no single re-roll."""
        damage = self.damage(harm)
        return tuple([damage.get((dealt, False), 0.0) for dealt in range(max(damage)[0] + 1)])

    def fixed_damage(self) -> list[int] | None:
        """The wounds that a failed save costs each pool, if that is certain and above 0."""
        batch, rules = self.batch, self.ruleset
        if batch.damage.sides or any(harm.bonus.sides or harm.fnp < 7 for harm in batch.harm):
            return None
        dealt = [damage_dealt(h, batch.damage.bonus, h.bonus.bonus, rules) for h in batch.harm]
        return dealt if all(dealt) else None

    def marked(self, state: State, pool: int) -> State:
        """The state once a fresh model of this pool has been assigned an attack."""
        if state[pool] % self.target.pools[pool].wounds:
            return state
        return (*state[:-1], state[-1] | 1 << pool)

    def _wounded(self, state: State, pool: int, wounds: int, spent: bool = False) -> State:
        size, lost = self.target.pools[pool].wounds, state[pool]
        flags = state[-1] & ~(1 << pool) if wounds else state[-1]
        lost += min(wounds, size - lost % size)
        return (*state[:pool], lost, *state[pool + 1 : -1], flags + (spent << self._rerolls))

    def _can_reroll(self, state: State) -> bool:
        return (state[-1] >> self._rerolls) % (1 << _REROLL_BITS) < self.batch.single_damage_rerolls

    def _strike(
        self, state: State, pool: int, harm: Harm, spill: Pick | None, fnps: Sequence[int]
    ) -> Outcomes:
        found: Outcomes = {}
        for (dealt, spent), chance in self.damage(harm, self._can_reroll(state), not spill).items():
            if not spill:
                _add(found, self._wounded(state, pool, dealt, spent), chance)
                continue
            # A point at a time, each against the Feel No Pain of the model that takes it.
            going: Outcomes = {(self._wounded(state, pool, 0, spent), pool): chance}
            for _ in range(dealt):
                before, going = going, {}
                for (now, hit), weight in before.items():
                    points = {now: 1} if hit is None else self._point(now, hit, fnps[hit])
                    for then, share in points.items():
                        slain = then != now and not then[hit] % self.target.pools[hit].wounds
                        _add(going, (then, spill(then) if slain else hit), weight * share)
            for (now, _), weight in going.items():
                _add(found, now, weight)
        return found

    def _point(self, state: State, pool: int, fnp: int) -> Outcomes:
        found = {self._wounded(state, pool, 1): self.numbers.ratio(fnp - 1, 6)}
        _add(found, state, self.numbers.ratio(7 - fnp, 6))
        return found

    def mortal(self, state: State, pool: int, pick: Pick) -> Outcomes:
        """One mortal wound on a model of this pool."""
        return self._point(state, pool, self.batch.mortal_fnp[pool])

    def devastating(self, state: State, pool: int, pick: Pick) -> Outcomes:
        """One critical's mortal wounds on a model of this pool."""
        batch = self.batch
        spill = pick if self.ruleset.devastating_spills and not batch.direct else None
        return self._strike(state, pool, batch.devastating_harm[pool], spill, batch.mortal_fnp)

    def failed_save(self, state: State, pool: int, pick: Pick) -> Outcomes:
        """All that follows a save failed by a model of this pool."""
        owner, negated = self.batch.negates[pool], False
        if owner is not None and not state[-1] >> (self._negations + owner) & 1:
            state, negated = (*state[:-1], state[-1] | 1 << (self._negations + owner)), True
        stages = self.batch.after_save[pool]
        if not stages:
            return self._land(state, pool, pick, negated, True)
        found: Outcomes = {}
        for dice, chance in self._after_save(stages, 0, ()).items():
            going = {state: chance}
            for place, feels in enumerate(dice):
                before, going = going, {}
                for now, weight in before.items():
                    saver = pick(now) if place and now[:-1] != state[:-1] else pool
                    if saver is None:
                        landed = {now: 1}
                    else:
                        landed = self._land(now, saver, pick, negated, feels)
                    for then, share in landed.items():
                        _add(going, then, weight * share)
            for now, weight in going.items():
                _add(found, now, weight)
        return found

    def _land(self, state: State, saver: int, pick: Pick, negated: bool, feels: bool) -> Outcomes:
        target, harms = self.target, self.batch.harm
        pool = target.recipient(state, saver)
        harm = harms[pool]
        if negated or not feels:
            harm = harm._replace(set_to=0 if negated else harm.set_to, fnp=harm.fnp if feels else 7)
        if not self.ruleset.damage_spills:
            return self._strike(state, pool, harm, None, ())

        def spill(now: State) -> int | None:
            following = pick(now)
            return None if following is None else target.recipient(now, following)

        return self._strike(state, pool, harm, spill, [h.fnp if feels else 7 for h in harms])

    def _after_save(self, stages: Sequence[Roll], index: int, skips: tuple[str, ...]) -> Outcomes:
        """The dice that one failed save becomes, in order: does each allow Feel No Pain?"""
        if index == len(stages):
            return {("feel-no-pain" not in skips,): 1}
        roll, onward = stages[index], self._after_save(stages, index + 1, skips)
        if roll.name in skips:
            return onward
        ordinary, critical, *failed = (self.numbers.ratio(n, 36) for n in offence.chances(roll))
        found: Outcomes = {}
        _add(found, (), sum(failed))
        for dice, chance in onward.items():
            _add(found, dice, ordinary * chance)
        going = self._after_save(stages, index + 1, (*skips, roll.skips))
        added = roll.adds.distribution(exact=self.numbers.exact)
        plain = self._after_save(stages, index + 1, ())
        for count in range(added.max + 1):
            for dice, chance in going.items():
                _add(found, dice, critical * added.exactly(count) * chance)
            budget.check(self.numbers, 0, 1_000_000 * len(going))
            before, going = going, {}
            for (first, p), (second, q) in product(before.items(), plain.items()):
                _add(going, first + second, p * q)
        return found
