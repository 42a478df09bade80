"""The lines of a text list, without what pasting did to them, and the kinds of line."""

import re
from typing import NamedTuple

from oddsmith.errors import LimitError
from oddsmith.lists.words import means, pattern
from oddsmith.lists.written import Line
from oddsmith.names import name_key, tidy

MAX_LINES = 10_000
MAX_LINE = 2_000
POINTS = pattern("points")
NUMBER = r"\d{1,3}(?:[,.' ]\d{3})|\d{1,6}"
COUNT = re.compile(r"(?i)(\d{1,6})(?: ?[x×] |[x×](?=(?-i:[A-Z]))| )(.+)")
LINK = re.compile(
    r"(?i)(?P<verb>leading|supporting|attached to|led by|supported by|leader|support(?= ?:))"
    r"(?: ?: ?| )(?P<name>.*?) ?(?:\[(?P<copy>\d{1,3})\])?"
)
TOTALS = re.compile(r"(?i)(?:weapons|wargear|b) ?: ?(.+)")
# A console that lacks the hollow bullet leaves a question mark; Word pastes it as an "o".
_BULLET = re.compile(r"([•●▪■‣·►▸➤→↳]|[*-](?= ))|([◦○▫]|[?oO](?= \w))")
_RULE = re.compile(r"^[-─━═=]{2,} ?(?=\w)(.*?[^-─━═= ]) ?[-─━═=]*$")
_PRICED = re.compile(
    r"(?i)(?:(?P<led>└ ?leads: )|(?P<tag>[a-z]+\d+): ?)?(?:(?P<size>\d{1,6}) ?[x×] )?"
    r"(?P<name>.{1,200}?)(?: ×(?P<models>\d{1,6}))? ?(?P<warlord>\[warlord\] ?)?"
    rf"[(\[] ?(?P<points>{NUMBER}) ?{POINTS}\.?(?:,[^)\]]{{0,80}})? ?[)\]]"
    r"(?: ?[:·-] ?(?P<wargear>.*))?"
)
_UNFINISHED = re.compile(r"(?i).*(?:[,:+&]| and| with| w/| \d+x?| -|[(\[][^)\]]*|➤(?:(?! - ).)*)")
_WRAPPED_FROM, _WRAPPED_TO = 64, 82


class Row(NamedTuple):
    """A line without its bullet. A deeper row belongs to the shallower one above it."""

    line: Line
    text: str
    depth: int
    bulleted: bool
    ruled: bool = False
    """It was set in a rule, as in `── INFANTRY ──`."""

    @property
    def priced(self) -> re.Match[str] | None:
        """Its parts, if it has the shape of a unit's line."""
        return None if self.bulleted or is_remark(self.text) else _PRICED.fullmatch(self.text)

    @property
    def is_detail(self) -> bool:
        """Whether it describes the unit above it."""
        if self.bulleted or is_remark(self.text) or TOTALS.fullmatch(self.text):
            return True
        return bool(COUNT.fullmatch(self.text)) and not (self.priced or stated_total(self.text))

    @property
    def is_block(self) -> bool:
        """Whether it is like `Attached Unit 1`."""
        return means(priced["name"] if (priced := self.priced) else self.text, "block")

    @property
    def is_section(self) -> bool:
        """Whether it is a heading such as `BATTLELINE`."""
        known = means(self.text, "heading", "character_heading", "attached_heading")
        return known or self.text.startswith("#") or (self.ruled and not self.priced)


def role_in(text: str) -> str:
    """The role in `Attached as: Leader`, of which the label or the role may be unknown."""
    label, colon, value = text.partition(":")
    for role in ("leader", "support", "bodyguard"):
        if means(value.partition("(")[0], role):
            return role
    return "attached" if colon and means(label, "role_label") else ""


def enhancement_in(text: str) -> str:
    """What follows `Enhancement:`."""
    label, _, value = text.partition(":")
    return value.strip() if label[:1].isalpha() and means(label, "enhancement") else ""


