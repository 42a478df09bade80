"""The 40k page keeps what the player chose: served on a phone, and exported on a desktop."""

import json
import tomllib
from pathlib import Path

import pytest

from oddsmith import api
from tests.web.driving import shows, state_in
from tests.web.test_fight_page import BLUE, GUN, RED, at_least, side

pytestmark = pytest.mark.slow

STORED = tomllib.loads(Path(__file__).with_name("links.toml").read_text("utf-8"))
PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 720}
MARINES = "40kdc/11e/adeptus-astartes/"
BOYZ, WARBOSS = "40kdc/11e/orks/boyz", "40kdc/11e/orks/warboss"
SIXTHS = {"skill": 3, "strength": 4, "ap": 0, "damage": 1, "keywords": None}


@pytest.fixture
def player(visitor, request):
    visitor.page.set_viewport_size(PHONE if "served" in request.node.name else DESKTOP)
    visitor.page.evaluate("localStorage.clear()")
    yield visitor
    overflow = visitor.page.evaluate("document.documentElement.scrollWidth - innerWidth")
    visitor.page.set_viewport_size(DESKTOP)
    assert overflow <= 0


def picked(key, **more):
    return {"pick": {"key": key, **more}}


def size(player, card, typed):
    player.card(card).get_by_label("Size").fill(str(typed))
    player.settle()


def stages(player, text):
    shows(player.card("From attacks"), text)


def test_wargear_and_only_outlive_a_change_of_size(player):
    terminators = picked(MARINES + "terminator-squad")
    player.open("40k", sides=[terminators, picked(MARINES + "intercessor-squad", size=10)])
    player.unfold("Wargear: Terminator")
    player.fill({"Cyclone Missile Launcher": 1})
    size(player, "Attacker", 4)
    stages(player, "Models slain 1.17")
    player.press("Only")
    size(player, "Attacker", 10)
    link = player.link()
    player.open("dice")
    player.follow(link)
    stages(player, "Cyclone Missile Launcher - Frag")
    stages(player, "9 x A2")
    assert player.page.get_by_role("button", name="Only", pressed=True).count() == 1


def test_the_dead_stay_dead_and_an_edit_stays_made(player):
    edits = {"shooting": {"Shoota": SIXTHS | {"only": True}, "Kombi-skorcha": {"unused": True}}}
    player.open("40k", sides=[BLUE, picked(BOYZ) | {"edits": edits}])
    for _ in range(3):
        player.press("Boyz: lose a model")
    player.field("Leader", "Target").select_option("Warboss")
    player.says("chance to destroy Boyz (7 of 10 left) + Warboss")
    player.press("Swap sides")
    player.unfold("Kustom shoota")
    player.press("Do not use")
    player.says(at_least(2, 6 * 2, 1 / 6))
    shows(player.card("Attacker"), "Models left 7 of 10")
    player.press("Undo", "Attacker")
    stages(player, "Kustom shoota")


def test_a_wounded_model_is_on_show_and_typed_dead_do_not_shoot(player):
    red = side("Red", GUN | {"count": 2}, {"name": "Pair", "count": 2, "wounds": 2, "save": 4})
    player.open("40k", sides=[BLUE, red])
    for _ in range(3):
        player.press("Pair: lose a wound")
    shows(player.card("Target"), "3 wounds lost")
    player.says(f"{1 / 6:.1%} chance to destroy Red")
    player.press("Swap sides")
    player.says(at_least(2, 4, 1 / 6))
    shows(player.card("Attacker"), "It has lost 1 model, and the dead do not attack.")


def test_a_particular_model_is_lost(player):
    player.open("40k", sides=[RED, picked(BOYZ)])
    player.unfold("Lose a particular model")
    player.press("Nob: wounded")
    shows(player.card("Target"), "Wounds left 2 of 3")
    player.press("Boyz: lose a model")
    player.press("Boyz: lose a wound")
    player.press("Boyz: lose a wound")
    player.press("Swap sides")
    stages(player, "8 x A")
    assert "Kombi-skorcha" not in player.card("From attacks").inner_text()


def test_a_wrong_size_is_put_right_even_after_a_reload(player):
    player.open("40k", sides=[picked(BOYZ, size="x"), BLUE])
    player.field("Half range").check()
    shows(player.page.get_by_role("alert"), "'x' is not a whole number")
    size(player, "Attacker", 20)
    stages(player, "19 x A")
    assert player.page.locator(".wrong, .problem").count() == 0


def test_an_answer_catches_up_after_a_lost_connection(served):
    served.open("40k", sides=[picked(BOYZ), BLUE])
    served.page.context.set_offline(True)
    try:
        served.card("Attacker").get_by_label("Size").fill("20")
        shows(served.page.locator("#status"), "out of date")
        assert served.page.locator(".results > .answer").first.get_attribute("aria-busy") == "true"
    finally:
        served.page.context.set_offline(False)
    stages(served, "19 x A")
    shows(served.card("Attacker"), "19 × Shoota")


