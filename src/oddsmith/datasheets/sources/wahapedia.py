"""Wahapedia's CSV export."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from oddsmith import files
from oddsmith.datasheets.markup import label, plain
from oddsmith.datasheets.records import EDITIONS, Imported, Origin, Report
from oddsmith.datasheets.sources import printed
from oddsmith.datasheets.sources.drafts import FACTION_NAMES, Draft, Written, assemble
from oddsmith.datasheets.statlines import Statline
from oddsmith.errors import InputError, blaming
from oddsmith.names import akin

CREDIT = "Powered by Wahapedia"
NEEDED = {
    "Datasheets": "id name faction_id loadout",
    "Factions": "id name",
    "Abilities": "id name description",
    "Datasheets_models": "datasheet_id name T Sv inv_sv W",
    "Datasheets_wargear": "datasheet_id name description range type A BS_WS S AP D",
    "Datasheets_unit_composition": "datasheet_id description",
    "Datasheets_abilities": "datasheet_id ability_id name description type parameter",
    "Datasheets_keywords": "datasheet_id keyword is_faction_keyword",
}
OPTIONAL = {
    "Datasheets_models_cost": "datasheet_id description cost",
    "Datasheets_options": "datasheet_id description",
    "Datasheets_leader": "leader_id attached_id",
    "Detachment_abilities": "faction_id name description detachment",
    "Enhancements": "faction_id name description detachment",
    "Stratagems": "faction_id name description detachment",
    "Source": "id name",
    "Last_update": "last_update",
}
"""The tables, each with the columns that it must have."""
TABLES = {f"{table.lower()}.csv": table for table in NEEDED | OPTIONAL}
_SHARED = {
    "Detachment_abilities": "detachment",
    "Enhancements": "enhancement",
    "Stratagems": "stratagem",
}
_STATS = ("range", "A", "BS_WS", "S", "AP", "D", "description")

Row = defaultdict[str, str]
Export = dict[str, list[Row]]


def _rows(raw: bytes, name: str, columns: str) -> list[Row]:
    """A table's rows. Quotes mean nothing, and a record is whole when it has all its bars."""
    with blaming(name):
        header, *lines = files.decode(raw).strip("\n").split("\n")
    fields = [field.strip() for field in header.split("|")]
    if lacking := [column for column in columns.split() if column not in fields]:
        raise InputError(
            f"{name}: there is no column {lacking[0]!r} between | marks. "
            "Download the file again, and do not save it from a spreadsheet."
        )
    rows: list[Row] = []
    record = ""
    for number, line in enumerate(lines, 2):
        record += line
        bars = record.count("|")
        if bars >= len(fields):
            problem = f"line {number} has more fields than the header. Download it again."
            raise InputError(f"{name}: {problem}")
        if bars == len(fields) - 1:
            cells = map(str.strip, record.split("|"))
            rows.append(defaultdict(str, zip(fields, cells, strict=True)))
            record = ""
        elif record:
            record += "\n"
    if record.strip():
        raise InputError(f"{name}: the file is cut short in its last record. Download it again.")
    return rows


def _export(folder: str, raws: Mapping[str, bytes]) -> Export:
    if lacking := [f"{table}.csv" for table in NEEDED if table not in raws]:
        raise InputError(
            f"{folder or '.'}: a Wahapedia export also needs {', '.join(lacking)}. "
            "Import the folder that holds all of its files."
        )
    export: Export = {table: [] for table in NEEDED | OPTIONAL}
    for table, columns in (NEEDED | OPTIONAL).items():
        if table in raws:
            export[table] = _rows(raws[table], str(PurePosixPath(folder, f"{table}.csv")), columns)
    return export


def _date(export: Export) -> str:
    """When it was exported, or else the date of the latest errata in it."""
    dates = [row["last_update"][:10] for row in export["Last_update"]]
    errata = (re.match(r"(\d\d)\.(\d\d)\.(\d{4})", row["errata_date"]) for row in export["Source"])
    return max(dates or ["-".join(match.groups()[::-1]) for match in errata if match], default="")


def _edition(export: Export, folder: str, given: str) -> str:
    links = (re.search(r"/wh40k(\d+)ed/", row["link"]) for row in export["Datasheets"])
    found = Counter(f"{match[1]}e" for match in links if match).most_common(1)
    edition = found[0][0] if found else given
    if edition not in EDITIONS:
        problem = f"is for {edition}" if edition else "does not name its edition; give --edition"
        known = ", ".join(EDITIONS)
        raise InputError(f"{folder or '.'}: the export {problem}. Those read are {known}.")
    return edition


def read(raws: Mapping[str, bytes], edition: str = "") -> list[Imported]:
    """The datasheets of the newest export of each edition among these files."""
    folders: dict[str, dict[str, bytes]] = {}
    for name, raw in raws.items():
        path = PurePosixPath(name)
        folders.setdefault(name.rpartition("/")[0], {})[TABLES[path.name.lower()]] = raw
    exports = {folder: _export(folder, tables) for folder, tables in folders.items()}
    newest: dict[str, str] = {}
    skipped = []
    for folder in sorted(exports, key=lambda f: (_date(exports[f]), f), reverse=True):
        first = newest.setdefault(_edition(exports[folder], folder, edition), folder)
        if first != folder:
            skipped.append(f"{folder}: an older export than {first}")
    return [_Reader(exports[folder], list(skipped)).read(name) for name, folder in newest.items()]


