"""A game on the Armies page, in Chromium. What the page shows is what the library gives."""

import copy
import json
import tomllib
from pathlib import Path

import pytest

from oddsmith import api
from tests.web.driving import PATIENCE, shows
from tests.web.test_frame import LARGE_TEXT, OPEN_ALL, OVERFLOWING

pytestmark = pytest.mark.slow

ORKS = "Raiders (270 points)\nOrks\n\nBoyz (90 points)\n\nWarbikers (80 points)\n"
MARINES = "Wardens (190 points)\nSpace Marines\n\nIntercessor Squad (80 points)\n"
LED = f"{MARINES}\nCaptain (80 points)\n"
PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 720}
DROP = """(card, text) => {
    const dataTransfer = new DataTransfer();
    const units = Uint16Array.from("\\ufeff" + text, (letter) => letter.charCodeAt(0));
    dataTransfer.items.add(new File([units], "utf-16.txt"));
    card.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def game_of(army=None, enemy=None):
    """Marines against Orks, with these fields on each side."""
    return {
        "format": 1,
        "army": {"list": {"text": LED}, **(army or {})},
        "enemy": {"list": {"text": ORKS}, **(enemy or {})},
    }


def duel(**army):
    """One unit a side, which is quick to plan."""
    mob = ORKS.partition("\nWarbikers")[0]
    return game_of({"list": {"text": MARINES}, **army}, {"list": {"text": mob}})


def play(visitor, game, **view):
    visitor.open("armies", game=game, view={"attackers": "army", "melee": False, **view})


def forget_games(visitor):
    """Leave the page, and let the next game be the one that the browser keeps."""
    visitor.open("dice")
    visitor.page.evaluate("localStorage.removeItem('oddsmith.game')")


def tap(visitor, name, card=None):
    within = visitor.card(card).first if card else visitor.page
    within.get_by_role("button", name=name, exact=True).click()


def downloaded(visitor):
    if not visitor.page.locator(".lists[open]").count():
        visitor.unfold("Lists")
    with visitor.page.expect_download() as download:
        tap(visitor, "Download")
    return json.loads(Path(download.value.path()).read_text("utf-8"))


def choose_file(field, name, content):
    field.set_input_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})


def shooting(game, catalogue):
    """The army's cells."""
    return api.matrix({"game": game, "phase": "shooting"}, catalogue)["grids"][0]["cells"]


@pytest.fixture
def phone(visitor):
    visitor.page.set_viewport_size(PHONE)
    yield visitor
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    visitor.page.set_viewport_size(DESKTOP)


def test_a_cell_of_two_lists_opens_its_fight(visitor, catalogue):
    names = {"attacker": "Intercessor Squad", "target": "Boyz"}
    expected = api.attack(api.matchup(names, catalogue))["models_slain"]["mean"]
    visitor.open("armies")
    visitor.fill({"Your list, as text": ORKS})
    visitor.card("Their list").evaluate(DROP, MARINES)
    visitor.field("They attack").check()
    visitor.field("Show").select_option("Models slain")
    visitor.press(f"Intercessor Squad against Boyz: {expected:.1f}")
    shows(visitor.card("From attacks"), f"Models slain {expected:.2f}")
    shows(visitor.card("Target"), "Wargear: Boyz")


def test_one_list_meets_standard_targets(visitor):
    visitor.open("armies", lists={"army": {"text": MARINES}, "enemy": {}})
    visitor.field("Show").select_option("Chance to destroy")
    cell = visitor.page.locator(".heat button").first
    chance = cell.inner_text()
    cell.click()
    visitor.says(f"{chance} chance to destroy")


def test_a_list_of_another_edition_can_be_read_as_this_one(visitor):
    visitor.open("armies")
    visitor.fill({"Your list, as text": f"{MARINES}\nExported with App Version: v1.30.0 (1)\n"})
    shows(visitor.card("Your list"), "set its edition to 11e")
    visitor.field("Edition", "Your list").select_option("Read it as 11e")
    visitor.page.locator(".heat button").first.click()
    shows(visitor.card("Attacker"), "Wargear: Intercessor Squad")


