"""What dice notation describes: handfuls of numbered dice, summed and compared."""

from dataclasses import dataclass
from math import log2
from typing import NamedTuple

from oddsmith.dice.arithmetic import Arithmetic, Number, arithmetic
from oddsmith.dice.distribution import Distribution
from oddsmith.errors import LimitError

MAX_SPAN = 50_000
MAX_VALUE = 100_000
_MAX_EXACT_WORK = 4e7
_MAX_KEEP_WORK = {False: 1e9, True: 4e5}

# Which of (less, equal, greater) make each comparison true.
COMPARISONS = {
    ">=": (False, True, True),
    "<=": (True, True, False),
    "!=": (True, False, True),
    ">": (False, False, True),
    "<": (True, False, False),
    "=": (False, True, False),
}


@dataclass(frozen=True)
class Handful:
    """Identical dice, each re-rolled, then exploded, then kept or dropped, then summed or counted.

    `keep` is how many of the highest dice count or, if negative, of the lowest.
    """

    count: int
    faces: tuple[int, ...]
    reroll: frozenset[int] = frozenset()
    reroll_again: bool = False
    explode: frozenset[int] = frozenset()
    depth: int = 0
    keep: int | None = None
    successes: frozenset[int] | None = None

    def bounds(self) -> tuple[int, int]:
        """Numbers that the result cannot pass."""
        scores, kept = [self._score(face) for face in self.faces], abs(self.keep or self.count)
        low, high, throws = min(scores), max(scores), self.depth + 1
        return kept * min(low, low * throws), kept * max(high, high * throws)

    def bits(self) -> float:
        """About how long the result's denominator is."""
        throws = self.count * (self.depth + 1) * (2 if self.reroll else 1)
        return throws * log2(len(self.faces))

    def keep_work(self, exact: bool) -> float:
        """About how many numbers keeping dice will touch."""
        if self.keep is None:
            return 0
        low, high = self.bounds()
        outcomes = len(self.faces) * (self.depth + 1)
        call = self.count if exact else 2000 + 5 * self.count
        return outcomes * abs(self.keep) * (abs(self.keep) / 4 * (high - low + call) + 10 * call)

    def distribution(self, exact: bool) -> Distribution:
        size, again = len(self.faces), sum(face in self.reroll for face in self.faces)
        weights = dict.fromkeys(self.faces, 0)
        for face in self.faces:
            stands = face not in self.reroll
            weights[face] += stands if self.reroll_again else stands * size + again
        if self.keep is not None and not self.depth:
            die = Distribution(weights, exact=exact)
        else:
            die = self._exploded(weights, exact)
        if self.keep is None:
            return die.repeat(self.count)
        order = sorted(die.items(), reverse=self.keep > 0)
        scored = [(self._score(face), chance) for face, chance in order]
        return _best(scored, self.count, abs(self.keep), arithmetic(exact))

    def _score(self, face: int) -> int:
        return face if self.successes is None else int(face in self.successes)

    def _exploded(self, weights: dict[int, int], exact: bool) -> Distribution:
        def among(faces: list[int]) -> tuple[int, Distribution]:
            scores = dict.fromkeys(map(self._score, faces), 0)
            for face in faces:
                scores[self._score(face)] += weights[face]
            return sum(scores.values()), Distribution(scores, exact=exact)

        possible = [face for face, weight in weights.items() if weight]
        _, die = among(possible)
        calm = [face for face in possible if face not in self.explode]
        if len(calm) < len(possible):
            stopped = [among(calm)] if calm else []
            weight, burst = among([face for face in possible if face in self.explode])
            for _ in range(self.depth):
                die = Distribution.mix([*stopped, (weight, burst + die)])
        return die


