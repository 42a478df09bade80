"""`what-if`: each single buff, and the options that two named units can really use."""

from collections.abc import Iterator
from functools import partial
from textwrap import wrap
from typing import Annotated

from oddsmith import api
from oddsmith.charts.numbers import number
from oddsmith.cli import output
from oddsmith.cli.attack import Answer, show_notes
from oddsmith.cli.decisions import goal_change, goal_name, goal_value
from oddsmith.cli.flags import as_flags, naming_flags
from oddsmith.cli.options import Exact, Json, Text, flag, option
from oddsmith.cli.output import percent, say
from oddsmith.cli.scenarios import Given, takes_scenario
from oddsmith.errors import InputError

_SIDES = ("attacker", "defender")
_MOST_ROWS = 6
_WIDTH = 48
_NEXT_TO_NONE = 0.01


@takes_scenario
def what_if(
    given: Given,
    cp: Annotated[Text, option("The attacker's command points.")] = None,
    target_cp: Annotated[Text, option("The defender's command points.")] = None,
    full: Annotated[bool, flag("--full", "Print every stratagem, enhancement and aura.")] = False,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """Rank each stratagem, buff and defence: where should the command point go?

    \b
    oddsmith what-if "10 Hellblaster Squad" "5 Terminator Squad"
    oddsmith what-if "10 Boyz" "5 Terminator Squad" --melee --with "War Horde" --cp 1
    """
    show = partial(_show, full=full)
    if len(given.words) == 2:
        request = given.request(*given.words) | given.terms() | {"cp": cp, "target_cp": target_cp}
        with naming_flags(), as_flags({"cp": "cp", "target_cp": "target_cp"}):
            answer = given.ask(api.options, request, exact=exact)
        if given.saving:
            given.scenarios()
        output.emit(answer, as_json, show)
    elif cp or target_cp:
        raise InputError("command points pay for stratagems, so they need two units by name.")
    else:
        given.margin = 2  # Sustained Hits 1 can double the hits.
        given.answer(lambda scenario: api.what_if(scenario, exact=exact), as_json, show)


def _show(answer: Answer, full: bool) -> None:
    goal = answer["goal"]
    say(f"As it stands: {goal_name(goal)} {goal_value(goal, answer['base']['goal'])}.", "bold")
    if goal == "models" and number(answer["base"]["goal"]) < _NEXT_TO_NONE:
        say("Hardly a model falls, so --goal wounds will tell the options apart better.")
    if "usable" in answer:
        for side in _SIDES:
            _show_usable(answer, side, full)
        output.heading("Any buff, whatever gives it")
    for side in _SIDES:
        rows = []
        for each in answer["options"]:
            score, change = each["score"], goal_change(goal, each["gain"])
            means = (f"{number(score[key]):.2f}" for key in ("models_slain", "wounds_lost"))
            if each["side"] == side:
                rows.append([each["name"], change, *means, percent(score["p_wipe"])])
        if rows:
            output.block([f"For the {side}", "Change", "Slain", "Wounds lost", "Wipe"], rows)
    if answer["no_effect"]:
        output.heading("Would change no roll")
        output.paragraph("; ".join(answer["no_effect"]))
    show_notes(answer)


def _show_usable(answer: Answer, side: str, full: bool) -> None:
    cp, idle = answer["cp"][side], answer["idle"][side]
    own = [each for each in answer["usable"] if each["side"] == side]
    output.heading(f"What the {side} can use" + ("" if cp is None else f", with {cp} CP"))
    if not own:
        say("  Nothing that changes this attack.")
    for title, paid in (("Stratagem", True), ("Aura or enhancement", False)):
        rows = [each for each in own if (each["kind"] == "stratagem") == paid]
        shown = rows if full or len(rows) <= _MOST_ROWS + 1 else rows[:_MOST_ROWS]
        if shown:
            header = [title, *(["CP", "Per CP"] if paid else []), "Change", "Wipe", ""]
            lines = [line for each in shown for line in _lines(each, answer["goal"], paid)]
            output.block(header, lines, left=(0, len(header) - 1))
        if len(shown) < len(rows):
            say(f"  {len(rows) - len(shown)} more: --full lists them.")
    if idle and (full or len(idle) <= _MOST_ROWS):
        say()
        output.paragraph(f"No use here: {'; '.join(idle)}.")


def _lines(row: Answer, goal: str, paid: bool) -> Iterator[list[str]]:
    """An option's numbers, with its description wrapped beside them."""
    per_cp = "" if row["per_cp"] is None else goal_change(goal, {"goal": row["per_cp"]})
    price = ["?" if row["cost"] is None else str(row["cost"]), per_cp] if paid else []
    cells = [row["name"], *price, goal_change(goal, row["gain"]), percent(row["score"]["p_wipe"])]
    for line in wrap(_described(row), _WIDTH, break_on_hyphens=False):
        yield [*cells, line]
        cells = [""] * len(cells)


def _described(row: Answer) -> str:
    homes = row["detachments"]
    sentences = [
        "Too few CP" if row["affordable"] is False else "",
        row["does"] + (f" ({row['condition']})" if row["condition"] else ""),
        row["lender"] and f"From {row['lender']}",
        row["points"] and f"An enhancement of {row['points']:g} points",
        homes and f"Needs {'one of: ' if homes[1:] else ''}{', '.join(homes)}",
    ]
    return " ".join(f"{each[0].upper()}{each[1:]}." for each in sentences if each)
