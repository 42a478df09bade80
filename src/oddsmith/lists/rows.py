"""The lines of a text list, without what pasting did to them, and the kinds of line."""

import re
from itertools import pairwise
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
    r"(?: ?: ?| )(?P<name>.{0,200}?) ?(?:\[(?P<copy>\d{1,3})\])?"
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
_UNFINISHED = re.compile(r"(?i).*(?:[,+&]| and| with| w/| \d+x?| -|[(\[][^)\]]*|➤(?:(?! - ).)*)")
_NARROWEST, _WIDEST = 64, 82
"""The widths at which e-mail is wrapped."""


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


def opens_a_block(row: Row, below: list[Row]) -> bool:
    """`Attached Unit 1`, or in unknown words a numbered line over a unit that states its role."""
    numbered = not (row.bulleted or row.priced) and re.fullmatch(r"\D+ \d\d?(?: \D+)?", row.text)
    return row.is_block or bool(
        numbered and below[1:] and below[0].priced and role_in(below[1].text)
    )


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
    found = []
    for place, raw in enumerate(lines, 1):
        if len(raw) > MAX_LINE:
            raise LimitError(f"line {place} is longer than {MAX_LINE:,} characters.")
        found.append((_row(place, raw), len(raw.rstrip())))
    margin = max([_NARROWEST, *(n for row, n in found if row and (row.bulleted or row.priced))])
    rows: list[Row] = []
    for (above, width), (row, _) in pairwise([(None, 0), *found]):
        if above and row and len(rows[-1].text) < MAX_LINE:
            last, word = rows[-1], row.line.text.split()[0]
            full = max(width, margin) <= _WIDEST and width + 1 + len(word) > margin
            if (full or (last.text[-1:] == "," and not row.priced)) and _continues(last, row):
                rest = " " * (not re.search(r"\w-$", last.text)) + row.line.text
                joined = Line(last.line.number, last.line.text + rest)
                rows[-1] = last._replace(line=joined, text=last.text + rest)
                continue
        rows += [row] if row else []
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


def _continues(above: Row, row: Row) -> bool:
    """Whether a row reads as the rest of the one above, had that been too long."""
    text, first = row.line.text, above.line.text[0]
    # A dash or an arrow may fall at the start of a line, unless it is the list's own bullet.
    bulleted = row.bulleted and (text[0] not in "➤-" or text[0] == first)
    if above.ruled or bulleted or text[0] == first == "+":
        return False
    if above.text.endswith(":"):
        return not (row.bulleted or row.priced or row.is_section)
    if _UNFINISHED.fullmatch(above.text):
        return True
    if above.text.endswith((")", "]")) and not re.match(r"(?i)and |with |[(\[+-]", text):
        return False
    if not _opens(above):
        return not (row.is_section or row.is_block)
    return text[0] in "([" or (text[0], first) == ("-", "+") or not _opens(row)


def _opens(row: Row) -> bool:
    """Whether a row begins as the lines of a list do."""
    labelled = re.match(r"[+&] |[^\d,:]{1,50}:", row.text)
    known = row.is_detail or row.priced or row.is_section or row.is_block
    return bool(known or labelled or means(row.text, "footer"))
