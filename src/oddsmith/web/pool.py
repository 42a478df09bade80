"""Worker processes. Unlike a thread, one that takes too long can be stopped."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import Any

from oddsmith.datasheets.store import Store
from oddsmith.process import Processes
from oddsmith.web import examples, routes
from oddsmith.web.routes import Reply, refusal

WORKERS = 4
_MOST_WAITING = 200
_PATIENCE = 1.0
"""Seconds between checks that the client still wants its answer."""

Gone = Callable[[], Awaitable[bool]]


class Pool:
    """A few workers, each given so many `seconds` for a request."""

    def __init__(self, db: Path, seconds: float) -> None:
        self._db, self._seconds = db, seconds
        # Each has a process to itself, so that stopping one disturbs no other request.
        self._idle: asyncio.LifoQueue[Processes] = asyncio.LifoQueue()
        self._all: set[Processes] = set()
        self._waiting = 0

    async def start(self) -> None:
        """Return when the first worker is ready. The others follow."""
        await self._add()
        for _ in range(WORKERS - 1):
            self._add()

    def stop(self) -> None:
        """End every worker."""
        while self._all:
            self._all.pop().shutdown()

    async def ask(self, name: str, body: bytes, exact: bool, gone: Gone) -> Reply:
        """The reply of the first free worker. `gone` tells whether the client has left."""
        if self._waiting >= _MOST_WAITING:
            return refusal(503, "the server is busy. Try again in a moment.")
        self._waiting += 1
        try:
            worker = await self._idle.get()
        finally:
            self._waiting -= 1
        reply = None
        try:
            future = worker.submit(_answer, self._db, name, body, exact)
            reply = await _within(self._seconds, future, gone)
        except Exception:
            traceback.print_exc()
            return refusal(500, "oddsmith failed on this request. Its terminal has the details.")
        finally:
            if reply:
                self._idle.put_nowait(worker)
            elif worker in self._all:
                self._all.remove(worker)
                worker.shutdown()
                self._add()
        return reply or refusal(
            422,
            f"this takes more than the server's limit of {self._seconds:g} seconds. Ask a "
            "smaller question, or use the command line.",
        )

    def _add(self) -> asyncio.Future[Any]:
        """Start a worker, which takes requests once it has warmed up."""
        self._all.add(worker := Processes(1, _warm_up))
        ready = _awaitable(worker.ready)
        ready.add_done_callback(lambda _: self._idle.put_nowait(worker))
        return ready


def _awaitable(future: Future[Any]) -> asyncio.Future[Any]:
    waited = asyncio.wrap_future(future)
    # A stopped worker's future ends in an error that nobody waits for, which asyncio would log.
    waited.add_done_callback(lambda done: done.cancelled() or done.exception())
    return waited


async def _within(seconds: float, future: Future[Reply], gone: Gone) -> Reply | None:
    waited = _awaitable(future)
    while seconds > 0:
        await asyncio.wait([waited], timeout=min(seconds, _PATIENCE))
        if future.done():
            return future.result()
        seconds = 0 if await gone() else seconds - _PATIENCE
    return None


def _warm_up() -> None:
    """Load everything now, so that no request waits for it."""
    functions = {name: route.function for name, route in routes.ROUTES.items()}
    functions["attack"](examples.SCENARIO)


@cache
def _store(db: Path) -> Store:
    return Store(db, fill=False)


def _answer(db: Path, name: str, body: bytes, exact: bool) -> Reply:
    return routes.answer(name, body, _store(db), exact)
