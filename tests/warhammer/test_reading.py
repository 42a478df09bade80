"""The keyword parser, the readers of characteristics, and what they do with nonsense."""

from copy import deepcopy
from itertools import product
from random import Random

import pytest

from oddsmith import api
from oddsmith.errors import InputError
from oddsmith.warhammer import Effect, ModelGroup, Scenario, Situation, Unit, Weapon, load_ruleset
from oddsmith.warhammer.rules.conditions import parse_term
from oddsmith.warhammer.rules.keywords import UnknownKeywordError
from tests.warhammer import small

RULES = load_ruleset("11e")
PLAIN = (
    *("Assault", "Devastating Wounds", "Extra Attacks", "Hazardous", "Heavy", "Ignores Cover"),
    *("Indirect Fire", "Lance", "Lethal Hits", "One Shot", "Pistol", "Precision", "Psychic"),
    *("Torrent", "Twin-linked"),
)
OPTIONAL_VALUE = ("Blast", "Cleave", "Conversion")
NEEDS_VALUE = ("Melta", "Rapid Fire", "Sustained Hits")
VALUES = {"1": "1", "12": "12", "2.0": "2", "d3": "D3", "1D6": "D6", "D6 + 3": "D6+3", "2d3": "2D3"}
CONDITIONS = {
    "": "",
    ": Vehicle": ": VEHICLE",
    ":infantry / beasts": ": INFANTRY/BEASTS",
    " : Non-Monster/Vehicle": ": non-MONSTER/VEHICLE",
    ": Epic Hero": ": EPIC HERO",
}
STYLES = (
    str,
    str.upper,
    str.lower,
    "[{}]".format,
    "  {}\t".format,
    "**[{}]**".format,
    lambda text: text.replace(" ", "\u00a0").replace("-", "\u2011"),
    lambda text: text.replace(" ", "  ").replace("-", "–"),
)


def assert_reads(written, usual, rules=RULES):
    for style in STYLES:
        assert str(rules.keyword(style(written))) == usual, style(written)
    assert str(rules.keyword(usual)) == usual


@pytest.mark.parametrize("ruleset", small.RULESETS)
def test_the_tests_name_every_keyword(ruleset):
    named = {*PLAIN, *OPTIONAL_VALUE, *NEEDS_VALUE, "Anti", "Hunter"}
    assert set(load_ruleset(ruleset).keywords) == named


@pytest.mark.parametrize("name", PLAIN + OPTIONAL_VALUE)
def test_a_keyword_without_a_value(name):
    spellings = {name, name.replace(" ", "-"), name.replace("-", " "), name.replace(" ", "")}
    for spelling, (condition, usual) in product(spellings, CONDITIONS.items()):
        assert_reads(spelling + condition, name + usual)


@pytest.mark.parametrize("name", OPTIONAL_VALUE + NEEDS_VALUE)
def test_a_keyword_with_a_value(name):
    for (value, read), (condition, usual) in product(VALUES.items(), CONDITIONS.items()):
        for written in (f"{name} {value}{condition}", f"{name} ({value}){condition}"):
            assert_reads(written, f"{name} {read}{usual}")


@pytest.mark.parametrize("subject", ["FLY", "EPIC HERO", "MONSTER/VEHICLE", "non-VEHICLE"])
@pytest.mark.parametrize("form", ["Anti-{} {}+", "Anti {} {}", "Anti-{} ({}+)", "Anti: {} {}+"])
def test_anti(form, subject):
    for needed in range(2, 7):
        assert_reads(form.format(subject, needed), f"Anti-{subject} {needed}+")


@pytest.mark.parametrize(
    ("written", "usual"),
    [
        ("Close-quarters", "Pistol"),
        ("Close Quarters", "Pistol"),
        ("Twinlinked", "Twin-linked"),
        ('Conversion 18"', "Conversion 18"),
        ("Hunter: Monster/Vehicle", "Hunter-MONSTER/VEHICLE"),
        ("Sustained Hits: Infantry 2", "Sustained Hits 2: INFANTRY"),
        ("Melta: 2", "Melta 2"),
    ],
)
def test_other_spellings(written, usual):
    assert_reads(written, usual)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        *((f"{name} 2", "takes no value") for name in PLAIN),
        *((name, "needs a value") for name in (*NEEDS_VALUE, "Anti-Fly")),
        ("Anti 4+", "must name a unit keyword"),
        ("Hunter", "must name a unit keyword"),
        ("Anti-Fly 1+", r"from 2\+ to 6\+"),
        ("Anti-Fly 7+", r"from 2\+ to 6\+"),
        ("Anti-Fly D3", r"from 2\+ to 6\+"),
        ("Melta 101", "between 0 and 100"),
        ("Melta D0", "not a number or dice"),
        ("Lethal Hits:", "lacks a keyword"),
        ("Lethal Hits: FLY/", "lacks a keyword"),
        ("Lethal Hits: FLY: BEAST", "not a unit keyword"),
    ],
)
def test_a_known_keyword_written_wrongly(written, said):
    with pytest.raises(InputError, match=said) as raised:
        RULES.keyword(written)
    assert not isinstance(raised.value, UnknownKeywordError)


