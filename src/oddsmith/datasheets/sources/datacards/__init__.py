"""Game Datacards: a JSON file for each faction, which follows the official app."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from oddsmith import files
from oddsmith.datasheets.abilities import book
from oddsmith.datasheets.records import EDITIONS, OUTDATED, Imported, Origin, Report
from oddsmith.datasheets.sources.datacards import leaders, translations
from oddsmith.datasheets.sources.datacards.cards import Card, Faction, Rule, checked
from oddsmith.datasheets.sources.datacards.units import draft_of
from oddsmith.datasheets.sources.drafts import FACTION_NAMES, Draft, Written, assemble
from oddsmith.errors import InputError, blaming

SOURCE = "datacards"
CREDIT = "Data from Game Datacards (https://game-datacards.eu)."
_MARKS = re.compile(rb'"(?:compatibleDataVersion|is_subfaction)"\s*:|"source"\s*:\s*"40k-\d+e"')
_OTHER_GAMES = re.compile(r"(?i)combat_?patrol|leviathan")
_CORE = "core"
_NEW_CODEXES = {("11e", "Adeptus Astartes"): 995, ("11e", "Orks"): 995}
"""The earliest data version known to hold each codex that the default source already has."""
_FILES = """adeptasororitas adeptuscustodes adeptusmechanicus aeldari agents astramilitarum
blacktemplar bloodangels chaos_spacemarines chaosdaemons chaosknights darkangels deathguard
deathwatch drukhari emperors_children greyknights gsc imperialknights necrons orks space_marines
spacewolves tau thousandsons titan tyranids votann worldeaters"""


def file_names(edition: str) -> list[str]:
    """The files of an edition's folder that hold its factions and core stratagems."""
    more = ["core", "unaligned"] if edition == "10e" else []
    return [f"{name}.json" for name in _FILES.split() + more]


def is_card_file(raw: bytes) -> bool:
    """Whether some JSON bears the marks of this source. They can come anywhere in it."""
    return bool(_MARKS.search(raw.replace(b"\0", b"")))


def read(raws: Mapping[str, bytes], edition: str = "") -> list[Imported]:
    """The datasheets of each edition among these files, from the newest file of each faction."""
    found: dict[str, list[tuple[str, Faction]]] = {}
    skipped = []
    for name, raw in raws.items():
        with blaming(name):
            faction = None if _is_another_game(name) else _faction(raw)
            if faction is None:
                skipped.append(f"{name}: not a faction's datasheets")
            else:
                found.setdefault(_edition(name, faction, edition), []).append((name, faction))
    if not found:
        return [Imported(origin=Origin(source=SOURCE), report=Report(skipped=tuple(skipped)))]
    return [
        _imported(each, found[each], skipped * (place == 0))
        for place, each in enumerate(sorted(found, key=EDITIONS.index))
    ]


def _is_another_game(name: str) -> bool:
    return any(map(_OTHER_GAMES.search, PurePosixPath(name).parts[-2:]))


def _faction(raw: bytes) -> Faction | None:
    try:
        data = json.loads(files.decode(raw))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"the file is damaged or cut short ({error}). Download it again."
        ) from None
    if not isinstance(data, dict) or not (data.get("datasheets") or data.get("stratagems")):
        return None
    return checked(Faction, data)


def _edition(name: str, faction: Faction, given: str) -> str:
    sources = " ".join([faction.source, *(str(c.get("source")) for c in faction.datasheets[:1])])
    match = re.search(r"40k-(\d+)e", sources) or re.search(r"(\d+)th/gdc/", name)
    edition = f"{match[1]}e" if match else given
    if edition not in EDITIONS:
        problem = f"is for {edition}" if edition else "does not name its edition; give --edition"
        raise InputError(f"the file {problem}. Those read are {', '.join(EDITIONS)}.")
    return edition


def _imported(edition: str, found: list[tuple[str, Faction]], skipped: list[str]) -> Imported:
    newest: dict[str, tuple[str, Faction]] = {}
    for name, faction in sorted(found, key=lambda each: each[1].updated, reverse=True):
        first, _ = newest.setdefault(_owner(faction.name), (name, faction))
        if first != name:
            skipped.append(f"{name}: no newer than {first}")
    units: list[tuple[Card, Draft]] = []
    read, shared = [], list[Written]()
    for owner, (name, faction) in sorted(newest.items()):
        read.append(f"{PurePosixPath(name).name}: {len(faction.datasheets):,} datasheets")
        shared += _shared(faction, owner)
        current = _NEW_CODEXES.get((edition, _owner(faction.parent_name) or owner), 0)
        notes = [OUTDATED] if faction.compatible_data_version < current else []
        for number, data in enumerate(faction.datasheets, 1):
            try:
                card = checked(Card, data)
                units.append((card, draft_of(card, owner, skipped)))
                units[-1][1].guesses += notes
                units[-1][1].translations = translations.of_card(data)
            except InputError as error:
                skipped.append(f"{name}: datasheet {number}: {error}")
    leaders.link(units)
    date = max(faction.updated[:10] for _, faction in newest.values())
    origin = Origin(source=SOURCE, edition=edition, version=date, credit=CREDIT)
    report = Report(tuple(read), (), tuple(skipped))
    imported = assemble(origin, [draft for _, draft in units], shared, report)
    names = translations.of_factions(faction for _, faction in newest.values())
    abilities = [translations.added(ability, names) for ability in imported.abilities]
    # The core stratagems of 11th edition come with no text.
    return imported.replace(abilities=(*abilities, *book.core_stratagems(edition)))


def _owner(name: str) -> str:
    return FACTION_NAMES.get(name, name).replace("'", "’")


def _shared(faction: Faction, owner: str) -> Iterator[Written]:
    """The abilities that are on no datasheet."""
    if faction.rules:
        for rule in faction.rules.army:
            yield Written(rule.name, _text(rule), "army", faction=owner)
        for each in faction.rules.detachment:
            for rule in each.rules:
                yield Written(
                    rule.name, _text(rule), "detachment", faction=owner, detachment=each.detachment
                )
    for bought in faction.enhancements:
        yield Written(
            bought.name,
            bought.description,
            "enhancement",
            faction=owner,
            detachment=bought.detachment,
            cost=_cost(bought.cost),
            keywords=bought.keywords,
            excludes=bought.excludes,
        )
    for ploy in faction.stratagems:
        parts = (
            (part, getattr(ploy, part)) for part in ("when", "target", "effect", "restrictions")
        )
        core = ploy.detachment.lower() == _CORE
        yield Written(
            ploy.name,
            "\n".join(f"{part.upper()}: {text}" for part, text in parts if text),
            "stratagem",
            faction="" if core else owner,
            detachment="" if core else ploy.detachment,
            cost=_cost(ploy.cost),
            phases=ploy.phase,
            turn={"your": "your", "opponents": "opponent"}.get(ploy.turn, ""),
        )


def _cost(text: str) -> float | None:
    return float(text) if re.fullmatch(r"\d{1,4}", text) else None


def _text(rule: Rule) -> str:
    """A rule's blocks, a line each. Quotations are examples or flavour."""
    lines = (
        line
        for block in rule.rules
        if block.type not in ("quote", "image")
        for line in (block.title, block.sub_title, block.trigger, block.effect, block.text)
    )
    return "\n".join(line for line in lines if line.strip("- "))
