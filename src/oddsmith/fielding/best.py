"""The units, weapons and wargear that do most against a target."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from oddsmith import values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue, Entry, Scope, Selection
from oddsmith.datasheets.kits import doubts
from oddsmith.datasheets.records import EDITIONS
from oddsmith.errors import InputError, in_field
from oddsmith.fielding.abilities import Abilities, check_switches
from oddsmith.fielding.equip import equip
from oddsmith.fielding.fielded import Fielded, muster, written
from oddsmith.fielding.judge import Judge, Row, merit
from oddsmith.fielding.means import (
    Progress,
    Terms,
    notes_on,
    outline,
    panel_targets,
)
from oddsmith.fielding.outfitting import best_loadouts
from oddsmith.fielding.panel import read_panel, read_target
from oddsmith.fielding.refits import DEFAULT, Refit, refits
from oddsmith.fielding.shortlist import Candidate, Scout, entrant, shortlist
from oddsmith.fielding.stances import Stance
from oddsmith.fielding.state import FRESH, States
from oddsmith.fielding.switches import Switches
from oddsmith.names import name_key, stem
from oddsmith.process import without_collection
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.rules.fields import Switch, Text
from oddsmith.warhammer.rules.profiles import Unit


class Contest(Terms, States):
    """Who is to be ranked, and against what."""

    against: Annotated[Unit | str | None, values.read_by(read_target)] = None
    unit: Text = Field("", alias="for")
    faction: Text = ""
    target_faction: Text = ""
    by: Annotated[str, values.one_of("wounds", "slain", "kill")] = "wounds"
    top: Annotated[int, values.whole(0, 100_000)] = 10
    legends: Switch = False
    default_wargear: Switch = False

    @property
    def switches(self) -> Switches:
        """The attackers'."""
        return Switches.combined(super().switches, self.attacker_state.switches)


@budget.question()
def rank(asked: Contest, catalogue: Catalogue, exact: bool, progress: Progress | None) -> Row:
    """The best units and weapons, or one unit's best options and loadouts."""
    if not (asked.against or asked.unit or asked.faction):
        raise InputError("name a target (against), a unit (for) or a faction.")
    if not asked.unit and asked.attacker_state.has_losses:
        raise InputError("the attacker's losses need one unit. Name it.", field="for")
    if not asked.unit and asked.attacker_state.patch:
        raise InputError("a patch to the attacker needs one unit. Name it.", field="for")
    scope = lookup.read_scope(asked.faction, asked.edition, asked.source)
    if asked.unit:
        selections = [_named("for", catalogue, asked.unit, scope)]
        if any(isinstance(s.models, tuple) for s in (selections[0], *selections[0].leaders)):
            raise InputError("its wargear is what is ranked, so leave that out.", field="for")
        edition, left_out = selections[0].datasheet.edition, list[str]()
    else:
        edition = scope.edition or _edition(asked, catalogue, scope)
        selections, left_out = _candidates(asked, catalogue, scope._replace(edition=edition))
    selections = [asked.attacker_state.of(each, asked.target_state) for each in selections]
    name, targets = _targets(asked, catalogue, edition)
    judge = Judge(asked, asked.by, targets, exact)
    if asked.unit:
        found = _for_a_unit(asked, catalogue, judge, selections[0], progress)
    else:
        with without_collection():
            found = _of_all(asked, catalogue, judge, selections, progress)
    outlines = [outline(each) | {"ignored": each.ignored("defence")} for each in targets]
    return (
        {"against": name, "for": None, "edition": edition, "targets": outlines, "by": asked.by}
        | {"damage_in": "points" if judge.priced else "percent", "settings": asked.settings()}
        | found
        | {"left_out": list(dict.fromkeys(left_out + found["left_out"]))}
        | {"notes": list(dict.fromkeys(found["notes"]))}
    )


def _for_a_unit(
    asked: Contest,
    catalogue: Catalogue,
    judge: Judge,
    selection: Selection,
    progress: Progress | None,
) -> Row:
    default = muster(catalogue, selection, asked.switches)
    _check_switches(asked, judge, [default.abilities])
    ways, left_out = _ways(asked, selection)
    entrants = []
    for way in ways:
        try:
            unit = muster(catalogue, way.selection, asked.switches)
        except InputError as error:  # It lacks the wargear by which a lost model is named.
            left_out.append(f"{default.name}, {way.name} ({error})")
            continue
        entrants += [entrant(way, unit, default, melee) for melee in asked.phases]
    if not (armed := [each for each in entrants if each]):
        kind = {"both": "", "shooting": "ranged ", "melee": "melee "}[asked.phase]
        raise InputError(f"{default.name} has no {kind}weapons to rank.", field="for")
    rows = []
    for done, each in enumerate(armed, 1):
        rows += judge.rows(each, left_out)
        if progress:
            progress(done, len(armed) + 1)
    rows.sort(key=merit, reverse=True)
    rows = _numbered(asked, _without_repeats(rows) if asked.top else rows)
    whole = best_loadouts(catalogue, default, judge, asked.top, asked.default_wargear)
    if progress:
        progress(len(armed) + 1, len(armed) + 1)
    for row in whole["loadouts"] + whole["trade_offs"]:
        row["unit"] = asked.unit + ("" if row["option"] == DEFAULT else f" [{row['option']}]")
    return whole | {
        "for": default.name,
        "options": rows,
        "compared": {"options": len(armed)},
        "legality": [line for member in default.members for line in doubts(member.sheet)],
        "left_out": left_out + whole["left_out"],
        "notes": notes_on([default, *judge.targets]) + whole["notes"],
    }


