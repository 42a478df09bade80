"""The store's guarantees, on a real DuckDB file."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

from oddsmith import api
from oddsmith.datasheets import database, lookup
from oddsmith.datasheets.records import Correction
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.store import Store, open_catalogue, store_path
from oddsmith.errors import InputError
from tests.store.invented import CAPTAIN, CARTS, MITES, WARDENS, imported

PRELUDE = """
import os, sys, time
from pathlib import Path
from oddsmith.datasheets import database, store as module
from tests.store.invented import MITES, imported
store = module.Store(Path(sys.argv[1]), fill=False)
many = imported([MITES | {"name": f"Mites {n}"} for n in range(100)], source="wahapedia")
"""


def process(store, code):
    command = [sys.executable, "-c", PRELUDE + code, str(store.path)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], text=True, **pipes)


def contents(store):
    return Snapshot.of(Store(store.path, fill=False)).to_data()


def names(store):
    return sorted(f"{entry.source} {entry.name}" for entry in store.entries())


def test_a_unit_gives_the_same_odds_after_a_round_trip(store):
    request = {"attacker": "Ash Wardens + Warden Captain", "target": "Warden Captain"}
    request |= {"melee": True, "with": ["Hearth Guard", "Wrath"]}
    stored, direct = (api.matchup(request, each) for each in (store, Snapshot([imported()])))
    assert stored == direct
    assert api.attack(stored, exact=True) == api.attack(direct, exact=True)


def test_importing_twice_changes_nothing(store):
    before = store.path.read_bytes()
    assert store.save([imported()]) == (0, 0, 0, 5)
    assert store.path.read_bytes() == before


def test_an_import_replaces_only_its_own_factions_source_and_edition(store):
    store.save([imported([MITES], edition="10e"), imported([MITES], source="wahapedia")])
    assert store.save([imported([CAPTAIN | {"legends": True}])]) == (0, 1, 2, 0)
    assert names(store) == [
        *("bsdata Bog Mites", "bsdata Bog Mites", "bsdata Cart", "bsdata Warden Captain"),
        "wahapedia Bog Mites",
    ]
    orphans = "SELECT * FROM weapons ANTI JOIN units USING (unit_key)"
    assert api.sql({"query": orphans}, store)["rows"] == []


def test_a_users_import_keeps_their_other_units(store):
    for sheet in (WARDENS, CAPTAIN):
        store.save([imported([sheet], source="user")])
    assert names(store)[-2:] == ["user Ash Wardens", "user Warden Captain"]
    assert len(store.abilities("user", "11e", None)) == 4


def test_it_fills_once_and_refreshes_around_the_users_units(tmp_path, package):
    path = tmp_path / "odds.duckdb"
    fix = Correction(name="Bog Mites", changes={"models": [{"wounds": 3}]})
    Store(path).save([imported([CAPTAIN], source="user", corrections=[fix])])
    assert (names(Store(path)), package["reads"]) == (["40kdc Bog Mites", "user Warden Captain"], 1)
    package.update(stamp="two", sheets=[MITES | {"faction": "Fen"}, CARTS[0]])
    fresh = Store(path)
    assert names(fresh) == ["40kdc Bog Mites", "40kdc Cart", "user Warden Captain"]
    mites = lookup.find(fresh, "Bog Mites")
    assert (mites.faction, mites.models[0].wounds) == ("Fen", 3)


@pytest.mark.parametrize("sheets", [[], None])
def test_a_package_that_cannot_be_read_leaves_the_store_usable(sheets, tmp_path, package, capsys):
    path = tmp_path / "odds.duckdb"
    assert names(Store(path)) == ["40kdc Bog Mites"]
    package.update(stamp="two", sheets=sheets)
    if sheets is None:
        del package["sheets"]  # the translation fails with a KeyError
    assert names(Store(path)) == ["40kdc Bog Mites"]
    advised = capsys.readouterr().err.partition("pip install wh40kdc==")[2].strip()
    assert f'"wh40kdc>={advised},' in (Path(__file__).parents[2] / "pyproject.toml").read_text()
    package.update(stamp="three", sheets=[CARTS[0]])
    assert names(Store(path)) == ["40kdc Cart"]


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("Bog Mits", {"legends": True}, "matches no datasheet. Nearest: 'Bog Mites'"),
        ("Bog Mites", {"models": [{"wounds": "lots"}]}, r"models\[0\].wounds"),
    ],
)
def test_a_correction_that_does_not_fit_is_refused(store, name, changes, message):
    before = contents(store)
    fix = Correction(name=name, changes=changes)
    with pytest.raises(InputError, match=message):
        store.save([imported([CAPTAIN], source="user", corrections=[fix])])
    assert contents(store) == before


def test_a_kill_in_mid_import_leaves_the_store_as_it_was(store):
    before = contents(store)
    code = """
