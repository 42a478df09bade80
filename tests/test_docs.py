"""The `oddsmith` lines of the manual's `sh` blocks run, a page at a time, on invented files."""

import io
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from oddsmith import cli, files
from oddsmith.datasheets.store import Store
from tests.importing import invented
from tests.lists import lists

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Never run: downloads, servers, and work on a cluster.
LEFT_OUT = (["data", "fetch"], ["data", "update"], ["app"])
LEFT_OUT_FLAG = "--scheduler"
PROGRAM = re.compile(r"(?m)^(?:oddsmith|python3? run\.py(?! test)) ")
ARMY = lists.APP.replace(
    "Exported", "Marsh Crawler (100 points)\n  • 1x Treads\n\n" * 6 + "Exported"
)
MY_UNITS = {
    "name": "Mire Stalkers",
    "models": [{"name": "Stalker", "count": 5, "toughness": 5, "save": "4+", "wounds": 2}],
    "weapons": [{"name": "Spitter", "range": 18, "attacks": "D3", "skill": 4, "strength": 5}],
}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def words_at(text):
    """The words of the command that starts this text. Quotes and `\\` continue its line."""
    lines = text.replace("\\\n", " ").split("\n")
    for end in range(1, len(lines)):
        try:
            return shlex.split("\n".join(lines[:end]), comments=True)
        except ValueError:
            continue
    raise AssertionError(f"a quote is never closed: {text}")


def commands(page):
    found = (
        words_at(block[start.end() :])
        for block in blocks(page, "sh")
        for start in PROGRAM.finditer(block)
    )
    return [
        words
        for words in found
        if not any(words[: len(start)] == start for start in LEFT_OUT)
        and not any(word.startswith(LEFT_OUT_FLAG) for word in words)
    ]


def supply_files(folder, page):
    shutil.copytree(ROOT / "examples", folder / "examples")
    scenario = files.read_document(ROOT / "examples" / "scenario.toml")
    for name in ("scenario.toml", "plasma.toml"):
        files.write_document(folder / name, scenario)
    files.write_document(folder / "my-units.toml", {"units": [MY_UNITS]})
    roster = lists.roster("Warhammer 40,000 11th Edition")
    units = roster["forces"][0]["selections"]
    units += units[-1:] * 6
    made = {
        "my-list.txt": ARMY.encode(),
        "mine.txt": ARMY.encode(),
        "theirs.rosz": lists.zipped(**{"theirs.ros": lists.as_ros(roster)}),
        "wh40k-11e.zip": lists.zipped(**invented.bsdata()),
    }
    # A block that starts with a file's name in a comment is that file.
    for block in blocks(page, "toml"):
        if name := re.match(r"# ([\w-]+\.toml)\n", block):
            made[name[1]] = block.encode()
    invented.written(folder, made)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """A store with the default datasheets, and those of the invented lists."""
    store = Store(tmp_path_factory.mktemp("store") / "odds.duckdb")
    store.entries()
    store.save(lists.imported("11e"))
    return store.path


def test_the_commands_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        '```sh\noddsmith data sql "a\n b"  # it\'s SQL\noddsmith roll \\\n d6\noddsmith app\n'
        "oddsmith data update\n"
        "oddsmith data fetch x\noddsmith sweep --scheduler=x\npython run.py test\n```\n"
    )
    assert commands(page) == [["data", "sql", "a\n b"], ["roll", "d6"]]


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands_run(page, filled, tmp_path, monkeypatch, capsys):
    supply_files(tmp_path, page)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ODDSMITH_DB", str(shutil.copy(filled, tmp_path)))
    failed = {}
    for words in commands(page):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(ARMY.encode())))
        status, printed = cli.run(words), capsys.readouterr()
        if status or not printed.out:
            failed[shlex.join(words)] = printed.err
        elif "--json" in words:
            json.loads(printed.out)
    assert failed == {}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readmes_answer_is_the_real_one(filled, monkeypatch, capsys):
    monkeypatch.setenv("ODDSMITH_DB", str(filled))
    assert cli.run(commands(PAGES[0])[0]) == 0
    assert capsys.readouterr().out.startswith(blocks(PAGES[0], "text")[0])
