import json
import os
import subprocess
import sys
from fractions import Fraction
from math import comb
from pathlib import Path

import pytest

from oddsmith import api
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.store import open_catalogue
from oddsmith.errors import InputError
from oddsmith.warhammer.engine import budget
from tests.matrix.armies import CATALOGUE, DUNES, FENS, IMPORTED, cells, numbers

BOTH = {"army": FENS, "enemy": DUNES}
ANSWER = api.matrix(BOTH, CATALOGUE)
NOT_OF_THIS_ATTACK = ("changes nothing in this attack)", "when the target strikes back)")


def check_against_attack(request, catalogue=CATALOGUE, every=1):
    answer = api.matrix(request, catalogue)
    found = list(cells(answer))[::every]
    for place, cell in found:
        other = "enemy" if place["attackers"] == "army" else "army"
        armies = {"attacker_army": request[place["attackers"]], "target_army": request[other]}
        attack = api.attack(api.matchup(cell["matchup"] | armies, catalogue) | answer["settings"])
        expected = numbers(attack)
        assert {key: cell[key] for key in expected} == pytest.approx(expected, abs=1e-9), place
        left_out = [line for line in attack["ignored"] if not line.endswith(NOT_OF_THIS_ATTACK)]
        assert sorted(cell["ignored"]) == sorted(left_out)
    return len(found)


@pytest.mark.parametrize(
    "terms",
    [
        {},
        {"with": ["Steady Aim"], "without": ["Thick Walls"]},
        {"situation": {"cover": True, "half_range": True, "charged": True}},
        {"situation": {"distance": 30}},
        {"ruleset": "10e", "goal": "points"},
        {"order": "worst-save-first", "goal": "survive"},
    ],
)
def test_every_cell_equals_the_attack_that_it_opens(terms):
    assert check_against_attack(BOTH | terms) == 4 * 3 + 2 * 3 + 2 * 3 * 4


def test_a_list_against_itself():
    assert check_against_attack({"army": FENS, "enemy": FENS}) == 2 * (4 * 4 + 2 * 4)


def test_a_cell_by_hand():
    # Three shots hit on 3+, wound on 2+ and meet a 6+ save. Four raiders cost 40 points.
    answer = api.matrix(BOTH | {"phase": "shooting"}, CATALOGUE, exact=True)
    cheap, dear = (answer["grids"][0]["cells"][row][0] for row in (2, 3))
    slain = 3 * Fraction(4, 6) * Fraction(5, 6) * Fraction(5, 6)
    assert (cheap["p_wipe"], cheap["models_slain"]) == ("0", str(slain))
    assert (cheap["share"], cheap["points_destroyed"]) == (str(slain / 4), str(slain * 10))
    assert (cheap["per_100"], dear["per_100"]) == (str(slain * 20), str(slain * 10))
    # Ten shots hit on 3+, wound on 4+ and meet a 5+ save.
    p = Fraction(4, 6) * Fraction(3, 6) * Fraction(4, 6)
    wipe = sum(comb(10, k) * p**k * (1 - p) ** (10 - k) for k in range(4, 11))
    assert answer["grids"][0]["cells"][1][0]["p_wipe"] == str(wipe)


def test_the_shape_of_the_answer():
    assert json.loads(json.dumps(ANSWER)) == ANSWER
    assert [(u["name"], u["points"], u["models"]) for u in ANSWER["army"]["units"]] == [
        ("Pike Squad #1 + Reeve", 160, 6),
        ("Pike Squad #2", 100, 5),
        ("Sluice Gun #1", 50, 1),
        ("Sluice Gun #2", 100, 1),
    ]
    ways = [(grid["attackers"], grid["melee"]) for grid in ANSWER["grids"]]
    assert ways == [("army", False), ("army", True), ("enemy", False), ("enemy", True)]
    assert ANSWER["grids"][1]["cells"][2] == [None] * 3


def test_the_profile_suits_the_target_and_rules_left_out_are_named():
    mob, fortress, _ = ANSWER["grids"][0]["cells"][0]
    assert "Spark gun - spray" in mob["weapons"]
    assert "Spark gun - bolt" in fortress["weapons"]
    assert mob["ignored"] == ["Pike Squad: Eel Lore (it swaps dice)"]
    assert fortress["ignored"] == [*mob["ignored"], "Sand Fortress: Mirage (it hides)"]
    assert any("Soggy" in line for line in ANSWER["grids"][0]["cells"][2][0]["ignored"])


def test_a_switch_changes_only_the_units_that_have_it():
    before = ANSWER["grids"][0]["cells"]
    after = api.matrix(BOTH | {"with": "steady aim"}, CATALOGUE)["grids"][0]["cells"]
    assert after[1][1]["wounds_lost"] == pytest.approx(before[1][1]["wounds_lost"] * 4 / 3)
    assert after[2] == before[2]


def test_units_with_no_good_answer():
    [fortress] = ANSWER["unanswered"]["enemy"]
    shares = [c["share"] for p, c in cells(ANSWER) if (p["attackers"], p["column"]) == ("army", 1)]
    assert (fortress["name"], fortress["best"]["share"]) == ("Sand Fortress", max(shares))
    assert api.matrix(BOTH | {"good": 1}, CATALOGUE)["unanswered"]["enemy"] == []
    strict = api.matrix(BOTH | {"good": 100}, CATALOGUE)["unanswered"]["enemy"]
    assert [each["column"] for each in strict] == [1, 0, 2]


OWN = {"name": "Wall", "toughness": 4, "groups": [{"count": 9, "wounds": 1, "save": 7}]}


