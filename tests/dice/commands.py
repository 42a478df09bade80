"""Running the dice, Risk and Underworlds commands in this process."""

import io
import json
import shlex
from contextlib import redirect_stderr, redirect_stdout

from oddsmith.cli import run


def _run(line, *more):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = run([*shlex.split(line), *map(str, more)])
    return status, out.getvalue(), err.getvalue()


def printed(line, *more):
    status, out, err = _run(line, *more)
    assert (status, err) == (0, "")
    return out


def answered(line):
    return json.loads(printed(line, "--json"))


def refused(line):
    status, out, err = _run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    return err


def charted(line, folder):
    printed(line, "--html", folder / "chart.html")
    page = (folder / "chart.html").read_text(encoding="utf-8")
    assert "<script src" not in page[:2000]
    assert len(page) > 1_000_000  # it carries plotly.js
    return page[page.rindex("Plotly.newPlot") :]
