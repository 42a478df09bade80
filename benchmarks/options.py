"""`what-if` with real options: for known detachments, and by name alone, which tries them all."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import check, typical
from benchmarks.yardstick import yardstick
from oddsmith import api
from oddsmith.datasheets.store import open_catalogue

MARINES = {"attacker": "Hellblaster Squad + Lieutenant", "target": "5 Terminator Squad"}


def times(catalogue, fight):
    """The typical plain answer and `what-if`, over the attacker's sizes."""
    warm, *rest = (fight | {"attacker": f"{size} {fight['attacker']}"} for size in range(5, 11))
    api.options(warm, catalogue)
    plain = typical(lambda asked: api.attack(api.matchup(asked, catalogue)), rest)
    return plain, typical(lambda asked: api.options(asked, catalogue), rest)


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder, open_catalogue(Path(folder, "db")) as catalogue:
        plain, known = times(catalogue, MARINES | {"with": ["Gladius Task Force"]})
        bare, every = times(catalogue, MARINES)
    detail = f"{every:.2f} s, or {every / bare:.0f} plain answers"
    results = [
        check(
            "one detachment, in plain answers", known / plain, at_most=30, detail=f"{known:.2f} s"
        ),
        check("every detachment, in yardsticks", every / yardstick(), at_most=15, detail=detail),
    ]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
