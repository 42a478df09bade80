"""What docs/python.md calls public is what the packages export, and all that the manual imports."""

import re
from importlib import import_module
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
ROWS = [
    (first.strip("`"), re.findall(r"`(\w+)`", rest))
    for first, rest in re.findall(
        r"(?m)^\| (.+?) \| (.+) \|$", (DOCS / "python.md").read_text(encoding="utf-8")
    )
]
PUBLIC = {first: names for first, names in ROWS if first.startswith("oddsmith.")}
PUBLIC["oddsmith.api"] = [name for first, names in ROWS if first[0] == "[" for name in names]
MEMBERS = {first: names for first, names in ROWS if re.fullmatch(r"[a-z.]+\.[A-Z]\w+", first)}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_module_exports_what_is_listed(name):
    module = import_module(name)
    assert [each for each in PUBLIC[name] if not hasattr(module, each)] == []
    if hasattr(module, "__all__"):
        assert sorted(PUBLIC[name]) == sorted(module.__all__)


@pytest.mark.parametrize("path", MEMBERS)
def test_a_class_has_the_members_listed(path):
    module, _, name = path.rpartition(".")
    kind = getattr(import_module(f"oddsmith.{module}"), name)
    assert [each for each in MEMBERS[path] if not hasattr(kind, each)] == []


def test_the_manual_imports_only_public_names():
    manual = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    imported = {
        (module, name)
        for module, names in re.findall(r"from (oddsmith\.[\w.]+) import (.+)", manual)
        for name in names.split(", ")
    }
    assert ("oddsmith.dice", "roll") in imported
    assert {(m, name) for m, name in imported if name not in PUBLIC.get(m, ())} == set()
