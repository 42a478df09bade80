"""The probabilities of a whole number."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from math import sqrt
from operator import mul
from typing import Any

import numpy as np

from oddsmith.dice.arithmetic import Arithmetic, Array, Number, arithmetic, plain, to_weights
from oddsmith.errors import InputError, LimitError

MAX_OUTCOMES = 200_000


class Distribution:
    """An immutable distribution over whole numbers, in doubles or in exact fractions.

    >>> two = Distribution.die(6, exact=True).repeat(2)
    >>> two.mean, two.at_least(10), two.quantile(0.5)
    (Fraction(7, 1), Fraction(1, 6), 7)

    A result is exact only when everything that went into it was.
    """

    __slots__ = ("_chances", "_lowest", "_moments")
    _moments: tuple[Number, float] | None
    _chances: Array
    _lowest: int

    def __init__(self, chances: Mapping[int, Any], *, exact: bool | None = None) -> None:
        """From each outcome's probability or weight. Integers and fractions stay exact."""
        if not chances or not all(0 <= w < float("inf") for w in chances.values()):
            raise InputError("a distribution needs outcomes, each with a weight of 0 or more.")
        if not any(chances.values()):
            raise InputError("a distribution needs a weight above 0.")
        if any(outcome != int(outcome) for outcome in chances):
            raise InputError("a distribution's outcomes are whole numbers.")
        if exact is None:
            exact = not any(isinstance(weight, float) for weight in chances.values())
        weights = {int(outcome): Fraction(w) for outcome, w in chances.items() if w}
        lowest, total = min(weights), sum(weights.values())
        array = arithmetic(exact).zeros(_checked(max(weights) - lowest + 1))
        for outcome, weight in weights.items():
            array[outcome - lowest] = weight / total
        self._hold(array, lowest)

    def _hold(self, chances: Array, lowest: int) -> None:
        if not (chances[0] and chances[-1]):
            possible = chances.nonzero()[0]
            chances, lowest = chances[possible[0] : possible[-1] + 1], lowest + int(possible[0])
        chances.setflags(write=False)
        self._chances, self._lowest, self._moments = chances, lowest, None

    @classmethod
    def from_array(cls, chances: Array, lowest: int = 0) -> "Distribution":
        """From probabilities that sum to 1, the first being that of `lowest`.

        An array of objects is exact. Doubles are held within 0 and 1 against rounding.
        """
        made = cls.__new__(cls)
        exact = chances.dtype.hasobject
        made._hold(chances.copy() if exact else np.minimum(np.maximum(chances, 0.0), 1.0), lowest)
        return made

    @classmethod
    def constant(cls, value: int, *, exact: bool = False) -> "Distribution":
        """A number that is certain."""
        return cls.from_array(np.ones(1, object if exact else float), value)

    @classmethod
    def die(cls, sides: int, *, exact: bool = False) -> "Distribution":
        """A fair die numbered from 1."""
        if sides < 1:
            raise InputError(f"a die needs at least one side, not {sides}.")
        numbers = arithmetic(exact)
        return cls.from_array(numbers.array([numbers.ratio(1, sides)] * _checked(sides)), 1)

    @classmethod
    def mix(cls, parts: Iterable[tuple[Any, "Distribution"]]) -> "Distribution":
        """One of several distributions, each picked in proportion to its weight."""
        weighted = list(parts)
        total = sum(weight for weight, _ in weighted)
        if not total > 0 or any(weight < 0 for weight, _ in weighted):
            raise InputError("a mix needs weights of 0 or more, and one above 0.")
        numbers = arithmetic(not isinstance(total, float) and all(d.exact for _, d in weighted))
        lowest = min(part.min for _, part in weighted)
        mixed = numbers.zeros(_checked(max(part.max for _, part in weighted) - lowest + 1))
        for weight, part in weighted:
            share = Fraction(weight) / total if numbers.exact else float(weight / total)
            mixed[part.min - lowest : part.max - lowest + 1] += share * part._in(numbers)
        return cls.from_array(mixed, lowest)

    @property
    def exact(self) -> bool:
        """Whether probabilities are fractions."""
        return self._chances.dtype.hasobject

    @property
    def min(self) -> int:
        """The lowest possible outcome."""
        return self._lowest

    @property
    def max(self) -> int:
        """The highest possible outcome."""
        return self._lowest + len(self._chances) - 1

    @property
    def mean(self) -> Number:
        """The expected value."""
        return self._mean_and_sd()[0]

    @property
    def sd(self) -> float:
        """The standard deviation, always a double."""
        return self._mean_and_sd()[1]

    @property
    def pmf(self) -> tuple[Number, ...]:
        """P(0), P(1), ... up to `max`. If `min` is negative, the list starts there instead."""
        return tuple(map(self._number, self.to_array()))

    def to_array(self) -> Array:
        """`pmf` as a NumPy array."""
        if self._lowest <= 0:
            return self._chances
        zeros = np.zeros(_checked(self._lowest), self._chances.dtype)
        return np.concatenate([zeros, self._chances])

    def items(self) -> Iterator[tuple[int, Number]]:
        """Each possible outcome with its probability, lowest first."""
        for outcome, chance in enumerate(self._chances.tolist(), self._lowest):
            if chance:
                yield outcome, self._number(chance)

    def exactly(self, outcome: int) -> Number:
        """The chance of this outcome."""
        place = outcome - self._lowest
        return self._number(self._chances[place] if 0 <= place < len(self._chances) else 0)

    def at_most(self, outcome: int) -> Number:
        """The chance of this outcome or a lower one."""
        return self._between(self.min, outcome)

    def at_least(self, outcome: int) -> Number:
        """The chance of this outcome or a higher one."""
        return self._between(outcome, self.max)

    def quantile(self, share: Number) -> int:
        """The lowest outcome that `at_most` gives at least this chance."""
        if not 0 <= share <= 1:
            raise InputError(f"a quantile lies between 0 and 1, not at {share}.")
        if share == 1:
            return self.max
        wanted = Fraction(str(share)) if self.exact else float(share) * (1 - 1e-12)
        return min(self.max, self._lowest + int((np.cumsum(self._chances) < wanted).sum()))

    def repeat(self, times: "int | Distribution") -> "Distribution":
        """The sum of so many independent copies. The number of copies may itself be random."""
        if isinstance(times, Distribution):
            _checked(times.max * (self.max - self.min))
            total, parts = self.repeat(times.min), []
            for count in range(times.min, times.max + 1):
                parts.append((times.exactly(count), total))
                total += self
            return Distribution.mix(parts)
        if times < 0:
            raise InputError(f"cannot repeat a roll {times} times.")
        _checked(times * (self.max - self.min))
        if len(self._chances) == 2:
            row = arithmetic(self.exact).binomial(times, self._chances[1])
            return Distribution.from_array(row, times * self._lowest)
        total, doubled = Distribution.constant(0, exact=self.exact), self
        while times:
            if times % 2:
                total += doubled
            if times := times // 2:
                doubled += doubled
        return total

    def map(self, function: "Callable[[int], int | Distribution]") -> "Distribution":
        """Replace each outcome with a number, or with a further roll."""
        results = [(chance, function(outcome)) for outcome, chance in self.items()]
        return Distribution.mix((chance, self._lift(result)) for chance, result in results)

    def plot(self, title: str = "") -> Any:
        """A Plotly bar chart, which a notebook displays and `.show()` opens in a browser."""
        from plotly.graph_objects import Bar, Figure

        outcomes, chances = zip(*self.items(), strict=True)
        figure = Figure(Bar(x=outcomes, y=[float(chance) for chance in chances]))
        return figure.update_layout(title=title, yaxis={"title": "Chance", "tickformat": ".0%"})

    def to_data(self) -> dict[str, Any]:
        """`mean`, `sd` and `pmf` as JSON holds them, and `min` if the pmf starts below 0."""
        mean, sd = self._mean_and_sd()
        pmf, zeros = self._chances.tolist(), self._lowest
        pmf = ["0"] * zeros + list(map(plain, pmf)) if self.exact else [0.0] * zeros + pmf
        data = {"mean": plain(mean), "sd": sd, "pmf": pmf}
        return data | {"min": zeros} if zeros < 0 else data

    def __add__(self, other: "int | Distribution") -> "Distribution":
        """The sum of two independent results."""
        other = self._lift(other)
        numbers = arithmetic(self.exact and other.exact)
        _checked(len(self._chances) + len(other._chances))
        total = numbers.convolve(self._in(numbers), other._in(numbers))
        return Distribution.from_array(total, self._lowest + other._lowest)

    __radd__ = __add__

    def __neg__(self) -> "Distribution":
        return Distribution.from_array(self._chances[::-1], -self.max)

    def __sub__(self, other: "int | Distribution") -> "Distribution":
        return self + -self._lift(other)

    def __rsub__(self, other: int) -> "Distribution":
        return -self + other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Distribution) and list(self.items()) == list(other.items())

    def __hash__(self) -> int:
        return hash(tuple(self.items()))

    def __repr__(self) -> str:
        return f"Distribution({dict(self.items())})"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><td>{k}</td><td>{float(p):.2%}</td><td>{float(self.at_least(k)):.2%}</td></tr>"
            for k, p in self.items()
        )
        return f"<table><tr><th></th><th>Exactly</th><th>At least</th></tr>{rows}</table>"

    def _mean_and_sd(self) -> tuple[Number, float]:
        if self._moments:
            return self._moments
        if self.exact:  # on integer weights: adding long fractions is far slower
            outcomes = range(self._lowest, self._lowest + len(self._chances))
            weights, bottom = to_weights(self._chances)
            moments = list(map(mul, outcomes, weights.tolist()))
            exact = Fraction(sum(moments), bottom)
            square = Fraction(sum(map(mul, outcomes, moments)), bottom)
            self._moments = exact, sqrt(square - exact**2)
        else:
            chances, mean, variance = self._chances.tolist(), 0.0, 0.0
            # For a few outcomes, loops are quicker than NumPy or `map`.
            for outcome, chance in enumerate(chances, self._lowest):
                mean += outcome * chance
            for outcome, chance in enumerate(chances, self._lowest):
                variance += (outcome - mean) * (outcome - mean) * chance
            self._moments = mean, sqrt(variance)
        return self._moments

    def _between(self, first: int, last: int) -> Number:
        if first <= self.min and last >= self.max:
            return self._number(1)
        part = self._chances[max(first - self._lowest, 0) : max(last - self._lowest + 1, 0)]
        return self._number(min(part.sum(), 1))

    def _number(self, value: Any) -> Number:
        return Fraction(value) if self.exact else float(value)

    def _in(self, numbers: Arithmetic) -> Array:
        return self._chances.astype(numbers.dtype, copy=False)

    def _lift(self, value: "int | Distribution") -> "Distribution":
        if isinstance(value, Distribution):
            return value
        if value != int(value):
            raise InputError(f"a distribution's outcomes are whole numbers, not {value!r}.")
        return Distribution.constant(int(value), exact=self.exact)


def _checked(outcomes: int) -> int:
    if outcomes > MAX_OUTCOMES:
        raise LimitError(f"that has {outcomes:,} outcomes; the limit is {MAX_OUTCOMES:,}.")
    return outcomes
