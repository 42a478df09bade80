from collections.abc import Iterator
from typing import Annotated, Any

from oddsmith import api
from oddsmith.cli import attack, output
from oddsmith.cli.attack import MEASURES, Answer, headline, order_of
from oddsmith.cli.flags import as_flags
from oddsmith.cli.options import Json, Texts, option
from oddsmith.cli.output import percent, say
from oddsmith.cli.scenarios import Given, takes_scenario
from oddsmith.progress import progress_bar
from oddsmith.warhammer import Scenario


@takes_scenario
def simulate(
    given: Given,
    trials: Annotated[int, option("How many times to roll the attack.", min=2)] = 100_000,
    seed: Annotated[int, option("The same seed rolls the same dice.", min=0)] = 0,
    compare: Annotated[
        Texts, option("Another order to play on the same dice, or 'all'. May be repeated.")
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
        with progress_bar("Rolling") as report:
            rivals = compare or ()
            return api.simulate(scenario, trials=trials, seed=seed, compare=rivals, progress=report)

    given.answer(question, as_json, _show)


def _estimate(measure: Answer, sign: str = "") -> str:
    return f"{measure['mean']:{sign}.3f} ± {measure['se']:.3f}"


def _changes(rival: Answer) -> Iterator[str]:
    for name in ("models_slain", "wounds_lost"):
        yield from (f"{rival[name]['mean']:.3f}", _estimate(rival["change"][name], "+"))


def _show(answer: Answer) -> None:
    say(headline(answer), "bold")
    trials = f"{answer['trials']:,} trials, seed {answer['seed']}"
    say(f"Estimated from {trials}; ± is a standard error.")
    attack.show_rules(answer)
    for batch in answer["batches"]:
        say(f"  {batch['name']}: {'; '.join([batch['profile'], *batch['tactics']])}")
    rows = [[name.replace("_", " ").capitalize(), _estimate(answer[name])] for name in MEASURES]
    rows.append(["Wipe", f"{percent(answer['p_wipe'], 2)} ± {answer['p_wipe_se']:.2%}"])
    if hazard := answer["hazardous"]:
        rows.append(["Hazardous: mortal wounds taken", _estimate(hazard["mortal_wounds"])])
        if hazard["models_slain"]:
            rows.append(["Hazardous: own models slain", _estimate(hazard["models_slain"])])
    output.block(["", "On average"], rows)
    attack.show_losses(answer)
    if answer["compared"]:
        output.heading("Other orders, on the same dice")
        rows = [
            [order_of(rival), *_changes(rival), percent(rival["p_wipe"], 2)]
            for rival in answer["compared"]
        ]
        output.table(["Order", "Slain", "Change", "Wounds lost", "Change", "Wipe"], rows)
    attack.show_notes(answer)
