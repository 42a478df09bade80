from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any

from oddsmith import api
from oddsmith.charts.numbers import number
from oddsmith.cli import output
from oddsmith.cli.options import Exact, Json, flag, option
from oddsmith.cli.output import percent, say
from oddsmith.cli.scenarios import Given, takes_scenario
from oddsmith.errors import blaming
from oddsmith.warhammer import load_ruleset

Answer = Mapping[str, Any]
MEASURES = ("attacks", "hits", "wounds", "unsaved", "wounds_lost", "models_slain")
_REMOTE = 0.05


@takes_scenario
def attack(
    given: Given,
    full: Annotated[bool, flag("--full", "Whole distributions of the totals.")] = False,
    versus: Annotated[str, option("A second ruleset to set beside the first.")] = "",
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """The odds of a Warhammer 40,000 attack.

    \b
    oddsmith attack "10 Hellblaster Squad" "5 Intercessor Squad + Captain"
    oddsmith attack --attacks 15 --skill 3+ --strength 4 --toughness 6 --save 4+
    oddsmith attack scenario.toml
    """
    if versus:
        with blaming("--versus"):
            rules = load_ruleset(versus)
        given.answer(lambda s: api.versus(s, rules, exact=exact, full=full), as_json, _show_versus)
    else:
        given.answer(lambda s: api.attack(s, exact=exact, full=full), as_json, show)


def mean(distribution: Answer) -> str:
    """A distribution's mean, for a table."""
    return f"{number(distribution['mean']):.2f}"


def losses(part: Answer) -> list[str]:
    """The cells for models slain, wounds lost and the chance of a wipe."""
    return [mean(part["models_slain"]), mean(part["wounds_lost"]), percent(part["p_wipe"])]


def order_of(answer: Answer) -> str:
    """The defender's order, or the policy's name."""
    return answer["order"] if isinstance(answer["order"], str) else ", ".join(answer["order"])


def show_rules(answer: Answer) -> None:
    """The heading that names the ruleset and, if there is a choice, the order."""
    order = f", order {order_of(answer)}" if len(_standing(answer)) > 1 else ""
    output.heading(f"Rules {answer['ruleset']}{order}")


def _standing(answer: Answer) -> list[Answer]:
    return [group for group in answer["groups"] if group["models"]]


def headline(answer: Answer, whom: str = "the target") -> str:
    """The answer in a sentence: the kill chance, or the losses when a wipe is remote."""
    models = sum(group["models"] for group in answer["groups"])
    lost = f"{mean(answer['wounds_lost'])} wounds"
    if models > 1:
        lost = f"{mean(answer['models_slain'])} models and {lost}"
    wipe = answer["p_wipe"]
    if number(wipe) >= _REMOTE:
        return f"{percent(wipe)} to destroy {whom}, which loses {lost} on average."
    remote = f" The chance to destroy it is {percent(wipe)}." if number(wipe) else ""
    return f"On average {whom} loses {lost}.{remote}"


def show(answer: Answer) -> None:
    if not answer["batches"]:
        say("No attack is made: no weapon is known that could make it.", "bold")
        show_notes(answer)
        return
    say(headline(answer), "bold")
    if isinstance(answer["p_wipe"], str):
        say(f"Exactly: {answer['models_slain']['mean']} slain; {answer['p_wipe']} to wipe.")
    show_working(answer)
    header = ["", "Attacks", "Hits", "Wounds", "Unsaved", "Wounds lost", "Slain"]
    rows = [[b["name"], *(mean(b[s]) for s in MEASURES[:4]), "", ""] for b in answer["batches"]]
    total = ["On average", *(mean(answer[stage]) for stage in MEASURES)]
    output.block(header, [*(rows if len(rows) > 1 else []), total])
    show_losses(answer)
    if hazard := answer["hazardous"]:
        cost = f"{mean(hazard['mortal_wounds'])} mortal wounds"
        if hazard["models_slain"]:
            cost += f" and {mean(hazard['models_slain'])} models"
        say()
        say(f"Hazardous: {hazard['tests']} tests cost the attacker {cost} on average.")
    show_notes(answer)


def show_working(answer: Answer) -> None:
    """Each batch's profile and the rolls that it needs."""
    show_rules(answer)
    for batch in answer["batches"]:
        say(f"  {batch['name']}: {batch['profile']}")
        for tactic in batch["tactics"]:
            say(f"    {tactic}")
        hit = "hit automatically" if batch["hit"] is None else _roll("hit", [batch["hit"]])
        by_roll: dict[str, list[str]] = {}
        for save in batch["saves"]:
            saving = f"save {save['needs']}+" if save["needs"] else "no save"
            rolls = f"{hit}, {_roll('wound', batch['wound'])}, {saving}"
            line = f"{rolls}: {_tidy(save['per_attack'])} an attack"
            by_roll.setdefault(line, []).append(save["group"])
        for line, groups in by_roll.items():
            say(f"    {line}" + (f" ({', '.join(groups)})" if len(by_roll) > 1 else ""))


def _roll(verb: str, needs: list[int]) -> str:
    return f"cannot {verb}" if needs == [7] else f"{verb} {' or '.join(f'{n}+' for n in needs)}"


def _tidy(value: float | str) -> str:
    """A small fraction where the number is one, else a decimal."""
    size = number(value)
    simple = Fraction(size).limit_denominator(1296)
    return str(simple) if abs(simple - size) < 1e-12 else f"{size:.4f}"


def show_losses(answer: Answer) -> None:
    """The at-least table, each group's losses, and the points."""
    groups = _standing(answer)
    if sum(group["models"] for group in groups) == 1:
        output.distribution_table("Wounds lost", answer["wounds_lost"])
    else:
        output.distribution_table("Models slain", answer["models_slain"])
    if len(groups) > 1:
        rows = [[group["name"], group["models"], *losses(group)] for group in groups]
        output.block(["Group", "Models", "Slain", "Wounds lost", "All slain"], rows)
    if points := answer["points"]:
        per_100 = points["per_100"]
        rate = "" if per_100 is None else f", or {number(per_100):.1f} for each 100 spent"
        say()
        say(f"Points destroyed: {number(points['destroyed']):.1f} on average{rate}.")


def show_notes(answer: Answer) -> None:
    """What was applied, what could be, and what was not."""
    if answer.get("applied"):
        output.heading("Applied")
        output.paragraph("; ".join(answer["applied"]))
    output.bullets("Available, with --with NAME", answer.get("available", ()))
    output.bullets("Not applied", answer["ignored"])
    if answer.get("unchecked"):
        output.heading("Applied, but not checked against printed text")
        output.paragraph("; ".join(answer["unchecked"]))
    output.bullets("Notes", answer["notes"])


def _show_versus(first: Answer) -> None:
    second, change = first["versus"], first["difference"]
    for answer in (first, second):
        say(f"{answer['ruleset']}: {headline(answer)}", "bold")
    rows = []
    for stage in MEASURES:
        one, other = (number(answer[stage]["mean"]) for answer in (first, second))
        title = stage.replace("_", " ").capitalize()
        rows.append([title, f"{one:.2f}", f"{other:.2f}", f"{other - one:+.2f}"])
    wipes = (percent(answer["p_wipe"]) for answer in (first, second))
    rows.append(["Wipe", *wipes, f"{number(change['p_wipe']):+.1%}"])
    output.block(["", first["ruleset"], second["ruleset"], "Change"], rows)
    show_working(first)
    show_working(second)
    shared = ("ignored", "unchecked", "notes")
    show_notes({key: list(dict.fromkeys(first[key] + second[key])) for key in shared})
