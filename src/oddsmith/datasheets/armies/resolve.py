"""From a list as written to an army: looking up its faction, units and detachments."""

import re
from collections import Counter
from collections.abc import Sequence

from oddsmith.datasheets import lookup
from oddsmith.datasheets.armies.army import Army, ArmyUnit, Unresolved
from oddsmith.datasheets.armies.attachments import attach
from oddsmith.datasheets.armies.formats import read_roster
from oddsmith.datasheets.armies.loadout import Loadout
from oddsmith.datasheets.armies.names import closest, loose, stems
from oddsmith.datasheets.armies.written import Entry, Roster
from oddsmith.datasheets.catalogue import Catalogue, Scope
from oddsmith.datasheets.catalogue import Entry as Indexed
from oddsmith.datasheets.records import EDITIONS, SOURCES, Ability, Datasheet
from oddsmith.errors import InputError, nearest, shown, suggest

_ANYWHERE = Scope()
_ECHOING_FORMATS = ("New Recruit text", "WTC compact", "WTC full")


def read_army(content: str | bytes, catalogue: Catalogue, scope: Scope = _ANYWHERE) -> Army:
    """The army in a list's text, or in the bytes of its file. The format is detected.

    `scope` overrides the list's own faction and edition. A list that carries its own profiles
    uses them, unless `scope` names a source or another edition.
    """
    faction, asked, source = lookup.read_scope(*scope)
    roster = read_roster(content)
    edition = asked or roster.edition or EDITIONS[0]
    notes = list(roster.notes)
    if not asked and not roster.sure_of_edition:
        other = next(each for each in EDITIONS if each != edition)
        notes.append(
            f"The list does not name its edition, and was read as {edition}. "
            f"If it is {other}, add --edition {other}."
        )
    elif roster.sure_of_edition and edition != roster.edition:
        notes.append(f"The list is for {roster.edition}, but its datasheets are from {edition}.")
    carried = any(each.datasheet for each in roster.entries)
    carried = carried and not source and edition == roster.edition
    finder = _Finder(catalogue, roster, Scope(faction, edition, source))
    army = Army(roster.name, roster.format, edition, finder.faction, (), [], [], notes)
    if carried:
        notes.append("The profiles are the list's own, as they were when it was exported.")
    elif not finder.index:
        army.no_profiles = _how_to_get(edition, source)
    for number, entry in enumerate(roster.entries, 1):
        sheet = entry.datasheet if carried else finder.datasheet(entry.name)
        _add_unit(army, number, entry, sheet, finder)
    rules = [] if carried else finder.abilities(army)
    _match_detachments(army, roster, rules)
    _match_enhancements(army, roster, rules)
    army.unresolved += attach(roster.entries, army.units)
    for line in roster.unread:
        near = finder.nearest(line.text)
        army.unresolved.append(Unresolved("line", line.text, line.number, line.text, near))
    army.unresolved.sort(key=lambda problem: problem.line or 0)
    if roster.points not in (None, army.points):
        notes.append(
            f"The list says {roster.points:,} points, but its units add up to {army.points:,}."
        )
    return army


def _how_to_get(edition: str, source: str) -> str:
    held = f"{source} {edition}" if source else edition
    other = next(each for each in EDITIONS if each != edition)
    return (
        f"There are no {held} datasheets here, so the list's names are unchecked and its units "
        f"cannot fight yet. Run `oddsmith data fetch bsdata-{edition}`, export the list as .rosz "
        f"or JSON, which carry their profiles, or add --edition {other} to use that edition's."
    )


