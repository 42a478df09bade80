"""The response to save dice under any rules, by walking the faces in their order.

Let T be the move that one die of some face makes. With k dice left, all of this face or later
ones, j of them show this face with a binomial chance, and the rest go on from T^j. Faces that no
model tells apart are one step. `lines` gives the same response much faster, for the usual rules.
"""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.warhammer.compile.allocation import Order, leading
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.blows import Blows
from oddsmith.warhammer.engine.states import Index, Moves, State
from oddsmith.warhammer.engine.steps import widened


@cache
def face_weights(needs: int, reroll: str) -> tuple[int, ...]:
    """The chance of each face in 36ths, after the re-rolls of a model that needs this roll."""
    again = {"none": 0, "ones": 1, "failed": needs - 1}[reroll]
    return tuple(again + 6 * (face > again) for face in range(1, 7))


class Walk:
    """See `steps.Response`."""

    def __init__(
        self,
        routes: Sequence[tuple[State, Order]],
        ends: Index,
        most: int,
        needs: Sequence[int],
        weights: Sequence[int],
        blows: Blows,
    ) -> None:
        self.most, self.numbers, self._ends = most, blows.numbers, ends
        target, numbers = blows.target, blows.numbers
        nodes = Index()
        firsts = [(state, leading(order, state, target)) for state, order in routes]
        self._routes = np.array([nodes[first] for first in firsts])
        # For each node: the roll needed, and where failing leads.
        failures: list[tuple[int, Any]] = []
        frontier, depth = list(nodes), 0
        while frontier:
            known = len(nodes)
            for state, order in frontier:
                if not order or depth == most:
                    failures.append((0, ()))
                    continue

                def pick(now: State, order: Order = order) -> int | None:
                    rest = leading(order, now, target)
                    return max(rest[0], ~rest[0]) if rest else None

                pool = max(order[0], ~order[0])
                after = blows.failed_save(state, pool, pick).items()
                moves = [(nodes[then, leading(order, then, target)], p) for then, p in after]
                failures.append((needs[pool], moves))
            frontier, depth = list(nodes)[known:], depth + 1
        self._places = np.array([ends[state] for state, _ in nodes])
        self._size = len(nodes)

        sorting, reroll = blows.ruleset.save_order, blows.batch.reroll_saves
        rolls = sorted({needed for needed, _ in failures})
        self._faces: list[tuple[int, dict[int, Any]]] = []  # weight, and each roll's chance to fail
        if sorting == "rolled":
            ways = {r: sum(face_weights(r, reroll)[: r - 1]) for r in rolls if r}
            self._faces.append((36, {r: numbers.ratio(n, 36) for r, n in ways.items()}))
        else:
            faces = range(6, 0, -1) if sorting == "descending" else range(1, 7)
            for failing, alike in groupby(faces, lambda face: [r for r in rolls if face < r]):
                if weight := sum(weights[face - 1] for face in alike):
                    self._faces.append((weight, dict.fromkeys(failing, 1)))
        self._moves = [self._moves_of(failures, fails) for _, fails in self._faces]

    def _moves_of(self, failures: list[tuple[int, Any]], fails: dict[int, Any]) -> list[Moves]:
        """One die's moves: all of them, those that save, and those that fail."""
        saved, failed = [], []
        for node, (needed, moves) in enumerate(failures):
            chance = fails.get(needed, 0)
            if chance != 1:
                saved.append((node, node, 1 - chance))
            failed += [(node, then, chance * p) for then, p in moves if chance]
        shape = (self._size, self._size)
        return [Moves(edges, shape, self.numbers) for edges in (saved + failed, saved, failed)]

    def _splits(self, step: int) -> Array:
        """`[k, j]`: of k dice that show this step's faces or later ones, j show this step's."""
        left = sum(weight for weight, _ in self._faces[step:])
        return self.numbers.binomials(self.most, self._faces[step][0], left)

    def pull(self, values: Array) -> Array:
        size, numbers = self.most + 1, self.numbers
        cells = self._size * size * values.shape[1]
        budget.check_passes(numbers, cells, size * len(self._faces) // 4)
        # [node, dice left, column]; one row of dice while their number makes no difference.
        value = values[self._places][:, None]
        for step in reversed(range(len(self._faces))):
            moves, _, failed = self._moves[step]
            splits = self._splits(step)
            if value.shape[1] == 1:
                if failed.edges:
                    powers = [value]
                    for _ in range(self.most):
                        powers.append(moves.pull(powers[-1]))
                    value = numbers.matmul(splits, np.concatenate(powers, axis=1))
                continue
            total = numbers.zeros(value.shape)
            for j in range(size):
                total[:, j:] += splits[j:, j, None] * value
                if j < self.most:
                    value = moves.pull(value[:, :-1])
            value = total
        return np.broadcast_to(value, (self._size, size, values.shape[1])).take(self._routes, 0)

    def push(self, chances: Array, count: bool) -> Array:
        size, numbers = self.most + 1, self.numbers
        cells = self._size * size * chances.shape[2] * size**count
        budget.check_passes(numbers, cells, size * len(self._faces) // 4)
        # [node, dice left, column, tally]
        going = numbers.zeros((self._size, size, chances.shape[2], 1))
        np.add.at(going, self._routes, chances[..., None])
        going = widened(going, self.most * count)
        last = max((step for step, moves in enumerate(self._moves) if moves[2].edges), default=-1)
        for step in range(last + 1):
            moves, saved, failed = self._moves[step]
            splits, total = self._splits(step), None
            for j in reversed(range(size)):
                arriving = splits[j:, j, None, None] * going[:, j:]
                if step == last:  # no later die changes anything, so their number is forgotten
                    arriving = arriving.sum(1, keepdims=True)
                if total is not None:
                    moved = (saved if count else moves).push(total)
                    if count:
                        moved[..., 1:] += failed.push(total)[..., :-1]
                    arriving[:, : moved.shape[1]] += moved
                total = arriving
            assert total is not None
            going = total
        result = numbers.zeros((len(self._ends), *going.shape[2:]))
        np.add.at(result, self._places, going.sum(1))
        return result.transpose(0, 2, 1)