def test_the_cards_reach_the_ranking_and_the_fight(phone, catalogue):
    play(phone, game_of(), tab="units")
    phone.field("Captain leads").select_option("Intercessor Squad")
    ours = "Intercessor Squad + Captain"
    for name in ("Intercessor Squad: lose a model", "Intercessor Squad: lose a wound") * 2:
        tap(phone, name, ours)
    phone.card(ours).get_by_text("Situation and rules").click()
    phone.card(ours).get_by_role("switch", name="Bolter Discipline").first.check()
    phone.field("Theirs").check()
    tap(phone, "Warbikers: lose a wound")
    phone.card("Warbikers").get_by_text("Situation and rules").click()
    phone.field("In cover", "Warbikers").check()
    shows(phone.card("Warbikers").locator("h3"), "In cover")

    squad = {"models_left": 3, "wounds_left": 1, "with": ["Bolter Discipline"]}
    bikers = api.game({"game": game_of()}, catalogue)["enemy"]["units"][1]["members"][0]
    game = game_of(
        {"attach": ["Captain + Intercessor Squad"], "units": {"Intercessor Squad": squad}},
        {"units": {"Warbikers": {"wounds_left": bikers["wounds"] - 1, "cover": True}}},
    )
    [[boyz, bikes]] = shooting(game, catalogue)
    tap(phone, "Its threats", "Warbikers")
    shows(phone.page.get_by_role("list", name="Threats"), f"{bikes['share']:.1%}")
    phone.field("Rank for").select_option(f"Yours: {ours}")
    phone.field("Targets").first.check()
    ranked = phone.page.get_by_role("list", name="Targets").get_by_role("button")
    shares = sorted((boyz["share"], bikes["share"]), reverse=True)
    assert ranked.locator(".figure").all_inner_texts() == [f"{each:.1%}" for each in shares]

    entries = phone.page.evaluate("history.length")
    ranked.filter(has_text="Warbikers").dblclick()
    phone.says(f"{bikes['share']:.1%} of the wounds")
    assert phone.page.evaluate("history.length") == min(entries + 1, 50)
    phone.page.go_back()
    shows(ranked.first, f"{shares[0]:.1%}")
    assert downloaded(phone) == game


def test_a_turn_is_played_and_undone(phone, catalogue):
    play(phone, game := game_of(), tab="turn")
    first = api.turn({"game": game}, catalogue)
    step, target = first["next"], first["next"]["targets"][0]["name"]
    phone.says(step["attacker"])
    shows(phone.card("Next"), f"for {first['plan']['value']:.0f} points")
    shows(phone.card("Next").locator(".trust"), "Data:")
    phone.field(f"{target}: models slain").get_by_label("2").check()
    tap(phone, "Done: plan again")

    result = {"fired": [step["attacker"]], "lost": {target: "2 models"}}
    second = api.turn({"game": game, **result}, catalogue)
    phone.says(second["next"]["attacker"])
    shows(phone.card("The rest of the phase"), f"{second['plan']['value']:.0f} points")
    phone.settle()
    barred = second["next"]["targets"][0]["name"]
    tap(phone, f"Out of reach: {barred}")
    phone.card("Next").get_by_role("group", name=f"At {barred}").wait_for(state="detached")
    phone.settle()
    tap(phone, "Skip it")
    phone.says("The phase is over")
    tap(phone, "Undo")
    tap(phone, "Undo")
    assert downloaded(phone) == second["game"]
    tap(phone, "New turn")
    shows(phone.card("Next"), "2 units to go")
    assert downloaded(phone) == second["game"] | {"army": game["army"]}


def test_what_holds_for_every_attack_is_part_of_the_game(served, catalogue):
    play(served, game := game_of(), tab="turn")
    served.unfold("For every attack")
    for fact in ("Stood still", "Cover"):
        served.field(fact).check()
        served.settle()
    tap(served, "Undo")
    assert not served.field("Cover").is_checked()
    assert downloaded(served) == game | {"situation": {"stationary": True}}
    served.settle()
    tap(served, "Skip it")
    shows(served.card("The rest of the phase"), "Done: 1 unit")

    game["situation"] = {"cover": False, "distance": 30}
    choose_file(served.field("Game file"), "game.json", json.dumps(game))
    tap(served, "Map")
    shows(served.page.locator(".game"), "For every attack: not cover, distance 30.")
    served.field("Distance 30").uncheck()
    assert downloaded(served)["situation"] == {"cover": False}

    served.open("armies", game=game_of(), situation={"cover": True})
    [[cell, _], _] = shooting(game_of() | {"situation": {"cover": True}}, catalogue)
    shows(served.page.locator(".heat button").first, f"{cell['share']:.1%}")


