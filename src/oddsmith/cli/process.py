"""Starting and ending the process, which is most of a typical run."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

_PLUGIN_LOADER = "pydantic.plugin._loader"


class _NoPlugins(ModuleType):
    """Stands in for pydantic's plugin loader, which is slow to import even when it is disabled."""

    get_plugins = tuple

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(_PLUGIN_LOADER) is self:  # a later pydantic may want more of it
            del sys.modules[_PLUGIN_LOADER]
        return getattr(import_module(_PLUGIN_LOADER), name)


def run_briefly(program: Callable[[], int]) -> None:
    """Run a program and exit with its status. Each step here saves about a twentieth of a run."""
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads spin while NumPy loads
    sys.modules.setdefault(_PLUGIN_LOADER, _NoPlugins(_PLUGIN_LOADER))
    finished: list[int] = []
    # It runs after every other handler, and skips only the freeing of each object in turn.
    atexit.register(lambda: _leave(*finished) if finished else None)
    finished.append(program())
    sys.exit(finished[0])


def _leave(status: int) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
