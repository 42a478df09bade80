"""A Warhammer 40,000 attack, die by die or rolled many times."""

from collections.abc import Callable, Sequence
from pathlib import Path

from oddsmith.api._attack import Data
from oddsmith.api.answers import attacks as answers
from oddsmith.warhammer.results import as_data
from oddsmith.warhammer.rules.scenario import read_scenario
from oddsmith.warhammer.witness import explanation, simulation


def explain(
    scenario: Data,
    *,
    dice: str | Sequence[int] | None = None,
    seed: int = 0,
    trial: int = 0,
    batch: int | None = None,
    folder: Path | None = Path(),
) -> answers.Trace:
    """What `oddsmith explain --json` prints: one batch's typed save dice, or a seeded attack."""
    read = read_scenario(scenario, folder)
    return as_data(explanation.explain(read, dice, seed=seed, trial=trial, batch=batch))


def simulate(
    scenario: Data,
    *,
    trials: int = simulation.TRIALS,
    seed: int = 0,
    compare: str | Sequence[object] = (),
    progress: Callable[[int, int], None] | None = None,
    folder: Path | None = Path(),
) -> answers.Simulation:
    """What `oddsmith simulate --json` prints: the measures of `attack`, with standard errors.

    `compare` lists other orders to play on the same dice, or is "all".
    """
    read = read_scenario(scenario, folder)
    return as_data(simulation.simulate(read, trials, seed=seed, compare=compare, progress=progress))
