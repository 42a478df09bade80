"""The keys of a game as it stands."""

from typing import Any

from typing_extensions import TypedDict

_Switches = TypedDict("_Switches", {"with": list[str], "without": list[str]})


class Strength(TypedDict):
    name: str
    key: str
    """The name of its entry among the game's `units`."""
    models: int
    models_left: int
    wounds: int | None
    wounds_left: int | None
    """These two are of its damaged model, or else of the next to fall."""


class Pair(TypedDict):
    number: int
    situation: dict[str, Any]


class Piece(_Switches):
    name: str
    number: int
    points: float | None
    models: int | None
    wounds: int | None
    problem: str
    destroyed: bool
    fired: bool
    fought: bool
    situation: dict[str, Any]
    reach: list[int] | None
    targets: list[Pair]
    members: list[Strength]


class Force(_Switches):
    name: str
    faction: str
    edition: str
    points: int
    cp: int | None
    units: list[Piece]
    unresolved: list[str]


class Game(TypedDict):
    name: str
    situation: dict[str, Any]
    army: Force
    enemy: Force
