"""The ways that a unit's wargear options let it be armed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from oddsmith.datasheets.catalogue import Selection, Squad
from oddsmith.datasheets.records import Datasheet, Option
from oddsmith.fielding.equip import Figure, equip
from oddsmith.names import name_key

DEFAULT = "Default wargear"


class Refit(NamedTuple):
    """A unit with one change of wargear."""

    name: str
    """Such as "2 x Bog-mortar for Peat gun"."""
    selection: Selection
    figures: Sequence[Figure]
    """The models of the member that changed."""
    uncapped: bool = False
    """Several models took it, and the data gives no limit. The printed datasheet may."""


def refits(selection: Selection) -> tuple[list[Refit], list[str]]:
    """The unit as it is, then with each option taken as often as allowed; and those left out."""
    standard = equip(selection).figures
    found, skipped = _own(selection, standard)
    for place, leader in enumerate(selection.leaders):
        own, lines = _own(leader, equip(leader).figures)
        skipped += lines
        for name, armed, figures, uncapped in own:
            leaders = (*selection.leaders[:place], armed, *selection.leaders[place + 1 :])
            label = f"{leader.datasheet.name}: {name}"
            found.append(Refit(label, replace(selection, leaders=leaders), figures, uncapped))
    return [Refit(DEFAULT, selection, standard), *found], skipped


def _own(selection: Selection, standard: Sequence[Figure]) -> tuple[list[Refit], list[str]]:
    sheet = selection.datasheet
    found, skipped, seen = [], [], {_tally(standard)}
    namesakes = len({name_key(item.name) for item in sheet.wargear}) < len(sheet.wargear)
    for options in _changes(sheet, len(standard)):
        figures = [Figure(figure.model, figure.carries) for figure in standard]
        takers = [figure for option in options for figure in _take(sheet, option, figures)]
        name = listed(sheet, options[0].takes) or "nothing"
        if replaced := listed(sheet, options[0].replaces):
            name += f" for {replaced}"
        if not takers:
            why = "it needs another size of unit, or wargear that they lack by default"
            skipped.append(f"{sheet.name}: {name} ({why})")
        elif (tally := _tally(figures)) not in seen:
            seen.add(tally)
            squads = tuple(Squad(each.model.name, 1, dict(each.carries)) for each in figures)
            armed = replace(selection, models=squads, wargear=None)
            if not namesakes or _tally(equip(armed).figures) == tally:
                uncapped = len(takers) > 1 and not any(_is_capped(sheet, o) for o in options)
                found.append(Refit(_bearers(takers, figures) + name, armed, figures, uncapped))
            else:
                skipped.append(f"{sheet.name}: {name} (the data does not tell its items apart)")
    return found, skipped


def _is_capped(sheet: Datasheet, option: Option) -> bool:
    shared = (each for each in sheet.limits if not each.each_model)
    limited = any(each.counted(option.model, option.takes) for each in shared)
    return bool(option.most or option.per_models or limited)


def _changes(sheet: Datasheet, size: int) -> list[list[Option]]:
    """The options, with those that offer one change to different kinds of model together."""
    alike: dict[object, dict[str, Option]] = {}
    for option in sorted(sheet.options, key=lambda each: not each.takers(size)):
        items = frozenset(option.takes.items()), frozenset(option.replaces.items())
        alike.setdefault((items, bool(option.model)), {}).setdefault(option.model, option)
    return [list(options.values()) for options in alike.values()]


def _take(sheet: Datasheet, option: Option, figures: Sequence[Figure]) -> list[Figure]:
    """Change as many models as may, the rank and file first, and return them."""
    given_up, taken = Counter(option.replaces), Counter(option.takes)
    able = [
        figure
        for figure in reversed(figures)
        if option.model in ("", figure.model.name)
        and all(figure.carries[key] >= n for key, n in given_up.items())
    ]
    most = option.takers(len(figures))
    for limit in sheet.limits if able else ():
        kind = able[0].model.name
        if limit.choice and limit.choice == option.choice:
            most = min(most, limit.allows(len(figures)))
        if (more := limit.counted(kind, taken) - limit.counted(kind, given_up)) > 0:
            holders = able[:1] if limit.each_model else figures
            held = sum(limit.counted(each.model.name, each.carries) for each in holders)
            room = max(limit.allows(len(figures)) - held, 0) // more
            most = most if limit.each_model and room else min(most, room)
    takers = able[:most]
    for figure in takers:
        figure.carries = figure.carries - given_up + taken
    return takers


def _tally(figures: Sequence[Figure]) -> frozenset[object]:
    kinds = Counter((each.model.name, frozenset(each.carries.items())) for each in figures)
    return frozenset(kinds.items())


def listed(sheet: Datasheet, counts: Mapping[str, int]) -> str:
    """Such as "2 Pike + Lantern"."""
    names = {item.key: item.name for item in sheet.wargear}
    return " + ".join(
        f"{n} {names[key]}" if n > 1 else names[key] for key, n in counts.items() if n
    )


def _bearers(takers: Sequence[Figure], figures: Sequence[Figure]) -> str:
    if len(figures) == 1:
        return ""
    model = takers[0].model
    if len(takers) == 1 and sum(figure.model is model for figure in figures) == 1:
        return f"{model.name}: "
    return f"{len(takers)} x "