class Sum(NamedTuple):
    """A number plus some handfuls, each times a whole number."""

    constant: int = 0
    terms: tuple[tuple[int, Handful], ...] = ()

    def plus(self, other: "Sum") -> "Sum":
        return Sum(self.constant + other.constant, self.terms + other.terms)

    def times(self, factor: int) -> "Sum":
        """Rolled once, then multiplied."""
        terms = tuple((k * factor, dice) for k, dice in self.terms if factor)
        return Sum(self.constant * factor, terms)

    def check(self, exact: bool) -> None:
        """Refuse a sum that is too much work."""
        ends = [sorted(factor * end for end in dice.bounds()) for factor, dice in self.terms]
        low, high = (self.constant + sum(pair[side] for pair in ends) for side in (0, 1))
        reach = max(abs(end) for pair in [*ends, [low, high]] for end in pair)
        if reach > MAX_VALUE or high - low > MAX_SPAN:
            raise LimitError(
                f"this roll is too large: results must lie within {MAX_SPAN:,} of each other "
                f"and within {MAX_VALUE:,} of 0. Use fewer or smaller dice."
            )
        fix = "Use fewer or smaller dice" + (", or ask for doubles." if exact else ".")
        bits = sum(dice.bits() for _, dice in self.terms)
        width = high - low
        if len(self.terms) == 1 and (die := self.terms[0][1]).count == 1:
            width = min(width, 10 + die.depth * (10 + len(die.explode)))
        if exact and (high - low) * width * (1 + bits / 300) ** 1.6 > _MAX_EXACT_WORK:
            raise LimitError(f"this roll is past the limit for exact fractions. {fix}")
        if sum(dice.keep_work(exact) for _, dice in self.terms) > _MAX_KEEP_WORK[exact]:
            raise LimitError(f"keeping so many of these dice is past the limit. {fix}")

    def distribution(self, exact: bool) -> Distribution:
        total = Distribution.constant(self.constant, exact=exact)
        for factor, dice in self.terms:
            total += _scaled(dice.distribution(exact), factor)
        return total


@dataclass(frozen=True)
class Roll:
    """A total, or two totals compared. `reading` says in words how the notation was understood."""

    left: Sum
    comparison: str | None
    right: Sum
    reading: tuple[str, ...]
    instead: str = ""
    """If dice were counted by a shorthand such as `2d6>=6`, the notation that compares totals."""

    def margin(self, *, exact: bool = False) -> Distribution:
        """The total or, for a comparison, the left total less the right."""
        whole = self.left.plus(self.right.times(-1))
        whole.check(exact)
        return whole.distribution(exact)

    def verdict(self, margin: Distribution) -> Distribution:
        """What the roll gives for this `margin`: itself, or 1 for a comparison that holds."""
        if self.comparison is None:
            return margin
        chances = list(zip(COMPARISONS[self.comparison], signs(margin), strict=True))
        weights = {int(side): sum(p for holds, p in chances if holds == side) for side in (0, 1)}
        return Distribution(weights, exact=margin.exact)


def signs(margin: Distribution) -> tuple[Number, Number, Number]:
    """The chances of a result below 0, of 0, and above it."""
    return margin.at_most(-1), margin.exactly(0), margin.at_least(1)


def _scaled(part: Distribution, factor: int) -> Distribution:
    if factor == 1:
        return part
    if factor < 0:
        return -_scaled(part, -factor)
    spread = arithmetic(part.exact).zeros((part.max - part.min) * factor + 1)
    for outcome, chance in part.items():
        spread[(outcome - part.min) * factor] = chance
    return Distribution.from_array(spread, part.min * factor)


def _best(
    faces: list[tuple[int, Number]], count: int, keep: int, numbers: Arithmetic
) -> Distribution:
    """The total score of the `keep` best of `count` dice. `faces` is (score, chance), best first.

    Face by face, `placed[j]` holds the totals of the rolls in which just j dice are that good.
    """
    low = min(score for score, _ in faces)
    span = max(score for score, _ in faces) - low
    remaining = numbers.array([chance for _, chance in faces])[::-1].cumsum()[::-1]
    placed = [numbers.zeros(j * span + 1) for j in range(keep + 1)]
    placed[0][0] = 1
    for (score, chance), rest in zip(faces, remaining, strict=True):
        for j in reversed(range(keep)):
            totals = placed[j]
            if not totals.any():
                continue
            showing = numbers.binomial(count - j, min(chance / rest, 1))
            for more in range(1, keep - j + 1):
                share = showing[more] if j + more < keep else showing[more:].sum()
                shift = more * (score - low)
                placed[j + more][shift : shift + len(totals)] += totals * share
            totals *= showing[0]
    return Distribution.from_array(placed[keep], keep * low)
