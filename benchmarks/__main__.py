"""`python -m benchmarks` runs every benchmark, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

SUPPORT = {"__init__", "__main__", "harness", "yardstick"}

if __name__ == "__main__":
    names = sorted({path.stem for path in Path(__file__).parent.glob("*.py")} - SUPPORT)
    failed = False
    for name in sys.argv[1:] or names:
        print(f"\n{name}", flush=True)
        failed |= bool(subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]))
    sys.exit(failed)
