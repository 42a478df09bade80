"""The defender's choices: which orders are legal, which model may take a wound, and the goal."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, permutations, product
from math import ceil, factorial, prod
from typing import Any

from oddsmith.errors import InputError, LimitError, shown
from oddsmith.warhammer.compile.batch import Batch
from oddsmith.warhammer.compile.target import Pool, Target
from oddsmith.warhammer.rules.profiles import ModelGroup, Weapon
from oddsmith.warhammer.rules.scenario import Scenario

MAX_ORDERS = 5040

Order = tuple[int, ...]
"""Pools, first to last. `~pool` stands for just that pool's wounded model."""
Preference = tuple[int, ...] | None
"""The pools as the defender ranks them, or None to leave every legal choice open."""

_HARMLESS = {"name", "count", "wounds_lost", "points", "damaged_at"}


@lru_cache(maxsize=1024)
def decimal(points: float) -> Fraction:
    """A price as it was written."""
    return Fraction(str(points))


def model_points(target: Target) -> list[Fraction] | None:
    """What one model of each pool costs, if that is known.

    Points of the unit that its groups do not account for are shared among the other models.
    """
    groups = target.unit.groups
    if target.unit.points is None and any(group.points is None for group in groups):
        return None
    prices = group_prices(target.unit.points, *((group.count, group.points) for group in groups))
    return [prices[pool.line] for pool in target.pools]


@lru_cache(maxsize=1024)
def group_prices(whole: float | None, *groups: tuple[int, float | None]) -> tuple[Fraction, ...]:
    """One model's price in each group, from the unit's and each group's count and own price."""
    unpriced = sum(count for count, points in groups if points is None)
    priced = sum(decimal(points or 0) * count for count, points in groups)
    share = max(decimal(whole or 0) - priced, Fraction(0)) / (unpriced or 1)
    return tuple(share if points is None else decimal(points) for _, points in groups)


