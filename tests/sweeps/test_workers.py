"""Real processes: every core, a kill, Ctrl-C, and a Dask cluster on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, nullcontext
from types import SimpleNamespace

import psutil
import pytest

from oddsmith import __version__, api
from oddsmith.errors import InputError
from oddsmith.sweeps import chunks, workers
from oddsmith.warhammer.bulk import ENGINE
from tests.sweeps.armoury import FIGURES, rows, stocked

REQUEST = {"situations": ["none", "cover"], "chunk_size": 24}
ROWS = 2 * 36 * 6
# It has no `if __name__ == "__main__"`, and says so each time that it runs.
SCRIPT = f"""
import multiprocessing, sys
from pathlib import Path
from oddsmith import api
from oddsmith.datasheets.store import Store

def report(done, total):
    print(done, *(child.pid for child in multiprocessing.active_children()), flush=True)

print("started", flush=True)
api.sweep({REQUEST | {"workers": 2}}, Store(Path(sys.argv[1]), fill=False), progress=report)
"""


def table(store):
    return rows(store, "FROM sweep ORDER BY weapon_key, target_key, situation")


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    store = stocked(tmp_path_factory.mktemp("alone") / "a.duckdb")
    api.sweep({"situations": REQUEST["situations"], "workers": 1}, store)
    return table(store)


def assert_whole(store, expected):
    found = table(store)
    assert len(found) == len(rows(store, "FROM sweep_results")) == ROWS
    for ours, theirs in zip(found, expected, strict=True):
        assert ours == theirs | {name: pytest.approx(theirs[name], abs=1e-12) for name in FIGURES}


@contextmanager
def started(*arguments, **options):
    with subprocess.Popen([sys.executable, *map(str, arguments)], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def script(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    return tmp_path / "script.py"


def midway(process):
    """Read a script's progress until some rows are kept. Gives its workers' ids."""
    assert process.stdout.readline() == "started\n"
    while int((words := process.stdout.readline().split())[0]) < 48:
        pass
    return [int(word) for word in words[1:]]


@pytest.mark.parametrize("how", ["kill", pytest.param("ctrl-c", marks=pytest.mark.slow)])
@pytest.mark.slow
def test_a_stopped_sweep_resumes(tmp_path, script, expected, how):
    if how == "ctrl-c" and os.name == "nt":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    store = stocked(tmp_path / "a.duckdb")
    with started(script, store.path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert len(midway(process)) == 2
        process.kill() if how == "kill" else process.send_signal(signal.SIGINT)
        # The workers share its output, so this returns only when they have ended too.
        rest, errors = process.communicate(timeout=60)
    assert "started" not in rest
    assert how == "kill" or errors.splitlines()[-1] == "KeyboardInterrupt"
    kept = len(table(store))
    answer = api.sweep(REQUEST | {"chunk_size": 1000, "workers": 1}, store)
    assert 48 <= kept == answer["cached"] < ROWS
    assert answer["computed"] == ROWS - kept
    assert_whole(store, expected)


@pytest.mark.slow
def test_a_lost_worker_is_reported(tmp_path, script, expected):
    store = stocked(tmp_path / "a.duckdb")
    with started(script, store.path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        os.kill(midway(process)[0], signal.SIGTERM)
        assert "the workers were lost" in process.communicate(timeout=60)[1]
    assert api.sweep(REQUEST | {"workers": 2}, store)["workers"] == 2
    assert_whole(store, expected)


@pytest.mark.parametrize("part", [f"{__version__} ", ENGINE])
def test_a_worker_of_another_version_or_engine_refuses(part):
    with pytest.raises(InputError, match="same version everywhere"):
        chunks.compute(chunks.Task(chunks.VERSION.replace(part, "0.0.1", 1), "{}", "[]", "[]"))


def test_without_dask_the_message_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"oddsmith\[cluster\]"):
        api.sweep({"scheduler": "unused"}, stocked(tmp_path / "a.duckdb", 1))


@pytest.mark.slow
def test_a_scheduler_that_does_not_answer(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "PATIENCE", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            api.sweep({"scheduler": address}, stocked(tmp_path / "a.duckdb", 1))


# The worker that loads this delivers one chunk, and is killed with its second computed but unsent.
DOOM = """
import os, signal
from oddsmith.sweeps import chunks

def dask_setup(worker):
    compute, calls = chunks.compute, []

    def doomed(task):
        calls.append(compute(task))
        if len(calls) > 1:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return calls[0]

    chunks.compute = doomed
