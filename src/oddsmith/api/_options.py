"""What two units' own stratagems, enhancements and auras would do."""

from oddsmith.api import requests
from oddsmith.api._datasheets import reading
from oddsmith.api.answers import attacks as answers
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.fielding import spending
from oddsmith.values import given
from oddsmith.warhammer.results import as_data


def options(
    request: requests.Options, catalogue: Catalogue | None = None, *, exact: bool = False
) -> answers.Options:
    """`what_if` for two units by name, with the options that are `usable` by each player.

    The request is that of `matchup`, with `ruleset`, `order`, `goal`, `weapon_order`, more
    `effects` for the attacker, and the command points `cp` and `target_cp`, which a `game`
    otherwise gives. No path is ever opened.
    """
    asked = spending.Question.read(given(request))
    with reading(catalogue) as found:
        choices = spending.gather(asked, found)
    return as_data(spending.rank(choices, exact))
