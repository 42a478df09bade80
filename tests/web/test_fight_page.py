"""The 40k page in Chromium. Most tests start from four shots that each slay with chance 1/6."""

import json
from math import comb

import pytest

from oddsmith import api, cli
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.web import fights, questions
from tests.web.driving import shows

pytestmark = pytest.mark.slow

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"


def at_least(count, dice, chance):
    terms = (comb(dice, k) * chance**k * (1 - chance) ** (dice - k) for k in range(count, dice + 1))
    return f"{sum(terms):.1%}"


def side(name, gun, *groups):
    unit = {"name": name, "toughness": 4, "groups": groups}
    return {"numbers": {"unit": unit, "shooting": {"weapons": [gun]}, "fighting": {"weapons": []}}}


GUN = {"name": "Gun", "attacks": 4, "skill": 3, "strength": 4}
RED = side("Red", GUN, {"count": 1, "wounds": 1, "save": 7})
BLUE = side("Blue", GUN | {"attacks": 1}, {"name": "Guard", "count": 2, "wounds": 1, "save": 4})


@pytest.fixture
def fight(visitor):
    visitor.open("40k", sides=[RED, BLUE])
    return visitor


def test_a_fact_of_the_table_turns_an_ability_on(visitor):
    gun = GUN | {"effects": [{"name": "Point Blank", "when": "closest", "set_attacks": 6}]}
    red = side("Red", gun, {"count": 1, "wounds": 1, "save": 7})
    red["numbers"]["unchecked"] = {"attack": ["Point Blank"]}
    visitor.open("40k", sides=[red, BLUE])
    visitor.says(at_least(2, 4, 1 / 6))
    visitor.unfold("For abilities").get_by_label("Closest target").check()
    visitor.says(at_least(2, 6, 1 / 6))
    shows(visitor.card("From attacks"), "1 x A6 BS3+ S4")
    shows(visitor.page.locator(".trust"), "Not checked against printed text: Point Blank")


def test_a_fight_built_from_nothing(visitor):
    visitor.open("40k")
    visitor.press("Clear", "Attacker")
    visitor.press("Clear", "Target")
    visitor.fill({"Attacks": 4, "Skill": "3+"}, "Attacker")
    visitor.fill({"Models": 2}, "Target")
    visitor.says(f"{at_least(2, 4, 1 / 6)} chance to destroy the target")
    shows(visitor.card("Distribution"), f"1 {4 * 5**3 / 6**4:.1%} {at_least(1, 4, 1 / 6)}")
    shows(visitor.card("From attacks"), "Attacks 4.00 Hits 2.67 Wounds 1.33")
    visitor.press("Add weapon")
    visitor.says(at_least(2, 5, 1 / 6))
    visitor.press("Add group")
    shows(visitor.card("Each group's losses"), "5 × group 2")


def test_swap(fight):
    fight.press("Swap sides")
    fight.says("33.3% chance to destroy Red")


def test_switches_and_rulesets(fight):
    fight.field("Cover", "Situation").check()
    fight.says(at_least(2, 4, 1 / 2 * 1 / 2 * 1 / 2))
    fight.field("Ruleset").select_option("10e")
    fight.says(at_least(2, 4, 2 / 3 * 1 / 2 * 1 / 3))
    fight.unfold("Buffs")
    fight.field("+1 to hit").check()
    fight.says(at_least(2, 4, 5 / 6 * 1 / 2 * 1 / 3))
    fight.unfold("Edit the ruleset")
    fight.fill({"Hit: always fails up to": 3})
    fight.says(at_least(2, 4, 1 / 2 * 1 / 2 * 1 / 3))


def test_a_wrong_value_is_marked_and_kept(fight):
    fight.fill({"Skill": "9+"})
    shows(fight.card("Attacker"), "'9+' is not a roll")
    skill = fight.field("Skill")
    assert (skill.get_attribute("aria-invalid"), skill.input_value()) == ("true", "9+")
    assert fight.page.locator(".verdict").count() == 0
    fight.fill({"Skill": "2+"})
    fight.says(at_least(2, 4, 5 / 24))
    assert skill.get_attribute("aria-invalid") is None


def test_a_link_holds_the_fight_and_a_name_stays_text(fight):
    fight.fill({"Unit name": SCRIPT, "Group": SCRIPT, "Save": 7}, "Target")
    link = fight.link()
    fight.open("dice")
    fight.follow(link)
    fight.says(f"{at_least(2, 4, 1 / 3)} chance to destroy {SCRIPT}")
    shows(fight.unfold("Die by die"), SCRIPT)
    assert fight.page.locator("main script, main img").count() == 0


