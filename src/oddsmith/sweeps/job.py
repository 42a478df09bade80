"""One sweep, from its filters to its rows in the store."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Annotated, Any

from oddsmith import reading, values
from oddsmith.datasheets import lookup, query
from oddsmith.datasheets.store import Store
from oddsmith.errors import InputError, in_field
from oddsmith.process import without_collection
from oddsmith.sweeps import chunks, grid, ledger, running, workers
from oddsmith.sweeps.corpus import Filter, edition_of, read_corpus
from oddsmith.warhammer.bulk import ENGINE
from oddsmith.warhammer.bulk.setting import Setting
from oddsmith.warhammer.rules.fields import Text
from oddsmith.warhammer.rules.ruleset_files import load_ruleset

_WORTH_A_PROCESS = 200_000
"""Fewer results than this are ready before another process has started."""


def _copies(value: object) -> tuple[int, ...]:
    counts = values.listed([value] if isinstance(value, int | float) else value)
    return tuple(reading.whole(count, 1, 100) for count in counts)


def _axis(value: object) -> tuple[str, ...]:
    """Texts, among which a blank is a point of the grid like any other."""
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(values.text("" if item is None else item) for item in items)


Axis = Annotated[tuple[str, ...], values.read_by(_axis)]


class Job(Filter):
    """What to sweep, under which rules, and with which workers."""

    edition: Text = ""
    source: Text = ""
    ruleset: Any = None
    order: Any = "best"
    goal: Any = "models"
    situations: Axis = ()
    buffs: Axis = ()
    copies: Annotated[tuple[int, ...], values.read_by(_copies)] = ()
    workers: Annotated[int, values.whole(1, 1024)] = 0
    scheduler: Text = ""
    chunk_size: Annotated[int, values.whole(1, 2_000_000)] = chunks.PAIRS


def sweep(
    asked: Job, store: Store, export: Path | None, progress: running.Progress
) -> dict[str, Any]:
    """Compute the rows that the store lacks, and count them."""
    if asked.workers and asked.scheduler:
        raise InputError("a scheduler has its own workers. Give one or the other.", field="workers")
    if export is not None:
        _check_export(export := Path(export))
    scope = lookup.read_scope(asked.faction, asked.edition, asked.source)
    scope = scope._replace(edition=edition_of(store, scope))
    with in_field("ruleset"):
        ruleset = load_ruleset(asked.ruleset or scope.edition)
        ruleset.to_data()
    base = Setting.read({"ruleset": ruleset, "order": asked.order, "goal": asked.goal})
    points = grid.points(base, asked.situations, asked.buffs, asked.copies)

    named = scope.faction, asked.target_faction, asked.attackers, asked.targets, asked.weapons
    with ExitStack() as stack:
        crew, cores = None, asked.workers or workers.cores()
        if not (any(named) or asked.melee or asked.scheduler) and len(store.entries()) > 500:
            # They start up while the datasheets are read.
            crew = stack.enter_context(workers.local(cores))
        with without_collection():
            ledger.revive(store)
            with store.reading():
                basis = ledger.bases(store)
                corpus = read_corpus(store, scope, asked, base)
            ledger.enrol(store, corpus, basis, points)
        if todo := running.plan(store, corpus, points, asked.chunk_size, cores):
            crew = crew or stack.enter_context(_workers(asked, todo))
            running.run(store, corpus, todo, crew, progress)
    rows = len(corpus.weapons.rows) * len(corpus.units.rows) * len(points)
    if export is not None:
        query.export(store, ledger.selection(corpus, points), export, at_least=rows)
    computed = sum(chunk.rows for chunk in todo)
    return {
        "rows": rows,
        "computed": computed,
        "cached": rows - computed,
        "distinct": len(corpus.weapons.texts) * len(corpus.units.texts) * len(points),
        "weapons": len(corpus.weapons.rows),
        "targets": len(corpus.units.rows),
        "grid": [{k: p.labels[k] for k in ("situation", "buffs", "copies")} for p in points],
        "edition": scope.edition,
        "ruleset": ruleset.name,
        "order": base.order,
        "goal": base.goal,
        "engine": ENGINE,
        "workers": crew.size if crew and todo else 0,
        "store": str(store.path),
        "export": export and str(export),
        "ignored": list(dict.fromkeys(corpus.ignored)),
        "skipped": corpus.skipped,
        "notes": _NOTES + list(dict.fromkeys(n for p in points for n in p.setting.caveats())),
    }


_NOTES = [
    "Each weapon fires alone, without its bearer's abilities, at a unit of default size.",
    "The abilities of a target that are not applied are in sweep_targets.not_applied.",
]


def _check_export(path: Path) -> None:
    if path.suffix.lower() != ".parquet":
        raise InputError(
            f"{path}: the file's name must end in .parquet. For CSV or JSON, use 'data export'.",
            field="export",
        )
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: name a file in a folder that exists.", field="export")


def _workers(asked: Job, todo: Sequence[running.Chunk]) -> AbstractContextManager[workers.Workers]:
    if asked.scheduler:
        return workers.cluster(asked.scheduler)
    results = sum(len(chunk.weapons) * len(chunk.units) for chunk in todo)
    worthwhile = len(todo) > 1 and (results >= _WORTH_A_PROCESS or len(todo) > 8)
    return workers.local(min(asked.workers or (workers.cores() if worthwhile else 1), len(todo)))
