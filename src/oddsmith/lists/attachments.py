"""Which characters a list attaches to which units."""

from collections.abc import Iterator
from itertools import groupby

from oddsmith.lists.army import ArmyUnit, Unresolved
from oddsmith.lists.written import Entry, Link
from oddsmith.names import closest, loose

_Pair = tuple[Entry, ArmyUnit]


def attach(entries: list[Entry], units: list[ArmyUnit]) -> list[Unresolved]:
    """Set each unit's `role` and `attached_to`, and return the attachments that lead nowhere."""
    pairs = list(zip(entries, units, strict=True))
    return [*_attach_blocks(pairs), *_attach_links(pairs)]


def _is_character(pair: _Pair) -> bool | None:
    """None if neither the list nor a datasheet tells."""
    entry, unit = pair
    if entry.role or entry.character:
        return entry.role != "bodyguard"
    if sheet := unit.datasheet:
        keywords = [*sheet.keywords, *(word for model in sheet.models for word in model.keywords)]
        return bool(sheet.leads) or "character" in map(str.lower, keywords)
    return False if unit.models > 1 else None


def _join(leader: _Pair, bodyguard: _Pair) -> None:
    leader[1].role, leader[1].attached_to = leader[0].role or "leader", bodyguard[1].number
    bodyguard[1].role = "bodyguard"


def _attach_blocks(pairs: list[_Pair]) -> Iterator[Unresolved]:
    """Units under one heading: the app's "Attached Unit 1", or a name that WarOrgan makes up."""
    for heading, run in groupby(pairs, lambda pair: pair[0].block):
        block = list(run)
        block = [pair for pair in block if pair[0].role] or block
        bodyguards = [pair for pair in block if _is_character(pair) is False]
        if heading and len(bodyguards) == 1 and len(block) > 1:
            for pair in block:
                if pair is not bodyguards[0]:
                    _join(pair, bodyguards[0])
            continue
        for entry, _ in block:
            if entry.role:
                line = heading or entry.line
                yield Unresolved("attachment", entry.name, line.number, line.text, None)
        if heading and not any(entry.role for entry, _ in block):
            yield Unresolved("line", heading.text, heading.number, heading.text, None)


def _attach_links(pairs: list[_Pair]) -> Iterator[Unresolved]:
    """`Leading NAME[2]` lines, and then those `Attached to NAME` lines that add to them."""
    links = [(pair, link) for pair in pairs for link in pair[0].links]
    for pair, link in sorted(links, key=lambda each: not each[1].leading):
        leads = link.leading or _is_character(pair) is True
        named = [other for other in pairs if loose(other[0].name) == loose(link.name)]
        if leads and pair[1].attached_to:
            continue
        if not leads and any(other[1].attached_to == pair[1].number for other in named):
            continue
        choices = _choices(pair, link, named, leads)
        if not choices:
            nearest = closest(link.name, (other[1].name for other in pairs if other is not pair))
            number, text = link.line
            yield Unresolved("attachment", link.name, number, text, nearest, pair[1].number)
            continue
        if len(choices) > 1:
            taken = f"it was taken as number {choices[0][1].number}"
            pair[1].notes.append(f"{link.line.text!r} could mean several units; {taken}")
        _join(*((pair, choices[0]) if leads else (choices[0], pair)))


def _choices(pair: _Pair, link: Link, named: list[_Pair], leads: bool) -> list[_Pair]:
    if link.copy is not None:
        named = named[link.copy - 1 : link.copy]
    free = [other for other in named if other is not pair and not other[1].attached_to]
    if leads and pair[1].role == "bodyguard":
        return []
    if not leads:
        free = [other for other in free if other[1].role != "bodyguard"]
    own = loose(pair[0].name)
    answering = [other for other in free if any(loose(back.name) == own for back in other[0].links)]
    return sorted(answering or free, key=lambda other: bool(other[1].role))