class _Reader:
    def __init__(self, export: Export, skipped: list[str]) -> None:
        self.export, self.skipped = export, skipped
        self.factions = {
            row["id"]: FACTION_NAMES.get(row["name"], row["name"]) for row in export["Factions"]
        }
        self.names = {row["id"]: label(row["name"]) for row in export["Datasheets"]}
        self.legends = {row["id"] for row in export["Source"] if "Legends" in row["name"]}
        self.abilities = {(row["id"], row["faction_id"]): row for row in export["Abilities"]}
        self.abilities |= {(row["id"], "any"): row for row in export["Abilities"]}
        self.rows: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for table, rows in export.items():
            if table.startswith("Datasheets_"):
                for row in rows:
                    key = row["datasheet_id"] or row["leader_id"]
                    self.rows[table.removeprefix("Datasheets_"), key].append(row)

    def read(self, edition: str) -> Imported:
        drafts = [self._draft(row) for row in self.export["Datasheets"]]
        read = [f"{table}.csv: {len(rows):,} rows" for table, rows in self.export.items() if rows]
        self.skipped += [
            f"{table}.csv: absent or empty"
            for table in OPTIONAL
            if not self.export[table] and table != "Last_update"
        ]
        version = _date(self.export)
        origin = Origin(source="wahapedia", edition=edition, version=version, credit=CREDIT)
        report = Report(tuple(read), (), tuple(self.skipped))
        return assemble(origin, drafts, self._shared(), report)

    def _shared(self) -> Iterator[Written]:
        for table, kind in _SHARED.items():
            for row in self.export[table]:
                # The core stratagems of other ways to play belong to no faction or detachment.
                if row["faction_id"] or row["type"].lower().startswith("core"):
                    name = label(row["name"])
                    yield Written(
                        " ".join(map(str.capitalize, name.split())) if name.isupper() else name,
                        row["description"],
                        kind,
                        faction=self.factions.get(row["faction_id"], row["faction_id"]),
                        detachment=label(row["detachment"]),
                    )

    def _draft(self, row: Row) -> Draft:
        key = row["id"]
        faction = self.factions.get(row["faction_id"], row["faction_id"])
        draft = Draft(self.names[key], faction, key, row["source_id"] in self.legends)
        self._wargear(draft, key)
        profiles = {
            r["name"]: printed.Profile(r["T"], r["W"], r["Sv"], r["inv_sv"], r["inv_sv_descr"])
            for r in self.rows["models", key]
        }
        lines = [each["description"] for each in self.rows["unit_composition", key]]
        compositions = printed.add_models(draft, lines, profiles)
        prices = [(plain(r["description"]), r["cost"]) for r in self.rows["models_cost", key]]
        self.skipped += printed.add_sizes(draft, compositions, prices)
        self._keywords(draft, key)
        printed.equip(draft, row["loadout"])
        options = [each["description"] for each in self.rows["options", key]]
        self.skipped += printed.add_options(draft, options)
        self._abilities(draft, row)
        if row["damaged_description"]:
            draft.add_damaged(row["damaged_description"])
        led = (each["attached_id"] for each in self.rows["leader", key])
        draft.leads = [self.names[unit] for unit in led if unit in self.names]
        return draft

    def _wargear(self, draft: Draft, key: str) -> None:
        lines = []
        for row in self.rows["wargear", key]:
            if row["name"]:
                name = f"{row['dice']} {row['name']}".strip()
                melee = "melee" in (row["type"].lower(), row["range"].lower())
                lines.append(Statline(name, melee, *(row[column] for column in _STATS)))
        printed.add_weapons(draft, lines)
        for row in self.rows["abilities", key]:
            if row["type"] == "Wargear":
                printed.item(draft, row["name"])

    def _keywords(self, draft: Draft, key: str) -> None:
        for row in self.rows["keywords", key]:
            word, owner = label(row["keyword"]), row["model"].removesuffix(" ONLY")
            kind = None if re.match("ALL|$", owner.upper()) else akin(owner, draft.models)
            if word and row["is_faction_keyword"].lower() == "true":
                draft.faction_keywords.append(word)
            elif word and kind:
                draft.models[kind].setdefault("keywords", []).append(word)
            elif word:
                draft.keywords.append(word)
        if draft.models and not draft.all_keywords():
            draft.incomplete.append("the source gives it no keywords")

    def _abilities(self, draft: Draft, sheet: Row) -> None:
        if not self.rows["abilities", sheet["id"]]:
            draft.guesses.append("the source lists no abilities for it")
        for row in self.rows["abilities", sheet["id"]]:
            key, faction = row["ability_id"], sheet["faction_id"]
            known = self.abilities.get((key, faction)) or self.abilities.get((key, "any"))
            if key and not known:
                draft.incomplete.append(f"its ability {key} is not in Abilities.csv")
                continue
            name, text = label((known or row)["name"]), (known or row)["description"]
            if row["type"] == "Core":
                draft.add_core(label(f"{name} {row['parameter']}"))
            elif row["type"] == "Wargear":
                draft.written.append(Written(name, text, "wargear", printed.item(draft, name)))
            elif name:
                kind = "army" if row["type"] == "Faction" else "unit"
                chosen = printed.CHOSEN if row["type"] == "Primarch" else ""
                draft.written.append(Written(name, text, kind, condition=chosen))
