"""A saved game: through the api, and in a file on the command line."""

import json
import shutil
from math import comb
from pathlib import Path

import pytest

from oddsmith import api, files
from oddsmith.cli.game_file import game_request
from oddsmith.datasheets.records import Imported
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.store import Store
from oddsmith.errors import InputError
from oddsmith.fielding import means
from oddsmith.fielding.switches import Switches
from tests.matrix.armies import CATALOGUE, DUNES, FENS, IMPORTED, cells, numbers
from tests.matrix.test_commands import db, run  # noqa: F401

FROZEN = Path(__file__).parent / "frozen" / "game-1.toml"


def game(army=None, enemy=None, **more):
    sides = {"army": (FENS, army), "enemy": (DUNES, enemy)}
    return {k: {"list": text, "units": units or {}} for k, (text, units) in sides.items()} | more


@pytest.fixture
def saved(run):  # noqa: F811
    """Runs commands beside the frozen game, as `game.toml`, and gives their JSON."""
    shutil.copy(FROZEN, "game.toml")

    def saved(*arguments):
        status, out, err = run(*arguments, "--json")
        return err if status else json.loads(out)

    return saved


def test_the_first_format_opens_whole(saved):
    standing = saved("game", "show", "game.toml")
    army, enemy = standing["army"], standing["enemy"]
    assert (standing["name"], army["cp"], enemy["cp"]) == ("At the ford", 2, None)
    lines = [(u["name"], u["models"], u["wounds"], u["fired"], u["with"]) for u in army["units"]]
    assert lines[:2] == [
        ("Pike Squad #1", 2, 3, True, []),
        ("Pike Squad #2 + Reeve", 6, 13, False, ["Steady Aim"]),
    ]
    assert [(u["destroyed"], u["wounds"]) for u in enemy["units"]] == [
        (True, None),
        (False, 7),
        (False, 4),
    ]
    # Two guns of 2 shots, at half range and out of cover: 3+ to hit, 6+ to wound, a save of 2+.
    shots = saved("attack", "Pike Squad #1", "Fortress", "--game", "game.toml", "--exact")
    assert shots["unsaved"]["mean"] == "2/27"
    assert "S6 AP0 D2" in shots["batches"][0]["profile"]


@pytest.mark.slow
def test_each_cell_is_its_own_fight_and_follows_the_game(saved):
    whole = {"game": game_request("game.toml")}
    answer = api.matrix(whole, CATALOGUE)
    assert [unit["number"] for unit in answer["enemy"]["units"]] == [2, 3]
    assert answer["grids"][0]["cells"][0][1] is None  # out of reach
    for place, cell in list(cells(answer))[::3]:
        by_name = api.attack(api.matchup(cell["matchup"] | whole, CATALOGUE))
        opened = api.attack(api.matrix_scenario(whole | {"cell": place}, CATALOGUE))
        assert numbers(by_name) == pytest.approx({key: cell[key] for key in numbers(by_name)})
        assert numbers(opened) == numbers(by_name)
    assert saved("matrix", "--game", "game.toml") == answer


def test_a_situation_is_made_of_both_units_and_the_pair():
    ours = {"cover": True, "charged": True, "targets": {"2": {"distance": 7}}}
    theirs = {"cover": True, "on_objective": True, "engaged": True, "stationary": True}
    played = game({"Reeve": ours}, {"Sand Fortress": theirs})

    def situation(attacker, target, **more):
        request = {"game": played, "attacker": attacker, "target": target, **more}
        return api.matchup(request, CATALOGUE).get("situation")

    forward = {"charged": True, "distance": 7, "target_on_objective": True, "target_engaged": True}
    assert situation("Reeve", "Fortress") == forward | {"cover": True}
    assert situation("Reeve", "Fortress", situation={"cover": False}) == forward
    assert situation("Fortress", "Reeve") == theirs | {"distance": 7}
    assert situation("Reeve", "Fortress", reply=True) == theirs | {"distance": 7}
    assert situation("Reeve", "Dune Mob #1") == {"charged": True}


@pytest.mark.slow
def test_a_switch_may_reach_one_side():
    def steady(**more):
        answer = api.matrix({"army": FENS, "enemy": FENS, "phase": "shooting", **more}, CATALOGUE)
        return [grid["cells"][1][2]["wounds_lost"] for grid in answer["grids"]]

    (off, _), (on, _) = steady(), steady(**{"with": ["Steady Aim"]})
    assert on > off
    assert steady(enemy_with=["Steady Aim"]) == [off, on]
    assert steady(**{"with": ["Steady Aim"]}, enemy_without=["Steady Aim"]) == [on, off]


