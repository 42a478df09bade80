"""The errors that a user can cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from reprlib import Repr
from typing import Self

EMPTY = ()
"""What a YAML field with nothing after its colon holds. It will do for a list or a text, but a
number or a switch that is left so was more likely forgotten."""


class InputError(ValueError):
    """The input is wrong. The message names the value and the fix.

    `field` is the path to the value, such as `weapons[0].skill`, when it is known.
    """

    def __init__(self, problem: str, *, field: str = "") -> None:
        super().__init__(f"{field}: {problem}" if field else problem)
        self.problem = problem
        self.field = field

    def within(self, field: str) -> Self:
        """The same error, as seen from the value that holds `field`."""
        joint = "" if not self.field or not field or self.field.startswith("[") else "."
        return type(self)(self.problem, field=f"{field}{joint}{self.field}")


class LimitError(InputError):
    """The input makes sense, but answering would take too much time or memory."""


class MissingFieldError(InputError):
    def __init__(self, problem: str = "this field is needed.", *, field: str = "") -> None:
        super().__init__(problem, field=field)


@contextmanager
def in_field(field: str) -> Iterator[None]:
    """Put a field before the path of any error about its content."""
    try:
        yield
    except InputError as error:
        raise error.within(field) from None


@contextmanager
def as_field(field: str) -> Iterator[None]:
    """Blame one field for any error, in place of the path that it came with."""
    try:
        yield
    except InputError as error:
        raise type(error)(error.problem, field=field) from None


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Put the name of a file, if there is one, before any error about its content."""
    try:
        yield
    except InputError as error:
        raise (type(error)(f"{source}: {error}") if source else error) from None


def shown(value: object) -> str:
    """A value as a message quotes it: never longer than a line."""
    if value is EMPTY:
        return "an empty value"
    short = Repr()
    short.maxstring = short.maxother = 70
    short.maxlevel = 2
    try:
        return short.repr(value)
    except ValueError:  # Python refuses to write out such a number
        return "a number of thousands of digits"
