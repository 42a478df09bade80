"""Phases from invented lists and games, through the api and the command."""

import json
from pathlib import Path

import pytest

from oddsmith import api, cli, files
from oddsmith.cli.turn import _aims
from oddsmith.datasheets import store
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.errors import InputError
from tests.abilities import test_options as fens
from tests.matrix.armies import CATALOGUE, DUNES, FENS, IMPORTED

ROOT = Path(__file__).parents[2]
LED = "Pike Squad #1 + Reeve"


def game(ours=(), theirs=()):
    return {
        "army": {"list": FENS, "units": dict(ours)},
        "enemy": {"list": DUNES, "units": dict(theirs)},
    }


@pytest.mark.parametrize("melee", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_one_pairing_in_a_game_is_worth_what_attack_says(melee):
    ours = {name: {"reach": []} for name in ("Pike Squad #1", "Sluice Gun #1", "Sluice Gun #2")}
    ours["Pike Squad #2"] = {"models_left": 3, "reach": ["Dune Mob #2"]}
    played = game(ours, {"Dune Mob #2": {"models_left": 3, "cover": True}})
    answer = api.turn({"game": played, "melee": melee}, CATALOGUE)
    names = {"attacker": "Pike Squad #2", "target": "Dune Mob #2", "melee": melee}
    alone = api.attack(api.matchup({"game": played, **names}, CATALOGUE))
    assert answer["plan"]["value"] == pytest.approx(10 * alone["models_slain"]["mean"])
    assert answer["next"]["targets"][0]["p_wipe"] == pytest.approx(alone["p_wipe"])
    assert any("Eel Lore" in line for line in answer["ignored"])


def test_results_are_recorded_once_and_reach_the_leader_last():
    request = {"army": FENS, "enemy": DUNES, "side": "enemy"}
    first = api.turn(request | {"fired": ["Dune Mob #1"], "lost": {"Reeve": 3}}, CATALOGUE)
    assert first["game"]["army"]["units"] == {"Pike Squad #1": {"models_left": 4, "wounds_left": 1}}
    again = {"game": first["game"], "side": "enemy"}
    second = api.turn(
        again | {"fired": ["Sand Fortress"], "lost": {"Reeve": "4 models 1 wound"}}, CATALOGUE
    )
    assert second["fired"] == ["Dune Mob #1", "Sand Fortress"]
    assert [step["attacker"] for step in second["plan"]["steps"]] == ["Dune Mob #2"]
    reeve = second["plan"]["targets"][0]
    assert (reeve["name"], reeve["models"], reeve["wounds"], reeve["worth"]) == (LED, 1, 3, 60)
    with pytest.raises(InputError, match="has fired already"):
        api.turn(again | {"fired": ["Dune Mob #1"]}, CATALOGUE)


def card(step):
    return (step["stratagem"] or "").partition(":")[0]


def test_a_lists_stratagems_are_placed_and_paid_for():
    lists = {
        "army": fens.army("Fen", "Reeds", "Eel", "Eel"),
        "enemy": fens.army("Bog", "Mud", "Toad"),
    }
    started = {side: {"list": text, "cp": 4} for side, text in lists.items()}
    request = {"game": started | {"edition": "11e"}, "goal": "wounds", "cp": 2}
    answer = api.turn(request, fens.CATALOGUE)
    assert set(map(card, answer["plan"]["steps"])) == {"Aim", "Command Re-roll"}
    assert any(line.startswith("Snap is not placed") for line in answer["notes"])
    after = api.turn(request | {"fired": ["Eel #1"], "played": ["Aim"]}, fens.CATALOGUE)
    assert after["game"]["army"]["cp"] == 3
    for cp, left in ((2, "Command Re-roll"), (1, "")):
        later = api.turn(request | {"game": after["game"], "cp": cp}, fens.CATALOGUE)
        assert card(later["next"]) == left


def eels(cp):
    lists = fens.army("Fen", "Reeds", "Eel", "Eel"), fens.army("Bog", "Mud", "Toad")
    return {"army": {"list": lists[0], "cp": cp}, "enemy": {"list": lists[1]}, "edition": "11e"}


def test_no_more_is_spent_than_the_game_has():
    answer = api.turn({"game": eels(1), "goal": "wounds", "cp": 2}, fens.CATALOGUE)
    assert answer["plan"]["cost"] == 1
    assert "The game has 1 CP left, so the plan spends no more than that." in answer["notes"]


def test_part_of_a_stratagems_name_will_do_and_leaves_the_rest_to_spend():
    lists = {"army": {"list": fens.army("Fen", "Reeds", "Punt", "Eel"), "cp": 2}}
    request = {"game": eels(2) | lists, "goal": "wounds", "cp": 2, "fired": ["Punt"]}
    for typed in ("command", "Command Re-roll: damage"):
        answer = api.turn(request | {"played": [typed]}, fens.CATALOGUE)
        assert answer["game"]["army"]["units"]["Punt"]["stratagem"] == "Command Re-roll"
        assert card(answer["next"]) == "Aim"
        assert not any("CP left" in note for note in answer["notes"])


def test_a_stratagem_of_the_shooting_is_free_again_in_the_fight():
    shot = api.turn({"game": eels(4), "fired": ["Eel #1"], "played": ["Command"]}, fens.CATALOGUE)
    change = {"game": shot["game"], "unit": "Eel #1", "set": {"fought": True}}
    units = api.record(change, fens.CATALOGUE)["army"]["units"]
    assert units == {"Eel #1": {"fired": True, "fought": True}}


def waiting_eel(when, entry, **more):
    """An Eel, two Toads, and +1 to wound under a condition: as a stratagem, and as a rule."""
    rule = {"when": when} | fens.WOUND
    sheets = [fens.unit("Eel"), fens.unit("Toad", faction="Bog")]
    shared = [fens.stratagem("Snap", "Reeds", rule)]
    lore = [rule, rule | {"option": "Deep", "when": f"{when}, arrived"}]
    shared.append(fens.ability("Lore", *lore, kind="detachment", faction="Fen", detachment="Silt"))
    catalogue = Snapshot([fens.HELD.replace(datasheets=sheets, abilities=shared)])
    ours = fens.army("Fen", more.pop("detachment", "Reeds"), "Eel")
    played = {
        "army": {"list": ours, "units": {"Eel": entry}},
        "enemy": {"list": fens.army("Bog", "Mud", "Toad", "Toad")},
    }
    request = {"game": played | more, "edition": "11e", "goal": "wounds", "cp": 1}
    return api.turn(request | {"worth": {"Toad #1": 1, "Toad #2": 100}}, catalogue)


NEAR, FAR = {"distance": 5}, {"distance": 20}


@pytest.mark.parametrize(
    ("when", "entry", "everywhere", "helped"),
    [
        ("closest", {"closest": True}, {}, True),
        ("closest", {"closest": True, "targets": {"2": {"closest": False}}}, {}, False),
        ("closest", {"reach": ["2"], "targets": {"2": {"closest": True}}}, {}, True),
        ("closest", {}, {"closest": True}, True),
        ("distance <= 6", {"targets": {"1": FAR, "2": NEAR}}, {}, True),
        ("distance <= 6", {"targets": {"1": NEAR, "2": FAR}}, {}, False),
        ("distance <= 6", {"targets": {"1": NEAR}}, {}, False),
        ("distance <= 6", {}, NEAR, True),
    ],
)
def test_a_stratagem_helps_only_where_the_game_meets_its_condition(when, entry, everywhere, helped):
    answer = waiting_eel(when, entry, situation=everywhere)
    # A 4+ to wound becomes a 3+.
    ratio = answer["plan"]["value"] / answer["obvious"]["value"]
    assert ratio == pytest.approx(4 / 3 if helped else 1)


def test_a_rule_that_waits_for_a_distance_is_named_once_and_applies_within_it():
    unknown, near = (waiting_eel("distance <= 6", e, detachment="Silt") for e in ({}, NEAR))
    note = "These apply only where a distance or a fact of the table says so: Lore."
    assert note in unknown["notes"]
    assert not any("Lore" in line for line in unknown["ignored"])
    assert near["plan"]["value"] == pytest.approx(4 / 3 * unknown["plan"]["value"])


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        ({}, "every unit is taken to reach every target."),
        ({"Eel #1": {"targets": {"Toad": {"cover": True}}}}, "every unit is taken"),
        ({"Eel #1": {"reach": ["Toad"]}}, "every target: Eel #2."),
        ({"Eel #2": NEAR}, "every target: Eel #1."),
        ({"Eel #1": {"reach": []}, "Eel #2": NEAR}, ""),
    ],
)
def test_the_units_that_are_taken_to_reach_everything_are_named(entries, said):
    played = eels(0)
    played["army"]["units"] = entries
    notes = [n for n in api.turn({"game": played}, fens.CATALOGUE)["notes"] if "no reach" in n]
    assert [said in note for note in notes] == [True] * bool(said)