def after(*changes):
    played = game()
    for change in changes:
        played = api.record({"game": played, **change}, CATALOGUE)
    return played


def fought(played, attacker="Reeve", target="Fortress", **more):
    return api.matchup({"game": played, "attacker": attacker, "target": target, **more}, CATALOGUE)


def test_the_newest_word_holds_whichever_member_it_is_said_of():
    played = after(
        {"unit": "Pike Squad #1", "set": {"distance": 20, "on_objective": True}},
        {"unit": "Reeve", "set": {"distance": 5, "on_objective": None}},
    )
    assert fought(played)["situation"] == {"distance": 5}
    there = {"unit": "Pike Squad #1", "target": "Fortress", "set": {"distance": 3, "charged": True}}
    back = {"unit": "Fortress", "target": "Reeve", "set": {"distance": 9}}
    assert fought(after(there, back))["situation"] == {"distance": 9, "charged": True}
    assert fought(after(there, {"new_turn": True}))["situation"] == {"distance": 3}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"half_range": True}, {"distance": 20}),
        ({"stationary": True}, {"advanced": True}),
        ({"advanced": True}, {"stationary": True}),
    ],
)
def test_a_fact_ends_those_that_it_contradicts(old, new):
    squad, leader = {"unit": "Pike Squad #1"}, {"unit": "Reeve"}
    aimed = {"target": "Fortress"}
    for first, second in ((squad, squad), (squad, leader), (squad, leader | aimed)):
        assert fought(after(first | {"set": old}, second | {"set": new}))["situation"] == new
    played = after(squad | aimed | {"set": old})
    assert fought(played, situation=new)["situation"] == new
    changed = api.record({"game": played, "set": new} | leader | aimed, CATALOGUE)
    assert fought(changed)["situation"] == new


@pytest.mark.parametrize(
    ("situation", "said"),
    [
        ({"half_range": True, "distance": 12}, None),
        ({"half_range": True, "distance": 13}, "within half range"),
        ({"advanced": True}, "without Assault"),
        ({"advanced": True, "stationary": True}, "both to have stayed still"),
        ({"engaged": True}, "fighting any unit that it shoots"),
    ],
)
def test_a_doubtful_situation_is_remarked_on(situation, said):
    gun = {"attacks": 1, "skill": 3, "strength": 4, "range": 24, "keywords": ["Pistol"]}
    target = {"toughness": 4, "groups": [{"count": 1, "wounds": 1, "save": 4}]}
    notes = api.attack({"weapons": [gun], "target": target, "situation": situation})["notes"]
    assert any(said in note for note in notes) if said else not notes


def test_the_first_format_keeps_its_own_situation():
    saved = files.read_document(FROZEN.with_name("game-1-situation.toml"))
    assert fought(saved, "Dune Mob", "Sluice Gun")["situation"] == {"cover": True, "distance": 9}


def test_a_game_s_own_situation_holds_for_every_attack():
    idle = {name: {"reach": []} for name in ("Sand Fortress", "Dune Mob #2")}
    theirs = idle | {"Dune Mob #1": {"distance": 20, "reach": ["Sluice Gun #1"]}}
    played = game(None, theirs, situation={"distance": 5, "cover": True})
    pair = {"attacker": "Dune Mob #1", "target": "Sluice Gun #1"}
    # Four slings of 2 shots at half range: 4+ to hit in cover, 5+ to wound, a save of 4+.
    chance = 1 / 2 * 1 / 3 * 1 / 2
    lost = sum(min(n, 5) * comb(8, n) * chance**n * (1 - chance) ** (8 - n) for n in range(9))
    grids = api.matrix({"game": played, "phase": "shooting"}, CATALOGUE)["grids"]
    [fate] = api.turn({"game": played, "side": "enemy"}, CATALOGUE)["next"]["targets"]
    assert [
        api.attack(fought(played, **pair))["wounds_lost"]["mean"],
        grids[1]["cells"][0][2]["wounds_lost"],
        fate["wounds_lost"]["mean"],
    ] == pytest.approx([lost] * 3)
    assert fought(played, **pair, situation={"cover": False})["situation"] == {"distance": 5}


