"""What the Armies page asks of a game."""

import json
from base64 import b64encode

import pytest

from oddsmith import api
from oddsmith.web.routes import answer
from tests.matrix.armies import CATALOGUE, DUNES, FENS


def ask(route, request):
    return json.loads(answer(route, json.dumps(request), CATALOGUE).text)


def opened(name, text, encoding="utf-8"):
    return ask("page/game", {"name": name, "base64": b64encode(text.encode(encoding)).decode()})


GAME = {
    "army": {"list": FENS, "units": {"Pike Squad #1": {"models_left": 2, "charged": True}}},
    "enemy": {"list": DUNES, "units": {"Dune Mob #1": {"models_left": 3, "cover": True}}},
}


@pytest.mark.parametrize("melee", [False, True])
def test_each_cell_opens_the_fight_that_it_shows(melee):
    grid = api.matrix({"game": GAME}, CATALOGUE)["grids"][melee]
    for column, cell in enumerate(grid["cells"][0]):
        place = {"melee": melee, "row": 0, "column": column}
        fight = ask("page/cell", {"game": GAME, "cell": place})
        sides = [{"pick": side["pick"]} for side in fight["sides"]]
        shown = ask("page/fight", fight | {"sides": sides, "melee": melee, "ruleset": "11e"})
        assert shown["wounds_lost"]["mean"] == pytest.approx(cell["wounds_lost"])


def test_one_list_meets_the_standard_targets_as_it_stands():
    fresh = ask("page/map", {"game": {"army": {"list": FENS}}})
    assert fresh["grids"][0]["cells"] == api.matrix({"army": FENS}, CATALOGUE)["grids"][0]["cells"]
    thinned = ask("page/map", {"game": {"army": GAME["army"]}})
    assert thinned["army"]["units"][0]["models"] == 3  # two, and their leader
    assert list(ask("page/cards", {"game": {"army": GAME["army"]}})) == ["army"]


def test_a_typed_file_opens_with_the_names_that_the_page_uses():
    text = f"""[army]\nlist = '''{FENS}'''
[army.units."pike squad #2"]
reach = ["fortress"]
situation = {{ stationary = true }}
targets.fortress.distance = 9
[enemy]\nlist = '''{DUNES}'''"""
    game = opened("game.toml", text.replace("\n", "\r\n"), "utf-16")
    facts = {"reach": ["Sand Fortress"], "targets": {"Sand Fortress": {"distance": 9}}}
    assert game["army"]["units"] == {"Pike Squad #2": facts | {"stationary": True}}
    assert game["enemy"]["list"]["text"].strip() == DUNES.strip()


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ([1], "game.json: this is not a saved game"),
        (GAME | {"enemy": {"file": "theirs.txt"}}, "another file, 'theirs.txt'"),
        (GAME | {"format": 2}, "needs a newer oddsmith"),
        (GAME | {"enemy": {"list": DUNES, "units": {"Whale": {}}}}, "no unit named 'Whale'"),
    ],
)
def test_a_file_that_the_page_cannot_play_says_why(data, says):
    assert says in opened("game.json", json.dumps(data))["error"]
