"""The selections of a structured list, as both XML and JSON give them."""

from collections.abc import Iterator

from oddsmith import reading
from oddsmith.datasheets.sources.bsdata.tree import Node
from oddsmith.errors import blaming, shown
from oddsmith.lists.written import MAX_COUNT


def number(node: Node) -> int:
    """How many were taken in all, not for each of its parent."""
    with blaming(f"the number of {shown(node['name'])}"):
        return reading.whole(node.get("number", 1), -MAX_COUNT, MAX_COUNT)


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
    return sum(float(c["value"]) for c in node.get("costs", ()) if c["name"].strip() == "pts")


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
