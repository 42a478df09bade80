"""What a player should check of a situation. Abilities can allow each, so none is refused."""

from collections.abc import Iterator, Sequence

from oddsmith.warhammer.rules.profiles import Weapon
from oddsmith.warhammer.rules.scenario import Situation


def of_attacker(how: Situation, weapons: Sequence[Weapon]) -> Iterator[str]:
    """Sentences to follow the name of a unit that attacks with these weapons."""
    guns = [weapon for weapon in weapons if not weapon.melee]
    if how.advanced and how.stationary:
        yield "is said both to have stayed still and to have advanced, and both were applied."
    if how.advanced and not all(has_keyword(gun, "assault") for gun in guns):
        yield "advanced, yet fires weapons without Assault. Check that a rule lets it."
    if how.engaged and guns:
        yield "is engaged, and is taken to be fighting any unit that it shoots."
    if how.half_range and any(0 < (gun.range or 0) / 2 < (how.distance or 0) for gun in guns):
        yield "is said to be within half range, so it is, though the distance given is more."


def has_keyword(weapon: Weapon, keyword: str) -> bool:
    """Whether a keyword, in lower case and with no hyphen, is printed on a weapon."""
    return any(str(each).lower().replace("-", " ") == keyword for each in weapon.keywords)
