"""Weapons and units."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from oddsmith import reading, values
from oddsmith.dice import Dice
from oddsmith.errors import InputError, LimitError, MissingFieldError, in_field
from oddsmith.names import name_key, suggest
from oddsmith.values import Value
from oddsmith.warhammer.rules.effects import (
    CHANGES,
    GROUP_CHANGES,
    AttackRules,
    DefenceRules,
    Effect,
)
from oddsmith.warhammer.rules.fields import (
    Ap,
    Attacks,
    Damage,
    Extra,
    Measure,
    Positive,
    Roll,
    Save,
    Switch,
    Text,
    Words,
    read_dice,
)
from oddsmith.warhammer.rules.unit_keywords import UnitKeywords

MAX_GROUPS = 24
MAX_WEAPONS = 100
MAX_UNIT_WOUNDS = 6000
Effects = Annotated[tuple[Effect, ...], Field(max_length=200)]


def _switch_or_best(value: object) -> bool | str:
    if isinstance(value, str) and name_key(value) == "best":
        return "best"
    return reading.yes_or_no(value)


def _switch_or_name(value: object) -> bool | str:
    if isinstance(value, str) and name_key(value) not in {"true", "false", "yes", "no"}:
        return values.text(value)
    return reading.yes_or_no(value)


def _tiers(value: object) -> tuple[tuple[int, Dice], ...]:
    """Pairs such as `[6, "D3+3"]`."""
    pairs = [values.listed(pair) for pair in values.listed(value, 6)]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError('list pairs of a roll and its mortal wounds, such as [[6, "D3+3"]].')
    tiers = {reading.roll_needed(roll): read_dice(wounds, 0, 100) for roll, wounds in pairs}
    if len(tiers) < len(pairs):
        raise InputError("lists a roll twice. Give each roll one amount.")
    return tuple(sorted(tiers.items()))


class Weapon(AttackRules):
    """One weapon profile, and how the attacker uses it.

    >>> Weapon(attacks="d6 + 1", skill="3+", strength=8, ap="AP-3", damage=2).ap
    -3
    """

    name: Text = ""
    count: Annotated[int, values.whole(0, 5000)] = 1
    attacks: Attacks
    skill: Roll = None
    """Absent for a weapon that hits automatically."""
    strength: Annotated[Dice, values.read_by(lambda v: read_dice(v, 1, 100))] = Dice()
    ap: Ap = 0
    damage: Damage = Dice((), 1)
    keywords: Words = ()
    melee: Switch = False
    range: Measure = None
    mortal_on: Annotated[int | None, values.optional(lambda v: reading.roll_needed(v, 1))] = None
    """Makes this no attack at all: each of `attacks` dice that rolls this deals `damage`
    mortal wounds."""
    mortal_tiers: Annotated[tuple[tuple[int, Dice], ...], values.read_by(_tiers)] = ()
    """Higher rolls, each with the mortal wounds that it deals in place of `damage`."""
    mortal_most: Positive = None
    """The most mortal wounds that all its copies' dice deal together, before Feel No Pain."""
    mortal_per_model: Switch = False
    """It rolls its dice for each model that the target has when the attack starts."""
    mortal_spills: Switch = True
    """False: the mortal wounds of one `mortal_on` die all go to one model."""
    bearer: Text = ""
    """The group, in the weapon's own unit, that carries it."""
    use_lethal_hits: Annotated[bool | str, values.read_by(_switch_or_best)] = True
    use_precision: Annotated[bool | str, values.read_by(_switch_or_name)] = True
    critical_pool: Annotated[str, values.one_of("first", "last", "best")] = "first"
    """When wounds with a better AP are saved, before or after the rest of the batch."""
    effects: Effects = ()
    extra: Extra = Field(default_factory=dict)
    """Fields of your own, for your own conditions to read."""

    @model_validator(mode="after")
    def _has_strength(self) -> Self:
        if not self.strength and self.mortal_on is None:
            raise MissingFieldError(field="strength")
        return self

    @model_validator(mode="after")
    def _mortals_make_sense(self) -> Self:
        for field in ("mortal_tiers", "mortal_most", "mortal_per_model"):
            if getattr(self, field) and not self.mortal_on:
                raise InputError(
                    "is for mortal wounds outside an attack. Give mortal_on.", field=field
                )
        for field in ("mortal_tiers", "mortal_most"):
            if getattr(self, field) and not self.mortal_spills:
                raise InputError("is for wounds that spill. Leave mortal_spills true.", field=field)
        if self.mortal_tiers and self.mortal_tiers[0][0] <= (self.mortal_on or 0):
            problem = f"each roll must be above mortal_on, {self.mortal_on}, which deals `damage`."
            raise InputError(problem, field="mortal_tiers")
        return self


class OneOf(Value):
    """Sets of weapons of which the attacker uses just one: profiles, or a pistol and a rifle."""

    one_of: Annotated[tuple[tuple[Any, ...], ...], values.read_by(lambda value: _options(value))]
    """Each option is a tuple of weapons and of further choices."""


def _options(value: object) -> tuple[tuple[Weapon | OneOf, ...], ...]:
    if not isinstance(value, list | tuple) or not 0 < len(value) <= MAX_WEAPONS:
        raise InputError("list the weapons, or sets of weapons, to choose from.")
    options = []
    for index, option in enumerate(value):
        with in_field(f"[{index}]"):
            options.append(read_weapons(option if isinstance(option, list | tuple) else [option]))
    return tuple(options)


