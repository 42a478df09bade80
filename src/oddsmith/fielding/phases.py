"""From two lists, or a game, to the phase that the turn planner takes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from oddsmith import values
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.errors import InputError, LimitError, MissingFieldError, in_field
from oddsmith.fielding import scorecard
from oddsmith.fielding.abilities import check_switches
from oddsmith.fielding.equip import Figure
from oddsmith.fielding.fielded import Fielded
from oddsmith.fielding.game import SIDES, Facts, Game, layered, other, stated
from oddsmith.fielding.losses import falling, struck
from oddsmith.fielding.means import notes_on
from oddsmith.fielding.options import Option, options
from oddsmith.fielding.stances import Builder
from oddsmith.fielding.switches import Switches
from oddsmith.fielding.table import (
    Force,
    Piece,
    built,
    facts_between,
    lay_out,
    list_unit,
    situation,
)
from oddsmith.lists.fighters import attached_unit
from oddsmith.names import holds, unique
from oddsmith.warhammer.decisions.turn.phase import (
    MAX_UNITS,
    Attacker,
    Form,
    Loss,
    Phase,
    Quarry,
    Wishes,
    by_name,
    check_once,
    named,
)
from oddsmith.warhammer.rules.fields import Names, Switch, Text
from oddsmith.warhammer.rules.profiles import Unit
from oddsmith.warhammer.rules.ruleset import Ruleset
from oddsmith.warhammer.rules.ruleset_files import load_ruleset
from oddsmith.warhammer.rules.scenario import Situation


class Clash(Wishes):
    """Two lists or a game, and what the player asks of one side's phase."""

    army: Any = None
    enemy: Any = None
    game: Game | None = None
    side: Annotated[str, values.one_of(*SIDES)] = SIDES[0]
    melee: Switch = False
    switched_on: Names = Field((), alias="with")
    without: Names = ()
    edition: Text = ""
    source: Text = ""
    situation: Annotated[Facts, values.read_by(stated)] = Field(default_factory=dict)
    ruleset: Annotated[Ruleset | None, values.read_by(lambda v: load_ruleset(v, folder=None))] = (
        None
    )

    @property
    def done(self) -> str:
        """The field of a game that marks a unit's part in this phase as over."""
        return "fought" if self.melee else "fired"


def field_phase(asked: Clash, catalogue: Catalogue) -> tuple[Phase, Game]:
    """The phase that is left, and the game once the request's results are recorded."""
    game, switches = _game(asked), Switches(asked.switched_on, asked.without)
    forces = lay_out(game, catalogue, dict.fromkeys(SIDES, switches))
    pieces = [piece for force in forces.values() for piece in force.pieces]
    check_switches(switches, [piece.unit.abilities for piece in pieces if piece.unit.abilities])
    ours, theirs = forces[asked.side], forces[other(asked.side)]
    changes, recorded = list(_results(asked, ours, theirs)), list(_shared(asked, theirs))
    if changes:
        game = scorecard.with_changes(game, forces, changes)
        forces = lay_out(game, catalogue, dict.fromkeys(SIDES, switches))
        ours, theirs = forces[asked.side], forces[other(asked.side)]
    if (most := max(len(ours.standing), len(theirs.standing))) > MAX_UNITS:
        raise LimitError(f"a list has {most} units; a phase can be planned for {MAX_UNITS} a side.")
    offers = {p: _stratagems(p, ours, theirs, asked) if asked.cp else [] for p in ours.standing}
    costs = {o.ability: o.cost or 0 for own in offers.values() for o in own}
    played = [card for card in unique(ours.played(asked.melee)) if card in costs]
    spent = sum(costs[card] for card in played)
    cp = asked.cp - spent if ours.cp is None else min(asked.cp - spent, ours.cp)
    on = ours.switched_stratagems("attack", asked.melee)
    gone, helped = {*played, *on}, {piece for pieces in on.values() for piece in pieces}
    offers = {
        piece: [o for o in own if o.ability not in gone and (o.cost or 0) <= cp]
        if piece not in helped
        else []
        for piece, own in offers.items()
        if not getattr(piece, asked.done)
    }
    assert ours.army
    fielded = [piece.unit for piece in (*offers, *theirs.standing)]
    phase = Phase(
        asked.ruleset or load_ruleset(ours.army.edition),
        tuple(_attacker(p, offers.get(p), theirs, asked, catalogue) for p in ours.pieces),
        tuple(_quarry(piece, asked.melee) for piece in theirs.pieces),
        fired=tuple(piece.unit.name for piece in ours.standing if piece not in offers),
        costs=costs,
        notes=(*recorded, *_notes(asked, ours, theirs, offers, spent), *notes_on(fielded)),
        ignored=(
            *(f"{unit.name} is left out: {unit.problem}" for unit in fielded if unit.problem),
            *(
                str(line)
                for force in (ours, theirs)
                if force.army
                for line in force.army.unresolved
            ),
        ),
    )
    wishes = _renamed(asked, ours, theirs) | {"fired": (), "played": played, "cp": cp + spent}
    phase = phase.wished(asked.model_copy(update=wishes))
    living = {piece.unit.name for piece in ours.standing}
    return replace(phase, attackers=tuple(a for a in phase.attackers if a.name in living)), game


