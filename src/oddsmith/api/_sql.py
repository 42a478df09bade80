"""A read-only query of the store."""

from pathlib import Path

from oddsmith.api import requests
from oddsmith.api.answers import units as answers
from oddsmith.datasheets import query
from oddsmith.datasheets.records import Prose
from oddsmith.datasheets.store import Store, store_path
from oddsmith.values import Value


class _Request(Value):
    query: Prose


def sql(
    request: requests.Query, store: Store | None = None, *, output: Path | None = None
) -> answers.Rows:
    """The `columns` and `rows` of a `query`, which is one SELECT.

    With `output`, the rows go to that CSV, JSON or Parquet file, and `written` counts them.
    """
    text, store = _Request.read(request).query, store or Store(store_path())
    if "sweep" in text.lower():
        from oddsmith.sweeps import ledger

        ledger.revive(store)
    if output:
        return {"file": str(output), "written": query.export(store, text, output)}
    columns, rows = query.run(store, text)
    return {"columns": columns, "rows": [dict(zip(columns, row, strict=True)) for row in rows]}
