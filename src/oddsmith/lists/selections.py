"""The selections of a structured list, as both XML and JSON give them."""

import re
from collections.abc import Iterator

from oddsmith import reading
from oddsmith.datasheets.sources.bsdata.tree import Node
from oddsmith.errors import InputError, shown
from oddsmith.lists.written import MAX_COUNT


def check(node: Node, within: str = "the roster") -> None:
    """Refuse a selection, or one below it, that lacks a name or a number."""
    for part in (node, *profiles(node)):
        if not (isinstance(name := part.get("name"), str) and name.strip()):
            where = within if part is node else shown(node["name"])
            raise InputError(f"an entry in {where} has no name. Export the list again.")
    number(node), points(node)
    for child in node.get("selections", ()):
        check(child, shown(node["name"]))


def _refusal(node: Node, what: str, value: object, wanted: str) -> InputError:
    written = "null" if value is None else shown(value)
    problem = f"the {what} of {shown(node.get('name'))} is {written}, which is not {wanted}."
    return InputError(f"{problem} Correct it, or export the list again.")


def number(node: Node) -> int:
    """How many were taken in all, not for each of its parent."""
    try:
        return reading.whole(node.get("number", 1), -MAX_COUNT, MAX_COUNT)
    except InputError:
        wanted = f"a whole number up to {MAX_COUNT}"
        raise _refusal(node, "number", node["number"], wanted) from None


def children(node: Node) -> list[Node]:
    """The selections directly below it, without those of which none, or fewer, were taken."""
    return [child for child in node.get("selections", ()) if number(child) > 0]


def walk(node: Node) -> Iterator[Node]:
    """A selection, and all below it."""
    yield node
    for child in children(node):
        yield from walk(child)


def points(node: Node) -> float:
    """Its own cost, without its children's or any other currency."""
    costs = [cost.get("value") for cost in node.get("costs", ()) if cost["name"].strip() == "pts"]
    for cost in costs:
        if not re.fullmatch(r"[+-]?\d{1,9}(?:\.\d*)?", str(cost).strip()):
            raise _refusal(node, "cost", cost, "a number of points")
    return sum(map(float, costs))


def profiles(node: Node, *types: str) -> list[Node]:
    """Its own profiles, or those of these types."""
    return [each for each in node.get("profiles", ()) if not types or each["typeName"] in types]


def is_model(node: Node) -> bool:
    """Whether it is a model. Some are typed as upgrades, but have a model's profile."""
    if node["type"] == "upgrade" and profiles(node, "Unit"):
        return not any(each["type"] == "model" for each in walk(node))
    return bool(node["type"] == "model")


def is_enhancement(node: Node) -> bool:
    """New Recruit names its group. BattleScribe shows only an ability with a price."""
    if "group" in node:
        return "enhancement" in str(node["group"]).lower()
    kinds = {each["typeName"] for each in profiles(node)}
    return points(node) > 0 and kinds <= {"Abilities"} and not children(node)
