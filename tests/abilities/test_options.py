"""Which options two units are offered, and what each is worth. The units are invented."""

import json
from fractions import Fraction

import pytest

from oddsmith import api, cli
from oddsmith.datasheets.abilities.book import core_stratagems, lent
from oddsmith.datasheets.records import Imported, Origin
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.store import Store
from oddsmith.errors import InputError
from oddsmith.warhammer import Scenario
from oddsmith.warhammer.decisions import buffs
from oddsmith.warhammer.engine import budget
from tests.abilities.test_settling import BETTER, PLAIN, SHOT, ability, unit

HIT, WOUND = {"hit_modifier": 1}, {"wound_modifier": 1}
STEP = BETTER - PLAIN


def stratagem(name, detachment, *rules, cost=1, faction="Fen", **more):
    place = {"faction": faction, "detachment": detachment}
    return ability(name, *rules, kind="stratagem", cost=cost, **place, **more)


def enhancement(name, *rules):
    return ability(name, *rules, kind="enhancement", cost=15, faction="Fen", detachment="Reeds")


def gunboat():
    arms = [("Pea", SHOT), ("Harpoon", SHOT | {"damage": 6})]
    wargear = [{"name": name, "profiles": [line | {"range": 24}]} for name, line in arms]
    hull = {"name": "Punt", "toughness": 4, "wounds": 9, "save": 7, "wargear": ["Pea", "Harpoon"]}
    return unit("Punt", models=[hull], wargear=wargear)


SHEETS = [
    unit("Eel", keywords="Infantry"),
    unit("Reeve", keywords="Character"),
    unit("Old Pike", keywords="Character, Epic Hero"),
    unit("Piper", ability("Tune", {"scope": "friends"} | HIT)),
    unit("Drummer", ability("Beat", {"scope": "friends"} | WOUND)),
    unit("Toad", faction="Bog"),
    gunboat(),
]
SHARED = [
    *core_stratagems("11e"),
    ability("Silt Lore", WOUND, kind="detachment", faction="Fen", detachment="Silt"),
    stratagem("Aim", "Reeds", {"when": "ranged", "only": "Infantry"} | HIT),
    stratagem("Aim", "Silt", {"when": "ranged", "only": "Infantry", "reroll_hits": "failed"}),
    stratagem("All In", "Reeds", HIT | WOUND, cost=3),
    stratagem("Gnash", "Reeds", {"when": "melee"} | HIT),
    stratagem("Snap", "Reeds", {"when": "ranged, distance <= 6"} | WOUND),
    stratagem("Pierce", "Reeds", {"improve_ap": 1}),
    stratagem("Omen", "Reeds", {"gap": "it swaps dice"}),
    stratagem("Riposte", "Reeds", HIT, phases=["charge"], turn="opponent"),
    stratagem("Swell", "Mud", {"side": "defence", "fnp": 4}, cost=2, faction="Bog"),
    stratagem("Duck", "Mud", {"side": "defence", "hit_modifier": -1}, faction="Bog"),
    stratagem("Duck", "Mire", {"side": "defence", "hit_modifier": -1}, faction="Bog"),
    enhancement("Barb", {"scope": "model", "condition": "once a battle"} | WOUND),
    enhancement("Banner", {"scope": "friends"} | HIT),
]
HELD = Imported(origin=Origin(source="user"), datasheets=SHEETS, abilities=[*SHARED, *lent(SHEETS)])
CATALOGUE = Snapshot([HELD])


def army(faction, detachment, *units):
    head = f"Ours (100 points)\n\n{faction}\n{detachment}\nStrike Force (2,000 Points)\n"
    entries = (
        f"{name} (10 points)\n" + "\n".join(more) for name, *more in map(str.splitlines, units)
    )
    return head + "\nOTHER DATASHEETS\n\n" + "\n\n".join(entries) + "\n"


FENS = army("Fen", "Reeds", "Eel", "Piper", "Reeve\n  • Enhancement: Barb")
BOGS = army("Bog", "Mud", "Toad")


def ask(**request):
    names = {"attacker": "Eel", "target": "Toad", "edition": "11e"}
    return api.options(names | request, CATALOGUE, exact=True)


def usable(side="attacker", **request):
    return {row["name"]: row for row in ask(**request)["usable"] if row["side"] == side}


