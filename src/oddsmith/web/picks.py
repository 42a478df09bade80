"""What a player chose from the datasheets, as the 40k page keeps it, and the unit that it makes."""

import json
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from oddsmith import reading, values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue, Selection, Squad
from oddsmith.datasheets.records import MAX_MODELS, Counts, Datasheet, Sentences
from oddsmith.datasheets.states import Losses, Patches
from oddsmith.errors import InputError, in_field, shown
from oddsmith.fielding.equip import Figure, equip, items_named
from oddsmith.fielding.fielded import Fielded, muster
from oddsmith.fielding.losses import refitted
from oddsmith.fielding.switches import Switches
from oddsmith.values import Value
from oddsmith.warhammer.rules.fields import Measure, Text, Words

_Names = Annotated[tuple[Text, ...], Field(max_length=200)]
_Size = Annotated[int | None, values.optional(lambda n: reading.whole(n, 1, MAX_MODELS))]


class _Squad(Value):
    model: Text
    count: Annotated[int, values.whole(0, MAX_MODELS)]
    wargear: Counts | None = None


class Part(Value):
    """A `Selection`, with its datasheet's key or name in place of the datasheet."""

    key: Text
    models: _Size = None
    squads: Annotated[tuple[_Squad, ...], Field(max_length=MAX_MODELS)] = ()
    wargear: Counts | None = None
    size: _Size = None
    """The models that it has now. The three fields above say how it was armed, at any size."""
    losses: Losses | None = None
    enhancements: Words = ()
    detachments: Words = ()
    points: Measure = None
    notes: Sentences = ()


class Pick(Part):
    """A unit with its leaders and its switches."""

    leaders: Annotated[tuple[Part, ...], Field(max_length=lookup.MAX_LEADERS)] = ()
    on: _Names = ()
    off: _Names = ()
    patches: Patches = ()

    @property
    def switches(self) -> Switches:
        """The names turned on and off."""
        return Switches(self.on, self.off)

    @property
    def has_losses(self) -> bool:
        """Whether it says anything of losses, even that there are none."""
        return any(part.losses is not None for part in (self, *self.leaders))


def selected(catalogue: Catalogue, pick: Pick, foe_stated: bool = False) -> Selection:
    """A pick with its datasheets looked up."""
    leaders = []
    for place, leader in enumerate(pick.leaders):
        with in_field(f"leaders[{place}]"):
            leaders.append(_selection(catalogue, leader))
    body = _selection(catalogue, pick)
    notes = list(body.notes)
    if len(leaders) > 1:
        names = " and ".join(leader.datasheet.name for leader in leaders)
        notes.append(f"The data does not say that {names} can lead one unit together.")
    return replace(
        body,
        leaders=tuple(leaders),
        losses=body.losses or (Losses() if pick.has_losses else None),
        patches=pick.patches,
        foe_stated=foe_stated,
        notes=tuple(notes),
    )


class Mustered(NamedTuple):
    """A pick's datasheets, and the unit that they make."""

    selection: Selection
    unit: Fielded


def mustered(catalogue: Catalogue, pick: Pick, foe_stated: bool = False) -> Mustered:
    """Every panel asks again at every keystroke, so the latest are kept."""
    return _mustered(catalogue.now(), json.dumps(pick.to_data()), foe_stated)


@lru_cache(maxsize=16)
def _mustered(catalogue: Catalogue, text: str, foe_stated: bool) -> Mustered:
    pick = Pick.read(json.loads(text))
    selection = selected(catalogue, pick, foe_stated)
    return Mustered(selection, muster(catalogue, selection, pick.switches))


def as_pick(catalogue: Catalogue, selection: Selection, switches: Switches) -> Pick | None:
    """The pick that makes a selection again, unless a list brought its own profiles."""
    parts = []
    for each in (selection, *selection.leaders):
        if not _is_held(catalogue, each.datasheet):
            return None
        part = {name: value for name, value in vars(each).items() if name in Part.model_fields}
        if isinstance(each.models, tuple):
            part |= {"models": None, "squads": [squad._asdict() for squad in each.models]}
        parts.append(part | {"key": each.datasheet.key})
    whole: dict[str, Any] = {"leaders": parts[1:], "patches": selection.patches}
    return Pick.read(parts[0] | whole | switches._asdict())


