"""A small phase, solved: the best play that sees each result, and the best fixed plan."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import islice
from math import comb, prod
from typing import NamedTuple

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.errors import LimitError
from oddsmith.warhammer.decisions.turn.arsenal import Activation, Volley
from oddsmith.warhammer.decisions.turn.board import Board
from oddsmith.warhammer.engine.states import Index

MAX_DECLARATIONS = 3000
MAX_ROWS = 8000
"""Of all the volleys' matrices together."""
MAX_WORK = 2_000_000_000
MAX_CELLS = 12_000_000
_CALL = 40_000


class TooLargeError(LimitError):
    """The phase cannot be solved exactly."""


class Left(NamedTuple):
    """The units yet to attack, and the stratagems played."""

    units: frozenset[int]
    cards: frozenset[str] = frozenset()
    spent: int = 0


class _Plans(NamedTuple):
    """Beginnings of fixed plans that leave the same units."""

    chances: list[Array]
    """By target: [plan, state]."""
    steps: Array
    """[plan, step]: each declaration's number."""

    def only(self, rows: Array) -> "_Plans":
        return _Plans([each[rows] for each in self.chances], self.steps[rows])


class Solver:
    """Every declaration of every unit, as exact matrices over the targets' states."""

    def __init__(self, board: Board) -> None:
        self._board, arsenal, able = board, board.arsenal, board.able
        units = sorted({arsenal.lines[line].attacker for line in able if able[line]})
        self._start = Left(frozenset(units))
        counts = [arsenal.count_activations(unit, able) for unit in units]
        sizes = [len(column.sketch.positions) if column.kernels else 1 for column in board.columns]
        self._check(sum(counts), sizes)
        self._every = [each for unit in units for each in arsenal.activations(unit, able)]
        volleys = list(dict.fromkeys(v for each in self._every for v in each.volleys))
        if sum(sizes[volley.target] + 10 for volley in volleys) > MAX_ROWS:
            raise TooLargeError("too many volleys")
        self._matrices: dict[Volley, Array] = {}
        states = [
            self._tabulate(n, [v for v in volleys if v.target == n]) for n in range(len(sizes))
        ]
        self._check(len(self._every), [len(own) for own in states])
        pairs = [(column.victim, own) for column, own in zip(board.columns, states, strict=True)]
        self._rewards = [victim.values(own) for victim, own in pairs]
        self._wiped = [victim.wiped(own) for victim, own in pairs]
        self._axes = [n for n, own in enumerate(states) if len(own) > 1] or [0]
        self._values = cache(self._best_values)
        self._tie = 1e-11 * (1 + sum(reward.max() for reward in self._rewards))

    def _check(self, declarations: int, sizes: Sequence[int]) -> None:
        phase, units = self._board.phase, len(self._start.units)
        cards = len({form.card for each in phase.attackers for form in each.forms}) - 1
        free = any(not form.cost for each in phase.attackers for form in each.forms[1:])
        plays = sum(comb(max(cards, 0), n) for n in range((units if free else phase.cp) + 1))
        nodes, cells = 2**units * plays, prod(sizes)
        work = nodes * declarations // 2 * (cells * (10 + max(sizes)) + _CALL)
        if declarations > MAX_DECLARATIONS or nodes * cells > MAX_CELLS or work > MAX_WORK:
            raise TooLargeError("too many states")

    def _tabulate(self, target: int, volleys: list[Volley]) -> list[tuple[int, ...]]:
        """Find the states that these volleys can reach, and each volley's matrix over them."""
        victim = self._board.columns[target].victim
        states, done = Index.of(victim.fresh.states), 0
        blocks: dict[Volley, list[tuple[int, Array]]] = {volley: [] for volley in volleys}
        while done < len(states):
            starts = list(states)[done:]
            if len(states) * len(volleys) > MAX_ROWS or len(states) > 500:
                raise TooLargeError("too many states of one target")
            for volley, own in blocks.items():
                own.append((done, victim.moved(volley, starts, np.eye(len(starts)), states).T))
            done += len(starts)
        for volley, own in blocks.items():
            matrix = self._matrices[volley] = np.zeros((done, done))
            for first, block in own:
                matrix[first : first + len(block), : block.shape[1]] = block
        return list(states)

    def _moves(self, left: Left) -> Iterator[tuple[int, Activation, Left]]:
        for number, each in enumerate(self._every):
            form = self._board.arsenal.form(each.attacker, each.form)
            legal = form.card not in left.cards and left.spent + form.cost <= self._board.phase.cp
            if each.attacker in left.units and legal:
                cards = left.cards | {form.card} - {""}
                yield (
                    number,
                    each,
                    Left(left.units - {each.attacker}, cards, left.spent + form.cost),
                )

    def _before(self, activation: Activation, values: Array) -> Array:
        for volley in (each for each in activation.volleys if each.target in self._axes):
            axis, shape = self._axes.index(volley.target), values.shape
            matrix = self._matrices[volley]
            if axis == len(shape) - 1:
                values = values @ matrix.T
            else:
                values = (matrix @ values.reshape(prod(shape[:axis]), shape[axis], -1)).reshape(
                    shape
                )
        return values

    def _best_values(self, left: Left) -> Array:
        """The mean under the best play, from every state of the targets."""
        if not left.units:
            return np.asarray(reduce(np.add.outer, [self._rewards[n] for n in self._axes]))
        options = (self._before(each, self._values(then)) for _, each, then in self._moves(left))
        return np.asarray(reduce(np.maximum, options))

    def best(self) -> tuple[float, list[Activation]]:
        """The mean under the best play, and a first step that achieves it."""
        best = float(self._values(self._start).flat[0])
        first = (
            each
            for _, each, then in self._moves(self._start)
            if each.volleys and self._before(each, self._values(then)).flat[0] >= best - self._tie
        )
        return best, list(islice(first, 1))

    def fixed(self, floor: float) -> list[Activation]:
        """The best fixed plan, given that one which meets every demand is worth `floor`.

        Plans grow a unit at a time. Those that leave the targets alike are merged, and those that
        even the best play could not raise to the floor are dropped.
        """
        fresh = [np.eye(1, len(reward)) for reward in self._rewards]
        layer, work = {self._start: _Plans(fresh, np.zeros((1, 0), int))}, 0
        cells = self._values(self._start).size + 30 * sum(map(len, self._rewards))
        for _ in self._start.units:
            grown: dict[Left, list[_Plans]] = {}
            for left, plans in layer.items():
                for number, activation, then in self._moves(left):
                    work += len(plans.steps) * cells + 3 * _CALL
                    if work > MAX_WORK or len(plans.steps) * cells > 10 * MAX_CELLS:
                        raise TooLargeError("too many fixed plans")
                    longer = self._extended(plans, number, activation)
                    hopeful = self._promise(longer, then) >= floor - 100 * self._tie
                    if hopeful.any():
                        grown.setdefault(then, []).append(longer.only(hopeful))
            layer = {left: _distinct(parts) for left, parts in grown.items()}
        plans = _joined(
            [layer[left] for left in sorted(layer, key=lambda e: (e.spent, len(e.cards)))]
        )
        values = sum(own @ r for own, r in zip(plans.chances, self._rewards, strict=True))
        targets = zip(self._board.phase.targets, plans.chances, self._wiped, strict=True)
        short = sum(np.maximum((t.kill or 0) - own @ wiped, 0) for t, own, wiped in targets)
        values = np.where(short <= np.min(short) + 1e-12, values, -np.inf)
        steps = plans.steps[np.argmax(values >= values.max() - self._tie)]
        return [self._every[number] for number in steps if self._every[number].volleys]

    def _extended(self, plans: _Plans, number: int, activation: Activation) -> _Plans:
        chances = list(plans.chances)
        for volley in activation.volleys:
            chances[volley.target] = chances[volley.target] @ self._matrices[volley]
        return _Plans(chances, np.column_stack([plans.steps, np.full(len(plans.steps), number)]))

    def _promise(self, plans: _Plans, left: Left) -> Array:
        """What each beginning would come to under the best play from there."""
        first, *others = (plans.chances[target] for target in self._axes)
        values = first @ self._values(left).reshape(first.shape[1], -1)
        for chances in others:
            values = (chances[:, None] @ values.reshape(*chances.shape, -1))[:, 0]
        return np.asarray(values[:, 0])


def _joined(parts: Sequence[_Plans]) -> _Plans:
    chances = [np.concatenate(own) for own in zip(*(p.chances for p in parts), strict=True)]
    return _Plans(chances, np.concatenate([part.steps for part in parts]))


def _distinct(parts: Sequence[_Plans]) -> _Plans:
    """The first plan of each outcome, told by two sums with unrelated weights."""
    plans = _joined(parts)
    chances = np.hstack(plans.chances)
    marks = chances @ np.exp(1j * np.arange(chances.shape[1]) ** 2)
    return plans.only(np.sort(np.unique(marks.round(13), return_index=True)[1]))
