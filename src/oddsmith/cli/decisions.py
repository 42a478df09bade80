"""The commands that give advice on a Warhammer 40,000 attack."""

from functools import partial
from pathlib import Path
from typing import Annotated

from oddsmith import api, files, reading
from oddsmith.charts.numbers import number
from oddsmith.cli import output
from oddsmith.cli.attack import Answer, headline, losses, show_losses, show_notes, show_working
from oddsmith.cli.flags import as_flags
from oddsmith.cli.options import Exact, Json, option
from oddsmith.cli.output import percent, say
from oddsmith.cli.scenarios import Given, takes_scenario
from oddsmith.errors import InputError, in_field

_GOALS = {
    "models": "models slain",
    "survive": "chance of a wipe",
    "wounds": "wounds lost",
    "points": "points lost",
}
_MOST_RULE_ROWS = 30


def goal_name(goal: str) -> str:
    """What a goal measures."""
    return _GOALS.get(goal) or f"chance to lose {goal.removeprefix('keep ')}"


def goal_value(goal: str, value: float | str) -> str:
    """A chance as a percentage, or else a mean."""
    return percent(value) if "chance" in goal_name(goal) else f"{number(value):.3f}"


def goal_change(goal: str, gain: Answer) -> str:
    """The same of a gain, with its sign."""
    if not (change := number(gain["goal"])):
        return "none"
    return f"{change:+.1%}" if "chance" in goal_name(goal) else f"{change:+.3f}"


@takes_scenario
def orders(given: Given, exact: Exact = False, as_json: Json = False) -> None:
    """Rank the defender's orders, and say which to declare for each number of wounds.

    \b
    oddsmith orders "10 Hellblaster Squad" "10 Boyz + Warboss"
    """
    given.answer(lambda scenario: api.orders(scenario, exact=exact), as_json, _show_orders)


def _show_orders(answer: Answer) -> None:
    goal, best, first = answer["goal"], answer["best"], answer["orders"][0]
    value = f"{goal_name(goal)} {goal_value(goal, first['goal'])}"
    if len(answer["orders"]) > 1:
        say(f"The best fixed order is {', '.join(first['order'])}: {value}.", "bold")
    else:
        say(f"There is only one legal order: {value}.", "bold")
    ranked = answer["orders"]
    if number(best["goal"]) < number(first["goal"]) * (1 - 1e-9):
        say(f"Choosing as the dice fall makes that {goal_value(goal, best['goal'])}.")
        ranked = [best, *ranked]
    own = goal not in ("models", "wounds", "survive")  # those have their columns already
    title = [goal_name(goal)[0].upper() + goal_name(goal)[1:]] if own else []
    rows = [
        [
            "(chosen as the dice fall)" if row["order"] == "best" else ", ".join(row["order"]),
            *([goal_value(goal, row["goal"])] if own else []),
            f"{number(row['mean']):.4f}",
            f"{row['sd']:.2f}",
            f"{number(row['wounds_lost']):.2f}",
            percent(row["p_no_losses"]),
            percent(row["p_wipe"]),
        ]
        for row in ranked
    ]
    output.block(["Order", *title, "Slain", "sd", "Wounds lost", "No losses", "Wipe"], rows)
    if answer["rule"] and len(answer["orders"]) > 1:
        _show_rule(answer)
    show_notes(answer)


def _show_rule(answer: Answer) -> None:
    output.heading(f"What to declare against {answer['rule_for']}")
    rule = answer["rule"]
    if len({tuple(row["order"]) for row in rule}) == 1:
        say(f"  Always {', '.join(rule[0]['order'])}.")
        return
    others = list(rule[0]["pending"])
    rows = [[*row["pending"].values(), _span(row), ", ".join(row["order"])] for row in rule]
    header = [*(name.capitalize() for name in others), "Saves to roll", "Order"]
    output.table(header, rows[:_MOST_RULE_ROWS], left=(len(others) + 1,))
    if len(rows) > _MOST_RULE_ROWS:
        say(f"  --json has the other {len(rows) - _MOST_RULE_ROWS} rows.")


def _span(row: Answer) -> str:
    return str(row["most"]) if row["fewest"] == row["most"] else f"{row['fewest']} to {row['most']}"


@takes_scenario
def plan(given: Given, exact: Exact = False, as_json: Json = False) -> None:
    """The attacker's best profiles, weapon order and re-rolls, against the best defence.

    \b
    oddsmith plan "10 Hellblaster Squad + Lieutenant" "5 Terminator Squad"
    """
    given.answer(lambda scenario: api.plan(scenario, exact=exact), as_json, _show_plan)


