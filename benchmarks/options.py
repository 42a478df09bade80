"""`what-if` for units by name alone, where every detachment's options are tried."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import check, typical
from oddsmith import api
from oddsmith.datasheets.store import open_catalogue

FIGHTS = (
    ("Hellblaster Squad + Lieutenant", "5 Terminator Squad", False),
    ("Legionaries + Chaos Lord", "20 Boyz + Warboss", True),
)


def measure(catalogue, attacker, target, melee):
    warm, *rest = (
        {"attacker": f"{size} {attacker}", "target": target, "melee": melee}
        for size in range(5, 11)
    )
    api.options(warm, catalogue)
    plain = typical(lambda asked: api.attack(api.matchup(asked, catalogue)), rest)
    ranked = typical(lambda asked: api.options(asked, catalogue), rest)
    title = f"what-if for {attacker}, in plain answers"
    return check(title, ranked / plain, at_most=30, detail=f"{ranked:.2f} s")


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder, open_catalogue(Path(folder, "db")) as catalogue:
        return all([measure(catalogue, *fight) for fight in FIGHTS])  # noqa: C419


if __name__ == "__main__":
    sys.exit(not main())
