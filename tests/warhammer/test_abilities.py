"""What abilities need of the engine, against values worked out by hand. See `test_rules`."""

import json
from fractions import Fraction as F

import pytest

from oddsmith import api
from oddsmith.errors import InputError
from oddsmith.warhammer.rules.conditions import STRENGTH_FACTS, TABLE_FACTS
from tests.dice.commands import printed
from tests.warhammer.small import PENALTIES
from tests.warhammer.test_rules import both_editions, fight, mean, pmf

GUN = {"name": "gun", "attacks": 1, "skill": 3, "strength": 4}
BURST = {"name": "burst", "attacks": 6, "mortal_on": 4}
SURE = {"attacks": 1, "mortal_on": 1}
TANK = {"name": "tank", "wounds": 40, "save": 4}


def scenario(*weapons, groups=(TANK,), mine=(), theirs=(), own=(), **more):
    return {
        "weapons": list(weapons or [GUN]),
        "attacker": {"effects": list(mine), "groups": list(own)},
        "target": {"toughness": 4, "groups": list(groups), "effects": list(theirs)},
    } | more


def attack(*weapons, **more):
    return api.attack(scenario(*weapons, **more), exact=True)


@pytest.mark.parametrize(("strength", "critical", "plain"), [(2, 1, 0), (4, 2, 1), (8, 2, 3)])
def test_only_a_successful_wound_becomes_critical(strength, critical, plain):
    rule = {"critical_if_wound": 5, "devastating_wounds": True}
    answer = attack(GUN | {"strength": strength}, mine=[rule])
    assert mean(answer, "wounds_lost") == F(2, 3) * (F(critical, 6) + F(plain, 6) / 2)


def test_a_higher_roll_deals_its_tier():
    answer = attack({"attacks": 1, "mortal_on": 2, "damage": "D3", "mortal_tiers": [[6, "D3+3"]]})
    assert pmf(answer, "wounds_lost") == [F(1, 6), *[F(2, 9)] * 3, *[F(1, 18)] * 3]
    only_sixes = attack(SURE | {"damage": 0, "mortal_tiers": [[6, 2]]})
    assert pmf(only_sixes, "wounds_lost") == [F(5, 6), 0, F(1, 6)]


def test_the_cap_is_on_all_copies_and_comes_before_feel_no_pain():
    answer = attack(SURE | {"count": 9, "mortal_most": 2}, groups=[TANK | {"fnp_mortal": 4}])
    assert pmf(answer, "wounds_lost") == [F(1, 4), F(1, 2), F(1, 4)]


def test_dice_for_each_model_count_those_alive_at_the_start():
    mob = {"count": 10, "wounds": 2, "save": 7, "wounds_lost": 5}
    burst = {"attacks": 1, "mortal_on": 4, "mortal_per_model": True}
    answer = attack(SURE | {"damage": 3}, burst, groups=[mob])
    assert mean(answer, "wounds_lost") == 3 + F(8, 2)


@pytest.mark.parametrize(
    ("weapon", "problem"),
    [
        (GUN | {"mortal_most": 6}, "mortal_most.*Give mortal_on"),
        (GUN | {"mortal_per_model": True}, "mortal_per_model.*Give mortal_on"),
        (BURST | {"mortal_tiers": [[4, 2]]}, "above mortal_on"),
        (BURST | {"mortal_tiers": [[6, 2], [6, 3]]}, "twice"),
        (BURST | {"mortal_tiers": [[6, 2]], "mortal_spills": False}, "spill"),
        (BURST | {"mortal_most": 2, "mortal_spills": False}, "spill"),
    ],
)
def test_senseless_mortal_wounds_are_refused(weapon, problem):
    with pytest.raises(InputError, match=problem):
        attack(weapon)


@both_editions
@pytest.mark.parametrize("spills", [True, False])
def test_only_feel_no_pain_touches_mortal_wounds(ruleset, spills):
    buffs = {"keywords": "Hazardous, Psychic", "damage_modifier": 2, "set_attacks": 9}
    answer = attack(
        BURST | {"damage": 2, "mortal_spills": spills, "keywords": "Lethal Hits"},
        mine=[
            {"name": "Fury", "hazardous": True} | buffs,
            {"when": "distance < 9", "hit_modifier": 1},
        ],
        theirs=[{"name": "Hide", "halve_damage": True}, {"name": "Ward", "fnp_psychic": 2}],
        groups=[TANK | {"damage_reduction": 1, "effects": [{"name": "Grit", "fnp_mortal": 5}]}],
        situation={"cover": True, "damaged": True},
        ruleset=ruleset,
    )
    assert mean(answer, "wounds_lost") == 3 * 2 * F(2, 3)
    assert (answer["applied"], answer["ignored"], answer["hazardous"]) == (["Grit"], [], None)


