"""A player's patches, laid over a unit's weapons and groups once its own rules are settled."""

from collections.abc import Sequence
from typing import Any

from oddsmith.datasheets.records import Model
from oddsmith.datasheets.states import Patch
from oddsmith.errors import InputError, shown
from oddsmith.fielding.equip import Member, is_weapon, profiles_named, unit_name
from oddsmith.fielding.switches import Switches
from oddsmith.names import stem, suggest
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.profiles import Weapon


def check_patches(members: Sequence[Member], patches: Sequence[Patch]) -> None:
    """Refuse a patch for a weapon or a model that the unit lacks."""
    models = [figure.model for member in members for figure in member.figures]
    for patch in patches:
        if patch.weapon and not is_weapon(members, patch.weapon):
            name, known = patch.weapon, [i.name for m in members for i in m.sheet.wargear]
        elif not any(is_for(patch, model) for model in models):
            name, known = patch.model, [model.name for model in models]
        else:
            continue
        hint = suggest(name, dict.fromkeys(known))
        raise InputError(f"{unit_name(members)} has no {shown(name)} to patch. {hint}")


def replaced(patches: Sequence[Patch]) -> Switches:
    """Switches off a printed save that the data keeps as a rule, if a patch gives another."""
    whole = any("invuln" in patch.changes and not patch.model for patch in patches)
    return Switches((), ("Invulnerable Save",) if whole else ())


def is_for(patch: Patch, model: Model) -> bool:
    """Whether a patch reaches this kind of model."""
    return not patch.model or stem(patch.model) == stem(model.name)


def on_the_unit(patches: Sequence[Patch], side: str) -> list[Effect]:
    """Their effects on the whole unit's `attack` or `defence`."""
    narrowed = "weapon" if side == "attack" else "model"
    return [e for patch in patches if not getattr(patch, narrowed) for e in patch.effect(side)]


def weapon(patches: Sequence[Patch], member: Member, printed: Weapon, ready: Weapon) -> Weapon:
    """A weapon made `ready` from a member's `printed` profile, with their changes."""
    for patch in patches:
        if not patch.weapon or any(p is printed for _, p in profiles_named(member, patch.weapon)):
            ready = ready.replace(
                **patch.profile,
                keywords=list(dict.fromkeys((*ready.keywords, *patch.keywords))),
                effects=(*ready.effects, *(patch.effect("attack") if patch.weapon else ())),
            )
    return ready


def group(patches: Sequence[Patch], model: Model, fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a group of these models, with their changes."""
    for patch in patches:
        if is_for(patch, model):
            fields = fields | patch.group
            fields["keywords"] = list(dict.fromkeys((*fields["keywords"], *patch.unit_keywords)))
            if patch.model:
                fields["effects"] = [*fields["effects"], *patch.effect("defence")]
    return fields
