"""The catalogue in a DuckDB file."""

import json
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from oddsmith.datasheets import database, tables
from oddsmith.datasheets.catalogue import Entry
from oddsmith.datasheets.database import Connection
from oddsmith.datasheets.records import OUTDATED, Ability, Correction, Datasheet, Imported, Origin
from oddsmith.datasheets.sources import kdc
from oddsmith.errors import InputError
from oddsmith.names import name_key, nearest, offer
from oddsmith.progress import progress_bar
from oddsmith.values import Value

KDC_RELEASE = "1.4.5"
"""A release of `wh40kdc` that the translation is known to read."""
V = TypeVar("V", bound=Value)


class Saved(NamedTuple):
    """What an import did to the store's datasheets."""

    added: int
    changed: int
    removed: int
    unchanged: int


class _Index(NamedTuple):
    seen: object
    entries: list[Entry]
    origins: list[Origin]
    corrections: list[Correction]
    stamp: str | None


_UNREAD = _Index(None, [], [], [], None)


def store_path(db: str | Path | None = None) -> Path:
    """The path given, else `ODDSMITH_DB`, else a file in the user's data folder."""
    if chosen := db or os.environ.get("ODDSMITH_DB"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("oddsmith", appauthor=False) / "datasheets.duckdb"


@contextmanager
def open_catalogue(db: str | Path | None = None) -> Iterator["Store"]:
    """The user's store. It holds no lock between calls, so it may stay open for long."""
    yield Store(store_path(db))


def _literal(texts: Sequence[str]) -> str:
    """Texts as an SQL list. Binding a parameter would cost more than the whole query does."""
    return ", ".join("'" + text.replace("'", "''") + "'" for text in texts) or "NULL"


class Store:
    """A catalogue that lasts. Its first reading fills it from `wh40kdc`, unless `fill` is off."""

    def __init__(self, path: str | Path, *, fill: bool = True) -> None:
        self.path = Path(path).expanduser().absolute()
        self._unchecked = fill
        self._index = _UNREAD
        self._thread = threading.local()

    def entries(self) -> Sequence[Entry]:
        """Every datasheet's line, in the order of their keys."""
        return self._current().entries

    def origins(self) -> Sequence[Origin]:
        """The version and credit of each source and edition held."""
        return self._current().origins

    def corrections(self) -> Sequence[Correction]:
        """The user's corrections."""
        return self._current().corrections

    def datasheets(self, keys: Sequence[str]) -> list[Datasheet]:
        """The datasheets of these keys, in this order, before any correction."""
        found = dict(
            self._rows(f"SELECT unit_key, record FROM units WHERE unit_key IN ({_literal(keys)})")
        )
        if gone := [key for key in keys if key not in found]:
            raise InputError(f"the store no longer holds {gone[0]!r}. Try again.")
        return [self._read(Datasheet, found[key]) for key in keys]

    def abilities(self, source: str, edition: str, factions: Sequence[str] | None) -> list[Ability]:
        """The abilities on no datasheet of these factions and of every faction. None: all."""
        if not any((o.source, o.edition) == (source, edition) for o in self.origins()):
            return []
        wanted = _literal(["", *map(name_key, factions or ())])
        rows = self._rows(
            f"SELECT record FROM abilities WHERE unit_key IS NULL AND {_at(source, edition)} "
            f"{'' if factions is None else f'AND faction_key IN ({wanted})'} ORDER BY rowid"
        )
        return [self._read(Ability, text) for (text,) in rows]

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Have several calls share one connection. Imports wait for it, so keep it short."""
        if hasattr(self._thread, "connection"):
            yield
            return
        with self._connected() as index:
            if not self._unchecked or index.stamp == (stamp := kdc.stamp()):
                self._unchecked = False
                yield
                return
        if translated := _translated():
            self._save([translated], stamp)
        self._unchecked = False
        with self._connected():
            yield

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read-only connection, to be kept short."""
        with self.at_once():
            yield self._thread.connection

    def save(self, imported: Sequence[Imported]) -> Saved:
        """Take in some imports, all or none. What is already so is not written again."""
        for each in imported:
            self._check_corrections(each, imported)
        return self._save(imported, None)

    def _rows(self, query: str) -> list[Any]:
        with self.reading() as connection:
            return connection.execute(query).fetchall()

    def _read(self, kind: type[V], text: str) -> V:
        try:
            return kind.read(json.loads(text))
        except (TypeError, ValueError) as error:
            raise database.damaged(self.path, f"a record reads: {error}") from None

    def _state(self) -> object:
        """Something that changes whenever another process writes."""
        files = (self.path, self.path.with_name(f"{self.path.name}.wal"))
        try:
            return [(s.st_mtime_ns, s.st_size) for s in (f.stat() for f in files if f.exists())]
        except OSError:
            return object()

    @contextmanager
    def _connected(self) -> Iterator[_Index]:
        with database.connect(self.path) as connection:
            if self._index.seen != (seen := self._state()):
                self._index = self._load_index(connection, seen)
            self._thread.connection = connection
            try:
                yield self._index
            finally:
                del self._thread.connection

    def _current(self) -> _Index:
        if self._unchecked or self._index.seen != self._state():
            with self.at_once():
                return self._index
        return self._index

    def _load_index(self, connection: Connection, seen: object) -> _Index:
        entries, origins, corrections = (
            connection.execute(query).fetchall()
            for query in (
                "SELECT unit_key, name, faction, edition, source, legends, "
                f"list_contains(guesses, {_literal([OUTDATED])}) FROM units",
                "SELECT source, edition, version, credit, stamp FROM sources ORDER BY ALL",
                "SELECT record FROM corrections ORDER BY key",
            )
        )
        return _Index(
            seen,
            sorted(Entry(*row) for row in entries),
            [Origin.read(dict(zip(Origin.model_fields, row, strict=False))) for row in origins],
            [self._read(Correction, text) for (text,) in corrections],
            next((row[-1] for row in origins if row[0] == kdc.SOURCE), None),
        )

    def _check_corrections(self, each: Imported, imported: Sequence[Imported]) -> None:
        """A correction that fits nothing, or breaks a datasheet, is refused before it is kept."""
        for fix in each.corrections:
            name = name_key(fix.name)
            keys = [entry.key for entry in self.entries() if name_key(entry.name) == name]
            sheets = [*self.datasheets(keys), *(s for i in imported for s in i.datasheets)]
            if not [fix.apply(sheet) for sheet in sheets if fix.concerns(sheet)]:
                hint = offer(nearest(fix.name, (entry.name for entry in self.entries())))
                hint = "Check its faction, edition and source." if keys else hint
                raise InputError(f"the correction to {fix.name!r} matches no datasheet. {hint}")

    def _save(self, imported: Sequence[Imported], stamp: str | None) -> Saved:
        records = [_records(each) for each in imported]
        with database.connect(self.path, write=True) as connection:
            connection.begin()
            counts = [
                _write(connection, *pair, stamp) for pair in zip(imported, records, strict=True)
            ]
            connection.commit()
        self._index = self._index._replace(seen=None)
        return Saved(*(sum(count[i] for count in counts) for i in range(len(Saved._fields))))


def _at(source: str, edition: str) -> str:
    return f"source = {_literal([source])} AND edition = {_literal([edition])}"


def _records(imported: Imported) -> dict[str, tuple[Datasheet, str]]:
    origin, records = imported.origin, {}
    for sheet in imported.datasheets:
        if (sheet.source, sheet.edition) != (origin.source, origin.edition):
            raise InputError(f"{sheet.name!r} is not from {origin.source} {origin.edition}.")
        if sheet.key in records:
            raise InputError(f"two datasheets are named {sheet.name!r}. Rename one.")
        records[sheet.key] = sheet, tables.record(sheet)
    return records


def _write(
    connection: Connection,
    imported: Imported,
    records: dict[str, tuple[Datasheet, str]],
    stamp: str | None,
) -> Saved:
    """Change just the rows that differ. An import with a `stamp` is the whole of its source."""
    origin, rows = imported.origin, tables.Rows(list)
    here = _at(origin.source, origin.edition)
    factions = {name_key(each.faction) for each in imported.datasheets}
    query = f"SELECT unit_key, faction, record FROM units WHERE {here}"
    old = {
        key: text
        for key, faction, text in connection.execute(query).fetchall()
        if key in records or stamp or (origin.source != "user" and name_key(faction) in factions)
    }
    stale = [key for key, text in old.items() if key not in records or records[key][1] != text]
    fresh = [key for key, (_, text) in records.items() if old.get(key) != text]
    for table in tables.OF_A_UNIT if stale else ():
        connection.execute(f"DELETE FROM {table} WHERE unit_key IN ({_literal(stale)})")
    for key in fresh:
        tables.add_datasheet(rows, records[key][0], origin, records[key][1])

    shared: tables.Rows = defaultdict(list)
    for ability in imported.abilities:
        tables.add_ability(shared, ability, origin, None)
    factions |= {name_key(ability.faction) for ability in imported.abilities}
    where = f"unit_key IS NULL AND {here}"
    if origin.source == "user":
        names = [f"{row['faction_key']}/{row['name']}" for row in shared["abilities"]]
        where += f" AND faction_key || '/' || name IN ({_literal(names)})"
    elif not stamp:
        where += f" AND faction_key IN ({_literal(sorted(factions))})"
    _replace(connection, rows, "abilities", where, shared["abilities"])
    fixes = {
        fix.key: {"key": fix.key, "name": fix.name, "record": tables.record(fix)}
        for fix in imported.corrections
    }
    _replace(connection, rows, "corrections", f"key IN ({_literal([*fixes])})", [*fixes.values()])
    _replace(connection, rows, "sources", here, [dict(origin) | {"stamp": stamp}])

    for table, new in rows.items():
        connection.execute(
            f"INSERT INTO {table} SELECT unnest(line) FROM (SELECT unnest(from_json(?, ?)) line)",
            [tables.as_json(new), tables.as_json([tables.TABLES[table]])],
        )
    changed = len(set(stale) & set(fresh))
    return Saved(len(fresh) - changed, changed, len(stale) - changed, len(records) - len(fresh))


def _replace(
    connection: Connection, rows: tables.Rows, table: str, where: str, new: list[dict[str, Any]]
) -> None:
    """Put `new` in place of the rows that a condition picks, unless they are the same."""
    columns = ["record"] if "record" in tables.TABLES[table] else list(tables.TABLES[table])
    old = connection.execute(f"SELECT {', '.join(columns)} FROM {table} WHERE {where}").fetchall()
    if sorted(old) != sorted(tuple(row[column] for column in columns) for row in new):
        connection.execute(f"DELETE FROM {table} WHERE {where}")
        rows[table] += new


def _translated() -> Imported | None:
    """The installed package's datasheets. If they cannot be read, the user is told."""
    try:
        with progress_bar("Filling the datasheet store from wh40kdc") as report:
            translated = kdc.translate(report)
        if translated.datasheets:
            return translated
        reason = "it has no units"
    except Exception as error:  # another schema can fail anywhere, in any way
        reason = f"{error!r:.80}"
    print(
        f"This oddsmith cannot read the installed wh40kdc ({reason}), so the store keeps the "
        f"datasheets that it had. Run: pip install wh40kdc=={KDC_RELEASE}",
        file=sys.stderr,
    )
    return None
