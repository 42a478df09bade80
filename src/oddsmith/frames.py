"""Answers as pandas dataframes. Nothing else in oddsmith needs pandas."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from oddsmith import api
from oddsmith.api import requests
from oddsmith.charts import matrix_sheets
from oddsmith.charts.numbers import number
from oddsmith.errors import InputError, shown

if TYPE_CHECKING:
    from oddsmith.datasheets.store import Store

Row = dict[str, Any]
_RANKINGS = ("loadouts", "usable", "options", "units", "weapons", "trade_offs", "orders", "rows")
"""The keys that hold a table. An answer's first is its main one."""
_REALS: tuple[str, ...] = (*matrix_sheets.NUMBERS, "damage", "rating", "all_round", "gives_up")
_REALS += ("goal", "mean", "p_no_losses", "per_cp")
"""The keys whose values an exact answer writes as fractions."""


def dataframe(answer: Mapping[str, Any], table: str = "") -> Any:
    """The answer of `matrix`, `best`, `what_if`, `options`, `orders` or `sql`, as a dataframe.

    `table` is the key of the ranking to take, if the answer has several.
    """
    pandas, tables = _pandas(), _tables(answer)
    if table and table not in tables:
        problem = f"this answer has no table {shown(table)}. It has: {', '.join(tables)}."
        raise InputError(problem, field="table")
    table = table or tables[0]
    if table == "grids":
        header, *rows = matrix_sheets.rows(answer)
        frame = pandas.DataFrame(rows, columns=header)
    elif table == "rows":
        frame = pandas.DataFrame(answer["rows"], columns=answer["columns"])
    else:
        frame = pandas.DataFrame([row for each in answer[table] for row in _rows(each, answer)])
    return _with_caveats(frame, answer)


def sweep_dataframe(request: requests.Sweep | None = None, store: "Store | None" = None) -> Any:
    """Run `api.sweep`, and give that sweep's rows alone."""
    _pandas()
    import duckdb

    with TemporaryDirectory() as folder, duckdb.connect() as connection:
        answer = api.sweep(request, store, export=(file := Path(folder, "sweep.parquet")))
        return _with_caveats(connection.read_parquet(str(file)).df(), answer)


def _pandas() -> Any:
    try:
        import pandas
    except ImportError:
        problem = "a dataframe needs pandas, which is not installed. Run: pip install pandas"
        raise ModuleNotFoundError(problem, name="pandas") from None
    return pandas


def _tables(answer: object) -> list[str]:
    if isinstance(answer, Mapping):
        if "cached" in answer:
            raise InputError("a sweep's answer only counts its rows. Use sweep_dataframe(request).")
        if found := [key for key in ("grids", *_RANKINGS) if isinstance(answer.get(key), list)]:
            return found
    raise InputError("give the answer of matrix, best, what_if, options, orders or sql.")


def _rows(entry: Row, answer: Mapping[str, Any]) -> Iterator[Row]:
    """An entry of a ranking. One that was tried on several targets has a row for each."""
    own = _flat({key: value for key, value in entry.items() if key != "cells"})
    if "cells" not in entry:
        yield own
        return
    for target, cell in zip(answer["targets"], entry["cells"], strict=True):
        yield own | {"target": target["name"]} | _flat(cell)


def _flat(entry: Row) -> Row:
    row: Row = {}
    for key, value in entry.items():
        if key in ("score", "gain"):
            prefix = "gain_" if key == "gain" else ""
            row |= {prefix + measure: number(real) for measure, real in value.items()}
        else:
            row[key] = number(value) if key in _REALS and value is not None else value
    return row


def _with_caveats(frame: Any, answer: Mapping[str, Any]) -> Any:
    kept = ("ignored", "notes", "skipped", "left_out")
    frame.attrs = {key: answer[key] for key in kept if key in answer}
    return frame
