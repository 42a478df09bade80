"""Each rule under both editions, against a value worked out by hand.

Unless a case says otherwise, one attack hits on 3+, wounds on 4+, meets a 4+ save and deals one
damage to a model with wounds to spare.
"""

from fractions import Fraction as F

import pytest

from oddsmith import api
from oddsmith.errors import InputError

EDITIONS = ("11e", "10e")
both_editions = pytest.mark.parametrize("ruleset", EDITIONS)
LEADER = {"name": "leader", "wounds": 4, "save": 2, "character": True}
SITUATION = (
    *("cover", "half_range", "stationary", "charged", "distance", "overwatch", "indirect"),
    *("spotted", "plunging_fire", "engaged", "target_engaged", "split_attacks"),
    *("one_shot_spent", "damaged"),
)


def fight(ruleset, *, group=(), target=(), attacker=(), mine=None, theirs=None, **fields):
    """`mine` and `theirs` are effects of the two units; other fields go to the weapon."""
    situation = {name: fields.pop(name) for name in SITUATION if name in fields}
    groups = [{"name": "models", "wounds": 40, "save": 4, **dict(group)}]
    return api.attack(
        {
            "ruleset": ruleset,
            "weapons": [{"attacks": 1, "skill": 3, "strength": 4} | fields],
            "attacker": {"effects": [mine] if mine else [], **dict(attacker)},
            "target": {
                **{"toughness": 4, "keywords": ["Infantry"], "groups": groups},
                **{"effects": [theirs] if theirs else [], **dict(target)},
            },
            "situation": situation,
        },
        exact=True,
    )


def mean(answer, field):
    return F(answer[field]["mean"])


def pmf(answer, field):
    return [F(p) for p in answer[field]["pmf"]]


def table(**cases):
    """Cases as name=(fields, the value under 11e, the value under 10e if it differs)."""
    return pytest.mark.parametrize(
        ("ruleset", "fields", "expected"),
        [
            pytest.param(ruleset, fields, value, id=f"{name}-{ruleset}")
            for name, (fields, *values) in cases.items()
            for ruleset, value in zip(EDITIONS, (values[0], values[-1]), strict=True)
        ],
    )


def keyword(*keywords, **fields):
    return {"keywords": list(keywords), **fields}


FOURTEEN = {"count": 14, "wounds": 1}
TANK = {"keywords": ["Vehicle"]}


@table(
    random=({"attacks": "2D6+1", "count": 3}, 24),
    blast=(keyword("Blast", count=3, group=FOURTEEN), 9),
    blast_x=(keyword("Blast 2", group=FOURTEEN), 5, 3),
    blast_counts_the_living=(keyword("Blast", group=FOURTEEN | {"wounds_lost": 5}), 2),
    blast_into_combat=(keyword("Blast", target_engaged=True, target=TANK), 0),
    cleave=(keyword("Cleave 2", melee=True, group=FOURTEEN), 5, 1),
    cleave_split=(keyword("Cleave 2", melee=True, split_attacks=True, group=FOURTEEN), 1),
    rapid_fire_far=(keyword("Rapid Fire 2", count=2), 2),
    rapid_fire_near=(keyword("Rapid Fire D3", count=2, half_range=True), 6),
    rapid_fire_at_half=(keyword("Rapid Fire 2", range=24, distance=12), 3),
    rapid_fire_past_half=(keyword("Rapid Fire 2", range=24, distance=12.1), 1),
    at_full_range=({"range": 24, "distance": 24}, 1),
    out_of_range=({"range": 24, "distance": 25}, 0),
    one_shot=(keyword("One Shot"), 1),
    one_shot_spent=(keyword("One Shot", one_shot_spent=True), 0),
    hunter=(keyword("Hunter-MONSTER/VEHICLE", target=TANK), 1),
    hunter_without_prey=(keyword("Hunter-MONSTER/VEHICLE"), 0),
    rifle_while_engaged=({"engaged": True}, 0),
    pistol_while_engaged=(keyword("Pistol", engaged=True), 1),
    close_quarters_while_engaged=(keyword("Close-quarters", engaged=True), 1),
    more_attacks=({"count": 5, "mine": {"attacks_modifier": 1}}, 10),
    never_below_one=({"count": 5, "theirs": {"attacks_modifier": -2}}, 5),
    extra_attacks=(keyword("Extra Attacks", melee=True, mine={"attacks_modifier": 1}), 2, 1),
    reroll_ones=({"attacks": "D6", "reroll_attacks": "ones"}, (20 + F(7, 2)) / 6),
    reroll_low=({"attacks": "D6", "reroll_attacks": "low"}, (15 + 3 * F(7, 2)) / 6),
)
def test_attacks(ruleset, fields, expected):
    assert mean(fight(ruleset, **fields), "attacks") == expected


