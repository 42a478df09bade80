"""All that a player says of one unit beyond its name: losses, switches and patches."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product
from typing import Annotated, Any, TypeVar

from pydantic import Field, model_validator

from oddsmith import values
from oddsmith.datasheets.catalogue import Selection
from oddsmith.datasheets.states import Losses, Patches
from oddsmith.errors import InputError, LimitError, in_field, shown
from oddsmith.fielding.losses import after, with_losses
from oddsmith.fielding.retinues import characters
from oddsmith.fielding.switches import Switches
from oddsmith.names import stem, stems, suggest
from oddsmith.warhammer.rules.fields import Names
from oddsmith.warhammer.rules.profiles import Unit

T = TypeVar("T")
_MOST_NAMES = 200


def by_name(reader: Callable[[Any], T]) -> values.read_by:
    """Annotation for a table whose keys are units' names."""

    def read(table: object) -> dict[str, T]:
        if not isinstance(table, Mapping):
            raise InputError(f"{shown(table)} is not a table of units by name.")
        if len(table) > _MOST_NAMES:
            raise LimitError(f"{len(table):,} units are named; the limit is {_MOST_NAMES}.")
        found = {}
        for key, entry in table.items():
            with in_field(name := values.text(key)):
                if name in found:
                    raise InputError("this unit is named twice. Keep one.")
                found[name] = reader(values.given({} if entry is None else entry))
        return found

    return values.read_by(read)


class Switched(values.Value):
    """A table with a `with` and a `without`."""

    switched_on: Names = Field((), alias="with")
    without: Names = ()

    @property
    def switches(self) -> Switches:
        """The names turned on and off."""
        return Switches(self.switched_on, self.without)

    def to_data(self) -> dict[str, Any]:
        """Plain data that `read` turns back into this value."""
        return {"with" if k == "switched_on" else k: v for k, v in super().to_data().items()}


class Condition(Losses, Switched):
    """One datasheet's losses, with the switches and patches of its unit."""

    patch: Patches = ()

    @property
    def losses(self) -> Losses:
        """Its losses alone."""
        return Losses.read({field: getattr(self, field) for field in Losses.model_fields})


class State(Condition):
    """A unit's condition, and its leaders' losses by their names."""

    leaders: Annotated[dict[str, Losses], by_name(Losses.read)] = Field(default_factory=dict)

    @property
    def has_losses(self) -> bool:
        """Whether it says anything of losses, even that there are none."""
        return bool(self.leaders or (self.model_fields_set and self.losses.to_data()))

    def of(self, selection: Selection, foe: "State | None" = None) -> Selection:
        """A selection in this state, facing a unit in that one."""
        leaders = list(selection.leaders)
        for name, losses in self.leaders.items():
            place = _leader(selection, leaders, name)
            leaders[place] = replace(leaders[place], losses=_own(leaders[place], losses))
        return replace(
            selection,
            leaders=tuple(leaders),
            losses=self._over(selection.losses) if self.has_losses else selection.losses,
            patches=(*selection.patches, *self.patch),
            foe_stated=selection.foe_stated or bool(foe and foe.has_losses),
        )

    def of_written(self, unit: Unit) -> Unit:
        """A unit that is written out, in this state. Its largest group is the first to fall."""
        for field in self.to_data().keys() - {"models_left", "wounds_left"}:
            raise InputError("this needs a unit from the datasheets.", field=field)
        return with_losses(unit, self.losses) if self.has_losses else unit

    def _over(self, earlier: Losses | None) -> Losses:
        before = earlier.to_data() if earlier else {}
        return Losses.read(values.given(before | after(before, self.losses.to_data())))


FRESH = State.read({})
ROLES = ("attacker", "target")


def _own(leader: Selection, losses: Losses) -> Losses:
    """Wounds alone are the leader's own and not its retinue's, and with none they all go."""
    own = characters(leader.datasheet)
    if not own or losses.to_data().keys() != {"wounds_left"}:
        return losses
    return losses.replace(wounded=own[0].name) if losses.wounds_left else Losses(models_left=0)


def _leader(selection: Selection, leaders: list[Selection], name: str) -> int:
    names, words = [leader.datasheet.name for leader in leaders], set(stems(name))
    fitting = [n for n, each in enumerate(names) if stem(each) == stem(name)] or [
        n for n, each in enumerate(names) if words and words <= set(stems(each))
    ]
    if len({names[n] for n in fitting}) != 1:
        hint = suggest(name, names) if names else "It has none."
        raise InputError(f"{selection.datasheet.name} has no one leader {shown(name)}. {hint}")
    return min(fitting, key=lambda n: leaders[n] is not selection.leaders[n])


class States(values.Value):
    """The part of a request that gives both units' states."""

    attacker_state: State = Field(default_factory=lambda: FRESH)
    target_state: State = Field(default_factory=lambda: FRESH)

    @model_validator(mode="before")
    @classmethod
    def _gathered(cls, data: object) -> object:
        """`attacker_models_left` is short for that field of `attacker_state`, and so on."""
        if not isinstance(data, Mapping):
            return data
        fields = dict(data)
        for role, key in product(ROLES, (*State.model_fields, "with")):
            if (value := fields.pop(f"{role}_{key}", None)) is not None:
                state = fields.get(f"{role}_state", {})
                fields[f"{role}_state"] = (
                    {**state, key: value} if isinstance(state, dict) else state
                )
        return fields
