"""Two units, by name, as a scenario."""

from typing import Any

from pydantic import Field

from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue, Scope, Selection
from oddsmith.datasheets.records import EDITIONS
from oddsmith.errors import InputError, in_field
from oddsmith.fielding import accounts
from oddsmith.fielding.abilities import check_switches
from oddsmith.fielding.fielded import Fielded, fight, lines, muster
from oddsmith.fielding.stances import Builder
from oddsmith.fielding.switches import Switches
from oddsmith.values import Value
from oddsmith.warhammer.rules.fields import Names, Switch, Text
from oddsmith.warhammer.rules.scenario import Scenario


class Pairing(Value):
    """Two units by name, and where to find them."""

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


def matchup(asked: Pairing, catalogue: Catalogue) -> Scenario:
    """The fight, with the blows that may answer it and all that a player could still switch."""
    switches, melee = Switches(asked.switched_on, asked.without), asked.melee
    ours, theirs = _selections(catalogue, asked)
    attacker = muster(catalogue, ours, switches, asked.weapons, melee)
    target = muster(catalogue, theirs, switches)
    assert attacker.abilities
    assert target.abilities
    sides = {"attack": attacker.abilities, "defence": target.abilities}
    check_switches(switches, list(sides.values()))
    scenario = fight(attacker, target, melee)
    notes, ignored = list(scenario.notes), list(scenario.ignored)
    if not scenario.weapons:
        notes.append(_unarmed(attacker, melee))
    if attacker.edition != target.edition:
        notes.append(f"{target.name} is from {target.edition}, but plays by {attacker.edition}.")
    if melee:
        scenario = scenario.replace(strike_back=Builder(target.abilities, True).self_contained())
        ignored += Builder(attacker.abilities, True).lost_in_strike_back()
    available = []
    for side, abilities in sides.items():
        role = "attacker" if side == "attack" else "target"
        notes += [
            f"On for the {role}: {line}" for line in accounts.switched_on(abilities, side, melee)
        ]
        available += accounts.available(abilities, side, melee)
    notes += accounts.remarks(switches.on, sides, melee)
    grants = (grant for side, unit in sides.items() for grant in unit.active(side, melee))
    if any(grant.ability.basis == "source" for grant in grants):
        notes.append("'oddsmith data update' gets the printed text of the unchecked rules.")
    return scenario.replace(
        ignored=lines(*ignored), available=lines(*available), notes=lines(*notes)
    )


def _unarmed(attacker: Fielded, melee: bool) -> str:
    if any(member.sheet.incomplete for member in attacker.members):
        return f"The weapons of {attacker.name} are missing from the data: these are not its odds."
    if melee:
        return f"{attacker.name} has no melee weapons."
    return f"{attacker.name} has no ranged weapons by default. For a fight, add --melee."


def _selections(catalogue: Catalogue, asked: Pairing) -> tuple[Selection, Selection]:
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
            try:
                lookup.select(catalogue, asked.target, scope)
            except InputError:
                raise error from None
    return lookup.select(catalogue, text, scope._replace(faction=""))


def _from_army(catalogue: Catalogue, army: object, text: str, side: str, scope: Scope) -> Selection:
    """A unit of a list, given as its text or as a request to `api.army`."""
    from oddsmith.lists import pick
    from oddsmith.lists.given import army_from

    with in_field(f"{side}_army"):
        return pick(army_from(army, catalogue, scope._replace(faction="")), text)
