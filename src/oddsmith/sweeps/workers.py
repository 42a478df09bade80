"""Where chunks are computed: in this process, on every core, or on a Dask cluster."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from oddsmith.errors import InputError, shown
from oddsmith.process import Processes

PATIENCE = 10
"""Seconds to wait for a scheduler, and then for a worker."""
_MOST_ON_WINDOWS = 61
"""Windows waits on at most 63 handles at once, and the pool needs two for itself."""
_SAME = "Install the same version everywhere, and restart the scheduler and the workers."


class Workers(NamedTuple):
    """Something that runs functions."""

    executor: Executor
    size: int
    ahead: int
    """How many chunks to have under way at once."""
    check: Callable[[Exception | None], None] = lambda error: None
    """Raises an InputError if it knows why a chunk has failed, or why none will ever come."""


def cores() -> int:
    """The cores that this process may use, within any limit that a container sets."""
    import loky

    return int(loky.cpu_count())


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
    if sys.platform == "win32":
        count = min(count, _MOST_ON_WINDOWS)
    try:
        pool = Processes(count, _warm_up)
    except OSError as error:
        problem = f"they cannot be started ({error.strerror}). Ask for fewer, or for 1."
        raise InputError(problem, field="workers") from None
    with pool:
        yield Workers(pool, count, 2 * count, _check_local)


def _check_local(error: Exception | None) -> None:
    if isinstance(error, BrokenExecutor):
        raise InputError("the workers were lost. If memory ran out, use fewer with --workers.")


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
    except ImportError as error:  # how a scheduler refuses a client of another version
        raise InputError(f"{error} {_SAME}", field="scheduler") from None
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {shown(address)} ({error}). Start one with "
            "'dask scheduler', and give the address that it prints.",
            field="scheduler",
        ) from None
    with client:
        _check_cluster(client, address, None)
        _check_oddsmith(client)
        threads = sum(client.nthreads().values())
        check = partial(_check_cluster, client, address)
        yield Workers(client.get_executor(pure=False), threads, 2 * threads + 2, check)


def _check_cluster(client: Any, address: str, error: Exception | None) -> None:
    """Dask itself would wait for ever for a worker, or for a scheduler that has gone silent."""
    distributed = import_module("distributed")
    try:
        if client.status != "running" or isinstance(error, CancelledError):
            raise ConnectionError
        if not client.nthreads(callback_timeout=3 * PATIENCE):
            client.wait_for_workers(1, timeout=PATIENCE)
        if error:
            _check_oddsmith(client)
            _check_dask(client)
    except distributed.exceptions.WorkerStartTimeoutError:
        problem = f"it has no workers. Start some with 'dask worker {address}'."
    except OSError:
        problem = f"the scheduler at {address} has stopped answering. Start it again."
    else:
        if not isinstance(error, distributed.KilledWorker):
            return
        problem = "one chunk keeps killing its workers. See their logs: memory may have run out."
    raise InputError(problem, field="scheduler")


def _version() -> str:
    from oddsmith.sweeps import chunks

    return chunks.VERSION


def _check_oddsmith(client: Any) -> None:
    """Dask sends functions by name, and a worker that cannot import one dies of it."""
    found = client.run(_version, on_error="return")
    try:
        client.run_on_scheduler(_version)
    except (ImportError, AttributeError) as error:
        found[client.scheduler.address] = error
    for place, version in found.items():
        if version != _version() and not isinstance(version, OSError):  # that one has just gone
            theirs = version if isinstance(version, str) else f"missing or different ({version})"
            problem = f"oddsmith is {_version()} here, but at {place} it is {theirs}. {_SAME}"
            raise InputError(problem, field="scheduler")


def _check_dask(client: Any) -> None:
    """Versions of Dask that differ often work together, so they are blamed only for a failure."""
    found = client.get_versions()
    ours = found["client"]["packages"]["distributed"]
    for place, each in {client.scheduler.address: found["scheduler"], **found["workers"]}.items():
        if (theirs := each["packages"]["distributed"]) != ours:
            problem = f"Dask is {ours} here, but at {place} it is {theirs}. {_SAME}"
            raise InputError(problem, field="scheduler")
