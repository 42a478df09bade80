"""A panel: the targets that stand in for an opponent who is not yet known."""

from collections.abc import Mapping
from importlib.resources import files as package_files
from typing import Annotated

from oddsmith import files, values
from oddsmith.errors import InputError, LimitError, in_field, shown
from oddsmith.names import name_key
from oddsmith.values import Value
from oddsmith.warhammer.rules.profiles import Unit
from oddsmith.warhammer.rules.scenario import Scenario

MAX_TARGETS = 60


def read_target(value: object) -> Unit | str:
    """A scenario's target, or a text such as "5 Ash Wardens" for a catalogue to look up."""
    if not isinstance(value, str):
        unit = Unit.read(value)
        try:
            return Scenario.read({"weapons": (), "target": unit}).target
        except InputError as error:
            raise InputError(error.problem, field=error.field.removeprefix("target.")) from None
    if not (name := values.text(value)):
        raise InputError("name a unit.")
    return name


def _targets(value: object) -> tuple[Unit | str, ...]:
    if not isinstance(value, list | tuple) or not value:
        raise InputError("list at least one target. In TOML, start each with [[targets]].")
    if len(value) > MAX_TARGETS:
        raise LimitError(f"{len(value):,} targets are listed; the limit is {MAX_TARGETS}.")
    targets: dict[str, Unit | str] = {}
    for index, item in enumerate(value):
        with in_field(f"[{index}]"):
            by_name = isinstance(item, Mapping) and values.by_field(item).keys() == {"name"}
            target = read_target(values.text(*item.values()) if by_name else item)
            name = target if isinstance(target, str) else target.name
            if not name:
                raise InputError("this field is needed.", field="name")
            targets.setdefault(name_key(name) or name, target)
            if len(targets) <= index:
                raise InputError(f"two targets are named {shown(name)}. Rename one.", field="name")
    return tuple(targets.values())


class Panel(Value):
    """Named targets. One that has nothing but a name is a datasheet's."""

    name: Annotated[str | None, values.optional(values.text)] = None
    targets: Annotated[tuple[Unit | str, ...], values.read_by(_targets)]


def standard_text() -> str:
    """The file of the standard panel."""
    return package_files("oddsmith.fielding").joinpath("panel.toml").read_text("utf-8")


def read_panel(data: object) -> Panel:
    """A panel from its file's data, or from a bare list of targets. None is the standard one."""
    if data is None:
        data = {"name": "Standard targets"} | files.parse(standard_text(), "toml")
    return Panel.read({"targets": data} if isinstance(data, list) else data)
