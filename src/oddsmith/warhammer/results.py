"""What an attack comes to, and how JSON holds it."""

from typing import Any, Generic, NamedTuple, TypeVar

from oddsmith.dice import Distribution
from oddsmith.dice.arithmetic import Number, plain

_PLAIN = frozenset({str, int, float, bool, type(None)})
Count = TypeVar("Count")


class Mean(NamedTuple):
    """A total whose whole distribution was not asked for."""

    mean: Number


class GroupLosses(NamedTuple):
    """One group's part of the losses. `models` is how many it had left before the attack."""

    name: str
    models: int
    models_slain: Distribution
    wounds_lost: Distribution
    p_wipe: Number


class Save(NamedTuple):
    """One group against one batch."""

    group: str
    needs: int | None
    per_attack: Number
    """Unsaved wounds for each attack, on average, while this group is the one that saves."""


class BatchResult(NamedTuple):
    """One batch. The rolls needed are natural ones, against the target as it first stands."""

    name: str
    profile: str
    hit: int | None
    """None if no hit roll is made, and 7 if none succeeds."""
    wound: tuple[int, ...]
    """More than one if Strength is random."""
    saves: tuple[Save, ...]
    tactics: tuple[str, ...]
    attacks: Distribution
    hits: Distribution
    wounds: Distribution
    unsaved: Distribution


class Hazard(NamedTuple, Generic[Count]):
    """What Hazardous weapons cost the attacker. Losses need the attacker's groups."""

    tests: int
    mortal_wounds: Count
    wounds_lost: Count | None = None
    models_slain: Count | None = None


class Points(NamedTuple):
    """Points destroyed on average, counting slain models only."""

    destroyed: Number
    spent: Number | None = None
    per_100: Number | None = None


class Result(NamedTuple):
    """The exact outcome of an attack."""

    ruleset: str
    goal: str
    order: str | tuple[str, ...]
    """The order declared, or the policy's name if it can change from batch to batch."""
    attacks: Distribution | Mean
    hits: Distribution | Mean
    wounds: Distribution | Mean
    unsaved: Distribution | Mean
    wounds_lost: Distribution
    models_slain: Distribution
    p_wipe: Number
    groups: tuple[GroupLosses, ...]
    batches: tuple[BatchResult, ...]
    hazardous: Hazard[Distribution] | None
    points: Points | None
    applied: tuple[str, ...]
    available: tuple[str, ...]
    ignored: tuple[str, ...]
    notes: tuple[str, ...]
    unchecked: tuple[str, ...] = ()
    """Rules that were applied without having been checked against printed text."""

    def to_data(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(as_data(self))

    def _repr_html_(self) -> str:
        lead = f"<p>Wipe: {float(self.p_wipe):.1%}. Models slain:</p>"
        return lead + self.models_slain._repr_html_()


def as_data(result: Any) -> Any:
    """A result as plain data. Exact numbers become text; counts stay integers."""
    kind = type(result)
    if kind is Distribution:
        return result.to_data()
    if isinstance(result, tuple | list):
        items = [item if type(item) in _PLAIN else as_data(item) for item in result]
        return items if kind in (tuple, list) else dict(zip(kind._fields, items, strict=True))
    if kind in _PLAIN:
        return result
    if kind is dict:
        return {key: as_data(item) for key, item in result.items()}
    return plain(result)