@pytest.mark.parametrize("written", ["", "Lethal", "Melta -2", "Melta 2 2", "Antics", "x" * 999])
def test_an_unknown_keyword(written):
    with pytest.raises(UnknownKeywordError):
        RULES.keyword(written)


def weapon(**fields):
    return Weapon.read({"attacks": 1, "strength": 4} | fields)


def group(**fields):
    return ModelGroup.read({"wounds": 1, "save": 4} | fields)


ROLLS = [(weapon, "skill"), (weapon, "critical_hit"), (weapon, "critical_wound")]
ROLLS += [(group, field) for field in ("save", "invuln", "fnp", "fnp_mortal", "fnp_psychic")]


@pytest.mark.parametrize(("make", "field"), ROLLS)
def test_rolls(make, field):
    for n in range(2, 7):
        for written in (n, float(n), f"{n}", f"{n}+", f" {n} + ", f"{n}++", f"{n}+++", f"{n}＋"):
            assert getattr(make(**{field: written}), field) == n
    for blank in (None, "", "-", "–", "N/A", "none", 7, "7+"):
        assert getattr(make(**{field: blank}), field) == (7 if field == "save" else None)
    for wrong in (0, 1, 8, -3, 3.5, True, "3-", "D6", "three", "3+/4+", [3], float("nan")):
        with pytest.raises(InputError, match=f"^{field}: .* is not a roll"):
            make(**{field: wrong})


def test_armour_penetration():
    for n, form in product(range(7), ("{}", "-{}", "AP-{}", "ap {}", "AP: -{}", "–{}", "−{}.0")):
        assert weapon(ap=form.format(n)).ap == weapon(ap=n).ap == weapon(ap=-n).ap == -n
    assert [weapon(ap=blank).ap for blank in ("-", "", None, "N/A")] == [0, 0, 0, 0]
    for wrong in ("AP", "--2", "D3", -1.5, True, 99, [2]):
        with pytest.raises(InputError, match=r"^ap: .* is not an AP"):
            weapon(ap=wrong)


@pytest.mark.parametrize("field", ["attacks", "strength", "damage"])
def test_dice(field):
    for count, sides, bonus in product((1, 2, 3), (3, 6), (0, 1, 6)):
        written = [f"{count}D{sides}+{bonus}", f" {count}d{sides} + {bonus}"]
        written += [f"{bonus}+{count}d{sides}", "+".join([f"D{sides}"] * count + [str(bonus)])]
        for text in written:
            dice = getattr(weapon(**{field: text}), field)
            assert (dice.sides, dice.bonus) == ((sides,) * count, bonus)
    assert [getattr(weapon(**{field: n}), field).max for n in (3, 3.0, "3", "3.0")] == [3] * 4
    for wrong in ("", "D", "6D", "D6+", "D6-D3", "D6x2", "1 2", "D0", -1, 2.5, True, None, 10**9):
        with pytest.raises(InputError, match=f"^{field}: "):
            weapon(**{field: wrong})


def test_distances():
    for written in (18, 18.0, "18", '18"', "18”", "18 in", "18 inches", "18,0"):
        assert weapon(range=written).range == 18
    for wrong in (-1, "far", "1,000", True, float("inf"), float("nan")):
        with pytest.raises(InputError, match=r"^range: "):
            weapon(range=wrong)


KNOWN = {"charged": True, "cover": False, "target": {"beast", "fly"}, "strength": 5, "toughness": 4}


