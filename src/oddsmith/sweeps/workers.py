"""Where chunks are computed: in this process, on every core, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NamedTuple

from oddsmith.errors import InputError, shown
from oddsmith.process import Processes

PATIENCE = 10
"""Seconds to wait for a scheduler, and then for its first worker."""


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
    """New processes, or just this one if `count` is 1."""
    if count == 1:
        yield Workers(_Here(), 1, 1)
        return
    with Processes(count, _warm_up) as pool:
        yield Workers(pool, count, 2 * count)


def _warm_up() -> None:
    from oddsmith.sweeps import chunks  # slow to load, so not before the worker ignores Ctrl-C

    chunks.warm_up()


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