"""


def dask(role, folder, *more):
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    found_by = ("--scheduler-file", folder / "scheduler.json")
    module = f"distributed.cli.dask_{role}"
    return started("-m", module, *loopback, *found_by, *more, stderr=subprocess.DEVNULL)


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
def test_a_dask_worker_is_killed_midway(tmp_path, expected, monkeypatch):
    distributed = pytest.importorskip("distributed")
    store, card = stocked(tmp_path / "a.duckdb"), tmp_path / "scheduler.json"
    with ExitStack() as stack:
        stack.enter_context(dask("scheduler", tmp_path, "--port", 0))
        until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        with monkeypatch.context() as patch, pytest.raises(InputError, match="has no workers"):  # noqa: PT012
            patch.setattr(workers, "PATIENCE", 2)
            api.sweep({"scheduler": address}, stocked(tmp_path / "b.duckdb", 1))

        own = ("--no-nanny", "--nthreads", 1, "--local-directory", tmp_path)
        (preload := tmp_path / "doom.py").write_text(DOOM)
        doomed = stack.enter_context(dask("worker", tmp_path, *own, "--preload", preload))
        stack.enter_context(dask("worker", tmp_path, *own))
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            answer = api.sweep(REQUEST | {"scheduler": address}, store)
            assert len(client.nthreads()) == 1
        assert doomed.wait(10)
    assert (answer["workers"], answer["computed"]) == (2, ROWS)
    assert_whole(store, expected)


@contextmanager
def small_cluster(folder, on_scheduler="", on_worker=""):
    """A scheduler's address, itself and its one worker. Each first runs some code."""
    distributed = pytest.importorskip("distributed")
    (folder / "first_s.py").write_text(on_scheduler)
    (folder / "first_w.py").write_text(on_worker)
    card = folder / "scheduler.json"
    own = ("--no-nanny", "--nthreads", 1, "--local-directory", folder)
    with (
        dask("scheduler", folder, "--port", 0, "--preload", folder / "first_s.py") as scheduler,
        dask("worker", folder, *own, "--preload", folder / "first_w.py") as worker,
    ):
        until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=90)
        yield address, scheduler, worker


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loss", "cause"),
    [
        ("worker", "has no workers"),
        ("scheduler", "has stopped answering"),
        ("frozen scheduler", "has stopped answering"),
    ],
)
def test_a_cluster_that_is_lost_midway(tmp_path, expected, monkeypatch, loss, cause):
    def report(done, total):
        if done == 48:
            process = psutil.Process((worker if loss == "worker" else scheduler).pid)
            process.suspend() if loss == "frozen scheduler" else process.kill()

    monkeypatch.setattr(workers, "PATIENCE", 3)
    store = stocked(tmp_path / "a.duckdb")
    with (
        small_cluster(tmp_path) as (address, scheduler, worker),
        pytest.raises(InputError, match=cause) as caught,
    ):
        api.sweep(REQUEST | {"scheduler": address}, store, progress=report)
    assert 48 <= (kept := len(table(store))) < ROWS
    assert f"{kept} of {ROWS} rows are kept" in str(caught.value)
    assert api.sweep(REQUEST | {"workers": 1}, store)["cached"] == kept
    assert_whole(store, expected)


ABSENT = "import sys; sys.modules['oddsmith'] = None"
OTHER_DASK = """
from distributed import versions
from oddsmith.sweeps import chunks

versions.get_package_info = lambda packages: {"distributed": "2020.1.0"}
chunks.compute = lambda task: 1 / 0
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ({"on_worker": "import oddsmith; oddsmith.__version__ = '0.0.1'"}, r"it is 0\.0\.1"),
        ({"on_worker": ABSENT}, "missing or different"),
        ({"on_scheduler": ABSENT}, "missing or different"),
        ({"on_worker": OTHER_DASK}, r"Dask is .* it is 2020\.1\.0"),
    ],
)
@pytest.mark.filterwarnings("ignore:Mismatched versions")
def test_a_cluster_of_another_version_is_named(tmp_path, code, cause):
    with (
        small_cluster(tmp_path, **code) as (address, _, _),
        pytest.raises(InputError, match=f"{cause}.*same version everywhere"),
    ):
        api.sweep({"scheduler": address}, stocked(tmp_path / "a.duckdb", 1))


def test_windows_gets_no_more_workers_than_it_can_wait_on(monkeypatch):
    monkeypatch.setattr(workers, "Processes", lambda count, warm_up: nullcontext(count))
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32"))
    with workers.local(200) as crew:
        assert crew.executor.enter_result == crew.size == 61
