"""Risk, Underworlds and dice in Chromium, and what holds for every page."""

import pytest

from tests.web.driving import shows

pytestmark = pytest.mark.slow

OPEN_ALL = "document.querySelectorAll('details').forEach((each) => (each.open = true))"
WATCH_FOCUS = """() => {
    const controls = document.querySelectorAll(":is(a, button, input, select, textarea, summary)");
    const skipped = ":disabled, [type=radio]:not(:checked), [hidden], [hidden] *, .brand, .glance";
    window.unreached = new Set([...controls].filter((each) => !each.matches(skipped)));
    document.addEventListener("focusin", (event) => unreached.delete(event.target));
    return unreached.size;
}"""
UNLABELLED = """() => [...document.querySelectorAll("input, select, textarea")]
    .filter((each) => !each.labels[0]?.textContent && !each.ariaLabel).map((e) => e.outerHTML)"""


def test_arrow_keys_move_about_a_heat_map(served):
    served.open("risk")
    served.unfold("The table").get_by_role("button", name="2 against 1:").first.focus()
    for key in ("ArrowUp", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        served.page.keyboard.press(key)
    served.says("20.6%")


def test_a_panel_that_cannot_answer_blames_no_field(served):
    served.open("risk", territories=[{"armies": 1}, {"armies": 1}])
    shows(served.unfold("The flow"), "for one territory")
    assert served.page.locator("[aria-invalid]").count() == 0


def test_risk(visitor):
    visitor.open("risk", seed=1)
    visitor.says("56.8%")
    visitor.fill({"Attacking armies": 2, "Defenders": 1})
    visitor.says(f"{15 / 36:.1%}")
    shows(visitor.card("Defenders left"), f"1 {21 / 36:.1%}")
    shows(visitor.unfold("Armies needed"), "It takes 4 armies: 91.6%")
    shows(visitor.unfold("The flow"), "Attackers left")
    assert visitor.page.locator("svg .link").count() == 2
    shows(visitor.unfold("Simulation"), f"the exact {15 / 36:.1%}")
    last = visitor.page.get_by_role("row", name="30,000").inner_text().split()[1]
    assert float(last.rstrip("%")) / 100 == pytest.approx(15 / 36, abs=4 * 0.5 / 30_000**0.5)
    visitor.unfold("Global Domination")
    visitor.field("Zombies").check()
    visitor.says(f"{21 / 36:.1%}")
    visitor.field("Zombies").uncheck()
    visitor.unfold("The table")
    visitor.press("3 against 3: 20.6%")
    visitor.says("20.6%")


def test_a_risk_chain(visitor):
    visitor.open("risk", battle={"armies": 3}, territories=[{"armies": 1}])
    visitor.press("Another territory")
    visitor.fill({"Territory 2": 1})
    visitor.says(f"{125 / 216 * 15 / 36:.1%} chance to take all 2 territories")


def test_underworlds(visitor):
    visitor.open("underworlds")
    visitor.says(f"{707 / 1296:.1%} chance to hit with 3 swords against 1 shield")
    visitor.fill({"Wounds left": 2, "Times attacked": 2})
    shows(visitor.card("Taking it out"), f"After attack 2 {(707 / 1296) ** 2:.1%}")
    visitor.unfold("The table")
    visitor.press("1 sword against 1 dodge")
    visitor.says(f"{1 / 6 * 5 / 6 + 1 / 6 * 4 / 6:.1%}")
    visitor.field("Attack symbol").select_option("Focus")
    visitor.fill({"Attack dice": 2})
    shows(visitor.card("One attack"), f"Backlash {1 / 36:.1%}")


def test_dice(visitor):
    visitor.open("dice")
    visitor.says(f"{15869 / 1296:.2f} on average")
    visitor.fill({"Dice": "2d6 >= 9"})
    visitor.says(f"{10 / 36:.1%}")
    visitor.fill({"Dice": "2d"})
    visitor.page.locator("[aria-invalid]").wait_for()
    visitor.field("Symbols").check()
    shows(visitor.card("Crit"), f"0 {125 / 216:.1%}")
    visitor.press("Add dice", "Against")
    visitor.says(f"{2 / 3 * 19 / 27 + 1 / 3 * 7 / 27:.1%} chance to win")


@pytest.mark.parametrize("name", ["40k", "armies", "risk", "underworlds", "dice"])
def test_each_page_is_labelled_and_fits_a_phone(served, name):
    page = served.page
    page.set_viewport_size({"width": 390, "height": 800})
    served.open(name)
    page.evaluate(OPEN_ALL)
    served.settle()
    assert page.evaluate(UNLABELLED) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.set_viewport_size({"width": 1280, "height": 720})


@pytest.mark.parametrize("name", ["40k", "armies", "risk", "underworlds", "dice"])
def test_tab_reaches_every_control(served, name):
    served.open(name)
    served.page.evaluate(OPEN_ALL)
    served.settle()
    served.page.locator(".brand").focus()
    for _ in range(served.page.evaluate(WATCH_FOCUS) + 20):
        served.page.keyboard.press("Tab")
    assert served.page.evaluate("[...unreached].map((each) => each.outerHTML)") == []


def test_the_footer(visitor):
    footer = visitor.page.locator("footer")
    shows(footer, "Powered by 40kdc-data")
    shows(footer, "unofficial")
    assert footer.get_by_role("link").get_attribute("href").startswith("https://40kdc.")