def test_mortal_wounds_keep_their_own_keywords_and_limits():
    warded = attack(BURST | {"keywords": "Psychic"}, theirs=[{"name": "Ward", "fnp_psychic": 4}])
    assert (mean(warded, "wounds_lost"), set(warded["applied"])) == (F(3, 2), {"Psychic", "Ward"})
    limit = {"name": "only fliers", "when": "not target: Fly", "cannot_attack": True}
    stopped = attack(BURST | {"effects": [limit]})
    assert mean(stopped, "wounds_lost") == 0
    assert stopped["ignored"] == ["burst cannot attack: only fliers"]


def test_mortal_wounds_leave_the_single_reroll_to_the_gun():
    answer = attack(BURST, GUN, mine=[{"single_rerolls": ["hit"]}])
    assert mean(answer["batches"][1], "hits") == 1 - F(1, 3) ** 2


@pytest.mark.parametrize(
    ("models", "copies", "groups", "grows"),
    [(1, 1, True, False), (1, 9, True, False), (1, 9, False, False), (5, 1, True, False)]
    + [(5, 5, groups, True) for groups in (True, False)],
)
def test_needed_multiplies_only_the_mortal_wounds_of_each_model(models, copies, groups, grows):
    own = [{"count": models, "wounds": 1, "save": 3}] * groups
    weapons = GUN | {"count": models, "attacks": 6}, SURE | {"name": "burst", "count": copies}
    answer = api.needed(scenario(*weapons, own=own), "50%")
    assert (answer["scaled"], answer["fixed"]) == (
        (["gun", "burst"], []) if grows else (["gun"], ["burst"])
    )


def test_needed_knows_that_no_number_of_dice_passes_a_cap():
    groups = [TANK | {"wounds": 3}]
    assert api.needed(scenario(SURE | {"mortal_most": 3}, groups=groups), "90%")["needed"] == 3
    answer = api.needed(scenario(SURE | {"mortal_most": 2}, groups=groups), "90%")
    assert answer["needed"] is None
    assert "capped" in answer["reason"]


@both_editions
@pytest.mark.parametrize("kind", PENALTIES)
def test_each_penalty_is_ignored_apart(ruleset, kind):
    def lost(ignored):
        fields = {"attacks": 2, "ap": -1, "damage": 3, "theirs": PENALTIES[kind]}
        return mean(fight(ruleset, mine={"ignore_penalties": ignored}, **fields), "wounds_lost")

    assert lost([kind]) == 2 * F(2, 3) * F(1, 2) * F(2, 3) * 3
    assert lost([other for other in PENALTIES if other != kind]) == lost([]) < lost([kind])


@both_editions
def test_ignoring_penalties_keeps_bonuses_and_a_set_damage(ruleset):
    mine = {"ignore_penalties": "wound, damage", "wound_modifier": 1}
    fields = {"mine": mine, "damage": 4, "group": {"halve_damage": True}}
    unsaved = F(2, 3) * F(2, 3) * F(1, 2)
    for theirs, damage in (({"wound_modifier": -1}, 4), ({"set_damage": 1}, 1)):
        assert mean(fight(ruleset, theirs=theirs, **fields), "wounds_lost") == unsaved * damage


@both_editions
def test_a_set_characteristic_is_then_modified(ruleset):
    mine, theirs = {"set_attacks": 6, "set_skill": 5}, {"attacks_modifier": -1, "skill_modifier": 1}
    assert mean(fight(ruleset, attacks="D3", mine=mine, theirs=theirs), "hits") == F(5, 2)


def test_extra_attacks_cannot_be_set_in_10e():
    fields = {"keywords": "Extra Attacks", "mine": {"set_attacks": 6}}
    assert [mean(fight(each, **fields), "attacks") for each in ("11e", "10e")] == [6, 1]


