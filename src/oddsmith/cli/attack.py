"""`oddsmith attack`."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any

import typer

from oddsmith import api
from oddsmith.cli import output
from oddsmith.cli.output import Exact, Json, number, percent, say
from oddsmith.cli.scenarios import Given, takes_scenario
from oddsmith.errors import blaming
from oddsmith.warhammer import load_ruleset

Answer = Mapping[str, Any]
_STAGES = ("attacks", "hits", "wounds", "unsaved", "wounds_lost", "models_slain")
_REMOTE = 0.05


@takes_scenario
def attack(
    given: Given,
    full: Annotated[
        bool, typer.Option("--full", help="Whole distributions of the totals.")
    ] = False,
    versus: Annotated[str, typer.Option(help="A second ruleset to set beside the first.")] = "",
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


def headline(answer: Answer, whom: str = "the target") -> str:
    """The answer in a sentence: the kill chance, or the losses when a wipe is remote."""
    models = sum(group["models"] for group in answer["groups"])
    losses = f"{mean(answer['wounds_lost'])} wounds"
    if models > 1:
        losses = f"{mean(answer['models_slain'])} models and {losses}"
    wipe = answer["p_wipe"]
    if number(wipe) >= _REMOTE:
        return f"{percent(wipe)} to destroy {whom}, which loses {losses} on average."
    remote = f" The chance to destroy it is {percent(wipe)}." if number(wipe) else ""
    return f"On average {whom} loses {losses}.{remote}"


def show(answer: Answer) -> None:
    """An attack's whole answer."""
    if not answer["batches"]:
        say("No attack is made: no weapon is known that could make it.", "bold")
        show_notes(answer)
        return
    say(headline(answer), "bold")
    if isinstance(answer["p_wipe"], str):
        say(f"Exactly: {answer['models_slain']['mean']} slain; {answer['p_wipe']} to wipe.")
    show_working(answer)
    say()
    header = ["", "Attacks", "Hits", "Wounds", "Unsaved", "Wounds lost", "Slain"]
    rows = [[b["name"], *(mean(b[s]) for s in _STAGES[:4]), "", ""] for b in answer["batches"]]
    total = ["On average", *(mean(answer[stage]) for stage in _STAGES)]
    output.table(header, [*(rows if len(rows) > 1 else []), total])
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
    order = answer["order"]
    policy = f"order {order}" if isinstance(order, str) else f"order {', '.join(order)}"
    output.heading(f"Rules {answer['ruleset']}" + f", {policy}" * (len(answer["groups"]) > 1))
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
            say(f"    {line}" + f" ({', '.join(groups)})" * (len(by_roll) > 1))


def _roll(verb: str, needs: list[int]) -> str:
    return f"cannot {verb}" if needs == [7] else f"{verb} {' or '.join(f'{n}+' for n in needs)}"


def _tidy(value: float | str) -> str:
    """A small fraction where the number is one, else a decimal."""
    size = number(value)
    simple = Fraction(size).limit_denominator(1296)
    return str(simple) if abs(simple - size) < 1e-12 else f"{size:.4f}"


def show_losses(answer: Answer) -> None:
    """The at-least table, each group's losses, and the points."""
    groups = answer["groups"]
    alone = sum(group["models"] for group in groups) == 1
    output.distribution_table(
        *(
            ("Wounds lost", answer["wounds_lost"])
            if alone
            else ("Models slain", answer["models_slain"])
        )
    )
    if len(groups) > 1:
        say()
        output.table(
            ["Group", "Models", "Slain", "Wounds lost", "All slain"],
            (
                [
                    g["name"],
                    g["models"],
                    mean(g["models_slain"]),
                    mean(g["wounds_lost"]),
                    percent(g["p_wipe"]),
                ]
                for g in groups
            ),
        )
    if points := answer["points"]:
        rate = (
            ""
            if points["per_100"] is None
            else f", or {number(points['per_100']):.1f} for each 100 spent"
        )
        say()
        say(f"Points destroyed: {number(points['destroyed']):.1f} on average{rate}.")


def show_notes(answer: Answer) -> None:
    """What was applied, what could be, and what was not."""
    if answer.get("applied"):
        output.heading("Applied")
        output.paragraph("; ".join(answer["applied"]))
    output.bullets("Available, with --with NAME", answer.get("available", ()))
    output.bullets("Not applied", answer["ignored"])
    output.bullets("Notes", answer["notes"])


def _show_versus(first: Answer) -> None:
    second, change = first["versus"], first["difference"]
    for answer in (first, second):
        say(f"{answer['ruleset']}: {headline(answer)}", "bold")
    rows = [
        [
            stage.replace("_", " ").capitalize(),
            mean(first[stage]),
            mean(second[stage]),
            f"{number(second[stage]['mean']) - number(first[stage]['mean']):+.2f}",
        ]
        for stage in _STAGES
    ]
    rows.append(
        [
            "Wipe",
            percent(first["p_wipe"]),
            percent(second["p_wipe"]),
            f"{number(change['p_wipe']):+.1%}",
        ]
    )
    say()
    output.table(["", first["ruleset"], second["ruleset"], "Change"], rows)
    show_working(first)
    show_working(second)
    show_notes({key: list(dict.fromkeys(first[key] + second[key])) for key in ("ignored", "notes")})
