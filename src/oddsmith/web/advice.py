"""Advice on the 40k page's `fight` that needs its datasheets, and not just its numbers."""

from functools import partial
from typing import Any

from oddsmith import api
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.errors import InputError
from oddsmith.fielding import spending
from oddsmith.fielding.equip import equip
from oddsmith.fielding.fielded import muster
from oddsmith.fielding.switches import Switches
from oddsmith.values import Value
from oddsmith.warhammer.results import as_data
from oddsmith.warhammer.rules.ruleset_files import ruleset_data
from oddsmith.warhammer.rules.scenario import Scenario
from oddsmith.web.fights import Fight
from oddsmith.web.picks import Mustered

_MOST_LOADOUTS = 5


class _Request(Value):
    fight: Any


class _Needed(_Request):
    chance: Any = "85%"


def needed(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """The answer to `needed`, in which a datasheet grows by its plainest models, dead or not."""
    asked = _Needed.read(request)
    fight = Fight(asked.fight, catalogue)
    scenario = fight.scenario()
    if (pick := fight.sides["attacker"].pick) and (found := fight.mustered("attacker")):
        grown = muster(catalogue, found.selection, pick.switches, reinforced=True)
        scenario = fight.scenario(attacker=found._replace(unit=grown))
        scenario = scenario.replace(
            attacker=scenario.attacker.replace(most_models=grown.most_models),
            situation=found.unit.weakened(scenario.situation),
        )
    return dict(api.needed(scenario, asked.chance, folder=None))


def options(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """The answer to `options`, with the player's edits under each one."""
    fight = Fight(_Request.read(request).fight, catalogue)
    choices = spending.Choices(fight.scenario(), [], dict.fromkeys(("attacker", "defender")))

    def switched(role: str, found: Mustered, own: Switches, more: Switches) -> Scenario:
        unit = muster(catalogue, found.selection, Switches.combined(own, more))
        return fight.scenario(**{role: found._replace(unit=unit)})

    for role, side in {"attacker": "attack", "target": "defence"}.items():
        if (pick := fight.sides[role].pick) and (found := fight.mustered(role)):
            with_more = partial(switched, role, found, pick.switches)
            choices = spending.offering(choices, found.unit, side, fight.melee, with_more)
    return dict(as_data(spending.rank(choices, exact=False)))


def loadouts(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """The answer to `best` for the attacker's datasheets, unhurt and unedited, and this target."""
    fight = Fight(_Request.read(request).fight, catalogue)
    pick, found = fight.sides["attacker"].pick, fight.mustered("attacker")
    if not (pick and found):
        raise InputError("only a datasheet has loadouts. Search for the attacker's.")
    scenario, members = fight.scenario(), (found.selection, *found.selection.leaders)
    listed = [name for each in members for name in (*each.detachments, *each.enhancements)]
    named = Switches.combined(Switches(tuple(listed)), pick.switches)
    on, off = (list(filter(found.unit.knows, names)) for names in named)
    asked: Any = {
        "for": " + ".join(f"{len(equip(each).figures)} {each.datasheet.key}" for each in members),
        "against": scenario.target.to_data(),
        "phase": "melee" if fight.melee else "shooting",
        "top": _MOST_LOADOUTS,
        "with": on,
        "without": off,
        "situation": scenario.situation.to_data(),
        "ruleset": ruleset_data(scenario.ruleset),
    }
    return dict(api.best(asked, catalogue))
