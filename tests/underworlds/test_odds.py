from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith import api
from oddsmith.underworlds import Matchup, resolve, take_out
from tests.underworlds import oracle

USUAL = {"attack": "2 hammers", "defence": "1 shield"}


def ask(**fields):
    return api.underworlds(USUAL | fields, exact=True)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"attack": "3 swords"}, "707/1296 1/9 13/27 2/9"),
        ({"attack": "3 hammers", "defence": "2 dodge"}, "2389/3888 85/864 5/8 5/24"),
        ({"attack": "2 swords", "support": 2}, "143/216 7/54 2/3 2/9"),
        (
            {"attack": "9 hammers", "defence": "5 dodge"},
            "60700026331/78364164096 130529/5971968 6209/6912 1391/20736",
        ),
        ({}, "29/54 5/36 1/2 1/4"),
        ({"cleave": True}, "35/54 1/36 2/3 1/12"),
        ({"guard": True}, "13/27 7/36 5/12 1/3"),
        ({"rerolls": 1}, "299/432 5/48 11/16 3/16"),
    ],
)
def test_reference_table(fields, expected):
    found = [ask(**fields, edition=n)[key] for n in (1, 2) for key in ("p_hit", "p_draw")]
    assert found == expected.split()


@pytest.mark.parametrize(
    ("fields", "key", "expected"),
    [
        ({}, "p_critical", "5/18"),
        ({"trapped": True}, "p_hit", "73/108"),
        ({"innate": ["hammer"]}, "p_hit", "173/216"),
        ({"edition": 2}, "p_overrun", "11/54"),
        ({"edition": 2}, "p_stand_fast", "1/54"),
        ({"attack": "3 hammers", "rerolls": 1}, "p_hit", "1033/1296"),
        ({"attack": "3 hammers", "rerolls": 1, "reroll_policy": "best"}, "p_hit", "3103/3888"),
        # Two crits on two dice; and a draw gains nought against nought, 1/4 times 1/2.
        ({"attack": "2 focus"}, "p_backlash", "1/36"),
        ({"edition": {"extends": 2, "blank_draws": True}}, "p_draw", "3/8"),
    ],
)
def test_reference_values(fields, key, expected):
    assert ask(**fields)[key] == expected


def test_edition_changes():
    separate = ask(support=1, defence_support=1, edition={"net_support": False})
    assert separate["p_hit"] == ask(attack="2 both", guard=True)["p_hit"]
    harsh = ask(edition={"extends": 2, "stand_fast_floor": 0})
    assert Fraction(harsh["damage"]["mean"]) == Fraction(1, 2) - Fraction(1, 54)


@st.composite
def cases(draw, dice=3):
    def pick(*options):
        return draw(st.sampled_from(options))

    edition = pick(1, 2)
    magic = ("focus", "channel") if edition == 1 else ()
    case = {
        "edition": edition,
        "attack": f"{draw(st.integers(1, dice))} {pick('swords', 'hammers', 'both', *magic)}",
        "defence": f"{pick(1, 2)} {pick('shield', 'dodge')}",
        "support": pick(0, 1, 2, 3),
        "defence_support": pick(0, 1, 2),
        "guard": pick(False, True),
        "staggered": pick(False, False, True),
        "rerolls": pick(0, 1, 2),
        "defence_rerolls": pick(0, 1),
        "reroll_policy": pick("misses", "best"),
        "damage": pick(1, 2),
    }
    abilities = ["cleave", "ensnare", "grievous", "stagger"] + ["brutal"] * (edition == 2)
    for ability in draw(st.lists(st.sampled_from(abilities), max_size=3 - edition, unique=True)):
        case |= pick({ability: True}, {"on_crit": [ability]})
    if edition == 1:
        case["trapped"] = pick(False, True)
        case["innate"] = pick([], [], ["hammer"], ["crit"], ["single", "focus"])
        case["defence_innate"] = pick([], [], ["shield"], ["crit"])
    else:
        case["cover"] = pick(False, True)
    return case


def agrees_with_enumeration(case):
    outcomes, odds = oracle.attack(case), resolve(Matchup.read(case), exact=True)
    for result in ("hit", "draw", "fail"):
        assert getattr(odds, f"p_{result}") == sum(p for o, p in outcomes.items() if o[0] == result)
    if case["reroll_policy"] == "misses":  # equally good best plays may differ in these
        assert odds.p_critical == sum(p for o, p in outcomes.items() if o[:2] == ("hit", True))
        assert odds.damage.mean == sum(p * outcome[2] for outcome, p in outcomes.items())


@settings(max_examples=40)
@given(cases())
def test_enumeration(case):
    agrees_with_enumeration(case)


@pytest.mark.slow
@settings(max_examples=300)
@given(cases())
def test_enumeration_at_length(case):
    agrees_with_enumeration(case)


@settings(max_examples=15)
@given(st.lists(cases(dice=2), min_size=1, max_size=3), st.integers(1, 4))
def test_taking_out_agrees_with_enumeration(sequence, wounds):
    found = take_out([Matchup.read(case) for case in sequence], wounds, exact=True)
    assert found.p_take_out == found.damage.exactly(wounds) == oracle.take_out(sequence, wounds)


def test_best_play_fishes_for_the_crit_that_kills():
    case = USUAL | {"on_crit": ["grievous"], "rerolls": 2, "reroll_policy": "best", "edition": 2}
    answer = ask(**case, wounds=2)
    assert Fraction(answer["p_take_out"]) == oracle.take_out([case], 2)
    assert Fraction(answer["p_take_out"]) > Fraction(answer["damage"]["pmf"][2])


def test_later_attacks_share_the_target_but_not_the_weapon():
    answer = ask(guard=True, cleave=True, wounds=1, then=[{"attack": "2 hammers"}])
    first, second = Fraction(answer["p_hit"]), Fraction(13, 27)
    assert Fraction(answer["p_take_out"]) == 1 - (1 - first) * (1 - second)


@pytest.mark.parametrize("edition", [1, 2])
def test_simulation_of_a_large_roll(edition):
    trials, random = 200_000, np.random.default_rng(edition)
    attack, save = random.integers(6, size=(trials, 8)), random.integers(6, size=(trials, 6))
    again = (attack > 2) & ((attack > 2).cumsum(axis=1) <= 2)
    attack = np.where(again, random.integers(6, size=attack.shape), attack)
    margin = (attack <= 2).sum(axis=1) - (save <= 2).sum(axis=1)
    if edition == 1:
        margin += 100 * ((attack == 0).sum(axis=1) - (save == 0).sum(axis=1))
    hit = resolve(Matchup(attack="8 hammers", defence="6 shield", rerolls=2, edition=edition)).p_hit
    assert abs((margin > 0).mean() - hit) < 4 * (hit * (1 - hit) / trials) ** 0.5


@given(cases())
def test_a_matchup_survives_as_data(case):
    assert Matchup.read(Matchup.read(case).to_data()) == Matchup.read(case)
