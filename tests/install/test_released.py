"""What each release added to the promises. Never edit its file: later versions must keep it all."""

import inspect
import json
from pathlib import Path
from pkgutil import resolve_name

import pytest
import typer

from oddsmith import cli
from tests.install import promises

RELEASES = {
    path.stem: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).with_name("released").glob("*.json"))
}


def each(section):
    cases = [
        pytest.param(name, promised, version, id=f"{version} {name}")
        for version, release in RELEASES.items()
        for name, promised in release[section].items()
    ]
    assert cases
    return pytest.mark.parametrize(("name", "promised", "version"), cases)


@each("python")
def test_a_name_keeps_its_fields_and_parameters(name, promised, version):
    found = resolve_name(name)
    assert set(promised.get("fields", "").split()) <= set(promises.fields(found))
    if "parameters" not in promised:
        return
    signature = inspect.signature(found.__init__ if inspect.isclass(found) else found)
    instance = [None] if inspect.isclass(found) else []
    old = [word for word in promised["parameters"].split() if word != "*"]
    by_position = promised["parameters"].partition("*")[0].replace("=", "").split()
    # Each of these calls worked: with all it could take by position, by name, and with the least.
    named = {word.rstrip("="): None for word in old}
    rest = {key: None for key in named if key not in by_position}
    bound = signature.bind(*instance, *by_position, **rest).arguments
    assert [bound.get(key) for key in by_position] == by_position
    signature.bind(*instance, **named)
    signature.bind(*instance, **{word: None for word in old if not word.endswith("=")})


@pytest.fixture(scope="module")
def commands():
    return promises.commands(typer.main.get_command(cli.build()))


@each("commands")
def test_a_command_keeps_its_flags(name, promised, version, commands):
    assert set(promised.split()) <= set(commands[name])


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    return {
        version: promises.stocked(tmp_path_factory.mktemp("store"), release["units"])
        for version, release in RELEASES.items()
    }


@each("questions")
def test_a_question_keeps_its_keys(name, promised, version, stores, monkeypatch):
    request, store = promised["request"], stores[version]
    monkeypatch.chdir(store.path.parent)
    answer = promises.ask(name, request, store)
    assert "error" not in answer
    assert set(promised["answers"]) - promises.keys(answer) == set()

    def is_unknown(key):
        return "no such field" in promises.ask(name, request | {key: [[1]]}, store).get("error", "")

    if promised["takes"]:
        assert list(filter(is_unknown, [*promised["takes"], "misspelt"])) == ["misspelt"]
