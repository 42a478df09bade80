"""What every command shares: the common flags, JSON, numbers, tables and bar charts."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from textwrap import wrap
from typing import TYPE_CHECKING, Any

from oddsmith.charts.numbers import number
from oddsmith.names import printable

if TYPE_CHECKING:
    from rich.console import Console

_BAR_WIDTH = 30
_MOST_ROWS = 40
_PIPED_WIDTH = 120
_PROSE_WIDTH = 98
_VISIBLE = 0.00005
Show = Callable[[Any], None]


def emit(answer: Any, as_json: bool, show: Show) -> None:
    """Print an answer for a script or, through `show`, for a person."""
    if as_json:
        print(json.dumps(answer))
    else:
        show(answer)


def console() -> "Console":
    """A Rich console that never reads users' text as markup."""
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str = "") -> None:
    """Print a line. Rich, which is slow to load, is used only when a terminal can show a style."""
    if style and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        console().print(printable(text), style=style, soft_wrap=True)
    else:
        print(printable(text))


def heading(text: str) -> None:
    say()
    say(text, "bold")


def bullets(title: str, lines: Sequence[str]) -> None:
    """A section that lists some lines, or nothing if there are none."""
    if lines:
        heading(title)
        for line in lines:
            say(f"  - {line}")


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)
) -> None:
    """Aligned columns, never cut short. The columns in `left` hold words; the rest, numbers."""
    for index, line in enumerate(_aligned([header, *rows], left)):
        say(line, "" if index else "dim")


def _aligned(rows: Sequence[Sequence[object]], left: Sequence[int]) -> list[str]:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "".join(
            f"  {cell.ljust(width) if column in left else cell.rjust(width)}"
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]


def ranking(header: Sequence[str], rows: Sequence[Sequence[object]], words: int) -> None:
    """A table of a rank, `words` columns of words, then numbers.

    If it is wider than the terminal, each row's words go above its numbers.
    """
    left = range(1, words + 1)
    if max(map(len, _aligned([header, *rows], left))) <= _columns():
        table(header, rows, left)
        return
    ranks = [f"  {rank:>2}  " for rank, *_ in rows]
    first, *numbers = _aligned([["  ", *row[words + 1 :]] for row in (header, *rows)], ())
    say(first, "dim")
    for rank, row, line in zip(ranks, rows, numbers, strict=True):
        paragraph(": ".join(map(str, row[1 : words + 1])), rank)
        say(line)


def named_rows(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """A table of a name and numbers. Names are wrapped if it is wider than the terminal."""
    numbers = max(map(len, _aligned([row[1:] for row in (header, *rows)], ())))
    room, lines = max(_columns() - numbers - 2, 16), []
    for name, *cells in rows:
        *above, last = wrap(name, room, subsequent_indent="  ", break_on_hyphens=False) or [""]
        lines += [*([part, *[""] * len(cells)] for part in above), [last, *cells]]
    table(header, lines)


def _columns() -> int:
    return max(shutil.get_terminal_size((_PIPED_WIDTH, 0)).columns, 40)


def block(
    header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)
) -> None:
    """A table after a blank line."""
    say()
    table(header, rows, left)


def plural(noun: str, count: int) -> str:
    """A noun, with an s unless there is just one."""
    return noun if count == 1 else f"{noun}s"


def percent(value: float | str, digits: int = 1) -> str:
    """A chance that never rounds to impossible or to certain.

    >>> [percent(p) for p in (0.0, 0.00001, "1/3", 0.99999, 1.0)]
    ['0%', '<0.1%', '33.3%', '>99.9%', '100%']
    """
    chance, step = number(value) * 100, 10.0**-digits
    if value in (0, 1, "0", "1"):
        return f"{chance:.0f}%"
    if chance < step / 2:
        return f"<{step:.{digits}f}%"
    if chance >= 100 - step / 2:
        return f">{100 - step:.{digits}f}%"
    return f"{chance:.{digits}f}%"


def bar(share: float, width: int = _BAR_WIDTH) -> str:
    """A bar of this share of the full width, in characters that the console has."""
    block = "█" if (sys.stdout.encoding or "").lower().startswith("utf") else "#"
    return block * round(share * width)


def distribution_table(title: str, data: Mapping[str, Any], *, at_most: bool = False) -> None:
    """A distribution's chances, exactly and at least, beside a bar chart.

    Tails too thin to show are left out, and a long table puts several outcomes in a row.
    """
    pmf, lowest = [number(chance) for chance in data["pmf"]], data.get("min", 0)
    faintest = min(_VISIBLE, max(pmf) / 100)
    shown = [k for k, chance in enumerate(pmf) if chance >= faintest]
    step = -(-(shown[-1] - shown[0] + 1) // _MOST_ROWS)
    spans = [(k, min(k + step, len(pmf))) for k in range(shown[0], shown[-1] + 1, step)]
    tallest = max(sum(pmf[first:end]) for first, end in spans)

    def share(first: int, end: int) -> str:
        certain = not any(pmf[:first]) and not any(pmf[end:])
        return percent(1 if certain else min(sum(pmf[first:end]), 1 - 1e-15), 2)

    rows = [
        [
            first + lowest if end == first + 1 else f"{first + lowest} to {end - 1 + lowest}",
            share(first, end),
            share(first, len(pmf)),
            *([share(0, end)] if at_most else []),
            bar(sum(pmf[first:end]) / tallest),
        ]
        for first, end in spans
    ]
    header = [title, "Exactly", "At least", *(["At most"] if at_most else []), ""]
    block(header, rows, left=(len(header) - 1,))


def paragraph(text: str, start: str = "  ") -> None:
    """Indented text, wrapped to be read. `start` begins its first line."""
    width = min(_columns(), _PROSE_WIDTH) - len(start)
    for index, line in enumerate(wrap(text, width, break_on_hyphens=False)):
        say((" " * len(start) if index else start) + line)
