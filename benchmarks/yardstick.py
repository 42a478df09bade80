"""The yardstick: a vectorised NumPy simulation of 100,000 trials of one sorted-saves attack.

Twenty attacks (3+ to hit, 3+ to wound, AP -3, damage 2) go into three models with a 4+
invulnerable save and then four with a 3+ armour save, each of three wounds.
"""

from functools import cache

import numpy as np

from benchmarks.harness import typical

TRIALS = 100_000


def scenario(attacks=20, shields=3, troops=4, invuln=4, save=3, skill=3, ruleset="classic"):
    """The yardstick's scenario, or one like it."""
    return {
        "ruleset": ruleset,
        "order": ["invuln", "armour"],
        "weapons": [{"attacks": attacks, "skill": skill, "strength": 8, "ap": -3, "damage": 2}],
        "target": {
            "toughness": 5,
            "groups": [
                {"name": "invuln", "count": shields, "wounds": 3, "save": 7, "invuln": invuln},
                {"name": "armour", "count": troops, "wounds": 3, "save": save},
            ],
        },
    }


def large_fight(shift=0):
    """Five profiles and 120 attacks into 20 models in two groups and two leaders.

    `shift` moves attacks between the weapons, and models between the groups.
    """
    keys = ("name", "attacks", "skill", "strength", "ap", "damage", "keywords")
    weapons = [
        ("rifles", 40 - shift, 3, 4, -1, 1, ["Sustained Hits 1"]),
        ("cannon", 24 + shift, 3, 6, -1, 2, ["Devastating Wounds"]),
        ("plasma", 24, 3, 8, -3, 2, []),
        ("lances", 12, 3, 9, -4, "D6", []),
        ("carbines", 20, 4, 5, 0, 1, ["Lethal Hits"]),
    ]
    leader = {"count": 1, "invuln": 4, "character": True}
    groups = [
        {"name": "troops", "count": 10 + shift % 3, "wounds": 2, "save": 3},
        {"name": "shields", "count": 10 - shift % 3, "wounds": 3, "save": 4, "invuln": 4},
        {"name": "captain", "wounds": 5, "save": 2, **leader},
        {"name": "priest", "wounds": 4, "save": 3, **leader},
    ]
    return {
        "weapons": [dict(zip(keys, weapon, strict=True)) for weapon in weapons],
        "target": {"toughness": 4, "groups": groups},
    }


def simulate(seed):
    """The distribution of models slain. Every operation runs over all trials at once."""
    hit, wound, saves = np.random.default_rng(seed).integers(1, 7, (3, TRIALS, 20), np.int8)
    saves = np.where((hit >= 3) & (wound >= 3), saves, np.int8(7))
    saves.sort(axis=1)
    lost = np.zeros(TRIALS, np.int8)
    for die in np.ascontiguousarray(saves.T):
        failed = (die < np.where(lost < 9, np.int8(4), np.int8(6))) & (lost < 21)
        lost += failed * np.minimum(2, 3 - lost % 3)
    return np.bincount(lost // 3) / TRIALS


@cache
def yardstick():
    """One yardstick, in seconds."""
    return typical(simulate, range(15))