STEALTH = {"stealth": True}
INDIRECT = keyword("Indirect Fire", indirect=True)


@table(
    plain=({}, 4),
    a_one_misses=({"skill": 2, "hit_modifier": 1}, 5),
    a_six_hits=({"skill": 6, "hit_modifier": -1}, 1),
    modifiers_are_capped=({"hit_modifier": -3}, 3),
    modifiers_are_summed_first=({"hit_modifier": 2, "theirs": {"hit_modifier": -1}}, 5),
    skill_escapes_the_cap=({"hit_modifier": -1, "skill_modifier": -2}, 1),
    best_skill=({"skill": 2, "skill_modifier": 1, "hit_modifier": -1}, 4),
    worst_skill=({"skill": 6, "skill_modifier": -1, "hit_modifier": 1}, 2, 1),
    criticals_hit=({"skill": 6, "critical_hit": 4}, 3),
    cover=({"cover": True}, 3, 4),
    cover_in_melee=({"cover": True, "melee": True}, 4),
    stealth=({"target": STEALTH}, 3),
    stealth_and_cover=({"target": STEALTH, "cover": True}, 3),
    stealth_and_a_penalty=({"target": STEALTH, "hit_modifier": -1}, 2, 3),
    stealth_in_melee=({"target": STEALTH, "melee": True}, 4),
    ignores_cover=(keyword("Ignores Cover", cover=True, target=STEALTH), 4, 3),
    psychic=(keyword("Psychic", cover=True, hit_modifier=-1), 4, 3),
    psychic_keeps_bonuses=(keyword("Psychic", hit_modifier=1, theirs={"hit_modifier": -1}), 5, 4),
    heavy=(keyword("Heavy", stationary=True), 5),
    heavy_on_the_move=(keyword("Heavy"), 4),
    plunging_fire=({"plunging_fire": True}, 5, 4),
    plunging_at_aircraft=({"plunging_fire": True, "target": {"keywords": ["Aircraft"]}}, 4),
    overwatch=({"overwatch": True, "critical_hit": 5, "hit_modifier": 1}, 1),
    overwatch_rerolls=({"overwatch": True, "reroll_hits": "failed"}, 1, F(11, 6)),
    overwatch_torrent=(keyword("Torrent", overwatch=True), 6),
    torrent_has_no_criticals=(keyword("Torrent", "Sustained Hits 3", cover=True), 6),
    indirect=(INDIRECT, 1, 3),
    indirect_spotted=(INDIRECT | {"skill": 2, "stationary": True, "spotted": True}, 3),
    indirect_needs_skill=(INDIRECT | {"skill": 4, "stationary": True, "spotted": True}, 2),
    indirect_rerolls=(INDIRECT | {"reroll_hits": "failed"}, 1, F(9, 2)),
    indirect_beats_criticals=(INDIRECT | {"critical_hit": 2}, 1, 3),
    indirect_psychic=(INDIRECT | keyword("Indirect Fire", "Psychic"), 1, 3),
    indirect_unused=(keyword("Indirect Fire"), 4),
    tank_in_combat=({"engaged": True, "attacker": TANK}, 3),
    tank_pistol_in_combat=(keyword("Pistol", engaged=True, attacker=TANK), 4),
    pistol_at_an_engaged_tank=(keyword("Pistol", target_engaged=True, target=TANK), 3, 4),
    damaged=({"damaged": True}, 3),
    damaged_bracket=(
        {"attacker": {"groups": [{"wounds": 12, "save": 3, "damaged_at": 4, "wounds_lost": 8}]}},
        3,
    ),
    above_the_bracket=(
        {"attacker": {"groups": [{"wounds": 12, "save": 3, "damaged_at": 4, "wounds_lost": 7}]}},
        4,
    ),
    sustained=(keyword("Sustained Hits 2"), 6),
    sustained_dice=(keyword("Sustained Hits D3", critical_hit=5), 8),
    duplicates_do_not_add=(keyword("Sustained Hits 1", "Sustained Hits 2"), 6),
    condition_met=(keyword("Sustained Hits 1: INFANTRY/BEASTS"), 5),
    condition_unmet=(keyword("Sustained Hits 2: VEHICLE", "Sustained Hits 1"), 5),
    condition_negated=(keyword("Sustained Hits 1: non-MONSTER/VEHICLE", target=TANK), 4),
    conversion=(keyword("Conversion", "Sustained Hits 1", distance=13), 7),
    conversion_too_near=(keyword("Conversion 18", "Sustained Hits 1", distance=18), 5),
    conversion_must_hit=(keyword("Conversion", "Sustained Hits 1", distance=13, skill=5), 4),
    reroll_ones=({"reroll_hits": "ones"}, 4 + F(4, 6)),
    reroll_failed=({"reroll_hits": "failed", "hit_modifier": -1}, 3 + 3 * F(1, 2)),
    fishing=(keyword("Sustained Hits 2", reroll_hits="non-critical"), 3 + 5),
    one_reroll=({"attacks": 2, "single_rerolls": "hit"}, 8 + F(5, 9) * 4),
    never_twice=({"single_rerolls": "hit", "reroll_hits": "failed"}, 4 + 2 * F(4, 6)),
    only_the_two_is_fresh=({"single_rerolls": "hit", "reroll_hits": "ones"}, 4 + 2 * F(4, 6)),
)
def test_hits_from_six_attacks(ruleset, fields, expected):
    assert 6 * mean(fight(ruleset, **fields), "hits") == expected


