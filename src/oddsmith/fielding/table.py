"""A game laid out: each side's units as they stand, and the situation between any two."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from oddsmith import lists
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue, Scope, Selection
from oddsmith.errors import InputError, LimitError, in_field, shown
from oddsmith.fielding import accounts
from oddsmith.fielding.abilities import check_switches
from oddsmith.fielding.fielded import Fielded, absent, muster
from oddsmith.fielding.game import SIDES, Facts, Game, Player, UnitState, layered, other
from oddsmith.fielding.losses import DestroyedError
from oddsmith.fielding.memo import Memo
from oddsmith.fielding.switches import Switches
from oddsmith.lists.army import ArmyUnit
from oddsmith.lists.fighters import NoSuchUnitError, attached_unit, find, label
from oddsmith.lists.given import army_from
from oddsmith.warhammer.rules.scenario import Situation

MAX_UNITS = 60
_AS_A_TARGET = {
    "cover": "cover",
    "distance": "distance",
    "engaged": "target_engaged",
    "on_objective": "target_on_objective",
    "battle_shocked": "target_battle_shocked",
    "below_strength": "target_below_strength",
    "below_half": "target_below_half",
}
_UNITS = Memo[tuple[Fielded, Selection]](256)
_UNTOUCHED = UnitState.read({})


@dataclass(frozen=True, eq=False)
class Piece:
    """A unit with its leaders, as it stands."""

    unit: Fielded
    """Named as in its list. If it is destroyed or has no datasheet, `problem` says so."""
    number: int | None = None
    """Its place in the list, or its bodyguard's."""
    selection: Selection | None = None
    switches: Switches = Switches()  # noqa: RUF009
    """With `selection`, what `muster` was given."""
    destroyed: bool = False
    fired: bool = False
    fought: bool = False
    played: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    """The stratagems that it is recorded to have fired with, and to have fought with."""
    situation: Facts = field(default_factory=dict)
    reach: frozenset[int] | None = None
    targets: Mapping[int | None, Facts] = field(default_factory=dict)
    """These two go by the numbers of the enemy's pieces."""
    everywhere: Facts = field(default_factory=dict)
    """What the game says of every attack."""

    def reaches(self, target: "Piece") -> bool:
        """Whether the game lets it attack this piece. Weapons' ranges are the engine's affair."""
        return self.reach is None or target.number in self.reach


def situation(attacker: Piece, target: Piece, over: Facts | None = None) -> Situation:
    """The situation of one attack: the target's, the attacker's, the pair's, the game's, `over`."""
    return Situation.read(layered(facts_between(attacker, target), over or {}))


def facts_between(attacker: Piece, target: Piece) -> Facts:
    """What the game states of one attack."""
    theirs = {_AS_A_TARGET[k]: v for k, v in target.situation.items() if k in _AS_A_TARGET}
    ours = {key: value for key, value in attacker.situation.items() if key != "cover"}
    if ours.get("engaged"):
        theirs.pop("target_engaged", None)
    back = target.targets.get(attacker.number, {})
    mutual = {"distance": back["distance"]} if "distance" in back else {}
    pair = mutual | attacker.targets.get(target.number, {})
    return layered(theirs, ours, pair, attacker.everywhere)


@dataclass(frozen=True, eq=False)
class Force:
    """One side's units, or a panel's."""

    name: str
    pieces: tuple[Piece, ...]
    """In the list's order, the destroyed too."""
    army: lists.Army | None = None
    cp: int | None = None

    @property
    def standing(self) -> list[Piece]:
        """The pieces that are not destroyed."""
        return [piece for piece in self.pieces if not piece.destroyed]

    def played(self, melee: bool) -> list[str]:
        """The stratagems that the game records for this side's attacks in a phase."""
        return [card for piece in self.pieces for card in piece.played[melee]]

    def switched_stratagems(self, side: str, melee: bool) -> dict[str, list[Piece]]:
        """Those that are switched on for one `side` of a phase, and the pieces that have each."""
        found: dict[str, list[Piece]] = {}
        for piece in self.pieces:
            unit = piece.unit.abilities
            for card in accounts.stratagems(unit, side, melee) if unit else ():
                found.setdefault(card, []).append(piece)
        return found

    def piece(self, name: str) -> Piece:
        """The piece that a number, a name or "Name #2" means. Any of its members will do."""
        assert self.army
        number = _piece_number(self.army, name)
        return next(piece for piece in self.pieces if piece.number == number)


