"""One function a question, with plain data in and out: what `--json` prints.

Each function is imported when first used, so that no question pays for another's start-up.
A module's name starts with an underscore, so that it never hides the function of that name.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "army": "_army",
    "attack": "_attack",
    "versus": "_attack",
    "explain": "_explain",
    "simulate": "_simulate",
    "orders": "_decisions",
    "plan": "_decisions",
    "what_if": "_decisions",
    "needed": "_decisions",
    "combine": "_decisions",
    "exchange": "_decisions",
    "datasheet": "_datasheets",
    "datasheets": "_datasheets",
    "disagreements": "_datasheets",
    "matchup": "_matchup",
    "best": "_best",
    "matrix": "_matrix",
    "matrix_scenario": "_matrix",
    "sql": "_sql",
    "import_datasheets": "_transfer",
    "fetch_datasheets": "_transfer",
    "export_datasheets": "_transfer",
    "risk": "_risk",
    "risk_flow": "_risk",
    "risk_needed": "_risk",
    "risk_rounds": "_risk",
    "risk_table": "_risk",
    "roll": "_dice",
    "sweep": "_sweep",
    "clear_sweeps": "_sweep",
    "pool": "_dice",
    "underworlds": "_underworlds",
    "underworlds_table": "_underworlds",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    function = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return function


def __dir__() -> list[str]:
    return __all__
