"""A scenario: everything that one question about an attack needs."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, model_validator

from oddsmith import values
from oddsmith.errors import InputError, MissingFieldError, in_field, shown
from oddsmith.names import name_key
from oddsmith.values import Value
from oddsmith.warhammer.rules.conditions import SITUATIONS
from oddsmith.warhammer.rules.fields import Extra, Measure, Switch, Text
from oddsmith.warhammer.rules.profiles import ModelGroup, OneOf, Unit, Weapon, Weapons
from oddsmith.warhammer.rules.ruleset import Ruleset
from oddsmith.warhammer.rules.ruleset_files import (
    DEFAULT,
    FORMAT,
    SHIPPED,
    check_format,
    load_ruleset,
    ruleset_data,
)
from oddsmith.warhammer.rules.survivors import surviving

HEURISTICS = ("listed", "best-save-first", "worst-save-first", "toughest-first", "weakest-first")
GOALS = ("models", "survive", "wounds", "points")
_SWITCHES = attrgetter(*SITUATIONS)
OrderFunction = Callable[[tuple[ModelGroup, ...], Weapon], Sequence[str | ModelGroup]]
ONE_WAY = "left out only when the target strikes back"
"""Said in `ignored` of a defence that the attacker lacks against `strike_back`."""
IDLE = " is switched on, but changes nothing in this attack."
"""Said in `notes` of a switch, which may yet change the blows in return."""


class Situation(Value):
    """Where the two units stand, and what they have done."""

    cover: Switch = False
    half_range: Switch = False
    stationary: Switch = False
    charged: Switch = False
    distance: Measure = None
    """In inches. Decides range, half range and Conversion."""
    overwatch: Switch = False
    indirect: Switch = False
    """Indirect Fire weapons are fired indirectly."""
    spotted: Switch = False
    """A friendly unit sees the target of indirect fire."""
    plunging_fire: Switch = False
    engaged: Switch = False
    """The attacker is in close combat, and shoots at the unit that it is fighting."""
    target_engaged: Switch = False
    """The target is in close combat with another unit."""
    split_attacks: Switch = False
    """Some melee attacks go to another target, which turns Cleave off."""
    one_shot_spent: Switch = False
    damaged: Switch = False
    """The attacker is in its damaged bracket."""
    closest: Switch = False
    on_objective: Switch = False
    target_on_objective: Switch = False
    advanced: Switch = False
    disembarked: Switch = False
    arrived: Switch = False
    battle_shocked: Switch = False
    target_battle_shocked: Switch = False
    below_strength: Switch = False
    below_half: Switch = False
    target_below_strength: Switch = False
    target_below_half: Switch = False
    extra: Extra = Field(default_factory=dict)

    def facts(self, attacker: Unit | None = None, target: Unit | None = None) -> dict[str, Any]:
        """Its switches, with those that follow from them and from these units' losses."""
        facts = dict(zip(SITUATIONS, _SWITCHES(self), strict=True))
        for side, unit in (("", attacker), ("target_", target)):
            below_strength, below_half = unit.weakened if unit else (False, False)
            facts[f"{side}below_half"] |= below_half
            facts[f"{side}below_strength"] |= below_strength or facts[f"{side}below_half"]
        return facts


class Matchup(NamedTuple):
    """What a user's predicate or function sees: one weapon against the target, as printed."""

    weapon: Weapon
    attacker: Unit
    target: Unit
    situation: Situation
    toughness: int
    """The target's Toughness, given the models that still live."""
    keywords: frozenset[str]
    """The keywords of the living models, in capitals."""
    group: ModelGroup | None = None
    """The group that saves, for a group's own effect, a save, or a stage after the save."""


def _order(value: object) -> str | tuple[str, ...] | OrderFunction:
    if callable(value):
        return value
    if isinstance(value, str):
        word = name_key(value).replace(" ", "-")
        if word in ("best", *HEURISTICS):
            return word
    return values.words(value)


