"""Scenarios whose exact answers were worked out apart from this code."""

import json
from fractions import Fraction
from functools import reduce
from itertools import zip_longest
from pathlib import Path

import pytest

from oddsmith import api

CASES = json.loads((Path(__file__).parent / "cases" / "attack.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("exact", [True, False], ids=["fractions", "doubles"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, exact):
    answer = json.loads(json.dumps(api.attack(case["scenario"], exact=exact)))
    for path, expected in case["expect"].items():
        found = reduce(dict.get, path.split("."), answer)
        pairs = [(found, expected)]
        if isinstance(expected, list):
            pairs = zip_longest(found, expected, fillvalue="0")
        for ours, theirs in pairs:
            if exact:
                assert ours == theirs, path
            else:
                assert float(ours) == pytest.approx(float(Fraction(theirs)), abs=1e-12), path


def test_a_defence_that_cannot_stack_says_so():
    groups = [{"wounds": 9, "save": 7, "halve_damage": True}]
    weapon = {"attacks": 1, "strength": 8, "damage": 8, "keywords": ["Torrent"]}
    target = {"toughness": 4, "halve_damage": True, "groups": groups}
    answer = api.attack({"weapons": [weapon], "target": target}, exact=True)
    assert answer["wounds_lost"]["mean"] == "10/3"
    assert answer["ignored"] == ["halve_damage is given twice, and counts once"]
