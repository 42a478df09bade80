"""Two units, by name, as a scenario."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from oddsmith import values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue, Scope, Selection
from oddsmith.datasheets.records import EDITIONS
from oddsmith.errors import InputError, in_field
from oddsmith.fielding import accounts
from oddsmith.fielding.abilities import check_switches
from oddsmith.fielding.fielded import Fielded, fight, lines, muster, written
from oddsmith.fielding.game import SIDES, Facts, Game, other, stated
from oddsmith.fielding.options import lent_by
from oddsmith.fielding.panel import Panel, read_panel, read_target
from oddsmith.fielding.stances import Builder, Stance
from oddsmith.fielding.state import ROLES, State, States, Switched
from oddsmith.fielding.switches import Switches
from oddsmith.fielding.table import Piece, lay_out, opponents, situation
from oddsmith.lists import Army, fighting_units, pick
from oddsmith.lists.given import army_from
from oddsmith.names import name_key
from oddsmith.warhammer.rules.fields import Names, Switch, Text
from oddsmith.warhammer.rules.profiles import Unit
from oddsmith.warhammer.rules.scenario import Scenario, Situation


class Pairing(Switched, States):
    """Two units by name, and where to find them."""

    attacker: Text
    target: Annotated[Unit | str, values.read_by(read_target)]
    melee: Switch = False
    weapons: Names = ()
    faction: Text = ""
    target_faction: Text = ""
    edition: Text = ""
    source: Text = ""
    attacker_army: Any = None
    target_army: Any = None
    situation: Annotated[Facts, values.read_by(stated)] = Field(default_factory=dict)
    panel: Annotated[Panel | None, values.read_by(read_panel)] = None
    game: Game | None = None
    side: Annotated[str, values.one_of(*SIDES)] = ""
    """The attacker's, in the game. Absent: the side that has such a unit, the `army` first."""
    reply: Switch = False
    """The target attacks the attacker instead, without `weapons`."""
    reinforced: Switch = False
    """The attacker's plainest dead stand again: the unit that `needed` makes larger and smaller."""


class Corner(NamedTuple):
    """One of the two units, before it is fielded."""

    selection: Selection
    switches: Switches


class Bout(NamedTuple):
    """What a request comes to, once its names are looked up."""

    attacker: Corner
    target: Corner | Unit
    """A unit, if it is written out."""
    situation: Situation
    cp: tuple[int | None, int | None] = (None, None)
    """The attacker's and the target's, in a game."""
    armies: Sequence[Sequence[Selection] | None] = (None, None)
    """The units that each of the two has on the table, if it comes from a list."""
    name: str = ""
    """In a game, the fight by its units' names there, which tell copies apart."""
    spent: Sequence[Collection[str]] = ((), ())
    """The stratagems that each of the two sides has used in this phase of a game."""


def look_up(asked: Pairing, catalogue: Catalogue) -> Bout:
    """Both units in their state, each with all the switches that reach it."""
    bout = _in_game(asked, asked.game, catalogue) if asked.game else _by_names(asked, catalogue)

    def in_state(corner: Corner, own: State, foe: State) -> Corner:
        switches = Switches.combined(corner.switches, asked.switches, own.switches)
        return Corner(own.of(corner.selection, foe), switches)

    ours, theirs = asked.attacker_state, asked.target_state
    if isinstance(bout.target, Corner):
        bout = bout._replace(target=in_state(bout.target, theirs, ours))
    else:
        with in_field("target_state"):
            bout = bout._replace(target=theirs.of_written(bout.target))
    bout = bout._replace(attacker=in_state(bout.attacker, ours, theirs))
    if not asked.reply:
        return bout
    if not isinstance(bout.target, Corner):
        raise InputError("a written target has no weapons to reply with.", field="reply")
    turned = bout._replace(attacker=bout.target, target=bout.attacker)
    return turned._replace(cp=bout.cp[::-1], armies=bout.armies[::-1])


def _by_names(asked: Pairing, catalogue: Catalogue) -> Bout:
    if asked.side:
        raise InputError("this names a side of a game, so give the game too.", field="side")
    target, failure = asked.target, None
    if isinstance(target, str) and not asked.panel:
        try:
            return _looked_up(asked, catalogue, target)
        except lookup.UnknownUnitError as error:
            failure = error
    if isinstance(target, str) and asked.target_army is None:
        units = (
            each for each in (asked.panel or read_panel(None)).targets if isinstance(each, Unit)
        )
        target = next(
            (unit for unit in units if name_key(unit.name) == name_key(str(target))), target
        )
    if failure and isinstance(target, str):
        raise failure
    return _looked_up(asked, catalogue, target)


