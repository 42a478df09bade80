"""Every unit of one army against every unit of another."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from itertools import product
from math import prod
from typing import Annotated, Any

from oddsmith import lists, values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.errors import InputError, MissingFieldError, in_field
from oddsmith.fielding import accounts
from oddsmith.fielding.abilities import Abilities, check_switches
from oddsmith.fielding.game import SIDES, Game, stated
from oddsmith.fielding.means import (
    Outcome,
    Progress,
    Range,
    Terms,
    notes_on,
    outline,
    panel_targets,
)
from oddsmith.fielding.memo import Memo
from oddsmith.fielding.options import lent_by
from oddsmith.fielding.switches import Switches
from oddsmith.fielding.table import (
    MAX_UNITS,
    Force,
    Piece,
    deploy,
    facts_between,
    lay_out,
    situation,
    told_apart,
)
from oddsmith.lists.given import army_from
from oddsmith.names import unique
from oddsmith.values import Value
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.states import TIE
from oddsmith.warhammer.rules.fields import Names, Switch
from oddsmith.warhammer.rules.scenario import Scenario, Situation

_OUTCOMES = Memo[Outcome](8192)
_WAYS = ("attack", "defence")
_ATTACH = {"army": "--attach", "enemy": "--enemy-attach"}
_NUMBERS = ("p_wipe", "models_slain", "share", "points_destroyed", "per_100")


class Armies(Terms):
    """Two lists, a list and a panel, or a game."""

    army: Any = None
    enemy: Any = None
    game: Game | None = None
    army_with: Names = ()
    army_without: Names = ()
    enemy_with: Names = ()
    enemy_without: Names = ()
    good: Annotated[int, values.whole(1, 100)] = 50

    def own(self, side: str) -> Switches:
        """The switches that reach one side only."""
        return Switches(getattr(self, f"{side}_with"), getattr(self, f"{side}_without"))

    def reaching(self, side: str) -> Switches:
        """All the switches that reach a side."""
        return Switches.combined(self.switches, self.own(side))

    def between(self, attacker: Piece, target: Piece) -> Situation:
        """The situation of one attack: the game's, under the request's."""
        return situation(attacker, target, stated(self.situation)) if self.game else self.situation


class _Place(Value):
    attackers: Annotated[str, values.one_of(*SIDES)] = "army"
    melee: Switch = False
    row: Annotated[int, values.whole(0, MAX_UNITS)]
    column: Annotated[int, values.whole(0, MAX_UNITS)]


class Cell(Armies):
    """One attack between them."""

    cell: _Place


def _side_data(side: Force) -> dict[str, Any]:
    army = side.army
    standing = [piece.selection for piece in side.standing if piece.selection]
    listed = frozenset(lent_by(standing)) if army else None
    units = [
        outline(unit := piece.unit)
        | {"number": piece.number}
        | {"ignored": {side: unit.ignored(side) for side in _WAYS}}
        | _switch_lines(unit.abilities, listed)
        for piece in side.standing
    ]
    return {
        "name": side.name,
        "panel": army is None,
        "faction": army.faction if army else "",
        "edition": army.edition if army else "",
        "points": army.points if army else None,
        "units": units,
        "unresolved": list(map(str, army.unresolved)) if army else [],
    }


@lru_cache(maxsize=256)
def _switch_lines(
    unit: Abilities | None, listed: frozenset[str] | None
) -> dict[str, tuple[str, ...]]:
    if not unit:
        return {"switched_on": (), "available": ()}
    return {
        "switched_on": unique(*(accounts.switched_on(unit, side, None) for side in _WAYS)),
        "available": unique(*(accounts.available(unit, side, None, listed) for side in _WAYS)),
    }


@budget.question()
def matrix(
    asked: Armies, sides: Mapping[str, Force], exact: bool, progress: Progress | None
) -> dict[str, Any]:
    """Every attack between the sides, and each target's best answer."""
    notes = _notes(sides, asked)
    ways = [SIDES, SIDES[::-1]] if sides["enemy"].army else [SIDES]
    total = len(ways) * len(asked.phases) * prod(len(side.standing) for side in sides.values())
    grids: list[dict[str, Any]] = []
    done = 0
    for attackers, targets in ways:
        for melee in asked.phases:
            columns = []
            for column in _columns(sides, (attackers, targets), melee, asked, exact):
                columns.append(column)
                done += len(column)
                if progress:
                    progress(done, total)
            cells = [list(row) for row in zip(*columns, strict=True)]
            grids.append(
                {"attackers": attackers, "targets": targets, "melee": melee, "cells": cells}
            )
    answer = {name: _side_data(side) for name, side in sides.items()}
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
    terms = {"settings": asked.settings(), "in_game": asked.game is not None}
    return answer | rest | terms | {"notes": notes}


