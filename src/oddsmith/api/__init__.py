"""One function a question, with plain data in and out: what `--json` prints.

`requests` and `answers` have their keys as types.

Each function is imported when first used, so that no question pays for another's start-up.
A module's name starts with an underscore, so that it never hides the function of that name.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    "_attack": "attack combine exchange needed orders plan versus what_if",
    "_datasheets": "coverage datasheet datasheets disagreements matchup",
    "_dice": "pool roll",
    "_game": "game record",
    "_options": "options",
    "_risk": "risk risk_flow risk_needed risk_rounds risk_table",
    "_sql": "sql",
    "_sweep": "clear_sweeps sweep",
    "_transfer": "export_datasheets fetch_datasheets import_datasheets update_datasheets",
    "_turn": "turn",
    "_underworlds": "underworlds underworlds_table",
    "_units": "army best matrix matrix_scenario",
    "_witness": "explain simulate",
}

if TYPE_CHECKING:
    from oddsmith.api._attack import *  # noqa: F403
    from oddsmith.api._datasheets import *  # noqa: F403
    from oddsmith.api._dice import *  # noqa: F403
    from oddsmith.api._game import *  # noqa: F403
    from oddsmith.api._options import *  # noqa: F403
    from oddsmith.api._risk import *  # noqa: F403
    from oddsmith.api._sql import *  # noqa: F403
    from oddsmith.api._sweep import *  # noqa: F403
    from oddsmith.api._transfer import *  # noqa: F403
    from oddsmith.api._turn import *  # noqa: F403
    from oddsmith.api._underworlds import *  # noqa: F403
    from oddsmith.api._units import *  # noqa: F403
    from oddsmith.api._witness import *  # noqa: F403
else:
    _HOME = {name: home for home, names in _HOMES.items() for name in names.split()}
    __all__ = sorted(_HOME)

    def __getattr__(name: str) -> object:
        if name not in _HOME:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        function = globals()[name] = getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
        return function

    def __dir__() -> list[str]:
        return __all__
