"""An army: a list whose names have been looked up."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from oddsmith.datasheets.catalogue import Squad
from oddsmith.datasheets.records import EDITIONS, Datasheet


class Unresolved(NamedTuple):
    """Something in a list that matched nothing. `str` says so in a sentence."""

    kind: str
    """`unit`, `model`, `wargear`, `enhancement`, `detachment`, `attachment` or `line`."""
    name: str
    line: int | None
    text: str
    nearest: str | None
    unit: int | None = None

    def __str__(self) -> str:
        where = f"line {self.line}: " if self.line else ""
        problem = "was not understood" if self.kind == "line" else f"matches no {self.kind}"
        hint = f" (nearest: {self.nearest})" if self.nearest else ""
        return f"{where}{self.name!r} {problem}{hint}"


@dataclass
class ArmyUnit:
    """One unit of an army. A leader is a unit of its own, with `attached_to` set."""

    number: int
    """Its place in the list, from 1."""
    name: str
    points: int | None
    datasheet: Datasheet | None
    squads: tuple[Squad, ...]
    """A squad's wargear is None where the list gives none."""
    enhancements: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    warlord: bool = False
    role: str = ""
    attached_to: int | None = None
    notes: list[str] = field(default_factory=list)
    pooled: dict[str, int] | None = None
    """All its wargear, if the list does not say which of its squads carry what."""

    @property
    def models(self) -> int:
        return sum(squad.count for squad in self.squads)

    def to_data(self) -> dict[str, Any]:
        """What `oddsmith army --json` prints for it."""
        wargear = Counter(self.pooled)
        for squad in self.squads:
            wargear.update(squad.wargear)
        sheet = self.datasheet
        return {
            "number": self.number,
            "name": self.name,
            "models": self.models,
            "points": self.points,
            "wargear": dict(wargear),
            "groups": [
                {"name": squad.model, "count": squad.count, "wargear": dict(squad.wargear or {})}
                for squad in self.squads
            ],
            "enhancements": list(self.enhancements),
            "options": list(self.options),
            "warlord": self.warlord,
            "role": self.role or None,
            "attached_to": self.attached_to,
            "datasheet": sheet
            and {"faction": sheet.faction, "edition": sheet.edition, "source": sheet.source},
            "incomplete": list(sheet.incomplete) if sheet else [],
            "notes": list(self.notes),
        }


@dataclass
class Army:
    """A player's list, with each unit's datasheet where there is one."""

    name: str
    format: str
    edition: str
    faction: str
    detachments: tuple[str, ...]
    units: list[ArmyUnit]
    unresolved: list[Unresolved]
    notes: list[str]
    no_profiles: str = ""
    """Why no unit has a datasheet, and how to get them, if the catalogue lacks the edition."""
    edition_guessed: bool = False

    @property
    def points(self) -> int:
        """The sum of the units' listed points."""
        return sum(unit.points or 0 for unit in self.units)

    @property
    def update_command(self) -> str:
        """The command that gets the newest datasheets of its edition."""
        return "oddsmith data update" + f" --edition {self.edition}" * (self.edition != EDITIONS[0])

    def leaders(self, unit: ArmyUnit) -> list[ArmyUnit]:
        """The units attached to this one."""
        return [other for other in self.units if other.attached_to == unit.number]

    def to_data(self) -> dict[str, Any]:
        """What `oddsmith army --json` prints."""
        return {
            "name": self.name,
            "format": self.format,
            "edition": self.edition,
            "faction": self.faction,
            "detachments": list(self.detachments),
            "points": self.points,
            "models": sum(unit.models for unit in self.units),
            "units": [
                unit.to_data() | {"leaders": [leader.number for leader in self.leaders(unit)]}
                for unit in self.units
            ],
            "unresolved": [problem._asdict() for problem in self.unresolved],
            "notes": [*filter(None, [self.no_profiles]), *self.notes],
        }
