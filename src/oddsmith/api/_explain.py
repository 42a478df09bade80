"""A Warhammer 40,000 attack, die by die."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from oddsmith.api._attack import read_scenario
from oddsmith.warhammer import Scenario
from oddsmith.warhammer.witness import explanation


def explain(
    scenario: Mapping[str, Any] | Scenario,
    *,
    dice: str | Sequence[int] | None = None,
    seed: int = 0,
    trial: int = 0,
    batch: int | None = None,
    folder: Path | None = Path(),
) -> dict[str, Any]:
    """What `oddsmith explain --json` prints: one batch's typed save dice, or a seeded attack."""
    return explanation.explain(
        read_scenario(scenario, folder), dice, seed=seed, trial=trial, batch=batch
    ).to_data()
