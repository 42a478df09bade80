"""How a command declares its options, and the options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(help: str, metavar: str | None = None, **more: Any) -> Any:
    """An option that is named after its parameter."""
    return typer.Option(help=help, metavar=metavar, **more)


def flag(names: str, help: str, metavar: str | None = None, **more: Any) -> Any:
    """An option with names of its own, such as "--output -o". A switch gets no `--no-` form."""
    return typer.Option(*names.split(), help=help, metavar=metavar, **more)


def argument(help: str, metavar: str | None = None) -> Any:
    """A value that is given by position."""
    return typer.Argument(help=help, metavar=metavar)


Text = str | None
Texts = list[str] | None
Json = Annotated[bool, flag("--json", "Print one JSON value and nothing else.")]
Exact = Annotated[bool, flag("--exact", "Compute in exact fractions.")]
Db = Annotated[Path | None, option("The store. Else ODDSMITH_DB, else your data folder.")]
