"""A fixed plan on the sketched targets, with what every single change to it would be worth."""

from collections.abc import Iterable, Sequence
from copy import copy

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.warhammer.decisions.turn.arsenal import Activation
from oddsmith.warhammer.decisions.turn.board import Board, Column

_FEE = 0.0005
"""What aiming a line at one more target must gain, as a share of the average target's worth."""
_VOLLEY_FEES = 2
"""A unit's every further target costs so many fees more, so that a plan is quick to play."""
_SHORTFALL = 1000
"""What missing a demand costs, for each point on the table and each unit of chance."""


class Sketch:
    """Which lots go to which target, and in which order the units attack.

    Each line has a row for each number of its lots, from none to all. `tables[target, row]` is
    what that target would yield with that many of them, all else being as it is.
    """

    def __init__(self, board: Board) -> None:
        self.board, lines = board, board.arsenal.lines
        self.lots = np.array([line.lots for line in lines], int)
        self.owners = np.array([line.attacker for line in lines], int)
        self.bases = np.cumsum(self.lots + 1) - self.lots - 1
        self._lines = np.repeat(np.arange(len(lines)), self.lots + 1)
        self.stacks = [self._stack(column) for column in board.columns]
        self._barred = [
            np.where(np.isin(self._lines, list(column.kernels)), 0, -np.inf)
            for column in board.columns
        ]
        self.rewards = [column.rewards(column.sketch, board.phase) for column in board.columns]
        self.demands = [target.kill or 0.0 for target in board.phase.targets]
        worths = [column.victim.worth for column in board.columns]
        self.fee, self.penalty = _FEE * np.mean(worths), _SHORTFALL * (1 + sum(worths))
        self.tie = 1e-9 * (1 + sum(worths))
        self.counts = np.zeros((len(lines), len(worths)), int)
        self.forms = [0] * len(board.phase.attackers)
        self._members = (np.arange(len(self.forms))[:, None] == self.owners).astype(float)
        self.tables = np.zeros((len(worths), len(self._lines)))
        self.values, self.wipes = np.zeros(len(worths)), np.zeros(len(worths))
        self.work = [0]
        """The multiplications so far, shared with its copies."""
        self.reorder(range(len(self.forms)))

    def _stack(self, column: Column) -> Array:
        size = len(column.sketch.positions)
        stack = np.tile(np.eye(size), (len(self._lines), 1, 1))
        for line, kernels in column.kernels.items():
            base = self.bases[line]
            stack[base + 1] = kernels.first
            for row in range(base + 1, base + self.lots[line]):
                stack[row + 1] = stack[row] @ kernels.further
        return stack

    def copy(self) -> "Sketch":
        """The same plan, to be changed apart from this one."""
        other = copy(self)
        for name in ("counts", "forms", "tables", "values", "wipes", "rewards", "demands"):
            setattr(other, name, getattr(self, name).copy())
        return other

    @property
    def score(self) -> float:
        """The plan's value, less its fees and its shortfalls."""
        fees = _splits(self.counts) + _VOLLEY_FEES * _splits(self._members @ self.counts)
        return float(self.values.sum() - self.fee * fees)

    def reorder(self, order: Iterable[int], targets: Iterable[int] | None = None) -> None:
        """Have the units attack in this order. It can matter only to `targets`."""
        self.order = list(order)
        self._ranks = np.argsort(self.order)[self.owners] * len(self.lots) + np.arange(
            len(self.lots)
        )
        self.refresh(range(len(self.values)) if targets is None else targets)

    def firing(self, target: int) -> Array:
        """The lines aimed at a target, in the order that they fire."""
        lines = np.flatnonzero(self.counts[:, target])
        return lines[np.argsort(self._ranks[lines])]

    def matrices(self, target: int, lines: Sequence[int] | Array) -> list[Array]:
        """What the lots of these lines do to a target."""
        return [self.stacks[target][self.bases[line] + self.counts[line, target]] for line in lines]

    def refresh(self, targets: Iterable[int]) -> None:
        """Work out the tables of targets whose lots or rewards have changed."""
        for target in targets:
            lines, stack, demand = self.firing(target), self.stacks[target], self.demands[target]
            matrices, size = self.matrices(target, lines), stack.shape[1]
            before = np.zeros((len(lines) + 1, size))
            after = np.zeros((len(lines) + 1, size, 2))
            before[0, 0], after[-1, :, 0], after[-1, -1, 1] = 1, self.rewards[target], 1
            for place, matrix in enumerate(matrices):
                before[place + 1] = before[place] @ matrix
                after[-2 - place] = matrices[-1 - place] @ after[-1 - place]
            ranks = self._ranks[lines]
            first = ranks.searchsorted(self._ranks)[self._lines]
            last = ranks.searchsorted(self._ranks, "right")[self._lines]
            value, wipe = (before[first, None] @ stack @ after[last])[:, 0].T
            short = self.penalty * np.maximum(demand - wipe, 0)
            self.tables[target] = value - short + self._barred[target]
            value, self.wipes[target] = after[0, 0]
            self.values[target] = value - self.penalty * max(demand - self.wipes[target], 0)
            self.work[0] += stack.size + 100_000

    def gains(self, lines: Array, lots: Array) -> Array:
        """[line, target]: what so many more lots of each line would add."""
        counts = np.minimum(self.counts[lines] + lots[:, None], self.lots[lines, None])
        rows = self.bases[lines, None] + counts
        return np.asarray(self.tables[np.arange(len(self.values)), rows] - self.values)

    def withdraw(self, lines: Sequence[int]) -> None:
        """Aim these lines at nothing."""
        touched = np.flatnonzero(self.counts[lines].any(0))
        self.counts[lines] = 0
        self.refresh(touched)

    def place(self, lines: Iterable[int]) -> None:
        """Aim each of these lines, whole, where it adds most."""
        for line in lines:
            if self.board.able[line]:
                target = int(self.gains(np.array([line]), self.lots[[line]]).argmax())
                self.counts[line, target] = self.lots[line]
                self.refresh([target])

    def moves(self) -> tuple[Array, Array, Array, Array]:
        """Each line, target and lots that could be withdrawn; [those, new target]: the gain."""
        lines, sources = self.counts.nonzero()
        held = self.counts[lines, sources]
        lots = np.arange(held.sum()) - np.repeat(np.cumsum(held) - held, held) + 1
        lines, sources, held = (np.repeat(each, held) for each in (lines, sources, held))
        every, volleys = np.arange(len(lines)), (self._members @ self.counts)[self.owners[lines]]
        paid = (self.counts[lines] == 0) + _VOLLEY_FEES * (volleys == 0)
        saved = (lots == held) + _VOLLEY_FEES * (volleys[every, sources] == lots)
        kept = self.tables[sources, self.bases[lines] + held - lots] - self.values[sources]
        change = self.gains(lines, lots) - self.fee * paid + (kept + self.fee * saved)[:, None]
        change[every, sources] = -np.inf
        return lines, sources, lots, change

    def move(self, line: int, source: int, lots: int, target: int) -> None:
        """Aim some lots of a line at another target."""
        self.counts[line, source] -= lots
        self.counts[line, target] += lots
        self.refresh((source, target))

    def descend(self) -> None:
        """Move lots from one target to another, best move first, until none gains."""
        while self.counts.any():
            lines, sources, lots, change = self.moves()
            row, target = divmod(int(change.argmax()), len(self.values))
            if change[row, target] <= self.tie:
                return
            self.move(lines[row], sources[row], lots[row], target)

    def activations(self) -> list[Activation]:
        """The plan, as each unit's declaration."""
        aims: dict[int, list[tuple[int, int]]] = {attacker: [] for attacker in self.order}
        for line, target in np.argwhere(self.counts).tolist():
            aims[self.owners[line]] += [(line, target)] * self.counts[line, target]
        declare = self.board.arsenal.activation
        return [declare(each, self.forms[each], own) for each, own in aims.items() if own]


def _splits(counts: Array) -> int:
    """The targets of each row beyond its first."""
    return int(np.count_nonzero(counts) - np.count_nonzero(counts.any(1)))