@pytest.mark.parametrize(
    ("more", "columns"), [({}, 8), ({"panel": [OWN, "Sand Fortress"]}, 2), ({"enemy": DUNES}, 3)]
)
def test_the_scenario_of_any_cell(more, columns):
    request = {"army": FENS, "situation": {"half_range": True}} | more
    answer = api.matrix(request, CATALOGUE)
    assert len(answer["enemy"]["units"]) == columns
    for place, cell in cells(answer):
        attack = api.attack(api.matrix_scenario(request | {"cell": place}, CATALOGUE))
        expected = numbers(attack)
        assert {key: cell[key] for key in expected} == pytest.approx(expected, abs=1e-9)
        assert cell["ignored"] == attack["ignored"]


def test_a_unit_with_no_datasheet_keeps_its_place():
    enemy = DUNES.replace("Sand Fortress", "Glass Palace")
    answer = api.matrix({"army": FENS, "enemy": enemy}, CATALOGUE)
    into, out = answer["grids"][0]["cells"][0][1], answer["grids"][2]["cells"][1][0]
    for cell in (into, out):
        assert (cell["p_wipe"], cell["matchup"]) == (None, None)
        assert "Glass Palace has no profiles" in cell["problem"]
    assert answer["grids"][0]["cells"][0][0] == ANSWER["grids"][0]["cells"][0][0]
    assert {each["unknown"] for each in answer["answers"]["army"]} == {2}


def test_an_attack_that_is_too_large_spoils_only_its_cell(monkeypatch):
    monkeypatch.setattr(budget, "MAX_CELLS", 600)
    found = [cell for _, cell in cells(api.matrix(BOTH, Snapshot(IMPORTED)))]
    refused = [cell for cell in found if cell["problem"]]
    assert 0 < len(refused) < len(found)
    assert all(cell["p_wipe"] is None and "too large" in cell["problem"] for cell in refused)


@pytest.mark.parametrize("name", ["", None])
def test_a_panel_with_a_blank_name(name):
    answer = api.matrix({"army": FENS, "panel": {"name": name, "targets": [OWN]}}, CATALOGUE)
    assert answer["enemy"]["name"] == "Your targets"


def test_progress_reaches_the_total():
    steps = []
    api.matrix(BOTH, CATALOGUE, progress=lambda *step: steps.append(step))
    assert steps == sorted(steps)
    assert steps[-1] == (48, 48)


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({}, "army: this field is needed"),
        ({"army": "/etc/hosts"}, "army: "),
        ({"army": FENS, "enemy": 7}, "enemy: "),
        (BOTH | {"with": ["Stedy Aim"]}, "Nearest: 'Steady Aim'"),
        (BOTH | {"panel": [OWN]}, "Give only one"),
        (BOTH | {"ruleset": "rules.toml"}, "ruleset: "),
        (BOTH | {"good": 0}, "good: "),
        (BOTH | {"situation": {"cuver": True}}, "Did you mean 'cover'"),
        ({"army": FENS, "panel": []}, "at least one target"),
        ({"army": FENS, "panel": "targets.toml"}, "not a table of fields"),
        ({"army": FENS, "panel": [OWN, OWN]}, r"targets\[1\].name: two targets"),
        ({"army": FENS, "panel": [OWN | {"name": ""}]}, r"targets\[0\].name: this field"),
        ({"army": FENS, "panel": [OWN | {"toughness": None}]}, r"targets\[0\].toughness"),
        ({"army": FENS, "panel": [OWN | {"groups": []}]}, r"targets\[0\].groups"),
        ({"army": FENS, "panel": [OWN] * 61}, "the limit is 60"),
        ({"army": FENS, "panel": ["Dune Mop"]}, r"panel.targets\[0\]: no datasheet"),
        ({"army": FENS + "\nSluice Gun (50 points)\n  • 1x Sluice\n" * 60}, "the limit is 60"),
    ],
)
def test_bad_requests(request_, words):
    with pytest.raises(InputError, match=words):
        api.matrix(request_, CATALOGUE)


@pytest.mark.parametrize(
    ("cell", "words"),
    [({"row": 4, "column": 0}, "4 rows"), ({"row": 2, "column": 0, "melee": True}, "no melee")],
)
def test_a_cell_that_is_not_there(cell, words):
    with pytest.raises(InputError, match=words):
        api.matrix_scenario(BOTH | {"cell": cell}, CATALOGUE)


def test_it_needs_nothing_that_a_browser_lacks():
    code = """
import sys
sys.modules.update(dict.fromkeys(["duckdb", "openpyxl", "yaml", "rich", "typer", "wh40kdc"]))
from oddsmith import api
from tests.matrix.armies import CATALOGUE, DUNES, FENS
api.matrix({"army": FENS, "enemy": DUNES}, CATALOGUE)
api.matrix({"army": FENS}, CATALOGUE)
api.best({"against": "Dune Mob"}, CATALOGUE)
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("ODDSMITH_REAL_DATA"), reason="no real lists are given")
def test_real_lists(tmp_path):
    folder = Path(os.environ["ODDSMITH_REAL_DATA"], "rosters")
    army, enemy = (
        (folder / f"11e-{name}-app.txt").read_text("utf-8") for name in ("dark-angels", "tau-a")
    )
    with open_catalogue(tmp_path / "store.duckdb") as catalogue:
        assert check_against_attack({"army": army, "enemy": enemy}, catalogue, every=11) > 60


def test_a_list_whose_leaders_are_all_unattached_is_told_how_to_attach_them():
    def told(text):
        notes = api.matrix({"army": text, "phase": "melee"}, CATALOGUE)["notes"]
        return any("attaches no leader" in line for line in notes)

    loose = "5x Pike Squad (100 pts)\n\n1x Reeve (60 pts): Hook\n"
    assert told(loose)
    assert not told(loose + "Leading Pike Squad\n")
    assert not told(DUNES)
