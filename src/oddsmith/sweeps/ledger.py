"""A sweep's tables in the store. Each piece of work is one short transaction.

Results are kept once for each distinct weapon, unit and setting, under their digests. A chunk's
results and the note that it is done are committed together, so a kill loses neither alone. The
view `sweep` spreads the results over every datasheet that has that weapon or unit.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import duckdb
import numpy as np

from oddsmith.datasheets import database
from oddsmith.datasheets.database import Connection, StoreError
from oddsmith.datasheets.store import Store
from oddsmith.datasheets.tables import BASIS
from oddsmith.dice.arithmetic import Array
from oddsmith.sweeps.corpus import Corpus, read_again
from oddsmith.sweeps.grid import Point
from oddsmith.warhammer.bulk import ENGINE
from oddsmith.warhammer.bulk.products import Outcomes

_LABELS = ("ruleset", "order_policy", "goal", "situation", "buffs", "copies")
_LISTED = {"key": "VARCHAR", "unit_key": "VARCHAR", "basis": "VARCHAR", "digest": "BIGINT"}
_LISTED |= {"name": "VARCHAR", "faction": "VARCHAR"}
_DIGESTS = ("setting", "weapon", "unit")
_TABLES = {
    "sweep_settings": {"digest": "BIGINT", "engine": "VARCHAR"}
    | dict.fromkeys(_LABELS, "VARCHAR")
    | {"copies": "INTEGER"},
    "sweep_weapons": _LISTED | {"attacker": "VARCHAR", "melee": "BOOLEAN"},
    "sweep_targets": _LISTED
    | {"models": "INTEGER", "points": "DOUBLE"}
    | {"group_names": "VARCHAR[]", "not_applied": "VARCHAR[]"},
    "sweep_chunks": {"setting": "BIGINT", "weapons": "BIGINT[]", "units": "BIGINT[]"},
    "sweep_results": dict.fromkeys(_DIGESTS, "BIGINT")
    | dict.fromkeys(Outcomes._fields, "DOUBLE")
    | {"leader": "TINYINT"},
}

_VIEW = f"""
WITH current AS MATERIALIZED ({BASIS}),
w AS MATERIALIZED (FROM sweep_weapons SEMI JOIN current USING (unit_key, basis)),
t AS MATERIALIZED (FROM sweep_targets SEMI JOIN current USING (unit_key, basis))
SELECT w.name AS weapon, w.attacker, w.faction, w.melee,
    t.name AS target, t.faction AS target_faction, t.models, t.points,
    {", ".join(f"s.{label}" for label in _LABELS)},
    t.group_names[r.leader + 1] AS leading_group,
    r.mean_slain, r.sd_slain, r.mean_wounds_lost, r.p_wipe,
    w.key AS weapon_key, t.key AS target_key, s.digest AS setting_key
FROM sweep_results r
JOIN sweep_settings s ON s.digest = r.setting
JOIN t ON t.digest = r.unit
JOIN w ON w.digest = r.weapon
"""


@contextmanager
def _transaction(store: Store, just_read: bool = True) -> Iterator[Connection]:
    with database.connect(store.path, write=True, just_read=just_read) as connection:
        # Probabilities and digests hardly compress, and trying takes half of the time of a write.
        with suppress(duckdb.Error):
            connection.execute("SET disabled_compression_methods = 'alp,alprd,bitpacking'")
        connection.execute("SET memory_limit = '600MB'; SET threads = 1; BEGIN")
        yield connection
        connection.commit()


def _constant(value: object) -> str:
    """A text or a number as SQL."""
    return str(duckdb.ConstantExpression(value))


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(_constant, items))


def bases(store: Store) -> dict[str, str]:
    """For each datasheet, something that changes whenever it does."""
    with store.reading() as connection:
        return dict(connection.execute(BASIS).fetchall())


def enrol(store: Store, corpus: Corpus, basis: dict[str, str], grid: Sequence[Point]) -> None:
    """List a sweep's weapons, units and settings, and drop the results that they outdate."""
    settings = [point.labels | {"digest": point.digest, "engine": ENGINE} for point in grid]
    with _transaction(store) as connection:
        for table, columns in _TABLES.items():
            listed = ", ".join(f'"{name}" {kind}' for name, kind in columns.items())
            connection.execute(f"CREATE TABLE IF NOT EXISTS {table} ({listed})")
        connection.execute(f"CREATE OR REPLACE VIEW sweep AS {_VIEW}")
        for table, side in (("sweep_weapons", corpus.weapons), ("sweep_targets", corpus.units)):
            rows = [row | {"basis": basis.get(row["unit_key"])} for row in side.rows]
            _replace(connection, table, rows, ["key"])
        before = _settings(connection)
        connection.execute(f"DELETE FROM sweep_settings WHERE engine <> {_constant(ENGINE)}")
        _replace(connection, "sweep_settings", settings, _LABELS)
        if stale := _listed(before - _settings(connection)):
            for table in ("sweep_chunks", "sweep_results"):
                connection.execute(f"DELETE FROM {table} WHERE setting IN ({stale})")