def _of_all(
    asked: Contest,
    catalogue: Catalogue,
    judge: Judge,
    selections: Sequence[Selection],
    progress: Progress | None,
) -> Row:
    scout, left_out, known = Scout(catalogue, judge, selections[0].datasheet.edition), [], []
    units: list[Candidate] = []
    for done, selection in enumerate(selections, 1):
        ways, skipped = _ways(asked, selection)
        units += scout.unit(ways)
        left_out += skipped
        if any(asked.switches):
            known.append(Abilities(catalogue, [equip(selection)], asked.switches))
        if progress:
            progress(done, len(selections))
    _check_switches(asked, judge, known)
    lists = {"units": units, "weapons": scout.weapons([each.datasheet for each in selections])}
    by_source = {each.datasheet.source: each for each in selections}
    credits = notes_on(muster(catalogue, each) for each in by_source.values())
    return {
        **{
            key: _numbered(asked, shortlist(candidates, judge, asked.top, left_out))
            for key, candidates in lists.items()
        },
        "compared": {key: sum(each.differs for each in own) for key, own in lists.items()},
        "left_out": left_out,
        "notes": notes_on(judge.targets) + [each for each in credits if each.startswith("Data:")],
    }


def _ways(asked: Contest, selection: Selection) -> tuple[list[Refit], list[str]]:
    ways, skipped = refits(selection)
    return (ways[:1], []) if asked.default_wargear else (ways, skipped)


def _check_switches(asked: Contest, judge: Judge, attackers: Sequence[Abilities | None]) -> None:
    ours = [each for each in attackers if each]
    theirs = [each.abilities for each in judge.targets if each.abilities]
    check_switches(Switches(asked.switched_on, asked.without), ours + theirs)
    check_switches(asked.attacker_state.switches, ours)
    check_switches(asked.target_state.switches, theirs)


def _numbered(asked: Contest, rows: Sequence[Row]) -> list[Row]:
    """The first rows of shooting, then those of melee, and a named unit's default."""
    return [
        row | {"rank": rank}
        for melee in asked.phases
        for rank, row in enumerate((row for row in rows if row["melee"] == melee), 1)
        if rank <= (asked.top or rank) or (asked.unit and row["option"] == DEFAULT)
    ]


def _without_repeats(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of options that cost the same and make the same attacks, the one that changes least."""
    plainest: dict[object, dict[str, Any]] = {}
    for row in sorted(rows, key=lambda row: (row["option"] != DEFAULT, len(row["option"]))):
        used = tuple(frozenset(cell["weapons"]) for cell in row["cells"])
        plainest.setdefault((row["melee"], row["points"], merit(row), used), row)
    return [row for row in rows if any(row is each for each in plainest.values())]


def _named(field: str, catalogue: Catalogue, text: str, scope: Scope) -> Selection:
    with in_field(field):
        return lookup.select(catalogue, text, scope)


def _target(asked: Contest) -> Unit | str | None:
    """The one target asked for. A name that the panel has means the panel's."""
    if isinstance(asked.against, str):
        for target in (asked.panel or read_panel(None)).targets:
            if isinstance(target, Unit) and stem(target.name) == stem(asked.against):
                return target
    return asked.against


def _edition(asked: Contest, catalogue: Catalogue, scope: Scope) -> str:
    """The target's edition, or else the newest that has any of the attackers."""
    if isinstance(target := _target(asked), str):
        return _named("against", catalogue, target, Scope(asked.target_faction)).datasheet.edition
    editions = {entry.edition for entry in lookup.in_scope(catalogue, scope)}
    return min(editions, key=EDITIONS.index, default=EDITIONS[0])


def _targets(asked: Contest, catalogue: Catalogue, edition: str) -> tuple[str, list[Fielded]]:
    target, state = _target(asked), asked.target_state
    shared = Switches(asked.switched_on, asked.without)
    if isinstance(target, str):
        selection = _named("against", catalogue, target, Scope(asked.target_faction, edition))
        with in_field("against"):
            switches = Switches.combined(shared, state.switches)
            fielded = muster(catalogue, state.of(selection, asked.attacker_state), switches)
        return fielded.name, [fielded]
    if state != FRESH:
        problem = "losses, switches and patches need one target that has a datasheet."
        raise InputError(problem, field="against")
    if target is None:
        return panel_targets(asked.model_copy(update={"attacker_state": FRESH}), catalogue, edition)
    return (fielded := written(Stance(target))).name, [fielded]


def _candidates(
    asked: Contest, catalogue: Catalogue, scope: Scope
) -> tuple[list[Selection], list[str]]:
    """The units in scope that have a price, from each faction's first source, and the user's."""
    entries = lookup.in_scope(catalogue, scope)
    chosen: dict[tuple[str, str], Entry] = {}
    own = {name_key(e.name) for e in entries if e.source == "user" and not e.faction}
    for entry in [e for e in entries if e.source == "user"] + lookup.preferred(entries):
        key = name_key(entry.name)
        if entry.source == "user" or key not in own:
            chosen.setdefault((name_key(entry.faction), key), entry)
    keys = [entry.key for entry in chosen.values() if asked.legends or not entry.legends]
    sheets = lookup.corrected(catalogue, keys)
    priced = [sheet for sheet in sheets if sheet.models and sheet.compositions[0].points]
    counts = {
        "Legends units": len(chosen) - len(keys),
        "Units with no price or no models in the data": len(sheets) - len(priced),
    }
    lines = [f"{kind}: {count:,}" for kind, count in counts.items() if count]
    if not priced:
        raise InputError(" ".join(["there is no unit to rank.", *(f"{each}." for each in lines)]))
    return [Selection(sheet) for sheet in priced], lines
