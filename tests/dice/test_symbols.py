from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith.dice import Die, Distribution, Pool, Symbols, opposed
from oddsmith.errors import InputError, LimitError
from tests.dice.commands import answered, printed, refused

SWORD = Die("crit", "sword", "", "", "", "")
faces = st.lists(st.lists(st.sampled_from("abc"), max_size=2), min_size=1, max_size=4)
pools = st.lists(faces, min_size=1, max_size=3)


def made(dice):
    return sum((Die(*die) for die in dice), Pool())


def throws(dice):
    return [Counter(symbol for face in throw for symbol in face) for throw in product(*dice)]


def shares(results):
    return {key: Fraction(count, len(results)) for key, count in Counter(results).items()}


def test_three_sword_dice_have_ten_outcomes():
    outcomes = (3 * SWORD).outcomes(exact=True)
    assert len(outcomes) == 10
    assert outcomes[Symbols(crit=1, sword=1)] == Fraction(6 * 4, 216)


@given(pools)
def test_a_mixed_pool_agrees_with_enumeration(dice):
    pool, every = made(dice), throws(dice)
    assert pool.outcomes(exact=True) == shares([Symbols(**throw) for throw in every])
    some = pool.symbols[:2]
    totals = Counter(sum(throw[name] for name in some) for throw in every)
    assert pool.count(*some, exact=True) == Distribution(totals)
    most = Counter(max(throw.values(), default=0) for throw in every)
    assert pool.score(lambda roll: max(roll.values(), default=0), exact=True) == Distribution(most)
    assert eval(repr(pool)) == pool


@given(pools, pools)
def test_an_opposed_roll_agrees_with_enumeration(ours, theirs):
    def compare(first, second):
        return first.get("a", 0) - second.get("b", 0)

    expected = shares([compare(*pair) for pair in product(throws(ours), throws(theirs))])
    assert opposed(made(ours), made(theirs), compare, exact=True) == expected
    assert opposed(made(ours), made(theirs), compare) == pytest.approx(expected)


def test_ways_to_write_a_face():
    assert Die("a a b", "-") == Die(["b", "a", "a"], None) == Die({"a": 2, "b": 1}, "")


def test_a_misspelt_symbol_is_an_error():
    with pytest.raises(InputError, match="Did you mean 'sword'"):
        SWORD.count("swrod")
    with pytest.raises(InputError, match="Did you mean 'crit'"):
        opposed(SWORD, SWORD, lambda a, b: a["crits"] > b["crit"])


@pytest.mark.parametrize(
    "make", [Die, lambda: Die(3), lambda: Die({"a": -1}), lambda: -1 * SWORD, lambda: Die([1])]
)
def test_bad_dice(make):
    with pytest.raises(InputError):
        make()


def test_limits():
    with pytest.raises(LimitError):
        150 * SWORD + 150 * SWORD
    with pytest.raises(LimitError):
        (50 * Die(*"abcdefghijklmnopqrst")).outcomes()


def test_the_command_gives_a_known_underworlds_attack():
    line = "pool '3: crit, hit, -, -, -, -' --against 'crit, hit, hit, -, -, -' --compare"
    assert answered(f"{line} crit,hit --exact")["p_win"] == "707/1296"
    assert answered(f"{line} crit+hit --exact")["p_win"] == "13/27"
    assert "Outcomes: 10" in printed(f"{line} crit")
    assert "compare: these dice have no symbol 'hat'" in refused(f"{line} hat")
    assert "compare: " in refused("pool a,b --against a,b")
    assert "dice[0].count" in refused("pool 0:a,b")


@pytest.mark.parametrize("die", ["3 hit, -", "3x hit, -", "2: hit, crit 2 hit"])
def test_a_number_before_a_symbol_is_not_taken_for_another_symbol(die):
    assert "'3: hit, -'" in refused(f"pool '{die}'")


@pytest.mark.parametrize(
    ("faces", "note"),
    [
        ("hit, hit, -,", "A comma at the end adds no face"),
        ("hit, hit, - , ", "A comma at the end adds no face"),
        ("hit, Hit, -", "'Hit' and 'hit' are one symbol"),
        ("hit,,hit", "that is a blank face"),
        (" hit ;hit;\u00a0-", ""),
    ],
)
def test_a_slip_in_typing_makes_no_other_die(faces, note):
    answer = answered(f"pool '2: {faces}' --exact")
    assert [each["pmf"] for each in answer["symbols"].values()] == [["1/9", "4/9", "4/9"]]
    assert answer["reading"] == ["2 dice with 3 faces: hit on 2, blank on 1."]
    assert note in "".join(answer["notes"])


@pytest.mark.parametrize("faces", ["hit hit - -", "hit, hit -, -", "hit miss"])
def test_a_missing_comma_is_refused(faces):
    assert "needs commas" in refused(f"pool '{faces}'")


def test_doubtful_symbols_are_pointed_out():
    assert "is one face with 2 symbols" in printed("pool 'critical hit, -'")
    assert "are two different symbols" in printed("pool 'hit, hits, -'")
    assert answered("pool 'hit hit, crit + hit, -'")["notes"] == []


def test_a_defence_with_its_own_symbol_is_never_ignored_in_silence():
    line = "pool 'hit, -' --against 'block, -, -' --exact --compare"
    assert "as in 'hit vs block'" in refused(f"{line} hit")
    assert "as in 'hit vs block'" in refused(f"{line} block")
    answer = answered(f"{line} 'Hit vs block'")
    assert [answer[key] for key in ("p_win", "p_draw", "p_lose")] == ["1/3", "1/2", "1/6"]
    partly = answered("pool 'hit, -' --against 'hit, block' --compare hit")
    assert partly["notes"] == ["In the other pool, these count for nothing: block."]