def test_a_game_s_own_situation_is_shown_and_outlasts_a_turn_in_part(run):  # noqa: F811
    files.write_document(Path("g.toml"), game(situation={"distance": 9, "stationary": True}))
    assert 'For every attack: 9", stationary.' in run("game", "show", "g.toml")[1]
    run("game", "next", "g.toml")
    assert files.read_document(Path("g.toml"))["situation"] == {"distance": 9}


@pytest.mark.parametrize("target", ["", "Fortress"])
def test_a_fact_that_the_game_s_own_situation_would_override_is_refused(target):
    played = game(situation={"distance": 9, "cover": True})
    change = {"game": played, "unit": "Reeve", "target": target}
    for facts in ({"distance": "3"}, {"cover": False}, {"cover": None}):
        with pytest.raises(InputError, match="for every attack, so this would change nothing"):
            api.record(change | {"set": facts}, CATALOGUE)
    for facts in ({"distance": "9"}, {"distance": None}, {"cover": True, "charged": True}):
        assert api.record(change | {"set": facts}, CATALOGUE)["situation"] == played["situation"]


def test_a_request_s_losses_add_to_the_game_s():
    played = game({"2": {"models_left": 4, "lost": ["Spark gun"], "wounds_left": 1}})
    both = game({"2": {"models_left": 3, "lost": ["Spark gun", "Pike Chief"]}})
    assert fought(played, attacker_lost=["Pike Chief"]) == fought(both)
    assert fought(played, attacker_models_left=0) == fought(game({"2": {"models_left": 0}}))


@pytest.mark.parametrize(
    ("change", "wounds"),
    [({"models_left": 2}, 1), ({"lost": "Chief"}, None), ({"lost": "Spark gun"}, 1)],
)
def test_a_named_model_keeps_its_wounds_until_it_dies(change, wounds):
    hurt = {"wounded": "Pike Chief", "wounds_left": 1}
    played = after(*({"unit": "Pike Squad #1", "set": each} for each in (hurt, change)))
    assert played["army"]["units"]["Pike Squad #1"].get("wounds_left") == wounds


def test_an_attack_that_the_game_rules_out_is_noted_or_refused():
    played = game({"Reeve": {"fired": True, "reach": ["Dune Mob #1"]}})
    notes = " ".join(fought(played)["notes"])
    assert "Reeve has already fired" in notes
    assert "cannot reach Sand Fortress" in notes
    assert "In the game" not in " ".join(fought(played, target="Dune Mob #1", melee=True)["notes"])
    with pytest.raises(InputError, match="Reeve and Pike Squad #2 are both of Wet Feet"):
        fought(played, target="Pike Squad #2")


def test_a_list_that_names_no_edition_takes_the_other_s():
    typed = "Dune Raiders\nDust Host\n4x Dune Mob (40 points)\n"
    assert api.army({"text": typed}, CATALOGUE)["edition"] == "10e"
    assert (
        api.game({"game": game() | {"enemy": {"list": typed}}}, CATALOGUE)["enemy"]["edition"]
        == "11e"
    )
    with pytest.raises(InputError, match=r"which is the leader is not known.*datacards-10e"):
        api.army({"text": typed + "Khan (50 points)", "attach": ["Khan + Dune Mob"]}, CATALOGUE)


@pytest.mark.slow
def test_commands_that_add_models_or_units_keep_to_the_game(saved):
    files.write_document(Path("plain.json"), game({"2": {"models_left": 1}}))
    plain = ("--game", "plain.json")
    assert "attackers twice" in saved("combine", "Reeve", "Pike Squad #1", "Fortress", *plain)
    assert len(saved("combine", "Sluice Gun #1", "Sluice Gun #2", "Fortress", *plain)["after"]) == 2
    assert saved("needed", "Reeve", "Dune Mob #1", "--melee", *plain)["scaled"] == ["Pike"]


def test_a_leader_outlives_its_bodyguard():
    played = game({"2": {"models_left": 0, "with": ["Steady Aim"]}})
    request = {"game": played, "attacker": "Reeve", "target": "Fortress", "melee": True}
    alone = api.matchup({"attacker": "Reeve", "target": "Sand Fortress", "melee": True}, CATALOGUE)
    scenario = api.matchup(request, CATALOGUE)
    assert (scenario["attacker"], scenario["weapons"]) == (alone["attacker"], alone["weapons"])


