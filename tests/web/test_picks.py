"""What Python makes of the 40k page's choices."""

import json
from base64 import b64encode
from collections import Counter

import pytest

from oddsmith import api
from oddsmith.fielding.equip import equip
from oddsmith.web import examples, picks
from tests.web.test_routes import ask

TERMINATORS = "40kdc/11e/adeptus-astartes/terminator-squad"
BOYZ = {"key": "40kdc/11e/orks/boyz"}
LIST = "Raiders (90 points)\nOrks\n\nBATTLELINE\n\nBoyz (90 points)\n"


def fight(catalogue, attacker, target, **more):
    return ask("page/fight", {"sides": [attacker, target], "ruleset": "11e", **more}, catalogue)


@pytest.mark.slow
@pytest.mark.parametrize("size", [2, 4, 5, 10])
def test_only_models_with_the_default_wargear_come_and_go(catalogue, size):
    wargear = {"Storm Bolter": 4, "Assault Cannon": 1, "Power Fist": 5, "Bog Oar": 1}
    pick = picks.Pick.read({"key": TERMINATORS, "models": 5, "wargear": wargear, "size": size})
    member = equip(picks.selected(catalogue, pick))
    carried = sum((figure.carries for figure in member.figures), Counter())
    assert carried == {"Storm Bolter": size - 1, "Assault Cannon": 1, "Power Fist": size}
    assert member.ignored == ["Terminator Squad: Bog Oar (not on the datasheet)"]


@pytest.mark.slow
def test_a_datasheet_from_a_source_that_is_not_here_is_named(catalogue):
    status, answer = fight(catalogue, {"pick": {"key": "datacards/11e/orks/boyz"}}, {"pick": BOYZ})
    assert (status, answer["names"][0]) == (200, "10 Boyz")
    assert any("chosen from data that this copy lacks" in line for line in answer["notes"])
    status, answer = fight(catalogue, {"pick": {"key": "user/11e/orks/bog-imp"}}, {"pick": BOYZ})
    assert (status, answer["field"]) == (422, "attacker.pick")


@pytest.mark.slow
def test_edits_reach_only_their_own_weapon_and_kind_of_model(catalogue):
    pick = {"key": TERMINATORS, "leaders": [{"key": "Captain in Terminator Armour"}]}
    edits = {"shooting": {"Storm Bolter": {"attacks": 7, "at_most": "2"}}}
    hurt = BOYZ | {"losses": {"wounds_left": 3}}
    tougher = {"groups": {"Boy": {"wounds": "4"}}}
    _, answer = fight(catalogue, {"pick": pick, "edits": edits}, {"pick": hurt, "edits": tougher})
    assert answer["attacks"]["mean"] == pytest.approx(2 * 7 + 2)
    assert answer["health"] == 8 * 4 + 3 + 3


@pytest.mark.slow
@pytest.mark.parametrize("left", [2, 3])
def test_how_many_it_takes_does_not_depend_on_the_losses(catalogue, left):
    pick = {"key": TERMINATORS, "models": 5, "wargear": {"Storm Bolter": 4, "Assault Cannon": 1}}

    def needed(**losses):
        sides = [{"pick": pick | {"losses": losses}}, {"pick": BOYZ}]
        request = {"fight": {"sides": sides, "ruleset": "11e"}, "chance": "50%"}
        return ask("page/needed", request, catalogue)[1]

    whole, answer = needed(), needed(models_left=left)
    assert (answer["scaled"], answer["most_models"]) == (["Storm Bolter"], 10)
    assert (answer["unit_size"], answer["p_wipe"]) == (whole["unit_size"], whole["p_wipe"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("losses", "health", "remarked"),
    [
        ({"models_left": 4, "lost": ["Cyclone Missile Launcher"]}, 4 * 3, True),
        ({"wounded": "Cyclone Missile Launcher", "wounds_left": 1}, 4 * 3 + 1, True),
        ({"models_left": 9, "lost": ["Terminator Sergeant"]}, 4 * 3, False),
    ],
)
def test_a_named_loss_outlives_a_change_of_size_or_wargear(catalogue, losses, health, remarked):
    pick = {"key": TERMINATORS, "size": 5, "losses": losses}
    _, answer = fight(catalogue, {"pick": BOYZ}, {"pick": pick})
    assert answer["health"] == health
    assert any("no longer has" in line for line in answer["notes"]) == remarked


@pytest.mark.slow
def test_a_wrong_edit_is_refused_where_the_page_shows_it(catalogue):
    edits = {"shooting": {"Shoota": {"unused": True}, "Kombi-skorcha": {"keywords": "Torent"}}}
    _, answer = fight(catalogue, {"pick": BOYZ, "edits": edits}, {"pick": BOYZ})
    assert answer["field"] == "weapons[1].keywords"


@pytest.mark.slow
def test_a_games_unit_fights_on_the_page_as_in_the_game(catalogue):
    state = {"models_left": 4, "with": ["Waaagh!"], "patch": {"strength": 9}}
    game = {side: {"list": LIST, "units": {"Boyz": state}} for side in ("army", "enemy")}
    sides = (
        {"pick": ask("page/unit", {"game": game, "side": side, "name": "1"}, catalogue)[1]["pick"]}
        for side in game
    )
    asked = {"game": game, "attacker": "Boyz", "target": "Boyz", "melee": True}
    expected = api.attack(api.matchup(asked, catalogue))["wounds_lost"]["pmf"]
    assert fight(catalogue, *sides, melee=True)[1]["wounds_lost"]["pmf"] == pytest.approx(expected)


def opened(name, content):
    return ask("page/open", {"name": name, "base64": b64encode(content).decode()})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scenario_file_opens_however_it_was_saved(encoding):
    status, scenario = opened("Fight.JSON.txt", json.dumps(examples.SCENARIO).encode(encoding))
    assert status == 200
    assert api.attack(scenario) == api.attack(examples.SCENARIO)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b"", "empty"),
        ("a.pdf", b"{}", "must end in"),
        ("a.json", b"[]", "list of scenarios"),
        ("a.toml", b'ruleset = "house.toml"', "no ruleset is named"),
        ("a.json", b'{"weapons": []}', "target: this field is needed"),
    ],
)
def test_a_file_that_is_no_scenario_is_refused_by_name(name, content, cause):
    status, reply = opened(name, content)
    assert status == 422
    assert reply["error"].startswith(name)
    assert cause in reply["error"]