write = module._write
def stall(*arguments):
    write(*arguments)
    print("written", flush=True)
    time.sleep(60)
module._write = stall
store.save([many])
"""
    with process(store, code) as child:
        assert child.stdout.readline() == "written\n"
        child.kill()
    assert contents(store) == before


@pytest.mark.slow
def test_a_full_disk_leaves_the_store_as_it_was(store):
    pytest.importorskip("resource")
    before = contents(store)
    code = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
store.save([many])
"""
    with process(store, code) as child:
        assert "cannot be written, and is as it was" in child.communicate()[1]
    assert contents(store) == before


def test_a_reader_waits_for_a_writer_and_says_why(store, capsys, monkeypatch):
    code = """
with database.connect(store.path, write=True):
    print("held", flush=True)
    input()
    time.sleep(0.8)
"""
    with process(store, code) as child:
        assert child.stdout.readline() == "held\n"
        with monkeypatch.context() as patch:
            patch.setattr(database, "PATIENCE", 0.1)
            with pytest.raises(InputError, match="another program has held the store"):
                store.entries()
        print(file=child.stdin, flush=True)
        assert len(store.entries()) == 5
    assert "Waiting for another program" in capsys.readouterr().err


@pytest.mark.slow
def test_an_open_store_lets_another_process_import_and_then_sees_it(store):
    assert len(store.entries()) == 5
    with process(store, "store.save([many])") as child:
        assert child.wait() == 0
    assert len(store.entries()) == 105


@pytest.mark.slow
def test_no_cache_hides_another_process_s_correction(store, package, monkeypatch):
    monkeypatch.setenv("ODDSMITH_DB", str(store.path))
    listed = "Ash Wardens (80 points)"

    def wounds():
        by_name = api.matchup({"attacker": "Ash Wardens", "target": "Ash Wardens"})
        cell = {"attackers": "army", "melee": False, "row": 0, "column": 0}
        in_list = api.matrix_scenario({"army": listed, "enemy": listed, "cell": cell})
        return [each["target"]["groups"][0]["wounds"] for each in (by_name, in_list)]

    assert wounds() == [2, 2]
    code = """
from oddsmith.datasheets.records import Correction
fix = Correction(name="Ash Wardens", changes={"models": [{"wounds": 5}]})
store.save([imported([], source="user", corrections=[fix])])
"""
    with process(store, code) as child:
        assert child.wait() == 0
    assert wounds() == [5, 5]


def test_a_store_that_is_deleted_while_open_is_filled_again(tmp_path, package):
    store = Store(tmp_path / "odds.duckdb")
    store.save([imported([CAPTAIN], source="user")])
    assert names(store) == ["40kdc Bog Mites", "user Warden Captain"]
    store.path.unlink()
    assert names(store) == ["40kdc Bog Mites"]


@pytest.mark.slow
def test_two_processes_can_make_one_store(tmp_path):
    store = Store(tmp_path / "new.duckdb", fill=False)
    codes = ("store.save([many])", "store.save([imported()])")
    with process(store, codes[0]) as one, process(store, codes[1]) as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert len(store.entries()) == 105
    assert [path.name for path in tmp_path.iterdir()] == ["new.duckdb"]


def test_threads_share_a_store(store):
    def work(number):
        if number % 3 == 0:
            store.save([imported([MITES | {"name": f"Mites {number}"}], source="user")])
        if number % 3 == 1:
            api.sql({"query": "SELECT 1"}, store)
        return api.datasheet({"name": "Ash Wardens"}, store)["points"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(9))) == [80] * 9
    assert len(store.entries()) == 8


def run_sql(path, statement):
    with duckdb.connect(path) as connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: run_sql(path, "UPDATE oddsmith SET format = 2"), "format 2, newer"),
        (lambda path: run_sql(path, "DROP TABLE oddsmith"), "not an oddsmith store"),
        (lambda path: path.write_text("my shopping list"), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (lambda p: p.write_bytes((raw := p.read_bytes())[:12288] + raw[:12287:-1]), "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_and_left_untouched(store, spoil, message):
    spoil(store.path)
    before = store.path.read_bytes()
    for use in (Store.entries, lambda each: each.save([imported([MITES], source="user")])):
        with pytest.raises(InputError, match=message):
            use(Store(store.path, fill=False))
    assert store.path.read_bytes() == before


def test_the_path_comes_from_the_flag_then_the_environment(tmp_path, monkeypatch, package):
    monkeypatch.setenv("ODDSMITH_DB", str(tmp_path / "empty.duckdb"))
    (tmp_path / "empty.duckdb").touch()
    assert store_path(tmp_path / "other") == tmp_path / "other"
    with open_catalogue() as store:
        assert (store.path, names(store)) == (tmp_path / "empty.duckdb", ["40kdc Bog Mites"])
    with pytest.raises(InputError, match="this is a folder"):
        Store(tmp_path).entries()
