"""What the Risk, Underworlds and dice commands share."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

from oddsmith.charts.numbers import number
from oddsmith.cli import output
from oddsmith.cli.options import flag
from oddsmith.errors import InputError

_LONGEST_FRACTION = 60


def _page(path: Path | None) -> Path | None:
    if path and (path.suffix.lower() not in {".html", ".htm"} or not path.parent.is_dir()):
        raise InputError(f"--html {path}: name an .html file in a folder that exists.")
    return path


Html = Annotated[
    Path | None, flag("--html", "Also save a chart as one page.", "FILE", callback=_page)
]


def given(options: Mapping[str, Any], *besides: str) -> dict[str, Any]:
    """The options that the user set, as a request's fields, without those about the output."""
    skipped = {"context", "as_json", "exact", "html", *besides}
    return {
        name: value
        for name, value in options.items()
        if name not in skipped and value is not None and value is not False
    }


def deliver(
    answer: Any, as_json: bool, show: output.Show, html: Path | None = None, figure: str = ""
) -> None:
    """Print an answer, and save the chart that `figure` names as `module.function`."""
    if html:
        from oddsmith.charts.figure import save

        save(resolve_name(f"oddsmith.charts.{figure}")(answer), html)
    output.emit(answer, as_json, show)
    if not as_json:
        output.bullets("Notes", answer.get("notes", []))
        if html:
            output.say()
            output.say(f"Chart saved to {html}")


def chance(value: float | str, digits: int = 2) -> str:
    """A percentage, with the fraction beside it if the answer is exact and it fits on a line."""
    percent = output.percent(value, digits)
    if not isinstance(value, str) or "/" not in value:
        return percent
    return f"{percent} ({value if len(value) <= _LONGEST_FRACTION else 'fraction in --json'})"


def spread(data: Mapping[str, Any]) -> str:
    """A distribution's mean and standard deviation."""
    mean = data["mean"]
    fits = isinstance(mean, str) and "/" in mean and len(mean) <= _LONGEST_FRACTION
    return f"mean {number(mean):z,.2f}{f' ({mean})' if fits else ''}, sd {data['sd']:,.2f}"
