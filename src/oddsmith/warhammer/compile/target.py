"""The defending unit as numbers: its pools of wounds, and how it looks as they empty."""

from collections.abc import Sequence
from operator import add
from typing import NamedTuple

from oddsmith.warhammer.rules.profiles import ModelGroup, Unit
from oddsmith.warhammer.rules.ruleset import Ruleset


class Pool(NamedTuple):
    """A group of models, or one CHARACTER, since each of those stands alone."""

    line: int
    """The group's place in the unit."""
    group: ModelGroup
    wounds: int
    total: int
    lost: int
    """Before the attack."""
    character: bool
    damage_to: tuple[int, ...]
    """The pools that take its failed saves' damage, while one of them lives."""


class View(NamedTuple):
    """What a batch's rolls can depend on, of the models that live when it starts."""

    toughness: int
    keywords: frozenset[str]
    characters: tuple[int, ...]


class Target:
    """A unit under a ruleset. Its state is the wounds that each pool has lost."""

    def __init__(self, unit: Unit, ruleset: Ruleset) -> None:
        self.unit, self.ruleset, self.names = unit, ruleset, unit.names
        parts = []
        for line, group in enumerate(unit.groups):
            character = group.character and ruleset.characters_last
            size = group.wounds if character else group.total_wounds
            for before in range(0, group.total_wounds, size):
                lost = min(max(group.wounds_lost - before, 0), size)
                parts.append((line, group, group.wounds, size, lost, character))
        lines = [part[0] for part in parts]
        self.pools = tuple(Pool(*part, self._recipients(part[1], lines)) for part in parts)
        self.start = tuple(pool.lost for pool in self.pools)
        self.totals = tuple(pool.total for pool in self.pools)
        self.models = sum(-((pool.lost - pool.total) // pool.wounds) for pool in self.pools)
        self._views: dict[tuple[int, ...], View] = {}
        self.first_view = self._view(self.alive(self.start))

    def _recipients(self, group: ModelGroup, lines: list[int]) -> tuple[int, ...]:
        if not group.damage_to:
            return ()
        named = self.unit.index(group.damage_to)
        return tuple(index for index, line in enumerate(lines) if line == named)

    def alive(self, lost: Sequence[int]) -> tuple[int, ...]:
        """The pools that have a model left."""
        return tuple([i for i, total in enumerate(self.totals) if lost[i] < total])

    def recipient(self, lost: Sequence[int], pool: int) -> int:
        """The pool that takes the damage when this one fails a save."""
        for other in self.pools[pool].damage_to:
            if lost[other] < self.totals[other]:
                return other
        return pool

    def with_losses(self, unit: Unit, lost: Sequence[int]) -> Unit:
        """A unit with these groups, once the pools have lost so many wounds.

        A group can show one wounded model, so of several wounded characters it shows the worst.
        """
        slain, hurt = [0] * len(unit.groups), [0] * len(unit.groups)
        for pool, wounds in zip(self.pools, lost, strict=False):
            slain[pool.line] += wounds - wounds % pool.wounds
            hurt[pool.line] = max(hurt[pool.line], wounds % pool.wounds)
        totals = map(add, slain, hurt)
        return unit.replace(
            groups=[g.replace(wounds_lost=n) for g, n in zip(unit.groups, totals, strict=True)]
        )

    def view(self, lost: Sequence[int]) -> View:
        """The unit as a batch that starts now sees it. A destroyed unit looks as it first did."""
        if not self.ruleset.recheck_target and (
            self.ruleset.allocation == "each-wound" or not self.first_view.characters
        ):
            return self.first_view
        alive = self.alive(lost)
        if not alive or not self.ruleset.recheck_target:
            return self.first_view._replace(characters=self._view(alive or (0,)).characters)
        return self._view(alive)

    def views(self) -> set[View]:
        """The first view, and that of each pool left alone: together they show every trait."""
        if not self.ruleset.recheck_target:
            return {self.first_view}
        return {self.first_view, *(self._view((pool,)) for pool in self.alive(self.start))}

    def _view(self, alive: tuple[int, ...]) -> View:
        if alive not in self._views:
            pools = [self.pools[index] for index in alive]
            guards = [pool for pool in pools if not pool.character] or pools
            keywords = [*self.unit.keywords, *(k for pool in pools for k in pool.group.keywords)]
            keywords += ["Character" for pool in pools if pool.group.character]
            self._views[alive] = View(
                max(pool.group.toughness or self.unit.toughness or 1 for pool in guards),
                frozenset(keyword.upper() for keyword in keywords),
                tuple(index for index in alive if self.pools[index].character),
            )
        return self._views[alive]
