"""The reader alone, measured against the book on the real texts. `pytest -s` prints the figures."""

import os
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from oddsmith.datasheets.abilities.book import read_rule
from oddsmith.datasheets.abilities.reader import Interpreter
from oddsmith.datasheets.records import Ability, Datasheet
from oddsmith.datasheets.sources import drafts
from oddsmith.datasheets.sources.detect import read_source
from tests.abilities.agreement import AGREES, CONTRADICTS, GAP, SWITCHES, Armies, texts, verdict

FOLDER = os.environ.get("ODDSMITH_REAL_DATA", "")


@pytest.mark.slow
@pytest.mark.skipif(not FOLDER, reason="ODDSMITH_REAL_DATA names no folder")
def test_the_reader_alone_agrees_with_the_book(monkeypatch):
    archive = Path(FOLDER, "datacards-11e.tar.xz")
    imported = read_source(archive)[0]
    monkeypatch.setattr(drafts, "Interpreter", partial(Interpreter, use_book=False))
    alone, armies = texts(read_source(archive)[0]), Armies(imported.datasheets)
    counts, combat = Counter(), 0
    for text, (book, faction, owners) in texts(imported).items():
        if book.basis == "book":
            found = verdict(book, alone[text][0], armies, faction, owners)
            combat += bool(book.rules)
            counts[found] += bool(book.rules) or found == CONTRADICTS
    print(f"\nOf {combat} combat abilities, the reader")
    for found, count in counts.most_common():
        print(f"  {found}: {count} ({count / combat:.1%})")
    assert counts[AGREES] >= 0.6 * combat
    assert counts[CONTRADICTS] < 0.01 * combat


def sheet(name, *keywords, **more):
    model = {"name": name, "toughness": 4, "wounds": 2, "save": 3}
    arms = [{"attacks": 1, "skill": 3, "strength": 4, "melee": melee} for melee in (True, False)]
    wargear = [{"name": "hook", "profiles": arms}]
    fields = {"faction": "Fen", "keywords": keywords, "models": [model], "wargear": wargear}
    return Datasheet.read({"name": name} | fields | more)


HIT, LETHAL, GAP_RULE = {"hit_modifier": 1}, {"lethal_hits": True}, {"gap": "something"}


@pytest.mark.parametrize(
    ("book", "reader", "expected"),
    [
        ([LETHAL], [{"keywords": "Lethal Hits"}], AGREES),
        ([HIT], [HIT | {"when": "melee"}, HIT | {"when": "ranged"}], AGREES),
        ([HIT | {"only": "Bog"}], [HIT | {"only": "Infantry"}], AGREES),
        ([HIT | {"condition": "wet"}], [HIT | {"condition": "in rain"}], AGREES),
        ([HIT | {"condition": "wet"}], [HIT | {"option": "Wet"}], SWITCHES),
        ([HIT, LETHAL], [HIT, GAP_RULE], GAP),
        ([HIT], [HIT, GAP_RULE], GAP),
        ([HIT, LETHAL], [HIT], CONTRADICTS),
        ([HIT, LETHAL], [HIT, GAP_RULE | {"side": "defence"}], CONTRADICTS),
        ([HIT | {"when": "closest"}], [HIT, GAP_RULE], CONTRADICTS),
        ([HIT | {"condition": "wet"}], [HIT], CONTRADICTS),
        ([HIT], [HIT | {"condition": "wet"}], CONTRADICTS),
        ([HIT | {"scope": "model"}], [HIT], CONTRADICTS),
        ([HIT | {"scope": "friends"}], [HIT], CONTRADICTS),
        ([HIT | {"needs": "leading"}], [HIT], CONTRADICTS),
        ([HIT | {"option": "A"}, LETHAL | {"option": "B"}], [HIT | LETHAL], CONTRADICTS),
        ([], [HIT | {"condition": "wet"}], CONTRADICTS),
    ],
)
def test_the_measure_compares_meanings(book, reader, expected):
    seer = sheet("Seer", "Bog", "Infantry", leads=["Waders"])
    armies = Armies([seer, sheet("Waders", "Bog", "Infantry"), sheet("Barge", "Vehicle")])
    both = (Ability(name="Knack", rules=tuple(map(read_rule, each))) for each in (book, reader))
    assert verdict(*both, armies, "Fen", {"Seer"}) == expected
