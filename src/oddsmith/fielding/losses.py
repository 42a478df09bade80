"""Which of a unit's models are dead, and which one is wounded."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from oddsmith import values
from oddsmith.datasheets.lookup import counted
from oddsmith.datasheets.states import Losses
from oddsmith.errors import InputError, shown
from oddsmith.fielding.equip import Figure, Member, items_named
from oddsmith.fielding.retinues import characters
from oddsmith.names import stem, stems, suggest
from oddsmith.warhammer.rules.profiles import Unit
from oddsmith.warhammer.rules.survivors import FALLEN


class DestroyedError(InputError):
    """A unit that has no model left was asked to fight."""


def survivors(members: Sequence[Member]) -> list[Member]:
    """Take the stated losses from an equipped unit. A member with no model left leaves it."""
    for place, member in enumerate(members):
        member.place = place
        _remove_losses(member)
    left = [member for member in members if member.figures]
    if not left:
        name = " + ".join(member.sheet.name for member in members)
        raise DestroyedError(f"{name} is destroyed: it has no model left.")
    for member in members:
        if not member.figures:
            left[0].notes.append(
                f"{member.sheet.name} is destroyed, so its rules, points and starting strength "
                "no longer count."
            )
    if left[0] is not (first := members[0]):
        whole = {key: getattr(first.selection, key) for key in ("patches", "foe_stated")}
        left[0].selection = replace(left[0].selection, **whole)
    if len(left) == 1:
        left[0].is_leader = False
    elif left[0].is_leader:
        left[0].notes.append("The surviving characters are taken as one unit, and lead nothing.")
    return left


def _remove_losses(member: Member) -> None:
    if not (losses := member.selection.losses):
        return
    name, size = member.sheet.name, len(member.figures)
    standing = plainest_first(member)
    for text in losses.lost:
        for figure in _named(member, standing, text):
            standing.remove(figure)
    left = _models_left(name, size, len(standing), losses)
    if losses.wounded and losses.wounds_left is None:
        raise InputError(f"{name}: say how many wounds {shown(losses.wounded)} has left.")
    hurt = _named(member, standing, losses.wounded)[:1] if losses.wounded and left else []
    standing.sort(key=lambda figure: figure in hurt)
    standing = standing[len(standing) - left :]
    if losses.wounds_left:
        if not hurt and characters(member.sheet):  # Its retinue may be too frail to be meant.
            hurt = [figure for figure in standing if figure.model.wounds > losses.wounds_left]
        (hurt or standing)[0].wounds_left = losses.wounds_left
    member.fallen = [figure for figure in member.figures if figure not in standing]
    member.figures = [figure for figure in member.figures if figure in standing]


def reinforce(member: Member) -> None:
    """Stand its plainest models up again, so that they are the ones of which a unit has more.

    Its other dead leave it, so it has no losses.
    """
    whole = replace(member, figures=[*member.figures, *member.fallen], fallen=[])
    plain = _look(plainest_first(whole)[0])
    member.figures += [figure for figure in member.fallen if _look(figure) == plain]
    member.fallen = []


def refitted(member: Member, losses: Losses) -> tuple[Losses, list[str]]:
    """Losses that outlive a change of size or wargear, and the names in them that no longer fit."""
    standing, lost, gone = plainest_first(member), list[str](), list[str]()
    for text in losses.lost:
        slain = _fits(member, standing, text)
        standing = [figure for figure in standing if figure not in slain]
        (lost if slain else gone).append(text)
    most = max(len(standing) - sum(counted(text)[0] or 1 for text in gone), 0)
    left = most if losses.models_left is None else min(losses.models_left, most)
    if not left:
        return Losses(models_left=0), gone
    if losses.wounded and not _fits(member, standing, losses.wounded):
        gone.append(losses.wounded)
        is_hurt = (losses.wounds_left or 0) < standing[0].model.wounds
        losses = losses.replace(wounded="", wounds_left=losses.wounds_left if is_hurt else None)
    return losses.replace(lost=lost, models_left=left), gone


def _fits(member: Member, figures: Sequence[Figure], text: str) -> list[Figure]:
    try:
        return _named(member, figures, text)
    except InputError:
        return []


def after(earlier: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The fields to lay over a unit's `earlier` ones, when `changes` tell of further losses.

    The newly `lost` join the others. The damaged model is the first to die, unless it was named.
    """
    fields, left = dict(changes), changes.get("models_left")
    if names := values.words(changes.get("lost") or ()):
        fields["lost"] = [*earlier.get("lost", ()), *names]
        if "models_left" in earlier and "models_left" not in changes:
            dead = sum(counted(name)[0] or 1 for name in names)
            fields["models_left"] = left = max(earlier["models_left"] - dead, 0)
    if not names and (left is None or str(left) == str(earlier.get("models_left"))):
        return fields
    hurt = set(stems(earlier.get("wounded", "")))
    slain = (set(stems(counted(name)[1])) for name in names)
    lives = hurt and str(left) != "0" and not any(hurt <= each or each <= hurt for each in slain)
    if lives and "wounds_left" not in changes:
        return fields
    return {"wounds_left": None, "wounded": None} | fields