@both_editions
def test_overwatch_on_fives_whatever_the_skill(ruleset):
    mine = {"name": "Sentry", "overwatch_hit": 5}
    fields = {"mine": mine, "skill": 6, "critical_hit": 5, "keywords": "Sustained Hits 1"}
    answer = fight(ruleset, overwatch=True, hit_modifier=-1, **fields)
    assert pmf(answer, "hits") == [F(4, 6), F(1, 6), F(1, 6)]
    assert "Sentry" in answer["applied"]
    otherwise = fight(ruleset, mine=mine, skill=6)
    assert (mean(otherwise, "hits"), otherwise["applied"]) == (F(1, 6), [])


GAP = {"name": "Omen", "not_modelled": "a roll becomes a 6"}
LINE = "Omen (a roll becomes a 6)"


@pytest.mark.parametrize("ask", [api.attack, api.explain, lambda s: api.simulate(s, trials=10)])
@pytest.mark.parametrize("carrier", ["weapon", "mine", "theirs", "group"])
@pytest.mark.parametrize(
    ("when", "listed"),
    [("ranged", True), ("melee", False), ("strength > toughness", True), ("save < 4", False)],
)
def test_a_gap_is_listed_once_where_it_holds(ask, carrier, when, listed):
    carried = {carrier: [GAP | {"when": when}]}
    guns = GUN, GUN | {"strength": 5, "effects": carried.pop("weapon", [])}
    answer = ask(scenario(*guns, groups=[TANK | {"effects": carried.pop("group", [])}], **carried))
    assert answer["ignored"] == [LINE] * listed
    assert not answer.get("applied")


def test_a_gap_needs_a_weapon_that_is_used_and_a_model_that_lives():
    far = attack(GUN | {"range": 6, "effects": [GAP]}, situation={"distance": 9})
    slain = {"name": "slain", "wounds": 1, "wounds_lost": 1, "save": 4, "effects": [GAP]}
    assert LINE not in far["ignored"] + attack(groups=[TANK, slain])["ignored"]
    both = attack(mine=[GAP | {"hit_modifier": 1}])
    assert (both["applied"], both["ignored"]) == (["Omen"], [LINE])


def test_a_gap_that_holds_once_the_bodyguard_is_slain():
    groups = [TANK | {"wounds": 1}, TANK | {"name": "lord", "toughness": 9, "character": True}]
    fields = {"groups": groups, "mine": [GAP | {"when": "toughness > 8"}]}
    assert attack(**fields)["ignored"] == []
    assert attack(GUN, GUN | {"ap": -1}, **fields)["ignored"] == [LINE]


@pytest.mark.parametrize(
    ("when", "available", "noted"),
    [
        ("distance <= 12", [], True),
        ("ranged, distance > 3, distance <= 12, strength = 4", [], True),
        ("melee, distance <= 12", [], False),
        ("strength > toughness, distance <= 12", [], False),
        ("not distance > 12", [], False),
        ("distance <= 12", ["Aim: +1 to hit"], False),
        ("distance <= 12", ["Aimed Shot: +1 to hit"], True),
    ],
)
def test_a_missing_distance_is_noted_only_where_it_decides(when, available, noted):
    answer = attack(mine=[{"name": "Aim", "when": when, "hit_modifier": 1}], available=available)
    assert answer["ignored"] == ["Aim: no distance is given"] * noted


def facts_in(**more):
    probes = [{"name": fact, "when": fact, "improve_ap": 1} for fact in TABLE_FACTS]
    return scenario(mine=probes, **more)


@pytest.mark.parametrize("fact", TABLE_FACTS)
def test_each_fact_has_a_flag(fact, tmp_path):
    (file := tmp_path / "fight.json").write_text(json.dumps(facts_in()))
    answer = json.loads(printed(f"attack {file} --{fact.replace('_', '-')} --json"))
    assert set(answer["applied"]) == {fact, fact.replace("half", "strength")}


@pytest.mark.parametrize("command", ["attack", "simulate", "matrix", "best"])
def test_the_facts_have_a_panel_of_their_own(command):
    before, _, panel = printed(f"{command} --help").partition("Facts that abilities ask for:")
    assert ("--cover" in before, "--closest" in before, "--closest" in panel) == (True, False, True)


@pytest.mark.parametrize(
    ("count", "lost", "facts"),
    [(1, 0, 0), (1, 1, 1), (1, 2, 1), (1, 3, 2), (4, 3, 0), (4, 4, 1), (4, 11, 1), (4, 12, 2)],
)
def test_strength_follows_from_losses(count, lost, facts):
    groups = [{"count": count, "wounds": 4, "save": 4, "wounds_lost": lost}]
    assert api.attack(facts_in(own=groups))["applied"] == list(STRENGTH_FACTS[:facts])
    assert api.attack(facts_in(groups=groups))["applied"] == list(STRENGTH_FACTS[2 : 2 + facts])


