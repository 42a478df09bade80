"""`oddsmith best`: the units, weapons and wargear that do most against a target."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from oddsmith import api
from oddsmith.charts import matrix as view
from oddsmith.charts.matrix import MEASURES, Data
from oddsmith.cli import output
from oddsmith.cli.data_transfer import Db
from oddsmith.cli.fights import Full, some, takes_terms
from oddsmith.datasheets.store import open_catalogue
from oddsmith.errors import InputError

_SHARES = {
    "wounds": "the mean share of its wounds lost",
    "slain": "the mean share of its models slain",
    "kill": "the chance to destroy it",
}


@takes_terms
def best(
    terms: dict[str, Any],
    against: Annotated[
        str | None,
        typer.Option(metavar="TARGET", help="A unit, or one of the panel. Default: all the panel."),
    ] = None,
    unit: Annotated[
        str | None, typer.Option("--for", metavar="UNIT", help="Rank this unit's wargear options.")
    ] = None,
    faction: Annotated[str, typer.Option(help="The attackers' faction.")] = "",
    target_faction: Annotated[str, typer.Option(help="The target's faction.")] = "",
    by: Annotated[str, typer.Option(help="Rank by wounds, slain or kill.")] = "wounds",
    top: Annotated[str, typer.Option(metavar="N", help="Rows for each phase; 0 is all.")] = "10",
    legends: Annotated[bool, typer.Option("--legends", help="Include Legends units.")] = False,
    default_wargear: Annotated[
        bool, typer.Option("--default-wargear", help="Try no wargear option.")
    ] = False,
    full: Full = False,
    db: Db = None,
    exact: output.Exact = False,
    as_json: output.Json = False,
) -> None:
    """The units and weapons that kill a target most efficiently, or a unit's best wargear.

    Example: oddsmith best --against "5 Terminator Squad" --faction Necrons

    Example: oddsmith best --for "Devastator Squad"
    """
    if not (against or unit or faction):
        raise InputError("give --against TARGET, --for UNIT or --faction NAME. See --help.")
    request = {"against": against, "for": unit, "faction": faction, "legends": legends}
    more = {
        "target_faction": target_faction,
        "by": by,
        "top": top,
        "default_wargear": default_wargear,
    }
    with open_catalogue(db) as catalogue, output.progress("Attacks") as progress:
        answer = api.best(terms | request | more, catalogue, exact=exact, progress=progress)
    output.emit(answer, as_json, lambda answer: _show(answer, full))


def _show(answer: Data, full: bool) -> None:
    targets = answer["targets"]
    output.say(f"{answer['for'] or 'The best'} against {answer['against']}", "bold")
    output.say(view.conditions(answer["settings"]))
    if len(targets) > 1:
        output.paragraph(", ".join(f"{n}: {each['name']}" for n, each in enumerate(targets, 1)))
    ignored = [line for target in targets for line in target["ignored"]]
    for kind, count in answer["compared"].items():
        for melee in (False, True):
            if rows := [row for row in answer[kind] if row["melee"] == melee]:
                output.heading(f"{kind.capitalize()}, {view.phase(melee)}")
                _table(answer, kind, rows)
                ignored += [line for row in rows for line in row["ignored"]]
        if count and kind == "weapons":
            output.paragraph("Each weapon is one copy, as printed, with no unit's abilities.")
    worth = "a target's points" if answer["damage_in"] == "points" else "100"
    output.say()
    output.paragraph(
        f"Damage is {worth} times {_SHARES[answer['by']]}"
        + ", averaged over the targets, whose numbered columns show that share" * (len(targets) > 1)
        + ". 'Per 100' is the damage for each 100 points spent. 'Gaps' counts the attacker's "
        "rules that are left out. Wargear options are tried one at a time, each as often as "
        "allowed."
    )
    if any(row.get("uncapped") for kind in answer["compared"] for row in answer[kind]):
        output.paragraph(
            "* The data lets any number of models take this. It lacks some limits, so check "
            "the printed datasheet."
        )
    some("Rules not applied", view.not_applied(ignored), full)
    some("Not ranked", answer["left_out"], full, 3)
    some("Notes", answer["notes"], full)


def _table(answer: Data, kind: str, rows: Sequence[Data]) -> None:
    targets, priced = answer["targets"], bool(rows[0].get("points"))
    words = {
        "units": ["Unit", "Wargear"],
        "options": ["Wargear"],
        "weapons": ["Weapon", "Carried by"],
    }[kind]
    means = ["Kill", "Slain", "Wounds"] if len(targets) == 1 else range(1, len(targets) + 1)
    header = ["", *words, *["Points"] * priced, *map(str, means), "Damage", *["Per 100"] * priced]
    factions = len({row.get("faction") for row in rows}) > 1
    lines = [
        [
            row["rank"],
            *_words(kind, row, factions),
            *([f"{row['points']:g}"] if priced else []),
            *_means(answer, row),
            *(f"{view.double(row[key]):.1f}" for key in ("damage", "rating")[: 1 + priced]),
            len(row["ignored"]),
        ]
        for row in rows
    ]
    output.table([*header, "Gaps"], lines, left=range(1, len(words) + 1))


def _words(kind: str, row: Data, factions: bool) -> list[str]:
    if kind == "weapons":
        first, *others = row["carried_by"]
        return [row["name"], first + f" and {len(others)} more" * bool(others)]
    name = row["name"] + f" ({row['faction']})" * factions
    option = row["option"] + " *" * row["uncapped"]
    return [name, option] if kind == "units" else [option]


def _means(answer: Data, row: Data) -> list[str]:
    cells, chance = row["cells"], MEASURES["kill"].text
    if len(cells) == 1:
        means = (view.double(cells[0][key]) for key in ("models_slain", "wounds_lost"))
        return [chance(cells[0]["p_wipe"]), *(f"{mean:.2f}" for mean in means)]
    if answer["by"] == "slain":
        pairs = zip(cells, answer["targets"], strict=True)
        return [chance(view.double(cell["models_slain"]) / each["models"]) for cell, each in pairs]
    return [chance(cell[MEASURES[answer["by"]].key]) for cell in cells]