@pytest.mark.parametrize(("typed", "noted"), [("Reeve", 1), (LED, 0), ("Pike Squad #1", 0)])
def test_a_loss_that_names_a_leader_says_where_it_fell(typed, noted):
    request = {"game": game(), "side": "enemy", "fired": ["1", "2", "3"], "lost": {typed: 3}}
    notes = api.turn(request, CATALOGUE)["notes"]
    assert sum(f"fell on all of {LED}" in note for note in notes) == noted


def test_a_stratagem_is_recorded_once_for_the_last_unit_that_fired():
    request = {"game": eels(4), "fired": ["Eel #1", "Eel #2"], "played": ["Aim"]}
    units = api.turn(request, fens.CATALOGUE)["game"]["army"]["units"]
    assert units == {"Eel #1": {"fired": True}, "Eel #2": {"fired": True, "stratagem": "Aim"}}
    with pytest.raises(InputError, match="Aim has been played already"):
        api.turn(request | {"played": ["Aim", "Aim"]}, fens.CATALOGUE)


def test_a_stratagem_in_the_first_game_format_stays_played():
    saved = files.read_document(ROOT / "tests" / "game" / "frozen" / "game-1-stratagem.toml")
    request = {"game": saved, "goal": "wounds", "cp": 2}
    answer = api.turn(request, fens.CATALOGUE)
    assert (answer["fired"], card(answer["next"])) == (["Eel #1"], "Command Re-roll")
    assert answer["game"]["army"] == saved["army"]
    with pytest.raises(InputError, match="Aim has been played already"):
        api.turn(request | {"fired": ["Eel #2"], "played": ["Aim"]}, fens.CATALOGUE)


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return cli.run(["turn", *map(str, arguments)]), *capsys.readouterr()

    return run


