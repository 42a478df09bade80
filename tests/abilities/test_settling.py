"""When a rule is on, whom it reaches, and what the answer says of it. The units are invented."""

from fractions import Fraction

import pytest

from oddsmith import api
from oddsmith.datasheets.abilities.book import lent, read_rule
from oddsmith.datasheets.records import Ability, Datasheet, Imported, Origin
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.errors import InputError

SHOT = {"attacks": 1, "skill": 4, "strength": 4}
PLAIN, BETTER, BEST = Fraction(1, 4), Fraction(1, 3), Fraction(4, 9)
"""The mean wounds of one attack: as it is, with +1 to one roll, and with +1 to both."""


def ability(name, *rules, **more):
    return Ability(name=name, rules=[read_rule(rule) for rule in rules], **more)


def unit(name, *abilities, faction="Fen", keywords=(), **more):
    model = {"name": name, "toughness": 4, "wounds": 30, "save": 7, "wargear": ["Dart", "Claw"]}
    arms = {"Dart": SHOT | {"range": 24}, "Claw": SHOT | {"melee": True}}
    wargear = [{"name": name, "profiles": [profile]} for name, profile in arms.items()]
    fields = {"name": name, "faction": faction, "keywords": keywords, "abilities": abilities}
    return Datasheet.read(fields | {"models": [model], "wargear": wargear} | more)


def ask(sheets, *names, shared=(), attacker="Eel", situation=None, **request):
    sheets = [
        *sheets,
        unit("Toad", faction="Bog"),
        unit("Barge", faction="Bog", keywords="Vehicle"),
    ]
    held = Imported(
        origin=Origin(source="user"), datasheets=sheets, abilities=[*shared, *lent(sheets)]
    )
    asked = {"attacker": attacker, "target": "Toad", "with": names} | request
    scenario = api.matchup(asked, Snapshot([held])) | {"situation": situation or {}}
    answer = api.attack(scenario, exact=True)
    return answer | {"mean": Fraction(answer["wounds_lost"]["mean"])}


def mean(*arguments, **options):
    return ask(*arguments, **options)["mean"]


def test_a_fact_of_the_table_is_met_by_its_flag_or_by_the_ability_s_name():
    eel = [unit("Eel", ability("Lunge", {"when": "closest", "hit_modifier": 1}))]
    idle = ask(eel)
    assert (idle["mean"], idle["ignored"]) == (PLAIN, [])
    assert idle["available"][0].startswith("Lunge:")
    assert mean(eel, situation={"closest": True}) == mean(eel, "Lunge") == BETTER


def test_a_name_never_waives_a_stated_distance_a_charge_or_the_phase():
    rules = (
        {"when": "ranged, distance <= 12", "hit_modifier": 1},
        {"when": "charged", "wound_modifier": 1},
    )
    eel = [unit("Eel", ability("Snap", *rules))]
    assert (mean(eel), ask(eel)["ignored"]) == (PLAIN, [])
    assert mean(eel, situation={"distance": 6}) == mean(eel, "Snap") == BETTER
    assert mean(eel, "Snap", situation={"distance": 18}) == mean(eel, "Snap", melee=True) == PLAIN


def test_melee_is_within_any_range():
    eel = [unit("Eel", ability("Snap", {"when": "distance <= 12", "hit_modifier": 1}))]
    assert mean(eel, melee=True, situation={"distance": 18}) == BETTER


@pytest.mark.parametrize(
    ("weaker", "stronger"),
    [
        ({"when": "not on_objective"}, {"when": "on_objective"}),
        ({"when": "not distance <= 9"}, {"when": "distance <= 9"}),
        ({"unless": "in the mire"}, {"condition": "in the mire"}),
    ],
)
def test_one_rule_takes_another_s_place(weaker, stronger):
    rules = weaker | {"reroll_hits": "ones"}, stronger | {"wound_modifier": 1}
    eel = [unit("Eel", ability("Coil", *rules))]
    assert (mean(eel), mean(eel, "Coil")) == (PLAIN * Fraction(7, 6), BETTER)


@pytest.mark.parametrize("words", ["Rite: Keen Eye", "rite keen", "Rite: +1 to hit", "Keen Eye"])
def test_any_words_that_fit_one_branch_name_it(words):
    keen, cruel = (
        {"option": "Keen Eye", "hit_modifier": 1},
        {"option": "Cruel Eye", "set_damage": 2},
    )
    eel = [unit("Eel", ability("Rite", keen, cruel))]
    assert mean(eel, words) == BETTER
    for vague in ("Rite", "Rite: Eye"):
        with pytest.raises(InputError, match="Rite: Keen Eye"):
            ask(eel, vague)


def test_an_aura_is_on_for_its_owner_and_a_switch_for_its_friends():
    aura = ability("Hum", {"scope": "friends", "only": "Swimmer", "hit_modifier": 1})
    army = [unit("Pike", aura, keywords="Swimmer"), unit("Eel", keywords="Swimmer"), unit("Crab")]
    assert (mean(army, attacker="Pike"), mean(army), mean(army, "Hum")) == (BETTER, PLAIN, BETTER)
    assert "from Pike" in ask(army)["available"][0]
    lost = ask(army, "Hum", attacker="Crab")
    assert (lost["mean"], lost["ignored"]) == (PLAIN, [])
    assert "Hum is switched on, but changes nothing in this attack." in lost["notes"]


def test_a_friend_of_the_target_hinders_the_attacker():
    hex_ = {"scope": "friends", "side": "defence", "hit_modifier": -1, "condition": "if chosen"}
    army = [unit("Eel"), unit("Hag", ability("Hex", hex_), faction="Bog")]
    assert mean(army, "Hex") == Fraction(1, 6)


