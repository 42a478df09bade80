"""From names to a scenario, and to odds that are known in closed form."""

import json
import subprocess
import sys
from fractions import Fraction as F

import pytest

from oddsmith import api
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Selection, Squad
from oddsmith.datasheets.records import Correction
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.errors import InputError
from oddsmith.fielding.fielded import muster
from tests.store.invented import CAPTAIN, MITES, WARDENS, imported
from tests.warhammer.test_loadout import ways

CATALOGUE = Snapshot([imported()])
LED = "Ash Wardens + Warden Captain"


def scenario(attacker="Ash Wardens", target="Bog Mites", catalogue=CATALOGUE, on=(), **more):
    return api.matchup({"attacker": attacker, "target": target, "with": on} | more, catalogue)


def slain(*arguments, **more):
    return F(api.attack(scenario(*arguments, **more), exact=True)["models_slain"]["mean"])


def groups(text, **more):
    return {group["name"]: group for group in scenario(target=text, **more)["target"]["groups"]}


def lines(key, *arguments, **more):
    return "\n".join(scenario(*arguments, **more)[key])


@pytest.mark.parametrize(
    ("attacker", "more", "expected"),
    [
        ("Ash Wardens", {}, 10 * F(2, 3) * F(1, 2)),
        ("7x ash warden squad", {}, 14 * F(2, 3) * F(1, 2)),
        ("Ash Wardens", {"melee": True}, 15 * F(2, 3) * F(1, 2)),
        ("Ash Wardens", {"weapons": ["ash pistols"]}, 5 * F(2, 3) * F(1, 2)),
        ("Ash Wardens", {"on": ["steady aim"]}, 10 * F(5, 6) * F(1, 2)),
        ("Ash Wardens", {"on": ["Wrath"]}, 10 * (F(1, 6) + F(1, 2) * F(1, 2))),
        ("10 Ash Wardens", {"weapons": ["Ember gun"]}, 2 * F(2, 3) * F(5, 6)),
        ("10 Ash Wardens", {"weapons": ["low"]}, 2 * F(2, 3) * F(2, 3)),
        ("10 Ash Wardens", {"weapons": ["3 Ember gun - low"]}, 3 * F(2, 3) * F(2, 3)),
        (LED, {}, 10 * F(2, 3) * F(7, 12)),
        (LED, {"without": ["Rallying Cry"]}, 10 * F(2, 3) * F(1, 2)),
        (LED, {"melee": True}, (15 + 6) * F(2, 3) * F(7, 12)),
        ("Warden Captain", {"melee": True}, 6 * F(2, 3) * F(1, 2)),
    ],
)
def test_the_mean_is_attacks_times_hit_times_wound(attacker, more, expected):
    assert slain(attacker, **more) == expected


def test_a_leaders_own_defences_do_not_spread():
    target = scenario(target=LED)["target"]
    wardens, captain = target["groups"]
    assert wardens == {"name": "Warden", "count": 5, "wounds": 2, "save": 3, "points": 16}
    assert (captain["invuln"], captain["fnp"], captain["character"]) == (4, 5, True)
    assert (target["keywords"], captain["keywords"]) == (["Infantry"], ["Character", "Psyker"])
    assert "stealth" not in target
    assert "Stealth (Stealth: not every model" in lines("ignored", target=LED)
    assert scenario(target="Warden Captain")["target"]["stealth"]


def test_a_leader_may_be_named_first():
    assert scenario(target="Warden Captain + 5 Ash Wardens") == scenario(target=LED)


@pytest.mark.parametrize(("size", "points"), [(3, 80), (5, 80), (6, 150), (10, 150), (20, 300)])
def test_a_size_costs_what_the_next_size_up_does(size, points):
    target = scenario(target=f"{size} Ash Wardens")["target"]
    assert (target["points"], target["groups"][0]["count"]) == (points, size)
    assert ("at most 10 models" in lines("notes", target=f"{size} Ash Wardens")) == (size > 10)


