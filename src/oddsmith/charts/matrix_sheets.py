"""An army matrix for a spreadsheet: CSV with a row for each attack, or a workbook."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from oddsmith import files
from oddsmith.charts import matrix
from oddsmith.charts.matrix import MEASURES, Data, Measure
from oddsmith.charts.numbers import number
from oddsmith.names import printable

NUMBERS = ("p_wipe", "models_slain", "wounds_lost", "share", "points_destroyed", "per_100")
_FORMATS = {"chance": "0%", "mean": "0.0", "points": "0"}


def rows(answer: Data) -> Iterator[list[Any]]:
    """A header, then a row for each attack."""
    yield [
        *("army", "attacker", "attacker_points", "target", "target_points", "phase", *NUMBERS),
        *("weapons", "rules_not_applied", "not_applied", "problem"),
    ]
    for grid, attacker, target, cell in matrix.cells(answer):
        yield [
            answer[grid["attackers"]]["name"],
            *(unit[key] for unit in (attacker, target) for key in ("name", "points")),
            matrix.phase(grid["melee"]),
            *(None if cell[key] is None else number(cell[key]) for key in NUMBERS),
            "; ".join(cell["weapons"]),
            len(cell["ignored"]),
            "; ".join(cell["ignored"]),
            cell["problem"],
        ]


def as_csv(answer: Data) -> bytes:
    """UTF-8, marked so that Excel knows it."""
    return files.csv_text(rows(answer)).encode("utf-8-sig", "replace")


def as_xlsx(answer: Data) -> bytes:
    """A summary, a sheet of heat maps for each measure, every attack, and the remarks."""
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.worksheets[0])
    summary = _Sheet(book, "Summary", 48, 60, 10, 10, 10, 10, 10, 14)
    summary.add([matrix.title(answer)], bold=True)
    summary.add([matrix.conditions(answer)])
    summary.add([matrix.good_answer(answer)])
    for side in answer["answers"]:
        _best_attacks(summary, answer, side)
    for measure in MEASURES.values():
        sheet = _Sheet(book, measure.short, 48, *[14] * 61)
        sheet.add([measure.title], bold=True)
        for grid in answer["grids"]:
            _heat_map(sheet, answer, grid, measure)
    attacks = _Sheet(book, "Attacks", 20, 44, 16, 44, *[16] * 8, 40, 18, 60, 30)
    for place, row in enumerate(rows(answer)):
        attacks.add(row, bold=not place)
    attacks.sheet.freeze_panes, attacks.sheet.auto_filter.ref = "A2", attacks.sheet.dimensions
    remarks = _Sheet(book, "Remarks", 22, 140)
    for heading, lines in matrix.remarks(answer).items():
        for line in lines:
            remarks.add([heading, line])
    book.save(file := io.BytesIO())
    return file.getvalue()


class _Sheet:
    """A worksheet that is filled row by row, in which text is never a formula."""

    def __init__(self, book: Any, name: str, *widths: int) -> None:
        from openpyxl.utils import get_column_letter

        self.sheet, self._row = book.create_sheet(name), 0
        for column, width in enumerate(widths, 1):
            self.sheet.column_dimensions[get_column_letter(column)].width = width

    def add(self, values: Iterable[Any] = (), *, bold: bool = False) -> list[Any]:
        from openpyxl.styles import Font

        self._row += 1
        cells = []
        for column, value in enumerate(values, 1):
            cells.append(cell := self.sheet.cell(self._row, column))
            if value and isinstance(value, str):
                files.put_text(cell, printable(value))
            elif value != "":
                cell.value = value
            if bold:
                cell.font = Font(bold=True)
        return cells


def _number(value: Any) -> float | str:
    return matrix.UNKNOWN if value is None else number(value)


def _best_attacks(sheet: _Sheet, answer: Data, side: str) -> None:
    sheet.add()
    sheet.add([f"Into {answer[side]['name']}", *matrix.BEST_HEADER[1:], "Good answer"], bold=True)
    for entry, row in matrix.best_attacks(answer, side):
        best = entry["best"]
        numbers = [_number(best[each.key]) if best else "" for each in MEASURES.values()]
        cells = sheet.add([*row[:2], *numbers, "yes" if entry["good"] else "no"])
        for cell, measure in zip(cells[2:], MEASURES.values(), strict=False):
            cell.number_format = _FORMATS[measure.kind]


def _heat_map(sheet: _Sheet, answer: Data, grid: Data, measure: Measure) -> None:
    from openpyxl.styles import Alignment, Font, PatternFill

    attackers, targets = (answer[grid[key]]["units"] for key in ("attackers", "targets"))
    sheet.add()
    header = [matrix.grid_title(answer, grid), *(unit["name"] for unit in targets)]
    for cell in sheet.add([*header, "Rules not applied"], bold=True):
        cell.alignment = Alignment(wrap_text=True)
    for attacker, row in zip(attackers, grid["cells"], strict=True):
        numbers = [_number(each[measure.key]) if each else "" for each in row]
        cells = sheet.add([attacker["name"], *numbers, matrix.left_out(row, targets)])
        for cell, attack, target in zip(cells[1:], row, targets, strict=False):
            if attack and not attack["problem"]:
                back, fore = measure.colours(attack, target)
                cell.fill, cell.font = PatternFill("solid", fgColor=back), Font(color=fore)
                cell.number_format = _FORMATS[measure.kind]
    sheet.add(["Rules not applied", *(len(unit["ignored"]["defence"]) for unit in targets)])
