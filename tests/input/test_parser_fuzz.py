"""Whatever is typed, each of our parsers answers or raises `InputError`.

Texts are sound ones with damage, and with one piece repeated hundreds of times, on which a
pattern that backtracks exponentially would never end.
"""

import re
from random import Random

import pytest

from oddsmith import api
from oddsmith.datasheets.abilities.reader import Interpreter
from oddsmith.datasheets.abilities.vocabulary import Vocabulary
from oddsmith.datasheets.records import Ability
from oddsmith.dice import Dice, roll
from oddsmith.errors import InputError
from oddsmith.warhammer import Effect, Unit, load_ruleset
from tests.lists import lists

ODD = (
    *("0", "7", "99", "9" * 30, "-1", "1e+99", "8.5E+01", "D0", "2D6", " and ", " or ", "non-"),
    *"+-*/()[]<>=!:;,.'\"\\%■•\n\t \u00a0\0²٣İß–",
)
CATALOGUE = lists.catalogue()
VOCABULARY = Vocabulary(["Infantry", "Vehicle", "Fen Host", "Seer"])


def characteristic(text):
    dice = Dice.parse(text)
    assert Dice.parse(str(dice)) == dice


def notation(text):
    assert sum(chance for _, chance in roll(text).items()) == pytest.approx(1)


def weapon_keyword(text):
    rules = load_ruleset()
    keyword = rules.keyword(text)
    assert rules.keyword(str(keyword)).name == keyword.name


def unit_keywords(text):
    unit = Unit.read({"keywords": text})
    assert Unit.read(unit.to_data()) == unit


def ability(text):
    read = Interpreter(VOCABULARY).read("Knack", text)
    assert Ability.read(read.to_data()).rules == read.rules


MAKES = "Each time a model in this unit makes a melee attack"
PARSERS = {
    "characteristic": (characteristic, ["2D6 + D3 + 1", "d3", "12.0"]),
    "notation": (notation, ["4d6r1kh3 + 2", "(2d6 + 1) * 3 >= 7", "d{1,2,2} - 2d6!2", "5d6cs>=4"]),
    "faces": (
        lambda text: api.pool({"dice": [{"count": 2, "faces": text}]}),
        ["hit, hit+crit, block, -, -"],
    ),
    "weapon keyword": (
        weapon_keyword,
        ["[ANTI-FLY 4+]", "Sustained Hits D3: non-MONSTER/VEHICLE", "Rapid Fire (D6+1)", "Blast"],
    ),
    "unit keywords": (
        unit_keywords,
        ["KEYWORDS: Vehicle/Smoke Fly, Epic Hero, Fen Host"],
    ),
    "condition": (
        lambda text: Effect.read({"when": text}),
        ["not cover, target: non-MONSTER/VEHICLE", "strength > toughness; distance <= 12"],
    ),
    "ability": (
        ability,
        [
            f"{MAKES} that targets a <b>Vehicle</b> or Infantry unit, add 1 to the Wound roll.",
            f"Once per battle, if this unit made a Charge move this turn, {MAKES.lower()}, re-roll "
            "a Hit roll of 1 and improve the Strength characteristic of that attack by 1.",
            "While this model is leading a unit, models in that unit have the Feel No Pain 5+ "
            "ability against mortal wounds and a 4+ invulnerable save.",
            "Select one of the following for melee weapons equipped by models in this unit:\n"
            "■ [SUSTAINED HITS 2]\n■ Gall: Add 2 to the Attacks and Strength characteristics.",
            "WHEN: Fight phase. TARGET: One Fen Host Infantry unit from your army. EFFECT: Until "
            "the end of the phase, each time an attack is allocated to a model in your unit, "
            "subtract 1 from the Damage characteristic of that attack.",
        ],
    ),
    "list": (lambda text: api.army({"text": text}, CATALOGUE), list(lists.TEXTS.values())),
}


def damaged(rng, texts):
    def pieces():
        return re.findall(r"\d+|[^\W\d]+ ?|[\s\S]", rng.choice(texts))

    text = pieces()
    for _ in range(rng.randint(1, 3)):
        other = pieces()
        start, place = rng.randrange(len(other)), rng.randint(0, len(text))
        put = rng.choice([rng.choice(ODD), "".join(other[start : start + rng.randint(0, 4)])])
        length = rng.choice([0, 0, 0, 0, 150, 600, 1900])
        text[place : place + rng.randint(0, 1)] = [put * max(1, length // (len(put) or 1))]
    return "".join(text)


def test_a_long_sum_that_is_no_value_is_refused():
    with pytest.raises(InputError, match="not a weapon keyword"):
        load_ruleset().keyword(f"Melta 1{'+11' * 60}?")


@pytest.mark.parametrize("name", PARSERS)
@pytest.mark.parametrize("count", [150, pytest.param(3000, marks=pytest.mark.slow)])
def test_only_an_input_error_escapes_a_parser(name, count):
    (parse, texts), read = PARSERS[name], 0
    for text in texts:
        parse(text)
    for seed in range(count):
        try:
            parse(damaged(Random(seed), texts))
        except InputError:
            continue
        read += 1
    assert read >= count / 50
