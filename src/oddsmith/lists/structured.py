"""BattleScribe's `.ros` and New Recruit's JSON: one tree of selections, with their profiles."""

import re
from collections.abc import Iterator

from oddsmith import files
from oddsmith.datasheets.markup import label
from oddsmith.datasheets.records import EDITIONS
from oddsmith.datasheets.sources import archives
from oddsmith.datasheets.sources.bsdata.tree import MALFORMED, Node, from_xml
from oddsmith.datasheets.sources.bsdata.unit import NUMBERS
from oddsmith.datasheets.statlines import split_mode
from oddsmith.errors import InputError, LimitError, shown
from oddsmith.lists import selections
from oddsmith.lists.embedded import embedded_datasheets
from oddsmith.lists.selections import children, is_model, number, points, profiles, walk
from oddsmith.lists.written import MAX_UNITS, Entry, Item, Line, Link, Models, Roster, wrong_edition
from oddsmith.names import tidy

_MOST_SELECTIONS = 20_000
_ROLES = {"leading": "leader", "supporting": "support"}
_NOT_A_LIST = (
    "this {} is not an army list: it has no roster. If it holds datasheets, "
    "use `oddsmith data import`."
)


def read_xml(text: str) -> Roster:
    """A list from a `.ros` file's text."""
    # The text is decoded already, whatever encoding its declaration names.
    bare = re.sub(r"^<\?xml[^>]*>", "", text)
    root = archives.parse_xml(bare.encode(errors="replace"), "the .ros")
    if root.tag.rpartition("}")[2] != "roster":
        raise InputError(_NOT_A_LIST.format("XML"))
    return _read(from_xml(root), "BattleScribe")


def read_json(text: str) -> Roster:
    """A list from the text of New Recruit's JSON."""
    tree = files.parse(text, "json").get("roster")
    if not isinstance(tree, dict):
        raise InputError(_NOT_A_LIST.format("JSON"))
    return _read(tree, "New Recruit JSON")


def _read(tree: Node, form: str) -> Roster:
    try:
        return _roster(tree, Roster(form, label(str(tree.get("name") or "")), _edition(tree)))
    except InputError:
        raise
    except MALFORMED as error:
        problem = f"the roster is not laid out as {form} is ({error!r:.80}). Export it again."
        raise InputError(problem) from None


def _edition(tree: Node) -> str:
    system = str(tree.get("gameSystemName", ""))
    named = re.search(r"(?i)40[,. ]?(?:000|k)\D+(\d+)th", system)
    if named and f"{named[1]}e" in EDITIONS:
        return f"{named[1]}e"
    raise wrong_edition(shown(system) if system else "a game that it does not name")


def _forces(node: Node) -> Iterator[Node]:
    for force in node.get("forces", ()):
        yield force
        yield from _forces(force)


def _roster(tree: Node, roster: Roster) -> Roster:
    roster.points = round(points(tree)) or None
    units: list[tuple[Node, Node]] = []
    for force in _forces(tree):
        roster.factions = roster.factions or tidy(force.get("catalogueName", "")).split(" - ")
        for top in force.get("selections", ()):
            selections.check(top)
        for top in children(force):
            if any(map(is_model, walk(top))) or top["type"] == "unit":
                units.append((force, top))
            elif top["name"].lower().startswith("detachment"):
                roster.detachments += [label(each["name"]) for each in children(top)]
            elif cost := sum(map(points, walk(top))):
                roster.unread.append(Line(0, f"{label(top['name'])} ({cost:g} pts)"))
    if not units:
        raise InputError("the roster has no units.")
    if len(units) > MAX_UNITS or sum(1 for _, top in units for _ in walk(top)) > _MOST_SELECTIONS:
        raise LimitError(f"the limit is {MAX_UNITS} units and {_MOST_SELECTIONS:,} selections.")
    roster.entries = [_entry(top) for _, top in units]
    _associate(roster.entries, [top for _, top in units])
    sheets = embedded_datasheets(units, roster.edition)
    for entry, sheet in zip(roster.entries, sheets, strict=True):
        entry.datasheet = sheet
    return roster


def _associate(entries: list[Entry], tops: list[Node]) -> None:
    """Attach leaders by the ids of their selections, which either end of a link may record."""
    places = {node.get("id"): place for place, top in enumerate(tops) for node in walk(top)}
    places.pop(None, None)
    for place, top in enumerate(tops):
        for node in walk(top):
            for link in (*node.get("associations", ()), *node.get("incomingAssociations", ())):
                role = _ROLES.get(str(link.get("name")).lower())
                outgoing = "to" in link and link.get("type") != "incoming"
                other = places.get(key := link.get("to" if outgoing else "from"))
                if role and other in (None, place):
                    entries[place].links.append(Link("", f"id {key}", None, entries[place].line))
                elif role and other is not None:
                    leader, led = (place, other) if outgoing else (other, place)
                    entries[leader].joins, entries[leader].role = led, role


def _entry(top: Node) -> Entry:
    name = label(top["name"])
    entry = Entry(name, Line(0, name), round(sum(map(points, walk(top)))))
    entry.unread = [
        Line(0, f"{number(child)}x {label(child['name'])}")
        for node in walk(top)
        for child in node.get("selections", ())
        if number(child) < 0
    ]
    alone = not any(is_model(node) for child in children(top) for node in walk(child))
    if alone or (top["type"] == "model" and any(map(_weapons, _carried(top)))):
        _add_models(entry, top)
    else:
        entry.wargear = _gather(entry, top)
    return entry


def _carried(node: Node) -> Iterator[Node]:
    """A selection and those below it, apart from models and what they carry."""
    yield node
    for child in children(node):
        if not is_model(child):
            yield from _carried(child)


def _add_models(entry: Entry, node: Node) -> None:
    entry.models.append(models := Models(label(node["name"]), number(node), entry.line))
    models.wargear = _gather(entry, node)


def _weapons(node: Node) -> list[str]:
    """Its weapons, named as their profiles are. Those with an arrow are modes of one."""
    names = [str(p["name"]) for p in profiles(node, "Ranged Weapons", "Melee Weapons")]
    modes = [name for name in names if "➤" in name]
    kept = (name for name in names if name not in modes[1:] and "ref. only" not in name)
    return list(dict.fromkeys(split_mode(name)[0] for name in kept))


def _gather(entry: Entry, node: Node) -> list[Item]:
    """The wargear in and below a selection. Its `number` is already the total."""
    items = [Item(name, number(node), entry.line) for name in _weapons(node)]
    if len(items) == 1 and node["type"] == "upgrade":
        items = [items[0]._replace(count=items[0].count * _copies(node["name"], items[0].name))]
    for child in children(node):
        name = label(child["name"])
        if is_model(child):
            _add_models(entry, child)
        elif name.lower() == "warlord":
            entry.warlord = True
        elif selections.is_enhancement(child):
            entry.enhancements.append(name)
        else:
            if not _weapons(child) and profiles(child, "Abilities"):
                items.append(Item(name, number(child), entry.line))
            elif not children(child) and not profiles(child):
                entry.options.append(name)
            items += _gather(entry, child)
    return items


def _copies(selection: str, weapon: str) -> int:
    """One selection of "Two arc lances" may hold the single profile "Arc lance"."""
    word = selection.split(" ")[0].lower()
    counts = {f"{n}{x}": n for n in range(10) for x in ("", "x")} | NUMBERS
    return 1 if weapon.lower().startswith(word) else counts.get(word) or 1
