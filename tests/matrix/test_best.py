import json
from collections import Counter
from fractions import Fraction

import pytest

from oddsmith import api
from oddsmith.datasheets import lookup
from oddsmith.datasheets.records import Imported
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.errors import InputError
from oddsmith.fielding.equip import equip
from oddsmith.fielding.refits import refits
from tests.matrix.armies import CATALOGUE, DATASHEETS, numbers

WALL = {"name": "Wall", "toughness": 4, "groups": [{"count": 50, "wounds": 3, "save": 7}]}


def best(**request):
    return api.best({key.rstrip("_"): value for key, value in request.items()}, CATALOGUE)


def test_options_are_taken_as_often_as_is_legal():
    ways, skipped = refits(lookup.select(CATALOGUE, "Pike Squad"))
    carried = {
        name: dict(sum((figure.carries for figure in equip(armed).figures), Counter()))
        for name, armed, *_ in ways
    }
    assert carried == {
        "Default wargear": {"Peat gun": 5, "Pike": 5},
        "2 x Bog-mortar for Peat gun": {"Peat gun": 3, "Bog-mortar": 2, "Pike": 5},
        "1 x Spark gun for Peat gun": {"Peat gun": 4, "Spark gun": 1, "Pike": 5},
        "Pike Chief: Maul for Pike": {"Peat gun": 5, "Pike": 4, "Maul": 1},
    }
    assert [line.split(" (")[0] for line in skipped] == ["Pike Squad: Great mortar for Bog-mortar"]


@pytest.mark.parametrize(("models", "mortars"), [(2, None), (4, 1), (10, 4)])
def test_an_allowance_follows_the_size_of_the_unit(models, mortars):
    ways, _ = refits(lookup.select(CATALOGUE, f"{models} Pike Squad"))
    counts = [
        sum(figure.carries["Bog-mortar"] for figure in equip(armed).figures)
        for _, armed, *_ in ways
    ]
    assert max(counts) == (mortars or 0)


def test_options_by_hand():
    request = {"for": "Pike Squad", "against": WALL | {"points": 150}, "phase": "shooting"}
    rows = api.best(request, CATALOGUE, exact=True)["options"]
    by_name = {row["option"]: row for row in rows}
    # Each point of damage takes one of 150 wounds, worth 150 points.
    default = by_name["Default wargear"]
    assert default["damage"] == default["rating"] == str(10 * Fraction(2, 3) * Fraction(1, 2))
    assert by_name["2 x Bog-mortar for Peat gun"]["points"] == 120
    assert "Pike Chief: Maul for Pike" not in by_name
    ratings = [Fraction(row["rating"]) for row in rows]
    assert ratings == sorted(ratings, reverse=True)
    assert [row["rank"] for row in rows] == [1, 2, 3]


def test_an_option_equals_the_attack_of_a_list_that_takes_it():
    text = (
        "5x Pike Squad (120 pts)\n• 1x Pike Chief: Peat gun, Pike\n"
        "• 4x Pikeman: 2 with Peat gun, Pike, 2 with Bog-mortar, Pike\n"
    )
    request = {"attacker": "1", "attacker_army": text, "target": "Sand Fortress"}
    expected = numbers(api.attack(api.matchup(request | {"with": "Steady Aim"}, CATALOGUE)))
    rows = best(for_="Pike Squad", against="Sand Fortress", with_="Steady Aim")["options"]
    [cell] = next(row["cells"] for row in rows if "Bog-mortar" in row["option"])
    assert {key: cell[key] for key in expected} == pytest.approx(expected, abs=1e-9)


def test_a_leader_has_options_and_the_default_is_always_shown():
    answer = best(for_="Pike Squad + Reeve", phase="melee", top=1)
    first, default = answer["options"]
    assert (first["rank"], default["rank"], default["option"]) == (1, 3, "Default wargear")
    everything = best(for_="Pike Squad + Reeve", phase="melee", top=0)["options"]
    assert "Reeve: Gaff for Hook" in [row["option"] for row in everything]
    worth = [
        c["share"] * t["points"] for c, t in zip(first["cells"], answer["targets"], strict=True)
    ]
    assert first["rating"] == pytest.approx(sum(worth) / 8 / 1.6)


