"""`oddsmith attack NAME NAME`, with the store filled, beside the same attack from a file."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.harness import check, seconds

PAIRS = [
    ("10 Hellblaster Squad", "5 Intercessor Squad + Captain"),
    ("10 Necron Warriors", "10 Boyz + Warboss"),
    ("Redemptor Dreadnought", "20 Termagants"),
    ("5 Terminator Squad", "Wraithlord"),
    ("10 Kabalite Warriors", "5 Immortals + Overlord"),
]
ROUNDS = 3


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"ODDSMITH_DB": str(Path(folder, "store.duckdb"))}

        def attack(*arguments):
            command = [sys.executable, "-m", "oddsmith", "attack", *arguments]
            subprocess.run(command, env=environment, capture_output=True, check=True)

        files = [str(Path(folder, f"{index}.toml")) for index in range(len(PAIRS))]
        filling = seconds(attack, *PAIRS[0])
        for pair, file in zip(PAIRS, files, strict=True):
            attack(*pair, "--save-scenario", file)
        times = [
            (seconds(attack, *pair), seconds(attack, file))
            for _ in range(ROUNDS)
            for pair, file in zip(PAIRS, files, strict=True)
        ]
    by_name, from_file = map(median, zip(*times, strict=True))
    detail = f"{by_name:.2f} s against {from_file:.2f} s; first run {filling:.1f} s"
    return check(
        "attack by name, over attack from a file", by_name / from_file, at_most=2, detail=detail
    )


if __name__ == "__main__":
    sys.exit(not main())