def test_a_step_that_is_begun_outlasts_a_new_plan_and_a_reload(served, catalogue):
    play(served, game := game_of(), tab="turn")
    step = api.turn({"game": game}, catalogue)["plan"]["steps"][-1]
    attacker, target = step["attacker"], step["weapons"][0]["target"]
    served.press(attacker, "The rest of the phase")
    served.field(f"{target}: models slain").get_by_label("2").check()
    served.fill({f"Inches to {target}": 99})
    served.page.keyboard.press("Enter")
    shows(served.card("Next"), f"Earlier attacks at {target}")
    served.page.reload()
    shows(served.card("Next"), f"Earlier attacks at {target}")
    served.says(attacker)
    served.settle()
    tap(served, "Done: plan again")
    shows(served.card("The rest of the phase"), "Done: 1 unit")
    game = downloaded(served)
    assert game["army"]["units"][attacker]["fired"]
    assert game["enemy"]["units"][target] == {"models_left": {"Boyz": 8, "Warbikers": 1}[target]}


def test_a_tapped_result_stays_with_its_own_game(served):
    def slain(number, visitor=served):
        visitor.settle()
        visitor.card("Next").locator(f"[data-focus$='models slain {number}']:checked").wait_for()

    forget_games(served)
    play(served, game := duel(), tab="turn")
    other = copy.copy(served)
    with served.page.context.new_page() as other.page:
        served.field("Boyz: models slain").get_by_label("2").check()
        other.page.goto(f"{served.url}#/armies")
        slain(2, other)
        other.field("Boyz: models slain").get_by_label("3").check()
        slain(3)
        tap(other, "Skip it")
        other.says("The phase is over")
        tap(other, "New turn")
        slain(0, other)
        slain(0)
    served.field("Boyz: models slain").get_by_label("4").check()
    tap(served, "Undo")
    served.says("The phase is over")
    tap(served, "Undo")
    slain(3)

    play(served, game | {"situation": {"cover": True}}, tab="turn")
    slain(0)
    tap(served, "Go back to that")
    slain(3)
    served.unfold("Lists")
    served.field("Their list, as text").press_sequentially(" ")
    slain(0)


def test_the_step_has_the_planners_note_on_command_points(visitor, catalogue):
    game = duel(cp=0)
    [said] = [n for n in api.turn({"game": game, "cp": 1}, catalogue)["notes"] if "CP left" in n]
    view = {"attackers": "army", "melee": False, "tab": "turn"}
    visitor.open("armies", game=game, view=view, plan={"cp": 1})
    shows(visitor.card("Next"), said)


def test_tabs_and_back_follow_the_game_but_not_an_old_link(served):
    def boyz_left(number, visitor=served):
        shows(visitor.field("Boyz: models left"), f"{number} of 10")

    def fight(visitor):
        tap(visitor, "Map")
        visitor.settle()
        visitor.page.locator(".heat button").first.click()
        shows(visitor.page.locator(".copied"), "This fight is a copy.")

    play(served, game_of(), tab="units")
    tap(served, "Boyz: lose a model")
    old, other = served.link(), copy.copy(served)
    with served.page.context.new_page() as other.page:
        other.page.goto(old)
        tap(other, "Boyz: lose a model")
        boyz_left(8)
        fight(served)
        tap(other, "Boyz: lose a model")
        served.page.go_back()
        tap(served, "Units")
        boyz_left(7)

        other.follow(old)
        fight(other)
        other.page.get_by_role("link", name="Back to the game").click()
        tap(other, "Units")
        boyz_left(9, other)
        tap(other, "Boyz: lose a model")
        served.page.locator(".displaced").wait_for()
        boyz_left(7)
        tap(served, "Go back to that")
        tap(served, "Boyz: lose a model")
        boyz_left(7, other)
    # Someone who is sent the fight has no game to go back to.
    fight(served)
    served.page.evaluate("localStorage.clear()")
    served.page.reload()
    served.settle()
    assert not served.page.locator(".copied").count()


