"""The scenario that the 40k page's two sides stand for."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import ConfigDict, Field

from oddsmith.datasheets.catalogue import Catalogue, Selection
from oddsmith.errors import in_field
from oddsmith.fielding.fielded import Fielded, fight, lines, written
from oddsmith.fielding.stances import Stance
from oddsmith.values import Value
from oddsmith.warhammer.decisions.buffs import buffs
from oddsmith.warhammer.rules.fields import NO_SAVE, Extra, Names, Switch, Text
from oddsmith.warhammer.rules.profiles import Unit
from oddsmith.warhammer.rules.ruleset import Ruleset
from oddsmith.warhammer.rules.ruleset_files import load_ruleset
from oddsmith.warhammer.rules.scenario import Scenario, TextLines
from oddsmith.web import picks
from oddsmith.web.edits import Edits, edited_unit, edited_weapons, in_use, wound_patches

PHASES = {"shooting": False, "fighting": True}
_SHARED = {"count", "wounds", "wounds_lost", "fnp", "fnp_mortal"}
"""What is typed for a group while its unit is the target, and holds when it attacks."""


class _Unit(Value):
    """A unit as it was typed. Its values are read once its buffs have been added."""

    model_config = ConfigDict(extra="allow")
    groups: tuple[Extra, ...] = ()
    effects: tuple[Any, ...] = ()


class Side(Value):
    """A `pick` of datasheets with its `edits`, or else the numbers of the fields after them."""

    buffs: Names = ()
    pick: picks.Pick | None = None
    edits: Edits = Field(default_factory=Edits)
    edition: Text = ""
    unit: _Unit = Field(default_factory=_Unit)
    attacker: _Unit = Field(default_factory=_Unit)
    weapons: Any = ()
    ignored: TextLines = ()
    unchecked: TextLines = ()
    waiting: TextLines = ()
    notes: TextLines = ()

    def buffed(self, unit: Mapping[str, Any], role: str) -> Unit:
        """A unit with the side's buffs. A blank Save is none."""
        added = [buffs()[role].get(name, name) for name in self.buffs]
        groups = [{"save": NO_SAVE} | group for group in unit["groups"]]
        return Unit.read({**unit, "groups": groups, "effects": [*unit.get("effects", ()), *added]})


class _Page(Value):
    """The fields that are not named here are a scenario's."""

    model_config = ConfigDict(extra="allow")
    sides: tuple[Any, Any]
    melee: Switch = False
    ruleset: Any


class Fight:
    """The first of a request's `sides` attacks the second."""

    def __init__(self, request: object, catalogue: Catalogue) -> None:
        page = _Page.read(request)
        self.catalogue, self.melee = catalogue, page.melee
        with in_field("ruleset"):
            self.ruleset: Ruleset = load_ruleset(page.ruleset, folder=None)
        self._terms = dict(page.model_extra or {})
        self.sides: dict[str, Side] = {}
        for role, side in zip(("attacker", "target"), page.sides, strict=True):
            with in_field(role):
                self.sides[role] = Side.read(side)

    def mustered(self, role: str) -> picks.Mustered | None:
        """A side's unit before its edits, if it comes from datasheets."""
        side, foe = self.sides[role], self.sides["target" if role == "attacker" else "attacker"]
        if not (pick := side.pick):
            return None
        with in_field(f"{role}.pick"):
            if any("wounds" in changes for changes in side.edits.groups.values()):
                more = wound_patches(side.edits, picks.selected(self.catalogue, pick))
                pick = pick.replace(patches=(*pick.patches, *more))
            return picks.mustered(self.catalogue, pick, bool(foe.pick and foe.pick.has_losses))

    def scenario(self, **units: picks.Mustered) -> Scenario:
        """The scenario. `units` stand in for the `mustered` attacker or target."""
        ours, theirs = (
            self._played(role, units.get(role) or self.mustered(role)) for role in self.sides
        )
        base = self.ruleset.name.removesuffix(", changed")
        mixed = [unit for unit in (ours, theirs) if unit.edition not in ("", base)]
        notes = [f"{unit.name} is from {unit.edition}, but plays by {base}." for unit in mixed]
        terms = {"ruleset": self.ruleset, "notes": lines(*ours.notes, *theirs.notes, *notes)}
        return fight(ours, theirs, self.melee, **(self._terms | terms | {"name": ""}))

    def _played(self, role: str, found: picks.Mustered | None) -> Fielded:
        stance = self._edited(role, *found) if found else self._typed(role)
        source = found.unit if found else self.sides[role]
        return replace(written(stance, source.edition), notes=source.notes)

    def _edited(self, role: str, selection: Selection, unit: Fielded) -> Stance:
        side, attacks = self.sides[role], role == "attacker"
        with in_field(f"{role}.pick"):
            stance = unit.offence(self.melee) if attacks else unit.defence(self.melee)
        with in_field(role):
            fields = edited_unit(stance.unit, side.edits, selection)
            stance = stance._replace(unit=side.buffed(fields, role if attacks else "defender"))
        if not attacks:
            return stance
        phase = "fighting" if self.melee else "shooting"
        with in_field("weapons"):
            weapons = edited_weapons(stance.weapons, side.edits, phase, selection, self.ruleset)
        return stance._replace(weapons=weapons)

    def _typed(self, role: str) -> Stance:
        side = self.sides[role]
        if role == "target":
            with in_field(role):
                unit = side.buffed(dict(side.unit), "defender")
            return Stance(unit, (), side.ignored, side.unchecked, side.waiting)
        with in_field("weapons"):
            weapons = in_use(side.weapons, self.ruleset).weapons
        with in_field(role):
            unit = side.buffed(_attacker(side), role)
        return Stance(unit, weapons, side.ignored, side.unchecked, side.waiting)


def scenario(request: object, catalogue: Catalogue) -> Scenario:
    """The scenario of a request with two `sides`."""
    return Fight(request, catalogue).scenario()


def _by_name(unit: _Unit) -> dict[str, dict[str, Any]]:
    return {str(group.get("name") or place): group for place, group in enumerate(unit.groups)}


def _attacker(side: Side) -> dict[str, Any]:
    unit, typed = dict(side.unit), _by_name(side.unit)
    groups = [
        group | {field: value for field, value in typed.get(name, {}).items() if field in _SHARED}
        for name, group in _by_name(side.attacker).items()
    ]
    if not groups and any(group.get("wounds_lost") for group in side.unit.groups):
        groups = list(side.unit.groups)  # so that its dead take their weapons with them
    named = {field: unit[field] for field in ("name", "keywords") if field in unit}
    return dict(side.attacker) | named | {"groups": groups}
