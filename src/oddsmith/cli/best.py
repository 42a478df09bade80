"""`oddsmith best`: the units, weapons and wargear that do most against a target."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from oddsmith import api
from oddsmith.charts import matrix as view
from oddsmith.charts.matrix import MEASURES, Data
from oddsmith.charts.numbers import number
from oddsmith.cli import output
from oddsmith.cli.fights import Full, some, takes_terms
from oddsmith.cli.flags import naming_states
from oddsmith.cli.options import Db, Exact, Json, Text, ask, flag, option
from oddsmith.errors import InputError
from oddsmith.fielding.refits import DEFAULT

_SHARES = {
    "wounds": "the mean share of its wounds lost",
    "slain": "the mean share of its models slain",
    "kill": "the chance to destroy it",
}
_WORDS = {"units": ["Unit", "Wargear"], "weapons": ["Weapon", "Carried by"]}


@partial(takes_terms, roles=("attacker", "target"))
def best(
    terms: dict[str, Any],
    against: Annotated[
        Text, option("A unit, or one of the panel. Default: all the panel.", "TARGET")
    ] = None,
    unit: Annotated[Text, flag("--for", "Rank this unit's loadouts and options.", "UNIT")] = None,
    faction: Annotated[str, option("The attackers' faction.")] = "",
    target_faction: Annotated[str, option("The target's faction.")] = "",
    by: Annotated[str, option("Rank by wounds, slain or kill.")] = "wounds",
    top: Annotated[str, option("Rows for each phase; 0 is all.", "N")] = "10",
    legends: Annotated[bool, flag("--legends", "Include Legends units.")] = False,
    default_wargear: Annotated[bool, flag("--default-wargear", "Try no wargear option.")] = False,
    full: Full = False,
    db: Db = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """The units and weapons that kill a target most efficiently, or a unit's best wargear.

    Example: oddsmith best --against "5 Terminator Squad" --faction Necrons

    Example: oddsmith best --for "Havocs"
    """
    if not (against or unit or faction):
        raise InputError("give --against TARGET, --for UNIT or --faction NAME. See --help.")
    request: Any = {"against": against, "for": unit, "faction": faction}
    request |= {"target_faction": target_faction, "default_wargear": default_wargear}
    request |= terms | {"by": by, "top": top, "legends": legends}
    with naming_states():
        answer = ask(api.best, db, request, "Attacks", exact=exact)
    output.emit(answer, as_json, lambda answer: _show(answer, full))


def _show(answer: Data, full: bool) -> None:
    targets = answer["targets"]
    output.say(f"{answer['for'] or 'The best'} against {answer['against']}", "bold")
    output.say(view.conditions(answer))
    if len(targets) > 1:
        output.paragraph(", ".join(f"{n}: {each['name']}" for n, each in enumerate(targets, 1)))
    ignored = [line for target in targets for line in target["ignored"]]
    kinds = [kind for kind in ("loadouts", "options", "units", "weapons") if answer.get(kind)]
    for kind in kinds:
        for melee in (False, True):
            if rows := [row for row in answer[kind] if row["melee"] == melee]:
                output.heading(f"{kind.capitalize()}, {view.phase(melee)}")
                _table(answer, kind, rows)
                ignored += [line for row in rows for line in row["ignored"]]
                if kind == "loadouts":
                    _the_first(answer, rows[0])
        if kind == "weapons":
            output.paragraph("Each weapon is one copy, as printed, with no unit's abilities.")
    worth = "a target's points" if answer["damage_in"] == "points" else "100"
    share = _SHARES[answer["by"]]
    if len(targets) > 1:
        share += ", averaged over the targets, whose numbered columns show that share"
    output.say()
    output.paragraph(
        f"Damage is {worth} times {share}. 'Per 100' is the damage for each 100 points spent. "
        "'Gaps' counts the attacker's rules that are left out. "
        + ("A loadout combines options. " if "loadouts" in kinds else "")
        + "Wargear options are tried one at a time, each as often as allowed."
    )
    if any(row.get("uncapped") for kind in kinds for row in answer[kind]):
        output.paragraph(
            "* The data lets any number of models take this. It lacks some limits, so check "
            "the printed datasheet."
        )
    some("What is legal is uncertain", answer.get("legality", []), full)
    some("Rules not applied", view.not_applied(ignored), full)
    some("Not ranked", answer["left_out"], full, 3)
    some("Notes", answer["notes"], full)


def _the_first(answer: Data, first: Data) -> None:
    """All that the best loadout carries, and the targets against which another does better."""
    carried = ", ".join(f"{count} x {name}" for name, count in first["wargear"].items())
    output.say()
    output.paragraph(f"At full strength, the first carries {carried}.")
    if first["option"] != DEFAULT:
        output.paragraph("To use it in another command, name the unit:")
        output.say(f'  "{first["unit"]}"')
    own = [each for each in answer["trade_offs"] if each["melee"] == first["melee"]]
    if better := [each for each in own if number(each["gives_up"]) > 0]:
        output.say()
        output.paragraph("What the first gives up to the best loadout against one target:")
        for each in better:
            share = output.percent(each["gives_up"])
            output.paragraph(f"{each['target']}: {each['option']}", f"  {share:>6}  ")
    elif own:
        output.paragraph("No loadout does better against any one target.")


def _table(answer: Data, kind: str, rows: Sequence[Data]) -> None:
    targets, priced = answer["targets"], bool(rows[0].get("points"))
    words = _WORDS.get(kind, ["Wargear"])
    means = ["Kill", "Slain", "Wounds"] if len(targets) == 1 else range(1, len(targets) + 1)
    numbers = [*map(str, means), "Damage"]
    header = ["", *words, *(["Points", *numbers, "Per 100"] if priced else numbers)]
    factions = len({row.get("faction") for row in rows}) > 1
    lines = [
        [
            row["rank"] or "",
            *_words(kind, row, factions),
            *([f"{row['points']:g}"] if priced else []),
            *_means(answer, row),
            *(f"{number(row[key]):.1f}" for key in ("damage", "rating")[: 1 + priced]),
            len(row["ignored"]),
        ]
        for row in rows
    ]
    output.ranking([*header, "Gaps"], lines, len(words))


def _words(kind: str, row: Data, factions: bool) -> list[str]:
    if kind == "weapons":
        first, *others = row["carried_by"]
        return [row["name"], f"{first} and {len(others)} more" if others else first]
    name = row["name"] + (f" ({row['faction']})" if factions else "")
    option = row["option"] + (" *" if row["uncapped"] else "")
    return [name, option] if kind == "units" else [option]


def _means(answer: Data, row: Data) -> list[str]:
    cells, chance = row["cells"], MEASURES["kill"].text
    if len(cells) == 1:
        means = (number(cells[0][key]) for key in ("models_slain", "wounds_lost"))
        return [chance(cells[0]["p_wipe"]), *(f"{mean:.2f}" for mean in means)]
    if answer["by"] == "slain":
        pairs = zip(cells, answer["targets"], strict=True)
        return [chance(number(cell["models_slain"]) / each["models"]) for cell, each in pairs]
    return [chance(cell[MEASURES[answer["by"]].key]) for cell in cells]
