"""Risk battles."""

from oddsmith.risk.battle import Battle, Territory
from oddsmith.risk.odds import Odds, fewest_attackers, flow, resolve, win_table
from oddsmith.risk.rounds import round_odds
from oddsmith.risk.rules import VARIANTS, Rules
from oddsmith.risk.simulation import Simulation, simulate

__all__ = [
    "VARIANTS",
    "Battle",
    "Odds",
    "Rules",
    "Simulation",
    "Territory",
    "fewest_attackers",
    "flow",
    "resolve",
    "round_odds",
    "simulate",
    "win_table",
]
