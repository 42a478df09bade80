"""Units with losses and patches, beside plain scenarios that are written out by hand."""

import random
from fractions import Fraction

import pytest

from oddsmith import api
from oddsmith.datasheets.records import Imported
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.errors import InputError
from tests.matrix.armies import profile, sheet, weapon

RIFLE, MORTAR = profile("Rifle", 2, 4, -1), profile("Mortar", 1, 7, -1, 2, "Blast")
PISTOL, CANNON = profile("Sidearm", 1, 5, -2, 2), profile("Cannon", 4, 8, -2, 2, "Blast")


def rule(name, side="attack", needs="nothing", **effect):
    return {"name": name, "rules": [{"side": side, "needs": needs, "effect": effect}]}


def arms(*profiles):
    return [{"name": each["name"], "profiles": [each]} for each in profiles]


TANK = sheet("Tank", "Blue", 150, [("Tank", 1, 9, 10, 3, None, ["Cannon"])], arms(CANNON))
TANK["models"][0]["damaged_at"] = 4
SQUAD = sheet(
    "Squad",
    "Red",
    140,
    [
        ("Sergeant", 1, 4, 2, 3, None, ["Sidearm", "Fist"]),
        ("Trooper", 6, 4, 2, 3, None, ["Rifle"]),
    ],
    [*arms(RIFLE, PISTOL), weapon("Fist", 2, 8, melee=True)],
    abilities=[
        rule("Last Stand", when="below_half", wound_modifier=1),
        rule("Cull", when="target_below_half", reroll_hits="ones"),
    ],
)
CHIEF = sheet(
    "Chief",
    "Red",
    60,
    [("Chief", 1, 6, 4, 2, 5, ["Mortar"])],
    arms(MORTAR),
    keywords=["Character"],
    leads=["Squad"],
    abilities=[rule("Orders", needs="leading", keywords=["Lethal Hits"])],
)
CATALOGUE = Snapshot(
    [Imported.read({"origin": {"source": "bsdata"}, "datasheets": [SQUAD, CHIEF, TANK]})]
)


def named(attacker="Squad", target="Squad", **more):
    return api.matchup({"attacker": attacker, "target": target, **more}, CATALOGUE)


def odds(scenario):
    answer = api.attack(scenario, exact=True)
    worth = answer["points"] and answer["points"]["destroyed"]
    return answer["models_slain"]["pmf"], answer["wounds_lost"]["pmf"], answer["p_wipe"], worth


def drawn(draw):
    """A unit's name and state; and its weapons, effects, target and half strength, by hand."""
    if draw.random() < 0.25:
        left = draw.randint(1, 10)
        hull = {"wounds": 10, "save": 3, "wounds_lost": 10 - left, "points": 150}
        effects = [{"hit_modifier": -1}] if left <= 4 else []
        target = {"toughness": 9, "groups": [hull]}
        return "Tank", {"wounds_left": left}, [CANNON], effects, target, left < 5
    models, wounds = draw.randint(0, 7), draw.randint(1, 2)
    chief = draw.randint(0 if models else 1, 4)
    state = {"models_left": models, "leaders": {"Chief": {"wounds_left": chief}}}
    weapons, effects, groups = [], [], []
    if models:
        state["wounds_left"] = wounds
        weapons += [PISTOL, RIFLE | {"count": models - 1}]
        groups.append({"count": models, "wounds": 2, "save": 3, "wounds_lost": 2 - wounds})
        groups[0] |= {"toughness": 4, "points": 20}
    if chief:
        weapons.append(MORTAR)
        groups.append({"wounds": 4, "save": 2, "invuln": 5, "wounds_lost": 4 - chief})
        groups[-1] |= {"toughness": 6, "points": 60, "character": bool(models)}
    if models and chief:
        effects.append({"keywords": ["Lethal Hits"]})
    half = models < (3 if chief else 4) if models else chief < 2
    if models and half:
        effects.append({"wound_modifier": 1})
    return "Squad + Chief", state, weapons, effects, {"groups": groups}, half


def pair(seed):
    draw = random.Random(seed)
    (attacker, ours, weapons, effects, *_), (target, theirs, _, _, unit, half) = (
        drawn(draw) for _ in range(2)
    )
    if half and ours.get("models_left"):
        effects.append({"reroll_hits": "ones"})
    plain = {"weapons": weapons, "attacker": {"effects": effects}, "target": unit}
    return named(attacker, target, attacker_state=ours, target_state=theirs), plain


