"""Figures for what the Underworlds api functions answer."""

from typing import Any

from plotly.graph_objects import Bar, Figure

from oddsmith.charts.figure import BLUE, GREY, ORANGE, doubles, heat_map, styled


def attack_figure(answer: dict[str, Any]) -> Any:
    """Hit, draw and fail or, if the target's wounds were given, its chance to be out so far."""
    if "take_out" in answer:
        attacks = answer["take_out"]["attacks"]
        names = [f"{place}: {each['attack']}" for place, each in enumerate(attacks, 1)]
        chances, colours = [each["p_out"] for each in attacks], [BLUE] * len(attacks)
        title = f"Taking out {answer['defence']} with {answer['take_out']['wounds']} wounds"
        across = "Out after attack"
    else:
        names, colours = ["Hit", "Draw", "Fail"], [BLUE, GREY, ORANGE]
        chances = [answer[f"p_{name.lower()}"] for name in names]
        title, across = f"{answer['attack']} against {answer['defence']}", ""
    figure = Figure(Bar(x=names, y=doubles(chances), marker_color=colours, texttemplate="%{y:.1%}"))
    figure.update_yaxes(tickformat=".0%", range=[0, 1])
    return styled(figure, title, _lines(answer), across, "Chance")


def table_figure(answer: dict[str, Any]) -> Any:
    """A heat map of the chance to hit."""
    figure = heat_map(answer["p_hit"], answer["attacks"], answer["defences"])
    figure.update_yaxes(autorange="reversed")
    return styled(figure, "Chance to hit", _lines(answer), "Defence", "Attack")


def _lines(answer: dict[str, Any]) -> list[str]:
    return [f"Underworlds, {answer['edition']}", *answer["notes"]]
