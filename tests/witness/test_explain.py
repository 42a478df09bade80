"""Traces, against worked examples."""

import json

import pytest

from benchmarks import yardstick
from oddsmith import api
from oddsmith.cli import run
from oddsmith.errors import InputError, LimitError
from oddsmith.warhammer import Scenario, explain
from oddsmith.warhammer.witness.literal import Table
from oddsmith.warhammer.witness.plan import Plan
from oddsmith.warhammer.witness.streams import Hand, Streams
from oddsmith.warhammer.witness.trials import Trials

PLASMA = yardstick.scenario(ruleset="11e")
GUN = {"attacks": 5, "skill": 3, "strength": 4}
LEADER = {"name": "leader", "wounds": 4, "save": 2, "character": True}


def against(groups, weapon=(), **fields):
    return {"weapons": [GUN | dict(weapon)], "target": {"toughness": 4, "groups": groups}} | fields


def wounds_left(answer):
    return [group["wounds"] for group in answer["left"]]


def played(scenario, **dice):
    """One attack with these streams of its first batch typed."""
    names = {"wound": ("wound", "first"), "hit": ("hit", "first"), "fnp": ("feel-no-pain",)}
    typed = {(0, *names.get(name, (name,))): faces for name, faces in dice.items()}
    return Table(Plan(Scenario.read(scenario)), Hand(0, typed=typed)).play()


@pytest.mark.parametrize("ruleset", ["11e", "classic"])
def test_the_same_dice_under_two_orders(ruleset):
    scenario = PLASMA | {"ruleset": ruleset}
    first = api.explain(scenario, dice="1,1,3,4,4,6")
    assert (first["failures"], first["models_slain"], first["wounds_lost"]) == (3, 1, 5)
    steps = first["batches"][0]["steps"]
    assert [(s["die"], s["group"], s["needs"], s["result"]) for s in steps] == [
        *[(die, "invuln", 4, "failed") for die in (1, 1, 3)],
        *[(die, "invuln", 4, "saved") for die in (4, 4, 6)],
    ]
    assert [(d["wounds_lost"], d["slain"]) for s in steps for d in s["damage"]] == [
        (2, False),
        (1, True),
        (2, False),
    ]
    assert [step["left"][0]["models"] for step in steps] == [3, 2, 2, 2, 2, 2]
    other = api.explain(scenario | {"order": ["armour", "invuln"]}, dice=[6, 4, 1, 4, 3, 1])
    assert (other["failures"], other["models_slain"]) == (5, 2)


@pytest.mark.parametrize(("ruleset", "left"), [("11e", [0, 4]), ("10e", [0, 3])])
def test_sorting_spares_the_leader(ruleset, left):
    scenario = against([{"wounds": 1, "save": 5}, LEADER], ruleset=ruleset)
    assert wounds_left(api.explain(scenario, dice="4 1 3")) == left


@pytest.mark.parametrize(("order", "slain"), [("x,y", 2), ("y,x", 4)])
def test_the_order_of_groups(order, slain):
    pair = {"count": 2, "wounds": 2}
    groups = [pair | {"name": "x", "save": 3}, pair | {"name": "y", "save": 4, "invuln": 4}]
    scenario = against(groups, {"ap": -2, "damage": 2}, order=order)
    assert api.explain(scenario, dice="1,2,4,4,6")["models_slain"] == slain


@pytest.mark.parametrize(("ruleset", "left"), [("11e", 2), ("10e", 2), ("classic", 4)])
def test_when_a_devastating_wound_lands(ruleset, left):
    weapon = {"attacks": 2, "damage": 2, "keywords": ["Torrent", "Devastating Wounds"]}
    scenario = against([{"wounds": 2, "save": 5}, LEADER], weapon, ruleset=ruleset, order="listed")
    assert played(scenario, wound=[6, 4], save=[3]).models.pools == [[], [left]]


@pytest.mark.parametrize(
    ("weapon", "left"),
    [
        ({"attacks": 2, "damage": 3, "keywords": ["Torrent", "Devastating Wounds"]}, [2]),
        ({"attacks": 6, "mortal_on": 1}, [1]),
    ],
)
def test_only_ordinary_mortal_wounds_spill(weapon, left):
    scenario = against([{"count": 3, "wounds": 2, "save": 3, "fnp": 5}], weapon)
    assert played(scenario, wound=[6, 6], fnp=[2, 5, 1, 1, 3, 4]).models.pools == [left]


