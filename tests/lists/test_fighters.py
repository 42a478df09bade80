import pytest

from oddsmith.errors import InputError
from oddsmith.fielding.fielded import muster
from oddsmith.fielding.stances import Builder
from oddsmith.lists import fighting_units, pick, read_army
from tests.lists import lists

CATALOGUE = lists.catalogue()
MORE = "Pike Squad (45 points)\n• 2x Pikeman\n  • 2x Pike\n\nSand Skif f x (5 points)\n\nExported"
ARMY = read_army(lists.APP.replace("Exported", MORE), CATALOGUE)


def name(which):
    return muster(CATALOGUE, pick(ARMY, which)).name


@pytest.mark.parametrize(
    ("which", "expected"),
    [
        (1, "5 Pike Squad + Reeve with Stilts"),
        ("2", "5 Pike Squad + Reeve with Stilts"),
        ("reeve", "5 Pike Squad + Reeve with Stilts"),
        ("Reeve alone", "Reeve with Stilts"),
        ("#3", "Marsh Crawler"),
        ("marsh crawlers", "Marsh Crawler"),
        ("Pike Squad #2", "2 Pike Squad"),
        ("Pike Squad[2]", "2 Pike Squad"),
        ("1 + 4", "2 Pike Squad + Reeve with Stilts"),
    ],
)
def test_pick(which, expected):
    assert name(which) == expected


def test_a_pick_has_its_wargear_leader_enhancement_and_detachment():
    selection = pick(ARMY, 2)
    unit = muster(CATALOGUE, selection)
    carried = {
        weapon.name: weapon.count
        for weapon in Builder(unit.abilities, None).carried()
        if not weapon.melee
    }
    assert carried == {"Peat gun": 3, "Bog-mortar": 2, "Dart thrower": 1, "Reed pistol": 2}
    groups = [(group.count, group.character, group.fnp) for group in unit.defence(None).unit.groups]
    assert groups == [(4, False, None), (1, False, None), (1, True, 4)]
    assert (selection.detachments, unit.points) == (("Mist Host",), 175)


def test_a_choice_among_unlike_copies_is_said():
    assert "give its number (4)" in pick(ARMY, "Pike Squad").notes[0]
    assert pick(ARMY, "Pike Squad #1").notes == tuple(ARMY.notes)


def test_what_was_unresolved_reaches_the_answer():
    text = lists.APP.replace("2x Bog-mortar", "2x Bog-morter\n      and a flag")
    unit = muster(CATALOGUE, pick(read_army(text, CATALOGUE), "Pike Squad"))
    assert any("Bog-morter" in line for line in unit.ignored("attack"))
    assert any("and a flag" in line for line in unit.notes)


@pytest.mark.parametrize(
    ("which", "words"),
    [
        (9, "has 5 units"),
        (0, "no number 0"),
        ("Pike Squad #3", "has 2 of Pike Squad"),
        ("Marsh Brawler", "nearest is 'Marsh Crawler'"),
        ("3 + 3", "twice"),
        (5, "nearest: Sand Skiff"),
    ],
)
def test_refusals(which, words):
    with pytest.raises(InputError, match=words):
        pick(ARMY, which)


def test_a_list_without_profiles_says_how_to_get_them():
    with pytest.raises(InputError, match="oddsmith data fetch"):
        pick(read_army(lists.CIRCLES, lists.catalogue("11e")), "Pike Squad")


def test_fighting_units_hold_every_unit_once():
    fighters = fighting_units(ARMY)
    assert [fighter[:3] for fighter in fighters] == [
        (2, "Pike Squad #1 + Reeve with Stilts", 175),
        (3, "Marsh Crawler", 1025),
        (4, "Pike Squad #2", 45),
        (5, "Sand Skif f x", 5),
    ]
    assert [f.selection for f in fighters[:3]] == [pick(ARMY, f.name) for f in fighters[:3]]
    assert (fighters[3].selection, "no profiles" in fighters[3].problem) == (None, True)
