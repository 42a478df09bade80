"""What a simulation comes to: the measures of an attack, each with its standard error."""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from oddsmith.dice import Distribution
from oddsmith.dice.arithmetic import Array
from oddsmith.warhammer.results import Hazard, as_data


class Estimate(NamedTuple):
    """An average over the trials, and its standard error."""

    mean: float
    se: float


class Sample(NamedTuple):
    """A count over the trials. `pmf` is the share of trials at each value, from 0."""

    mean: float
    se: float
    sd: float
    pmf: tuple[float, ...]

    @property
    def distribution(self) -> Distribution:
        """The shares, for `at_least`, `quantile` and charts."""
        return Distribution.from_array(np.array(self.pmf))


class Histogram:
    """Counts seen so far, in memory that does not grow with the trials."""

    def __init__(self) -> None:
        self._seen = np.zeros(0, np.int64)

    def add(self, counts: Array) -> None:
        """Take in one count from each of some trials."""
        seen = np.bincount(counts, minlength=len(self._seen))
        seen[: len(self._seen)] += self._seen
        self._seen = seen

    def sample(self) -> Sample:
        trials, counts = int(self._seen.sum()), np.arange(len(self._seen))
        mean = int(self._seen @ counts) / trials
        sd = sqrt(self._seen @ (counts - mean) ** 2 / (trials - 1))
        return Sample(mean, sd / sqrt(trials), sd, tuple((self._seen / trials).tolist()))


class Sums:
    """Enough of some numbers, which may be fractions or negative, to give their `Estimate`."""

    def __init__(self) -> None:
        self._trials, self._sum, self._squares = 0, 0.0, 0.0

    def add(self, numbers: Array) -> None:
        """Take in one number from each of some trials."""
        numbers = numbers.astype(float)
        self._trials += len(numbers)
        self._sum += float(numbers.sum())
        self._squares += float((numbers * numbers).sum())

    def estimate(self) -> Estimate:
        mean = self._sum / self._trials
        variance = max(self._squares / self._trials - mean**2, 0)
        return Estimate(mean, sqrt(variance / (self._trials - 1)))


class GroupSample(NamedTuple):
    """One group's part of the losses. `models` is how many it had left before the attack."""

    name: str
    models: int
    models_slain: Sample
    wounds_lost: Sample
    p_wipe: float
    p_wipe_se: float


class BatchSample(NamedTuple):
    """One batch's four stages."""

    name: str
    profile: str
    tactics: tuple[str, ...]
    attacks: Sample
    hits: Sample
    wounds: Sample
    unsaved: Sample


class PointsSample(NamedTuple):
    """Points destroyed on average, counting slain models only."""

    destroyed: float
    destroyed_se: float
    spent: float | None
    per_100: float | None


class Rival(NamedTuple):
    """Another order on the same dice. A change is its result less the scenario's, by trial."""

    order: str | tuple[str, ...]
    models_slain: Sample
    wounds_lost: Sample
    p_wipe: float
    p_wipe_se: float
    change: dict[str, Estimate]
    """For `models_slain`, `wounds_lost` and `p_wipe`."""


class Simulation(NamedTuple):
    """The measures of `Result`, from rolled dice."""

    trials: int
    seed: int
    ruleset: str
    goal: str
    order: str | tuple[str, ...]
    attacks: Sample
    hits: Sample
    wounds: Sample
    unsaved: Sample
    wounds_lost: Sample
    models_slain: Sample
    p_wipe: float
    p_wipe_se: float
    groups: tuple[GroupSample, ...]
    batches: tuple[BatchSample, ...]
    hazardous: Hazard[Sample] | None
    points: PointsSample | None
    compared: tuple[Rival, ...]
    applied: tuple[str, ...]
    available: tuple[str, ...]
    ignored: tuple[str, ...]
    notes: tuple[str, ...]
    unchecked: tuple[str, ...] = ()

    def to_data(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(as_data(self))
