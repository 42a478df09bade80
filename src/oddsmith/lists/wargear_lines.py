"""The lines under a unit in a text list: its models, its wargear and its remarks.

The formats differ in what a count means. Under a model's bullet it is the total for those
models. After `2 with`, `2 Models with` or `2x Models:` it is for each model.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from oddsmith.lists.written import Entry, Item, Line, Link, Models
from oddsmith.names import name_key, stem

POINTS = r"(?:pts?|points?|punkte?|puntos?|punti)"
_PRICE = re.compile(rf"(?i) ?[(\[]\+? ?\d+ ?{POINTS}[)\]]")
_COUNT = re.compile(r"(?i)(\d{1,6})(?: ?[x×] |[x×](?=(?-i:[A-Z]))| )(.+)")
_EACH_WITH = re.compile(r"(?i)(\d{1,6}) with (.+)")
_MODELS_WITH = re.compile(r"(?i)(\d{1,6}) (?!x )(.+? with .+)")
_MODELS_COLON = re.compile(r"(?i)(\d{1,6}) ?[x×] ([^:]+): ?(.*)")
_LINK = re.compile(r"(?i)(leading|attached to|leader|led by)(?: ?: ?| )(.+?) ?(?:\[(\d{1,3})\])?")
_ENHANCEMENT = re.compile(
    r"(?i)(?:e|enhancements?|optimisations?|verbesserung(?:en)?|mejoras?|potenziament[oi]) ?: ?(.+)"
)
_ROLE = re.compile(r"(?i)(?:attached as|attachée? en tant que) ?: ?([^(]*)(.*)")
_LONGEST_REMARK = 200
_ROLES = (
    dict.fromkeys(("leader", "meneur"), "leader")
    | dict.fromkeys(("support", "soutien", "appui"), "support")
    | dict.fromkeys(("bodyguard", "gardes du corps"), "bodyguard")
)
_WARLORD = {"warlord", "seigneur de guerre", "kriegsherr", "senor de la guerra", "condottiero"}


class Row(NamedTuple):
    """A line without its bullet. A deeper row belongs to the shallower one above it."""

    line: Line
    text: str
    depth: int
    bulleted: bool


def is_detail(text: str) -> bool:
    """Whether a line without a bullet still describes the unit above it."""
    patterns = (_COUNT, _ENHANCEMENT, _ROLE, _LINK)
    return name_key(text) in _WARLORD or any(each.fullmatch(text) for each in patterns)


def is_prose(text: str) -> bool:
    """Whether a line reads `2 Models with A and B`."""
    return bool(_MODELS_WITH.fullmatch(text)) and not _EACH_WITH.fullmatch(text)


def read_details(entry: Entry, rows: list[Row], *, prose: bool, paired: bool) -> None:
    """Fill in a unit from its rows.

    `prose` is WarOrgan's `A, B and C`. `paired` is the app's layout that bullets only a model
    and its first weapon, once the indentation is lost.
    """
    rows = [row for row in rows if not _remark(entry, row.text, row.line)]
    if paired:
        rows = _indented(rows)
    parent: Row | None = None
    shared: Models | None = None  # The models that `N with` lines take theirs from.
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        if _EACH_WITH.fullmatch(row.text):
            _share_out(entry, shared, row.text, row.line)
        elif parent and row.depth > parent.depth:
            entry.models[-1].wargear += _items(entry, row.text, row.line, prose=prose)
        elif match := _MODELS_COLON.fullmatch(row.text):
            parent, shared = None, _add_models(entry, match[2], int(match[1]), row.line)
            _equip(entry, shared, match[3], row.line)
        elif prose and (match := _MODELS_WITH.fullmatch(row.text)):
            name, wargear = _name_and_wargear(match[2], entry.name)
            models = _add_models(entry, name, int(match[1]), row.line)
            models.wargear += _items(entry, wargear, row.line, models.count, prose=True)
        elif following and (following.depth > row.depth or _EACH_WITH.fullmatch(following.text)):
            count, name = _counted(row.text)
            parent, shared = row, _add_models(entry, name, count, row.line)
        else:
            parent = None
            entry.wargear += _items(entry, row.text, row.line, prose=prose)
    entry.models = [models for models in entry.models if models.count]


def read_inline(entry: Entry, text: str) -> None:
    """Read what follows the colon on a unit's own line."""
    if (entry.size or 1) > 1 or _EACH_WITH.fullmatch(text):
        _equip(entry, _add_models(entry, entry.name, entry.size or 1, entry.line), text, entry.line)
    else:
        entry.wargear += _items(entry, text, entry.line)


