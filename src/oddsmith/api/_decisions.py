"""Advice on a Warhammer 40,000 attack. `folder` is as for `attack`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from oddsmith.api._attack import read_scenario
from oddsmith.errors import InputError, in_field
from oddsmith.warhammer import Scenario, decisions
from oddsmith.warhammer.results import as_data

Data = Mapping[str, Any] | Scenario
Answer = dict[str, Any]


def _answer(result: object) -> Answer:
    answer: Answer = as_data(result)
    return answer


def orders(scenario: Data, *, exact: bool = False, folder: Path | None = Path()) -> Answer:
    """The defender's legal orders, ranked, and what to declare for each number of wounds."""
    return _answer(decisions.orders(read_scenario(scenario, folder), exact=exact))


def plan(scenario: Data, *, exact: bool = False, folder: Path | None = Path()) -> Answer:
    """The attacker's best profiles, weapon order and tactics, beside the obvious play."""
    return _answer(decisions.plan(read_scenario(scenario, folder), exact=exact))


def what_if(scenario: Data, *, exact: bool = False, folder: Path | None = Path()) -> Answer:
    """Each single buff or defence, ranked by what it does to the goal."""
    return _answer(decisions.what_if(read_scenario(scenario, folder), exact=exact))


def needed(
    scenario: Data,
    chance: float | str = "85%",
    *,
    weapon: str = "",
    exact: bool = False,
    folder: Path | None = Path(),
) -> Answer:
    """How many models or attacks destroy the target with this chance."""
    return _answer(
        decisions.needed(read_scenario(scenario, folder), chance, weapon=weapon, exact=exact)
    )


def combine(
    scenarios: Sequence[Data], *, exact: bool = False, folder: Path | None = Path()
) -> Answer:
    """Several units' attacks on one target, with the losses after each."""
    if not isinstance(scenarios, list | tuple):
        raise InputError("give a list of scenarios, one for each attacking unit.")
    read = []
    for index, scenario in enumerate(scenarios):
        with in_field(f"[{index}]"):
            read.append(read_scenario(scenario, folder))
    return _answer(decisions.combine(read, exact=exact))


def exchange(
    scenario: Data, reply: Data | None = None, *, exact: bool = False, folder: Path | None = Path()
) -> Answer:
    """A melee attack, and the blows of the survivors: `reply`, or the scenario's `strike_back`."""
    back = None if reply is None else read_scenario(reply, folder)
    return _answer(decisions.exchange(read_scenario(scenario, folder), back, exact=exact))
