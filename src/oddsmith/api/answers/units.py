"""Answers about datasheets, army lists and the store."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from oddsmith.api import requests
from oddsmith.api.answers.attacks import Caveats, Played
from oddsmith.api.answers.dice import Real

Place = TypedDict("Place", {"faction": str, "edition": str, "source": str})
_Faction = TypedDict("_Faction", {"faction": str, "edition": str})
_Priced = TypedDict("_Priced", {"name": str, "points": float | None})
_Terms = TypedDict("_Terms", {"settings": requests.Scenario, "notes": list[str]})
Size = TypedDict("Size", {"models": int, "points": float | None})
Origin = TypedDict("Origin", {"source": str, "edition": str, "version": str, "credit": str})
Compared = TypedDict("Compared", {"edition": str, "sources": list[str]})
Squad = TypedDict("Squad", {"name": str, "count": int, "wargear": dict[str, int]})
_For = TypedDict("_For", {"for": str | None})
GridPoint = TypedDict("GridPoint", {"situation": str, "buffs": str, "copies": int})
Swept = TypedDict("Swept", {"store": str})
Exported = TypedDict("Exported", {"file": str, "units": int, "corrections": int, "abilities": int})


class Datasheet(_Priced, Place, Caveats):
    target: requests.Unit
    weapons: list[requests.Weapon]
    shooting: list[requests.Weapon]
    fighting: list[requests.Weapon]
    other_weapons: list[requests.Weapon]
    sizes: list[Size]
    leads: list[str]
    applied: list[str]
    available: list[str]
    detachments: list[str]
    unchecked: list[str]
    incomplete: list[str]


class Entry(Place):
    key: str
    name: str
    legends: bool
    outdated: bool


Datasheets = TypedDict("Datasheets", {"units": list[Entry], "sources": list[Origin]})


class Covered(Place):
    modelled: int
    partly_modelled: int
    not_modelled: int
    from_book: int
    unchecked: int


class Coverage(TypedDict):
    factions: list[Covered]
    outdated: list[str]


class Agreement(Compared):
    units: int
    models: dict[str, int]
    points: dict[str, int]
    weapons: dict[str, int]


class Difference(Compared):
    unit: str
    faction: str
    about: str
    values: list[str]


class Disagreements(TypedDict):
    agreement: list[Agreement]
    differences: list[Difference]


class ArmyUnit(_Priced):
    number: int
    models: int
    wargear: dict[str, int]
    groups: list[Squad]
    enhancements: list[str]
    options: list[str]
    warlord: bool
    role: str | None
    attached_to: int | None
    leaders: list[int]
    datasheet: Place | None
    incomplete: list[str]
    notes: list[str]


class Unresolved(TypedDict):
    kind: str
    name: str
    text: str
    nearest: str | None
    line: int | None
    unit: int | None


class Army(_Priced, _Faction):
    format: str
    detachments: list[str]
    models: int
    units: list[ArmyUnit]
    unresolved: list[Unresolved]
    notes: list[str]


class Outline(_Priced):
    models: int | None
    wounds: int | None
    problem: str


class Means(TypedDict):
    p_wipe: Real | None
    models_slain: Real | None
    share: Real | None
    points_destroyed: Real | None
    per_100: Real | None


class Outcome(Means):
    wounds_lost: Real | None
    weapons: list[str]
    notes: list[str]


class Cell(Outcome):
    ignored: list[str]
    unchecked: list[str]
    problem: str
    matchup: requests.Matchup | None


class Grid(TypedDict):
    attackers: str
    targets: str
    melee: bool
    cells: list[list[Cell | None]]


class Fighter(Outline):
    number: int | None
    ignored: dict[str, list[str]]
    switched_on: list[str]
    available: list[str]


class Side(_Priced, _Faction):
    panel: bool
    units: list[Fighter]
    unresolved: list[str]


class BestAnswer(Means):
    row: int
    name: str
    melee: bool


class Answer(TypedDict):
    column: int
    name: str
    best: BestAnswer | None
    unknown: int
    good: bool


class Matrix(_Terms):
    army: Side
    enemy: Side
    grids: list[Grid]
    answers: dict[str, list[Answer]]
    unanswered: dict[str, list[Answer]]
    good: int
    in_game: bool


class Target(Outline):
    ignored: list[str]


class _Rated(TypedDict):
    name: str
    melee: bool
    damage: Real
    rating: Real
    cells: list[Outcome]
    ignored: list[str]


class Rated(_Rated):
    rank: int


class _Armed(TypedDict):
    faction: str
    option: str
    uncapped: bool
    points: float | None


class RatedUnit(Rated, _Armed):
    pass


class ArmedModels(TypedDict):
    model: str
    count: int
    wargear: dict[str, int]


class _Carrying(TypedDict):
    unit: str
    wargear: dict[str, int]
    squads: list[list[ArmedModels]]


class Loadout(_Rated, _Armed, _Carrying):
    rank: int | None


class TradeOff(_Carrying):
    melee: bool
    target: str
    option: str
    points: float | None
    rating: Real
    all_round: Real
    gives_up: Real


class Search(TypedDict):
    melee: bool
    combinations: int
    tried: int
    proven: bool


class RatedWeapon(Rated):
    profile: requests.Weapon
    carried_by: list[str]


class Best(_For, _Terms):
    against: str
    edition: str
    by: str
    damage_in: str
    targets: list[Target]
    units: NotRequired[list[RatedUnit]]
    options: NotRequired[list[RatedUnit]]
    weapons: NotRequired[list[RatedWeapon]]
    loadouts: NotRequired[list[Loadout]]
    trade_offs: NotRequired[list[TradeOff]]
    searches: NotRequired[list[Search]]
    legality: NotRequired[list[str]]
    compared: dict[str, int]
    left_out: list[str]


class Sweep(Swept, Played):
    rows: int
    computed: int
    cached: int
    distinct: int
    weapons: int
    targets: int
    workers: int
    grid: list[GridPoint]
    edition: str
    order: str
    engine: str
    export: str | None
    skipped: list[str]


class Rows(TypedDict):
    columns: NotRequired[list[str]]
    rows: NotRequired[list[dict[str, Any]]]
    file: NotRequired[str]
    written: NotRequired[int]


class Report(Origin):
    units: int
    corrections: int
    abilities: dict[str, int]
    incomplete: list[str]
    read: list[str]
    guessed: list[str]
    skipped: list[str]


class Imported(TypedDict):
    added: int
    changed: int
    removed: int
    unchanged: int
    sources: list[Report]


class Fetched(Imported):
    notes: list[str]


class Change(TypedDict):
    kind: str
    faction: str
    owner: str
    about: str
    before: str
    after: str


class Updated(Fetched):
    previous: str | None
    changes: dict[str, list[Change]]
