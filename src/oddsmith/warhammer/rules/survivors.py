"""The weapons that a unit still has, once some of its models are dead."""

from collections.abc import Iterator, Sequence

from oddsmith.warhammer.rules.profiles import OneOf, Unit, Weapon, map_weapons

FALLEN = "Already lost"
"""How the group of a datasheet's dead is named."""


def each_weapon(weapons: Sequence[Weapon | OneOf]) -> Iterator[Weapon]:
    """Every weapon of a list and of its choices."""
    for item in weapons:
        if isinstance(item, Weapon):
            yield item
        else:
            for option in item.one_of:
                yield from each_weapon(option)


def surviving(weapons: Sequence[Weapon | OneOf], unit: Unit) -> tuple[Weapon | OneOf, ...]:
    """A full-strength unit's weapons, less those of the models that its `wounds_lost` have slain.

    A weapon falls with its `bearer` group, or with the unit. Of the weapons that only some models
    carry, the commonest is lost first, and none until the models without one are dead.
    """
    if all(group.models_left == group.count for group in unit.groups):
        return tuple(weapons)

    def bearers(weapon: Weapon) -> tuple[int, ...]:
        every = range(len(unit.groups))
        return (unit.index(weapon.bearer, "bearer"),) if weapon.bearer else tuple(every)

    def each(weapon: Weapon) -> int:
        return -(-weapon.count // sum(unit.groups[n].count for n in bearers(weapon))) or 1

    lots: dict[tuple[int, ...], dict[int, int]] = {}
    for place, entry in enumerate(weapons):
        for weapon in each_weapon([entry]):
            carriers = lots.setdefault(bearers(weapon), {})
            carriers[place] = max(carriers.get(place, 0), -(-weapon.count // each(weapon)))
    left = {}
    for lines, carriers in lots.items():
        full = sum(unit.groups[n].count for n in lines)
        left[lines] = _carriers_left(carriers, full, sum(unit.groups[n].models_left for n in lines))

    def thinned(place: int) -> tuple[Weapon | OneOf, ...]:
        def change(weapon: Weapon) -> Weapon:
            count = min(weapon.count, each(weapon) * left[bearers(weapon)][place])
            return weapon if count == weapon.count else weapon.replace(count=count)

        return map_weapons([weapons[place]], change)

    return tuple(entry for place in range(len(weapons)) for entry in thinned(place))


def _carriers_left(carriers: dict[int, int], full: int, alive: int) -> dict[int, int]:
    """How many still carry each weapon, of `full` models of which some are `alive`."""
    some = {place: count for place, count in carriers.items() if count < full}
    # More weapons than models: equally common ones are taken to be on the same models.
    shared = sum(some.values()) > full
    room, left, by_count = alive, dict.fromkeys(carriers, alive), dict[int, int]()
    for place, count in sorted(some.items(), key=lambda pair: (pair[1], -pair[0])):
        if shared and count in by_count:
            left[place] = by_count[count]
        else:
            left[place] = by_count[count] = max(min(count, room), count - (full - alive))
            room = max(room - left[place], 0)
    return left
