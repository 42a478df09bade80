"""What a text list says before its first unit: its name, faction, detachments and total."""

import re
from itertools import takewhile

from oddsmith.lists.rows import NUMBER, Row, number, opens_a_block, stated_total
from oddsmith.lists.words import means
from oddsmith.lists.written import Line, Roster
from oddsmith.names import name_key

_BRACKETED = re.compile(r" ?[(\[][\d/ ]+([^()\[\]]{2,40})[)\]]")
_SMALLEST_ARMY = 500
_OTHER_LABELS = re.compile(
    r"battle size|show hide options|(?:player|team) name|army enhancements.*"
)


def read_header(roster: Roster, rows: list[Row]) -> list[Row]:
    """Read what comes before the first unit, and return the rest.

    A title and a battle size look like units, but have no wargear and cost as much as an army.
    """
    bare: list[Line] = []
    for index, row in enumerate(rows):
        text, priced, rest = row.text, row.priced, rows[index + 1 : index + 3]
        made_up_heading = roster.format == "WarOrgan" and roster.detachments and rest
        if text.startswith("#"):
            if priced and "++" in text:
                roster.points = number(priced["points"])
        elif read_label(roster, text) or _is_battle_size(row):
            continue
        elif detachments := _detachments(text):
            roster.edition = "11e"
            roster.detachments.append(detachments)
            roster.factions += [line.text for line in bare]
            bare = []
        elif row.is_section or opens_a_block(row, rest):
            break
        elif priced:
            if not _is_title(priced, rows, index):
                break
            if not roster.name:
                _read_title(roster, [line.text for line in bare], priced)
                bare = []
        elif (made_up_heading or text.endswith(":")) and rest and rest[0].priced and index:
            break
        else:
            bare.append(row.line)
    else:
        index = len(rows)
    _read_bare_lines(roster, bare)
    _split_title(roster)
    return rows[index:]


def read_label(roster: Roster, text: str) -> bool:
    """Read a `Label: value` line, or a total. False if it is neither."""
    label, _, value = (_detachments(text) or text).lstrip("+& ").partition(":")
    label, value = name_key(label), value.strip()
    if (total := stated_total(text)) is not None:
        roster.points = total
    elif label in {"faction keyword", "faction", "factions used"}:
        roster.factions += [name for each in value.split(", ")[::-1] for name in each.split(" - ")]
    elif re.fullmatch(r"detachment(?: ?s| choice| used)?", label):
        roster.detachments.append(re.sub(r" ?[(\[][^()]*[)\]]", "", value))
        roster.edition = "11e" if _detachments(text) else roster.edition
    elif label == "list name":
        roster.name = value
    elif re.fullmatch(r"(?:total )?army points|total", label) and (n := re.match(NUMBER, value)):
        roster.points = number(n[0])
    elif means(label, "disposition_label", "detachment_points"):
        roster.edition = "11e"
    else:
        return text.startswith(("+", "&")) or bool(_OTHER_LABELS.fullmatch(label))
    return True


def _detachments(text: str) -> str:
    """A line such as `A and B (3 Detachment Points)`, without its points."""
    bare = _BRACKETED.sub(lambda m: "" if means(m[1], "detachment_points") else m[0], text)
    return "" if bare == text else bare


def _is_battle_size(row: Row) -> bool:
    priced = row.priced
    return priced is not None and means(priced["name"], "battle_size")


def _is_title(priced: re.Match[str], rows: list[Row], index: int) -> bool:
    rest, points = rows[index + 1 :], number(priced["points"])
    if priced["wargear"] is not None or any(row.is_detail for row in rest[:1]):
        return False
    head = takewhile(lambda row: not (row.is_detail or row.is_section), rest[:8])
    if any(_is_battle_size(row) or _detachments(row.text) for row in head):
        return True
    if priced["size"] or (index and " + " in priced["name"]):
        return False
    if points >= _SMALLEST_ARMY or priced["name"].count(" - ") > 1:
        return True
    # A small army's title costs as much as all its units, and no unit follows it directly.
    units = [each for row in rest if (each := row.priced) and " + " not in each["name"]]
    total = sum(price for each in units if (price := number(each["points"])) < _SMALLEST_ARMY)
    return not index and 0 < total <= points and not rest[0].priced


def _read_title(roster: Roster, above: list[str], title: re.Match[str]) -> None:
    name = " ".join([*above, title["name"]])
    if name.endswith(" -"):  # New Recruit's "Faction - Name - [2000 pts]" gives the limit.
        *factions, roster.name = name[:-2].split(" - ")
        roster.factions += factions
    else:
        roster.name, roster.points = name, number(title["points"])


def _read_bare_lines(roster: Roster, bare: list[Line]) -> None:
    """The app names the factions and then, in 10th edition, the detachment, without labels."""
    if any(_is_disposition(line.text) for line in bare):
        roster.edition, bare = "11e", [line for line in bare if not _is_disposition(line.text)]
    elif roster.detachments and roster.factions and roster.format == "official app":
        bare = bare[1:]  # The one line that may follow the detachments is the Force Disposition.
    names = [line.text for line in bare]
    if roster.detachments and roster.factions:
        roster.unread += bare
    elif roster.detachments or len(names) < 2:
        roster.factions += names
    else:
        roster.factions += names[:-1]
        roster.detachments.append(names[-1])


def _is_disposition(text: str) -> bool:
    return all(means(each, "disposition") for each in text.split(", "))


def _split_title(roster: Roster) -> None:
    """IronBuilt's `Name - Faction`, or ListForge's, with ` - Disposition - Detachments`."""
    if roster.factions and not roster.name and roster.format == "IronBuilt":
        roster.name, _, roster.factions[-1] = roster.factions[-1].rpartition(" - ")
    elif not roster.factions and roster.name.count(" - ") > 1:
        *parts, detachments = roster.name.split(" - ")
        if _is_disposition(parts[-1]):
            roster.edition = "11e"
            parts.pop()
        roster.format, roster.name = "ListForge", " - ".join(parts[:-1])
        roster.factions, roster.detachments = parts[-1:], [*roster.detachments, detachments]
