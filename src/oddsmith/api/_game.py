"""A saved game. Its lists are given inline: no path is ever opened."""

from typing import cast

from oddsmith.api import requests
from oddsmith.api._datasheets import reading
from oddsmith.api.answers import games as answers
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.fielding import scorecard
from oddsmith.fielding.game import Game
from oddsmith.values import Value, given


class _Show(Value):
    game: Game


def game(request: requests.InGame, catalogue: Catalogue | None = None) -> answers.Game:
    """The `army` and the `enemy` of a `game`, with each unit as it stands."""
    asked = _Show.read(given(request))
    with reading(catalogue) as found:
        return cast(answers.Game, scorecard.standing(asked.game, found))


def record(request: requests.Change, catalogue: Catalogue | None = None) -> requests.Game:
    """The `game` with the fields in `set` changed, for a `unit`, or else for a `side`.

    None removes a field, and `clear` the whole entry. With a `target`, the fields are those of
    the unit's attacks on it. `new_turn` forgets what held for one turn only.
    """
    asked = scorecard.Change.read(given(request))
    with reading(catalogue) as found:
        return cast(requests.Game, scorecard.recorded(asked, found).to_data())
