"""BSData's profiles and rules, with the modifiers that reach them applied."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from oddsmith.datasheets.markup import label
from oddsmith.datasheets.sources.bsdata.picks import Pick
from oddsmith.datasheets.sources.bsdata.tree import Modifier, Node, is_set, modifiers_of, named_in


class Info(NamedTuple):
    """A profile or a rule, as its modifiers leave it."""

    name: str
    type: str
    stats: dict[str, str]
    hidden: bool
    node: Node
    via: tuple[Node, ...]

    @property
    def text(self) -> str:
        """What an ability or a rule says."""
        return "\n".join(self.stats.values()) or str(self.node.get("description", ""))


def infos_of(
    pick: Pick, outside: Sequence[tuple[Pick, Modifier]] = (), described: Set[object] = frozenset()
) -> Iterator[Info]:
    """A pick's profiles and rules. `outside` holds the modifiers that may reach them.

    A modifier that depends on wargear with one of the `described` ids is left to that item's text.
    """
    names = pick.entry.library.characteristics
    for node, via in pick.entry.infos:
        if node is None:
            yield Info(label(str(via[-1].get("name", ""))), "missing", {}, False, via[-1], via)
            continue
        name, kind = node.get("name", ""), node.get("typeName", "rule")
        cells = node.get("characteristics", ())
        stats = {cell["name"].lower(): str(cell.get("$text", "")) for cell in cells}
        hidden = any(is_set(part.get("hidden")) for part in (node, *via))
        parts = (part for part in (node, *via) if "modifiers" in part or "modifierGroups" in part)
        changes = [(pick, modifier) for part in parts for modifier in modifiers_of(part)]
        changes += [change for change in outside if _reaches(*change, pick, kind)]
        for holder, modifier in changes:
            field = modifier[0]["field"]
            if field == "hidden":
                hidden = holder.modified(hidden, [modifier])
            elif field == "name":
                name = holder.modified(name, [modifier])
            elif (stat := names.get(field, "")) in stats and described.isdisjoint(
                named_in(modifier[0], *modifier[1])
            ):
                stats[stat] = str(holder.modified(stats[stat], [modifier]))
        yield Info(label(str(name)), kind, stats, hidden, node, via)


def _reaches(holder: Pick, modifier: Modifier, pick: Pick, kind: str) -> bool:
    """Whether `affects`, such as `self.entries.recursive.profiles.Unit`, takes in a profile."""
    path, _, wanted = modifier[0].get("affects", f"profiles.{kind}").partition("profiles.")
    top = holder.scope(modifier[0].get("scope", "self"))
    if wanted != kind or top is None:
        return False
    steps = path.split(".")
    if not all(map(pick.is_a, set(steps) - {"self", "entries", "recursive", "forces", ""})):
        return False
    if pick is top:
        return "self" in steps or "entries" not in steps
    below = top in pick.lineage if "recursive" in steps else pick.parent is top
    return "entries" in steps and below


def shown_by(pick: Pick, info: Info) -> str:
    """What the catalogue wants before it shows a hidden ability."""
    modifiers = (m for part in (info.node, *info.via) for m, _ in modifiers_of(part))
    ids = named_in(*(modifier for modifier in modifiers if modifier["field"] == "hidden"))
    names = [pick.entry.library.by_id.get(key, {}).get("name") for key in ids]
    depends = ", ".join(dict.fromkeys(filter(None, names)))
    return "only some armies have it" + (f" (it depends on {depends[:150]})" if depends else "")
