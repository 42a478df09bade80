"""A sweep from start to end: find what is missing, compute it, and keep each chunk as it comes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import NamedTuple

import numpy as np

from oddsmith.datasheets.store import Store
from oddsmith.dice.arithmetic import Array
from oddsmith.errors import InputError
from oddsmith.sweeps import chunks, ledger
from oddsmith.sweeps.corpus import Corpus, Side
from oddsmith.sweeps.grid import Point
from oddsmith.sweeps.workers import Workers
from oddsmith.warhammer.bulk.products import Outcomes

Progress = Callable[[int, int], None]


class Chunk(NamedTuple):
    """Some weapons against some units, by their digests, at one point of the grid."""

    point: Point
    weapons: Array
    units: Array
    rows: int
    """The rows that its results stand for."""


def plan(
    store: Store, corpus: Corpus, grid: Sequence[Point], pairs: int, cores: int
) -> list[Chunk]:
    """The chunks of at most so many results that the store lacks."""
    (weapons, weapon_rows), (units, unit_rows) = map(_digests, (corpus.weapons, corpus.units))
    todo, bands = [], _bands(corpus.units, cores)
    for point in grid:
        held = ledger.done(store, point.digest, weapons, units)
        for band in bands:
            for w, u in chunks.missing(held[:, band], pairs):
                rows = int(weapon_rows[w].sum()) * int(unit_rows[band[u]].sum())
                todo.append(Chunk(point, weapons[w], units[band[u]], rows))
    return todo


def _bands(units: Side, cores: int) -> list[Array]:
    """The places of the units that share chunks.

    Units of several groups are few, but their tables are half of the work. They go first, in
    chunks of their own, so that no two workers build the same tables.
    """
    mixed = {row["digest"] for row in units.rows if len(row["group_names"]) > 1}
    several = np.array([digest in mixed for digest in units.texts])
    bands = [*np.array_split(several.nonzero()[0], max(cores // 2, 1)), (~several).nonzero()[0]]
    return [band for band in bands if len(band)]


def _digests(side: Side) -> tuple[Array, Array]:
    """The distinct digests, and how many datasheets' weapons or units have each."""
    counts = Counter(row["digest"] for row in side.rows)
    return np.array([*side.texts], np.int64), np.array([counts[each] for each in side.texts])


def run(
    store: Store, corpus: Corpus, todo: Sequence[Chunk], workers: Workers, progress: Progress
) -> None:
    """Compute and keep these chunks. Only a few are in memory at once."""
    total, finished = sum(chunk.rows for chunk in todo), 0
    try:
        progress(finished, total)
        for chunk, outcomes in _computed(corpus, todo, workers):
            ledger.save(store, chunk.point.digest, chunk.weapons, chunk.units, outcomes)
            finished += chunk.rows
            progress(finished, total)
    except InputError as error:
        kept = f"{finished:,} of {total:,} rows are kept, and a new run goes on from there."
        raise type(error)(
            f"{error.problem} {kept}" if finished else error.problem, field=error.field
        ) from None
    finally:
        chunks.forget()


def _computed(
    corpus: Corpus, todo: Sequence[Chunk], workers: Workers
) -> Iterator[tuple[Chunk, Outcomes]]:
    waiting = iter(todo)
    pending: dict[Future[Outcomes], Chunk] = {}
    try:
        while True:
            for chunk in islice(waiting, workers.ahead - len(pending)):
                sides = _json(corpus.weapons, chunk.weapons), _json(corpus.units, chunk.units)
                task = chunks.Task(chunks.VERSION, chunk.point.text, *sides)
                pending[workers.executor.submit(chunks.compute, task)] = chunk
            if not pending:
                return
            # Without a timeout, Windows would not deliver Ctrl-C.
            if done := wait(pending, 0.5, FIRST_COMPLETED).done:
                future = done.pop()
                outcomes = future.result()
                yield pending.pop(future), outcomes
            else:
                workers.check(None)
    except Exception as error:
        yield from ((chunk, future.result()) for future, chunk in pending.items() if _ok(future))
        if not isinstance(error, InputError):
            workers.check(error)
        raise


def _ok(future: Future[Outcomes]) -> bool:
    return future.done() and not future.cancelled() and not future.exception()


def _json(side: Side, digests: Array) -> str:
    return f"[{','.join(side.texts[digest] for digest in digests.tolist())}]"
