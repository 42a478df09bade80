"""What every page shares, and the mended corners of Risk, Underworlds and dice."""

import pytest

from tests.web.driving import shows

pytestmark = pytest.mark.slow

SIZES = {"phone": {"width": 390, "height": 800}, "desktop": {"width": 1280, "height": 720}}
OPEN_ALL = "document.querySelectorAll('details').forEach((each) => (each.open = true))"
LARGE_TEXT = "(size) => (document.documentElement.style.fontSize = size)"
# Whatever reaches past the screen's edge, or its own card's, other than in a table that scrolls.
OVERFLOWING = """() => [...document.querySelectorAll("body *")].filter((each) => {
    const holder = each.parentElement.closest(".card, .glance") ?? document.documentElement;
    const past = each.getBoundingClientRect().right - holder.getBoundingClientRect().right;
    return past > 1 && each.checkVisibility() && !each.parentElement.closest(".scroll, svg");
}).map((each) => each.outerHTML.slice(0, 80))"""


@pytest.fixture(params=SIZES)
def player(visitor, request):
    visitor.page.set_viewport_size(SIZES[request.param])
    yield visitor
    visitor.page.set_viewport_size(SIZES["desktop"])


def test_the_table_follows_a_chain_and_keeps_it(player):
    player.open("risk", battle={"armies": 5}, territories=[{"armies": 2}, {"armies": 1}])
    table = player.unfold("The table")
    chance = f"{125 / 216 * 15 / 36:.1%}"
    table.get_by_role("button", name=f"3 against 1: {chance}").first.click()
    player.says(f"{chance} chance to take all 2 territories")
    player.settle()
    assert table.locator("tbody tr").first.locator("button").count() == 12
    assert table.locator(".scroll").evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_risk_claims_no_certainty_and_picks_no_seed(player):
    player.open("risk", battle={"armies": 60, "all_attack": True}, territories=[{"armies": 1}])
    player.says(">99.9%")
    shows(player.page.locator(".lead .note"), "All 60 armies can attack.")
    shows(player.unfold("Simulation"), "10 100% 65.5% to 100%")
    seeds = "async () => [0, 1].map((await import('./games/risk.js')).default.start)"
    first, second = player.page.evaluate(seeds)
    assert first["seed"] != second["seed"]


def test_a_link_shows_its_variant_and_gives_the_fraction(player):
    player.open("risk", battle={"armies": 2, "zombies": True}, territories=[{"armies": 1}])
    variants = player.card("Variants")
    shows(variants, "Global Domination 1 set")
    shows(variants, "Zombies The defenders lose ties")
    assert not player.field("Bunker").is_visible()
    fractions = player.unfold("Exact fraction")
    shows(fractions, "Chance to win: 7/12")
    player.field("Zombies").uncheck()
    shows(fractions, "Chance to win: 5/12")
    player.field("Balanced Blitz").check()
    shows(fractions, "No fraction: its odds are irrational")


def test_dice_say_how_they_were_read(player):
    lead = player.page.locator(".lead")
    player.open("dice", expression="2d6>=6")
    shows(lead, "roll 2 dice, count those showing 6")
    player.press("Compare the total: 2d6 >= 6")
    player.says(f"{26 / 36:.1%}")
    player.fill({"Dice": "d6-d6"})
    player.says("give or take 2.42")
    assert lead.locator("strong").inner_text() == "0.00"
    pool = {"dice": [{"faces": "hit, Hit, -,"}], "against": [{"faces": "block, -"}]}
    player.open("dice", symbols=True, pool=pool | {"compare": "hit"})
    shows(player.card("Against"), "as in 'hit vs block'")
    player.fill({"Symbols that decide, in order": "hit vs block"})
    shows(lead, "1 die with 3 faces: hit on 2, blank on 1.")
    shows(player.unfold("Exact fraction"), "Win: 1/3 Draw: 1/2 Lose: 1/6")


def test_underworlds_offers_only_its_editions_rules(player):
    def offered():
        names = ("Trapped", "Innate symbols", "Brutal", "Cover")
        return [name for name in names if player.field(name).is_visible()]

    rules = {"edition": 1, "trapped": True, "innate": "crit", "cleave": True, "ensnare": True}
    player.open("underworlds", rules=rules, attack={"dice": 1, "symbol": "focus"})
    assert offered() == ["Trapped", "Innate symbols"]
    player.field("Second edition").check()
    shows(player.page.locator("#notice"), "Trapped, Innate, Ensnare, Focus")
    assert offered() == ["Brutal", "Cover"]
    assert "Focus" not in player.field("Attack symbol").inner_text()
    player.says(f"{2 / 6 * 5 / 6:.1%} chance to hit with 1 sword against")
    player.field("Ensnare").check()
    player.says(f"{2 / 6 * 3 / 6:.1%}")


def test_copy_link_holds_the_very_last_edit_and_a_tab_adds_one_entry(player):
    page = player.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    player.open("dice")
    player.fill({"Dice": "d8"})
    page.locator("#notice").evaluate("(notice) => notice.replaceChildren()")
    page.locator("#copy").dispatch_event("click")
    shows(page.locator("#notice"), "Link copied")
    link = page.evaluate("navigator.clipboard.readText()")
    player.open("risk")
    player.follow(link)
    player.says("4.50 on average")
    page.get_by_role("link", name="Risk").dblclick(delay=100)
    player.says("56.8%")
    page.go_back()
    player.says("4.50 on average")


def test_an_answer_looks_stale_without_a_connection_and_then_catches_up(served):
    from playwright.sync_api import expect

    served.open("dice", expression="d6")
    answer = served.page.locator("[data-answer=roll]")
    served.page.context.set_offline(True)
    try:
        served.fill({"Dice": "d8"})
        shows(served.page.locator("#status"), "the answer is out of date")
        expect(answer).to_have_css("opacity", "0.45")
        served.says("3.50")
    finally:
        served.page.context.set_offline(False)
    served.says("4.50")
    expect(answer).to_have_css("opacity", "1")
    expect(served.page.locator("#status")).to_be_empty()


def test_a_link_shows_that_work_is_under_way(served):
    page, held = served.page, []
    served.open("risk")
    page.route("**/api/roll", lambda route: held.append(route))
    with page.expect_request("**/api/roll"):
        served.page.goto(served.address("dice", expression="d10"))
    shows(page.locator("#status"), "Working…")
    assert page.locator("[data-answer=roll]").bounding_box()["height"] > 50
    page.unroute("**/api/roll")
    served.says("5.50")


@pytest.mark.parametrize("name", ["40k", "armies", "risk", "underworlds", "dice"])
def test_nothing_overflows_a_small_phone_even_with_large_text(served, name):
    page = served.page
    served.open(name)
    page.evaluate(OPEN_ALL)
    served.settle()
    try:
        for width, size in ((320, ""), (320, "150%"), (390, "200%")):
            page.set_viewport_size({"width": width, "height": 600})
            page.evaluate(LARGE_TEXT, size)
            assert page.evaluate(OVERFLOWING) == [], (width, size)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
    finally:
        page.evaluate(LARGE_TEXT, "")
        page.set_viewport_size(SIZES["desktop"])
