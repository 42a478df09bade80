"""A figure for what `api.roll` answers."""

from typing import Any

from plotly.graph_objects import Figure

from oddsmith.charts.figure import bars, styled
from oddsmith.charts.numbers import number


def roll_figure(answer: dict[str, Any]) -> Any:
    """The chance of each result or, for a comparison, of each margin between the two totals."""
    if "margin" in answer:
        data, across = answer["margin"], "Left total less right total"
        subtitle = f"True {number(answer['p_true']):.2%} of the time"
    else:
        data, across = answer, "Result"
        subtitle = f"Mean {number(answer['mean']):z.2f}, sd {answer['sd']:.2f}"
    figure = styled(Figure(bars(data)), answer["expression"], [subtitle], across, "Chance")
    return figure.update_yaxes(tickformat=".1~%")
