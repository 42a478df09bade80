"""`oddsmith data`, and the queries behind it."""

import csv
import json
import re
from pathlib import Path

import duckdb
import pytest

from oddsmith import api, cli
from oddsmith.datasheets.tables import TABLES
from oddsmith.errors import InputError
from tests.store.invented import MITES, WARDENS, imported, item

DOCS = (Path(__file__).parents[2] / "docs" / "datasheets.md").read_text(encoding="utf-8")


@pytest.fixture
def data(store, package, capsys):
    def run(*arguments, status=0):
        assert cli.run(["data", *arguments, "--db", str(store.path)]) == status
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return run


def test_show_gives_a_target_its_points_and_its_weapons(data):
    unit = data("show", "ash wardens", "--json")
    assert (unit["name"], unit["points"]) == ("Ash Wardens", 80)
    assert [(w["name"], w["count"]) for w in unit["weapons"]] == [
        (name, 5) for name in ("Ash rifle", "Ash pistol", "Knife")
    ]
    answer = api.attack({"weapons": unit["shooting"], "target": unit["target"]}, exact=True)
    assert answer["wounds"]["mean"] == "10/3"
    text = data("show", "Ash Wardens + Warden Captain")
    assert all(part in text for part in ("150 points", "Steady Aim", "Hearth Guard", "Firebomb"))
    assert "Nearest: 'Ash Wardens'" in data("show", "ash wardnes", status=2)


def test_list_and_search(data):
    assert re.search(r"Cinder Court +11e +bsdata +3", data("list"))
    assert "Warden Captain" in data("list", "--faction", "cinder")
    found = data("search", "warden", "--json")["units"]
    assert [unit["name"] for unit in found] == ["Ash Wardens", "Warden Captain"]


def test_check_lists_what_differs(data, store):
    other = WARDENS | {"wargear": [item("Ash rifle", attacks=3), *WARDENS["wargear"][1:]]}
    store.save([imported([other], source="wahapedia")])
    answer = data("check", "warden", "--json")
    assert [(each["about"], each["values"]) for each in answer["differences"]] == [
        ("Ash rifle", ["A2 3+ S4 AP0 D1", "A3 3+ S4 AP0 D1"])
    ]
    assert answer["agreement"][0]["weapons"] == {"compared": 6, "agree": 5}
    assert "5 of 6" in data("check")


def test_the_documented_query_finds_what_wounds_toughness_12_on_3(data, store):
    guns = [item(f"Gun {strength}", strength=strength) for strength in (12, 13, 24)]
    guns += [item(f"Anti {n}", keywords=[f"Anti-Vehicle {n}+"]) for n in (3, 4)]
    store.save([imported([MITES | {"wargear": MITES["wargear"] + guns}], source="user")])
    strong, anti = re.findall(r'oddsmith data sql "(.*?)"', DOCS, re.DOTALL)[:2]
    assert [row["name"] for row in data("sql", strong, "--json")["rows"]] == ["Gun 24", "Gun 13"]
    assert [row["name"] for row in data("sql", anti, "--json")["rows"]] == ["Anti 3"]


def test_every_table_and_column_is_documented():
    for table, columns in TABLES.items():
        row = re.search(rf"^\| `{table}` \|.*", DOCS, re.MULTILINE)[0]
        assert [column for column in columns if f"`{column}`" not in row] == []


def test_a_query_exports_three_formats(store, tmp_path):
    query = {"query": "SELECT '=2+2' AS name, -1 AS ap"}
    for suffix in ("csv", "json", "parquet"):
        assert api.sql(query, store, output=tmp_path / f"out.{suffix}")["written"] == 1
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["name", "ap"], ["'=2+2", "-1"]]
    assert json.loads((tmp_path / "out.json").read_text()) == [{"name": "=2+2", "ap": -1}]
    assert duckdb.read_parquet(str(tmp_path / "out.parquet")).fetchall() == [("=2+2", -1)]


@pytest.mark.parametrize("output", [None, "kept.parquet"])
@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM units",
        "SELECT 1; DROP TABLE units",
        "COPY units TO '{file}'",
        "SELECT * FROM read_text('{file}')",
        "SET enable_external_access = true",
        "SELECT nothing FROM units",
        "",
    ],
)
def test_a_query_can_only_read_the_store(store, tmp_path, query, output):
    file = tmp_path / "kept.parquet"
    file.write_text("mine")
    with pytest.raises(InputError, match="query: "):
        api.sql({"query": query.format(file=file)}, store, output=output and file)
    assert (file.read_text(), len(store.entries())) == ("mine", 5)
    assert not list(tmp_path.glob("*.new"))
