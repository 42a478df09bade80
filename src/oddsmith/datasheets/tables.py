"""The store's tables, and the rows that a record makes in them.

`record` columns hold the records themselves, which is all that oddsmith reads back. The other
columns and tables spread them out for a user's SQL.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from oddsmith.datasheets.records import Ability, Datasheet, Origin
from oddsmith.errors import InputError
from oddsmith.names import name_key
from oddsmith.values import Value
from oddsmith.warhammer.rules.ruleset_files import load_ruleset

FORMAT = 1
Rows = defaultdict[str, list[dict[str, Any]]]

_COLUMNS = {
    "sources": "source, edition, version, credit, stamp",
    "units": (
        "unit_key, name, faction, edition, source, legends BOOLEAN, models INTEGER, points DOUBLE, "
        "keywords VARCHAR[], guesses VARCHAR[], incomplete VARCHAR[], record"
    ),
    "model_groups": (
        "unit_key, name, count INTEGER, toughness INTEGER, wounds INTEGER, save INTEGER, "
        "invuln INTEGER, keywords VARCHAR[]"
    ),
    "weapons": (
        "unit_key, weapon_key, weapon, name, melee BOOLEAN, range DOUBLE, attacks, "
        "mean_attacks DOUBLE, skill INTEGER, strength DOUBLE, strength_dice, ap INTEGER, damage, "
        "mean_damage DOUBLE, keywords VARCHAR[], default_count INTEGER"
    ),
    "weapon_keywords": "unit_key, weapon_key, text, keyword, value, subject, condition",
    "abilities": (
        "unit_key, name, kind, faction, detachment, edition, source, text, rules INTEGER, "
        "conditional BOOLEAN, not_modelled, faction_key, record"
    ),
    "points": "unit_key, models INTEGER, points DOUBLE",
    "leaders": "unit_key, leads",
    "corrections": "key, name, record",
}
TABLES = {
    table: {
        name: kind or "VARCHAR"
        for name, _, kind in (column.partition(" ") for column in columns.split(", "))
    }
    for table, columns in _COLUMNS.items()
}
"""Each table's columns and their types."""
OF_A_UNIT = tuple(table for table, columns in TABLES.items() if "unit_key" in columns)
BASIS = """
WITH shared AS (
    SELECT source, edition, md5(string_agg(record, '' ORDER BY record)) AS rules
    FROM abilities WHERE unit_key IS NULL AND detachment IS NULL GROUP BY ALL
), fixes AS (
    SELECT u.unit_key, string_agg(c.record, '' ORDER BY c.key) AS changes
    FROM units u JOIN corrections c
    ON contains(u.unit_key, replace(split_part(c.key, '/', 4), ' ', '-')) GROUP BY ALL
)
SELECT u.unit_key, md5(concat(
    u.record, fixes.changes, own.rules, users.rules, (SELECT max(stamp) FROM sources)
)) AS basis
FROM units u
LEFT JOIN fixes ON fixes.unit_key = u.unit_key
LEFT JOIN shared own ON own.source = u.source AND own.edition = u.edition
LEFT JOIN shared users ON users.source = 'user' AND users.edition = u.edition
"""
"""For each datasheet, a digest of all that its weapons and defence are made from. A sweep's rows
show for as long as the basis that they were listed under is current."""


def schema() -> Iterator[str]:
    """The statements that make an empty store."""
    yield f"CREATE TABLE oddsmith AS SELECT {FORMAT} AS format"
    for table, columns in TABLES.items():
        listed = ", ".join(f'"{name}" {kind}' for name, kind in columns.items())
        yield f"CREATE TABLE {table} ({listed})"


def record(value: Value) -> str:
    """A value as a `record` column holds it."""
    return as_json(value.to_data())


def as_json(data: object) -> str:
    """Plain data as JSON. pydantic's writer is several times as fast as Python's."""
    try:
        return to_json(data).decode()
    except PydanticSerializationError:
        raise InputError("some text holds half of a Unicode character. Retype it.") from None


def add_ability(rows: Rows, ability: Ability, origin: Origin, sheet: Datasheet | None) -> None:
    """Add the row of a datasheet's ability, or of one that is on no datasheet."""
    faction = sheet.faction if sheet else ability.faction
    row = {name: getattr(ability, name) for name in ("name", "kind", "text")}
    row |= {name: getattr(ability, name) or None for name in ("detachment", "not_modelled")}
    row |= {"unit_key": sheet and sheet.key, "faction": faction, "faction_key": name_key(faction)}
    row |= {"edition": origin.edition, "source": origin.source, "rules": len(ability.rules)}
    row["conditional"] = any(rule.condition or rule.option for rule in ability.rules)
    rows["abilities"].append(row | {"record": None if sheet else record(ability)})


def add_datasheet(rows: Rows, sheet: Datasheet, origin: Origin, text: str) -> None:
    """Add a datasheet's rows to every table. `text` is its record."""
    key, size = {"unit_key": sheet.key}, sheet.compositions[0]
    fields = ("name", "faction", "edition", "source", "legends", "guesses", "incomplete")
    rows["units"].append(
        key
        | {field: getattr(sheet, field) for field in fields}
        | {"models": size.total, "points": size.points, "record": text}
        | {"keywords": sheet.keywords + sheet.faction_keywords}
    )
    line = ("name", "toughness", "wounds", "save", "invuln", "keywords")
    rows["model_groups"] += [
        key | {f: getattr(model, f) for f in line} | {"count": size.models.get(model.name, 0)}
        for model in sheet.models
    ]
    rows["points"] += [key | {"models": s.total, "points": s.points} for s in sheet.sizes]
    rows["leaders"] += [key | {"leads": name} for name in sheet.leads]
    for ability in sheet.abilities:
        add_ability(rows, ability, origin, sheet)
    profiles = [(item, profile) for item in sheet.wargear for profile in item.profiles]
    for index, (item, profile) in enumerate(profiles, 1):
        keys = key | {"weapon_key": f"{key['unit_key']}#{index}"}
        count = sum(m.wargear.get(item.key, 0) * size.models.get(m.name, 0) for m in sheet.models)
        strength, attacks, damage = map(str, (profile.strength, profile.attacks, profile.damage))
        rows["weapons"].append(
            keys
            | {f: getattr(profile, f) for f in ("melee", "range", "skill", "ap", "keywords")}
            | {"weapon": item.name, "name": profile.name or item.name, "default_count": count}
            | {"attacks": attacks, "mean_attacks": profile.attacks.mean}
            | {"damage": damage, "mean_damage": profile.damage.mean}
            | {"strength": profile.strength.mean}
            | {"strength_dice": None if re.fullmatch(r"\d+", strength) else strength}
        )
        rows["weapon_keywords"] += [keys | _keyword(k, sheet.edition) for k in profile.keywords]


@lru_cache(maxsize=2048)
def _keyword(text: str, edition: str) -> dict[str, Any]:
    try:
        keyword = load_ruleset(edition).keyword(text)
    except InputError:
        return {"text": text}
    return {
        "text": text,
        "keyword": keyword.name,
        "value": None if keyword.value is None else str(keyword.value),
        "subject": keyword.subject or None,
        "condition": keyword.condition or None,
    }