def test_the_readme_shows_the_real_answer(run):
    shown = (ROOT / "README.md").read_text("utf-8").partition("  Exact mean")[2].partition("```")[0]
    assert shown
    assert shown in run(ROOT / "examples" / "phase.toml")[1]


def test_flags_lie_over_a_file(run):
    flags = ("--fired", "Lancers", "--lost", "Walker=all", "--forbid", "Gunship=Troopers", "--json")
    answer = json.loads(run(ROOT / "examples" / "phase.toml", *flags)[1])
    aimed = {(s["attacker"], w["target"]) for s in answer["plan"]["steps"] for w in s["weapons"]}
    assert aimed == {("Gunship", "Tank"), ("Mortar", "Troopers")}


def test_the_first_phase_format_opens_whole(run):
    answer = json.loads(run(Path(__file__).parent / "frozen" / "phase-1.toml", "--json")[1])
    steps = {s["attacker"]: (s["stratagem"], s["weapons"]) for s in answer["plan"]["steps"]}
    assert {name: (used, aim["target"]) for name, (used, [aim]) in steps.items()} == {
        "Bows": (None, "Cart"),
        "Slings": ("Sure", "Mob"),
        "Darts": (None, "Idol"),
    }
    # Bows: 3+ to hit, and 4+ to wound. Slings: 4+, re-rolled. Darts: 2 shots at half range.
    fates = [(t["name"], t["worth"], t["kill"], t["p_wipe"]) for t in answer["plan"]["targets"]]
    assert fates == [
        ("Cart", 90, 0.25, pytest.approx(1 / 3)),
        ("Mob", 400, None, pytest.approx(3 / 4)),
        ("Idol", 20, 0.5, pytest.approx(3 / 4)),
    ]
    assert (answer["ruleset"], answer["goal"]) == ("10e", "units")
    assert (answer["fired"], answer["idle"]) == (["Scouts", "Riders"], ["Bombard"])


def test_results_can_be_added_to_the_command_unit_by_unit(run):
    flags = ("--fired", "Lancers", "--lost", "Tank=3", "--fired", "Mortar", "--lost", "Tank=2")
    answer = json.loads(run(ROOT / "examples" / "phase.toml", *flags, "--json")[1])
    assert answer["plan"]["targets"][0]["wounds"] == 12 - 3 - 2


def test_the_plan_fits_80_columns_and_shows_a_missed_demand(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = (ROOT / "examples" / "phase.toml").read_text("utf-8")
    Path("long.toml").write_text(text.replace("Tank", "Very " * 15 + "Long Tank"), "utf-8")
    plan = run("long.toml", "--kill", "Tank=90%")[1].partition("After the dice")[0]
    assert max(map(len, plan.splitlines())) <= 80
    assert "NOT MET" in plan


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "give two lists"),
        (("mine.txt",), "give the enemy's too"),
        (("phase.toml", "--melee"), "--melee is for lists"),
        ((ROOT / "examples" / "phase.toml", "--kill", "Tank"), "needs a name, = and a value"),
    ],
)
def test_a_wrong_command_says_what_is_missing(run, arguments, message):
    status, _, error = run(*arguments)
    assert (status, message in error) == (2, True)