def revive(store: Store) -> None:
    """Show again the rows of each changed datasheet whose numbers turn out to be the same."""
    with store.reading() as connection:
        if ("sweep_settings",) not in connection.execute("SHOW TABLES").fetchall():
            return
        stale = {
            table: connection.execute(
                f"SELECT key, unit_key, name, digest FROM {table} old JOIN ({BASIS}) current "
                "USING (unit_key) WHERE old.basis <> current.basis "
                f"AND {_constant(ENGINE)} IN (SELECT engine FROM sweep_settings)"
            ).fetchall()
            for table in ("sweep_weapons", "sweep_targets")
        }
        if not any(stale.values()):
            return
        keys = ({row[1] for row in rows} for rows in stale.values())
        corpus, basis = read_again(store, *keys), bases(store)
    with _transaction(store) as connection:
        for (table, old), side in zip(stale.items(), (corpus.weapons, corpus.units), strict=True):
            same = {row[1:] for row in old}
            rows = [r for r in side.rows if (r["unit_key"], r["name"], r["digest"]) in same]
            gone = _listed(["", *(row[0] for row in old)])
            connection.execute(f"DELETE FROM {table} WHERE key IN ({gone})")
            _replace(
                connection, table, [r | {"basis": basis[r["unit_key"]]} for r in rows], ["key"]
            )


def _settings(connection: Connection) -> set[int]:
    rows = connection.execute("SELECT digest FROM sweep_settings").fetchall()
    return {digest for (digest,) in rows}


def _replace(
    connection: Connection, table: str, rows: list[dict[str, Any]], keys: Sequence[str]
) -> None:
    """Put these rows in place of those with the same keys, unless they are the same."""
    data, shape = _constant(json.dumps(rows)), _constant(json.dumps([_TABLES[table]]))
    same = " AND ".join(f"old.{key} = fresh.{key}" for key in keys)
    connection.execute(
        "CREATE OR REPLACE TEMP TABLE fresh AS SELECT unnest(line) "
        f"FROM (SELECT unnest(from_json({data}, {shape})) line) EXCEPT FROM {table}; "
        f"DELETE FROM {table} old USING fresh WHERE {same}; INSERT INTO {table} FROM fresh"
    )


def done(store: Store, setting: int, weapons: Array, units: Array) -> Array:
    """[weapon, unit]: whether the store holds that result."""
    with database.connect(store.path) as connection:  # which, unlike the store, loads no datasheets
        return _done(connection, setting, weapons, units)


def _done(connection: Connection, setting: int, weapons: Array, units: Array) -> Array:
    held = np.zeros((len(weapons), len(units)), bool)
    query = f"SELECT weapons, units FROM sweep_chunks WHERE setting = {setting}"
    among = partial(np.isin, assume_unique=True)
    for own_weapons, own_units in connection.execute(query).fetchall():
        held[among(weapons, own_weapons)] |= among(units, own_units)
    return held


def save(store: Store, setting: int, weapons: Array, units: Array, outcomes: Outcomes) -> None:
    """Keep a chunk's results, except any that another sweep has kept in the meantime."""
    columns = {"weapon": weapons.repeat(len(units)), "unit": np.tile(units, len(weapons))}
    columns |= {name: array.ravel() for name, array in outcomes._asdict().items()}
    with _transaction(store) as connection:
        has_tables = ("sweep_settings",) in connection.execute("SHOW TABLES").fetchall()
        if not has_tables or setting not in _settings(connection):
            raise StoreError(f"{store.path}: another program dropped this sweep. Run it again.")
        if (held := _done(connection, setting, weapons, units).ravel()).any():
            columns = {name: array[~held] for name, array in columns.items()}
        connection.register("chunk", columns)
        lists = (_constant(str(each.tolist())) for each in (weapons, units))
        connection.execute(
            f"INSERT INTO sweep_results SELECT {setting}, * FROM chunk; "
            f"INSERT INTO sweep_chunks VALUES ({setting}, {', '.join(lists)})"
        )


def selection(corpus: Corpus, grid: Sequence[Point]) -> str:
    """The query for just this sweep's rows."""
    weapons, targets = (
        f"SELECT unnest(from_json({_constant(json.dumps([row['key'] for row in side.rows]))}, "
        "'[\"VARCHAR\"]'))"
        for side in (corpus.weapons, corpus.units)
    )
    return (
        f"SELECT * EXCLUDE setting_key FROM sweep WHERE weapon_key IN ({weapons}) AND target_key "
        f"IN ({targets}) AND setting_key IN ({_listed(point.digest for point in grid)})"
    )


def clear(store: Store) -> None:
    """Drop every sweep from the store."""
    with _transaction(store, just_read=False) as connection:
        connection.execute("DROP VIEW IF EXISTS sweep")
        for table in _TABLES:
            connection.execute(f"DROP TABLE IF EXISTS {table}")