def test_an_earlier_unit_can_put_the_target_below_strength():
    finisher = GUN | {"effects": [{"when": "target_below_strength", "set_attacks": 7}]}
    coin = scenario({"attacks": 1, "mortal_on": 4})
    after = api.combine([coin, scenario(GUN, finisher)], exact=True)["after"]
    assert mean(after[1], "wounds_lost") == F(1, 2) + (1 + F(1 + 7, 2)) / 6
    keen = GUN | {"effects": [{"when": "target_below_strength", "hit_modifier": 1} | GAP]}
    answer = api.combine([coin, scenario(GUN, keen)], exact=True)
    assert mean(answer["after"][1], "wounds_lost") == F(1, 2) + F(1, 6) + (F(1, 6) + F(5, 24)) / 2
    assert answer["ignored"] == [LINE]


def test_a_wounded_model_strikes_back_below_strength():
    rage = GUN | {"effects": [{"when": "below_strength", "set_attacks": 7}]}
    asked = scenario(
        {"attacks": 1, "mortal_on": 4}, own=[TANK | {"toughness": 4}], strike_back=[rage]
    )
    assert mean(api.exchange(asked, exact=True)["reply"], "wounds_lost") == F(1 + 7, 2) / 6


@pytest.mark.parametrize("command", ["attack", "simulate --trials 10"])
def test_unchecked_rules_are_repeated(command, tmp_path):
    (file := tmp_path / "fight.json").write_text(json.dumps(scenario(unchecked=["Omen"])))
    assert json.loads(printed(f"{command} {file} --json"))["unchecked"] == ["Omen"]
    assert "not checked against printed text\n  Omen" in printed(f"{command} {file}")


FURY = {"attacks_modifier": 1, "strength_modifier": 2, "improve_ap": 1, "damage_modifier": 1}
MELTA = {"damage": "D6", "keywords": "Melta 2", "half_range": True}


@pytest.mark.parametrize(
    ("ruleset", "fields", "line"),
    [
        ("11e", {"mine": FURY | {"keywords": "Lance"}}, "A2 BS3+ S6 AP-1 D2 [Lance]"),
        ("11e", {"cover": True, "theirs": {"attacks_modifier": -3}}, "A1 BS4+ S4 AP0 D1"),
        ("11e", {"attacks": "D6", "strength": "D6", "mine": FURY}, "A:D6+1 BS3+ S:D6+2 AP-1 D2"),
        ("11e", {"keywords": "Torrent", "mine": {"set_attacks": 4}}, "A4 S4 AP0 D1 [Torrent]"),
        (
            "11e",
            {"keywords": "Sustained Hits 1", "mine": {"sustained_hits": 2, "lethal_hits": True}},
            "A1 BS3+ S4 AP0 D1 [Sustained Hits 2, Lethal Hits]",
        ),
        ("11e", MELTA | {"group": {"damage_reduction": 1}}, "A1 BS3+ S4 AP0 D:D6+1 [Melta 2]"),
        ("11e", MELTA | {"group": {"halve_damage": True}}, "A1 BS3+ S4 AP0 D:(D6+2)/2 [Melta 2]"),
        ("10e", MELTA | {"group": {"halve_damage": True}}, "A1 BS3+ S4 AP0 D:(D6)/2+2 [Melta 2]"),
        ("11e", MELTA | {"theirs": {"set_damage": 1}}, "A1 BS3+ S4 AP0 D3 [Melta 2]"),
        (
            "11e",
            {"damage": 2, "target": {"groups": [TANK, TANK | {"name": "b", "halve_damage": True}]}},
            "A1 BS3+ S4 AP0 D2 or D1",
        ),
        (
            "11e",
            {"mortal_on": 2, "mortal_tiers": [[6, "D3"]], "mortal_most": 6, "mine": FURY}
            | {"mortal_per_model": True, "group": {"count": 3}},
            "1 die for each model of the target (3), each 2+ deals 1 mortal, or D3 on a 6, "
            "at most 6 in all",
        ),
    ],
)
def test_a_weapon_s_line_has_the_numbers_rolled_with(ruleset, fields, line):
    assert fight(ruleset, **fields)["batches"][0]["profile"] == f"1 x {line}"
