"""`oddsmith sweep`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from oddsmith import api
from oddsmith.cli import output
from oddsmith.cli.data_transfer import Db
from oddsmith.datasheets.store import open_catalogue
from oddsmith.errors import InputError

_MOST_LINES = 6
_SECONDS_BETWEEN_LINES = 5


def _one(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def _many(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{text} Repeatable.")


def sweep(
    faction: Annotated[str | None, _one("NAME", "Only this faction's weapons.")] = None,
    attackers: Annotated[
        list[str] | None, _many("--attacker", "TEXT", "Only the weapons of units so named.")
    ] = None,
    weapons: Annotated[
        list[str] | None, _many("--weapon", "TEXT", "Only weapons whose names hold this.")
    ] = None,
    melee: Annotated[
        bool | None, typer.Option("--melee/--ranged", help="Only one kind of weapon.")
    ] = None,
    target_faction: Annotated[str | None, _one("NAME", "Only this faction's units.")] = None,
    targets: Annotated[
        list[str] | None, _many("--target", "TEXT", "Only units whose names hold this.")
    ] = None,
    edition: Annotated[str | None, _one("11e|10e", "Default: the newest in the store.")] = None,
    source: Annotated[str | None, _one("NAME", "40kdc, bsdata, wahapedia or user.")] = None,
    situations: Annotated[
        list[str] | None,
        _many("--situation", "LIST", "Such as 'cover, half_range', 'distance=18', none or each."),
    ] = None,
    buffs: Annotated[
        list[str] | None,
        _many("--buff", "LIST", "Names from what-if, such as '+1 to hit', or none or each."),
    ] = None,
    copies: Annotated[
        list[str] | None, _many("--copies", "N", "Copies of each weapon. Default: 1.")
    ] = None,
    ruleset: Annotated[str | None, _one("NAME|FILE", "Default: the edition's.")] = None,
    order: Annotated[str | None, _one("POLICY", "best, or such as best-save-first.")] = None,
    goal: Annotated[str | None, _one("GOAL", "models (default), survive or wounds.")] = None,
    export: Annotated[Path | None, _one("FILE.parquet", "Also write the rows here.")] = None,
    workers: Annotated[str | None, _one("N", "Processes. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, _one("ADDRESS", "Compute on this Dask cluster.")] = None,
    chunk_size: Annotated[str | None, _one("N", "Results to keep at a time.")] = None,
    clear: Annotated[
        bool, typer.Option("--clear", help="Drop every sweep from the store, and stop.")
    ] = False,
    db: Db = None,
    as_json: output.Json = False,
) -> None:
    """Every weapon profile against every unit, into the store's table `sweep`.

    Rows that the store holds are not computed again, so after Ctrl-C just run it again.

    \b
    Examples:
      oddsmith sweep --export all.parquet
      oddsmith sweep --faction Orks --melee --target Terminator
      oddsmith sweep --ranged --situation none --situation cover --buff none --buff "+1 AP"
      oddsmith data sql "SELECT weapon, target, p_wipe FROM sweep ORDER BY 3 DESC LIMIT 9"
    """
    request = {"faction": faction, "attackers": attackers, "weapons": weapons, "melee": melee}
    request |= {"target_faction": target_faction, "targets": targets, "edition": edition}
    request |= {"source": source, "situations": situations, "buffs": buffs}
    request |= {"copies": copies and ",".join(copies), "ruleset": ruleset, "order": order}
    request |= {"goal": goal, "workers": workers, "scheduler": scheduler, "chunk_size": chunk_size}
    with open_catalogue(db) as store:
        if clear:
            if export or any(value not in (None, []) for value in request.values()):
                raise InputError("--clear drops every sweep, so it takes no filter. Give it alone.")
            output.emit(api.clear_sweeps(store), as_json, _show_cleared)
            return
        try:
            with _progress() as report:
                answer = api.sweep(request, store, export=export, progress=report)
        except KeyboardInterrupt:
            print("Stopped. Finished rows are kept: run it again to go on.", file=sys.stderr)
            raise SystemExit(130) from None
    output.emit(answer, as_json, _show)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. In a log, a line every few seconds."""
    last = time.monotonic()

    def line(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            print(f"Swept {done:,} of {total:,} rows", file=sys.stderr, flush=True)
            last = time.monotonic()

    with output.progress("Sweeping") as bar:
        yield bar if sys.stderr.isatty() else line


def _show_cleared(answer: dict[str, Any]) -> None:
    output.say(f"Dropped every sweep from {answer['store']}.")


def _show(answer: dict[str, Any]) -> None:
    points = len(answer["grid"])
    output.say(
        f"Weapon profiles: {answer['weapons']:,}. Units: {answer['targets']:,}. "
        + f"Points of the grid: {points:,}. " * (points > 1)
        + f"Rules: {answer['ruleset']}. Order: {answer['order']}.",
        "bold",
    )
    counts = ("rows", "computed", "cached")
    output.table([name.capitalize() for name in counts], [[f"{answer[n]:,}" for n in counts]], ())
    output.say()
    output.say('Read them with: oddsmith data sql "SELECT * FROM sweep LIMIT 10"')
    if answer["export"]:
        output.say(f"Wrote {answer['export']}")
    for title, key in (("Skipped", "skipped"), ("Not applied", "ignored"), ("Notes", "notes")):
        lines, more = answer[key][:_MOST_LINES], len(answer[key]) - _MOST_LINES
        output.bullets(title, lines + [f"and {more:,} more, which --json lists"] * (more > 0))
