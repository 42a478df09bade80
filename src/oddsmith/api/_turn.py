"""A whole shooting or fight phase."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from oddsmith.api import requests
from oddsmith.api.answers import turns as answers
from oddsmith.values import by_field, given
from oddsmith.warhammer.decisions.turn.plain import read_phase
from oddsmith.warhammer.decisions.turn.planner import plan_turn
from oddsmith.warhammer.results import as_data

if TYPE_CHECKING:
    from oddsmith.datasheets.catalogue import Catalogue


def turn(
    request: requests.Turn,
    catalogue: "Catalogue | None" = None,
    *,
    folder: Path | None = Path(),
    progress: Callable[[int, int], None] | None = None,
) -> answers.Turn:
    """Who attacks what, in which order: the `next` step, the whole `plan`, and a `bound`.

    Give `attackers` and `targets` as in a phase's file; or two lists, `army` and `enemy`, as in
    `matrix`; or a `game`, and the `side` that attacks. `goal`, `cp`, `worth`, `kill`, `fix`,
    `forbid` and `hazardous` say what the plan is for. `fired`, `played` and `lost` record results.
    For lists or a game, the answer's `game` has those results in it, to send with the next ones.
    """
    data = given(request)
    if not isinstance(data, Mapping) or {"army", "enemy", "game"}.isdisjoint(by_field(data)):
        return as_data(plan_turn(read_phase(data, folder), progress))
    from oddsmith.api._datasheets import reading
    from oddsmith.fielding.phases import Clash, field_phase

    asked = Clash.read(data)
    with reading(catalogue) as found:
        phase, game = field_phase(asked, found)
    return as_data(plan_turn(phase, progress)) | {"game": game.to_data()}
