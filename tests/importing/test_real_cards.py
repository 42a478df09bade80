"""Game Datacards' real archives, when ODDSMITH_REAL_DATA names their folder."""

import json
import os
import re
import tarfile
from pathlib import Path

import pytest

from oddsmith.datasheets.changes import changes
from oddsmith.datasheets.records import OUTDATED
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.sources.detect import read_source

FOLDER = os.environ.get("ODDSMITH_REAL_DATA", "")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not FOLDER, reason="ODDSMITH_REAL_DATA names no folder"),
]


def imported(name):
    return read_source(Path(FOLDER, f"datacards-{name}.tar.xz"))[0]


def cards(name):
    """Each faction's raw datasheets, read apart from the importer."""
    with tarfile.open(Path(FOLDER, f"datacards-{name}.tar.xz")) as archive:
        for member in archive:
            if re.search(r"gdc/\w+\.json$", member.name):
                data = json.load(archive.extractfile(member), object_hook=lambda o: o.get("en", o))
                yield from data.get("datasheets", ())


def digits(text):
    return re.sub(r"[^\dD+]", "", str(text).upper()).rstrip("+") or "0"


def printed(card):
    weapons = card.get("rangedWeapons", []) + card.get("meleeWeapons", [])
    bracket = re.search(
        r"(\d+) wounds remaining.*1 from the Hit", str(card["abilities"].get("damaged"))
    )
    stats = ("range", "attacks", "skill", "strength", "ap", "damage")
    return (
        {tuple(int(line[stat].strip("+")) for stat in ("t", "w", "sv")) for line in card["stats"]},
        {
            (*(digits(p[stat]) for stat in stats), frozenset(map(str.lower, p["keywords"])))
            for weapon in weapons
            for p in weapon["profiles"]
        },
        prices(card),
        int(bracket[1]) if bracket else 0,
    )


def prices(card):
    usual = [p for p in card["points"] if not p["keyword"] and not p["detachment"]]
    return {(int(price["models"]), int(price["cost"])) for price in usual}


def held(sheet, priced):
    """The same of a datasheet, which may add a smallest size that has no price of its own."""
    return (
        {(model.toughness, model.wounds, model.save) for model in sheet.models},
        {
            (
                *map(
                    digits, (int(p.range or 0), p.attacks, p.skill or 0, p.strength, p.ap, p.damage)
                ),
                frozenset(re.sub(r"(?<=conversion) \d+", "", word.lower()) for word in p.keywords),
            )
            for item in sheet.wargear
            for p in item.profiles
            if not (item.name.endswith("Drone") and "T’au" in sheet.faction)  # printed elsewhere
        },
        {(size.total, size.points) for size in sheet.sizes if size.total in priced},
        max(model.damaged_at or 0 for model in sheet.models),
    )


def test_datasheets_have_their_printed_numbers_or_say_why_not():
    sheets, raw = imported("11e").datasheets, list(cards("11e"))
    assert len(sheets) == len(raw) == 1009
    wrong = []
    for card in raw:
        [sheet] = [
            s
            for s in sheets
            if (s.name, list(s.faction_keywords)) == (card["name"].strip(), card["factions"])
        ]
        if held(sheet, dict(prices(card))) != printed(card):
            wrong.append(sheet)
    print(f"\n{1009 - len(wrong)} of 1009 as printed; the rest: {[s.name for s in wrong]}")
    assert len(wrong) <= 0.02 * 1009
    assert not [s.name for s in wrong if not {*s.guesses, *s.incomplete} - {OUTDATED}]


def test_an_update_reports_the_prices_that_changed():
    old, new = ({c["id"]: c for c in cards(name)} for name in ("11e-launch", "11e"))
    expected = {card["name"] for key, card in old.items() if prices(card) != prices(new[key])}
    found = changes(Snapshot([imported("11e-launch")]), imported("11e"))
    assert {c.owner for c in found if c.about.startswith("unit of")} == expected != set()
