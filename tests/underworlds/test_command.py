import pytest

from oddsmith import api
from tests.dice.commands import answered, charted, printed, refused

USUAL = 'underworlds "2 hammers" "1 shield"'


def test_json_is_the_api_answer():
    request = {"attack": "2 hammers", "defence": "1 shield", "support": 1, "guard": True}
    assert answered(f"{USUAL} --support 1 --guard") == api.underworlds(request)


@pytest.mark.parametrize(
    "spelling", ['"3 Fury" "1 Block"', '3sword "1 shields"', '"3 x swords" 1shield']
)
def test_spellings(spelling):
    assert answered(f"underworlds {spelling} --exact")["p_hit"] == "707/1296"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--exact", ["first edition", "53.70% (29/54)", "27.78% (5/18)"]),
        ("--edition 2", ["second edition", "overrun", "Unconfirmed"]),
        ("--support 2 --defence-support 1", ["support level 1 and the defence 0"]),
        ("--innate sword", ["no success for 2 hammers"]),
        ("--edition 2 --wounds 1 --then '2 smash, damage 2, cleave'", ["Taken out: 83.33%"]),
    ],
)
def test_output(flags, expected):
    out = printed(f"{USUAL} {flags}")
    assert [each for each in expected if each not in out] == []


def test_best_play():
    line = 'underworlds "3 hammers" "1 shield" --rerolls 1 --best-play --exact'
    assert answered(line)["p_hit"] == "3103/3888"


def test_table():
    answer = answered('underworlds "3 swords, 3 hammers" "1 shield, 2 dodge" --table --exact')
    assert (answer["p_hit"][0][0], answer["p_hit"][1][1]) == ("707/1296", "2389/3888")
    assert "54.6%" in printed("underworlds --table")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('underworlds "3 axes" "1 shield"', "attack: 'axes' is not a symbol"),
        ('underworlds "3 swords" "1 sheild"', "Did you mean 'shield'?"),
        ('underworlds "1 shield" "3 swords"', "not a symbol of this roll"),
        ('underworlds "0 swords" "1 shield"', "from 1 to 15 dice"),
        ('underworlds "99 swords" "1 shield"', "from 1 to 15 dice"),
        ('underworlds swords "1 shield"', "as in '3 swords'"),
        ('underworlds "2 focus" "1 shield" --edition 2', "no magic dice"),
        ('underworlds "2 swords"', "give an attack and a defence"),
        (f"{USUAL} --edition 3", "Choose 1 or 2"),
        (f"{USUAL} --edition 2 --trapped", "no trapped rule"),
        (f"{USUAL} --edition 2 --cleave --ensnare", "Choose cleave or ensnare"),
        (f"{USUAL} --support -1", "support: '-1'"),
        (f"{USUAL} --times 2", "wounds"),
        (f"{USUAL} --wounds 2 --then '2 swords, clave'", "then[0].clave"),
        (f"{USUAL} --table --wounds 2", "wounds: there is no such field"),
        (
            "underworlds 15swords 15dodge --best-play --defence-rerolls 9 --wounds 30 --times 20",
            "past the limit",
        ),
    ],
)
def test_bad_input(line, message):
    assert message in refused(line)


@pytest.mark.parametrize(
    ("flags", "title"),
    [("--exact", "2 hammers against"), ("--table", "Chance to hit"), ("--wounds 1", "Taking out")],
)
def test_charts_are_saved(flags, title, tmp_path):
    assert title in charted(f"{USUAL} {flags}", tmp_path)
