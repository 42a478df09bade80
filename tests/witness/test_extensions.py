"""Rules written in Python: each has a value worked out by hand, and the simulator agrees."""

from fractions import Fraction

import pytest

from oddsmith.errors import InputError
from oddsmith.warhammer import Effect, Scenario, Stage, attack, load_ruleset
from tests.witness import scenarios
from tests.witness.checks import assert_engine_agrees, assert_same_dice_agree

F = Fraction


def is_marked(matchup):
    return matchup.target.extra.get("marked", True)


def steeper_table(strength, toughness):
    return None if strength + 3 <= toughness else min(max(4 + toughness - strength, 2), 6)


def all_or_nothing(save, invuln, ap, matchup):
    return save if -ap < 8 - save else invuln


def lightest_first(groups, weapon):
    return sorted(groups, key=lambda group: group.wounds, reverse=weapon.ap < -1)


def ward(matchup):
    return 5 if matchup.group.save > 2 else None


CHANGES = {
    "flat modifier": {"effects": {"Ours": Effect(hit_modifier=1)}},
    "stacked modifiers": {
        "hit": {"modifier_cap": None},
        "effects": {"One": Effect(hit_modifier=-1), "Two": Effect(hit_modifier=-1)},
    },
    "predicate": {"effects": {"Ours": Effect(when=is_marked, wound_modifier=1)}},
    "group's predicate": {"effects": {"Ours": Effect(when=lambda m: m.group.wounds > 1, fnp=4)}},
    "re-roll policy": {
        "effects": {"Ours": Effect(when=lambda m: m.toughness > 3, reroll_hits="failed")}
    },
    "wound table": {"wound_table": steeper_table},
    "effective save": {"effective_save": all_or_nothing},
    "stage before": {
        "stages": [
            Stage(name="seek", after="hit", needs=lambda m: m.toughness - 1, critical_adds=1)
        ]
    },
    "stage that skips": {
        "stages": [Stage(name="seek", after="wound", needs=lambda m: 2, critical_skips="save")]
    },
    "stage after": {"stages": [Stage(name="ward", after="save", needs=ward, rolled_by="defender")]},
}
# One attack, 4+ to hit, Strength 5 into Toughness 4, AP -1 into a 3+ save: 1/2 * 2/3 * 1/2.
BY_HAND = {
    "flat modifier": F(2, 3) * F(2, 3) * F(1, 2),
    "stacked modifiers": F(1, 6) * F(2, 3) * F(1, 2),
    "predicate": F(1, 2) * F(5, 6) * F(1, 2),
    "group's predicate": F(1, 6) * F(1, 2),
    "re-roll policy": F(3, 4) * F(2, 3) * F(1, 2),
    "wound table": F(1, 2) * F(2, 3) * F(1, 2),
    "effective save": F(1, 2) * F(2, 3) * F(1, 3),
    "stage before": F(1, 6) * (F(4, 6) + F(1, 6)),
    "stage that skips": F(1, 3) * (F(4, 6) * F(1, 2) + F(1, 6)),
    "stage after": F(1, 6) * F(2, 3),
}


def one_attack(changes, strength=5):
    weapon = {"attacks": 1, "skill": 4, "strength": strength, "ap": -1}
    target = {"toughness": 4, "groups": [{"wounds": 9, "save": 3}]}
    rules = load_ruleset().extend(**changes)
    return attack(Scenario(ruleset=rules, weapons=[weapon], target=target), exact=True)


@pytest.mark.parametrize("name", CHANGES)
def test_by_hand(name):
    assert one_attack(CHANGES[name]).wounds_lost.mean == BY_HAND[name]


@pytest.mark.parametrize(("strength", "wounds"), [(6, F(5, 6)), (1, 0)])
def test_a_wound_table_function_replaces_the_table(strength, wounds):
    assert one_attack(CHANGES["wound table"], strength).wounds.mean == wounds / F(2)


@pytest.mark.parametrize("ruleset", scenarios.SHIPPED)
@pytest.mark.parametrize("name", [*CHANGES, "order"])
def test_the_simulator_agrees(name, ruleset):
    seed = 4 * [*CHANGES, "order"].index(name) + scenarios.SHIPPED.index(ruleset)
    fields = {"order": lightest_first} if name == "order" else {}
    scenario = scenarios.scenario(seed, ruleset, CHANGES.get(name), **fields)
    assert_same_dice_agree(scenario, seed, trials=5)
    assert_engine_agrees(scenario, seed)


def test_an_order_function_sees_each_weapon():
    groups = [
        {"name": "light", "count": 4, "wounds": 1, "save": 7},
        {"name": "heavy", "wounds": 9, "save": 7},
    ]
    flame = {"attacks": 2, "strength": 8, "keywords": ["Torrent"]}
    scenario = Scenario(
        ruleset={"wounded_first": False},
        order=lightest_first,
        weapons=[flame | {"ap": -2, "damage": 3}, flame],
        target={"toughness": 4, "groups": groups},
    )
    light, heavy = attack(scenario, exact=True).groups
    assert (light.wounds_lost.mean, heavy.wounds_lost.mean) == (F(5, 3), 5)
    assert_engine_agrees(scenario)


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"wound_table": lambda strength, toughness: 0}, "ruleset.wound_table"),
        ({"effective_save": lambda *_: "often"}, "ruleset.effective_save"),
        ({"stages": [Stage(name="seek", after="hit", needs=lambda m: 2.5)]}, "'seek'"),
    ],
)
def test_a_function_that_gives_no_roll_is_named(changes, field):
    with pytest.raises(InputError, match=field):
        one_attack(changes)
