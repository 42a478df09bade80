"""What a new user asks first: the version, the help and completion."""

import os
import subprocess
import sys

import pytest
import typer

import oddsmith
from oddsmith import cli
from tests.dice.commands import printed


def commands(group, path=""):
    for name, command in getattr(group, "commands", {}).items():
        yield f"{path}{name}"
        yield from commands(command, f"{path}{name} ")


@pytest.mark.parametrize("command", list(commands(typer.main.get_command(cli.build()))))
def test_each_commands_help_has_an_example(command):
    _, _, after_usage = printed(f"{command} --help").partition("\n\n")
    assert f"oddsmith {command}" in " ".join(after_usage.split())


@pytest.mark.parametrize("line", ["--help", "data --help"])
def test_no_summary_is_cut_short(line):
    assert "..." not in printed(line).partition("Commands:")[2]


def test_a_misspelt_flag_gets_a_suggestion(capsys):
    assert cli.run(["attack", "--attacks=3", "--toughnes", "4"]) == 2
    assert "--toughness" in capsys.readouterr().err


def test_the_version():
    assert printed("--version") == f"oddsmith {oddsmith.__version__}\n"


def completing(**variables):
    command = [sys.executable, "-m", "oddsmith"]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "offered"),
    [("wh", ["what-if"]), ("attack --tou", ["--toughness"]), ("data sq", ["sql"])],
)
def test_completion_offers_commands_and_flags(typed, offered):
    asked = {"COMP_WORDS": f"oddsmith {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert completing(_ODDSMITH_COMPLETE="complete_bash", **asked).split() == offered


@pytest.mark.slow
@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "powershell"])
def test_each_shell_has_a_completion_script(shell):
    assert "_ODDSMITH_COMPLETE" in completing(_ODDSMITH_COMPLETE=f"source_{shell}")