def test_saving_asks_before_it_replaces_and_clear_is_undone(player):
    player.open("40k", sides=[RED, BLUE])
    player.press("Save profile", "Target")
    player.fill({"Save": 7}, "Target")
    player.press("Save profile", "Target")
    player.press("Keep both")
    saved = dict(json.loads(player.page.evaluate("localStorage['oddsmith profiles']")))
    saves = {name: each["numbers"]["unit"]["groups"][0]["save"] for name, each in saved.items()}
    assert saves == {"Blue": 4, "Blue (2)": "7"}
    player.press("Clear", "Target")
    player.says("chance to destroy the target")
    player.press("Undo", "Target")
    player.says(f"{at_least(2, 4, 1 / 3)} chance to destroy Blue")


def open_profile(player, format_, name, role):
    stored = STORED["profiles"][f"format-{format_}"]
    player.page.evaluate("text => localStorage['oddsmith profiles'] = text", stored)
    player.field(f"Find the {role}").fill(name)
    player.page.get_by_role("option", name="Saved profile").click()


def test_a_profile_of_format_1_keeps_its_numbers_and_then_its_edits(player):
    player.open("40k", sides=[RED, BLUE])
    open_profile(player, 1, "Old mob", "target")
    player.says("of its 17 models")
    stages(player, f"Wounds {4 * 2 / 3 / 6:.2f}")
    shows(player.card("Target"), "Models left 16 of 20")
    player.field("Leader", "Target").select_option("None")
    player.says("Boyz (16 of 20 left). On average")
    stages(player, f"Wounds {4 * 2 / 3 / 6:.2f}")


def test_following_the_datasheet_takes_the_rules_that_saved_numbers_lack(player, catalogue):
    def saved(name):
        scenario = api.matchup({"attacker": BOYZ, "target": name}, catalogue)
        unit = {key: value for key, value in scenario["target"].items() if key != "stealth"}
        unit["groups"] = [
            {key: value for key, value in group.items() if key != "damaged_at"}
            for group in unit["groups"]
        ]
        assert unit != scenario["target"]
        return {"numbers": RED["numbers"] | {"unit": unit}, "pick": {"key": name}}

    tank, hidden = MARINES + "land-raider", "40kdc/11e/necrons/chronomancer"
    player.open("40k", sides=[saved(tank), saved(hidden)])
    for card in ("Attacker", "Target"):
        player.press("Follow the datasheet", card)
    state = state_in(player.link())
    assert "groups" not in state["sides"][0]["edits"]
    assert "unit" not in state["sides"][1]["edits"]


def test_a_link_and_a_profile_of_format_2(player):
    player.follow(player.url + STORED["format-2"]["choices"])
    stages(player, "5 x A1 BS3+ S4 AP-4 D1 [Assault] Hit 3+, wound 4+")
    shows(player.card("Target"), "Warboss − Wounds left 5 of 6")
    player.open("40k", sides=[RED, BLUE])
    open_profile(player, 2, "6 of 10", "attacker")
    stages(player, "5 x A1 BS3+ S4 AP-4 D1 [Assault]")


def test_the_page_opens_what_it_downloads(player, tmp_path):
    boyz = picked(BOYZ, leaders=[{"key": WARBOSS}], losses={"models_left": 6}, on=["Waaagh!"])
    settings = {"play": {"ruleset": "10e"}, "rules": {"hit.always_fails": "3"}}
    state = {"melee": True, "situation": {"charged": True}} | settings
    player.open("40k", sides=[boyz, picked(MARINES + "intercessor-squad")], **state)
    before = player.card("From attacks").inner_text()
    with player.page.expect_download() as download:
        player.press("Download")
    download.value.save_as(path := tmp_path / "scenario.json")
    player.open("40k", sides=[RED, BLUE])
    (wrong := tmp_path / "notes.json").write_text("Remember the dice")
    player.field("Scenario file").set_input_files(wrong)
    shows(player.page.locator("#notice"), "notes.json: this is not valid JSON")
    player.field("Scenario file").set_input_files(path)
    stages(player, before)
    player.page.go_back()
    player.says("chance to destroy Blue")


