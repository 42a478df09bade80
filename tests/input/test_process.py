"""The program as a process: oversized input, a closed pipe, Ctrl-C and a Windows console."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from oddsmith.datasheets.store import Store

pytestmark = pytest.mark.slow
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")

PROGRAM = [sys.executable, "-m", "oddsmith"]
EXAMPLE = shlex.quote(str(Path(__file__).parents[2] / "examples" / "scenario.toml"))
PROFILE = "--skill 3 --strength 4 --toughness 4 --save 3"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MERGES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)
)
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
WEAPON = {"attacks": 1, "skill": 3, "strength": 4}
TARGET = {"toughness": 4, "groups": [{"wounds": 1, "save": 3}]}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ODDSMITH_DB", str(tmp_path / "odds.duckdb"))
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread reserves address space


def capped():
    """At most 2 GB of address space and 10 seconds of processor time."""
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def refusal(line):
    limits = capped if sys.platform == "linux" else None
    command = [*PROGRAM, *shlex.split(line)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, preexec_fn=limits)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr[-999:]
    assert len(done.stderr) < 500
    return done.stderr


LINES = {
    "1,000": "roll 99999D99999",
    "characters": f"roll {'(' * 1000}d6{')' * 1000}",
    "50,000": "roll 1000d1000",
    "200": "pool '99999: hit, -'",
    "20,000": "risk 99999999999 5",
    "500": "risk 10000 10000 --exact",
    "15": "underworlds '99999 swords' '1 shield'",
    "100 dice": f"attack {PROFILE} --attacks 99999D99999",
    "5,000": f"attack {PROFILE} --attacks 5000 --count 5000 --models 5",
    "6,000": f"attack {PROFILE} --attacks 1 --models 6000 --wounds 1000",
    "fractions": f"attack {PROFILE} --attacks 5000 --damage D6 --models 600 --wounds 10 --exact",
    "doubles": f"attack {PROFILE} --attacks 100D15 --models 5 --exact",
    "1,000,000,000": f"simulate {EXAMPLE} --trials 999999999999",
}


@pytest.mark.parametrize("limit", LINES)
def test_an_oversized_question_is_refused_with_its_limit(limit):
    assert limit in refusal(LINES[limit])


FILES = {
    "aliases.yaml": (lambda: BOMB, "100,000 values"),
    "merges.yaml": (lambda: MERGES, "100,000 values"),
    "circle.yaml": (lambda: "weapons: &a [*a]", "100,000 values"),
    "long.yaml": (lambda: "- 1\n" * 490_000, "100,000 values"),
    "brackets.yaml": (lambda: "[" * 1000 + "]" * 1000, "nested too deeply"),
    "open.yaml": (lambda: "[" * 1_000_000, "nested too deeply"),
    "brackets.json": (lambda: "[" * 100_000 + "]" * 100_000, "nested too deeply"),
    "brackets.toml": (lambda: "a = " + "[" * 1000 + "]" * 1000, "nested too deeply"),
    "dots.toml": (lambda: "a." * 100_000 + "a = 1", "nested too deeply"),
    "digits.json": (lambda: '{"format": ' + "9" * 1_000_000 + "}", "digits"),
    "digits.toml": (lambda: "format = 0x" + "f" * 100_000, "format"),
    "large.json": (lambda: " " * 2_000_001, "2 MB"),
    "weapons.json": (lambda: json.dumps({"weapons": [WEAPON] * 9999, "target": TARGET}), "100"),
    "empty.toml": (lambda: "", "empty"),
    "cut.json": (lambda: '{"weapons": [', "not valid JSON"),
    "binary.toml": (lambda: "PK\3\4\0\0", "not a text file"),
}
LISTS = {
    "large.txt": (lambda: "x" * 20_000_001, "20 MB"),
    "lines.txt": (lambda: "x\n" * 9_000_000, "10,000"),
    "brackets.json": (lambda: '{"roster":' + "[" * 100_000, "nested too deeply"),
    "entities.ros": (
        lambda: f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e0 "x">{ENTITIES}]><r>&e12;</r>',
        "entities",
    ),
}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """A store whose first filling does not count against a refusal's processor time."""
    store = Store(tmp_path_factory.mktemp("filled") / "odds.duckdb")
    store.entries()
    return str(store.path)


@pytest.mark.parametrize(
    ("command", "name"), [*(("attack", n) for n in FILES), *(("army", n) for n in LISTS)]
)
def test_an_oversized_or_malformed_file_is_refused_by_name(command, name, filled, monkeypatch):
    monkeypatch.setenv("ODDSMITH_DB", filled)
    content, cause = (FILES if command == "attack" else LISTS)[name]
    Path(name).write_text(content(), encoding="utf-8")
    message = refusal(f"{command} {name}")
    assert cause in message.partition(name)[2]


def started(line, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([*PROGRAM, *shlex.split(line)], **streams)


@pytest.mark.parametrize("line", ["roll d6", "risk --table 200 200 --json", "attack --help"])
def test_a_closed_pipe_ends_quietly(line):
    with started(line) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@posix
def test_ctrl_c_ends_quietly():
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with started("attack -", stdin=subprocess.PIPE, preexec_fn=as_in_a_terminal) as process:
        process.stdin.write(b" " * 1_000_000)  # more than a pipe holds, so it is being read
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (*process.communicate(timeout=60), process.returncode) == (b"", b"", 130)


def test_ctrl_c_during_a_query_is_no_error():
    code = """
import _thread, pathlib, signal, threading
from oddsmith.datasheets import query, store
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    empty = store.Store(pathlib.Path("odds.duckdb"), fill=False)
    empty.entries()
    threading.Timer(1, _thread.interrupt_main).start()
    query.run(empty, "SELECT sum(hash(range)) FROM range(1000000000000)")
except KeyboardInterrupt:
    print("interrupted")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("interrupted\n", "")


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_console_that_is_not_utf8(encoding, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    fight = {"weapons": [WEAPON | {"name": "Épée 剣"}], "target": TARGET}
    Path("fight.json").write_text(json.dumps(fight), encoding="utf-8")
    out, err = started("attack fight.json").communicate()
    assert err == b""
    assert "Épée ?".encode(encoding, "replace") in out
    assert b"###" in out
    out, _ = started("attack fight.json --json").communicate()
    assert "Épée 剣" in str(json.loads(out.decode(encoding)))


def on_a_terminal(line):
    ours, theirs = os.openpty()
    with started(line, stdout=theirs) as process:
        assert process.wait(60) == 0
    shown = os.read(ours, 100_000)
    for end in (ours, theirs):
        os.close(end)
    return shown


@posix
def test_no_color_leaves_plain_text(monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert b"\x1b[" in on_a_terminal("roll d6")
    monkeypatch.setenv("NO_COLOR", "1")
    assert b"\x1b" not in on_a_terminal("roll d6")
