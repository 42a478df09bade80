"""The 40k commands, used as a player uses them."""

import io
import json
import shlex
import sys
from fractions import Fraction
from pathlib import Path

import pytest
import tomli_w
import yaml

from oddsmith import api, cli
from oddsmith.cli import attack as attack_command
from oddsmith.cli import decisions, what_if

FLAGS = "--attacks 15 --skill 3+ --strength 4 --toughness 6 --save 4+"
QUESTIONS = ("attack", "orders", "plan", "what-if", "needed", "exchange")
PLASMA = {"name": "plasma", "count": 5, "attacks": 2, "skill": 3, "strength": 8, "ap": -3}
SCENARIO = {
    "weapons": [PLASMA | {"damage": 2}],
    "attacker": {"toughness": 4, "groups": [{"count": 5, "wounds": 2, "save": 3}]},
    "strike_back": [{"count": 3, "attacks": 2, "skill": 3, "strength": 5}],
    "target": {
        "toughness": 5,
        "groups": [
            {"name": "shields", "count": 1, "wounds": 3, "save": 7, "invuln": 4},
            {"name": "troops", "count": 2, "wounds": 3, "save": 3},
        ],
    },
}


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_scenario(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ODDSMITH_DB", str(tmp_path / "store.duckdb"))
    monkeypatch.setenv("COLUMNS", "120")
    write("fight.json", json.dumps(SCENARIO))


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def printed(capsys):
    def run(line):
        status, (out, err) = cli.run(shlex.split(line)), capsys.readouterr()
        assert status == 0, err
        return json.loads(out) if "--json" in line else out

    return run


@pytest.fixture
def refusal(capsys):
    def run(line):
        status, (out, err) = cli.run(shlex.split(line)), capsys.readouterr()
        assert (status, out, err.count("\n")) == (2, "", 1)
        return err

    return run


def test_the_answer_leads_with_a_sentence_and_shows_its_working(printed):
    text = printed(f"attack {FLAGS}")
    assert text.startswith("On average the target loses 1.67 models")
    assert "hit 3+, wound 5+, save 4+: 1/9 an attack" in text
    assert f"{1 - (8 / 9) ** 15:.2%}" in text
    assert "\x1b" not in text


def test_a_likely_wipe_leads_with_its_chance(printed):
    text = printed(f"attack {FLAGS} --models 1")
    assert text.startswith(f"{1 - (8 / 9) ** 15:.1%} to destroy the target")


@pytest.mark.parametrize(
    ("flags", "each"),
    [
        ("", Fraction(1, 9)),
        ("--ap -2", Fraction(5, 27)),
        ("--ap AP-3 --invuln 5++ --fnp 5+", Fraction(8, 81)),
        ("--cover", Fraction(1, 12)),
        ("--cover --ruleset 10e", Fraction(2, 27)),
        ("--stealth --melee", Fraction(1, 9)),
        ("--hit-modifier -1 --wound-modifier +1", Fraction(1, 8)),
        ("--reroll-hits failed --reroll-wounds ones", Fraction(8, 9) * Fraction(7, 18) / 2),
        ("--keywords 'Torrent, Anti-Fly 2+' --target-keywords fly", Fraction(5, 12)),
        ("--keywords Heavy --keywords Lance --stationary --charged", Fraction(5, 24)),
        ("--keywords 'Sustained Hits 2' --critical-hit 5", Fraction(2, 9)),
        ("--count 2 --keywords 'Rapid Fire 15' --half-range", Fraction(4, 9)),
        ("--damage 4 --wounds 9 --models 9 --halve-damage --damage-reduction 1", Fraction(1, 9)),
        ("--overwatch", Fraction(1, 36)),
    ],
)
def test_flags(printed, flags, each):
    answer = printed(f"attack {FLAGS} {flags} --json --exact")
    assert Fraction(answer["wounds_lost"]["mean"]) == 15 * each


@pytest.mark.parametrize("command", QUESTIONS)
def test_json_is_what_the_api_returns(printed, command):
    question = getattr(api, command.replace("-", "_"))
    assert printed(f"{command} fight.json --json") == question(SCENARIO)
    assert printed(f"{command} fight.json --json --exact") == question(SCENARIO, exact=True)


@pytest.mark.parametrize("command", [*QUESTIONS, "combine"])
@pytest.mark.parametrize("flags", ["--exact --goal survive", "--ruleset 10e --goal 'keep shields'"])
def test_every_command_prints_for_people(printed, command, flags):
    text = printed(f"{command} fight.json {flags}")
    assert text.splitlines()[0].endswith(".")
    assert not any(word in text for word in ("None", "nan", "{"))


def test_every_format_gives_one_answer(printed, monkeypatch):
    write("fight.toml", tomli_w.dumps(SCENARIO))
    write("fight.yaml", yaml.safe_dump(SCENARIO))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(SCENARIO).encode())))
    for source in ("fight.toml", "fight.yaml", "-"):
        assert printed(f"attack {source} --json") == api.attack(SCENARIO)


def test_a_list_gets_a_list_of_answers(printed, refusal):
    scenarios = [SCENARIO, SCENARIO | {"ruleset": "10e"}]
    write("many.json", json.dumps(scenarios))
    assert printed("attack many.json --json") == list(map(api.attack, scenarios))
    write("many.json", json.dumps([*scenarios, {}]))
    assert "many.json, scenario 3: weapons" in refusal("attack many.json")


@pytest.mark.parametrize("suffix", ["toml", "yaml", "json"])
@pytest.mark.parametrize("form", [f"{FLAGS} --fnp 5+ --cover", "fight.json --ruleset classic"])
def test_a_saved_scenario_gives_the_same_answer(printed, form, suffix):
    first = printed(f"attack {form} --save-scenario saved.{suffix} --json")
    assert printed(f"attack saved.{suffix} --json") == first