def lay_out(
    game: Game, catalogue: Catalogue, switches: Mapping[str, Switches] | None = None
) -> dict[str, Force]:
    """The `army` and the `enemy`. `switches` holds more for either of them."""
    armies, forces = read_lists(game, catalogue), {}
    for side in SIDES:
        with in_field(side):
            more = (switches or {}).get(side, Switches())
            player, foe = game.player(side), armies[other(side)]
            force = deploy(side, armies[side], catalogue, more, player, foe)
        pieces = tuple(replace(piece, everywhere=game.situation) for piece in force.pieces)
        forces[side] = replace(force, pieces=pieces)
    return told_apart(forces)


def opponents(
    forces: Mapping[str, Force], attacker: str, target: str, side: str = ""
) -> tuple[str, Piece, Piece]:
    """The attacker's side and both pieces. Without a `side`, the names tell, the army first."""
    errors: list[tuple[int, InputError]] = []
    for each in [side] if side else SIDES:
        found: list[Piece] = []
        try:
            found.append(forces[each].piece(attacker))
            return each, found[0], forces[other(each)].piece(target)
        except InputError as error:
            force = forces[other(each) if found else each]
            near = 2 * len(found) + (not isinstance(error, NoSuchUnitError))
            errors.append((near, InputError(f"{force.name}: {error.problem}")))
            with suppress(InputError):
                if near == 2 and (friend := forces[each].piece(target)):
                    both = f"{found[0].unit.name} and {friend.unit.name}"
                    errors[-1] = near, InputError(f"{both} are both of {forces[each].name}.")
    raise max(errors, key=lambda pair: pair[0])[1]


def told_apart(forces: dict[str, Force]) -> dict[str, Force]:
    """Both sides, with different names."""
    army, enemy = (forces[side] for side in SIDES)
    name = f"{enemy.name} (enemy)" if enemy.name == army.name else enemy.name
    return forces | {"enemy": replace(enemy, name=name)}


def read_lists(game: Game, catalogue: Catalogue) -> dict[str, lists.Army]:
    """Both lists, with their attachments made. One that names no edition takes the other's."""
    scope = lookup.read_scope("", game.edition, game.source)

    def read(side: str, scope: Scope, attach: Sequence[str] = ()) -> lists.Army:
        player = game.player(side)
        with in_field(side):
            if player.file:
                problem = "no path is opened here. Put the list's text in 'list'."
                raise InputError(problem, field="file")
            request = {"text": player.list} if isinstance(player.list, str) else dict(player.list)
            return army_from(request | ({"attach": attach} if attach else {}), catalogue, scope)

    surer, rival = sorted((read(side, scope) for side in SIDES), key=lambda a: a.edition_guessed)
    if rival.edition_guessed and not surer.edition_guessed and rival.edition != surer.edition:
        scope = scope._replace(edition=surer.edition)
    return {side: read(side, scope, game.player(side).attach) for side in SIDES}


def deploy(
    side: str,
    army: lists.Army,
    catalogue: Catalogue,
    switches: Switches,
    player: Player | None = None,
    foe: lists.Army | None = None,
) -> Force:
    """An army's units: fresh, or as a `player` has them in a game against `foe`."""
    fighters, states = lists.fighting_units(army), unit_states(army, player) if player else {}
    attached = [attached_unit(army, army.units[fighter.number - 1]) for fighter in fighters]
    if (count := sum(not is_out(members, states) for members in attached)) > MAX_UNITS:
        raise LimitError(f"the list has {count} units; the limit is {MAX_UNITS}.")
    pieces = []
    for fighter, members in zip(fighters, attached, strict=True):
        own = [states.get(member.number, _UNTOUCHED) for member in members]
        said = (player.switches, *(state.switches for state in own)) if player else ()
        with in_field(f"units.{label(army, members[0])}"):
            reaching = Switches.combined(*said, switches)
            piece = _piece(catalogue, fighter, reaching, own if player else [])
            if foe and any(state is not _UNTOUCHED for state in own):
                asked = Switches.combined(*(state.switches for state in own))
                _check_switches(asked, catalogue, [piece], [fighter])
                piece = _placed(piece, own, foe)
        pieces.append(piece)
    units = [piece.unit for piece in pieces]
    if all(piece.unit.problem and not piece.destroyed for piece in pieces):
        raise InputError(units[0].problem if units else "the list has no unit to field.")
    if player:
        _check_switches(player.switches, catalogue, pieces, fighters)
    name = army.name or army.faction or side.capitalize()
    return Force(name, tuple(pieces), army, player.cp if player else None)


def _check_switches(
    switches: Switches, catalogue: Catalogue, pieces: list[Piece], fighters: list[lists.Fighter]
) -> None:
    """Refuse a name that means nothing to these pieces, nor did before their losses."""
    try:
        check_switches(switches, [p.unit.abilities for p in pieces if p.unit.abilities])
    except InputError:
        units = (_piece(catalogue, fighter, switches, []).unit for fighter in fighters)
        if fresh := [unit.abilities for unit in units if unit.abilities]:
            check_switches(switches, fresh)


