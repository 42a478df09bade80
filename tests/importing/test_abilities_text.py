"""Invented rules in the game's idiom. The expected effects are model-labelled."""

import pytest

from oddsmith.datasheets.abilities.reader import Interpreter
from oddsmith.datasheets.abilities.vocabulary import Vocabulary

WORDS = ("Infantry", "Monster", "Vehicle", "Ashen Host", "Seer")
MAKES = "Each time this model makes an attack"
LEADS = "While this model is leading a unit,"


def read(text):
    return Interpreter(Vocabulary(WORDS)).read("Knack", text)


def attack(scope="model", **more):
    return {"side": "attack"} | ({"scope": scope} if scope != "unit" else {}) | more


def defence(scope="model", **more):
    return attack(scope, **more) | {"side": "defence"}


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (f"{MAKES}, re‑roll a Wound roll of 1.", attack(effect={"reroll_wounds": "ones"})),
        (
            f"{MAKES} that targets a <b>MONSTER</b> or ^^Vehicle^^ unit, add 2 to the Wound roll.",
            attack(effect={"wound_modifier": 2, "when": ["target: MONSTER/VEHICLE"]}),
        ),
        (
            f"{MAKES} that targets a unit (excluding Vehicles), you can re-roll the Hit roll.",
            attack(effect={"reroll_hits": "failed", "when": ["not target: VEHICLES"]}),
        ),
        (
            f"{MAKES}, add 1 to the Hit roll if it made a Charge move this turn.",
            attack(effect={"hit_modifier": 1, "when": ["charged"]}),
        ),
        (
            f"{MAKES} with its ash rifle, that attack has the [LANCE] ability.",
            attack(effect={"keywords": ["LANCE"]}, weapon="ash rifle"),
        ),
        (
            f"{LEADS} melee weapons equipped by models in that unit have the [MELTA 1] ability.",
            attack("unit", effect={"keywords": ["MELTA 1"], "when": ["melee"]}, needs="leading"),
        ),
        (
            "This unit’s ranged attacks have +1 **S** and +2 **AP**.",
            attack("unit", effect={"strength_modifier": 1, "improve_ap": 2, "when": ["ranged"]}),
        ),
        (
            "Each time an attack is allocated to this model, subtract 2 from the Damage "
            "characteristic of that attack.",
            defence(effect={"damage_reduction": 2}),
        ),
        (
            "The bearer has the Feel No Pain 2+ ability against mortal wounds.",
            defence(effect={"fnp_mortal": 2}),
        ),
        (
            'While a friendly Ashen Host Infantry unit is within 7" of this model, models in that '
            "unit have a 3+ invulnerable save.",
            defence("friends", effect={"invuln": 3}, only=["ASHEN HOST", "INFANTRY"]),
        ),
        (
            f"{MAKES}, improve the Ballistic Skill characteristic of that attack by 1.",
            attack(effect={"skill_modifier": 1, "when": ["ranged"]}),
        ),
        ("The bearer has a Wounds characteristic of 9.", defence(set_wounds=9)),
    ],
)
def test_what_always_holds_is_on(text, rule):
    ability = read(text)
    assert [each.to_data() for each in ability.rules] == [rule]
    assert not ability.not_modelled


@pytest.mark.parametrize(
    ("text", "side", "condition"),
    [
        (f"{MAKES} that targets the tallest unit, add 1 to the Hit roll.", "attack", "tallest"),
        (f"{MAKES}, if it is raining, add 1 to the Hit roll.", "attack", "raining"),
        (f"{MAKES}, add 1 to the Hit roll if it is raining.", "attack", "raining"),
        (f"Once per battle, it can howl. {MAKES}, add 1 to the Hit roll.", "attack", "howl"),
    ],
)
def test_what_depends_on_the_table_is_a_switch(text, side, condition):
    [rule] = read(text).rules
    assert rule.side == side
    assert condition in rule.condition


@pytest.mark.parametrize(
    "text",
    [
        f"{MAKES}, add 1 to the Hit roll for each of its hats.",
        f"{MAKES}, add 1 to the Hit roll or add 1 to the Wound roll.",
        f"{MAKES}, add 1 to the Hit roll and add 1 to the Wound roll if it is raining.",
        f"{MAKES}, that attack has the [ZESTY] ability.",
        f"{MAKES}, if it is made with a wet weapon, add 1 to the Hit roll.",
        f"{MAKES}, add 1 to the Armour Penetration characteristic of that attack.",
        f"Roll one D6: on a 5+, it wakes. {MAKES}, add 1 to the Hit roll.",
        "Each time that unit makes an attack, add 1 to the Hit roll.",
        "Whoever it glares at suffers 3 mortal wounds.",
    ],
)
def test_anything_unsure_is_not_modelled(text):
    ability = read(text)
    assert not ability.rules
    assert ability.not_modelled


def test_a_rule_that_leaves_the_odds_alone():
    ability = read("This unit can wade through swamps.")
    assert (ability.rules, ability.not_modelled) == ((), "")


def test_a_choice_gives_a_switch_for_each_branch():
    text = "Select one of the following for this unit’s weapons:<ul><li>[LANCE]</li><li>[HEAVY]"
    assert [(r.option, r.effect.keywords) for r in read(text).rules] == [
        ("Lance", ("LANCE",)),
        ("Heavy", ("HEAVY",)),
    ]


def test_a_choice_may_be_set_out_under_headings():
    text = "Select one of the Moods.<br>GRIM MOOD<br>This unit has Stealth.<br>GLAD MOOD<br>"
    rules = read(f"{text}{MAKES}, add 1 to the Hit roll.").rules
    assert [(r.option, r.side) for r in rules] == [
        ("Grim Mood", "defence"),
        ("Glad Mood", "attack"),
    ]


def test_separate_conditions_never_share_a_switch():
    text = f"{MAKES}, if it is wet, add 1 to the Hit roll. "
    text += f"{MAKES}, if it is dark, add 1 to the Wound roll."
    assert [rule.option for rule in read(text).rules] == ["+1 to hit", "+1 to wound"]


def test_instead_does_not_add_two_bonuses():
    ability = read(f"{MAKES}, add 1 to the Hit roll. If it is dark, add 2 to the Hit roll instead.")
    weaker, stronger = ability.rules
    assert (weaker.effect.hit_modifier, stronger.effect.hit_modifier) == (1, 2)
    assert weaker.unless == stronger.condition == "it is dark"
