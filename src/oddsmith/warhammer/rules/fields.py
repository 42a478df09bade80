"""The types of the characteristics, each with the one function that reads it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from oddsmith import reading, values
from oddsmith.dice import Dice
from oddsmith.errors import EMPTY, InputError, shown
from oddsmith.names import tidy

NO_SAVE = 7
REROLLS = ("none", "ones", "failed", "non-critical", "best")


def read_ap(value: object) -> int:
    """Armour penetration, as 0 or less. No weapon improves a save, so `AP 2` can only be -2.

    >>> [read_ap(text) for text in ("AP-2", "AP 2", "–2", 2, "-", "-0")]
    [-2, -2, -2, -2, 0, 0]
    """
    if reading.is_blank(value):
        return 0
    bare = re.sub(r"(?i)^ap:?", "", tidy(value)) if isinstance(value, str) else value
    try:
        return -abs(reading.whole(bare, -20, 20))
    except InputError:
        raise InputError(f"{shown(value)} is not an AP such as 0, -2 or AP-2.") from None


def read_save(value: object) -> int:
    """An armour save; 7 or a blank is no armour."""
    if type(value) is int and 2 <= value <= NO_SAVE:
        return value
    if value is EMPTY:
        raise InputError("this is empty. Give a roll such as 3+, or null if there is none.")
    return NO_SAVE if reading.is_blank(value) else reading.roll_needed(value, 2, NO_SAVE)


def read_optional_roll(value: object) -> int | None:
    """A roll such as `4++` that a model may lack: a blank, or 7."""
    needed = read_save(value)
    return None if needed == NO_SAVE else needed


def read_dice(value: object, lowest: int, highest: int) -> Dice:
    """A number or dice whose every total lies within bounds."""
    if type(value) is int and lowest <= value <= highest:
        return Dice((), value)
    dice = Dice.parse(value)
    if dice.min < lowest or dice.max > highest:
        raise InputError(f"{shown(value)} must always come to between {lowest} and {highest:,}.")
    return dice


def read_measure(value: object) -> float:
    """Inches or points."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e6:
        return float(value)
    text = reading.in_digits(str(value)).lower().replace(",", ".")
    match = re.fullmatch(r"(\d{1,6}(?:\.\d{1,20})?) ?(?:\"|''|in|inches|pts|points)?", text)
    if not match or re.search(r",\d{3}\b", str(value)):
        raise InputError(f"{shown(value)} is not a number of 0 or more, such as 24 or 18.5.")
    return float(match[1])


def _reroll(value: object) -> str | tuple[int, ...]:
    """A policy by name, or the natural faces that it re-rolls."""
    if isinstance(value, list | tuple) or re.fullmatch(r"[\d ,]+", str(value)[:40]):
        faces = values.listed(value if isinstance(value, list | tuple) else str(value), 6)
        return tuple(sorted({reading.whole(face, 1, 6) for face in faces})) or "none"
    return values.word_from(value, REROLLS)


def _extra(value: object) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{shown(value)} is not a table of your own fields.")
    return dict(value)


def _names(value: object) -> tuple[str, ...]:
    """A list of names. One text is one name, since a name may hold a comma."""
    return values.words([value] if isinstance(value, str) else value)


def _dice(lowest: int, highest: int) -> Any:
    return values.read_by(lambda value: read_dice(value, lowest, highest))


Text = Annotated[str, values.read_by(values.text)]
Words = Annotated[tuple[str, ...], values.read_by(values.words)]
Switch = values.Switch
Extra = Annotated[dict[str, Any], values.read_by(_extra)]
Modifier = Annotated[int, values.whole(-20, 20)]
Amount = Annotated[int, values.whole(0, 100)]
Roll = Annotated[int | None, values.read_by(read_optional_roll)]
Save = Annotated[int, values.read_by(read_save)]
Ap = Annotated[int, values.read_by(read_ap)]
Measure = Annotated[float | None, values.optional(read_measure)]
Positive = Annotated[int | None, values.optional(lambda value: reading.whole(value, 1, 1000))]
Reroll = Annotated[str | tuple[int, ...], values.read_by(_reroll)]
LowReroll = Annotated[str, values.one_of("none", "ones", "low")]
Attacks = Annotated[Dice, _dice(0, 5000)]
Damage = Annotated[Dice, _dice(0, 100)]
Bonus = Annotated[Dice, _dice(-100, 100)]
Names = Annotated[tuple[str, ...], values.read_by(_names)]
