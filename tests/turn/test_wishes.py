"""What a player can ask of a plan, on phases whose answers can be worked out by hand."""

import pytest

from oddsmith import api
from oddsmith.errors import InputError, LimitError
from oddsmith.warhammer.decisions.turn.plain import read_phase
from oddsmith.warhammer.decisions.turn.planner import FIRST, plan_turn
from oddsmith.warhammer.results import as_data

COIN = {"name": "coin", "attacks": 1, "strength": 4, "keywords": ["Torrent"]}
"""It hits automatically, and slays a model on a 4+."""
SURE = {"name": "Sure", "effects": [{"reroll_wounds": "failed"}]}


def model(name, points, **more):
    return {
        "name": name,
        "points": points,
        "toughness": 4,
        "groups": [{"wounds": 1, "save": 7}],
    } | more


def phase(units="AB", **more):
    attackers = [{"name": name, "weapons": [COIN]} for name in units]
    return {"attackers": attackers, "targets": [model("Dear", 100), model("Cheap", 60)]} | more


def aims(plan):
    return sorted(
        (s["attacker"], w["target"], w["count"]) for s in plan["steps"] for w in s["weapons"]
    )


@pytest.fixture(params=["solved", "searched"])
def turn(request):
    """Both methods."""
    effort = FIRST._replace(solve=request.param == "solved", rough=5, fine=2)
    return lambda data: as_data(plan_turn(read_phase(data), effort=effort))


def test_seeing_the_first_result_is_worth_more():
    answer = api.turn(phase())
    figures = answer["obvious"]["value"], answer["plan"]["value"], answer["best"], answer["gain"]
    assert figures == pytest.approx((75, 80, 50 + 30 / 2 + 50 / 2, 5))
    assert answer["next"]["targets"][0]["name"] == "Dear"


@pytest.mark.parametrize(
    ("wishes", "value"),
    [
        ({"worth": {"cheap": 400}}, 300),
        ({"kill": {"Cheap": "70%"}}, 45),
        ({"kill": {"Cheap": "50%"}}, 80),
        ({"fix": [["A", "Cheap"], ["B", "Cheap"]]}, 45),
        ({"forbid": [["A", "Cheap"], ["B", "Cheap"]]}, 75),
        ({"fired": ["A"]}, 50),
        ({"fired": ["A"], "lost": {"Dear": "all"}, "fix": [["B", "Dear"]]}, 30),
        ({"stratagems": [SURE]}, 80),
        ({"stratagems": [SURE], "cp": 2}, 75 + 30),
        ({"stratagems": [SURE, SURE | {"name": "Surer"}], "cp": 2}, 75 + 45),
        ({"stratagems": [SURE, SURE | {"name": "Surer", "cost": 2}], "cp": 2}, 75 + 30),
        ({"stratagems": [SURE], "cp": 2, "fired": ["A"], "played": ["Sure"]}, 50),
    ],
)
def test_a_wish(turn, wishes, value):
    answer = turn(phase(**wishes))
    assert answer["plan"]["value"] == pytest.approx(value)
    assert answer["bound"] >= answer["plan"]["value"]


def test_a_unit_gets_one_stratagem(turn):
    more = {"name": "More", "effects": [{"attacks_modifier": 2}]}
    [step] = turn(phase("A", stratagems=[SURE, more], cp=5))["plan"]["steps"]
    assert (step["stratagem"], step["cost"], step["value"]) == ("More", 1, pytest.approx(87.5))


def test_a_demand_that_cannot_be_met_gets_the_best_chance(turn):
    answer = turn(phase(kill={"Cheap": 0.9}))
    assert answer["plan"]["targets"][1]["p_wipe"] == pytest.approx(0.75)
    assert "that destroys Cheap with a chance of 90%" in answer["notes"][0]
    assert answer["best"] is None


def test_copies_are_split_where_that_pays(turn):
    plan = turn(phase(attackers=[{"name": "A", "weapons": [COIN | {"count": 3}]}]))["plan"]
    assert aims(plan) == [("A", "Cheap", 1), ("A", "Dear", 2)]