def test_pin(fight):
    fight.press("Pin to compare")
    fight.fill({"Attacks": 8})
    shows(fight.card("pinned"), f"Destroyed {at_least(2, 4, 1 / 6)} {at_least(2, 8, 1 / 6)}")
    fight.press("Unpin")


def test_a_saved_profile_is_found_again(fight):
    fight.press("Save profile", "Target")
    fight.open("40k")
    fight.fill({"Attacks": 4, "How many": 1, "Strength": 4, "Armour penetration": 0})
    fight.field("Find the target").fill("blue")
    fight.page.get_by_role("option", name="Saved profile").click()
    fight.says(f"{at_least(2, 4, 1 / 6)} chance to destroy Blue")


def test_the_command_line_reads_a_download(fight, tmp_path, capsys):
    with fight.page.expect_download() as download:
        fight.press("Download")
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    capsys.readouterr()
    assert cli.run(["attack", str(path), "--json", "--exact"]) == 0
    assert json.loads(capsys.readouterr().out)["p_wipe"] == "19/144"


def test_advice(visitor):
    groups = [
        {"name": n, "count": 1, "wounds": 1, "save": s} for n, s in (("Bare", 7), ("Mail", 2))
    ]
    visitor.open("40k", sides=[side("Red", GUN | {"attacks": 1}), side("Blue", GUN, *groups)])
    orders = visitor.unfold("Defender's orders")
    shows(orders, f"Mail → Bare {1 / 18:.3f}")
    shows(orders, f"Bare → Mail {1 / 3:.3f}")
    shows(orders, "Always Mail → Bare")
    shows(visitor.unfold("What if"), f"+1 AP +{1 / 18:.2f}")
    shows(
        visitor.unfold("Attacker's plan"),
        f"The obvious play is the best: {1 / 18:.3f} models slain",
    )
    visitor.field("Defender's order").select_option("Bare first")
    shows(visitor.card("From attacks"), "Models slain 0.33")


def test_how_many_it_takes(fight):
    panel = fight.unfold("How many it takes")
    fight.fill({"Chance wanted": "50%"})
    shows(panel, f"10 attacks: {at_least(2, 10, 1 / 6)}")


def test_typed_dice(fight):
    trace = fight.unfold("Die by die")
    fight.fill({"Save dice, as rolled": "634"})
    shows(trace, "1 model slain, 1 wound lost, from 1 failed save.")
    fight.press("Roll")
    trace.locator(".rolls").first.wait_for()
    assert trace.locator(".rolls").first.locator(".die").count() == 4


def test_datasheets_by_keyboard(visitor, catalogue):
    def expect(attacker, target, **more):
        scenario = api.matchup({"attacker": attacker, "target": target} | more, catalogue)
        answer = api.attack(scenario)
        shows(visitor.card("From attacks"), f"Wounds lost {answer['wounds_lost']['mean']:.2f}")
        return answer

    visitor.open("40k")
    visitor.find(attacker="10 hellblaster", target="boyz")
    answer = expect("10 Hellblaster Squad", "Boyz")
    shows(visitor.card("Rules: 11e"), answer["notes"][0])
    visitor.card("Target").get_by_label("Size").fill("20")
    visitor.settle()
    visitor.field("Leader", "Target").select_option("Warboss")
    names = "10 Hellblaster Squad", "20 Boyz + Warboss"
    expect(*names)

    visitor.fill({"Toughness": 9})
    visitor.page.get_by_role("switch", name="Waaagh!").press("Space")
    tougher = [{"model": kind, "toughness": 9} for kind in ("Boy", "Nob")]
    expect(*names, target_patch=tougher, **{"with": "Waaagh!"})

    visitor.unfold("Wargear: Hellblaster")
    visitor.fill({"Plasma Incinerator": 4})
    shows(visitor.card("From attacks"), f"Attacks {4 * 2 + 6}.00")


def test_edited_models_count_in_hazardous_losses(visitor):
    """Ten tests each fail on 1 or 2, and a model of one wound dies of each failure."""
    visitor.open("40k")
    visitor.find(target="10 hellblaster")
    for fold in visitor.card("Target").locator("details:not([open]) > summary").all()[::-1]:
        if fold.is_visible():
            fold.click()
    for wounds in visitor.card("Target").get_by_label("Wounds", exact=True).all():
        wounds.fill("1")
    visitor.press("Swap sides")
    shows(visitor.page.locator("body"), "3.33 mortal wounds and 3.33 models")


@pytest.fixture
def agrees(visitor, catalogue, capsys):
    """Checks the page against what `oddsmith attack` prints for these arguments."""

    def check(*arguments):
        capsys.readouterr()
        assert cli.run(["attack", *arguments, "--json", "--db", str(catalogue.path)]) == 0
        answer = json.loads(capsys.readouterr().out)
        visitor.settle()
        means = (answer[key]["mean"] for key in ("wounds_lost", "models_slain"))
        shows(visitor.card("From attacks"), "Wounds lost {:.2f} Models slain {:.2f}".format(*means))
        return answer["hits"]["mean"]

    return check


