"""Laying a user's changes over a datasheet's plain data."""

from collections.abc import Mapping
from typing import Any

from oddsmith import reading, values
from oddsmith.errors import InputError
from oddsmith.names import name_key


def overlaid(base: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The data with the changes made, as `Correction.changes` describes."""
    result = dict(base)
    for field, change in changes.items():
        by_name = field in {"models", "wargear", "profiles", "abilities"}
        if by_name and isinstance(change, list) and all(isinstance(c, dict) for c in change):
            change = _overlaid_by_name(base.get(field, []), change)
        result[field] = change
    return result


def _overlaid_by_name(entries: list[Any], changes: list[dict[str, Any]]) -> list[Any]:
    for change in map(values.by_field, changes):
        name = name_key(values.text(change.get("name")))
        fields = {field: v for field, v in change.items() if field not in {"name", "remove"}}
        named = [e for e in entries if name in ("", name_key(e.get("name", "")))]
        if reading.yes_or_no(change.get("remove")):
            if not named:
                raise InputError(f"there is no {change.get('name')!r} to remove.")
            entries = [entry for entry in entries if entry not in named]
        elif named:
            entries = [overlaid(e, fields) if e in named else e for e in entries]
        else:
            entries = [*entries, change]
    return entries
