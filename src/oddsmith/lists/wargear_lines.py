"""The lines under a unit in a text list: its models, its wargear and its remarks.

The formats differ in what a count means. Under a model's bullet it is the total for those
models. After `2 with`, `2 Models with` or `2x Models:` it is for each model.
"""

import re
from collections.abc import Iterator

from oddsmith.datasheets.statlines import split_mode
from oddsmith.lists import rows as kinds
from oddsmith.lists.rows import COUNT, LINK, POINTS, TOTALS, Row
from oddsmith.lists.written import Entry, Item, Line, Link, Models
from oddsmith.names import loose, name_key, stem

_PRICE = re.compile(rf"(?i) ?[(\[](?:\+? ?\d+ ?{POINTS}|\+\d+)[)\]]")
_COUNT_LAST = re.compile(r"(?i)(.+) [x×](\d{1,6})")
_EACH_WITH = re.compile(r"(?i)(\d{1,6}) with (.+)")
_MODELS_WITH = re.compile(r"(?i)(\d{1,6}) (?![x×] )(.+? with .+)")
_MODELS_COLON = re.compile(r"(?i)(\d{1,6}) ?[x×] ([^:]+): ?(.*)")
_LONGEST_REMARK = 200
_VERBS = {"leading": "leader", "supporting": "support"}


def is_prose(text: str) -> bool:
    """Whether a line reads `2 Models with A and B`."""
    return bool(_MODELS_WITH.fullmatch(text)) and not _EACH_WITH.fullmatch(text)


def read_details(entry: Entry, rows: list[Row], *, prose: bool, paired: bool) -> None:
    """Fill in a unit from its rows.

    `prose` is WarOrgan's `A, B and C`. `paired` is the app's layout that bullets only a model
    and its first weapon, once the indentation is lost.
    """
    rows = [row for row in rows if not _remark(entry, row.text, row.line)]
    if totals := [(match[1], row.line) for row in rows if (match := TOTALS.fullmatch(row.text))]:
        entry.totals += [item for text, line in totals for item in _items(entry, text, line)]
        rows = [row for row in rows if not TOTALS.fullmatch(row.text)]
    if paired:
        rows = _indented(rows)
    parent: Row | None = None
    shared: Models | None = None  # The models that `N with` lines take theirs from.
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        heads = following is not None and following.depth > row.depth
        if _EACH_WITH.fullmatch(row.text):
            _share_out(entry, shared, row.text, row.line)
        elif parent and row.depth > parent.depth:
            items = _items(entry, row.text, row.line, prose=prose)
            entry.models[-1].wargear += [item._replace(heads=heads) for item in items]
        elif match := _MODELS_COLON.fullmatch(row.text):
            parent, shared = None, _add_models(entry, match[2], int(match[1]), row.line)
            _equip(entry, shared, match[3], row.line)
        elif prose and (match := _MODELS_WITH.fullmatch(row.text)):
            name, wargear = _name_and_wargear(match[2], entry.name)
            models = _add_models(entry, name, int(match[1]), row.line)
            models.wargear += _items(entry, wargear, row.line, models.count, prose=True)
        elif heads or totals or (following and _EACH_WITH.fullmatch(following.text)):
            count, name = _counted(row.text)
            parent, shared = row, _add_models(entry, name, count, row.line)
        else:
            parent = None
            entry.wargear += _items(entry, row.text, row.line, prose=prose)
    entry.models = [models for models in entry.models if models.count]


def read_inline(entry: Entry, text: str) -> None:
    """Read what follows the colon on a unit's own line."""
    if _EACH_WITH.fullmatch(text):
        _share_out(entry, None, text, entry.line)
    else:
        entry.inline += _items(entry, text, entry.line)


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
        models = _add_models(entry, shared.name if shared else "", int(count), line)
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
    if match := COUNT.fullmatch(text):
        return int(match[1]), match[2]
    match = _COUNT_LAST.fullmatch(text)
    return (int(match[2]), match[1]) if match else (1, text)


def _items(
    entry: Entry, text: str, line: Line, each: int = 1, *, prose: bool = False
) -> Iterator[Item]:
    # Commas inside brackets divide nothing. WarOrgan starts each item with a capital or a count.
    joint = "| (?i:and) " if line.text.islower() or line.text.isupper() else r"| and (?=[A-Z\d])"
    divider = r",(?![^(]*\))" + joint * prose
    moded = set()
    for part in filter(None, map(str.strip, re.split(divider, text))):
        if not _remark(entry, part, line):
            count, name = _counted(_PRICE.sub("", part))
            if "➤" in line.text and (weapon := split_mode(name)[0]) != name:
                if loose(name := weapon) in moded:
                    continue  # Another mode of the same weapon.
                moded.add(loose(name))
            yield Item(name, count * each, line, priced=bool(_PRICE.search(part)))


def _remark(entry: Entry, text: str, line: Line) -> bool:
    """Record a line that is neither models nor wargear. False if it is one of those."""
    if len(text) > _LONGEST_REMARK or TOTALS.fullmatch(text):
        return False
    if kinds.is_warlord(text):
        entry.warlord = True
    elif enhancement := kinds.enhancement_in(text):
        entry.enhancements.append(_PRICE.sub("", enhancement))
    elif match := LINK.fullmatch(text):
        role, copy = _VERBS.get(match["verb"].lower(), ""), match["copy"]
        entry.links.append(Link(role, match["name"], int(copy) if copy else None, line))
    elif role := kinds.role_in(text):
        entry.role = role
    elif re.fullmatch(r"(?i)[^\d,][^,]*(?::[^,]+| character)", text):
        entry.options.append(text)
    else:
        return False
    return True
