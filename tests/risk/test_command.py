from fractions import Fraction
from math import comb

import pytest

from oddsmith import api
from oddsmith.charts import risk as charts
from oddsmith.errors import InputError
from oddsmith.risk import VARIANTS
from oddsmith.risk.simulation import Estimate, Simulation
from tests.dice.commands import answered, charted, printed, refused


def test_json_is_the_api_answer():
    assert answered("risk 11 10") == api.risk({"armies": 11, "defenders": [10]})
    assert answered("risk 10 10 --all-attack")["p_win"] == answered("risk 11 10")["p_win"]


@pytest.mark.parametrize("name", VARIANTS)
def test_each_variant_has_a_flag_and_can_hold_one_territory(name):
    chance = answered(f"risk 9 6 --{name.replace('_', '-')}")["p_win"]
    assert chance == answered(f"risk 9 6:{name}")["p_win"] != answered("risk 9 6")["p_win"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("3 3 --exact", ["20.61% (692225/3359232)", "one stays home and 2 can", "After a loss"]),
        ("10 3 2 1", ["Reached", "73.88%"]),
        ("--table", ["56.8%", "Armies include"]),
        ("--rounds --exact", ["1445/3888"]),
        ("--need 50% 5", ["you need 6 armies"]),
        ("11 10 --best-defence", ["45.29%", "Roll 1 against 6-6"]),
        ("11 10 --simulate 1000 --seed 4", ["56.759%", "Standard error", "seed 4"]),
        ("4 2 --flow", ["37.2%*"]),
        ("3000 5", ["wins: >99.99%"]),
        ("5 3000", ["wins: <0.01%"]),
        ("3 1 1 1", ["wins: 0%"]),
        ("9 4 --fortification", ["wearing out is not modelled"]),
    ],
)
def test_output(line, expected):
    out = printed(f"risk {line}")
    assert [each for each in expected if each not in out] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 3", "armies: '0' is not a whole number from 1"),
        ("-3 3", "armies: '-3'"),
        ("3 -3", "defenders[0].armies: '-3'"),
        ("3 2.5", "'2.5'"),
        ("1 3", "--all-attack"),
        ("5", "oddsmith risk 11 10"),
        ("20001 3", "20,000"),
        ("5 15000 15000", "limit of 20,000"),
        ("600 600 --exact", "500 a side"),
        ("2000 2000 --table", "1,000,000"),
        ("600 600 --best-defence", "250,000"),
        ("400 3 3 --balanced-blitz", "300 a side"),
        ("99 99 --flow", "60 armies"),
        ("5 5 5 --table --balanced-blitz", "not a chain"),
        ("5 5 --balanced-blitz --exact", "irrational"),
        ("5 5 --balanced-blitz --simulate 100", "cannot be simulated"),
        ("5 5 --balanced-blitz --best-defence", "Drop one"),
        ("9000 9000 --simulate 100000", "at most 2,777 trials"),
        ("5 5 --stop-at 4", "lower number"),
        ("5 5 --stop-at 1 --stopping soon", "set-aside, full-dice"),
        ("5 5:capitol", "Did you mean 'capital'?"),
        ("5 5 --capitol", "Did you mean '--capital'?"),
        ("--need 100% 5", "certain"),
        ("--need soon 5", "--need: 'soon'"),
        ("5 5 --table --flow", "Give one"),
        ("5 5 --html notes.txt", ".html"),
    ],
)
def test_bad_input(line, message):
    assert message in refused(f"risk {line}")


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ([], "not a table"),
        ({"armies": 5}, "defenders: this field is needed"),
        ({"armies": 5, "defenders": []}, "from 1 to 50 territories"),
        ({"armies": 5, "defenders": 3, "capitol": True}, "Did you mean 'capital'"),
        ({"armies": 5, "defenders": 3, "capital": "perhaps"}, "capital: 'perhaps'"),
        ({"armies": 5, "defenders": 3, "rules": "house.toml"}, "not a table"),
        ({"armies": 5, "defenders": 3, "rules": {"defence_dice": 5}, "wall": 1}, "wall"),
    ],
)
def test_bad_requests(request_, message):
    with pytest.raises(InputError, match=message):
        api.risk(request_)


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("11 10 --exact", "56.8% to win"),
        ("--table", "chance to win"),
        ("--rounds", "One round"),
        ("6 4 --flow", "Still fighting"),
        ("3 1 1 1", ": 0.0% to win"),
    ],
)
def test_charts_are_saved(line, title, tmp_path):
    assert title in charted(f"risk {line}", tmp_path)


def test_the_battle_chart_holds_every_ending_once():
    answer = api.risk({"armies": 8, "defenders": [5], "stop_at": 2, "stopping": "full-dice"})
    held, taken = charts.battle_figure(answer).data
    assert (sum(held.y), sum(taken.y)) == pytest.approx((1 - answer["p_win"], answer["p_win"]))


@pytest.mark.parametrize("twice", ["4:capital --capital", "4:capital,Capital"])
def test_a_variant_named_twice_counts_once(twice):
    # One die must beat the highest of 3 dice twice, then of 2, then of 1.
    answer = answered(f"risk 2 {twice} --exact")
    assert Fraction(answer["p_win"]) == Fraction(225, 1296) ** 2 * Fraction(55 * 15, 216 * 36)


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ("5 5 --stop-at 9", "--stop-at:"),
        ("5 5 --simulate 1", "--simulate:"),
        ("5 5 --stopping full-dice", "--stop-at N"),
    ],
)
def test_an_error_names_the_flag(line, flag):
    assert flag in refused(f"risk {line}")


@pytest.mark.parametrize("play", [{}, {"best_defence": True}, {"stop_at": 1}])
def test_a_table_of_a_chain_varies_the_first_territory(play):
    rest = ["2:capital", 1]
    table = api.risk_table({"armies": 6, "defenders": ["2:bunker", *rest], **play}, exact=True)
    assert table["defenders"] == [1, 2]
    assert "a win also beats 2, then 1 more" in table["counting"]
    for armies, row in zip(table["armies"], table["p_win"], strict=True):
        battles = ({"armies": armies, "defenders": [f"{d}:bunker", *rest], **play} for d in (1, 2))
        assert row == [api.risk(battle, exact=True)["p_win"] for battle in battles]


@pytest.mark.parametrize("line", ["5 3", "5 3 2", "5 3 --table", "1 1"])
def test_when_all_attack_nothing_says_that_one_stays_home(line):
    assert "home" not in printed(f"risk {line} --all-attack")


def interval(wins, trials):
    share = Estimate(wins / trials, 0)
    return Simulation(trials, 0, share, share, share).p_win_interval


def test_at_each_edge_of_the_interval_the_corrected_score_is_1_96():
    for edge in interval(81, 263):
        score = (abs(81 - 263 * edge) - 0.5) / (263 * edge * (1 - edge)) ** 0.5
        assert score == pytest.approx(1.96, abs=1e-4)


@pytest.mark.parametrize("n", [10, 100])
@pytest.mark.parametrize("p", [0.001, 0.02, 0.3, 0.5, 0.9, 0.998])
def test_the_interval_holds_the_truth_95_times_in_100(n, p):
    held = [k for k in range(n + 1) if interval(k, n)[0] <= p <= interval(k, n)[1]]
    assert sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in held) >= 0.95


def test_a_simulation_that_always_wins_claims_no_certainty():
    text = printed("risk 60 1 --simulate 20")
    assert "between 79.95" in text
    assert "0.000%" not in text
