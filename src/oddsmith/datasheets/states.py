"""How a unit on the table differs from its datasheet: its losses, and a player's patches."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, model_validator

from oddsmith import reading, values
from oddsmith.datasheets.records import MAX_MODELS
from oddsmith.errors import InputError, in_field
from oddsmith.names import suggest
from oddsmith.values import Value
from oddsmith.warhammer.rules.effects import DefenceRules, Effect
from oddsmith.warhammer.rules.fields import Names, Text, Words
from oddsmith.warhammer.rules.profiles import ModelGroup, Weapon
from oddsmith.warhammer.rules.unit_keywords import UnitKeywords

_WEAPON = {"attacks": 1, "skill": 3, "strength": 4, "ap": 0, "damage": 1, "range": None}
_GROUP = {"toughness": 4, "save": 3, "invuln": None, "fnp": None, "wounds": 1}
_DEFENCES = {*DefenceRules.model_fields, "stealth"} - _GROUP.keys()


def _up_to(most: int) -> values.read_by:
    return values.optional(lambda value: reading.whole(value, 0, most))


class Losses(Value):
    """What is left of one datasheet's models."""

    models_left: Annotated[int | None, _up_to(MAX_MODELS)] = None
    wounds_left: Annotated[int | None, _up_to(1000)] = None
    """On its damaged model."""
    lost: Names = ()
    """Dead models, by their name or by what they carried, such as "2 Flamer"."""
    wounded: Text = ""
    """The damaged model, likewise. Absent: the plainest."""


class Patch(Value):
    """A player's change to a unit's weapons, profiles and rolls."""

    weapon: Text = ""
    model: Text = ""
    """The only weapon, and the only kind of model, that it changes. Absent: all."""
    keywords: Words = ()
    unit_keywords: UnitKeywords = ()
    against: Effect | None = None
    """An effect on the attacks that the unit suffers."""
    changes: dict[str, Any] = Field(default_factory=dict)
    """Characteristics and fields of an effect, which are written beside the fields above."""

    @model_validator(mode="before")
    @classmethod
    def _gathered(cls, data: object) -> object:
        if not isinstance(data, Mapping):
            return data
        fields = values.by_field(data)
        own = {key: fields.pop(key) for key in cls.model_fields if key in fields}
        known = [*_WEAPON, *_GROUP, *Effect.model_fields, *cls.model_fields]
        for key in fields.keys() - known:
            raise InputError(f"there is no such field. {suggest(key, known)}", field=key[:70])
        return own | {"changes": fields} if fields else own

    @model_validator(mode="after")
    def _makes_sense(self) -> "Patch":
        Weapon.read(_WEAPON | self.profile)
        self.group, self.effect("attack"), self.effect("defence")
        if "when" in self.changes and (self.profile or self.group or self.keywords):
            raise InputError("this limits only an effect, and no characteristic.", field="when")
        if self.model and (self.profile or self.keywords or self.effect("attack")):
            raise InputError("a change to attacks is narrowed by 'weapon' only.", field="model")
        return self

    @property
    def profile(self) -> dict[str, Any]:
        """The characteristics that replace a weapon's."""
        return {key: value for key, value in self.changes.items() if key in _WEAPON}

    @property
    def group(self) -> dict[str, Any]:
        """The characteristics that replace a model's."""
        typed = {key: value for key, value in self.changes.items() if key in _GROUP}
        return {key: value for key, value in ModelGroup.read(_GROUP | typed) if key in typed}

    def effect(self, side: str) -> list[Effect]:
        """Its effects, if any, on the unit's `attack` or on its `defence`."""
        rest = {k: v for k, v in self.changes.items() if k not in _WEAPON and k not in _GROUP}
        labels = {key: rest.pop(key) for key in ("name", "when") if key in rest}
        own = {k: v for k, v in rest.items() if (k in _DEFENCES) == (side == "defence")}
        found = [Effect.read(labels | own)] if own else []
        return found + ([self.against] if self.against and side == "defence" else [])

    def to_data(self) -> dict[str, Any]:
        """Plain data that `read` turns back into this patch."""
        data = super().to_data()
        changes: dict[str, Any] = data.pop("changes", {})
        return data | changes


def _patches(value: object) -> tuple[Patch, ...]:
    if isinstance(value, Mapping | Patch):
        return (Patch.read(value),)
    patches = []
    for index, each in enumerate(values.listed(value, 50)):
        with in_field(f"[{index}]"):
            patches.append(Patch.read(each))
    return tuple(patches)


Patches = Annotated[tuple[Patch, ...], values.read_by(_patches)]
