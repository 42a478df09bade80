"""How many of a catalogue's abilities have their effect, and where the book is out of date."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from oddsmith.datasheets.abilities import book
from oddsmith.datasheets.abilities.matching import switch_key
from oddsmith.datasheets.catalogue import Catalogue, Entry
from oddsmith.datasheets.records import Ability


def combat(abilities: Iterable[Ability]) -> list[Ability]:
    """Each distinct printed ability that bears on an attack. Core abilities do not count."""
    distinct = {
        (each.name, each.text): each
        for each in abilities
        if each.kind != "core" and each.basis != "retired" and not each.owner
        if each.rules or each.not_modelled
    }
    return list(distinct.values())


def tally(abilities: Iterable[Ability]) -> dict[str, int]:
    """How many combat abilities are modelled whole, in part, and not at all."""
    states = Counter[tuple[bool, bool]]()
    for ability in combat(abilities):
        gaps = [bool(rule.effect.not_modelled) for rule in ability.rules]
        states[not all(gaps), any(gaps) or bool(ability.not_modelled)] += 1
    return {
        "modelled": states[True, False],
        "partly_modelled": states[True, True],
        "not_modelled": states[False, True],
    }


def coverage(catalogue: Catalogue, entries: Sequence[Entry]) -> dict[str, Any]:
    """A row for each faction of each source among these, and the book's `outdated` entries."""
    places: dict[tuple[str, str, str], list[str]] = {}
    for entry in entries:
        places.setdefault((entry.source, entry.edition, entry.faction), []).append(entry.key)
    rows, outdated = [], []
    for (source, edition, faction), keys in places.items():
        shared = catalogue.abilities(source, edition, [faction])
        found = [each for each in shared if each.faction == faction]
        found += [each for sheet in catalogue.datasheets(keys) for each in sheet.abilities]
        bases = Counter(each.basis for each in combat(found))
        row = {"faction": faction, "edition": edition, "source": source, **tally(found)}
        rows.append(row | {"from_book": bases["book"], "unchecked": bases["source"]})
        if (source, edition) == ("datacards", book.EDITION):
            outdated += [f"{faction}: {line}" for line in _outdated(faction, found)]
    return {"factions": rows, "outdated": outdated}


def _outdated(faction: str, abilities: Iterable[Ability]) -> list[str]:
    pages = (codex for codex in book.codexes() if codex.faction == faction)
    written = {switch_key(entry.name) for codex in pages for entry in codex.entries}
    lines = (
        f"{each.name} ({'changed' if switch_key(each.name) in written else 'new'}, "
        f"digest {book.digest(each.text)})"
        for each in abilities
        if each.text and each.basis == "text" and each.kind != "core" and each.name != "Damaged"
    )
    return list(dict.fromkeys(lines))
