"""The planner beside solved phases, a brute force on the oracle, and the simulator."""

import json
from pathlib import Path

import numpy as np
import pytest

from oddsmith import api
from oddsmith.warhammer import Scenario
from oddsmith.warhammer.decisions.turn.board import Board
from oddsmith.warhammer.decisions.turn.bound import Buyer
from oddsmith.warhammer.decisions.turn.plain import read_phase
from oddsmith.warhammer.decisions.turn.planner import FIRST, plan_turn
from oddsmith.warhammer.decisions.turn.small import Solver
from oddsmith.warhammer.witness.plan import Plan
from oddsmith.warhammer.witness.streams import Streams
from oddsmith.warhammer.witness.trials import Trials
from tests.turn import brute
from tests.warhammer.small import RULESETS

CASES = json.loads(Path(__file__).with_name("cases.json").read_text("utf-8"))
AS_IF_LARGE = FIRST._replace(solve=False)


def seeds(quick, slow):
    return [pytest.param(n, marks=[pytest.mark.slow] * (n >= quick)) for n in range(slow)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_solved_phase(case):
    answer = api.turn(case["turn"])
    found = {"best": answer["best"], "plan.value": answer["plan"]["value"]}
    assert {key: found[key] for key in case["expect"]} == pytest.approx(case["expect"], abs=1e-8)
    assert answer["obvious"]["value"] <= found["plan.value"] <= answer["best"] <= answer["bound"]


@pytest.mark.parametrize("seed", seeds(1, 10))
def test_mixed_units_and_leaders_against_brute_force(seed):
    phase = brute.phase(seed)
    answer, force = api.turn(phase), brute.Brute(phase)
    everyone = frozenset(force.units)
    best = force.best(everyone, force.start)
    assert answer["best"] == pytest.approx(best)
    assert force.first(*force.declared(answer["next"]), everyone, force.start) == pytest.approx(
        best
    )
    assert answer["plan"]["value"] == pytest.approx(force.best_fixed())
    for plan in (answer["plan"], answer["obvious"]):
        assert plan["value"] == pytest.approx(force.value(list(map(force.declared, plan["steps"]))))
    large = plan_turn(read_phase(phase), effort=AS_IF_LARGE)
    assert large.best is None
    assert large.plan.value <= answer["plan"]["value"] + 1e-9
    assert large.bound >= best - 1e-9


@pytest.mark.parametrize("ruleset", RULESETS)
@pytest.mark.parametrize("seed", seeds(1, 9))
def test_the_generous_tracks_are_never_behind_the_real_unit(seed, ruleset):
    """With one target and free weapons, nothing else gives the bound any slack."""
    board = Board(read_phase(brute.wild(seed + 2, ruleset)))
    [column] = board.columns
    free = np.zeros(len(board.arsenal.lines))
    most, *_ = Buyer(column, board).shop(free, list(column.kernels))
    assert most >= Solver(board).best()[0] - 1e-9


def rolled(phase, plan, target, trials):
    """The points that a target loses in each trial, when the simulator plays a plan's steps."""
    groups, states = target["groups"], np.zeros((trials, len(target["groups"])), int)
    for number, step in enumerate(plan["steps"]):
        [attacker] = (each for each in phase["attackers"] if each["name"] == step["attacker"])
        aims = {a["name"]: a["count"] for a in step["weapons"] if a["target"] == target["name"]}
        weapons = [w | {"count": aims[w["name"]]} for w in attacker["weapons"] if w["name"] in aims]
        starts, which = np.unique(states, axis=0, return_inverse=True)
        for row, lost in enumerate(starts.tolist() if weapons else ()):
            if sum(lost) < sum(g["count"] * g["wounds"] for g in groups):
                hurt = [g | {"wounds_lost": n} for g, n in zip(groups, lost, strict=True)]
                fight = {"goal": "points", "weapons": weapons, "target": target | {"groups": hurt}}
                fight["attacker"] = {"effects": attacker.get("effects", [])}
                rows = np.flatnonzero(which.ravel() == row)
                streams = Streams(1000 * number + row, 0, len(rows))
                states[rows] = Trials(Plan(Scenario.read(fight)), streams).play().units.lost.T
    return states // [g["wounds"] for g in groups] @ [g["points"] for g in groups]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 6])
def test_the_simulator_agrees_with_a_large_plan(seed):
    phase = brute.phase(seed)
    phase["targets"][0]["groups"][0]["count"] = 10
    phase["attackers"] = [
        unit
        | {"name": f"{unit['name']} {copy}", "weapons": [w | {"count": 3} for w in unit["weapons"]]}
        for copy in "abcde"
        for unit in phase["attackers"]
    ]
    answer = api.turn(phase)
    assert answer["best"] is None
    for target, fate in zip(phase["targets"], answer["plan"]["targets"], strict=True):
        points = rolled(phase, answer["plan"], target, 20_000)
        assert abs(points.mean() - fate["value"]) <= 4 * points.std() / len(points) ** 0.5 + 0.01
    assert answer["plan"]["value"] == pytest.approx(
        sum(s["value"] for s in answer["plan"]["steps"])
    )
