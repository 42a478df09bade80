"""From a list as written to an army: looking up its faction, units and detachments."""

import re
from collections import Counter
from collections.abc import Sequence

from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue, Scope
from oddsmith.datasheets.catalogue import Entry as Indexed
from oddsmith.datasheets.records import EDITIONS, OUTDATED, SOURCES, Ability, Datasheet
from oddsmith.errors import InputError, in_field, shown
from oddsmith.lists.army import Army, ArmyUnit, Unresolved
from oddsmith.lists.attachments import attach, attach_as_asked
from oddsmith.lists.formats import read_roster
from oddsmith.lists.loadout import Loadout
from oddsmith.lists.translation import translate
from oddsmith.lists.words import pattern
from oddsmith.lists.written import Entry, Roster, is_rank
from oddsmith.names import closest, loose, nearest, stem, stems, suggest, unique

_ANYWHERE = Scope()
_NAMES = {"unit", "model", "wargear", "enhancement", "detachment"}
_JOINT = re.compile(rf"(?i)(, | {pattern('and')} | \+ )")


def read_army(
    content: str | bytes,
    catalogue: Catalogue,
    scope: Scope = _ANYWHERE,
    attached: Sequence[str] = (),
) -> Army:
    """The army in a list's text, or in the bytes of its file. The format is detected.

    `scope` overrides the list's own faction and edition. A list that carries its own profiles
    uses them, unless `scope` names a source or another edition. Each of `attached` is a
    "Leader + Unit" to join, named as for `pick`.
    """
    faction, asked, source = lookup.read_scope(*scope)
    roster = read_roster(content)
    edition = asked or roster.edition or EDITIONS[0]
    notes = []
    if guessed := not asked and not roster.sure_of_edition:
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
    if roster.translated:
        translate(roster, catalogue, edition, finder.own)
        finder = _Finder(catalogue, roster, Scope(faction, edition, source))
    army = Army(roster.name, roster.format, edition, finder.faction, (), [], [], notes)
    army.edition_guessed = guessed
    if carried:
        notes.append("The profiles are the list's own, as they were when it was exported.")
    elif not finder.index:
        army.no_profiles = _how_to_get(edition, source)
    own = [[entry.datasheet] for entry in roster.entries if carried and entry.datasheet]
    found = own or finder.datasheets([entry.name for entry in roster.entries])
    renamed = _add_units(army, roster, found, finder, attached)
    if (aligned := _with_leaders_aligned(army, found)) != found:
        renamed = _add_units(army, roster, aligned, finder, attached)
    rules = [] if carried else finder.abilities(army)
    _match_detachments(army, roster, rules)
    _match_enhancements(army, roster, rules)
    for line in roster.unread:
        near = finder.nearest(line.text)
        army.unresolved.append(Unresolved("line", line.text, line.number, line.text, near))
    army.unresolved.sort(key=lambda problem: problem.line or 0)
    if not carried and (renamed or any(each.kind in _NAMES for each in army.unresolved)):
        notes.append(
            "Some of the list's names are not in the data, so the list may be newer or older than "
            f"the data. `{army.update_command}` gets the newest, with its translations."
        )
    if not any(e.models or e.size for e in roster.entries) and not all(found):
        notes.append("The list shows no models, so each unit with no datasheet counts as one.")
    if roster.points not in (None, army.points):
        stated = f"The list says {roster.points:,} points"
        notes.append(f"{stated}, but its units add up to {army.points:,}.")
    return army


def _add_units(
    army: Army,
    roster: Roster,
    found: list[list[Datasheet]],
    finder: "_Finder",
    asked: Sequence[str],
) -> bool:
    """Give the army its units, and attach them. True if a name had to be taken for another."""
    army.units, army.unresolved = [], []
    renamed = [_add_unit(army, *pair, finder) for pair in zip(roster.entries, found, strict=True)]
    army.unresolved += attach(roster.entries, army.units)
    with in_field("attach"):
        attach_as_asked(army, roster.entries, asked)
    return any(renamed)


def _with_leaders_aligned(army: Army, found: list[list[Datasheet]]) -> list[list[Datasheet]]:
    """Each unit's datasheets, with a leader's from the source of its unit first."""
    aligned = []
    for unit, sheets in zip(army.units, found, strict=True):
        led = found[unit.attached_to - 1] if unit.attached_to else []
        first = [s for s in sheets if led and s.source in ("user", led[0].source)][:1]
        aligned.append([*first, *(sheet for sheet in sheets if sheet not in first)])
    return aligned


