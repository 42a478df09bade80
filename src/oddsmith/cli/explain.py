from collections.abc import Sequence
from typing import Annotated, Any

from oddsmith import api
from oddsmith.cli import output
from oddsmith.cli.attack import Answer, show_notes
from oddsmith.cli.flags import as_flags
from oddsmith.cli.options import Json, Text, option
from oddsmith.cli.output import say
from oddsmith.cli.scenarios import Given, takes_scenario
from oddsmith.warhammer import Scenario
from oddsmith.warhammer.compile.endless import ENDLESS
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
    output.table(["Group", "Models", "Wounds"], (list(group.values()) for group in answer["left"]))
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