BULWARK = {"when": "strength > toughness", "wound_modifier": -1}


@table(
    double=({"strength": 8}, 5),
    greater=({"strength": 7}, 4),
    equal=({}, 3),
    less=({"strength": 3}, 2),
    half=({"strength": 2}, 1),
    odd_toughness=({"strength": 3, "target": {"toughness": 5}}, 2),
    a_one_fails=({"strength": 8, "wound_modifier": 1}, 5),
    a_six_wounds=({"strength": 1, "wound_modifier": -1}, 1),
    capped=({"wound_modifier": 2}, 4),
    random_strength=({"strength": "D6"}, F(1 + 1 + 2 + 3 + 4 + 4, 6)),
    lance=(keyword("Torrent", "Lance", charged=True), 4),
    lance_without_a_charge=(keyword("Torrent", "Lance"), 3),
    anti=(keyword("Torrent", "Anti-Infantry 2+", wound_modifier=-1), 5),
    anti_another=(keyword("Torrent", "Anti-Vehicle 2+"), 3),
    anti_non=(keyword("Torrent", "Anti-non-Vehicle 3+"), 4),
    best_anti=(keyword("Torrent", "Anti-Fly 2+", "Anti-Infantry 3+", "Anti-Infantry 5+"), 4),
    critical_wound=({"strength": 1, "critical_wound": 5}, 2),
    twin_linked=(keyword("Torrent", "Twin-linked"), F(9, 2)),
    twin_linked_and_ones=(keyword("Torrent", "Twin-linked", reroll_wounds="ones"), F(9, 2)),
    reroll_ones=({"reroll_wounds": "ones"}, F(7, 2)),
    one_reroll=({"attacks": 2, "single_rerolls": "wound"}, 6 + F(3, 4) * 3),
    more_strength=({"mine": {"strength_modifier": 1}}, 4),
    less_toughness=({"strength": 6, "mine": {"toughness_modifier": -1}}, 5),
    bulwark=({"strength": 5, "theirs": BULWARK}, 3),
    bulwark_at_equal=({"theirs": BULWARK}, 3),
    bulwark_after_changes=({"mine": {"strength_modifier": 4}, "theirs": BULWARK}, 4),
    highest_bodyguard=(
        {
            "target": {
                "groups": [{"wounds": 1, "save": 4}, {"wounds": 1, "save": 4, "toughness": 5}]
            }
        },
        2,
    ),
    not_the_leaders=(
        {"target": {"groups": [{"wounds": 1, "save": 4}, LEADER | {"toughness": 9}]}},
        3,
    ),
    leaders_keyword=(
        keyword("Torrent", "Anti-Psyker 2+")
        | {"target": {"groups": [{"wounds": 1, "save": 4}, LEADER | {"keywords": ["Psyker"]}]}},
        5,
    ),
    lethal=(keyword("Lethal Hits"), 1 + F(3, 2)),
    lethal_declined=(keyword("Lethal Hits", use_lethal_hits=False), 2, 1 + F(3, 2)),
    lethal_and_sustained=(keyword("Lethal Hits", "Sustained Hits 1"), 1 + F(4, 2)),
)
def test_wounds_from_six_attacks(ruleset, fields, expected):
    assert 6 * mean(fight(ruleset, **keyword("Torrent") | fields), "wounds") == expected


