"""Text lists: the official app, New Recruit's styles, WTC compact and full, and WarOrgan.

One grammar reads them all, because pasted lists are trimmed, re-indented and mixed. Every line
ends up in the header, in a unit, or among the unread lines.
"""

import re
from itertools import pairwise

from oddsmith.errors import InputError, LimitError
from oddsmith.lists import wargear_lines
from oddsmith.lists.wargear_lines import POINTS, Row
from oddsmith.lists.written import Entry, Line, Roster, wrong_edition
from oddsmith.names import name_key, tidy

MAX_LINES = 10_000
MAX_LINE = 2_000
# A console that lacks the hollow bullet leaves a question mark; Word pastes it as an "o".
_BULLET = re.compile(r"([•●▪■‣·]|[*-](?= ))|([◦○▫]|[?o](?= \d))")
_NUMBER = r"\d{1,3}(?:[,.' ]\d{3})|\d{1,6}"
_PRICED = re.compile(
    rf"(?i)(?:(?P<tag>[a-z]+\d+): ?)?(?:(?P<size>\d{{1,6}}) ?[x×] )?(?P<name>.{{1,200}}?) ?"
    rf"[(\[] ?(?P<points>{_NUMBER}) ?{POINTS}\.?(?:,[^)\]]{{0,80}})? ?[)\]]"
    r"(?: ?: ?(?P<wargear>.*))?"
)
_FOOTER = re.compile(r"(?i)(?:export(?:ed|é|iert|ado|ato)|created with|esportato)\b.*")
_ATTACHED = re.compile(r"attached unit \d+|unite \d+ attachee")
_SECTIONS = re.compile(
    r"(?:attached unit|epic hero(?:e)?|character|battleline|infantry|swarm|mounted|beast|monster"
    r"|vehicle|aircraft|drone|dedicated transport|transport|fortification|other(?: datasheet)?"
    r"|allied unit|allie|configuration|army roster|unites attachee|personnage|ligne"
    r"|autres fiches technique|transports assigne|unites alliee)s?"
)
_BATTLE_SIZES = re.compile(r"combat patrol|incursion|strike force|onslaught|force de frappe")
_DETACHMENT_POINTS = re.compile(
    r"(?i) ?[(\[][\d/ ]+(?:DP|[^()]{0,20}d[ée]tache?ment[^()]{0,20})[)\]]"
)
_ELEVENTH = re.compile(
    r"(?i)detachment points?|points? de détachement|force dispositions?|attached as ?:"
    r"|version(?: de l'appli)? ?: v[2-9]\."
)
_TENTH = re.compile(r"(?i)version(?: de l'appli)? ?: v1\.")
_POWER_LEVEL = re.compile(r"\[\d+ PL\b")
_SMALLEST_ARMY = 500


def read_text(text: str) -> Roster:
    """A list from its text, whichever program wrote it."""
    rows = _rows(text)
    plain = "\n".join(row.line.text for row in rows)
    if _POWER_LEVEL.search(plain):
        raise wrong_edition("9th edition or earlier (it has Power Levels)")
    roster = Roster(_format(rows, plain))
    body = _read_header(roster, rows)
    _read_units(roster, body)
    if not any(entry.points is not None for entry in roster.entries):
        raise InputError(
            "no unit was found. A unit's line gives its points, as in 'Name (80 points)'. Export "
            "the list from the official app, New Recruit, WarOrgan or BattleScribe."
        )
    if _ELEVENTH.search(plain):
        roster.edition = "11e"
    elif _TENTH.search(plain):
        roster.edition = "10e"
    else:
        # An 11th edition export that names a detachment also names a Force Disposition.
        roster.edition, roster.sure_of_edition = "10e" if roster.detachments else "", False
    return roster