def test_every_rule_left_out_is_named():
    ignored = lines("ignored", weapons=["Ember gun"])
    assert all(name in ignored for name in ("Smouldering", "Firebomb", "Forced March"))
    assert "Firebomb" not in lines("ignored", "Bog Mites", "Ash Wardens")
    assert "Steady Aim is switched on, but" in lines("notes", melee=True, on=["Steady Aim"])
    assert "bsdata 7 (11e). Made up." in lines("notes")


def test_a_detachment_turns_on_its_rule_and_offers_its_switches():
    assert "Duck" not in lines("available", "Bog Mites", "Ash Wardens")
    assert "Duck (stratagem): -1 to hit" in lines("available", target=LED, on=["Hearth Guard"])
    effects = scenario(on=["Hearth Guard"])["attacker"]["effects"]
    assert effects == [{"name": "Banked Coals", "improve_ap": 1}]
    assert "effects" not in scenario()["attacker"]


def test_a_branch_that_needs_a_leader_is_said_to_change_nothing():
    branch = {"side": "attack", "effect": {"hit_modifier": 1}, "option": "Loud", "needs": "led"}
    wardens = WARDENS | {"abilities": [{"name": "Chant", "rules": [branch]}]}
    catalogue = Snapshot([imported([wardens, MITES])])
    notes = lines("notes", catalogue=catalogue, on=["Chant: Loud"])
    assert "Chant: Loud is switched on, but changes nothing" in notes


def test_an_enhancement_goes_on_the_leader():
    found = groups(LED, on=["Iron Heart"])
    assert found["Captain"]["effects"] == [{"name": "Iron Heart", "damage_reduction": 1}]
    assert "effects" not in found["Warden"]


def test_wargear_protects_only_its_bearer():
    found = groups("Ash Wardens", on=["Tower shield"])
    assert [(g["wounds"], g.get("invuln")) for g in found.values()] == [(2, None), (3, 5)]


def test_the_target_strikes_back_with_its_own_abilities():
    made = scenario("Bog Mites", LED, melee=True)
    effects = {w["name"]: [e["name"] for e in w["effects"]] for w in made["strike_back"]}
    assert effects == {"Knife": ["Rallying Cry"], "Sabre": ["Rallying Cry", "Duellist"]}
    assert "effects" not in made["target"]
    assert {w["bearer"] for w in made["strike_back"]} == {"Warden", "Captain"}


@pytest.mark.parametrize("by_squad", [False, True])
def test_a_lists_totals_go_to_the_models_that_gave_something_up(by_squad):
    sheet = lookup.find(CATALOGUE, "Ash Wardens")
    rank = {"Ash rifle": 3, "Ember guns": 1, "Ash pistol": 4, "Knife": 4}
    sergeant = {"Ash rifle": 1, "Ash pistol": 1, "Maul": 1, "Teapot": 1}
    totals = {name: rank.get(name, 0) + sergeant.get(name, 0) for name in rank | sergeant}
    squads = (Squad("Warden Sergeant", 1, sergeant), Squad("Wardens", 4, rank))
    unit = muster(CATALOGUE, Selection(sheet, squads) if by_squad else Selection(sheet, 5, totals))
    assert ways(unit.offence(True).weapons) == {"4 Knife, 1 Maul"}
    assert {"4 Ash rifle, 1 Ember gun - high", "4 Ash pistol, 1 Ash pistol"} < ways(
        unit.offence(False).weapons
    )
    assert unit.points == 85
    assert "Ash Wardens: Teapot (not on the datasheet)" in unit.ignored("attack")


