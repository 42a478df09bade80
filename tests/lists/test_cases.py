"""Small lists of real units, each with a figure that was worked out from the printed rules."""

import json
import os
from pathlib import Path

import pytest

from oddsmith import api, cli
from oddsmith.datasheets.sources.detect import read_source
from oddsmith.datasheets.store import Store
from tests.matrix.armies import cells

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


@HAS_CARDS
@pytest.mark.slow
def test_four_fifths_of_real_lists_attacks_have_every_rule_applied(db):
    names = "dark-angels-app", "tau-a-app", "imperial-knights-app", "tau-b-app-circles"
    texts = [CARDS.with_name("rosters").joinpath(f"11e-{n}.txt").read_text("utf-8") for n in names]
    answers = [api.matrix({"army": texts[n], "enemy": texts[n + 1]}, Store(db)) for n in (0, 2)]
    whole = [not cell["ignored"] for answer in answers for *_, cell in cells(answer)]
    assert len(whole) > 500
    assert sum(whole) / len(whole) >= 0.8