def cell_scenario(asked: Cell, sides: Mapping[str, Force]) -> Scenario:
    """The scenario of one cell."""
    place = asked.cell
    [targets] = sides.keys() - {place.attackers}
    rows, columns = sides[place.attackers].standing, sides[targets].standing
    if place.row >= len(rows) or place.column >= len(columns):
        size = f"{len(rows)} rows and {len(columns)} columns"
        raise InputError(f"the grid has {size}, counted from 0.", field="cell")
    pair = rows[place.row], columns[place.column]
    attacker, target = (piece.unit for piece in pair)
    if problem := attacker.problem or target.problem:
        raise InputError(problem, field="cell")
    if not attacker.offence(place.melee).weapons:
        kind = "melee" if place.melee else "ranged"
        raise InputError(f"{attacker.name} has no {kind} weapons.", field="cell")
    return asked.scenario(attacker, target, place.melee, asked.between(*pair))


def field_sides(asked: Armies, catalogue: Catalogue) -> dict[str, Force]:
    """The units of `army` and of `enemy`."""
    if asked.enemy is not None and asked.panel:
        raise InputError("a panel stands in for the second list. Give only one.", field="panel")
    sides = _in_game(asked, asked.game, catalogue) if asked.game else _fresh(asked, catalogue)
    known = {
        key: [piece.unit.abilities for piece in side.pieces if piece.unit.abilities]
        for key, side in sides.items()
    }
    check_switches(asked.switches, [*known["army"], *known["enemy"]])
    for key in SIDES:
        try:
            check_switches(asked.own(key), known[key])
        except InputError as error:
            raise InputError(error.problem, field=f"{key}_{error.field}") from None
    return sides


def _in_game(asked: Armies, game: Game, catalogue: Catalogue) -> dict[str, Force]:
    for key in (*SIDES, "panel"):
        if getattr(asked, key) is not None:
            raise InputError("the game has both lists, so leave this out.", field=key)
    with in_field("game"):
        game = game.looked_up_in(asked.edition, asked.source)
        sides = lay_out(game, catalogue, {side: asked.reaching(side) for side in SIDES})
    for side in sides.values():
        if not side.standing:
            raise InputError(f"{side.name} has no unit left.")
    return sides


def _fresh(asked: Armies, catalogue: Catalogue) -> dict[str, Force]:
    if asked.army is None:
        raise MissingFieldError(field="army")
    scope, sides = lookup.read_scope("", asked.edition, asked.source), {}
    for key in SIDES:
        if (listed := getattr(asked, key)) is not None:
            with in_field(key):
                army = army_from(listed, catalogue, scope)
                sides[key] = deploy(key, army, catalogue, asked.reaching(key))
    if "enemy" not in sides:
        sides["enemy"] = panel_force(asked, catalogue, army.edition)
    return told_apart(sides)


def panel_force(asked: Armies, catalogue: Catalogue, edition: str) -> Force:
    """The targets that stand in for an enemy."""
    on, off = asked.reaching("enemy")
    terms = asked.model_copy(update={"switched_on": on, "without": off})
    name, targets = panel_targets(terms, catalogue, edition)
    return Force(name, tuple(map(Piece, targets)))