def is_out(members: Iterable[ArmyUnit], states: Mapping[int, UnitState]) -> bool:
    """Whether a game says that none of an attached unit is left."""
    return all(states.get(member.number, _UNTOUCHED).models_left == 0 for member in members)


def unit_states(army: lists.Army, player: Player) -> dict[int, UnitState]:
    """A player's entries, by their units' numbers."""
    states: dict[int, UnitState] = {}
    for name, state in player.units.items():
        with in_field(f"units.{name}"):
            unit = list_unit(army, name)
            if unit.number in states:
                raise InputError(f"{label(army, unit)} is named twice. Keep one entry.")
        states[unit.number] = state
    return states


def list_unit(army: lists.Army, name: str) -> ArmyUnit:
    """The one unit that a name means. Copies must be told apart, since they fare differently."""
    unit, *copies = find(army, name.strip())
    if copies:
        names = " or ".join(repr(label(army, each)) for each in (unit, *copies))
        raise InputError(f"the list has {len(copies) + 1} of {shown(unit.name)}. Write {names}.")
    return unit


def _piece_number(army: lists.Army, name: str) -> int:
    units = [list_unit(army, part) for part in name.split("+")[:10]]
    number, *others = {unit.attached_to or unit.number for unit in units}
    if others:
        raise InputError(f"{shown(name)}: these are not attached in this game.")
    return number


def _piece(
    catalogue: Catalogue, fighter: lists.Fighter, switches: Switches, states: list[UnitState]
) -> Piece:
    """A unit that cannot be fielded keeps its place, with the reason."""
    selection, points = fighter.selection, fighter.points or None
    if not selection:
        gone = bool(states) and all(state.models_left == 0 for state in states)
        return Piece(absent(fighter.name, points, fighter.problem), fighter.number, destroyed=gone)
    if states:
        selection = _in_state(selection, states)
    try:
        unit = built(catalogue, selection, switches, fighter.name)
    except DestroyedError as error:
        return Piece(absent(fighter.name, points, str(error)), fighter.number, destroyed=True)
    except InputError as error:
        if states and not _piece(catalogue, fighter, switches, []).unit.problem:
            raise  # The state is at fault, and not the data.
        unit = absent(fighter.name, points, str(error))
    return Piece(unit, fighter.number, selection, switches)


def _in_state(selection: Selection, states: list[UnitState]) -> Selection:
    """`states` are those of its members, in their order."""
    leaders = zip(selection.leaders, states[1:], strict=True)
    return replace(
        selection,
        losses=states[0].losses,
        leaders=tuple(replace(leader, losses=state.losses) for leader, state in leaders),
        patches=tuple(patch for state in states for patch in state.patch),
        foe_stated=True,
    )


def built(catalogue: Catalogue, selection: Selection, switches: Switches, name: str) -> Fielded:
    """Copies of a unit, and a unit that has not changed since the last question, are built once."""

    def build() -> Fielded:
        unit = muster(catalogue, selection, switches)
        unit.ignored("attack"), unit.ignored("defence")  # Building its stances may fail too.
        return unit

    key = catalogue.now(), _content(selection), switches
    # Keeping the selection keeps its datasheets, whose identities are in the key, alive.
    unit, _ = _UNITS.get(key, lambda: (build(), selection))
    return replace(unit, name=name)


def _content(selection: Selection) -> Hashable:
    rest = {k: v for k, v in vars(selection).items() if k not in ("datasheet", "leaders")}
    return id(selection.datasheet), repr(rest), tuple(map(_content, selection.leaders))


def _placed(piece: Piece, states: list[UnitState], foe: lists.Army) -> Piece:
    """A piece with what its members' entries say of its place on the table."""
    reaches = [state.reach for state in states if state.reach is not None]
    with in_field("reach"):
        reach = frozenset(_piece_number(foe, name) for names in reaches for name in names)
    targets: dict[int | None, Facts] = {}
    for name, facts in (pair for state in reversed(states) for pair in state.targets.items()):
        with in_field(f"targets.{name}"):
            targets.setdefault(_piece_number(foe, name), {}).update(facts)
    return replace(
        piece,
        fired=any(state.fired for state in states),
        fought=any(state.fought for state in states),
        played=(
            tuple(state.stratagem for state in states if state.stratagem and state.fired),
            tuple(state.stratagem for state in states if state.stratagem and state.fought),
        ),
        situation=layered(*(state.situation for state in reversed(states))),
        reach=reach if reaches else None,
        targets=targets,
    )
