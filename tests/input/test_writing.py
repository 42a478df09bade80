"""Every command that writes, on a disk that refuses: the old file stays whole, and is named."""

import os
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from oddsmith import api, files
from oddsmith.datasheets import query
from oddsmith.datasheets.store import Store
from oddsmith.errors import InputError
from oddsmith.web import export
from tests.sweeps.armoury import rows, stocked

posix = pytest.mark.skipif(os.name != "posix", reason="needs file limits, links and pipes")
OLD = b"the previous file\n" * 100
PROFILE = "--attacks 2 --skill 3 --strength 4 --toughness 4 --save 3 --models 5"
LIST = "Cohort A (50 points)\n\nCohort B (50 points)\n"
NEW_UNIT = "unit,model,T,Sv,W,weapon,A,BS/WS,S,AP,D\nMire Stalkers,Stalker,5,4+,2,Spit,1,4+,5,0,1\n"
WRITES = [
    *(
        f"data export --overwrite old.{end}"
        for end in ("toml", "yaml", "json", "csv", "tsv", "xlsx")
    ),
    *(f"data sql 'FROM weapons' -o old.{end}" for end in ("csv", "json", "parquet")),
    *(f"matrix list.txt list.txt -o old.{end}" for end in ("csv", "xlsx", "html")),
    *(
        f"{command} {PROFILE} --save-scenario old.json"
        for command in ("attack", "orders", "plan", "what-if", "needed", "explain", "simulate")
    ),
    "combine 'Cohort A' 'Cohort B' 'Cohort C' --save-scenario old.json",
    "exchange 'Cohort A' 'Cohort C' --save-scenario old.json",
    "risk 5 3 --html old.html",
    "roll 3d6 --html old.html",
    "underworlds '2 swords' '1 shield' --html old.html",
]


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    store = stocked(tmp_path_factory.mktemp("swept") / "odds.duckdb", 3, fill=True)
    api.sweep({"source": "user"}, store)
    return store


@pytest.fixture
def store(swept, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ODDSMITH_DB", "odds.duckdb")
    Path("list.txt").write_text(LIST)
    Path("new.csv").write_text(NEW_UNIT)
    return Store(Path(shutil.copy(swept.path, tmp_path)))


def capped(line, size=100, stdout=subprocess.PIPE):
    """Run a command that can make no file longer than `size` bytes."""
    import resource

    return subprocess.run(
        [sys.executable, "-B", "-m", "oddsmith", *shlex.split(line)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        timeout=120,
    )


@posix
@pytest.mark.slow
@pytest.mark.parametrize("line", WRITES)
def test_a_failed_write_leaves_the_old_file(line, store):
    (old := Path(line.split()[-1])).write_bytes(OLD)
    before = set(os.listdir())
    done = capped(line)
    assert done.stderr == f"oddsmith: {old}: cannot be written (File too large).\n"
    assert (done.returncode, old.read_bytes(), set(os.listdir())) == (2, OLD, before)


@posix
@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "data import new.csv",
        "sweep --source user",
        "sweep --source user --copies 2",
        "sweep --clear",
    ],
)
@pytest.mark.parametrize("size", [100, 20_000])  # the second falls inside the first block
def test_a_failed_write_leaves_the_store(line, size, store):
    def held():
        return [rows(store, f"FROM {table} ORDER BY ALL") for table in ("units", "sweep")]

    before = held()
    done = capped(line, size)
    assert done.returncode == 2
    assert done.stderr.startswith(f"oddsmith: {store.path}: cannot be written, and is as it was.")
    assert held() == before


@posix
@pytest.mark.slow
def test_a_store_that_may_not_grow_stays_whole(store):
    before = rows(store, "FROM sweep WHERE copies = 1 ORDER BY ALL")
    done = capped("sweep --source user --copies 2 --copies 3", store.path.stat().st_size + 1000)
    assert done.returncode == 0 or f"{store.path}: cannot be written" in done.stderr
    assert rows(store, "FROM sweep WHERE copies = 1 ORDER BY ALL") == before


