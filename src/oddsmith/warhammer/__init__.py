"""Warhammer 40,000 attacks."""

from oddsmith.warhammer.effects import Effect
from oddsmith.warhammer.profiles import ModelGroup, OneOf, Unit, Weapon
from oddsmith.warhammer.resolution import attack
from oddsmith.warhammer.results import Result
from oddsmith.warhammer.rulebook import load_ruleset
from oddsmith.warhammer.ruleset import Ruleset
from oddsmith.warhammer.scenario import Matchup, Scenario, Situation
from oddsmith.warhammer.stages import Stage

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
    "load_ruleset",
]
