"""What a list gives a unit, against what its datasheet lets it have. Wargear goes by name."""

from collections import Counter
from collections.abc import Iterator, Mapping

from oddsmith.datasheets.records import Datasheet

Counts = Mapping[str, int]


def listing(wargear: Counts) -> str:
    """Such as "2x Pike, 1x Lantern"."""
    return ", ".join(f"{count}x {name}" for name, count in wargear.items())


class Checker:
    """One datasheet's defaults and options."""

    def __init__(self, sheet: Datasheet, *, whole: bool) -> None:
        """`whole`: the list's format prints all of a model's wargear."""
        self._sheet, self._whole = sheet, whole
        self._names = {item.key: item.name for item in sheet.wargear}
        self._slots = {item.name: item.slot for item in sheet.wargear}
        self._slots = {ability.name: "other" for ability in sheet.abilities} | self._slots
        named = [(self._named(o.takes), self._named(o.replaces), o) for o in sheet.options]
        swaps = [(takes - replaces, replaces - takes, option) for takes, replaces, option in named]
        self._swaps = sorted(swaps, key=lambda swap: (-swap[1].total(), -swap[0].total()))
        self._by_gains = sorted(self._swaps, key=lambda swap: -swap[0].total())
        self._replaceable = {name for _, loses, _ in swaps for name in loses}
        totals = [size.total for size in sheet.compositions]
        self._sizes = range(min(totals), max(totals) + 1)

    def _named(self, by_key: Counts, times: int = 1) -> Counter[str]:
        return sum((Counter({self._names[k]: n * times}) for k, n in by_key.items()), Counter())

    def _default(self, models: Counts) -> Counter[str]:
        each = (self._named(m.wargear, models.get(m.name, 0)) for m in self._sheet.models)
        return sum(each, Counter())

    def _unexplained(self, models: Counts, wargear: Counts, size: int) -> tuple[Counts, Counts]:
        """The defaults that are missing and the items that are extra, apart from legal swaps."""
        default, listed = self._default(models), Counter(wargear)
        readings = []
        for swaps in (self._swaps, self._by_gains):
            missing, extra = default - listed, listed - default
            for gains, loses, option in swaps:
                room = [extra[name] // n for name, n in gains.items()] or [0]
                room += [missing[name] // n for name, n in loses.items()]
                for _ in range(min(*room, option.times(size))):
                    missing, extra = missing - loses, extra - gains
            readings.append((missing, extra))
        return min(readings, key=lambda reading: reading[1].total())

    def size(self, wargear: Counts, points: int | None) -> int:
        """The number of models that a unit's wargear, and then its points, fit best."""
        sizes = self._sheet.compositions

        def misfit(total: int) -> tuple[float, ...]:
            size = self._sheet.composition(total)
            missing, extra = self._unexplained(size.models, wargear, total)
            wrong = sum(n for name, n in {**missing, **extra}.items() if name in wargear)
            off = abs(size.points - points) if size.points and points else 0
            unusual = all(total != each.total for each in sizes)
            return wrong, off, total != sizes[0].total, unusual, -total

        return min(self._sizes, key=misfit)

    def left_out(self, models: Counts, wargear: Counts, size: int) -> tuple[Counts, Counts]:
        """The unlisted defaults that some models still carry, and those that may be a mistake.

        An item that no option explains has replaced one in its slot, and an unknown one may have
        replaced any. A list with none of the fixed weapons gives only what was chosen.
        """
        missing, extra = self._unexplained(models, wargear, size)
        odd = Counter(self._slots.get(name, "unknown") for name in Counter(extra).elements())
        strange = bool(odd.keys() - {"other"})
        fixed = self._default(models).keys() - self._replaceable
        terse = not any(self._slots[name] != "other" for name in fixed & wargear.keys())
        terse = terse and not (strange and self._whole)
        carried, doubtful = {}, {}
        for name, count in sorted(missing.items(), key=lambda each: each[0] in fixed):
            replaced = min(count, odd[self._slots[name]])
            odd[self._slots[name]] -= replaced
            chosen_only = terse and name not in wargear and (name in fixed or "unknown" not in odd)
            if not (count := count - replaced):
                continue
            if chosen_only or (name in fixed and not strange):
                carried[name] = count
            elif not strange and self._slots[name] != "other":
                doubtful[name] = count
        return carried, doubtful

    def excesses(self, models: Counts, wargear: Counts) -> Iterator[str]:
        """What a whole unit has too many or too few of."""
        size, sizes = sum(models.values()), self._sizes
        if size not in sizes:
            allowed = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
            yield f"the list gives it a size of {size}, but its datasheet allows {allowed}"
        default = self._default(models)
        most, room = default.copy(), self._by_slot(default)
        for gains, loses, option in (swap for swap in self._swaps if not swap[2].shorthand):
            # A model with two of a weapon may swap each.
            copies = min((default[name] // (size or 1) for name in loses), default=1)
            times = max(option.times(size), 1) * max(copies, 1)
            most.update({name: n * times for name, n in gains.items()})
            for slot, n in (self._by_slot(gains) - self._by_slot(loses)).items():
                room[slot] += n * times
        weapons = {
            name: n for name, n in wargear.items() if self._slots.get(name, "other") != "other"
        }
        over = [name for name, count in weapons.items() if count > max(most[name], size)]
        for name in over:
            yield f"{wargear[name]}x {name} is more than its datasheet gives a unit of {size}"
        carried, allowed = sum(weapons.values()), room.total() - room["other"]
        offered = all(most[name] for name in weapons)
        if not over and offered and carried > allowed:
            yield f"it has {carried} weapons, but a unit of {size} may have at most {allowed}"
        elif not over:
            yield from self._overlaps(models, weapons)

    def _overlaps(self, models: Counts, weapons: Counts) -> Iterator[str]:
        """Weapons that are each allowed, but not together."""
        size, default, said = sum(models.values()), self._default(models), set[str]()
        for names, taken, most in self._shares(models, weapons):
            own = {name: weapons[name] for name in names if weapons.get(name, 0) > default[name]}
            if taken > most and own and not own.keys() <= said:
                said |= own.keys()
                yield f"{listing(own)} is more than its options give a unit of {size}"

    def _shares(self, models: Counts, weapons: Counts) -> Iterator[tuple[list[str], int, int]]:
        """The weapons that share an allowance, how much of it they take, and how much there is."""
        size, default = sum(models.values()), self._default(models)
        for limit in self._sheet.limits:
            if not (limit.model or limit.each_model):
                names = list(dict.fromkeys(self._names.get(key, key) for key in limit.items))
                yield (
                    names,
                    sum(weapons.get(name, 0) - default[name] for name in names),
                    limit.allows(size),
                )
        swaps = [swap for swap in self._swaps if not swap[2].shorthand]
        for choice in dict.fromkeys(option.choice for *_, option in swaps if option.choice):
            own = [swap for swap in swaps if swap[2].choice == choice]
            elsewhere = {name for gains, _, o in swaps if o.choice != choice for name in gains}
            # One weapon stands for each pick: one that nothing else gives, and that no other joins.
            each: dict[str, int] = {}
            for gains, *_ in own:
                only = [name for name in gains if name not in elsewhere and not default[name]]
                for name in only[:1]:
                    if not any(
                        name in other and each.keys() & other.keys() - {name} for other, *_ in own
                    ):
                        each[name] = max(each.get(name, 0), gains[name])
            kinds = {option.model for *_, option in own}
            able = size if "" in kinds else sum(models.get(kind, 0) for kind in kinds) or size
            caps = [limit.allows(size) for limit in self._sheet.limits if limit.choice == choice]
            mounts = max(
                (default[name] // able for _, loses, _ in own for name in loses), default=1
            )
            picks = max(mounts, *(option.picks or 1 for *_, option in own))
            taken = sum(-(-weapons.get(name, 0) // n) for name, n in each.items())
            yield list(each), taken, min([able, *caps]) * picks

    def _by_slot(self, wargear: Counts) -> Counter[str]:
        return Counter(self._slots[name] for name in Counter(wargear).elements())