def test_a_units_single_reroll_is_not_doubled_by_splitting(turn):
    unit = {"weapons": [COIN | {"count": 2}], "effects": [{"single_rerolls": ["wound"]}]}
    assert turn(phase(attackers=[unit]))["plan"]["value"] == pytest.approx(75 + 30)


def test_the_hazardous_profile_is_taken_and_its_risk_shown(turn):
    hot = COIN | {"name": "hot", "strength": 8, "keywords": ["Hazardous", "Torrent"]}
    data = phase(attackers=[{"weapons": [{"one_of": [COIN, hot]}]}])
    now = turn(data)["next"]
    assert (now["weapons"][0]["name"], now["value"]) == ("hot", pytest.approx(500 / 6))
    assert now["hazardous"]["mortal_wounds"]["mean"] == pytest.approx(1 / 3)
    safe = turn(data | {"hazardous": False})["next"]
    assert (safe["weapons"][0]["name"], safe["hazardous"]) == ("coin", None)


def test_each_unit_has_its_own_reach_distance_and_cover(turn):
    rifle = COIN | {"skill": 3, "range": 24, "keywords": []}
    attackers = [
        {"name": "Far", "weapons": [rifle], "against": {"Dear": {"distance": 30}}},
        {"name": "Near", "weapons": [rifle], "reach": ["Dear"], "situation": {"cover": True}},
        {"name": "Blind", "weapons": [rifle], "reach": []},
    ]
    answer = turn(phase(attackers=attackers))
    assert aims(answer["plan"]) == [("Far", "Cheap", 1), ("Near", "Dear", 1)]
    assert (answer["plan"]["value"], answer["idle"]) == (pytest.approx(60 / 3 + 100 / 4), ["Blind"])


@pytest.mark.parametrize("over", [{"fired": ["A", "B"]}, {"lost": {"Dear": 1, "Cheap": "1 model"}}])
def test_a_finished_phase(over):
    answer = api.turn(phase(**over))
    assert (answer["next"], answer["plan"]["value"], answer["best"], answer["bound"]) == (
        None,
        0,
        0,
        0,
    )


