"""The attack engine and the decisions, beside icepool, the yardstick and bare imports."""

import compileall
import json
import random
import shutil
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from statistics import median

import icepool

from benchmarks.harness import check, peak_megabytes, seconds, typical
from benchmarks.yardstick import large_fight, scenario, simulate, yardstick
from oddsmith import api


class SortedSaves(icepool.MultisetEvaluator):
    """Wounds lost, from a pool of saves seen in ascending order. A 7 is no wound at all."""

    def __init__(self, groups, ap):
        self.needs = [
            min(group["save"] - ap, group.get("invuln", 7), 7)
            for group in groups
            for _ in range(group["count"] * 3)
        ]

    def initial_state(self, order, outcomes, size):
        if order != icepool.Order.Ascending:
            raise icepool.UnsupportedOrder
        return 0

    def next_state(self, lost, order, face, count):
        for _ in range(count):
            if lost == len(self.needs) or face >= self.needs[lost]:
                break
            lost += min(2, 3 - lost % 3)
        return lost


def with_icepool(data):
    (weapon,) = data["weapons"]
    wounds = (icepool.d6 >= weapon["skill"]) & (icepool.d6 >= 3)
    pool = wounds.if_else(icepool.d6, 7).pool(weapon["attacks"])
    return (SortedSaves(data["target"]["groups"], weapon["ap"]).evaluate(pool) // 3).mean()


def similar_scenarios():
    """Scenarios around the yardstick's, no two alike."""
    spread = product(range(17, 24), (2, 3, 4), (3, 4, 5), (3, 4, 5), (2, 3), (2, 3, 4))
    return [scenario(*values) for values in random.Random(1).sample(list(spread), 1000)]


def beside_icepool():
    """The typical times of icepool and of `api.attack`, which take turns call by call.

    So each finds the processor's caches full of the other's work. No fight is asked twice.
    """
    turns = [(seconds(with_icepool, s), seconds(api.attack, s)) for s in similar_scenarios()[:200]]
    return tuple(median(column) for column in zip(*turns, strict=True))


def start_up():
    """The `attack` process and a bare one, run in turn."""
    compileall.compile_dir(Path(api.__file__).parents[1], quiet=1)  # as an install does
    program = shutil.which("oddsmith", path=Path(sys.executable).parent)
    bare = [sys.executable, "-c", "import numpy, pydantic, typer, rich"]
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "scenario.json")
        for data in similar_scenarios()[:41]:
            file.write_text(json.dumps(data))
            for times, command in ((ours, [program, "attack", file]), (theirs, bare)):
                times.append(seconds(lambda c=command: subprocess.check_output(c)))
    return median(ours), median(theirs)


def main():
    # All three solve the same problem.
    slain = api.attack(scenario())["models_slain"]
    assert abs(with_icepool(scenario()) - slain["mean"]) < 1e-9
    assert abs(simulate(0)[2] - slain["pmf"][2]) < 0.01

    (peer, ours), unit = beside_icepool(), yardstick()
    in_a_loop = typical(api.attack, similar_scenarios()[200:])
    large = [large_fight(shift) for shift in range(7)]
    plain = typical(api.attack, large)
    memory = peak_megabytes(f"from oddsmith import api\napi.attack({large_fight()!r})")
    process, imports = start_up()
    what_if, plan = typical(api.what_if, large[:3]), typical(api.plan, large[:3])

    def ms(*times):
        return " against ".join(f"{time * 1000:.2f} ms" for time in times)

    results = [
        check(
            "api.attack, times as fast as icepool", peer / ours, at_least=25, detail=ms(ours, peer)
        ),
        check(
            "api.attack in a loop, times as fast as the yardstick",
            unit / in_a_loop,
            at_least=50,
            detail=ms(in_a_loop, unit),
        ),
        check("large fight, in yardsticks", plain / unit, at_most=1, detail=ms(plain)),
        check("large fight, MB", memory, at_most=300),
        check(
            "attack FILE, in bare imports",
            process / imports,
            at_most=1.6,
            detail=ms(process, imports),
        ),
        check("what-if, in plain answers", what_if / plain, at_most=30, detail=ms(what_if)),
        check("plan, in plain answers", plan / plain, at_most=30, detail=ms(plan)),
    ]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
