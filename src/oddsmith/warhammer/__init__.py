"""Warhammer 40,000 attacks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from oddsmith.warhammer.resolution import attack
from oddsmith.warhammer.results import Result
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.extra_rolls import Stage
from oddsmith.warhammer.rules.profiles import ModelGroup, OneOf, Unit, Weapon
from oddsmith.warhammer.rules.ruleset import Ruleset
from oddsmith.warhammer.rules.ruleset_files import load_ruleset
from oddsmith.warhammer.rules.scenario import Matchup, Scenario, Situation

if TYPE_CHECKING:
    from oddsmith.warhammer.witness.explanation import explain
    from oddsmith.warhammer.witness.simulation import simulate

# Imported when first used, so that a plain attack does not pay for them.
_LAZY = {"explain": "witness.explanation", "simulate": "witness.simulation"}

__all__ = [
    "Effect",
    "Matchup",
    "ModelGroup",
    "OneOf",
    "Result",
    "Ruleset",
    "Scenario",
    "Situation",
    "Stage",
    "Unit",
    "Weapon",
    "attack",
    "explain",
    "load_ruleset",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
