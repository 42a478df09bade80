"""Advice: what to declare, what to fire, what to buy, and how much it takes."""

from oddsmith.warhammer.decisions.buffs import what_if
from oddsmith.warhammer.decisions.combined import combine
from oddsmith.warhammer.decisions.melee import exchange
from oddsmith.warhammer.decisions.ordering import orders
from oddsmith.warhammer.decisions.planning import plan
from oddsmith.warhammer.decisions.scaling import needed

__all__ = ["combine", "exchange", "needed", "orders", "plan", "what_if"]
