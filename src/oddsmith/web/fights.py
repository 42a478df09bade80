"""The scenario that the 40k page's two sides stand for."""

from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, Field

from oddsmith.errors import in_field
from oddsmith.fielding.fielded import fight, lines, written
from oddsmith.fielding.stances import Stance
from oddsmith.values import Value
from oddsmith.warhammer.decisions.buffs import buffs
from oddsmith.warhammer.rules.fields import Extra, Names, Switch, Text
from oddsmith.warhammer.rules.profiles import Unit, read_weapons
from oddsmith.warhammer.rules.ruleset_files import load_ruleset
from oddsmith.warhammer.rules.scenario import Scenario, TextLines

_SHARED = {"count", "wounds", "wounds_lost", "fnp", "fnp_mortal"}
"""What is typed for a group while its unit is the target, and holds when it attacks."""


class _Unit(Value):
    """A unit as it was typed. Its values are read once its buffs have been added."""

    model_config = ConfigDict(extra="allow")
    groups: tuple[Extra, ...] = ()
    effects: tuple[Any, ...] = ()


class _Side(Value):
    edition: Text = ""
    unit: _Unit
    attacker: _Unit = Field(default_factory=_Unit)
    weapons: Any = ()
    buffs: Names = ()
    ignored: TextLines = ()
    unchecked: TextLines = ()
    notes: TextLines = ()

    def buffed(self, unit: Mapping[str, Any], role: str) -> Unit:
        """A unit with the side's buffs."""
        added = [buffs()[role].get(name, name) for name in self.buffs]
        return Unit.read({**unit, "effects": [*unit["effects"], *added]})


class _Page(Value):
    """The fields that are not named here are a scenario's."""

    model_config = ConfigDict(extra="allow")
    sides: tuple[_Side, _Side]
    melee: Switch = False
    ruleset: Any


def scenario(request: object) -> Scenario:
    """The first of the `sides` attacks the second."""
    page = _Page.read(request)
    ours, theirs = page.sides
    with in_field("ruleset"):
        ruleset = load_ruleset(page.ruleset, folder=None)
    with in_field("weapons"):
        weapons = read_weapons(ours.weapons)
    with in_field("attacker"):
        offence = Stance(
            ours.buffed(_attacker(ours), "attacker"), weapons, ours.ignored, ours.unchecked
        )
    with in_field("target"):
        defence = Stance(
            theirs.buffed(dict(theirs.unit), "defender"), (), theirs.ignored, theirs.unchecked
        )
    units = written(offence, ours.edition), written(defence, theirs.edition)
    base = ruleset.name.removesuffix(", changed")
    mixed = [unit for unit in units if unit.edition not in ("", base)]
    notes = [f"{unit.name} is from {unit.edition}, but plays by {base}." for unit in mixed]
    terms = {"name": "", "ruleset": ruleset, "notes": lines(*ours.notes, *theirs.notes, *notes)}
    return fight(*units, page.melee, **(dict(page.model_extra or {}) | terms))


def _typed_for(group: Mapping[str, Any], unit: _Unit) -> dict[str, Any]:
    alike = (typed for typed in unit.groups if typed.get("name") == group.get("name"))
    return {field: value for typed in alike for field, value in typed.items() if field in _SHARED}


def _attacker(side: _Side) -> dict[str, Any]:
    unit = dict(side.unit)
    groups = [group | _typed_for(group, side.unit) for group in side.attacker.groups]
    named = {field: unit[field] for field in ("name", "keywords") if field in unit}
    return dict(side.attacker) | named | {"groups": groups}