# Of 36 attacks, 18 wound: 6 of them critically.
@table(
    plain=({}, 9),
    ap=({"ap": -2}, 15),
    a_six_can_fail=({"ap": -3}, 18),
    a_one_fails=({"group": {"save": 2, "save_modifier": 1}}, 3),
    invulnerable=({"ap": -3, "group": {"invuln": 5}}, 12),
    cover=({"cover": True}, 9, 6),
    cover_denied=({"cover": True, "group": {"save": 3}}, 6),
    cover_denied_to_a_better_save=({"cover": True, "group": {"effects": [{"armour": 3}]}}, 6),
    cover_against_ap=({"cover": True, "ap": -1, "group": {"save": 3}}, 9, 6),
    cover_and_invulnerable=({"cover": True, "ap": -4, "group": {"invuln": 4}}, 9),
    cover_ignored=(keyword("Torrent", "Ignores Cover", cover=True), 9),
    save_bonus_cap=({"group": {"save_modifier": 2}}, 3, 6),
    plunging_fire=({"plunging_fire": True}, 9, 12),
    better_ap=({"mine": {"improve_ap": 1}}, 12),
    ap_stops_at_zero=({"ap": -1, "theirs": {"worsen_ap": 2}}, 9),
    better_save=({"theirs": {"improve_save": 1}}, 6),
    save_stops_at_two=({"ap": -2, "theirs": {"improve_save": 5}}, 9),
    given_armour=({"theirs": {"armour": 2}}, 3),
    reroll_ones=({"theirs": {"reroll_saves": "ones"}}, 18 * F(5, 12)),
    reroll_failed=({"theirs": {"reroll_saves": "failed"}}, 18 * F(1, 4)),
    devastating=(keyword("Torrent", "Devastating Wounds"), 6 + 6),
    devastating_anti=(keyword("Torrent", "Devastating Wounds", "Anti-Infantry 4+"), 18),
    # 24 hits: 6 wound automatically, 3 are critical wounds and 6 ordinary ones.
    lethal_is_not_critical=(keyword("Devastating Wounds", "Lethal Hits"), 3 + 6),
    critical_ap=({"critical_ap": 2}, 6 + 5),
    critical_ap_sums_with_worse_ap=({"critical_ap": 2, "theirs": {"worsen_ap": 1}}, 6 + 4),
    critical_ap_meets_cover=({"critical_ap": 1, "cover": True, "group": {"save": 3}}, 4 + 3, 4 + 2),
)
def test_unsaved_from_36_attacks(ruleset, fields, expected):
    assert 36 * mean(fight(ruleset, **keyword("Torrent") | fields), "unsaved") == expected


MELTA = keyword("Torrent", "Melta 2", half_range=True, damage=4)
HALVE = {"halve_damage": True}


