"""Cases in which the engine and the simulator once differed, each worked out by hand."""

from fractions import Fraction

import pytest

from oddsmith import api

BIG = {"toughness": 1, "groups": [{"wounds": 20, "save": 7}]}
ALWAYS_WOUNDS = {"wound": {"always_fails": "none"}, "wound_table": [{"needs": 1}]}


def exact_mean(measure, weapon, target=BIG, rules=(), **fields):
    weapon = {"attacks": 1, "strength": 4, "keywords": ["Torrent"]} | weapon
    scenario = {"ruleset": ALWAYS_WOUNDS | dict(rules), "weapons": [weapon], "target": target}
    return Fraction(api.attack(scenario | fields, exact=True)[measure]["mean"])


@pytest.mark.parametrize(
    ("measure", "weapon", "expected"),
    [
        # D3-1 shows 0, 1 or 2. Re-rolling the 0 turns it into an average of 1.
        ("attacks", {"attacks": "D3-1"}, 1),
        ("attacks", {"attacks": "D3-1", "reroll_attacks": "ones"}, Fraction(4, 3)),
        ("wounds_lost", {"damage": "D3-1", "reroll_damage": "low"}, Fraction(4, 3)),
        # Two rolls and one re-roll, which is spent unless neither shows 0.
        (
            "wounds_lost",
            {"attacks": 2, "damage": "D3-1", "single_rerolls": ["damage"]},
            2 + Fraction(5, 9),
        ),
    ],
)
def test_a_roll_of_zero_is_rerolled_like_any_other(measure, weapon, expected):
    assert exact_mean(measure, weapon) == expected


@pytest.mark.parametrize("order", ["best", "listed"])
def test_wounds_timed_after_the_batch_wait_for_all_its_attacks(order):
    # Two wounds of damage 2, each devastating on a 6, into a guard (5+) and a leader (2+).
    # Both ordinary: 2/3 + (2/3 * 1/6 + 1/3 * 2/3) = 1 unsaved. One of each: 2/3 + 1. Neither: 2.
    groups = [{"wounds": 2, "save": 5}, {"wounds": 4, "save": 2, "character": True}]
    found = exact_mean(
        "unsaved",
        {"attacks": 2, "damage": 2, "keywords": ["Torrent", "Devastating Wounds"]},
        {"toughness": 4, "groups": groups},
        {"extends": "10e", "devastating_timing": "after-batch"},
        order=order,
    )
    assert found == (25 * 1 + 10 * Fraction(5, 3) + 2) / 36


@pytest.mark.parametrize("recheck", [True, False])
def test_held_wounds_with_precision_at_a_leader_who_may_be_dead(recheck):
    # Half the time the first shot slays the leader, and the second the guard. Otherwise the second
    # slays the leader with a devastating wound or a failed save.
    groups = [{"wounds": 1, "save": 7}, {"wounds": 1, "save": 4, "character": True}]
    shot = {"attacks": 1, "strength": 4, "keywords": ["Torrent", "Precision"]}
    found = exact_mean(
        "models_slain",
        {},
        {"toughness": 4, "groups": groups},
        {"devastating_timing": "after-activation", "recheck_target": recheck},
        weapons=[shot, shot | {"keywords": [*shot["keywords"], "Devastating Wounds"]}],
    )
    assert found == (2 + Fraction(1, 6) + Fraction(5, 12)) / 2