@pytest.mark.parametrize(
    ("played", "message"),
    [
        (game({"Bog Witch": {}}), "game.army.units.Bog Witch: the list has no unit named"),
        (game({"Pike Squad": {}}), "Write 'Pike Squad #1' or 'Pike Squad #2'"),
        (game({"Reeve": {}, "1": {}}), "Reeve is named twice"),
        (game(None, {"Dune Mob #2": {"models_left": 5}}), "Dune Mob #2: .*4 models: 5 cannot"),
        (game(None, {"Fortress": {"wounds_left": 21}}), "Sand Fortress has 20 wounds: 21 cannot"),
        (game({"Reeve": {"reach": ["Reeve"]}}), "reach: the list has no unit named 'Reeve'"),
        (game({"Reeve": {"with": ["Thick Walls"]}}), "no switch named 'Thick Walls'"),
        (game({"Reeve": {"covr": True}}), "Reeve.covr: there is no such field.*'cover'"),
        (game({"Reeve": 0}), "Reeve: 0 is not a table"),
        (game(format=2), "format 2, and needs a newer oddsmith"),
        (game() | {"army": {"file": __file__}}, "game.army.file: no path is opened"),
    ],
)
def test_an_impossible_game_is_refused(played, message):
    with pytest.raises(InputError, match=message):
        api.matrix({"game": played}, CATALOGUE)


@pytest.mark.slow
def test_only_a_changed_units_attacks_are_worked_out_again(monkeypatch):
    catalogue, solved, solve = Snapshot(IMPORTED), [], means.best_attack
    monkeypatch.setattr(means, "best_attack", lambda engine: solved.append(1) or solve(engine))
    api.matrix({"game": game()}, catalogue)
    solved.clear()
    request = {"game": game(None, {"Fortress": {"wounds_left": 3}})}
    answer = api.matrix(request, catalogue)
    assert len(solved) == 6 + 8  # 4 shoot at it and 2 fight it; it does both to all 4
    assert answer == api.matrix(request, Snapshot(IMPORTED))


@pytest.mark.slow
def test_a_kept_matrix_sees_an_import_by_another_store(tmp_path):
    path = tmp_path / "store.duckdb"
    Store(path, fill=False).save(IMPORTED)
    store, request = Store(path, fill=False), {"game": game(), "phase": "melee"}
    assert api.matrix(request, store)["enemy"]["units"][0]["wounds"] == 4
    data = json.loads(json.dumps(IMPORTED[0].to_data()))
    next(s for s in data["datasheets"] if s["name"] == "Dune Mob")["models"][0]["wounds"] = 3
    Store(path, fill=False).save([Imported.read(data)])
    assert api.matrix(request, store)["enemy"]["units"][0]["wounds"] == 12


@pytest.mark.parametrize("name", ["new.toml", "new.yaml", "new.json"])
@pytest.mark.slow
def test_a_player_records_a_turn(saved, name):
    saved("game", "new", name, "fens.txt", "dunes.txt")
    assert "Add --overwrite" in saved("game", "new", name, "fens.txt", "dunes.txt")
    for change in (
        ("Pike Squad #2", "--models-left", "4", "--wounds-left", "1", "--fired", "--cover"),
        ("3", "--side", "army", "--lost", "Pike Chief", "--with", "Steady Aim"),
        ("Reeve", "--target", "Fortress", "--distance", "9", "--not", "cover"),
        ("--side", "enemy", "--cp", "3"),
    ):
        saved("game", "set", name, *change)
    saved("game", "next", name)
    data = files.read_document(Path(name))
    assert (data["format"], data["enemy"]["cp"], data["army"]["list"]) == (1, 3, FENS)
    assert data["army"]["units"] == {
        "Pike Squad #2": {
            "models_left": 3,
            "lost": ["Pike Chief"],
            "with": ["Steady Aim"],
            "cover": True,
        },
        "Reeve": {"targets": {"Sand Fortress": {"distance": 9, "cover": False}}},
    }


@pytest.mark.slow
def test_a_refused_change_leaves_the_file_and_an_accepted_one_loses_nothing(saved):
    path = Path("game.toml")
    path.write_text(text := "# Ann's notes\n" + path.read_text("utf-8"), "utf-8")
    before = game_request(path)
    assert "Reeve has 4 wounds" in saved("game", "set", "game.toml", "Reeve", "--wounds-left", "5")
    assert "both lists have '2'" in saved("game", "set", "game.toml", "2", "--cover")
    assert path.read_text("utf-8") == text
    saved("game", "set", "game.toml", "--cp", "1")
    assert game_request(path) == before | {"army": before["army"] | {"cp": 1}}
    assert files.read_document(path)["army"]["file"] == "fens.txt"
    assert Path("game.toml.1.bak").read_text("utf-8") == text