@table(
    melta=(MELTA, 6),
    melta_far=(MELTA | {"half_range": False}, 4),
    example_6_halve=(MELTA | {"theirs": HALVE}, 3, 4),
    example_6_halve_and_less=(MELTA | {"theirs": HALVE | {"damage_reduction": 1}}, 2, 3),
    example_6_set_to_one=(MELTA | {"theirs": {"set_damage": 1}}, 3),
    example_6_set_to_zero=(MELTA | {"theirs": {"set_damage": 0}}, 0, 2),
    first_failed_save=(MELTA | {"theirs": {"negate_first_failed_save": True}}, 0, 2),
    rounds_up=({"damage": 3, "group": HALVE}, 2),
    the_plus_is_halved=({"damage": "D3+1", "group": HALVE}, F(1 + 2 + 2, 3)),
    at_least_one=({"damage": "D3", "group": {"damage_reduction": 1}}, F(1 + 1 + 2, 3)),
    doubled=(MELTA | {"mine": {"multiply_damage": 2}}, 10),
    overkill=({"damage": "D6", "group": {"count": 3, "wounds": 2}}, F(11, 6)),
    wounds_already_lost=({"damage": 3, "group": {"count": 2, "wounds": 3, "wounds_lost": 2}}, 1),
    feel_no_pain=({"damage": 3, "group": {"fnp": 5}}, 2),
    feel_no_pain_before_the_cap=({"damage": 3, "group": {"fnp": 4, "wounds": 1}}, F(7, 8)),
    only_against_mortals=({"group": {"fnp_mortal": 2}}, 1),
    only_against_psychic=({"group": {"fnp_psychic": 2}}, 1),
    psychic=(keyword("Torrent", "Psychic", group={"fnp_psychic": 4, "fnp": 6}), F(1, 2)),
    reroll_ones=({"damage": "D3", "reroll_damage": "ones"}, F(2 + 2 + 3, 3)),
    reroll_low=({"damage": "D6", "reroll_damage": "low"}, F(17, 4)),
    one_reroll=({"damage": "D6", "single_rerolls": "damage"}, F(17, 4)),
    # 11e repeats the lower die if it is a 1; 10e repeats both on a total of 2.
    one_reroll_of_two_dice=({"damage": "2D2", "single_rerolls": "damage"}, F(27, 8), F(13, 4)),
)
def test_damage_of_one_failed_save(ruleset, fields, expected):
    answer = fight(ruleset, **keyword("Torrent") | fields)
    assert mean(answer, "wounds_lost") / mean(answer, "unsaved") == expected


# With these, only a natural 6 wounds, and it is critical.
DEVASTATING = keyword("Torrent", "Devastating Wounds", strength=1, damage=3)


@table(
    plain=({}, 3),
    does_not_spill=({"group": {"count": 5, "wounds": 2}}, 2),
    reducers=({"group": {"damage_reduction": 1}}, 3, 2),
    melta=(keyword("Torrent", "Devastating Wounds", "Melta 2", half_range=True), 5),
    attackers_set_damage=({"mine": {"set_damage": 5}}, 5),
    defenders_set_damage=({"theirs": {"set_damage": 1}}, 3, 1),
    feel_no_pain=({"group": {"fnp_mortal": 3, "fnp": 6}}, 1),
    is_no_failed_save=({"group": {"negate_first_failed_save": True}}, 3),
    mortals_as_well=({"critical_wound_mortals": "D3"}, 5),
    those_spill=({"critical_wound_mortals": 3, "group": {"count": 9, "wounds": 1}}, 4),
)
def test_damage_of_one_devastating_wound(ruleset, fields, expected):
    assert 6 * mean(fight(ruleset, **DEVASTATING | fields), "wounds_lost") == expected


def test_a_ruleset_can_let_reducers_work_on_devastating_wounds():
    ruleset = {"extends": "11e", "devastating_reduced": True}
    assert (
        6 * mean(fight(ruleset, **DEVASTATING, group={"damage_reduction": 1}), "wounds_lost") == 2
    )


@both_editions
def test_six_dice_each_deal_a_mortal_wound(ruleset):
    answer = fight(ruleset, attacks=6, mortal_on=4, group={"count": 9, "wounds": 1, "save": 2})
    assert pmf(answer, "models_slain") == [F(n, 64) for n in (1, 6, 15, 20, 15, 6, 1)]


