"""Where two sources disagree about one unit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from oddsmith.datasheets.lookup import family
from oddsmith.datasheets.records import SOURCES, Datasheet, Model
from oddsmith.errors import InputError
from oddsmith.names import stem
from oddsmith.warhammer.rules.profiles import Weapon
from oddsmith.warhammer.rules.ruleset_files import load_ruleset


def disagreements(sheets: Sequence[Datasheet], source: str = "") -> dict[str, Any]:
    """The facts compared for each pair of sources, one of them `source`, and those that differ."""
    totals: dict[tuple[str, ...], dict[str, Any]] = {}
    differences = []
    for one, other in pairs(sheets):
        place = {"edition": one.edition, "sources": [one.source, other.source]}
        if source not in ("", one.source, other.source):
            continue
        counts = {kind: {"compared": 0, "agree": 0} for kind in ("models", "points", "weapons")}
        total = totals.setdefault((one.edition, one.source, other.source), place | counts)
        total["units"] = total.get("units", 0) + 1
        for kind, about, first, second in facts(one, other):
            total[kind]["compared"] += 1
            total[kind]["agree"] += first == second
            if first != second:
                unit = {"unit": one.name, "faction": one.faction, "about": about}
                differences.append(unit | place | {"values": [first, second]})
    return {"agreement": list(totals.values()), "differences": differences}


def pairs(sheets: Sequence[Datasheet]) -> Iterator[tuple[Datasheet, Datasheet]]:
    """Datasheets of one unit in one edition, from different sources."""
    namesakes = defaultdict[tuple[str, str], list[Datasheet]](list)
    for sheet in sorted(sheets, key=lambda sheet: SOURCES.index(sheet.source)):
        if sheet.models:
            namesakes[sheet.edition, stem(sheet.name)].append(sheet)
    for found in namesakes.values():
        sources = [sheet.source for sheet in found]
        for one, other in combinations(found, 2):
            unique = sources.count(one.source) == sources.count(other.source) == 1
            if one.source != other.source and (
                unique or family(one.faction) == family(other.faction)
            ):
                yield one, other


def facts(one: Datasheet, other: Datasheet) -> Iterator[tuple[str, str, str, str]]:
    """Each thing that both state: its kind, what it is about, and the two statements."""
    yield "models", "profiles", _profiles(one), _profiles(other)
    ours, theirs = (
        {size.total: size.points for size in sheet.sizes if size.points} for sheet in (one, other)
    )
    for total in sorted(ours.keys() & theirs.keys()):
        yield "points", f"points for {total}", f"{ours[total]:g}", f"{theirs[total]:g}"
    first, second = _weapons(one), _weapons(other)
    for key in sorted(first.keys() & second.keys()):
        (name, lines), (_, others) = first[key], second[key]
        yield "weapons", name, " / ".join(sorted(lines)), " / ".join(sorted(others))


def _profiles(sheet: Datasheet) -> str:
    return " / ".join(sorted(set(map(model_line, sheet.models))))


def model_line(model: Model) -> str:
    """A model's defences, such as "T4 W2 Sv3+ 5++"."""
    invuln = f" {model.invuln}++" if model.invuln else ""
    return f"T{model.toughness} W{model.wounds} Sv{model.save}+{invuln}"


def _weapons(sheet: Datasheet) -> dict[tuple[str, bool], tuple[str, set[str]]]:
    found: dict[tuple[str, bool], tuple[str, set[str]]] = {}
    for item in sheet.wargear:
        for profile in item.profiles:
            name = profile.name or item.name
            lines = found.setdefault((stem(name), profile.melee), (name, set()))[1]
            lines.add(weapon_line(profile, sheet.edition))
    return found


def weapon_line(weapon: Weapon, edition: str) -> str:
    """A weapon's numbers and keywords, spelt alike for every source."""
    keywords = []
    for text in weapon.keywords:
        try:
            keywords.append(str(load_ruleset(edition).keyword(text)))
        except InputError:
            keywords.append(text.title())
    skill = f"{weapon.skill}+" if weapon.skill else "auto"
    line = f"A{weapon.attacks} {skill} S{weapon.strength} AP{weapon.ap} D{weapon.damage}"
    return line + (f" [{', '.join(sorted(keywords))}]" if keywords else "")
