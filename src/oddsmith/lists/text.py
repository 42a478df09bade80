"""Text lists, whichever program wrote them and in whichever of the app's languages.

One grammar reads them all, because pasted lists are trimmed, re-indented and mixed. Every line
ends up in the header, in a unit, or among the unread lines.
"""

import re
from itertools import pairwise

from oddsmith.errors import InputError
from oddsmith.lists import wargear_lines, words
from oddsmith.lists.header import read_header, read_label
from oddsmith.lists.rows import Row, number, opens_a_block, read_rows
from oddsmith.lists.words import means
from oddsmith.lists.written import Entry, Line, Roster, wrong_edition

_APP_VERSION = re.compile(r"(?im)^e[xs]port.*\bapp.{0,12}?\bv(\d+)\.")
_POWER_LEVEL = re.compile(r"\[\d+ PL\b")
_SIGNS = {
    "WarOrgan": r"warorgan",
    "BattleBase": r"with battlebase",
    "IronBuilt": r"ironbuilt|^weapons: ",
    "Warmind": r"with warmind|^\+ battle size:",
    "ListForge WTC": r"^factions used:",
}


def read_text(text: str) -> Roster:
    """A list from its text."""
    rows = read_rows(text)
    plain = "\n".join(row.line.text for row in rows)
    if _POWER_LEVEL.search(plain):
        raise wrong_edition("9th edition or earlier (it has Power Levels)")
    roster = Roster(_format(rows, plain), translated=words.is_translated(plain))
    _read_units(roster, read_header(roster, rows))
    if not any(entry.points is not None for entry in roster.entries):
        raise InputError(
            "no unit was found. A unit's line gives its points, as in 'Name (80 points)'. Export "
            "the list as text from the official app or a list builder."
        )
    roster.factions = [words.english_faction(name) for name in roster.factions]
    if any(entry.role for entry in roster.entries):
        roster.edition = "11e"
    elif not roster.edition and (version := _APP_VERSION.search(plain)):
        roster.edition = "10e" if version[1] == "1" else "11e"
    elif not roster.edition:
        # An 11th edition export that names a detachment also names a Force Disposition.
        roster.edition, roster.sure_of_edition = "10e" if roster.detachments else "", False
    return roster


def _format(rows: list[Row], plain: str) -> str:
    for name, sign in _SIGNS.items():
        if re.search(f"(?im){sign}", plain):
            return name
    if any(wargear_lines.is_prose(row.text) for row in rows):
        return "WarOrgan"
    if any(unit["size"] for row in rows if (unit := row.priced)):
        full = re.search(r"(?im)[)\]]\n\d+ with ", plain)
        return "WTC full" if full else "WTC compact"
    if re.search(r"(?m)^#+ ", plain):
        return "New Recruit simple"
    return "New Recruit text" if re.search(r"(?m)^\+ ?\w", plain) else "official app"


def _read_units(roster: Roster, rows: list[Row]) -> None:
    details: list[list[Row]] = []
    current: list[Row] | None = None
    block: Line | None = None
    room = -1  # How many more units the block's heading names, if it names them.
    characters = False
    for index, row in enumerate(rows):
        text, priced, below = row.text, row.priced, rows[index + 1 : index + 6]
        over_a_unit = bool(below and below[0].priced) and not row.bulleted
        if row.is_detail and current is not None:
            if current and not row.bulleted and any(above.bulleted for above in current):
                row = row._replace(depth=current[-1].depth)
            current.append(row)
        elif means(text, "footer") or read_label(roster, text):
            current = None
        elif priced and over_a_unit and " + " in priced["name"]:
            current, block, room = None, row.line, priced["name"].count(" + ") + 1
        elif opens_a_block(row, below):
            current, block, room, characters = None, row.line, -1, False
        elif row.is_section or (over_a_unit and not priced and text.endswith(":")):
            current, block, characters = None, None, means(text, "character_heading")
        elif priced or (below and below[0].bulleted and _is_apart(row, current)):
            entry = _entry(row.line, priced)
            entry.block, room = block if room else None, room and room - 1
            entry.character |= characters
            if priced and priced["led"] and roster.entries:
                roster.entries[-1].joins = len(roster.entries)
            roster.entries.append(entry)
            details.append(current := [])
        elif roster.format == "WarOrgan" and over_a_unit:
            current, block, room, characters = None, row.line, -1, False
        elif text.isupper() and below and _is_apart(row, current) and _opens_a_section(below):
            current, block, characters = None, None, False
        else:
            within = current is not None and not _is_apart(row, current)
            (roster.entries[-1] if within else roster).unread.append(row.line)
    _read_details(roster, details)
    _join_the_next(roster.entries)


def _opens_a_section(below: list[Row]) -> bool:
    return bool(below[0].priced) or opens_a_block(below[0], below[1:])


def _read_details(roster: Roster, details: list[list[Row]]) -> None:
    flat = all(len({row.depth for row in unit}) < 2 for unit in details)
    # Only the layout that bullets the first weapon alone has "2x" lines under a bullet.
    paired = flat and any(
        above.bulleted and not row.bulleted and re.match(r"(?i)\d+x ", row.text)
        for unit in details
        for above, row in pairwise(unit)
    )
    for entry, unit in zip(roster.entries, details, strict=True):
        wargear_lines.read_details(entry, unit, prose=roster.format == "WarOrgan", paired=paired)


def _join_the_next(entries: list[Entry]) -> None:
    """An `Attached to:` that names nobody means the block's next unit that has no such line."""
    unnamed = [any(not link.name for link in entry.links) for entry in entries]
    for index, entry in enumerate(entries):
        later = (i for i in range(index, len(entries)) if not unnamed[i])
        led = next(later, index)
        if led != index and entry.block and entries[led].block == entry.block:
            entry.joins, entry.links = led, []


def _is_apart(row: Row, current: list[Row] | None) -> bool:
    """Whether a line stands clear of the unit above, unlike the end of a wrapped line."""
    if row.bulleted:
        return False
    return current is None or (bool(current) and row.line.number > current[-1].line.number + 1)


def _entry(line: Line, priced: re.Match[str] | None) -> Entry:
    if priced is None:
        return Entry(line.text, line)
    entry = Entry(re.sub(r" ?\[\d+\]$", "", priced["name"]), line, number(priced["points"]))
    entry.size = int(size) if (size := priced["size"] or priced["models"]) else None
    entry.character = (priced["tag"] or "").lower().startswith("char")
    entry.warlord = bool(priced["warlord"])
    if priced["wargear"]:
        wargear_lines.read_inline(entry, priced["wargear"])
    return entry
