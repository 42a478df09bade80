"""The 40k page in Chromium. Most tests start from four shots that each slay with chance 1/6."""

import json
from math import comb

import pytest

from oddsmith import api, cli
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
    fight.fill({"Hit: always fails": 3})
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


@pytest.mark.parametrize("packed", ["cut-short", "eJyrVirOTEktVrIyrgUAF20Dwg"])
def test_a_damaged_link_says_so(visitor, packed):
    visitor.follow(f"{visitor.url}#/40k/{packed}")
    shows(visitor.page.locator("#notice"), "This link is damaged")
    visitor.says("chance to destroy Veterans")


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
        f"The obvious play is the best: models slain {1 / 18:.3f}",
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
    def expect(attacker, target, change=lambda scenario: None, **more):
        scenario = api.matchup({"attacker": attacker, "target": target} | more, catalogue)
        change(scenario)
        answer = api.attack(scenario)
        shows(visitor.card("From attacks"), f"Wounds lost {answer['wounds_lost']['mean']:.2f}")
        return answer

    visitor.open("40k")
    for role, name in (("attacker", "10 hellblaster"), ("target", "boyz")):
        visitor.field(f"Find the {role}").focus()
        visitor.page.keyboard.type(name)
        visitor.page.keyboard.press("Enter")
        visitor.page.locator(f".{role} .sheet").wait_for()
    answer = expect("10 Hellblaster Squad", "Boyz")
    shows(visitor.card("Rules: 11e"), answer["ignored"][0])
    visitor.card("Target").get_by_label("Size").fill("20")
    visitor.settle()
    visitor.field("Leader", "Target").select_option("Warboss")
    names = "10 Hellblaster Squad", "20 Boyz + Warboss"
    expect(*names)

    visitor.fill({"Toughness": 9})
    visitor.page.get_by_role("switch", name="Waaagh!").press("Space")
    expect(*names, lambda scenario: scenario["target"].update(toughness=9), **{"with": "Waaagh!"})

    visitor.unfold("Wargear: Hellblaster")
    visitor.fill({"Plasma Incinerator": 4})
    shows(visitor.card("From attacks"), f"Attacks {4 * 2 + 6}.00")


def test_a_slow_answer_never_replaces_a_newer_one(served):
    served.open("40k", sides=[RED, BLUE])
    page, held = served.page, []
    page.route("**/api/attack", lambda route: held.append(route), times=1)
    served.fill({"Attacks": 6})
    while not held:
        page.wait_for_timeout(20)
    served.fill({"Attacks": 8})
    served.says(at_least(2, 8, 1 / 6))
    held[0].fulfill(json=api.attack(held[0].request.post_data_json))
    page.wait_for_timeout(500)
    assert at_least(2, 8, 1 / 6) in page.locator(".verdict").inner_text()
