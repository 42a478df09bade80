"""A game as it stands, and the changes that a player records in it."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product
from typing import Annotated, Any

from pydantic import Field

from oddsmith import values
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.errors import InputError, in_field, shown
from oddsmith.fielding.game import SIDES, Game, other, outdated
from oddsmith.fielding.losses import after, next_to_fall
from oddsmith.fielding.means import outline
from oddsmith.fielding.stances import Builder
from oddsmith.fielding.state import Switched
from oddsmith.fielding.switches import Switches
from oddsmith.fielding.table import Force, Piece, lay_out, list_unit, read_lists
from oddsmith.lists import Army
from oddsmith.lists.army import ArmyUnit
from oddsmith.lists.fighters import NoSuchUnitError, attached_unit, label
from oddsmith.values import Value
from oddsmith.warhammer.rules.fields import Switch, Text
from oddsmith.warhammer.rules.scenario import Situation

_OF_ONE_TURN = (
    *("fired", "fought", "reach", "stationary", "charged", "advanced", "disembarked", "arrived"),
    *("overwatch", "indirect", "spotted", "split_attacks", "stratagem"),
)
_SWITCHES = ("with", "without")
_OF_THE_PIECE = {*Situation.model_fields, "fired", "fought", "reach"}


def standing(game: Game, catalogue: Catalogue) -> dict[str, Any]:
    """Each side's units as they stand."""
    forces = lay_out(game, catalogue)
    sides = {side: _side(game, side, forces[side]) for side in SIDES}
    return {"name": game.name, "situation": dict(game.situation)} | sides


def _side(game: Game, side: str, force: Force) -> dict[str, Any]:
    army, player = force.army, game.player(side)
    assert army
    keys = {list_unit(army, key).number: key for key in player.units}
    return {
        "name": force.name,
        "faction": army.faction,
        "edition": army.edition,
        "points": army.points,
        "cp": force.cp,
        "with": list(player.switched_on),
        "without": list(player.without),
        "units": [_piece(army, piece, keys) for piece in force.pieces],
        "unresolved": list(map(str, army.unresolved)),
    }


def _piece(army: Army, piece: Piece, keys: Mapping[int, str]) -> dict[str, Any]:
    assert piece.number
    members = attached_unit(army, army.units[piece.number - 1])
    return outline(piece.unit) | {
        "number": piece.number,
        "destroyed": piece.destroyed,
        "fired": piece.fired,
        "fought": piece.fought,
        "with": list(piece.switches.on),
        "without": list(piece.switches.off),
        "situation": dict(piece.situation),
        "reach": None if piece.reach is None else sorted(piece.reach),
        "targets": [{"number": n, "situation": dict(f)} for n, f in piece.targets.items() if f],
        "members": [
            {"name": label(army, unit), "key": keys.get(unit.number, label(army, unit))}
            | _strength(piece, place, unit)
            for place, unit in enumerate(members)
        ],
    }


def _strength(piece: Piece, place: int, unit: ArmyUnit) -> dict[str, int | None]:
    abilities = piece.unit.abilities
    member = next((each for each in piece.unit.members if each.place == place), None)
    if not (abilities and member):
        left = 0 if abilities or piece.destroyed else unit.models
        return {"models": unit.models, "models_left": left, "wounds": None, "wounds_left": None}
    figure = next_to_fall(member)
    wounds = Builder(abilities, False).wounds(figure)
    models = {"models": member.size, "models_left": len(member.figures)}
    return {**models, "wounds": wounds, "wounds_left": figure.wounds_left or wounds}


def _table(value: object) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{shown(value)} is not a table of fields.")
    return values.by_field(value)


class Change(Value):
    """Something to record in a game."""

    game: Game
    side: Annotated[str, values.one_of(*SIDES)] = ""
    unit: Text = ""
    """Absent: the side itself."""
    target: Text = ""
    """An enemy unit, if the change is to the situation of attacks on it alone."""
    set: Annotated[dict[str, Any], values.read_by(_table)] = Field(default_factory=dict)
    """Fields of the entry. None removes one. Switches join those that are there."""
    clear: Switch = False
    """Start from an empty entry."""
    new_turn: Switch = False
    """First forget what held for one turn only, on both sides."""


