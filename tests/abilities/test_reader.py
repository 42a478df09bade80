"""The book's conventions, as the reader meets them in invented rules. Model-labelled."""

import pytest

from oddsmith.datasheets.abilities.book import read_rule
from oddsmith.datasheets.abilities.reader import Interpreter
from oddsmith.datasheets.abilities.rules import owned_by
from oddsmith.datasheets.abilities.vocabulary import Vocabulary
from oddsmith.datasheets.sources.drafts import Draft

WORDS = Vocabulary(("Fen Host", "Wader", "Barge", "Seer", "Toad", "Ravenwing", "Synapse"))
MAKES = "Each time a model in this unit makes an attack"
HIT = {"hit_modifier": 1}
GUARD = {"side": "defence"}
ANY = "any words"


def read(text, kind="unit"):
    return Interpreter(WORDS, use_book=False).read("Knack", text, kind)


def ploy(effect, when="Fight phase.", target="One WADER unit from your army."):
    return f"WHEN: {when}\nTARGET: {target}\nEFFECT: {effect}"


def meaning(rule):
    """A rule without the words of its switch, and with its tests in any order."""
    words = {name: ANY for name in ("condition", "option", "unless") if getattr(rule, name)}
    return rule.replace(effect=rule.effect.replace(when=sorted(rule.effect.when)), **words)


