"""Sizes are checked before the arrays that would have them are made.

A question that repeats an attack also has a budget for all its work together. Work is counted and
never timed, so the same question is refused on every machine. Its unit is about a nanosecond.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from oddsmith.dice.arithmetic import Arithmetic
from oddsmith.errors import LimitError

MAX_STATES = 60_000
MAX_CELLS = 40_000_000
MAX_EXACT_CELLS = 600_000
MAX_STEPS = 20_000_000_000
MAX_EXACT_STEPS = 60_000_000
MAX_QUESTION = 30_000_000_000
STATE = 15_000
"""The work of finding one state, or of one call on small arrays."""
BATCH = 300_000
"""The work of compiling one batch, or of setting it up."""
CELL = 25_000_000
"""What each attack in a table adds to its budget, so that only hard attacks use it up."""

_spent: ContextVar[int | None] = ContextVar("spent", default=None)


@contextmanager
def question() -> Iterator[None]:
    """Have all the attacks within share one budget."""
    token = _spent.set(0)
    try:
        yield
    finally:
        _spent.reset(token)


@contextmanager
def free() -> Iterator[None]:
    """Count none of the work within. A small result that is kept costs the same either way."""
    token = _spent.set(None)
    try:
        yield
    finally:
        _spent.reset(token)


def spend(work: int) -> None:
    """Count some work against the question's budget, if there is one."""
    if (before := _spent.get()) is not None:
        _spent.set(before + work)
        if before + work > MAX_QUESTION:
            raise _too_often()


def spent() -> int:
    """The question's work so far."""
    return _spent.get() or 0


def expect(work: int) -> None:
    """Refuse now what a rough forecast puts far past the question's budget."""
    if work > 2 * MAX_QUESTION:
        raise _too_often()


class TooLargeToSolveError(LimitError):
    """The exact engine cannot afford this attack, even in doubles."""


class TooOftenError(LimitError):
    """The whole question is past its budget, which is no fault of the attack at hand."""


def check(numbers: Arithmetic, cells: int, steps: int = 0) -> None:
    """Refuse an array of so many numbers, or so many multiplications, if that is too many."""
    limits = (MAX_EXACT_CELLS, MAX_EXACT_STEPS) if numbers.exact else (MAX_CELLS, MAX_STEPS)
    if cells > limits[0] or steps > limits[1]:
        if numbers.exact:
            raise LimitError("this attack is too large for fractions. Ask for doubles instead.")
        raise too_large()
    spend(STATE + (3000 * cells + 250 * steps if numbers.exact else 12 * cells + steps // 16))


def check_passes(numbers: Arithmetic, cells: int, passes: int) -> None:
    """The same for an array that is gone over many times, which costs more than a product does."""
    check(numbers, cells, cells * passes * (1 if numbers.exact else 25))


def _too_often() -> LimitError:
    return TooOftenError(
        "this question repeats the attack, and would take too long. Use fewer attacks, weapons, "
        "groups or targets, give the defender's order if you have not (such as best-save-first), "
        "or try each case with `attack`."
    )


def too_large() -> LimitError:
    """The refusal, with what to narrow."""
    return TooLargeToSolveError(
        "this attack is too large to compute exactly. Declare the defender's order, use fewer "
        "attacks, weapons or groups, or simulate it."
    )
