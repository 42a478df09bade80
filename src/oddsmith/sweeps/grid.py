"""The grid of a sweep: each situation with each set of buffs and each number of copies."""

import re
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from oddsmith import values
from oddsmith.errors import InputError, LimitError, in_field, shown
from oddsmith.names import name_key, suggest, tidy
from oddsmith.sweeps.corpus import digest, text_of
from oddsmith.warhammer.bulk import ENGINE
from oddsmith.warhammer.bulk.setting import Setting
from oddsmith.warhammer.decisions.buffs import buffs
from oddsmith.warhammer.rules.conditions import TABLE_FACTS
from oddsmith.warhammer.rules.scenario import Situation

MAX_POINTS = 5000
NONE = "none"
_SITUATIONS = [name for name in Situation.model_fields if name != "extra"]
_EACH = [name for name in _SITUATIONS if name != "distance" and name not in TABLE_FACTS]
"""The situations that the core rules read."""


class Point(NamedTuple):
    setting: Setting
    labels: dict[str, Any]
    """Its columns in the table of results."""
    text: str
    digest: int


def points(
    base: Setting, situations: Sequence[str], buff_sets: Sequence[str], copies: Sequence[int]
) -> list[Point]:
    """Every combination. A text may join several names with commas, and "each" is all alone."""
    axes = (
        _axis("situations", situations, _situation, _EACH),
        _axis("buffs", buff_sets, _buffs, [name for side in buffs().values() for name in side]),
        {count: {"copies": count} for count in copies or (1,)},
    )
    if (size := len(axes[0]) * len(axes[1]) * len(axes[2])) > MAX_POINTS:
        raise LimitError(f"the grid has {size:,} points; the limit is {MAX_POINTS:,}. Split it.")
    found = []
    for situation, buff_set, count in product(*axes):
        setting = base.replace(**axes[0][situation], **axes[1][buff_set], **axes[2][count])
        labels = {"ruleset": base.ruleset.name, "order_policy": base.order, "goal": base.goal}
        labels |= {"situation": situation, "buffs": buff_set, "copies": count}
        text = text_of(setting.to_data())
        found.append(Point(setting, labels, text, digest(text_of([text, labels, ENGINE]))))
    return found


def _axis(field: str, texts: Sequence[str], read: Any, each: list[str]) -> dict[Any, Any]:
    """The distinct values of one axis: each one's label, and its fields of a setting."""
    axis = {}
    for text in texts or (NONE,):
        for one in [NONE, *each] if name_key(text) == "each" else [text]:
            with in_field(field):
                names, fields = read(values.words(one))
            axis[", ".join(names) or NONE] = fields
    return axis


def _situation(words: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    stated: dict[str, Any] = {}
    for word in words:
        if match := re.fullmatch(r"(?i)distance\b[ =:]*(.*?)\"?", tidy(word)):
            if not match[1] or "distance" in stated:
                raise InputError(f"{shown(word)}: give one distance, as in 'distance=18'.")
            stated["distance"] = match[1]
        elif (name := name_key(word).replace(" ", "_")) in _SITUATIONS:
            stated[name] = True
        else:
            raise InputError(f"{shown(word)} is not a situation. {suggest(name, _SITUATIONS)}")
    situation = Situation.read(stated)
    names = [k if v is True else f"{k}={v:g}" for k, v in situation.to_data().items()]
    return names, {"situation": situation}


def _buff_key(name: str) -> tuple[bool, str]:
    """A name's key drops its sign, and "-1 to hit" is not "+1 to hit"."""
    return tidy(name).startswith("-"), name_key(name)


def _buffs(words: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    known = {_buff_key(name): name for side in buffs().values() for name in side}
    for word in words:
        if _buff_key(word) not in known:
            raise InputError(f"{shown(word)} is not a buff. {suggest(word, known.values())}")
    chosen = [name for key, name in known.items() if key in map(_buff_key, words)]
    fields: dict[str, Any] = {"attack": [], "defence": []}
    for side, effects in buffs().items():
        carrier = "defence" if side == "defender" else "attack"
        fields[carrier] += [effects[name] for name in chosen if name in effects]
    return chosen, fields
