"""Which of its weapons a model may use together."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from oddsmith.warhammer.rules.conditions import keyword_key
from oddsmith.warhammer.rules.profiles import OneOf, Weapon
from oddsmith.warhammer.rules.ruleset import Ruleset

Entries = tuple[Weapon | OneOf, ...]


class Carried(NamedTuple):
    """A weapon's profiles, and how many of the weapon one model has."""

    profiles: Sequence[Weapon]
    copies: int = 1


def usable(
    carried: Iterable[Carried],
    ruleset: Ruleset,
    *,
    melee: bool,
    models: int = 1,
    keywords: Iterable[str] = (),
) -> Entries:
    """What some identical models attack with, as weapons and choices among weapons.

    A weapon uses one profile. A model shoots its Pistols or its other guns, unless its
    `keywords` make it large. It fights with one weapon and every Extra Attacks weapon. The
    models all make the same choice.

    >>> from oddsmith.warhammer import load_ruleset
    >>> rifle = Weapon(name="rifle", attacks=2, skill=3, strength=4)
    >>> pistol = rifle.replace(name="pistol", keywords=["Pistol"])
    >>> [choice] = usable([Carried([rifle]), Carried([pistol])], load_ruleset(), melee=False)
    >>> [[weapon.name for weapon in option] for option in choice.one_of]
    [['rifle'], ['pistol']]
    """
    held = [
        Carried(profiles, item.copies)
        for item in carried
        if item.copies and (profiles := [p for p in item.profiles if p.melee == melee])
    ]
    if melee:
        return _fighting(held, models, ruleset)
    if not set(map(keyword_key, keywords)).isdisjoint(map(keyword_key, ruleset.large)):
        return _all_of(held, models)
    guns, pistols = (
        _all_of([_where(item, "Pistol", wanted, ruleset) for item in held], models)
        for wanted in (False, True)
    )
    return _one_of([guns, pistols])


def _fighting(held: list[Carried], models: int, ruleset: Ruleset) -> Entries:
    extras, mains = list[Carried](), list[Weapon]()
    for item in held:
        if _where(item, "Extra Attacks", False, ruleset).profiles:
            mains += item.profiles
        else:
            extras.append(item)
    return _one_of([(_times(p, models),) for p in mains]) + _all_of(extras, models)


def _where(item: Carried, name: str, wanted: bool, ruleset: Ruleset) -> Carried:
    """The item with just the profiles that have, or lack, a keyword."""

    def has(profile: Weapon) -> bool:
        return any(ruleset.keyword(text).name == name for text in profile.keywords)

    return Carried([p for p in item.profiles if has(p) == wanted], item.copies)


def _all_of(held: list[Carried], models: int) -> Entries:
    return tuple(
        entry
        for item in held
        for entry in _one_of([(_times(p, models * item.copies),) for p in item.profiles])
    )


def _times(profile: Weapon, count: int) -> Weapon:
    return profile if profile.count == count else profile.replace(count=count)


def _one_of(options: list[Entries]) -> Entries:
    distinct = [option for i, option in enumerate(options) if option and option not in options[:i]]
    if len(distinct) > 1:
        return (OneOf.read({"one_of": distinct}),)
    return distinct[0] if distinct else ()
