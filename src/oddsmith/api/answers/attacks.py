"""Answers about a 40k scenario."""

from typing import Generic, NotRequired, TypeVar

from typing_extensions import TypedDict

from oddsmith.api.answers.dice import Distribution, Real

T = TypeVar("T")


class Caveats(TypedDict):
    ignored: list[str]
    notes: list[str]


class Total(TypedDict):
    mean: Real
    sd: NotRequired[float]
    pmf: NotRequired[list[Real]]


class Stages(TypedDict, Generic[T]):
    attacks: T
    hits: T
    wounds: T
    unsaved: T


class Losses(TypedDict, Generic[T]):
    wounds_lost: T
    models_slain: T
    p_wipe: Real


class Group(Losses[T]):
    name: str
    models: int


class Save(TypedDict):
    group: str
    needs: int | None
    per_attack: Real


class Batch(Stages[Distribution]):
    name: str
    profile: str
    hit: int | None
    wound: list[int]
    saves: list[Save]
    tactics: list[str]


class Hazard(TypedDict, Generic[T]):
    tests: int
    mortal_wounds: T
    wounds_lost: T | None
    models_slain: T | None


class Points(TypedDict):
    destroyed: Real
    spent: Real | None
    per_100: Real | None


class UnitLosses(Losses[Distribution]):
    groups: list[Group[Distribution]]
    points: Points | None


class Played(Caveats):
    ruleset: str
    goal: str


class Attack(Stages[Total], UnitLosses, Played):
    order: str | list[str]
    batches: list[Batch]
    hazardous: Hazard[Distribution] | None
    applied: list[str]
    available: list[str]
    unchecked: list[str]


class Versus(Attack):
    versus: Attack
    difference: Losses[Real]


class Ranked(TypedDict):
    order: str | list[str]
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


class Score(Losses[Real]):
    goal: Real


class Choice(TypedDict):
    kind: str
    what: str
    taken: bool
    gain: Score


class Plan(TypedDict):
    best: Score
    obvious: Score
    gain: Score
    choices: list[Choice]
    result: Attack


class Option(TypedDict):
    name: str
    side: str
    score: Score
    gain: Score


class WhatIf(Played):
    base: Score
    options: list[Option]
    no_effect: list[str]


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


class SampledGroup(SampledLosses):
    name: str
    models: int


class SampledBatch(Stages[Sample]):
    name: str
    profile: str
    tactics: list[str]


class SampledPoints(Points):
    destroyed_se: float


class Change(TypedDict):
    mean: float
    se: float


class Rival(SampledLosses):
    order: str | list[str]
    change: dict[str, Change]


class Simulation(Stages[Sample], SampledLosses, Played):
    trials: int
    seed: int
    order: str | list[str]
    groups: list[SampledGroup]
    batches: list[SampledBatch]
    hazardous: Hazard[Sample] | None
    points: SampledPoints | None
    compared: list[Rival]
    applied: list[str]
    available: list[str]
    unchecked: list[str]


class Rolled(TypedDict):
    stage: str
    die: int
    rerolled_from: int | None
    result: str


class Damage(TypedDict):
    group: str
    rolled: int | None
    damage: int
    feel_no_pain: list[int]
    wounds_lost: int
    slain: bool


class Left(TypedDict):
    group: str
    models: int
    wounds: int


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


class BatchTrace(Stages[int]):
    name: str
    profile: str
    strength: int | None
    rolls: list[Rolled]
    orders: list[list[str]]
    steps: list[Step]


class Trace(Caveats):
    ruleset: str
    order: str | list[str]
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
