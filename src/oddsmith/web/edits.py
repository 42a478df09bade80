"""What a player typed over a unit's numbers on the 40k page.

An edit names a weapon or a kind of model, never a place in a list, so it outlives a change of
size, wargear, leaders or losses. A field set to null is blank.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import Field

from oddsmith import reading, values
from oddsmith.datasheets.catalogue import Selection
from oddsmith.datasheets.states import Patch
from oddsmith.errors import InputError, in_field
from oddsmith.fielding.equip import equip
from oddsmith.values import Value
from oddsmith.warhammer.rules.fields import Extra
from oddsmith.warhammer.rules.loadout import Entries
from oddsmith.warhammer.rules.profiles import OneOf, Unit, Weapon, read_weapons
from oddsmith.warhammer.rules.ruleset import Ruleset

Fields = dict[str, Any]
_MOST_COPIES = 5000


class Added(Value):
    """Whole weapons and groups that are on no datasheet."""

    groups: tuple[Extra, ...] = ()
    shooting: tuple[Extra, ...] = ()
    fighting: tuple[Extra, ...] = ()


class Edits(Value):
    """Changed fields: the unit's, and those of groups and weapons by their `Owner`'s keys."""

    unit: Extra = Field(default_factory=dict)
    groups: dict[str, Extra] = Field(default_factory=dict)
    shooting: dict[str, Extra] = Field(default_factory=dict)
    fighting: dict[str, Extra] = Field(default_factory=dict)
    added: Added = Field(default_factory=Added)


class Owner(NamedTuple):
    """The names that a group's edits, and its weapons' edits, are kept under."""

    kind: str
    """The first kind of model on its datasheet that has its profile."""
    prefix: str
    """What goes before the name of a weapon. Only a leader has one."""


def owner(selection: Selection, group: str) -> Owner | None:
    """Whose a group is. It is named after a kind of model, with a number if several are."""
    for name in (group, re.sub(r" \d+$", "", group)):
        for member in (selection, *selection.leaders):
            models = member.datasheet.models
            profiles = {m.name: (m.toughness, m.wounds, m.save, m.invuln) for m in models}
            if name in profiles:
                kind = next(other for other, own in profiles.items() if own == profiles[name])
                return Owner(kind, "" if member is selection else f"{member.datasheet.name}: ")
    return None


def plain(unit: Unit) -> Fields:
    """A unit as data, in which the rank and file follow any change to the unit's Toughness."""
    data = unit.to_data()
    for group in data["groups"]:
        if group.get("toughness") == unit.toughness and not group.get("character"):
            del group["toughness"]
    return data


def _laid_over(fields: Mapping[str, Any], changes: Mapping[str, Any]) -> Fields:
    return {name: value for name, value in {**fields, **changes}.items() if value is not None}


def edited_unit(unit: Unit, edits: Edits, selection: Selection) -> Fields:
    """A datasheet's unit with the edits."""
    data, groups = plain(unit), []
    for group in data["groups"]:
        whose = owner(selection, group["name"])
        groups.append(_laid_over(group, edits.groups.get(whose.kind, {}) if whose else {}))
    return _laid_over(data, edits.unit) | {"groups": [*groups, *edits.added.groups]}


def wound_patches(edits: Edits, selection: Selection) -> list[Patch]:
    """Edited Wounds, which must be known before a model's wounds left can be counted."""
    members = map(equip, (selection, *selection.leaders))
    patches = []
    for kind in dict.fromkeys(figure.model.name for each in members for figure in each.figures):
        whose = owner(selection, kind)
        if whose and (wounds := edits.groups.get(whose.kind, {}).get("wounds")):
            with suppress(InputError):  # `edited_unit` has it refused at its field
                patches.append(Patch.read({"model": kind, "wounds": wounds}))
    return patches


def edited_weapons(
    weapons: Entries, edits: Edits, phase: str, selection: Selection, ruleset: Ruleset
) -> Entries:
    """A datasheet's weapons with the edits. `at_most` is shared by all the lines of a weapon."""
    changes: dict[str, Fields] = getattr(edits, phase)
    left: dict[str, int] = {}

    def edit(weapon: Fields) -> Fields:
        if any(weapon is own for own in added):
            return weapon
        whose = owner(selection, weapon.get("bearer", ""))
        key = (whose.prefix if whose else "") + weapon["name"]
        changed = _laid_over(weapon, changes.get(key, {}))
        if (most := changed.pop("at_most", None)) is not None:
            with in_field("at_most"):
                left.setdefault(key, reading.whole(most, 0, _MOST_COPIES))
            changed["count"] = min(weapon.get("count", 1), left[key])
            left[key] -= changed["count"]
        return changed

    added = getattr(edits.added, phase)
    return in_use([*values.to_data(weapons), *added], ruleset, edit).weapons


class _InUse(NamedTuple):
    weapons: Entries
    fixed: bool
    """Whether the player marked one of them as the `only` one of its choice."""


def in_use(entries: object, ruleset: Ruleset, edit: Callable[[Fields], Fields] = dict) -> _InUse:
    """Weapons without those that are `unused`, and with each choice that has an `only` made.

    All are read where the page shows them, so that an error's path leads to its field.
    """
    if not isinstance(entries, list | tuple):
        return _InUse(read_weapons(entries), False)
    kept: list[Weapon | OneOf] = []
    fixed = False
    for index, entry in enumerate(entries):
        with in_field(f"[{index}]"):
            is_choice = isinstance(entry, dict) and isinstance(entry.get("one_of"), list)
            found = (_choice if is_choice else _weapon)(entry, ruleset, edit)
        kept += found.weapons
        fixed |= found.fixed
    return _InUse(tuple(kept), fixed)


def _choice(entry: Fields, ruleset: Ruleset, edit: Callable[[Fields], Fields]) -> _InUse:
    options = []
    for place, option in enumerate(entry["one_of"]):
        with in_field(f"one_of[{place}]"):
            options.append(in_use(option, ruleset, edit))
    fixed = any(option.fixed for option in options)
    left = [option.weapons for option in options if option.weapons and option.fixed == fixed]
    return _InUse((OneOf.read({"one_of": left}),) if len(left) > 1 else sum(left, ()), fixed)


def _weapon(entry: Any, ruleset: Ruleset, edit: Callable[[Fields], Fields]) -> _InUse:
    fields = dict(edit(entry)) if isinstance(entry, dict) else entry
    only, unused = (isinstance(fields, dict) and fields.pop(f, False) for f in ("only", "unused"))
    if unused:
        return _InUse((), False)
    weapon = Weapon.read(fields)
    with in_field("keywords"):
        for keyword in weapon.keywords:
            ruleset.keyword(keyword)
    return _InUse((weapon,), bool(only))