def _is_held(catalogue: Catalogue, sheet: Datasheet) -> bool:
    known = any(entry.key == sheet.key for entry in catalogue.entries())
    return known and lookup.corrected(catalogue, [sheet.key]) == [sheet]


def namesake(catalogue: Catalogue, key: str) -> Datasheet | None:
    """The datasheet that the name in a key means today, whichever source has it."""
    try:
        _, edition, faction, name, *_ = key.replace("-", " ").split("/")
        return lookup.find(catalogue, name, lookup.read_scope(faction, edition))
    except ValueError:  # it is no key, or the name means no datasheet or several
        return None


def datasheet(catalogue: Catalogue, key: str) -> Datasheet:
    """A link may come from a copy of the app with other sources, so a namesake will do."""
    try:
        return lookup.find(catalogue, key)
    except lookup.UnknownUnitError:
        if "/" not in key:
            raise
    if other := namesake(catalogue, key):
        return other
    raise InputError(f"this copy of oddsmith has no datasheet {shown(key)}. Choose another unit.")


def _selection(catalogue: Catalogue, part: Part) -> Selection:
    sheet = datasheet(catalogue, part.key)
    squads = tuple(Squad(each.model, each.count, each.wargear) for each in part.squads)
    same = ("wargear", "enhancements", "detachments", "points", "notes")
    selection = Selection(sheet, squads or part.models, **{n: getattr(part, n) for n in same})
    if "/" in part.key and sheet.key != part.key:
        note = f"{sheet.name} was chosen from data that this copy lacks. {sheet.source}'s is used."
        selection = replace(selection, notes=(*selection.notes, note))
    if part.size:
        selection = _resized(selection, part.size)
    if not part.losses:
        return selection
    losses, gone = refitted(equip(selection), part.losses)
    notes = [
        f"{sheet.name} no longer has {shown(name)}, so that loss falls on its plainest models."
        for name in gone
    ]
    return replace(selection, losses=losses, notes=(*selection.notes, *notes))


def _resized(selection: Selection, size: int) -> Selection:
    """Models join with the default wargear, and those that have it are the first to leave."""
    listed = selection.models if isinstance(selection.models, tuple) else ()
    if not (selection.wargear or listed):
        return replace(selection, models=size, points=None)
    sheet, armed = selection.datasheet, equip(selection)
    if len(figures := armed.figures) == size:
        return selection
    wanted, kinds = sheet.composition(size).models, {model.name: model for model in sheet.models}

    def surplus(kind: str) -> int:
        return sum(figure.model.name == kind for figure in figures) - wanted.get(kind, 0)

    def expendable(figure: Figure) -> tuple[bool, int, int]:
        changes = (figure.carries - Counter(figure.model.wargear)).total()
        kind = figure.model.name
        return surplus(kind) > 0 and kind in wanted, -changes, surplus(kind)

    while len(figures) > size:
        figures.remove(max(reversed(figures), key=expendable))
    while len(figures) < size:
        model = kinds[min(wanted, key=surplus)]
        figures.append(Figure(model, Counter(model.wargear)))
    # Items that the datasheet lacks stay with the unit, so that the answer still lists them.
    tables = [selection.wargear, *(squad.wargear for squad in listed)]
    totals = (pair for table in tables for pair in (table or {}).items())
    figures[0].carries.update({name: n for name, n in totals if not items_named(sheet, name)})
    squads = tuple(Squad(each.model.name, 1, dict(each.carries)) for each in figures)
    notes = (*selection.notes, *armed.notes, *equip(Selection(sheet, size)).notes)
    return replace(selection, models=squads, wargear=None, points=None, notes=notes)
