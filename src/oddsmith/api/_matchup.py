"""Two units, by name, as a scenario."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import Field

from oddsmith import values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.abilities.matching import switch_key
from oddsmith.datasheets.catalogue import Catalogue, Scope, Selection
from oddsmith.datasheets.records import EDITIONS
from oddsmith.errors import InputError, in_field
from oddsmith.fielding.muster import Mustered, muster
from oddsmith.fielding.switches import Switches, check_switches
from oddsmith.values import Value
from oddsmith.warhammer.rules.fields import Switch, Text

_LONGEST_LINE = 2000


def _names(value: object) -> tuple[str, ...]:
    """A list of names. One text is one name, since a name may hold a comma."""
    return values.words([value] if isinstance(value, str) else value)


Names = Annotated[tuple[str, ...], values.read_by(_names)]


class _Request(Value):
    attacker: Text
    target: Text
    melee: Switch = False
    weapons: Names = ()
    switched_on: Names = Field((), alias="with")
    without: Names = ()
    faction: Text = ""
    target_faction: Text = ""
    edition: Text = ""
    source: Text = ""
    attacker_army: Any = None
    target_army: Any = None


def given(request: object) -> object:
    """A request without the keys that were left blank."""
    if isinstance(request, Mapping):
        return {key: value for key, value in request.items() if value is not None}
    return request


@contextmanager
def catalogue_or_store(catalogue: Catalogue | None) -> Iterator[Catalogue]:
    """The catalogue given, or else the user's store."""
    if catalogue is not None:
        yield catalogue
        return
    from oddsmith.datasheets.store import open_catalogue

    with open_catalogue() as store:
        yield store


def matchup(request: Mapping[str, Any], catalogue: Catalogue | None = None) -> dict[str, Any]:
    """The scenario in which one unit attacks another, ready for `attack` or for a file.

    `attacker` and `target` are texts such as "5 Intercessor Squad + Captain", or name units of
    `attacker_army` and `target_army`. The other keys are `melee`, `weapons`, `with`, `without`,
    `faction`, `target_faction`, `edition` and `source`.
    """
    asked = _Request.read(given(request))
    switches, melee = Switches(asked.switched_on, asked.without), asked.melee
    with catalogue_or_store(catalogue) as found, found.at_once():
        attacker, target = (muster(found, each, switches) for each in _selections(found, asked))
        check_switches(switches, [attacker.abilities, target.abilities])
        weapons = attacker.weapons(melee, asked.weapons)
        scenario: dict[str, Any] = {
            "name": f"{attacker.name} {'fight' if melee else 'shoot at'} {target.name}",
            "ruleset": attacker.edition,
            "weapons": weapons,
            "attacker": attacker.attacker(melee),
            "target": target.target(melee),
        }
        if melee:
            scenario["strike_back"] = target.weapons(True, striking_back=True)
        notes = [*attacker.notes(), *target.notes()]
    if not weapons:
        notes.append(_unarmed(attacker, melee))
    if attacker.edition != target.edition:
        notes.append(f"{target.name} is from {target.edition}, but plays by {attacker.edition}.")
    sides = ((attacker, "attack"), (target, "defence"))
    ignored = [line for unit, side in sides for line in unit.ignored(side)]
    ignored += attacker.lost_in_strike_back() if melee else []
    ignored += _idle(switches, sides, melee)
    available = [line for unit, side in sides for line in unit.abilities.available(side, melee)]
    notes += [
        f"On for the {'attacker' if side == 'attack' else 'target'}: {line}"
        for unit, side in sides
        for line in unit.abilities.switched_on(side, melee)
    ]
    for key, lines in {"ignored": ignored, "available": available, "notes": notes}.items():
        scenario[key] = list(dict.fromkeys(line[:_LONGEST_LINE] for line in lines))
    data: dict[str, Any] = values.to_data(scenario)
    return data


def _unarmed(attacker: Mustered, melee: bool) -> str:
    if any(part.sheet.incomplete for part in attacker.parts):
        return f"The weapons of {attacker.name} are missing from the data: these are not its odds."
    if melee:
        return f"{attacker.name} has no melee weapons."
    return f"{attacker.name} has no ranged weapons by default. For a fight, add --melee."


def _idle(switches: Switches, sides: Sequence[tuple[Mustered, str]], melee: bool) -> list[str]:
    """A line for each ability that was switched on, yet is not part of this attack."""
    used = {
        switch_key(name)
        for unit, side in sides
        for grant in unit.abilities.active(side, melee)
        for name in (grant.name, grant.ability.name, grant.rule.option, grant.ability.detachment)
    }
    return [
        f"{name} (switched on, but it changes nothing in this attack)"
        for name in switches.on
        if switch_key(name) not in used
    ]


def _selections(catalogue: Catalogue, asked: _Request) -> tuple[Selection, Selection]:
    """Both units, from the newest edition that has them both."""
    scope = lookup.read_scope(asked.faction, asked.edition, asked.source)
    sides = {"attacker": asked.attacker_army, "target": asked.target_army}
    listed = {
        side: _from_army(catalogue, army, getattr(asked, side), side, scope)
        for side, army in sides.items()
        if army is not None
    }
    editions = [scope.edition] if scope.edition else [s.datasheet.edition for s in listed.values()]
    errors = []
    for edition in editions or EDITIONS:
        found: list[Selection] = []
        try:
            for side in sides:
                within = scope._replace(edition=edition)
                found.append(listed.get(side) or _by_name(catalogue, asked, side, within))
        except lookup.UnknownUnitError as error:
            errors.append((len(found), error))
        else:
            return found[0], found[1]
    raise max(errors, key=lambda pair: pair[0])[1]


def _by_name(catalogue: Catalogue, asked: _Request, side: str, scope: Scope) -> Selection:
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
            try:
                lookup.select(catalogue, asked.target, scope)
            except InputError:
                raise error from None
    return lookup.select(catalogue, text, scope._replace(faction=""))


def _from_army(catalogue: Catalogue, army: object, text: str, side: str, scope: Scope) -> Selection:
    """A unit of a list, given as its text or as a request to `api.army`."""
    from oddsmith.api._army import army_from
    from oddsmith.lists import pick

    with in_field(f"{side}_army"):
        return pick(army_from(army, catalogue, scope._replace(faction="")), text)
