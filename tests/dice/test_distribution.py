"""`Distribution`, `Dice` and the arithmetic beneath them, against closed forms and icepool."""

import subprocess
import sys
from fractions import Fraction
from math import comb

import icepool
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith.dice import Dice, Distribution
from oddsmith.dice.arithmetic import DOUBLES, FRACTIONS, from_weights, plain, to_weights
from oddsmith.errors import InputError, LimitError

weights = st.dictionaries(st.integers(-5, 8), st.integers(1, 9), min_size=1, max_size=5)
counts = st.dictionaries(st.integers(0, 4), st.integers(1, 9), min_size=1, max_size=3)


def same(ours, peer):
    expected = {outcome: peer.probability(outcome) for outcome in peer}
    assert dict(ours.items()) == (expected if ours.exact else pytest.approx(expected, abs=1e-13))


@given(weights, weights, counts, st.integers(0, 6), st.booleans())
def test_operations_agree_with_icepool(first, second, times, copies, exact):
    a, b, n = (Distribution(each, exact=exact) for each in (first, second, times))
    x, y, m = map(icepool.Die, (first, second, times))
    same(a + b, x + y)
    same(a - b, x - y)
    same(3 - a, 3 - x)
    same(a.repeat(copies), copies @ x)
    same(a.repeat(n), m @ x)
    same(a.map(lambda k: b if k > 0 else abs(k)), x.map(lambda k: y if k > 0 else abs(k)))
    same(Distribution.mix([(1, a), (3, b)]), icepool.Die([x, y], times=[1, 3]))
    assert (a + b).exact == a.repeat(n).exact == exact


@given(weights, st.integers(-7, 10), st.integers(1, 99))
def test_summaries_agree_with_icepool(table, outcome, percent):
    ours, peer = Distribution(table), icepool.Die(table)
    assert (ours.mean, ours.min, ours.max) == (peer.mean(), min(table), max(table))
    assert ours.sd == pytest.approx(float(peer.variance()) ** 0.5)
    assert ours.exactly(outcome) == peer.probability(outcome)
    assert ours.at_most(outcome) == peer.probability("<=", outcome)
    assert ours.at_least(outcome) == peer.probability(">=", outcome)
    lowest = min(k for k in table if peer.probability("<=", k) >= Fraction(percent, 100))
    assert ours.quantile(percent / 100) == lowest
    assert Distribution(table, exact=False).quantile(percent / 100) == lowest


def test_data():
    assert Distribution({1: 1, 3: 1}).to_data() == {
        "mean": "2",
        "sd": 1,
        "pmf": ["0", "1/2", "0", "1/2"],
    }
    assert Distribution({-1: 0.5, 0: 0.5}).to_data() == {
        "mean": -0.5,
        "sd": 0.5,
        "pmf": [0.5, 0.5],
        "min": -1,
    }
    assert plain(Fraction(1, 10**5000)) == "1/1" + "0" * 5000


@pytest.mark.parametrize("table", [{}, {1: 0}, {1: -1, 2: 2}, {1.5: 1}, {1: float("nan")}])
def test_bad_weights(table):
    with pytest.raises(InputError):
        Distribution(table)


def test_a_long_sum_is_a_triangle():
    two = Distribution.die(9000).repeat(2)
    expected = [(9000 - abs(total - 9001)) / 9000**2 for total in range(2, 18001)]
    assert np.allclose(two.pmf[2:], expected, rtol=1e-9, atol=0)


def test_too_many_outcomes():
    with pytest.raises(LimitError):
        Distribution.die(6).repeat(10**9)


@pytest.mark.parametrize("tries", [0, 1, 10, 127, 128, 300])
@pytest.mark.parametrize("top", [0, 2, 3])
def test_binomials(tries, top):
    ways = [comb(tries, k) * top**k * (3 - top) ** (tries - k) for k in range(tries + 1)]
    expected = [Fraction(each, 3**tries) for each in ways]
    assert list(FRACTIONS.binomial(tries, Fraction(top, 3))) == expected
    assert list(FRACTIONS.binomials(tries, top, 3)[-1]) == expected
    assert list(DOUBLES.binomial(tries, top / 3)) == pytest.approx(expected, abs=1e-13)
    assert list(DOUBLES.binomials(tries, top, 3)[-1]) == pytest.approx(expected, abs=1e-13)


@given(st.lists(st.fractions(0, 1, max_denominator=50), min_size=4, max_size=4))
def test_exact_products_agree_with_plain_fractions(numbers):
    a, b, c, d = numbers
    square = np.array([[a, b], [c, d]], object)
    assert FRACTIONS.matmul(square, square[0]).tolist() == [a * a + b * b, c * a + d * b]
    assert FRACTIONS.convolve(*square).tolist() == [a * c, a * d + b * c, b * d]
    assert from_weights(*to_weights(square)).tolist() == square.tolist()


@pytest.mark.parametrize(
    ("text", "peer"),
    [
        ("3", icepool.Die([3])),
        ("D6", icepool.d6),
        ("2d6 + 1", 2 @ icepool.d6 + 1),
        ("D3+D6–1", icepool.d3 + icepool.d6 - 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_characteristics(text, peer):
    dice = Dice.parse(text)
    same(dice.distribution(exact=True), peer)
    assert (dice.min, dice.mean, dice.max) == (peer.min_outcome(), peer.mean(), peer.max_outcome())
    assert Dice.parse(dice.to_data()) == dice


@pytest.mark.parametrize("text", ["", "D", "D0", "6-D6", "2 3", "1.5", "101D6", "D99999", None])
def test_bad_characteristics(text):
    with pytest.raises(InputError):
        Dice.parse(text)


def test_notation_and_custom_dice_load_only_when_used():
    code = "import sys, oddsmith.dice; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"dice.distribution" in loaded
    assert b"dice.notation" not in loaded
    assert b"dice.symbols" not in loaded


def test_the_questions_need_only_numpy_and_pydantic():
    code = """
import sys
for name in "duckdb fastapi openpyxl platformdirs plotly rich typer wh40kdc yaml".split():
    sys.modules[name] = None
from oddsmith import api
print(api.roll({"expression": "d4"})["mean"])
print(len(api.pool({"dice": [{"faces": "a,b"}]})["outcomes"]))
print(api.risk({"armies": 2, "defenders": [1], "trials": 10}, exact=True)["p_win"])
print(api.underworlds({"attack": "3 swords", "defence": "1 shield"}, exact=True)["p_hit"])
"""
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert out.split() == [b"2.5", b"2", b"5/12", b"707/1296"]