@pytest.mark.parametrize(
    ("ruleset", "more", "rolls"), [("11e", [], 2), ("11e", ["Psychic"], 4), ("10e", [], 3)]
)
def test_hitting_through_cover(ruleset, more, rolls):
    weapon = {"hit_modifier": -1, "keywords": ["Sustained Hits 1", "Lethal Hits", *more]}
    scenario = against([LEADER], weapon, ruleset=ruleset, situation={"cover": True})
    [record] = played(scenario, hit=[1, 3, 4, 5, 6]).records
    assert sum(rolled.stage == "wound" for rolled in record.rolls) == rolls


@pytest.mark.parametrize(
    ("effect", "damage"),
    [
        ({"halve_damage": True}, {"11e": 3, "10e": 4}),
        ({"halve_damage": True, "damage_reduction": 1}, {"11e": 2, "10e": 3}),
        ({"set_damage": 1}, {"11e": 3, "10e": 3}),
        ({"set_damage": 0}, {"11e": 0, "10e": 2}),
    ],
)
@pytest.mark.parametrize("ruleset", ["11e", "10e"])
def test_the_order_of_damage_modifiers(ruleset, effect, damage):
    weapon = {"attacks": 1, "damage": "D6", "keywords": ["Torrent", "Melta 2"]}
    groups = [{"wounds": 10, "save": 7, "effects": [effect]}]
    scenario = against(groups, weapon, ruleset=ruleset, situation={"half_range": True})
    assert played(scenario, wound=[5], damage=[4]).models.lost == (damage[ruleset],)


def test_the_best_order_is_for_the_number_of_dice_typed():
    # One die can slay a grunt, but not the brute. Three can slay the brute and then a grunt.
    groups = [
        {"name": "grunts", "count": 9, "wounds": 1, "save": 2},
        {"name": "brute", "wounds": 2, "save": 7},
    ]
    scenario = against(groups, {"attacks": 1})
    assert api.explain(scenario, dice=[3])["batches"][0]["orders"] == [["brute", "grunts"]]
    assert api.explain(scenario, dice=[3] * 3)["batches"][0]["orders"] == [["grunts", "brute"]]


def test_dice_after_the_last_model_are_discarded():
    answer = api.explain(against([{"wounds": 1, "save": 4}]), dice="6,2,1")
    steps = answer["batches"][0]["steps"]
    assert [step["result"] for step in steps] == ["failed", "discarded", "discarded"]
    assert answer["failures"] == answer["unsaved"] == 1


def test_typed_dice_can_meet_a_later_batch():
    scenario = against([LEADER]) | {"weapons": [GUN, GUN | {"name": "lance", "ap": -3}]}
    [batch] = api.explain(scenario, dice=[4], batch=2)["batches"]
    assert (batch["name"], batch["steps"][0]["batch"], batch["steps"][0]["needs"]) == (
        "lance",
        2,
        5,
    )


def test_a_seed_replays_a_trial_of_the_simulation():
    scenario = Scenario.read(PLASMA)
    lost = Trials(Plan(scenario), Streams(7, 0, 30)).play().units.lost.sum(0).tolist()
    assert [explain(scenario, seed=7, trial=n).wounds_lost for n in range(30)] == lost
    assert len(set(lost)) > 3


@pytest.mark.parametrize(
    ("options", "field"),
    [
        *(
            ({"dice": dice}, "dice")
            for dice in ("1,7", "0", "", "one", "1.5", "146", [], 4, [True])
        ),
        ({"dice": [1] * 501}, "dice"),
        ({"dice": "1", "batch": 2}, "batch"),
        ({"batch": 1}, "batch"),
        ({"seed": -1}, "seed"),
        ({"trial": "x"}, "trial"),
    ],
)
def test_bad_arguments_are_named(options, field):
    with pytest.raises(InputError) as refusal:
        api.explain(PLASMA, **options)
    assert refusal.value.field == field


def test_what_cannot_be_traced_is_refused():
    with pytest.raises(InputError, match="roll saves"):
        api.explain(against([LEADER], {"mortal_on": 4}), dice="1")
    with pytest.raises(LimitError, match="too many to list"):
        api.explain(against([LEADER], {"attacks": 5000, "keywords": ["Sustained Hits 50"]}))


def test_the_command(tmp_path, capsys):
    path = tmp_path / "plasma.json"
    path.write_text(json.dumps(PLASMA), encoding="utf-8")
    assert run(["explain", str(path), "--dice", "1,1,3,4,4,6"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == "3 failed saves: 1 model slain, 5 wounds lost."
    assert "1 invuln 4+ failed invuln loses 1 of 2, slain 2 invuln, 4 armour" in lines
    assert run(["explain", str(path), "--seed", "3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == api.explain(PLASMA, seed=3)
    assert run(["explain", str(path), "--seed", "3"]) == 0
    assert "Hit rolls: " in capsys.readouterr().out
