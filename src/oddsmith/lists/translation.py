"""Putting a translated list's names into English, from the source that has the translations."""

import re
from collections.abc import Iterable, Mapping, Sequence

from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.datasheets.records import Datasheet
from oddsmith.lists.written import Roster
from oddsmith.names import loose, tidy

_SOURCE = "datacards"


def translate(roster: Roster, catalogue: Catalogue, edition: str, factions: Sequence[str]) -> None:
    """Rename what has a translation. The list's `factions` are tried before the others."""
    lines = [e for e in catalogue.entries() if (e.source, e.edition) == (_SOURCE, edition)]
    english = {loose(line.name) for line in catalogue.entries()}
    sheets: dict[str, Datasheet] = {}
    for own in (True, False):
        if own or {loose(entry.name) for entry in roster.entries} - english - sheets.keys():
            keys = [line.key for line in lines if (line.faction in factions) == own]
            for sheet in catalogue.datasheets(keys):
                names = [name for name, same in sheet.translations.items() if same == sheet.name]
                sheets = dict.fromkeys(map(loose, (sheet.name, *names)), sheet) | sheets
    units = {name: sheet.name for name, sheet in sheets.items()}
    homes = [sheets[name].faction for e in roster.entries if (name := loose(e.name)) in sheets]
    rules = catalogue.abilities(_SOURCE, edition, sorted({*factions, *homes}))
    shared = {name: same for rule in rules for name, same in rule.translations.items()}
    for entry in roster.entries:
        own_sheet = sheets.get(loose(entry.name))
        words = _by_spelling([shared, own_sheet.translations if own_sheet else {}])
        entry.name = units.get(loose(entry.name), entry.name)
        entry.enhancements = [words.get(loose(name), name) for name in entry.enhancements]
        entry.links = [k._replace(name=units.get(loose(k.name), k.name)) for k in entry.links]
        for models in entry.models:
            models.name = words.get(loose(models.name), models.name)
        for items in entry.item_lists():
            items[:] = [i._replace(name=words.get(loose(i.name), i.name)) for i in items]
    # Several detachments share a line, so each is replaced where it stands.
    detachments = {rule.detachment for rule in rules}
    places = {tidy(name).lower(): same for name, same in shared.items() if same in detachments}
    if places:
        anyone = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
        roster.detachments = [
            re.sub(rf"(?i)\b(?:{anyone})\b", lambda m: places.get(m[0].lower(), m[0]), written)
            for written in roster.detachments
        ]


def _by_spelling(glossaries: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """An English name stays itself, even if it is also the translation of another."""
    pairs = [pair for glossary in glossaries for pair in glossary.items()]
    return {loose(name): same for name, same in pairs} | {loose(same): same for _, same in pairs}
