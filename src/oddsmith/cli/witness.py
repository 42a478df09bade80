"""The commands that roll the dice: `explain` and `simulate`."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from oddsmith import api
from oddsmith.cli import attack, output
from oddsmith.cli.attack import MEASURES, Answer, headline, order_of, show_notes
from oddsmith.cli.flags import as_flags
from oddsmith.cli.options import Json, Text, Texts, option
from oddsmith.cli.output import percent, say
from oddsmith.cli.scenarios import Given, takes_scenario
from oddsmith.progress import progress_bar
from oddsmith.warhammer import Scenario
from oddsmith.warhammer.compile.endless import ENDLESS
from oddsmith.warhammer.rules.survivors import FALLEN
from oddsmith.warhammer.witness.explanation import read_saves

_RESULTS = {"critical": "critical", "passed": "through", "stopped": "stopped"}
_WITHOUT_A_DIE = {"unsaveable": "skips the save", "devastating": "devastating", "mortal": "mortal"}


@takes_scenario
def explain(
    given: Given,
    dice: Annotated[Text, option("One batch's save dice, as rolled: 1,1,3,4,4,6.")] = None,
    batch: Annotated[
        int | None, option("The batch that --dice saves against. Default: the first.")
    ] = None,
    seed: Annotated[int, option("Rolls every die that is not typed.", min=0)] = 0,
    trial: Annotated[int, option("Which trial of `simulate` to replay, from 0.", min=0)] = 0,
    as_json: Json = False,
) -> None:
    """Follow a Warhammer 40,000 attack die by die.

    \b
    oddsmith explain scenario.toml --dice 1,1,3,4,4,6
    oddsmith explain "10 Hellblaster Squad" "5 Intercessor Squad + Captain" --seed 7
    """
    flags = {name: name for name in ("dice", "batch", "seed", "trial")}
    with as_flags(flags):
        saves = None if dice is None else read_saves(dice)

    @as_flags(flags)
    def question(scenario: Scenario) -> Any:
        if saves and not given.words and ENDLESS in scenario.notes:
            # The target was sized for the weapon's attacks, and more saves than that can be typed.
            (group,) = scenario.target.groups
            larger = group.replace(count=max(group.count, len(saves) + 1))
            scenario = scenario.replace(target=scenario.target.replace(groups=[larger]))
        return api.explain(scenario, dice=saves, seed=seed, trial=trial, batch=batch)

    given.answer(question, as_json, _show)


def _counted(number: int, noun: str) -> str:
    return f"{number} {output.plural(noun, number)}"


def _show(answer: Answer) -> None:
    others = answer["unsaved"] - answer["failures"]
    failed = _counted(answer["failures"], "failed save")
    failed += f" and {_counted(others, 'wound')} with no save" if others else ""
    slain, lost = (
        _counted(answer["models_slain"], "model"),
        _counted(answer["wounds_lost"], "wound"),
    )
    say(f"{failed}: {slain} slain, {lost} lost.", "bold")
    source = "Saves as typed, any other dice" if answer["dice"] else "Dice"
    trial = f", trial {answer['trial']}" if answer["trial"] else ""
    say(f"Rules {answer['ruleset']}. {source} from seed {answer['seed']}{trial}.")
    for batch in answer["batches"]:
        output.heading(f"{batch['name']}: {batch['profile']}")
        if not answer["dice"]:
            _show_rolls(batch)
        for order in batch["orders"]:
            if len(order) > 1:
                say(f"  Order: {', '.join(order)}")
        _show_steps(batch["steps"])
    if answer["held"]:
        output.heading("Held until the other attacks are over")
        _show_steps(answer["held"])
    output.heading("Left")
    left = (list(each.values()) for each in answer["left"] if not each["group"].startswith(FALLEN))
    output.table(["Group", "Models", "Wounds"], left)
    show_notes(answer)


def _face(rolled: Answer) -> str:
    first = rolled["rerolled_from"]
    return f"{rolled['die']}" if first is None else f"{first}>{rolled['die']}"


def _show_rolls(batch: Answer) -> None:
    strength = f", Strength {batch['strength']}" if batch["strength"] else ""
    counts = (_counted(batch[f"{noun}s"], noun) for noun in ("attack", "hit", "wound"))
    say(f"  {', '.join(counts)}{strength}")
    for stage in dict.fromkeys(rolled["stage"] for rolled in batch["rolls"]):
        parts = []
        for result, words in _RESULTS.items():
            own = [r for r in batch["rolls"] if (r["stage"], r["result"]) == (stage, result)]
            if own:
                parts.append(f"{' '.join(map(_face, own))} {words}")
        say(f"  {stage[:1].upper()}{stage[1:]} rolls: {'; '.join(parts)}")


def _damage(step: Answer) -> str:
    parts = ["set to 0"] if step["negated"] else []
    parts += [f"{r['stage']} {_face(r)} {r['result']}" for r in step["rolls"]]
    for hit in step["damage"]:
        details = [] if hit["rolled"] is None else [f"rolled {hit['rolled']}"]
        if hit["feel_no_pain"]:
            details.append(f"Feel No Pain {' '.join(map(str, hit['feel_no_pain']))}")
        outcome = f"{hit['group']} loses {hit['wounds_lost']} of {hit['damage']}"
        outcome += f" ({', '.join(details)})" if details else ""
        parts.append(f"{outcome}, slain" if hit["slain"] else outcome)
    return "; ".join(parts)


def _show_steps(steps: Sequence[Answer]) -> None:
    if not steps:
        return
    rows = [
        [
            _WITHOUT_A_DIE.get(step["kind"])
            or _face(step) + ("" if step["kind"] == "save" else " (critical)"),
            step["group"] or "-",
            f"{step['needs']}+" if step["needs"] else "-",
            step["result"],
            _damage(step),
            ", ".join(f"{g['models']} {g['group']}" for g in step["left"] if g["models"]) or "none",
        ]
        for step in steps
    ]
    output.block(["Die", "Group", "Needs", "Result", "Damage", "Left"], rows, left=range(6))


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

    given.answer(question, as_json, _show_simulation)


def _estimate(measure: Answer, sign: str = "") -> str:
    return f"{measure['mean']:{sign}.3f} ± {measure['se']:.3f}"


def _changes(rival: Answer) -> Iterator[str]:
    for name in ("models_slain", "wounds_lost"):
        yield from (f"{rival[name]['mean']:.3f}", _estimate(rival["change"][name], "+"))


def _show_simulation(answer: Answer) -> None:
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
