"""A phase to plan: the units on both sides, and what the player asks of the plan."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import Field

from oddsmith import reading, values
from oddsmith.errors import InputError, in_field, shown
from oddsmith.names import holds, name_key, suggest, tidy
from oddsmith.values import Value
from oddsmith.warhammer.resolution import unit_points
from oddsmith.warhammer.rules.fields import Names, Switch, read_measure
from oddsmith.warhammer.rules.loadout import Entries
from oddsmith.warhammer.rules.profiles import Unit
from oddsmith.warhammer.rules.ruleset import Ruleset
from oddsmith.warhammer.rules.scenario import HEURISTICS, Situation

GOALS = {"points": "points", "units": "survive", "wounds": "wounds"}
"""Each goal of a phase, and what the defender then plays for in one attack."""
MAX_UNITS = 40
T = TypeVar("T")


class Form(NamedTuple):
    """A unit as it attacks with one stratagem, or with none."""

    unit: Unit
    weapons: Entries
    stratagem: str = ""
    card: str = ""
    """What can be played once in a phase. The branches of a stratagem share it."""
    cost: int = 0
    ignored: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    waiting: tuple[str, ...] = ()
    """The rules that the situation can turn on."""


class Attacker(NamedTuple):
    """A unit that has yet to attack. Its first form has no stratagem."""

    name: str
    forms: tuple[Form, ...]
    reach: Mapping[str, Situation]
    """The targets that it can attack, and how it stands to each."""


class Quarry(NamedTuple):
    """A target."""

    name: str
    unit: Unit
    kill: float | None = None
    """The least chance with which it must be destroyed."""
    ignored: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    waiting: tuple[str, ...] = ()


def _table(reader: Callable[[Any], Any]) -> values.read_by:
    def read(table: object) -> dict[str, Any]:
        if not isinstance(table, Mapping):
            raise InputError(f"{shown(table)} is not a table with a number for each target.")
        found = {}
        for name, value in table.items():
            with in_field(str(name)[:70]):
                found[values.text(name)] = reader(value)
        return found

    return values.read_by(read)


def _pairs(value: object) -> tuple[tuple[str, ...], ...]:
    pairs = [values.words(p) if isinstance(p, list | tuple) else () for p in values.listed(value)]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError('list pairs of an attacker and a target, such as [["Lancers", "Tank"]].')
    return tuple(pairs)


class Loss(NamedTuple):
    """What a target has lost: in each attack, whole models (None is all) and then wounds."""

    attacks: tuple[tuple[int | None, int], ...] = ()

    @classmethod
    def read(cls, value: object) -> "Loss":
        """From `5`, `5 wounds`, `3 models`, `3 models 1 wound` or `all`, or a list of them."""
        return cls(tuple(map(_loss, value if isinstance(value, list | tuple) else [value])))

    def shared(self, models: Sequence[int]) -> list[int]:
        """What each model loses, given their wounds in the order that they are hit."""
        ends, lost = list(accumulate(models)), 0
        for slain, wounds in self.attacks:
            standing = [end for end in ends if end > lost]
            left, lost = sum(models) - lost, max([lost, *standing[:slain]]) + wounds
            if lost > sum(models) or (slain or 0) > len(standing):
                raise InputError(
                    f"it has only {len(standing)} models and {left} wounds left. Write 'all'."
                )
        return [min(max(lost - end + own, 0), own) for own, end in zip(models, ends, strict=True)]


def _loss(value: object) -> tuple[int | None, int]:
    text = tidy(values.text(value)).lower()
    if text in ("all", "dead", "destroyed"):
        return None, 0
    match = re.fullmatch(
        r"(?:(\d{1,4}) ?m(?:odels?)?(?:,| and)? ?)?(?:(\d{1,4}) ?(?:w|wounds?)?)?", text
    )
    if not (text and match):
        raise InputError(f"{shown(value)} is not a loss such as 5 (wounds), '3 models' or 'all'.")
    return int(match[1] or 0), int(match[2] or 0)


def _worth(value: object) -> float:
    if reading.is_blank(value):
        raise InputError("this is empty. Give a number of points.")
    return read_measure(value)


Pairs = Annotated[tuple[tuple[str, str], ...], values.read_by(_pairs)]


class Wishes(Value):
    """What the player asks of the plan, however the units are given."""

    goal: Annotated[str, values.one_of(*GOALS)] = "points"
    order: Annotated[str, values.one_of("best", *HEURISTICS)] = "best"
    cp: Annotated[int, values.whole(0, 30)] = 0
    worth: Annotated[dict[str, float], _table(_worth)] = Field(default_factory=dict)
    kill: Annotated[dict[str, float], _table(reading.chance)] = Field(default_factory=dict)
    fix: Pairs = ()
    forbid: Pairs = ()
    fired: Names = ()
    played: Names = ()
    """The stratagems of this phase so far. They count against `cp`."""
    lost: Annotated[dict[str, Loss], _table(Loss.read)] = Field(default_factory=dict)
    hazardous: Switch = True
    """False leaves Hazardous weapons unused."""


@dataclass(frozen=True)
class Phase:
    """All that the planner is told."""

    ruleset: Ruleset
    attackers: tuple[Attacker, ...]
    targets: tuple[Quarry, ...]
    goal: str = "points"
    order: str = "best"
    cp: int = 0
    hazardous: bool = True
    fired: tuple[str, ...] = ()
    costs: Mapping[str, int] = field(default_factory=dict)
    """Of every stratagem that could have been played in it."""
    notes: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()

    def wished(self, wishes: Wishes) -> "Phase":
        """The phase as the player wants it, without units that have fired or been destroyed."""
        ours, theirs = [a.name for a in self.attackers], [t.name for t in self.targets]

        def paired(key: str) -> set[tuple[str, str]]:
            with in_field(key):
                return {(named(a, ours), named(t, theirs)) for a, t in getattr(wishes, key)}

        def by_target(key: str) -> dict[str, float]:
            with in_field(key):
                return by_name(getattr(wishes, key), lambda name: named(name, theirs))

        fixed, forbidden = paired("fix"), paired("forbid")
        worth, kill = by_target("worth"), by_target("kill")
        with in_field("fired"):
            fired = (*self.fired, *(named(name, ours) for name in wishes.fired))
        with in_field("played"):
            played = [named(name, list(self.costs), "stratagem") for name in wishes.played]
            check_once(played)
        cp = max(wishes.cp - sum(self.costs[card] for card in played), 0)
        targets = tuple(
            _priced(target, worth.get(target.name))._replace(
                kill=kill.get(target.name, target.kill)
            )
            for target in self.targets
            if _stands(target.unit)
        )
        standing = {target.name for target in targets}
        attackers = []
        for attacker in (each for each in self.attackers if each.name not in fired):
            told = {target for name, target in fixed if name == attacker.name}
            barred = {target for name, target in forbidden if name == attacker.name}
            for target in sorted(told & standing):
                if target in barred or target not in attacker.reach:
                    why = "that is also forbidden" if target in barred else "it is out of reach"
                    raise InputError(f"{attacker.name} cannot attack {target}: {why}.", field="fix")
            allowed = (told & standing or standing) - barred
            reach = {name: how for name, how in attacker.reach.items() if name in allowed}
            forms = tuple(f for f in attacker.forms if f.cost <= cp and f.card not in played)
            attackers.append(Attacker(attacker.name, forms, reach))
        return replace(
            self,
            attackers=tuple(attackers),
            targets=targets,
            fired=fired,
            goal=wishes.goal,
            order=wishes.order,
            cp=cp,
            hazardous=wishes.hazardous,
        )


def named(typed: str, names: Sequence[str], kind: str = "unit") -> str:
    """The one name that some words mean."""
    fitting = (
        [name for name in names if name == typed]
        or [name for name in names if name_key(name) == name_key(typed)]
        or [name for name in names if name_key(typed) and holds(name, typed)]
    )
    if len(fitting) > 1:
        raise InputError(f"{shown(typed)} could be {' or '.join(map(repr, fitting))}. Say which.")
    if not fitting:
        hint = suggest(typed, names) if names else "There is none."
        raise InputError(f"no {kind} is named {shown(typed)}. {hint}")
    return fitting[0]


def by_name(table: Mapping[str, T], meaning: Callable[[str], str]) -> dict[str, T]:
    """A table whose keys are what its own keys mean. No two may mean the same unit."""
    found: dict[str, T] = {}
    for typed, value in table.items():
        if (name := meaning(typed)) in found:
            raise InputError(f"{name} is named twice. Give it once.")
        found[name] = value
    return found


def check_once(played: Sequence[str]) -> None:
    """Refuse a phase in which a stratagem is played twice."""
    for place, card in enumerate(played):
        if card in played[:place]:
            raise InputError(f"{card} has been played already, and a phase allows it once.")


def _stands(unit: Unit) -> bool:
    return any(group.models_left for group in unit.groups)


def _priced(target: Quarry, worth: float | None) -> Quarry:
    """A target whose points are its worth, shared among its models as its points were."""
    unit, points = target.unit, unit_points(target.unit)
    if worth is None:
        if points is None:
            raise InputError(f"{target.name} has no points. Give it `points` or a `worth`.")
        return target
    groups = [
        group.replace(
            points=round(group.points * worth / points, 9) if points and group.points else None
        )
        if group.points
        else group
        for group in unit.groups
    ]
    return target._replace(unit=unit.replace(points=worth, groups=groups))
