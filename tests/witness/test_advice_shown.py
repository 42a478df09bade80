"""What the commands that give advice show to a person."""

import json
import shlex
from fractions import Fraction

import pytest

from oddsmith import api
from tests.dice.commands import answered, printed, refused

RIFLE = {"name": "rifle", "attacks": 1, "skill": 4, "strength": 4}
GUARD = {"name": "guard", "count": 2, "wounds": 1, "save": 2, "points": 12}
FIGHT = {"weapons": [RIFLE], "target": {"toughness": 4, "groups": [GUARD]}}
PROFILE = "--attacks 2 --skill 3 --strength 4 --toughness 4 --save 4"


@pytest.fixture
def saved(tmp_path):
    def save(scenario):
        (tmp_path / "fight.json").write_text(json.dumps(scenario), encoding="utf-8")
        return shlex.quote(str(tmp_path / "fight.json"))

    return save


def test_a_buff_that_backfires_comes_last():
    # A critical hit slays with chance 5/6 by rolling to wound, and 1/6 as a Lethal Hit.
    weapon = RIFLE | {"keywords": "Devastating Wounds", "critical_wound": 2}
    last = api.what_if(FIGHT | {"ruleset": "10e", "weapons": [weapon]}, exact=True)["options"][-1]
    assert (last["name"], Fraction(last["gain"]["goal"])) == ("Lethal Hits", Fraction(-4, 36))


def test_a_command_reroll_that_the_defender_sees_through_says_so():
    groups = [GUARD, GUARD | {"name": "levy", "save": 6}]
    mixed = {"weapons": [RIFLE | {"attacks": 3}], "target": {"toughness": 4, "groups": groups}}
    for ruleset, noted in (("10e", True), ("11e", False)):
        notes = api.what_if(mixed | {"ruleset": ruleset})["notes"]
        assert any("worth more" in note for note in notes) == noted


def test_orders_shows_the_goal_that_it_ranks_by(saved):
    # 1/2 * 1/2 * 1/6 of a model of 12 points.
    out = printed(f"orders {saved(FIGHT)} --goal points")
    assert "only one legal order" in out
    assert [line.split()[:3] for line in out.splitlines()[2:4]] == [
        ["Order", "Points", "lost"],
        ["guard", "0.500", "0.0417"],
    ]


def test_an_exchange_shows_the_weapons_of_both_sides(saved):
    back = {"name": "fists", "count": 2, "attacks": 3, "skill": 3, "strength": 8}
    file = saved(FIGHT | {"attacker": FIGHT["target"], "strike_back": [back]})
    (batch,) = answered(f"exchange {file} --exact")["reply"]["batches"]
    assert (batch["attacks"]["mean"], batch["wound"]) == ("6", [2])
    assert "fists: 2 x A3 WS3+ S8" in printed(f"exchange {file}")


def test_typed_saves_never_run_out_of_an_unsized_target():
    assert answered(f"explain {PROFILE} --dice 1,1,1,1,1")["models_slain"] == 5


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        (f"explain {PROFILE} --dice 7", "--dice"),
        (f"explain {PROFILE} --dice 1 --batch 2", "--batch"),
        (f"simulate {PROFILE} --compare nobody", "--compare"),
        (f"needed {PROFILE} --models 2 --more nothing", "--more"),
    ],
)
def test_an_error_names_the_flag(line, flag):
    assert f"{flag}: " in refused(line)
