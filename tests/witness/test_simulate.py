"""The simulator's own promises: its dice, its errors, its comparisons and its limits."""

import json
import subprocess
import sys
from math import sqrt

import numpy as np
import pytest

from benchmarks import yardstick
from oddsmith import api
from oddsmith.cli import run
from oddsmith.errors import InputError, LimitError
from oddsmith.warhammer import Scenario
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.witness import simulation
from oddsmith.warhammer.witness.rows import distinct
from oddsmith.warhammer.witness.streams import Streams
from tests.witness import scenarios
from tests.witness.checks import assert_engine_agrees

PLASMA = yardstick.scenario(ruleset="11e")


def test_dice_are_fair_and_independent():
    rows = np.arange(216_000)
    streams = Streams(1, 0, len(rows))
    first, second, other = (streams.roll(purpose, rows) - 1 for purpose in ("a", "a", "b"))
    for dice in ((first, second, other), (first, np.roll(first, 1), np.roll(second, 1))):
        seen = np.bincount(36 * dice[0] + 6 * dice[1] + dice[2], minlength=216)
        chi_squared = ((seen - 1000) ** 2 / 1000).sum()
        assert abs(chi_squared - 215) < 4 * sqrt(2 * 215)


def test_distinct_lines_survive_columns_too_wide_to_pack():
    table = np.random.default_rng(0).choice([0, 10**6], (500, 8))
    lines, which = distinct(list(table.T))
    assert np.array_equal(np.array(lines)[which], table)
    assert len(lines) == len(np.unique(table, axis=0))


def test_a_binomial_and_its_standard_error():
    rifles = {"attacks": 20, "skill": 3, "strength": 4}
    target = {"toughness": 4, "groups": [{"count": 20, "wounds": 1, "save": 3}]}
    slain = api.simulate({"weapons": [rifles], "target": target}, trials=40_000)["models_slain"]
    error = sqrt(20 * (1 / 9) * (8 / 9) / 40_000)
    assert slain["mean"] == pytest.approx(20 / 9, abs=4 * error)
    assert slain["se"] == pytest.approx(error, rel=0.02)
    assert sum(slain["pmf"]) == pytest.approx(1)


def test_it_has_the_measures_of_an_attack():
    scenario = scenarios.scenario(2, effect={"hazardous": True})
    exact, rolled = api.attack(scenario, full=True), api.simulate(scenario, trials=100)
    assert exact.keys() <= rolled.keys()
    for part in ("hazardous", "points", "hits", "models_slain"):
        assert exact[part].keys() <= rolled[part].keys()
    assert exact["groups"][0].keys() <= rolled["groups"][0].keys()


def test_the_seed_alone_decides_the_result(monkeypatch):
    scenario = scenarios.scenario(3, "10e", effect={"hazardous": True}, order="best")
    whole = api.simulate(scenario, trials=700, seed=5)
    assert api.simulate(scenario, trials=700, seed=6)["hits"] != whole["hits"]
    monkeypatch.setattr(simulation, "_BLOCK", 300)
    calls = []
    in_blocks = api.simulate(scenario, trials=700, seed=5, progress=lambda *a: calls.append(a))
    assert in_blocks.pop("points") == pytest.approx(whole.pop("points"))
    assert in_blocks == whole
    assert calls == [(300, 700), (600, 700), (700, 700)]


@pytest.mark.parametrize("ruleset", scenarios.SHIPPED)
def test_orders_meet_the_same_dice(ruleset):
    scenario = PLASMA | {"ruleset": ruleset}
    answer = api.simulate(scenario, trials=5000, compare="all")
    same, other = answer["compared"]
    assert same["models_slain"] == answer["models_slain"]
    assert same["change"]["models_slain"] == {"mean": 0, "se": 0}
    alone = api.simulate(scenario | {"order": other["order"]}, trials=5000)
    assert (alone["hits"], alone["wounds"]) == (answer["hits"], answer["wounds"])
    assert alone["models_slain"] == other["models_slain"]
    change = other["change"]["models_slain"]
    assert change["se"] < 0.8 * sqrt(
        alone["models_slain"]["se"] ** 2 + same["models_slain"]["se"] ** 2
    )
    exact = [
        api.attack(scenario | {"order": r["order"]})["models_slain"]["mean"] for r in (same, other)
    ]
    assert change["mean"] == pytest.approx(exact[1] - exact[0], abs=4 * change["se"])