def _notes(sides: Mapping[str, Force], asked: Armies) -> list[str]:
    lists = [side.army for side in sides.values() if side.army]
    notes = [line for army in lists for line in army.notes]
    notes += [
        f"The weapons of {piece.unit.name} may be missing from the data: {reason}"
        for side in sides.values()
        for piece in side.standing
        if side.army
        for member in piece.unit.members
        for reason in member.sheet.incomplete
    ]
    notes += [
        f"{side.name} attaches no leader, so each fights alone. To attach one, add "
        f"{'the key attach =' if asked.game else _ATTACH[key]} 'LEADER + UNIT', "
        "or put a line 'Leading UNIT' under it in a text list."
        for key, side in sides.items()
        if side.army and _has_only_loose_leaders(side.army)
    ]
    if len({army.edition for army in lists}) > 1 and not asked.ruleset:
        notes.append("The lists are of different editions. Each attack follows the attacker's.")
    notes += notes_on(piece.unit for side in sides.values() for piece in side.standing)
    return list(dict.fromkeys(notes))


def _has_only_loose_leaders(army: lists.Army) -> bool:
    sheets = [unit.datasheet for unit in army.units if unit.datasheet]
    could = any(lookup.leads(one, other) for one in sheets if one.leads for other in sheets)
    return could and not any(unit.attached_to for unit in army.units)


def _columns(
    sides: Mapping[str, Force], way: tuple[str, str], melee: bool, asked: Armies, exact: bool
) -> Iterator[list[dict[str, Any] | None]]:
    """Each target's cells. An attack that has not changed since it was last asked is not redone."""
    attackers, targets = sides[way[0]], sides[way[1]]
    terms = melee, exact, repr((asked.settings(), stated(asked.situation)))
    for target in targets.standing:
        aimed_at = Range(target.unit, melee, asked, exact)
        cells: list[dict[str, Any] | None] = []
        for attacker in attackers.standing:
            offence, defence = attacker.unit.offence(melee), target.unit.defence(melee)
            if not (offence.weapons or attacker.unit.problem) or not attacker.reaches(target):
                cells.append(None)
                continue
            if problem := attacker.unit.problem or target.unit.problem:
                outcome = Outcome(problem=problem)
            else:
                facts = repr(facts_between(attacker, target))
                key = attacker.unit.offence, target.unit.defence, facts, terms
                outcome = _OUTCOMES.get(key, partial(_attacked, aimed_at, attacker, target, asked))
            lines = list(dict.fromkeys([*offence.ignored, *defence.ignored, *outcome.ignored]))
            request = None
            if targets.army and not problem:
                request = _matchup(attacker, target, melee, asked, way)
            unchecked = list(dict.fromkeys([*offence.unchecked, *defence.unchecked]))
            more = {"ignored": lines, "unchecked": unchecked, "matchup": request}
            cells.append(outcome._asdict() | more)
        yield cells


def _attacked(on: Range, attacker: Piece, target: Piece, asked: Armies) -> Outcome:
    return on.attacked(attacker.unit, asked.between(attacker, target))


def _matchup(
    attacker: Piece, target: Piece, melee: bool, asked: Armies, way: tuple[str, str]
) -> dict[str, Any]:
    def known(prefix: str, switches: Switches, *pieces: Piece) -> dict[str, list[str]]:
        return {
            prefix + key: [name for name in names if any(p.unit.knows(name) for p in pieces)]
            for key, names in zip(("with", "without"), switches, strict=True)
        }

    optional: dict[str, Any] = {
        **known("", asked.switches, attacker, target),
        **known("attacker_", asked.own(way[0]), attacker),
        **known("target_", asked.own(way[1]), target),
        **{"edition": asked.edition, "source": asked.source, "side": asked.game and way[0]},
    }
    if asked.game:
        optional["situation"] = stated(asked.situation)
    request = {"attacker": str(attacker.number), "target": str(target.number), "melee": melee}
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