READ = {
    "unit": {
        "This unit's melee attacks have:\n■ +2 A and S.\n■ [Lance].": [
            {"when": "melee", "attacks_modifier": 2, "strength_modifier": 2, "keywords": "Lance"}
        ],
        "This unit's attacks have:\n■ +3 AP.\n■ Or: +4 D.": [
            {"improve_ap": 3, "option": ANY},
            {"damage_modifier": 4, "option": ANY},
        ],
        "This unit's attacks have:\n■ +3 S.\n■ Or: If this unit is battle-shocked, +5 S.": [
            {"when": "not battle_shocked", "strength_modifier": 3},
            {"when": "battle_shocked", "strength_modifier": 5},
        ],
        "This model's attacks that target a TOAD unit within 7\" can re-roll damage rolls.": [
            {"scope": "model", "when": "target: TOAD, distance <= 7", "reroll_damage": "low"}
        ],
        "Melee attacks allocated to this unit have -2 D.": [
            GUARD | {"when": "melee", "damage_reduction": 2}
        ],
        "While this unit is controlling an objective, this unit has 2+ InSv and +3 T.": [
            GUARD | {"when": "target_on_objective", "invuln": 2, "toughness_modifier": 3}
        ],
        "This unit's reed pike weapons have +2 WS.": [
            {"when": "melee", "weapon": "reed pike", "skill_modifier": 2}
        ],
        "Seer models in this unit have Feel No Pain 2+.": [GUARD | {"models": "SEER", "fnp": 2}],
        f"{MAKES}, unless this unit Advanced this turn, add 1 to the Hit roll.": [
            HIT | {"when": "not advanced"}
        ],
        f"{MAKES}, you can ignore any or all modifiers to the Wound roll and the Hit roll.": [
            {"ignore_penalties": "wound, hit"}
        ],
        "Torrent weapons equipped by this model have an Attacks characteristic of 11.": [
            {"scope": "model", "when": "weapon: Torrent", "set_attacks": 11}
        ],
        "Twice per battle, when a saving throw is failed for this unit, change the Damage "
        "characteristic to 0.": [GUARD | {"negate_first_failed_save": True, "condition": ANY}],
        "When this unit is selected to fight, you can re-roll one Damage roll or one Hit roll.": [
            {"when": "melee", "single_rerolls": roll, "option": ANY} for roll in ("damage", "hit")
        ],
        "You can use this ability. If you do, this unit's attacks have +7 S and [Hazardous].": [
            {"strength_modifier": 7, "keywords": "Hazardous", "condition": ANY}
        ],
        "In your Shooting phase, this unit's attacks have +7 S.": [
            {"when": "ranged, not overwatch", "strength_modifier": 7}
        ],
        "Add 5 to Charge rolls made for this unit, and this unit has Stealth.": [
            GUARD | {"stealth": True}
        ],
        "Select one friendly BARGE unit. That unit's attacks have +1 to hit rolls.": [
            HIT | {"scope": "friends", "only": "BARGE", "condition": ANY}
        ],
        "After this model has shot, select one enemy unit (excluding TOAD units). Until the start "
        "of your next turn, that enemy unit is soaked. While a unit is soaked, that unit's attacks "
        "have -2 S.": [
            GUARD
            | {"scope": "friends", "when": "not attacker: TOAD"}
            | {"strength_modifier": -2, "condition": ANY}
        ],
        "While an enemy unit is within 2\" of this model, that unit's attacks have -2 S.": [
            GUARD | {"when": "distance <= 2", "strength_modifier": -2, "unless": ANY},
            GUARD | {"scope": "friends", "strength_modifier": -2, "condition": ANY},
        ],
        "When this unit ends a Charge move, select one enemy TOAD unit and roll five D6: on a 3-4, "
        "that unit suffers 2 mortal wounds; on a 5+, that unit suffers D6 mortal wounds.": [
            {"when": "melee, target: TOAD", "condition": ANY}
            | {"mortals": {"dice": 5, "on": 3, "wounds": 2, "tiers": [[5, "D6"]]}}
        ],
        'In your Movement phase, select one enemy unit within 7" of this model; that unit suffers '
        "4 mortal wounds.": [
            {"when": "ranged, distance <= 7", "mortals": {"on": 1, "wounds": 4}, "condition": ANY}
        ],
        'In your Command phase, roll one D6 for each enemy unit within 5" of this unit: on a 5+, '
        "that unit suffers 4 mortal wounds.": [
            {"when": "ranged, distance <= 5", "mortals": {"on": 5, "wounds": 4}}
        ],
        'In the Fight phase, select one enemy unit within 30" of this model; that unit suffers '
        "4 mortal wounds.": [
            {"when": "ranged, distance <= 30", "mortals": {"on": 1, "wounds": 4}, "condition": ANY}
        ],
        'When this unit is selected to shoot, select one enemy unit within 7" of this unit. This '
        "unit's attacks that target that enemy unit have +2 S.": [
            {"when": "ranged, distance <= 7", "strength_modifier": 2}
        ],
        'When an enemy unit ends a Normal, Advance or Fall Back move within 5" of this model, that '
        "enemy unit suffers 4 mortal wounds.": [
            {"when": "ranged, distance <= 5", "mortals": {"on": 1, "wounds": 4}, "condition": ANY}
        ],
        "This unit's attacks that target an Afflicted unit have +2 S.": [
            {"when": "distance <= 3", "only": "DEATH GUARD", "strength_modifier": 2, "unless": ANY},
            {"strength_modifier": 2, "condition": ANY},
        ],
    },
    "detachment": {
        "Friendly SYNAPSE units have +2 Sv.": [
            GUARD | {"only": "SHADOW IN THE WARP", "improve_save": 2}
        ],
        "Friendly Fen Host Wader/Barge units have +2 Sv.": [
            GUARD | {"only": "FEN HOST, WADER/BARGE", "improve_save": 2}
        ],
        "Friendly RAVENWING units have +2 Sv.": [
            GUARD | {"only": "RAVENWING/MOUNTED/VEHICLE FLY, ADEPTUS ASTARTES", "improve_save": 2}
        ],
    },
    "stratagem": {
        ploy("Your unit's attacks have +1 to hit rolls."): [
            HIT | {"only": "WADER", "when": "melee"}
        ],
        ploy(
            "Attacks that target your unit have -2 AP.",
            when="Your opponent's Shooting phase, when an enemy unit targets a friendly FEN HOST "
            "unit (excluding BARGE units) that is battle-shocked.",
            target="That FEN HOST unit.",
        ): [
            GUARD
            | {"only": "FEN HOST, non-BARGE", "when": "ranged, target_battle_shocked"}
            | {"worsen_ap": 2}
        ],
        ploy(
            "Your unit's attacks have +2 S. If your unit is a SEER unit, each time a model in your "
            "unit makes an attack, add 1 to the Hit roll as well."
        ): [
            {"only": "WADER", "when": "melee", "strength_modifier": 2},
            HIT | {"only": "SEER, WADER", "when": "melee"},
        ],
        ploy(f"{MAKES}, add 1 to the Hit roll and, if this unit is battle-shocked, +2 S."): [
            HIT | {"only": "WADER", "when": "melee"},
            {"only": "WADER", "when": "melee, battle_shocked", "strength_modifier": 2}
            | {"option": ANY, "step": True},
        ],
    },
}


