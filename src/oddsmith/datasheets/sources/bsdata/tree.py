"""BSData's XML and JSON as one kind of tree, and its entries with their links followed."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from pydantic_core import from_json

from oddsmith import files
from oddsmith.datasheets.markup import label
from oddsmith.datasheets.sources import archives
from oddsmith.datasheets.statlines import names_weapon_keyword
from oddsmith.errors import InputError, LimitError

Node = dict[str, Any]
MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)
"""What reading a tree raises if it is not laid out as it should be."""

_ENTRIES = ("selectionEntries", "entryLinks", "selectionEntryGroups")
_SHARED = ("SelectionEntries", "SelectionEntryGroups", "Profiles", "Rules", "InfoGroups")
_LINKABLE = {*_ENTRIES, "profiles", "rules", "infoGroups", "categoryEntries", "forceEntries"}
_LINKABLE |= {f"shared{kind}" for kind in _SHARED}
_NOT_WARGEAR = re.compile(
    r"(?i)crusade(?: (?:options|relics?|abilities)\b.*)?|warlord|mighty champions"
    r"|weapon (?:modifications|upgrades)|(?:.* )?enhancements?(?: .*)?"
    r"|(?:.* )?(?:battle (?:traits|scars|honours|tallies)|crusade (?:relics?|abilities)\b.*)"
)


def from_xml(element: Element) -> Node:
    node: Node = element.attrib
    for child in element:
        tag = child.tag.rpartition("}")[2]
        if len(child):
            node[tag] = [from_xml(item) for item in child]
        elif child.text and not child.text.isspace():
            node[tag] = child.text
    if element.text and not element.text.isspace():
        node["$text"] = element.text
    return node


def read_catalogue(raw: bytes, name: str) -> Node | None:
    """A catalogue or a game system, in the shape of the JSON, or None if this is neither."""
    tree = _tree(raw, name)
    if tree is None:
        return None
    texts = all(isinstance(tree.get(key, ""), str) for key in ("id", "name", "gameSystemId"))
    if not (texts and {"id", "name"} <= tree.keys()):
        raise InputError(f"{name}: the catalogue has no id or no name. Download it again.")
    return tree | {"$file": name}


def _tree(raw: bytes, name: str) -> Node | None:
    if not name.lower().endswith(".json"):
        root = archives.parse_xml(raw, name)
        known = root.tag.rpartition("}")[2] in ("catalogue", "gameSystem")
        return from_xml(root) if known else None
    try:
        data = from_json(files.decode(raw), allow_inf_nan=False)
    except ValueError as error:
        if "recursion" in str(error):
            raise LimitError(f"{name}: the brackets are nested too deeply.") from None
        problem = f"the JSON is cut short or damaged ({error}). Download or save it again."
        raise InputError(f"{name}: {problem}") from None
    tree = data.get("catalogue") or data.get("gameSystem") if isinstance(data, dict) else None
    return tree if isinstance(tree, dict) else None


def is_set(value: object) -> bool:
    """An attribute that is `true` in JSON or `"true"` in XML."""
    return value is True or value == "true"


@lru_cache(maxsize=8192)
def is_wargear_list(name: str) -> bool:
    """False for the Crusade, Warlord and enhancement choices that hang from most units."""
    return not _NOT_WARGEAR.fullmatch(name)


def descendants(node: Node) -> Iterator[Node]:
    """Everything below a node that a link can point to."""
    pending = [node]
    while pending:
        parent = pending.pop()
        for key in parent:
            if key in _LINKABLE:
                pending += parent[key]
                yield from parent[key]


class Library:
    """Every file of one game system, indexed by id."""

    def __init__(self, catalogues: list[Node]) -> None:
        self.by_id: dict[str, Node] = {}
        self.home: dict[str, Node] = {}
        """The catalogue that defines each id."""
        self.characteristics: dict[str, str] = {}
        self.points: set[str] = set()
        self.armies: set[str] = set()
        """The ids of the ordinary kind of army, as opposed to Crusade or Boarding Actions."""
        self._entries: dict[int, Entry] = {}
        for catalogue in catalogues:
            found = {node["id"]: node for node in descendants(catalogue) if "id" in node}
            self.by_id |= found | {catalogue["id"]: catalogue}
            self.home |= dict.fromkeys(found, catalogue)
            for kind in catalogue.get("profileTypes", ()):
                for each in kind.get("characteristicTypes", ()):
                    self.characteristics[each["id"]] = each["name"].lower()
            self.points |= {c["id"] for c in catalogue.get("costTypes", ()) if c["name"] == "pts"}
            self.armies |= {
                force["id"]
                for force in catalogue.get("forceEntries", ())
                if not re.search(r"(?i)crusade|boarding", force["name"])
            }

    def entry(self, node: Node, is_group: bool = False) -> "Entry":
        """The one `Entry` for a node."""
        if id(node) not in self._entries:
            self._entries[id(node)] = Entry(self, node, is_group)
        return self._entries[id(node)]

    def discard(self) -> None:
        """Let go of the files, which would cost the garbage collector a long search."""
        for entry in self._entries.values():
            vars(entry).clear()
        vars(self).clear()


_Linked = tuple[Node | None, tuple[Node, ...]]
Modifier = tuple[Node, tuple[Node, ...]]
"""A modifier, and the groups around it, whose conditions are its own too."""


def modifiers_of(node: Node, groups: tuple[Node, ...] = ()) -> list[Modifier]:
    """A node's modifiers, in order, without those that serve only Crusade."""
    found = [(modifier, groups) for modifier in node.get("modifiers", ())]
    for group in node.get("modifierGroups", ()):
        if group.get("comment") != "Crusade":
            found += modifiers_of(group, (*groups, group))
    return found