def recorded(change: Change, catalogue: Catalogue) -> Game:
    """The game after a change. An impossible one is refused."""
    data, armies = change.game.to_data(), read_lists(change.game, catalogue)
    if change.new_turn:
        _forget([data.get("situation", {})], _OF_ONE_TURN)
        for side in SIDES:
            for entry in data[side].get("units", {}).values():
                _forget([entry, *entry.get("targets", {}).values()], _OF_ONE_TURN)
    if change.unit:
        _check_heeded(change.set, data.get("situation", {}))
        side, unit = _whose(armies, change.unit, change.side)
        units = data[side].setdefault("units", {})
        with in_field(f"{side}.units"):
            key = _key(armies[side], units, unit)
            fellows = _of_the_piece(armies[side], units, unit)
        entry = {} if change.clear and not change.target else units.get(key, {})
        # What is said last holds, whichever member of a unit it was said of.
        said = change.set.keys() | outdated(change.set)
        if change.target:
            foe, targets = armies[other(side)], entry.setdefault("targets", {})
            name = _key(foe, targets, aim := list_unit(foe, change.target.split("+")[0]))
            _forget(_towards(foe, fellows, aim), said)
            if "distance" in said:  # It holds both ways.
                facing = _of_the_piece(foe, data[other(side)].get("units", {}), aim)
                _forget(_towards(armies[side], facing, unit), said & {"distance", "half_range"})
            targets[name] = values.given(
                ({} if change.clear else targets.get(name, {})) | change.set
            )
            units[key] = entry
        else:
            _forget(fellows, said & _OF_THE_PIECE)
            for fellow in fellows:
                _overrule(fellow, change.set)
            units[key] = _edited(entry, change.set)
    elif change.target:
        raise InputError("name the unit that attacks it.", field="target")
    elif change.set or change.clear:
        side = change.side or SIDES[0]
        kept = {k: v for k, v in data[side].items() if not (change.clear and k.startswith("with"))}
        data[side] = _switched(kept, change.set)
    game = Game.read(data)
    lay_out(game, catalogue)
    return game


def _check_heeded(changes: Mapping[str, Any], everywhere: Mapping[str, Any]) -> None:
    """Refuse to record a fact that the game's own situation would override."""
    for key in sorted(changes.keys() & everywhere.keys()):
        said = getattr(Situation.read(values.given({key: changes[key]})), key)
        if said is not None and said != everywhere[key]:
            raise InputError(
                f"the game gives {key} for every attack, so this would change nothing. First "
                "take it out of the `situation` at the top of the game."
            )


Entry = tuple[str, int | None, dict[str, Any]]
"""A side, the number of a unit in its list or else None, and fields to set there."""


def with_changes(game: Game, forces: Mapping[str, Force], changes: Iterable[Entry]) -> Game:
    """The game after several changes at once. `forces` are its sides as they stood before."""
    data = game.to_data()
    for side, number, fields in changes:
        if (army := forces[side].army) and number:
            units = data[side].setdefault("units", {})
            key = _key(army, units, army.units[number - 1])
            units[key] = _edited(units.get(key, {}), fields)
        else:
            data[side] |= fields
    return Game.read(data)


def _whose(armies: Mapping[str, Army], name: str, side: str) -> tuple[str, ArmyUnit]:
    """A name that both lists have is not guessed at, since the game would be changed."""
    found, errors = [], []
    for each in [side] if side else SIDES:
        try:
            found.append((each, list_unit(armies[each], name)))
        except NoSuchUnitError as error:
            errors.append(f"{each}: {error.problem}")
    if len(found) > 1:
        raise InputError(f"both lists have {shown(name)}. Say army or enemy.", field="side")
    if not found:
        raise InputError(" ".join(errors))
    return found[0]


def _key(army: Army, entries: Mapping[str, Any], unit: ArmyUnit) -> str:
    """The name that a unit's entry already has, or else its own."""
    own = (key for key in entries if list_unit(army, key.split("+")[0]) is unit)
    return next(own, label(army, unit))


def _of_the_piece(army: Army, entries: Mapping[str, Any], unit: ArmyUnit) -> list[dict[str, Any]]:
    """The entries for a unit, and for those that it is attached to."""
    members = attached_unit(army, unit)
    return [
        entry for key, entry in entries.items() if list_unit(army, key.split("+")[0]) in members
    ]


def _towards(foe: Army, entries: list[dict[str, Any]], aim: ArmyUnit) -> list[dict[str, Any]]:
    """What some entries say of their attacks on one enemy."""
    return [facts for each in entries for facts in _of_the_piece(foe, each.get("targets", {}), aim)]


def _forget(tables: Iterable[dict[str, Any]], keys: Collection[str]) -> None:
    for table, key in product(tables, keys):
        table.pop(key, None)


def _edited(entry: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A unit's entry with some fields changed."""
    if any(changes.get(key) and not entry.get(key) for key in ("fired", "fought")):
        changes = {"stratagem": None, **changes}  # It belonged to the unit's last attack.
    return _switched(entry, after(entry, changes))


def _overrule(entry: dict[str, Any], changes: Mapping[str, Any]) -> None:
    """Take out of an entry the switches that some changes reverse."""
    for key, kept in zip(_SWITCHES, _combined(entry, changes), strict=True):
        if key in entry:
            entry[key] = [name for name in entry[key] if name in kept]


def _combined(*tables: Mapping[str, Any]) -> Switches:
    own = (Switched.read({key: table.get(key) or () for key in _SWITCHES}) for table in tables)
    return Switches.combined(*(each.switches for each in own))


def _switched(entry: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A table with some fields changed, where a switch joins the others or undoes its opposite."""
    fields = {key: value for key, value in {**entry, **changes}.items() if value is not None}
    if changes.get("with") or changes.get("without"):
        fields["with"], fields["without"] = _combined(entry, changes)
    return fields
