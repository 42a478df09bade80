"""The lists of commands and of options in a help page."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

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
