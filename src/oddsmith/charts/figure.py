"""What the Risk, Underworlds and dice figures share: their look, a heat map, and saving."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from plotly.graph_objects import Bar, Figure, Heatmap

from oddsmith import files
from oddsmith.charts.numbers import number

BLUE, ORANGE, GREY = "#2166ac", "#d6602d", "#59636e"
_MOST_LABELS = 400


def doubles(values: Sequence[float | str]) -> list[float]:
    """Several of an answer's numbers."""
    return [float(number(value)) for value in values]


def label(chance: float) -> str:
    """A percentage that never rounds to impossible or to certain."""
    if 0 < chance < 0.0005 or 0.9995 <= chance < 1:
        return "<0.1%" if chance < 0.5 else ">99.9%"
    return f"{chance:.1%}"


def styled(figure: Any, title: str, lines: Sequence[str], across: str, up: str) -> Any:
    """The figure with its title and the lines below it, shown as text whatever they hold."""
    subtitle = "<br>".join(escape(line, False) for line in lines)
    return figure.update_layout(
        template="plotly_white",
        title={"text": escape(title, False), "subtitle": {"text": subtitle}, "y": 0.95},
        margin_t=80 + 16 * len(lines),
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
    cells = [doubles(row) for row in chances]
    grid = Heatmap(
        z=cells,
        x=columns,
        y=rows,
        zmin=0,
        zmax=1,
        colorscale="RdBu",
        colorbar_tickformat=".0%",
        hovertemplate="%{y} against %{x}: %{z:.2%}<extra></extra>",
    )
    if len(rows) * len(columns) <= _MOST_LABELS:
        grid.update(text=[list(map(label, row)) for row in cells], texttemplate="%{text}")
    return Figure(grid)


def save(figure: Any, path: Path) -> None:
    """Write a figure as one HTML file that needs no network."""
    config = {"displaylogo": False}
    page = figure.to_html(include_plotlyjs=True, default_height="96vh", config=config)
    with files.writing(path) as draft:
        draft.write_text(f"<!doctype html>\n{page}", encoding="utf-8")