def test_another_lists_text_has_none_of_the_old_losses(served):
    play(served, game := game_of(enemy={"units": {"Boyz": {"models_left": 4}}}), tab="units")
    served.unfold("Lists")
    box, rivals = served.field("Their list, as text"), ORKS.replace("Raiders", "Rivals")
    for selected, text, left in [(999, ORKS, 4), (7, "Mob", 4), (len(ORKS) - 5, rivals, 10)]:
        box.evaluate("(box, end) => (box.focus(), box.setSelectionRange(0, end))", selected)
        served.page.keyboard.insert_text(text)
        served.settle()
        shows(served.field("Boyz: models left"), f"{left} of 10")
    tap(served, "Undo")
    assert downloaded(served) == game
    box.evaluate("(box) => (box.focus(), box.setSelectionRange(1, 999))")
    for _ in range(2):
        served.page.keyboard.press("Backspace")
    served.page.keyboard.insert_text(rivals)
    served.settle()
    assert downloaded(served) == game_of(enemy={"list": {"text": rivals}})


def test_losses_follow_a_unit_when_its_namesake_is_deleted(phone, catalogue):
    head, small, large = "Orks\n\n", "Boyz (90 points)\n\n", "Boyz (180 points)\n"
    units = {"Boyz #1": {"models_left": 4}, "Boyz #2": {"models_left": 7}}
    game = game_of(enemy={"list": {"text": head + small + large}, "units": units})
    play(phone, game, tab="units", side="enemy")
    phone.unfold("Lists")
    box = phone.field("Their list, as text")
    # In two goes, with no such unit in between.
    for start, end in [(2, len(small) - 2), (0, 4)]:
        span = [len(head) + start, len(head) + end]
        box.evaluate("(box, span) => (box.focus(), box.setSelectionRange(...span))", span)
        phone.page.keyboard.press("Backspace")
        phone.settle()
    after = game_of(enemy={"list": {"text": head + large}, "units": {"Boyz": units["Boyz #2"]}})
    [boyz] = api.game({"game": after}, catalogue)["enemy"]["units"][0]["members"]
    shows(phone.field("Boyz: models left"), f"{boyz['models_left']} of {boyz['models']}")
    shows(phone.card("Their list"), "Boyz #2 is now Boyz,")
    assert downloaded(phone) == after
    tap(phone, "Undo the edit")
    assert downloaded(phone) == game
    assert not phone.card("Their list").locator(".remark").count()


def test_a_lists_rules_are_off_until_they_are_switched_on(visitor, catalogue):
    hidden = {"units": {"Boyz": {"cover": True}}}
    play(visitor, game_of(enemy=hidden))
    shows(visitor.card("Wardens against Raiders"), "No detachment, so its rule and stratagems are")
    tap(visitor, "Change the rules of Wardens")
    whole = visitor.card("Wardens: the whole list")
    whole.locator("summary", has_text="Detachment").click()
    whole.get_by_label("Gladius Task Force").check()
    shows(whole, "Gladius Task Force. Off:")
    whole.locator("summary", has_text="Stratagems").click()
    whole.get_by_role("switch", name="Storm of Devastation").first.check()
    shows(whole, "Gladius Task Force. On: Storm of Devastation. Off:")
    visitor.card("Captain").get_by_text("Situation and rules").click()
    visitor.card("Captain").get_by_role("switch", name="Storm of Devastation").first.uncheck()
    tap(visitor, "Map")
    captain = {"Captain": {"without": ["Storm of Devastation"]}}
    game = game_of(
        {"with": ["Gladius Task Force", "Storm of Devastation"], "units": captain}, hidden
    )
    cells = shooting(game, catalogue)
    assert cells[0] != shooting(game_of(enemy=hidden), catalogue)[0]
    visitor.settle()
    drawn = visitor.page.locator(".heat button")
    for button, cell in zip(drawn.all(), (cell for row in cells for cell in row), strict=True):
        shows(button, f"{cell['share']:.1%}")
    assert downloaded(visitor) == game


