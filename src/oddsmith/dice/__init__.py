"""Distributions and dice. Knows no game."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from oddsmith.dice.distribution import Distribution
from oddsmith.dice.expression import Dice

if TYPE_CHECKING:
    from oddsmith.dice.notation import roll
    from oddsmith.dice.symbols import Die, Pool, Symbols, opposed

__all__ = ["Dice", "Die", "Distribution", "Pool", "Symbols", "opposed", "roll"]


def __getattr__(name: str) -> Any:
    """Import notation and custom dice when first used: most commands need neither."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'notation' if name == 'roll' else 'symbols'}"), name)