def test_progress_runs_to_its_end():
    seen = []
    api.turn(phase(), progress=lambda done, total: seen.append(done / total))
    assert seen == sorted(seen)
    assert seen[0] < seen[-1] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"targets": []}, "targets: list at least one"),
        ({"targets": [model("X", None)]}, "X has no points"),
        ({"targets": [model("X", 1), model("X", 1)]}, r"targets\[1\].name: two targets"),
        ({"targets": [model("X", 1, toughness=None)]}, r"targets\[0\].toughness"),
        ({"kill": {"Deer": 0.5}}, "kill: no unit is named 'Deer'. Did you mean 'Dear'"),
        ({"kill": {"Dear": "150%"}}, "kill.Dear: .* not a chance"),
        ({"worth": {"Dear": -5}}, "worth.Dear: -5 is not a number"),
        ({"worth": {"Dear": ""}}, "worth.Dear: "),
        ({"worth": {"ea": 5}}, "could be 'Dear' or 'Cheap'"),
        ({"fix": [["A", "Dear"]], "forbid": [["A", "Dear"]]}, "also forbidden"),
        ({"fix": ["A", "Dear"]}, "list pairs"),
        ({"lost": {"Dear": 2}}, "lost.Dear: it has only"),
        ({"lost": {"Dear": -1}}, "not a loss"),
        ({"lost": {"Dear": "1.0"}}, "not a loss"),
        ({"lost": {"Dear": 1, "dear": 1}}, "named twice"),
        ({"played": ["Sure"]}, "no stratagem is named"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        api.turn(phase(**change))


def test_a_huge_target_is_refused_by_name():
    horde = model("Horde", 900, groups=[{"count": 3000, "wounds": 2, "save": 5}])
    with pytest.raises(LimitError, match="Horde is too large"):
        api.turn(phase(targets=[horde]))


def test_a_target_of_many_groups_gets_a_stated_order():
    groups = [{"wounds": 1, "save": save} for save in range(7, 1, -1)]
    answer = api.turn(phase("A", targets=[model("Motley", 60, groups=groups)]))
    assert answer["plan"]["value"] == pytest.approx(10 / 2 / 6)
    assert "Motley has too many groups" in answer["assumed"][-1]


@pytest.mark.parametrize(
    ("lost", "left"),
    [([1, 1], (3, 7)), ([2, "1 model"], (2, 6)), (["1 model 1 wound", "1 model", 2], (1, 1))],
)
def test_losses_of_several_attacks_add_up_in_order(lost, left):
    trio = model("Trio", 90, groups=[{"count": 3, "wounds": 3, "save": 7}])
    [fate] = api.turn(phase("A", targets=[trio], lost={"Trio": lost}))["plan"]["targets"]
    assert (fate["models"], fate["wounds"]) == left


@pytest.mark.parametrize(
    ("situation", "weapon", "said"),
    [
        ({}, {}, ""),
        ({"advanced": True}, {}, "without Assault"),
        ({"advanced": True}, {"keywords": ["Torrent", "ASSAULT"]}, ""),
        ({"engaged": True}, {"keywords": ["Torrent", "Pistol"]}, "A is engaged"),
        ({"target_engaged": True}, {}, "Dear is engaged"),
        ({"distance": 20}, {"melee": True}, "fights at 20 inches"),
        ({"distance": 9, "charged": True}, {"melee": True}, ""),
        ({}, {"keywords": ["Torrent", "One Shot"]}, "A fires One Shot weapons"),
        ({}, {"keywords": ["Torrent", "Hazardous"]}, "not taken off"),
    ],
)
def test_what_the_table_may_not_allow_is_said(situation, weapon, said):
    attackers = [{"name": "A", "weapons": [COIN | weapon]}]
    notes = api.turn(phase(attackers=attackers, situation=situation))["notes"]
    assert [said in note for note in notes] == [True] * bool(said)


def test_one_doubt_about_several_units_is_one_note():
    [note] = api.turn(phase("ABC", situation={"advanced": True}))["notes"]
    assert sorted(word[0] for word in note.split() if word.strip(",.") in "ABC") == list("ABC")


@pytest.mark.parametrize("led", [False, True])
def test_precision_at_a_led_unit_warns_how_losses_are_recorded(led):
    groups = [{"wounds": 1, "save": 7}, {"wounds": 2, "save": 7, "character": led}]
    attackers = [{"weapons": [COIN | {"skill": 3, "keywords": ["Precision"]}]}]
    answer = api.turn(phase(attackers=attackers, targets=[model("Mob", 30, groups=groups)]))
    assert any("Mob is attacked with Precision" in note for note in answer["notes"]) == led


@pytest.mark.parametrize("count", [1, 2])
def test_copies_that_share_a_choice_of_profile_are_an_assumption(count):
    profiles = [COIN | {"count": count, "strength": strength} for strength in (4, 5)]
    answer = api.turn(phase(attackers=[{"weapons": [{"one_of": profiles}]}]))
    assert any("the same choice" in line for line in answer["assumed"]) == (count > 1)


def test_the_answer_states_where_single_rerolls_go():
    again = {"single_rerolls": ["wound"]}
    attackers = [{"weapons": [COIN | {"count": 2} | again], "effects": [again]}]
    _, units, weapons = api.turn(phase(attackers=attackers))["assumed"]
    assert "goes with its first weapon" in units
    assert weapons.startswith("coin has single re-rolls of its own")
    assert len(api.turn(phase())["assumed"]) == 1


def test_a_stratagem_is_not_recorded_twice():
    with pytest.raises(InputError, match="played: Sure has been played already"):
        api.turn(phase(stratagems=[SURE], played=["Sure", "sure"]))
