"""Figures for what the Risk api functions answer."""

from collections import defaultdict
from math import sqrt
from typing import Any

from plotly.graph_objects import Bar, Figure

from oddsmith.charts.figure import BLUE, GREY, ORANGE, bars, doubles, heat_map, label, styled
from oddsmith.charts.numbers import number

_WIDTHS = 24
_BOW = 0.25
_MOST_LABELLED = 12
_PLAIN_LINES = {"mode": "lines", "hoverinfo": "skip", "showlegend": False}


def battle_figure(answer: dict[str, Any]) -> Any:
    """Every ending: defenders left to the left of 0, and the conquerors to the right."""
    held = bars(answer["defenders_left"], "Defender holds", ORANGE, first=1)
    held.update(x=[-n for n in held.x], customdata=held.x)
    held.update(hovertemplate="%{customdata} defenders left: %{y:.2%}<extra></extra>")
    taken = bars(answer["attackers_left"], "Attacker wins", BLUE, first=answer["stop_at"] + 1)
    taken.update(hovertemplate="%{x} attackers left: %{y:.2%}<extra></extra>")
    figure = Figure([held, taken]).update_layout(barmode="overlay", yaxis_tickformat=".1~%")
    across = "Defenders left (below 0) or attackers left"
    return styled(figure, _title(answer), [answer["counting"], *answer["notes"]], across, "Chance")


def table_figure(answer: dict[str, Any]) -> Any:
    """A heat map of the chance to win."""
    figure = heat_map(answer["p_win"], answer["armies"], answer["defenders"])
    title = f"The attacker's chance to win{_variants(answer)}"
    lines = [answer["counting"], *answer["notes"]]
    return styled(_whole_ticks(figure), title, lines, "Defenders", "Attacking armies")


def rounds_figure(answer: dict[str, Any]) -> Any:
    """One round's losses, as a stacked bar for each pairing of dice."""
    traces: dict[int, list[tuple[str, float | str]]] = defaultdict(list)
    for each in answer["rounds"]:
        for outcome in each["outcomes"]:
            pairing = f"{each['attack_dice']} v {each['defence_dice']}"
            traces[outcome["attackers_lost"]].append((pairing, outcome["p"]))
    figure = Figure(layout={"barmode": "stack", "yaxis_tickformat": ".0%"})
    for lost, points in traces.items():
        pairings, chances = zip(*points, strict=True)
        name = f"Attacker loses {lost}"
        figure.add_trace(Bar(x=pairings, y=doubles(chances), name=name, texttemplate="%{y:.1%}"))
    lines = ["The defender loses the other pairs.", *answer["notes"]]
    return styled(figure, f"One round{_variants(answer)}", lines, "Dice", "Chance")


def flow_figure(answer: dict[str, Any]) -> Any:
    """The battle as a chain of states. Thicker lines and larger discs carry more probability."""
    states, figure = answer["states"], Figure()
    lines: dict[int, list[dict[str, Any]]] = defaultdict(list)
    size = max(answer["attackers"], states[0]["defenders"])
    for link in answer["links"]:
        width = round(sqrt(number(link["p"])) * _WIDTHS) + 1
        lines[width] += _path(states[link["source"]], states[link["target"]])
    largest = min(56, 460 / (size + 1))
    for width, points in sorted(lines.items()):
        style = {"width": width / _WIDTHS * largest / 3, "color": "#b9c2cb", "shape": "spline"}
        figure.add_scatter(**_places(points), line=style, **_PLAIN_LINES)
    for ending, name, colour, side in (
        (None, "Still fighting", GREY, "top left"),
        ("win", "Attacker wins", BLUE, "middle left"),
        ("loss", "Defender holds", ORANGE, "bottom center"),
    ):
        points = [state for state in states if state["ending"] == ending]
        chances = doubles([state["p"] for state in points])
        sizes = [3 + largest * sqrt(p) for p in chances]
        figure.add_scatter(
            **_places(points),
            name=name,
            mode="markers+text" if size <= _MOST_LABELLED else "markers",
            marker={"size": sizes, "color": colour, "opacity": 1},
            customdata=chances,
            text=list(map(label, chances)),
            textposition=side,
            hovertemplate="%{y} attackers, %{x} defenders: %{customdata:.2%}<extra></extra>",
        )
    subtitle = ["The chance of passing through each state, from the start at top right."]
    subtitle += answer["notes"]
    figure.update_layout(legend_itemsizing="constant")
    figure.update_xaxes(zeroline=False, range=[-0.8, states[0]["defenders"] + 0.5])
    figure.update_yaxes(zeroline=False)
    figure = _whole_ticks(figure)
    return styled(figure, _title(answer), subtitle, "Defenders left", "Attackers left")


def _path(source: dict[str, Any], target: dict[str, Any]) -> list[dict[str, Any]]:
    """A link's points, then a gap. One that skips a state bows round it."""
    lost, slain = (source[side] - target[side] for side in ("attackers", "defenders"))
    middle = {
        "attackers": source["attackers"] - lost / 2 - (_BOW if slain > 1 and not lost else 0),
        "defenders": source["defenders"] - slain / 2 + (_BOW if lost > 1 and not slain else 0),
    }
    return [source, middle, target, {"attackers": None, "defenders": None}]


def _places(states: list[dict[str, Any]]) -> dict[str, list[int | None]]:
    return {"x": [s["defenders"] for s in states], "y": [s["attackers"] for s in states]}


def _whole_ticks(figure: Any) -> Any:
    for axis, update in (("x", figure.update_xaxes), ("y", figure.update_yaxes)):
        if max(n or 0 for trace in figure.data for n in trace[axis]) <= 20:
            update(dtick=1)
    return figure


def _variants(answer: dict[str, Any]) -> str:
    names = ", ".join(answer["variants"]).replace("_", " ")
    return f" ({names})" if names else ""


def _title(answer: dict[str, Any]) -> str:
    defenders = ", ".join(str(territory["defenders"]) for territory in answer["territories"])
    odds = label(number(answer["p_win"]))
    return f"{answer['attackers']} attackers against {defenders}{_variants(answer)}: {odds} to win"
