"""What the 40k page shows of one side: a unit's numbers before any edit, and its options."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

from oddsmith import lists, values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.abilities.wording import summary
from oddsmith.datasheets.catalogue import Catalogue, Selection
from oddsmith.errors import InputError
from oddsmith.fielding import accounts
from oddsmith.fielding.abilities import Abilities, Grant, bears_on
from oddsmith.fielding.equip import Figure, equip
from oddsmith.fielding.fielded import Fielded, lines, muster
from oddsmith.fielding.game import SIDES, Game
from oddsmith.fielding.losses import next_to_fall
from oddsmith.fielding.stances import Builder
from oddsmith.fielding.switches import Switches
from oddsmith.fielding.table import lay_out
from oddsmith.lists.given import army_from
from oddsmith.values import Value
from oddsmith.warhammer.rules.fields import Text
from oddsmith.web import edits, picks
from oddsmith.web.fights import PHASES


class _Request(Value):
    pick: picks.Pick | None = None
    army: Any = None
    game: Game | None = None
    side: Annotated[str, values.one_of(*SIDES)] = SIDES[0]
    name: Text = ""


def unit(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """The `numbers` and the `options` of a `pick` of datasheets, or of a unit by `name`.

    That unit is in an `army`, or on one `side` of a `game`. The answer's `pick` makes the same unit
    again. It is null if a list brought its own profiles, and drops any switch that went with a
    former leader.
    """
    asked, catalogue = _Request.read(request), catalogue.now()
    if pick := asked.pick:
        selection, fielded = picks.mustered(catalogue, pick)
        switches = Switches(*(tuple(filter(fielded.knows, names)) for names in pick.switches))
        pick = pick.replace(**switches._asdict())
    else:
        selection, switches = _listed(asked, catalogue)
        fielded = muster(catalogue, selection, switches)
        pick = picks.as_pick(catalogue, selection, switches)
    options = _options(catalogue, selection, fielded, switches)
    return dict(values.to_data({"pick": pick, "numbers": _numbers(fielded), "options": options}))


def _listed(asked: _Request, catalogue: Catalogue) -> tuple[Selection, Switches]:
    if asked.game:
        piece = lay_out(asked.game, catalogue)[asked.side].piece(asked.name)
        if not piece.selection:
            raise InputError(piece.unit.problem)
        return piece.selection, piece.switches
    if asked.army is None:
        raise InputError("give a 'pick', or a 'name' with an 'army' or a 'game'.")
    return lists.pick(army_from(asked.army, catalogue), asked.name), Switches()


def leaders(request: object, catalogue: Catalogue) -> list[dict[str, str]]:
    """The datasheets that may join the one with this `key`."""
    sheet = picks.datasheet(catalogue, picks.Part.read(request).key)
    factions = {sheet.faction, *lookup.kin(sheet.faction)}
    place = sheet.source, sheet.edition
    alike = (entry for entry in catalogue.entries() if (entry.source, entry.edition) == place)
    keys = [entry.key for entry in alike if entry.faction in factions]
    found = [each for each in lookup.corrected(catalogue, keys) if lookup.leads(each, sheet)]
    return [{"key": each.key, "name": each.name, "faction": each.faction} for each in found]


def _numbers(unit: Fielded) -> dict[str, Any]:
    assert unit.abilities
    numbers: dict[str, Any] = {"edition": unit.edition, "unit": unit.defence(None).unit}
    for phase, melee in PHASES.items():
        offence = unit.offence(melee)
        numbers[phase] = {"weapons": offence.weapons, "attacker": offence.unit}
    ignored = {side: lines(*unit.ignored(side)) for side in ("attack", "defence")}
    unchecked = {side: accounts.unchecked(unit.abilities, side, None) for side in ignored}
    return numbers | {"ignored": ignored, "unchecked": unchecked, "notes": lines(*unit.notes)}


def _options(
    catalogue: Catalogue, selection: Selection, unit: Fielded, switches: Switches
) -> dict[str, Any]:
    assert unit.abilities
    detachments = unit.abilities.detachments | unit.abilities.chosen
    stances = [each(melee) for each in (unit.offence, unit.defence) for melee in PHASES.values()]
    groups = {group.name for stance in stances for group in stance.unit.groups}
    owners = {name: whose for name in sorted(groups) if (whose := edits.owner(selection, name))}
    return {
        "points": unit.points,
        "members": [
            _member(catalogue, each) | _standing(selection, place, unit)
            for place, each in enumerate((selection, *selection.leaders))
        ],
        "targets": {name: edits.plain(unit.defence(melee).unit) for name, melee in PHASES.items()},
        "owners": {name: whose._asdict() for name, whose in owners.items()},
        "switches": switches_of(catalogue, unit.abilities, switches),
        "clashes": {
            side: {name: accounts.clashes(unit.abilities, side, m) for name, m in PHASES.items()}
            for side in ("attack", "defence")
        },
        "detachments": sorted(detachments),
    }


def switches_of(
    catalogue: Catalogue, abilities: Abilities, switches: Switches
) -> list[dict[str, Any]]:
    """An ability with a part that always holds and a part that may has a switch for each."""
    chosen = Switches(tuple(name for name in switches.on if name in abilities.chosen))
    untouched = Abilities(catalogue, abilities.members, chosen)
    usual = [(grant.name, grant.rule) for grant in untouched.grants if grant.on]
    found: dict[tuple[str, str, bool], list[Grant]] = {}
    lent = (grant for side in ("attack", "defence") for grant in abilities.lent(side, None))
    for grant in (*abilities.grants, *lent):
        if grant.on or grant.offered:
            key = grant.name, grant.rule.side, (grant.name, grant.rule) in usual
            found.setdefault(key, []).append(grant)
    return [_switch(*key, grants) for key, grants in found.items()]


def _switch(name: str, side: str, usual: bool, grants: Sequence[Grant]) -> dict[str, Any]:
    """One that is `usual` is on until the pick's `off` names it; any other, off until `on` does."""
    does = [
        summary(*(grant.rule for grant in grants if grant.assumes == case))
        + (f" ({case})" if case else "")
        for case in dict.fromkeys(grant.assumes for grant in grants)
    ]
    phases = {
        phase: any(bears_on(grant.rule, side, melee) for grant in grants)
        for phase, melee in PHASES.items()
    }
    ability, on = grants[0].ability, any(grant.on for grant in grants)
    about = {"kind": ability.kind, "cost": ability.cost, "detachment": ability.detachment}
    state = {"name": name, "side": side, "on": on, "usual": usual, "lent": bool(ability.owner)}
    return state | {"does": does} | phases | about


