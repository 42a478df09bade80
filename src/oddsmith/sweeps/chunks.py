"""The pieces of a sweep, each of which any process on any machine can compute."""

import json
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oddsmith import __version__
from oddsmith.dice.arithmetic import Array
from oddsmith.errors import InputError
from oddsmith.process import collect, without_collection
from oddsmith.warhammer.bulk import ENGINE
from oddsmith.warhammer.bulk.products import Outcomes, Products
from oddsmith.warhammer.bulk.setting import Setting
from oddsmith.warhammer.rules.profiles import Unit, Weapon
from oddsmith.warhammer.rules.ruleset_files import DEFAULT

PAIRS = 400_000
"""The most results in one chunk."""
VERSION = f"{__version__} (engine {ENGINE})"
"""What a worker must share with the process that sends it chunks."""
_latest = threading.local()


class Task(NamedTuple):
    """A chunk as JSON, so that it needs no store and no shared disk."""

    version: str
    setting: str
    weapons: str
    units: str


def missing(held: Array, pairs: int) -> Iterator[tuple[Array, Array]]:
    """Rows and columns of rectangles that cover just the entries that are false.

    >>> [(r.tolist(), c.tolist()) for r, c in missing(np.array([[1, 0], [0, 0], [1, 0]]) > 0, 9)]
    [([0, 2], [1]), ([1], [0, 1])]
    """
    alike: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(~held.all(1)).tolist():
        alike.setdefault(held[row].tobytes(), []).append(row)
    for rows in alike.values():
        columns = np.flatnonzero(~held[rows[0]])
        most = max(1, pairs // len(columns))
        for part in np.array_split(np.array(rows), -(-len(rows) // most)):
            yield part, columns


def compute(task: Task) -> Outcomes:
    """A chunk's results. A thread keeps its tables for the next chunk of the same setting."""
    if task.version != VERSION:
        raise InputError(
            f"a worker has oddsmith {VERSION}, and this is {task.version}. Install the "
            "same version everywhere, and restart the workers."
        )
    try:
        with without_collection():
            return _products(task).outcomes(list(map(Weapon.read, json.loads(task.weapons))))
    except BaseException:
        forget()
        raise


def _products(task: Task) -> Products:
    kept = vars(_latest)
    if (kept.get("setting"), kept.get("units_text")) != (task.setting, task.units):
        if kept.pop("products", None):
            collect()  # the last setting's tables are the only garbage to speak of
        if kept.get("units_text") != task.units:
            kept.update(units=list(map(Unit.read, json.loads(task.units))), units_text=task.units)
        setting = Setting.read(json.loads(task.setting))
        kept.update(products=Products(setting, kept["units"]), setting=task.setting)
    products: Products = kept["products"]
    return products


def warm_up() -> None:
    """Load all that the first chunk would, while there is nothing else to do."""
    weapons = json.dumps([{"attacks": "D3", "skill": 4, "strength": 4}])
    units = json.dumps([{"toughness": 4, "groups": [{"wounds": 1, "save": 4}]}])
    compute(Task(VERSION, json.dumps({"ruleset": DEFAULT}), weapons, units))
    forget()


def forget() -> None:
    """Free this thread's tables."""
    vars(_latest).clear()
