"""Distributions and dice. Knows no game."""

from oddsmith.dice.distribution import Distribution
from oddsmith.dice.expression import Dice
from oddsmith.dice.notation import roll
from oddsmith.dice.symbols import Die, Pool, Symbols, opposed

__all__ = ["Dice", "Die", "Distribution", "Pool", "Symbols", "opposed", "roll"]
