"""What a newer copy of a source changes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from oddsmith.datasheets import compare
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.datasheets.records import Ability, Correction, Datasheet, Imported
from oddsmith.errors import InputError
from oddsmith.names import loose

KINDS = ("added", "removed", "points", "profiles", "abilities", "other")


class Change(NamedTuple):
    """One difference. `before` is blank for what is new, and `after` for what has gone."""

    kind: str
    """One of `KINDS`, of which the first two are for whole units."""
    faction: str
    owner: str
    """A unit or a detachment. Blank for an army's rule."""
    about: str = ""
    before: str = ""
    after: str = ""


def changes(catalogue: Catalogue, new: Imported) -> list[Change]:
    """How an import differs from what the catalogue holds of the same source and factions."""
    place = new.origin.source, new.origin.edition
    factions = {sheet.faction for sheet in new.datasheets}
    held = [e for e in catalogue.entries() if (e.source, e.edition) == place]
    keys = [entry.key for entry in held if entry.faction in factions]
    old = dict(zip(keys, catalogue.datasheets(keys), strict=True))
    found = []
    for sheet in new.datasheets:
        if sheet.key not in old:
            found.append(Change("added", sheet.faction, sheet.name))
        elif (was := old.pop(sheet.key)) != sheet:
            found += _of_a_unit(was, sheet)
    found += [Change("removed", sheet.faction, sheet.name) for sheet in old.values()]
    shared = catalogue.abilities(*place, None)
    for faction in sorted(factions & {entry.faction for entry in held}):
        before, after = ([a for a in of if a.faction == faction] for of in (shared, new.abilities))
        for detachment in dict.fromkeys(ability.detachment for ability in before + after):
            ours = ([a for a in of if a.detachment == detachment] for of in (before, after))
            found += [Change(kind, faction, detachment, *rest) for kind, *rest in _abilities(*ours)]
    return found


_Difference = tuple[str, str, str, str]


def _of_a_unit(old: Datasheet, new: Datasheet) -> list[Change]:
    found = [
        *_differences("points", _prices(old), _prices(new)),
        *_differences("profiles", _profiles(old), _profiles(new)),
        *_abilities(old.abilities, new.abilities),
        *_differences("other", _others(old), _others(new)),
    ]
    return [Change(kind, new.faction, new.name, *rest) for kind, *rest in found]


def _differences(
    kind: str, old: Mapping[str, str], new: Mapping[str, str]
) -> Iterator[_Difference]:
    """The facts that differ in more than their spelling of a name, case or punctuation."""
    before, after = ({loose(name): text for name, text in of.items()} for of in (old, new))
    for key, name in {loose(name): name for name in (*old, *new)}.items():
        pair = before.get(key, ""), after.get(key, "")
        if len({re.sub(r"[^\w+-]", "", text.lower()) for text in pair}) > 1:
            yield kind, name, *pair


def _abilities(old: Sequence[Ability], new: Sequence[Ability]) -> Iterator[_Difference]:
    texts = ({a.name: a.text or a.name for a in of} for of in (old, new))
    yield from _differences("abilities", *texts)
    costs = ({a.name: f"{a.cost:g}" for a in of if a.cost is not None} for of in (old, new))
    yield from (each for each in _differences("points", *costs) if all(each))


def _prices(sheet: Datasheet) -> dict[str, str]:
    sizes = {f"unit of {size.total}": size.points for size in sheet.sizes}
    prices = sizes | {item.name: item.points for item in sheet.wargear}
    return {name: f"{points:g}" for name, points in prices.items() if points}


def _profiles(sheet: Datasheet) -> dict[str, str]:
    found = {}
    for model in sheet.models:
        damaged = f", damaged at {model.damaged_at}" if model.damaged_at else ""
        found[model.name] = compare.model_line(model) + damaged
    for weapon in (profile for item in sheet.wargear for profile in item.profiles):
        reach = f'{weapon.range:g}" ' if weapon.range else ""
        name = f"{weapon.name} ({'melee' if weapon.melee else 'ranged'})"
        found[name] = reach + compare.weapon_line(weapon, sheet.edition)
    return found


def _others(sheet: Datasheet) -> dict[str, str]:
    options = {
        f"{_counted(option.takes)} for {_counted(option.replaces) or 'nothing'}"
        + (f" ({option.most} at most)" if option.most else "")
        + (f" per {option.per_models}" if option.per_models else "")
        for option in sheet.options
    }
    return {
        "keywords": _listed(sheet.keywords),
        "leads": _listed(sheet.leads),
        "options": "; ".join(sorted(options, key=str.lower)),
        **{f"{model.name}'s wargear": _counted(model.wargear) for model in sheet.models},
    }


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names, key=str.lower))


def _counted(items: Mapping[str, int]) -> str:
    return _listed(f"{count} {name}" for name, count in items.items())


def misfits(corrections: Iterable[Correction], new: Imported) -> Iterator[str]:
    """A line for each of the user's corrections that does not carry over to these datasheets."""
    for fix in corrections:
        for sheet in filter(fix.replace(source="").concerns, new.datasheets):
            if not fix.concerns(sheet):
                yield (
                    f"Your correction to {fix.name!r} names the source {fix.source}, "
                    f"so it does not apply to the {sheet.source} datasheet."
                )
                continue
            try:
                fix.apply(sheet)
            except InputError as error:
                yield f"{sheet.name} ({sheet.faction}): {error}"
