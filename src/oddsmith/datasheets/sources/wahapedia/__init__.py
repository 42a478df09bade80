"""Wahapedia's CSV export."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from oddsmith import files
from oddsmith.datasheets.markup import label, plain
from oddsmith.datasheets.records import EDITIONS, Imported, Origin, Report
from oddsmith.datasheets.sources.drafts import FACTION_NAMES, Draft, Written, assemble
from oddsmith.datasheets.sources.wahapedia import prose
from oddsmith.datasheets.statlines import Statline, split_mode
from oddsmith.errors import InputError, blaming
from oddsmith.names import akin, mentions, same_name, stems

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
        lines = [each["description"] for each in self.rows["unit_composition", key]]
        options = prose.compositions(lines)
        if not options:
            options = [[prose.ModelRange(draft.name, 1, 1)]]
            draft.incomplete.append("the source gives no composition, so it has one model")
        self._models(draft, key, [part.name for parts in options for part in parts])
        self._sizes(draft, key, options)
        self._keywords(draft, key)
        self._equip(draft, row["loadout"])
        for each in self.rows["options", key]:
            found = prose.options_in(each["description"], list(draft.models), list(draft.wargear))
            draft.options += found
            if not found and re.search("replace|equipped", each["description"]):
                text = plain(each["description"]).partition("\n")[0][:100]
                self.skipped.append(f"{draft.name} ({faction}): the wargear option {text!r}")
        self._abilities(draft, row)
        if row["damaged_description"]:
            draft.add_damaged(row["damaged_description"])
        led = (each["attached_id"] for each in self.rows["leader", key])
        draft.leads = [self.names[unit] for unit in led if unit in self.names]
        return draft

    def _wargear(self, draft: Draft, key: str) -> None:
        weapons: dict[str, list[Statline]] = {}
        for row in self.rows["wargear", key]:
            if row["name"]:
                name = f"{row['dice']} {row['name']}".strip()
                melee = "melee" in (row["type"].lower(), row["range"].lower())
                line = Statline(name, melee, *(row[column] for column in _STATS))
                weapon = split_mode(name)[0]
                weapon = next((w for w in weapons if w.lower() == weapon.lower()), weapon)
                weapons.setdefault(weapon, []).append(line)
        for name, lines in weapons.items():
            draft.add_wargear(name, lines)
        for row in self.rows["abilities", key]:
            if row["type"] == "Wargear" and not same_name(row["name"], draft.wargear):
                draft.add_wargear(_item(row["name"]))

    def _models(self, draft: Draft, key: str, kinds: list[str]) -> None:
        profiles = {row["name"]: row for row in self.rows["models", key]}
        if not profiles:
            return
        rest = next((name for name in profiles if name.upper().startswith("OTHER MODEL")), None)
        matched: dict[str, str] = {}
        for kind in dict.fromkeys(kinds):
            name = same_name(kind, profiles) or next(
                (n for n in profiles if re.search(r"[,/]| and ", n) and mentions(n, kind)), None
            )
            name = name or rest or akin(kind, profiles)
            if name is None:
                name = min(profiles, key=lambda name: name in matched.values())
                if len(profiles) > 1:
                    draft.guesses.append(f"{kind} was given the profile {name}")
            matched[kind] = name
            draft.add_model(kind, *(profiles[name][stat] for stat in ("T", "W", "Sv")))
        for kind in draft.models:
            row = profiles[matched[kind]]
            if row["inv_sv"].strip("-"):
                draft.add_invulnerable([kind], row["inv_sv"], row["inv_sv_descr"])

    def _sizes(self, draft: Draft, key: str, options: list[list[prose.ModelRange]]) -> None:
        smallest = {part.name: part.least for part in options[0]}
        kinds = list(draft.models)
        priced: list[tuple[dict[str, int], int]] = []
        for row in self.rows["models_cost", key]:
            text = plain(row["description"])
            if not re.fullmatch(r"\+?\d{1,5}", row["cost"]):
                continue
            cost, parts = int(row["cost"]), prose.parts_of(text)
            models: dict[str, int] | None = None
            if row["cost"].startswith("+") and (kind := same_name(text, kinds)):
                priced += [(m | {kind: 1}, price + cost) for m, price in priced if not m.get(kind)]
                continue
            if len(parts) == 1 and parts[0].name.lower() in ("model", "models"):
                models = prose.of_size(options, parts[0].most)
            elif parts and all(akin(part.name, kinds) for part in parts):
                models = {akin(part.name, kinds) or "": part.most for part in parts}
            elif item := same_name(re.sub(r"(?i)^per ", "", text), draft.wargear):
                draft.wargear[item] = draft.wargear[item].replace(points=cost)
                continue
            if models is None:
                self.skipped.append(f"{draft.name} ({draft.faction}): the price of {text!r}")
            elif all(models != known for known, _ in priced):  # later ones are for allies or copies
                priced.append((models, cost))
        priced.sort(key=lambda size: sum(size[0].values()))
        if not priced or sum(smallest.values()) < sum(priced[0][0].values()):
            draft.sizes.append({"models": smallest, "points": priced[0][1] if priced else None})
        draft.sizes += [{"models": models, "points": cost} for models, cost in priced]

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

    def _equip(self, draft: Draft, text: str) -> None:
        equipped: set[str] = set()
        for issue in prose.loadouts(text, list(draft.models)):
            wargear, unknown = prose.wargear_in(issue.items, list(draft.wargear))
            for item in unknown:
                words = set(stems(item))
                alike = [k for k in draft.wargear if words < set(stems(k)) or words > set(stems(k))]
                if len(alike) == 1 and alike[0] not in wargear and not item[0].isdigit():
                    wargear[alike[0]] = 1
                    draft.guesses.append(f"its default {item!r} was taken to be {alike[0]}")
                else:
                    draft.incomplete.append(f"its default {item!r} has no profile")
            if not issue.kinds and draft.models:
                problem = f"no model matches {issue.subject!r} in its default wargear"
                draft.incomplete.append(problem)
            for kind in issue.kinds:
                if issue.number:
                    kind = _set_apart(draft, kind, issue, kind in equipped)
                elif kind in equipped:
                    continue
                equipped.add(kind)
                draft.models[kind]["wargear"] = dict(wargear)
        fielded = {kind for size in draft.sizes for kind, n in size["models"].items() if n}
        bare = [kind for kind in draft.models if kind in fielded - equipped]
        if bare and any(item.profiles for item in draft.wargear.values()):
            draft.incomplete.append(f"the source gives no default wargear for {', '.join(bare)}")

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
                item = same_name(name, draft.wargear) or _item(name)
                draft.written.append(Written(name, text, "wargear", item))
            elif name:
                kind = "army" if row["type"] == "Faction" else "unit"
                chosen = "it is the one chosen for this round" if row["type"] == "Primarch" else ""
                draft.written.append(Written(name, text, kind, condition=chosen))


def _item(ability: str) -> str:
    return re.sub(r" \(.*\)$", "", label(ability))


def _set_apart(draft: Draft, kind: str, issue: prose.Issue, equipped: bool) -> str:
    """A new kind for the few models of one that carry something else, unless they are all."""
    per, totals = issue.per_models, (sum(size["models"].values()) for size in draft.sizes)
    numbers = [(issue.number or 0) * (total // per if per else 1) for total in totals]
    pairs = list(zip(draft.sizes, numbers, strict=True))
    if not equipped and all(size["models"].get(kind, 0) == number for size, number in pairs):
        return kind
    name = next(n for copy in range(2, 999) if (n := f"{kind} ({copy})") not in draft.models)
    draft.models[name] = draft.models[kind] | {"name": name}
    for size, number in pairs:
        moved = min(number, size["models"].get(kind, 0))
        size["models"] = size["models"] | {kind: size["models"].get(kind, 0) - moved, name: moved}
    return name
