"""A list against its datasheets, and the doubts that reach an answer."""

import json

import pytest

from oddsmith import api
from oddsmith.datasheets.records import Imported
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.sources.detect import read_files
from oddsmith.errors import InputError
from oddsmith.lists import read_army
from tests.importing import invented_cards
from tests.lists import lists
from tests.lists.lists import model, weapon

BAND = {
    "name": "Eel Squad",
    "models": [model("Elder", 3, "Knife", "Sling"), model("Wader", 1, "Knife", "Sling")],
    "sizes": [{"models": {"Elder": 1, "Wader": n}, "points": 10 * n + 10} for n in (4, 9)],
    "wargear": [weapon("Knife", melee=True), weapon("Sling"), weapon("Mortar", 1, 8)],
    "options": [{"takes": ["Mortar"], "replaces": ["Sling"], "per_models": 5, "model": "Wader"}],
}
BARGE = {
    "name": "Barge",
    "models": [model("Barge", 9, "Ram", "Cannon", "Swivel", "Swivel")],
    "sizes": [{"models": {"Barge": n}, "points": 100 * n} for n in (1, 2)],
    "wargear": [weapon("Ram", melee=True), *map(weapon, ("Cannon", "Swivel", "Hose", "Net"))],
    "options": [{"takes": ["Hose"], "replaces": ["Cannon"]}],
}
CATALOGUE = Snapshot([Imported.read({"origin": {"source": "user"}, "datasheets": [BAND, BARGE]})])
WHOLE = {"Ram": 1, "Swivel": 2}


def unit(text):
    [only] = read_army(text, CATALOGUE).to_data()["units"]
    return only


def notes_of_an_attack(text):
    asked = {"attacker": "1", "target": "Barge", "attacker_army": text}
    return " ".join(api.matchup(asked, CATALOGUE)["notes"])


@pytest.mark.parametrize(
    ("listed", "wargear"),
    [
        ("Hose", WHOLE | {"Hose": 1}),
        ("Cannon, Ram, Swivel", WHOLE | {"Cannon": 1}),
        ("Net", WHOLE | {"Net": 1}),
        ("Laser", WHOLE | {"Laser": 1}),
        ("Ram, 2x Swivel", WHOLE),
    ],
)
def test_fixed_weapons_are_carried_and_replaced_ones_are_not(listed, wargear):
    assert unit(f"1x Barge (100 pts): {listed}")["wargear"] == wargear


def test_the_app_omits_nothing_so_an_item_that_no_option_explains_may_replace_anything():
    assert unit("Barge (100 Points)\n• 1x Net")["wargear"] == {"Net": 1}


def test_models_that_chose_nothing_keep_their_weapons():
    read = unit("10x Eel Squad (100 pts)\n2 with Mortar")
    assert (read["models"], read["wargear"]) == (10, {"Knife": 10, "Sling": 8, "Mortar": 2})


@pytest.mark.parametrize(
    ("text", "models"),
    [
        ("Barge (100 Points)\n• 2x Swivel", 1),
        ("Barge (100 Points)\n• 2x Ram\n• 1x Hose\n• 1x Cannon\n• 4x Swivel", 2),
        ("Eel Squad (100 Points)\n• 7x Knife\n• 6x Sling\n• 1x Mortar", 7),
        ("Eel Squad (95 Points)", 10),
    ],
)
def test_a_unit_without_models_has_the_size_of_its_weapons_or_else_its_points(text, models):
    read = unit(text)
    assert read["models"] == models
    assert f"names no models, so it has the {models} that" in read["notes"][0]


def test_totals_are_shared_among_the_kinds_of_model():
    text = "Eel Squad (50 Points)\n• 5x Knife\n• 4x Sling\n• 1x Mortar"
    sides = {"attacker": "1", "target": "1", "attacker_army": text, "target_army": text}
    scenario = api.matchup(sides, CATALOGUE)
    groups = [(group.get("count", 1), group["wounds"]) for group in scenario["target"]["groups"]]
    assert groups == [(4, 1), (1, 3)]
    assert [w["bearer"] for w in scenario["weapons"] if w["name"] == "Mortar"] == ["Wader"]


def test_wargear_under_a_heading_counts_once():
    read = unit("Barge (100 pts)\n• Ram with swivels\n  • Ram\n  • 2x Swivel\n• Cannon")
    assert (read["models"], read["wargear"]) == (1, WHOLE | {"Cannon": 1})


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("3x Eel Squad (50 pts)", "a size of 3, but its datasheet allows 5 to 10"),
        ("1x Barge (100 pts): Ram, 3x Cannon, 2x Swivel", "3x Cannon is more than"),
        ("1x Barge (100 pts): Ram, 2x Swivel", "omits 1x Cannon"),
        (
            "5x Eel Squad (50 pts): 5x Knife, 5x Sling, Mortar",
            "it has 11 weapons, but a unit of 5 may have at most 10",
        ),
        ("1x Barge (100 pts): Hose", "still carries 1x Ram, 2x Swivel"),
        ("5x Eel Squad (50 pts)\n• 5x Wader: Knife, Sling\n• 1x Elder", "but 6 are listed"),
        ("5x Eels (50 pts)", "the list calls it 'Eels'"),
    ],
)
def test_a_doubt_is_at_the_unit_and_in_an_answer(text, doubt):
    assert doubt in " ".join(unit(text)["notes"])
    assert doubt in notes_of_an_attack(text)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("1x Barge (100 pts): Ram, Cannon, 2x Swivel, 2x Hose", ""),
        ("1x Barge (100 pts): Ram, Cannon, 2x Swivel, 2x Hose, 2x Net", "2x Hose, 2x Net is more"),
        ("10x Eel Squad (100 pts): 10x Knife, 8x Sling, Mortar, Net", ""),
        ("5x Eel Squad (50 pts): 5x Knife, 3x Sling, Mortar, Net", "1x Mortar, 1x Net is more"),
    ],
)
def test_options_that_exclude_each_other(text, doubt):
    pairs = [{"takes": {name: 2}, "choice": "sides"} for name in ("Hose", "Net")]
    band = BAND | {
        "wargear": [*BAND["wargear"], weapon("Net")],
        "options": [*BAND["options"], BAND["options"][0] | {"takes": ["Net"]}],
        "limits": [{"items": ["Mortar", "Net"], "per_models": 5}],
    }
    sheets = [band, BARGE | {"options": pairs}]
    catalogue = Snapshot([Imported.read({"origin": {"source": "user"}, "datasheets": sheets})])
    [only] = read_army(text, catalogue).to_data()["units"]
    assert doubt in " ".join(only["notes"]) if doubt else not only["notes"]