class Allocation:
    """What the rules and the defender's policy allow, in each state of the unit."""

    def __init__(self, scenario: Scenario, target: Target) -> None:
        self.scenario, self.target, self.ruleset = scenario, target, scenario.ruleset
        self.worth: Sequence[Any] = [0] * len(target.pools)
        if scenario.goal == "points":
            points = model_points(target)
            if points is None:
                problem = "'points' needs the points of the target, or of each of its groups."
                raise InputError(problem, field="goal")
            self.worth = points
        elif scenario.goal.startswith("keep "):
            kept = target.unit.index(scenario.goal[5:])
            self.worth = [int(pool.line == kept) for pool in target.pools]
        self._orders: dict[tuple[Any, ...], list[Order]] = {}
        self._tiers: dict[tuple[Any, ...], tuple[int, ...]] = {}
        self._twins: list[int] = []

    def preference(self, batch: Batch, weapon: Weapon) -> Preference:
        """The scenario's policy, for one batch."""
        policy, pools = self.scenario.order, self.target.pools
        if callable(policy):
            return self.ranked(self._asked(policy(self.target.unit.groups, weapon)))
        if isinstance(policy, tuple):
            return self.ranked([self.target.unit.index(name) for name in policy])
        if policy == "best":
            return None if len(pools) > 1 else (0,)
        keys = {
            "listed": [0] * len(pools),
            "best-save-first": batch.needs,
            "worst-save-first": [-needs for needs in batch.needs],
            "toughest-first": [-pool.wounds for pool in pools],
            "weakest-first": [pool.wounds for pool in pools],
        }[policy]
        return tuple(sorted(range(len(pools)), key=keys.__getitem__))

    def _asked(self, answer: object) -> list[int]:
        unit = self.target.unit
        if not isinstance(answer, list | tuple):
            raise InputError(
                f"the function gave {shown(answer)}, not a list of groups.", field="order"
            )
        return [
            unit.groups.index(item)
            if isinstance(item, ModelGroup) and item in unit.groups
            else unit.index(str(item), "order")
            for item in answer
        ]

    def ranked(self, lines: Sequence[int]) -> tuple[int, ...]:
        """The pools of these groups, then the rest as listed."""
        pools = self.target.pools
        places = [lines.index(p.line) if p.line in lines else len(lines) for p in pools]
        return tuple(sorted(range(len(pools)), key=places.__getitem__))

    def twin(self, pool: int) -> int:
        """The first pool whose models the dice cannot tell from this one's."""
        if not self._twins:
            pools = self.target.pools
            recipients = {other for each in pools for other in each.damage_to}
            traits = [
                index
                if index in recipients
                or each.character  # Precision can tell them apart.
                or each.group.negate_first_failed_save
                or any(effect.negate_first_failed_save for effect in each.group.effects)
                else {name: v for name, v in vars(each.group).items() if name not in _HARMLESS}
                for index, each in enumerate(pools)
            ]
            self._twins = [traits.index(trait) for trait in traits]
        return self._twins[pool]

    def _standing(self, lost: Sequence[int], marked: Sequence[int] = ()) -> tuple[int, ...]:
        """Each pool's tier, lowest first to be hit; -1 for one that is gone."""
        key = (tuple(lost), *marked)
        if key not in self._tiers:
            first, tiers = self.ruleset.wounded_first, []
            for index, pool in enumerate(self.target.pools):
                wounded = first and (lost[index] % pool.wounds or index in marked)
                tiers.append(
                    -1 if lost[index] == pool.total else 2 * pool.character + (not wounded)
                )
            self._tiers[key] = tuple(tiers)
        return self._tiers[key]

    def picks(
        self,
        lost: Sequence[int],
        preference: Preference,
        precision: Order = (),
        marked: Sequence[int] = (),
    ) -> list[int]:
        """The pools that may take one wound. `marked` are those assigned an attack."""
        tiers = self._standing(lost, marked)
        for pool in precision:
            if tiers[pool] >= 0:
                return [pool]
        first = min((tier for tier in tiers if tier >= 0), default=None)
        legal = [pool for pool in preference or range(len(tiers)) if tiers[pool] == first]
        if preference or len(legal) < 2:
            return legal[:1]
        # Of untouched models that the dice cannot tell apart, the cheapest is always the one.
        best: dict[tuple[int, int], int] = {}
        for pool in sorted(legal, key=self.worth.__getitem__):
            best.setdefault((self.twin(pool), lost[pool] % self.target.pools[pool].wounds), pool)
        return sorted(best.values())

    def orders(
        self, lost: Sequence[int], preference: Preference, precision: Order = ()
    ) -> list[Order]:
        """The orders to consider for a batch's saves: every legal one, or the preferred."""
        tiers = self._standing(lost)
        key = (tiers, preference, precision)
        if key not in self._orders:
            forced = tuple(pool for pool in precision if tiers[pool] >= 0)[:1]
            self._orders[key] = [forced + o for o in self._legal(tiers, preference, forced)]
        return self._orders[key]

    def telling_orders(
        self, starts: Sequence[Sequence[int]], precision: Order, blows: int, hardest: int
    ) -> list[list[Order]]:
        """Each start's orders, less those that so many blows cannot tell from an earlier one.

        Those differ only in the order of characters who are out of reach. No blow spills, and
        none deals more than `hardest`.
        """
        pools = self.target.pools
        every = [self.orders(start, None, precision) for start in starts]
        guards = [(at, pool) for at, pool in enumerate(pools) if not pool.character]
        if len(pools) - len(guards) < 2 or any(pool.damage_to for pool in pools):
            return every
        fewer: dict[int, list[Order]] = {}
        for row, (start, orders) in enumerate(zip(starts, every, strict=True)):
            needed = 0
            for at, pool in guards:
                models, wounds = divmod(pool.total - start[at], pool.wounds)
                needed += models * ceil(pool.wounds / hardest) + ceil(wounds / hardest)
            if needed >= blows:
                if id(orders) not in fewer:
                    firsts: dict[Order, Order] = {}
                    for order in orders:
                        front = tuple(p for p in order if not pools[max(p, ~p)].character)
                        firsts.setdefault(front, order)
                    fewer[id(orders)] = list(firsts.values())
                every[row] = fewer[id(orders)]
        return every

    def _legal(self, tiers: tuple[int, ...], preference: Preference, forced: Order) -> list[Order]:
        blocks: dict[object, list[int]] = {}
        for pool in preference or range(len(tiers)):
            if tiers[pool] >= 0 and pool not in forced:
                blocks.setdefault(self._block(pool), []).append(pool)
        by_tier: dict[int, list[list[Order]]] = {}
        for members in blocks.values():
            inside = [tuple(members)] if preference or len(members) == 1 else self._inside(members)
            wounded = [pool for pool in members if tiers[pool] % 2 == 0]
            if wounded and len(members) > 1:
                inside = [_wounded_first(order, wounded) for order in inside]
            by_tier.setdefault(min(tiers[pool] for pool in members), []).append(inside)
        levels = [by_tier[tier] for tier in sorted(by_tier)]
        if preference:
            return [tuple(pool for level in levels for block in level for pool in block[0])]
        self.check_count(prod(factorial(len(v)) * prod(map(len, v)) for v in levels))
        return [
            tuple(chain(*insides))
            for arranged in product(*map(permutations, levels))
            for insides in product(*chain(*arranged))
        ]

    def _block(self, index: int) -> object:
        """Equal for the pools that the rules allocate to as one group."""
        pool: Pool = self.target.pools[index]
        if pool.character or not self.ruleset.merge_groups:
            return index
        unit, group = self.target.unit, pool.group
        always = [effect for effect in group.effects if not effect.when]
        invuln = min([each.invuln or 7 for each in (unit, group, *always)])
        save = min([group.save, *(effect.armour or 7 for effect in always)])
        save -= sum(effect.improve_save for effect in always)
        return pool.wounds, max(save, self.ruleset.best_save or save), invuln

    def structure(self) -> tuple[Any, ...]:
        """Equal for two allocations on the same pools that offer the same orders."""
        pools = range(len(self.target.pools))
        return tuple((self._block(pool), self.twin(pool), self.worth[pool]) for pool in pools)

    def _inside(self, members: list[int]) -> list[Order]:
        """The orders of one allocation group's members. Twins keep theirs: cheapest first."""
        members = sorted(members, key=self.worth.__getitem__)
        orders: list[Order] = [()]
        for _ in members:
            self.check_count(len(orders))
            longer = []
            for order in orders:
                next_of_kind = {self.twin(p): p for p in reversed(members) if p not in order}
                longer += [(*order, pool) for pool in sorted(next_of_kind.values())]
            orders = longer
        return orders

    def mixed_blocks(self, batch: Batch) -> bool:
        """Whether one allocation group holds models that take this batch's damage differently."""
        kinds: dict[object, set[object]] = {}
        for index, pool in enumerate(self.target.pools):
            trait = (batch.needs[index], batch.harm[index], pool.damage_to, batch.negates[index])
            kinds.setdefault(self._block(index), set()).add(trait)
        return any(len(traits) > 1 for traits in kinds.values())

    @staticmethod
    def check_count(orders: int) -> None:
        """Refuse to compare more orders than can be."""
        if orders > MAX_ORDERS:
            raise LimitError(
                f"the groups have more than {MAX_ORDERS:,} legal orders. Declare one, or "
                "name a heuristic such as 'best-save-first'.",
                field="order",
            )

    def names(self, order: Order) -> list[str]:
        """An order as the groups' names."""
        lines = (self.target.pools[pool if pool >= 0 else ~pool].line for pool in order)
        return [self.target.names[line] for line in dict.fromkeys(lines)]


def _wounded_first(order: Order, wounded: list[int]) -> Order:
    if wounded == [order[0]]:
        return order
    return (*(~pool for pool in order if pool in wounded), *order)


def leading(order: Order, lost: Sequence[int], target: Target) -> Order:
    """An order without the entries at its front that have no model left."""
    for place, entry in enumerate(order):
        if entry >= 0:
            if lost[entry] < target.totals[entry]:
                return order[place:]
        elif lost[~entry] % target.pools[~entry].wounds:
            return order[place:]
    return ()
