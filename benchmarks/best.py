"""Best picks: the whole game against one target, and the units with the most loadouts.

The whole game is timed in a process that has read nothing yet. The units are the slowest of the
default data, and of Game Datacards if ODDSMITH_REAL_DATA names a folder that has its archive.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import check, seconds
from benchmarks.yardstick import yardstick
from oddsmith import api
from oddsmith.datasheets.store import open_catalogue

UNITS = {
    "40kdc": [
        "Commander in Coldstar Battlesuit",
        "3 Broadside Battlesuits",
        "10 Chosen",
        "10 Death Company Marines with Bolt Rifles",
        "20 Neophyte Hybrids",
        "10 Legionaries",
        "Tactical Squad",
    ],
    "datacards": [
        "Commander in Coldstar Battlesuit",
        "3 Broadside Battlesuits",
        "10 Raptors",
        "10 Legionaries",
    ],
}
_WHOLE_GAME = """
import time
from oddsmith import api
api.best
start = time.perf_counter()
answer = api.best({"against": "5 Terminator Squad"})
print(time.perf_counter() - start, sum(answer["compared"].values()))
"""


def whole_game(store):
    environment = os.environ | {"ODDSMITH_DB": str(store)}
    printed = subprocess.check_output([sys.executable, "-c", _WHOLE_GAME], env=environment)
    taken, attacks = map(float, printed.split())
    detail = f"{attacks:,.0f} attacks compared in {taken:.1f} s"
    return check("The whole game, yardsticks", taken / yardstick(), at_most=80, detail=detail)


def loadouts(catalogue, source, name):
    searches = []
    taken = seconds(
        lambda: searches.extend(api.best({"for": name, "source": source}, catalogue)["searches"])
    )
    tried, legal = (sum(each[key] for each in searches) for key in ("tried", "combinations"))
    detail = f"{tried} of {legal:,} loadouts worked out in {taken:.1f} s"
    met = check(f"{name} ({source}), yardsticks", taken / yardstick(), at_most=60, detail=detail)
    return met and all(each["proven"] for each in searches)


def main() -> bool:
    cards = Path(os.environ.get("ODDSMITH_REAL_DATA", "."), "datacards-11e.tar.xz")
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "db")
        with open_catalogue(store) as catalogue:
            catalogue.entries()  # The first use fills the store.
            results = [loadouts(catalogue, "40kdc", name) for name in UNITS["40kdc"]]
        results.append(whole_game(store))
        if cards.is_file():
            command = ["-m", "oddsmith", "data", "import", str(cards), "--db", str(store)]
            subprocess.run([sys.executable, *command], check=True, capture_output=True)
            with open_catalogue(store) as catalogue:
                results += [loadouts(catalogue, "datacards", name) for name in UNITS["datacards"]]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
