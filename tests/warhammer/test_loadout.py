"""Which weapons a model may use together."""

from itertools import product

from oddsmith.warhammer import OneOf, Weapon, load_ruleset
from oddsmith.warhammer.rules.loadout import Carried, usable


def arm(*names, keywords=(), melee=False, copies=1):
    profile = Weapon(attacks=1, skill=3, strength=4, keywords=keywords, melee=melee)
    return Carried([profile.replace(name=name) for name in names], copies)


def ways(entries):
    """Every set of weapons that the choices allow."""
    options = [
        [way for option in entry.one_of for way in ways(option)]
        if isinstance(entry, OneOf)
        else [f"{entry.count} {entry.name}"]
        for entry in entries
    ]
    return {", ".join(way) for way in product(*options)}


def allowed(*carried, melee=False, **more):
    return ways(usable(carried, load_ruleset(), melee=melee, **more))


def test_a_model_fires_its_pistols_or_all_its_other_guns():
    kit = arm("rifle"), arm("frag", "krak"), arm("pistol", keywords=["Pistol"], copies=2)
    assert allowed(*kit, models=3) == {"3 rifle, 3 frag", "3 rifle, 3 krak", "6 pistol"}


def test_close_quarters_is_a_pistol():
    assert allowed(arm("rifle"), arm("stub", keywords=["CLOSE-QUARTERS"])) == {"1 rifle", "1 stub"}


def test_a_vehicle_fires_everything():
    kit = arm("cannon", copies=2), arm("pistol", keywords=["Pistol"])
    assert allowed(*kit, keywords=["VEHICLE"]) == {"2 cannon, 1 pistol"}


def test_a_model_fights_with_one_weapon_and_every_extra_attacks_weapon():
    kit = (
        arm("strike", "sweep", melee=True),
        arm("fist", melee=True, copies=2),
        arm("hoof", melee=True, keywords=["Extra Attacks"], copies=2),
        arm("rifle"),
    )
    assert allowed(*kit, melee=True) == {"1 strike, 2 hoof", "1 sweep, 2 hoof", "1 fist, 2 hoof"}


def test_a_weapon_that_shoots_and_strikes_does_both():
    staff = Carried([*arm("bolt").profiles, *arm("blow", melee=True).profiles])
    assert (allowed(staff), allowed(staff, melee=True)) == ({"1 bolt"}, {"1 blow"})


def test_no_weapon_of_the_kind_gives_nothing():
    assert usable([arm("rifle")], load_ruleset(), melee=True) == ()
