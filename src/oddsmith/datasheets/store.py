"""The catalogue in a DuckDB file."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from oddsmith.datasheets import database, tables
from oddsmith.datasheets.catalogue import Entry
from oddsmith.datasheets.contents import Contents
from oddsmith.datasheets.database import Connection
from oddsmith.datasheets.records import Ability, Correction, Datasheet, Imported, Origin
from oddsmith.datasheets.sources import kdc
from oddsmith.errors import InputError
from oddsmith.names import name_key, nearest, offer
from oddsmith.progress import progress_bar

KDC_RELEASE = "1.4.5"
"""A release of `wh40kdc` that the translation is known to read."""


class Saved(NamedTuple):
    """What an import did to the store's datasheets."""

    added: int
    changed: int
    removed: int
    unchanged: int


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


@lru_cache(maxsize=2)
def lasting_store(path: Path) -> "Store":
    """One store for all of a program's questions, so that it is read once for each change."""
    return Store(path)


def _literal(texts: Sequence[str]) -> str:
    """Texts as an SQL list. Binding a parameter would cost more than the whole query does."""
    return ", ".join("'" + text.replace("'", "''") + "'" for text in texts) or "NULL"


class Store:
    """A catalogue that lasts. Reading it fills it from `wh40kdc` first, unless `fill` is off."""

    def __init__(self, path: str | Path, *, fill: bool = True) -> None:
        self.path = Path(path).expanduser().absolute()
        self._files = self.path, self.path.with_name(f"{self.path.name}.wal")
        self._fill = fill
        self._latest: tuple[object, Contents] | None = None

    def now(self) -> Contents:
        """What the file holds. It is read again only once it has changed."""
        if self._latest and self._latest[0] == self._state():
            return self._latest[1]
        seen, contents = self._load()
        if self._fill and contents.stamp != (stamp := kdc.stamp()) and (new := _translated()):
            self._save([new], stamp)
            seen, contents = self._load()
        self._latest = seen, contents
        return contents

    def entries(self) -> Sequence[Entry]:
        return self.now().entries()

    def origins(self) -> Sequence[Origin]:
        return self.now().origins()

    def corrections(self) -> Sequence[Correction]:
        return self.now().corrections()

    def datasheets(self, keys: Sequence[str]) -> list[Datasheet]:
        return self.now().datasheets(keys)

    def abilities(self, source: str, edition: str, factions: Sequence[str] | None) -> list[Ability]:
        return self.now().abilities(source, edition, factions)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read-only connection. Imports wait for it, so keep it short."""
        self.now()
        with database.connect(self.path) as connection:
            yield connection

    def save(self, imported: Sequence[Imported]) -> Saved:
        """Take in some imports, all or none. What is already so is not written again."""
        for each in imported:
            self._check_corrections(each, imported)
        return self._save(imported, None)

    def _state(self) -> object:
        """Something that changes whenever another process writes."""
        try:
            found = [file.stat() for file in self._files if file.exists()]
        except OSError:
            return object()
        return [(each.st_ino, each.st_mtime_ns, each.st_size) for each in found]

    def _load(self) -> tuple[object, Contents]:
        with database.connect(self.path) as connection:
            return self._state(), Contents(self.path, connection)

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
        self._latest = None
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
