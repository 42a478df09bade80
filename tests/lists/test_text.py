import re

import pytest

from oddsmith.datasheets.catalogue import Scope
from oddsmith.errors import InputError, LimitError
from oddsmith.lists import read_army
from tests.lists import lists
from tests.lists.lists import EXPECTED, TEXTS, summary

CATALOGUE = lists.catalogue()
PASTES = {
    "as exported": lambda text: text,
    "no indentation": lambda text: re.sub(r"(?m)^ +", "", text),
    "no blank lines": lambda text: re.sub(r"\n+", "\n", text),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "non-breaking spaces": lambda text: text.replace(" ", "\u00a0"),
    "tabs": lambda text: text.replace("  ", "\t"),
    "dashes": lambda text: text.replace("•", "-"),
    "quoted": lambda text: re.sub(r"(?m)^", "> ", text),
    "code block": lambda text: f"```\n{text}```\n",
    "colours": lambda text: re.sub(r"(?m)^(.+)$", "\x1b[32m\\1\x1b[0m", text),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


def read(text, **scope):
    return read_army(text, CATALOGUE, Scope(**scope))


@pytest.mark.parametrize("paste", PASTES)
@pytest.mark.parametrize("name", TEXTS)
def test_every_format_gives_the_same_army(name, paste):
    army = read(PASTES[paste](TEXTS[name]))
    assert summary(army) == EXPECTED
    assert army.unresolved == []
    assert (army.faction, army.detachments, army.points) == ("Fen Wardens", ("Mist Host",), 1200)
    assert [unit.enhancements for unit in army.units] == [("Eel Charm",), (), ()]
    assert [unit.warlord for unit in army.units] == [True, False, False]
    assert {unit.datasheet.faction for unit in army.units} == {"Fen Wardens"}


@pytest.mark.parametrize(
    ("name", "form", "edition", "attached"),
    [
        ("app", "official app", "11e", 2),
        ("french", "official app", "11e", 2),
        ("circles", "official app", "10e", None),
        ("new-recruit", "New Recruit text", "11e", None),
        ("wtc-compact", "WTC compact", "11e", 2),
        ("wtc-full", "WTC full", "11e", None),
        ("simple", "New Recruit simple", "10e", None),
        ("warorgan", "WarOrgan", "11e", 2),
    ],
)
def test_format_edition_and_attachment(name, form, edition, attached):
    army = read(TEXTS[name])
    assert (army.format, army.edition) == (form, edition)
    assert [unit.attached_to for unit in army.units] == [attached, None, None]


def test_a_guessed_edition_is_said_and_can_be_set():
    assert "--edition 11e" in read(lists.SIMPLE).notes[0]
    army = read(lists.SIMPLE, edition="11e")
    assert (army.units[0].datasheet.edition, army.notes) == ("11e", [])


@pytest.mark.parametrize("name", TEXTS)
def test_units_models_and_points_need_no_datasheets(name):
    army = read_army(TEXTS[name], lists.catalogue("11e"), Scope(edition="10e"))
    assert [row[1:3] for row in summary(army)] == [row[1:3] for row in EXPECTED]
    assert army.unresolved == []
    assert "oddsmith data fetch" in army.to_data()["notes"][0]


def test_a_flat_list_keeps_its_models_without_datasheets():
    flat = PASTES["no indentation"](lists.APP.replace("  • 1x Pike W", "• 1x Lantern\n• 1x Pike W"))
    army = read_army(flat, lists.catalogue("10e"))
    assert [unit.models for unit in army.units] == [1, 5, 1]
    assert army.units[1].squads[0].wargear["Lantern"] == 1


def test_models_that_cannot_be_told_from_wargear_are_said_to_be_unknown():
    army = read_army(PASTES["no indentation"](lists.NEW_RECRUIT), lists.catalogue("10e"))
    assert "shows no models" in army.notes[0]


@pytest.mark.parametrize("name", ["app", "circles", "wtc-compact", "wtc-full"])
def test_lost_bullets_are_made_up_for_by_the_datasheet(name):
    assert summary(read(re.sub(r"(?m)^[ •◦]+", "", TEXTS[name]))) == EXPECTED


def test_counts_after_with_are_for_each_model():
    army = read("3x Marsh Crawler (300 pts)\n• 3x Marsh Crawler: 3 with Treads, 2x Sluice cannon")
    assert summary(army) == [("Marsh Crawler", 3, 300, {"Treads": 3, "Sluice cannon": 6})]


def test_with_in_a_models_name():
    army = read("Reeve with Stilts (70 points)\n• 1 Reeve with Stilts with Hook and Line")
    [(name, count, wargear)] = army.units[0].squads
    assert (name, count, wargear["Hook and Line"], army.unresolved) == (
        "Reeve with Stilts",
        1,
        1,
        [],
    )


def test_priced_wargear_is_no_enhancement():
    army = read(lists.NEW_RECRUIT.replace("2x Sluice cannon", "2x Sluice cannon (+10 pts)"))
    assert (summary(army), army.units[2].enhancements) == (EXPECTED, ())


def test_a_small_armys_title_is_no_unit_and_a_bare_unit_no_title():
    rest = "\nFen Wardens\n\nPike Squad (90 points)\n• 5x Pikeman"
    assert [unit.points for unit in read(f"Patrol (90 points){rest}").units] == [90]
    assert [unit.points for unit in read(f"Reeve with Stilts (70 points){rest}").units] == [70, 90]


def test_points_give_no_size_that_the_datasheet_lacks():
    unit = read("Pike Squad (180 points)").units[0]
    assert (unit.models, unit.points) == (5, 180)
    assert "default size" in unit.notes[0]


def test_several_detachments_with_and_in_a_name():
    army = read(lists.APP.replace("Mist Host", "Ebb and Flow and Mist Host"))
    assert army.detachments == ("Ebb and Flow", "Mist Host")


def test_the_faction_comes_first_and_then_allies():
    army = read(lists.APP.replace("Exported", "Sand Skiffs (60 points)\n• 1x Harpoon\nExported"))
    assert [unit.datasheet.faction for unit in army.units[2:]] == ["Fen Wardens", "Dune Raiders"]
    assert army.notes == ["The list says 1,200 points, but its units add up to 1,260."]
    assert read(lists.APP, faction="dune raiders").units[2].datasheet.faction == "Dune Raiders"


@pytest.mark.parametrize(
    ("right", "wrong", "kind", "line", "nearest"),
    [
        ("Marsh Crawler", "Mash Brawler", "unit", 31, "Marsh Crawler"),
        ("Bog-mortar", "Bog-morter", "wargear", 27, "Bog-mortar"),
        ("Pikeman", "Pykeman", "model", 24, "Pikeman"),
        ("Eel Charm", "Seal Charm", "enhancement", 11, "Eel Charm"),
        ("Mist Host", "Moist Host", "detachment", None, "Mist Host"),
        ("OTHER DATASHEETS", "a 2nd marsh crawler?", "line", 29, "Marsh Crawler"),
    ],
)
def test_what_matches_nothing_is_kept_with_its_nearest(right, wrong, kind, line, nearest):
    army = read(lists.APP.replace(right, wrong))
    assert [(u.kind, u.name, u.line, u.nearest) for u in army.unresolved] == [
        (kind, wrong, line, nearest)
    ]
    assert [row[1:3] for row in summary(army)] == [row[1:3] for row in EXPECTED]
    assert [unit.attached_to for unit in army.units] == [2, None, None]


def test_a_unit_without_points_keeps_its_own_wargear():
    army = read(lists.NEW_RECRUIT.replace(" (1025 pts)", ""))
    assert summary(army) == [*EXPECTED[:2], ("Marsh Crawler", 1, None, EXPECTED[2][3])]


def test_leading_names_a_copy():
    army = read(
        "Char1: 1x Reeve with Stilts (70 pts): Reed pistol\nLeading Pike Squad[2]\n"
        "Char2: 1x Reeve with Stilts (70 pts): Reed pistol\nLeading Pike Squad[3]\n"
        "5x Pike Squad (90 pts)\n5x Pike Squad (90 pts)\nAttached to Reeve with Stilts\n"
    )
    assert [unit.attached_to for unit in army.units] == [4, None, None, None]
    assert [(u.kind, u.line) for u in army.unresolved] == [("attachment", 4)]


def test_support_joins_beside_a_leader():
    support = "Reeve with Stilts (70 points)\n• Attached as: Support (Character)\n\nPike Squad"
    army = read(lists.APP.replace("Pike Squad", support))
    roles = [(unit.role, unit.attached_to) for unit in army.units]
    assert roles == [("leader", 3), ("support", 3), ("bodyguard", None), ("", None)]


@pytest.mark.parametrize(
    ("content", "error", "words"),
    [
        ("", InputError, "empty"),
        ("Dear all,\nsee you on Friday.", InputError, "no unit was found"),
        (b"\x89PNG\r\n\x1a\n\0\0", InputError, "not a text file"),
        ("++ Patrol [5 PL, 90pts] ++\nPike Squad [5 PL, 90pts]", InputError, "9th edition"),
        ("0x Pike Squad (90 pts)", InputError, "line 1: 0 is not a count"),
        ("Pike Squad (90 pts)\n• 9999x Pike", InputError, "line 2: 9,999 is not a count"),
        ("Pike Squad (90 pts)\n" * 501, LimitError, "501 units"),
        ("Pike Squad (90 pts)\n" + "\nchatter" * 201, LimitError, "201 lines are no part"),
        ("Pike Squad (90 pts)" + "\n• Pike" * 301, LimitError, "too many entries"),
        ("(" * 3000, LimitError, "line 1 is longer"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_refusals(content, error, words):
    with pytest.raises(error, match=words):
        read(content)
