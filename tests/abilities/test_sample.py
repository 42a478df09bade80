"""A random sample of printed abilities, model-labelled: each command equals a plain scenario."""

import json
import os
from pathlib import Path

import pytest

from oddsmith import api, cli
from oddsmith.datasheets.store import Store

CASES = Path(__file__).with_name("cases")
TESTS = [
    pytest.param(test, id=f"{ability['name']}-{number}")
    for ability in json.loads((CASES / "abilities.json").read_text(encoding="utf-8"))
    for number, test in enumerate(ability["tests"])
]
FOLDER = os.environ.get("ODDSMITH_REAL_DATA", "")
NEEDS_DATA = pytest.mark.skipif(not FOLDER, reason="ODDSMITH_REAL_DATA names no folder")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["40kdc", pytest.param("datacards", marks=NEEDS_DATA)])
def store(request, tmp_path_factory):
    made = Store(tmp_path_factory.mktemp("sample") / "store.duckdb")
    api.import_datasheets({"path": CASES / "sparring.toml"}, made)
    if request.param == "datacards":
        api.import_datasheets({"path": Path(FOLDER, "datacards-11e.tar.xz")}, made)
    return made


@pytest.mark.parametrize("test", TESTS)
def test_a_command_gives_the_printed_odds(test, store, capsys):
    status = cli.run([*test["args"], "--db", str(store.path), "--json"])
    printed = capsys.readouterr()
    assert not status, printed.err
    mean = json.loads(printed.out)["wounds_lost"]["mean"]
    assert mean == pytest.approx(test["expect"]["wounds_lost.mean"], abs=1e-6)
