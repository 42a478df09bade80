"""Matching a unit's models and wargear with its datasheet."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from oddsmith.datasheets.armies.army import Unresolved
from oddsmith.datasheets.armies.names import closest, loose, stems
from oddsmith.datasheets.armies.written import Entry, Item, Line, Models
from oddsmith.datasheets.catalogue import Squad
from oddsmith.datasheets.records import Datasheet

_JOINT = re.compile(r"(?i)( with | w/ | and | & | ?\(|, |\))")
_MOST_PARTS = 12


class _Part(NamedTuple):
    item: Item
    carried: bool = False
    """It is written as belonging to the part before it, as in "Drone with carbine"."""


class Loadout:
    """One unit's squads, with what could not be matched and what had to be assumed.

    With no datasheet, the names stay as written and none counts as unresolved.
    """

    def __init__(self, entry: Entry, sheet: Datasheet | None, *, echoes: bool) -> None:
        """`echoes`: the format prints the weapon of a drone, or the like, a second time."""
        self.entry, self.sheet, self.echoes = entry, sheet, echoes
        self.enhancements = list(entry.enhancements)
        self.unresolved: list[Unresolved] = []
        self.notes: list[str] = []
        self.kinds = [model.name for model in sheet.models] if sheet else []
        wargear = sheet.wargear if sheet else ()
        self.items = {loose(item.name): item.name for item in wargear}
        self.weapons = {item.name for item in wargear if item.profiles}
        self.owners: dict[str, list[str]] = {}
        for item in wargear:
            for profile in item.profiles:
                for name in {loose(profile.name), loose(profile.name.split(" - ")[0])}:
                    self.owners.setdefault(name, []).append(item.name)
        self.abilities = {loose(each.name): each.name for each in sheet.abilities} if sheet else {}
        self.squads = tuple(self._squad(models) for models in self._groups())

    def _groups(self) -> list[Models]:
        """The unit's models, each with its wargear. The first take what is listed under none."""
        entry = self.entry
        groups, spare = [], list(entry.wargear)
        for models in entry.models:
            if self._is_wargear(models.name) and not self._is_model(models.name):
                spare += [Item(models.name, models.count, models.line), *models.wargear]
            else:
                groups.append(Models(models.name, models.count, models.line, [*models.wargear]))
        nested, shared = bool(groups), []
        for item in spare:
            if item.priced and not self._is_wargear(item.name):
                self.enhancements.append(item.name)
            elif self._is_model(item.name) and not self._is_wargear(item.name):
                groups.append(Models(item.name, item.count, item.line))
            elif groups and not nested:
                groups[-1].wargear.append(item)
            else:
                shared.append(item)
        if not groups:
            groups = self._unnamed_groups(shared)
        groups[0].wargear += shared
        listed = sum(models.count for models in groups)
        if entry.size not in (None, listed):
            self.notes.append(f"its line says {entry.size} models, but {listed} are listed")
        return groups

    def _unnamed_groups(self, wargear: list[Item]) -> list[Models]:
        entry = self.entry
        default = self.sheet.compositions[0].models if self.sheet else {}
        size = entry.size or sum(default.values()) or 1
        if entry.size is None and size > 1:
            self.notes.append(f"the list names no models, so it has its default size of {size}")
        if size == sum(default.values()) and (size == 1 or not wargear):
            return [Models(name, count, entry.line) for name, count in default.items() if count]
        return [Models(entry.name, size, entry.line)]

    def _is_wargear(self, name: str) -> bool:
        return loose(name) in self.items or loose(name) in self.owners

    def _is_model(self, name: str) -> bool:
        if self.sheet:
            return any(loose(name) == loose(kind) for kind in self.kinds)
        return False

    def _squad(self, models: Models) -> Squad:
        kind = self._kind(models)
        items = []
        for item in models.wargear:
            if item.priced and not self._is_wargear(item.name):
                self.enhancements.append(item.name)
            elif self._is_wargear(item.name) or loose(item.name) != loose(self.entry.name):
                items.append(item)
        if not items:
            return Squad(kind, models.count)
        parts = [part for item in self._rejoined(items) for part in self._parts(item)]
        return Squad(kind, models.count, self._counts(parts, models.count))

    def _kind(self, models: Models) -> str:
        """The datasheet's name for these models. Builders shorten it, or add the loadout."""
        for name in (models.name, re.split(r"(?i) w/ | with | \(", models.name)[0]):
            words = set(stems(name))
            same = [kind for kind in self.kinds if loose(kind) == loose(name)]
            longer = [kind for kind in self.kinds if words <= set(stems(kind))]
            shorter = [kind for kind in self.kinds if words >= set(stems(kind))]
            longer.sort(key=len)
            shorter.sort(key=len, reverse=True)
            if found := same or longer or shorter:
                return found[0]
        if not self.sheet or not self.kinds:
            return models.name
        usual = self.sheet.compositions[0].models
        if loose(models.name) == loose(self.entry.name):
            return max(usual, key=usual.__getitem__)
        nearest = closest(models.name, self.kinds) or models.name
        if len({(m.toughness, m.wounds, m.save, m.invuln) for m in self.sheet.models}) > 1:
            self._miss("model", models.name, models.line, nearest)
        return nearest

    def _rejoined(self, items: list[Item]) -> Iterator[Item]:
        """Put together a name that was split at its own comma or "and"."""
        index = 0
        while index < len(items):
            run = [item for item in items[index : index + 3] if item.line == items[index].line]
            while len(run) > 1 and not self._is_wargear(" ".join(item.name for item in run)):
                run.pop()
            yield run[0]._replace(name=" ".join(item.name for item in run))
            index += len(run)

    def _parts(self, item: Item) -> Iterator[_Part]:
        """Split "A with B and C" at each joint that is not inside a known name."""
        pieces = _JOINT.split(item.name)
        known = self._is_wargear(item.name) or loose(item.name) in self.abilities
        if known or not self.sheet or len(pieces) > 2 * _MOST_PARTS:
            yield _Part(item)
            return
        parts, start = [], 0
        while start < len(pieces):
            ends = range(len(pieces), start, -2)
            end = next((e for e in ends if self._is_wargear("".join(pieces[start:e]))), start + 1)
            name, count = "".join(pieces[start:end]).strip(), item.count
            if counted := re.fullmatch(r"(\d{1,3})x? (.+)", name):
                name, count = counted[2], count * int(counted[1])
            if name:
                carried = start > 0 and pieces[start - 1].strip().lower() in {"with", "w/", "("}
                parts.append(_Part(Item(name, count, item.line), carried))
            start = end + 1
        if any(self._is_wargear(part.item.name) for part in parts):
            yield from parts
        else:
            yield _Part(item)

    def _counts(self, parts: list[_Part], models: int) -> dict[str, int]:
        counts: Counter[str] = Counter()
        listed = {self.items.get(loose(part.item.name)) for part in parts}
        above = ""
        for item, carried in self._without_echoes(parts, models):
            key = loose(item.name)
            owners = self.owners.get(key, [])
            if carried and not owners and key not in self.items:
                # "Drone with cannon" is short for the datasheet's "Drone cannon".
                near = (name for name in self.owners if name.endswith(key))
                owners = [owner for name in near for owner in self.owners[name] if owner == above]
            if (carried and above in owners) or (key not in self.items and listed & {*owners}):
                continue  # The item that has this weapon is counted already.
            above = self.items.get(key) or next(iter(owners), None) or self.abilities.get(key, "")
            if self.sheet and not above:
                self._miss("wargear", item.name, item.line, closest(item.name, self.items.values()))
            counts[above or item.name] += item.count
        return dict(counts)

    def _without_echoes(self, parts: list[_Part], models: int) -> list[_Part]:
        """A repeated name is a second weapon if the datasheet allows one, and else an echo."""
        if not self.echoes or not self.sheet:
            return parts
        keys = [loose(part.item.name) for part in parts]
        kept = []
        for index, (part, key) in enumerate(zip(parts, keys, strict=True)):
            total = sum(p.item.count for p, k in zip(parts, keys, strict=True) if k == key)
            after_carrier = any(
                now == key and (self.items.get(before) not in self.weapons or key not in self.items)
                for before, now in zip(keys, keys[1:], strict=False)
            )
            if key not in keys[:index] or not after_carrier or total <= models * self._most(key):
                kept.append(part)
            elif key in self.items:
                self.notes.append(f"{part.item.name} is printed twice, and was counted once")
        return kept

    def _most(self, key: str) -> int:
        """The most copies that one model could carry."""
        assert self.sheet
        keys = [item.key for item in self.sheet.wargear if loose(item.name) == key]
        default = max((m.wargear.get(k, 0) for m in self.sheet.models for k in keys), default=0)
        return default + sum(option.takes.get(k, 0) for option in self.sheet.options for k in keys)

    def _miss(self, kind: str, name: str, line: Line, nearest: str | None) -> None:
        problem = Unresolved(kind, name, line.number or None, line.text, nearest)
        if problem not in self.unresolved:
            self.unresolved.append(problem)
