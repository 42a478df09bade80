"""The core abilities, whose names say all that they do."""

import re
from typing import Any

from oddsmith.datasheets.abilities.book import read_rule
from oddsmith.datasheets.records import Ability

_DICE = r"\d?d[36](?:\+\d)?|\d"


def core_ability(name: str) -> Ability | None:
    """Feel No Pain, Stealth or Deadly Demise, if the name is one of them with its value.

    >>> core_ability("Feel No Pain (5+)").rules[0].effect
    Effect(fnp=5)
    """
    rule: dict[str, Any]
    if match := re.fullmatch(r"(?i)feel no pain:? *\(?([2-6])\+?\)?", name):
        rule = {"side": "defence", "fnp": int(match[1])}
    elif name.lower() == "stealth":
        rule = {"side": "defence", "stealth": True}
    elif match := re.fullmatch(rf"(?i)deadly demise:? *\(?({_DICE})\)?", name):
        rule = {"mortals": {"on": 6, "wounds": match[1]}, "condition": "as a model dies nearby"}
    else:
        return None
    return Ability(name=name, kind="core", rules=(read_rule(rule | {"scope": "model"}),))
