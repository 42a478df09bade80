"""Timing and reporting for the benchmarks. Every target is a ratio measured in one run."""

import subprocess
import sys
import time
from statistics import median

_PEAK = """
import resource, sys
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
try:  # on Linux, ru_maxrss starts at the parent's size
    peak = next(int(l.split()[1]) for l in open("/proc/self/status") if l.startswith("VmHWM"))
except OSError:
    pass
print(peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6)
"""


def seconds(function, *arguments):
    """How long one call takes."""
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def typical(function, inputs):
    """The median time of a call over inputs that differ, so that no stored answer helps."""
    return median(seconds(function, each) for each in inputs)


def peak_megabytes(code):
    """The peak memory of a new Python process that runs this code."""
    done = subprocess.run([sys.executable, "-c", code + _PEAK], capture_output=True, check=True)
    return float(done.stdout.split()[-1])


def check(label, measured, *, at_most=None, at_least=None, detail=""):
    """Print one figure beside its target, and return whether it meets it."""
    met = measured <= at_most if at_least is None else measured >= at_least
    target = f"at most {at_most:g}" if at_least is None else f"at least {at_least:g}"
    print(f"{'ok  ' if met else 'MISS'} {label}: {measured:,.2f} ({target})  {detail}", flush=True)
    return met
