import pytest

from oddsmith.datasheets.records import Imported
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.lists import read_army
from tests.lists.lists import model, weapon

HOUND = {"name": "Tin Hound", "text": "The bearer is equipped with 1 hound cannon."}
KEEPER = {
    "name": "Keeper",
    "models": [model("Keeper", 3, "Mailed fists", "Sparker")],
    "wargear": [
        weapon("Mailed fists", 2, 3, melee=True),
        weapon("Maul", 3, 8, melee=True),
        weapon("Sparker"),
        weapon("Hound cannon"),
        weapon("Pod gun"),
        {"name": "Tin Hound"},
        {"name": "Pod"},
    ],
    "abilities": [HOUND],
    "options": [{"takes": ["Pod", "Pod gun"]}],
}


def source(name, **changes):
    sheet = KEEPER | {"source": name} | changes
    return Imported.read({"origin": {"source": name}, "datasheets": [sheet]})


def read(text, *sources):
    army = read_army(text, Snapshot(sources or [source("bsdata")]))
    return army, army.to_data()["units"][0]["wargear"]


@pytest.mark.parametrize(
    "text",
    [
        "Keeper (50 points)\n  • 2x Tin Hound\n    1x Sparker",
        "1x Keeper (50 pts): 2x Tin Hound, 2x Hound cannon, Sparker, 2x Hound cannon",
        "Keeper (50 points)\n• 1 Keeper with 2 Tin hound with cannon and Sparker",
    ],
)
def test_an_items_weapon_counts_once_whether_or_not_it_is_written(text):
    army, wargear = read(text)
    assert wargear == {"Tin Hound": 2, "Hound cannon": 2, "Sparker": 1}
    assert army.unresolved == []


def test_an_echo_is_counted_once_if_the_datasheet_allows_no_second():
    army, wargear = read("1x Keeper (50 pts): Pod, Pod gun, Sparker, Pod gun")
    assert wargear == {"Pod": 1, "Pod gun": 1, "Sparker": 1, "Mailed fists": 1}
    assert "printed twice" in army.units[0].notes[0]


def test_a_renamed_close_combat_weapon_is_the_plainest_default():
    text = "Keeper (50 points)\n• 1x Close combat weapon\n• 1x Sparker"
    army, wargear = read(text)
    assert wargear == {"Mailed fists": 1, "Sparker": 1}
    assert "was taken to be" in army.units[0].notes[0]
    army, wargear = read(text, source("bsdata", models=[model("Keeper", 3, "Maul", "Sparker")]))
    assert [problem.name for problem in army.unresolved] == ["Close combat weapon"]


def test_a_weapon_that_one_source_lacks_comes_from_another():
    thin = source("40kdc", wargear=KEEPER["wargear"][:3], abilities=[], options=[])
    text = "Keeper (50 points)\n• 1x Pod gun, Mailed fists, Sparker"
    assert [problem.name for problem in read(text, thin)[0].unresolved] == ["Pod gun"]
    army, _ = read(text, thin, source("bsdata"))
    assert (army.unresolved, army.units[0].datasheet.source) == ([], "40kdc")
    assert army.units[0].notes == ["its Pod gun is from the bsdata data"]


def test_a_detachments_promotion_makes_a_character():
    army, wargear = read(
        "Keeper (50 pts)\n• Sparker, Mailed fists\n• Night Hunt Character, Warlord"
    )
    assert (wargear, army.units[0].warlord) == ({"Sparker": 1, "Mailed fists": 1}, True)
    assert "Character" in army.units[0].datasheet.keywords