@pytest.mark.parametrize(
    "seeds", [range(8), pytest.param(range(8, 150), marks=pytest.mark.slow)], ids=str
)
def test_losses_give_the_odds_of_the_plain_scenario(seeds):
    for seed in seeds:
        scenario, plain = pair(seed)
        assert odds(scenario) == odds(plain), seed


@pytest.mark.parametrize("seed", range(6))
def test_the_simulator_agrees(seed):
    scenario, plain = pair(seed)
    rolled, exact = api.simulate(scenario, trials=4000, seed=seed), api.attack(plain)
    for key in ("wounds_lost", "models_slain"):
        error = exact[key]["sd"] / 4000**0.5
        assert rolled[key]["mean"] == pytest.approx(exact[key]["mean"], abs=4 * error + 1e-9)


WALL = {"toughness": 4, "groups": [{"count": 40, "wounds": 1, "save": 7}]}


@pytest.mark.parametrize(
    ("counts", "lost", "left"),
    [
        ([10], 7, [3]),
        ([20], 7, [6]),
        ([9, 1], 7, [2, 1]),
        ([10, 2], 9, [1, 1]),
        ([10, 2], 5, [5, 2]),
        ([5], 5, [5]),
        ([10, 1], 10, [0, 0]),
    ],
)
def test_a_scenarios_dead_do_not_attack(counts, lost, left):
    weapons = [RIFLE | {"count": n, "attacks": a} for n, a in zip(counts, (1, 21), strict=False)]
    unit = {"groups": [{"count": 10, "wounds": 2, "save": 3, "wounds_lost": 2 * lost}]}
    scenario = {"weapons": weapons, "attacker": unit, "target": WALL}
    expected = sum(n * attacks for n, attacks in zip(left, (1, 21), strict=False))
    assert api.attack(scenario)["attacks"]["mean"] == pytest.approx(expected)
    assert api.simulate(scenario, trials=10)["attacks"]["mean"] == expected


def test_a_dead_groups_weapons_and_keywords_are_gone():
    troops = {"name": "troops", "count": 2, "wounds": 1, "save": 3}
    seer = {"name": "seer", "wounds": 3, "save": 3, "keywords": ["Psyker"], "wounds_lost": 3}
    effects = [{"when": "attacker: Psyker", "attacks_modifier": 1}]
    weapons = [RIFLE | {"count": 2, "bearer": "troops"}, CANNON | {"bearer": "seer"}]
    attacker = {"groups": [troops, seer], "effects": effects}
    answer = api.attack({"weapons": weapons, "attacker": attacker, "target": WALL})
    assert answer["attacks"]["mean"] == pytest.approx(4)


def test_the_player_may_say_who_died():
    guns = named(attacker_state={"models_left": 3, "lost": ["Sergeant"]})["weapons"]
    assert [(each["name"], each["count"]) for each in guns] == [("Rifle", 3)]
    assert named(attacker_lost=["sidearm", "3 Troopers"])["weapons"] == guns
    hurt = named(melee=True, target_state={"wounds_left": 1, "wounded": "Sergeant"})["target"]
    assert [(g["name"], g.get("wounds_lost")) for g in hurt["groups"]] == [
        ("Trooper", None),
        ("Sergeant", 1),
    ]