def test_a_list_is_given_as_itself_and_never_as_an_answer_about_it():
    text = (
        "Embers (230 points)\n\nCinder Court\nHearth Guard\nStrike Force (2000 points)\n\n"
        "BATTLELINE\n\nAsh Wardens (80 points)\n  • 1x Warden Sergeant\n    ◦ 1x Maul\n"
        "  • 4x Warden\n    ◦ 4x Knife\n"
    )
    request = {"text": text, "edition": "11e"}
    made = scenario(melee=True, attacker_army=text, edition="11e")
    assert made == scenario(melee=True, attacker_army=request)
    with pytest.raises(InputError, match="Give the list itself"):
        scenario(melee=True, attacker_army=api.army(request, CATALOGUE))
    assert slain(melee=True, attacker_army=text, edition="11e") == F(2, 3) * (
        12 * F(1, 2) + 2 * F(5, 6)
    )


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"attacker": "Ash Wardnes"}, "Nearest: 'Ash Wardens'"),
        ({"target": "Cart"}, r"'Cart \(Cinder Court\)', 'Cart \(Mire\)'"),
        ({"attacker": "0 Ash Wardens"}, "from 1 to 500 models"),
        ({"attacker": "Ash Wardens +"}, "is not like"),
        ({"faction": "Mirk"}, "Did you mean 'Mire'"),
        ({"target_faction": "Cinder Court"}, "It is in Mire"),
        ({"edition": "10e"}, "no 10e datasheets yet"),
        ({"edition": "9e"}, "edition: '9e' is not one of"),
        ({"on": ["Stedy Aim"]}, "with: there is no switch .* 'Steady Aim'"),
        ({"on": ["Vows"]}, "'Vows: Wrath', 'Vows: Patience'"),
        ({"on": ["Duck"], "without": ["duck"]}, "both on and off"),
        ({"weapons": ["Knife"]}, "Add --melee"),
        ({"weapons": ["Ash rifel"]}, "Did you mean 'Ash rifle'"),
        ({"mele": True}, "Did you mean 'melee'"),
    ],
)
def test_a_bad_request_says_how_to_mend_it(request_, message):
    with pytest.raises(InputError, match=message):
        scenario(**request_)


def test_a_faction_settles_an_ambiguous_name():
    assert groups("Cart (Mire)")["Cart"]["wounds"] == 9
    assert groups("Cart", faction="cinder")["Cart"]["wounds"] == 8
    assert groups("Cart", faction="Mire")["Cart"]["wounds"] == 9


def test_both_units_come_from_one_edition_and_play_by_it():
    both = Snapshot([imported([WARDENS]), imported([WARDENS, MITES], edition="10e")])
    assert scenario(catalogue=both)["ruleset"] == "10e"
    assert scenario(target="Ash Wardens", catalogue=both)["ruleset"] == "11e"


def test_the_users_units_and_corrections_come_first():
    mine = imported([CAPTAIN | {"sizes": []}], source="user")
    fix = Correction(name="bog mites", changes={"models": [{"toughness": 8}]})
    catalogue = Snapshot([imported(), mine.replace(corrections=[fix])])
    assert lookup.find(catalogue, "Warden Captain").source == "user"
    assert slain(catalogue=catalogue) == 10 * F(2, 3) * F(1, 6)
    assert "you corrected models" in lines("notes", catalogue=catalogue)


def test_an_incomplete_unit_is_not_called_unarmed():
    catalogue = Snapshot([imported([MITES | {"incomplete": "its guns were lost"}])])
    made = scenario("Bog Mites", catalogue=catalogue)
    assert made["ignored"] == ["Bog Mites is incomplete: its guns were lost"]
    assert "missing from the data" in made["notes"][-1]
    assert "has no ranged weapons" in lines("notes", "Bog Mites")


def test_a_snapshot_answers_without_duckdb_or_wh40kdc():
    code = """
import json, sys
sys.modules.update(duckdb=None, wh40kdc=None, rich=None)
from oddsmith import api
from oddsmith.datasheets.snapshot import Snapshot
request = {"attacker": "Ash Wardens", "target": "Bog Mites"}
print(json.dumps(api.matchup(request, Snapshot.from_data(json.load(sys.stdin)))))
"""
    data = json.dumps(CATALOGUE.to_data()).encode()
    done = subprocess.run([sys.executable, "-c", code], input=data, capture_output=True, check=True)
    assert json.loads(done.stdout) == scenario()


def test_each_copy_of_wargear_adds_its_wounds():
    sheet = lookup.find(CATALOGUE, "Ash Wardens")
    squads = (Squad("Warden Sergeant", 1, {"Tower shield": 2}), Squad("Warden", 4, {"Knife": 4}))
    target = muster(CATALOGUE, Selection(sheet, squads)).defence(False).unit
    assert sorted((group.count, group.wounds) for group in target.groups) == [(1, 4), (4, 2)]
