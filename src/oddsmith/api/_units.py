"""Units from datasheets and army lists, against each other."""

from typing import cast

from oddsmith.api import requests
from oddsmith.api._datasheets import reading
from oddsmith.api.answers import units as answers
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.fielding import best as picks
from oddsmith.fielding import matrix as grids
from oddsmith.fielding.means import Progress
from oddsmith.lists.given import army_from
from oddsmith.values import given
from oddsmith.warhammer.results import as_data


def army(request: requests.Army, catalogue: Catalogue | None = None) -> answers.Army:
    """The units, points and unresolved lines of an army list, whose format is detected.

    Give the list as `text`, or its file's bytes as `base64`; no path is ever opened. `name` is
    what errors call it. `faction`, `edition` and `source` say where to look its units up.
    `attach` lists leaders to attach, each as "Leader + Unit".
    """
    with reading(catalogue) as found:
        return cast(answers.Army, army_from(request, found).to_data())


def matrix(
    request: requests.Matrix,
    catalogue: Catalogue | None = None,
    *,
    exact: bool = False,
    progress: Progress | None = None,
) -> answers.Matrix:
    """Every unit of `army` against every unit of `enemy` and back, shooting and in melee.

    A list is its text or a request to `api.army`; no path is ever opened. Without
    an `enemy`, the targets are those of `panel`, or the standard ones. The other keys are
    `phase`, `with`, `without`, `situation`, `ruleset`, `order`, `goal`, `edition`, `source` and
    `good`, the percentage of a unit's wounds that a good answer takes. `army_with`,
    `enemy_without` and the like switch for one side. A `game` takes the place of both lists.

    Each of the answer's `grids` has a row of `cells` for each attacker and a column for each
    target. A cell is None if the attacker has no weapon for that phase. A cell's `matchup`, with
    the two lists added as `attacker_army` and `target_army`, is a request to `api.matchup`; lay
    the answer's `settings` over that scenario. `matrix_scenario` does both, and for a panel too.
    In a game, add the `game` instead, and keep the scenario's own situation.
    """
    asked = grids.Armies.read(given(request))
    with reading(catalogue) as found:
        sides = grids.field_sides(asked, found)
    return as_data(grids.matrix(asked, sides, exact, progress))


def matrix_scenario(
    request: requests.Cell, catalogue: Catalogue | None = None
) -> requests.Scenario:
    """The scenario of one cell, ready for `attack` or for a file.

    The request is that of `matrix`, with a `cell`: its grid's `attackers` and `melee`, and its
    `row` and `column`, counted from 0.
    """
    asked = grids.Cell.read(given(request))
    with reading(catalogue) as found:
        scenario = grids.cell_scenario(asked, grids.field_sides(asked, found))
    return cast(requests.Scenario, {"ignored": [], "notes": []} | scenario.to_data())


def best(
    request: requests.Best,
    catalogue: Catalogue | None = None,
    *,
    exact: bool = False,
    progress: Progress | None = None,
) -> answers.Best:
    """The `units` and `weapons` that do most `against` a target, or the `options` `for` a unit.

    `against` is a text as in `matchup`, the name of one of the panel's targets, or a scenario's
    target. Without it, the targets are the whole `panel`, or the standard one. `faction` says
    where the attackers come from. `by` is "wounds", "slain" or "kill", and `top` is how many
    rows to give in each phase, or 0 for all. The other keys are `target_faction`, `legends`,
    `default_wargear`, which tries no option, and those that `matrix` lays over every attack.

    A row's `damage` is the share of a target that it takes, times the target's points (or 100,
    unless all have points), averaged over the targets. Its `rating` is that for each 100 points
    that the unit costs, or, for a weapon or an unpriced unit, the damage itself. It is
    `uncapped` if several models took an option for which the data gives no limit.

    `for` also gives whole `loadouts`, their `trade_offs` over a panel, and the doubts about their
    `legality`. `attacker_state` and `target_state` are as in `matchup`.
    """
    asked = picks.Contest.read(given(request))
    with reading(catalogue) as found:
        return as_data(picks.rank(asked, found, exact, progress))