@both_editions
def test_a_critical_hit_can_deal_mortal_wounds(ruleset):
    answer = fight(ruleset, critical_hit_mortals=2, group={"fnp_mortal": 4})
    assert mean(answer, "wounds_lost") == F(4, 6) / 4 + F(1, 6)


@both_editions
def test_only_the_first_failed_save_is_negated(ruleset):
    answer = fight(ruleset, **keyword("Torrent", attacks=3), group={"negate_first_failed_save": 1})
    assert pmf(answer, "wounds_lost") == [F(27 + 27, 64), F(9, 64), F(1, 64)]


def given_that_all_wound(ruleset, groups, attacks, order="best", **weapon):
    """The answer if every attack wounds: a house table in which even a 1 does."""
    ruleset = {"extends": ruleset, "wound": {"always_fails": 0}, "wound_table": [{"needs": 1}]}
    weapons = [{"attacks": attacks, "strength": 4, "keywords": ["Torrent"]} | weapon]
    target = {"toughness": 4, "groups": groups}
    scenario = {"ruleset": ruleset, "weapons": weapons, "target": target, "order": order}
    return api.attack(scenario, exact=True)


@pytest.mark.parametrize(("ruleset", "hurt"), [("11e", F(2, 27)), ("10e", F(13, 54))])
def test_example_1_sorting(ruleset, hurt):
    answer = given_that_all_wound(ruleset, [{"wounds": 1, "save": 5}, LEADER], 3)
    assert 1 - pmf(answer["groups"][1], "wounds_lost")[0] == hurt


def test_example_2_group_order():
    x = {"name": "x", "count": 2, "wounds": 2, "save": 3}
    y = {"name": "y", "count": 2, "wounds": 2, "save": 4, "invuln": 4}

    def four_of_five_below(needs):
        fails = F(needs - 1, 6)
        return fails**5 + 5 * fails**4 * (1 - fails)

    def wipe(*order):
        return F(given_that_all_wound("11e", [x, y], 5, order, ap=-2, damage=2)["p_wipe"])

    # X first, the fourth-lowest die must fail Y's 4+. Y first, it must only fail X's 5+, provided
    # that two dice are below 4; when fewer are, at least three dice are 4s.
    assert wipe("x", "y") == four_of_five_below(4)
    none_low, one_low = F(1 + 5 * 2, 6**5), 5 * 3 * F(1 + 4 * 2, 6**5)
    assert wipe("y", "x") == four_of_five_below(5) - none_low - one_low


@pytest.mark.parametrize(("ruleset", "fails"), [("11e", 4), ("10e", 4), ("classic", 1)])
def test_example_3_devastating_timing(ruleset, fails):
    groups = [{"name": "guard", "wounds": 2, "save": 5}, LEADER]
    weapon = keyword("Torrent", "Devastating Wounds", damage=2)
    answer = given_that_all_wound(ruleset, groups, 2, ["guard"], **weapon)
    # The leader is hurt by two criticals; by one and a save, which the guard (5+) rolls in the real
    # editions and the leader (2+) in the classic model; or by two failed saves.
    two_saves = F(4, 6) * F(1, 6) if ruleset == "10e" else F(1, 36)
    hurt = F(1, 36) + F(10, 36) * F(fails, 6) + F(25, 36) * two_saves
    assert pmf(answer["groups"][1], "wounds_lost") == [1 - hurt, 0, hurt]


@both_editions
def test_example_4_spill(ruleset):
    groups = [{"count": 3, "wounds": 2, "save": 2, "fnp": 5}]
    weapon = keyword("Torrent", "Devastating Wounds", damage=3, critical_wound=2)
    assert len(given_that_all_wound(ruleset, groups, 2, **weapon)["wounds_lost"]["pmf"]) == 5
    mortals = given_that_all_wound(ruleset, groups, 6, mortal_on=1)
    assert pmf(mortals, "wounds_lost")[5] == 6 * F(2, 3) ** 5 * F(1, 3)


