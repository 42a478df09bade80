"""The sizes and prices of a BSData unit, found by adding one model at a time."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Set
from typing import Any

from oddsmith.datasheets.sources.bsdata.picks import Pick

_MOST_ADDED = 60


def fielded(root: Pick, kinds: Mapping[Pick, str]) -> Counter[str]:
    """How many models of each kind are taken."""
    models: Counter[str] = Counter()
    for pick, copies in ((root, 1), *root.taken()):
        if pick in kinds:
            models[kinds[pick]] += copies
    return models


def sizes_of(
    root: Pick, kinds: Mapping[Pick, str], priced_apart: Set[Pick]
) -> list[dict[str, Any]]:
    """The default, each other whole composition, and the largest at each price.

    The picks are left at the largest size.
    """

    def size() -> dict[str, Any]:
        extras = (pick.price() * n for pick, n in root.taken() if pick not in priced_apart)
        points = max(root.price() + sum(extras), 0)
        return {"models": fielded(root, kinds), "points": points or None}

    first = grown = size()
    others = [size() for _ in _compositions(kinds)]
    sizes = [first, *(each for each in others if each["models"].total() >= first["models"].total())]
    largest = {}
    for _ in range(_MOST_ADDED):
        if not _grow([p for p in kinds if p.count or _is_capped(p)]):
            break
        grown = size()
        largest[grown["points"]] = grown
    sizes += largest.values()
    # Any other model adds to the unit only if it adds to the price; if not, it replaces one.
    for _ in range(_MOST_ADDED):
        if not _grow(list(kinds)) or (larger := size())["points"] == grown["points"]:
            break
        sizes.append(grown := larger)
    return sizes


def _compositions(kinds: Mapping[Pick, str]) -> Iterator[None]:
    """Take in turn each choice that holds a whole set of models, then go back to the default."""
    holders = {holder: None for pick in kinds for holder in pick.lineage[1:]}
    for pick in holders:
        group = pick.above
        if pick.count or pick.entry.is_group or pick in kinds or group is None:
            continue
        if group.entry.is_group and group.is_fielded and pick.room() < 1:
            counts = {rival: rival.count for rival in group.choices()}
            for rival in counts:
                rival.count = int(rival is pick)
            yield
            for rival, count in counts.items():
                rival.count = count


def _grow(models: list[Pick]) -> bool:
    """Add one model: one that has become compulsory, or else one more of the commonest."""
    offered = [p for p in models if p.parent and p.parent.is_fielded and 0 < p.room() < math.inf]
    if offered:
        max(offered, key=lambda p: (p.count < p.limit("min"), p.count, p.room())).count += 1
    return bool(offered)


def _is_capped(pick: Pick) -> bool:
    """Whether it is in a group that has a minimum too, and so counts the unit's models."""
    groups = (p for p in pick.lineage if p.entry.is_group and p.parent is pick.parent)
    return any(group.limit("min") for group in groups)
