"""Leaders, bodyguards and retinues, as some of them fall. The units are invented."""

from fractions import Fraction

import pytest

from oddsmith import api
from oddsmith.datasheets.records import Imported, Origin
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.errors import InputError
from tests.abilities.test_options import army
from tests.abilities.test_settling import BETTER, PLAIN, SHOT, ability, unit

HALF = Fraction(1, 2)


def model(name, toughness, wounds, save=7, **more):
    profile = {"toughness": toughness, "wounds": wounds, "save": save}
    return {"name": name, "wargear": ["Dart", "Claw"], **profile, **more}


def court(name, queen, pages, **more):
    """A Queen of 6 wounds and a 2+ save, and two Pages of 2, with these Toughnesses."""
    models = [model("Queen", queen, 6, 2, keywords="Character", damaged_at=3)]
    models.append(model("Page", pages, 2))
    sizes = [{"models": {"Queen": 1, "Page": 2}, "points": 30}]
    return unit(name, keywords="Character", models=models, sizes=sizes, leads=["Eel"], **more)


def gunner(name, *abilities):
    guns = {"Torch": ["Melta 2"], "Dart": []}
    wargear = [
        {"name": gun, "profiles": [SHOT | {"range": 12, "keywords": words}]}
        for gun, words in guns.items()
    ]
    return unit(name, *abilities, wargear=wargear, models=[model(name, 4, 1, wargear=[*guns])])


RALLY = ability("Rally", {"needs": "leading", "hit_modifier": 1})
LENS = ability("Lens", {"when": "ranged, weapon: Melta", "extra_range": 6})
SHEETS = [
    unit("Eel", keywords="Eel", models=[model("Eel", 4, 1)]),
    unit("Newt", models=[model("Newt", 4, 1)]),
    unit("Reeve", RALLY, keywords="Reeve, Character", leads=["Eel", "Newt"]),
    unit("Toad", faction="Bog"),
    court("Even Court", 4, 4),
    court("High Court", 8, 3),
    court("Low Court", 3, 8),
    court("Old Court", 4, 4, edition="10e"),
    gunner("Spy"),
    gunner("Seer", LENS),
]
CHARM = {"side": "defence", "scope": "model", "extra_wounds": 2}
SHARED = [ability("Charm", CHARM, kind="enhancement", faction="Fen", detachment="Reeds")]
CATALOGUE = Snapshot([Imported(origin=Origin(source="user"), datasheets=SHEETS, abilities=SHARED)])


def fight(attacker, target, **more):
    return api.matchup({"attacker": attacker, "target": target, **more}, CATALOGUE)


def lost(attacker, target, **more):
    """Each group's mean wounds lost."""
    groups = api.attack(fight(attacker, target, **more), exact=True)["groups"]
    return {group["name"]: Fraction(group["wounds_lost"]["mean"]) for group in groups}


def test_a_retinue_is_hit_before_its_character_with_no_bodyguard_too():
    assert lost("Toad", "Even Court") == {"Page": PLAIN, "Queen": 0}


def test_with_no_declared_order_only_an_attached_character_waits():
    assert lost("Old Court", "Old Court")["Page"] == 0


@pytest.mark.parametrize(
    ("target", "wounds", "gap"),
    [
        ("High Court", Fraction(1, 6), False),
        ("Low Court", Fraction(1, 6), False),
        ("Eel + Low Court", HALF, True),
        ("Eel + High Court", HALF, True),
        ("Eel + Even Court", HALF, False),
    ],
)
def test_toughness_is_the_bodyguards_or_else_the_highest_of_all(target, wounds, gap):
    answer = api.attack(fight("Toad", target), exact=True)
    assert Fraction(answer["wounds"]["mean"]) == HALF * wounds
    assert any("Toughness 8" in line for line in answer["ignored"]) == gap


@pytest.mark.parametrize(("left", "each"), [(4, PLAIN), (3, Fraction(1, 6))])
def test_a_retinue_shares_its_characters_damaged_bracket(left, each):
    assert lost("Even Court", "Toad", attacker_wounds_left=left) == {"Toad": 3 * each}


