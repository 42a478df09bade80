"""The plan for a whole phase."""

from typing import NotRequired

from typing_extensions import TypedDict

from oddsmith.api import requests
from oddsmith.api.answers.attacks import Caveats, Hazard
from oddsmith.api.answers.dice import Distribution

Aim = TypedDict("Aim", {"name": str, "count": int, "target": str, "bearer": str})


class Step(TypedDict):
    attacker: str
    stratagem: str | None
    cost: int
    weapons: list[Aim]
    value: float
    hazardous: Hazard[Distribution] | None


class Fate(TypedDict):
    name: str
    worth: float
    models: int
    wounds: int
    value: float
    p_wipe: float
    models_slain: Distribution
    wounds_lost: Distribution
    kill: float | None


class Next(Step):
    targets: list[Fate]
    why: str


class FixedPlan(TypedDict):
    value: float
    cost: int
    steps: list[Step]
    targets: list[Fate]


class Turn(Caveats):
    ruleset: str
    goal: str
    next: Next | None
    plan: FixedPlan
    obvious: FixedPlan
    gain: float
    best: float | None
    bound: float
    fired: list[str]
    idle: list[str]
    assumed: list[str]
    unchecked: list[str]
    game: NotRequired[requests.Game]
