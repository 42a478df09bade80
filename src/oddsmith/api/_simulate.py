"""A Warhammer 40,000 attack, rolled many times."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from oddsmith.api._attack import read_scenario
from oddsmith.warhammer import Scenario
from oddsmith.warhammer.witness import simulation


def simulate(
    scenario: Mapping[str, Any] | Scenario,
    *,
    trials: int = simulation.TRIALS,
    seed: int = 0,
    compare: str | Sequence[object] = (),
    progress: Callable[[int, int], None] | None = None,
    folder: Path | None = Path(),
) -> dict[str, Any]:
    """What `oddsmith simulate --json` prints: the measures of `attack`, with standard errors.

    `compare` lists other orders to play on the same dice, or is "all".
    """
    return simulation.simulate(
        read_scenario(scenario, folder), trials, seed=seed, compare=compare, progress=progress
    ).to_data()