def _show_plan(answer: Answer) -> None:
    result = answer["result"]
    goal = result["goal"]
    best, obvious = (goal_value(goal, answer[key]["goal"]) for key in ("best", "obvious"))
    verdict = f"The obvious play is the best: {goal_name(goal)} {best}."
    if any(map(number, answer["gain"].values())):
        verdict = f"The best play makes the {goal_name(goal)} {best}; the obvious one, {obvious}."
    say(verdict, "bold")
    say(headline(result))
    show_working(result)
    if rows := [
        [choice["what"], "yes" if choice["taken"] else "no", goal_change(goal, choice["gain"])]
        for choice in answer["choices"]
    ]:
        output.block(["Choice", "Make it?", f"Alone, on {goal_name(goal)}"], rows)
    show_notes(result)


@takes_scenario
def needed(
    given: Given,
    chance: Annotated[str, option("The chance to destroy the target.")] = "85%",
    more: Annotated[str, option("Add copies of this weapon only.")] = "",
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """How many models or attacks it takes to destroy the target.

    \b
    oddsmith needed "Hellblaster Squad" "5 Terminator Squad" --chance 85%
    """
    given.margin, given.asks = None, {"reinforced": True}
    with in_field("--chance"):
        reading.chance(chance)
    question = partial(api.needed, chance=chance, weapon=more, exact=exact)
    given.answer(as_flags({"weapon": "more"})(question), as_json, _show_needed)


def _show_needed(answer: Answer) -> None:
    size, unit, wanted = answer["needed"], answer["unit"], f"{answer['chance'] * 100:.15g}%"
    if size is None:
        say(f"No number of {unit} reaches {wanted}: {answer['reason']}.", "bold")
    else:
        whole, most = answer["unit_size"] or size, answer["most_models"]
        amount = f"{whole} {output.plural(unit.removesuffix('s'), whole)}"
        amount = f"a unit of {amount}" if whole > size else amount
        say(f"It takes {amount} to reach {wanted}: {percent(answer['p_wipe'])}.", "bold")
        if answer["unit_size"] and most and whole > most:
            say(f"That is more than the datasheet allows: {most} at most.", "bold")
        if size:
            say(f"With one fewer the chance is {percent(answer['p_wipe_one_fewer'])}.")
    if answer["unit"] == "models":
        who = f"{size} of them" if (answer["unit_size"] or 0) > (size or 0) else "Each model"
        say(f"{who} can use: {', '.join(answer['scaled'])}.")
    if answer["fixed"]:
        say(f"Besides them, in every case: {', '.join(answer['fixed'])}.")
    show_notes(answer)


@takes_scenario
def combine(given: Given, exact: Exact = False, as_json: Json = False) -> None:
    """Several units attack one target: the kill chance after each.

    Name the attackers in order and the target last, or give scenario files with one target.

    \b
    oddsmith combine "10 Hellblaster Squad" "Ballistus Dreadnought" "5 Terminator Squad"
    """
    words = given.words
    endings = {*files.FORMATS, ".txt"}
    if words and all(word == "-" or Path(word).suffix.lower() in endings for word in words):
        scenarios = [scenario for word in words for scenario in given.from_file(word)]
    elif len(words) > 1:
        if len(words) > 2:
            given.one_attacker_only()
        scenarios = [given.by_name(attacker, words[-1]) for attacker in words[:-1]]
        given.each_attacks_once(scenarios)
    else:
        raise InputError("name the attackers and then the target, or give scenario files.")
    given.many = True
    given.save(scenarios)
    output.emit(api.combine(scenarios, exact=exact), as_json, _show_combined)


def _show_combined(answer: Answer) -> None:
    say(headline(answer["after"][-1]), "bold")
    rows = [[each["name"], *losses(each), ", ".join(each["weapons"])] for each in answer["after"]]
    output.block(["After", "Slain", "Wounds lost", "Destroyed", "Weapons"], rows, left=(0, 4))
    show_losses(answer["after"][-1])
    show_notes(answer)


@takes_scenario
def exchange(given: Given, exact: Exact = False, as_json: Json = False) -> None:
    """A round of melee, in which the survivors strike back.

    \b
    oddsmith exchange "10 Boyz" "5 Assault Intercessor Squad" --charged
    """
    if not given.words:
        raise InputError("name two units, or give a scenario file that has strike_back.")
    if len(given.words) != 2:
        given.answer(lambda scenario: api.exchange(scenario, exact=exact), as_json, _show_exchange)
        return
    first, reply = (given.by_name(*given.words, reverse=back, melee=True) for back in (False, True))
    given.save([first])
    output.emit(api.exchange(first, reply, exact=exact), as_json, _show_exchange)


def _show_exchange(answer: Answer) -> None:
    say(headline(answer["first"]), "bold")
    say(headline(answer["reply"], "the attacker"), "bold")
    reply = {"ruleset": answer["first"]["ruleset"], "order": "best", **answer["reply"]}
    for title, half in (
        ("The first attack, and the target's losses", answer["first"]),
        (
            "The blows in return, listed as before the first attack, and the attacker's losses",
            reply,
        ),
    ):
        output.heading(title)
        show_working(half)
        show_losses(half)
    show_notes(answer)
