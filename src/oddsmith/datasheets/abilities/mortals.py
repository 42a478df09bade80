"""Mortal wounds that are dealt outside an attack."""

import re

from oddsmith.datasheets.abilities.phrases import Fields, pattern
from oddsmith.datasheets.abilities.scene import Limits, Scene, Who
from oddsmith.datasheets.abilities.vocabulary import Unclear

_NUMBERS = ["a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_SUFFERS = r"(?P<who>@|it) suffers (?P<wounds>\d?d[36](?:\+\d)?|\d) mortal wounds?"
_NEAR = r"(?:that is )?(?:within (?:engagement range|\d\d?\") of|engaged with) (?:@|it)"
_ROLL = (
    rf"(?:you (?:can|must) )?roll (?:(?P<dice>{'|'.join(_NUMBERS)}) |(?P<digits>\d\d?) )d6"
    rf"(?: for (?:each|every) (?P<each>@)(?: {_NEAR})?| for (?P<every>@)(?: {_NEAR})?)?[:,.]"
)
_TIER = (
    r" (?:and )?(?P<how>on an?|for each) (?:(?:result|roll) of )?(?P<low>[1-6])(?:-(?P<high>[2-6])"
    rf"|(?P<up>\+))?,? {_SUFFERS}[;.,]?"
)
_MOST = r" \(to a maximum of (\d\d?) mortal wounds\)"


def mortal_wounds(scene: Scene, text: str, at: int) -> tuple[int, Limits, Who, Fields] | None:
    """Where such a clause ends, whom it hurts, whose models roll, and its rule's fields."""
    if direct := pattern(_SUFFERS).match(text, at):
        hurt, fields = _victim(scene, direct["who"]), {"on": 1, "wounds": direct["wounds"]}
        return (direct.end(), hurt.in_range(), Who(), {"mortals": fields}) if hurt.enemy else None
    if not (roll := pattern(_ROLL).match(text, at)):
        return None
    dice = int(roll["digits"] or _NUMBERS.index(roll["dice"].lower()) or 1)
    mortals: Fields = {"dice": dice}
    each, owner, limits = "unit", Who(), Limits()
    victim: Who | None = None
    if mark := roll["each"] or roll["every"]:
        counted = scene.who(mark)
        if not scene.parties[mark].is_model:
            victim = counted._replace(within=scene.inches(roll[0]) or counted.within)
        elif counted.enemy:
            mortals["per_model"] = True
        else:
            each, owner = "model", counted
    tiers: list[tuple[int, str]] = []
    at, following = roll.end(), 0
    while tier := pattern(_TIER).match(text, at):
        hurt, low = victim or _victim(scene, tier["who"]), int(tier["low"])
        if not hurt.enemy or following not in (0, low):
            raise Unclear
        tiers.append((low, tier["wounds"]))
        following = 7 if tier["up"] else int(tier["high"] or low) + 1
        at, limits = tier.end(), hurt.in_range()
    if following != 7:
        return None
    if most := pattern(_MOST).match(text, at):
        at, mortals["most"] = most.end(), int(most[1])
    mortals |= {"on": tiers[0][0], "wounds": tiers[0][1]}
    mortals |= {"tiers": tiers[1:]} if tiers[1:] else {}
    return at, limits, owner, {"mortals": mortals, "each": each}


def _victim(scene: Scene, words: str) -> Who:
    if not re.match("<", words):
        if not scene.that:
            raise Unclear
        return scene.that
    return scene.who(words)
