"""Values and files as people write them give the answer that the clean form gives."""

import codecs
import json
import shlex

import pytest
import tomli_w
import yaml

from oddsmith import api
from oddsmith.datasheets.sources.detect import read_files
from oddsmith.datasheets.store import Store
from oddsmith.lists import read_army
from tests.dice.commands import answered, refused
from tests.lists import lists

# Each flag, its table and field in a scenario, its clean value, and other ways to write that.
FIELDS = {
    "attacks": ("weapon", "attacks", "D6+1", ["d6 + 1", " 1D6+1 ", "1 + d6", "D6\u00a0+\u00a01"]),
    "count": ("weapon", "count", 2, ["2", "2.0", 2.0, "2,0"]),
    "skill": ("weapon", "skill", 3, ["3+", "3", "3 +", "3.0", 3.0]),
    "strength": ("weapon", "strength", 4, ["4", "4.0", 4.0]),
    "ap": ("weapon", "ap", -2, ["AP-2", "AP 2", "ap -2", "AP–2", "–2", "−2", 2, "-2.0", -2.0]),
    "damage": ("weapon", "damage", "D3", ["d3", "1d3"]),
    "keywords": (
        "weapon",
        "keywords",
        "Twin-linked, Lethal Hits, Anti-T'au 4+",
        [
            "twin linked, [LETHAL HITS], anti-t’au 4+",
            "[TWIN‑LINKED, LETHAL HITS, ANTI-T’ÁU 4+]",
            "[TWIN-LINKED] [LETHAL HITS] [ANTI-T'AU 4+]",
            "TwinLinked; lethal  hits; Anti Tau 4;",
        ],
    ),
    "toughness": ("target", "toughness", 6, ["6", "6.0", 6.0]),
    "target-keywords": ("target", "keywords", "T'au", ["T’AU", "t'áu", "tau"]),
    "models": ("group", "count", 3, ["3", "3.0", 3.0]),
    "wounds": ("group", "wounds", 2, ["2", "2.0", 2.0]),
    "save": ("group", "save", 3, ["3+", "3", 3.0]),
    "invuln": ("group", "invuln", 4, ["4++", "4+", "4"]),
    "fnp": ("group", "fnp", 5, ["5+++", "5+", 5.0]),
    "reroll-hits": ("weapon", "reroll_hits", "non-critical", ["NON CRITICAL", "Non–critical"]),
    "ruleset": ("scenario", "ruleset", "10e", ["10E", " 10e "]),
    "order": ("scenario", "order", "best", ["Best", "BEST"]),
    "goal": ("scenario", "goal", "survive", ["Survive"]),
}
CLEAN = {flag: clean for flag, (_, _, clean, _) in FIELDS.items()}
TYPED = [(flag, clean, form) for flag, (_, _, clean, forms) in FIELDS.items() for form in forms]
TYPED += [
    (flag, clean, blank)
    for flag, clean in {"save": 7, "invuln": 7, "fnp": 7, "ap": 0, "keywords": ""}.items()
    for blank in ("N/A", "n/a", "-", "–")
]
ENCODINGS = {
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16, big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "empty rows": lambda text: f"\n\n{text}\n\n".encode(),
}
WRITERS = {
    "toml": tomli_w.dumps,
    "yaml": lambda data: yaml.safe_dump(data, allow_unicode=True),
    "json": lambda data: json.dumps(data, indent=1, ensure_ascii=False),
}


def scenario(values):
    tables = {"scenario": {}, "weapon": {}, "target": {}, "group": {}}
    for flag, value in values.items():
        table, field, _, _ = FIELDS[flag]
        tables[table][field] = value
    target = tables["target"] | {"groups": [tables["group"]]}
    return tables["scenario"] | {"weapons": [tables["weapon"]], "target": target}


def flags(values):
    return shlex.join(str(word) for flag, value in values.items() for word in (f"--{flag}", value))


def saved(path, raw):
    path.write_bytes(raw)
    return shlex.quote(str(path))


def odds(answer):
    return pytest.approx(answer["wounds_lost"]["pmf"], abs=1e-12)


def test_the_clean_form_gives_the_odds_worked_by_hand():
    # A hit die ends on a 6 in 11 of 36 cases and on 3 to 5 in 15. Anti 4+, re-rolled, wounds in
    # 3 of 4. Half of the saves fail. Two weapons make 9 attacks on average.
    answer = api.attack(scenario(CLEAN | {"models": 20}))
    assert answer["unsaved"]["mean"] == pytest.approx(9 * (11 / 36 + 15 / 36 * 3 / 4) / 2)


