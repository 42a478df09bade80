"""An army again, from what `api.army` answered."""

from typing import Annotated

from pydantic import ConfigDict, Field

from oddsmith import values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.armies import Army, ArmyUnit, Unresolved
from oddsmith.datasheets.catalogue import Catalogue, Scope, Squad
from oddsmith.datasheets.records import MAX_MODELS, Counts, Sentences
from oddsmith.errors import InputError
from oddsmith.values import Value
from oddsmith.warhammer.fields import Positive, Text, Words


class _Answer(Value):
    """An answer holds more than is needed to field its units."""

    model_config = ConfigDict(extra="ignore")


class _Group(_Answer):
    name: Text
    count: Annotated[int, values.whole(0, MAX_MODELS)]
    wargear: Counts = Field(default_factory=dict)


class _Place(_Answer):
    faction: Text = ""
    edition: Text = ""
    source: Text = ""


class _Unit(_Answer):
    name: Text
    points: int | None = None
    datasheet: _Place | None = None
    groups: Annotated[tuple[_Group, ...], Field(max_length=MAX_MODELS)] = ()
    enhancements: Words = ()
    options: Words = ()
    attached_to: Positive = None
    notes: Sentences = ()


class _Army(_Answer):
    edition: Text = ""
    faction: Text = ""
    detachments: Words = ()
    units: Annotated[tuple[_Unit, ...], Field(min_length=1, max_length=1000)]
    unresolved: tuple[Unresolved, ...] = ()


def army_again(answer: object, catalogue: Catalogue) -> Army:
    """The army, with its units looked up afresh. Profiles that the list carried are not kept."""
    army, units = _Army.read(answer), []
    for number, unit in enumerate(army.units, 1):
        if (unit.attached_to or 0) > len(army.units):
            raise InputError("the list has no such unit.", field=f"units[{number - 1}].attached_to")
        try:
            place = unit.datasheet
            sheet = lookup.find(catalogue, unit.name, Scope(**dict(place))) if place else None
        except (lookup.UnknownUnitError, lookup.AmbiguousUnitError):
            sheet = None
        squads = tuple(Squad(g.name, g.count, g.wargear or None) for g in unit.groups)
        fields = {name: getattr(unit, name) for name in ("enhancements", "options", "attached_to")}
        units.append(
            ArmyUnit(number, unit.name, unit.points, sheet, squads, notes=[*unit.notes], **fields)
        )
    advice = "Give the list's own text in place of the answer, or import its source."
    problems = list(army.unresolved)
    return Army("", "", army.edition, army.faction, army.detachments, units, problems, [], advice)
