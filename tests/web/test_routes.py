import json
from fractions import Fraction

import pytest

from oddsmith import api
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.web import examples
from oddsmith.web.routes import ROUTES, answer

ONE_SHOT = {
    "weapons": [{"attacks": 1, "skill": 3, "strength": 4}],
    "target": {"toughness": 4, "groups": [{"wounds": 1, "save": 4}]},
}


def ask(name, request, catalogue=None, exact=False):
    status, text = answer(name, json.dumps(request), catalogue or Snapshot(), exact)
    return status, json.loads(text)


def test_attack_takes_the_bare_scenario():
    assert ask("attack", ONE_SHOT) == (200, api.attack(ONE_SHOT))
    chance = Fraction(ask("attack", ONE_SHOT, exact=True)[1]["p_wipe"])
    assert chance == Fraction(2, 3) * Fraction(1, 2) * Fraction(1, 2)


def test_a_wrong_value_is_named_by_its_path():
    wrong = ONE_SHOT | {"weapons": [{"attacks": 1, "skill": "9+", "strength": 4}]}
    status, reply = ask("attack", wrong)
    assert (status, reply["field"]) == (422, "weapons[0].skill")
    assert "9+" in reply["problem"]


@pytest.mark.parametrize(
    "body", [b"", b'{"a": 1, "a": 2}', b"\xff\xfe\xfd", b"[" * 100_000, b"9" * 5000]
)
def test_what_is_not_json_is_refused(body):
    assert answer("attack", body, Snapshot()).status == 400


@pytest.mark.parametrize("name", ROUTES)
@pytest.mark.parametrize("request_", [None, 3, "text", [[]], {"no such field": 1}])
def test_a_request_of_the_wrong_shape_is_refused(name, request_):
    assert ask(name, request_)[0] == 422


@pytest.mark.parametrize("name", ["sql", "import_datasheets", "export-datasheets", "sweep"])
def test_nothing_that_takes_sql_or_a_path_has_a_route(name):
    assert ask(name, {})[0] == 404


def with_ruleset(request, ruleset):
    if isinstance(request, list):
        return [with_ruleset(each, ruleset) for each in request]
    if "scenario" in request:
        return request | {"scenario": with_ruleset(request["scenario"], ruleset)}
    return request | {"ruleset": ruleset}


RULED = [n for n, r in ROUTES.items() if "weapons" in json.dumps(r.example) or "matrix" in n]


@pytest.mark.parametrize("name", RULED)
def test_no_request_opens_a_ruleset_file(name, tmp_path):
    path = tmp_path / "house.toml"
    path.write_text("damage_spills = true")
    assert api.attack(ONE_SHOT | {"ruleset": str(path)})["ruleset"] == "house"
    for ruleset in (str(path), {"extends": str(path)}):
        requests = [with_ruleset(ROUTES[name].example, ruleset)]
        requests += [examples.asking(ruleset=ruleset)] * (name == "versus")
        for status, reply in (ask(name, request) for request in requests):
            assert status == 422
            assert "no ruleset is named" in reply["error"]


def test_a_ruleset_written_out_in_full_is_the_same_ruleset():
    for name, fields in ask("page/choices", {})[1]["rulesets"].items():
        written = api.attack(examples.SCENARIO | {"ruleset": {"extends": name, **fields}})
        assert written | {"ruleset": name} == api.attack(examples.SCENARIO | {"ruleset": name})


@pytest.mark.slow
@pytest.mark.parametrize("name", ROUTES)
def test_each_example_is_answered(name, catalogue):
    status, reply = ask(name, ROUTES[name].example, catalogue)
    assert status == 200, reply


@pytest.mark.slow
def test_a_switch_that_the_unit_no_longer_has_leaves_the_pick(catalogue):
    pick = {"key": "Intercessor Squad", "on": ["Oath of Moment", "A former leader's"]}
    assert ask("page/unit", {"pick": pick}, catalogue)[1]["pick"]["on"] == ["Oath of Moment"]


@pytest.mark.slow
@pytest.mark.parametrize("ruleset", ["11e", "10e"])
@pytest.mark.parametrize("phase", ["shooting", "fighting"])
def test_the_pages_sides_fight_as_the_command_lines_do(catalogue, phase, ruleset):
    picks = {
        "10 Boyz + Warboss": {"key": "Boyz", "models": 10, "leaders": [{"key": "Warboss"}]},
        "Intercessor Squad": {"key": "Intercessor Squad"},
    }
    sides = {n: ask("page/unit", {"pick": p}, catalogue)[1]["numbers"] for n, p in picks.items()}
    for attacker, target in (list(picks), list(picks)[::-1]):
        names = {"attacker": attacker, "target": target, "melee": phase == "fighting"}
        expected = api.attack(api.matchup(names, catalogue) | {"ruleset": ruleset})
        scenario = sides[attacker][phase] | {"target": sides[target]["unit"], "ruleset": ruleset}
        for key in ("models_slain", "wounds_lost"):
            assert api.attack(scenario)[key]["pmf"] == pytest.approx(expected[key]["pmf"])
