"""Importing a whole BSData edition, against merely parsing its files.

ODDSMITH_REAL_DATA names a folder that holds `bsdata-11e.tar.xz` and `bsdata-10e.tar.xz`.
Each side runs in a new process, so that no stored answer helps, and loading Python is not timed.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.harness import check, peak_megabytes
from oddsmith.datasheets.sources import archives

ROUNDS = 7
PARSE = """
import gc, json, pathlib, time
from xml.etree import ElementTree
paths = [path for path in pathlib.Path({folder!r}).rglob("*") if path.is_file()]
gc.disable()  # as the importer does
start = time.perf_counter()
trees = [
    (json.loads if path.suffix == ".json" else ElementTree.fromstring)(path.read_bytes())
    for path in paths
]
print(time.perf_counter() - start)
"""
IMPORT = """
import pathlib, tempfile, time
from oddsmith.api import import_datasheets
from oddsmith.datasheets.store import Store
with tempfile.TemporaryDirectory() as scratch:
    start = time.perf_counter()
    answer = import_datasheets({{"path": {folder!r}}}, Store(pathlib.Path(scratch, "store.duckdb")))
    print(time.perf_counter() - start)
assert answer["added"] > 0
"""


def reported_seconds(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    return float(done.stdout)


def measure(archive):
    with tempfile.TemporaryDirectory() as folder:
        for name, raw in archives.unpack(archive.read_bytes(), archive.name).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(raw)
        parsing, importing = (code.format(folder=folder) for code in (PARSE, IMPORT))
        times = [(reported_seconds(parsing), reported_seconds(importing)) for _ in range(ROUNDS)]
        peak = peak_megabytes(importing)
    parsed, imported = (median(column) for column in zip(*times, strict=True))
    detail = f"{imported:.2f} s into a new store, {parsed:.2f} s to parse"
    return [
        check(f"{archive.name}, import / parse", imported / parsed, at_most=10, detail=detail),
        check(f"{archive.name}, peak MB", peak, at_most=2000),
    ]


def main() -> bool:
    folder = os.environ.get("ODDSMITH_REAL_DATA")
    if not folder:
        print("skip importing: ODDSMITH_REAL_DATA names no folder of BSData archives")
        return True
    names = ("bsdata-11e.tar.xz", "bsdata-10e.tar.xz")
    results = [met for name in names for met in measure(Path(folder, name))]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