def test_a_leaders_wounds_are_not_its_retinues():
    def groups(wounds):
        state = {"leaders": {"Even Court": {"wounds_left": wounds}}}
        return fight("Toad", "Eel + Even Court", target_state=state)["target"]["groups"]

    assert {g["name"]: g.get("wounds_lost", 0) for g in groups(1)} == {
        "Eel": 0,
        "Page": 0,
        "Queen": 5,
    }
    assert [group["name"] for group in groups(0)] == ["Eel"]


def test_a_retinue_that_outlives_its_character_is_a_gap():
    for dead, gap in (("Queen", True), ("Page", False)):
        ignored = fight("Even Court", "Toad", attacker_lost=[dead])["ignored"]
        assert any("the death of Queen" in line for line in ignored) == gap


@pytest.mark.parametrize("target", ["Even Court", "Eel + Even Court"])
def test_an_enhancement_is_the_characters_and_not_its_retinues(target):
    groups = fight("Toad", target, target_with=["Charm"])["target"]["groups"]
    assert {g["name"]: g["wounds"] for g in groups if g["name"] != "Eel"} == {"Page": 2, "Queen": 8}


@pytest.mark.parametrize(("patch", "gap"), [({}, False), ({"keywords": "Precision"}, True)])
def test_a_character_that_may_fall_before_its_retinue_is_a_gap(patch, gap):
    ignored = api.attack(fight("Toad", "Even Court", attacker_patch=patch))["ignored"]
    assert any("the death of Queen" in line for line in ignored) == gap


def test_a_recorded_loss_passes_a_wounded_character_by():
    def after(loss):
        enemy = {"list": army("Fen", "Reeds", "Even Court")}
        enemy["units"] = {"Even Court": {"wounded": "Queen", "wounds_left": 1}}
        game = {"army": {"list": army("Bog", "Mud", "Toad")}, "enemy": enemy, "edition": "11e"}
        request = {"game": game, "fired": ["Toad"], "lost": {"Even Court": loss}}
        return api.turn(request, CATALOGUE)["game"]["enemy"]["units"]["Even Court"]

    assert after(2) == {"models_left": 2, "wounded": "Queen", "wounds_left": 1}
    with pytest.raises(InputError, match="would both be wounded"):
        after(1)


def test_needed_counts_a_units_own_character():
    answer = api.needed(fight("Even Court", "Eel"), weapon="", chance=0.6)
    assert answer["unit_size"] == 4  # 1 - (3/4)^n first passes 60% there.


@pytest.mark.parametrize("by_reply", [False, True])
def test_a_leader_strikes_back_without_the_rules_of_a_slain_bodyguard(by_reply):
    names = "Toad", "Eel + Reeve"
    reply = fight(*names, melee=True, reply=True) if by_reply else None
    answer = api.exchange(fight(*names, melee=True), reply, exact=True)
    expected = PLAIN * PLAIN + (1 - PLAIN) * 2 * BETTER
    assert Fraction(answer["reply"]["wounds_lost"]["mean"]) == expected
    assert not any("outlasts" in line for line in answer["ignored"])


def test_where_no_keyword_tells_the_members_apart_that_is_a_gap():
    answer = api.exchange(fight("Toad", "Newt + Reeve", melee=True))
    assert "Rally (it outlasts a slain leader or bodyguard)" in answer["ignored"]


@pytest.mark.parametrize(
    ("distance", "plain", "longer"), [(6, 4, 4), (9, 2, 4), (12, 2, 2), (18, 0, 1), (19, 0, 0)]
)
def test_a_longer_range_moves_half_range_too_for_the_guns_that_it_names(distance, plain, longer):
    for attacker, damage in (("Spy", plain), ("Seer", longer)):
        assert lost(attacker, "Toad", situation={"distance": distance}) == {"Toad": damage * PLAIN}


def test_a_longer_range_cannot_wait_for_a_situation():
    with pytest.raises(InputError, match="cannot depend on 'stationary'"):
        ability("Lens", {"when": "ranged, stationary", "extra_range": 6})


def test_a_switch_is_idle_in_an_exchange_only_if_it_is_so_in_both_attacks():
    def idle(switch):
        halves = (
            fight("Seer", "Eel + Reeve", melee=True, reply=back, **{"with": [switch]})
            for back in (False, True)
        )
        return any("changes nothing" in note for note in api.exchange(*halves)["notes"])

    assert (idle("Rally"), idle("Lens")) == (False, True)