def test_a_switch_assumes_half_strength_only_while_no_losses_are_stated():
    def applied(**more):
        return api.attack(named(**{"with": ["Last Stand", "Cull"]}, **more))["applied"]

    assert applied() == ["Last Stand", "Cull"]
    assert applied(attacker_models_left=7) == ["Cull"]
    assert applied(target_models_left=4) == ["Last Stand"]
    assert applied(attacker_models_left=3, target_models_left=3) == ["Last Stand", "Cull"]


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"models_left": 8}, "Squad has 7 models: 8 cannot be left"),
        ({"wounds_left": 3}, "Squad: Trooper has 2 wounds: 3 cannot"),
        ({"wounds_left": 0}, "Squad: a model with 0 wounds left is dead"),
        ({"models_left": 0, "wounds_left": 1}, "Squad has no model left"),
        ({"models_left": 7, "lost": ["Sergeant"]}, "Squad has 7 models, of which 1 are named"),
        ({"lost": ["2 Sergeant"]}, "Squad has 1 left of 'Sergeant', not 2"),
        ({"lost": ["Medic"]}, "Squad has no model or wargear 'Medic'"),
        ({"wounded": "Sergeant"}, "Squad: say how many wounds"),
        ({"leaders": {"Chief": {"wounds_left": 5}}}, "Chief has 4 wounds: 5 cannot"),
        ({"leaders": {"Priest": {}}}, "Squad has no one leader 'Priest'"),
        ({"models_left": 0, "leaders": {"Chief": {"models_left": 0}}}, "Chief is destroyed"),
        ({"patch": {"weapon": "Lance", "ap": -1}}, "Chief has no 'Lance' to patch"),
        ({"patch": {"strenght": 5}}, "strength"),
        ({"patch": {"strength": 5, "when": "charged"}}, "limits only an effect"),
        ({"with": ["Fly"]}, "no switch named 'Fly'"),
    ],
)
@pytest.mark.parametrize("role", ["attacker", "target"])
def test_an_impossible_state_names_the_unit(role, state, message):
    with pytest.raises(InputError, match=message):
        named("Squad + Chief", "Squad + Chief", **{f"{role}_state": state})


def test_patches_replace_numbers_and_add_keywords():
    ours = [
        {"strength": 6, "keywords": "Sustained Hits 1", "reroll_wounds": "ones"},
        {"weapon": "Rifle", "ap": -3, "hit_modifier": 1},
    ]
    theirs = {"wounds": 12, "invuln": "5++", "damage_reduction": 1, "against": {"cover": True}}
    scenario = named(
        "Squad",
        "Tank",
        attacker_patch=ours,
        target_state={"patch": theirs, "wounds_left": 11},
    )
    changed = {"strength": 6, "keywords": ["Sustained Hits 1"], "reroll_wounds": "ones"}
    hull = {"wounds": 12, "wounds_lost": 1, "save": 3, "invuln": 5, "damage_reduction": 1}
    plain = {
        "weapons": [PISTOL | changed, RIFLE | changed | {"count": 6, "ap": -3, "hit_modifier": 1}],
        "target": {"toughness": 9, "points": 150, "groups": [hull]},
        "situation": {"cover": True},
    }
    assert odds(scenario) == odds(plain)


def test_a_patch_or_a_switch_overrides_what_the_data_keeps_as_a_rule():
    shield = rule("Invulnerable Save", side="defence", when="ranged", invuln=4)
    tank = TANK | {"abilities": [shield, {"name": "Damaged"}]}
    tanks = Snapshot([Imported.read({"origin": {"source": "bsdata"}, "datasheets": [tank]})])

    def rolls(**more):
        request = {"attacker": "Tank", "target": "Tank", "attacker_wounds_left": 2, **more}
        [batch] = api.attack(api.matchup(request, tanks))["batches"]
        return batch["hit"], batch["saves"][0]["needs"]

    assert rolls() == (4, 4)
    assert rolls(target_patch={"invuln": 6}, attacker_without=["Damaged"]) == (3, 5)


def test_a_matchup_takes_a_situation_and_a_panels_target():
    wall = WALL | {"name": "Wall"}
    scenario = named("Tank", "wall", panel=[wall], situation={"cover": True}, target_models_left=9)
    few = {"toughness": 4, "groups": [{"count": 9, "wounds": 1, "save": 7}]}
    assert odds(scenario) == odds({"weapons": [CANNON], "target": few, "situation": {"cover": 1}})
    assert named("Tank", wall)["target"] == wall
    assert named("Tank", "Heavy tank")["target"]["name"] == "Heavy tank"


def test_needed_adds_plain_models_when_only_the_sergeant_is_left():
    horde = {"toughness": 4, "groups": [{"count": 3, "wounds": 1, "save": 4}]}
    answer = api.needed(named("Squad", horde, attacker_models_left=1, reinforced=True), "90%")
    assert (answer["scaled"], answer["fixed"]) == (["Rifle"], ["Sidearm"])
    weapons = [each | {"wound_modifier": 1} for each in (PISTOL, RIFLE)]  # it is below half
    weapons[1]["count"] = answer["unit_size"] - 1
    assert answer["p_wipe"] == pytest.approx(
        api.attack({"weapons": weapons, "target": horde})["p_wipe"]
    )


