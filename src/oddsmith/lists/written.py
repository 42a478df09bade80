"""A list as its file writes it, before any name is looked up."""

from dataclasses import dataclass, field
from typing import NamedTuple

from oddsmith.datasheets.records import Datasheet
from oddsmith.errors import InputError
from oddsmith.names import name_key

MAX_UNITS = 500
MAX_COUNT = 500


class Line(NamedTuple):
    """A line of the list. A structured file has no line numbers, and gives 0."""

    number: int
    text: str


class Item(NamedTuple):
    """Wargear. `count` is the total for all the models that it is listed under."""

    name: str
    count: int  # type: ignore[assignment]
    line: Line
    priced: bool = False
    """It shows points of its own, as enhancements do."""
    carried: bool = False
    """It is written as belonging to the item before it, as in "Drone with carbine"."""
    heads: bool = False
    """Other items are nested under it, so it may only be their heading."""


@dataclass
class Models:
    """Models that the list names together. Those of a bare `2 with ...` have no name."""

    name: str
    count: int
    line: Line
    wargear: list[Item] = field(default_factory=list)


class Link(NamedTuple):
    """A `Leading NAME[2]` or `Attached to NAME` line."""

    role: str
    """`leader` or `support`, if the line says which of the two units joins the other."""
    name: str
    copy: int | None
    line: Line


@dataclass
class Entry:
    """One unit. Wargear that is under no models belongs to a lone model, or to the whole unit."""

    name: str
    line: Line
    points: int | None = None
    size: int | None = None
    """The number of models, where the unit's own line gives it."""
    models: list[Models] = field(default_factory=list)
    wargear: list[Item] = field(default_factory=list)
    inline: list[Item] = field(default_factory=list)
    """What follows the colon on its own line: each model's wargear, or the unit's."""
    totals: list[Item] = field(default_factory=list)
    """Wargear that is given for all its models together."""
    enhancements: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    """Choices that are no wargear, such as `Allegiance: Fire`."""
    warlord: bool = False
    character: bool = False
    role: str = ""
    """`leader`, `support`, `bodyguard` or just `attached`, if the list says."""
    block: Line | None = None
    """The heading that it shares with the units that it may be attached to."""
    joins: int | None = None
    """The index of the entry that it is attached to, where the file points to one."""
    links: list[Link] = field(default_factory=list)
    unread: list[Line] = field(default_factory=list)
    datasheet: Datasheet | None = None
    """The profiles that a structured file carries."""

    def item_lists(self) -> list[list[Item]]:
        """Every place that holds wargear."""
        return [self.wargear, self.inline, self.totals, *(each.wargear for each in self.models)]


@dataclass
class Roster:
    format: str
    name: str = ""
    edition: str = ""
    """Empty if nothing in the list tells."""
    sure_of_edition: bool = True
    translated: bool = False
    """It is not in English, so its names may not be."""
    factions: list[str] = field(default_factory=list)
    """From the widest to the narrowest."""
    detachments: list[str] = field(default_factory=list)
    points: int | None = None
    """The total that the list states."""
    entries: list[Entry] = field(default_factory=list)
    unread: list[Line] = field(default_factory=list)


def wrong_edition(name: str) -> InputError:
    """The refusal of a list for another edition, or another game."""
    return InputError(
        f"this list is for {name}, whose profiles and rules differ. "
        "Only Warhammer 40,000 10th and 11th edition lists can be read."
    )


def is_rank(option: str) -> bool:
    """Whether a choice such as "Night Hunt Character" makes its unit a Character."""
    return name_key(option).endswith(" character")
