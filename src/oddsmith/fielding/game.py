"""A saved game: both lists, and what has happened to each unit. It is plain data, and no more."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from oddsmith import files, reading, values
from oddsmith.errors import InputError, in_field, shown
from oddsmith.fielding.state import Condition, Switched, by_name
from oddsmith.names import suggest
from oddsmith.values import Value
from oddsmith.warhammer.rules.fields import Names, Switch, Text
from oddsmith.warhammer.rules.scenario import Situation

FORMAT = 1
SIDES = ("army", "enemy")
Facts = dict[str, Any]
"""Those fields of a situation that were given, so that a stated `false` counts."""
_ENDS = {"distance": "half_range", "advanced": "stationary", "stationary": "advanced"}


def other(side: str) -> str:
    """The side that faces this one."""
    return SIDES[side == SIDES[0]]


def stated(situation: object) -> Facts:
    """The fields that a situation was given, validated."""
    read = Situation.read(values.given(situation))
    return {name: getattr(read, name) for name in sorted(read.model_fields_set)}


def outdated(later: Mapping[str, Any]) -> set[str]:
    """The other facts that cannot stand once these are said."""
    said = (key for key in _ENDS if later.get(key) is not None and later[key] is not False)
    return {_ENDS[key] for key in said} - later.keys()


def layered(*tables: Facts) -> Facts:
    """Facts, where each table replaces what it repeats or contradicts in those before it."""
    facts: Facts = {}
    for table in filter(None, tables):
        gone = outdated(table)
        facts = {key: value for key, value in facts.items() if key not in gone} | table
    return facts


def _format(value: object) -> int:
    if (number := reading.whole(value, 1, 1000)) > FORMAT:
        raise InputError(f"this game is of format {number}, and needs a newer oddsmith.")
    return number


class UnitState(Condition):
    """One unit of a list. A leader's switches, patches and situation reach the unit it joins."""

    situation: Annotated[Facts, values.read_by(stated)] = Field(default_factory=dict)
    """Said of the unit itself: `cover` is its own. Its fields may be written without the table."""
    fired: Switch = False
    fought: Switch = False
    stratagem: Text = ""
    """The one that it used when it last fired or fought."""
    reach: Annotated[tuple[str, ...] | None, values.read_by(values.words)] = None
    """The only enemy units that it can attack. Absent: all."""
    targets: Annotated[dict[str, Facts], by_name(stated)] = Field(default_factory=dict)
    """The situation of its attack on one enemy unit, where that differs."""

    @model_validator(mode="before")
    @classmethod
    def _gathered(cls, data: object) -> object:
        if not isinstance(data, Mapping):
            return data
        fields = values.by_field(data, {*cls.model_fields, *Situation.model_fields, "with"})
        loose = {key: fields.pop(key) for key in Situation.model_fields if key in fields}
        known = [*cls.model_fields, *Situation.model_fields, "with"]
        for key in fields.keys() - known:
            raise InputError(f"there is no such field. {suggest(key, known)}", field=key[:70])
        if not loose:
            return fields
        with in_field("situation"):
            nested = stated(fields.get("situation") or {})
        return fields | {"situation": nested | stated(loose)}

    def to_data(self) -> dict[str, Any]:
        """Its entry in a file, with the situation's fields among its own."""
        data = super().to_data()
        facts: Facts = data.pop("situation", {})
        return data | facts


class Player(Switched):
    """One side of a game. Its switches reach all its units."""

    list: Any = None
    """The list's text, or a request to `api.army`."""
    file: Text = ""
    """In place of `list`: its path, from the game's own file."""
    attach: Names = ()
    cp: Annotated[int | None, values.optional(lambda cp: reading.whole(cp, 0, 99))] = None
    units: Annotated[dict[str, UnitState], by_name(UnitState.read)] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_one_list(self) -> Self:
        if bool(self.list) == bool(self.file):
            raise InputError(
                "give the list either as its text, in 'list', or as a path, in 'file'."
            )
        if self.list and not isinstance(self.list, str | Mapping):
            raise InputError(f"{shown(self.list)} is not a list's text.", field="list")
        return self


class Game(Value):
    """Two sides, either of which may attack."""

    format: Annotated[int, values.read_by(_format)] = FORMAT
    name: Text = ""
    edition: Text = ""
    source: Text = ""
    situation: Annotated[Facts, values.read_by(stated)] = Field(default_factory=dict)
    """Of every attack, whatever the units' entries say."""
    army: Player
    enemy: Player

    def player(self, side: str) -> Player:
        """The `army` or the `enemy`."""
        return self.army if side == "army" else self.enemy

    def to_data(self) -> dict[str, Any]:
        """What a game's file holds."""
        return {"format": FORMAT} | super().to_data()

    def looked_up_in(self, edition: str, source: str) -> Self:
        """The game with another edition or source, where one is given."""
        return self.replace(edition=edition or self.edition, source=source or self.source)

    def with_lists(self, folder: Path) -> Self:
        """The game standing alone, with the lists that it names read from a folder."""
        players = {}
        for side in SIDES:
            data = self.player(side).to_data()
            if name := data.pop("file", ""):
                with in_field(f"{side}.file"):
                    raw = files.read_bytes(folder / Path(name).expanduser())
                data["list"] = {"base64": base64.b64encode(raw).decode(), "name": name}
            players[side] = data
        return self.replace(**players)
