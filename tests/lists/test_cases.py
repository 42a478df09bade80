"""Small lists of real units, each with a figure that was worked out from the printed rules."""

import json
import os
from pathlib import Path

import pytest

from oddsmith import cli
from oddsmith.datasheets.sources.detect import read_source
from oddsmith.datasheets.store import Store

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "cases.json").read_text(encoding="utf-8"))
CARDS = Path(os.environ.get("ODDSMITH_REAL_DATA", ""), "datacards-11e.tar.xz")
HAS_CARDS = pytest.mark.skipif(not CARDS.is_file(), reason="ODDSMITH_REAL_DATA has no Datacards")


@pytest.fixture(scope="module", params=["fresh", pytest.param("updated", marks=HAS_CARDS)])
def db(request, tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("cases") / "store.duckdb")
    if request.param == "updated":
        store.save(read_source(CARDS))
    return store.path


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, db, capsys, monkeypatch):
    monkeypatch.chdir(FOLDER)
    assert cli.run([*case["args"], "--json", "--db", str(db)]) == 0
    answer = json.loads(capsys.readouterr().out)
    for path, expected in case["expect"].items():
        stage, statistic = path.split(".")
        assert answer[stage][statistic] == expected, case["working"]
