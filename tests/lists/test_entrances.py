import base64
import io
import json
import subprocess
import sys
from fractions import Fraction

import pytest

from oddsmith import api, cli
from oddsmith.datasheets import store
from oddsmith.errors import InputError
from tests.lists import lists

CATALOGUE = lists.catalogue()
ROSZ = lists.zipped(**{"list.ros": lists.as_ros(lists.roster())})


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    path = tmp_path_factory.mktemp("armies") / "store.duckdb"
    store.Store(path, fill=False).save(lists.imported("11e", "10e"))
    return path


@pytest.fixture
def run(db, capsys, monkeypatch):
    """Commands on a real store that holds only the invented units."""
    unfilled = store.Store(db, fill=False)
    monkeypatch.setattr(store, "Store", lambda path: unfilled)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = cli.run([*map(str, arguments), "--db", str(db)])
        return status, *capsys.readouterr()

    return run


def test_text_and_bytes_give_the_same_answer():
    answer = api.army({"text": lists.APP}, CATALOGUE)
    assert api.army({"base64": base64.b64encode(lists.APP.encode()).decode()}, CATALOGUE) == answer
    assert json.loads(json.dumps(answer)) == answer
    assert (answer["points"], answer["unresolved"]) == (1200, [])
    units = [(unit["name"], unit["models"], unit["leaders"]) for unit in answer["units"]]
    assert units == [("Reeve with Stilts", 1, []), ("Pike Squad", 5, [1]), ("Marsh Crawler", 1, [])]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({}, "either as 'text' or as 'base64'"),
        ({"text": "a", "base64": "YQ=="}, "either as 'text' or as 'base64'"),
        ({"base64": "not base64!"}, "base64: "),
        ({"text": 7}, "text: 7 is not text"),
        ({"path": "list.txt"}, "path: there is no such field"),
        ({"text": lists.APP, "edition": "9e"}, "edition: "),
        ({"text": lists.APP, "faction": "Fan Wardens"}, "Did you mean 'Fen Wardens'"),
    ],
    ids=range(7),
)
def test_bad_requests(asked, words):
    with pytest.raises(InputError, match=words):
        api.army(asked, CATALOGUE)


def test_a_path_given_as_text_is_not_opened(tmp_path):
    (tmp_path / "list.txt").write_text(lists.APP, encoding="utf-8")
    with pytest.raises(InputError, match="no unit was found"):
        api.army({"text": str(tmp_path / "list.txt")}, CATALOGUE)


@pytest.mark.parametrize("name", [*lists.TEXTS, "rosz"])
def test_every_format_gives_the_same_odds(name):
    content = lists.TEXTS[name].encode() if name in lists.TEXTS else ROSZ
    army = {"base64": base64.b64encode(content).decode()}
    sides = {"attacker": "Crawler", "target": "Crawler", "attacker_army": army, "target_army": army}
    answer = api.attack(api.matchup(sides, CATALOGUE), exact=True)
    # Two cannons of two shots hit on 3+, wound on 2+ and meet a 3+ save.
    assert Fraction(answer["unsaved"]["mean"]) == 4 * Fraction(2, 3) * Fraction(5, 6) / 3


def test_the_command_reads_a_file_or_standard_input(run, tmp_path):
    (tmp_path / "list.txt").write_text(lists.APP, encoding="utf-16")
    status, out, _ = run("army", tmp_path / "list.txt", "--json")
    assert (status, json.loads(out)) == (0, api.army({"text": lists.APP}, CATALOGUE))
    assert run("army", "-", "--json", stdin=lists.APP.encode())[1] == out
    assert json.loads(run("army", "--json", stdin=ROSZ)[1])["points"] == 1200


def test_the_command_shows_leaders_and_unresolved_lines(run):
    _, out, _ = run("army", stdin=lists.APP.replace("Bog-mortar", "Bog\x1b[2J-morter").encode())
    assert "3 units, 7 models, 1,200 points (11e, official app)" in out
    assert "leads unit 2, Warlord, Eel Charm" in out
    assert "line 27: " in out
    assert "(nearest: Bog-mortar)" in out
    assert "\x1b" not in out


