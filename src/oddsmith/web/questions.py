"""Questions whose `api` function takes more than one value, and those that only a page asks."""

from base64 import b64decode
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from oddsmith import __version__, api, files, values
from oddsmith.api.answers import attacks as answers
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.datasheets.lookup import MAX_LEADERS
from oddsmith.errors import InputError, blaming
from oddsmith.risk import VARIANTS
from oddsmith.underworlds.rules import EDITIONS
from oddsmith.values import Value
from oddsmith.warhammer.decisions.buffs import buffs
from oddsmith.warhammer.rules.fields import Positive, Text
from oddsmith.warhammer.rules.ruleset_files import DEFAULT, SHIPPED, load_ruleset
from oddsmith.warhammer.rules.scenario import HEURISTICS, read_scenario

_MOST_TRIALS = 1_000_000
_Count = Annotated[int, values.whole(0, 2**53)]


class _Needed(Value):
    scenario: Any
    chance: Any = "85%"
    weapon: Text = ""


class _Versus(Value):
    scenario: Any
    ruleset: Any


class _Simulate(Value):
    scenario: Any
    trials: Annotated[int, values.whole(2, _MOST_TRIALS)] = 100_000
    seed: _Count = 0


class _Explain(Value):
    scenario: Any
    dice: Any = None
    seed: _Count = 0
    batch: Positive = None


class _File(Value):
    name: Text
    base64: Any


def explain(request: object, **options: Any) -> answers.Trace:
    """A `scenario` die by die: one `batch`'s typed save `dice`, or every die from a `seed`."""
    return api.explain(**dict(_Explain.read(request)), **options)


def simulate(request: object, **options: Any) -> answers.Simulation:
    """A `scenario` rolled for so many `trials`, from a `seed`."""
    return api.simulate(**dict(_Simulate.read(request)), **options)


def needed(request: object, **options: Any) -> answers.Needed:
    """How many models or attacks destroy the target of a `scenario` with this `chance`."""
    asked = _Needed.read(request)
    return api.needed(asked.scenario, asked.chance, weapon=asked.weapon, **options)


def versus(request: object, **options: Any) -> answers.Versus:
    """A `scenario` under its own rules and under another `ruleset`."""
    asked = _Versus.read(request)
    return api.versus(read_scenario(asked.scenario, None), asked.ruleset, **options)


def scenario_file(scenario: Mapping[str, Any]) -> dict[str, Any]:
    """A scenario, checked and tidied, as a file for the command line holds it."""
    return read_scenario(scenario, None).to_data()


def uploaded(request: object) -> tuple[str, Any]:
    """The `name` of a file whose bytes are given as `base64`, and the data in it."""
    asked = _File.read(request)
    with blaming(asked.name):
        form = files.format_of(Path(asked.name))
        if form == "yaml" and not find_spec("yaml"):
            raise InputError("this copy of the app reads only JSON and TOML.")
        try:
            raw = b64decode(asked.base64, validate=True)
        except (TypeError, ValueError):
            raise InputError("its content is not base64.") from None
        if not raw.strip():
            raise InputError("the file is empty.")
        return asked.name, files.parse(files.decode(raw), form)


def opened(request: object) -> dict[str, Any]:
    """The scenario in a file of this `name`, whose bytes are given as `base64`."""
    name, data = uploaded(request)
    with blaming(name):
        if isinstance(data, list):
            raise InputError("it holds a list of scenarios, and the page shows one.")
        return scenario_file(data)


def headline(scenario: Any, exact: bool = False) -> dict[str, Any]:
    """The answer to `attack`, with the `names`, the target's `health`, and if anyone is `armed`."""
    read = read_scenario(scenario, None)
    health = sum(group.total_wounds - group.wounds_lost for group in read.target.groups)
    names = [read.attacker.name, read.target.name]
    more = {"names": names, "health": health, "armed": bool(read.weapons)}
    return dict(api.attack(read, exact=exact, folder=None)) | more


def choices(request: object, catalogue: Catalogue) -> dict[str, Any]:
    """What the page's menus and switches offer. The request is empty."""
    Value.read(request)
    return {
        "version": __version__,
        "ruleset": DEFAULT,
        "rulesets": {name: _fields(load_ruleset(name)) for name in SHIPPED},
        "orders": HEURISTICS,
        "most_leaders": MAX_LEADERS,
        "buffs": values.to_data({side: buffs()[side] for side in ("attacker", "defender")}),
        "risk_variants": {name: variant._asdict() for name, variant in VARIANTS.items()},
        "underworlds_editions": {number: dict(each) for number, each in EDITIONS.items()},
        "sources": [dict(origin) for origin in catalogue.origins()],
    }


def _fields(ruleset: Value) -> dict[str, Any]:
    """The fields that a user can edit. Blank ones are kept, so that they can be filled."""
    return {
        name: values.to_data(dict(value) if isinstance(value, Value) else value)
        for name, value in ruleset
        if name not in ("name", "effective_save")
    }
