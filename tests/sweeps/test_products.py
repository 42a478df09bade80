"""The products against the single-attack engine, pair by pair."""

import random
from functools import cache
from itertools import chain, product

import pytest

from oddsmith import api
from oddsmith.warhammer import Unit, Weapon, load_ruleset
from oddsmith.warhammer.bulk.products import Products
from oddsmith.warhammer.bulk.setting import Setting
from oddsmith.warhammer.decisions.buffs import buffs
from oddsmith.warhammer.rules.effects import CHANGES
from tests.sweeps.armoury import KEYWORDS, UNITS, figures, group, unit, weapon

WEAPONS = [weapon(number) for number in range(26)] + [
    {"attacks": 6, "mortal_on": 4},
    {"attacks": 3, "mortal_on": 3, "damage": "D3", "mortal_spills": False},
    {"attacks": 2, "mortal_on": 2, "damage": "D3", "mortal_tiers": [[6, "D3+3"]]},
    {"attacks": 1, "mortal_on": 4, "mortal_per_model": True, "mortal_most": 3},
    {"attacks": 4, "skill": 3, "strength": 5, "critical_ap": 2, "critical_pool": "best"},
    {"attacks": 4, "skill": 3, "strength": 5, "critical_wound_mortals": 1},
    weapon(9) | {"use_lethal_hits": "best", "keywords": ["Lethal Hits", "Devastating Wounds"]},
    weapon(7) | {"reroll_hits": "best", "reroll_wounds": "best"},
]
BUSY = dict.fromkeys(("cover", "half_range", "stationary", "charged", "indirect"), True)
WARD = {"name": "ward", "after": "wound", "needs": 5, "rolled_by": "defender", "when": "ap < -1"}
REND = {"name": "rend", "after": "hit", "needs": 2, "critical_skips": "save", "when": "melee"}
LAST = {"name": "last", "after": "save", "needs": 6, "rolled_by": "defender", "when": "save < 4"}
SETTINGS = {
    "plain": {},
    "busy": {"situation": BUSY},
    "far": {"situation": {"distance": 13, "plunging_fire": True, "one_shot_spent": True}},
    "engaged": {"situation": {"engaged": True}, "goal": "survive"},
    "heuristic": {"order": "worst-save-first", "copies": 3},
    "10e": {"ruleset": "10e", "situation": BUSY},
    "classic": {"ruleset": "classic", "goal": "wounds"},
    "sequential": {"ruleset": "classic-sequential"},
    "stages": {"ruleset": {"stages": [WARD, REND, LAST]}},
    "spills": {"ruleset": {"damage_spills": True, "devastating_spills": True}},
}


def compare(fields, weapons, units, sample=None):
    """Check each pair's figures against the engine's, and return those."""
    fields, answers = {"ruleset": "11e"} | fields, []
    found = Products(Setting.read(fields), [*map(Unit.read, units)]).outcomes(
        [*map(Weapon.read, weapons)]
    )
    pairs = list(product(range(len(weapons)), range(len(units))))
    for w, u in random.Random(1).sample(pairs, sample) if sample else pairs:
        effects = [*units[u].get("effects", ()), *fields.get("defence", ())]
        scenario = {k: v for k, v in fields.items() if k not in ("attack", "defence", "copies")} | {
            "weapons": [weapons[w] | {"count": fields.get("copies", 1)}],
            "attacker": {"effects": fields.get("attack", ())},
            "target": units[u] | {"effects": effects},
        }
        expected = figures(api.attack(scenario))
        assert [each[w, u] for each in found[:4]] == pytest.approx(expected, abs=1e-9), scenario
        answers.append(expected)
    return answers


def test_the_armoury_has_every_keyword():
    ruleset = load_ruleset()
    assert {ruleset.keyword(k).name for each in KEYWORDS for k in each} == set(ruleset.keywords)


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.slow
def test_a_sample_of_pairs_equals_the_engine(name):
    compare(SETTINGS[name], WEAPONS, UNITS, 20)


@pytest.mark.slow
@pytest.mark.parametrize("name", SETTINGS)
def test_every_pair_equals_the_engine(name):
    compare(SETTINGS[name], WEAPONS, UNITS)


@cache
def unbuffed():
    return [*chain(*compare({}, WEAPONS[:26], UNITS, 50))]


@pytest.mark.slow
@pytest.mark.parametrize(("side", "name"), [(s, n) for s, own in buffs().items() for n in own])
def test_each_buff_equals_the_engine(side, name):
    carrier = "defence" if side == "defender" else "attack"
    buffed = compare({carrier: [buffs()[side][name]]}, WEAPONS[:26], UNITS, 50)
    assert [*chain(*buffed)] != pytest.approx(unbuffed())


def some_value(field):
    special = {"keywords": ["Lethal Hits"], "single_rerolls": ["hit", "wound", "damage"]}
    special |= {"lowest_hit": 5, "set_attacks": 5, "ignore_penalties": ["wound"]}
    default = CHANGES[field]
    return special.get(field) or (True if default is False else "ones" if default == "none" else 2)


# What the attacker must have, for these effects to make any difference.
BACKGROUND = {
    "fnp_mortal": {"critical_hit_mortals": 1},
    "fnp_psychic": {"psychic": True},
    "attacks_locked": {"attacks_modifier": 2},
    "ignores_cover": {"cover": True},
    "ignore_hit_penalties": {"hit_modifier": -1},
    "ignore_penalties": {"wound_modifier": -1},
    "no_hit_rerolls": {"reroll_hits": "failed"},
    "critical_if_wound": {"devastating_wounds": True},
}


