"""Every download here is from a server that the test starts on loopback."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from oddsmith import api, cli
from oddsmith.datasheets import lookup
from oddsmith.datasheets.sources import fetch
from oddsmith.errors import InputError
from tests.importing.invented import tarred
from tests.importing.invented_cards import BARGE, REEVE, SHARED, WADERS, card, faction, weapon

OWN = """
units = [{ name = "Bog Imp", toughness = 2, wounds = 1, save = 6 }]
corrections = [{ name = "Fen Waders", changes = { keywords = ["Amphibian"] } }]
"""
LATER = faction(
    [
        WADERS
        | {"abilities": WADERS["abilities"] | {"other": [{"name": "Keen", "description": "No."}]}},
        BARGE
        | {
            "points": [{"models": "1", "cost": "75"}],
            "rangedWeapons": [weapon("Reed Gun", strength="5")],
        },
        card("Fen Eel"),
    ],
    updated="2031-06-07",
    enhancements=[SHARED["enhancements"][0] | {"cost": "25"}],
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The served folder of faction files, which stands in for the source's own."""
    files = tmp_path / "served" / "11th" / "gdc"
    files.mkdir(parents=True)
    (files / "necrons.json").write_bytes(faction())
    (files / "tau.json").write_bytes(faction([card("Mole")], "Delvers"))
    handler = partial(SimpleHTTPRequestHandler, directory=files.parent.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(fetch.datacards, "_FILES", "necrons tau")
        for name, remote in fetch.SOURCES.items():
            url = f"http://127.0.0.1:{server.server_port}/"
            monkeypatch.setitem(fetch.SOURCES, name, remote._replace(url=url))
        yield files
        server.shutdown()


def test_an_update_says_what_changed_and_keeps_what_is_the_users(folder, store, tmp_path):
    steps = []
    first = api.update_datasheets({}, store, progress=lambda *step: steps.append(step))
    assert (first["previous"], first["added"], steps[-1]) == (None, 4, (2, 2))
    (tmp_path / "own.toml").write_text(OWN)
    api.import_datasheets({"path": tmp_path / "own.toml"}, store)
    (folder / "necrons.json").write_bytes(LATER)
    (folder / "tau.json").unlink()
    answer = api.update_datasheets({}, store)
    assert (answer["previous"], answer["sources"][0]["version"]) == ("2031-04-05", "2031-06-07")
    changes = {
        kind: [(c["owner"], c["about"], c["before"][-12:], c["after"][-12:]) for c in found]
        for kind, found in answer["changes"].items()
    }
    assert changes == {
        "added": [("Fen Eel", "", "", "")],
        "removed": [("Fen Reeve", "", "", "")],
        "points": [("Fen Barge", "unit of 1", "60", "75"), ("Punt Fleet", "Old Oar", "20", "25")],
        "profiles": [("Fen Barge", "Reed Gun (ranged)", "+ S4 AP-1 D1", "+ S5 AP-1 D1")],
        "abilities": [("Fen Waders", "Keen", "he Hit roll.", "No.")],
        "other": [],
    }
    assert "tau.json" in answer["notes"][0]
    assert {"Bog Imp", "Mole"} <= {entry.name for entry in store.entries()}
    assert lookup.find(store, "Fen Waders").keywords == ("Amphibian",)


def test_a_correction_that_no_longer_fits_is_named(folder, store, tmp_path):
    api.update_datasheets({}, store)
    fix = '{ name = "Fen Waders", changes = { abilities = [{ name = "Keen", remove = true }] } }'
    (tmp_path / "own.toml").write_text(f"corrections = [{fix}]")
    api.import_datasheets({"path": tmp_path / "own.toml"}, store)
    (folder / "necrons.json").write_bytes(faction([WADERS | {"abilities": {}}, REEVE]))
    [note] = api.update_datasheets({}, store)["notes"]
    assert "no 'Keen' to remove" in note


@pytest.mark.slow
def test_the_command_lists_the_changes(folder, tmp_path, capsys):
    (folder / "all.tar.gz").write_bytes(tarred({"fen.json": LATER}))
    url, db = fetch.SOURCES["datacards-11e"].url, ["--db", str(tmp_path / "store.duckdb")]
    assert cli.run(["data", "fetch", "datacards-11e", *db]) == 0
    assert cli.run(["data", "update", "--url", f"{url}11th/gdc/all.tar.gz", *db]) == 0
    printed = capsys.readouterr().out
    assert "Updated from 2031-04-05 to 2031-06-07. Data from Game Datacards" in printed
    assert "Fen Barge (Fen Host): unit of 1, 60 to 75" in printed


@pytest.mark.parametrize(
    ("second", "asked", "message"),
    [
        (faction()[:900], {}, "cut short"),
        (b"<html>Sign in</html>", {}, "no faction's file"),
        (faction(), {"edition": "10e"}, "no faction's file is there"),
    ],
    ids=["cut", "page", "absent"],
)
def test_a_failed_update_leaves_the_store_alone(second, asked, message, folder, store):
    api.update_datasheets({}, store)
    before = store.path.read_bytes()
    (folder / "necrons.json").write_bytes(LATER)
    (folder / "tau.json").write_bytes(second)
    with pytest.raises(InputError, match=message):
        api.update_datasheets(asked, store)
    assert store.path.read_bytes() == before
