"""Bringing datasheets into the store, and the user's own out of it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any, cast

from oddsmith import values
from oddsmith.api import requests
from oddsmith.api.answers import units as answers
from oddsmith.datasheets import changes, lookup
from oddsmith.datasheets.abilities.coverage import tally
from oddsmith.datasheets.records import EDITIONS, Ability, Correction, Imported
from oddsmith.datasheets.sources import datacards, fetch, user
from oddsmith.datasheets.sources.detect import read_files, read_source
from oddsmith.datasheets.store import Store, open_catalogue
from oddsmith.errors import InputError, shown
from oddsmith.process import without_collection
from oddsmith.values import Value, given
from oddsmith.warhammer.rules.fields import Measure, Names, Switch, Text


def _path(value: object) -> Path:
    if not isinstance(value, str | Path) or not str(value) or "\0" in str(value):
        raise InputError(f"{shown(value)} is not a path.")
    return Path(value)


_Path = Annotated[Path, values.read_by(_path)]


class _Import(Value):
    path: _Path
    edition: Text = ""


class _Fetch(Value):
    source: Text
    url: Text = ""
    timeout: Measure = None


class _Update(Value):
    edition: Text = ""
    url: Text = ""
    timeout: Measure = None


class _Export(Value):
    path: _Path
    units: Names = ()
    faction: Text = ""
    edition: Text = ""
    source: Text = ""
    overwrite: Switch = False


def _opened(store: Store | None) -> AbstractContextManager[Store]:
    return open_catalogue() if store is None else nullcontext(store)


def import_datasheets(request: requests.Import, store: Store | None = None) -> answers.Imported:
    """Import the file, folder or archive at `path`, whole or not at all.

    `edition` serves for files that do not name their own. The answer counts the datasheets
    `added`, `changed`, `removed` and `unchanged`, and has a report for each of its `sources`.
    """
    asked = _Import.read(given(request))
    edition = lookup.read_scope(edition=asked.edition).edition
    with without_collection():
        return _save(read_source(asked.path, edition), store)


def fetch_datasheets(
    request: requests.Fetch,
    store: Store | None = None,
    *,
    progress: fetch.Progress | None = None,
) -> answers.Fetched:
    """Download a `source` and import it, answering as `import_datasheets` does, with `notes`.

    `url` replaces the source's address. `timeout` is the longest silence, in seconds.
    """
    asked = _Fetch.read(given(request))
    imported, notes = _downloaded(fetch.locate(asked.source, asked.url), asked.timeout, progress)
    with without_collection():
        return {**_save(imported, store), "notes": notes}


def update_datasheets(
    request: requests.Update,
    store: Store | None = None,
    *,
    progress: fetch.Progress | None = None,
) -> answers.Updated:
    """Download the newest Game Datacards of an `edition`, import it, and say what changed.

    The answer is that of `fetch_datasheets`, with the `previous` copy's date and the `changes`
    of each kind.
    """
    asked = _Update.read(given(request))
    edition = lookup.read_scope(edition=asked.edition).edition or EDITIONS[0]
    remote = fetch.locate(f"{datacards.SOURCE}-{edition}", asked.url)
    place = datacards.SOURCE, edition
    imported, notes = _downloaded(remote, asked.timeout, progress)
    new = next((i for i in imported if (i.origin.source, i.origin.edition) == place), None)
    if new is None:
        raise InputError(
            f"{remote.url}: this is not {edition} Game Datacards. Nothing was imported."
        )
    with _opened(store) as opened, without_collection():
        held = {(origin.source, origin.edition): origin.version for origin in opened.origins()}
        if held.get(place, "") > new.origin.version:
            notes.append(f"This copy is older than the one of {held[place]} that it replaced.")
        found = changes.changes(opened, new)
        notes += changes.misfits(opened.corrections(), new)
        saved = _save([new], opened)
    listed = {
        kind: [cast(answers.Change, change._asdict()) for change in found if change.kind == kind]
        for kind in changes.KINDS
    }
    return {**saved, "notes": notes, "previous": held.get(place), "changes": listed}


def _downloaded(
    remote: fetch.Remote, timeout: float | None, progress: fetch.Progress | None
) -> tuple[list[Imported], list[str]]:
    if timeout == 0:
        raise InputError("give a number of seconds above 0.", field="timeout")
    downloaded = fetch.download(remote, timeout or fetch.TIMEOUT, progress)
    return read_files(downloaded, remote.url, remote.edition), fetch.notes(remote, downloaded)


def _save(imported: Sequence[Imported], store: Store | None) -> answers.Imported:
    with _opened(store) as opened:
        saved = opened.save(imported)
    return cast(answers.Imported, saved._asdict() | {"sources": list(map(_report, imported))})


def _report(imported: Imported) -> dict[str, Any]:
    sheets = imported.datasheets
    abilities = [*imported.abilities, *(each for sheet in sheets for each in sheet.abilities)]
    return {
        **imported.origin.model_dump(),
        "units": len(sheets),
        "corrections": len(imported.corrections),
        "abilities": tally(abilities),
        "incomplete": [f"{s.name}: {'; '.join(s.incomplete)}" for s in sheets if s.incomplete],
        **{name: list(lines) for name, lines in imported.report._asdict().items()},
    }


def export_datasheets(request: requests.Export, store: Store | None = None) -> answers.Exported:
    """Write the user's own units, abilities and corrections to `path`, or else the `units` named.

    The format follows the file's ending. `faction`, `edition` and `source` narrow the names, and
    an existing file is kept unless `overwrite` is set.
    """
    asked = _Export.read(given(request))
    scope = lookup.read_scope(asked.faction, asked.edition, asked.source)
    if any(scope) and not asked.units:
        raise InputError("faction, edition and source only narrow a name. Name a unit too.")
    if asked.path.exists() and not asked.overwrite:
        raise InputError(f"{asked.path}: the file exists. Give --overwrite, or another name.")
    corrections: Sequence[Correction] = ()
    abilities: list[tuple[str, Ability]] = []
    with _opened(store) as opened:
        if asked.units:
            found = (lookup.find(opened, name, scope) for name in asked.units)
            sheets = list({sheet.key: sheet for sheet in found}.values())
        else:
            sheets = opened.datasheets([e.key for e in opened.entries() if e.source == "user"])
            corrections = opened.corrections()
            abilities = [(e, each) for e in EDITIONS for each in opened.abilities("user", e, None)]
    if not (sheets or corrections or abilities):
        problem = "you have no units of your own yet. Name a unit to start from a copy of it."
        raise InputError(problem)
    user.write(asked.path, sheets, corrections, abilities)
    counts = {"units": len(sheets), "corrections": len(corrections), "abilities": len(abilities)}
    return cast(answers.Exported, {"file": str(asked.path)} | counts)
