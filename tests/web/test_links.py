"""Links that players hold keep their meaning."""

import tomllib
from pathlib import Path

import pytest

from tests.web.driving import shows

pytestmark = pytest.mark.slow

LINKS = tomllib.loads(Path(__file__).with_name("links.toml").read_text("utf-8"))["format-1"]

# Six shots at two models: 4+ to hit in 11th edition's cover, 3+ to wound with a buff, and a save
# that the edited ruleset fails on 1 to 4.
SLAYS = 1 / 2 * 2 / 3 * 2 / 3
SAYS = {
    "typed": f"{1 - (1 - SLAYS) ** 6 - 6 * SLAYS * (1 - SLAYS) ** 5:.1%} chance to destroy Blue",
    "risk": f"{125 / 216 * 21 / 36:.1%} chance to take all 2 territories",
    "dice": f"{10 / 36:.1%} chance that 2d6 >= 9",
}


@pytest.mark.parametrize("name", SAYS)
def test_a_link_gives_its_answer(visitor, name):
    visitor.follow(visitor.url + LINKS[name])
    visitor.says(SAYS[name])


def test_a_link_to_datasheets(visitor):
    visitor.follow(visitor.url + LINKS["sheet"])
    shows(visitor.card("Rules: 10e"), "Rules: 10e")
    shows(visitor.card("From attacks"), f"Wounds lost {6 * 2 / 3 * 1 / 2:.2f}")
    shows(visitor.card("Target"), "Wargear: Warboss")
    assert visitor.card("Target").get_by_label("Size").input_value() == "20"
    assert visitor.field("Fighting").is_checked()


def test_a_link_to_armies(visitor):
    visitor.follow(visitor.url + LINKS["armies"])
    shows(visitor.card("Wardens against Raiders"), "Intercessor Squad")
    assert visitor.field("Fighting").is_checked()
    assert visitor.field("Show").input_value() == "Models slain"


def test_a_link_to_underworlds(visitor):
    visitor.follow(visitor.url + LINKS["underworlds"])
    hit = 2 / 6 * 5 / 6  # a sword or a crit; with Cleave, only a crit stops it
    shows(visitor.card("Taking it out"), f"After attack 2 {hit**2:.1%}")


def test_the_address_names_its_format(visitor):
    visitor.follow(f"{visitor.url}#/risk")
    assert "#/risk/2/" in visitor.link()


def test_a_newer_link_is_refused_and_kept(visitor):
    link = visitor.url + LINKS["dice"].replace("/1/", "/3/")
    visitor.open("risk")
    visitor.page.goto(link)
    shows(visitor.page.get_by_role("alert"), "made by a newer oddsmith")
    assert visitor.page.url == link
    visitor.page.get_by_role("link", name="Risk").click()
    visitor.says("56.8%")


@pytest.mark.parametrize("rest", ["1/cut-short", "1/eJyrVirOTEktVrIyrgUAF20Dwg", "1", "x/y"])
def test_a_damaged_link_says_so(visitor, rest):
    visitor.follow(f"{visitor.url}#/40k/{rest}")
    shows(visitor.page.locator("#notice"), "This link is damaged")
    visitor.says("chance to destroy Veterans")