@pytest.mark.parametrize(
    ("phrase", "holds"),
    [
        *((phrase, True) for phrase in ("charged", "Not Cover", "target: VEHICLE / Beasts")),
        *((phrase, True) for phrase in ("strength > toughness", "strength>=5", "toughness == 4")),
        ("target: non-MONSTER/VEHICLE", True),
        ("target: non-MONSTER/FLY", False),
        ("target: non-MONSTER/non-FLY", False),
        ("not target: non-FLY", True),
        ("not strength != 5", True),
        ("strength < 4.5", False),
        ("distance < 12", False),
    ],
)
def test_conditions(phrase, holds):
    assert parse_term(phrase).holds(KNOWN | {"distance": None}) is holds


PIECES = (
    *(*PLAIN, *NEEDS_VALUE, "Anti", "Hunter", "Blast", "non", "not ", "target", "weapon", "FLY"),
    *("strength", "save", "ap", "distance", "cover", "charged", "D6", "d", "2", "0", "99999999999"),
    *" -+:/()[]\"'.,<>=!\\\0\n\u00a0²٣ßİ\ud800",
    *" " * 8,
)


def gibberish(rng):
    return "".join(rng.choices(PIECES, k=rng.randint(1, 6)))


def test_only_an_input_error_escapes_the_keyword_parser():
    rng, read = Random(1), 0
    for _ in range(3000):
        try:
            keyword = RULES.keyword(rng.choice(["", "Anti-", "Melta ", "Lance:"]) + gibberish(rng))
        except InputError:
            continue
        read += 1
        assert str(RULES.keyword(str(keyword))) == str(keyword)
    assert read > 100


def test_only_an_input_error_escapes_a_condition():
    rng, scenario, read = Random(2), small.scenario(1, "11e"), 0
    scenario["weapons"] = [{"attacks": 1, "skill": 3, "strength": 4}]
    for _ in range(800):
        when = rng.choice(["", "target:", "strength >", "not "]) + gibberish(rng)
        try:
            api.attack(scenario | {"attacker": {"effects": [{"when": when, "hit_modifier": 1}]}})
        except InputError:
            continue
        read += 1
    assert read > 40


ODD_VALUES = (
    *(None, True, False, 0, 1, 2, 3, 7, -1, 2.5, 10**30, float("nan"), float("inf"), b"3"),
    *("", "a", "b", "best", "D3", "3+", "keep a", "failed", "hit", "Torrent", "save > 3", "ap < 0"),
    *([], [[]], [None], [1], ["a"], {}, [{}], {1: 2}, {"one_of": []}, [{"one_of": [[]]}]),
)


def tables(scenario):
    """Each table of a scenario, with the fields that it may have."""
    target = scenario["target"]
    target["effects"].append({})
    scenario["attacker"]["effects"].append({})
    yield from ((scenario, Scenario), (target, Unit), (scenario["attacker"], Unit))
    yield scenario["situation"], Situation
    yield from ((table, Weapon) for table in scenario["weapons"])
    yield from ((table, ModelGroup) for table in target["groups"])
    yield from ((table, Effect) for table in target["effects"] + scenario["attacker"]["effects"])


def damaged_scenario(seed):
    rng = Random(seed)
    scenario = deepcopy(small.scenario(seed, rng.choice(small.RULESETS)))
    for table, model in rng.sample(list(tables(scenario)), rng.choice([1, 1, 2])):
        field = rng.choice([*model.model_fields, *table, "nonsense"])
        table[field] = deepcopy(rng.choice(ODD_VALUES))
        if rng.random() < 0.1:
            del table[field]
    return scenario


@pytest.mark.parametrize(
    ("question", "count"),
    [("attack", 400), *((name, 40) for name in ("orders", "plan", "exchange"))],
)
def test_only_an_input_error_escapes_a_scenario(question, count):
    answered = refused = 0
    for seed in range(count):
        scenario = damaged_scenario(seed)
        if question == "exchange" and isinstance(scenario.get("attacker"), dict):
            scenario["attacker"] |= {"toughness": 4, "groups": [{"wounds": 3, "save": 4}]}
            scenario.setdefault("strike_back", [{"attacks": 1, "skill": 3, "strength": 4}])
        try:
            getattr(api, question)(scenario, folder=None)
            answered += 1
        except InputError:
            refused += 1
    assert min(answered, refused) > count / 10


@pytest.mark.parametrize("seed", range(20))
def test_a_scenario_reads_back_from_its_own_data(seed):
    scenario = Scenario.read(small.scenario(seed, small.RULESETS[seed % 4]))
    assert Scenario.read(scenario.to_data()) == scenario
