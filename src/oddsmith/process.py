"""Every setting of a whole process: its garbage collector, BLAS threads, signals and limits."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from typing import Any

# Idle BLAS threads spin while NumPy loads, and those of several workers would only contend.
_ENVIRONMENT = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PYDANTIC_DISABLE_PLUGINS"), "1"
)


@contextmanager
def as_program() -> Iterator[None]:
    """The settings of a process that is ours from start to end. The library never uses them."""
    gc.set_threshold(200_000)
    os.environ.update(_ENVIRONMENT | dict(os.environ))
    yield
    gc.freeze()  # so that no later collection, not even the one at exit, searches the modules


@contextmanager
def without_collection() -> Iterator[None]:
    """Pause the garbage collector, which would search millions of new objects in vain."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def collect() -> None:
    """Free what has just been dropped, even while the collector is paused."""
    gc.collect()


def may_write(size: int) -> bool:
    """Whether this process may write so far into a file, which `ulimit -f` can forbid."""
    if sys.platform == "win32":
        return True
    import resource

    limit = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    return limit == resource.RLIM_INFINITY or size <= limit


class Processes(Executor):
    """Workers that start at once, each calling `warm_up`, and that never outlive this process.

    They do not run the main module again, so a user's script needs no guard.
    """

    def __init__(self, count: int, warm_up: Callable[[], object]) -> None:
        import loky

        self._lifeline = loky.backend.get_context().Pipe(duplex=False)
        # A safe path keeps a user's own random.py, in the current folder, from being imported.
        environment = _ENVIRONMENT | dict(os.environ) | {"PYTHONSAFEPATH": "1"}
        self._pool = loky.ProcessPoolExecutor(
            count, initializer=_as_worker, initargs=(self._lifeline[0], warm_up), env=environment
        )
        self.ready = self.submit(int)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = self._pool.submit(fn, *args, **kwargs)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Kill the workers, even in the middle of a call."""
        calls = self._pool._call_queue
        self._pool.shutdown(wait, kill_workers=True)
        # loky does not wait for the thread that holds this queue's semaphores, and warns of a leak
        # if the process ends first. It can be stuck in a write to a dead worker, hence the limit.
        if wait and calls and calls._thread:
            calls._thread.join(timeout=1)
        for end in self._lifeline:
            end.close()


def _as_worker(lifeline: Any, warm_up: Callable[[], object]) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        signal.raise_signal(signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()
    with as_program():
        warm_up()