@pytest.mark.parametrize(("flag", "clean", "form"), TYPED)
def test_a_value_in_a_flag_and_in_each_kind_of_file(flag, clean, form, tmp_path):
    expected, typed = odds(api.attack(scenario(CLEAN | {flag: clean}))), CLEAN | {flag: form}
    assert answered(f"attack {flags(typed)}")["wounds_lost"]["pmf"] == expected
    for ending, write in WRITERS.items():
        file = saved(tmp_path / f"fight.{ending}", write(scenario(typed)).encode())
        assert answered(f"attack {file}")["wounds_lost"]["pmf"] == expected


def test_torrent_takes_a_blank_skill():
    torrent = "attack --attacks 6 --strength 4 --toughness 4 --save N/A --keywords torrent"
    assert answered(f"{torrent} --skill N/A")["models_slain"]["mean"] == pytest.approx(3)


@pytest.mark.parametrize("ending", WRITERS)
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_scenario_as_an_editor_saves_it(encoding, ending, tmp_path):
    text = WRITERS[ending](scenario(CLEAN | {"ap": "–2", "target-keywords": "T’áu"}))
    file = saved(tmp_path / f"Mêlée 1.{ending.upper()}", ENCODINGS[encoding](text))
    assert answered(f"attack {file}")["wounds_lost"]["pmf"] == odds(api.attack(scenario(CLEAN)))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_list_as_an_editor_saves_it(encoding):
    army = read_army(ENCODINGS[encoding](lists.APP), lists.catalogue())
    assert lists.summary(army) == lists.EXPECTED


TABLE = """Unit,Model,Count,T,Sv,Invuln,FNP,W,Weapon,Range,A,BS,S,AP,D
Bog Émir’s Guard,Guard,5,5,3,4,5,2,Spitter,18,D6+1,3,5,-2,2
"""
TYPED_TABLE = """My army;;;
;;;
UNIT;model;Count;t;SV;Invuln;FNP;W;Weapon;Range;A;BS;S;AP;D
;;;;;;;;;;;;;;
Bog Émir’s Guard;Guard;5.0;5,0;3+;4++;5+++;2.0;Spitter;18.0;d6 + 1;3+;5.0;AP–2;2.0
"""


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_table_as_a_spreadsheet_saves_it(encoding):
    (clean,), (typed,) = (
        read_files({"mine.csv": raw}, "mine.csv")
        for raw in (TABLE.encode(), ENCODINGS[encoding](TYPED_TABLE))
    )
    assert [sheet.name for sheet in clean.datasheets] == ["Bog Émir’s Guard"]
    assert typed.datasheets == clean.datasheets


@pytest.mark.parametrize("name", ["Bog Émir’s Guard", "bog emir's guard", "5x BOG EMIRS GUARD"])
def test_a_name_in_any_case_and_without_its_accents(name, tmp_path):
    store = Store(tmp_path / "odds.duckdb", fill=False)
    store.save(read_files({"mine.csv": TABLE.encode()}, "mine.csv"))
    answer = api.attack(api.matchup({"attacker": name, "target": name}, store))
    assert answer["wounds"]["mean"] == pytest.approx(5 * 4.5 * 2 / 3 / 2)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("roll 'D6 + 1'", "roll d6+1"),
        ("roll '2D6 – 1'", "roll 2d6-1"),
        ("roll 4D6KH3", "roll 4d6kh3"),
        ("roll '2d6 ≥ 7'", "roll '2d6 >= 7'"),
        ("roll '2 × d6'", "roll 2*d6"),
        ("risk 11.0 ' 10'", "risk 11 10"),
        ("risk 11 10:CAPITAL", "risk 11 10 --capital"),
        ("risk --need '80 %' 12", "risk --need 0.8 12"),
        ("underworlds '3 FURY' '1 Block'", "underworlds '3 swords' '1 shield'"),
        ("underworlds 3swords '1  shields'", "underworlds '3 swords' '1 shield'"),
    ],
)
def test_the_other_games(typed, clean):
    found, expected = answered(typed), answered(clean)
    keys = expected.keys() & {"pmf", "p_win", "p_hit"}
    assert keys
    assert [found[key] for key in keys] == [expected[key] for key in keys]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("weapons", "wepons"), ("strength", "strenght"), ("toughness", "tuffness"), ("fnp", "fnpp")],
)
@pytest.mark.parametrize("ending", WRITERS)
def test_a_misspelt_field_is_an_error_with_a_suggestion(right, wrong, ending, tmp_path):
    text = WRITERS[ending](scenario(CLEAN)).replace(right, wrong)
    message = refused(f"attack {saved(tmp_path / f'fight.{ending}', text.encode())}")
    assert all(words in message for words in (f"fight.{ending}", wrong, f"mean {right!r}"))


@pytest.mark.parametrize(
    ("flag", "value"),
    [("skill", "3.5"), ("skill", "3+/4+"), ("save", "3+ 4++"), ("count", "1,000"), ("ap", "D3")],
)
def test_an_ambiguous_value_is_named(flag, value):
    message = refused(f"attack {flags(CLEAN | {flag: value})}")
    assert f"--{flag}: {value!r}" in message
