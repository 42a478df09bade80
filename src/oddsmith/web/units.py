"""One side of the 40k page: a unit ready to shoot, fight or be attacked, and its options."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from oddsmith import lists, reading, values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.abilities.wording import summary
from oddsmith.datasheets.catalogue import Catalogue, Selection, Squad
from oddsmith.datasheets.records import MAX_MODELS, Counts, Datasheet, Sentences
from oddsmith.errors import InputError
from oddsmith.fielding import accounts
from oddsmith.fielding.abilities import Abilities, Grant, bears_on
from oddsmith.fielding.equip import Member
from oddsmith.fielding.fielded import Fielded, lines, muster
from oddsmith.fielding.switches import Switches
from oddsmith.lists.given import army_from
from oddsmith.values import Value
from oddsmith.warhammer.rules.fields import Measure, Text, Words

_PHASES = {"shooting": False, "fighting": True}
_Names = Annotated[tuple[Text, ...], Field(max_length=200)]


class _Squad(Value):
    model: Text
    count: Annotated[int, values.whole(0, MAX_MODELS)]
    wargear: Counts | None = None


class _Member(Value):
    """A `Selection`, with its datasheet's key or name in place of the datasheet."""

    key: Text
    models: Annotated[int | None, values.optional(lambda n: reading.whole(n, 1, MAX_MODELS))] = None
    squads: Annotated[tuple[_Squad, ...], Field(max_length=MAX_MODELS)] = ()
    wargear: Counts | None = None
    enhancements: Words = ()
    detachments: Words = ()
    points: Measure = None
    notes: Sentences = ()


class _Pick(_Member):
    leaders: Annotated[tuple[_Member, ...], Field(max_length=lookup.MAX_LEADERS)] = ()
    on: _Names = ()
    off: _Names = ()


class _Request(Value):
    pick: _Pick | None = None
    army: Any = None
    name: Text = ""


