"""`oddsmith matrix`: every unit of one list against every unit of another."""

import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from oddsmith import api, files, values
from oddsmith.charts import matrix as view
from oddsmith.charts import matrix_page, matrix_sheets
from oddsmith.charts.matrix import MEASURES, Data, Measure
from oddsmith.cli import output
from oddsmith.cli.army import Attach, list_request
from oddsmith.cli.fights import Full, some, takes_terms
from oddsmith.cli.flags import as_flags
from oddsmith.cli.game_file import game_request, in_game
from oddsmith.cli.options import Db, Exact, Json, Text, Texts, argument, ask, flag, option
from oddsmith.errors import InputError, blaming
from oddsmith.fielding.panel import standard_text
from oddsmith.names import printable

_WRITERS: dict[str, Callable[[Data], bytes]] = {
    ".csv": matrix_sheets.as_csv,
    ".xlsx": matrix_sheets.as_xlsx,
    ".html": lambda answer: matrix_page.page(answer).encode("utf-8", "replace"),
}
_CELL, _NAME, _COUNT = 5, 34, "Gaps"


def _print_panel(asked: bool) -> None:
    if asked:
        print(standard_text(), end="")
        raise typer.Exit


_HELP = "Print the standard targets' file, to start your own from."
_PRINT_PANEL = flag("--print-panel", _HELP, callback=_print_panel, is_eager=True)