def _goal(value: object) -> str:
    if isinstance(value, str) and value.lower().startswith(("keep ", "keep:")):
        return f"keep {value[5:].strip()}"
    try:
        return values.word_from(value, GOALS)
    except InputError:
        listed = ", ".join(GOALS)
        raise InputError(f"{shown(value)} is not one of: {listed}, or 'keep NAME'.") from None


def _lines(value: object) -> tuple[str, ...]:
    lines = [value] if isinstance(value, str) else values.listed(value, 2000)
    return tuple(map(values.text, lines))


TextLines = Annotated[tuple[str, ...], values.read_by(_lines)]


@cache
def _blank(kind: type[Value]) -> Any:
    return kind()


class Scenario(Value):
    """Weapons, a target, and the rules and choices that they meet under."""

    format: Annotated[int, values.read_by(check_format)] = FORMAT
    name: Text = ""
    ruleset: Annotated[Ruleset, values.read_by(load_ruleset)] = Field(default_factory=load_ruleset)
    order: Annotated[str | tuple[str, ...] | OrderFunction, values.read_by(_order)] = "best"
    """`best`, a heuristic's name, groups' names, or a function of the groups and the weapon."""
    goal: Annotated[str, values.read_by(_goal)] = "models"
    weapon_order: Annotated[str, values.one_of("listed", "best")] = "listed"
    weapons: Weapons
    attacker: Unit = Field(default_factory=lambda: _blank(Unit))
    target: Unit
    situation: Situation = Field(default_factory=lambda: _blank(Situation))
    strike_back: Weapons = ()
    """The target's own melee weapons, for an exchange."""

    ignored: TextLines = ()
    """Rules that were left out in making the scenario. The answer repeats them."""
    available: TextLines = ()
    """Abilities that could be switched on."""
    unchecked: TextLines = ()
    """Rules that were applied without having been checked against printed text."""
    notes: TextLines = ()
    """Anything else that the reader of the answer should know, such as the data's version."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        target = self.target
        if all(group.wounds_lost == group.total_wounds for group in target.groups):
            raise InputError("list at least one group with a model left.", field="target.groups")
        for index, group in enumerate(target.groups):
            if not (group.toughness or target.toughness):
                problem = f"this field is needed, here or on the group {target.names[index]!r}."
                raise MissingFieldError(problem, field="target.toughness")
        if isinstance(self.order, tuple):
            self._check_order(self.order)
        if self.goal.startswith("keep "):
            target.index(self.goal[5:], "goal")
        return self

    @property
    def armed(self) -> tuple[Weapon | OneOf, ...]:
        """The weapons that attack: all but those of the attacker's dead."""
        return surviving(self.weapons, self.attacker)

    def to_data(self) -> dict[str, Any]:
        """What a scenario file holds. It stands alone: a ruleset's own file is written into it."""
        return {"format": FORMAT, "ruleset": ruleset_data(self.ruleset)} | {
            name: values.to_data(value) for name, value in self.__repr_args__() if name != "ruleset"
        }

    def _check_order(self, order: tuple[str, ...]) -> None:
        try:
            indices = [self.target.index(name, "order") for name in order]
        except InputError as error:
            policies = ", ".join(("best", *HEURISTICS))
            hint = f" An order may also be one of: {policies}." if len(order) == 1 else ""
            raise InputError(error.problem + hint, field="order") from None
        if len(set(indices)) < len(indices):
            raise InputError("names a group twice.", field="order")


_FIELDS = frozenset(Scenario.model_fields)


def read_scenario(data: object, folder: Path | None = Path()) -> Scenario:
    """A scenario from plain data. A ruleset's path starts at `folder`; None forbids paths."""
    if isinstance(data, Scenario):
        return data
    if isinstance(data, Mapping):
        data = dict(data) if data.keys() <= _FIELDS else values.by_field(data, {"ruleset"})
        if data.get("ruleset", DEFAULT) not in SHIPPED:
            with in_field("ruleset"):
                data["ruleset"] = load_ruleset(data["ruleset"], folder=folder)
    return Scenario.read(data)
