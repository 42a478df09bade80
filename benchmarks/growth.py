"""Time and memory at ten times the usual size, beside what each algorithm needs.

Work that grows as the n-th power of the size may grow 10**n times; half as much again is allowed
for noise. Time is processor time. Memory is the peak of what one call allocates.
"""

import sys
import time
import tracemalloc

from benchmarks.harness import check
from benchmarks.yardstick import scenario
from oddsmith import api
from oddsmith.datasheets.snapshot import Snapshot

NOISE = 1.5
UNIT = "5x Pike Squad (90 pts)\n• 1x Warden: Pike, Reed pistol\n• 4x Pikeman: 4 with Pike\n\n"


def attack(ruleset, attacks=20, models=7, batches=1, damage=2):
    fight = scenario(attacks, models // 2, models - models // 2, ruleset=ruleset)
    weapon = fight["weapons"][0] | {"damage": damage}
    api.attack(fight | {"weapons": [weapon | {"strength": 6 + n} for n in range(batches)]})


def pool(dice):
    api.pool({"dice": [{"count": dice, "faces": ["crit", "hit", "-"]}]})


# Each question, its usual size, and the powers of the size that its time and its memory need.
QUESTIONS = {
    # The response is a table of saves rolled by saves failed.
    "11e, attacks": (lambda n: attack("11e", attacks=n), 100, 2, 2),
    # Random damage adds an axis to that table, and a product of such tables.
    "11e, attacks and models, D3": (lambda n: attack("11e", 10 * n, n, damage="D3"), 10, 3, 3),
    # Each batch starts from every state that the earlier ones reach.
    "11e, batches": (lambda n: attack("11e", 10, 20, batches=n), 2, 2, 2),
    # Each die moves every state, for each count of unsaved wounds.
    "10e, attacks": (lambda n: attack("10e", attacks=n), 100, 2, 1),
    "10e, attacks and models": (lambda n: attack("10e", 10 * n, n), 10, 3, 2),
    # Every pair of armies is a state, but only a few diagonals are kept.
    "Risk, armies a side": (lambda n: api.risk({"armies": n, "defenders": [n]}), 300, 2, 1),
    "roll, dice": (lambda n: api.roll({"expression": f"{n}d6"}), 90, 2, 1),
    # Two symbols make n**2 outcomes, which each die moves.
    "pool, dice": (pool, 6, 3, 2),
    "army list, units": (lambda n: api.army({"text": UNIT * n}, Snapshot()), 20, 1, 1),
}


def processor_seconds(question, size):
    start = time.process_time()
    question(size)
    return time.process_time() - start


def cost(question, size):
    """Seconds and megabytes. Each call has a size of its own, so that no stored answer helps."""
    step = max(size // 100, 1)
    question(size + step)  # imports
    seconds = processor_seconds(question, size)
    tracemalloc.start()
    question(size - step * (size > 2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main() -> bool:
    met = True
    for name, (question, size, *powers) in QUESTIONS.items():
        usual, large = cost(question, size), cost(question, 10 * size)
        figures = zip(("time", "memory"), ("s", "MB"), usual, large, powers, strict=True)
        for what, unit, before, after, power in figures:
            met &= check(
                f"{name}, {size} to {10 * size}: {what}",
                after / before,
                at_most=NOISE * 10**power,
                detail=f"{before:.3g} to {after:.3g} {unit}",
            )
    return met


if __name__ == "__main__":
    sys.exit(not main())