@pytest.mark.parametrize(
    ("ruleset", "more", "rolls"), [("11e", [], 2), ("11e", ["Psychic"], 4), ("10e", [], 3)]
)
def test_example_5_hitting(ruleset, more, rolls):
    weapon = keyword("Sustained Hits 1", "Lethal Hits", *more, attacks=6, hit_modifier=-1)
    assert mean(fight(ruleset, **weapon, cover=True), "wounds") == 1 + F(rolls, 2)


@both_editions
@pytest.mark.parametrize(("use", "lost"), [(True, [0, F(1, 6)]), (False, [F(4, 6), 0])])
def test_precision(ruleset, use, lost):
    weapon = keyword("Torrent", "Precision", use_precision=use)
    answer = given_that_all_wound(ruleset, [{"wounds": 1, "save": 5}, LEADER], 1, **weapon)
    assert [mean(group, "wounds_lost") for group in answer["groups"]] == lost


@both_editions
def test_a_wounded_model_goes_first_and_a_wounded_leader_still_last(ruleset):
    groups = [
        LEADER | {"wounds_lost": 3},
        {"name": "fresh", "wounds": 2, "save": 3},
        {"name": "hurt", "wounds": 2, "save": 7, "wounds_lost": 1},
    ]
    answer = given_that_all_wound(ruleset, groups, 1, ["leader", "fresh", "hurt"])
    assert [group["p_wipe"] for group in answer["groups"]] == ["0", "0", "1"]


def test_allocation_groups_are_formed_by_the_changed_save():
    """Once the wounded model falls, its like must go next, and the better armoured cannot."""
    groups = [
        {"name": "plated", "wounds": 2, "save": 7, "effects": [{"armour": 2}]},
        {"name": "fresh", "wounds": 2, "save": 7},
        {"name": "hurt", "wounds": 2, "save": 7, "wounds_lost": 1},
    ]
    answer = given_that_all_wound("11e", groups, 2, ["plated"])
    assert [mean(group, "wounds_lost") for group in answer["groups"]] == [0, 1, 1]


@both_editions
def test_a_leaders_feel_no_pain_is_its_own(ruleset):
    answer = given_that_all_wound(ruleset, [{"wounds": 1, "save": 7}, LEADER | {"fnp": 2}], 1)
    assert pmf(answer, "models_slain") == [0, 1]


@both_editions
def test_a_redirect_ends_with_the_last_model_that_takes_it(ruleset):
    groups = [
        {"name": "lord", "wounds": 9, "save": 7, "damage_to": "drone"},
        {"name": "drone", "wounds": 2, "save": 2, "damage_reduction": 1},
    ]
    answer = given_that_all_wound(ruleset, groups, 2, ["lord", "drone"], damage=3)
    assert [mean(group, "wounds_lost") for group in answer["groups"]] == [3, 2]


@pytest.mark.parametrize(("ruleset", "second"), [("11e", F(1, 6)), ("10e", F(3, 6))])
def test_toughness_once_the_bodyguard_is_gone(ruleset, second):
    weapons = [{"attacks": 1, "mortal_on": 1}, keyword("Torrent", attacks=1, strength=4)]
    target = {"toughness": 4, "groups": [{"wounds": 1, "save": 4}, LEADER | {"toughness": 8}]}
    answer = api.attack({"ruleset": ruleset, "weapons": weapons, "target": target}, exact=True)
    assert mean(answer["batches"][1], "wounds") == second


@pytest.mark.parametrize(("ruleset", "batches"), [("11e", [5, 2]), ("10e", [1, 2, 4])])
def test_identical_attacks_merge_where_the_first_is_listed(ruleset, batches):
    rifle = {"attacks": 1, "skill": 3, "strength": 4}
    weapons = [rifle, rifle | {"attacks": 2, "ap": -1}, rifle | keyword("Precision", attacks=4)]
    target = {"toughness": 4, "groups": [{"wounds": 9, "save": 4}]}
    answer = api.attack({"ruleset": ruleset, "weapons": weapons, "target": target}, exact=True)
    assert [mean(batch, "attacks") for batch in answer["batches"]] == batches


