"""Files that a release wrote. Never regenerate them: every later version must open them whole."""

import gzip
import json
import zipfile
from pathlib import Path

import pytest

from oddsmith import api, cli
from oddsmith.datasheets.records import Imported, Origin
from oddsmith.datasheets.store import Store

FORMATS = Path(__file__).with_name("formats")


def test_a_format_1_store_opens_whole(tmp_path):
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress((FORMATS / "store-1.duckdb.gz").read_bytes()))
    store = Store(path, fill=False)
    expected = json.loads((FORMATS / "store-1.json").read_text(encoding="utf-8"))
    assert sorted(entry.name for entry in store.entries()) == expected["names"]
    scenario = api.matchup(expected["request"], store)
    answer, saved = (api.attack(each, exact=True) for each in (scenario, expected["scenario"]))
    assert answer["wounds_lost"] == saved["wounds_lost"]
    assert answer["wounds_lost"]["mean"] != "0"
    assert answer["applied"] == saved["applied"]
    assert answer["points"] == saved["points"]


@pytest.fixture
def release(tmp_path, monkeypatch):
    """The answers of 0.1.0, in a folder with its store, its exports and its saved scenarios.

    The units are invented: two of the user's, a BSData one that the user has corrected, and one
    in place of the default data.
    """
    with zipfile.ZipFile(FORMATS / "release-0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("answers.json").read_text(encoding="utf-8"))


def assert_same_fights(store, release):
    for fight in release["fights"]:
        answer = api.attack(api.matchup(fight["request"], store), exact=True)
        assert answer["wounds_lost"]["pmf"] == fight["wounds_lost"]


@pytest.mark.parametrize("refilled", [False, True])
@pytest.mark.slow
def test_a_released_store_keeps_its_units_corrections_and_sweeps(release, refilled):
    store = Store(Path("store.duckdb"), fill=refilled)
    assert (len(store.entries()) > 4) == refilled
    assert_same_fights(store, release)
    found = api.sql({"query": release["query"]}, store)["rows"]
    assert [list(row.values()) for row in found] == release["rows"]
    for request in release["sweeps"]:
        answer = api.sweep(request, store)
        assert answer["cached"] == answer["rows"] > 0


@pytest.mark.parametrize("ending", ["toml", "yaml", "json", "csv", "tsv", "xlsx"])
def test_a_released_export_restores_the_units_and_corrections(release, ending):
    old, new = (Store(Path(name), fill=False) for name in ("store.duckdb", "new.duckdb"))
    corrected = old.datasheets([entry.key for entry in old.entries() if entry.source == "bsdata"])
    new.save([Imported(origin=Origin(source="bsdata"), datasheets=corrected)])
    api.import_datasheets({"path": f"units.{ending}"}, new)
    assert_same_fights(new, release)


@pytest.mark.parametrize("ending", ["toml", "yaml", "json"])
def test_a_released_scenario_gives_the_same_odds(release, ending, capsys):
    assert cli.run(["attack", f"scenario.{ending}", "--exact", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["wounds_lost"]["pmf"] == release["fights"][-1]["wounds_lost"]
