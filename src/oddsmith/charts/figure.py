"""What the Risk, Underworlds and dice figures share: their look, a heat map, and saving."""

from collections.abc import Sequence
from decimal import Decimal
from html import escape
from pathlib import Path
from typing import Any

from plotly.graph_objects import Bar, Figure, Heatmap

from oddsmith.errors import InputError

BLUE, ORANGE, GREY = "#2166ac", "#d6602d", "#59636e"
_MOST_LABELS = 400


def doubles(values: Sequence[float | str]) -> list[float]:
    """Numbers from an answer, which holds exact ones as text."""
    parts = (str(value).partition("/") for value in values)
    return [float(Decimal(top) / Decimal(bottom or 1)) for top, _, bottom in parts]


def styled(figure: Any, title: str, subtitle: str, across: str, up: str) -> Any:
    """The figure with its titles, which are shown as text whatever they hold."""
    return figure.update_layout(
        template="plotly_white",
        title={"text": escape(title, False), "subtitle": {"text": escape(subtitle, False)}},
        xaxis_title=across,
        yaxis_title=up,
    )


def bars(data: dict[str, Any], name: str = "", colour: str = BLUE, first: int = 0) -> Any:
    """A bar for each outcome of a distribution, from its `first` entry on, less the thin tails."""
    chances = list(enumerate(doubles(data["pmf"]), data.get("min", 0)))[first:]
    least = max((chance for _, chance in chances), default=0) * 1e-5
    shown = [(outcome, chance) for outcome, chance in chances if chance > least]
    return Bar(
        x=[outcome for outcome, _ in shown],
        y=[chance for _, chance in shown],
        name=name,
        marker_color=colour,
        hovertemplate="%{x}: %{y:.2%}<extra></extra>",
    )


def heat_map(
    chances: Sequence[Sequence[float | str]], rows: Sequence[Any], columns: Sequence[Any]
) -> Any:
    """A grid of chances, blue above a half and red below."""
    grid = Heatmap(
        z=[doubles(row) for row in chances],
        x=columns,
        y=rows,
        zmin=0,
        zmax=1,
        colorscale="RdBu",
        colorbar_tickformat=".0%",
        texttemplate="%{z:.1%}" if len(rows) * len(columns) <= _MOST_LABELS else "",
        hovertemplate="%{y} against %{x}: %{z:.2%}<extra></extra>",
    )
    return Figure(grid)


def save(figure: Any, path: Path) -> None:
    """Write a figure as one HTML file that needs no network."""
    page = figure.to_html(include_plotlyjs=True, config={"displaylogo": False})
    try:
        path.write_text(f"<!doctype html>\n{page}", encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from None
