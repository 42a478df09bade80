"""Seeded dice, in a stream for each trial and each purpose.

A trial's third wound roll is the same die whatever the other trials do, and whatever became of
its saves. So the literal resolver can replay any trial, rival orders meet the same dice, and
results do not depend on how many trials run together. NumPy's generators cannot advance some
trials and not others, so each stream is a SplitMix64 sequence.
"""

from collections.abc import Hashable, Iterator, Sequence
from hashlib import blake2b

import numpy as np

from oddsmith import reading
from oddsmith.dice import Dice
from oddsmith.dice.arithmetic import Array
from oddsmith.errors import in_field

MAX_SEED = 2**53
_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_ONLY = np.zeros(1, np.intp)


def whole(field: str, value: object, lowest: int, highest: int) -> int:
    """An argument that is a whole number within bounds."""
    with in_field(field):
        return reading.whole(value, lowest, highest)


def _mixed(bits: Array) -> Array:
    bits ^= bits >> np.uint64(30)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> np.uint64(27)
    bits *= np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return bits


class Streams:
    """The dice of `size` trials, numbered from `first`. A row is a place among those trials."""

    def __init__(self, seed: int, first: int = 0, size: int = 1, side: str = "attack") -> None:
        self.size, self._name = size, (seed, side)
        self._trials = np.arange(first, first + size, dtype=np.uint64)
        self._states: dict[Hashable, Array] = {}

    def roll(self, purpose: Hashable, rows: Array, sides: int = 6) -> Array:
        """The next die of one stream, in each of these rows."""
        if purpose not in self._states:
            key = blake2b(repr((self._name, purpose)).encode(), digest_size=8).digest()
            start = np.uint64(int.from_bytes(key, "big"))
            self._states[purpose] = _mixed(self._trials * _GAMMA + start)
        state = self._states[purpose]
        state[rows] = bits = state[rows] + _GAMMA
        # The top 48 bits, scaled: no face of a d6 is favoured by more than one part in 10^13.
        bits = _mixed(bits) >> np.uint64(16)
        bits *= np.uint64(sides)
        bits >>= np.uint64(48)
        return bits.view(np.int64) + 1

    def total(self, purpose: Hashable, rows: Array, dice: Dice) -> Array:
        """The next roll of an expression such as 2D6+1, in each of these rows."""
        total = np.full(len(rows), dice.bonus)
        for sides in dice.sides:
            total += self.roll(purpose, rows, sides)
        return total


class Hand:
    """One trial's dice, one at a time. `typed` gives some streams' dice in place of the seed's."""

    def __init__(
        self, seed: int, trial: int = 0, typed: dict[Hashable, Sequence[int]] | None = None
    ) -> None:
        self._streams = Streams(seed, trial)
        self._typed: dict[Hashable, Iterator[int]] = {p: iter(d) for p, d in (typed or {}).items()}

    def roll(self, purpose: Hashable, sides: int = 6) -> int:
        """The next die of one stream."""
        if purpose in self._typed:
            return next(self._typed[purpose])
        return int(self._streams.roll(purpose, _ONLY, sides)[0])

    def total(self, purpose: Hashable, dice: Dice) -> int:
        """The next roll of an expression."""
        return sum(self.roll(purpose, sides) for sides in dice.sides) + dice.bonus