def _rows(text: str) -> list[Row]:
    lines = text.splitlines()
    if len(lines) > MAX_LINES:
        raise LimitError(f"the list has {len(lines):,} lines; the limit is {MAX_LINES:,}.")
    rows: list[Row] = []
    for number, raw in enumerate(lines, 1):
        if len(raw) > MAX_LINE:
            raise LimitError(f"line {number} is longer than {MAX_LINE:,} characters.")
        raw = re.sub(r"^(?:> ?)+", "", raw.lstrip("\ufeff")).expandtabs(4)
        line = tidy(raw).replace("**", "")
        if line.startswith("```") or not any(map(str.isalnum, line)):
            continue
        depth = 2 * (len(raw) - len(raw.lstrip()))
        if bullet := _BULLET.match(line):
            rest = line[bullet.end() :].strip()
            rows.append(Row(Line(number, line), rest, depth + bool(bullet[2]), True))
        else:
            rows.append(Row(Line(number, line), line, depth, False))
    return rows


def _format(rows: list[Row], plain: str) -> str:
    if "warorgan" in plain.lower() or any(wargear_lines.is_prose(row.text) for row in rows):
        return "WarOrgan"
    units = [match for row in rows if not row.bulleted and (match := _PRICED.fullmatch(row.text))]
    if any(unit["size"] for unit in units):
        full = re.search(r"(?im)[)\]]\n\d+ with ", plain)
        return "WTC full" if full else "WTC compact"
    if re.search(r"(?m)^#+ ", plain):
        return "New Recruit simple"
    return "New Recruit text" if re.search(r"(?m)^\+ ?\w", plain) else "official app"


def _points(text: str) -> int:
    return int(re.sub(r"\D", "", text))


def _is_detail(row: Row | None) -> bool:
    if row is None:
        return False
    return row.bulleted or (wargear_lines.is_detail(row.text) and not _PRICED.fullmatch(row.text))


def _is_section(text: str) -> bool:
    return text.startswith("#") or bool(_SECTIONS.fullmatch(name_key(text)))


def _read_header(roster: Roster, rows: list[Row]) -> list[Row]:
    """Read what comes before the first unit, and return the rest.

    A title and a battle size look like units, but have no wargear and cost as much as an army.
    """
    bare: list[Line] = []
    for index, row in enumerate(rows):
        text, following = row.text, rows[index + 1] if index + 1 < len(rows) else None
        priced = _PRICED.fullmatch(text)
        made_up_heading = roster.format == "WarOrgan" and _starts_unit(following)
        made_up_heading = made_up_heading and bool(roster.detachments)
        if text.startswith("#"):
            if priced and "++" in text:
                roster.points = _points(priced["points"])
        elif _labelled(roster, text):
            continue
        elif _DETACHMENT_POINTS.search(text):
            roster.detachments.append(_DETACHMENT_POINTS.sub("", text))
            roster.factions += [line.text for line in bare]
            bare = []
        elif priced and _BATTLE_SIZES.fullmatch(name_key(priced["name"])):
            continue
        elif priced:
            points = _points(priced["points"])
            army = points >= _SMALLEST_ARMY or (not index and _is_small_title(points, rows[1:]))
            if priced["size"] or priced["wargear"] is not None or _is_detail(following) or not army:
                break
            if not roster.name:
                _read_title(roster, [line.text for line in bare], priced)
                bare = []
        elif _is_section(text) or _ATTACHED.fullmatch(name_key(text)) or made_up_heading:
            break
        else:
            bare.append(row.line)
    else:
        index = len(rows)
    _read_bare_lines(roster, bare)
    return rows[index:]


def _is_small_title(points: int, rest: list[Row]) -> bool:
    """A small army's title costs as much as all its units, and no unit follows it directly."""
    prices = [_PRICED.fullmatch(row.text) for row in rest if not row.bulleted]
    units = [_points(each["points"]) for each in prices if each]
    total = sum(price for price in units if price < _SMALLEST_ARMY)
    return 0 < total <= points and not _starts_unit(rest[0])


def _starts_unit(row: Row | None) -> bool:
    return row is not None and not row.bulleted and bool(_PRICED.fullmatch(row.text))


def _read_title(roster: Roster, above: list[str], title: re.Match[str]) -> None:
    name = " ".join([*above, title["name"]])
    if name.endswith(" -"):  # New Recruit's "Faction - Name - [2000 pts]" gives the limit.
        *factions, roster.name = name[:-2].split(" - ")
        roster.factions += factions
    else:
        roster.name, roster.points = name, _points(title["points"])


