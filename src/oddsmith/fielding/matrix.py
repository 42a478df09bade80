"""Every unit of one army against every unit of another."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Annotated, Any

from oddsmith import lists, values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.errors import InputError, LimitError, in_field
from oddsmith.fielding import accounts
from oddsmith.fielding.abilities import check_switches
from oddsmith.fielding.fielded import Fielded, absent, muster
from oddsmith.fielding.means import (
    Outcome,
    Progress,
    Range,
    Terms,
    notes_on,
    outline,
    panel_targets,
)
from oddsmith.lists.given import army_from
from oddsmith.values import Value
from oddsmith.warhammer.engine.states import TIE
from oddsmith.warhammer.rules.fields import Switch
from oddsmith.warhammer.rules.scenario import Scenario

MAX_UNITS = 60
SIDES = ("army", "enemy")
_NUMBERS = ("p_wipe", "models_slain", "share", "points_destroyed", "per_100")


class Armies(Terms):
    """Two lists, or a list and a panel."""

    army: Any
    enemy: Any = None
    good: Annotated[int, values.whole(1, 100)] = 50


class _Place(Value):
    attackers: Annotated[str, values.one_of(*SIDES)] = "army"
    melee: Switch = False
    row: Annotated[int, values.whole(0, MAX_UNITS)]
    column: Annotated[int, values.whole(0, MAX_UNITS)]


class Cell(Armies):
    """One attack between them."""

    cell: _Place


@dataclass
class Side:
    """An army's units, or a panel's."""

    name: str
    units: list[Fielded]
    army: lists.Army | None = None
    numbers: list[int] = field(default_factory=list)

    def to_data(self) -> dict[str, Any]:
        army = self.army
        units = [
            outline(unit)
            | {"number": self.numbers[index] if army else None}
            | {"ignored": {side: unit.ignored(side) for side in ("attack", "defence")}}
            | {"switched_on": _lines(unit, "switched_on"), "available": _lines(unit, "available")}
            for index, unit in enumerate(self.units)
        ]
        return {
            "name": self.name,
            "panel": army is None,
            "faction": army.faction if army else "",
            "edition": army.edition if army else "",
            "points": army.points if army else None,
            "units": units,
            "unresolved": list(map(str, army.unresolved)) if army else [],
        }


def _lines(unit: Fielded, kind: str) -> list[str]:
    if not unit.abilities:
        return []
    sides = (getattr(accounts, kind)(unit.abilities, side, None) for side in ("attack", "defence"))
    return list(dict.fromkeys(line for lines in sides for line in lines))


def matrix(
    asked: Armies, sides: Mapping[str, Side], exact: bool, progress: Progress | None
) -> dict[str, Any]:
    """Every attack between the sides, and each target's best answer."""
    notes = _notes(sides, asked)
    ways = [SIDES, SIDES[::-1]] if sides["enemy"].army else [SIDES]
    total = len(ways) * len(asked.phases) * len(sides["enemy"].units) * len(sides["army"].units)
    grids: list[dict[str, Any]] = []
    done = 0
    for attackers, targets in ways:
        for melee in asked.phases:
            columns = []
            for column in _columns(sides[attackers], sides[targets], melee, asked, exact):
                columns.append(column)
                done += len(column)
                if progress:
                    progress(done, total)
            cells = [list(row) for row in zip(*columns, strict=True)]
            grids.append(
                {"attackers": attackers, "targets": targets, "melee": melee, "cells": cells}
            )
    answer = {name: side.to_data() for name, side in sides.items()}
    answers = {
        targets: _answers(
            answer[attackers]["units"],
            answer[targets]["units"],
            [grid for grid in grids if grid["targets"] == targets],
            asked.good / 100,
        )
        for attackers, targets in ways
    }
    attacks = [cell for grid in grids for row in grid["cells"] for cell in row if cell]
    notes += dict.fromkeys(line for cell in attacks for line in cell["notes"])
    unanswered = {
        side: sorted((each for each in own if not each["good"]), key=_share)
        for side, own in answers.items()
    }
    rest = {"grids": grids, "answers": answers, "unanswered": unanswered, "good": asked.good}
    return answer | rest | {"settings": asked.settings(), "notes": notes}


