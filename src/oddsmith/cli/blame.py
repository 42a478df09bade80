"""Errors that name the file or the flag that the user gave."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from oddsmith.cli.flags import FLAGS
from oddsmith.errors import InputError, MissingFieldError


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


@contextmanager
def naming_flags() -> Iterator[None]:
    """Name the flag, and not the scenario's field that it set."""
    try:
        yield
    except InputError as error:
        head, last = error.field.split(".")[0], error.field.split(".")[-1]
        places = (
            ("unit", "group") if head == "target" else ("weapon", "effect", "situation", "scenario")
        )
        for flag in FLAGS:
            if flag.field == last and flag.place in places and "ruleset." not in error.field:
                problem = error.problem
                if isinstance(error, MissingFieldError):
                    problem = problem.replace("field", "flag", 1)
                raise type(error)(problem, field=f"--{flag.name}") from None
        raise
