"""A characteristic that is a number or a sum of dice: `15`, `D6`, `2D6+1`."""

import re
from functools import lru_cache
from typing import NamedTuple

from oddsmith import reading
from oddsmith.dice.distribution import Distribution
from oddsmith.errors import InputError, LimitError, shown

MAX_TOTAL = 10_000
MAX_DICE = 100
_TERM = re.compile(r"([+-]?)(?:(\d{0,9})d(\d{1,9})|(\d{1,9})(?:[.,]0{1,2})?)(?=[+-]|$)", re.ASCII)


class Dice(NamedTuple):
    """Some dice, by their numbers of sides, and a number added to their sum.

    >>> Dice.parse("2d6 + 1")
    Dice.parse('2D6+1')
    >>> Dice.parse("D3").distribution(exact=True).mean
    Fraction(2, 1)
    """

    sides: tuple[int, ...] = ()
    bonus: int = 0

    @classmethod
    def parse(cls, value: object) -> "Dice":
        """Read a number or an expression, as people type them."""
        if isinstance(value, Dice):
            return value
        if isinstance(value, str):
            return _parse(value)
        return cls((), reading.whole(value, -MAX_TOTAL, MAX_TOTAL))

    @property
    def min(self) -> int:
        """The lowest total."""
        return len(self.sides) + self.bonus

    @property
    def max(self) -> int:
        """The highest total."""
        return sum(self.sides) + self.bonus

    @property
    def mean(self) -> float:
        """The average total."""
        return (self.min + self.max) / 2

    def plus(self, other: "Dice") -> "Dice":
        """Both rolls together."""
        return Dice(tuple(sorted(self.sides + other.sides, reverse=True)), self.bonus + other.bonus)

    def distribution(self, *, exact: bool = False) -> Distribution:
        """The distribution of the total."""
        return _distribution(self, exact)

    def to_data(self) -> int | str:
        """As a file holds it: a number, or text."""
        return str(self) if self.sides else self.bonus

    def __bool__(self) -> bool:
        return bool(self.sides or self.bonus)

    def __str__(self) -> str:
        if not self.sides:
            return str(self.bonus)
        counts = {sides: self.sides.count(sides) for sides in self.sides}
        dice = "+".join(f"{count if count > 1 else ''}D{sides}" for sides, count in counts.items())
        return f"{dice}{self.bonus:+}" if self.bonus else dice

    def __repr__(self) -> str:
        return f"Dice.parse({str(self)!r})"


@lru_cache(maxsize=1024)
def _parse(text: str) -> Dice:
    compact = re.sub(r"(?<!\d) | (?!\d)", "", reading.in_digits(text).lower())
    total, position = Dice(), 0
    while position < len(compact) or not position:
        term = _TERM.match(compact, position)
        if not term or (term[3] and (term[1] == "-" or not int(term[3]))):
            raise InputError(f"{shown(text)} is not a number or dice such as 3, D6 or 2D6+1.")
        count = int(term[2] or 1) if term[3] else 0
        if len(total.sides) + count > MAX_DICE:
            raise LimitError(f"{shown(text)} rolls more than {MAX_DICE} dice.")
        total = total.plus(Dice((int(term[3] or 0),) * count, int(term[1] + (term[4] or "0"))))
        position = term.end()
    if max(sum(total.sides), total.max, -total.min) > MAX_TOTAL:
        raise LimitError(f"{shown(text)} can total more than {MAX_TOTAL:,}.")
    return total


@lru_cache(maxsize=256)
def _distribution(dice: Dice, exact: bool) -> Distribution:
    total = Distribution.constant(dice.bonus, exact=exact)
    for sides in set(dice.sides):
        total += Distribution.die(sides, exact=exact).repeat(dice.sides.count(sides))
    return total