def test_what_is_left_out_is_marked_and_not_folded(visitor):
    doubtful = f"{MARINES}• 5x Bolt rifle\n• 1x Moon cannon\n"
    doubtful += "\nCaptain (80 points)\n\nWhale (30 points)\n"
    play(visitor, game_of({"list": {"text": doubtful}}))
    assert visitor.page.locator(".omitted").get_by_text("Whale has no profiles").is_visible()
    rows = visitor.page.locator(".heat tbody tr")
    assert [row.locator(".trust-mark").count() for row in rows.all()] == [2, 0, 0]
    shows(visitor.page.locator(".trust:not(.omitted)"), "Moon cannon")


def test_a_game_is_kept_shared_and_opened(visitor):
    def boyz_left(number):
        shows(visitor.field("Boyz: models left"), f"{number} of 10")

    play(visitor, duel(), tab="units")
    tap(visitor, "Boyz: lose a model")
    shared, saved = visitor.link(), downloaded(visitor)
    tap(visitor, "Boyz: lose a model")
    tap(visitor, "Turn")
    slain = visitor.field("Boyz: models slain").get_by_label("2")
    visitor.settle()
    slain.check()
    visitor.link()
    # As a phone does after discarding the tab, or when it starts the app from its icon.
    visitor.page.evaluate("history.replaceState(null, '', '#/armies')")
    visitor.page.reload()
    assert slain.is_checked(timeout=4 * PATIENCE)
    tap(visitor, "Units")
    boyz_left(8)
    visitor.follow(shared)
    boyz_left(9)
    tap(visitor, "Go back to that")
    boyz_left(8)
    for left in (9, 10):
        tap(visitor, "Undo")
        boyz_left(left)
    visitor.unfold("Lists")
    choose_file(visitor.field("Game file"), "game.json", json.dumps(saved))
    boyz_left(9)
    choose_file(visitor.field("Game file"), "other.json", '{"weapons": []}')
    shows(visitor.page.locator("#notice"), "this is not a saved game")
    tap(visitor, "New game")
    assert visitor.field("Their list, as text").input_value() == ""
    tap(visitor, "Undo")
    assert downloaded(visitor) == saved


@pytest.mark.parametrize("kept_in", ["browser", "link"])
def test_a_game_that_a_player_already_has(visitor, served, kept_in):
    here = Path(__file__).parent
    forget_games(visitor)
    if kept_in == "link":
        links = tomllib.loads((here / "links.toml").read_text("utf-8"))
        visitor.follow(visitor.url + links["format-2"]["game"])
    else:
        # A reload would start the exported site's Python again. A tab with no game resumes it too.
        visitor.open("armies", view={"attackers": "army", "melee": False, "tab": "units"})
        visitor.open("dice")
        stored = (here / "stored-game-1.json").read_text("utf-8")
        visitor.page.evaluate("(text) => localStorage.setItem('oddsmith.game', text)", stored)
        if visitor is served:
            visitor.page.reload()
        visitor.page.get_by_role("link", name="Armies").click()
    shows(visitor.field("Boyz: models left"), "8 of 10")
    shows(visitor.card("Intercessor Squad + Captain").locator("h3"), "Stood still")
    if kept_in == "browser":
        tap(visitor, "Undo")
        shows(visitor.field("Boyz: models left"), "9 of 10")


def test_reach_distance_and_a_named_loss(visitor, catalogue):
    play(visitor, game_of(), tab="turn")
    visitor.unfold("Reach")
    tap(visitor, "All reach none")
    visitor.says("The phase is over")
    visitor.field("Intercessor Squad").select_option("Only Warbikers")
    visitor.says("Intercessor Squad")
    visitor.settle()
    for inches in ("far", "10,5"):
        visitor.fill({"Inches to Warbikers": inches})
        visitor.page.keyboard.press("Enter")
    shows(visitor.page.locator("#notice"), "“far” is not a number of inches.")
    tap(visitor, "Units")
    squad = visitor.card("Intercessor Squad")
    assert squad.locator("h3 .badge").all_inner_texts() == ["Distances given", "Reaches 1 of 2"]
    squad.get_by_text("Situation and rules").click()
    squad.get_by_label("lose a model by its name").select_option("Intercessor Sergeant")
    entry = {"reach": ["Warbikers"], "targets": {"Warbikers": {"distance": 10.5}}}
    entry |= {"models_left": 4, "lost": ["Intercessor Sergeant"]}
    units = {"Intercessor Squad": entry, "Captain": {"reach": []}}
    assert downloaded(visitor) == game_of({"units": units})