def _member(catalogue: Catalogue, selection: Selection) -> dict[str, Any]:
    """One datasheet's part of the unit, at its starting strength."""
    sheet, figures = selection.datasheet, equip(selection).figures
    carried = sum((figure.carries for figure in figures), Counter[str]())
    usual = equip(Selection(sheet, len(figures))).figures
    standard = sum((figure.carries for figure in usual), Counter[str]())
    newer = picks.namesake(catalogue, sheet.key)
    return {
        "key": sheet.key,
        "newer": newer.key if newer and newer.source == "datacards" != sheet.source else None,
        "name": sheet.name,
        "faction": sheet.faction,
        "models": len(figures),
        "sizes": sorted({size.total for size in sheet.compositions}),
        "wargear": [
            {"key": i.key, "name": i.name, "count": carried[i.key], "default": standard[i.key]}
            for i in sheet.wargear
        ],
    }


def _standing(selection: Selection, place: int, unit: Fielded) -> dict[str, Any]:
    """A member's `next` model to fall, and the `special` ones that a loss may name instead."""
    assert unit.abilities
    alive = next((each for each in unit.members if each.place == place), None)
    member = alive or equip((selection, *selection.leaders)[place])
    builder, first = Builder(unit.abilities, False), next_to_fall(member)

    def wounds(figure: Figure) -> dict[str, Any]:
        whose = edits.owner(selection, figure.model.name)
        full = builder.wounds(figure) if alive else figure.model.wounds
        return {"kind": whose and whose.kind, "wounds": full}

    items, special = {item.key: item.name for item in member.sheet.wargear}, {}
    for figure in member.figures if alive else ():
        if figure.model.name != first.model.name:
            special[figure.model.name] = figure
        special |= {items[key]: figure for key in figure.carries if not first.carries[key]}
    named = {figure: name for name, figure in reversed(special.items())}
    return {"next": wounds(first), "special": {name: wounds(f) for f, name in named.items()}}
