"""The few expected values by which choices are compared."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from oddsmith.dice.arithmetic import Number
from oddsmith.warhammer.engine.program import LOST, SLAIN, WIPE, Program
from oddsmith.warhammer.engine.states import TIE
from oddsmith.warhammer.resolution import chance, number


class Score(NamedTuple):
    """An attack against the best defence, on average."""

    goal: Number
    """What the scenario's goal measures: a mean loss, or the chance of losing what is kept."""
    models_slain: Number
    wounds_lost: Number
    p_wipe: Number


def score(program: Program) -> Score:
    """A program's score. It needs only the backward pass."""
    engine = program.engine
    extra = [] if WIPE in engine.criteria else [WIPE]
    values = dict(zip([*engine.criteria, *extra], program.solve(extra), strict=True))
    measures = engine.criteria[0], SLAIN, LOST
    goal, slain, lost = (number(max(values[m], 0), engine.numbers) for m in measures)
    return Score(goal, slain, lost, chance(values[WIPE], engine.numbers))


def gain(after: Score, before: Score) -> Score:
    """The difference between two scores, without the dust that doubles leave."""
    pairs: Iterable[tuple[Any, Any]] = zip(after, before, strict=True)
    return Score(
        *(0.0 if isinstance(a, float) and abs(a - b) <= TIE * abs(b) else a - b for a, b in pairs)
    )