def with_losses(unit: Unit, losses: Losses) -> Unit:
    """A written unit with so many models and wounds left, in place of its own losses."""
    name, groups = unit.name or "The unit", list(unit.groups)
    lines = [n for n, group in enumerate(groups) if not group.character] or range(len(groups))
    if not (size := sum(groups[n].count for n in lines)):
        raise InputError(f"{name} lists no groups of models, so it cannot have lost any.")
    counted_anew = losses.models_left is not None or losses.wounds_left == 0
    dead, hurt = size - _models_left(name, size, size, losses), losses.wounds_left
    for n in sorted(lines, key=lambda n: -groups[n].count):
        group = groups[n]
        slain = min(dead, group.count) if counted_anew else group.count - group.models_left
        lost, dead = slain * group.wounds, dead - slain
        if hurt and slain < group.count:
            lost, hurt = lost + wounds_lost(name, group.wounds, hurt), None
        groups[n] = group.replace(wounds_lost=lost)
    if not any(group.models_left for group in groups):
        raise DestroyedError(f"{name} is destroyed: it has no model left.")
    return unit.replace(groups=groups)


def wounds_lost(name: str, wounds: int, left: int) -> int:
    """What a model has lost, if it can have so many wounds left."""
    if left > wounds:
        raise InputError(f"{name} has {wounds} wound{'s' * (wounds > 1)}: {left} cannot be left.")
    return wounds - left


def _models_left(name: str, size: int, standing: int, losses: Losses) -> int:
    """How many of a unit's models live, of which `standing` are not known to be dead."""
    left = standing if losses.models_left is None else losses.models_left
    if left > standing:
        after = f", of which {size - standing} are named as lost" if standing < size else ""
        raise InputError(
            f"{name} has {size} model{'s' * (size > 1)}{after}: {left} cannot be left."
        )
    if losses.wounds_left == 0:
        if size > 1 and left:
            raise InputError(f"{name}: a model with 0 wounds left is dead. Give the models left.")
        return 0
    if losses.wounds_left and not left:
        raise InputError(f"{name} has no model left, so none has {losses.wounds_left} wounds.")
    return left


def fallen_group(member: Member) -> dict[str, Any]:
    """A member's dead, as a group of their own: they count only towards its starting strength."""
    model, count = member.fallen[0].model, len(member.fallen)
    return {
        "name": f"{FALLEN} {member.place + 1}" if member.is_leader else FALLEN,
        "count": count,
        "wounds": model.wounds,
        "save": model.save,
        "wounds_lost": count * model.wounds,
        "points": member.points and round(member.points / member.size, 6),
    }


def next_to_fall(member: Member) -> Figure:
    """Its damaged model, or else its plainest."""
    return falling(member)[0]


def falling(member: Member) -> list[Figure]:
    """Its models in the order that wounds take them."""
    return sorted(plainest_first(member), key=lambda figure: figure.wounds_left is None)


def struck(member: Member, left: Mapping[Figure, int]) -> dict[str, Any]:
    """The changes to its losses once some of its models have only so many wounds `left`."""
    hurt = {f: n for f in member.figures if (n := left.get(f, f.wounds_left))}
    if len(hurt) > 1:
        names = " and ".join(figure.model.name for figure in hurt)
        raise InputError(f"{names} would both be wounded, and a game holds one wounded model.")
    slain = [figure for figure, wounds in left.items() if not wounds]
    fields: dict[str, Any] = {"models_left": len(member.figures) - len(slain)}
    fields["wounds_left"] = next(iter(hurt.values()), None)
    if (losses := member.selection.losses) and (name := counted(losses.wounded)[1]):
        fields |= {"lost": [name]} if next_to_fall(member) in slain else {"wounded": name}
    return fields


def plainest_first(member: Member) -> list[Figure]:
    """The commonest kind of model before the rest, and of those the ones with standard wargear.

    The dead are counted too, so that losses never change the order of the living.
    """
    whole = (*member.figures, *member.fallen)
    kinds, alike = Counter(figure.model.name for figure in whole), Counter(map(_look, whole))
    last = characters(member.sheet)

    def rank(figure: Figure) -> tuple[int, ...]:
        model = figure.model
        special = bool(figure.carries - Counter(model.wargear))
        return model in last, -kinds[model.name], special, -alike[_look(figure)], model.wounds

    return sorted(member.figures, key=rank, reverse=True)[::-1]


def _look(figure: Figure) -> object:
    return figure.model.name, frozenset((+figure.carries).items())


def _named(member: Member, figures: Sequence[Figure], text: str) -> list[Figure]:
    """The models that a text such as "Sergeant" or "2 Flamer" means."""
    count, name = counted(text)
    sheet, words = member.sheet, set(stems(name))
    keys = [item.key for item in items_named(sheet, name)]
    exact = [f for f in member.figures if stem(f.model.name) == stem(name)]
    carriers = [f for f in member.figures if any(f.carries[key] for key in keys)]
    alike = [f for f in member.figures if words and words <= set(stems(f.model.name))]
    if not (fitting := exact or carriers or alike):
        carried = (i.name for i in sheet.wargear if any(f.carries[i.key] for f in member.figures))
        known = dict.fromkeys([*(figure.model.name for figure in member.figures), *carried])
        raise InputError(
            f"{sheet.name} has no model or wargear {shown(name)}. {suggest(name, known)}"
        )
    found, wanted = [f for f in figures if f in fitting], 1 if count is None else count
    if len(found) < wanted:
        raise InputError(f"{sheet.name} has {len(found)} left of {shown(name)}, not {wanted}.")
    return found[:wanted]
