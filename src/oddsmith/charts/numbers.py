"""The numbers of an answer, as every table and figure reads them."""

from decimal import Decimal


def number(value: float | str) -> float:
    """A number from an answer, which holds an exact one as text."""
    if isinstance(value, str):
        top, _, bottom = value.partition("/")
        return float(Decimal(top) / Decimal(bottom or 1))
    return value