def cell_scenario(asked: Cell, sides: Mapping[str, Side]) -> Scenario:
    """The scenario of one cell."""
    place = asked.cell
    [targets] = sides.keys() - {place.attackers}
    rows, columns = sides[place.attackers].units, sides[targets].units
    if place.row >= len(rows) or place.column >= len(columns):
        size = f"{len(rows)} rows and {len(columns)} columns"
        raise InputError(f"the grid has {size}, counted from 0.", field="cell")
    attacker, target = rows[place.row], columns[place.column]
    if problem := attacker.problem or target.problem:
        raise InputError(problem, field="cell")
    if not attacker.offence(place.melee).weapons:
        kind = "melee" if place.melee else "ranged"
        raise InputError(f"{attacker.name} has no {kind} weapons.", field="cell")
    return asked.scenario(attacker, target, place.melee)


def field_sides(asked: Armies, catalogue: Catalogue) -> dict[str, Side]:
    """The units of `army` and of `enemy`."""
    if asked.enemy is not None and asked.panel:
        raise InputError("a panel stands in for the second list. Give only one.", field="panel")
    army = _side("army", asked, catalogue)
    assert army.army
    if asked.enemy is None:
        enemy = Side(*panel_targets(asked, catalogue, army.army.edition))
    else:
        enemy = _side("enemy", asked, catalogue)
    if enemy.name == army.name:
        enemy.name += " (enemy)"
    units = (*army.units, *enemy.units)
    check_switches(asked.switches, [unit.abilities for unit in units if unit.abilities])
    return {"army": army, "enemy": enemy}


def _side(key: str, asked: Armies, catalogue: Catalogue) -> Side:
    listed, scope = getattr(asked, key), lookup.read_scope("", asked.edition, asked.source)
    with in_field(key):
        army = army_from(listed, catalogue, scope)
        fighters = lists.fighting_units(army)
        if len(fighters) > MAX_UNITS:
            raise LimitError(f"the list has {len(fighters)} units; the limit is {MAX_UNITS}.")
        units = [_fielded(army, fighter, asked, catalogue) for fighter in fighters]
        if all(unit.problem for unit in units):
            raise InputError(units[0].problem if units else "the list has no unit to field.")
    name = army.name or army.faction or key.capitalize()
    return Side(name, units, army, [fighter.number for fighter in fighters])


def _fielded(
    army: lists.Army, fighter: lists.Fighter, asked: Armies, catalogue: Catalogue
) -> Fielded:
    """A unit that cannot be fielded keeps its place, with the reason."""
    try:
        unit = muster(catalogue, lists.pick(army, fighter.number), asked.switches)
        unit.ignored("attack"), unit.ignored("defence")  # Building its stances may fail too.
        return replace(unit, name=fighter.name)
    except InputError as error:
        return absent(fighter.name, fighter.points or None, str(error))


def _notes(sides: Mapping[str, Side], asked: Armies) -> list[str]:
    lists = [side.army for side in sides.values() if side.army]
    notes = [line for army in lists for line in army.notes]
    notes += [
        f"The weapons of {unit.name} may be missing from the data: {reason}"
        for side in sides.values()
        for unit in side.units
        if side.army
        for member in unit.members
        for reason in member.sheet.incomplete
    ]
    notes += [
        f"{side.name} attaches no leader, so each fights alone. To attach one, add "
        f"--{'enemy-' * (key == 'enemy')}attach 'LEADER + UNIT', or put a line 'Leading UNIT' "
        "under it in a text list."
        for key, side in sides.items()
        if side.army and _has_only_loose_leaders(side.army)
    ]
    if len({army.edition for army in lists}) > 1 and not asked.ruleset:
        notes.append("The lists are of different editions. Each attack follows the attacker's.")
    notes += notes_on(unit for side in sides.values() for unit in side.units)
    return list(dict.fromkeys(notes))