def _looked_up(asked: Pairing, catalogue: Catalogue, target: Unit | str) -> Bout:
    names = {"attacker": asked.attacker} | ({"target": target} if isinstance(target, str) else {})
    armies = {role: _army(catalogue, asked, role) for role in names}
    corners = [Corner(each, Switches()) for each in _selections(catalogue, asked, names, armies)]
    theirs = corners[1] if isinstance(target, str) else target
    units = [_units(army) if (army := armies.get(role)) else None for role in ROLES]
    return Bout(corners[0], theirs, Situation.read(asked.situation), armies=units)


def _in_game(asked: Pairing, game: Game, catalogue: Catalogue) -> Bout:
    for key in ("attacker_army", "target_army", "faction", "target_faction", "panel"):
        if getattr(asked, key):
            raise InputError("the game has both lists, so leave this out.", field=key)
    if not isinstance(asked.target, str):
        raise InputError("name a unit of the game.", field="target")
    with in_field("game"):
        forces = lay_out(game.looked_up_in(asked.edition, asked.source), catalogue)
    side, ours, theirs = opponents(forces, asked.attacker, asked.target, asked.side)
    pair = (theirs, ours) if asked.reply else (ours, theirs)
    facts, corners = situation(*pair, asked.situation), []
    for piece in (ours, theirs):
        if piece.unit.problem or not piece.selection:
            raise InputError(piece.unit.problem)
        said = _against_the_game(*pair, asked.melee, facts) if piece is pair[0] else ()
        selection = replace(piece.selection, notes=(*piece.selection.notes, *said))
        corners.append(Corner(selection, piece.switches))
    both = forces[side], forces[other(side)]
    cp = both[0].cp, both[1].cp
    armies = [[piece.selection for piece in force.standing if piece.selection] for force in both]
    name = f"{pair[0].unit.name} {'fight' if asked.melee else 'shoot at'} {pair[1].unit.name}"
    played = [] if facts.overwatch else both[0].played(asked.melee)
    spent = (
        [*played, *both[0].switched_stratagems("attack", asked.melee)],
        both[1].switched_stratagems("defence", asked.melee),
    )
    return Bout(corners[0], corners[1], facts, cp, armies, name, spent)


def _against_the_game(
    attacker: Piece, target: Piece, melee: bool, facts: Situation
) -> Iterator[str]:
    """Why the game, as it is recorded, would not allow an attack."""
    if attacker.fought if melee else attacker.fired and not facts.overwatch:
        yield f"In the game, {attacker.unit.name} has already {'fought' if melee else 'fired'}."
    if not attacker.reaches(target):
        yield f"In the game, {attacker.unit.name} cannot reach {target.unit.name}."


def matchup(asked: Pairing, catalogue: Catalogue) -> Scenario:
    """The fight, with the blows that may answer it and all that a player could still switch."""
    return staged(asked, look_up(asked, catalogue), catalogue)


