"""The outcome of a Warhammer 40,000 attack."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oddsmith import warhammer
from oddsmith.errors import in_field
from oddsmith.warhammer import Scenario, load_ruleset
from oddsmith.warhammer.results import as_data


def read_scenario(data: Mapping[str, Any] | Scenario, folder: Path | None = Path()) -> Scenario:
    """A scenario from plain data. A ruleset's path starts at `folder`; None forbids paths."""
    if isinstance(data, Mapping) and "ruleset" in data:
        with in_field("ruleset"):
            data = {**data, "ruleset": load_ruleset(data["ruleset"], folder=folder)}
    return Scenario.read(data)


def attack(
    scenario: Mapping[str, Any] | Scenario,
    *,
    exact: bool = False,
    full: bool = False,
    folder: Path | None = Path(),
) -> dict[str, Any]:
    """What `oddsmith attack --json` prints. With `folder=None`, the scenario can name no file."""
    return warhammer.attack(read_scenario(scenario, folder), exact=exact, full=full).to_data()


def versus(
    scenario: Mapping[str, Any] | Scenario,
    ruleset: object,
    *,
    exact: bool = False,
    full: bool = False,
    folder: Path | None = Path(),
) -> dict[str, Any]:
    """One attack under its own rules and under others, and the second's losses less the first's."""
    first, second = (
        warhammer.attack(read_scenario(each, folder), exact=exact, full=full)
        for each in (scenario, dict(scenario) | {"ruleset": ruleset})
    )
    difference = {
        "models_slain": second.models_slain.mean - first.models_slain.mean,
        "wounds_lost": second.wounds_lost.mean - first.wounds_lost.mean,
        "p_wipe": second.p_wipe - first.p_wipe,
    }
    return first.to_data() | {"versus": second.to_data(), "difference": as_data(difference)}