def _has_only_loose_leaders(army: lists.Army) -> bool:
    sheets = [unit.datasheet for unit in army.units if unit.datasheet]
    could = any(lookup.leads(one, other) for one in sheets if one.leads for other in sheets)
    return could and not any(unit.attached_to for unit in army.units)


def _columns(
    attackers: Side, targets: Side, melee: bool, asked: Armies, exact: bool
) -> Iterator[list[dict[str, Any] | None]]:
    """Each target's cells. Copies of a unit are worked out once."""
    offences = [unit.offence(melee) for unit in attackers.units]
    defences = [unit.defence(melee) for unit in targets.units]
    firsts = [offences.index(offence) for offence in offences]
    armed = {row: attackers.units[row] for row in firsts if offences[row].weapons}
    known: dict[int, dict[int, Outcome]] = {}
    for column, (target, defence) in enumerate(zip(targets.units, defences, strict=True)):
        outcomes = known.setdefault(defences.index(defence), {})
        if not (target.problem or outcomes):
            attacked = Range(target, melee, asked, exact).attacked
            outcomes |= {row: attacked(unit) for row, unit in armed.items()}
        cells: list[dict[str, Any] | None] = []
        for row, (attacker, offence) in enumerate(zip(attackers.units, offences, strict=True)):
            if not (offence.weapons or attacker.problem):
                cells.append(None)
                continue
            problem = attacker.problem or target.problem
            outcome = Outcome(problem=problem) if problem else outcomes[firsts[row]]
            lines = list(dict.fromkeys([*offence.ignored, *defence.ignored, *outcome.ignored]))
            request = None
            if targets.army and not problem:
                numbers = attackers.numbers[row], targets.numbers[column]
                request = _matchup(numbers, (attacker, target), melee, asked)
            unchecked = list(dict.fromkeys([*offence.unchecked, *defence.unchecked]))
            more = {"ignored": lines, "unchecked": unchecked, "matchup": request}
            cells.append(outcome._asdict() | more)
        yield cells


def _matchup(
    numbers: tuple[int, int], units: tuple[Fielded, Fielded], melee: bool, asked: Armies
) -> dict[str, Any]:
    optional = {
        key: [name for name in names if any(unit.knows(name) for unit in units)]
        for key, names in zip(("with", "without"), asked.switches, strict=True)
    } | {"edition": asked.edition, "source": asked.source}
    request = {"attacker": str(numbers[0]), "target": str(numbers[1]), "melee": melee}
    return request | {key: value for key, value in optional.items() if value}


def _answers(
    attackers: list[dict[str, Any]],
    targets: list[dict[str, Any]],
    grids: list[dict[str, Any]],
    good: float,
) -> list[dict[str, Any]]:
    """For each target, the attack that takes most of its wounds, and whether that is enough."""
    found = []
    for column, target in enumerate(targets):
        rated, unknown = [], 0
        for grid, (row, attacker) in product(grids, enumerate(attackers)):
            cell = grid["cells"][row][column]
            if cell and cell["problem"]:
                unknown += 1
            elif cell:
                best = {"row": row, "name": attacker["name"], "melee": grid["melee"]}
                rated.append(best | {key: cell[key] for key in _NUMBERS})
        if not target["problem"]:
            top = max(rated, key=lambda each: each["share"], default=None)
            entry = {"column": column, "name": target["name"], "best": top, "unknown": unknown}
            found.append(entry | {"good": _share(entry) >= good * (1 - TIE)})
    return found


def _share(entry: Mapping[str, Any]) -> Any:
    return entry["best"]["share"] if entry["best"] else 0