def test_a_declared_order_needs_no_exact_engine(monkeypatch):
    fight = yardstick.large_fight() | {"order": "best-save-first"}
    expected = api.attack(fight)["models_slain"]["mean"]
    monkeypatch.setattr(budget, "MAX_STATES", 3)
    with pytest.raises(LimitError):
        api.attack(fight)
    slain = api.simulate(fight, trials=4000)["models_slain"]
    assert slain["mean"] == pytest.approx(expected, abs=4 * slain["se"])
    assert api.explain(fight)["batches"][0]["attacks"] == 40
    with pytest.raises(LimitError, match="order: the best play comes from the exact engine"):
        api.simulate(fight | {"order": "best"}, trials=100)


@pytest.mark.slow
@pytest.mark.parametrize("ruleset", scenarios.SHIPPED)
def test_the_large_fight_against_the_best_defence(ruleset):
    assert_engine_agrees(Scenario.read(yardstick.large_fight() | {"ruleset": ruleset}))


def test_no_weapons_do_nothing():
    answer = api.simulate(PLASMA | {"weapons": []}, trials=10)
    assert answer["attacks"]["pmf"] == answer["wounds_lost"]["pmf"] == [1]


@pytest.mark.parametrize(
    ("options", "field"),
    [
        *(({"trials": trials}, "trials") for trials in (0, 1, 2.5, "many", 10**12)),
        ({"trials": 10**9, "compare": "all"}, "trials"),
        ({"seed": -1}, "seed"),
        ({"compare": [["invuln", "amour"]]}, "compare"),
        ({"compare": 3}, "compare"),
        ({"compare": ["listed"] * 25}, "compare"),
    ],
)
def test_bad_arguments_are_named(options, field):
    with pytest.raises(InputError) as refusal:
        api.simulate(PLASMA, **options)
    assert refusal.value.field == field


def test_the_command(tmp_path, capsys):
    path = tmp_path / "plasma.json"
    path.write_text(json.dumps(PLASMA), encoding="utf-8")
    command = [
        "simulate",
        str(path),
        "--trials",
        "500",
        "--seed",
        "2",
        "--compare",
        "armour,invuln",
    ]
    assert run([*command, "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer == api.simulate(PLASMA, trials=500, seed=2, compare=[["armour", "invuln"]])
    assert run(command) == 0
    shown = capsys.readouterr().out
    assert "{mean:.3f} ± {se:.3f}".format(**answer["models_slain"]) in shown
    assert "armour, invuln" in shown


def test_a_plain_attack_does_not_import_the_simulator():
    code = "import sys, oddsmith.cli.attack; sys.exit(any('witness' in m for m in sys.modules))"
    assert subprocess.call([sys.executable, "-c", code]) == 0


@pytest.mark.parametrize(
    ("ruleset", "attacker", "mortal_wounds"),
    [
        ("11e", {}, 6 / 3),
        ("11e", {"keywords": ["Vehicle"]}, 6),
        ("11e", {"groups": [{"wounds": 9, "save": 3, "keywords": ["Monster"]}]}, 6),
        ("10e", {}, 3),
        ("10e", {"groups": [{"count": 4, "wounds": 2, "save": 3, "wounds_lost": 3}]}, 3),
    ],
)
def test_six_hazardous_weapons(ruleset, attacker, mortal_wounds):
    weapon = PLASMA["weapons"][0] | {"attacks": 1, "count": 6, "keywords": ["Hazardous"]}
    scenario = PLASMA | {"ruleset": ruleset, "weapons": [weapon], "attacker": attacker}
    cost = api.simulate(scenario, trials=5000)["hazardous"]
    taken = cost["mortal_wounds"]
    assert taken["mean"] == pytest.approx(mortal_wounds, abs=4 * taken["se"])
    assert (cost["models_slain"] is None) == ("groups" not in attacker)
    assert_engine_agrees(Scenario.read(scenario), trials=5000)
