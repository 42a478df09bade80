"""Warhammer Underworlds attacks."""

from oddsmith.underworlds.matchup import Matchup
from oddsmith.underworlds.odds import Odds, TakeOut, resolve, take_out
from oddsmith.underworlds.rules import ATTACK_DIE, DEFENCE_DIE, EDITIONS, MAGIC_DIE, Edition

__all__ = [
    "ATTACK_DIE",
    "DEFENCE_DIE",
    "EDITIONS",
    "MAGIC_DIE",
    "Edition",
    "Matchup",
    "Odds",
    "TakeOut",
    "resolve",
    "take_out",
]
