"""BSData catalogues, as 10th edition's XML or 11th edition's JSON."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from oddsmith.datasheets.markup import label
from oddsmith.datasheets.records import EDITIONS, Imported, Origin, Report
from oddsmith.datasheets.sources.bsdata import tree
from oddsmith.datasheets.sources.bsdata.infos import infos_of
from oddsmith.datasheets.sources.bsdata.picks import Pick
from oddsmith.datasheets.sources.bsdata.tree import Entry, Library, Node, is_set, named_in
from oddsmith.datasheets.sources.bsdata.unit import UnitReader, without_tags
from oddsmith.datasheets.sources.drafts import FACTION_NAMES, Draft, Written, assemble
from oddsmith.datasheets.statlines import names_weapon_keyword
from oddsmith.errors import InputError
from oddsmith.names import loose, mentions, name_key

CREDIT = "Data from the BSData community"
_SYSTEMS = {"sys-352e-adc2-7639-d610": "11e", "sys-352e-adc2-7639-d6a9": "10e"}


def read(catalogues: Mapping[str, Node], beside: Mapping[str, Node]) -> list[Imported]:
    """The datasheets of each edition among some files, which are keyed by name.

    The files `beside` them serve only for links to point into.
    """
    wanted = {node.get("gameSystemId") for node in catalogues.values()} - {None}
    factions = set(map(_faction, catalogues.values())) if beside else None
    related = {n: c for n, c in beside.items() if c.get("gameSystemId", c["id"]) in wanted}
    catalogues = {**catalogues, **related}
    by_system: dict[str, dict[str, Node]] = {}
    systems: dict[str, Node] = {}
    skipped = []
    for name, node in sorted(catalogues.items(), key=lambda i: (i[0] in related, -_revision(i[1]))):
        same_system = by_system.setdefault(str(node.get("gameSystemId", node["id"])), {})
        if (first := same_system.setdefault(node["id"], node)) is not node:
            skipped.append(f"{name}: another copy of {first['$file']}, and no newer")
        elif "gameSystemId" not in node:
            systems[node["id"]] = node
    editions = {}
    for system, nodes in by_system.items():
        edition = _edition(system, systems.get(system))
        if edition and (system in systems or not systems) and edition not in editions:
            editions[edition] = sorted(nodes.values(), key=lambda node: node["$file"])
        else:
            game = systems.get(system, {}).get("name", f"the game system {system}")
            skipped += [f"{node['$file']}: it is for {game}" for node in nodes.values()]
    if not editions:
        raise InputError(f"{skipped[-1]}. Only Warhammer 40,000 {' and '.join(EDITIONS)} are read.")
    return [_read_edition(edition, nodes, skipped, factions) for edition, nodes in editions.items()]


def _revision(node: Node) -> int:
    revision = str(node.get("revision", ""))
    return int(revision[:9]) if revision.isdecimal() else 0


def _edition(system: str, node: Node | None) -> str | None:
    named = re.search(r"40,?000 (\d+)th Edition", str(node.get("name"))) if node else None
    edition = f"{named[1]}e" if named else None
    return _SYSTEMS.get(system) or (edition if edition in EDITIONS else None)


def _faction(catalogue: Node) -> str:
    """The faction in a name such as "Xenos - Dune Clans" or "Xenos - Dune Clans Library"."""
    if "gameSystemId" not in catalogue:
        return "Unaligned Forces"
    parts = [p.removesuffix("Library").strip() for p in label(catalogue["name"]).split(" - ")]
    name = next((part for part in reversed(parts) if part), "Library")
    return FACTION_NAMES.get(name, name)


def _read_edition(
    edition: str, catalogues: list[Node], skipped: list[str], factions: set[str] | None
) -> Imported:
    place = "the catalogues"
    try:
        library = Library(catalogues)
        drafts, skipped = [], list(skipped)
        shared: list[Written] = []
        roots: dict[str, list[tuple[Node, Entry]]] = {}
        for catalogue in catalogues:
            place = catalogue["$file"]
            nodes = *catalogue.get("entryLinks", ()), *catalogue.get("selectionEntries", ())
            entries = list(map(library.entry, nodes))
            lost = [entry.name for entry in entries if entry.missing]
            if lost and (factions is None or _faction(catalogue) in factions):
                skipped.append(
                    f"{place}: {len(lost)} entries, such as {lost[0]}, are in a catalogue "
                    "that was not imported"
                )
            for entry in entries:
                if entry.name in ("Detachment", "Detachments") and not entry.missing:
                    shared += _detachments(catalogue, entry)
                elif _is_unit(entry):
                    roots.setdefault(entry.target["id"], []).append((catalogue, entry))
        for offers in roots.values():
            for catalogue, entry in _owners(library, offers):
                place = f"{catalogue['$file']}: {entry.name}"
                if factions is None or _faction(catalogue) in factions:
                    drafts.append(_draft(catalogue, entry))
        shared += _enhancements(library, shared)
        library.discard()
    except InputError:
        raise
    except tree.MALFORMED as error:
        problem = f"this is not laid out as BSData is ({error!r:.80}). Download it again."
        raise InputError(f"{place}: {problem}") from None
    shared = [each for each in shared if factions is None or each.faction in factions]
    _share_leaders(drafts)
    counts = Counter(draft.faction for draft in drafts)
    read = [f"{faction}: {count} units" for faction, count in sorted(counts.items())]
    system = next((node for node in catalogues if "gameSystemId" not in node), None)
    if system is None:
        skipped.append("the game system's file is absent, so core abilities and modifiers are too")
        for draft in drafts:
            draft.incomplete.append("the game system's file was not imported with its catalogue")
    version = f"game system revision {_revision(system)}" if system else ""
    origin = Origin(source="bsdata", edition=edition, version=version, credit=CREDIT)
    return assemble(origin, drafts, shared, Report(tuple(read), (), tuple(skipped)))


def _is_unit(entry: Entry) -> bool:
    """A few units are typed as upgrades, like the army's settings; only they have profiles."""
    if entry.type in ("unit", "model"):
        return True
    return entry.type == "upgrade" and any(
        node.get("typeName") == "Unit" or node.get("type") == "model"
        for node in tree.descendants(entry.target)
    )


