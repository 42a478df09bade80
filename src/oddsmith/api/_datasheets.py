"""Browsing datasheets."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from oddsmith import values
from oddsmith.api._matchup import Names, catalogue_or_store, given
from oddsmith.datasheets import compare, lookup
from oddsmith.datasheets.catalogue import Catalogue, Scope
from oddsmith.errors import InputError
from oddsmith.fielding.muster import muster
from oddsmith.fielding.switches import Switches, check_switches
from oddsmith.values import Value
from oddsmith.warhammer.rules.fields import Text


class _Browse(Value):
    name: Text = ""
    faction: Text = ""
    edition: Text = ""
    source: Text = ""

    @property
    def scope(self) -> Scope:
        return lookup.read_scope(self.faction, self.edition, self.source)


class _Show(_Browse):
    name: Text
    switched_on: Names = Field((), alias="with")
    without: Names = ()


def datasheet(request: Mapping[str, Any], catalogue: Catalogue | None = None) -> dict[str, Any]:
    """One unit: its `target` for a scenario, its `points` and its default `weapons`.

    `name` may give a size and leaders, as in `matchup`. The other keys are `faction`,
    `edition`, `source`, `with` and `without`. `weapons` holds every profile that is carried;
    `shooting` and `fighting` hold them as a scenario does, with the choices among them.
    """
    asked = _Show.read(given(request))
    switches = Switches(asked.switched_on, asked.without)
    with catalogue_or_store(catalogue) as found, found.at_once():
        unit = muster(found, lookup.select(found, asked.name, asked.scope), switches)
        check_switches(switches, [unit.abilities])
        notes = unit.notes()
    sheet, abilities, sides = unit.parts[0].sheet, unit.abilities, ("attack", "defence")
    carried = {key for part in unit.parts for figure in part.figures for key in figure.carries}
    answer = {
        **{field: getattr(sheet, field) for field in ("name", "faction", "edition", "source")},
        "points": unit.points,
        "target": unit.target(),
        "weapons": unit.carried(),
        "shooting": unit.weapons(False, striking_back=True),
        "fighting": unit.weapons(True, striking_back=True),
        "other_weapons": [
            profile.replace(name=profile.name or item.name)
            for part in unit.parts
            for item in part.sheet.wargear
            if item.key not in carried
            for profile in item.profiles
        ],
        "sizes": [{"models": size.total, "points": size.points} for size in sheet.compositions],
        "leads": sheet.leads,
        "applied": [line for side in sides for line in abilities.switched_on(side, None)],
        "available": [line for side in sides for line in abilities.available(side, None)],
        "detachments": sorted(abilities.detachments),
        "ignored": list(dict.fromkeys(line for side in sides for line in unit.ignored(side))),
        "incomplete": sheet.incomplete,
        "notes": list(dict.fromkeys(notes)),
    }
    data: dict[str, Any] = values.to_data(answer)
    return data


def datasheets(request: Mapping[str, Any], catalogue: Catalogue | None = None) -> dict[str, Any]:
    """The `units` of a `faction`, `edition` and `source`, or those most like a `name`."""
    asked = _Browse.read(given(request))
    with catalogue_or_store(catalogue) as found:
        entries = lookup.in_scope(found, asked.scope)
        sources = [dict(origin) for origin in found.origins()]
    entries = lookup.matches(asked.name, entries) if asked.name else entries
    return {"units": [entry._asdict() for entry in entries], "sources": sources}


def disagreements(request: Mapping[str, Any], catalogue: Catalogue | None = None) -> dict[str, Any]:
    """Where sources of one edition differ, for the units of a `name`, `faction` or `edition`.

    `agreement` counts, for each pair of sources, the facts compared and those that agree.
    """
    asked = _Browse.read(given(request))
    with catalogue_or_store(catalogue) as found:
        entries = lookup.in_scope(found, asked.scope._replace(source=""))
        entries = lookup.matches(asked.name, entries) if asked.name else entries
        if asked.name and not entries:
            raise InputError(f"no datasheet is named like {asked.name!r}.", field="name")
        sheets = lookup.corrected(found, [entry.key for entry in entries])
    totals: dict[tuple[str, ...], dict[str, Any]] = {}
    differences = []
    for one, other in compare.pairs(sheets):
        place = {"edition": one.edition, "sources": [one.source, other.source]}
        if asked.scope.source not in ("", one.source, other.source):
            continue
        counts = {kind: {"compared": 0, "agree": 0} for kind in ("models", "points", "weapons")}
        total = totals.setdefault((one.edition, one.source, other.source), place | counts)
        total["units"] = total.get("units", 0) + 1
        for fact in compare.facts(one, other):
            total[fact.kind]["compared"] += 1
            total[fact.kind]["agree"] += fact.first == fact.second
            if fact.first != fact.second:
                unit = {"unit": one.name, "faction": one.faction, "about": fact.about}
                differences.append(unit | place | {"values": [fact.first, fact.second]})
    return {"agreement": list(totals.values()), "differences": differences}
