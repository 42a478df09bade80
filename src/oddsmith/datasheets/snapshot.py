"""A catalogue in memory, which JSON can hold. It needs neither DuckDB nor `wh40kdc`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from oddsmith.datasheets.catalogue import Catalogue, Entry
from oddsmith.datasheets.records import OUTDATED, Ability, Correction, Datasheet, Imported, Origin
from oddsmith.errors import InputError
from oddsmith.names import name_key

FORMAT = 1


class Snapshot:
    """The datasheets of some imports. Each is validated only when it is asked for."""

    def __init__(self, imported: Iterable[Imported] = ()) -> None:
        self._data: dict[str, Any] = {"format": FORMAT, "origins": []}
        self._data |= {"datasheets": {}, "abilities": {}, "corrections": []}
        self._sheets: dict[str, Datasheet] = {}
        self._shared: dict[str, dict[int, Ability]] = {}
        for each in imported:
            self._add(each.origin, each.datasheets, each.abilities)
            self._data["corrections"] += [fix.to_data() for fix in each.corrections]

    @classmethod
    def of(cls, catalogue: Catalogue) -> Self:
        """A copy of another catalogue."""
        snapshot, entries = cls(), catalogue.entries()
        for origin in catalogue.origins():
            place = origin.source, origin.edition
            keys = [entry.key for entry in entries if (entry.source, entry.edition) == place]
            snapshot._add(origin, catalogue.datasheets(keys), catalogue.abilities(*place, None))
        snapshot._data["corrections"] = [fix.to_data() for fix in catalogue.corrections()]
        return snapshot

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        """The snapshot that `to_data` wrote."""
        snapshot = cls()
        if data.keys() != snapshot._data.keys() or data["format"] != FORMAT:
            raise InputError(f"this is not a snapshot of format {FORMAT}. Make it again.")
        snapshot._data = dict(data)
        return snapshot

    def to_data(self) -> dict[str, Any]:
        return self._data

    def _add(
        self, origin: Origin, sheets: Iterable[Datasheet], abilities: Iterable[Ability]
    ) -> None:
        if origin.to_data() not in self._data["origins"]:
            self._data["origins"].append(origin.to_data())
        self._data["datasheets"] |= {
            sheet.key: sheet.to_data() | {"edition": sheet.edition, "source": sheet.source}
            for sheet in sheets
        }
        shared = self._data["abilities"].setdefault(f"{origin.source}/{origin.edition}", [])
        shared += [ability.to_data() for ability in abilities]

    def entries(self) -> Sequence[Entry]:
        return self._entries

    @cached_property
    def _entries(self) -> list[Entry]:
        return [
            Entry(
                key,
                s["name"],
                s.get("faction", ""),
                s["edition"],
                s["source"],
                "legends" in s,
                OUTDATED in s.get("guesses", ()),
            )
            for key, s in sorted(self._data["datasheets"].items())
        ]

    def datasheets(self, keys: Sequence[str]) -> list[Datasheet]:
        unread = (key for key in keys if key not in self._sheets)
        self._sheets |= {key: Datasheet.read(self._data["datasheets"][key]) for key in unread}
        return [self._sheets[key] for key in keys]

    def corrections(self) -> Sequence[Correction]:
        return [Correction.read(data) for data in self._data["corrections"]]

    def abilities(self, source: str, edition: str, factions: Sequence[str] | None) -> list[Ability]:
        wanted = {"", *map(name_key, factions or ())}
        read = self._shared.setdefault(place := f"{source}/{edition}", {})
        return [
            read.get(index) or read.setdefault(index, Ability.read(data))
            for index, data in enumerate(self._data["abilities"].get(place, ()))
            if factions is None or name_key(data.get("faction", "")) in wanted
        ]

    def origins(self) -> Sequence[Origin]:
        return [Origin.read(data) for data in self._data["origins"]]

    def now(self) -> Self:
        return self
