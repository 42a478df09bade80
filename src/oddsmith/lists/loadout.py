"""Matching a unit's models and wargear with its datasheet."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

from oddsmith.datasheets.catalogue import Squad
from oddsmith.datasheets.records import Datasheet, Wargear
from oddsmith.lists.army import Unresolved
from oddsmith.lists.checks import Checker, listing
from oddsmith.lists.written import Entry, Item, Line, Models
from oddsmith.names import closest, loose, stems

_JOINT = re.compile(r"(?i)( with | w/ | and | & | ?\(|, |\))")
_MOST_PARTS = 12
_ECHOING_FORMATS = ("New Recruit text", "WTC compact", "WTC full")
"""These print the weapon of a drone, or the like, a second time."""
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


def _by_kind(squads: tuple[Squad, ...]) -> Counter[str]:
    return sum((Counter({squad.model: squad.count}) for squad in squads), Counter())


class Loadout:
    """One unit's squads, with what could not be matched and what had to be assumed.

    With no datasheet, the names stay as written and none counts as unresolved.
    """

    def __init__(self, entry: Entry, sheet: Datasheet | None, form: str) -> None:
        self.entry, self.sheet, self.form = entry, sheet, form
        # A datasheet that came with the list was made from it, and has nothing to check it by.
        stored, whole = sheet is not entry.datasheet, form == "official app"
        self.checker = Checker(sheet, whole=whole) if sheet and sheet.models and stored else None
        self.enhancements = list(entry.enhancements)
        self.unresolved: list[Unresolved] = []
        self.notes: list[str] = []
        self.kinds = [model.name for model in sheet.models] if sheet else []
        wargear = sheet.wargear if sheet else ()
        self.items = {loose(item.name.removesuffix(" (Aura)")): item.name for item in wargear}
        self.items |= {loose(item.name): item.name for item in wargear}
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
        self.renamed = False
        """A name was taken to be another."""
        self.pooled: dict[str, int] | None = None
        """The wargear of a unit whose list does not say which kinds of model carry it."""
        self.squads = self._squads()
        if self.checker:
            self.notes += self.checker.excesses(_by_kind(self.squads), self._total())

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

    def _total(self) -> Counter[str]:
        return sum((Counter(squad.wargear) for squad in self.squads), Counter(self.pooled))

    def _squads(self) -> tuple[Squad, ...]:
        entry = self.entry
        groups, shared = self._named_groups()
        bare = [models for models in entry.models if not models.name]
        size = entry.size or sum(models.count for models in bare)
        if size > 1 and entry.inline:
            each = 1 if groups or bare or not self._is_for_each(entry.inline, size) else size
            shared += [item._replace(count=item.count * each) for item in entry.inline]
        # `N with` lines are totals that overlap, unless they share out models of one kind.
        shares = sum(models.count for models in bare) == size and self.form != "Warmind"
        if bare and shares and not groups and len(self._composition(size)) == 1:
            [kind] = self._composition(size)
            groups, bare = [Models(kind, m.count, m.line, [*m.wargear]) for m in bare], []
        totals = [*entry.totals, *(item for models in bare for item in models.wargear)]
        listed = sum(models.count for models in groups)
        if groups and entry.size not in (None, listed):
            self.notes.append(f"its line says {entry.size} models, but {listed} are listed")
        if not totals and any(models.wargear for models in groups):
            groups[0].wargear += shared
            return tuple(self._squad(models, listed) for models in groups)
        totals += [*shared, *(item for models in groups for item in models.wargear)]
        return self._pooled(tuple(Squad(self._kind(m), m.count) for m in groups), totals, size)

    def _named_groups(self) -> tuple[list[Models], list[Item]]:
        """The models that the list names, with their wargear, and the wargear under none."""
        entry = self.entry
        groups, spare = [], [*entry.inline * ((entry.size or 1) == 1), *entry.wargear]
        for models in (models for models in entry.models if models.name):
            if self._is_heading(models.name):
                spare += [Item(models.name, models.count, models.line, heads=True), *models.wargear]
            else:
                groups.append(Models(models.name, models.count, models.line, [*models.wargear]))
        nested, shared = bool(groups), []
        for item in spare:
            if not item.priced and self._is_model(item.name) and not self._is_wargear(item.name):
                groups.append(Models(item.name, item.count, item.line))
            elif groups and not nested:
                groups[-1].wargear.append(item)
            else:
                shared.append(item)
        return groups, shared

    def _is_heading(self, name: str) -> bool:
        """Whether a line with others under it is wargear, such as "Fist with flamer"."""
        if not self.sheet or self._is_model(name) or loose(name) == loose(self.entry.name):
            return False
        lone = all(size.total == 1 for size in self.sheet.compositions)
        starts = self._is_wargear(name) or self._is_wargear(_JOINT.split(name)[0])
        return starts or (lone and self.form.startswith("ListForge"))

    def _is_for_each(self, items: list[Item], size: int) -> bool:
        """Whether what follows `3x Name (90 pts):` is what one model could carry."""
        if not self.sheet:
            return all(item.count < size for item in items)
        few = all(item.count <= max(self._most(loose(item.name)), 1) for item in items)
        return few and len(self._composition(size)) == 1 and self.form != "Warmind"

    def _composition(self, size: int) -> dict[str, int]:
        if not self.sheet or not self.kinds:
            return {self.entry.name: size}
        return {kind: n for kind, n in self.sheet.composition(size).models.items() if n}

    def _pooled(self, squads: tuple[Squad, ...], items: list[Item], size: int) -> tuple[Squad, ...]:
        """A unit whose wargear is given as totals, and perhaps without its models."""
        kinds = list(_by_kind(squads) or self.kinds)
        wargear = self._wargear(items, kinds, sum(s.count for s in squads) or size or 1)
        if not squads:
            made = self._composition(size or self._size(wargear))
            squads = tuple(Squad(kind, count) for kind, count in made.items())
        models = _by_kind(squads)
        wargear = self._completed(models, wargear, models.total())
        if len(models) > 1:
            self.pooled = wargear or None
            return squads
        return tuple(Squad(kind, count, wargear or None) for kind, count in models.items())

    def _size(self, wargear: dict[str, int]) -> int:
        if not (self.sheet and self.checker):
            return 1
        size = self.checker.size(wargear, self.entry.points)
        if any(each.total > 1 for each in self.sheet.compositions):
            usual = not wargear and size == self.sheet.compositions[0].total
            signs = "its wargear and points" if wargear else "its points"
            why = f"its default size of {size}" if usual else f"the {size} that {signs} fit best"
            self.notes.append(f"the list names no models, so it has {why}")
        return size

    def _completed(
        self, models: Mapping[str, int], wargear: dict[str, int], size: int
    ) -> dict[str, int]:
        """The wargear with the defaults that the list leaves out and nothing has replaced."""
        if not (self.checker and wargear):
            return wargear
        carried, doubtful = self.checker.left_out(models, wargear, size)
        if carried:
            self.notes.append(f"it still carries {listing(carried)}, which the list leaves out")
        if doubtful:
            self.notes.append(f"the list omits {listing(doubtful)} and gives nothing in exchange")
        return dict(Counter(wargear) + Counter(carried))

    def _is_wargear(self, name: str) -> bool:
        return any(loose(name) in known for known in (self.items, self.owners, self.carriers))

    def _is_model(self, name: str) -> bool:
        words = set(stems(_without_loadout(name)))
        return bool(words) and any(words <= set(stems(_without_loadout(k))) for k in self.kinds)

    def _squad(self, models: Models, size: int) -> Squad:
        kind = self._kind(models)
        wargear = self._wargear(models.wargear, [kind], models.count)
        return Squad(
            kind, models.count, self._completed({kind: models.count}, wargear, size) or None
        )

    def _wargear(self, written: list[Item], kinds: list[str], models: int) -> dict[str, int]:
        items, plain = [], {loose(item.name) for item in written if not item.heads}
        for item in written:
            known = self._is_wargear(item.name)
            if item.priced and not known:
                self.enhancements.append(item.name)
            elif item.heads and self.sheet and (not known or loose(item.name) in plain):
                continue
            elif known or loose(item.name) != loose(self.entry.name):
                items.append(item)
        parts = [part for item in self._rejoined(items) for part in self._parts(item)]
        return self._counts(parts, kinds, models)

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

    def _counts(self, parts: list[Item], kinds: list[str], models: int) -> dict[str, int]:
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
                counts[above or self._unknown(item, kinds, listed)] += item.count
        return dict(counts)

    def _borne(self, weapon: str, carrier: Item) -> str:
        if self.sheet and loose(weapon) not in self.items:
            self.lacking.add(loose(weapon))
            self.notes.append(
                f"the {self.sheet.source} data lacks the {weapon} of its {carrier.name}, so that "
                f"is not fired (`oddsmith data fetch bsdata-{self.sheet.edition}` may add it)"
            )
        return self.items.get(loose(weapon), weapon)

    def _unknown(self, item: Item, kinds: list[str], listed: set[str | None]) -> str:
        """The item's name, unless it can only be a default weapon that has been renamed since."""
        if not self.sheet:
            return item.name
        default = {key for m in self.sheet.models if m.name in kinds for key in m.wargear}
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
            self.renamed = True
            self.notes.append(f"{item.name!r} was taken to be the datasheet's {left[0].name!r}")
            return left[0].name
        self.lacking.add(loose(item.name))
        self._miss("wargear", item.name, item.line, closest(item.name, self.items.values()))
        return item.name

    def _without_echoes(self, parts: list[Item], models: int) -> list[Item]:
        """A repeated name is a second weapon if the datasheet allows one, and else an echo."""
        if self.form not in _ECHOING_FORMATS or not self.sheet:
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
