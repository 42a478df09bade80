"""An army's units as attackers and targets."""

import re
from typing import NamedTuple

from oddsmith.datasheets.catalogue import Selection
from oddsmith.errors import InputError, shown
from oddsmith.lists.army import Army, ArmyUnit
from oddsmith.lists.written import is_rank
from oddsmith.names import closest, loose, stems, tidy


class NoSuchUnitError(InputError):
    """No unit of a list has this name or number."""


class Fighter(NamedTuple):
    """A unit as it stands on the table: with its leaders."""

    number: int
    """The place in the list of the unit, or of the bodyguard."""
    name: str
    """Distinct within the army, such as "Pike Squad #2 + Marshal"."""
    points: int
    """With its leaders."""
    selection: Selection | None
    problem: str = ""
    """Why there is no selection."""


def fighting_units(army: Army) -> list[Fighter]:
    """Every unit that fights as one, in the list's order. None is left out for want of data."""
    fighters = []
    for unit in army.units:
        if unit.attached_to is None:
            members = attached_unit(army, unit)
            name = " + ".join(label(army, member) for member in members)
            points = sum(member.points or 0 for member in members)
            try:
                fighters.append(Fighter(unit.number, name, points, _selection(army, members)))
            except InputError as error:
                fighters.append(Fighter(unit.number, name, points, None, str(error)))
    return fighters


def pick(army: Army, which: str | int) -> Selection:
    """One unit, with its wargear, leaders, enhancements and the army's detachments.

    `which` is its number in the list, its name or a part of it, or "Name #2" for the second of
    that name. Any member of an attached unit gives all of it. "Unit + Leader" attaches as
    written instead, and "Unit alone" leaves it unattached.
    """
    text = tidy(str(which))
    alone = re.fullmatch(r"(?i)(.+) alone", text)
    members: list[ArmyUnit] = []
    notes = []
    for part in (alone[1] if alone else text).split("+")[:10]:
        found = [unit for unit in find(army, part.strip()) if unit not in members]
        if not found:
            raise InputError(f"{shown(text)} names one unit twice.")
        # "Unit + Leader" means the copy of the leader that the list attaches, if there is one.
        led = [unit for unit in found if members and unit.attached_to == members[0].number]
        members.append((led or found)[0])
        if not led and len({_fielded(army, unit) for unit in found}) > 1:
            others = ", ".join(str(unit.number) for unit in found[1:])
            notes.append(
                f"The list has several {found[0].name}, not all alike. This is unit "
                f"{found[0].number}; to take another, give its number ({others})."
            )
    if len(members) == 1 and not alone:
        members = attached_unit(army, members[0])
    members.sort(key=lambda unit: bool(unit.datasheet and unit.datasheet.leads))
    return _selection(army, members, tuple(notes))


def find(army: Army, text: str) -> list[ArmyUnit]:
    """The copies of a unit that a number, a name or "Name #2" can mean."""
    if number := re.fullmatch(r"#?([0-9]{1,9})", text):
        return [_nth(army.units, int(number[1]), "units")]
    copy = re.fullmatch(r"(.+?) ?(?:#([0-9]{1,9})|\[([0-9]{1,9})\])", text)
    name = copy[1] if copy else text
    found = [unit for unit in army.units if loose(unit.name) == loose(name)] or [
        unit for unit in army.units if stems(name) and set(stems(name)) <= set(stems(unit.name))
    ]
    names = list(dict.fromkeys(unit.name for unit in found))
    if not found:
        nearest = closest(name, (unit.name for unit in army.units))
        raise NoSuchUnitError(
            f"the list has no unit named {shown(name)}. The nearest is {nearest!r}; "
            "`oddsmith army` shows them all, with their numbers."
        )
    if len(names) > 1:
        raise InputError(f"{shown(name)} could be any of: {', '.join(names)}. Say which.")
    return [_nth(found, int(copy[2] or copy[3]), f"of {names[0]}")] if copy else found


def _nth(units: list[ArmyUnit], number: int, what: str) -> ArmyUnit:
    if not 1 <= number <= len(units):
        raise NoSuchUnitError(f"the list has {len(units)} {what}, so there is no number {number}.")
    return units[number - 1]


def attached_unit(army: Army, unit: ArmyUnit) -> list[ArmyUnit]:
    """The bodyguard and then the leaders of the unit that this one is part of."""
    bodyguard = army.units[unit.attached_to - 1] if unit.attached_to else unit
    return [bodyguard, *sorted(army.leaders(bodyguard), key=lambda leader: leader.name)]


def _fielded(army: Army, unit: ArmyUnit) -> str:
    """What two copies of a unit share if it cannot matter which is taken."""
    return repr([(u.squads, u.pooled, u.enhancements) for u in attached_unit(army, unit)])


def label(army: Army, unit: ArmyUnit) -> str:
    """Its name, with "#2" if the list has several."""
    copies = [other.number for other in army.units if other.name == unit.name]
    return f"{unit.name} #{copies.index(unit.number) + 1}" if len(copies) > 1 else unit.name


def _selection(army: Army, members: list[ArmyUnit], notes: tuple[str, ...] = ()) -> Selection:
    """An attached unit, with every doubt about it and about its list."""
    if any((each.kind, each.unit) == ("line", None) for each in army.unresolved):
        notes += ("Some lines of the list were not understood. `oddsmith army` shows them.",)
    return _member(army, members, (*notes, *army.notes))


def _member(army: Army, members: list[ArmyUnit], notes: tuple[str, ...] = ()) -> Selection:
    unit, *leaders = members
    problems = [problem for problem in army.unresolved if problem.unit == unit.number]
    problems.sort(key=lambda problem: problem.kind != "unit")
    if unit.datasheet is None:
        fix = f"Correct it, or run `{army.update_command}` if the list is newer than the data."
        unheld = [army.no_profiles, *(note for note in army.notes if "--edition" in note)]
        why = " ".join(unheld) if army.no_profiles else f"In the list, {problems[0]}. {fix}"
        raise InputError(f"{unit.name} has no profiles. {why}")
    # Wargear and enhancements that match nothing stay in the selection, and are reported from it.
    lines = [str(each) for each in problems if each.kind not in {"wargear", "enhancement"}]
    lines += [f"{option!r} is not applied" for option in unit.options if not is_rank(option)]
    return Selection(
        unit.datasheet,
        unit.squads,
        unit.pooled,
        leaders=tuple(_member(army, [leader]) for leader in leaders),
        enhancements=unit.enhancements,
        detachments=army.detachments,
        points=unit.points,
        notes=(*notes, *(f"{unit.name}: {line}." for line in (*unit.notes, *lines))),
    )
