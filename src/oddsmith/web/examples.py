"""Requests for the OpenAPI description."""

import json
from base64 import b64encode
from typing import Any

_GUN = {"count": 10, "attacks": 2, "skill": "3+", "strength": 8, "ap": -3, "damage": 2}
_GROUPS = [
    {"name": "shields", "count": 3, "wounds": 3, "save": 4, "invuln": 4},
    {"name": "armour", "count": 4, "wounds": 3, "save": 3},
]
_BLADE = {"count": 3, "attacks": 4, "skill": 3, "strength": 5, "melee": True}

SCENARIO: dict[str, Any] = {"weapons": [_GUN], "target": {"toughness": 5, "groups": _GROUPS}}
MELEE = SCENARIO | {
    "weapons": [_BLADE],
    "attacker": {"toughness": 4, "groups": [{"count": 3, "wounds": 2, "save": 3}]},
    "strike_back": [_BLADE | {"bearer": "shields"}],
}
FILE = {"name": "scenario.json", "base64": b64encode(json.dumps(SCENARIO).encode()).decode()}
_SIDES = [{"pick": {"key": "Terminator Squad"}}, {"pick": {"key": "Boyz", "size": 20}}]
FIGHT = {"fight": {"sides": _SIDES, "ruleset": "11e"}}
ARMY = {"text": "Raiders (90 points)\nOrks\n\nBATTLELINE\n\nBoyz (90 points)\n"}
ARMIES: dict[str, Any] = {"army": ARMY, "enemy": ARMY}
CELL = ARMIES | {"cell": {"melee": True, "row": 0, "column": 0}}
GAME: dict[str, Any] = {"game": {"army": {"list": ARMY}, "enemy": {"list": ARMY}}}
EDIT = GAME | {"side": "army", "list": ARMY}
GAME_FILE = {"name": "game.json", "base64": b64encode(json.dumps(GAME["game"]).encode()).decode()}
SPENDING = {"attacker": "10 Boyz", "target": "Captain", "melee": True, "cp": 1}
BATTLE: dict[str, Any] = {"armies": 11, "defenders": [10]}


def asking(**more: object) -> dict[str, Any]:
    """A request that holds the scenario and something to ask of it."""
    return {"scenario": SCENARIO, **more}