def is_warlord(text: str) -> bool:
    """Whether it is the mark of the Warlord."""
    return means(name_key(text).removeprefix("1x "), "warlord")


def is_remark(text: str) -> bool:
    """Whether it says something of a unit other than its models and wargear."""
    link = LINK.fullmatch(text) and not _PRICED.fullmatch(text)
    return bool(link or is_warlord(text) or enhancement_in(text) or role_in(text))


def stated_total(text: str) -> int | None:
    """The points in `260 / 1000 pts`."""
    match = re.match(rf"(?i)({NUMBER}) ?/ ?(?:{NUMBER}) ?{POINTS}\b", text)
    return number(match[1]) if match else None


def number(text: str) -> int:
    """A `NUMBER`, whatever separates its thousands."""
    return int(re.sub(r"\D", "", text))


def read_rows(text: str) -> list[Row]:
    """The lines that say anything, with those that an e-mail wrapped joined again."""
    lines = text.splitlines()
    if len(lines) > MAX_LINES:
        raise LimitError(f"the list has {len(lines):,} lines; the limit is {MAX_LINES:,}.")
    rows: list[Row] = []
    above = 0  # The width of the line above, if it made a row.
    for place, raw in enumerate(lines, 1):
        if len(raw) > MAX_LINE:
            raise LimitError(f"line {place} is longer than {MAX_LINE:,} characters.")
        width, row = len(raw.rstrip()), _row(place, raw)
        if row and above and _continues(rows[-1], above, row):
            last = rows.pop()
            rest = " " * (not re.search(r"\w-$", last.text)) + row.line.text
            joined = Line(last.line.number, last.line.text + rest)
            row = last._replace(line=joined, text=last.text + rest)
        rows += [row] if row else []
        above = width if row and len(row.text) < MAX_LINE else 0
    return rows


def _row(place: int, raw: str) -> Row | None:
    raw = re.sub(r"^(?:> ?)+", "", raw.lstrip("\ufeff")).expandtabs(4)
    text = tidy(raw).replace("**", "")
    if text.startswith("```") or not any(map(str.isalnum, text)):
        return None
    line, depth = Line(place, text), 2 * (len(raw) - len(raw.lstrip()))
    if bullet := _BULLET.match(text):
        return Row(line, text[bullet.end() :].strip(), depth + bool(bullet[2]), True)
    ruled = _RULE.match(text)
    return Row(line, ruled[1] if ruled else text, depth, False, bool(ruled))


def _continues(above: Row, width: int, row: Row) -> bool:
    """Whether a row is the rest of the one above: its first word had no room there."""
    text = row.line.text
    if width > _WRAPPED_TO or width + 1 + len(text.split()[0]) <= _WRAPPED_FROM or above.ruled:
        return False
    dash = text.startswith("- ") and (above.text[0] == "+" or not _opens(above))
    if (row.bulleted and text[0] not in "➤-") or (text[0] == above.text[0] == "+"):
        return False
    if row.bulleted and text[0] == above.line.text[0]:
        return False
    if _UNFINISHED.fullmatch(above.text) and not above.text.endswith(":"):
        return True
    if above.text.endswith((")", "]")) and not re.match(r"(?i)and |with |[(\[+-]", text):
        return False
    if above.text.endswith(":"):
        return not (row.bulleted or row.priced or row.is_section)
    if not _opens(above):
        return dash or not (row.bulleted or row.is_section or row.is_block)
    return dash or text[0] in "([" or not _opens(row)


def _opens(row: Row) -> bool:
    """Whether a row begins as the lines of a list do."""
    labelled = re.match(r"[+&] |[^\d,:]{1,50}:", row.text)
    known = row.is_detail or row.priced or row.is_section or row.is_block
    return bool(known or labelled or means(row.text, "footer"))
