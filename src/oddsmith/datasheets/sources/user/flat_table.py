"""The user's units as one flat table, with a row for each model, weapon or ability."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from oddsmith import files, reading
from oddsmith.datasheets.records import Model, Size
from oddsmith.datasheets.sources.user.sheets import Row
from oddsmith.datasheets.statlines import split_mode
from oddsmith.errors import InputError, blaming, shown
from oddsmith.names import name_key, nearest, suggest, tidy
from oddsmith.warhammer.rules.profiles import Weapon

Data = dict[str, Any]

# Each column, and the field that it fills in a unit, a model, a weapon or an ability.
_UNIT = {"unit": "name"} | {
    name: name for name in ("faction", "edition", "keywords", "points", "fnp")
}
_MODEL = {"model": "name", "carries": "wargear"} | {
    name: name for name in ("count", "toughness", "wounds", "save", "invuln")
}
_WEAPON = {"weapon": "name", "copies": "count", "weapon keywords": "keywords"} | {
    name: name for name in ("range", "melee", "attacks", "skill", "strength", "ap", "damage")
}
_ABILITY = {"ability": "name", "text": "text"}
COLUMNS = (
    *("unit", "faction", "edition", "points", "keywords", "fnp"),
    *("model", "count", "toughness", "save", "wounds", "invuln", "carries"),
    *("weapon", "copies", "range", "melee", "attacks", "skill", "strength", "ap", "damage"),
    *("weapon keywords", "ability", "text", "correction", "more", "notes"),
)
_OTHER_NAMES = {
    "unit": "name, unit name, datasheet",
    "points": "pts, cost",
    "keywords": "unit keywords",
    "fnp": "feel no pain",
    "model": "model name",
    "count": "models",
    "toughness": "t",
    "save": "sv, armour",
    "wounds": "w",
    "invuln": "inv, insv, invulnerable save",
    "weapon": "weapon name",
    "attacks": "a",
    "skill": "bs, ws, bs ws, ws bs",
    "strength": "s",
    "damage": "d",
    "notes": "note, comment, comments, m, move, ld, leadership, oc",
}
_HEADINGS = {name: name for name in COLUMNS} | {
    other: name for name, others in _OTHER_NAMES.items() for other in others.split(", ")
}


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row names the columns."""
    known = {_HEADINGS.get(name_key(cell)) for cell in cells} - {None}
    return "unit" in known and len(known) > 2


def unread_columns(rows: Sequence[Row]) -> list[str]:
    """The headings that mean nothing here."""
    headings = {heading: None for row in rows for heading, _ in row.cells}
    return [each for each in headings if _HEADINGS.get(name_key(each), "notes") == "notes"]


def _by_column(row: Row) -> dict[str, str]:
    cells: dict[str, str] = {}
    for heading, value in row.cells:
        column = _HEADINGS.get(name_key(heading))
        if not heading:
            raise InputError(f"{shown(value)} is in a column with no heading. Is a quote missing?")
        if column is None:
            if nearest(heading, COLUMNS):
                hint = f"{suggest(heading, COLUMNS)} If not, use `notes`."
                raise InputError(f"there is no column {shown(heading)}. {hint}")
            continue
        other_skill = column == "skill" and column in cells and reading.is_blank(value)
        if column != "notes" and not other_skill:
            if not reading.is_blank(cells.get(column)) and cells[column] != value:
                raise InputError(f"two columns give {column}, as {cells[column]!r} and {value!r}.")
            cells[column] = value
    # No price has three decimals, so "1.200" is as much a thousand as "1,200" is.
    if re.fullmatch(r"[1-9]\d?[,.' ]\d{3}", tidy(cells.get("points", ""))):
        cells["points"] = re.sub(r"\D", "", cells["points"])
    return cells


def _respell(cells: dict[str, str], spellings: dict[tuple[str, ...], str], *place: str) -> None:
    """Write a name as it was first written, so that "STALKER" is no second kind of model."""
    if key := name_key(cells.get(place[0], "")):
        cells[place[0]] = spellings.setdefault((*place, key), cells[place[0]])