def staged(asked: Pairing, bout: Bout, catalogue: Catalogue) -> Scenario:
    """The same, once its names are looked up."""
    melee, only, facts = asked.melee, () if asked.reply else asked.weapons, bout.situation
    attacker = muster(catalogue, *bout.attacker, only, melee)
    if asked.reinforced and attacker.members[0].fallen:
        facts = attacker.weakened(facts)
        attacker = muster(catalogue, *bout.attacker, only, melee, reinforced=True)
    if isinstance(bout.target, Corner):
        target = muster(catalogue, *bout.target)
    else:
        target = written(Stance(bout.target), attacker.edition)
    assert attacker.abilities
    both = {"attack": attacker.abilities, "defence": target.abilities}
    sides = {side: abilities for side, abilities in both.items() if abilities}
    check_switches(asked.switches, list(sides.values()))
    for side, role in zip(sides, ROLES[::-1] if asked.reply else ROLES, strict=False):
        with in_field(f"{role}_state"):
            check_switches(getattr(asked, f"{role}_state").switches, [sides[side]])
    if asked.reply and melee:
        replying = Builder(attacker.abilities, True, replying=True).offence()
        attacker = replace(attacker, offence=lambda _: replying)
    scenario = fight(attacker, target, melee, situation=facts)
    notes, ignored = list(scenario.notes), list(scenario.ignored)
    if not scenario.weapons:
        notes.append(_unarmed(attacker, melee))
    if attacker.edition != target.edition:
        notes.append(f"{target.name} is from {target.edition}, but plays by {attacker.edition}.")
    if melee and target.abilities:
        blows = Builder(target.abilities, True, replying=True).self_contained()
        scenario = scenario.replace(strike_back=blows)
        ignored += Builder(sides["attack"], True).lost_in_strike_back()
    available = []
    for (side, abilities), army in zip(sides.items(), bout.armies, strict=False):
        role = ROLES[(side == "attack") == asked.reply]
        notes += [
            f"On for the {role}: {line}" for line in accounts.switched_on(abilities, side, melee)
        ]
        lent = None if army is None else lent_by(army)
        available += accounts.available(abilities, side, melee, lent)
    named = (*asked.switched_on, *asked.attacker_state.switched_on, *asked.target_state.switched_on)
    notes += accounts.remarks(named, sides, melee)
    grants = (grant for side, unit in sides.items() for grant in unit.active(side, melee))
    if any(grant.ability.basis == "source" for grant in grants):
        notes.append("'oddsmith data update' gets the printed text of the unchecked rules.")
    return scenario.replace(
        name=lines(bout.name or scenario.name)[0],
        attacker=scenario.attacker.replace(most_models=attacker.most_models),
        ignored=lines(*ignored),
        available=lines(*available),
        notes=lines(*notes),
    )


def _unarmed(attacker: Fielded, melee: bool) -> str:
    if any(member.sheet.incomplete for member in attacker.members):
        return f"The weapons of {attacker.name} are missing from the data: these are not its odds."
    if any(member.fallen for member in attacker.members):
        return f"No model that is left of {attacker.name} has a weapon for this attack."
    if melee:
        return f"{attacker.name} has no melee weapons."
    return f"{attacker.name} has no ranged weapons by default. For a fight, add --melee."


def _selections(
    catalogue: Catalogue, asked: Pairing, names: dict[str, str], armies: dict[str, Army | None]
) -> list[Selection]:
    """The units of these roles, from the newest edition that has them all."""
    scope = lookup.read_scope(asked.faction, asked.edition, asked.source)
    listed = {}
    for side, army in armies.items():
        if army:
            with in_field(f"{side}_army"):
                listed[side] = pick(army, names[side])
    editions = [scope.edition] if scope.edition else [s.datasheet.edition for s in listed.values()]
    errors = []
    for edition in editions or EDITIONS:
        found: list[Selection] = []
        try:
            for side in names:
                within = scope._replace(edition=edition)
                found.append(listed.get(side) or _by_name(catalogue, asked, side, within))
        except lookup.UnknownUnitError as error:
            errors.append((len(found), error))
        else:
            return found
    raise max(errors, key=lambda pair: pair[0])[1]


def _by_name(catalogue: Catalogue, asked: Pairing, side: str, scope: Scope) -> Selection:
    """`faction` narrows either name that it can, and must fit at least one."""
    text = getattr(asked, side)
    scope = scope._replace(source="") if scope.source == "user" else scope
    if side == "target" and asked.target_faction:
        return lookup.select(catalogue, text, scope._replace(faction=asked.target_faction))
    try:
        return lookup.select(catalogue, text, scope)
    except lookup.UnknownUnitError as error:
        if not scope.faction:
            raise
        if side == "attacker":
            if not isinstance(asked.target, str):
                raise
            try:
                lookup.select(catalogue, asked.target, scope)
            except InputError:
                raise error from None
    return lookup.select(catalogue, text, scope._replace(faction=""))


def _army(catalogue: Catalogue, asked: Pairing, side: str) -> Army | None:
    """A side's list, given as its text or as a request to `api.army`."""
    if (given := getattr(asked, f"{side}_army")) is None:
        return None
    scope = lookup.read_scope(asked.faction, asked.edition, asked.source)
    with in_field(f"{side}_army"):
        return army_from(given, catalogue, scope._replace(faction=""))


def _units(army: Army) -> list[Selection]:
    return [fighter.selection for fighter in fighting_units(army) if fighter.selection]