def test_units_and_weapons_against_a_target():
    answer = best(against="Dune Mob", faction="Fen Wardens")
    assert json.loads(json.dumps(answer)) == answer
    shooting = [row for row in answer["units"] if not row["melee"]]
    assert [row["name"] for row in shooting] == ["Sluice Gun", "5 Pike Squad"]
    # Three shots, 3+, 2+ and a 6+ save; each raider is 10 points, and the gun costs 50.
    assert shooting[0]["rating"] == pytest.approx(3 * 2 / 3 * 5 / 6 * 5 / 6 * 10 * 2)
    options = best(for_="Pike Squad", against="Dune Mob", phase="shooting")["options"]
    assert shooting[1] | {"rank": 1} == options[0]
    sluice = next(row for row in answer["weapons"] if row["name"] == "Sluice")
    assert sluice["damage"] == pytest.approx(shooting[0]["damage"])
    assert (sluice["carried_by"], "Soggy" in sluice["ignored"][0]) == (["Sluice Gun"], True)
    assert "Legends units: 1" in answer["left_out"]


def test_an_option_with_no_limit_is_marked_and_can_be_left_out():
    request = {"against": "Horde", "phase": "melee"}
    rows = {row["option"]: row["uncapped"] for row in best(**request)["units"]}
    assert (rows["4 x Sabre for Knife"], rows["Pike Chief: Maul for Pike"]) == (True, False)
    plain = best(**request, default_wargear=True)["units"]
    assert {row["option"] for row in plain} == {"Default wargear"}


def test_legends_come_only_when_asked_for():
    units = best(against="Dune Mob", phase="melee", legends=True)["units"]
    assert units[0]["name"] == "Old Stilter"
    assert {row["faction"] for row in units} == {"Fen Wardens", "Dune Raiders"}


@pytest.mark.parametrize(
    ("by", "key", "whole"), [("kill", "p_wipe", 1), ("slain", "models_slain", 4)]
)
def test_other_rankings(by, key, whole):
    rows = best(against="Dune Mob", by=by, phase="melee")["units"]
    expected = [100 * row["cells"][0][key] / whole * 40 / row["points"] for row in rows]
    assert [row["rating"] for row in rows] == pytest.approx(sorted(expected, reverse=True))


def test_a_target_of_the_panel_and_one_with_no_price():
    assert best(against="heavy tank")["targets"][0]["wounds"] == 16
    answer = best(against="wall", panel=[WALL], for_="Sluice Gun")
    assert answer["damage_in"] == "percent"
    assert answer["options"][0]["damage"] == pytest.approx(100 * 3 * 2 / 3 * 5 / 6 / 150)


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({}, "name a target"),
        ({"against": "Dune Mop"}, "against: no datasheet"),
        ({"for": "Pike Sqad"}, "for: no datasheet"),
        ({"against": "Horde", "faction": "Elves"}, "no faction 'Elves'"),
        ({"against": "Horde", "by": "luck"}, "by: 'luck' is not one of"),
        ({"against": "Horde", "with": "Stedy Aim"}, "Nearest: 'Steady Aim'"),
        ({"for": "Sluice Gun", "phase": "melee"}, "no melee weapons"),
        ({"against": {"groups": [{"wounds": 1, "save": 3}]}}, "against.toughness"),
    ],
)
def test_bad_requests(request_, words):
    with pytest.raises(InputError, match=words):
        api.best(request_, CATALOGUE)


def test_options_that_make_the_same_attack_are_listed_once_unless_all_are_asked_for():
    both = {"takes": ["Maul"], "replaces": ["Pike", "Peat gun"], "model": "Pike Chief"}
    pikes = DATASHEETS[0] | {"options": [both, *DATASHEETS[0]["options"]]}
    catalogue = Snapshot([Imported.read({"origin": {"source": "bsdata"}, "datasheets": [pikes]})])

    def mauls(**more):
        request = {"for": "Pike Squad", "against": WALL, "phase": "melee"} | more
        return [
            r["option"] for r in api.best(request, catalogue)["options"] if "Maul" in r["option"]
        ]

    assert mauls() == ["Pike Chief: Maul for Pike"]
    assert len(mauls(top=0)) == 2