@pytest.mark.slow
def test_a_game_file_is_played_to_the_end(run, tmp_path, monkeypatch):
    store.Store(tmp_path / "store.duckdb", fill=False).save(IMPORTED)
    unfilled = store.Store(tmp_path / "store.duckdb", fill=False)
    monkeypatch.setattr(store, "Store", lambda path: unfilled)
    path = Path("game.toml")
    Path("fens.txt").write_text(FENS, "utf-8")
    files.write_document(path, game() | {"army": {"file": "fens.txt"}})
    for unit in (LED, "Pike Squad #2", "Sluice Gun #1", "Sluice Gun #2"):
        status, printed, _ = run("--game", path, "--fired", unit, "--lost", "Sand Fortress=2")
        assert status == 0
    assert printed.startswith("No unit that has yet to attack")
    saved = files.read_document(path)
    assert saved["army"]["file"] == "fens.txt"
    assert saved["enemy"]["units"]["Sand Fortress"]["wounds_left"] == 12
    assert run("--game", path, "--fired", LED, "--lost", "Sand Fortress=2")[0] == 2
    assert files.read_document(path) == saved


@pytest.mark.parametrize(
    ("loss", "entry"),
    [
        (1, {"models_left": 5, "wounded": "Pike Chief", "wounds_left": 1}),
        (2, {"models_left": 4, "lost": ["Pike Chief"]}),
        (5, {"models_left": 3, "lost": ["Pike Chief"], "wounds_left": 1}),
    ],
)
def test_a_loss_falls_on_the_model_that_was_named_as_wounded(loss, entry):
    played = game({"Pike Squad #2": {"wounded": "Pike Chief", "wounds_left": 2}})
    request = {"game": played, "side": "enemy", "fired": ["1", "2", "3"]}
    answer = api.turn(request | {"lost": {"Pike Squad #2": loss}}, CATALOGUE)
    assert answer["game"]["army"]["units"]["Pike Squad #2"] == entry


def test_the_last_trooper_falls_before_a_tougher_chief_whatever_it_carries():
    models = [
        {"name": name, "toughness": 4, "wounds": wounds, "save": 7, "wargear": ["Pea"]}
        for name, wounds in (("Chief", 2), ("Newt", 1))
    ]
    wargear = [{"name": name, "profiles": [fens.SHOT]} for name in ("Pea", "Bean")]
    sizes = [{"models": {"Chief": 1, "Newt": 3}, "points": 40}]
    swap = {"takes": ["Bean"], "replaces": ["Pea"], "model": "Newt"}
    newts = fens.unit("Newts", models=models, wargear=wargear, sizes=sizes, options=[swap])
    catalogue = Snapshot([fens.HELD.replace(datasheets=[*fens.SHEETS, newts])])
    listed = "Newts\n  • 1x Chief\n     ◦ 1x Pea\n  • 3x Newt\n     ◦ 2x Pea\n     ◦ 1x Bean"
    enemy = {"list": fens.army("Fen", "Reeds", listed), "units": {"Newts": {"models_left": 2}}}
    request = {"game": eels(0) | {"enemy": enemy}, "fired": ["Eel #1"], "lost": {"Newts": 1}}
    assert api.turn(request, catalogue)["game"]["enemy"]["units"] == {"Newts": {"models_left": 1}}


def test_a_stratagem_that_is_switched_on_is_not_placed_again_nor_joined_by_another():
    played = eels(4)
    played["army"]["units"] = {"Eel #1": {"with": ["Aim"]}}
    answer = api.turn({"game": played, "goal": "wounds", "cp": 2}, fens.CATALOGUE)
    cards = {step["attacker"]: card(step) for step in answer["plan"]["steps"]}
    assert cards == {"Eel #1": "", "Eel #2": "Command Re-roll"}
    assert any(note.startswith("Aim is switched on for Eel #1,") for note in answer["notes"])


@pytest.mark.parametrize(
    ("entry", "offered"),
    [
        ({"fired": True}, True),
        ({"fought": True, "stratagem": "Aim"}, True),
        ({"fired": True, "stratagem": "Aim"}, False),
        ({"with": ["Aim"]}, False),
    ],
)
def test_what_if_offers_no_stratagem_that_another_unit_has_used(entry, offered):
    played = eels(4)
    played["army"]["units"] = {"Eel #1": entry}
    answer = api.options({"game": played, "attacker": "Eel #2", "target": "Toad"}, fens.CATALOGUE)
    assert ("Aim" in [row["name"] for row in answer["usable"]]) == offered
    assert any("so not offered: Aim." in note for note in answer["notes"]) != offered


def test_like_weapons_that_split_are_told_apart_by_their_bearers():
    aims = [("Gun", 4, "Tank", "Chief"), ("Gun", 6, "Car", "Guard")]
    aims += [("Pistol", 1, "Tank", "Chief"), ("Pistol", 2, "Tank", "Guard")]
    keys = "name", "count", "target", "bearer"
    assert _aims({"weapons": [dict(zip(keys, aim, strict=True)) for aim in aims]}) == {
        "Tank": "4 x Gun of Chief, 3 x Pistol",
        "Car": "6 x Gun of Guard",
    }
