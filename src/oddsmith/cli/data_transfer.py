from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from oddsmith import api
from oddsmith.cli import output
from oddsmith.cli.options import Db, Json, Text, Texts, argument, flag, option
from oddsmith.cli.stored import ask

Full = Annotated[bool, flag("--full", "Print every line of the report.")]

_FEW = 5


def import_source(
    path: Annotated[Path, argument("A file, a folder, or a zip or tar archive.")],
    edition: Annotated[Text, option("11e or 10e, for files that do not say.")] = None,
    full: Full = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Import BSData, a Wahapedia export, or your own units and corrections.

    Your own may be in TOML, YAML, JSON, CSV or xlsx. The format is detected.

    Example: oddsmith data import my-units.toml
    """
    answer = ask(api.import_datasheets, db, {"path": path, "edition": edition})
    output.emit(answer, as_json, lambda answer: _show_import(answer, full))


def fetch(
    source: Annotated[
        str, argument("bsdata-10e, bsdata-11e, wahapedia-10e, wahapedia-11e or a URL.")
    ],
    url: Annotated[Text, option("Download the source from here instead.")] = None,
    timeout: Annotated[Text, option("The longest silence. Default: 30.", "SECONDS")] = None,
    full: Full = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Download a public source and import it.

    Example: oddsmith data fetch bsdata-10e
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
        if any((states := report["abilities"]).values()):
            shares = (f"{n:,} {state.replace('_', ' ')}" for state, n in states.items())
            output.say(f"Combat abilities: {', '.join(shares)}.")
        for section in ("read", "incomplete", "guessed", "skipped"):
            lines = report[section]
            if not full and len(lines) > _FEW + 1:
                lines = [*lines[:_FEW], f"and {len(lines) - _FEW:,} more, which --full lists"]
            output.bullets(section.capitalize(), lines)
        output.say()
    changes = (f"{answer[what]:,} {what}" for what in ("added", "changed", "removed", "unchanged"))
    output.say(f"Datasheets: {', '.join(changes)}.")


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
