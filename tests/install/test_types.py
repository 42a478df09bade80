"""The api's types tell the truth, and a user's type checker sees them."""

import subprocess
import sys
from typing import get_type_hints

import pytest
from pydantic import TypeAdapter

from oddsmith import api, risk, underworlds, warhammer
from oddsmith.api import requests
from oddsmith.datasheets.store import Store
from oddsmith.fielding import best, matrix, named, spending
from oddsmith.sweeps import job
from oddsmith.web import examples
from oddsmith.web.routes import ROUTES
from tests.sweeps.armoury import keep, sheet, stocked

LIST = "Muster (10 points)\nAshen Host\n\nBATTLELINE\n\nCohort A (10 points)\n"
ARMIES = {"army": LIST, "enemy": LIST}
FROM_THE_STORE = {
    "matchup": {"attacker": "Cohort A", "target": "Cohort B", "melee": True},
    "options": {"attacker": "Cohort A", "target": "Cohort B", "cp": 1},
    "datasheet": {"name": "Cohort A"},
    "datasheets": {},
    "disagreements": {},
    "coverage": {},
    "army": {"text": LIST + "\nStrangers (5 points)\n"},
    "matrix": ARMIES,
    "matrix_scenario": ARMIES | {"cell": {"row": 0, "column": 0}},
    "best": {"for": "Cohort A"},
    "sweep": {"attackers": "Cohort A"},
    "sql": {"query": "SELECT name FROM units"},
}
GAMES = [
    (api.roll, {"expression": "2d6 > 7"}),
    (api.pool, {"dice": [{"faces": "a, b"}], "against": [{"faces": "a, b"}], "compare": ["a"]}),
    (api.risk, examples.BATTLE | {"trials": 10, "best_defence": True}),
    (api.underworlds, {"attack": "2 focus", "defence": "1 dodge", "wounds": 2}),
    (api.underworlds, {"attack": "2 swords", "defence": "1 dodge", "edition": 2}),
]


def check(function, answer):
    TypeAdapter(get_type_hints(function)["return"]).validate_python(
        answer, strict=True, extra="forbid"
    )


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    held = stocked(tmp_path_factory.mktemp("types") / "store.duckdb", 2)
    first = sheet(0)
    arms = [item.name for item in first.wargear]
    keep(held, first.replace(models=[model.replace(wargear=arms) for model in first.models]))
    return held


@pytest.mark.parametrize("name", [n for n, r in ROUTES.items() if "catalogue" not in r.takes])
def test_an_example_s_answer_has_its_type(name):
    route = ROUTES[name]
    check(route.function, route.function(route.example))


@pytest.mark.parametrize(("function", "asked"), GAMES)
def test_optional_keys_are_typed(function, asked):
    check(function, function(asked, exact=True))


@pytest.mark.parametrize("name", FROM_THE_STORE)
def test_an_answer_from_the_store_has_its_type(name, store):
    function = getattr(api, name)
    check(function, function(FROM_THE_STORE[name], store))


def test_an_export_and_an_import_have_their_types(store, tmp_path):
    asked = {"path": tmp_path / "units.toml"}
    check(api.export_datasheets, api.export_datasheets(asked, store))
    empty = Store(tmp_path / "empty.duckdb", fill=False)
    check(api.import_datasheets, api.import_datasheets(asked, empty))


@pytest.mark.parametrize(
    ("typed", "read", "more"),
    [
        (requests.Scenario, warhammer.Scenario, ()),
        (requests.Weapon, warhammer.Weapon, ["one_of"]),
        (requests.Unit, warhammer.Unit, ()),
        (requests.Group, warhammer.ModelGroup, ()),
        (requests.Effect, warhammer.Effect, ()),
        (requests.Situation, warhammer.Situation, ()),
        (requests.Matchup, named.Pairing, ()),
        (requests.Options, spending.Question, ()),
        (requests.Cell, matrix.Cell, ()),
        (requests.Best, best.Contest, ()),
        (requests.Sweep, job.Job, ()),
        (requests.Underworlds, underworlds.Matchup, ["wounds", "times", "then"]),
    ],
)
def test_a_request_s_type_has_the_keys_that_are_read(typed, read, more):
    keys = [field.alias or name for name, field in read.model_fields.items()]
    assert set(get_type_hints(typed)) == {*keys, *more}


def test_every_variant_of_risk_is_a_key():
    assert set(risk.VARIANTS) <= set(get_type_hints(requests.Risk))


SCRIPT = """\
from oddsmith import api

scenario = api.matchup({"attacker": "a", "target": "b", "with": ["c"]})
print(100 * api.attack(scenario)["p_wipe"], api.risk({"armies": 3, "defenders": [2]})["p_win"])
api.attack(scenario)["p_wipes"]
api.matchup({"attacker": "a", "taget": "b"})
api.attack({"weapons": [{"attacks": "D6", "strenght": 4}]})
"""


@pytest.mark.slow
def test_a_user_s_mypy_catches_a_misspelt_key(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "script.py"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    wrong = {line.split(":")[1] for line in said.splitlines() if ": error:" in line}
    assert wrong == {"5", "6", "7"}, said
