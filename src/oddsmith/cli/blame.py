"""Errors that name the flag that was typed, and not the request's field that it set."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from oddsmith.errors import InputError


@contextmanager
def as_flags(flags: Mapping[str, str]) -> Iterator[None]:
    """Rename an error about one of these fields after its flag, given by its name in Python."""
    try:
        yield
    except InputError as error:
        head = re.split(r"[.\[]", error.field)[0]
        if head not in flags:
            raise
        flag = f"--{flags[head].replace('_', '-')}"
        raise type(error)(error.problem, field=flag + error.field[len(head) :]) from None
