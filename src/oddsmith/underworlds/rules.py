"""The dice and the editions, as data."""

from collections.abc import Mapping
from typing import Annotated

from oddsmith.dice.symbols import Die
from oddsmith.errors import InputError, shown
from oddsmith.names import name_key
from oddsmith.values import Switch, Value, read_by, text, whole

ATTACK_DIE = Die("crit", "hammer", "hammer", "sword", "single", "double")
DEFENCE_DIE = Die("crit", "shield", "shield", "dodge", "single", "double")
MAGIC_DIE = Die("crit", "focus", "focus", "channel", "channel", "channel")
SUPPORT_FACES = ("single", "double")
STOPPED_BY = {"cleave": ("shield",), "ensnare": ("dodge",), "brutal": SUPPORT_FACES}

# What a player may write, and the faces that it counts.
ATTACK_SYMBOLS = {
    "hammers": ("hammer",),
    "swords": ("sword",),
    "both": ("hammer", "sword"),
    "focus": ("focus",),
    "channel": ("channel",),
}
DEFENCE_SYMBOLS = {"shield": ("shield",), "dodge": ("dodge",), "both": ("shield", "dodge")}
OTHER_NAMES = {"smash": "hammer", "fury": "sword", "block": "shield", "critical": "crit"}


class Edition(Value):
    """What differs between editions. The defaults are the first."""

    name: Annotated[str, read_by(text)] = "first edition"
    crits_first: Switch = True
    """More crits wins outright, before successes are compared."""
    net_support: Switch = True
    """Only the side with more supporters benefits, by the difference."""
    blank_draws: Switch = False
    """No successes on either side is a draw, not a fail."""
    stand_fast: Switch = False
    """A hit with fewer crits than the save deals 1 less damage; one with more may overrun."""
    stand_fast_floor: Annotated[int, whole(0, 1)] = 1
    """The least damage to which standing fast reduces a hit."""
    one_ability: Switch = False
    """An attack uses at most one weapon ability."""
    trapped: Switch = True
    innate: Switch = True
    magic: Switch = True
    brutal: Switch = False
    cover: Switch = False


EDITIONS = {
    1: Edition(),
    2: Edition(
        name="second edition",
        crits_first=False,
        net_support=False,
        stand_fast=True,
        one_ability=True,
        trapped=False,
        innate=False,
        magic=False,
        brutal=True,
        cover=True,
    ),
}
_SPELLINGS = {
    spelling: number
    for number, edition in EDITIONS.items()
    for spelling in (str(number), f"{number}e", edition.name, edition.name.split()[0])
} | {"1st": 1, "2nd": 2}


def read_edition(value: object) -> Edition:
    """An edition from its number, or from a table of changes to the one that it `extends`."""
    if isinstance(value, Edition):
        return value
    if isinstance(value, Mapping):
        changes = dict(value)
        parent = changes.pop("extends", 1)
        if not isinstance(parent, Mapping):
            base = read_edition(parent)
            return Edition.read(dict(base) | {"name": f"{base.name}, changed"} | changes)
    elif (key := name_key(str(value))) in _SPELLINGS and "-" not in str(value):
        return EDITIONS[_SPELLINGS[key]]
    raise InputError(f"{shown(value)} is not an edition. Choose 1 or 2.")
