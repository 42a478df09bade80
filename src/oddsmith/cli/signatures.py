"""Flags from a table, as the signature that Typer reads."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from oddsmith.cli.flags import Flag

_KINDS = {"text": (str | None, None), "switch": (bool, False), "list": (list[str] | None, None)}


def signed(
    run: Callable[..., None], command: Callable[..., None], flags: Sequence[Flag], words: str = ""
) -> Callable[..., None]:
    """Give `run` a command's help, its parameters but the first, and these flags.

    With `words`, the metavar of any number of arguments, it takes those too.
    """
    own = list(inspect.signature(command).parameters.values())[1:]
    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in own]
    if words:
        argument = typer.Argument(metavar=words, show_default=False)
        parameters.insert(0, _parameter("words", "list", argument))
    for flag in flags:
        option = typer.Option(
            f"--{flag.name}", help=flag.help, show_default=False, rich_help_panel=flag.panel or None
        )
        parameters.append(_parameter(flag.parameter, flag.kind, option))
    run.__doc__, run.__name__ = command.__doc__, command.__name__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _parameter(name: str, kind: str, declaration: Any) -> inspect.Parameter:
    held, default = _KINDS[kind]
    annotation = Annotated[held, declaration]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
