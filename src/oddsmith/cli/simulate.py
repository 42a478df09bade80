"""`oddsmith simulate`."""

from typing import Annotated, Any

import typer

from oddsmith import api
from oddsmith.cli import output
from oddsmith.cli.attack import Answer, headline, show_losses, show_notes
from oddsmith.cli.blame import as_flags
from oddsmith.cli.output import Json, percent, say
from oddsmith.cli.scenarios import Given, takes_scenario
from oddsmith.warhammer import Scenario

_MEASURES = ("attacks", "hits", "wounds", "unsaved", "wounds_lost", "models_slain")


@takes_scenario
def simulate(
    given: Given,
    trials: Annotated[
        int, typer.Option(min=2, help="How many times to roll the attack.")
    ] = 100_000,
    seed: Annotated[int, typer.Option(min=0, help="The same seed rolls the same dice.")] = 0,
    compare: Annotated[
        list[str] | None,
        typer.Option(help="Another order to play on the same dice, or 'all'. May be repeated."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Roll a Warhammer 40,000 attack many times, as a check on the exact odds.

    \b
    oddsmith simulate scenario.toml --trials 1000000 --seed 7
    oddsmith simulate scenario.toml --order invuln,armour --compare armour,invuln
    """

    @as_flags({name: name for name in ("trials", "seed", "compare")})
    def question(scenario: Scenario) -> Any:
        with output.progress("Rolling") as report:
            return api.simulate(
                scenario, trials=trials, seed=seed, compare=compare or (), progress=report
            )

    given.answer(question, as_json, _show)


def _order(answer: Answer) -> str:
    order = answer["order"]
    return order if isinstance(order, str) else ", ".join(order)


def _estimate(measure: Answer, sign: str = "") -> str:
    return f"{measure['mean']:{sign}.3f} ± {measure['se']:.3f}"


def _show(answer: Answer) -> None:
    say(headline(answer), "bold")
    say(
        f"Estimated from {answer['trials']:,} trials, seed {answer['seed']}; ± is a standard error."
    )
    order = f", order {_order(answer)}" * (len(answer["groups"]) > 1)
    output.heading(f"Rules {answer['ruleset']}{order}")
    for batch in answer["batches"]:
        say(f"  {batch['name']}: {'; '.join([batch['profile'], *batch['tactics']])}")
    rows = [[name.replace("_", " ").capitalize(), _estimate(answer[name])] for name in _MEASURES]
    rows.append(["Wipe", f"{percent(answer['p_wipe'], 2)} ± {answer['p_wipe_se']:.2%}"])
    if hazard := answer["hazardous"]:
        rows.append(["Hazardous: mortal wounds taken", _estimate(hazard["mortal_wounds"])])
        if hazard["models_slain"]:
            rows.append(["Hazardous: own models slain", _estimate(hazard["models_slain"])])
    say()
    output.table(["", "On average"], rows)
    show_losses(answer)
    if answer["compared"]:
        output.heading("Other orders, on the same dice")
        output.table(
            ["Order", "Slain", "Change", "Wounds lost", "Change", "Wipe"],
            (
                [
                    _order(rival),
                    f"{rival['models_slain']['mean']:.3f}",
                    _estimate(rival["change"]["models_slain"], "+"),
                    f"{rival['wounds_lost']['mean']:.3f}",
                    _estimate(rival["change"]["wounds_lost"], "+"),
                    percent(rival["p_wipe"], 2),
                ]
                for rival in answer["compared"]
            ),
        )
    show_notes(answer)
