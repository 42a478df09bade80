"""What the Armies page asks of a game. One without an `enemy` meets the standard targets."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from oddsmith import values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.abilities.matching import switch_key
from oddsmith.datasheets.catalogue import Catalogue, Selection
from oddsmith.errors import InputError, blaming, in_field, shown
from oddsmith.fielding import matrix, scorecard
from oddsmith.fielding.abilities import Abilities
from oddsmith.fielding.equip import equip
from oddsmith.fielding.game import SIDES, Game, other
from oddsmith.fielding.losses import falling, plainest_first
from oddsmith.fielding.options import lent_by
from oddsmith.fielding.phases import Clash, field_phase
from oddsmith.fielding.stances import Builder
from oddsmith.fielding.switches import Switches
from oddsmith.fielding.table import (
    MAX_UNITS,
    Force,
    Piece,
    is_out,
    lay_out,
    list_unit,
    read_lists,
    unit_states,
)
from oddsmith.lists import Army, fighting_units
from oddsmith.lists.army import ArmyUnit
from oddsmith.lists.fighters import attached_unit, label
from oddsmith.values import Value
from oddsmith.web import questions, units


class _Show(Value):
    game: Game


def _paired(request: object) -> tuple[dict[str, Any], bool]:
    """The request with both sides in its game, and whether the army stands in for the enemy."""
    if not isinstance(request, Mapping):
        raise InputError(f"{shown(request)} is not a table of fields.")
    game = request.get("game")
    if not isinstance(game, Mapping) or "enemy" in game:
        return dict(request), False
    return {**request, "game": {**game, "enemy": game.get("army")}}, True


def cards(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """Each side of a `game`, with what its units' cards offer. Or else the `crowded` lists."""
    paired, alone = _paired(request)
    game, sides = _Show.read(paired).game, SIDES[:1] if alone else SIDES
    armies = read_lists(game, catalogue)
    for side in sides:
        _check_held(side, armies[side], catalogue)
    rolls = {side: _roll_call(game, side, armies[side]) for side in sides}
    long = {side: roll for side, roll in rolls.items() if len(roll) > MAX_UNITS}
    if any(sum(not unit["out"] for unit in roll) > MAX_UNITS for roll in long.values()):
        return {"crowded": long, "most": MAX_UNITS}
    forces, answer = lay_out(game, catalogue), scorecard.standing(game, catalogue)
    unattached = {side: game.player(side).to_data() | {"attach": ()} for side in SIDES}
    as_listed = read_lists(game.replace(**unattached), catalogue)
    for side in sides:
        army, own = armies[side], answer[side]
        fighters, pieces = fighting_units(army), forces[side].pieces
        lent = lent_by([piece.selection for piece in pieces if piece.selection])
        for card, fighter, piece in zip(own["units"], fighters, pieces, strict=True):
            every = _switches(catalogue.now(), piece.unit.abilities, piece.switches)
            card["switches"] = [each for each in every if _is_offered(each, lent)]
            parts = (fighter.selection, *fighter.selection.leaders) if fighter.selection else ()
            for place, part in enumerate(parts):
                card["members"][place] |= _models(piece, place, part)
        known = [piece.unit.abilities for piece in pieces if piece.unit.abilities]
        own["detachments"] = sorted({name for each in known for name in each.detachments})
        own["chosen"] = sorted({name for each in known for name in each.chosen})
        own["listed"] = list(army.detachments)
        own["leaders"] = _leaders(army, as_listed[side])
    return {side: answer[side] for side in sides}


def _check_held(side: str, army: Army, catalogue: Catalogue) -> None:
    others = {origin.edition for origin in catalogue.origins()} - {army.edition}
    if army.no_profiles and others:
        way = f"To play it with the datasheets that are here, set its edition to {max(others)}."
        raise InputError(f"{army.no_profiles} {way}", field=side)


def _roll_call(game: Game, side: str, army: Army) -> list[dict[str, Any]]:
    """Each unit's name, the keys of its members, and whether it is `out` of play."""
    with in_field(side):
        states = unit_states(army, game.player(side))
    keys = {list_unit(army, key).number: key for key in game.player(side).units}
    return [
        {
            "name": " + ".join(label(army, member) for member in members),
            "keys": [keys.get(member.number, label(army, member)) for member in members],
            "out": is_out(members, states),
        }
        for members in (attached_unit(army, unit) for unit in army.units if not unit.attached_to)
    ]


@lru_cache(maxsize=256)
def _switches(
    catalogue: Catalogue, abilities: Abilities | None, switches: Switches
) -> list[dict[str, Any]]:
    return units.switches_of(catalogue, abilities, switches) if abilities else []


def _is_offered(switch: Mapping[str, Any], lent: Mapping[str, str]) -> bool:
    """An aura needs a living unit to lend it, and an enhancement a list that bought it."""
    if switch["on"] or switch["usual"] or not (switch["lent"] or switch["kind"] == "enhancement"):
        return True
    return any(switch_key(name) in lent for name in (switch["name"], switch["name"].split(": ")[0]))


