"""Arrays of doubles or of exact fractions behind one interface.

Every algorithm is written once against `Arithmetic`. Exact arrays hold `Fraction` and `int`
objects; their products run on integer weights over a common denominator, which is many times
faster than multiplying fractions.
"""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import comb, lcm
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Number: TypeAlias = float | Fraction

_SMALL_TABLE = 128
_PIECE = 4096
_as_fractions = np.frompyfunc(lambda top, bottom: Fraction(top, bottom) if top else 0, 2, 1)


def to_weights(array: Array) -> tuple[Array, int]:
    """Exact numbers as integer weights and their common denominator."""
    items = array.ravel().tolist()
    bottom = lcm(*{item.denominator for item in items})
    weights = np.empty(len(items), dtype=object)
    weights[:] = [item.numerator * (bottom // item.denominator) for item in items]
    return weights.reshape(array.shape), bottom


def from_weights(weights: Array, bottom: int) -> Array:
    """Integer weights over a denominator as an array of fractions."""
    return np.asarray(_as_fractions(weights, bottom), dtype=object)


class Arithmetic:
    """How numbers are held: use `DOUBLES`, `FRACTIONS` or `arithmetic(exact)`."""

    __slots__ = ("dtype", "exact")

    def __init__(self, exact: bool) -> None:
        self.exact = exact
        self.dtype = np.dtype(object if exact else float)

    def ratio(self, top: int, bottom: int = 1) -> Any:
        """One number."""
        return Fraction(top, bottom) if self.exact else top / bottom

    def zeros(self, shape: int | Sequence[int]) -> Array:
        return np.zeros(shape, self.dtype)

    def array(self, values: Any) -> Array:
        """An array from integers, booleans or numbers of this kind."""
        if self.exact and isinstance(values, np.ndarray) and values.dtype == bool:
            values = values.astype(int)
        return np.asarray(values, self.dtype)

    def matmul(self, left: Array, right: Array) -> Array:
        """The matrix product, with NumPy's broadcasting."""
        if not self.exact:
            return left @ right
        (a, under_a), (b, under_b) = to_weights(left), to_weights(right)
        return from_weights(a @ b, under_a * under_b)

    def convolve(self, left: Array, right: Array) -> Array:
        """The probabilities of the sum of two independent counts."""
        if not self.exact:
            return np.convolve(left, right) if len(left) <= _PIECE else _in_pieces(left, right)
        (a, under_a), (b, under_b) = to_weights(left), to_weights(right)
        return from_weights(np.convolve(a, b), under_a * under_b)

    def binomials(self, most: int, top: int, bottom: int) -> Array:
        """`table[n, k]`: the chance of k successes in n tries at `top / bottom`. Read-only."""
        if self.exact or most >= _SMALL_TABLE:
            return self._pascal(most, top, bottom)
        return _small_binomials(top, bottom)[: most + 1, : most + 1]

    def binomial(self, tries: int, chance: Any) -> Array:
        """The chance of each number of successes in so many tries. Read-only."""
        if self.exact:
            miss = 1 - chance
            terms = [comb(tries, k) * chance**k * miss ** (tries - k) for k in range(tries + 1)]
            return self.array(terms)
        if tries >= _SMALL_TABLE:
            half = self.binomial(tries // 2, chance)
            return np.convolve(np.convolve(half, half), self.binomial(tries % 2, chance))
        return _small_binomial(tries, chance)

    def _pascal(self, most: int, top: int, bottom: int) -> Array:
        table = self.zeros((most + 1, most + 1))
        table[0, 0] = 1
        hit, miss = (top, bottom - top) if self.exact else (top / bottom, (bottom - top) / bottom)
        for n in range(most):
            table[n + 1, : n + 1] = table[n, : n + 1] * miss
            table[n + 1, 1 : n + 2] += table[n, : n + 1] * hit
        if self.exact:
            for n in range(most + 1):
                table[n] = from_weights(table[n], bottom**n)
        return table


def _in_pieces(left: Array, right: Array) -> Array:
    """BLAS starts threads for each long dot product, which stalls for seconds on a busy machine."""
    total = np.zeros(len(left) + len(right) - 1)
    for start in range(0, len(left), _PIECE):
        piece = np.convolve(left[start : start + _PIECE], right)
        total[start : start + len(piece)] += piece
    return total


@lru_cache(maxsize=1)
def _choices() -> Array:
    table = np.zeros((_SMALL_TABLE, _SMALL_TABLE))
    table[:, 0] = 1
    for n in range(1, _SMALL_TABLE):
        table[n, 1:] = table[n - 1, 1:] + table[n - 1, :-1]
    return table


@lru_cache(maxsize=1024)
def _small_binomial(tries: int, chance: float) -> Array:
    k = np.arange(tries + 1)
    row: Array = _choices()[tries, : tries + 1] * chance**k * (1 - chance) ** k[::-1]
    row.flags.writeable = False
    return row


@lru_cache(maxsize=64)
def _small_binomials(top: int, bottom: int) -> Array:
    k = np.arange(_SMALL_TABLE)
    misses = ((bottom - top) / bottom) ** k
    table: Array = _choices() * (top / bottom) ** k * misses[np.abs(k[:, None] - k)]
    table.flags.writeable = False
    return table


DOUBLES = Arithmetic(exact=False)
FRACTIONS = Arithmetic(exact=True)


def arithmetic(exact: bool) -> Arithmetic:
    return FRACTIONS if exact else DOUBLES


def plain(number: Any) -> float | str:
    """A number as JSON holds it: a double, or an exact number as text such as `707/1296`."""
    if isinstance(number, float):
        return float(number)
    exact = Fraction(number)
    if exact.denominator == 1:
        return _digits(exact.numerator)
    return f"{_digits(exact.numerator)}/{_digits(exact.denominator)}"


def _digits(number: int) -> str:
    """`str` refuses an integer of more than 4,300 digits."""
    return str(number) if number.bit_length() < 10_000 else str(Decimal(number))
