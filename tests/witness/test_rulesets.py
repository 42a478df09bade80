"""Users' rulesets: how they extend one another, and those that are refused."""

import pytest

from oddsmith.cli import run
from oddsmith.errors import InputError
from oddsmith.warhammer import load_ruleset

STAGE = {"name": "ward", "after": "hit", "needs": 4}
REFUSED = [
    ({"wound_table": [{"at_least": 2, "needs": 2}, {"at_least": 1, "needs": 4}]}, "wound_table"),
    ({"wound_table": [{"needs": 4}, {"at_least": 2, "needs": 2}]}, "wound_table[1]"),
    ({"wound_table": [{"at_least": 1, "above": 1, "needs": 2}, {"needs": 4}]}, "wound_table[0]"),
    ({"wound_table": [{"needs": 0}]}, "wound_table[0].needs"),
    ({"wound_table": []}, "wound_table"),
    ({"extends": "12e"}, "extends"),
    ({"extends": 7}, "extends"),
    ({"format": 99}, "format"),
    ({"save_ordre": "rolled"}, "save_ordre"),
    ({"save_order": "sideways"}, "save_order"),
    ({"allocation": "each-wound"}, "save_order"),
    ({"hit": {"always_fails": 4, "always_succeeds": 3}}, "hit.always_succeeds"),
    ({"wound": {"modifier_cap": -1}}, "wound.modifier_cap"),
    ({"save": {"critical": 6}}, "save.critical"),
    ({"best_skill": 5, "worst_skill": 3}, "best_skill"),
    ({"damage_order": ["set", "add"]}, "damage_order"),
    ({"damage_order": ["set", "add", "add", "divide", "subtract"]}, "damage_order"),
    ({"damage_spills": "sometimes"}, "damage_spills"),
    ({"devastating_timing": "never"}, "devastating_timing"),
    ({"effective_save": "save - ap"}, "effective_save"),
    ({"hazardous": {"fails_on": 7}}, "hazardous.fails_on"),
    ({"effects": {"Night": {"when": "dusk", "hit_modifier": -1}}}, "effects.Night.when"),
    ({"keywords": {"Shred": {"effects": [{"shred": 1}]}}}, "keywords.Shred.effects[0].shred"),
    ({"stages": [STAGE, STAGE]}, "stages[0].name"),
    ({"stages": [STAGE | {"after": "lunch"}]}, "stages[0].after"),
    ({"stages": [STAGE | {"critical_skips": "hit"}]}, "stages[0].critical_skips"),
    ({"stages": [STAGE | {"rolled_by": "defender", "critical_adds": 1}]}, "stages[0].rolled_by"),
]


@pytest.mark.parametrize(("table", "field"), REFUSED, ids=[field for _, field in REFUSED])
def test_nonsense_is_refused_by_its_field(table, field):
    with pytest.raises(InputError) as refusal:
        load_ruleset(table)
    assert refusal.value.field == field


@pytest.mark.parametrize("links", [{"a": "a"}, {"a": "b", "b": "c", "c": "b"}])
def test_a_cycle_of_extends_is_refused(tmp_path, links):
    for name, parent in links.items():
        (tmp_path / f"{name}.toml").write_text(f'extends = "{parent}.toml"', encoding="utf-8")
    with pytest.raises(InputError, match=r"extends: goes round in a cycle: a\.toml -> "):
        load_ruleset(tmp_path / "a.toml")


def test_a_table_that_extends_itself_is_refused():
    table = {}
    table["extends"] = table
    with pytest.raises(InputError, match="extends"):
        load_ruleset(table)


def test_files_extend_files_from_their_own_folder(tmp_path):
    (tmp_path / "club").mkdir()
    (tmp_path / "club" / "base.yaml").write_text("extends: 10e\nhit: {modifier_cap: 2}", "utf-8")
    (tmp_path / "club" / "ours.toml").write_text(
        'extends = "base.yaml"\nhit = { critical = 5 }', encoding="utf-8"
    )
    rules = load_ruleset("club/ours.toml", folder=tmp_path)
    assert (rules.name, rules.allocation) == ("ours", "each-wound")
    assert (rules.hit.modifier_cap, rules.hit.critical, rules.hit.always_fails) == (2, 5, 1)


def test_the_command_line_names_the_file_and_the_field(tmp_path, capsys):
    path = tmp_path / "holed.toml"
    path.write_text("wound_table = [{ at_least = 1, needs = 4 }]", encoding="utf-8")
    flags = ["--attacks=1", "--skill=3", "--strength=4", "--toughness=4", "--save=3", "--ruleset"]
    assert run(["simulate", *flags, str(path)]) == 2
    assert "holed.toml: wound_table: has a hole" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "text"), [("e.toml", ""), ("e.yaml", ""), ("e.json", "[1]")])
def test_a_file_without_fields_is_not_taken_for_the_default_rules(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=f"{name}: "):
        load_ruleset(name, folder=tmp_path)
