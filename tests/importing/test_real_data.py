"""The real archives, when ODDSMITH_REAL_DATA names their folder. `pytest -s` prints the figures."""

import json
import os
from pathlib import Path

import pytest

from oddsmith import api
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Selection
from oddsmith.datasheets.records import Origin, Report
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.sources.archives import unpack
from oddsmith.datasheets.sources.bsdata.tree import descendants, read_catalogue
from oddsmith.datasheets.sources.detect import read_source
from oddsmith.datasheets.sources.drafts import Draft, assemble
from oddsmith.datasheets.statlines import Statline, is_weapon_keyword
from oddsmith.datasheets.store import Store
from oddsmith.fielding.fielded import muster

FOLDER = os.environ.get("ODDSMITH_REAL_DATA", "")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not FOLDER, reason="ODDSMITH_REAL_DATA names no folder"),
]
# Counted apart from the importers: distinct root entries, rows of Datasheets.csv, and cards.
CENSUS = {"bsdata-11e": 884, "bsdata-10e": 1374, "wahapedia-10e": 1455}
CENSUS |= {"datacards-11e": 1009, "datacards-10e": 1215}
DUMMY = {"toughness": 5, "groups": [{"count": 1, "wounds": 3, "save": 4}]}
PROBE = [{"attacks": 2, "skill": 3, "strength": 8, "ap": -1}]


@pytest.fixture(scope="module")
def sources():
    return {name: read_source(Path(FOLDER, f"{name}.tar.xz")) for name in CENSUS}


def offered(name):
    """The name of each distinct entry that a catalogue offers at its root."""
    files = unpack(Path(FOLDER, f"{name}.tar.xz").read_bytes(), name, lambda n: "older/" not in n)
    trees = [read_catalogue(raw, path) for path, raw in files.items()]
    names = {node.get("id"): node.get("name") for tree in trees for node in descendants(tree)}
    roots = [n for t in trees for key in ("entryLinks", "selectionEntries") for n in t.get(key, ())]
    ids = {node.get("targetId", node["id"]) for node in roots} & names.keys()
    return [" ".join(names[key].replace("[Legends]", "").split()) for key in ids]


@pytest.mark.parametrize("name", CENSUS)
def test_every_unit_is_usable_or_says_why_not(name, sources):
    [imported] = sources[name]
    sheets, catalogue = imported.datasheets, Snapshot([imported])
    names = {sheet.name for sheet in sheets}
    found = sum(unit in names for unit in offered(name)) if "bsdata" in name else len(sheets)
    assert found >= 0.99 * CENSUS[name]
    for sheet in sheets:
        if not sheet.models:
            assert sheet.incomplete
            continue
        unit, rules = muster(catalogue, Selection(sheet)), {"ruleset": sheet.edition}
        defence = api.attack(rules | {"weapons": PROBE, "target": unit.defence(False).unit})
        assert defence["wounds_lost"]["mean"] > 0, sheet.name
        attacks = 0
        for melee in (False, True):
            if weapons := unit.offence(melee).weapons:
                scenario = {
                    "weapons": weapons,
                    "attacker": unit.offence(melee).unit,
                    "target": DUMMY,
                }
                attacks += api.attack(rules | scenario)["attacks"]["mean"]
        assert attacks or sheet.incomplete or not any(i.profiles for i in sheet.wargear), sheet.name
    incomplete, guessed = (
        sum(bool(getattr(s, f)) for s in sheets) for f in ("incomplete", "guesses")
    )
    print(f"\n{name}: {len(sheets)} datasheets, {found=}, {incomplete=}, {guessed=}")


def test_the_two_tenth_edition_sources_mostly_agree(sources, tmp_path):
    store = Store(tmp_path / "store.duckdb", fill=False)
    both = [*sources["bsdata-10e"], *sources["wahapedia-10e"]]
    store.save(both)
    assert store.save(both)[:3] == (0, 0, 0)
    [pair] = api.disagreements({"edition": "10e"}, store)["agreement"]
    print(f"\n{pair}")
    for kind in ("models", "points", "weapons"):
        assert pair[kind]["agree"] >= 0.9 * pair[kind]["compared"] > 900
    assert lookup.find(store, "Boyz").edition == "10e"


def notices(field, spelling):
    """What the importers make of one spelling: the value read, and all that they say about it."""
    draft = Draft("Unit", "Faction")
    stats = {"T": "4", "W": "2", "Sv": "3+"} | {field: spelling}
    cells = {"range": "24", "A": "1", "BS": "3+", "S": "4", "AP": "0", "D": "1", "keywords": ""}
    alias = {"Range": "range", "WS": "BS", "BS_WS": "BS"}.get(field, field)
    if alias in cells or "eyword" in field:
        cells[alias if alias in cells else "keywords"] = spelling
    key = draft.add_wargear("Gun", [Statline("Gun", False, *cells.values())])
    draft.add_model("Model", stats["T"], stats["W"], stats["Sv"], wargear={key: 1})
    if field == "InSv":
        draft.add_invulnerable(["Model"], spelling, "")
    elif field in ("inv_sv_descr", "invulnerable_ability_short_text"):
        draft.add_invulnerable(["Model"], "5" * (field == "inv_sv_descr"), spelling)
    imported = assemble(Origin(source="bsdata"), [draft], [], Report())
    [sheet] = imported.datasheets
    return sheet, " ".join([*sheet.incomplete, *sheet.guesses, *imported.report.skipped])


def test_every_spelling_is_read_or_named():
    spellings = json.loads(Path(FOLDER, "spellings.json").read_text(encoding="utf-8"))
    numbers = {"A": "attacks", "S": "strength", "D": "damage", "AP": "ap"}
    checked = 0
    for key, counts in spellings.items():
        field = key.rpartition(".")[2]
        for spelling in counts:
            sheet, said = notices(field, spelling)
            bare = spelling.strip()
            [weapon] = sheet.wargear[0].profiles or [None]
            if weapon is None or not sheet.models:
                assert bare in said, (key, spelling)
            elif field in numbers:
                read = str(getattr(weapon, numbers[field]))
                assert read == {"-": "0", "-0": "0"}.get(bare, bare.upper()) or bare in said
            elif field in ("BS", "WS", "BS_WS"):
                assert str(weapon.skill) == bare.rstrip("+") or "no BS or WS" in said
            elif field in ("T", "W", "Sv"):
                model = sheet.models[0]
                read = {"T": model.toughness, "W": model.wounds, "Sv": model.save}[field]
                assert str(read) == bare.rstrip("+") or bare in said
            elif field in ("Range", "range"):
                assert weapon.range == (float(bare.rstrip('"')) if bare[:1].isdigit() else None)
            elif "eyword" in field:
                assert bool(weapon.keywords) == (bare not in ("", "-"))
                assert all(
                    is_weapon_keyword(word) or repr(word) in said for word in weapon.keywords
                )
            elif field in ("InSv", "inv_sv_descr", "invulnerable_ability_short_text"):
                has_save = bool(sheet.models[0].invuln or sheet.abilities)
                assert has_save == (field != "InSv" or bare not in ("", "-")), (key, spelling)
            else:
                continue  # movement and the like, or structure, which the archives' test covers
            checked += 1
    print(f"\n{checked} of {sum(map(len, spellings.values()))} spellings checked")
    assert checked > 2000
