"""The matrix of two 2,000-point lists: at first, after one unit changes, and one cell opened.

Each pair has a new process, in which only the imports and the store are loaded beforehand. The
first time covers reading the lists, building the units and every attack. The others are medians:
over every unit of the game losing a model or a wound in turn, and over cells drawn with a fixed
seed. Real lists are timed too if ODDSMITH_REAL_DATA names a folder whose `rosters` has some.
"""

import os
import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

from benchmarks.harness import check, typical
from benchmarks.yardstick import yardstick
from oddsmith import api
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Scope
from oddsmith.datasheets.store import Store, open_catalogue

SIDES = ("army", "enemy")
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


def changes(game, catalogue):
    """The game after each of a run of losses, one for each unit."""
    standing = api.game({"game": game}, catalogue)
    for side in SIDES:
        for unit in standing[side]["units"]:
            own = unit["members"][0]
            key = "models" if own["models"] > 1 else "wounds"
            change = {own["key"]: {f"{key}_left": own[key] - 1}}
            game = game | {side: game[side] | {"units": game[side].get("units", {}) | change}}
            yield game


def measure(path, army, enemy):
    catalogue, matrix = Store(path), api.matrix
    catalogue.now()
    game = {"army": {"list": army}, "enemy": {"list": enemy}}
    start = time.perf_counter()
    answer = matrix({"game": game}, catalogue)
    first = time.perf_counter() - start
    cells = [
        ({"attackers": grid["attackers"], "melee": grid["melee"], "row": r, "column": c}, cell)
        for grid in answer["grids"]
        for r, row in enumerate(grid["cells"])
        for c, cell in enumerate(row)
        if cell
    ]
    done = sum(not cell["problem"] for _, cell in cells)
    opened = typical(
        lambda each: api.attack(api.matrix_scenario({"game": game, "cell": each[0]}, catalogue)),
        random.Random(1).sample(cells, 21),
    )
    again = typical(lambda each: matrix({"game": each}, catalogue), changes(game, catalogue))
    print(" v ".join(f"{answer[side]['faction']} {answer[side]['points']}" for side in SIDES))
    detail = f"{done} of {len(cells)} cells in {first:.2f} s; yardstick {yardstick() * 1000:.0f} ms"
    results = [
        check("the matrix, yardsticks", first / yardstick(), at_most=20, detail=detail),
        check("the same, for each cell", first / done / yardstick(), at_most=0.2),
        check("again, after one unit's loss", again / yardstick(), at_most=2),
        check("one cell opened", opened / yardstick(), at_most=2),
    ]
    return all(results) and done == len(cells)


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder, open_catalogue(Path(folder, "db")) as catalogue:
        pairs = [[built(catalogue, faction) for faction in pair] for pair in PAIRS] + real()
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            results = [pool.submit(measure, catalogue.path, *pair).result() for pair in pairs]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
