import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import openpyxl
import pytest

from oddsmith import api, cli
from oddsmith.datasheets import store
from tests.matrix.armies import CATALOGUE, DUNES, FENS, IMPORTED, cells

ANSWER = api.matrix({"army": FENS, "enemy": DUNES}, CATALOGUE)
HOSTILE = ['=HYPERLINK("x")', "<script>alert(1)</script>", '"><img src=x>', "[red]\x1b[2Jgone"]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    path = tmp_path_factory.mktemp("matrix") / "store.duckdb"
    store.Store(path, fill=False).save(IMPORTED)
    return path


@pytest.fixture
def run(db, tmp_path, capsys, monkeypatch):
    """Commands in a folder with both lists, on a store that holds only the invented units."""
    unfilled = store.Store(db, fill=False)
    monkeypatch.setattr(store, "Store", lambda path: unfilled)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    Path("fens.txt").write_text(FENS, "utf-8")
    Path("dunes.txt").write_text(DUNES, "utf-8")

    def run(*arguments):
        status = cli.run([*arguments, "--db", str(db)])
        return status, *capsys.readouterr()

    return run


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append((self.tags[-1][1].get("class") if self.tags else None, data))


def test_json_is_the_answer_of_the_api(run):
    flags = ["--melee", "--charged", "--with", "Steady Aim", "--ruleset", "10e", "--good", "30%"]
    _, out, _ = run("matrix", "fens.txt", "dunes.txt", "--json", *flags)
    terms = {"phase": "melee", "situation": {"charged": True}, "with": ["Steady Aim"], "good": 30}
    request = {"army": FENS, "enemy": DUNES, "ruleset": "10e"} | terms
    assert json.loads(out) == api.matrix(request, CATALOGUE)


def test_the_heat_map(run):
    status, out, _ = run("matrix", "fens.txt", "dunes.txt", "--show", "slain")
    assert status == 0
    assert re.search(r"4 Sluice Gun #1 +1\.4 +0\.0 +1\.4 +1\n", out)
    assert re.search(r"4 Sluice Gun #1 +- +- +- ", out)
    assert re.search(r"Wet Feet has no good answer to 1 of 3 units\n.*\n  Sand Fortress", out)
    assert "Sand Fortress: Mirage (it hides)" in out
    assert "\x1b" not in out