@takes_terms
def matrix(
    terms: dict[str, Any],
    army: Annotated[Text, argument("Your list; - is standard input.", "[ARMY]")] = None,
    enemy: Annotated[Text, argument("Theirs. Default: standard targets.", "[ENEMY]")] = None,
    shown: Annotated[
        Texts, flag("--show", "kill (default), slain, wounds, points or trade. Repeatable.")
    ] = None,
    paths: Annotated[
        list[Path] | None, flag("--output -o", "Write a .csv, .xlsx or .html file. Repeatable.")
    ] = None,
    good: Annotated[str, option("The share of wounds that a good answer takes.", "PERCENT")] = "50",
    attach: Attach = None,
    enemy_attach: Annotated[Texts, option("The same, in ENEMY.", "'LEADER + UNIT'")] = None,
    game: Annotated[Text, option("A saved game, in place of the lists.", "FILE")] = None,
    army_with: Annotated[Texts, option("As --with, for ARMY alone.")] = None,
    army_without: Annotated[Texts, option("As --without, for ARMY alone.")] = None,
    enemy_with: Annotated[Texts, option("As --with, for ENEMY alone.")] = None,
    enemy_without: Annotated[Texts, option("As --without, for ENEMY alone.")] = None,
    print_panel: Annotated[bool, _PRINT_PANEL] = False,
    full: Full = False,
    db: Db = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """Every unit of one list against every unit of another, both ways, shooting and melee.

    It points out the enemy units that the list has no good answer to.

    Example: oddsmith matrix mine.txt theirs.rosz --charged -o report.html
    """
    with blaming("--show"):
        names = [values.word_from(w, tuple(MEASURES)) for w in values.words(",".join(shown or ()))]
    if game and (army or attach or enemy_attach):
        raise InputError("--game has both lists and their attachments. Leave those out.")
    if not (game or army):
        raise InputError("give a list, two lists, or --game FILE. See --help.")
    if army == enemy == "-":
        raise InputError("only one list can come from standard input. Save the other as a file.")
    if enemy_attach and not enemy:
        raise InputError("--enemy-attach joins units of a second list. Give that list.")
    for path in paths or ():
        _check_output(path, [army or "-", enemy or "-"])
    request: Any = terms | {"good": good.removesuffix("%"), "game": game and game_request(game)}
    request["army"] = list_request(army, attach) if army else None
    request["enemy"] = list_request(enemy, enemy_attach) if enemy else None
    own = {"army_with": army_with, "army_without": army_without}
    own |= {"enemy_with": enemy_with, "enemy_without": enemy_without}
    with in_game(game), as_flags({key: key for key in own}):
        answer = ask(api.matrix, db, request | own, "Attacks", exact=exact)
    for path in paths or ():
        with files.writing(path) as draft:
            draft.write_bytes(_WRITERS[path.suffix.lower()](answer))
    measures = [MEASURES[name] for name in names or ([] if paths else ["kill"])]
    output.emit(answer, as_json, lambda answer: _show(answer, measures, full))
    for path in paths or ():
        print(f"Wrote {path}", file=sys.stderr)


def _check_output(path: Path, lists: Sequence[str]) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: the file's name must end in .csv, .xlsx or .html.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {str(path.parent)!r}.")
    if path.resolve() in (Path(each).resolve() for each in lists):
        raise InputError(f"{path}: this is one of the lists. Name another file.")


def _show(answer: Data, measures: Sequence[Measure], full: bool) -> None:
    output.say(view.title(answer), "bold")
    output.say(view.conditions(answer))
    if measures:
        for side in answer["answers"]:
            output.heading(answer[side]["name"])
            units = answer[side]["units"]
            rows = [
                [label, unit["name"], unit["models"] or "", f"{unit['points'] or 0:g}"]
                for label, unit in zip(_labels(units), units, strict=True)
            ]
            output.table(["", "Unit", "Models", "Points"], rows, left=(1,))
        for measure in measures:
            for grid in answer["grids"]:
                _heat_map(answer, grid, measure)
        output.say()
        output.paragraph(
            f"Rows attack columns. '{view.UNARMED}': no weapon, or out of reach. "
            f"'{view.UNKNOWN}': not known. "
            f"'{_COUNT}': how many of the unit's rules are left out; they are listed below. "
            f"For other numbers: --show {', '.join(MEASURES)}."
        )
    for side in answer["answers"]:
        _best_attacks(answer, side)
    output.say()
    output.paragraph(f"{view.good_answer(answer)} Points count slain models only.")
    for title, lines in view.remarks(answer).items():
        some(title, lines, full, 3 if "witched on" in title else 8)


def _labels(units: Sequence[Data]) -> list[str]:
    """Each unit's number in its list, which `oddsmith attack` also takes."""
    return [str(unit["number"] or place) for place, unit in enumerate(units, 1)]


def _cut(text: str, width: int) -> str:
    line = printable(text)
    return line if len(line) <= width else f"{line[: width - 7]}..{line[-5:]}"


def _heat_map(answer: Data, grid: Data, measure: Measure) -> None:
    """Columns that do not fit the terminal go into further blocks."""
    from rich import text as rich

    attackers, targets = (answer[grid[key]]["units"] for key in ("attackers", "targets"))
    room = shutil.get_terminal_size((200, 24)).columns - _CELL - 6
    longest = max(len(unit["name"]) for unit in attackers)
    width = max(18, min(longest, _NAME, room - _CELL * len(targets)))
    blocks = -(-len(targets) // max(1, (room - width) // _CELL))
    step, console = -(-len(targets) // blocks), output.console()
    output.heading(f"{view.grid_title(answer, grid)}: {measure.title.lower()}")
    for first in range(0, len(targets), step):
        part = slice(first, first + step)
        header = "".join(label.rjust(_CELL) for label in (*_labels(targets)[part], _COUNT))
        output.say(" " * (width + 5) + header, "dim")
        for label, attacker, row in zip(_labels(attackers), attackers, grid["cells"], strict=True):
            line = rich.Text(f"{label:>4} {_cut(attacker['name'], width):<{width}}")
            for cell, target in zip(row[part], targets[part], strict=True):
                text, style = view.UNARMED if cell is None else measure.text(cell[measure.key]), ""
                if cell and not cell["problem"]:
                    style = "#{1} on #{0}".format(*measure.colours(cell, target))
                line.append(text.rjust(_CELL), style)
            line.append(f"{view.left_out(row, targets):>{_CELL}}", "dim")
            console.print(line, soft_wrap=True)
        counts = (f"{len(unit['ignored']['defence']):>{_CELL}}" for unit in targets[part])
        output.say(f"{_COUNT:>{width + 5}}{''.join(counts)}", "dim")


def _best_attacks(answer: Data, side: str) -> None:
    own = answer["enemy" if side == "army" else "army"]["name"]
    rows = view.best_attacks(answer, side)
    room = shutil.get_terminal_size((200, 24)).columns - 44
    first = min(max((len(row[0]) for _, row in rows), default=0), max(room // 2, 24))
    for wanted, title in ((False, "has no good answer to"), (True, "answers")):
        if chosen := [row for entry, row in rows if entry["good"] == wanted]:
            output.heading(f"{own} {title} {len(chosen)} of {len(rows)} units")
            cut = [[_cut(a, first), _attack(b, max(room - first, 32)), *r] for a, b, *r in chosen]
            output.table(view.BEST_HEADER, cut, left=(0, 1))


def _attack(text: str, width: int) -> str:
    """Shortened, keeping the phase that follows the last comma."""
    name, comma, rest = text.rpartition(", ") if ", " in text else (text, "", "")
    return _cut(name, max(width - len(comma + rest), 12)) + comma + rest
