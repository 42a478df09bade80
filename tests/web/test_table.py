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


def mobs(*units):
    """A list with a Dune Mob of each size, and a Sand Fortress for each 0."""
    mob, fortress = "Dune Mob (40 points)\n• {}x Raider\n", "Sand Fortress (300 points)\n"
    return "\n".join(["Dune Raiders\n", *(mob.format(n) if n else fortress for n in units)])


def edit(game, side, text):
    answer = ask("page/edit", {"game": game, "side": side, "list": {"text": text}})
    return answer["sides"], " ".join(answer["notes"])


@pytest.mark.parametrize(
    ("before", "after", "left", "says"),
    [
        ((4, 8), (8,), {"Dune Mob": 2}, "#1 is gone"),
        ((4, 8), (8, 4), {"Dune Mob #1": 2, "Dune Mob #2": 1}, "#2 is now Dune Mob #1"),
        ((4, 8), (6, 4, 8), {"Dune Mob #2": 1, "Dune Mob #3": 2}, "#2 is now Dune Mob #3"),
        ((4, 0, 4), (0, 4), {"Dune Mob": 2}, "#2 is now Dune Mob,"),
        ((4, 8), (), {}, "#2 is gone"),
        ((4, 4), (4,), {"Dune Mob": 1}, "does not tell its Dune Mob apart"),
        ((4, 8), (6,), {"Dune Mob": 1}, "does not tell its Dune Mob apart"),
        ((4, 4), (8, 4), {"Dune Mob #1": 1, "Dune Mob #2": 2}, ""),
        ((4, 4), (4, 4, 0), {"Dune Mob #1": 1, "Dune Mob #2": 2}, ""),
    ],
)
def test_losses_follow_their_unit_through_an_edit(before, after, left, says):
    units = {f"Dune Mob #{n}": {"models_left": n} for n in (1, 2)}
    game = GAME | {"enemy": {"list": mobs(*before), "units": units}}
    sides, notes = edit(game, "enemy", mobs(*after))
    assert sides["enemy"]["units"] == {name: {"models_left": n} for name, n in left.items()}
    assert says in notes if says else not notes


def test_leaders_reach_and_distances_follow_too():
    plain = FENS[FENS.rindex("Pike Squad") : FENS.index("Sluice Gun")]
    armed = plain.replace("1x Pike\n", "1x Maul\n")
    head = "Fen Wardens\n\nReeve (60 points)\n\n"
    far = {"Pike Squad #1": {"distance": 3}, "Pike Squad #2": {"distance": 9}}
    aims = {"Sand Fortress": {"reach": ["Pike Squad #2 + Reeve"], "targets": far}}
    game = {
        "army": {"list": head + plain + armed, "attach": ["Reeve + Pike Squad #2"]},
        "enemy": {"list": DUNES, "units": aims},
    }
    sides, _ = edit(game, "army", head + armed)
    assert sides["army"]["attach"] == ["Reeve + Pike Squad"]
    aim = {"reach": ["Pike Squad"], "targets": {"Pike Squad": {"distance": 9}}}
    assert sides["enemy"]["units"] == {"Sand Fortress": aim}
    sides, _ = edit(game, "army", head + plain)
    assert sides["army"]["attach"] == sides["enemy"]["units"]["Sand Fortress"]["reach"] == []


def test_a_listed_leader_tells_like_units_apart():
    squad, leader = "Pike Squad (100 points)\n", "Reeve (60 points)\n• Leading: Pike Squad\n"
    game = GAME | {"army": GAME["army"] | {"list": f"Fen Wardens\n{squad * 2}{leader}"}}
    sides, notes = edit(game, "army", f"Fen Wardens\n{squad}")
    assert not sides["army"]["units"]
    assert "Pike Squad #1 is gone" in notes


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