def test_an_advance_ends_standing_still(visitor):
    play(visitor, duel(units={"Intercessor Squad": {"stationary": True}}), tab="units")
    squad = visitor.card("Intercessor Squad")
    squad.get_by_text("Situation and rules").click()
    squad.get_by_label("Advanced").check()
    visitor.settle()
    assert not squad.get_by_label("Stood still").is_checked()
    assert downloaded(visitor) == duel(units={"Intercessor Squad": {"advanced": True}})


def test_like_weapons_that_split_are_told_apart_by_their_bearers(served):
    aims = [("Gun", 4, "Tank", "Chief"), ("Gun", 6, "Car", "Guard"), ("Axe", 1, "Car", "Guard")]
    weapons = [dict(zip(("name", "count", "target", "bearer"), aim, strict=True)) for aim in aims]
    served.open("dice")
    script = "async (step) => (await import('./forty/table/plan.js')).volleys(step)"
    lines = [" ".join(line).split() for line in served.page.evaluate(script, {"weapons": weapons})]
    times = "\N{MULTIPLICATION SIGN}"
    assert [" ".join(words).replace(times, "x") for words in lines] == [
        "Tank 4 x Gun of Chief",
        "Car 6 x Gun of Guard, 1 x Axe",
    ]


@pytest.mark.parametrize("tab", ["units", "map", "turn"])
def test_a_game_fits_a_small_phone_with_large_text(visitor, tab):
    play(visitor, game_of(), tab=tab, layout="unit")
    visitor.page.evaluate(OPEN_ALL)
    try:
        visitor.page.set_viewport_size({"width": 320, "height": 600})
        visitor.page.evaluate(LARGE_TEXT, "150%")
        assert visitor.page.evaluate(OVERFLOWING) == []
    finally:
        visitor.page.evaluate(LARGE_TEXT, "")
        visitor.page.set_viewport_size(DESKTOP)


def test_a_wrong_file_leaves_the_list(visitor):
    play(visitor, game_of())
    visitor.unfold("Lists")
    choose_file(visitor.card("Your list").locator("[type=file]"), "notes.txt", "Buy milk.\n")
    shows(visitor.page.locator("#notice"), "The list is as it was.")
    assert visitor.field("Your list, as text").input_value() == LED


def test_a_stale_cell_does_not_open(visitor):
    play(visitor, duel())
    visitor.unfold("For every attack")
    # In one task, so that no answer can come between. The first fight to be asked for opens.
    both = "(box) => (box.click(), document.querySelector('.heat button').click())"
    visitor.field("Cover").evaluate(both)
    visitor.settle()
    visitor.page.locator(".heat button").first.click()
    visitor.says("of the wounds")
    assert visitor.field("Cover", "Situation").is_checked()


def test_a_long_list_can_be_cut_down_and_its_map_keeps_its_place(visitor):
    horde = "Horde (5580 points)\nOrks\n" + "\nBoyz (90 points)\n" * 62
    play(visitor, game_of(enemy={"list": {"text": horde}}), attackers="enemy")
    visitor.field("Boyz #1").uncheck()
    shows(visitor.card("Their list has"), "61 units in play")
    tap(visitor, "Keep the first 60")
    last = visitor.page.get_by_role("button", name="Boyz #61 against Captain")
    last.scroll_into_view_if_needed()
    assert visitor.page.locator(".heat tbody tr").count() == 60
    frame = visitor.page.locator(".scroll").bounding_box()
    head = visitor.page.get_by_role("columnheader", name="Captain").bounding_box()
    assert head["y"] == pytest.approx(frame["y"], abs=3)
    place = last.bounding_box()
    last.click()
    visitor.says("of the wounds")
    visitor.page.go_back()
    last.wait_for()
    visitor.settle()
    assert last.bounding_box() == pytest.approx(place, abs=2)
