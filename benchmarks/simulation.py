"""The simulator's speed against the yardstick, and its memory over ten million trials."""

import sys

from benchmarks.harness import check, peak_megabytes, typical
from benchmarks.yardstick import TRIALS, scenario, yardstick
from oddsmith import api

MANY = """
from benchmarks.yardstick import scenario
from oddsmith import api
assert api.simulate(scenario(), trials=10_000_000)["trials"] == 10_000_000
"""


def main() -> bool:
    def simulate(seed):
        api.simulate(scenario(), trials=TRIALS, seed=seed)

    taken = typical(simulate, range(9))
    fast = check(
        "simulating the yardstick's scenario, in yardsticks",
        taken / yardstick(),
        at_most=5,
        detail=f"{taken * 1000:.0f} ms against {yardstick() * 1000:.0f} ms",
    )
    small = check("ten million trials, in MB", peak_megabytes(MANY), at_most=500)
    return fast and small


if __name__ == "__main__":
    sys.exit(not main())
