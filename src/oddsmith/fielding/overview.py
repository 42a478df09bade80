"""All that a player may want to know of one fielded unit."""

from typing import Any

from oddsmith.fielding import accounts
from oddsmith.fielding.abilities import check_switches
from oddsmith.fielding.fielded import Fielded, lines
from oddsmith.fielding.stances import Builder
from oddsmith.fielding.switches import Switches


def overview(unit: Fielded, switches: Switches) -> dict[str, Any]:
    """Its defence, its weapons carried and not, its sizes, and the state of each of its rules."""
    sheet, abilities, sides = unit.members[0].sheet, unit.abilities, ("attack", "defence")
    assert abilities
    check_switches(switches, [abilities])
    carried = {key for figure in abilities.everyone for key in figure.carries}
    return {
        **{field: getattr(sheet, field) for field in ("name", "faction", "edition", "source")},
        "points": unit.points,
        "target": unit.defence(None).unit,
        "weapons": Builder(abilities, None).carried(),
        "shooting": Builder(abilities, False).self_contained(),
        "fighting": Builder(abilities, True).self_contained(),
        "other_weapons": [
            profile.replace(name=profile.name or item.name)
            for member in unit.members
            for item in member.sheet.wargear
            if item.key not in carried
            for profile in item.profiles
        ],
        "sizes": [{"models": size.total, "points": size.points} for size in sheet.compositions],
        "leads": sheet.leads,
        "applied": [line for side in sides for line in accounts.switched_on(abilities, side, None)],
        "available": [line for side in sides for line in accounts.available(abilities, side, None)],
        "detachments": sorted(abilities.detachments),
        "ignored": lines(*unit.ignored("attack"), *unit.ignored("defence")),
        "unchecked": [line for side in sides for line in accounts.unchecked(abilities, side, None)],
        "incomplete": sheet.incomplete,
        "notes": lines(*unit.notes),
    }
