"""Mending the package's datasheets as `corrections.toml` says, while each fault is there."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from oddsmith.datasheets.records import Datasheet
from oddsmith.errors import InputError

Data = dict[str, Any]
_PARTS = ("item", "weapon", "model", "size", "split")


class Fix(NamedTuple):
    """One line of the file. With no `part`, its fields are the datasheet's own."""

    part: str
    name: str
    fields: Mapping[str, Any]


class _NoSuchFaultError(Exception):
    """The datasheet is not as a fix expects."""


@cache
def _tables() -> dict[tuple[str, str], list[Data]]:
    """By faction and datasheet: the tables that it shares with others, then its own."""
    text = Path(__file__).with_name("corrections.toml").read_text(encoding="utf-8")
    tables: dict[tuple[str, str], list[Data]] = {}
    for faction, units in tomllib.loads(text).items():
        several = [(table.pop("datasheets"), table) for table in units.pop("several", ())]
        for names, table in [*several, *(([name], table) for name, table in units.items())]:
            for name in names:
                tables.setdefault((faction, name), []).append(table)
    return tables


def fixes(faction: str, name: str) -> Iterator[Fix]:
    """A datasheet's fixes: the shared ones first, and otherwise in the order written."""
    tables = _tables().get((faction, name), ())
    for key, value in (entry for table in tables for entry in table.items()):
        if key in _PARTS:
            yield from (Fix(key, part, fields) for part, fields in value.items())
        elif key != "copy":
            yield Fix("", "", {key: value})


def corrected(sheets: Iterable[Datasheet]) -> tuple[list[Datasheet], list[str]]:
    """The datasheets mended, with any that they lack; and the fixes that found no fault."""
    done = [_mended(sheet) for sheet in sheets]
    held = {(sheet.faction, sheet.name): sheet for sheet, _ in done}
    idle = []
    for (faction, name), (*_, table) in _tables().items():
        original = held.get((table.get("copy", faction), name))
        if original is None or ("copy" in table and (faction, name) in held):
            idle.append(f"{faction}, {name}")
        elif "copy" in table:
            done.append(_mended(original.replace(faction=faction)))
    return [sheet for sheet, _ in done], idle + [line for _, lines in done for line in lines]


def _mended(sheet: Datasheet) -> tuple[Datasheet, list[str]]:
    idle = []
    for fix in fixes(sheet.faction, sheet.name):
        data = sheet.to_data()
        try:
            _apply(fix, data)
            sheet = Datasheet.read(data)
        except (_NoSuchFaultError, InputError):
            idle.append(f"{sheet.faction}, {sheet.name}: {fix.name or next(iter(fix.fields))}")
    return sheet, idle


def _apply(fix: Fix, sheet: Data) -> None:
    parts = _parts(fix.part, sheet) if fix.part else [sheet]
    if fix.name not in ("", "*"):
        parts = [each for each in parts if _is_called(each, fix.name)][:1]
    if not parts:
        raise _NoSuchFaultError
    for part in parts:
        if fix.part == "split":
            _split(sheet, part, fix.fields)
        else:
            _change(part, fix.fields)


def _is_called(part: Data, name: str) -> bool:
    """Case aside. A melee and a ranged profile may share a name, so either may be specified."""
    own, kind = _name(part).casefold(), "melee" if part.get("melee") else "ranged"
    return name.casefold() in (own, f"{own} ({kind})")


def _parts(kind: str, sheet: Data) -> list[Data]:
    items = sheet.get("wargear", [])
    weapons = [profile for item in items for profile in item.get("profiles", ())]
    sizes, models = sheet.get("sizes", []), sheet.get("models", [])
    parts: dict[str, list[Data]] = {"item": items, "weapon": weapons, "size": sizes}
    return parts[kind] if kind in parts else list(models)


def _change(part: Data, fields: Mapping[str, Any]) -> None:
    """Replace each faulty value with the right one. Nothing, 0 and false are alike."""
    for field, change in fields.items():
        if isinstance(change, dict):
            _change(part.setdefault(field, {}), change)
            continue
        faulty, right = change
        if isinstance(faulty, list):
            part[field] = _exchanged(part.get(field, []), faulty, right)
        elif (part.pop(field, 0) or 0) != (faulty or 0):
            raise _NoSuchFaultError
        elif right:
            part[field] = right


def _exchanged(entries: list[Any], wrong: list[Any], lacking: list[Any]) -> list[Any]:
    names = list(map(_name, entries))
    if any(each not in names for each in wrong) or any(_name(each) in names for each in lacking):
        raise _NoSuchFaultError
    return [each for each in entries if _name(each) not in wrong] + deepcopy(lacking)


def _name(entry: Any) -> Any:
    """What a fix calls an entry of a list."""
    if not isinstance(entry, dict):
        return entry
    if "models" in entry:
        return str(sum(entry["models"].values()))
    return entry.get("id") or entry.get("name", entry)


def _split(sheet: Data, model: Data, fields: Mapping[str, Any]) -> None:
    """Make new kinds of some models of one kind, which the package arms all alike."""
    faulty, kinds = fields["faulty"], []
    others = {key for each in sheet["models"] if each != model for key in each.get("wargear", ())}
    alike = all(model.get("wargear", {}).get(key, 0) == count for key, count in faulty.items())
    if not alike or any(first in others for _, first, *_ in fields["some"]):
        raise _NoSuchFaultError
    common = {key: count for key, count in model["wargear"].items() if key not in faulty}
    for number, (counts, *items) in enumerate(fields["some"], 2):
        name = f"{model['name']} {number}"
        kinds.append(model | {"name": name, "wargear": common | dict.fromkeys(items, 1)})
        for size, count in zip(sheet["sizes"], _for_each(sheet["sizes"], counts), strict=True):
            size["models"] |= {name: count, model["name"]: size["models"][model["name"]] - count}
    for size in sheet["sizes"]:
        size["models"] = {name: count for name, count in size["models"].items() if count}
    model["wargear"] = common | dict.fromkeys(fields["rest"], 1)
    place = sheet["models"].index(model) + 1
    sheet["models"][place:place] = kinds
    sheet["options"] = [
        each for option in sheet.get("options", ()) for each in _shared(option, model, kinds)
    ]


def _for_each(sizes: list[Data], counts: int | list[int]) -> list[int]:
    counts = counts if isinstance(counts, list) else [counts] * len(sizes)
    if len(counts) != len(sizes):
        raise _NoSuchFaultError
    return counts


def _shared(option: Data, model: Data, kinds: list[Data]) -> list[Data]:
    """An option goes to the kinds that carry what it replaces; if it is limited, to the first."""
    if option.get("model") != model["name"]:
        return [option]
    replaced = option.get("replaces", {}).keys()
    takers = [kind for kind in (model, *kinds) if replaced & kind["wargear"].keys()] or [model]
    limited = "most" in option or "per_models" in option
    options = []
    for kind in takers[:1] if limited else takers:
        # The data writes "its lance or its gun" as it writes "its lance and its gun".
        others = {key for other in takers for key in other["wargear"]} - kind["wargear"].keys()
        replaces = {key: n for key, n in option.get("replaces", {}).items() if key not in others}
        options.append(option | {"model": kind["name"], "replaces": replaces})
    return options
