"""Matching a unit's models and wargear with its datasheet."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from oddsmith.datasheets.catalogue import Squad
from oddsmith.datasheets.records import Datasheet, Wargear
from oddsmith.lists.army import Unresolved
from oddsmith.lists.written import Entry, Item, Line, Models
from oddsmith.names import closest, loose, stems

_JOINT = re.compile(r"(?i)( with | w/ | and | & | ?\(|, |\))")
_MOST_PARTS = 12
_BARE_HANDS = "Close combat weapon"
# Lists name the drone, its weapon or both, and not every source records that they go together.
_DRONES = {
    "Gun Drone": "Twin pulse carbine",
    "Missile Drone": "Missile pod",
    "MV15 Gun Drone": "Twin pulse blaster",
    "Recon Drone": "Drone burst cannon",
}
_EQUIPS = re.compile(r"(?i)bearer is equipped with (?:1|one|an?) (.+?)(?:\.|,| and |$)")


def _without_loadout(model: str) -> str:
    return re.split(r"(?i) w/| with | \(", model)[0]


def _punch(item: Wargear) -> tuple[int, ...]:
    weapon = item.profiles[0]
    return weapon.damage.max, -weapon.ap, weapon.strength.max, weapon.attacks.max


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
        self.carriers = self._carriers()
        self.lacking: set[str] = set()
        """The loose names of the wargear that the datasheet does not have."""
        self.squads = tuple(self._squad(models) for models in self._groups())

    def _carriers(self) -> dict[str, str]:
        """Each item that has no profile of its own but brings a weapon, and that weapon."""
        weapons = dict(_DRONES)
        for ability in self.sheet.abilities if self.sheet else ():
            if (match := _EQUIPS.search(ability.text)) and loose(match[1]) in self.items:
                weapons[ability.name] = match[1]
        return {
            loose(name): weapon
            for name, weapon in weapons.items()
            if self.items.get(loose(name)) not in self.weapons
        }

    def _groups(self) -> list[Models]:
        """The unit's models, each with its wargear. The first take what is listed under none."""
        entry = self.entry
        groups, spare = [], list(entry.wargear)
        for models in entry.models:
            if self.sheet and self._is_wargear(models.name) and not self._is_model(models.name):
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
        return any(loose(name) in known for known in (self.items, self.owners, self.carriers))

    def _is_model(self, name: str) -> bool:
        words = set(stems(_without_loadout(name)))
        return bool(words) and any(words <= set(stems(_without_loadout(k))) for k in self.kinds)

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
        return Squad(kind, models.count, self._counts(parts, kind, models.count))

    def _kind(self, models: Models) -> str:
        """The datasheet's name for these models. Builders shorten it, or add the loadout."""
        for name in (models.name, _without_loadout(models.name)):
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

    def _parts(self, item: Item) -> Iterator[Item]:
        """Split "A with B and C" at each joint that is not inside a known name."""
        pieces = _JOINT.split(item.name)
        known = self._is_wargear(item.name) or loose(item.name) in self.abilities
        if known or len(pieces) > 2 * _MOST_PARTS:
            yield item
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
                parts.append(Item(name, count, item.line, carried=carried))
            start = end + 1
        if any(self._is_wargear(part.name) for part in parts):
            yield from parts
        else:
            yield item

    def _counts(self, parts: list[Item], kind: str, models: int) -> dict[str, int]:
        counts: Counter[str] = Counter()
        listed = {self.items.get(loose(part.name)) for part in parts}
        borne = [loose(self.carriers.get(loose(part.name), "")) for part in parts]
        own = [
            part
            for part in parts
            if (key := loose(part.name)) not in borne
            and not (part.carried and any(weapon.endswith(key) for weapon in borne))
        ]
        above = ""
        for item in self._without_echoes(own, models):
            key = loose(item.name)
            owners = self.owners.get(key, [])
            its_own = item.carried and any(
                above in self.owners[n] for n in self.owners if n.endswith(key)
            )
            if its_own or (key not in self.items and listed & {*owners}):
                continue  # The item that has this weapon is counted already.
            above = self.items.get(key) or next(iter(owners), None) or self.abilities.get(key, "")
            if weapon := self.carriers.get(key):
                counts[self._borne(weapon, item)] += item.count
            if above or not weapon:
                counts[above or self._unknown(item, kind, listed)] += item.count
        return dict(counts)

    def _borne(self, weapon: str, carrier: Item) -> str:
        if self.sheet and loose(weapon) not in self.items:
            self.lacking.add(loose(weapon))
            self.notes.append(
                f"the {self.sheet.source} data lacks the {weapon} of its {carrier.name}, so that "
                f"is not fired (`oddsmith data fetch bsdata-{self.sheet.edition}` may add it)"
            )
        return self.items.get(loose(weapon), weapon)

    def _unknown(self, item: Item, kind: str, listed: set[str | None]) -> str:
        """The item's name, unless it can only be a default weapon that has been renamed since."""
        if not self.sheet:
            return item.name
        default = {key for m in self.sheet.models if m.name == kind for key in m.wargear}
        weapons = [each for each in self.sheet.wargear if each.profiles]
        left = [each for each in weapons if each.key in default and each.name not in listed]
        if loose(item.name) == loose(_BARE_HANDS):
            melee = [each for each in weapons if all(profile.melee for profile in each.profiles)]
            left = [each for each in left if each is min(melee, key=_punch, default=None)]
        elif all(each.key in default for each in weapons):
            left = [each for each in left if set(stems(each.name)) & set(stems(item.name))]
        else:
            left = []
        if len(left) == 1:
            self.notes.append(f"{item.name!r} was taken to be the datasheet's {left[0].name!r}")
            return left[0].name
        self.lacking.add(loose(item.name))
        self._miss("wargear", item.name, item.line, closest(item.name, self.items.values()))
        return item.name

    def _without_echoes(self, parts: list[Item], models: int) -> list[Item]:
        """A repeated name is a second weapon if the datasheet allows one, and else an echo."""
        if not self.echoes or not self.sheet:
            return parts
        keys = [loose(part.name) for part in parts]
        kept = []
        for index, (part, key) in enumerate(zip(parts, keys, strict=True)):
            total = sum(p.count for p, k in zip(parts, keys, strict=True) if k == key)
            after_carrier = any(
                now == key and (self.items.get(before) not in self.weapons or key not in self.items)
                for before, now in pairwise(keys)
            )
            if key not in keys[:index] or not after_carrier or total <= models * self._most(key):
                kept.append(part)
            elif key in self.items:
                self.notes.append(f"{part.name} is printed twice, and was counted once")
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
