"""Every line against every target, tabulated once and kept for the next plan."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from oddsmith.dice.arithmetic import Array
from oddsmith.errors import LimitError
from oddsmith.warhammer.decisions.turn import tracks
from oddsmith.warhammer.decisions.turn.arsenal import Arsenal
from oddsmith.warhammer.decisions.turn.kernels import Kernels, Tabulator
from oddsmith.warhammer.decisions.turn.outcomes import Victim
from oddsmith.warhammer.decisions.turn.phase import Phase

MAX_CELLS = 25_000_000
_GRID_CELLS = 3_000_000
_KEPT_CELLS = 10_000_000
_KEPT_PAIRS = 4000


class Column(NamedTuple):
    """One target."""

    victim: Victim
    sketch: tracks.Tracks
    generous: tracks.Tracks
    kernels: dict[int, Kernels]
    """By line, for those that can attack it."""

    def rewards(self, layout: tracks.Tracks, phase: Phase) -> Array:
        """What the goal counts at each position of one of its layouts."""
        return layout.rewards(self.victim, phase.goal)


class _Kept:
    """The kernels of the latest pairs of a form and a target, by their content."""

    def __init__(self) -> None:
        self._pairs: dict[Hashable, tuple[list[Kernels | None], int, object]] = {}
        self._cells = 0

    def get(
        self, key: Hashable, owners: object, make: Callable[[], list[Kernels | None]]
    ) -> list[Kernels | None]:
        """`owners` stay alive with the entry, since a key names a function by its address."""
        if (entry := self._pairs.pop(key, None)) is None:
            made = make()
            sizes = {id(a): a.size for k in made if k for a in (k.first, k.further, *k.generous)}
            entry = made, sum(sizes.values()), owners
            self._cells += entry[1]
        self._pairs[key] = entry
        while self._cells > _KEPT_CELLS or len(self._pairs) > _KEPT_PAIRS:
            self._cells -= self._pairs.pop(next(iter(self._pairs)))[1]
        return entry[0]


_kept = _Kept()


class Board:
    """A phase, tabulated."""

    def __init__(self, phase: Phase, advance: Callable[[], None] = lambda: None) -> None:
        """`advance` is called once for each target."""
        self.phase, self.arsenal = phase, Arsenal(phase)
        self._rows = sum(line.lots + 1 for line in self.arsenal.lines)
        victims = [Victim(self.arsenal, number) for number in range(len(phase.targets))]
        layouts = [self._layouts(victim) for victim in victims]
        if self._rows * sum(len(sketch.positions) ** 2 for sketch, _ in layouts) > MAX_CELLS:
            raise LimitError(
                "these are too many weapons against too many wounds to plan at once. Leave out "
                "units that are out of reach, or plan with fewer command points."
            )
        self._rules = repr(phase.ruleset), phase.hazardous
        self._forms = {key: repr(self.arsenal.form(*key)[:2]) for key in self.arsenal.choices}
        self.columns = []
        for victim, (sketch, generous) in zip(victims, layouts, strict=True):
            self.columns.append(self._column(victim, sketch, generous))
            advance()
        self.able = {
            line: [number for number, column in enumerate(self.columns) if line in column.kernels]
            for line in range(len(self.arsenal.lines))
        }
        """The targets that each line can attack."""

    def _reaching(self, victim: Victim) -> list[tuple[int, int]]:
        attackers, name = self.phase.attackers, victim.quarry.name
        return [key for key in self.arsenal.choices if name in attackers[key[0]].reach]

    def _layouts(self, victim: Victim) -> tuple[tracks.Tracks, tracks.Tracks]:
        needs = [victim.needs, *(self.arsenal.needs[key] for key in self._reaching(victim))]
        precision = any(each.precision for each in needs)
        most = min(tracks.MAX_GRID, int((_GRID_CELLS / max(self._rows, 1)) ** 0.5))
        sketch = tracks.sketched(victim, precision, most)
        return sketch, tracks.generous(victim, precision, self.phase.goal)

    def _column(self, victim: Victim, sketch: tracks.Tracks, generous: tracks.Tracks) -> Column:
        tabulator = Tabulator(self.arsenal, victim, sketch, generous)
        target = (self._rules, repr(victim.quarry.unit), sketch, generous)
        kernels: dict[int, Kernels] = {}
        for attacker, form in self._reaching(victim):
            situation = self.phase.attackers[attacker].reach[victim.quarry.name]
            made = _kept.get(
                (target, self._forms[attacker, form], repr(situation)),
                (self.phase.ruleset, victim.quarry, self.arsenal.form(attacker, form)),
                partial(tabulator.kernels, attacker, form),
            )
            lines = zip(self.arsenal.lines_of(attacker, form), made, strict=True)
            kernels |= {line: own for line, own in lines if own}
        return Column(victim, sketch, generous, kernels)
