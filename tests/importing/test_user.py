import csv
import json

import openpyxl
import pytest

from oddsmith import api, cli
from oddsmith.datasheets.sources.detect import read_files
from oddsmith.datasheets.store import Store
from oddsmith.errors import InputError
from tests.importing.invented import bsdata, wahapedia

FORMATS = ("toml", "yaml", "json", "csv", "tsv", "xlsx")
TOML = """
[[units]]
name = "Mire Stalkers"
points = 85
keywords = ["Infantry", "Beast"]
fnp = "6+"
models = [{ name = "Stalker", count = 5, toughness = 5, save = "4+", wounds = 2 }]
weapons = [
  { name = "Spitter", range = 18, attacks = "D3", skill = 4, strength = 5, ap = -1, damage = 2 },
  { name = "Claws", range = "Melee", attacks = 3, skill = "3+", strength = 5 },
]
"""
CSV = """Unit,Points,Keywords,FNP,Model,Count,T,Sv,W,Weapon,Range,A,BS/WS,S,AP,D
Mire Stalkers,85,"Infantry, Beast",6+,Stalker,5,5,4+,2,Spitter,18,D3,4+,5,-1,2
,,,,,,,,,Claws,Melee,3,3+,5,0,1
"""


def load(store, folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return api.import_datasheets({"path": folder / name}, store)


def sheets(name, raw):
    return read_files({name: raw}, name)[0].datasheets


def odds(store, attacker, target, **more):
    scenario = api.matchup({"attacker": attacker, "target": target} | more, store)
    return api.attack(scenario, exact=True)


def test_a_short_unit_gives_the_odds_worked_by_hand(store, tmp_path):
    assert load(store, tmp_path, "mine.toml", TOML)["added"] == 1
    # 15 attacks, 3+ to hit, 4+ to wound, a 4+ save and Feel No Pain 6+
    answer = odds(store, "Mire Stalkers", "Mire Stalkers", melee=True)
    assert answer["wounds_lost"]["pmf"][0] == f"{31**15}/{36**15}"
    assert load(store, tmp_path, "mine.toml", TOML)["unchanged"] == 1


def semicolons(text):
    return "\n".join(";".join(row) for row in csv.reader(text.splitlines()))


@pytest.mark.parametrize(
    "raw",
    [
        CSV.encode(),
        CSV.encode("utf-16"),
        semicolons(CSV).encode("utf-8-sig"),
        f"My units\n\n{CSV}\n,,,\n".replace("\n", "\r\n").encode(),
        CSV.replace("\n,", "\nMire Stalkers,").replace("-1", "–1").encode("cp1252"),
    ],
)
def test_a_table_reads_as_the_document_does(raw):
    assert sheets("mine.csv", raw) == sheets("mine.toml", TOML.encode())


@pytest.mark.parametrize(
    "ending", [pytest.param(f, marks=() if f == "csv" else pytest.mark.slow) for f in FORMATS]
)
@pytest.mark.parametrize("files", [bsdata(), wahapedia()], ids=["bsdata", "wahapedia"])
def test_the_odds_survive_a_round_trip(files, ending, store, tmp_path):
    store.save(read_files(files, "here"))
    names = [entry.name for entry in store.entries()]
    api.export_datasheets({"path": tmp_path / f"copy.{ending}", "units": names}, store)
    other = Store(tmp_path / "other.duckdb", fill=False)
    api.import_datasheets({"path": tmp_path / f"copy.{ending}"}, other)
    unit = f"10 {names[0]} + {names[1]}"
    for melee in (False, True):
        before, after = (odds(s, " + ".join(names), unit, melee=melee) for s in (store, other))
        assert before["wounds_lost"]["mean"] != "0"
        for key in ("hits", "wounds_lost", "models_slain", "groups"):
            assert before[key] == after[key]
    for old, new in zip(
        *(s.datasheets([e.key for e in s.entries()]) for s in (store, other)), strict=True
    ):
        assert {item.key: item for item in old.wargear} == {item.key: item for item in new.wargear}
        assert old.replace(source="user", wargear=new.wargear) == new


def test_a_column_of_the_users_own_is_reported():
    text = CSV.replace(",D\n", ",D,Painted by\n").replace(",2\n", ",2,me\n")
    [imported] = read_files({"mine.csv": text.encode()}, "here")
    assert imported.datasheets == sheets("mine.csv", CSV.encode())
    assert imported.report.skipped == ("mine.csv: the column 'Painted by'",)


CORRECTIONS = {
    "fix.yaml": "corrections:\n- {name: ash wardens, toughness: 6, "
    "weapons: [{name: Ash rifle, ap: -3}]}",
    "fix.csv": "unit,correction,T,weapon,AP\nash wardens,yes,6,Ash rifle,-3",
}


@pytest.mark.parametrize("name", CORRECTIONS)
def test_a_correction_overrides_its_source_and_outlives_a_refresh(name, store, tmp_path):
    store.save(read_files(bsdata(), "here"))
    load(store, tmp_path, name, CORRECTIONS[name])
    store.save(read_files(bsdata(), "here"))
    shown = api.datasheet({"name": "Ash Wardens"}, store)
    assert shown["target"]["toughness"] == 6
    assert [weapon["ap"] for weapon in shown["weapons"] if weapon["name"] == "Ash rifle"] == [-3]


@pytest.mark.parametrize("ending", FORMATS)
def test_all_that_is_the_users_own_is_exported(ending, store, tmp_path):
    rule = '[[abilities]]\nname = "Mire"\ntext = "Models in this unit have Stealth."\n'
    fix = '[[corrections]]\nname = "Mire Stalkers"\nwounds = 3\n'
    load(store, tmp_path, "mine.toml", TOML + rule + fix)
    path = tmp_path / f"all.{ending}"
    answer = api.export_datasheets({"path": path}, store)
    assert (answer["units"], answer["corrections"], answer["abilities"]) == (1, 1, 1)
    [again] = read_files({path.name: path.read_bytes()}, "here")
    assert list(again.datasheets) == store.datasheets([entry.key for entry in store.entries()])
    assert list(again.corrections) == list(store.corrections())
    assert list(again.abilities) == store.abilities("user", "11e", None)
    with pytest.raises(InputError, match="exists"):
        api.export_datasheets({"path": path}, store)


def test_a_name_never_becomes_a_formula(store, tmp_path):
    load(store, tmp_path, "mine.toml", TOML.replace("Mire Stalkers", "=1+1"))
    for name in ("out.csv", "out.xlsx"):
        api.export_datasheets({"path": tmp_path / name}, store)
        assert sheets(name, (tmp_path / name).read_bytes())[0].name == "=1+1"
    assert "\n'=1+1," in (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].data_type == "s"


def test_a_formula_with_no_result_is_not_a_blank(tmp_path):
    book = openpyxl.Workbook()
    for row in csv.reader(CSV.replace(",-1,", ",=0-1,").splitlines()):
        book.active.append(row)
    book.save(tmp_path / "mine.xlsx")
    with pytest.raises(InputError, match="row 2: a formula has no result"):
        sheets("mine.xlsx", (tmp_path / "mine.xlsx").read_bytes())


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.toml",
            TOML.replace("toughness", "toughnes"),
            "Mire Stalkers.*Did you mean 'toughness'",
        ),
        ("a.toml", TOML.replace("skill = 4, ", ""), r"weapons\[0\]\.skill"),
        ("a.toml", TOML.replace("units", "unit"), "Did you mean 'units'"),
        ("a.toml", TOML + TOML.replace("85", "90"), "given twice"),
        ("a.toml", f"format = 99\n{TOML}", "format"),
        ("a.toml", TOML + '[[corrections]]\nname = "Mire Stalkers"\npoints = 1', "`sizes`"),
        ("a.csv", CSV.replace("D3", "lots"), "row 2: attacks: .*'lots'"),
        ("a.csv", CSV.replace(",AP,", ",APP,"), "no column 'APP'"),
        ("a.csv", CSV.replace('"', ""), "row 2"),
        ("a.csv", CSV[:-3], "row 3.*cut short"),
        ("a.csv", "a,b\n1,2", "no row names the columns"),
        ("a.json", "[7]", "not a table"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_imported(name, text, message, store, tmp_path):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load(store, tmp_path, name, text)
    assert not store.path.exists()


def test_the_import_command(store, tmp_path, capsys):
    (tmp_path / "mine.toml").write_text(TOML.replace('"Claws",', '"Claws", keywords = "Zesty",'))
    command = ["data", "import", str(tmp_path / "mine.toml"), "--db", str(store.path)]
    assert cli.run(command) == 0
    printed = capsys.readouterr().out
    assert "1 added" in printed
    assert "no rule for the weapon keyword 'Zesty'" in printed
    assert cli.run([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["unchanged"] == 1
    assert cli.run([*command, "--edition", "9e"]) == 2


@pytest.mark.parametrize("again", ["STALKER", "Stalker.", "Stalke\u0301r"])
def test_a_name_spelt_another_way_is_the_same_unit_and_model(again):
    table = CSV.replace(",,,,,,,,,Claws", f"mire stalkers,,,,{again},5,5,4+,2,Claws")
    [sheet] = sheets("mine.csv", table.encode())
    assert [size.models for size in sheet.sizes] == [{"Stalker": 5}]
    assert sheet.models[0].wargear == {"Spitter": 1, "Claws": 1}


@pytest.mark.parametrize(
    ("written", "points"), [("1.200", 1200), ("1,200", 1200), ("1\xa0200", 1200), ("62,5", 62.5)]
)
def test_a_price_may_have_its_thousands_marked(written, points):
    [sheet] = sheets("mine.csv", CSV.replace(",85,", f',"{written}",').encode())
    assert sheet.sizes[0].points == points


def test_a_weapon_with_no_range_is_reported_as_a_guess():
    whole, short = (
        read_files({"mine.toml": text.encode()}, "mine.toml")[0].report.guessed
        for text in (TOML, TOML.replace('range = "Melee", ', ""))
    )
    assert whole == ()
    assert [line.split(",")[0] for line in short] == ["Mire Stalkers: Claws has no range"]
