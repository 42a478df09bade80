"""The guns of drones, which neither Game Datacards nor `wh40kdc` gives. These are BSData's."""

from oddsmith.datasheets.records import Wargear
from oddsmith.names import loose
from oddsmith.warhammer.rules.profiles import Weapon

_FIELDS = ("name", "range", "attacks", "skill", "strength", "ap", "damage", "keywords")
_GUNS = {
    loose("Gun Drone"): ("Twin pulse carbine", 20, 2, 5, 5, 0, 1, "Assault, Twin-linked"),
    loose("Missile Drone"): ("Missile pod", 30, 2, 5, 7, -1, 2, ""),
    loose("MV15 Gun Drone"): ("Twin pulse blaster", 10, 2, 5, 6, -1, 1, "Assault, Twin-linked"),
    loose("Recon Drone"): ("Drone burst cannon", 18, 4, 5, 5, 0, 1, ""),
}


def armed(item: Wargear) -> Wargear:
    """The item with its gun, if it is a drone that lacks one."""
    if item.profiles or not (gun := _GUNS.get(loose(item.name))):
        return item
    return item.replace(profiles=[Weapon.read(dict(zip(_FIELDS, gun, strict=True)))])
