"""The list of commands in a help page."""

from typing import Any

from typer.core import TyperGroup

from oddsmith.cli import COMMANDS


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