def unit(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """The `numbers` and the `options` of a `pick` of datasheets, or of an `army`'s unit by `name`.

    The answer's `pick` makes the same unit again. It is null if a list brought its own profiles,
    and drops any switch that went with a former leader or detachment.
    """
    asked = _Request.read(request)
    if pick := asked.pick:
        leaders = tuple(_selection(catalogue, leader) for leader in pick.leaders)
        selection = replace(_selection(catalogue, pick), leaders=leaders)
    elif asked.army is not None:
        selection = lists.pick(army_from(asked.army, catalogue), asked.name)
        pick = _as_pick(catalogue, selection)
    else:
        raise InputError("give a 'pick', or an 'army' and a 'name'.")
    switches = Switches(pick.on, pick.off) if pick else Switches()
    members = muster(catalogue, selection).members
    abilities = Abilities(catalogue, members, switches)
    detachments = abilities.detachments | abilities.chosen
    # A saved pick may name a rule that has since been retired.
    offered = detachments | {
        grant.name
        for grant in abilities.grants
        if grant.offered or grant.ability.basis == "retired"
    }
    kept = Switches(*(tuple(name for name in names if name in offered) for names in switches))
    fielded = muster(catalogue, selection, kept)
    untouched = Switches(tuple(name for name in kept.on if name in detachments))
    answer = {
        "pick": pick and pick.replace(**kept._asdict()),
        "numbers": _numbers(fielded),
        "options": _options(fielded, Abilities(catalogue, members, untouched)),
    }
    return dict(values.to_data(answer))


def leaders(request: object, catalogue: Catalogue) -> list[dict[str, str]]:
    """The datasheets that may join the one with this `key`."""
    sheet = lookup.find(catalogue, _Member.read(request).key)
    factions = {sheet.faction, *lookup.kin(sheet.faction)}
    place = sheet.source, sheet.edition
    alike = (entry for entry in catalogue.entries() if (entry.source, entry.edition) == place)
    keys = [entry.key for entry in alike if entry.faction in factions]
    found = [each for each in lookup.corrected(catalogue, keys) if lookup.leads(each, sheet)]
    return [{"key": each.key, "name": each.name, "faction": each.faction} for each in found]


def _selection(catalogue: Catalogue, member: _Member) -> Selection:
    squads = tuple(Squad(each.model, each.count, each.wargear) for each in member.squads)
    same = ("wargear", "enhancements", "detachments", "points", "notes")
    fields = {name: getattr(member, name) for name in same}
    return Selection(lookup.find(catalogue, member.key), squads or member.models, **fields)


def _as_pick(catalogue: Catalogue, selection: Selection) -> _Pick | None:
    members = []
    for each in (selection, *selection.leaders):
        if not _is_held(catalogue, each.datasheet):
            return None
        member = {name: v for name, v in vars(each).items() if name in _Member.model_fields}
        if isinstance(each.models, tuple):
            member |= {"models": None, "squads": [squad._asdict() for squad in each.models]}
        members.append(member | {"key": each.datasheet.key})
    return _Pick.read(members[0] | {"leaders": members[1:]})


def _is_held(catalogue: Catalogue, sheet: Datasheet) -> bool:
    known = any(entry.key == sheet.key for entry in catalogue.entries())
    return known and lookup.corrected(catalogue, [sheet.key]) == [sheet]


def _numbers(unit: Fielded) -> dict[str, Any]:
    assert unit.abilities
    numbers: dict[str, Any] = {"edition": unit.edition, "unit": unit.defence(None).unit}
    for phase, melee in _PHASES.items():
        offence = unit.offence(melee)
        numbers[phase] = {"weapons": offence.weapons, "attacker": offence.unit}
    ignored = {side: lines(*unit.ignored(side)) for side in ("attack", "defence")}
    unchecked = {side: accounts.unchecked(unit.abilities, side, None) for side in ignored}
    return numbers | {"ignored": ignored, "unchecked": unchecked, "notes": lines(*unit.notes)}


def _options(unit: Fielded, untouched: Abilities) -> dict[str, Any]:
    """An ability with a part that always holds and a part that may has a switch for each."""
    assert unit.abilities
    usual = [(grant.name, grant.rule) for grant in untouched.grants if grant.on]
    switches: dict[tuple[str, str, bool], list[Grant]] = {}
    for grant in unit.abilities.grants:
        if grant.on or grant.offered:
            key = grant.name, grant.rule.side, (grant.name, grant.rule) in usual
            switches.setdefault(key, []).append(grant)
    return {
        "points": unit.points,
        "members": [_member(member) for member in unit.members],
        "switches": [_switch(*key, grants) for key, grants in switches.items()],
        "detachments": sorted(unit.abilities.detachments | unit.abilities.chosen),
    }


def _switch(name: str, side: str, usual: bool, grants: Sequence[Grant]) -> dict[str, Any]:
    """One that is `usual` is on until the pick's `off` names it; any other, off until `on` does."""
    does = [
        summary(*(grant.rule for grant in grants if grant.assumes == case))
        + (f" ({case})" if case else "")
        for case in dict.fromkeys(grant.assumes for grant in grants)
    ]
    phases = {
        phase: any(bears_on(grant.rule, side, melee) for grant in grants)
        for phase, melee in _PHASES.items()
    }
    on = any(grant.on for grant in grants)
    lent = {"lent": bool(grants[0].ability.owner)}
    return {"name": name, "side": side, "on": on, "usual": usual, "does": does, **phases, **lent}


def _member(member: Member) -> dict[str, Any]:
    sheet = member.sheet
    carried = sum((figure.carries for figure in member.figures), Counter[str]())
    return {
        "name": sheet.name,
        "faction": sheet.faction,
        "models": len(member.figures),
        "sizes": sorted({size.total for size in sheet.compositions}),
        "wargear": [
            {"key": item.key, "name": item.name, "count": carried[item.key]}
            for item in sheet.wargear
        ],
    }
