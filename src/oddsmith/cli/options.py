"""How commands are listed, declare their options, and ask the store that `--db` names."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from oddsmith.cli import COMMANDS
from oddsmith.errors import InputError, blaming
from oddsmith.progress import progress_bar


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


class Listing(TyperGroup):
    """Wraps each command's summary, where Typer would cut it short."""

    def list_commands(self, ctx: Any) -> list[str]:
        """In the order of `COMMANDS`, where Typer would put groups last."""
        places = {name: place for place, name in enumerate(COMMANDS)}
        return sorted(self.commands, key=lambda name: places.get(name, 0))

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = [
            (name, command.get_short_help_str(200))
            for name in self.list_commands(ctx)
            if (command := self.get_command(ctx, name)) and not command.hidden
        ]
        with formatter.section("Commands"):
            formatter.write_dl(rows)


class Panelled(TyperCommand):
    """Lists options under their panels' headings, which Typer's plain help does not."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        panels: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if row := parameter.get_help_record(ctx):
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                panel = getattr(parameter, "rich_help_panel", None) or usual
                panels.setdefault(panel, []).append(row)
        for heading, rows in panels.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)


def ask(
    function: Callable[..., Any], db: Path | None, request: object, bar: str = "", **options: Any
) -> Any:
    """What an api function answers from the store at `db`. `bar` labels its progress bar."""
    from oddsmith.datasheets.store import open_catalogue

    with open_catalogue(db) as store:
        if not bar:
            return function(request, store, **options)
        with progress_bar(bar) as progress:
            return function(request, store, progress=progress, **options)


def document(name: str) -> Any:
    """The data in a file; `-` is JSON on standard input."""
    from oddsmith import files

    if name != "-":
        return files.read_document(Path(name))
    with blaming("standard input"):
        raw = sys.stdin.buffer.read(files.MAX_BYTES + 1)
        if len(raw) > files.MAX_BYTES:
            raise InputError(f"it is larger than the limit of {files.MAX_BYTES / 1e6:g} MB.")
        return files.parse(files.decode(raw), "json")
