"""The outcome of a Warhammer 40,000 attack."""

from pathlib import Path
from typing import cast

from oddsmith import values, warhammer
from oddsmith.api import requests
from oddsmith.api.answers import attacks as answers
from oddsmith.warhammer import Scenario
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.results import as_data
from oddsmith.warhammer.rules.scenario import read_scenario


def attack(
    scenario: requests.Scenario | Scenario,
    *,
    exact: bool = False,
    full: bool = False,
    folder: Path | None = Path(),
) -> answers.Attack:
    """What `oddsmith attack --json` prints. With `folder=None`, the scenario can name no file."""
    return cast(
        answers.Attack,
        warhammer.attack(read_scenario(scenario, folder), exact=exact, full=full).to_data(),
    )


@budget.question()
def versus(
    scenario: requests.Scenario | Scenario,
    ruleset: object,
    *,
    exact: bool = False,
    full: bool = False,
    folder: Path | None = Path(),
) -> answers.Versus:
    """One attack under its own rules and under others, and the second's losses less the first's."""
    first, second = (
        warhammer.attack(read_scenario(each, folder), exact=exact, full=full)
        for each in (scenario, values.by_field(dict(scenario), {"ruleset"}) | {"ruleset": ruleset})
    )
    difference = {
        "models_slain": second.models_slain.mean - first.models_slain.mean,
        "wounds_lost": second.wounds_lost.mean - first.wounds_lost.mean,
        "p_wipe": second.p_wipe - first.p_wipe,
    }
    return cast(
        answers.Versus,
        first.to_data() | {"versus": second.to_data(), "difference": as_data(difference)},
    )