def test_a_rule_for_models_and_an_enhancement_s_bearer():
    army = [unit("Eel"), unit("Reeve", keywords="Character", leads="Eel")]
    rally = ability("Rally", {"models": "non-Character", "hit_modifier": 1}, kind="stratagem")
    charm = {"scope": "model", "hit_modifier": 1, "wound_modifier": 1}
    shared = [rally, ability("Charm", charm, kind="enhancement", bearer="Reeve")]
    assert mean(army, "Rally", shared=shared, attacker="Eel + Reeve") == BETTER + PLAIN
    assert mean(army, "Charm", shared=shared, attacker="Eel + Reeve") == PLAIN + BEST
    assert mean(army, "Charm", shared=shared) == PLAIN


def test_a_detachment_turns_on_what_always_holds_and_says_what_waits():
    rules = {"hit_modifier": 1}, {"wound_modifier": 1, "condition": "at dusk"}
    shared = [ability("Tide", *rules, kind="detachment", faction="Fen", detachment="Shoal")]
    some = ask([unit("Eel")], "Shoal", shared=shared)
    assert some["mean"] == BETTER
    assert "Shoal: part of its rule needs a fact or a choice. Name 'Tide'." in some["notes"]
    assert mean([unit("Eel")], "Shoal", "Tide", shared=shared) == BEST


def test_a_gap_is_listed_only_where_it_could_matter():
    gap = {"when": "ranged, target: Vehicle", "gap": "one roll becomes a 6"}
    eel = [unit("Eel", ability("Luck", gap))]
    assert ask(eel, target="Barge")["ignored"] == ["Luck (one roll becomes a 6)"]
    assert ask(eel)["ignored"] == ask(eel, target="Barge", melee=True)["ignored"] == []


def test_mortal_wounds_are_an_attack_of_their_own():
    ram = {"when": "melee", "mortals": {"on": 2, "wounds": "D3", "tiers": [[6, "D3+3"]]}}
    eel, own = [unit("Eel", ability("Ram", ram))], Fraction(4 * 2 + 5, 6)
    assert mean(eel, melee=True) == mean(eel, "Ram") == PLAIN
    assert mean(eel, "Ram", melee=True) == PLAIN + own
    assert mean(eel, melee=True, weapons=["Ram"]) == own


def test_a_retired_rule_holds_only_when_named_and_warns():
    eel = [unit("Eel", ability("Old Vow", {"hit_modifier": 1}, basis="retired"))]
    assert (mean(eel), ask(eel)["available"]) == (PLAIN, [])
    named = ask(eel, "Old Vow")
    assert (named["mean"], named["unchecked"]) == (BETTER, ["Old Vow"])
    assert any("not in the current rules" in line for line in named["notes"])


def test_naming_the_army_s_state_turns_on_what_waits_for_it_but_buys_nothing():
    tide = {"during": "High Tide", "condition": "at high tide"}
    eel = [unit("Eel", ability("Surge", tide | {"hit_modifier": 1}))]
    shared = [
        ability("Flood", tide | {"option": "High Tide", "wound_modifier": 1}, kind="stratagem")
    ]
    assert mean(eel, shared=shared) == PLAIN
    assert mean(eel, "High Tide", shared=shared) == mean(eel, "Tides: High Tide") == BETTER
    assert mean(eel, "High Tide", "Flood", shared=shared) == BEST


def test_a_step_follows_its_own_name_or_its_flag_but_not_the_ability_s_name():
    step = {"option": "Dire", "step": True, "when": "below_half", "wound_modifier": 1}
    eel = [unit("Eel", ability("Grit", {"when": "below_strength", "hit_modifier": 1}, step))]
    assert (mean(eel), mean(eel, "Grit"), mean(eel, "Grit: Dire")) == (PLAIN, BETTER, BEST)
    assert mean(eel, situation={"below_half": True}) == BEST


def test_a_retired_branch_is_never_added_to_its_ability():
    both = {"hit_modifier": 1}, {"attacks_modifier": 1}
    eel = [unit("Eel", ability("Vow", both[1]), ability("Vow: Kept", *both, basis="retired"))]
    assert (mean(eel), mean(eel, "Vow: Kept")) == (2 * PLAIN, 2 * BETTER)


@pytest.mark.parametrize(("claws", "expected"), [(1, PLAIN), (2, BETTER)])
def test_what_a_model_carries_decides_a_rule_for_a_pair(claws, expected):
    eel = unit("Eel", ability("Pincer", {"pair": "claw", "hit_modifier": 1}))
    armed = eel.replace(models=[eel.models[0].replace(wargear={"Claw": claws})])
    assert mean([armed], melee=True) == expected


@pytest.mark.parametrize("words", ["Charm: base", "Charm: +1 to hit"])
def test_an_ability_can_be_named_without_its_conditions(words):
    rules = {"hit_modifier": 1}, {"wound_modifier": 1, "condition": "once hurt"}
    shared = [ability("Charm", *rules, kind="enhancement")]
    assert [mean([unit("Eel")], name, shared=shared) for name in (words, "Charm")] == [BETTER, BEST]


def test_mortal_wounds_keep_their_range_and_the_form_that_fits_the_target():
    forms = [("target: Vehicle", 3), ("not target: Vehicle", 1)]
    rules = [
        {"when": f"ranged, distance <= 3, {k}", "mortals": {"on": 1, "wounds": n}} for k, n in forms
    ]
    eel = [unit("Eel", ability("Mine", *rules))]
    near = ask(eel, "Mine", target="Barge")
    assert (near["mean"], near["ignored"], len(near["batches"])) == (PLAIN + 3, [], 2)
    assert (mean(eel, "Mine"), mean(eel, "Mine", situation={"distance": 4})) == (PLAIN + 1, PLAIN)
