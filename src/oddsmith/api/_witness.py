"""A Warhammer 40,000 attack, die by die or rolled many times."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

from oddsmith.api import requests
from oddsmith.api.answers import attacks as answers
from oddsmith.warhammer import Scenario
from oddsmith.warhammer.rules.scenario import read_scenario
from oddsmith.warhammer.witness import explanation, simulation


def explain(
    scenario: requests.Scenario | Scenario,
    *,
    dice: str | Sequence[int] | None = None,
    seed: int = 0,
    trial: int = 0,
    batch: int | None = None,
    folder: Path | None = Path(),
) -> answers.Trace:
    """What `oddsmith explain --json` prints: one batch's typed save dice, or a seeded attack."""
    return cast(
        answers.Trace,
        explanation.explain(
            read_scenario(scenario, folder), dice, seed=seed, trial=trial, batch=batch
        ).to_data(),
    )


def simulate(
    scenario: requests.Scenario | Scenario,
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
    return cast(
        answers.Simulation,
        simulation.simulate(
            read_scenario(scenario, folder), trials, seed=seed, compare=compare, progress=progress
        ).to_data(),
    )
