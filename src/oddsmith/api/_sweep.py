"""Every weapon profile against every unit, kept in the store."""

from pathlib import Path
from typing import cast

from oddsmith.api import requests
from oddsmith.api.answers import units as answers
from oddsmith.datasheets.store import Store, store_path
from oddsmith.sweeps import job, ledger, running
from oddsmith.values import given


def sweep(
    request: requests.Sweep | None = None,
    store: Store | None = None,
    *,
    export: Path | None = None,
    progress: running.Progress = lambda done, total: None,
) -> answers.Sweep:
    """Compute the rows that the store lacks, and count them. They are in its view `sweep`.

    The filters are `faction`, `attackers`, `weapons`, `melee`, `target_faction`, `targets`,
    `edition` and `source`; the rules, `ruleset`, `order` and `goal`; the grid, `situations`,
    `buffs` and `copies`; and the work, `workers`, `scheduler` and `chunk_size`. `export` names
    a Parquet file for this sweep's rows.
    """
    asked, store = job.Job.read(given(request or {})), store or Store(store_path())
    return cast(answers.Sweep, job.sweep(asked, store, export, progress))


def clear_sweeps(store: Store | None = None) -> answers.Swept:
    """Drop every sweep's results from the store. The datasheets stay."""
    ledger.clear(store := store or Store(store_path()))
    return {"store": str(store.path)}