def gained(row):
    return Fraction(row["gain"]["wounds_lost"])


def test_a_list_has_its_own_options_ranked_by_gain_for_a_command_point():
    answer = ask(attacker_army=FENS, target_army=BOGS, goal="wounds", cp=2)
    rows = [(r["name"], r["cost"], r["per_cp"], r["affordable"]) for r in answer["usable"]]
    assert rows == [
        ("Command Re-roll", 1, "1/8", True),
        ("Aim", 1, "1/12", True),
        ("Snap", 1, "1/12", True),
        ("All In", 3, "7/108", False),  # (2/3 * 2/3 - 1/4) / 3
        ("Tune", 0, None, True),
        ("Duck", 1, "-1/12", None),
        ("Swell", 2, "-1/16", None),
    ]
    assert answer["idle"]["attacker"] == ["Pierce"]
    assert answer["ignored"] == ["Not ranked for the attacker: Omen (not modelled)"]
    assert json.loads(json.dumps(answer)) == answer


def test_by_name_each_option_says_its_detachment_and_namesakes_stay_apart():
    rows = ask()["usable"]
    aims = {(*row["detachments"], gained(row)) for row in rows if row["name"] == "Aim"}
    assert aims == {("Reeds", STEP), ("Silt", Fraction(1, 8))}
    assert [row["detachments"] for row in rows if row["name"] == "Duck"] == [["Mire", "Mud"]]
    assert {row["lender"] for row in rows if row["kind"] == "aura"} == {"Piper", "Drummer"}


def test_an_option_s_switches_give_its_score():
    for row in ask()["usable"]:
        role = "attacker" if row["side"] == "attacker" else "target"
        state = {f"{role}_state": {key: row[key] for key in ("with", "without")}}
        scenario = api.matchup({"attacker": "Eel", "target": "Toad"} | state, CATALOGUE)
        assert (
            api.attack(scenario, exact=True)["wounds_lost"]["mean"] == row["score"]["wounds_lost"]
        )


def test_a_named_detachment_has_its_rule_on_and_only_its_own_stratagems():
    rows = usable(**{"with": ["Silt"]})
    assert {n for n, row in rows.items() if row["kind"] != "aura"} == {"Aim", "Command Re-roll"}
    assert (gained(rows["Aim"]), rows["Aim"]["detachments"]) == (Fraction(1, 6), [])


def test_an_enhancement_needs_a_bearer_and_a_list_must_have_bought_it():
    def enhancements(**request):
        rows = usable(**request).values()
        return {(r["name"], r["lender"], r["points"]) for r in rows if r["kind"] == "enhancement"}

    assert enhancements(attacker="Reeve") == {("Barb", "", 15), ("Banner", "", 15)}
    assert enhancements() == enhancements(attacker="Old Pike") == {("Banner", "its bearer", 15)}
    assert enhancements(attacker="Reeve", attacker_army=FENS) == {("Barb", "", None)}
    assert enhancements(attacker_army=FENS) == set()
    flying = FENS.replace("Barb", "Banner")
    assert enhancements(attacker_army=flying) == {("Banner", "Reeve", None)}
    assert enhancements(attacker="Reeve", attacker_army=flying) == set()  # It is on already.


def test_a_list_or_a_game_has_available_only_what_it_bought_or_fields():
    def named(lines):
        return {name for name in ("Barb", "Banner", "Piper", "Drummer") if name in " ".join(lines)}

    def available(attacker, **request):
        request |= {"attacker": attacker, "target": "Toad", "edition": "11e"}
        return named(api.matchup(request, CATALOGUE)["available"])

    game = {"army": {"list": FENS}, "enemy": {"list": BOGS}}
    assert available("Reeve", **{"with": "Reeds"}) == {"Barb", "Banner", "Piper", "Drummer"}
    assert available("Reeve", game=game) == {"Barb", "Piper"}
    assert available("Eel", attacker_army=FENS) == {"Piper"}
    assert available("Eel", attacker_army=FENS.replace("Barb", "Banner")) == {"Banner", "Piper"}
    units = api.matrix({"army": FENS, "enemy": BOGS, "edition": "11e"}, CATALOGUE)["army"]["units"]
    assert named(units[0]["available"]) == {"Piper"}


