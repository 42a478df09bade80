"""Worker processes. Unlike a thread, one that takes too long can be stopped."""

import asyncio
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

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
        self._idle: asyncio.LifoQueue[Process] = asyncio.LifoQueue()
        self._all: set[Process] = set()
        self._starting: set[asyncio.Task[None]] = set()
        self._waiting = 0

    async def start(self) -> None:
        """Return when the first worker is ready. The others follow."""
        await self._add()
        for _ in range(WORKERS - 1):
            self._add_soon()

    async def stop(self) -> None:
        """End every worker."""
        for task in self._starting:
            task.cancel()
        await asyncio.gather(*self._starting, return_exceptions=True)
        for worker in list(self._all):
            await self._end(worker)

    async def ask(self, name: str, body: bytes, exact: bool, gone: Gone) -> Reply:
        """The reply of the first free worker. `gone` tells whether the client has left."""
        if self._waiting >= _MOST_WAITING:
            return refusal(503, "the server is busy. Try again in a moment.")
        self._waiting += 1
        try:
            worker = await self._idle.get()
        finally:
            self._waiting -= 1
        exchange = asyncio.create_task(_exchange(worker, name, body, exact))
        try:
            left = self._seconds
            while left > 0:
                await asyncio.wait([exchange], timeout=min(left, _PATIENCE))
                if exchange.done():
                    return exchange.result()
                left = 0 if await gone() else left - _PATIENCE
            return refusal(
                422,
                f"this takes more than the server's limit of {self._seconds:g} seconds. Ask a "
                "smaller question, or use the command line.",
            )
        except (OSError, EOFError, ValueError):
            return refusal(500, "oddsmith failed on this request. Its terminal has the details.")
        finally:
            if exchange.done() and not exchange.exception():
                self._idle.put_nowait(worker)
            else:
                exchange.cancel()
                self._add_soon()
                await self._end(worker)

    def _add_soon(self) -> None:
        task = asyncio.create_task(self._add())
        self._starting.add(task)
        task.add_done_callback(self._starting.discard)

    async def _add(self) -> None:
        command = (sys.executable, "-P", "-m", "oddsmith.web.worker", str(self._db))
        # Several workers share the cores, so NumPy's own threads would only contend.
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        worker = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, env=environment
        )
        self._all.add(worker)
        assert worker.stdout
        if not await worker.stdout.readline():
            raise RuntimeError("a worker process did not start.")
        self._idle.put_nowait(worker)

    async def _end(self, worker: Process) -> None:
        self._all.discard(worker)
        with suppress(ProcessLookupError):
            worker.kill()
        await worker.wait()


async def _exchange(worker: Process, name: str, body: bytes, exact: bool) -> Reply:
    assert worker.stdin
    assert worker.stdout
    worker.stdin.write(f"{name} {exact} {len(body)}\n".encode() + body)
    await worker.stdin.drain()
    status, length = map(int, (await worker.stdout.readline()).split())
    return Reply(status, (await worker.stdout.readexactly(length)).decode())
