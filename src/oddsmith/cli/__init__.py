"""The command line: parse, call `oddsmith.api`, print."""

import errno
import io
import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from oddsmith import __version__
from oddsmith.errors import InputError
from oddsmith.process import as_program

if TYPE_CHECKING:
    import typer

_ADVICE = ("orders", "plan", "what-if", "needed", "combine", "exchange")
_WARHAMMER = (
    "attack",
    *_ADVICE,
    "explain",
    "simulate",
    "army",
    "game",
    "matrix",
    "turn",
    "best",
    "sweep",
    "data",
)
COMMANDS = (*_WARHAMMER, "risk", "underworlds", "roll", "pool", "app")
"""Only the one asked for is imported."""
# A command's function, or Typer group, is in the module of its name unless this gives another.
_HOMES = dict.fromkeys(_ADVICE, "decisions") | {"roll": "dice", "pool": "dice"}
_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_HOMES |= {"what-if": "what_if", "explain": "witness", "simulate": "witness"}


def build(arguments: Sequence[str] = ()) -> "typer.Typer":
    """The application, with just the command that the arguments name, or else with all."""
    import typer

    from oddsmith.cli.options import Listing, Panelled

    app = typer.Typer(
        cls=Listing, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )

    @app.callback(invoke_without_command=True)
    def oddsmith(
        version: bool = typer.Option(False, "--version", help="Show the version."),
    ) -> None:
        """Exact odds, and the best play, for tabletop dice combat."""
        if version:
            print(f"oddsmith {__version__}")
            raise typer.Exit

    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        command = resolve_name(f"{__name__}.{_HOMES.get(name, name)}:{name.replace('-', '_')}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=Panelled)(command)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        build(arguments)(args=list(arguments), prog_name="oddsmith")
    except InputError as error:
        print(f"oddsmith: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    return 0


def main() -> None:
    with as_program():
        status = _on_the_console()
    sys.exit(status)


def _on_the_console() -> int:
    if sys.stdout is None:
        print("oddsmith: the output cannot be written (it is closed).", file=sys.stderr)
        return 2
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except OSError as error:
        # A file's own errors are InputErrors by now, so these are the output's.
        closed = error.errno == errno.EPIPE or (os.name == "nt" and error.errno == errno.EINVAL)
        if not closed and error.errno not in _FULL:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if closed:
            return 1
        print(f"oddsmith: the output cannot be written ({error.strerror}).", file=sys.stderr)
        return 2
    return status