def _models(piece: Piece, place: int, selection: Selection) -> dict[str, Any]:
    """Each model's Wounds, in the order that they fall, and what tells the living apart."""
    member = next((each for each in piece.unit.members if each.place == place), None)
    if not (member and piece.unit.abilities):
        try:
            return {"falling": [f.model.wounds for f in plainest_first(equip(selection))]}
        except InputError:  # The card has its `problem`.
            return {}
    builder = Builder(piece.unit.abilities, False)
    living = falling(member)
    kinds = list(dict.fromkeys(figure.model.name for figure in living))
    rare = [
        item.name
        for item in member.sheet.wargear
        if 0 < sum(bool(figure.carries[item.key]) for figure in living) < len(living)
    ]
    return {
        "falling": [*(f.model.wounds for f in member.fallen), *map(builder.wounds, living)],
        "distinct": [*(kinds if len(kinds) > 1 else ()), *rare],
    }


def _leaders(army: Army, as_listed: Army) -> list[dict[str, Any]]:
    """Each character that can lead: what it `joins`, what the list said, and what it may join."""

    def name(number: int | None) -> str:
        return label(army, army.units[number - 1]) if number else ""

    def is_squad(unit: ArmyUnit) -> bool:
        return bool(unit.datasheet and not unit.datasheet.leads) and unit.models > 1

    found = []
    for unit, listed in zip(army.units, as_listed.units, strict=True):
        if (sheet := unit.datasheet) and (sheet.leads or unit.attached_to):
            fit = [u for u in army.units if u.datasheet and lookup.leads(sheet, u.datasheet)]
            rest = [u for u in army.units if is_squad(u) and u not in fit]
            now = {"joins": name(unit.attached_to), "listed": name(listed.attached_to)}
            lists = {"may": [name(u.number) for u in fit], "rest": [name(u.number) for u in rest]}
            found.append({"name": name(unit.number)} | now | lists)
    return found


def _sides(asked: matrix.Armies, alone: bool, catalogue: Catalogue) -> dict[str, Force]:
    sides = matrix.field_sides(asked, catalogue)
    if alone:
        assert sides["army"].army
        sides["enemy"] = matrix.panel_force(asked, catalogue, sides["army"].army.edition)
    return sides


def heat_map(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """The answer to `matrix` for a `game`."""
    paired, alone = _paired(request)
    asked = matrix.Armies.read(paired)
    return matrix.matrix(asked, _sides(asked, alone, catalogue), False, None)


def cell(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """The 40k page's `sides` and `situation` for one `cell` of a game's map."""
    paired, alone = _paired(request)
    asked = matrix.Cell.read(paired)
    sides, place = _sides(asked, alone, catalogue), asked.cell
    scenario = values.to_data(matrix.cell_scenario(asked, sides))

    def side(whose: str, index: int) -> dict[str, Any]:
        if not (number := sides[whose].standing[index].number):
            return {"target": scenario["target"]}
        return units.unit({"game": paired["game"], "side": whose, "name": str(number)}, catalogue)

    both = [side(place.attackers, place.row), side(other(place.attackers), place.column)]
    return {"sides": both, "situation": scenario.get("situation", {})}


def result(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """The game once the results in a request to `turn` are recorded. Nothing is planned."""
    return field_phase(Clash.read(request), catalogue)[1].to_data()


def opened(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """The game in a file, checked, with each unit under the name that the page uses."""
    name, data = questions.uploaded(request)
    with blaming(name):
        if not isinstance(data, Mapping) or values.by_field(data).keys().isdisjoint(SIDES):
            raise InputError("this is not a saved game, which has an 'army' and an 'enemy'.")
        game = Game.read(data)
        for side in SIDES:
            if path := game.player(side).file:
                raise InputError(
                    f"its list is in another file, {shown(path)}, which a page cannot open. "
                    "Put that list's text in 'list'.",
                    field=side,
                )
        forces, data = lay_out(game, catalogue), game.to_data()
    for side in SIDES:
        player, army, foe = data[side], forces[side].army, forces[other(side)]
        assert army
        if isinstance(player["list"], str):
            player["list"] = {"text": player["list"]}
        entries = player.get("units", {})
        player["units"] = {label(army, list_unit(army, k)): e for k, e in entries.items()}
        for entry in entries.values():
            if "reach" in entry:
                entry["reach"] = [_key(foe, each) for each in entry["reach"]]
            if "targets" in entry:
                entry["targets"] = {_key(foe, k): facts for k, facts in entry["targets"].items()}
    return data


def _key(force: Force, name: str) -> str:
    number = force.piece(name).number
    assert force.army
    assert number
    return label(force.army, force.army.units[number - 1])
