"""The questions that a page can ask. The server and the browser's worker both answer from here.

A function that could open a file is given `folder=None`, and none that takes a path or SQL is
listed.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsmith import files
from oddsmith.errors import InputError, shown
from oddsmith.names import suggest
from oddsmith.web import examples

if TYPE_CHECKING:  # the exported site fetches the datasheets' code only for a page that uses it
    from oddsmith.datasheets.catalogue import Catalogue


class Route(NamedTuple):
    """A function, as `module:name` under `oddsmith`, and a request that it answers."""

    home: str
    example: Any
    takes: tuple[str, ...] = ()
    """Which of `folder`, `catalogue` and `exact` it is given."""

    @property
    def function(self) -> Callable[..., Any]:
        """Imported when first asked for."""
        function: Callable[..., Any] = resolve_name(f"oddsmith.{self.home}")
        return function


_SCENARIO, _GAME, _DATA = ("folder", "exact"), ("exact",), ("catalogue",)
ROUTES = {
    "attack": Route("api:attack", examples.SCENARIO, _SCENARIO),
    "orders": Route("api:orders", examples.SCENARIO, _SCENARIO),
    "plan": Route("api:plan", examples.SCENARIO, _SCENARIO),
    "what-if": Route("api:what_if", examples.SCENARIO, _SCENARIO),
    "combine": Route("api:combine", [examples.SCENARIO] * 2, _SCENARIO),
    "exchange": Route("api:exchange", examples.MELEE, _SCENARIO),
    "needed": Route("web.questions:needed", examples.asking(chance="85%"), _SCENARIO),
    "versus": Route("web.questions:versus", examples.asking(ruleset="10e"), _SCENARIO),
    "explain": Route("web.questions:explain", examples.asking(dice="1,1,3,4,6"), ("folder",)),
    "simulate": Route("web.questions:simulate", examples.asking(trials=1000), ("folder",)),
    "matchup": Route("api:matchup", {"attacker": "10 Boyz", "target": "Captain"}, _DATA),
    "options": Route("api:options", examples.SPENDING, (*_DATA, "exact")),
    "datasheet": Route("api:datasheet", {"name": "10 Boyz + Warboss"}, _DATA),
    "datasheets": Route("api:datasheets", {"name": "boyz"}, _DATA),
    "army": Route("api:army", examples.ARMY, _DATA),
    "matrix": Route("api:matrix", examples.ARMIES, (*_DATA, "exact")),
    "matrix-scenario": Route("api:matrix_scenario", examples.CELL, _DATA),
    "turn": Route("api:turn", examples.ARMIES, (*_DATA, "folder")),
    "best": Route("api:best", {"for": "Boyz", "against": "Horde", "top": 3}, (*_DATA, "exact")),
    "game": Route("api:game", examples.GAME, _DATA),
    "record": Route("api:record", examples.GAME | {"new_turn": True}, _DATA),
    "risk": Route("api:risk", examples.BATTLE, _GAME),
    "risk-flow": Route("api:risk_flow", examples.BATTLE, _GAME),
    "risk-needed": Route("api:risk_needed", {"defenders": [10], "chance": "80%"}, _GAME),
    "risk-rounds": Route("api:risk_rounds", {"capital": True}, _GAME),
    "risk-table": Route("api:risk_table", examples.BATTLE, _GAME),
    "underworlds": Route("api:underworlds", {"attack": "3 swords", "defence": "1 shield"}, _GAME),
    "underworlds-table": Route("api:underworlds_table", {"edition": 2}, _GAME),
    "roll": Route("api:roll", {"expression": "4d6kh3"}, _GAME),
    "pool": Route("api:pool", {"dice": [{"count": 3, "faces": "hit, hit, miss"}]}, _GAME),
    "page/choices": Route("web.questions:choices", {}, _DATA),
    "page/fight": Route("web.questions:headline", examples.SCENARIO, ("exact",)),
    "page/needed": Route("web.advice:needed", examples.FIGHT, _DATA),
    "page/options": Route("web.advice:options", examples.FIGHT, _DATA),
    "page/loadouts": Route("web.advice:loadouts", examples.FIGHT, _DATA),
    "page/open": Route("web.questions:opened", examples.FILE),
    "page/file": Route("web.questions:scenario_file", examples.SCENARIO),
    "page/convergence": Route("web.battles:convergence", examples.BATTLE | {"seed": 1}),
    "page/unit": Route("web.units:unit", {"pick": {"key": "Boyz", "models": 20}}, _DATA),
    "page/cards": Route("web.table:cards", examples.GAME, _DATA),
    "page/map": Route("web.table:heat_map", examples.GAME, _DATA),
    "page/cell": Route("web.table:cell", examples.GAME | {"cell": examples.CELL["cell"]}, _DATA),
    "page/result": Route("web.table:result", examples.GAME | {"fired": ["Boyz"]}, _DATA),
    "page/edit": Route("web.renumbering:edited", examples.EDIT, _DATA),
    "page/game": Route("web.table:opened", examples.GAME_FILE, _DATA),
    "page/leaders": Route("web.units:leaders", {"key": "Boyz"}, _DATA),
}


class Reply(NamedTuple):
    """An HTTP status, and JSON text."""

    status: int
    text: str


def refusal(status: int, problem: str, field: str = "") -> Reply:
    """The reply to a request that gets no answer."""
    error = str(InputError(problem, field=field))
    return Reply(status, json.dumps({"error": error, "problem": problem, "field": field}))


def _with_fight(request: Any, catalogue: Catalogue) -> Any:
    """The page gives two `sides` wherever a scenario may stand."""
    if isinstance(request, dict) and "sides" in request:
        from oddsmith.web.fights import scenario

        return scenario(request, catalogue)
    if isinstance(request, dict) and "scenario" in request:
        return request | {"scenario": _with_fight(request["scenario"], catalogue)}
    return request


def answer(name: str, body: str | bytes, catalogue: Catalogue, exact: bool = False) -> Reply:
    if name not in ROUTES:
        return refusal(404, f"there is no question {shown(name)}. {suggest(name, ROUTES)}")
    try:
        request = files.parse(
            body if isinstance(body, str) else body.decode(errors="replace"), "json"
        )
    except InputError as error:
        return refusal(400, str(error))
    route, options = ROUTES[name], {"folder": None, "catalogue": catalogue, "exact": exact}
    try:
        asked = _with_fight(request, catalogue)
        result = route.function(asked, **{key: options[key] for key in route.takes})
    except InputError as error:
        return refusal(422, error.problem, error.field)
    except (RecursionError, MemoryError):
        return refusal(422, "the request is too large, or nested too deeply, to answer.")
    return Reply(200, json.dumps(result, separators=(",", ":")))
