"""The store's catalogue at one moment, in memory."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, TypeVar

from oddsmith.datasheets import database
from oddsmith.datasheets.catalogue import Entry
from oddsmith.datasheets.records import OUTDATED, Ability, Correction, Datasheet, Origin
from oddsmith.datasheets.sources import kdc
from oddsmith.errors import InputError
from oddsmith.names import name_key
from oddsmith.values import Value

V = TypeVar("V", bound=Value)


class Contents:
    """Every record of a store, kept as text until it is asked for."""

    def __init__(self, path: Path, connection: database.Connection) -> None:
        def rows(query: str) -> list[Any]:
            return connection.execute(query).fetchall()

        self._path = path
        units = rows(
            "SELECT unit_key, name, faction, edition, source, legends, "
            f"list_contains(guesses, '{OUTDATED}'), record FROM units"
        )
        self._entries = sorted(Entry(*row[:-1]) for row in units)
        self._datasheets: dict[str, str] = {row[0]: row[-1] for row in units}
        self._abilities: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for source, edition, faction, text in rows(
            "SELECT source, edition, faction_key, record FROM abilities "
            "WHERE unit_key IS NULL ORDER BY rowid"
        ):
            self._abilities[source, edition].append((faction, text))
        sources = rows("SELECT source, edition, version, credit, stamp FROM sources ORDER BY ALL")
        self._origins = [
            Origin.read(dict(zip(Origin.model_fields, row, strict=False))) for row in sources
        ]
        self.stamp = next((row[-1] for row in sources if row[0] == kdc.SOURCE), None)
        """Which translation of `wh40kdc` it holds."""
        fixes = rows("SELECT record FROM corrections ORDER BY key")
        self._corrections = [self._read(Correction, text) for (text,) in fixes]

    def now(self) -> Self:
        return self

    def entries(self) -> Sequence[Entry]:
        return self._entries

    def origins(self) -> Sequence[Origin]:
        return self._origins

    def corrections(self) -> Sequence[Correction]:
        return self._corrections

    def datasheets(self, keys: Sequence[str]) -> list[Datasheet]:
        if gone := [key for key in keys if key not in self._datasheets]:
            raise InputError(f"the store no longer holds {gone[0]!r}. Try again.")
        return [self._read(Datasheet, self._datasheets[key]) for key in keys]

    def abilities(self, source: str, edition: str, factions: Sequence[str] | None) -> list[Ability]:
        wanted = {"", *map(name_key, factions or ())}
        return [
            self._read(Ability, text)
            for faction, text in self._abilities.get((source, edition), ())
            if factions is None or faction in wanted
        ]

    def _read(self, kind: type[V], text: str) -> V:
        try:
            value: V = _parsed(kind, text)
        except (TypeError, ValueError) as error:
            raise database.damaged(self._path, f"a record reads: {error}") from None
        return value


@lru_cache(maxsize=8192)
def _parsed(kind: type[Value], text: str) -> Any:
    return kind.read(json.loads(text))
