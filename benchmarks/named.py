"""Random real fights by name through `api`, look-up included, in a process that has seen none."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

from benchmarks.harness import check, seconds
from benchmarks.yardstick import yardstick
from oddsmith import api

PAIRS = 150


def fight(request):
    api.attack(api.matchup(request))


def requests():
    """Shooting and melee by turns, between any two datasheets at their default sizes."""
    names = [f"{unit['name']} ({unit['faction']})" for unit in api.datasheets({})["units"]]
    draw = random.Random(1).choice
    return [
        {"attacker": draw(names), "target": draw(names), "melee": bool(index % 2)}
        for index in range(PAIRS)
    ]


def measure() -> bool:
    times = [seconds(fight, request) for request in requests()]
    figures = {"median": (median(times), 0.1), "95th percentile": (quantiles(times, n=20)[-1], 0.5)}
    met = [
        check(
            f"a real fight by name, {label}, in yardsticks",
            taken / yardstick(),
            at_most=target,
            detail=f"{taken * 1000:.1f} ms; the first took {times[0] * 1000:.0f}",
        )
        for label, (taken, target) in figures.items()
    ]
    return all(met)


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"ODDSMITH_DB": str(Path(folder, "store.duckdb"))}
        fill = [sys.executable, "-m", "oddsmith", "data", "list"]
        subprocess.run(fill, env=environment, capture_output=True, check=True)
        fresh = "import sys, benchmarks.named as b; sys.exit(not b.measure())"
        return not subprocess.run([sys.executable, "-c", fresh], env=environment).returncode


if __name__ == "__main__":
    sys.exit(not main())
