"""Dice with symbols on their faces, pools of them, and opposed rolls."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from math import prod
from operator import add
from typing import TypeAlias, TypeVar

from oddsmith import reading
from oddsmith.dice.arithmetic import Number, arithmetic
from oddsmith.dice.distribution import Distribution
from oddsmith.errors import InputError, LimitError, shown
from oddsmith.names import suggest, tidy

MAX_FACES = 100
MAX_POOL = 200
MAX_SYMBOLS = 30
MAX_POOL_OUTCOMES = 50_000
MAX_STEPS = 2_000_000

Face: TypeAlias = str | Collection[str] | Mapping[str, int] | None
Result = TypeVar("Result", bound=Hashable)


class Symbols(Mapping[str, int]):
    """How many of each symbol a roll shows.

    A symbol that the dice could have shown counts 0. Any other is an error, so that a misspelling
    never becomes a plausible answer; `get(name, 0)` is the lenient form.
    """

    __slots__ = ("_counts",)

    def __init__(self, /, **counts: int) -> None:
        self._counts = counts

    def __getitem__(self, symbol: str) -> int:
        if symbol not in self._counts:
            hint = suggest(str(symbol), self._counts)
            raise _NoSuchSymbol(f"these dice have no symbol {shown(symbol)}. {hint}")
        return self._counts[symbol]

    def __iter__(self) -> Iterator[str]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and self._shown() == {
            (symbol, count) for symbol, count in other.items() if count
        }

    def __hash__(self) -> int:
        return hash(self._shown())

    def __repr__(self) -> str:
        return f"Symbols({', '.join(f'{name}={count}' for name, count in self.items())})"

    def _shown(self) -> frozenset[tuple[str, int]]:
        return frozenset(item for item in self._counts.items() if item[1])


class _NoSuchSymbol(InputError, KeyError):
    __str__ = InputError.__str__


Faces: TypeAlias = tuple[tuple[tuple[str, int], ...], ...]


@dataclass(frozen=True, eq=False, repr=False)
class Pool:
    """Dice rolled together. Start from a `Die`, then add and multiply.

    >>> sword = Die("crit", "sword", "", "", "", "")
    >>> len((3 * sword).outcomes())
    10
    >>> (2 * sword + Die("sword sword", "")).count("sword", exact=True).mean
    Fraction(4, 3)
    """

    dice: tuple[Faces, ...] = ()

    def __post_init__(self) -> None:
        if len(self.dice) > MAX_POOL:
            raise LimitError(f"a pool of {len(self.dice):,} dice is past the limit of {MAX_POOL}.")
        if len(self.symbols) > MAX_SYMBOLS:
            raise LimitError(f"a pool may have at most {MAX_SYMBOLS} different symbols.")

    @property
    def symbols(self) -> tuple[str, ...]:
        """Every symbol on the dice."""
        return tuple({name: None for die in self.dice for face in die for name, _ in face})

    def outcomes(self, *, exact: bool = False) -> dict[Symbols, Number]:
        """The chance of each count of symbols. Rolls that show the same counts are merged."""
        ratio, total = arithmetic(exact).ratio, self._total()
        return {roll: ratio(ways, total) for roll, ways in self._ways(self.symbols)}

    def count(self, *symbols: str, exact: bool = False) -> Distribution:
        """How many of these symbols come up, in all."""
        known = Symbols(**dict.fromkeys(self.symbols, 0))
        total = Distribution.constant(sum(known[name] for name in symbols), exact=exact)
        for die, copies in Counter(self.dice).items():
            counts = Counter(sum(n for name, n in face if name in symbols) for face in die)
            total += Distribution(counts, exact=exact).repeat(copies)
        return total

    def score(self, rule: Callable[[Symbols], int], *, exact: bool = False) -> Distribution:
        """The distribution of a whole number that `rule` works out from a roll."""
        scores: Counter[int] = Counter()
        for roll, ways in self._ways(self.symbols):
            scores[rule(roll)] += ways
        return Distribution(scores, exact=exact)

    def __add__(self, other: "Pool") -> "Pool":
        return Pool(self.dice + other.dice) if isinstance(other, Pool) else NotImplemented

    def __mul__(self, copies: int) -> "Pool":
        return Pool(self.dice * reading.whole(copies, 0, MAX_POOL))

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pool) and sorted(self.dice) == sorted(other.dice)

    def __hash__(self) -> int:
        return hash(tuple(sorted(self.dice)))

    def __repr__(self) -> str:
        parts = []
        for die, copies in Counter(self.dice).items():
            faces = ", ".join(repr(dict(face)) for face in die)
            parts.append(f"{copies} * Die({faces})".removeprefix("1 * "))
        return " + ".join(parts) or "Pool()"

    def _total(self) -> int:
        return prod(map(len, self.dice))

    def _ways(self, symbols: tuple[str, ...]) -> list[tuple[Symbols, int]]:
        rolls, steps = Counter({(0,) * len(symbols): 1}), 0
        for die in self.dice:
            faces = Counter(tuple(dict(face).get(name, 0) for name in symbols) for face in die)
            steps += len(rolls) * len(faces)
            grown: Counter[tuple[int, ...]] = Counter()
            for roll, ways in rolls.items():
                if steps > MAX_STEPS or len(grown) > MAX_POOL_OUTCOMES:
                    raise LimitError(
                        f"this pool has too many outcomes to list (the limit is "
                        f"{MAX_POOL_OUTCOMES:,}, fewer for many dice). Use fewer dice or symbols."
                    )
                for face, copies in faces.items():
                    grown[tuple(map(add, roll, face))] += ways * copies
            rolls = grown
        return [(Symbols(**dict(zip(symbols, r, strict=True))), n) for r, n in rolls.items()]


class Die(Pool):
    """One die, with equally likely faces.

    A face is its symbols, as words (`"sword sword"`), a list, or counts (`{"sword": 2}`). A blank
    face is `""`, `"-"` or None.
    """

    def __init__(self, *faces: Face) -> None:
        if not 1 <= len(faces) <= MAX_FACES:
            raise InputError(f"a die has from 1 to {MAX_FACES} faces, not {len(faces):,}.")
        super().__init__((tuple(map(_face, faces)),))


def opposed(
    first: Pool,
    second: Pool,
    compare: Callable[[Symbols, Symbols], Result],
    *,
    exact: bool = False,
) -> dict[Result, Number]:
    """The chance of each value that `compare` returns for the two pools' rolls.

    Both rolls know the symbols of both pools.

    >>> coin = Die("head", "")
    >>> opposed(2 * coin, coin, lambda a, b: a["head"] > b["head"], exact=True)[True]
    Fraction(1, 2)
    """
    symbols = tuple(dict.fromkeys(first.symbols + second.symbols))
    ours, theirs = first._ways(symbols), second._ways(symbols)
    if len(ours) * len(theirs) > MAX_STEPS:
        raise LimitError(
            f"{len(ours):,} outcomes against {len(theirs):,} is more than {MAX_STEPS:,} pairs. "
            "Use fewer dice or symbols."
        )
    results: Counter[Result] = Counter()
    for roll, ways in ours:
        for reply, reply_ways in theirs:
            results[compare(roll, reply)] += ways * reply_ways
    ratio, total = arithmetic(exact).ratio, first._total() * second._total()
    return {result: ratio(ways, total) for result, ways in results.items()}


def _face(face: Face) -> tuple[tuple[str, int], ...]:
    if isinstance(face, str) and re.search(r"(?<!\S)\d+x? +[^\W\d]", tidy(face)):
        raise InputError(
            f"{shown(face)} has a number before a symbol. Repeat a symbol that a face shows twice, "
            "as in 'hit hit'. The number of dice goes apart from the faces, as in '3: hit, -'."
        )
    if face is None or isinstance(face, str):
        face = [name for name in tidy(face or "").replace("+", " ").split() if name != "-"]
    if not isinstance(face, Collection) or not all(isinstance(n, str) and n for n in face):
        raise InputError(f"{shown(face)} is not a face, such as 'sword sword' or {{'pip': 3}}.")
    counts = face if isinstance(face, Mapping) else Counter(face)
    return tuple(sorted((name, reading.whole(n, 0, 100)) for name, n in counts.items()))
