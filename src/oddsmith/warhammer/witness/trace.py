"""The record of one attack, die by die."""

from typing import Any, NamedTuple

from oddsmith.warhammer.results import as_data


class Rolled(NamedTuple):
    """One die of a stage other than the save."""

    stage: str
    die: int
    rerolled_from: int | None
    result: str
    """`stopped`, `passed` or `critical`: what became of the attack."""


class Damage(NamedTuple):
    """What reached one model."""

    group: str
    rolled: int | None
    """The total of a random Damage, before modifiers."""
    damage: int
    feel_no_pain: tuple[int, ...]
    """The dice, one for each point of damage."""
    wounds_lost: int
    slain: bool


class Left(NamedTuple):
    """What remains of one group."""

    group: str
    models: int
    wounds: int


class Step(NamedTuple):
    """One wound, from its save to the models left."""

    batch: int
    """Counted from 1."""
    kind: str
    """`save`, `critical save`, `unsaveable`, `devastating` or `mortal`."""
    die: int | None
    rerolled_from: int | None
    group: str | None
    """None once the unit is destroyed."""
    needs: int | None
    """The natural roll that saves; None if there is none."""
    result: str
    """`saved`, `failed`, `no save` or `discarded`."""
    negated: bool
    """Its damage was set to 0, as the first failed save."""
    rolls: tuple[Rolled, ...]
    """The dice of any stages after the save."""
    damage: tuple[Damage, ...]
    left: tuple[Left, ...]


class BatchTrace(NamedTuple):
    """One batch. Its wounds that were held back count in `unsaved`, but are not in `steps`."""

    name: str
    profile: str
    strength: int | None
    """The roll, if Strength is random."""
    rolls: tuple[Rolled, ...]
    orders: tuple[tuple[str, ...], ...]
    """The order declared for each pool of saves."""
    steps: tuple[Step, ...]
    attacks: int
    hits: int
    wounds: int
    unsaved: int


class Trace(NamedTuple):
    """One attack as the dice fell."""

    ruleset: str
    order: str | tuple[str, ...]
    seed: int
    trial: int
    dice: tuple[int, ...] | None
    """The save dice that were typed, if any were."""
    batches: tuple[BatchTrace, ...]
    held: tuple[Step, ...]
    """Wounds that landed after every batch."""
    failures: int
    """Save dice that failed."""
    unsaved: int
    wounds_lost: int
    models_slain: int
    left: tuple[Left, ...]
    ignored: tuple[str, ...]
    notes: tuple[str, ...]

    def to_data(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(as_data(self))
