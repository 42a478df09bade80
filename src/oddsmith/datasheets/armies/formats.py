"""Telling a list's format from its content, since a pasted list has no file name."""

import re

from oddsmith import files
from oddsmith.datasheets.armies.text import read_text
from oddsmith.datasheets.armies.written import MAX_COUNT, MAX_UNITS, Roster
from oddsmith.errors import InputError, LimitError

MAX_BYTES = 20_000_000


def read_roster(content: str | bytes) -> Roster:
    """A list as written, from its text or from the bytes of its file."""
    if len(content) > MAX_BYTES:
        raise LimitError(f"the list is larger than the limit of {MAX_BYTES / 1e6:g} MB.")
    if isinstance(content, bytes):
        content = _unzipped(content) if content.startswith(b"PK\x03\x04") else content
        content = files.decode(content)
    text = content.lstrip("\ufeff \t\r\n")
    if not text:
        raise InputError("the list is empty.")
    if re.match(r'<(\?xml|!DOCTYPE|!--|roster|catalogue|gameSystem)|\{\s*("|$)', text):
        from oddsmith.datasheets.armies import structured

        roster = structured.read_xml(text) if text[0] == "<" else structured.read_json(text)
    else:
        roster = read_text(content)
    _check_sizes(roster)
    return roster


def _unzipped(raw: bytes) -> bytes:
    from oddsmith.datasheets.archives import unpack

    found = unpack(raw, "the .rosz", lambda name: name.lower().endswith(".ros"), MAX_BYTES)
    if len(found) != 1:
        raise InputError(
            f"this zip holds {len(found)} .ros files, but a .rosz holds one. Export the list again."
        )
    return next(iter(found.values()))


def _check_sizes(roster: Roster) -> None:
    if len(roster.entries) > MAX_UNITS:
        raise LimitError(f"the list has {len(roster.entries):,} units; the limit is {MAX_UNITS}.")
    for entry in roster.entries:
        counts = [(entry.size, entry.line)] if entry.size is not None else []
        counts += [(models.count, models.line) for models in entry.models]
        for wargear in (entry.wargear, *(models.wargear for models in entry.models)):
            counts += [(item.count, item.line) for item in wargear]
        for count, line in counts:
            if not 1 <= count <= MAX_COUNT:
                where = f"line {line.number}" if line.number else entry.name
                raise InputError(f"{where}: {count:,} is not a count from 1 to {MAX_COUNT}.")
