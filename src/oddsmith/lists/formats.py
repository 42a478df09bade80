"""Telling a list's format from its content, since a pasted list has no file name."""

import re

from oddsmith import files
from oddsmith.errors import InputError, LimitError, shown
from oddsmith.lists.text import read_text
from oddsmith.lists.written import MAX_COUNT, MAX_UNITS, Roster

MAX_BYTES = 20_000_000
MAX_UNREAD = 200
MAX_PARTS = 5_000
MAX_UNIT_PARTS = 300


def read_roster(content: str | bytes) -> Roster:
    """A list as written, from its text or from the bytes of its file."""
    if len(content) > MAX_BYTES:
        raise LimitError(f"the list is larger than the limit of {MAX_BYTES / 1e6:g} MB.")
    if isinstance(content, bytes):
        content = _unzipped(content) if content.startswith(b"PK\x03\x04") else content
        content = files.decode(content)
    content = re.sub(r"\x1b\[[\d;]{0,20}m", "", content)  # A terminal's colours.
    text = re.sub(r"^```\w*|```$", "", content.strip("\ufeff \t\r\n")).strip()
    if not text:
        raise InputError("the list is empty.")
    if re.match(r'<(\?xml|!DOCTYPE|!--|roster|catalogue|gameSystem)|(//.*\s*)?\{\s*("|$)', text):
        from oddsmith.lists import structured

        roster = structured.read_xml(text) if text[0] == "<" else structured.read_json(text)
    else:
        roster = read_text(content)
    _check_sizes(roster)
    return roster


def _unzipped(raw: bytes) -> bytes:
    from oddsmith.datasheets.sources.archives import unpack

    found = unpack(raw, "the .rosz", lambda name: name.lower().endswith(".ros"), MAX_BYTES)
    if len(found) != 1:
        problem = f"this zip holds {len(found)} .ros files, but a .rosz holds one."
        raise InputError(f"{problem} Export the list again.")
    return next(iter(found.values()))


def _check_sizes(roster: Roster) -> None:
    if len(roster.entries) > MAX_UNITS:
        raise LimitError(f"the list has {len(roster.entries):,} units; the limit is {MAX_UNITS}.")
    if len(unread := roster.unread + [x for e in roster.entries for x in e.unread]) > MAX_UNREAD:
        raise LimitError(
            f"{len(unread):,} lines are no part of an army list, such as {shown(unread[0].text)}. "
            "Give the list alone."
        )
    room = MAX_PARTS
    for entry in roster.entries:
        counts = [(entry.size, entry.line)] if entry.size is not None else []
        counts += [(models.count, models.line) for models in entry.models]
        for wargear in entry.item_lists():
            counts += [(item.count, item.line) for item in wargear]
        parts = len(counts) + len(entry.enhancements) + len(entry.links)
        if parts > MAX_UNIT_PARTS or (room := room - parts) < 0:
            raise LimitError(
                f"{shown(entry.name)}: too many entries of models and wargear. The limit is "
                f"{MAX_UNIT_PARTS} for a unit and {MAX_PARTS:,} for a list."
            )
        for count, line in counts:
            if not 1 <= count <= MAX_COUNT:
                where = f"line {line.number}" if line.number else entry.name
                raise InputError(f"{where}: {count:,} is not a count from 1 to {MAX_COUNT}.")