def _read_bare_lines(roster: Roster, bare: list[Line]) -> None:
    """The app names the factions and then, in 10th edition, the detachment, without labels."""
    names = [line.text for line in bare]
    if roster.detachments and roster.factions:
        # The one line that may follow the detachments is the Force Disposition.
        roster.unread += bare[roster.format == "official app" :]
    elif roster.detachments or len(names) < 2:
        roster.factions += names
    else:
        roster.factions += names[:-1]
        roster.detachments.append(names[-1])


def _labelled(roster: Roster, text: str) -> bool:
    """Read a `Label: value` line of the header. False if it is not one."""
    label, _, value = text.lstrip("+& ").partition(":")
    label, value = name_key(label), value.strip()
    if label in {"faction keyword", "faction", "factions used"}:
        roster.factions += value.split(" - ")
    elif label in {"detachment", "detachments", "detachment choice", "detachment used"}:
        roster.detachments.append(re.sub(r" ?[(\[][^()]*[)\]]", "", value))
    elif label == "list name":
        roster.name = value
    elif label == "total army points" and (number := re.match(_NUMBER, value)):
        roster.points = _points(number[0])
    else:
        settings = r"battle size|force dispositions?|show hide options|dispositions? des? forces?"
        return text.startswith(("+", "&")) or bool(re.fullmatch(settings, label))
    return True


def _read_units(roster: Roster, rows: list[Row]) -> None:
    details: list[list[Row]] = []
    current: list[Row] | None = None
    block: Line | None = None
    section = ""
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        text, key = row.text, name_key(row.text)
        priced = None if row.bulleted else _PRICED.fullmatch(text)
        if _is_detail(row) and current is not None:
            if current and not row.bulleted and any(above.bulleted for above in current):
                row = row._replace(depth=current[-1].depth)
            current.append(row)
        elif _FOOTER.fullmatch(text) or _labelled(roster, text):
            current = None
        elif _ATTACHED.fullmatch(key):
            current, block = None, row.line
        elif _is_section(text):
            current, block, section = None, None, key
        elif priced or (following and following.bulleted and _is_apart(row, current)):
            entry = _entry(row.line, priced)
            entry.block = block
            entry.character |= section.startswith(("character", "epic hero", "personnage"))
            roster.entries.append(entry)
            details.append(current := [])
        elif roster.format == "WarOrgan" and _starts_unit(following):
            current, block, section = None, row.line, ""
        elif text.isupper() and _starts_unit(following) and _is_apart(row, current):
            current, block, section = None, None, key
        else:
            within = current is not None and not _is_apart(row, current)
            (roster.entries[-1] if within else roster).unread.append(row.line)
    flat = all(len({row.depth for row in unit}) < 2 for unit in details)
    # Only the layout that bullets the first weapon alone has "2x" lines under a bullet.
    paired = flat and any(
        above.bulleted and not row.bulleted and re.match(r"\d+x ", row.text)
        for unit in details
        for above, row in pairwise(unit)
    )
    for entry, unit in zip(roster.entries, details, strict=True):
        wargear_lines.read_details(entry, unit, prose=roster.format == "WarOrgan", paired=paired)


def _is_apart(row: Row, current: list[Row] | None) -> bool:
    """Whether a line stands clear of the unit above, unlike the end of a wrapped line."""
    if row.bulleted:
        return False
    return current is None or (bool(current) and row.line.number > current[-1].line.number + 1)


def _entry(line: Line, priced: re.Match[str] | None) -> Entry:
    if priced is None:
        return Entry(line.text, line)
    entry = Entry(re.sub(r" ?\[\d+\]$", "", priced["name"]), line, _points(priced["points"]))
    entry.size = int(priced["size"]) if priced["size"] else None
    entry.character = (priced["tag"] or "").lower().startswith("char")
    if priced["wargear"]:
        wargear_lines.read_inline(entry, priced["wargear"])
    return entry