def test_a_refusal_names_the_file(run, tmp_path):
    (tmp_path / "old.ros").write_bytes(lists.as_ros(lists.roster("Warhammer 40,000 9th Edition")))
    status, out, err = run("army", tmp_path / "old.ros")
    assert (status, out) == (2, "")
    assert "old.ros: this list is for 'Warhammer 40,000 9th Edition'" in err


def test_lists_need_nothing_that_a_browser_lacks():
    script = """
import json, sys
sys.modules |= dict.fromkeys("duckdb yaml rpds wh40kdc openpyxl platformdirs rich typer".split())
from oddsmith import api
from oddsmith.datasheets.snapshot import Snapshot
data, texts = json.load(sys.stdin)
for text in texts:
    catalogue = Snapshot.from_data(data)
    sides = {"attacker": "1", "target": "3", "attacker_army": text, "target_army": text}
    print(api.army({"text": text}, catalogue)["points"], api.matchup(sides, catalogue)["ruleset"])
"""
    texts = [lists.APP, lists.as_json(lists.roster()), lists.as_ros(lists.roster()).decode()]
    given = json.dumps([CATALOGUE.to_data(), texts])
    done = subprocess.run(
        [sys.executable, "-c", script], input=given, capture_output=True, text=True, check=False
    )
    assert done.stdout.splitlines() == ["1200 11e", "1200 10e", "1200 10e"], done.stderr


@pytest.mark.parametrize(
    "army", [{"text": lists.WTC_FULL}, {"text": lists.as_json(lists.roster())}]
)
@pytest.mark.parametrize("attach", ["Reeve + Pike Squad", ["2 + 1"]])
def test_the_user_attaches_a_leader(army, attach):
    units = api.army(army | {"attach": attach}, CATALOGUE)["units"]
    assert [(unit["role"], unit["attached_to"]) for unit in units[:2]] == [
        ("leader", 2),
        ("bodyguard", None),
    ]


def test_an_attachment_overrides_the_lists_and_is_checked():
    units = api.army({"text": lists.APP, "attach": "Reeve + Crawler"}, CATALOGUE)["units"]
    assert [unit["role"] for unit in units] == ["leader", None, "bodyguard"]
    assert units[0]["notes"] == ["the data does not let it join Marsh Crawler"]
    for attach, words in (
        ("Reeve", "one unit and its characters"),
        ("Pike + Crawler", "one unit and its characters"),
        ("Reave + Pike", "nearest is 'Reeve with Stilts'"),
        (["Reeve + Pike", "Reeve + Crawler"], "more often than the list has it"),
    ):
        with pytest.raises(InputError, match=f"attach: .*{words}"):
            api.army({"text": lists.APP, "attach": attach}, CATALOGUE)


def test_every_command_takes_attachments(run, tmp_path):
    (file := tmp_path / "list.txt").write_text(lists.WTC_FULL, encoding="utf-8")
    pair = "Reeve + Pike"
    assert "leads unit 2" in run("army", file, "--attach", pair)[1]
    matrix = json.loads(run("matrix", file, file, "--enemy-attach", pair, "--json")[1])
    assert [len(matrix[side]["units"]) for side in ("army", "enemy")] == [3, 2]
    sides = ("attack", "Pike", "Pike", "--army", file, "--target-army", file, "--melee", "--json")
    answer = json.loads(run(*sides, "--attach", pair)[1])
    assert (answer["attacks"]["mean"], len(answer["groups"])) == (5 * 2 + 5, 2)
    answer = json.loads(run(*sides, "--target-attach", pair)[1])
    assert (answer["attacks"]["mean"], len(answer["groups"])) == (5 * 2, 3)
    assert "needs --army" in run("attack", "Pike Squad", "Pike Squad", "--attach", pair)[2]
