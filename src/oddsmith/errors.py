"""The errors that a user can cause, and the suggestions that go with them."""

from collections.abc import Iterable


class InputError(ValueError):
    """The input is wrong. The message names the value and the fix.

    `field` is the path to the value, such as `weapons[0].skill`, when it is known.
    """

    def __init__(self, problem: str, *, field: str = "") -> None:
        super().__init__(f"{field}: {problem}" if field else problem)
        self.problem = problem
        self.field = field


class LimitError(InputError):
    """The input makes sense, but answering would take too much time or memory."""


def nearest(word: str, known: Iterable[str], count: int = 3) -> list[str]:
    """The known words most like this one, best first."""
    from difflib import get_close_matches

    by_key = {name.casefold(): name for name in known}
    return [by_key[key] for key in get_close_matches(word[:100].casefold(), by_key, count)]


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them.

    >>> suggest("skil", ["skill", "strength"])
    "Did you mean 'skill'?"
    """
    names = list(known)
    if close := nearest(word, names, 1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names)}."


def shown(value: object) -> str:
    """A value as a message quotes it: never longer than a line."""
    from reprlib import Repr

    short = Repr()
    short.maxstring = short.maxother = 70
    short.maxlevel = 2
    try:
        return short.repr(value)
    except ValueError:  # Python refuses to write out such a number
        return "a number of thousands of digits"
