"""Datasheets on which only some models are Characters, and the rest their retinue."""

from collections.abc import Iterator, Sequence
from typing import Any

from oddsmith.datasheets.records import Datasheet, Model
from oddsmith.fielding.equip import Member
from oddsmith.warhammer.rules.conditions import keyword_key
from oddsmith.warhammer.rules.effects import Effect

Group = dict[str, Any]


def characters(sheet: Datasheet) -> list[Model]:
    """The models that are marked as Characters. None is, if the keyword is the whole unit's."""
    return [model for model in sheet.models if "character" in map(keyword_key, model.keywords)]


def is_damaged(member: Member) -> bool:
    """Whether a Character is in a damaged bracket that its living retinue shares."""
    return (
        bool(characters(member.sheet))
        and len(member.figures) > 1
        and any(
            figure.wounds_left and figure.wounds_left <= (figure.model.damaged_at or 0)
            for figure in member.figures
        )
    )


def without_their_characters(members: Sequence[Member]) -> Iterator[str]:
    """A gap for each retinue that has outlived its Characters."""
    for member in (each for each in members if each.fallen):
        own = characters(member.sheet)
        if own and not any(figure.model in own for figure in member.figures):
            names = " and ".join(model.name for model in own)
            yield (
                f"{member.sheet.name}: the death of {names} (any rule or model that it ends is "
                "still in play: use --without, or record more losses)"
            )


def under_precision(members: Sequence[Member]) -> Iterator[Effect]:
    """A gap for each retinue whose Character can be picked out before it."""
    for member in (each for each in members if len(each.sheet.models) > 1):
        own = characters(member.sheet)
        if len({figure.model in own for figure in member.figures}) > 1:
            gap = f"any rule or model that ends with the death of {own[0].name} stays in play"
            yield Effect(name=member.sheet.name, when=("weapon: Precision",), not_modelled=gap)


def with_unit_toughness(owned: Sequence[tuple[Member, Group]], gaps: list[str]) -> list[Group]:
    """A unit's groups, where a retinue has the Toughness that the unit has while it stands.

    The engine takes the highest of the models that are no Characters. The rule is the highest of
    the bodyguard, or else of all.
    """
    guards = [group["toughness"] for member, group in owned if not member.is_leader]
    leaders = [group["toughness"] for member, group in owned if member.is_leader]
    groups = []
    for member, group in owned:
        toughness = group["toughness"]
        if not group["character"] and characters(member.sheet):
            toughness = max(leaders if member.is_leader else guards)
            if guards and toughness > max(guards):
                gaps.append(
                    f"{member.sheet.name}: Toughness {toughness} (it counts once the bodyguard is "
                    "recorded as destroyed, and not in the attack that destroys it)"
                )
                toughness = max(guards)
        groups.append(group | {"toughness": toughness})
    return groups