@pytest.mark.parametrize(
    ("kind", "text"), [(kind, text) for kind, texts in READ.items() for text in texts]
)
def test_a_text_means_these_rules(kind, text):
    ability = read(text, kind)
    assert not ability.not_modelled
    assert [*map(meaning, ability.rules)] == [meaning(read_rule(r)) for r in READ[kind][text]]


def test_an_enhancement_says_who_may_bear_it():
    ability = read(
        "SEER/TOAD model only (excluding BARGE models). This model has +3 W.", "enhancement"
    )
    assert ability.bearer == ("SEER/TOAD", "non-BARGE")
    assert [(rule.scope, rule.extra_wounds) for rule in ability.rules] == [("model", 3)]


@pytest.mark.parametrize(
    ("kind", "text", "says", "side"),
    [
        ("enhancement", "HERON model only. This model has +3 W.", "Wounds", "both"),
        ("stratagem", ploy("Your unit has Stealth.", target="One HERON unit."), "cover", "defence"),
        ("unit", "This unit's attacks that target any other unit have +2 S.", "Strength", "attack"),
        ("unit", "This unit's marsh weapons have +2 AP.", "AP", "attack"),
        (
            "unit",
            "This unit has 2+ InSv against melee attacks and attacks made by TOAD models.",
            "saves",
            "defence",
        ),
        ("unit", "This unit has Stealth. This ability has no effect at noon.", "cover", "both"),
        (
            "unit",
            "This unit's attacks have +2 S. At noon they have +9 S instead.",
            "Strength",
            "both",
        ),
        ("unit", "The Marsh Song is active for this unit.", "printed elsewhere", "both"),
        ("unit", "Pick a foe. That enemy unit is Afflicted.", "printed elsewhere", "both"),
        (
            "unit",
            f"{MAKES} that targets a TOAD unit, add 1 to the Hit roll, and weapons equipped by "
            "this model have the [LANCE] ability.",
            "hit rolls",
            "both",
        ),
        (
            "stratagem",
            ploy("Your unit (excluding WADER models) has Stealth."),
            "cover",
            "defence",
        ),
    ],
)
def test_a_gap_says_what_it_would_change(kind, text, says, side):
    ability = read(text, kind)
    assert not ability.rules
    assert says in ability.not_modelled
    assert ability.side == side


@pytest.mark.parametrize(
    ("name", "tagged", "keywords"),
    [("Hex", False, ()), ("Hex", True, ("Psychic",)), ("Hex (Psychic)", False, ("Psychic",))],
)
def test_a_psychic_ability_deals_psychic_mortal_wounds(name, tagged, keywords):
    text = "Select one enemy unit; that unit suffers 4 mortal wounds."
    (rule,) = Interpreter(WORDS, use_book=False).read(name, text, psychic=tagged).rules
    assert rule.mortals.keywords == keywords


def test_only_the_distance_decides_an_aura_for_its_owner():
    text = "While an enemy unit is within 2\" of this model, that unit's attacks have -2 S."
    own, lent = owned_by("Seer", read(text).rules)
    assert (own.effect.when, own.unless, own.only) == (("distance <= 2",), "", ())
    assert (lent.scope, lent.only) == ("friends", ("non-Seer",))


def test_an_unusual_damaged_bracket_is_a_gap_in_our_own_words():
    draft = Draft("Barge", "Fen")
    draft.add_damaged("With 1-4 wounds left, it creaks: halve its Attacks characteristic.")
    assert draft.abilities[0].not_modelled == "when damaged, it may change Attacks"


def test_a_long_word_is_no_title():
    assert read(f"A{'7' * 600} has a Hit roll.").not_modelled


@pytest.mark.parametrize(
    ("text", "side", "when"),
    [
        ('Add 4" to the Range characteristic of its slings.', "attack", "ranged"),
        ("Its slings have the [PISTOL] ability.", "attack", "engaged"),
        ("Do not remove a slain Wader yet. It can fight first.", "attack", "below_strength"),
        ("Foes cannot target this unit with snap shooting.", "defence", "overwatch"),
    ],
)
def test_what_cannot_be_said_is_named_where_it_matters(text, side, when):
    gaps = [rule for rule in read(text).rules if rule.effect.not_modelled]
    assert [(rule.side, when in rule.effect.when) for rule in gaps] == [(side, True)]
