"""The one forgiving reader of numbers and switches, for files, flags and pages alike."""

import re

from oddsmith.errors import InputError, shown
from oddsmith.names import tidy

_BLANKS = frozenset({"", "-", "n/a", "na", "none", "no"})
_WHOLE = re.compile(r"([+-]?) ?(\d{1,18})(?:[.,]0{1,2})?", re.ASCII)
_SCIENTIFIC = re.compile(r"[+-]?\d(?:[.,]\d{1,14})?[Ee][+-]\d\d?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,.' _]\d{3}){1,5}", re.ASCII)


def is_blank(value: object) -> bool:
    """Whether a value says "there is none": None, `-`, `N/A` or nothing at all."""
    if not isinstance(value, str):
        return value is None
    return (value.strip() if value.isascii() else tidy(value)).casefold() in _BLANKS


def in_digits(text: str) -> str:
    """Tidy text, with a spreadsheet's scientific notation written out.

    >>> in_digits("8.5E+01"), in_digits("1,85E+01"), in_digits("D6 + 1")
    ('85', '18.5', 'D6 + 1')
    """
    text = tidy(text)
    return f"{float(text.replace(',', '.')):.15g}" if _SCIENTIFIC.fullmatch(text) else text


def _as_whole(value: object) -> int | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, str):
        match = _WHOLE.fullmatch(in_digits(value))
        return int(match[1] + match[2]) if match else None
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    return value.__index__() if hasattr(value, "__index__") else None


def whole(value: object, lowest: int, highest: int) -> int:
    """A whole number within bounds, from `3`, `3.0`, `"+3"` or `"–2"`."""
    number = value if type(value) is int else _as_whole(value)
    if number is None or not lowest <= number <= highest:
        if isinstance(value, str) and _GROUPED.fullmatch(tidy(value)):
            # 1,000 is a thousand in some countries and one in others.
            digits = re.sub(r"\D", "", tidy(value))
            raise InputError(f"{shown(value)} has a separator. Write digits only, as in {digits}.")
        raise InputError(f"{shown(value)} is not a whole number from {lowest:,} to {highest:,}.")
    return number


def roll_needed(value: object, lowest: int = 2, highest: int = 6) -> int:
    """The number that a die must reach.

    >>> [roll_needed(text) for text in (3, "3+", "4++", "5 +++")]
    [3, 3, 4, 5]
    """
    number = _as_whole(tidy(value).rstrip("+ ") if isinstance(value, str) else value)
    if number is None or not lowest <= number <= highest:
        raise InputError(f"{shown(value)} is not a roll from {lowest}+ to {highest}+.")
    return number


def yes_or_no(value: object) -> bool:
    """A switch, from `true`, `yes`, `1`, `x` and their opposites."""
    if isinstance(value, bool):
        return value
    word = tidy(str(value)).casefold() if isinstance(value, str | int | float) else None
    if word in {"true", "yes", "y", "on", "1", "1.0", "x"}:
        return True
    if word in {"false", "n", "off", "0", "0.0"} or is_blank(value):
        return False
    raise InputError(f"{shown(value)} is neither true nor false.")


def chance(value: object) -> float:
    """A probability above 0 and at most 1, from `85%`, `85` or `0.85`.

    >>> chance("85%"), chance(85), chance("0,85")
    (0.85, 0.85, 0.85)
    """
    text = tidy(str(value)).replace(",", ".")
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = 0.0
    if text.endswith("%") or number > 1:
        number = round(number / 100, 15)
    if not 0 < number <= 1:
        raise InputError(f"{shown(value)} is not a chance above 0 and up to 100%, such as 85%.")
    return number
