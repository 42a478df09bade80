"""Answers about a 40k scenario."""

from typing import Generic, NotRequired, TypeVar

from typing_extensions import TypedDict

from oddsmith.api.answers.dice import Distribution, Real

T = TypeVar("T")
Order = str | list[str]
_Weapons = TypedDict("_Weapons", {"name": str, "profile": str})
_Models = TypedDict("_Models", {"name": str, "models": int})

Caveats = TypedDict("Caveats", {"ignored": list[str], "notes": list[str]})
Total = TypedDict("Total", {"mean": Real, "sd": NotRequired[float], "pmf": NotRequired[list[Real]]})
Save = TypedDict("Save", {"group": str, "needs": int | None, "per_attack": Real})
Points = TypedDict("Points", {"destroyed": Real, "spent": Real | None, "per_100": Real | None})
Score = TypedDict(
    "Score", {"goal": Real, "models_slain": Real, "wounds_lost": Real, "p_wipe": Real}
)
Choice = TypedDict("Choice", {"kind": str, "what": str, "taken": bool, "gain": Score})
Option = TypedDict("Option", {"name": str, "side": str, "score": Score, "gain": Score})
Change = TypedDict("Change", {"mean": float, "se": float})
Rolled = TypedDict("Rolled", {"stage": str, "die": int, "rerolled_from": int | None, "result": str})
Left = TypedDict("Left", {"group": str, "models": int, "wounds": int})


class _Rules(TypedDict):
    order: Order
    applied: list[str]
    available: list[str]
    unchecked: list[str]


class Stages(TypedDict, Generic[T]):
    attacks: T
    hits: T
    wounds: T
    unsaved: T


class Losses(TypedDict, Generic[T]):
    wounds_lost: T
    models_slain: T
    p_wipe: Real


class Group(_Models, Losses[T]): ...


class Batch(_Weapons, Stages[Distribution]):
    hit: int | None
    wound: list[int]
    saves: list[Save]
    tactics: list[str]


class Hazard(TypedDict, Generic[T]):
    tests: int
    mortal_wounds: T
    wounds_lost: T | None
    models_slain: T | None


class UnitLosses(Losses[Distribution]):
    groups: list[Group[Distribution]]
    points: Points | None


class Played(Caveats):
    ruleset: str
    goal: str


class Attack(Stages[Total], UnitLosses, Played, _Rules):
    batches: list[Batch]
    hazardous: Hazard[Distribution] | None


class Versus(Attack):
    versus: Attack
    difference: Losses[Real]


class Ranked(TypedDict):
    order: Order
    goal: Real
    mean: Real
    sd: float
    wounds_lost: Real
    p_no_losses: Real
    p_wipe: Real


class OrderAdvice(TypedDict):
    fewest: int
    most: int
    order: list[str]
    pending: dict[str, int]


class Orders(Played):
    orders: list[Ranked]
    best: Ranked
    rule_for: str
    rule: list[OrderAdvice]


class Plan(TypedDict):
    best: Score
    obvious: Score
    gain: Score
    choices: list[Choice]
    result: Attack


class WhatIf(Played):
    base: Score
    options: list[Option]
    no_effect: list[str]


_Switches = TypedDict("_Switches", {"with": list[str], "without": list[str]})


class Usable(Option, _Switches):
    kind: str
    cost: int | None
    affordable: bool | None
    detachments: list[str]
    lender: str
    points: float | None
    does: str
    condition: str
    per_cp: Real | None


class Options(WhatIf):
    usable: list[Usable]
    idle: dict[str, list[str]]
    cp: dict[str, int | None]


class Needed(Caveats):
    chance: float
    unit: str
    needed: int | None
    reason: str
    p_wipe: Real | None
    p_wipe_one_fewer: Real | None
    attacks: Real | None
    scaled: list[str]
    fixed: list[str]
    unit_size: int | None
    most_models: int | None


class After(UnitLosses):
    name: str
    weapons: list[str]


class Combined(Caveats):
    ruleset: str
    after: list[After]


class Reply(UnitLosses):
    batches: list[Batch]


class Exchange(Caveats):
    first: Attack
    reply: Reply


class Sample(Distribution):
    se: float


class SampledLosses(Losses[Sample]):
    p_wipe_se: float


class SampledGroup(_Models, SampledLosses): ...


class SampledBatch(_Weapons, Stages[Sample]):
    tactics: list[str]


class SampledPoints(Points):
    destroyed_se: float


class Rival(SampledLosses):
    order: Order
    change: dict[str, Change]


class Simulation(Stages[Sample], SampledLosses, Played, _Rules):
    trials: int
    seed: int
    groups: list[SampledGroup]
    batches: list[SampledBatch]
    hazardous: Hazard[Sample] | None
    points: SampledPoints | None
    compared: list[Rival]


class Damage(TypedDict):
    group: str
    rolled: int | None
    damage: int
    feel_no_pain: list[int]
    wounds_lost: int
    slain: bool


class Step(TypedDict):
    batch: int
    kind: str
    die: int | None
    rerolled_from: int | None
    group: str | None
    needs: int | None
    result: str
    negated: bool
    rolls: list[Rolled]
    damage: list[Damage]
    left: list[Left]


class BatchTrace(_Weapons, Stages[int]):
    strength: int | None
    rolls: list[Rolled]
    orders: list[list[str]]
    steps: list[Step]


class Trace(Caveats):
    ruleset: str
    order: Order
    seed: int
    trial: int
    dice: list[int] | None
    batches: list[BatchTrace]
    held: list[Step]
    failures: int
    unsaved: int
    wounds_lost: int
    models_slain: int
    left: list[Left]
