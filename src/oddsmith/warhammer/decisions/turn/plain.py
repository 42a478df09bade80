"""A phase written out in a plain file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from oddsmith import reading, values
from oddsmith.errors import InputError, in_field, shown
from oddsmith.values import Value
from oddsmith.warhammer.decisions.turn.phase import (
    MAX_UNITS,
    Attacker,
    Form,
    Loss,
    Phase,
    Quarry,
    Wishes,
    by_name,
    named,
)
from oddsmith.warhammer.rules.fields import Measure, Names, Switch, Text
from oddsmith.warhammer.rules.profiles import Effects, Unit, Weapons
from oddsmith.warhammer.rules.ruleset import Ruleset
from oddsmith.warhammer.rules.ruleset_files import FORMAT, check_format, load_ruleset
from oddsmith.warhammer.rules.scenario import Scenario, Situation
from oddsmith.warhammer.rules.survivors import surviving


class _Attacker(Unit):
    weapons: Weapons
    reach: Names | None = None
    situation: Situation = Field(default_factory=Situation)
    against: dict[str, Situation] = Field(default_factory=dict)
    fired: Switch = False


class _Target(Unit):
    worth: Measure = None
    kill: Annotated[float | None, values.optional(reading.chance)] = None
    situation: Situation = Field(default_factory=Situation)


class _Stratagem(Value):
    name: Text
    cost: Annotated[int, values.whole(0, 30)] = 1
    effects: Effects
    units: Names | None = None


class _Written(Wishes):
    format: Annotated[int, values.read_by(check_format)] = FORMAT
    name: Text = ""
    ruleset: Annotated[Ruleset, values.read_by(load_ruleset)] = Field(default_factory=load_ruleset)
    situation: Situation = Field(default_factory=Situation)
    attackers: Annotated[tuple[_Attacker, ...], Field(max_length=MAX_UNITS)]
    targets: Annotated[tuple[_Target, ...], Field(max_length=MAX_UNITS)]
    stratagems: Annotated[tuple[_Stratagem, ...], Field(max_length=8)] = ()


def read_phase(data: object, folder: Path | None = Path()) -> Phase:
    """A phase from plain data. A ruleset's path starts at `folder`; None forbids paths."""
    if isinstance(data, Mapping) and "ruleset" in (data := values.by_field(data, {"ruleset"})):
        with in_field("ruleset"):
            data = {**data, "ruleset": load_ruleset(data["ruleset"], folder=folder)}
    written = _Written.read(data)
    ours, theirs = _names(written.attackers, "attacker"), _names(written.targets, "target")
    _names(written.stratagems, "stratagem")
    with in_field("lost"):
        lost = by_name(written.lost, lambda name: named(name, theirs))
    with in_field("worth"):
        wished = by_name(written.worth, lambda name: named(name, theirs))
    targets, worth = [], {}
    for index, (name, entry) in enumerate(zip(theirs, written.targets, strict=True)):
        with in_field(f"targets[{index}]"):
            unit = _checked(_bare(entry, name))
        with in_field(f"lost.{name}"):
            targets.append(Quarry(name, _wounded(unit, lost.get(name, Loss())), entry.kill))
        if entry.worth is not None:
            worth[name] = entry.worth
    users = []
    for index, stratagem in enumerate(written.stratagems):
        with in_field(f"stratagems[{index}].units"):
            users.append(ours if stratagem.units is None else _meant(stratagem.units, ours))
    attackers = []
    for index, (name, unit_entry) in enumerate(zip(ours, written.attackers, strict=True)):
        usable = [s for s, names in zip(written.stratagems, users, strict=True) if name in names]
        with in_field(f"attackers[{index}]"):
            reach = _reach(written, unit_entry, theirs)
            attackers.append(Attacker(name, _forms(unit_entry, name, usable), reach))
    fired = tuple(name for name, each in zip(ours, written.attackers, strict=True) if each.fired)
    costs = {each.name: each.cost for each in written.stratagems}
    phase = Phase(written.ruleset, tuple(attackers), tuple(targets), fired=fired, costs=costs)
    return phase.wished(written.model_copy(update={"worth": worth | wished}))


def _names(entries: Sequence[Any], kind: str) -> list[str]:
    if not entries and kind != "stratagem":
        raise InputError(f"list at least one {kind}.", field=f"{kind}s")
    names = [entry.name or f"{kind} {place}" for place, entry in enumerate(entries, 1)]
    for index, name in enumerate(names):
        if name in names[:index]:
            problem = f"two {kind}s are named {shown(name)}. Rename one."
            raise InputError(problem, field=f"{kind}s[{index}].name")
    return names


def _meant(typed: Sequence[str], names: Sequence[str]) -> list[str]:
    return [named(each, names) for each in typed]


def _bare(entry: Unit, name: str) -> Unit:
    stated = entry.model_fields_set & Unit.model_fields.keys()
    return Unit.read({field: getattr(entry, field) for field in stated} | {"name": name})


def _checked(unit: Unit) -> Unit:
    """A target that has all that an attack needs, unless it is destroyed."""
    if not unit.groups or any(group.models_left for group in unit.groups):
        try:
            Scenario.read({"weapons": (), "target": unit})
        except InputError as error:
            raise InputError(error.problem, field=error.field.removeprefix("target.")) from None
    return unit


def _wounded(unit: Unit, loss: Loss) -> Unit:
    """A unit after more losses: wounded models first, characters last."""
    groups = list(unit.groups)
    tiers = [(g.character, not g.wounds_lost % g.wounds, line) for line, g in enumerate(groups)]
    models = [
        (line, group.wounds - (0 if place else group.wounds_lost % group.wounds))
        for *_, line in sorted(tiers)
        for group in [groups[line]]
        for place in range(group.models_left)
    ]
    for (line, _), taken in zip(models, loss.shared([n for _, n in models]), strict=True):
        if taken:
            groups[line] = groups[line].replace(wounds_lost=groups[line].wounds_lost + taken)
    return unit.replace(groups=groups)


def _forms(entry: _Attacker, name: str, stratagems: Sequence[_Stratagem]) -> tuple[Form, ...]:
    unit = _bare(entry, name)
    weapons = surviving(entry.weapons, unit)
    forms = [Form(unit, weapons)]
    for stratagem in stratagems:
        more = [effect.replace(name=effect.name or stratagem.name) for effect in stratagem.effects]
        helped = unit.replace(effects=(*unit.effects, *more))
        forms.append(Form(helped, weapons, stratagem.name, stratagem.name, stratagem.cost))
    return tuple(forms)


def _reach(written: _Written, entry: _Attacker, theirs: Sequence[str]) -> dict[str, Situation]:
    with in_field("reach"):
        reached = theirs if entry.reach is None else _meant(entry.reach, theirs)
    with in_field("against"):
        against = by_name(entry.against, lambda name: named(name, theirs))
    reach = {}
    for name, target in zip(theirs, written.targets, strict=True):
        if name in reached:
            layers = (written.situation, target.situation, entry.situation, against.get(name))
            stated = {f: getattr(s, f) for s in layers if s for f in s.model_fields_set}
            reach[name] = Situation.read(stated)
    return reach