def named_in(*modifiers: Node) -> Iterator[str]:
    """The ids that modifiers' conditions and repeats ask about."""
    for node in modifiers:
        if "childId" in node:
            yield node["childId"]
        for key in ("conditions", "conditionGroups", "repeats"):
            if isinstance(node.get(key), list):
                yield from named_in(*node[key])


class Entry:
    """A selection entry or a group of them. A link's own parts are added to its target's."""

    def __init__(self, library: Library, node: Node, is_group: bool) -> None:
        self.library = library
        target = library.by_id.get(node["targetId"]) if "targetId" in node else node
        self.missing = target is None
        self.parts = (node,) if target is None or target is node else (target, node)
        self.target = self.parts[0]
        self.is_group = is_group or node.get("type") == "selectionEntryGroup"
        self.name = label(str(self.target.get("name", "")))
        self.type = "group" if self.is_group else self.target.get("type")
        self.own_ids = {node.get("id"), node.get("targetId", node.get("id"))}
        self.categories = {link["targetId"]: link for link in self.all("categoryLinks")}
        self.hidden = any(is_set(part.get("hidden")) for part in self.parts)
        self.limits: dict[str, list[Node]] = {}
        """The constraints on its number, by `min` and `max`."""
        for limit in self.all("constraints"):
            if limit["field"] == "selections" and limit["scope"] not in ("force", "roster"):
                self.limits.setdefault(limit["type"], []).append(limit)
        self.modifiers: dict[str, list[Modifier]] = {}
        """By the field that each changes."""
        self.profile_modifiers: list[Modifier] = []
        for part in self.parts:
            for modifier in modifiers_of(part):
                if modifier[0]["field"] in library.characteristics:
                    self.profile_modifiers.append(modifier)
                elif "affects" not in modifier[0]:
                    self.modifiers.setdefault(modifier[0]["field"], []).append(modifier)

    def all(self, key: str) -> list[Node]:
        """The target's list of this name, and then the link's."""
        return [item for part in self.parts if key in part for item in part[key]]

    def setting(self, key: str) -> Any:
        """An attribute, the link's before the target's."""
        return self.parts[-1].get(key, self.target.get(key))

    @cached_property
    def children(self) -> list["Entry"]:
        """The entries and groups directly below it."""
        return [
            self.library.entry(node, key == "selectionEntryGroups")
            for key in _ENTRIES
            for node in self.all(key)
            if is_wargear_list(str(node.get("name", "")))
        ]

    @cached_property
    def points(self) -> float:
        """Its printed cost."""
        costs = [cost for cost in self.all("costs") if cost.get("name") == "pts"]
        return next((float(c["value"]) for c in reversed(costs) if float(c["value"])), 0.0)

    @property
    def is_described(self) -> bool:
        """Whether it is wargear with an ability."""
        return self.type == "upgrade" and any(
            node and node.get("typeName") == "Abilities" for node, _ in self.infos
        )

    @cached_property
    def infos(self) -> list[_Linked]:
        """Each profile and rule (None if its file is absent), with the links that lead to it."""
        return [info for part in self.parts for info in self._infos(part, ())]

    def _infos(self, node: Node, via: tuple[Node, ...]) -> Iterator[_Linked]:
        if any(node is above for above in via[:-1]):
            raise cycle(self)
        for key in ("profiles", "rules"):
            for info in node.get(key, ()):
                yield info, via
        for group in node.get("infoGroups", ()):
            yield from self._infos(group, (*via, group))
        for link in node.get("infoLinks", ()):
            target = self.library.by_id.get(link["targetId"])
            if target is not None and link.get("type") == "infoGroup":
                yield from self._infos(target, (*via, link, target))
            elif link.get("type") != "rule" or not _is_glossary(target or link):
                yield target, (*via, link)


def _is_glossary(rule: Node) -> bool:
    """Whether a rule only explains a weapon keyword. Conversion's also gives its distance."""
    name = rule.get("name", "")
    return name != "Conversion" and names_weapon_keyword(name)


def cycle(entry: Entry) -> InputError:
    """The refusal of links that lead back to where they began."""
    home = entry.library.home.get(entry.target.get("id", ""), {})
    return InputError(
        f"{home.get('$file', 'a catalogue')}: the links of {entry.name!r} form a cycle. "
        "Remove the link that leads back to it."
    )