FILLS_UP = """
import pathlib, resource
from oddsmith import api

def report(done, total):
    if done == total:
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

api.sweep({"source": "user", "copies": 2}, export=pathlib.Path("old.parquet"), progress=report)
"""


@posix
@pytest.mark.slow
def test_a_sweep_whose_export_fails_does_not_blame_the_store(store):
    (old := Path("old.parquet")).write_bytes(OLD)
    done = subprocess.run([sys.executable, "-B", "-c", FILLS_UP], capture_output=True, text=True)
    assert done.stderr.endswith("InputError: old.parquet: cannot be written (File too large).\n")
    assert old.read_bytes() == OLD
    assert len(rows(store, "FROM sweep WHERE copies = 2")) == 18 * 3


@posix
@pytest.mark.slow
def test_a_store_that_cannot_be_made_leaves_nothing(tmp_path):
    done = capped(f"data list --db {tmp_path / 'new.duckdb'}")
    assert "new.duckdb: cannot be made" in done.stderr
    assert (done.returncode, os.listdir(tmp_path)) == (2, [])


@posix
@pytest.mark.slow
@pytest.mark.parametrize("line", ["roll 3d6", "risk --table 50 50 --json", "attack --help"])
def test_output_that_cannot_be_written(line, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)  # Python then ignores a short write
    with (tmp_path / "out.txt").open("w") as out:
        done = capped(line, stdout=out)
    assert done.stderr == "oddsmith: the output cannot be written (File too large).\n"
    assert done.returncode == 2


@posix
@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="the export looks for npm first")
def test_a_site_that_cannot_be_built(store):
    done = capped("app --export site")
    assert (
        done.stderr == "oddsmith: site: cannot be written (File too large: the temporary folder).\n"
    )
    assert not Path("site").exists()


def test_a_site_is_replaced_whole_or_not_at_all(tmp_path, monkeypatch):
    def build(site, npm, catalogue):
        site.mkdir()
        for name in "abc":
            (site / name).write_text("new")
        return ["a", "b", "c"]

    monkeypatch.setattr(export, "_build", build)
    monkeypatch.setattr(shutil, "which", str)
    (tmp_path / "oddsmith-site.json").write_text('{"files": ["a", "c"]}')
    for name in "ac":
        (tmp_path / name).write_bytes(OLD)
    (tmp_path / "b").mkdir()
    with pytest.raises(InputError, match="b: cannot be written"):
        export.export(tmp_path, None)
    assert [(tmp_path / name).read_bytes() for name in "ac"] == [OLD, OLD]
    assert len(os.listdir(tmp_path)) == 4


def test_an_export_that_comes_up_short_leaves_the_old_file(tmp_path):
    (old := tmp_path / "old.parquet").write_bytes(OLD)
    with pytest.raises(InputError, match="changed meanwhile"):
        query.export(stocked(tmp_path / "a.duckdb", 2), "FROM units", old, at_least=3)
    assert old.read_bytes() == OLD


def test_ctrl_c_during_a_write_leaves_the_old_file(tmp_path):
    (old := tmp_path / "old.txt").write_bytes(OLD)
    with pytest.raises(KeyboardInterrupt), files.writing(old) as draft:  # noqa: PT012
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (old.read_bytes(), os.listdir(tmp_path)) == (OLD, ["old.txt"])


@posix
def test_a_link_and_permissions_outlast_a_write(tmp_path):
    (real := tmp_path / "real.toml").write_bytes(OLD)
    real.chmod(0o660)
    (link := tmp_path / "link.toml").symlink_to(real)
    files.write_document(link, {"a": 1})
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("a = 1\n", 0o660)


@posix
def test_a_named_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.toml")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        files.write_document(pipe, {"a": 1})
        assert reader.read() == "a = 1\n"