def test_leaders_switches_melee_and_swap_agree_with_the_command_line(visitor, agrees):
    visitor.open("40k")
    visitor.find(attacker="10 intercessor squad", target="20 boyz")
    visitor.page.get_by_role("switch", name="Bolter Discipline").first.check()
    visitor.settle()
    visitor.field("Leader", "Attacker").select_option("Captain")
    marines, drill = "10 Intercessor Squad + Captain", ("--with", "Bolter Discipline")
    agrees(marines, "20 Boyz", *drill)
    visitor.field("Fighting").check()
    agrees(marines, "20 Boyz", "--melee", *drill)
    visitor.press("Swap sides")
    agrees("20 Boyz", marines, "--melee")
    visitor.field("Leader", "Target").select_option("None")
    agrees("20 Boyz", "10 Intercessor Squad", "--melee")


def test_each_part_of_an_ability_has_its_own_switch(visitor, agrees):
    visitor.open("40k")
    visitor.find(attacker="kataphron breachers", target="20 boyz")
    names = "Kataphron Breachers", "20 Boyz"
    switches = visitor.page.get_by_role("switch", name="Breaching Command")
    always, sometimes = switches.first, switches.last
    usual = agrees(*names)
    assert (always.is_checked(), sometimes.is_checked()) == (True, False)
    sometimes.check()
    assert agrees(*names, "--with", "Breaching Command") > usual
    for _ in range(2):
        always.uncheck()
        assert agrees(*names, "--without", "Breaching Command") < usual
        assert (always.is_checked(), sometimes.is_checked()) == (False, False)
        always.check()
        agrees(*names)


def test_arrow_keys_pass_through_the_leaders(served):
    served.open("40k")
    served.find(attacker="intercessor squad")
    second = served.field("Leader").locator("option").nth(2).inner_text()
    served.field("Leader").focus()
    for _ in range(2):
        served.page.keyboard.press("ArrowDown")
        served.settle()
    assert served.field("Leader").input_value() == second
    assert served.field("Leader 2").input_value() == "None"


def test_the_keyboard_keeps_its_place_when_its_button_goes(served):
    served.open("40k")
    for name in ("Remove group", "Remove weapon", "Pin to compare", "Unpin"):
        served.page.get_by_role("button", name=name).last.press("Enter")
        served.settle()
        assert served.page.locator("main :focus").count() == 1


def test_a_wrong_size_follows_its_unit_in_a_swap(served):
    served.open("40k")
    served.find(attacker="boyz", target="intercessor squad")
    for typed in ("0", "x"):
        served.card("Target").get_by_label("Size").fill(typed)
        shows(served.page.get_by_role("alert"), f"'{typed}' is not a whole number")
    served.press("Swap sides")
    assert served.card("Attacker").locator("[aria-invalid]").input_value() == "x"


def test_an_order_and_a_goal_go_with_their_groups(served):
    served.open("40k")
    served.field("Defender's order").select_option("Armour first")
    served.field("Both play for").select_option("Keeping Shields alive")
    served.press("Clear", "Target")
    served.says("chance to destroy the target")
    assert served.field("Defender's order").input_value() == "Best"


def test_a_unit_with_no_weapon_says_so(fight):
    fight.field("Fighting").check()
    shows(fight.page.locator(".lead"), "Red has no melee weapons here. Choose Shooting")


def test_every_choice_in_the_rulesets_menus_is_answered(served):
    served.open("40k", sides=[RED, BLUE])
    menus = served.unfold("Edit the ruleset").locator("select")
    assert menus.count() == 8
    served.field("Saves are resolved").select_option("As rolled")
    for menu in menus.all():
        first = menu.input_value()
        for option in [*menu.locator("option").all_inner_texts(), first]:
            menu.select_option(option)
            served.settle()
            served.says(at_least(2, 4, 1 / 6))


def test_a_slow_answer_never_replaces_a_newer_one(served):
    served.open("40k", sides=[RED, BLUE])
    page, held = served.page, []
    page.route("**/api/page/fight", lambda route: held.append(route), times=1)
    served.fill({"Attacks": 6})
    while not held:
        page.wait_for_timeout(20)
    served.fill({"Attacks": 8})
    served.says(at_least(2, 8, 1 / 6))
    held[0].fulfill(
        json=questions.headline(fights.scenario(held[0].request.post_data_json, Snapshot()))
    )
    page.wait_for_timeout(500)
    assert at_least(2, 8, 1 / 6) in page.locator(".verdict").inner_text()
