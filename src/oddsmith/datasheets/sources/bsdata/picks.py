"""A BSData unit as an army builder would first offer it: alone, in an ordinary army.

Every choice that it allows is a `Pick`, whose `count` is 0 unless it is taken.
"""

import math
import re
from collections.abc import Iterator, Sequence
from operator import eq, ge, gt, le, lt, ne
from typing import Any

from oddsmith.datasheets.records import MAX_MODELS
from oddsmith.datasheets.sources.bsdata.tree import Entry, Modifier, Node, cycle, is_set
from oddsmith.errors import LimitError
from oddsmith.names import mentions, same_name

MAX_PICKS = 5000
MAX_DEPTH = 40
_DEFAULT = "defaultSelectionEntryId"
_COMPARE = {
    "atLeast": ge,
    "atMost": le,
    "greaterThan": gt,
    "lessThan": lt,
    "equalTo": eq,
    "notEqualTo": ne,
}
_TYPE_SCOPES = ("unit", "model", "upgrade", "model-or-unit")


class Pick:
    """An entry or a group in its place in a unit."""

    def __init__(self, entry: Entry, above: "Pick | None", catalogue: str = "") -> None:
        self.entry, self.above = entry, above
        self.parent: Pick | None = above.parent if above and above.entry.is_group else above
        """The nearest pick above that is no group."""
        self.root: Pick = above.root if above else self
        self.catalogue = catalogue
        self.count = 0 if above else 1
        """For each one of its parent."""
        self.below: list[Pick] = []
        self.guess = ""
        self.made: list[Pick] = []
        """Every pick made under a root, hidden ones too."""
        self.lineage: tuple[Pick, ...] = (self, *above.lineage) if above else (self,)
        """Itself and everything above it, nearest first."""
        self.root.made.append(self)
        if len(self.root.made) > MAX_PICKS or len(self.lineage) > MAX_DEPTH:
            raise LimitError(f"{self.root.entry.name!r} has too many choices to be a unit.")

    def discard(self) -> None:
        """Free a root's picks, which refer to each other."""
        for pick in self.made:
            vars(pick).clear()

    def unfold(self) -> None:
        """Add every visible choice below it, taking the defaults."""
        self.offer()
        self.fill()
        for pick in self.choices():
            pick.unfold()

    def offer(self, hidden_too: bool = False) -> None:
        """Add the choices directly below it, and those in its groups."""
        for entry in self.entry.children:
            if any(entry.target is above.entry.target for above in self.lineage):
                raise cycle(entry)
            pick = Pick(entry, self)
            if hidden_too or not pick.value("hidden", entry.hidden):
                self.below.append(pick)
                if entry.is_group:
                    pick.offer(hidden_too)

    def choices(self) -> Iterator["Pick"]:
        """The picks whose parent it is, or, for a group, those in it."""
        for pick in self.below:
            if pick.entry.is_group:
                yield from pick.choices()
            else:
                yield pick

    def walk(self) -> Iterator["Pick"]:
        """Every pick and group below it, taken or not."""
        for pick in self.below:
            yield pick
            yield from pick.walk()

    def taken(self, copies: int = 1) -> Iterator[tuple["Pick", int]]:
        """Every pick taken below it, with its number: counts multiply down the tree."""
        for pick in self.choices():
            if pick.count:
                yield pick, pick.count * copies
                yield from pick.taken(pick.count * copies)

    @property
    def held(self) -> int:
        """Its count, or the sum of those in a group."""
        return sum(pick.held for pick in self.below) if self.entry.is_group else self.count

    @property
    def is_fielded(self) -> bool:
        """Whether it is taken, and so is everything above it."""
        return all(pick.count or pick.entry.is_group for pick in self.lineage)

    def limit(self, kind: str) -> float:
        """Its `min` or its `max`, for each one of its parent."""
        if kind not in self.entry.limits:
            return 0 if kind == "min" else math.inf
        found = []
        for limit in self.entry.limits[kind]:
            if kind == "max" or self._is_local(limit["scope"]):
                value = float(self.value(limit.get("id", ""), float(limit["value"])))
                if value >= 0:
                    found.append(min(value, MAX_MODELS))
        return max(found, default=0) if kind == "min" else min(found, default=math.inf)

    def _is_local(self, scope: str) -> bool:
        return scope in ("parent", "self") or self.scope(scope) is self.parent

    def room(self) -> float:
        """How many more can be taken, by its own limit and those of its groups."""
        room = self.limit("max") - self.held
        return min(room, self.above.room()) if self.above and self.above.entry.is_group else room

    def fill(self) -> None:
        """Take what is compulsory directly below it, then meet each group's minimum."""
        for pick in self.below:
            if not pick.entry.is_group:
                pick.count = max(pick.count, int(pick.limit("min")))
        for pick in self.below:
            if pick.entry.is_group:
                pick.fill()
                continue
            # The catalogue may suggest a number, such as 4 or "1,1".
            amount = pick.value("defaultAmount", pick.entry.setting("defaultAmount"))
            if usual := re.match(r"\d{1,3}", str(amount)):
                pick.count += int(max(0, min(int(usual[0]) - pick.count, pick.room())))
        if self.entry.is_group:
            default = self.value(_DEFAULT, self.entry.setting(_DEFAULT)) or "none"
            least = self.limit("min") or any(
                default in pick.entry.own_ids and pick.entry.type == "upgrade"
                for pick in self.below
            )
            if least > self.held:
                self._make_up(int(least) - self.held, default)

    def _make_up(self, short: int, default: str) -> None:
        for pick in self.choices():
            if default in pick.entry.own_ids and pick.room() >= short:
                pick.count += short
                return
        choices = [pick for pick in self.choices() if pick.room() > 0]
        # Failing a default, the rank and file are the models of which there can be most.
        choices.sort(
            key=lambda pick: (
                default not in pick.entry.own_ids,
                -pick.room() if pick.entry.type == "model" else 0,
                not pick.count,
                not mentions(self.entry.name, pick.entry.name),
                pick.entry.points,
                pick.entry.is_described,
            )
        )
        for pick in choices:
            if (more := int(min(short, pick.room()))) > 0:
                by_id = default in pick.entry.own_ids
                named = by_id or same_name(self.entry.name, [pick.entry.name])
                if len(choices) > 1 and not (pick.count or named):
                    self.guess = f"{self.entry.name!r} has no default, so it has {pick.entry.name}"
                pick.count += more
                short -= more

    def value(self, field: str, value: Any) -> Any:
        """One of its entry's fields, after the modifiers that apply."""
        modifiers = self.entry.modifiers.get(field)
        return self.modified(value, modifiers) if modifiers else value

    def modified(self, value: Any, modifiers: Sequence[Modifier]) -> Any:
        """A value after those of the modifiers whose conditions hold for this pick."""
        for modifier, groups in modifiers:
            if times := self.times(modifier, groups):
                value = _changed(value, modifier, times)
        return value

    def times(self, modifier: Node, groups: tuple[Node, ...]) -> int:
        """How often a modifier applies."""
        times = 1
        for node in (*groups, modifier):
            if not all(self._tests(node)):
                return 0
            if "repeats" in node:
                times *= sum(map(self._repeats, node["repeats"]))
        return times

    def _repeats(self, repeat: Node) -> int:
        share = self._number(repeat) / (float(repeat["value"]) or 1)
        rounded = math.ceil(share) if is_set(repeat.get("roundUp")) else math.floor(share)
        return rounded * int(repeat.get("repeats", 1))

    def _tests(self, node: Node) -> Iterator[bool]:
        for condition in node.get("conditions", ()):
            yield self._holds(condition)
        for group in node.get("conditionGroups", ()):
            if group["type"] == "count":
                met = sum(self._tests(group))
                yield float(group.get("min", 0)) <= met <= float(group.get("max", math.inf))
            else:
                yield (any if group["type"] == "or" else all)(self._tests(group))
        if node.get("localConditionGroups"):
            yield False  # these count earlier copies of the unit, and this is the first

    def _holds(self, condition: Node) -> bool:
        kind, scope, wanted = condition["type"], condition["scope"], condition.get("childId", "any")
        if kind in _COMPARE:
            return bool(_COMPARE[kind](self._number(condition), float(condition["value"])))
        if scope == "primary-catalogue":
            found = wanted == self.root.catalogue
        elif scope in ("force", "roster"):
            found = wanted in self.entry.library.armies or wanted == self.root.catalogue
        elif scope == "ancestor":
            found = any(pick.is_a(wanted) for pick in self.lineage if pick is not self)
        else:
            found = (pick := self.scope(scope)) is not None and pick.is_a(wanted)
        return bool(found == (kind == "instanceOf"))

    def is_a(self, wanted: str) -> bool:
        """Whether an id, a category or a type describes it."""
        ids, categories = self.entry.own_ids, self.entry.categories
        return wanted in ids or wanted in categories or wanted in ("any", self.entry.type)

    def scope(self, scope: str) -> "Pick | None":
        """The pick that a condition or a modifier looks from."""
        if scope == "self":
            return self
        if scope == "parent":
            return self.parent
        if scope in ("root-entry", "ancestor", "force", "roster"):
            return self.root
        if scope in _TYPE_SCOPES:
            return next((p for p in self.lineage if p.entry.type in scope.split("-or-")), None)
        return next((pick for pick in self.lineage if pick.is_a(scope)), None)

    def _number(self, query: Node) -> int:
        wanted = query.get("childId", "any")
        if query["field"] == "forces":
            return int(wanted in self.entry.library.armies)
        top = self.scope(query["scope"])
        if query["field"] != "selections" or top is None:
            return 0
        whole_army = query["scope"] in ("force", "roster")
        deep = whole_army or is_set(query.get("includeChildSelections")) or wanted == "model"
        return (whole_army and top.is_a(wanted)) + top._counted(wanted, deep)

    def _counted(self, wanted: str, deep: bool) -> int:
        total = 0
        for pick in self.below:
            if pick.entry.is_group:
                named = wanted in pick.entry.own_ids
                total += pick.held if named else pick._counted(wanted, deep)
            elif pick.count:
                total += pick.count * (pick.is_a(wanted) + (deep and pick._counted(wanted, deep)))
        return total

    def price(self) -> float:
        """What one of it costs, without the picks below."""
        points = self.entry.points
        for field in self.entry.library.points:
            points = self.value(field, points)
        return float(points)


def _changed(value: Any, modifier: Node, times: int) -> Any:
    kind, operand = modifier["type"], modifier.get("value", "")
    if kind == "set":
        return is_set(operand) if isinstance(value, bool) else operand
    if kind == "append":
        text = "" if value == "-" else str(value)
        return f"{text}{modifier.get('join', ' ') if text else ''}{operand}"
    if kind == "replace" and "arg" in modifier:
        return str(value).replace(str(modifier["arg"]), str(operand))
    if kind == "replace":
        return value
    # A number may stand among other marks, as in 3+ or D6+1; the last one changes.
    match = re.fullmatch(r"(.*?)((?<![\dDd.])-?\d+(?:\.\d+)?)(\D*)", str(value)[:40])
    if not match and re.search(r"[Dd]\d$", str(value)) and kind == "increment":
        return f"{value}+{float(operand) * times:g}"
    if not match:
        return value
    number, amount = float(match[2]), float(operand or 0)
    results = {
        "increment": number + amount * times,
        "decrement": number - amount * times,
        "multiply": number * amount,
        "divide": number / (amount or 1),
        "floor": max(number, amount),
        "ceil": min(number, amount),
    }
    return f"{match[1]}{results.get(kind, number):g}{match[3]}"
