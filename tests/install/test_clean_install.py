"""The wheel and a git URL, each installed into a new environment outside the checkout."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import venv
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import oddsmith

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "src" / "oddsmith"
MAIN_JOB = ["attack", "10 Hellblaster Squad", "5 Intercessor Squad + Captain"]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def succeeds(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=900)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(errors="replace")


def wheel(folder):
    succeeds([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], folder)
    (built,) = folder.glob("oddsmith-*-py3-none-any.whl")
    return built


def git_url(folder):
    """A repository of the files as they are now, so that changes not yet committed count."""
    clone = folder / "repository"
    shutil.copytree(ROOT / "src", clone / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Snapshot"]):
        succeeds(["git", *step], clone)
    return f"git+{clone.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def installed(request, tmp_path_factory):
    """The folder of a new environment's programs."""
    folder = tmp_path_factory.mktemp("install")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("PYTHON", "GIT_"))]:
            patch.delenv(name)
        patch.setenv("ODDSMITH_DB", str(folder / "Zoë's data" / "odds.duckdb"))
        venv.create(folder / "venv", symlinks=os.name != "nt")
        programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        source = request.param(folder)
        succeeds([*PIP, "--python", folder / "venv", "install", "--no-compile", source], folder)
        yield programs
    shutil.rmtree(folder, ignore_errors=True)


def files_in(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}


def test_every_file_of_the_package_is_installed(installed, tmp_path):
    code = "import oddsmith; print(oddsmith.__path__[0])"
    home = Path(succeeds([installed / "python", "-c", code], tmp_path).strip())
    assert home.is_relative_to(installed.parent)
    assert files_in(home) == files_in(PACKAGE)
    version = succeeds([installed / "oddsmith", "--version"], tmp_path)
    assert version.split() == ["oddsmith", oddsmith.__version__]


def test_the_main_job(installed, tmp_path):
    answer = json.loads(succeeds([installed / "oddsmith", *MAIN_JOB, "--json"], tmp_path))
    assert [group["models"] for group in answer["groups"]] == [5, 1]
    assert 0 < answer["p_wipe"] < 1
    assert answer["hits"]["mean"] == pytest.approx(10 * 2 * 2 / 3)
    assert "destroy the target" in succeeds([installed / "oddsmith", *MAIN_JOB], tmp_path)


@contextmanager
def serving(program, folder):
    command = [program, "app", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        watchdog = threading.Timer(300, server.kill)
        watchdog.start()
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGTERM)
            server.wait()
            watchdog.cancel()


def test_the_app(installed, tmp_path):
    fight = {
        "weapons": [{"attacks": 1, "skill": "3+", "strength": 4, "ap": "AP 1"}],
        "target": {"toughness": 4, "groups": [{"wounds": 1, "save": "3+"}]},
    }
    opener = build_opener(ProxyHandler({}))
    with serving(installed / "oddsmith", tmp_path) as address:

        def fetch(path, body=None):
            request = Request(f"{address}/{path}", body, {"Content-Type": "application/json"})
            with opener.open(request, timeout=120) as reply:
                return reply.read().decode()

        parts = re.findall(r'(?:src|href)="([\w./-]+\.(?:js|css))"', fetch(""))
        assert parts
        assert all(fetch(part) for part in parts)
        answer = json.loads(fetch("api/attack?exact=true", json.dumps(fight).encode()))
    assert answer["p_wipe"] == "1/6"
