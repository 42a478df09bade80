"""The matrix of two 2,000-point lists: what a cell costs, beside the yardstick.

The time covers everything: reading the lists, building the units and every attack. Only cells
that hold an attack are counted. Real lists are timed too if ODDSMITH_REAL_DATA names a folder
whose `rosters` has some.
"""

import os
import random
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.harness import check
from benchmarks.yardstick import yardstick
from oddsmith import api
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Scope
from oddsmith.datasheets.store import open_catalogue

POINTS = 2000
PAIRS = [("Adeptus Astartes", "Necrons"), ("Orks", "Aeldari"), ("Astra Militarum", "Tyranids")]
REAL = ["dark-angels-app", "tau-a-app", "imperial-knights-app", "tau-b-app-circles"]


def built(catalogue, faction):
    """The text of a list of different units, drawn with a fixed seed. Half its squads are led."""
    draw, units = random.Random(faction), []
    entries = lookup.in_scope(catalogue, Scope(faction, "11e", "40kdc"))
    sheets = catalogue.datasheets([entry.key for entry in entries if not entry.legends])
    sheets = [s for s in sheets if s.models and 0 < (s.compositions[0].points or 0) <= 300]

    def add(sheet, *more):
        size = draw.choice([size for size in sheet.compositions if size.points])
        if fits := sum(points for points, _ in units) + size.points <= POINTS:
            lines = [f"{sheet.name} ({size.points:.0f} points)", *more]
            for model in sheet.models:
                if count := size.models.get(model.name):
                    lines.append(f"  • {count}x {model.name}")
                    lines += [
                        f"    ◦ {count * model.wargear[item.key]}x {item.name}"
                        for item in sheet.wargear
                        if model.wargear.get(item.key)
                    ]
            units.append((size.points, "\n".join(lines)))
        return fits

    draw.shuffle(sheets)
    for sheet in (sheet for sheet in sheets if not sheet.leads):
        leaders = [leader for leader in sheets if lookup.leads(leader, sheet)]
        if add(sheet) and leaders and draw.random() < 0.5:
            add(draw.choice(leaders), f"  Leading {sheet.name}")
    return {"text": "\n\n".join(text for _, text in units), "edition": "11e", "faction": faction}


def real():
    """Pairs of real lists."""
    folder = Path(os.environ.get("ODDSMITH_REAL_DATA", "."), "rosters")
    paths = [path for name in REAL if (path := folder / f"11e-{name}.txt").is_file()]
    return list(pairwise(path.read_text("utf-8") for path in paths + paths[:1]))


def measure(catalogue, army, enemy):
    start = time.perf_counter()
    answer = api.matrix({"army": army, "enemy": enemy}, catalogue)
    taken = time.perf_counter() - start
    cells = [cell for grid in answer["grids"] for row in grid["cells"] for cell in row if cell]
    done = sum(not cell["problem"] for cell in cells)
    sides = " v ".join(f"{answer[s]['faction']} {answer[s]['points']}" for s in ("army", "enemy"))
    detail = f"{done} of {len(cells)} cells in {taken:.2f} s; yardstick {yardstick() * 1000:.0f} ms"
    ratio = taken / done / yardstick()
    met = check(f"{sides}, yardsticks a cell", ratio, at_most=0.2, detail=detail)
    return met and done == len(cells)


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder, open_catalogue(Path(folder, "db")) as catalogue:
        pairs = [[built(catalogue, faction) for faction in pair] for pair in PAIRS]
        results = [measure(catalogue, *pair) for pair in (*pairs, *real())]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