def test_tenth_edition_has_no_pools():
    """Critical wounds are saved as they come, whichever pool the attacker would put first."""
    groups = [{"name": "a", "wounds": 1, "save": 7}, {"name": "b", "wounds": 1, "save": 2}]
    for pool in ("first", "last"):
        answer = given_that_all_wound("10e", groups, 2, ["a"], critical_ap=5, critical_pool=pool)
        assert F(answer["p_wipe"]) == F(1, 6) + F(5, 6) * F(1, 6)


@pytest.mark.parametrize(("pool", "last_is_critical"), [("first", F(1, 36)), ("last", F(11, 36))])
def test_the_attacker_orders_eleventh_edition_pools(pool, last_is_critical):
    groups = [{"name": "a", "wounds": 1, "save": 7}, {"name": "b", "wounds": 1, "save": 2}]
    groups[1]["character"] = True
    answer = given_that_all_wound("11e", groups, 2, critical_ap=5, critical_pool=pool)
    split_and_ordinary_last = F(10, 36) * F(1, 6) * (pool == "first")
    assert F(answer["p_wipe"]) == last_is_critical + split_and_ordinary_last + F(25, 36) / 36


def test_a_batch_rolled_together_under_tenth_edition_says_so():
    groups = [{"wounds": 1, "save": 5}, {"wounds": 2, "save": 3}]
    answer = fight("10e", attacks=2, single_rerolls="hit", target={"groups": groups})
    assert any("rolled together" in note for note in answer["notes"])


SQUAD = {"groups": [{"count": 5, "wounds": 2, "save": 3}]}


@table(
    infantry=(
        {"attacker": SQUAD},
        [F(4, 9), F(4, 9), F(1, 9)],
        [F(25, 36), 0, F(10, 36), 0, F(1, 36)],
    ),
    vehicle=(
        {"attacker": TANK | {"groups": [{"wounds": 10, "save": 3}]}},
        [F(4, 9), 0, 0, F(4, 9), 0, 0, F(1, 9)],
        [F(25, 36), 0, 0, F(10, 36), 0, 0, F(1, 36)],
    ),
    feel_no_pain=(
        {"count": 1, "attacker": {"fnp_mortal": 4, "groups": [{"wounds": 1, "save": 3}]}},
        [F(5, 6), F(1, 6)],
        [F(41, 48), F(7, 48)],
    ),
    feel_no_pain_as_an_effect=(
        {"count": 1, "attacker": {"groups": [{"wounds": 1, "save": 3, "effects": [{"fnp": 4}]}]}},
        [F(5, 6), F(1, 6)],
        [F(41, 48), F(7, 48)],
    ),
    only_the_bearer_in_tenth=(
        {
            "count": 1,
            "bearer": "leader",
            "attacker": {"groups": [{"wounds": 1, "save": 3}, LEADER]},
        },
        [F(2, 3), F(1, 3)],
        [F(5, 6), 0, 0, F(1, 6)],
    ),
)
def test_hazardous(ruleset, fields, expected):
    answer = fight(ruleset, **keyword("Hazardous", count=2) | fields)
    assert pmf(answer["hazardous"], "wounds_lost") == expected


@both_editions
def test_a_weapon_that_cannot_fire_is_no_hazard(ruleset):
    answer = fight(ruleset, **keyword("Hazardous", range=12, distance=13))
    assert answer["hazardous"] is None
    assert "out of range" in answer["ignored"][0]


@both_editions
def test_points_for_each_hundred_spent(ruleset):
    answer = fight(ruleset, group={"count": 5, "wounds": 1, "points": 18}, attacker={"points": 60})
    assert answer["points"] == {"destroyed": "3", "spent": "60", "per_100": "5"}


def test_a_rule_that_an_edition_lacks_is_reported():
    assert "Cleave" in fight("10e", **keyword("Cleave 1", melee=True))["ignored"][0]
    assert "Blast 2" in fight("10e", **keyword("Blast 2"))["ignored"][0]


@both_editions
def test_an_unknown_keyword_is_an_error(ruleset):
    with pytest.raises(InputError, match=r"weapons\[0\].keywords.*Lethal Hits"):
        fight(ruleset, **keyword("Leethal Hits"))
