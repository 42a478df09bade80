"""The full sweep, beside DuckDB's bare write of as many rows and beside `wh40kdc.crunch`.

Each sweep runs in a new process, on a copy of a store that holds datasheets and no results. Its
time runs from the request to the last commit: reading the datasheets, starting the workers,
computing and writing. Memory is the sum of the peaks of that process and all its workers.

A sweep has a row for each datasheet that carries a profile, and the bare write has as many.
`crunch` would be asked about each profile once, so beside it a sweep counts only those pairs.
"""

import compileall
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import duckdb
import numpy as np

import oddsmith
from benchmarks.harness import check, seconds
from oddsmith.datasheets.store import Store

TEN_TIMES = {
    "situations": ["none", "cover, half_range"],
    "buffs": ["none", "+1 to hit", "+1 AP", "Sustained Hits 1", "Feel No Pain 6+"],
}
_SWEEP = """
import json, sys, time
from pathlib import Path
from oddsmith.api import sweep
from oddsmith.datasheets.store import Store

start = time.perf_counter()
answer = sweep(json.loads(sys.argv[2]), Store(Path(sys.argv[1])))
print(json.dumps({"seconds": time.perf_counter() - start} | {k: answer[k] for k in sys.argv[3:]}))
"""


def sweep(store, request, watch_memory=False):
    """One sweep's counts and seconds and, if watched, its megabytes."""
    import psutil

    keys = ("rows", "computed", "distinct", "workers")
    command, peaks = [sys.executable, "-c", _SWEEP, store, json.dumps(request), *keys], {}
    with psutil.Popen(command, stdout=subprocess.PIPE) as process:
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                for each in (process, *process.children(recursive=True)):
                    peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss)
            time.sleep(0.05)
        return json.loads(process.stdout.read()) | {"megabytes": sum(peaks.values()) / 1e6}


def write(path, rows):
    """The seconds that DuckDB takes to store two keys and four figures a row, from memory."""
    weapon, unit = np.divmod(np.arange(rows, dtype=np.int32), 1000)
    figures = np.random.default_rng(0).random((4, rows))
    columns = {"weapon": weapon, "unit": unit} | dict(zip("abcd", figures, strict=True))

    def store():
        with duckdb.connect(path) as connection:
            connection.register("ready", columns)
            connection.execute("CREATE TABLE results AS FROM ready")

    path.unlink(missing_ok=True)
    return seconds(store)


def unshared_pairs():
    """The pairs in the default data, if a profile that is on several datasheets counts once."""
    from wh40kdc.data.bundle import raw_data

    data = raw_data()
    return sum(len(weapon["profiles"]) for weapon in data["weapons"]) * len(data["units"])


def crunch_rate(pairs=10_000):
    """The pairs a second of `wh40kdc.crunch`, with its data loaded and its inputs ready."""
    import wh40kdc
    from wh40kdc.data.bundle import raw_data

    data, dataset, draw = raw_data(), wh40kdc.Dataset.embedded(), random.Random(0)
    profiles = [(w, index) for w in data["weapons"] for index in range(len(w["profiles"]))]
    inputs = [
        {
            "attacker": {"weapon": weapon, "profileIndex": index},
            "target": {"unit": draw.choice(data["units"]), "profileIndex": 0},
            "modelsFiring": 1,
            "buffs": [],
            "context": {"phase": "fight" if weapon.get("type") == "melee" else "shooting"},
        }
        for weapon, index in draw.choices(profiles, k=pairs)
    ]

    def run():
        for each in inputs:
            try:  # noqa: SIM105
                wh40kdc.crunch(each, dataset)
            except ValueError:  # a Hunter weapon that cannot target the unit
                pass

    return pairs / median(seconds(run) for _ in range(3))


def main():
    """Measure, print and return whether every target is met."""
    with tempfile.TemporaryDirectory() as name:
        clean, store = Path(name, "clean.duckdb"), Path(name, "swept.duckdb")
        Store(clean).entries()
        compileall.compile_dir(Path(oddsmith.__file__).parent, quiet=1)  # as an install does
        runs, writes, rates = [], [], []
        for _ in range(5):  # they take turns, so that all three meet any noise
            runs.append(sweep(shutil.copy(clean, store), {}))
            writes.append(write(Path(name, "bare.duckdb"), runs[0]["rows"]))
            rates.append(crunch_rate())
        took, rows = median(run["seconds"] for run in runs), runs[0]["rows"]
        written, rate = median(writes), median(rates)
        again = sweep(store, {})
        memory = sweep(shutil.copy(clean, store), {}, True)["megabytes"]
        ten = sweep(shutil.copy(clean, store), TEN_TIMES, True)
        pairs = unshared_pairs()
    print(
        f"     {rows:,} rows ({runs[0]['distinct']:,} distinct results) in {took:.2f} s with "
        f"{runs[0]['workers']} workers; again, from the cache, in {again['seconds']:.2f} s"
    )
    speeds = f"{pairs / took:,.0f} against {rate:,.0f} a second"
    longer = f"{ten['rows']:,} rows in {ten['seconds']:.1f} s"
    return all(
        [
            check(
                "full sweep, in bare writes", took / written, at_most=3.5, detail=f"{written:.2f} s"
            ),
            check("pairs a second, over crunch", pairs / took / rate, at_least=50, detail=speeds),
            check("full sweep, megabytes", memory, at_most=2000),
            check("ten times the rows, megabytes", ten["megabytes"], at_most=2000),
            check(
                "ten times the rows, in full sweeps",
                ten["seconds"] / took,
                at_most=ten["rows"] / rows,
                detail=longer,
            ),
            check("rows that a second sweep computes", again["computed"], at_most=0),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