def _fields(cells: dict[str, str], columns: dict[str, str]) -> Data:
    return {field: cells[column] for column, field in columns.items() if column in cells}


def _carried(text: str) -> dict[str, int]:
    items = (re.fullmatch(r"(?:(\d{1,3}) ?[x×] )?(.+)", item.strip()) for item in text.split(";"))
    return {m[2]: int(m[1] or 1) for m in items if m and not reading.is_blank(m[2])}


def _merge(entry: Data, fields: Data) -> None:
    for field, value in fields.items():
        if isinstance(value, list) and isinstance(entry.get(field), list):
            entry[field] += value
        elif entry.setdefault(field, value) != value:
            raise InputError(f"{field} is {shown(value)} here but {shown(entry[field])} above.")


def to_document(rows: Sequence[Row]) -> Data:
    """The table as a TOML file would hold it. A blank `unit` continues the one above."""
    entries: dict[tuple[str, ...], Data] = {}
    key: tuple[str, ...] | None = None
    shared = []
    spellings: dict[tuple[str, ...], str] = {}
    for row in rows:
        with blaming(row.place):
            cells = _by_column(row)
            more = files.parse(cells.pop("more", "{}"), "json")
            if not isinstance(more, dict):
                raise InputError(f"more: {shown(more)} is not a JSON table.")
            if "unit" not in cells and "ability" in cells and "edition" in more:
                shared.append(_fields(cells, _ABILITY) | more)
                continue
            if "unit" in cells:
                place = cells.get("faction", ""), cells.get("edition", "")
                _respell(cells, spellings, "unit", *place)
                kind = "corrections" if reading.yes_or_no(cells.get("correction")) else "units"
                origin = (str(more.get(field, "")) for field in ("id", "source"))
                named = (kind, cells["unit"], *place, *origin)
                # The same name continues a unit, unless the row gives a faction or edition too.
                if key is None or named[:2] != key[:2] or any(named[2:]):
                    key = named
            if key is None and cells:
                raise InputError("the row names no unit.")
            if key is not None:
                _respell(cells, spellings, "model", *key)
                _add_row(entries.setdefault(key, {}), cells, more, key[0] == "units")
    document: Data = {"units": [], "corrections": [], "abilities": shared}
    for (kind, *_), entry in entries.items():
        document[kind].append(entry)
    return document


def blank_cells(document: Data) -> Iterator[str]:
    """What was assumed for the weapons whose rows leave a characteristic out."""
    for unit in document["units"]:
        for weapon in unit.get("weapons", ()):
            for field, label, assumed in (("ap", "AP", 0), ("damage", "Damage", 1)):
                if field not in weapon:
                    whose = f"{unit['name']}: {weapon.get('name')}"
                    yield f"{whose} has no {label}, so it was taken as {assumed}"


def _add_row(entry: Data, cells: dict[str, str], more: Data, whole: bool) -> None:
    """`more` belongs to the row's ability, or else its weapon, or else its model, or its unit."""
    unit, model, weapon, ability = (_fields(cells, c) for c in (_UNIT, _MODEL, _WEAPON, _ABILITY))
    if "points" in unit:
        Size.read({"models": {}, "points": unit["points"]})
    (ability or weapon or model or unit).update(more)
    for field in unit.keys() & {"models", "weapons", "wargear", "abilities"}:
        if not isinstance(unit[field], list) or not all(isinstance(t, dict) for t in unit[field]):
            raise InputError(f"more.{field}: {shown(unit[field])} is not a list of tables.")
    _merge(entry, unit)
    if "carries" in cells:
        model["wargear"] = _carried(cells["carries"])
    if model:
        model = {"name": entry["name"]} | model if whole else model
        models = entry.setdefault("models", [])
        known = next((each for each in models if each.get("name") == model.get("name")), None)
        if known is None:
            models.append(known := {})
        _merge(known, model)
        if whole and known.keys() >= {"toughness", "wounds", "save"}:
            Model.read({field: value for field, value in known.items() if field != "count"})
    if weapon:
        _add_weapon(entry, weapon, model.get("name", ""), whole)
    if ability:
        entry.setdefault("abilities", []).append(ability)