# Hazardous harms only the attacker, of whom a sweep says nothing.
@pytest.mark.parametrize("field", [field for field in CHANGES if field != "hazardous"])
def test_a_class_never_hides_an_effect(field):
    """Twins that differ in one effect alone, carried by the weapon or by the unit."""
    effect = {field: some_value(field)}
    arm = weapon(0) | {"attacks": "D3", "damage": "D3", "keywords": ["Sustained Hits 1"], "ap": -1}
    troops = unit(4, "Infantry", group(5, 2, 4, fnp_psychic=4))
    if field == "precision":
        troops["groups"].append(group(1, 1, 6, character=True))
    neither, on_unit, on_weapon, _ = compare(
        {"attack": [BACKGROUND.get(field, {})], "situation": {"overwatch": "overwatch" in field}},
        [arm, arm | {"effects": [effect]}],
        [troops, troops | {"effects": [effect]}],
    )
    assert on_unit != pytest.approx(neither)
    assert on_weapon != pytest.approx(neither)


def test_every_form_of_mortal_wounds_equals_the_engine():
    compare({}, [each for each in WEAPONS if "mortal_on" in each], UNITS)


@pytest.mark.parametrize("when", ["target_below_strength", "target_below_half"])
@pytest.mark.parametrize("situation", [{}, {"target_below_half": True}])
def test_a_class_never_hides_a_unit_s_losses(when, situation):
    units = [unit(4, "Infantry", group(1, 9, 4, wounds_lost=lost)) for lost in (0, 1, 5)]
    fields = {"attack": [{"when": when, "hit_modifier": 1}], "situation": situation}
    answers = compare(fields, [{"attacks": 2, "skill": 4, "strength": 4}], units)
    assert (answers[0] == pytest.approx(answers[2])) == bool(situation)


@pytest.mark.parametrize(
    "when",
    [
        *("melee", "psychic", "stealth", "cover", "models > 4", "named: Arm 1", "weapon: Heavy"),
        *("target: FLY", "strength > 4", "toughness > 4", "ap < -1", "damage > 1", "save < 4"),
    ],
)
def test_a_class_never_hides_what_a_condition_reads(when):
    changes = {"fnp": 4} if "save" in when else {"fnp": 4, "attacks_modifier": 1, "hit_modifier": 1}
    plain = {"name": "Arm 0", "attacks": 2, "skill": 4, "strength": 4, "ap": -1}
    arms = [
        {},
        {"melee": True},
        {"name": "Arm 1"},
        {"keywords": "Psychic"},
        {"keywords": "Heavy"},
        {"keywords": "Ignores Cover"},
        {"strength": 5},
        {"ap": -2},
        {"damage": 2},
        {"effects": [{"improve_ap": 1, "strength_modifier": 1, "damage_modifier": 1}]},
    ]
    troops = unit(4, "Infantry", group(3, 2, 4))
    units = [
        {},
        {"stealth": True},
        {"keywords": "Fly", "toughness": 5},
        {"groups": [group(5, 2, 3)]},
        {"effects": [{"toughness_modifier": 1, "improve_save": 1}]},
    ]
    arms, units = [plain | each for each in arms], [troops | each for each in units]
    found = compare({"defence": [{"when": when, **changes}]}, arms, units)
    plainly = (figures(api.attack({"weapons": [w], "target": u})) for w, u in product(arms, units))
    # The condition holds for some of the pairs, and not for others.
    assert {a == pytest.approx(b) for a, b in zip(found, plainly, strict=True)} == {True, False}


def test_a_closed_form():
    # Each of 6 shots kills with chance 2/3 x 1/2 x 1/2, and there are models to spare.
    rifle = Weapon(attacks=6, skill=3, strength=4)
    found = Products(Setting(ruleset="11e"), [Unit.read(unit(4, [], group(6, 1, 4)))]).outcomes(
        [rifle]
    )
    assert [each.item() for each in found] == pytest.approx([1, (5 / 6) ** 0.5, 1, 6.0**-6, 0])


def test_the_sd_of_an_all_but_certain_wipe():
    flamer = {"attacks": 10, "strength": 9, "ap": -4, "keywords": "Torrent"}
    compare({"copies": 3}, [flamer, flamer | {"attacks": 12}], [unit(3, [], group(7, 1, 6))])


@pytest.mark.parametrize("ruleset", ["11e", "10e", "classic"])
def test_the_group_that_saves_best_leads(ruleset):
    mixed = Unit.read(unit(4, [], group(5, 1, 7, invuln=4), group(5, 1, 2)))
    arms = [Weapon(attacks=3, skill=3, strength=4, ap=ap) for ap in (0, -4)]
    for order, leaders in (("best", [1, 0]), ("worst-save-first", [0, 1]), ("listed", [0, 0])):
        found = Products(Setting(ruleset=ruleset, order=order), [mixed]).outcomes(arms)
        assert found.leader[:, 0].tolist() == leaders


def test_the_leader_is_the_one_chosen_most_often():
    # One wound cannot slay the frail giant, so he leads; a few would, so the guards' 2+ does.
    mixed = Unit.read(unit(4, [], group(9, 1, 2), group(1, 2, 7)))
    arms = [Weapon(attacks=n, strength=8, keywords="Torrent") for n in (1, 4)]
    assert Products(Setting(ruleset="11e"), [mixed]).outcomes(arms).leader[:, 0].tolist() == [1, 0]
