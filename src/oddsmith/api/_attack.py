"""A Warhammer 40,000 attack, and advice on it. `folder` is everywhere as for `attack`."""

from collections.abc import Sequence
from pathlib import Path

from oddsmith import values, warhammer
from oddsmith.api import requests
from oddsmith.api.answers import attacks as answers
from oddsmith.errors import InputError, in_field
from oddsmith.warhammer import Scenario, decisions
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.results import as_data
from oddsmith.warhammer.rules.scenario import read_scenario

Data = requests.Scenario | Scenario


def attack(
    scenario: Data, *, exact: bool = False, full: bool = False, folder: Path | None = Path()
) -> answers.Attack:
    """What `oddsmith attack --json` prints. With `folder=None`, the scenario can name no file."""
    return as_data(warhammer.attack(read_scenario(scenario, folder), exact=exact, full=full))


@budget.question()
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
        for each in (scenario, values.by_field(dict(scenario), {"ruleset"}) | {"ruleset": ruleset})
    )
    difference = {
        "models_slain": second.models_slain.mean - first.models_slain.mean,
        "wounds_lost": second.wounds_lost.mean - first.wounds_lost.mean,
        "p_wipe": second.p_wipe - first.p_wipe,
    }
    return as_data(first) | as_data({"versus": second, "difference": difference})


def orders(scenario: Data, *, exact: bool = False, folder: Path | None = Path()) -> answers.Orders:
    """The defender's legal orders, ranked, and what to declare for each number of wounds."""
    return as_data(decisions.orders(read_scenario(scenario, folder), exact=exact))


def plan(scenario: Data, *, exact: bool = False, folder: Path | None = Path()) -> answers.Plan:
    """The attacker's best profiles, weapon order and tactics, beside the obvious play."""
    return as_data(decisions.plan(read_scenario(scenario, folder), exact=exact))


def what_if(scenario: Data, *, exact: bool = False, folder: Path | None = Path()) -> answers.WhatIf:
    """Each single buff or defence, ranked by what it does to the goal."""
    return as_data(decisions.what_if(read_scenario(scenario, folder), exact=exact))


def needed(
    scenario: Data,
    chance: float | str = "85%",
    *,
    weapon: str = "",
    exact: bool = False,
    folder: Path | None = Path(),
) -> answers.Needed:
    """How many models or attacks destroy the target with this chance."""
    read = read_scenario(scenario, folder)
    return as_data(decisions.needed(read, chance, weapon=weapon, exact=exact))


def combine(
    scenarios: Sequence[Data], *, exact: bool = False, folder: Path | None = Path()
) -> answers.Combined:
    """Several units' attacks on one target, with the losses after each."""
    if not isinstance(scenarios, list | tuple):
        raise InputError("give a list of scenarios, one for each attacking unit.")
    read = []
    for index, scenario in enumerate(scenarios):
        with in_field(f"[{index}]"):
            read.append(read_scenario(scenario, folder))
    return as_data(decisions.combine(read, exact=exact))


def exchange(
    scenario: Data, reply: Data | None = None, *, exact: bool = False, folder: Path | None = Path()
) -> answers.Exchange:
    """A melee attack, and the blows of the survivors: `reply`, or the scenario's `strike_back`."""
    back = None if reply is None else read_scenario(reply, folder)
    return as_data(decisions.exchange(read_scenario(scenario, folder), back, exact=exact))
