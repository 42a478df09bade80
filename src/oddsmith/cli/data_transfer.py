"""`oddsmith data import`, `fetch`, `update` and `export`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from oddsmith import api
from oddsmith.cli import output
from oddsmith.cli.options import Db, Json, Text, Texts, argument, ask, flag, option

Full = Annotated[bool, flag("--full", "Print every line of the report.")]
Url = Annotated[Text, option("Download the source from here instead.")]
Timeout = Annotated[Text, option("The longest silence. Default: 30.", "SECONDS")]

_FEW = 5


def import_source(
    path: Annotated[Path, argument("A file, a folder, or a zip or tar archive.")],
    edition: Annotated[Text, option("11e or 10e, for files that do not say.")] = None,
    full: Full = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Import Game Datacards, BSData, Wahapedia, or your own units and corrections.

    Your own may be in TOML, YAML, JSON, CSV or xlsx. The format is detected.

    Example: oddsmith data import my-units.toml
    """
    answer = ask(api.import_datasheets, db, {"path": path, "edition": edition})
    output.emit(answer, as_json, lambda answer: _show_import(answer, full))


def fetch(
    source: Annotated[
        str, argument("datacards, bsdata or wahapedia, with -11e or -10e; or a URL.")
    ],
    url: Url = None,
    timeout: Timeout = None,
    full: Full = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Download a public source and import it.

    With no edition, datacards and bsdata mean 11th, and wahapedia means 10th.

    Example: oddsmith data fetch datacards-10e
    """
    request = {"source": source, "url": url, "timeout": timeout}
    answer = ask(api.fetch_datasheets, db, request, "Fetching")
    output.emit(answer, as_json, lambda answer: _show_import(answer, full))


def _show_import(answer: Mapping[str, Any], full: bool) -> None:
    for report in answer["sources"]:
        title = " ".join(filter(None, (report["source"], report["edition"], report["version"])))
        counts = f"units: {report['units']:,}"
        if report["corrections"]:
            counts += f", corrections: {report['corrections']:,}"
        output.say(f"Imported {title} ({counts}). {report['credit']}".strip(), "bold")
        if any(report["abilities"].values()):
            shares = (
                f"{n:,} {state.replace('_', ' ')}" for state, n in report["abilities"].items()
            )
            output.say(f"Combat abilities: {', '.join(shares)}.")
        for section in ("read", "incomplete", "guessed", "skipped"):
            _list(section.capitalize(), report[section], full)
        output.say()
    for note in answer.get("notes", ()):
        output.say(note)
    _show_counts(answer)


def _list(title: str, lines: list[str], full: bool) -> None:
    if not full and len(lines) > _FEW + 1:
        lines = [*lines[:_FEW], f"and {len(lines) - _FEW:,} more, which --full lists"]
    output.bullets(title, lines)


def _show_counts(answer: Mapping[str, Any]) -> None:
    changes = (f"{answer[what]:,} {what}" for what in ("added", "changed", "removed", "unchanged"))
    output.say(f"Datasheets: {', '.join(changes)}.")


def update(
    edition: Annotated[Text, option("11e or 10e. Default: 11e.")] = None,
    url: Url = None,
    timeout: Timeout = None,
    full: Full = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Download the newest printed rules, import them, and say what changed.

    They come from Game Datacards. Your own units and corrections are kept.

    Example: oddsmith data update
    """
    request = {"edition": edition, "url": url, "timeout": timeout}
    answer = ask(api.update_datasheets, db, request, "Downloading")
    output.emit(answer, as_json, lambda answer: _show_update(answer, full))


def _show_update(answer: Mapping[str, Any], full: bool) -> None:
    if answer["previous"] is None:
        return _show_import(answer, full)
    [report] = answer["sources"]
    if any(answer["changes"].values()):
        news = f"Updated from {answer['previous']} to {report['version']}"
    else:
        news = f"No points, profiles or rules have changed, as of {report['version']}"
    output.say(f"{news}. {report['credit']}", "bold")
    for kind, changes in answer["changes"].items():
        _list(f"{kind.capitalize()} ({len(changes):,})", list(map(_change, changes)), full)
    if skipped := report["skipped"]:
        output.say(f"Passed over in the data: {len(skipped):,}, which --json lists.")
    for note in answer["notes"]:
        output.say(note)
    return _show_counts(answer)


def _change(change: Mapping[str, str]) -> str:
    owner = f"{change['owner']} ({change['faction']})" if change["owner"] else change["faction"]
    before, after = change["before"], change["after"]
    if not change["about"]:
        return owner
    if change["kind"] == "points":
        before, after = before or "none", after or "none"
    if not (before and after):
        return f"{owner}: {change['about']} {'is new' if after else 'has gone'}"
    if change["kind"] in ("points", "profiles"):
        return f"{owner}: {change['about']}, {before} to {after}"
    return f"{owner}: {change['about']} changed"


def export(
    path: Annotated[Path, argument("A .toml, .yaml, .json, .csv or .xlsx file.")],
    units: Annotated[Texts, argument("Write copies of these units instead, to edit.")] = None,
    faction: Annotated[Text, option("The named units' faction.")] = None,
    edition: Annotated[Text, option("The named units' edition.")] = None,
    source: Annotated[Text, option("The named units' source.")] = None,
    overwrite: Annotated[bool, flag("--overwrite", "Replace the file.")] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Write your own units and corrections to a file that `import` reads.

    Example: oddsmith data export my-units.xlsx
    """
    request: Any = {"path": path, "units": units, "overwrite": overwrite}
    request |= {"faction": faction, "edition": edition, "source": source}
    output.emit(ask(api.export_datasheets, db, request), as_json, _show_export)


def _show_export(answer: Mapping[str, Any]) -> None:
    counts = (f"{n}: {answer[n]:,}" for n in ("units", "corrections", "abilities") if answer[n])
    output.say(f"Wrote {answer['file']} ({', '.join(counts)}).")
