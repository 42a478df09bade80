"""Random armies, written in each format and damaged as pasting does, are read back the same."""

import re
import textwrap
from random import Random

import pytest

from oddsmith.datasheets.records import Imported
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.lists import read_army
from tests.lists.lists import model, weapon
from tests.lists.writers import WRITERS, Army, Unit, write

DETACHMENTS = ["Mist Host", "Ebb and Flow", "Drowned Bells of the Long Causeway"]
PLACES = ["Fen", "Bog", "Reed", "Silt", "Mère", "Will-o'-wisp", "Outer Saltmarsh Levee"]
ARMS = ["pike", "sling", "hook and line", "peat gun", "twin-bore mortar", "eel spear", "harpoon"]


def wrapped(text):
    return "\n".join(textwrap.fill(line, 72, break_long_words=False) for line in text.split("\n"))


DAMAGE = {
    "no indentation": lambda text: re.sub(r"(?m)^ +", "", text),
    "dashes": lambda text: re.sub("[•◦]", "-", text),
    "stars": lambda text: text.replace("•", "*").replace("◦", "o"),
    "upper case": str.upper,
    "lower case": str.lower,
    "no blank lines": lambda text: re.sub(r"\n+", "\n", text),
    "wrapped": wrapped,
    "quoted": lambda text: re.sub(r"(?m)^", "> ", text),
}


def invented_sheet(rng, place, character):
    arms = [f"{place} {each}" for each in rng.sample(ARMS, 4)]
    default = [arms[0], *[arms[1]] * rng.randint(1, 2), arms[2]]
    name = f"{place} {rng.choice(['Reeve', 'Reeve on Stilts'] if character else ['Band', 'Barge'])}"
    kinds = [name]
    sizes = [{"models": {name: 1}, "points": rng.randrange(50, 300, 5)}]
    if name.endswith("Band"):
        kinds = [f"{place} Wader", f"{place} Wader Captain"][: rng.randint(1, 2)]
        sizes = [
            {"models": dict(zip(kinds, (n, 1), strict=False)), "points": 15 * n} for n in (4, 9)
        ]
    return {
        "name": name,
        "faction": "Fen Wardens",
        "keywords": ["Character"] * character,
        "models": [model(kind, 1 + i, *default) for i, kind in enumerate(kinds)],
        "sizes": sizes,
        "wargear": [weapon(each, melee=each == arms[0]) for each in arms],
        "options": [{"takes": [arms[3]], "replaces": [arms[2]]}],
    }


def invented_unit(rng, sheet):
    size, [option], groups = rng.choice(sheet["sizes"]), sheet["options"], []
    for each in sheet["models"]:
        count = size["models"][each["name"]]
        changed = rng.randint(0, count)
        for number, swap in ((count - changed, []), (changed, option["takes"])):
            gear = [*each["wargear"][:-1], *(swap or option["replaces"])]
            groups += [(each["name"], number, {g: gear.count(g) for g in gear})] * (number > 0)
    rng.shuffle(groups)
    return Unit(sheet["name"], size["points"], groups, bool(sheet["keywords"]))


def invented(rng):
    sheets = [invented_sheet(rng, place, i < 2) for i, place in enumerate(rng.sample(PLACES, 5))]
    units = [invented_unit(rng, rng.choice(sheets)) for _ in range(rng.randint(1, 5))]
    for unit in units:
        if unit.size > 1:
            unit.leaders = [
                invented_unit(rng, s) for s in rng.sample(sheets[:2], rng.randint(0, 2))
            ]
    units.sort(key=lambda unit: not unit.leaders)
    army = Army("Wet Feet", "Fen Wardens", rng.sample(DETACHMENTS, rng.randint(1, 3)), units)
    for place, unit in enumerate(unit for unit in army.everyone if unit.character):
        unit.warlord, unit.enhancement = not place, rng.choice(["", "Eel Charm"])
    rules = [{"name": name, "kind": "detachment", "detachment": name} for name in DETACHMENTS]
    rules.append({"name": "Eel Charm", "kind": "enhancement"})
    data = {"origin": {"source": "user"}, "datasheets": sheets, "abilities": rules}
    return army, Snapshot([Imported.read(data)])


def as_written(army):
    led = {leader: army.everyone.index(unit) + 1 for unit in army.units for leader in unit.leaders}
    return [
        (u.name, u.points, u.size, dict(u.totals), u.warlord, u.enhancement, led.get(u))
        for u in army.everyone
    ]


def as_read(army):
    keys = ("name", "points", "models", "wargear", "warlord")
    return [
        (*(unit[key] for key in keys), "".join(unit["enhancements"]), unit["attached_to"])
        for unit in army.to_data()["units"]
    ]


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("seeds", [range(5), pytest.param(range(5, 80), marks=pytest.mark.slow)])
def test_an_army_is_read_back(form, seeds):
    for seed in seeds:
        rng = Random(f"{form} {seed}")
        army, catalogue = invented(rng)
        text = write(army, form)
        for damage in DAMAGE.values():
            text = damage(text) if rng.random() < 0.3 else text
        read = read_army(text, catalogue)
        assert as_read(read) == as_written(army), text
        assert (read.unresolved, read.notes) == ([], []), text
        header = read.edition, read.name.title(), read.faction, list(read.detachments)
        assert header == ("11e", army.name, army.faction, army.detachments), text
        assert form == "BattleBase" or not any(unit.notes for unit in read.units), text