def _game(asked: Clash) -> Game:
    for side in SIDES:
        if asked.game and getattr(asked, side) is not None:
            raise InputError("the game has both lists, so leave this out.", field=side)
        if not asked.game and getattr(asked, side) is None:
            raise MissingFieldError(field=side)
    game = asked.game or Game.read({side: {"list": getattr(asked, side)} for side in SIDES})
    return game.looked_up_in(asked.edition, asked.source)


def _piece(force: Force, typed: str) -> Piece:
    """The piece that the planner calls so, or that the list does."""
    return next((p for p in force.pieces if p.unit.name == typed), None) or force.piece(typed)


def _renamed(asked: Clash, ours: Force, theirs: Force) -> dict[str, Any]:
    """The wishes that name units, with the names that the phase has for them."""
    found: dict[str, Any] = {}
    for key in ("worth", "kill"):
        with in_field(key):
            found[key] = by_name(getattr(asked, key), lambda name: _piece(theirs, name).unit.name)
    for key in ("fix", "forbid"):
        with in_field(key):
            pairs = ((_piece(ours, a), _piece(theirs, t)) for a, t in getattr(asked, key))
            found[key] = [(attacker.unit.name, target.unit.name) for attacker, target in pairs]
    return found


def _results(asked: Clash, ours: Force, theirs: Force) -> Iterator[scorecard.Entry]:
    """What the request records, as changes to the game."""
    fired: list[Piece] = []
    for typed in asked.fired:
        with in_field("fired"):
            if getattr(piece := _piece(ours, typed), asked.done) or piece in fired:
                raise InputError(
                    f"{piece.unit.name} has {asked.done} already. Nothing was changed."
                )
        fired.append(piece)
    with in_field("played"):
        used = _users(asked, fired, ours, theirs)
        check_once([*ours.played(asked.melee), *(option.ability for option in used.values())])
    for piece in fired:
        card = used[piece].ability if piece in used else None
        yield asked.side, piece.number, {asked.done: True, "stratagem": card}
    if used and ours.cp is not None:
        spent = sum(option.cost or 0 for option in used.values())
        yield asked.side, None, {"cp": max(ours.cp - spent, 0)}
    hit: set[Piece] = set()
    for typed, loss in asked.lost.items():
        with in_field(f"lost.{typed}"):
            if (piece := _piece(theirs, typed)) in hit:
                raise InputError("this unit is named twice. Give its whole loss once.")
            hit.add(piece)
            for number, fields in _struck(piece, theirs, loss):
                yield other(asked.side), number, fields


def _shared(asked: Clash, theirs: Force) -> Iterator[str]:
    """A note for each loss that names a leader, and falls on the whole of its unit."""
    assert theirs.army
    for typed in asked.lost:
        unit = _piece(theirs, typed).unit
        if len(unit.members) > 1 and "+" not in typed and list_unit(theirs.army, typed).attached_to:
            yield (
                f"The loss of {typed!r} fell on all of {unit.name}, its leaders last. `game set` "
                "records a leader's own."
            )


def _users(asked: Clash, fired: Sequence[Piece], ours: Force, theirs: Force) -> dict[Piece, Option]:
    """Who used each stratagem played: the last unit that could, leaving one for each other."""
    if len(asked.played) > len(fired):
        raise InputError("also name the unit that used it, as fired.")
    usable = {piece: _stratagems(piece, ours, theirs, asked) for piece in fired if asked.played}
    offered = [option for own in usable.values() for option in own]
    ways: list[dict[Piece, Option]] = []
    for typed in asked.played:
        cards = unique(o.ability for o in offered if holds(o.ability, typed))
        name = named(
            typed, cards or unique(o.name for o in offered), "stratagem of the units that fired"
        )
        own = ((p, o) for p in fired for o in usable[p] if name in (o.ability, o.name))
        ways.insert(0, dict(own))
    users: dict[Piece, Option] = {}
    for way in sorted(ways, key=len):
        if not (free := [piece for piece in way if piece not in users]):
            raise InputError("a unit can use only one stratagem. Name each unit that used one.")
        users[free[-1]] = way[free[-1]]
    return users


def _struck(piece: Piece, force: Force, loss: Loss) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each member's state after a loss: its wounded model goes first, then its plainest."""
    if not piece.unit.abilities:
        raise InputError(piece.unit.problem)
    assert force.army
    assert piece.number
    builder, members = Builder(piece.unit.abilities, False), piece.unit.members
    wounds: dict[Figure, int] = {}
    for member in members:
        last = {figure: builder.is_character(member, figure.model) for figure in falling(member)}
        for figure in sorted(last, key=last.__getitem__):
            wounds[figure] = figure.wounds_left or builder.wounds(figure)
    taken = zip(wounds, loss.shared(list(wounds.values())), strict=True)
    left = {figure: wounds[figure] - n for figure, n in taken if n}
    units = attached_unit(force.army, force.army.units[piece.number - 1])
    for member in members:
        if own := {figure: n for figure, n in left.items() if figure in member.figures}:
            yield units[member.place].number, struck(member, own)