def _how_to_get(edition: str, source: str) -> str:
    held = f"{source} {edition}" if source else edition
    fetched = source if source in ("bsdata", "wahapedia") else "datacards"
    return (
        f"There are no {held} datasheets here, so the list's names are unchecked and its units "
        f"cannot fight yet. Run `oddsmith data fetch {fetched}-{edition}`"
    ) + (", and leave out --source." if source not in ("", fetched) else ".")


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
        for entry in roster.entries:  # A new codex may add a "Squad" to a name, or drop it.
            if loose(entry.name) not in self.named:
                alike = [line for line in self.index if stem(line.name) == stem(entry.name)]
                self.named[loose(entry.name)] = alike
        factions = sorted({line.faction for line in self.index})
        self.hints = [scope.faction] if scope.faction else roster.factions[::-1]
        # A source may call the faction otherwise: its own is the one with most of these units.
        self.votes = Counter(
            home
            for name in dict.fromkeys(loose(entry.name) for entry in roster.entries)
            for home in dict.fromkeys((e.source, e.faction) for e in self.named.get(name, ()))
        )
        names = [*self.hints, *(kin for hint in self.hints for kin in lookup.kin(hint))]
        self.own = list(unique(f for name in names for f in factions if _same_faction(name, f)))
        if scope.faction and self.index and not self.own:
            hint = suggest(scope.faction, factions)
            raise InputError(f"no faction is named {shown(scope.faction)}. {hint}", field="faction")
        stated = [f for f in self.own[:1] if _same_faction(self.hints[0], f)] or self.hints[:1]
        for source in SOURCES[1:]:
            homes = [(s, f) for s, f in self.votes if s == source]
            homes.sort(key=lambda home: (-self.votes[home], home[1] not in self.own))
            self.own += [faction for _, faction in homes[:1] if faction not in self.own]
        self.faction = next(iter([*stated, *self.own]), "")

    def _rank(self, line: Indexed) -> tuple[float, ...]:
        own = line.faction in self.own
        mine = line.source == "user" and (own or not line.faction)
        kin = {word for hint in self.hints for word in stems(hint)} & set(stems(line.faction))
        return (
            not mine,
            not own,
            line.legends,
            line.precedence,
            self.own.index(line.faction) if own else -self.votes[line.source, line.faction],
            -len(kin),
        )

    def datasheets(self, names: Sequence[str]) -> list[list[Datasheet]]:
        """For each name, its datasheets, the best first. A whole one beats an incomplete one."""
        wanted = []
        for name in names:
            lines = sorted(self.named.get(loose(name), ()), key=self._rank)
            wanted.append([e.key for e in lines if self._rank(e)[:2] == self._rank(lines[0])[:2]])
        keys = list(dict.fromkeys(key for each in wanted for key in each))
        sheets = dict(zip(keys, lookup.corrected(self.catalogue, keys), strict=True))
        return [
            sorted((sheets[key] for key in each), key=lambda sheet: bool(sheet.incomplete))
            for each in wanted
        ]

    def rivals(self, sheet: Datasheet) -> list[str]:
        """The other factions that an ally might have come from."""
        if sheet.faction in self.own:
            return []
        lines = self.named.get(loose(sheet.name), ())
        return sorted({e.faction for e in lines if e.source == sheet.source} - {sheet.faction})

    def nearest(self, name: str) -> str | None:
        """The likest name in the list's faction, unless another faction has a liker one."""
        own = [line.name for line in self.index if line.faction in self.own]
        best = closest(name, (line.name for line in self.index))
        return closest(name, [*own, *nearest(name, [best] if best else [])]) or best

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


def _fitted(entry: Entry, sheets: list[Datasheet], form: str) -> Loadout:
    """The unit on the first datasheet. A weapon that it lacks may come from another source's."""
    sheet = sheets[0] if sheets else None
    loadout = Loadout(entry, sheet, form)
    borrowed = {
        loose(item.name): (other.source, item.replace(id=""))
        for other in sheets[:0:-1]
        for item in other.wargear[::-1]
        if item.profiles
        and loose(item.name) in loadout.lacking
        and OUTDATED not in other.guesses
        and sheets[0].source not in (other.source, "user")
    }.values()
    if sheet and borrowed:
        sheet = sheet.replace(wargear=(*sheet.wargear, *(item for _, item in borrowed)))
        loadout = Loadout(entry, sheet, form)
        loadout.notes += [f"its {item.name} is from the {src} data" for src, item in borrowed]
    return loadout


def _add_unit(army: Army, entry: Entry, sheets: list[Datasheet], finder: _Finder) -> bool:
    number, loadout = len(army.units) + 1, _fitted(entry, sheets, army.format)
    sheet = loadout.sheet
    if sheet and any(map(is_rank, entry.options)) and "Character" not in sheet.keywords:
        sheet = sheet.replace(keywords=(*sheet.keywords, "Character"))
    unit = ArmyUnit(
        number,
        sheet.name if sheet else entry.name,
        entry.points,
        sheet,
        loadout.squads,
        tuple(dict.fromkeys(loadout.enhancements)),
        tuple(entry.options),
        entry.warlord,
        notes=list(dict.fromkeys(loadout.notes)),
        pooled=loadout.pooled,
    )
    army.units.append(unit)
    army.unresolved += [problem._replace(unit=number) for problem in loadout.unresolved]
    carried = [item.name for item in sheet.wargear] if sheet else []
    army.unresolved += [
        Unresolved("line", text, line or None, text, closest(text, carried), number)
        for line, text in entry.unread
    ]
    if entry.points is None:
        unit.notes.append("the list gives no points")
    if sheet is None and finder.index:
        (line, text), near = entry.line, finder.nearest(entry.name)
        army.unresolved.append(Unresolved("unit", entry.name, line or None, text, near, number))
    elif sheet and sheets[0] is not entry.datasheet and (rivals := finder.rivals(sheet)):
        unit.notes.append(f"taken from {sheet.faction}; it is also in {', '.join(rivals)}")
    if renamed := entry.datasheet is None and loose(unit.name) != loose(entry.name):
        unit.notes.append(f"the list calls it {entry.name!r}")
    return renamed or loadout.renamed


def _match_detachments(army: Army, roster: Roster, rules: Sequence[Ability]) -> None:
    """Several detachments share a line, joined by an "and" that may also be within a name."""
    known = {loose(rule.detachment): rule.detachment for rule in rules if rule.detachment}
    names = []
    for written in roster.detachments:
        parts = _JOINT.split(written) if army.edition != "10e" else [written]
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
        line, text = entry.line
        for name in unit.enhancements:
            if known and loose(name) not in known:
                near = closest(name, known.values())
                problem = Unresolved("enhancement", name, line or None, text, near, unit.number)
                army.unresolved.append(problem)
        unit.enhancements = tuple(known.get(loose(name), name) for name in unit.enhancements)
