"""Tables in CSV and xlsx files, as people and spreadsheets save them."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from oddsmith import files
from oddsmith.datasheets.sources import archives
from oddsmith.errors import InputError, LimitError

SUFFIXES = (".csv", ".tsv", ".xlsx")
MAX_ROWS = 100_000
MAX_COLUMNS = 100
_LONGEST_CELL = 32_767

IsHeader = Callable[[Sequence[str]], bool]


class Row(NamedTuple):
    """The cells that hold something, each with its column's heading."""

    place: str
    cells: list[tuple[str, str]]


def read_rows(raw: bytes, name: str, is_header: IsHeader) -> list[Row]:
    """The rows below the header, in every sheet that has one. Titles above it are passed over."""
    is_workbook = name.lower().endswith(".xlsx")
    grids = _workbook(raw) if is_workbook else {"": _csv(files.decode(raw), is_header)}
    rows, found = [], False
    for title, grid in grids.items():
        header: Sequence[str] = ()
        for number, cells in enumerate(grid, 1):
            if is_header(cells):
                header, found = cells, True
            elif header and any(cells):
                headings = [*header, *[""] * len(cells)]
                filled = [pair for pair in zip(headings, cells, strict=False) if pair[1]]
                rows.append(Row(f"{title}row {number}", filled))
    if not found:
        raise InputError("no row names the columns, as `unit, model, toughness, weapon` would.")
    return rows


def _csv(text: str, is_header: IsHeader) -> list[list[str]]:
    def grid(delimiter: str, strict: bool) -> Iterator[list[str]]:
        lines, fences = io.StringIO(text), 0
        for cells in csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True):
            if len(cells) == 1 and files.FENCE.fullmatch(cells[0]):
                cells, fences = [], fences + 1
            elif fences and not fences % 2:
                cells = []  # The words around a block of code are no part of its table.
            yield [files.unguarded(cell).strip() for cell in cells]

    try:
        fitting = (d for d in ",;\t|" if any(map(is_header, islice(grid(d, False), 50))))
        delimiter = next(fitting, ",")
        rows: list[list[str]] = _bounded(grid(delimiter, True))
    except csv.Error as error:
        raise InputError(f"the CSV is cut short or has a stray quote ({error}).") from None
    if len(rows) > 1 and not text.endswith("\n") and 1 < len(rows[-1]) < min(map(len, rows[:-1])):
        raise InputError(f"row {len(rows)}: the file is cut short. If it is whole, end the line.")
    return rows


def _bounded(rows: Iterator[Any]) -> list[Any]:
    grid = list(islice(rows, MAX_ROWS + 1))
    if len(grid) > MAX_ROWS:
        raise LimitError(f"the table has more than {MAX_ROWS:,} rows.")
    return grid


def _workbook(raw: bytes) -> dict[str, list[list[str]]]:
    if not raw.startswith(b"PK"):
        raise InputError("this is not an xlsx workbook. Save it as one, without a password.")
    for member, data in archives.unpack(raw, "", limit=archives.MAX_FILE_BYTES).items():
        if member.endswith((".xml", ".rels")):
            archives.parse_xml(data, member)
    grids = {}
    for (title, rows), (_, written) in zip(_cells(raw, True), _cells(raw, False), strict=True):
        for number, (row, formulas) in enumerate(zip(rows, written, strict=True), 1):
            pairs = zip(row, formulas, strict=True)
            if any(f.data_type == "f" and c.data_type == "n" and c.value is None for c, f in pairs):
                raise InputError(
                    f"sheet {title!r}, row {number}: a formula has no result. "
                    "Open the workbook in a spreadsheet and save it again."
                )
        grids[f"sheet {title!r}, "] = [[_text(cell.value) for cell in row] for row in rows]
    return grids


def _cells(raw: bytes, results: bool) -> list[tuple[str, list[Any]]]:
    import openpyxl

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=results)
            found = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # type: ignore[union-attr,attr-defined,unused-ignore]
                rows = (row[:MAX_COLUMNS] for row in sheet.iter_rows())
                found.append((sheet.title, _bounded(rows)))
            return found
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged part
        raise InputError(f"the workbook is damaged ({error!r:.80}). Save it again.") from None


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()


def write_rows(path: Path, rows: Sequence[Sequence[object]]) -> None:
    """Write a table in which no text can be taken for a formula."""
    with files.writing(path) as draft:
        if path.suffix.lower() == ".xlsx":
            draft.write_bytes(_as_workbook(path, rows))
        else:
            text = files.csv_text(rows, "\t" if path.suffix.lower() == ".tsv" else ",")
            draft.write_bytes(text.encode("utf-8-sig"))


def _as_workbook(path: Path, rows: Sequence[Sequence[object]]) -> bytes:
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "units", "B2"
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if isinstance(value, str):
                if len(value) > _LONGEST_CELL or re.search(r"[\0-\x08\x0b\x0c\x0e-\x1f]", value):
                    problem = f"xlsx cannot hold the text of row {number}. Use TOML."
                    raise InputError(f"{path}: {problem}")
                files.put_text(sheet.cell(number, column), value)
            elif isinstance(value, int | float):
                sheet.cell(number, column, value)
    book.save(file := io.BytesIO())
    return file.getvalue()