def _stratagems(piece: Piece, force: Force, foe: Force, asked: Clash) -> list[Option]:
    """Naming one takes what it asks for as met, so a fact counts only if it holds for all targets.

    A distance need only be known, since each target's own still decides.
    """
    army = [each.selection for each in force.standing if each.selection]
    known = [facts_between(piece, target) for target in foe.standing if piece.reaches(target)]
    shared = {
        key: value
        for key, value in (known[0] if known else {}).items()
        if all(key in each and (each[key] == value or key == "distance") for each in known)
    }
    facts = Situation.read(layered(shared, asked.situation))
    found = options(piece.unit, "attack", asked.melee, facts, army)
    return [option for option in found if option.kind == "stratagem"]


def _is_placeable(option: Option) -> bool:
    return option.modelled and option.cost is not None and not option.condition


def _attacker(
    piece: Piece, offers: list[Option] | None, foe: Force, asked: Clash, catalogue: Catalogue
) -> Attacker:
    """`offers` is None for a unit that takes no further part."""

    def form(unit: Fielded) -> Form:
        stance = unit.offence(asked.melee)
        plain = Form(stance.unit, stance.weapons, waiting=stance.waiting)
        return plain._replace(ignored=stance.ignored, unchecked=stance.unchecked)

    if offers is None:
        return Attacker(piece.unit.name, (), {})
    forms = [form(piece.unit)]
    for option in filter(_is_placeable, offers if forms[0].weapons else ()):
        assert piece.selection
        switches = Switches.combined(piece.switches, option.switches)
        helped = built(catalogue, piece.selection, switches, piece.unit.name)
        paid = {"stratagem": option.name, "card": option.ability, "cost": option.cost}
        forms.append(form(helped)._replace(**paid))  # type: ignore[arg-type]
    reach = {
        target.unit.name: situation(piece, target, asked.situation)
        for target in foe.standing
        if piece.reaches(target)
    }
    return Attacker(piece.unit.name, tuple(forms), reach)


def _quarry(piece: Piece, melee: bool) -> Quarry:
    """One that cannot be attacked has no models, but keeps its name."""
    if piece.unit.problem:
        return Quarry(piece.unit.name, Unit())
    stance = piece.unit.defence(melee)
    caveats = stance.ignored, stance.unchecked, stance.waiting
    return Quarry(piece.unit.name, stance.unit, None, *caveats)


def _notes(
    asked: Clash, ours: Force, theirs: Force, offers: dict[Piece, list[Option]], spent: int
) -> Sequence[str]:
    notes, armed = [], [piece for piece in offers if piece.unit.offence(asked.melee).weapons]
    if unplaced := [
        piece.unit.name
        for piece in armed
        if piece.reach is None
        and any(situation(piece, t, asked.situation).distance is None for t in theirs.standing)
    ]:
        who = "every unit is" if len(unplaced) == len(armed) else "these are"
        names = "" if len(unplaced) == len(armed) else f": {', '.join(unplaced)}"
        half = "" if asked.melee else " Melta and Rapid Fire need a distance, or half range."
        notes.append(
            f"Where no reach or distance is given, {who} taken to reach every target{names}. "
            f"A game file holds both.{half}"
        )
    if any(len(piece.unit.members) > 1 for piece in theirs.standing):
        notes.append(
            "What a leader and its bodyguard give each other lasts for the whole plan. Once one "
            "of them is destroyed, record that and plan again."
        )
    stances = [
        *(piece.unit.offence(asked.melee) for piece in armed),
        *(piece.unit.defence(asked.melee) for piece in theirs.standing),
    ]
    if waiting := unique(re.split(r": | \(", line)[0] for each in stances for line in each.waiting):
        names = ", ".join(waiting)
        notes.append(f"These apply only where a distance or a fact of the table says so: {names}.")
    notes += [
        f"{card} is switched on for {', '.join(piece.unit.name for piece in pieces)}, so it is "
        "taken as played and paid for, and as the one stratagem of each."
        for card, pieces in ours.switched_stratagems("attack", asked.melee).items()
    ]
    if ours.cp is not None and ours.cp < asked.cp - spent:
        notes.append(f"The game has {ours.cp} CP left, so the plan spends no more than that.")
    elif ours.cp and not asked.cp:
        notes.append(f"None of the game's {ours.cp} CP is spent. --cp says how many may be.")
    held = {o.name: o for own in offers.values() for o in own if not _is_placeable(o)}
    reasons = {
        name: f"it has a condition ({o.condition})"
        if o.modelled and o.condition
        else "its effect or its cost is not known"
        for name, o in held.items()
    }
    notes += [f"{name} is not placed, since {why}." for name, why in reasons.items()]
    return [*notes, *(line for force in (ours, theirs) if force.army for line in force.army.notes)]
