"""The units, weapons and wargear that do most against a target."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from oddsmith import values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue, Entry, Scope, Selection
from oddsmith.datasheets.records import EDITIONS, Datasheet
from oddsmith.errors import InputError, in_field
from oddsmith.fielding.abilities import check_switches
from oddsmith.fielding.fielded import Fielded, muster, written
from oddsmith.fielding.means import (
    Progress,
    Range,
    Terms,
    field_target,
    notes_on,
    outline,
    panel_targets,
    per_100,
)
from oddsmith.datasheets.kits import doubts
from oddsmith.fielding.judge import Entrant, Judge, Row, merit
from oddsmith.fielding.outfitting import best_loadouts
from oddsmith.fielding.panel import read_panel, read_target
from oddsmith.fielding.refits import DEFAULT, refits
from oddsmith.fielding.stances import Stance
from oddsmith.names import name_key, stem
from oddsmith.warhammer.rules.fields import Switch, Text
from oddsmith.warhammer.rules.profiles import Unit, Weapon
from oddsmith.warhammer.rules.ruleset_files import load_ruleset


class Contest(Terms):
    """Who is to be ranked, and against what."""

    against: Annotated[Unit | str | None, values.read_by(read_target)] = None
    unit: Text = Field("", alias="for")
    faction: Text = ""
    target_faction: Text = ""
    by: Annotated[str, values.one_of("wounds", "slain", "kill")] = "wounds"
    top: Annotated[int, values.whole(0, 100_000)] = 10
    legends: Switch = False
    default_wargear: Switch = False


class Lineup(NamedTuple):
    """All that a contest needs of the catalogue."""

    about: dict[str, Any]
    """The start of the answer."""
    targets: list[Fielded]
    entrants: dict[str, list[Entrant]]
    left_out: list[str]
    notes: list[str]
    unit: Fielded


def enter(asked: Contest, catalogue: Catalogue) -> Lineup:
    """Field the targets, and every unit, option or weapon to be ranked."""
    if not (asked.against or asked.unit or asked.faction):
        raise InputError("name a target (against), a unit (for) or a faction.")
    scope = lookup.read_scope(asked.faction, asked.edition, asked.source)
    if asked.unit:
        selections = [_named("for", catalogue, asked.unit, scope)]
        edition, left_out = selections[0].datasheet.edition, list[str]()
    else:
        edition = scope.edition or _edition(asked, catalogue, scope)
        selections, left_out = _candidates(asked, catalogue, scope._replace(edition=edition))
    name, targets = _targets(asked, catalogue, edition)
    armed, units = _armed(asked, catalogue, selections, left_out)
    if any(asked.switches):
        check_switches(asked.switches, [u.abilities for u in (*units, *targets) if u.abilities])
    notes = notes_on([*units[:1], *targets] if asked.unit else targets)
    notes += [line for line in notes_on(units) if line.startswith("Data:")]
    entrants = {"options" if asked.unit else "units": armed}
    if not asked.unit:
        entrants["weapons"] = _weapons(asked, [each.datasheet for each in selections])
    about = {"against": name, "for": units[0].name if asked.unit else None, "edition": edition}
    return Lineup(about, targets, entrants, left_out, list(dict.fromkeys(notes)), units[0])


def rank(asked: Contest, catalogue: Catalogue, exact: bool, progress: Progress | None) -> Row:
    """The best of each kind of entrant."""
    lineup = enter(asked, catalogue)
    compared = {key: len(each) for key, each in lineup.entrants.items()}
    judge = Judge(asked, asked.by, lineup.targets, exact)
    left_out = list(lineup.left_out)
    ranked = {key: _ranked(asked, judge, each, left_out, lambda: None) for key, each in lineup.entrants.items()}
    notes = lineup.notes
    if asked.unit:
        ranked |= best_loadouts(catalogue, lineup.unit, judge, asked.top)
        left_out += ranked.pop("left_out")
        notes += ranked.pop("notes")
        ranked["legality"] = [line for m in lineup.unit.members for line in doubts(m.sheet)]
    return lineup.about | {
        "targets": [
            outline(each) | {"ignored": each.ignored("defence")} for each in lineup.targets
        ],
        "by": asked.by,
        "damage_in": "points" if judge.priced else "percent",
        **ranked,
        "compared": compared,
        "left_out": list(dict.fromkeys(left_out)),
        "settings": asked.settings(),
        "notes": lineup.notes,
    }


def _named(field: str, catalogue: Catalogue, text: str, scope: Scope) -> Selection:
    with in_field(field):
        return lookup.select(catalogue, text, scope)


def _target(asked: Contest) -> Unit | str | None:
    """The one target asked for. A name that the panel has means the panel's."""
    if isinstance(asked.against, str):
        for target in (asked.panel or read_panel(None)).targets:
            if isinstance(target, Unit) and stem(target.name) == stem(asked.against):
                return target
    return asked.against


def _edition(asked: Contest, catalogue: Catalogue, scope: Scope) -> str:
    """The target's edition, or else the newest that has any of the attackers."""
    if isinstance(target := _target(asked), str):
        return _named("against", catalogue, target, Scope(asked.target_faction)).datasheet.edition
    editions = {entry.edition for entry in lookup.in_scope(catalogue, scope)}
    return min(editions, key=EDITIONS.index, default=EDITIONS[0])


def _targets(asked: Contest, catalogue: Catalogue, edition: str) -> tuple[str, list[Fielded]]:
    if (target := _target(asked)) is None:
        return panel_targets(asked, catalogue, edition)
    with in_field("against"):
        scope = Scope(asked.target_faction, edition)
        fielded = field_target(target, catalogue, scope, asked.switches)
    return fielded.name, [fielded]


