"""The outcome of a Warhammer 40,000 attack."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oddsmith import warhammer
from oddsmith.errors import InputError
from oddsmith.values import within
from oddsmith.warhammer import Scenario, load_ruleset


def read_scenario(data: Mapping[str, Any] | Scenario, folder: Path | None = Path()) -> Scenario:
    """A scenario from plain data. A ruleset's path starts at `folder`; None forbids paths."""
    if isinstance(data, Mapping) and "ruleset" in data:
        try:
            data = {**data, "ruleset": load_ruleset(data["ruleset"], folder=folder)}
        except InputError as error:
            raise within("ruleset", error) from None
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
