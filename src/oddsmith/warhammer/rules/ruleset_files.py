"""Finding a ruleset: a shipped name, a file, or a table that extends one."""

import tomllib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from oddsmith import files, reading, values
from oddsmith.errors import InputError, blaming, in_field, shown
from oddsmith.names import name_key, suggest
from oddsmith.warhammer.rules.ruleset import Ruleset, merged

_FOLDER = Path(__file__).with_name("rulesets")
SHIPPED = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))
DEFAULT = "11e"
FORMAT = 1
_MAX_DEPTH = 20


def load_ruleset(source: object = DEFAULT, *, folder: Path | None = Path()) -> Ruleset:
    """The ruleset that a name, a path or a table describes.

    A relative path starts at `folder`. With `folder=None` no file is ever opened, which is
    what a server wants.
    """
    if isinstance(source, Ruleset):
        return source
    if name := _shipped_name(source):
        return _shipped(name)
    data = _flatten(source, folder, ())
    with blaming(None if isinstance(source, Mapping) else source):
        return Ruleset.read(data)


def ruleset_data(ruleset: Ruleset) -> str | dict[str, Any]:
    """What a scenario file holds for these rules: a shipped name, or a table that stands alone."""
    if ruleset.name in SHIPPED and ruleset == _shipped(ruleset.name):
        return ruleset.name
    base, own = (rules.to_data() for rules in (_shipped(DEFAULT), ruleset))
    changes = {name: value for name, value in own.items() if value != base.get(name)}
    for table in ("hit", "wound"):
        if table in changes:
            changes[table].setdefault("critical", None)
    for table in ("keywords", "effects"):
        ours, theirs = getattr(ruleset, table), getattr(_shipped(DEFAULT), table)
        changes[table] = {name: {} for name in theirs if name not in ours} | {
            name: entry.to_data() for name, entry in ours.items() if entry != theirs.get(name)
        }
    return {"extends": DEFAULT} | {name: value for name, value in changes.items() if value != {}}


def check_format(value: object) -> int:
    """The format version of a scenario or ruleset file, refused if it is from a later oddsmith."""
    version = reading.whole(value, 1, 1_000_000)
    if version > FORMAT:
        raise InputError(
            f"{version} is newer than this oddsmith reads ({FORMAT}). Upgrade oddsmith."
        )
    return version


def _shipped_name(source: object) -> str | None:
    if not isinstance(source, str):
        return None
    name = source if source in SHIPPED else name_key(source).replace(" ", "-")
    return name if name in SHIPPED else None


@lru_cache(maxsize=len(SHIPPED))
def _shipped(name: str) -> Ruleset:
    return Ruleset.read(_shipped_data(name))


def _shipped_data(name: str) -> dict[str, Any]:
    data = tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    parent = data.pop("extends", None)
    return merged(_shipped_data(parent), data) if parent else data


def _flatten(source: object, folder: Path | None, trail: tuple[object, ...]) -> dict[str, Any]:
    field = "extends" if trail else ""
    if name := _shipped_name(source):
        source = _shipped(name)
    if isinstance(source, Ruleset):
        return dict(source)
    name, here = "custom", source
    if isinstance(source, str | Path):
        if folder is None or Path(str(source).lower()).suffix not in {*files.FORMATS, ".txt"}:
            hint = "" if folder is None else " A ruleset's file ends in .toml, .yaml or .json."
            problem = f"no ruleset is named {shown(source)}. {suggest(str(source), SHIPPED)}{hint}"
            raise InputError(problem, field=field)
        path = folder / source
        name, here, folder = path.stem, path.resolve(), path.parent
        if here in trail:
            cycle = " -> ".join(p.name for p in (*trail, here) if isinstance(p, Path))
            raise InputError(f"goes round in a cycle: {cycle}.", field=field)
        source = files.read_document(path)
        if not (source and isinstance(source, Mapping)):
            raise InputError(f"{path}: this file holds none of a ruleset's fields.", field=field)
    if not isinstance(source, Mapping):
        raise InputError(f"{shown(source)} is not a ruleset's name, file or table.", field=field)
    if len(trail) >= _MAX_DEPTH:
        raise InputError(f"goes more than {_MAX_DEPTH} rulesets deep.", field=field)
    changes = values.by_field(source, {*Ruleset.model_fields, "format", "extends"})
    if not changes.get("name") or reading.is_blank(changes["name"]):
        changes["name"] = name
    with in_field("format"):
        check_format(changes.pop("format", FORMAT))
    parent = changes.pop("extends", DEFAULT)
    return merged(
        _flatten(parent, folder, (*trail, here if isinstance(here, Path) else None)), changes
    )