class _Finder:
    """Finds datasheets within a list's faction first, and then among any allies."""

    def __init__(self, catalogue: Catalogue, roster: Roster, scope: Scope) -> None:
        self.catalogue = catalogue
        self.index = [
            line
            for line in catalogue.entries()
            if line.edition == scope.edition and scope.source in ("", line.source)
        ]
        self.named: dict[str, list[Indexed]] = {}
        for line in self.index:
            self.named.setdefault(loose(line.name), []).append(line)
        factions = sorted({line.faction for line in self.index})
        self.hints = [scope.faction] if scope.faction else roster.factions[::-1]
        # A source may call the faction otherwise: its own is the one with most of these units.
        self.votes = Counter(
            home
            for name in dict.fromkeys(loose(entry.name) for entry in roster.entries)
            for home in dict.fromkeys((e.source, e.faction) for e in self.named.get(name, ()))
        )
        names = [*self.hints, *(kin for hint in self.hints for kin in lookup.kin(hint)[:2])]
        self.own = list(
            dict.fromkeys(f for name in names for f in factions if _same_faction(name, f))
        )
        if scope.faction and self.index and not self.own:
            hint = suggest(scope.faction, factions)
            raise InputError(f"no faction is named {shown(scope.faction)}. {hint}", field="faction")
        stated = [f for f in self.own[:1] if _same_faction(self.hints[0], f)] or self.hints[:1]
        for source in SOURCES[1:]:
            homes = [(s, f) for s, f in self.votes if s == source]
            homes.sort(key=lambda home: (-self.votes[home], home[1] not in self.own))
            self.own += [faction for _, faction in homes[:1] if faction not in self.own]
        self.faction = next(iter([*stated, *self.own]), "")
        self.found: dict[str, Datasheet | None] = {}

    def _rank(self, line: Indexed) -> tuple[int, ...]:
        own = line.faction in self.own
        mine = line.source == "user" and (own or not line.faction)
        kin = {word for hint in self.hints for word in stems(hint)} & set(stems(line.faction))
        return (
            not mine,
            not own,
            line.legends,
            SOURCES.index(line.source),
            self.own.index(line.faction) if own else -self.votes[line.source, line.faction],
            -len(kin),
        )

    def datasheet(self, name: str) -> Datasheet | None:
        """The best datasheet of this name. A whole one beats an incomplete one of its faction."""
        if name not in self.found:
            lines = sorted(self.named.get(loose(name), ()), key=self._rank)
            keys = [e.key for e in lines if self._rank(e)[:2] == self._rank(lines[0])[:2]]
            sheets = lookup.corrected(self.catalogue, keys)
            self.found[name] = min(sheets, key=lambda sheet: bool(sheet.incomplete), default=None)
        return self.found[name]

    def rivals(self, sheet: Datasheet) -> list[str]:
        """The other factions that an ally might have come from."""
        if sheet.faction in self.own:
            return []
        lines = self.named.get(loose(sheet.name), ())
        return sorted({e.faction for e in lines if e.source == sheet.source} - {sheet.faction})

    def nearest(self, name: str) -> str | None:
        """A unit with a name much like this, or else the likest in the list's faction."""
        own = [line.name for line in self.index if line.faction in self.own]
        everyone = [line.name for line in self.index]
        return closest(name, [*own, *nearest(name, everyone)] or everyone)

    def abilities(self, army: Army) -> list[Ability]:
        """The detachment rules and enhancements of the factions in an army."""
        sheets = [unit.datasheet for unit in army.units if unit.datasheet]
        names = {name for sheet in sheets for name in (sheet.faction, *sheet.faction_keywords)}
        return [
            ability
            for source in sorted({sheet.source for sheet in sheets})
            for ability in self.catalogue.abilities(source, army.edition, [*names, *self.own])
        ]


def _same_faction(hint: str, faction: str) -> bool:
    """In any order of words, as translations have them, and without a "Xenos - " in front."""
    return set(stems(hint.split(" - ")[-1])) == set(stems(faction.split(" - ")[-1]))


def _add_unit(
    army: Army, number: int, entry: Entry, sheet: Datasheet | None, finder: _Finder
) -> None:
    loadout = Loadout(entry, sheet, echoes=army.format in _ECHOING_FORMATS)
    unit = ArmyUnit(
        number,
        sheet.name if sheet else entry.name,
        entry.points,
        sheet,
        loadout.squads,
        tuple(dict.fromkeys(loadout.enhancements)),
        tuple(entry.options),
        entry.warlord,
        notes=loadout.notes,
    )
    army.units.append(unit)
    army.unresolved += [problem._replace(unit=number) for problem in loadout.unresolved]
    if entry.points is None:
        unit.notes.append("the list gives no points")
    if sheet is None and finder.index:
        line, near = entry.line, finder.nearest(entry.name)
        army.unresolved.append(
            Unresolved("unit", entry.name, line.number or None, line.text, near, number)
        )
    elif sheet and sheet is not entry.datasheet and (rivals := finder.rivals(sheet)):
        unit.notes.append(f"taken from {sheet.faction}; it is also in {', '.join(rivals)}")


def _match_detachments(army: Army, roster: Roster, rules: Sequence[Ability]) -> None:
    """Several detachments share a line, joined by an "and" that may also be within a name."""
    known = {loose(rule.detachment): rule.detachment for rule in rules if rule.detachment}
    names = []
    for written in roster.detachments:
        parts = re.split(r"(, | and | et | \+ )", written) if army.edition != "10e" else [written]
        while parts:
            ends = range(min(len(parts), 7) | 1, 0, -2)
            end = next((end for end in ends if loose("".join(parts[:end])) in known), 1)
            name, parts = "".join(parts[:end]), parts[end + 1 :]
            names.append(known.get(loose(name), name))
            if known and loose(name) not in known:
                near = closest(name, known.values())
                army.unresolved.append(Unresolved("detachment", name, None, written, near))
    army.detachments = tuple(filter(None, names))


def _match_enhancements(army: Army, roster: Roster, rules: Sequence[Ability]) -> None:
    for entry, unit in zip(roster.entries, army.units, strict=True):
        offered = [*rules, *(unit.datasheet.abilities if unit.datasheet else ())]
        known = {loose(rule.name): rule.name for rule in offered if rule.kind == "enhancement"}
        line = entry.line
        for name in unit.enhancements:
            if known and loose(name) not in known:
                near = closest(name, known.values())
                army.unresolved.append(
                    Unresolved(
                        "enhancement", name, line.number or None, line.text, near, unit.number
                    )
                )
        unit.enhancements = tuple(known.get(loose(name), name) for name in unit.enhancements)
