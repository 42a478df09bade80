"""Weapons gathered into batches: identical attacks merged, and choices of weapon spelt out."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from operator import attrgetter
from typing import NamedTuple

from oddsmith.errors import LimitError
from oddsmith.warhammer.compile.active_effects import CompiledRule
from oddsmith.warhammer.compile.batch import Batch, Roll
from oddsmith.warhammer.compile.compiled import Compiled
from oddsmith.warhammer.compile.compiler import AS_WRITTEN, Compiler, Tactic
from oddsmith.warhammer.compile.target import View
from oddsmith.warhammer.rules.profiles import MAX_WEAPONS, OneOf, Weapon

MAX_ATTACK_DICE = 5000
MAX_BATCHES = 40
_BUT_VOLLEYS = attrgetter(*(field for field in Batch._fields if field != "volleys"))


class Salvo:
    """The weapons of one batch, with the attacker's tactic for them."""

    def __init__(
        self,
        compiler: Compiler,
        members: Sequence[tuple[Weapon, frozenset[CompiledRule]]],
        slot: int = 0,
        tactic: Tactic = AS_WRITTEN,
    ) -> None:
        self.compiler, self._members, self.slot = compiler, members, slot
        self.tactic = tactic
        self.weapons = tuple(weapon for weapon, _ in members)
        self._parts: dict[View, list[Compiled]] = {}
        self._batches: dict[View, Batch] = {}

    @property
    def name(self) -> str:
        """The weapons' names; one without is known by its place in the list."""
        names = (weapon.name or f"weapon {self.slot + 1}" for weapon in self.weapons)
        return " + ".join(dict.fromkeys(names))

    def using(self, tactic: Tactic) -> "Salvo":
        """The same weapons under another tactic."""
        return Salvo(self.compiler, self._members, self.slot, tactic)

    def against(self, compiler: Compiler) -> list["Salvo"]:
        """The same weapons and tactic, against the target in another condition.

        They make several batches if that condition sets them apart.
        """
        alike: dict[object, list[tuple[Weapon, frozenset[CompiledRule]]]] = {}
        views = compiler.target.views() if self._members[1:] else ()
        for weapon, taken in self._members:
            parts = ((v, compiler.compile(weapon, v, self.tactic, taken)) for v in views)
            key = frozenset((view, _likeness(part)) for view, part in parts)
            alike.setdefault(key, []).append((weapon, taken))
        return [
            Salvo(compiler, members, self.slot + MAX_WEAPONS * place, self.tactic)
            for place, members in enumerate(alike.values())
        ]

    def parts(self, view: View | None = None) -> list[Compiled]:
        """Each weapon, compiled against a view of the target: by default, the first."""
        view = view or self.compiler.target.first_view
        if view not in self._parts:
            build = self.compiler.compile
            self._parts[view] = [build(w, view, self.tactic, taken) for w, taken in self._members]
        return self._parts[view]

    def batch(self, view: View) -> Batch:
        """The batch against one view of the target."""
        if view not in self._batches:
            batch, *others = (part.batch for part in self.parts(view))
            for other in others:
                batch = _joined(batch, other)
            dice = sum(v.copies * max(v.attacks.max + v.bonus.max, 1) for v in batch.volleys)
            if dice > MAX_ATTACK_DICE:
                raise LimitError(
                    f"{self.name} makes up to {dice:,} attacks; the limit for one batch is "
                    f"{MAX_ATTACK_DICE:,}."
                )
            if batch.single_damage_rerolls:
                batch = batch._replace(slot=self.slot)
            self._batches[view] = batch
        return self._batches[view]

    def choices(self) -> dict[str, bool]:
        """Each `Tactic` field that can matter, and whether the weapons ask for the best."""
        found: dict[str, bool] = {}
        for view in self.compiler.target.views():
            for part in self.parts(view):
                for field, best in part.choices.items():
                    found[field] = found.get(field, False) or best
        return {field: found[field] for field in Tactic._fields if field in found}


def gather(compiler: Compiler, weapons: Sequence[Weapon]) -> list[Salvo]:
    """The batches that these weapons make, each where its first weapon is listed."""
    batches: list[list[tuple[Weapon, frozenset[CompiledRule]]]] = []
    slots: list[int] = []
    known: dict[object, int] = {}
    taken: frozenset[CompiledRule] = frozenset()
    for index, weapon in enumerate(weapons):
        key: object = index
        if compiler.ruleset.merge_weapons and len(weapons) > 1 and not weapon.mortal_on:
            views = compiler.target.views()
            key = frozenset((v, _likeness(compiler.compile(weapon, v, taken=taken))) for v in views)
        if known.setdefault(key, len(batches)) == len(batches):
            batches.append([])
            slots.append(index)
        batches[known[key]].append((weapon, taken))
        taken |= compiler.compile(weapon, compiler.target.first_view, taken=taken).singles
    if len(batches) > MAX_BATCHES:
        raise LimitError(
            f"these make {len(batches)} batches; the limit is {MAX_BATCHES}.", field="weapons"
        )
    return [Salvo(compiler, members, slot) for members, slot in zip(batches, slots, strict=True)]


def _likeness(compiled: Compiled) -> object:
    """Equal for identical attacks. A single re-roll is the batch's, not a rule of one attack."""
    batch = compiled.batch
    if "single_rerolls" in compiled.modifiers:
        chains = tuple(tuple(roll._replace(single_rerolls=0) for roll in c) for c in batch.chains)
        batch = batch._replace(chains=chains, single_damage_rerolls=0)
    return compiled.identity, _BUT_VOLLEYS(batch)


def _joined(batch: Batch, other: Batch) -> Batch:
    def join(a: Roll, b: Roll) -> Roll:
        return a._replace(single_rerolls=a.single_rerolls + b.single_rerolls)

    pairs = zip(batch.chains, other.chains, strict=True)
    return batch._replace(
        volleys=batch.volleys + other.volleys,
        chains=tuple(tuple(map(join, ours, theirs)) for ours, theirs in pairs),
        single_damage_rerolls=batch.single_damage_rerolls + other.single_damage_rerolls,
    )


class Loadouts(NamedTuple):
    """The ways to choose among a list's weapons: one entry for each item of the list."""

    options: list[list[tuple[Weapon, ...]]]

    @classmethod
    def of(cls, weapons: Sequence[Weapon | OneOf]) -> "Loadouts":
        """Spell out each choice, nested ones included."""
        return cls([_spelt_out(item) for item in weapons])

    @property
    def size(self) -> int:
        """How many loadouts there are."""
        return prod(map(len, self.options))

    def picks(self) -> Iterator[tuple[int, ...]]:
        """Every loadout, as the option taken for each item."""
        return product(*(range(len(options)) for options in self.options))

    def weapons(self, picks: Sequence[int]) -> list[Weapon]:
        """The weapons of one loadout."""
        return [w for options, i in zip(self.options, picks, strict=True) for w in options[i]]


def _spelt_out(item: Weapon | OneOf) -> list[tuple[Weapon, ...]]:
    if isinstance(item, Weapon):
        return [(item,)]
    found: list[tuple[Weapon, ...]] = []
    for option in item.one_of:
        inner = Loadouts.of(option)
        if len(found) + inner.size > 1000:
            raise LimitError("one choice has more than 1,000 options. Split it.", field="weapons")
        found += [tuple(inner.weapons(picks)) for picks in inner.picks()]
    return found
