"""Where chunks are computed: in this process, on every core, or on a Dask cluster."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any, NamedTuple

from oddsmith.errors import InputError, shown

PATIENCE = 10
"""Seconds to wait for a scheduler, and then for its first worker."""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Workers(NamedTuple):
    """Something that runs functions."""

    executor: Executor
    size: int
    ahead: int
    """How many chunks to have under way at once."""


def cores() -> int:
    """The cores that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else min(os.cpu_count() or 1, 61)


class _Here(Executor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


@contextmanager
def local(count: int) -> Iterator[Workers]:
    """New processes, started afresh as on Windows, or just this one if `count` is 1."""
    if count == 1:
        yield Workers(_Here(), 1, 1)
        return
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, _serve, (lifeline,))
    try:
        with _as_a_worker_inherits():
            for _ in range(count):
                pool.submit(int)
        yield Workers(pool, count, 2 * count)
    finally:
        held.close()  # quicker than asking each to tidy up, and as good in the middle of a chunk
        pool.shutdown(cancel_futures=True)
        lifeline.close()


@contextmanager
def _as_a_worker_inherits() -> Iterator[None]:
    """One BLAS thread each, and no main module, so that a user's script is not run again."""
    main, added = sys.modules["__main__"], _ONE_THREAD.keys() - os.environ.keys()
    sys.modules["__main__"] = ModuleType("__main__")
    os.environ.update({name: _ONE_THREAD[name] for name in added})
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name in added:
            del os.environ[name]


def _serve(lifeline: Connection) -> None:
    """Start a worker. Ctrl-C is its parent's business, and it ends when that lets go or dies."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # `chunks` collects when there is something to find
    threading.Thread(target=watch, daemon=True).start()
    import_module("oddsmith.sweeps.chunks").warm_up()


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """The workers of a Dask scheduler, which runs a lost worker's chunks again."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        problem = "this needs Dask. Install it with: pip install 'oddsmith[cluster]'"
        raise InputError(problem, field="scheduler") from None
    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {shown(address)} ({error}). Start one with "
            "'dask scheduler', and give the address that it prints.",
            field="scheduler",
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            problem = f"it has no workers. Start some with 'dask worker {address}'."
            raise InputError(problem, field="scheduler") from None
        threads = sum(client.nthreads().values())
        try:
            yield Workers(client.get_executor(pure=False), threads, 2 * threads + 2)
        except distributed.KilledWorker:
            raise InputError(
                "one chunk keeps killing its workers. Give each more memory, and run the sweep "
                "again: it goes on from here.",
                field="scheduler",
            ) from None
