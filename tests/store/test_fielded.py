"""A fielded unit is a value: no answer depends on what was asked before."""

import pytest

from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Selection
from oddsmith.datasheets.records import Datasheet, Imported, Origin
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.fielding.fielded import fight, muster

GUN = {"attacks": 1, "skill": 3, "strength": 4, "keywords": ["Whistling"]}
SHEET = Datasheet.read(
    {
        "name": "Pipers",
        "models": [{"name": "Piper", "toughness": 3, "wounds": 1, "save": 5, "wargear": ["Pipe"]}],
        "wargear": [{"name": "Pipe", "profiles": [GUN, GUN | {"melee": True, "keywords": []}]}],
    }
)


def test_what_is_left_out_of_shooting_stays_out_of_other_answers():
    unit = muster(Snapshot(), Selection(SHEET))
    assert ["Whistling" in line for line in fight(unit, unit, False).ignored] == [True]
    assert fight(unit, unit, True).ignored == ()
    assert unit.ignored("defence") == []


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Fen Wolves", "Fen Wolf"),
        ("Marsh Wyches", "marsh wych"),
        ("Reed Boyz", "Reed Boys"),
        ("Bog Reivers", "Bog Reiver"),
    ],
)
def test_a_name_is_found_in_the_singular_or_the_plural(name, typed):
    held = Imported(origin=Origin(source="user"), datasheets=[SHEET.replace(name=name)])
    assert lookup.find(Snapshot([held]), typed).name == name


def test_a_doubt_about_an_item_is_told_only_if_it_is_carried():
    doubts = ["if taken, its Pipe is old", "if taken, its Drum is old"]
    unit = muster(Snapshot(), Selection(SHEET.replace(guesses=doubts)))
    assert unit.notes == ("Pipers: if taken, its Pipe is old",)
