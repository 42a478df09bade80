"""Short connections to the store's file: making it, waiting for it and refusing a bad one.

DuckDB lets many processes read a file or one write it, so nothing holds a connection for
longer than one piece of work.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from oddsmith.datasheets import tables
from oddsmith.errors import InputError
from oddsmith.process import may_write

PATIENCE = 30.0
"""Seconds to wait for another process."""
_MAGIC = b"DUCK"
_SETTINGS = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
# Within one process, DuckDB refuses two connections to a file that differ in their settings.
_TURN = threading.RLock()
Connection = duckdb.DuckDBPyConnection


class StoreError(InputError):
    """The store cannot be opened, read or written."""


def first_line(error: Exception) -> str:
    """DuckDB's message, without the advice for its own shell."""
    return str(error).partition("\n")[0]


@contextmanager
def connect(path: Path, *, write: bool = False, just_read: bool = False) -> Iterator[Connection]:
    """A connection to a store of the right format, which is made if there is none.

    Opening a file for writing can change it, so a writer first checks it as a reader, unless it
    has `just_read` it.
    """
    with _TURN:
        try:
            _prepare(path)
            if write and not may_write(path.stat().st_size):
                # DuckDB rewrites blocks in place, and one that the limit cut short would ruin it.
                raise OSError("It is larger than the limit on a file's size (ulimit -f).")
            if write and not just_read:
                with _open(path, write=False) as connection:
                    _check_format(path, connection)
            with _open(path, write=write) as connection:
                _check_format(path, connection)
                yield connection
        except (duckdb.Error, OSError) as error:
            reason = first_line(error)
            if write:
                raise StoreError(f"{path}: cannot be written, and is as it was. {reason}") from None
            raise damaged(path, reason) from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # how DuckDB reports Ctrl-C
                raise KeyboardInterrupt from None
            raise


def damaged(path: Path, reason: str) -> StoreError:
    """The refusal of a file that cannot be read."""
    return StoreError(
        f"{path}: the store is damaged or unreadable, and was left untouched. Move it away to "
        f"start a new one, or name another with --db. ({reason})"
    )


def _prepare(path: Path) -> None:
    if path.is_dir():
        raise StoreError(f"{path}: this is a folder. Name a file, such as {path / 'odds.duckdb'}.")
    if not path.exists() or not path.stat().st_size:
        try:
            _create(path)
        except (duckdb.Error, OSError) as error:
            raise StoreError(f"{path}: cannot be made. {first_line(error)}") from None
    # Windows denies even this while another process writes; opening it then waits.
    with suppress(PermissionError), path.open("rb") as file:
        if file.read(12)[8:] != _MAGIC:
            raise damaged(path, "it is not a DuckDB file")


def _create(path: Path) -> None:
    """Make an empty store beside the path and then give it the name, so none is ever half made."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.new")
    try:
        draft.unlink(missing_ok=True)
        with duckdb.connect(draft, config=dict(_SETTINGS)) as connection:
            connection.execute("; ".join(("BEGIN", *tables.schema(), "COMMIT", "CHECKPOINT")))
        try:
            os.link(draft, path)
        except OSError:
            if not path.exists() or not path.stat().st_size:
                draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _open(path: Path, *, write: bool) -> Connection:
    start, told = time.monotonic(), False
    while True:
        try:
            return duckdb.connect(path, read_only=not write, config=dict(_SETTINGS))
        except (duckdb.IOException, duckdb.ConnectionException) as error:
            signs = ("set lock", "another process", "already open", "different configuration")
            if not any(sign in str(error) for sign in signs):
                raise
        waited = time.monotonic() - start
        if waited > PATIENCE:
            raise StoreError(
                f"{path}: another program has held the store for {PATIENCE:g} seconds. Close "
                "it, or let its import finish, and try again."
            )
        if waited > 0.5 and not told:
            print(f"Waiting for another program to finish with {path} ...", file=sys.stderr)
            told = True
        time.sleep(0.02)


def _check_format(path: Path, connection: Connection) -> None:
    try:
        [(version,)] = connection.execute("SELECT max(format)::INTEGER FROM oddsmith").fetchall()
    except (duckdb.CatalogException, duckdb.BinderException):
        version = None
    if version is None:
        raise StoreError(
            f"{path}: this database is not an oddsmith store, and was left untouched. Name "
            "another with --db."
        )
    if version > tables.FORMAT:
        raise StoreError(
            f"{path}: the store has format {version}, newer than this oddsmith reads "
            f"({tables.FORMAT}), and was left untouched. Upgrade oddsmith, or use --db."
        )
