"""Distributions and dice. Knows no game."""

from oddsmith.dice.distribution import Distribution
from oddsmith.dice.expression import Dice

__all__ = ["Dice", "Distribution"]