def _add_models(entry: Entry, name: str, count: int, line: Line) -> Models:
    entry.models.append(Models(_PRICE.sub("", name).strip(" :"), count, line))
    return entry.models[-1]


def _equip(entry: Entry, models: Models, text: str, line: Line) -> None:
    if _EACH_WITH.fullmatch(text):
        _share_out(entry, models, text, line)
    else:
        models.wargear += _items(entry, text, line, models.count)


def _share_out(entry: Entry, shared: Models | None, text: str, line: Line) -> None:
    """Split off the models that each `N with ...` describes."""
    for part in re.split(r"(?i)[,;] (?=\d+ with )", text):
        count, _, wargear = part.split(" ", 2)
        models = _add_models(entry, shared.name if shared else entry.name, int(count), line)
        models.wargear += _items(entry, wargear, line, models.count)
        if shared:
            shared.count = max(0, shared.count - models.count)


def _name_and_wargear(text: str, unit: str) -> tuple[str, str]:
    """Split at the first "with", unless that one is also in the unit's name."""
    parts = re.split(r"(?i) with ", text)
    suffix = stem(name_key(unit).partition(" with ")[2])
    named = len(parts) > 2 and suffix and stem(parts[1]) == suffix
    cut = 2 if named else 1
    return " with ".join(parts[:cut]), " with ".join(parts[cut:])


def _indented(rows: list[Row]) -> list[Row]:
    """Restore the nesting: from the end, each bulleted first weapon has its model above it."""
    bullets = [index for index, row in enumerate(rows) if row.bulleted]
    models = {index for index in bullets[-2::-2] if rows[index + 1].bulleted}
    first = min(models, default=len(rows))
    return [row._replace(depth=int(i > first and i not in models)) for i, row in enumerate(rows)]


def _counted(text: str) -> tuple[int, str]:
    match = _COUNT.fullmatch(text)
    return (int(match[1]), match[2]) if match else (1, text)


def _items(
    entry: Entry, text: str, line: Line, each: int = 1, *, prose: bool = False
) -> Iterator[Item]:
    # Commas inside brackets divide nothing. WarOrgan starts each item with a capital or a count.
    divider = r",(?![^(]*\))" + (r"| and (?=[A-Z\d])" if prose else "")
    for part in filter(None, map(str.strip, re.split(divider, text))):
        if not _remark(entry, part, line):
            count, name = _counted(_PRICE.sub("", part))
            yield Item(name, count * each, line, priced=bool(_PRICE.search(part)))


def _remark(entry: Entry, text: str, line: Line) -> bool:
    """Record a line that is neither models nor wargear. False if it is one of those."""
    if len(text) > _LONGEST_REMARK:
        return False
    if name_key(text).removeprefix("1x ") in _WARLORD:
        entry.warlord = True
    elif match := _ENHANCEMENT.fullmatch(text):
        entry.enhancements.append(_PRICE.sub("", match[1]))
    elif (match := _ROLE.fullmatch(text)) and name_key(match[1]) in _ROLES:
        entry.role = _ROLES[name_key(match[1])]
    elif match := _LINK.fullmatch(text):
        copy = int(match[3]) if match[3] else None
        entry.links.append(Link(match[1].lower() == "leading", match[2], copy, line))
    elif re.fullmatch(r"(?i)[^\d,][^,]*(?::[^,]+| character)", text):
        entry.options.append(text)
    else:
        return False
    return True
