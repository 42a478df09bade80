"""Published and independently computed values."""

from fractions import Fraction

import pytest

from oddsmith import api
from oddsmith.risk import Battle, Rules, resolve, round_odds, win_table


@pytest.mark.parametrize(
    ("dice", "rules", "counts"),
    [
        ((1, 1), {}, [15, 21]),
        ((2, 1), {}, [125, 91]),
        ((3, 1), {}, [855, 441]),
        ((1, 2), {}, [55, 161]),
        ((2, 2), {}, [295, 420, 581]),
        ((3, 2), {}, [2890, 2611, 2275]),
        ((3, 2), {"bunker": True}, [1860, 3176, 2740]),
        ((3, 2), {"fortification": True}, [1470, 2436, 3870]),
        ((3, 2), {"ammo_shortage": True}, [4120, 2061, 1595]),
        ((3, 3), {"capital": True}, [6420, 10017, 12348, 17871]),
        ((3, 3), {"wall": True}, [6420, 10017, 12348, 17871]),
        ((3, 2), {"zombies": True}, [4816, 1981, 979]),
        ((3, 2), {"commanders": 1}, [4880, 3213, 2275]),
        # The best of two dice, and the best two of three, follow from the rows above.
        ((1, 1), {"bonus_defence_die": True}, [55, 161]),
        # Worked by hand on a 6 by 6 or 6 by 8 grid.
        ((1, 1), {"leader": True}, [21, 15]),
        ((1, 1), {"stronghold": True}, [10, 26]),
        ((1, 1), {"stronghold": True, "defence_leader": True}, [6, 30]),
        ((1, 1), {"bunker": True, "fortification": True, "zombies": True}, [12, 24]),
        ((1, 1), {"space_station": True}, [15, 33]),
    ],
)
def test_one_round(dice, rules, counts):
    rounds = api.risk_rounds(rules, exact=True)["rounds"]
    (row,) = (each for each in rounds if (each["attack_dice"], each["defence_dice"]) == dice)
    assert [Fraction(each["p"]) * sum(counts) for each in row["outcomes"]] == counts


@pytest.mark.parametrize(
    ("attackers", "defenders", "chance"),
    [(2, 3, "692225/3359232"), (2, 4, "5520775/60466176"), (3, 2, "6610505/10077696")],
)
def test_exact_battles(attackers, defenders, chance):
    assert (
        api.risk({"armies": attackers + 1, "defenders": [defenders]}, exact=True)["p_win"] == chance
    )


@pytest.mark.parametrize(
    ("attackers", "defenders", "more", "chance"),
    [
        (4, [3], {}, "0.641622896456"),
        (5, [5], {}, "0.506202829000"),
        (10, [10], {}, "0.567592872135"),
        (10, [11], {}, "0.493952201018"),
        (11, [12], {}, "0.506500156213"),
        (30, [30], {}, "0.676113632632"),
        (100, [100], {}, "0.824362866125"),
        (10, [10], {"balanced_blitz": True}, "0.609377369570"),
        (10, [10], {"stop_at": 3}, "0.286761"),
        (10, [10], {"stop_at": 3, "stopping": "full-dice"}, "0.386147"),
        (10, [10], {"best_defence": True}, "0.452924426215"),
        (9, [3, 2, 1], {}, "0.738759468936"),
    ],
)
def test_battles(attackers, defenders, more, chance):
    request = {"armies": attackers, "defenders": defenders, "all_attack": True} | more
    found = [api.risk(request)["p_win"]]
    if "balanced_blitz" not in more:
        found.append(float(Fraction(api.risk(request, exact=True)["p_win"])))
    if len(defenders) == 1:
        found.append(api.risk_table(request)["p_win"][-1][-1])
    assert {f"{each:.{len(chance) - 2}f}" for each in found} == {chance}


def test_winning_without_loss():
    odds = resolve(Battle(attackers=4, defenders=3), exact=True)
    assert odds.attackers_left.exactly(4) == Fraction(137275, 559872)


@pytest.mark.parametrize(("blitz", "chance"), [(False, 0.022212800171), (True, 0.010028288871)])
def test_losing_twelve_to_a_capital(blitz, chance):
    answer = api.risk({"armies": 31, "defenders": [15], "capital": True, "balanced_blitz": blitz})
    assert answer["attackers_left"]["pmf"][18] == pytest.approx(chance, abs=1e-12)


def test_where_equal_forces_first_favour_the_attacker():
    table = win_table(Battle(attackers=20, defenders=20))
    assert next(n for n in range(1, 20) if table[n, n] > 0.5) == 5
    assert next(n for n in range(2, 20) if table[n - 1, n] > 0.5) == 12


def test_attacking_zombies_roll_two_dice():
    rules = Rules().with_variants("Attacking Zombies")
    assert round_odds(2, 2, rules, exact=True).exactly(0) == Fraction(295, 1296)
    assert rules.attack_dice == 2


def test_the_usual_advice_holds_for_a_large_garrison():
    advice = resolve(Battle(attackers=20, defenders=20, best_defence=True)).advice
    assert len(advice) == 21
    # Against 4-4 each die wins half the time, so neither choice gains an army on average.
    clear = [roll for roll in advice if roll != (4, 4)]
    assert [advice[roll] for roll in clear] == [1 if roll[1] >= 4 else 2 for roll in clear]