def test_groups_read_as_they_are_played(player):
    groups = [{"count": 1, "wounds": 1, "save": save} for save in (2, 4)]
    player.open("40k", sides=[side("Red", GUN | {"attacks": 1}), side("Blue", GUN, *groups)])
    player.field("Defender's order").select_option("group 2 first")
    second = player.card("Target").locator(".item").nth(1)
    second.get_by_label("Save", exact=True).fill("")
    second.get_by_label("Invulnerable save").fill("6++")
    shows(second, "1 × group 2 W1 · 7+ · 6++")
    assert "+++" not in second.inner_text()
    second.get_by_label("Group", exact=True).press_sequentially("Bare")
    assert player.field("Defender's order").input_value() == "Bare first"
    stages(player, f"Models slain {2 / 3 * 1 / 2 * 5 / 6:.2f}")
    player.unfold("Defences")
    assert player.page.get_by_label("Cover", exact=True).count() == 1


def test_a_pinned_outcome_keeps_its_row(player):
    player.open("40k", sides=[RED, BLUE])
    player.press("Pin to compare")
    player.fill({"Attacks": 1})
    shows(player.card("Distribution"), f"2 0% 0% {at_least(2, 4, 1 / 6)}")
    player.press("Unpin")


def test_trust_at_a_glance(player):
    captains = [{"key": MARINES + "captain"}] * 2
    target = picked(MARINES + "intercessor-squad", leaders=captains)
    player.open("40k", sides=[picked(MARINES + "terminator-squad"), target])
    trust = player.page.locator(".lead .trust")
    shows(trust, "All rules applied Data: 40kdc")
    shows(trust, "Profiles of October 2026")
    shows(player.card("Target"), "does not say that Captain and Captain can lead one unit")
    shows(player.page.locator(".lead"), "Depends on the situation: Fury of the First")
    player.fill({"Distance in inches": 9})
    stages(player, "AP-2")
    if not player.page.evaluate("document.documentElement.dataset.engine == 'server'"):
        assert trust.get_by_role("button").count() == 0
    player.open("40k", sides=[picked("40kdc/11e/tyranids/norn-assimilator"), BLUE], melee=False)
    shows(trust, "1 rule not applied Norn Assimilator, Toxinjector Harpoon: Harpooned")


def test_the_update_button_waits_to_be_pressed(served):
    posted = []
    answer = {"added": 2, "changed": 1, "removed": 0, "notes": [], "sources": [{"version": "2031"}]}

    def stand_in(route):
        if route.request.method == "GET":
            return route.fallback()
        posted.append(route.request.url)
        return route.fulfill(json=answer)

    served.page.route("**/api/page/update", stand_in)
    served.open("40k", sides=[picked(BOYZ), BLUE])
    served.page.get_by_role("button", name="Update").wait_for()
    assert posted == []
    served.press("Update")
    shows(served.page.locator(".trust"), "Updated to 2031: 2 datasheets added, 1 changed")
    assert len(posted) == 1
    served.page.reload()
    served.page.unroute("**/api/page/update")


def test_a_loadout_and_a_stratagem_are_taken_at_a_tap(player, catalogue):
    names = {"attacker": "5 Terminator Squad", "target": "10 Boyz"}
    player.open("40k", sides=[picked(MARINES + "terminator-squad"), picked(BOYZ)])
    row = api.options(names, catalogue)["usable"][0]
    panel = player.unfold("What if")
    panel.get_by_role("button", name=f"Use {row['name']}").click()
    player.unfold("What if")
    stages(player, f"Models slain {row['score']['models_slain']:.2f}")
    player.press("Undo", "Attacker")
    asked = {"for": names["attacker"], "against": names["target"], "phase": "shooting"}
    best = api.best(asked, catalogue)["loadouts"][0]
    player.unfold("Loadouts")
    player.settle()
    player.press(f"Take {best['option']}")
    stages(player, f"Models slain {best['cells'][0]['models_slain']:.2f}")


def test_two_stratagems_are_questioned_and_a_unit_grows_after_losses(player, catalogue):
    on = ["Merciless Veterans", "Crucible of Battle"]
    last = picked(MARINES + "terminator-squad", on=on, losses={"models_left": 1})
    player.open("40k", sides=[last, picked(BOYZ)])
    shows(player.page.locator(".lead"), "2 stratagems are on")
    names = {"attacker": "5 Terminator Squad", "target": "10 Boyz", "attacker_with": on}
    answer = api.needed(api.matchup(names, catalogue))
    panel = player.unfold("How many it takes")
    shows(panel, f"{answer['unit_size']} models: {answer['p_wipe']:.1%}")
    shows(panel, "The datasheet allows 10 at most.")


def test_the_headline_is_the_measure_that_is_asked_for(player):
    blue = side("Blue", GUN, {"count": 2, "wounds": 4, "save": 4})
    player.open("40k", sides=[RED, blue], measure="share")
    player.says(f"{4 / 6 / 8:.1%} of the wounds of Blue")
    player.field("Headline").select_option("Chance to destroy")
    player.says("0% chance to destroy Blue")