def test_totals_are_whole_only_with_full(printed):
    write("two.json", json.dumps(SCENARIO | {"weapons": [PLASMA, PLASMA | {"ap": 0}]}))
    assert printed("attack two.json --json --exact")["hits"] == {"mean": "40/3"}
    assert printed("attack two.json --json --exact --full")["hits"]["pmf"][0] == f"1/{3**20}"


def test_orders_prints_the_rule_for_the_table(printed):
    text = printed("orders fight.json")
    assert "Choosing as the dice fall" in text
    for row in api.orders(SCENARIO)["rule"]:
        assert f"{row['fewest']} to {row['most']}  {', '.join(row['order'])}" in text


def test_what_if_puts_the_strongest_change_first(printed):
    rows = printed("what-if fight.json").split("For the attacker")[1].splitlines()
    assert rows[1].strip().startswith("+1 Damage")


def test_what_if_does_not_run_out_of_models(printed):
    line = "what-if --attacks 2 --skill 3 --strength 4 --toughness 4 --save 7 --json --exact"
    scores = {option["name"]: option["score"] for option in printed(line)["options"]}
    assert scores["Sustained Hits 1"]["models_slain"] == "5/6"
    assert {score["p_wipe"] for score in scores.values()} == {"0"}


def test_needed(printed):
    fewest = next(n for n in range(99) if (8 / 9) ** n <= 0.15)
    assert printed(f"needed {FLAGS} --models 1").startswith(f"It takes {fewest} attacks")
    assert printed(f"needed {FLAGS} --models 1 --chance 100%").startswith("No number of attacks")


def test_combine_carries_wounds_from_file_to_file(printed):
    printed(f"attack {FLAGS} --models 1 --save-scenario one.toml")
    after = printed("combine one.toml one.toml --json --exact")["after"]
    assert [1 - Fraction(a["p_wipe"]) for a in after] == [Fraction(8, 9) ** n for n in (15, 30)]


def test_names_in_a_file_are_printed_as_text(printed):
    write("odd.json", json.dumps(SCENARIO | {"weapons": [PLASMA | {"name": "[red]gun\x1b[2J"}]}))
    for command in ("attack", "orders", "plan", "needed", "combine"):
        text = printed(f"{command} odd.json")
        assert "[red]gun" in text
        assert "\x1b" not in text


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("attack", "give a scenario file"),
        ("attack missing.toml", "missing.toml"),
        ("attack 10 Boyz Captain", "in quotes"),
        ("attack --attacks 3", "--strength: this flag is needed"),
        (f"attack {FLAGS} --skill 9", "--skill: '9' is not a roll"),
        (f"attack {FLAGS} --wounds many", "--wounds: 'many'"),
        (f"attack {FLAGS} --keywords Leethal", "Did you mean 'Lethal Hits'"),
        (f"attack {FLAGS} --keywords Blast", "--models: is needed"),
        (f"attack {FLAGS} --attacks 999999", "--attacks"),
        (f"attack {FLAGS} --ruleset 12e", "12e"),
        ("attack fight.json --ap -1", "--ap describes a profile"),
        ("attack fight.json --order shield", "Did you mean 'shields'"),
        ("attack fight.json --goal points", "needs the points"),
        (f"needed {FLAGS}", "--models: say how many"),
        ("needed fight.json --chance 150", "oddsmith: --chance: '150'"),
        ("needed fight.json --more laser", "no weapon is named 'laser'"),
        (f"exchange {FLAGS}", "strike_back"),
        ("combine", "name the attackers"),
    ],
)
def test_bad_input_gets_one_helpful_line(refusal, line, said):
    assert said in refusal(line)


def test_an_error_names_the_file_the_field_the_value_and_the_fix(refusal):
    write("bad.json", json.dumps(SCENARIO | {"weapons": [PLASMA, PLASMA | {"skill": "9+"}]}))
    said = "bad.json: weapons[1].skill: '9+' is not a roll from 2+ to"
    assert said in refusal("attack bad.json")


@pytest.mark.slow
def test_every_example_in_the_help_runs(printed):
    write("scenario.toml", tomli_w.dumps(SCENARIO))
    others = (
        getattr(what_if if name == "what-if" else decisions, name.replace("-", "_"))
        for name in (*QUESTIONS[1:], "combine")
    )
    for command in (attack_command.attack, *others):
        lines = map(str.strip, command.__doc__.splitlines())
        examples = [line.removeprefix("oddsmith ") for line in lines if line.startswith("oddsmith")]
        assert examples
        for example in examples:
            assert printed(example).splitlines()[0].endswith(".")


def test_versus_sets_two_rulesets_side_by_side(printed, refusal):
    """One automatic hit wounds on 2+. Its 3 damage slays one model, or three if damage spills."""
    write("spill.toml", 'name = ""\ndamage_spills = true')
    line = "attack --attacks 1 --keywords Torrent --strength 8 --damage 3 --toughness 4 --save 7"
    line += " --models 3 --versus"
    answer = printed(f"{line} spill.toml --exact --json")
    assert (answer["models_slain"]["mean"], answer["versus"]["ruleset"]) == ("5/6", "spill")
    assert answer["difference"] == {"models_slain": "5/3", "wounds_lost": "5/3", "p_wipe": "5/6"}
    assert "Models slain 0.83 2.50 +1.67" in " ".join(printed(f"{line} spill.toml").split())
    assert "--versus: no ruleset is named '9e'" in refusal(f"{line} 9e")