def test_two_stratagems_on_one_unit_are_remarked_on():
    def remarked(*names):
        request = {"attacker": "Eel", "target": "Toad", "edition": "11e", "with": ["Reeds", *names]}
        return any("stratagems are on" in n for n in api.matchup(request, CATALOGUE)["notes"])

    assert [remarked("Aim", "All In"), remarked("Aim", "Tune")] == [True, False]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"melee": True}, {"Gnash", "All In", "Riposte"}),
        ({"melee": True, "situation": {"charged": True}}, {"Gnash", "All In"}),
        ({"attacker": "Piper"}, {"Snap", "All In"}),
        ({"situation": {"distance": 9}}, {"Aim", "All In"}),
        ({"situation": {"overwatch": True}}, set()),
        ({"with": ["Aim"]}, {"Snap", "All In"}),
    ],
)
def test_the_phase_the_turn_and_the_keywords_decide(changes, expected):
    rows = usable(attacker_army=FENS, **changes)
    assert rows.keys() - {"Tune"} == {"Command Re-roll", *expected}


def test_what_an_option_takes_for_granted_is_said():
    assert usable()["Snap"]["condition"] == "if the distance is at most 6"
    assert usable(situation={"distance": 5})["Snap"]["condition"] == ""
    assert usable(melee=True)["Riposte"]["condition"] == "used in your opponent's Charge phase"


def test_the_command_reroll_goes_to_the_weapon_that_gains_most():
    row = usable(attacker="Punt", goal="wounds")["Command Re-roll"]
    assert (gained(row), "Harpoon" in row["does"], row["with"]) == (Fraction(6, 8), True, [])


def test_a_game_gives_the_command_points_the_living_lenders_and_battle_shock():
    game = {
        "army": {"list": FENS, "cp": 0, "units": {"Piper": {"models_left": 0}}},
        "enemy": {"list": BOGS, "cp": 1},
    }
    answer = ask(game=game)
    assert answer["cp"] == {"attacker": 0, "defender": 1}
    assert [row["name"] for row in answer["usable"] if row["affordable"]] == ["Duck"]
    game["enemy"]["units"] = {"Toad": {"battle_shocked": True}}
    assert usable("defender", game=game) == {}
    assert usable(game=game, cp=3)["All In"]["affordable"]


def test_options_past_the_budget_are_named_and_the_rest_still_answered(monkeypatch):
    solve = buffs.what_if_beside.__wrapped__
    with budget.question():
        solve(
            Scenario.read(api.matchup({"attacker": "Eel", "target": "Toad"}, CATALOGUE)), (), True
        )
        monkeypatch.setattr(budget, "MAX_QUESTION", budget.spent())
    answer = ask()
    assert (answer["usable"], answer["options"][0]["name"]) == ([], "+1 Damage")
    assert "All In" in answer["ignored"][-1]


def test_bad_command_points_and_a_ruleset_s_path_are_refused(tmp_path):
    (house := tmp_path / "house.toml").write_text("damage_spills = true")
    for field, value in (("cp", -1), ("target_cp", "lots"), ("ruleset", str(house))):
        with pytest.raises(InputError) as refusal:
            ask(**{field: value})
        assert refusal.value.field == field


@pytest.mark.slow
def test_the_command_takes_a_game_and_lays_its_flags_over_every_option(tmp_path, capsys):
    Store(db := tmp_path / "store.duckdb").save([HELD])
    game = {"edition": "11e", "army": {"list": FENS, "cp": 1}, "enemy": {"list": BOGS}}
    (file := tmp_path / "game.json").write_text(json.dumps(game | {"format": 1}))
    line = ["what-if", "Eel", "Toad", "--game", str(file), "--db", str(db), "--goal", "wounds"]
    assert cli.run(line) == 0
    rows = {row.split("  ")[1]: row for row in capsys.readouterr().out.splitlines() if "  " in row}
    assert rows["All In"].split()[2:9] == ["3", "+0.065", "+0.194", "0%", "Too", "few", "CP."]
    assert "Too few" not in rows["Aim"]
    assert cli.run([*line, "--wound-modifier", "1", "--cp", "3", "--json", "--exact"]) == 0
    aim = next(row for row in json.loads(capsys.readouterr().out)["usable"] if row["name"] == "Aim")
    assert (aim["score"]["goal"], aim["gain"]["goal"]) == ("4/9", "1/9")