def map_weapons(
    weapons: Sequence[Weapon | OneOf], change: Callable[[Weapon], Weapon]
) -> tuple[Weapon | OneOf, ...]:
    """The same list and choices, with each weapon changed."""
    return tuple(
        change(item)
        if isinstance(item, Weapon)
        else OneOf(one_of=tuple(map_weapons(option, change) for option in item.one_of))
        for item in weapons
    )


def read_weapons(value: object) -> tuple[Weapon | OneOf, ...]:
    """A list of weapons, among which may be choices."""
    if not isinstance(value, list | tuple):
        raise InputError("this is a list of weapons. In TOML, start each with [[double brackets]].")
    if len(value) > MAX_WEAPONS:
        raise LimitError(f"{len(value):,} weapons are listed; the limit is {MAX_WEAPONS}.")
    weapons = []
    for index, item in enumerate(value):
        if isinstance(item, Weapon | OneOf):
            weapons.append(item)
            continue
        choice = isinstance(item, dict) and "one of" in map(name_key, map(str, item))
        try:
            weapons.append(OneOf.read(item) if choice else Weapon.read(item))
        except InputError as error:
            raise error.within(f"[{index}]") from None
        except RecursionError:
            raise LimitError("the choices of weapons are nested too deeply.") from None
    return tuple(weapons)


Weapons = Annotated[tuple[Weapon | OneOf, ...], values.read_by(read_weapons)]


class ModelGroup(DefenceRules):
    """Models of a unit that share a profile."""

    name: Text = ""
    count: Annotated[int, values.whole(1, MAX_UNIT_WOUNDS)] = 1
    wounds: Annotated[int, values.whole(1, 1000)]
    save: Save
    toughness: Positive = None
    character: Switch = False
    """Marks an attached leader."""
    keywords: UnitKeywords = ()
    """Keywords that the unit has while one of these models lives."""
    damage_to: Text = ""
    """The group that takes the damage of this one's failed saves, until it is gone."""
    wounds_lost: Annotated[int, values.whole(0, MAX_UNIT_WOUNDS)] = 0
    """By the whole group, before the attack."""
    points: Measure = None
    """For each model."""
    damaged_at: Positive = None
    """A model with this many wounds left, or fewer, attacks from its damaged bracket."""
    effects: Effects = ()
    extra: Extra = Field(default_factory=dict)

    @property
    def total_wounds(self) -> int:
        """The wounds of all its models at full health."""
        return self.count * self.wounds

    @property
    def models_left(self) -> int:
        """The models that earlier attacks have not slain."""
        return self.count - self.wounds_lost // self.wounds

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.wounds_lost > self.total_wounds:
            problem = f"{self.wounds_lost} is more than the group's {self.total_wounds} wounds."
            raise InputError(problem, field="wounds_lost")
        for index, effect in enumerate(self.effects):
            for name in effect.model_fields_set & CHANGES.keys() - GROUP_CHANGES:
                if getattr(effect, name) != CHANGES[name]:
                    problem = (
                        "one group cannot have this. Move it to the unit's or a weapon's effects."
                    )
                    raise InputError(problem, field=f"effects[{index}].{name}")
        return self


class Unit(DefenceRules):
    """A unit, with any leaders. An attacker needs groups only for its own losses."""

    name: Text = ""
    toughness: Positive = None
    keywords: UnitKeywords = ()
    groups: Annotated[tuple[ModelGroup, ...], Field(max_length=MAX_GROUPS)] = ()
    stealth: Switch = False
    points: Measure = None
    """For the whole unit."""
    most_models: Annotated[int | None, values.optional(lambda v: reading.whole(v, 1, 6000))] = None
    """The largest size that its datasheet allows, leaders aside."""
    effects: Effects = ()
    extra: Extra = Field(default_factory=dict)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The groups' names; one without a name is "group 1", and so on."""
        return tuple(group.name or f"group {i}" for i, group in enumerate(self.groups, 1))

    @property
    def weakened(self) -> tuple[bool, bool]:
        """Whether it is below its starting strength, and below half. A lone model counts wounds."""
        full, left = sum(g.count for g in self.groups), sum(g.models_left for g in self.groups)
        if full == 1:
            full, left = self.groups[0].wounds, self.groups[0].wounds - self.groups[0].wounds_lost
        return left < full, 2 * left < full

    def index(self, name: str, field: str = "") -> int:
        """Where the group of this name is listed."""
        names = self.names
        if name in names:
            return names.index(name)
        keys = [name_key(known) for known in names]
        if keys.count(name_key(name)) == 1:
            return keys.index(name_key(name))
        hint = suggest(name, names) if names else "The unit lists no groups."
        raise InputError(f"no group is named {name!r}. {hint}", field=field)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        names = self.names
        if (total := sum(group.total_wounds for group in self.groups)) > MAX_UNIT_WOUNDS:
            raise LimitError(
                f"{total:,} wounds in all; the limit is {MAX_UNIT_WOUNDS:,}.", field="groups"
            )
        for index, group in enumerate(self.groups):
            if names[index] in names[:index]:
                problem = f"two groups are named {names[index]!r}. Rename one."
                raise InputError(problem, field=f"groups[{index}].name")
            if group.damage_to:
                field = f"groups[{index}].damage_to"
                if self.index(group.damage_to, field) == index:
                    raise InputError("names the group itself. Name another.", field=field)
        return self