def _owners(library: Library, offers: list[tuple[Node, Entry]]) -> list[tuple[Node, Entry]]:
    """Of the catalogues that offer a unit, its own; the others offer it as an ally."""
    offers.sort(key=lambda offer: not is_set(offer[0].get("library")))
    by_faction = {_faction(catalogue): (catalogue, entry) for catalogue, entry in offers}
    entry = offers[0][1]
    keywords = {name_key(str(link.get("name"))) for link in entry.categories.values()}
    home = _faction(library.home[entry.target["id"]])
    for names in (
        [name for name in by_faction if name_key(f"Faction: {name}") in keywords],
        [name for name in by_faction if name == home],
    ):
        if names:
            return [by_faction[name] for name in ([home] if home in names else names)]
    return list(by_faction.values())


def _draft(catalogue: Node, entry: Entry) -> Draft:
    name = without_tags(entry.name)
    draft = Draft(name, _faction(catalogue), entry.target["id"], legends=name != entry.name)
    UnitReader(root := Pick(entry, None, catalogue["id"]), draft)
    root.discard()
    return draft


def _share_leaders(drafts: list[Draft]) -> None:
    """Spell each bodyguard as its datasheet does, and add those that borrow its leaders."""
    names = {loose(draft.name): [draft.name] for draft in drafts}
    keywords = [(draft.name, set(map(str.lower, draft.keywords))) for draft in drafts]

    def meant(name: str) -> list[str]:
        """The unit of this name, or else those with these keywords."""
        if (key := loose(name)) not in names:
            words = set(name.lower().split())
            names[key] = [unit for unit, own in keywords if words <= own]
        return names[key] or [name]

    borrowers = [
        (draft, written.text)
        for draft in drafts
        for written in draft.written
        if written.name.lower() == "attached unit"
    ]
    for draft in drafts:
        draft.leads = [each for name in draft.leads for each in meant(name)]
        phrases = [f"{a} {name}" for name in draft.leads for a in ("to", "to a", "to an")]
        draft.leads += [
            borrower.name
            for borrower, text in borrowers
            if set(borrower.faction_keywords) & set(draft.faction_keywords)
            and any(mentions(text, phrase) for phrase in phrases)
        ]


def _written(pick: Pick, kind: str, faction: str, detachment: str) -> Iterator[Written]:
    for info in infos_of(pick):
        home = pick.entry.library.home.get(info.node.get("id", ""), {})
        glossary = "gameSystemId" not in home or names_weapon_keyword(info.name)
        if info.type in ("Abilities", "rule") and not glossary:
            yield Written(info.name, info.text, kind, faction=faction, detachment=detachment)


def _detachments(catalogue: Node, entry: Entry) -> Iterator[Written]:
    root = Pick(entry, None, catalogue["id"])
    # A faction's own list includes the detachments that it shows only to its sub-factions.
    root.offer(hidden_too=entry.library.home[entry.target["id"]] is catalogue)
    for pick in root.choices():
        yield from _written(pick, "detachment", _faction(catalogue), pick.entry.name)


def _enhancements(library: Library, detachments: list[Written]) -> Iterator[Written]:
    factions: dict[str, dict[str, None]] = {}
    for written in detachments:
        factions.setdefault(written.detachment, {})[written.faction] = None
    for group in library.by_id.values():
        if "selectionEntries" not in group or "Enhancements" not in group.get("name", ""):
            continue
        for node in group["selectionEntries"]:
            hints = [*_named_by(library, node), *_named_by(library, group)]
            detachment = next((name for name in hints if name in factions), "")
            pick = Pick(library.entry(node), None)
            for faction in factions.get(detachment) or [_faction(library.home[node["id"]])]:
                yield from _written(pick, "enhancement", faction, detachment)


def _named_by(library: Library, node: Node) -> Iterator[str]:
    """The names by which an enhancement, or its group, may point to its detachment."""
    yield str(node.get("name", "")).removesuffix(" Enhancements")
    yield str(node.get("comment", ""))
    for key in named_in(*node.get("modifiers", ())):
        yield label(library.by_id.get(key, {}).get("name", ""))