@pytest.mark.parametrize("command", ["attack", "what-if", "needed", "combine", "exchange"])
@pytest.mark.slow
def test_flags_and_a_game_say_the_same(saved, command):
    played = game({"Pike Squad #2": {"models_left": 2}}, {"3": {"models_left": 3, "cover": True}})
    files.write_document(Path("plain.json"), played)
    in_game = saved(command, "3", "3", "--game", "plain.json", "--side", "army")
    lists = ("--army", "fens.txt", "--target-army", "dunes.txt", "--cover")
    losses = ("--attacker-models-left", "2", "--target-models-left", "3")
    assert isinstance(in_game, dict)
    assert in_game == saved(command, "3", "3", *lists, *losses)


@pytest.mark.slow
def test_profile_flags_patch_datasheets_and_losses_reach_a_written_target(saved):
    changes = ("--strength", "8", "--keywords", "Lethal Hits", "--save", "2+", "--wounds", "2")
    losses = ("--target-models-left", "3", "--target-wounds-left", "1", "--exact")
    patched = saved("attack", "Pike Squad", "Dune Mob", *changes, *losses)
    typed = ("--count", "5", "--attacks", "2", "--skill", "3", "--toughness", "4", "--models", "4")
    assert patched["wounds_lost"] == saved("attack", *typed, *changes, *losses)["wounds_lost"]
    assert len(patched["wounds_lost"]["pmf"]) == 6
    for flags, message in (
        (("--models", "3"), "--models gives a number"),
        (("--count", "3"), "--count gives a number"),
        (("--invuln", "9"), "--invuln: "),
        (("--target-models-left", "x"), "--target-models-left: "),
        (("--attacker-leader", "Reeve"), "--attacker-leader: "),
        (("--target-with", "Steady Aim"), "--target-with: there is no switch"),
    ):
        assert message in saved("attack", "Pike Squad", "Dune Mob", *flags)


@pytest.mark.parametrize("last", ["with", "without"])
def test_a_switch_is_reversed_whichever_member_it_is_said_of(last):
    first = "without" if last == "with" else "with"
    said = [("Pike Squad #1", last), ("Reeve", first), ("Pike Squad #1", last)]
    played = after(*({"unit": unit, "set": {key: ["Steady Aim"]}} for unit, key in said))
    [led] = [u for u in api.game({"game": played}, CATALOGUE)["army"]["units"] if u["members"][1:]]
    assert (led[last], led[first]) == (["Steady Aim"], [])


@pytest.mark.parametrize(
    ("earlier", "later", "ends"),
    [
        ("Tide", "Moon: Tide", True),
        ("Moon: Tide", "Tide", True),
        ("Sun: Tide", "Moon: Tide", False),
        ("Moon: Ebb", "Moon: Tide", False),
    ],
)
def test_a_branch_is_the_same_switch_with_or_without_its_ability(earlier, later, ends):
    kept = () if ends else (earlier,)
    assert Switches.combined(Switches(off=(earlier,)), Switches((later,))) == ((later,), kept)
    assert Switches.combined(Switches((earlier,)), Switches(off=(later,))) == (kept, (later,))


def test_a_branch_needs_its_ability_but_the_ability_needs_no_branch():
    assert Switches.combined(Switches(off=("Moon",)), Switches(("Moon: Tide",))).off == ()
    assert Switches.combined(Switches(("Moon: Tide",)), Switches(off=("Moon",))).on == ()
    assert Switches.combined(Switches(("Moon",)), Switches(off=("Moon: Tide",))).on == ("Moon",)


def test_an_exchanges_notes_keep_the_two_sides_apart(saved):
    switches = "--with", "Steady Aim", "--with", "Thick Walls"
    notes = saved("exchange", "Dune Mob", "Pike Squad", *switches[:2])["notes"]
    assert [note.partition(": Steady")[0] for note in notes if "Steady" in note] == [
        "On for the target"
    ]
    notes = saved("exchange", "Sand Fortress", "Pike Squad", *switches)["notes"]
    assert not any("changes nothing" in note for note in notes)