@pytest.mark.parametrize("reinforced", [False, True])
def test_needed_says_when_it_can_add_only_survivors(reinforced):
    horde = {"toughness": 4, "groups": [{"count": 3, "wounds": 1, "save": 4}]}
    losses = {"attacker_models_left": 2, "attacker_lost": ["Sergeant"], "reinforced": reinforced}
    notes = api.needed(named("Squad", horde, **losses))["notes"]
    assert any("like its survivors" in line for line in notes) != reinforced


def test_a_number_of_weapons_is_that_of_the_survivors():
    [guns] = named(attacker_models_left=3, weapons=["2 Rifle"])["weapons"]
    assert guns["count"] == 2
    nothing = named(attacker_models_left=1, weapons=["Rifle"])
    assert "No model that is left of 1 of 7 Squad" in " ".join(nothing["notes"])


def test_the_dead_roll_no_saves_and_do_not_soften_hazardous():
    [batch, *_] = api.attack(named(target="Squad + Chief", target_models_left=2))["batches"]
    assert [save["group"] for save in batch["saves"]] == ["Trooper", "Chief"]
    crew = {"name": "crew", "wounds": 1, "save": 4, "wounds_lost": 1}
    beast = {"name": "beast", "wounds": 9, "save": 4, "keywords": ["Monster"]}
    gun = RIFLE | {"keywords": ["Hazardous"], "bearer": "beast"}
    scenario = {"weapons": [gun], "attacker": {"groups": [crew, beast]}, "target": WALL}
    assert api.attack(scenario)["hazardous"]["mortal_wounds"]["mean"] == pytest.approx(3 / 3)
    rolled = api.simulate(scenario, trials=2000, seed=1)["hazardous"]["mortal_wounds"]
    assert abs(rolled["mean"] - 1) < 4 * (2 / 2000) ** 0.5


def test_best_counts_only_the_points_that_the_target_has_left():
    request = {"against": "Squad", "faction": "Blue", "by": "kill", "phase": "shooting"}
    [tank] = api.best(request | {"target_state": {"models_left": 2}}, CATALOGUE)["units"]
    assert tank["damage"] == pytest.approx(2 * 20 * tank["cells"][0]["p_wipe"])


def test_a_unit_that_has_just_arrived_gains_nothing_from_heavy():
    heavy = {"weapons": [RIFLE | {"keywords": ["Heavy"]}], "target": WALL}
    still = ({"stationary": True, "arrived": arrived} for arrived in (False, True))
    assert [api.attack(heavy | {"situation": s})["batches"][0]["hit"] for s in still] == [2, 3]


def test_an_exchange_by_name_leaves_no_defence_out():
    ward = rule("Ward", side="defence", hit_modifier=-1)
    warded = Snapshot(
        [
            Imported.read(
                {"origin": {"source": "bsdata"}, "datasheets": [SQUAD | {"abilities": [ward]}]}
            )
        ]
    )
    request = {"attacker": "Squad", "target": "Squad", "melee": True}
    first, reply = (api.matchup(request | {"reply": back}, warded) for back in (False, True))
    assert "Ward" in api.exchange(first)["ignored"][0]
    assert api.exchange(first, reply)["ignored"] == []


def test_rerolls_of_two_batches_with_one_name_say_whose_they_are():
    groups = [{"name": name, "wounds": 1, "save": 4} for name in ("Chief", "Trooper")]
    weapons = [RIFLE | {"bearer": "Chief", "skill": 2}, RIFLE | {"bearer": "Trooper"}]
    answer = api.what_if({"weapons": weapons, "attacker": {"groups": groups}, "target": WALL})
    names = [each["name"] for each in answer["options"]]
    assert len(set(names)) == len(names)
    assert "Command Re-roll of a hit roll (Rifle of Chief)" in names


@pytest.mark.parametrize("losses", [{}, {"attacker_models_left": 5}])
def test_needed_counts_the_whole_unit(losses):
    horde = {"toughness": 4, "groups": [{"count": 3, "wounds": 1, "save": 4}]}
    answer = api.needed(named("Squad", horde, **losses), "90%", exact=True)
    size = answer["unit_size"]
    assert (size, answer["most_models"]) == (answer["needed"] + 1, 7)
    chances = [odds(named(f"{n} Squad", horde))[2] for n in (size - 1, size)]
    assert [answer["p_wipe_one_fewer"], answer["p_wipe"]] == chances
    assert Fraction(chances[0]) < Fraction(9, 10) <= Fraction(chances[1])
