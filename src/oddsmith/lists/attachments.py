"""Which characters a list, or its user, attaches to which units."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from oddsmith.datasheets import lookup
from oddsmith.errors import InputError, shown
from oddsmith.lists.army import Army, ArmyUnit, Unresolved
from oddsmith.lists.fighters import find
from oddsmith.lists.written import Entry, Link
from oddsmith.names import closest, loose, tidy

_Pair = tuple[Entry, ArmyUnit]


def attach(entries: list[Entry], units: list[ArmyUnit]) -> list[Unresolved]:
    """Set each unit's `role` and `attached_to`, and return the attachments that lead nowhere."""
    pairs = list(zip(entries, units, strict=True))
    for pair in pairs:
        if (place := pair[0].joins) is not None:
            _join(pair, pairs[place])
    return [*_attach_blocks(pairs), *_attach_links(pairs)]


def attach_as_asked(army: Army, entries: list[Entry], asked: Sequence[str]) -> None:
    """Make each "Leader + Unit", in either order, whatever the list says of that leader."""
    used: list[ArmyUnit] = []
    for text in asked:
        for part in tidy(text).split("+"):
            copies = [unit for unit in find(army, part.strip()) if unit not in used]
            if not copies:
                raise InputError(
                    f"{shown(part.strip())} is named more often than the list has it. Two leaders "
                    "of one unit are written together, as 'A + B + UNIT'."
                )
            used.append(min(copies, key=lambda unit: bool(unit.role)))
        pairs = [(entries[unit.number - 1], unit) for unit in used[-text.count("+") - 1 :]]
        bodyguards = [pair for pair in pairs if not _is_character(pair)]
        if len(bodyguards) > 1 and army.no_profiles:
            raise InputError(f"{shown(text)}: which is the leader is not known. {army.no_profiles}")
        if len(pairs) < 2 or len(bodyguards) != 1:
            raise InputError(
                f"{shown(text)}: name one unit and its characters, as 'Leader + Unit'."
            )
        [bodyguard] = bodyguards
        for leader in (pair for pair in pairs if pair is not bodyguard):
            _join(leader, bodyguard)
            sheets = leader[1].datasheet, bodyguard[1].datasheet
            if sheets[0] and sheets[1] and not lookup.leads(sheets[0], sheets[1]):
                leader[1].notes.append(f"the data does not let it join {sheets[1].name}")
    for unit in army.units:
        if unit.role == "bodyguard" and not army.leaders(unit):
            unit.role = ""


def _is_character(pair: _Pair) -> bool | None:
    """None if neither the list nor a datasheet tells."""
    entry, unit = pair
    if entry.role not in ("", "attached") or entry.character:
        return entry.role != "bodyguard"
    if sheet := unit.datasheet:
        keywords = [*sheet.keywords, *(word for model in sheet.models for word in model.keywords)]
        return bool(sheet.leads) or "character" in map(str.lower, keywords)
    return False if unit.models > 1 else None


def _join(leader: _Pair, bodyguard: _Pair, role: str = "") -> None:
    leader[1].role = "support" if "support" in (role, leader[0].role) else "leader"
    leader[1].attached_to = bodyguard[1].number
    bodyguard[1].role = "bodyguard"


def _attach_blocks(pairs: list[_Pair]) -> Iterator[Unresolved]:
    """Units under one heading: the app's "Attached Unit 1", or a name that WarOrgan makes up."""
    for heading, run in groupby(pairs, lambda pair: pair[0].block):
        block = list(run)
        if all(unit.role for _, unit in block):
            continue
        block = [pair for pair in block if pair[0].role] or block
        bodyguards = [pair for pair in block if _is_character(pair) is False]
        if heading and len(bodyguards) == 1 and len(block) > 1:
            for pair in block:
                if pair is not bodyguards[0]:
                    _join(pair, bodyguards[0])
            continue
        for entry, unit in block:
            if entry.role and not unit.role:
                number, text = heading or entry.line
                yield Unresolved("attachment", entry.name, number or None, text, None, unit.number)
        if heading and not any(entry.role for entry, _ in block):
            yield Unresolved("line", heading.text, heading.number, heading.text, None)


def _attach_links(pairs: list[_Pair]) -> Iterator[Unresolved]:
    """`Leading NAME[2]` lines, and then those `Attached to NAME` lines that add to them."""
    links = [(pair, link) for pair in pairs for link in pair[0].links]
    for pair, link in sorted(links, key=lambda each: not each[1].role):
        leads = bool(link.role) or _is_character(pair) is True
        names = {loose(name) for name in (link.name, *link.name.split(", "))}
        named = [other for other in pairs if names & {loose(other[0].name), loose(other[1].name)}]
        if leads and pair[1].attached_to:
            continue
        if not leads and any(other[1].attached_to == pair[1].number for other in named):
            continue
        choices = _choices(pair, link, named, leads, pairs)
        if not choices:
            nearest = closest(link.name, (other[1].name for other in pairs if other is not pair))
            number, text = link.line
            yield Unresolved("attachment", link.name, number or None, text, nearest, pair[1].number)
            continue
        if len(choices) > 1:
            taken = f"it was taken as number {choices[0][1].number}"
            pair[1].notes.append(f"{link.line.text!r} could mean several units; {taken}")
        _join(*((pair, choices[0]) if leads else (choices[0], pair)), link.role)


def _choices(
    pair: _Pair, link: Link, named: list[_Pair], leads: bool, pairs: list[_Pair]
) -> list[_Pair]:
    if link.copy is not None:
        named = named[link.copy - 1 : link.copy]
    free = [other for other in named if other is not pair and not other[1].attached_to]
    if leads and pair[1].role == "bodyguard":
        return []
    if not leads:
        free = [other for other in free if other[1].role != "bodyguard"]
    own = loose(pair[0].name)

    def has_room(other: _Pair) -> bool:
        """It names this unit in a link of its own more often than one has been attached."""
        names = [loose(name) for back in other[0].links for name in back.name.split(", ")]
        taken = [loose(e.name) for e, unit in pairs if unit.attached_to == other[1].number]
        return names.count(own) > taken.count(own)

    if answering := list(filter(has_room, free)):
        return answering
    return sorted(free, key=lambda other: bool(other[1].role))
