"""Sizes are checked before the arrays that would have them are made."""

from oddsmith.dice.arithmetic import Arithmetic
from oddsmith.errors import LimitError

MAX_STATES = 60_000
MAX_CELLS = 40_000_000
MAX_EXACT_CELLS = 600_000
MAX_STEPS = 20_000_000_000
MAX_EXACT_STEPS = 60_000_000


class TooLargeToSolveError(LimitError):
    """The exact engine cannot afford this attack, even in doubles."""


def check(numbers: Arithmetic, cells: int, steps: int = 0) -> None:
    """Refuse an array of so many numbers, or so many multiplications, if that is too many."""
    limits = (MAX_EXACT_CELLS, MAX_EXACT_STEPS) if numbers.exact else (MAX_CELLS, MAX_STEPS)
    if cells > limits[0] or steps > limits[1]:
        if numbers.exact:
            raise LimitError("this attack is too large for fractions. Ask for doubles instead.")
        raise too_large()


def check_passes(numbers: Arithmetic, cells: int, passes: int) -> None:
    """The same for an array that is gone over many times, which costs more than a product does."""
    check(numbers, cells, cells * passes * (1 if numbers.exact else 25))


def too_large() -> LimitError:
    """The refusal, with what to narrow."""
    return TooLargeToSolveError(
        "this attack is too large to compute exactly. Declare the defender's order, use fewer "
        "attacks, weapons or groups, or simulate it."
    )