def with_melee(weapon: Data) -> Data:
    """A weapon's fields, where a range of "Melee" means what it does on a datasheet."""
    melee = name_key(str(weapon.get("range"))) == "melee"
    return weapon | {"range": None, "melee": True} if melee else weapon


def _add_weapon(entry: Data, weapon: Data, bearer: str, whole: bool) -> None:
    item = weapon.pop("of", None)
    weapon = with_melee(weapon)
    if whole:
        Weapon.read(weapon)
    if not isinstance(item, dict):
        entry.setdefault("weapons", []).append(weapon | ({"bearer": bearer} if whole else {}))
        return
    items = entry.setdefault("wargear", [])
    if not items or {**items[-1], "profiles": []} != {**item, "profiles": []}:
        items.append(item | {"profiles": []})
    items[-1]["profiles"].append(weapon)


def _row(data: Data, columns: dict[str, str]) -> Data:
    """The fields that have a column go there, and the rest into `more`."""
    more, row = dict(data), {}
    for column, field in columns.items():
        value = more.get(field)
        if isinstance(value, list) and not re.search("[,;]", "".join(value)):
            value = ", ".join(value)
        if isinstance(value, str | int | float) and value != "":
            row[column] = int(value) if isinstance(value, float) and value.is_integer() else value
            del more[field]
    return row | ({"more": json.dumps(more, ensure_ascii=False)} if more else {})


def _unit_rows(data: Data) -> Iterator[Data]:
    unit = dict(data)
    models, sizes, wargear, options, abilities = (
        unit.pop(field, []) for field in ("models", "sizes", "wargear", "options", "abilities")
    )
    first = sizes[0] if sizes else {}
    yield _row(unit | {field: first[field] for field in first.keys() & {"points"}}, _UNIT)
    for model in models:
        carried = model.get("wargear", {})
        text = "; ".join(key if n == 1 else f"{n} x {key}" for key, n in carried.items()) or "none"
        model = model | ({"wargear": text} if _carried(text) == carried else {})
        count = {"count": first["models"].get(model["name"], 0)} if first else {}
        yield _row(model | count, _MODEL)
    plain = all(_is_plain(item) for item in wargear if "profiles" in item)
    for item in wargear:
        about = {field: value for field, value in item.items() if field != "profiles"}
        for weapon in item.get("profiles", ()):
            weapon = {"skill": "N/A", "ap": 0, "damage": 1} | weapon
            weapon |= {} if plain else {"of": about}
            if weapon.get("melee") and "range" not in weapon:
                weapon = {f: v for f, v in weapon.items() if f != "melee"} | {"range": "Melee"}
            yield _row(weapon, _WEAPON)
        if not item.get("profiles"):
            yield _row({"wargear": [item]}, {})
    yield from (_row(ability, _ABILITY) for ability in abilities)
    yield from (_row({"sizes": [size]}, {}) for size in sizes[1:])
    yield from (_row({"options": [option]}, {}) for option in options)


def _is_plain(item: Data) -> bool:
    """Whether its profiles' names say all that there is to say about an item."""
    names = [(weapon.get("name", ""), weapon.get("melee")) for weapon in item.get("profiles", ())]
    bare = item.keys() == {"name", "profiles"} and len(set(names)) == len(names)
    return bare and all(split_mode(name)[0] == item["name"] for name, _ in names)


def from_document(document: Data) -> list[Sequence[object]]:
    """A header, and rows that `to_document` turns back into the same units."""
    rows = [row for unit in document["units"] for row in _unit_rows(unit)]
    rows += [_row(fix, _UNIT) | {"correction": "yes"} for fix in document["corrections"]]
    rows += [_row(ability, _ABILITY) for ability in document["abilities"]]
    used = [c for c in COLUMNS if c in ("unit", "model", "weapon") or any(c in row for row in rows)]
    return [used, *([row.get(column) for column in used] for row in rows)]
