import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from oddsmith import api
from oddsmith.cli import output
from oddsmith.cli.options import Db, Json, Text, Texts, flag, option
from oddsmith.datasheets.store import open_catalogue
from oddsmith.errors import InputError
from oddsmith.progress import progress_bar

_MOST_LINES = 6
_SECONDS_BETWEEN_LINES = 5
_SITUATIONS = "Such as 'cover, half_range', 'distance=18', none or each. Repeatable."
_BUFFS = "Names from what-if, such as '+1 to hit', or none or each. Repeatable."


def sweep(
    faction: Annotated[Text, option("Only this faction's weapons.", "NAME")] = None,
    attackers: Annotated[
        Texts, flag("--attacker", "Only the weapons of units so named. Repeatable.", "TEXT")
    ] = None,
    weapons: Annotated[
        Texts, flag("--weapon", "Only weapons whose names hold this. Repeatable.", "TEXT")
    ] = None,
    melee: Annotated[bool | None, flag("--melee/--ranged", "Only one kind of weapon.")] = None,
    target_faction: Annotated[Text, option("Only this faction's units.", "NAME")] = None,
    targets: Annotated[
        Texts, flag("--target", "Only units whose names hold this. Repeatable.", "TEXT")
    ] = None,
    edition: Annotated[Text, option("Default: the newest in the store.", "11e|10e")] = None,
    source: Annotated[Text, option("datacards, 40kdc, bsdata, wahapedia or user.", "NAME")] = None,
    situations: Annotated[Texts, flag("--situation", _SITUATIONS, "LIST")] = None,
    buffs: Annotated[Texts, flag("--buff", _BUFFS, "LIST")] = None,
    copies: Annotated[
        Texts, flag("--copies", "Copies of each weapon. Default: 1. Repeatable.", "N")
    ] = None,
    ruleset: Annotated[Text, option("Default: the edition's.", "NAME|FILE")] = None,
    order: Annotated[Text, option("best, or such as best-save-first.", "POLICY")] = None,
    goal: Annotated[Text, option("models (default), survive or wounds.", "GOAL")] = None,
    export: Annotated[Path | None, option("Also write the rows here.", "FILE.parquet")] = None,
    workers: Annotated[Text, option("Processes. Default: one for each core.", "N")] = None,
    scheduler: Annotated[Text, option("Compute on this Dask cluster.", "ADDRESS")] = None,
    chunk_size: Annotated[Text, option("Results to keep at a time.", "N")] = None,
    clear: Annotated[bool, flag("--clear", "Drop every sweep from the store, and stop.")] = False,
    db: Db = None,
    as_json: Json = False,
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
    request: Any = {"faction": faction, "attackers": attackers, "weapons": weapons, "melee": melee}
    request |= {"target_faction": target_faction, "targets": targets, "edition": edition}
    request |= {"source": source, "situations": situations, "buffs": buffs}
    request |= {"copies": copies and ",".join(copies), "ruleset": ruleset, "order": order}
    request |= {"goal": goal, "workers": workers, "scheduler": scheduler, "chunk_size": chunk_size}
    with open_catalogue(db) as store:
        if clear:
            if export or any(value not in (None, []) for value in request.values()):
                raise InputError("--clear drops every sweep, so it takes no filter. Give it alone.")
            swept = api.clear_sweeps(store)
            done = f"Dropped every sweep from {swept['store']}."
            output.emit(swept, as_json, lambda _: output.say(done))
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

    with progress_bar("Sweeping") as bar:
        yield bar if sys.stderr.isatty() else line


def _show(answer: dict[str, Any]) -> None:
    points = len(answer["grid"])
    output.say(
        f"Weapon profiles: {answer['weapons']:,}. Units: {answer['targets']:,}. "
        + (f"Points of the grid: {points:,}. " if points > 1 else "")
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
        lines = answer[key][:_MOST_LINES]
        if more := len(answer[key]) - len(lines):
            lines.append(f"and {more:,} more, which --json lists")
        output.bullets(title, lines)
