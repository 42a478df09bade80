"""A user's SQL: one query, which can change neither the store nor any other file."""

import json
import math
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import duckdb

from oddsmith import files
from oddsmith.datasheets.database import Connection, first_line
from oddsmith.datasheets.store import Store
from oddsmith.errors import InputError, LimitError

MAX_ROWS = 1_000_000
MAX_BYTES = 200_000_000
_NARROW = "Add a LIMIT or a WHERE, or select fewer columns."
FORMATS = (".csv", ".json", ".parquet")
T = TypeVar("T")


class Table(NamedTuple):
    """A query's result, in values that JSON can hold."""

    columns: list[str]
    rows: list[list[Any]]


def _result(
    store: Store, sql: str, take: Callable[[Connection, duckdb.Statement], T], allowed: Path | None
) -> T:
    with store.reading() as connection:
        # A read-only connection could still read and write other files.
        if allowed:
            connection.execute("SET allowed_paths = ?", [[str(allowed)]])
        connection.execute(
            "SET python_enable_replacements = false; SET temp_directory = ''; "
            "SET memory_limit = '1GB'; SET enable_external_access = false; "
            "SET lock_configuration = true"
        )
        try:
            statements = connection.extract_statements(sql)
            if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
                raise InputError("give one SELECT. A query can only read the store.", field="query")
            return _stoppably(connection, lambda: take(connection, statements[0]))
        except duckdb.OutOfMemoryException:
            raise LimitError(f"the query needs more than 1 GB of memory. {_NARROW}") from None
        except duckdb.IOException:
            raise
        except duckdb.Error as error:
            problem = " ".join(str(error).partition("\n\nLINE")[0].split())
            hint = "('SHOW TABLES' lists the tables.)"
            raise InputError(f"{problem} {hint}", field="query") from None


def _stoppably(connection: Connection, work: Callable[[], T]) -> T:
    """Work in another thread, since DuckDB misses Ctrl-C while it waits for its own."""
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(work)
        try:
            while not future.done():
                wait([future], 0.1)
        finally:
            while not future.done():
                connection.interrupt()
                wait([future], 0.1)
    return future.result()


def run(store: Store, sql: str) -> Table:
    """The rows of one SELECT."""
    columns, rows = _result(store, sql, _fetched, None)
    names = [f"{c}_{i + 1}" if c in columns[:i] else c for i, c in enumerate(columns)]
    return Table(names, rows)


def _fetched(connection: Connection, select: duckdb.Statement) -> Table:
    """The rows, taken a few at a time so that too many are refused before they fill the memory."""
    columns = [column[0] for column in connection.execute(select).description]
    rows: list[list[Any]] = []
    size = 0
    while some := connection.fetchmany(20):
        rows += map(_plain, some)
        size += len(str(some))
        if len(rows) > MAX_ROWS:
            raise LimitError(f"the query gives more than {MAX_ROWS:,} rows. Add a LIMIT.")
        if size > MAX_BYTES:
            raise LimitError(f"the query gives more than {MAX_BYTES / 1e6:g} MB. {_NARROW}")
    return Table(columns, rows)


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def export(store: Store, sql: str, path: Path, at_least: int = 0) -> int:
    """Write a SELECT's rows in the format that the file's ending names, and count them.

    With fewer rows than `at_least`, nothing is written.
    """
    if (suffix := path.suffix.lower()) not in FORMATS:
        raise InputError(f"{path}: the file's name must end in .csv, .json or .parquet.")
    if path.resolve() == store.path.resolve():
        raise InputError(f"{path}: this is the store itself. Name another file.")
    with files.writing(path) as draft:
        if suffix == ".parquet":
            count = _result(store, sql, partial(_write_parquet, path, draft), draft)
        else:
            table = run(store, sql)
            count = len(table.rows)
            (_write_csv if suffix == ".csv" else _write_json)(draft, table)
        if count < at_least:
            raise InputError("the datasheets changed meanwhile. Run it again to export it.")
    return count


def _write_parquet(
    path: Path, draft: Path, connection: Connection, select: duckdb.Statement
) -> int:
    rows = connection.sql(select)
    try:
        rows.write_parquet(str(draft), use_tmp_file=False)
    except duckdb.IOException as error:
        # DuckDB has one error for the store that it reads and for the file that it writes.
        if not (named := re.search(rf'{draft.name}\W*(.*?)("|$)', first_line(error))):
            raise
        raise files.unwritten(path, named[1]) from None
    [(count,)] = rows.count("*").fetchall()
    return int(count)


def _write_json(path: Path, table: Table) -> None:
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    path.write_text(json.dumps(rows, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def cell_text(value: Any) -> str:
    """A value as one cell of a table."""
    if isinstance(value, list):
        return ", ".join(map(cell_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _write_csv(path: Path, table: Table) -> None:
    def cell(value: Any) -> Any:
        if isinstance(value, float) and value.is_integer():
            return int(value)
        return cell_text(value) if isinstance(value, list) else value

    text = files.csv_text(map(cell, row) for row in (table.columns, *table.rows))
    path.write_text(text, encoding="utf-8", newline="")
