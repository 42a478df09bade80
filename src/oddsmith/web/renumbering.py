"""An edit to a list in the middle of a game. "Boyz #2" may then be another unit's name."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

from oddsmith import values
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.errors import InputError
from oddsmith.fielding.game import SIDES, Game, other
from oddsmith.fielding.table import list_unit, read_lists
from oddsmith.lists import Army
from oddsmith.lists.army import ArmyUnit
from oddsmith.lists.fighters import attached_unit, label
from oddsmith.values import Value


class _Edit(Value):
    game: Game
    side: Annotated[str, values.one_of(*SIDES)]
    list: Any


class _Marks(NamedTuple):
    """What tells a unit from the others of its list."""

    name: str
    models: int
    gear: str
    company: str
    """The whole of the attached unit that the list puts it in."""


_LIKENESSES: tuple[Callable[[_Marks], Hashable], ...] = (
    lambda unit: unit,
    lambda unit: (unit.name, unit.gear),
    lambda unit: (unit.name, unit.models),
    lambda unit: unit.name,
)


def _marks(army: Army) -> list[tuple[int, _Marks]]:
    def gear(unit: ArmyUnit) -> str:
        return repr((unit.name, unit.points, unit.squads, unit.pooled, unit.enhancements))

    return [
        (u.number, _Marks(u.name, u.models, gear(u), "".join(map(gear, attached_unit(army, u)))))
        for u in army.units
    ]


def _matched(
    old: Sequence[tuple[int, _Marks]], new: Sequence[tuple[int, _Marks]]
) -> dict[int, int]:
    """Each unit's new number. The lists' unchanged ends pair off, and then the most alike."""
    before, after, found = dict(old), dict(new), {}
    for way in (iter, reversed):
        for one, another in zip(way([*before]), way([*after]), strict=False):
            if before[one] != after[another]:
                break
            found[one] = another
            del before[one], after[another]
    for likeness in _LIKENESSES:
        free = defaultdict(list)
        for number, marks in after.items():
            free[likeness(marks)].append(number)
        for number, marks in [*before.items()]:
            if alike := free[likeness(marks)]:
                found[number] = alike.pop(0)
                del before[number], after[found[number]]
    return found


def edited(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """What a `game` records once one `side` has another `list`, and `notes` on what moved."""
    asked = _Edit.read(request)
    side, data = asked.side, asked.game.to_data()
    ours, theirs = data[side], data[other(side)]

    def read(**fields: object) -> Army:
        return read_lists(Game.read(data | {side: ours | fields}), catalogue)[side]

    played, old = read(), read(attach=())
    try:
        new = read(attach=(), list=asked.list)
    except InputError:  # The cards say why.
        new = replace(old, units=[])
    before, after = _marks(old), _marks(new)
    forwards, backwards = _matched(before, after), _matched(before[::-1], after[::-1])
    names = {number: label(new, new.units[now - 1]) for number, now in forwards.items()}
    mentioned: set[int] = set()

    def renamed(entries: Mapping[str, Any]) -> dict[str, Any]:
        own = {list_unit(old, key.split("+")[0]).number: each for key, each in entries.items()}
        mentioned.update(own)
        return {names[number]: each for number, each in own.items() if number in names}

    joining = defaultdict(list)
    for unit, listed in zip(played.units, old.units, strict=True):
        if unit.attached_to and unit.attached_to != listed.attached_to:
            mentioned.update(pair := {unit.number, unit.attached_to})
            if pair <= names.keys():
                joining[names[unit.attached_to]].append(names[unit.number])
    attach = [" + ".join([*leaders, unit]) for unit, leaders in joining.items()]
    units = renamed(ours.get("units", {}))
    for entry in theirs.get("units", {}).values():
        if "reach" in entry:
            entry["reach"] = list(renamed(dict.fromkeys(entry["reach"])))
        if "targets" in entry:
            entry["targets"] = renamed(entry["targets"])

    notes = []
    for number in sorted(mentioned):
        unit = old.units[number - 1]
        was, now = label(old, unit), names.get(number)
        if forwards.get(number) != backwards.get(number):
            notes.append(
                f"The list does not tell its {unit.name} apart, so their losses and switches stay "
                "in order, from the first. Check their cards."
            )
        elif not now:
            notes.append(f"{was} is gone, with its losses and switches.")
        elif now != was:
            notes.append(f"{was} is now {now}, and keeps its losses and switches.")
    sides = {side: {"units": units, "attach": attach}, other(side): {"units": theirs.get("units")}}
    return {"sides": sides, "notes": list(dict.fromkeys(notes))}
