from contextlib import suppress
from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icepool import d, d4, d6, d8, d10, d20

from oddsmith import api
from oddsmith.dice import Distribution, roll
from oddsmith.errors import InputError, LimitError
from tests.dice.commands import answered, charted, printed, refused


def successes(die, test):
    return die.map(lambda face: int(test(face)))


def agrees(notation, peer):
    expected = Distribution({int(outcome): ways for outcome, ways in peer.items()})
    assert roll(notation, exact=True) == expected
    assert dict(roll(notation).items()) == pytest.approx(dict(expected.items()), abs=1e-13)


@pytest.mark.parametrize(
    ("notation", "peer"),
    [
        ("7", icepool.Die([7])),
        ("2D6 + d4 − 1", 2 @ d6 + d4 - 1),
        ("-d6+2", 2 - d6),
        ("d20-(d4+d6)", d20 - d4 - d6),
        ("2*(d6+1)-d4*3", 2 * (d6 + 1) - 3 * d4),
        ("0*1000d1000+d4", d4),
        ("d%", d(100)),
        ("4dF", 4 @ (d(3) - 2)),
        ("3d{0, 0, 1, -2}", 3 @ icepool.Die([0, 0, 1, -2])),
        ("4d6kh3", d6.highest(4, 3)),
        ("4d6dl", d6.highest(4, 3)),
        ("4d6dh1", d6.lowest(4, 3)),
        ("2d20kl + 3", d20.lowest(2, 1) + 3),
        ("12d10k5", d10.highest(12, 5)),
        ("2d6r<3", 2 @ d6.reroll([1, 2], depth=1)),
        ("2d6r1+3", 2 @ d6.reroll([1], depth=1) + 3),
        ("4d6rr1kh3", d6.reroll([1], depth="inf").highest(4, 3)),
        ("2d6!3", 2 @ d6.explode(depth=3)),
        ("d10!2on9+", d10.explode([9, 10], depth=2)),
        ("5d10!2kh2", d10.explode(depth=2).highest(5, 2)),
        ("10d6>=3", 10 @ successes(d6, lambda n: n >= 3)),
        ("10d6 cs 3+", 10 @ successes(d6, lambda n: n >= 3)),
        ("10d6r1cs>2", 10 @ successes(d6.reroll([1], depth=1), lambda n: n > 2)),
        ("3d6>=4+2d8>=4", 3 @ successes(d6, lambda n: n > 3) + 2 @ successes(d8, lambda n: n > 3)),
        ("5d6kl3cs>=4", (5 @ successes(d6, lambda n: n > 3)).map(lambda n: max(n - 2, 0))),
        ("3d6!2cs>=5", 3 @ d6.explode(depth=2).map(lambda n: n // 6 + (n % 6 == 5))),
        ("2d6>=7", 2 @ d6 >= 7),
        ("2d6>6", 2 @ d6 > 6),
        ("3d6<=6", 3 @ d6 <= 6),
        ("2d6 >= 5", 2 @ d6 >= 5),
        ("d4+2d6>=6", d4 + 2 @ d6 >= 6),
        ("2d6>2d6", 2 @ d6 > 2 @ d6),
        ("d20+5 ≤ 2d10", d20 + 5 <= 2 @ d10),
        ("d6!=d6", icepool.Die({0: 1, 1: 5})),
        ("d6 == 9", icepool.Die([0])),
        ("3d6>=4 > 2d6>=4", 3 @ (d(2) - 1) > 2 @ (d(2) - 1)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_against_icepool(notation, peer):
    agrees(notation, peer)


@settings(max_examples=35)
@given(st.integers(1, 6), st.integers(3, 7), st.integers(0, 2), st.integers(0, 2), st.data())
def test_modifiers_combine(count, sides, reroll, depth, data):
    keep, end = data.draw(st.integers(1, count)), data.draw(st.sampled_from("hl"))
    die = d(sides).reroll(range(1, reroll + 1), depth=1).explode(depth=depth)
    notation = f"{count}d{sides}{f'r<={reroll}' * bool(reroll)}{f'!{depth}' * bool(depth)}"
    agrees(f"{notation}k{end}{keep}", (die.highest if end == "h" else die.lowest)(count, keep))


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*"0123d+-*()!<=> {},%fkr", "2d6", "cs", "on", "٣"]), max_size=8))
def test_any_text_is_answered_or_refused(parts):
    with suppress(InputError):
        assert sum(chance for _, chance in roll("".join(parts)).items()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("notation", "message"),
    [
        ("", "expected a number or dice"),
        ("2d", "expected a die"),
        ("2dx", "at 'x'"),
        ("d0", "sides must be from 1"),
        ("0d6", "number of dice"),
        ("2d6+", "at the end"),
        ("2d6 3", "at '3'"),
        ("(d6", "closing bracket"),
        ("d6*d6", "only by a number"),
        ("d6!", "d6!3"),
        ("4d6kh5", "cannot keep 5 of 4"),
        ("4d6dl4", "cannot drop 4 of 4"),
        ("4d6kh3kl1", "only once"),
        ("4d6kh3r1", "in the order"),
        ("d6rr<=6", "for ever"),
        ("3d6cs7", "no face"),
        ("4d6!1kh2cs6", "all at once"),
        ("d6 > 2 > 1", "one comparison"),
    ],
)
def test_malformed_notation(notation, message):
    assert message in refused(f"roll '{notation}'")


@pytest.mark.parametrize(
    "notation",
    ["1001d6", "d1001", "d6!21", "1000d1000", "200d100kh150", "(" * 30, "1+" * 200, "999*999*d6"],
)
def test_limits(notation):
    with pytest.raises(LimitError):
        roll(notation)


def test_the_exact_limit_is_lower():
    with pytest.raises(LimitError, match="doubles"):
        roll("1000d6", exact=True)
    assert roll("1000d6").mean == pytest.approx(3500)


def test_ten_dice_needing_three():
    out = printed("roll 10d6>=3")
    assert "Mean 6.67, sd 1.49" in out
    assert "At least  At most" in out
    assert ["6", "22.76%", "78.69%", "44.07%"] in [line.split()[:4] for line in out.splitlines()]
    answer = answered("roll 10d6>=3 --exact")
    assert Fraction(answer["pmf"][6]) == Fraction(210 * 2**6, 3**10)
    assert Fraction(answer["at_least"][6]) + Fraction(answer["at_most"][5]) == 1


def test_a_d66_says_that_it_is_not_tens_and_units():
    assert "10*d6+d6" in printed("roll d66")


def test_cumulative_tables_keep_in_step_below_zero():
    answer = api.roll({"expression": "d4-3"})
    assert (answer["min"], answer["at_most"]) == (-2, [0.25, 0.5, 0.75, 1])
    assert answer["at_least"] == [1, 0.75, 0.5, 0.25]


def test_a_comparison(tmp_path):
    answer = answered("roll 'd6 >= d6' --exact")
    assert [answer[f"p_{k}"] for k in ("true", "less", "equal")] == ["7/12", "5/12", "1/6"]
    assert "True: 58.33%" in printed("roll d6 '>=' d6")
    assert "True 58.33%" in charted("roll 'd6 >= d6'", tmp_path)
    assert "Mean 12.24" in charted("roll 4d6kh3 --exact", tmp_path)


def test_a_count_by_shorthand_offers_the_comparison_of_totals():
    assert answered("roll '2d6>=6'")["instead"] == "2d6 >= 6"
    for plain in ("2d6 >= 6", "2d6>=7", "2d6cs>=6", "2d6>=6 > 1", "2d6>=6 + 3d6>=5"):
        assert "instead" not in answered(f"roll '{plain}'")


def test_a_mean_of_zero_has_no_sign():
    assert "Mean 0.00," in printed("roll d6-d6")