def test_a_narrow_terminal_loses_no_column(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    out = run("matrix", "fens.txt", "--shooting")[1]
    headers = re.findall(r"(?m)^ +((?:\d +)+)Gaps$", out)
    assert len(headers) > 1
    assert " ".join(headers).split() == list("12345678")


def test_the_files_hold_every_cell(run):
    status, _, _ = run(
        "matrix", "fens.txt", "dunes.txt", *(f"-om.{e}" for e in ("csv", "XLSX", "html"))
    )
    assert status == 0
    found = [cell for _, cell in cells(ANSWER)]
    with open("m.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["p_wipe"]) for row in rows] == [cell["p_wipe"] for cell in found]
    assert [int(row["rules_not_applied"]) for row in rows] == [len(c["ignored"]) for c in found]
    assert (rows[1]["attacker"], rows[1]["target"]) == ("Pike Squad #1 + Reeve", "Sand Fortress")
    book = openpyxl.load_workbook("m.XLSX")
    header, *attacks = book["Attacks"].values
    slain = [row[header.index("models_slain")] for row in attacks]
    assert slain == pytest.approx([cell["models_slain"] for cell in found])
    assert (book["Slain"]["A6"].value, book["Slain"]["B3"].value) == (
        "Sluice Gun #1",
        "Dune Mob #1",
    )
    assert book["Slain"]["B6"].value == pytest.approx(25 / 18)
    page = Page("m.html")
    shown = [
        float(text.lstrip("<")) for kind, text in page.texts if kind == "slain" and text.strip()
    ]
    assert shown == pytest.approx([cell["models_slain"] for cell in found], abs=0.1)
    marks = [tag for tag, _ in page.tags if tag == "i"]
    assert len(marks) == sum(bool(cell["ignored"]) for cell in found) > 0
    assert not any({"src", "href"} & attributes.keys() for _, attributes in page.tags)


def test_names_stay_text(run):
    wall = {"toughness": 4, "groups": [{"wounds": 3, "save": 3}]}
    panel = {"name": HOSTILE[1], "targets": [wall | {"name": name} for name in HOSTILE]}
    Path("p.json").write_text(json.dumps(panel))
    files = (f"-om.{ending}" for ending in ("csv", "xlsx", "html"))
    status, out, _ = run("matrix", "fens.txt", "--panel", "p.json", "--show", "trade", *files)
    assert (status, "\x1b" in out, "[red]" in out) == (0, False, True)
    assert "'=HYPERLINK" in Path("m.csv").read_text("utf-8-sig")
    written = [c for sheet in openpyxl.load_workbook("m.xlsx") for row in sheet for c in row]
    assert {cell.data_type for cell in written if cell.value == HOSTILE[0]} == {"s"}
    assert {"script", "img"}.isdisjoint(tag for tag, _ in Page("m.html").tags)


def test_the_printed_panel_is_the_standard_one(run):
    Path("p.toml").write_text(run("matrix", "--print-panel")[1], "utf-8")
    own, standard = (
        json.loads(run("matrix", "fens.txt", "--json", *more)[1])
        for more in (["--panel", "p.toml"], [])
    )
    assert own["grids"] == standard["grids"]


def test_exact_answers_and_unknown_units_are_shown(run):
    Path("odd.txt").write_text(DUNES.replace("Sand Fortress", "Glass Palace"), "utf-8")
    files = ("-om.csv", "-om.xlsx", "-om.html")
    status, out, _ = run("matrix", "fens.txt", "odd.txt", "--exact", "--show", "slain", *files)
    assert status == 0
    assert re.search(r"Sluice Gun #1 +1\.4 +\? +1\.4", out)
    assert "Not computed\n  - Glass Palace has no profiles" in out


def test_best(run):
    out = run("best", "--against", "Dune Mob", "--faction", "Fen Wardens")[1]
    assert re.search(
        r"1  Sluice Gun +Default wargear +50 +0% +1\.39 +1\.39 +13\.9 +27\.8 +1\n", out
    )
    out = run("best", "--for", "Pike Squad", "--by", "slain", "--exact", "--shooting")[1]
    assert "2 x Bog-mortar for Peat gun" in out
    assert "Eel Lore" in out
    out = run("best", "--for", "Dune Mob", "--melee")[1]
    assert ("Sabre for Knife *" in out, "* The data lets any number" in out) == (True, True)
    answer = json.loads(run("best", "--for", "Reeve", "--json")[1])
    assert answer == api.best({"for": "Reeve"}, CATALOGUE)


def test_best_fits_80_columns_and_names_its_first_loadout_for_attack(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = run("best", "--for", "Pike Squad", "--shooting", "--top", "2")[1].splitlines()
    [name] = [line.strip(' "') for line in lines if line.startswith('  "')]
    assert [line for line in lines if len(line) > 80 and not line.startswith(('  "', "  -"))] == []
    assert "Great mortar for Peat gun" in name
    assert "Great mortar" in run("attack", name, "Horde")[1]


@pytest.mark.parametrize(
    "flags",
    [
        "--strength 2 --keywords Twin-linked --toughness 3 --fnp 5+ --target-keywords Fly",
        "--reroll-hits failed --wound-modifier 1 --stealth --halve-damage --save 3+",
    ],
)
def test_best_takes_the_profile_flags_as_attack_does(run, flags):
    flags = [*flags.split(), "--json"]
    asked = "best", "--for", "Pike Squad", "--against", "Sand Fortress", "--shooting", *flags
    [first, *_], every = (json.loads(run(*asked, "--top", n)[1])["loadouts"] for n in "10")
    odds = json.loads(run("attack", first["unit"], "Sand Fortress", *flags)[1])
    assert first["cells"][0]["wounds_lost"] == pytest.approx(odds["wounds_lost"]["mean"])
    assert first["rating"] == pytest.approx(max(row["rating"] for row in every))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["matrix", "none.txt"], "none.txt: cannot be read"),
        (["matrix", "fens.txt", "empty.yaml"], "empty.yaml"),
        (["matrix", "-", "-"], "only one list"),
        (["matrix", "fens.txt", "-o", "m.pdf"], "must end in .csv"),
        (["matrix", "fens.txt", "-o", "nowhere/m.csv"], "no folder"),
        (["matrix", "list.csv", "-o", "list.csv"], "one of the lists"),
        (["matrix", "fens.txt", "--show", "luck"], "--show: 'luck'"),
        (["matrix", "fens.txt", "--distance", "far"], "--distance: 'far'"),
        (["matrix", "fens.txt", "--panel", "empty.yaml"], "empty.yaml: the file is empty"),
        (["matrix", "fens.txt", "--panel", "bad.json"], "bad.json: targets[0].groups[0].save"),
        (["best"], "--against"),
        (["best", "--against", "Dune Mop"], "Nearest: 'Dune Mob'"),
    ],
)
def test_bad_input(run, arguments, words):
    Path("empty.yaml").touch()
    Path("bad.json").write_text('[{"name": "Wall", "groups": [{"wounds": 1, "save": "big"}]}]')
    status, out, error = run(*arguments)
    assert (status, out) == (2, "")
    assert words in error