def test_doubts_about_the_whole_list_reach_an_answer():
    notes = notes_of_an_attack("+ TOTAL ARMY POINTS: 150pts\n1x Barge (100 pts): Ram\n\nand more")
    assert "says 150 points, but its units add up to 100" in notes
    assert "not understood" in notes


def test_a_list_of_another_codex_says_so_once():
    text = "1x Barge (100 pts): Laser, Maser\n5x Eels (50 pts)\n1x Raft (9 pts)"
    for answer in (api.army({"text": text}, CATALOGUE), api.matrix({"army": text}, CATALOGUE)):
        assert sum("oddsmith data update" in note for note in answer["notes"]) == 1
    assert "data update" not in notes_of_an_attack("1x Barge (100 pts): Hose")
    with pytest.raises(InputError, match="oddsmith data update"):
        notes_of_an_attack("1x Raft (9 pts)")


def test_the_order_of_a_list_changes_no_answer():
    lines = ["• 1x Elder: Knife, Sling", "• 1x Wader: Mortar, Knife", "• 3x Wader: Sling, Knife"]
    first, second = (
        api.matchup(
            {"attacker": "1", "target": "Barge"}
            | {"attacker_army": "\n".join(["5x Eel Squad (50 pts)", *order])},
            CATALOGUE,
        )
        for order in (lines, lines[::-1])
    )
    assert first == second


def test_a_wrapped_line_that_cannot_be_joined_is_named():
    army = read_army("1x Barge (100 pts): Ram, Cannon, 2x\nSwivel", CATALOGUE)
    assert ("line", 2) in [(problem.kind, problem.line) for problem in army.unresolved]


def test_translated_names_come_from_game_datacards():
    data = json.loads(invented_cards.faction([invented_cards.WADERS]))
    [card] = data["datasheets"]
    card["name"]["de"], card["composition"][0]["de"] = "Moorwater", "• 1 Ältester"
    card["rangedWeapons"][1]["profiles"][0]["name"]["de"] = "Torfmörser – Bogen"
    data["rules"]["detachment"][0]["detachment"] = "Ebb and Flow"
    data["detachments"] = [{"name": {"en": "Ebb and Flow", "de": "Ebbe und Flut"}}]
    data["enhancements"][0]["name"] = {"en": "Eel Charm", "de": "Aalzauber"}
    catalogue = Snapshot(read_files({"fen.json": json.dumps(data).encode()}, "fen.json"))
    army = read_army(
        "Nass (90 Punkte)\nMoorheer\nEbbe und Flut (2 Kontingentspunkte)\n\n"
        "Moorwater (90 Punkte)\n• Verbesserung: Aalzauber\n• 1x Ältester\n• 4x Wader\n"
        "  ◦ 1x Torfmörser",
        catalogue,
    )
    [read] = army.to_data()["units"]
    assert (army.unresolved, army.detachments) == ([], ("Ebb and Flow",))
    assert (read["name"], read["enhancements"]) == ("Fen Waders", ["Eel Charm"])
    assert (read["groups"][1]["name"], read["wargear"]["Peat mortar"]) == ("Wader Elder", 1)


def test_a_block_in_unknown_words_is_known_by_its_roles():
    text = lists.APP.replace("Attached Units\nAttached Unit 1", "Yksikkö 1")
    army = read_army(text.replace("Attached as", "Liitetty"), lists.catalogue())
    assert ([each.attached_to for each in army.units], army.unresolved) == ([2, None, None], [])


@pytest.mark.parametrize(
    ("listed", "doubted"),
    [("3x Net", False), ("4x Net", True), ("2x Net, Hose", False), ("2x Hose", True)],
)
def test_a_model_may_repeat_a_pick_as_often_as_its_option_says(listed, doubted):
    pick = {"choice": "mounts", "picks": 3, "repeats": True}
    options = [pick | {"takes": ["Net"]}, pick | {"takes": ["Hose"], "most": 1}]
    held = {"origin": {"source": "user"}, "datasheets": [BARGE | {"options": options}]}
    text = f"1x Barge (100 pts): Ram, Cannon, 2x Swivel, {listed}"
    read = read_army(text, Snapshot([Imported.read(held)])).to_data()
    assert ("is more than" in str(read)) == doubted