def _candidates(
    asked: Contest, catalogue: Catalogue, scope: Scope
) -> tuple[list[Selection], list[str]]:
    """The units in scope that have a price, from each faction's first source, and the user's."""
    entries = lookup.in_scope(catalogue, scope)
    chosen: dict[tuple[str, str], Entry] = {}
    own = {name_key(e.name) for e in entries if e.source == "user" and not e.faction}
    for entry in [e for e in entries if e.source == "user"] + lookup.preferred(entries):
        key = name_key(entry.name)
        if entry.source == "user" or key not in own:
            chosen.setdefault((name_key(entry.faction), key), entry)
    keys = [entry.key for entry in chosen.values() if asked.legends or not entry.legends]
    sheets = lookup.corrected(catalogue, keys)
    priced = [sheet for sheet in sheets if sheet.models and sheet.compositions[0].points]
    counts = {
        "Legends units": len(chosen) - len(keys),
        "Units with no price or no models in the data": len(sheets) - len(priced),
    }
    lines = [f"{kind}: {count:,}" for kind, count in counts.items() if count]
    if not priced:
        raise InputError(" ".join(["there is no unit to rank.", *(f"{each}." for each in lines)]))
    return [Selection(sheet) for sheet in priced], lines


def _armed(
    asked: Contest, catalogue: Catalogue, selections: Sequence[Selection], left_out: list[str]
) -> tuple[list[Entrant], list[Fielded]]:
    """Each unit under each option that changes its attack; and the units as they come."""
    entrants, units = [], []
    for number, selection in enumerate(selections):
        (ways, skipped), sheet = refits(selection), selection.datasheet
        if asked.default_wargear:
            ways, skipped = ways[:1], []
        left_out += skipped
        for option, armed, uncapped in ways:
            unit = muster(catalogue, armed, asked.switches)
            if option == DEFAULT:
                units.append(unit)
            for melee in asked.phases:
                offence, standard = unit.offence(melee), units[-1].offence(melee)
                if offence.weapons and (option == DEFAULT or not _alike(offence, standard)):
                    about: dict[str, Any] = {"name": unit.name, "faction": sheet.faction}
                    about |= {"option": option, "uncapped": uncapped}
                    about |= {"points": unit.points, "melee": melee}
                    entrants.append(Entrant(about, unit))
    if asked.unit and not entrants:
        kind = {"both": "", "shooting": "ranged ", "melee": "melee "}[asked.phase]
        raise InputError(f"{units[0].name} has no {kind}weapons to rank.", field="for")
    return entrants, units


def _alike(one: Stance, other: Stance) -> bool:
    return (one.weapons, one.unit.effects) == (other.weapons, other.unit.effects)


def _weapons(asked: Contest, sheets: Iterable[Datasheet]) -> list[Entrant]:
    """One copy of each distinct profile, as printed: no unit's abilities help it."""
    found: dict[str, Entrant] = {}
    for sheet in sheets:
        for item in sheet.wargear:
            for profile in (each for each in item.profiles if each.melee in asked.phases):
                name = profile.name or item.name
                key = name_key(name) + repr(profile.replace(name=""))
                if key not in found:
                    found[key] = _weapon(profile.replace(name=name, count=1), sheet.edition)
                if sheet.name not in (carriers := found[key].about["carried_by"]):
                    carriers.append(sheet.name)
    return list(found.values())


def _weapon(weapon: Weapon, edition: str) -> Entrant:
    known, lines = load_ruleset(edition).sift(weapon.keywords)
    ignored = tuple(f"{weapon.name}: {line}" for line in lines)
    about = {"name": weapon.name, "melee": weapon.melee, "profile": weapon.to_data()}
    stance = Stance(Unit(), (weapon.replace(keywords=known),), ignored)
    return Entrant(about | {"carried_by": []}, written(stance, edition))


def _ranked(
    asked: Contest, judge: Judge, entrants: Sequence[Entrant], left_out: list[str], tick: Callable[[], None]
) -> list[Row]:
    """The best rows of shooting, then those of melee. What cannot be rated is `left_out`."""
    rows: dict[object, Row] = {}
    for number, entrant in enumerate(entrants):
        try:
            row = judge.row(entrant)
        except InputError as error:
            about = (entrant.about.get(key) for key in ("name", "option"))
            left_out.append(f"{', '.join(filter(None, about))} ({error})")
        else:
            key = number if asked.unit or "option" not in row else (row["name"], row["faction"], row["melee"])
            if key not in rows or merit(row) > merit(rows[key]):
                rows[key] = row
        tick()
    order = sorted(rows.values(), key=merit, reverse=True)
    if asked.unit and asked.top:
        order = _without_repeats(order)
    return [
        row | {"rank": rank}
        for melee in asked.phases
        for rank, row in enumerate((row for row in order if row["melee"] == melee), 1)
        if rank <= (asked.top or rank) or (asked.unit and row["option"] == DEFAULT)
    ]


def _without_repeats(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of options that cost the same and make the same attacks, the one that changes least."""
    plainest: dict[object, dict[str, Any]] = {}
    for row in sorted(rows, key=lambda row: (row["option"] != DEFAULT, len(row["option"]))):
        used = tuple(frozenset(cell["weapons"]) for cell in row["cells"])
        plainest.setdefault((row["melee"], row["points"], merit(row), used), row)
    return [row for row in rows if any(row is each for each in plainest.values())]


