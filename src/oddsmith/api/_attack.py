"""The outcome of a Warhammer 40,000 attack."""

from pathlib import Path

from oddsmith import warhammer
from oddsmith.api import requests
from oddsmith.api.answers import attacks as answers
from oddsmith.warhammer import Scenario
from oddsmith.warhammer.results import as_data
from oddsmith.warhammer.rules.scenario import read_scenario

Data = requests.Scenario | Scenario


def attack(
    scenario: Data, *, exact: bool = False, full: bool = False, folder: Path | None = Path()
) -> answers.Attack:
    """What `oddsmith attack --json` prints. With `folder=None`, the scenario can name no file."""
    return as_data(warhammer.attack(read_scenario(scenario, folder), exact=exact, full=full))


def versus(
    scenario: Data,
    ruleset: object,
    *,
    exact: bool = False,
    full: bool = False,
    folder: Path | None = Path(),
) -> answers.Versus:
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
    return as_data(first) | as_data({"versus": second, "difference": difference})
