"""Answers about dice, Risk and Underworlds."""

from typing import TYPE_CHECKING, Any, Generic, NotRequired, TypeVar

from typing_extensions import TypedDict

# A chance or a mean is a float, or, when `exact` is asked for, a text such as "7/9".
if TYPE_CHECKING:
    Real = float | Any
else:
    Real = float | str
T = TypeVar("T")

PoolOutcome = TypedDict("PoolOutcome", {"symbols": dict[str, int], "p": Real})
DiceAdvice = TypedDict("DiceAdvice", {"roll": list[int], "dice": int})
Estimate = TypedDict("Estimate", {"value": float, "se": float})
Link = TypedDict("Link", {"source": int, "target": int, "p": Real})
Clash = TypedDict("Clash", {"attackers_lost": int, "defenders_lost": int, "p": Real})
Round = TypedDict("Round", {"attack_dice": int, "defence_dice": int, "outcomes": list[Clash]})
State = TypedDict("State", {"attackers": int, "defenders": int, "p": Real, "ending": str | None})
Terms = TypedDict("Terms", {"variants": list[str], "rules": dict[str, Any], "notes": list[str]})
Blow = TypedDict("Blow", {"attack": str, "damage": int, "p_out": Real})


class Distribution(TypedDict):
    mean: Real
    sd: float
    pmf: list[Real]
    min: NotRequired[int]


class Roll(Distribution):
    expression: str
    reading: list[str]
    instead: NotRequired[str]
    at_least: list[Real]
    at_most: list[Real]
    p_true: NotRequired[Real]
    p_less: NotRequired[Real]
    p_equal: NotRequired[Real]
    p_greater: NotRequired[Real]
    margin: NotRequired[Distribution]


class Pool(TypedDict):
    outcomes: list[PoolOutcome]
    symbols: dict[str, Distribution]
    reading: list[str]
    notes: list[str]
    p_win: NotRequired[Real]
    p_draw: NotRequired[Real]
    p_lose: NotRequired[Real]


Survivors = TypedDict("Survivors", {"attackers_left": Distribution, "defenders_left": Distribution})
TakeOut = TypedDict("TakeOut", {"wounds": int, "attacks": list[Blow], "damage": Distribution})


class Territory(TypedDict):
    defenders: int
    variants: list[str]
    p_reach: Real
    p_take: Real


class RiskSimulation(TypedDict):
    trials: int
    seed: int
    p_win: Estimate
    p_win_interval: list[float]
    attackers_left: Estimate
    defenders_left: Estimate


class Risk(Survivors, Terms):
    p_win: Real
    after_win: Survivors | None
    after_loss: Survivors | None
    armies: int
    attackers: int
    stop_at: int
    balanced_blitz: bool
    territories: list[Territory]
    advice: list[DiceAdvice]
    counting: str
    simulation: NotRequired[RiskSimulation]


class RiskNeeded(Risk):
    chance: float


class RiskFlow(Risk):
    states: list[State]
    links: list[Link]


class RiskTable(Terms):
    armies: list[int]
    defenders: list[int]
    balanced_blitz: bool
    p_win: list[list[Real]]
    counting: str


class RiskRounds(Terms):
    rounds: list[Round]


class Results(TypedDict, Generic[T]):
    edition: str
    p_hit: T
    p_draw: T
    p_fail: T
    p_critical: T
    notes: list[str]


class Underworlds(Results[Real]):
    attack: str
    defence: str
    p_overrun: NotRequired[Real]
    p_stand_fast: NotRequired[Real]
    p_backlash: NotRequired[Real]
    p_take_out: NotRequired[Real]
    damage: Distribution
    take_out: NotRequired[TakeOut]


class UnderworldsTable(Results[list[list[Real]]]):
    attacks: list[str]
    defences: list[str]
