"""A mean that no play can beat.

Put a price on each lot of each weapon. Let each target, alone, buy lots one purchase after
another, seeing every result, on its generous tracks. Any real play is a way to shop for all the
targets, and pays at most for one legal loadout of every unit. So the targets' best profits plus
the price of the dearest loadouts bound every play, whatever the prices; they are then moved to
bring that sum down.

A target may buy most lines again and again. Those on which it spends most it may buy only once,
as it really can, which takes a state for each subset of them.
"""

from collections.abc import Callable
from itertools import chain

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.warhammer.decisions.turn.board import Board, Column

_MOST_ONCE = 7
_CELLS_ONCE = 150_000
_TIE = 1e-11
_DEEPEST_CUT = 0.5


class Buyer:
    """One target's shopping."""

    def __init__(self, column: Column, board: Board) -> None:
        self._lots = np.array([line.lots for line in board.arsenal.lines])
        self.rewards = column.rewards(column.generous, board.phase)
        size = len(self.rewards)
        wares = [(line, k) for line, own in column.kernels.items() for k in own.generous]
        self.lines = np.array([line for line, _ in wares], int)
        self.kernels = np.array([kernel for _, kernel in wares]).reshape(-1, size, size)
        self.smooth = column.generous.progress / column.generous.progress[-1] * self.rewards[-1]
        # A purchase is repeated until it changes something, so that every policy ends.
        moving = np.triu(self.kernels, 1).sum(2)
        self._tries = np.where(moving > 1e-12, 1 / np.maximum(moving, 1e-12), 0)
        onward = np.triu(self.kernels, 1) * self._tries[..., None]
        self._onward = np.concatenate([onward, np.zeros((1, size, size))])
        """The last ware, at index -1, is to buy no more."""
        self.spent = np.zeros(len(self._lots))
        self._habit = np.full(size, -1)
        """The last policy with every line unlimited, which is a good start for the next."""
        self._powers: dict[int, list[Array]] = {}

    def once(self) -> list[int]:
        """The lines that are worth limiting to one purchase."""
        most = min(_MOST_ONCE, int(np.log2(max(_CELLS_ONCE / len(self.rewards) ** 2, 1))))
        return [line for line in np.argsort(-self.spent)[:most].tolist() if self.spent[line] > 0]

    def shop(self, prices: Array, once: list[int]) -> tuple[float, Array, Array]:
        """The best profit, and by line, the mean lots bought and the most that one is worth."""
        size, free = len(self.rewards), ~np.isin(self.lines, once)
        fees = self._tries * prices[self.lines, None]
        fees = np.vstack(
            [np.where(free[:, None] & (self._tries > 0), fees, np.inf), np.zeros(size)]
        )
        bits, lots, moves = self._single_purchases(once)
        lines = np.array(once, int)[np.log2(bits).astype(int)]
        costs = lots * prices[lines]
        subsets = np.arange(1 << len(once))
        sizes = sum((subsets >> place & 1 for place in range(len(once))), 0 * subsets)
        values, levels = np.zeros((len(subsets), size)), []
        policy = np.full((len(subsets), size), -1)
        policy[0] = self._habit if not once else -1
        for left in (subsets[sizes == count] for count in range(len(once) + 1)):
            leave, bought = np.tile(self.rewards, (len(left), 1)), np.full((len(left), size), -1)
            if left[0]:
                offers = values[left & ~bits[:, None]] @ moves.transpose(0, 2, 1)
                offers -= np.where(left & bits[:, None], costs[:, None], np.inf)[..., None]
                bought = np.where(offers.max(0) > leave + _TIE, offers.argmax(0), -1)
                leave = np.maximum(leave, offers.max(0))
            values[left], policy[left], system = self._repeats(
                fees, leave, policy[left & (left - 1)]
            )
            levels.append((left, bought, system))

        self._habit = self._habit if once else policy[0]

        used, arriving = np.zeros(len(prices)), np.zeros(values.shape)
        arriving[-1, 0] = 1
        for left, bought, system in reversed(levels):
            visits = np.linalg.solve(system.transpose(0, 2, 1), arriving[left, :, None])[..., 0]
            row, state = np.nonzero(policy[left] >= 0)
            ware = policy[left][row, state]
            tries = self._tries[ware, state]
            np.add.at(used, self.lines[ware], visits[row, state] * tries)
            row, state = np.nonzero((policy[left] < 0) & (bought >= 0) & (visits > 0))
            ware, chance = bought[row, state], visits[row, state]
            np.add.at(used, lines[ware], chance * lots[ware])
            np.add.at(arriving, left[row] & ~bits[ware], chance[:, None] * moves[ware, state])
        self.spent = 0.8 * self.spent + used * prices
        worth = np.zeros(len(prices))
        gains = values @ self.kernels.transpose(0, 2, 1) - values
        np.maximum.at(worth, self.lines, free * gains.max((1, 2), initial=0))
        gains = values[subsets & ~bits[:, None]] @ moves.transpose(0, 2, 1) - values
        gains *= (subsets & bits[:, None] > 0)[..., None]
        np.maximum.at(worth, lines, gains.max((1, 2), initial=0) / lots)
        return float(values[-1, 0]), used, worth

    def _single_purchases(self, once: list[int]) -> tuple[Array, Array, Array]:
        """For each way to buy one of these lines: its bit, its lots and its matrix."""
        bits, lots, moves = list[int](), list[int](), list[Array]()
        for place, line in enumerate(once):
            for ware in np.flatnonzero(self.lines == line).tolist():
                powers = self._powers.setdefault(ware, [self.kernels[ware]])
                while len(powers) < self._lots[line]:
                    powers.append(powers[-1] @ powers[0])
                bits += [1 << place] * len(powers)
                lots += range(1, len(powers) + 1)
                moves += powers
        shape = (-1, *self.kernels.shape[1:])
        return np.array(bits, int), np.array(lots, int), np.array(moves).reshape(shape)

    def _repeats(self, costs: Array, leave: Array, policy: Array) -> tuple[Array, Array, Array]:
        """The best unlimited purchases, by policy iteration, for many sets of values on leaving.

        Returns the values, the policy, and the identity less that policy's matrix.
        """
        states = np.arange(leave.shape[1])
        while True:
            system = np.eye(len(states)) - self._onward[policy, states]
            gains = np.where(policy < 0, leave, -costs[policy, states])
            values = np.linalg.solve(system, gains[..., None])[..., 0]
            offers = (values @ self._onward.reshape(-1, len(states)).T).reshape(
                len(values), -1, len(states)
            )
            offers -= costs
            offers[:, -1] = leave
            better = offers.max(1) > values + _TIE * (1 + abs(values))
            if not better.any():
                return values, policy, system
            best = offers.argmax(1)
            policy = np.where(better, np.where(best == len(costs) - 1, -1, best), policy)


class _Market:
    """The lines' prices, and what the attackers can supply."""

    def __init__(self, board: Board, buyers: list[Buyer]) -> None:
        self._board, self._arsenal = board, board.arsenal
        self._lots = np.array([line.lots for line in board.arsenal.lines])
        self.prices = np.zeros(len(self._lots))
        for buyer in buyers:
            np.maximum.at(self.prices, buyer.lines, 0.85 * buyer.kernels[:, 0] @ buyer.smooth)
        self._level()

    def _totals(self, entry: list[list[int]]) -> list[float]:
        return [float(self.prices[option] @ self._lots[option]) for option in entry]

    def _level(self) -> None:
        """Make each option as dear as the dearest of its entry, which costs the bound nothing."""
        for entry in chain(*self._arsenal.choices.values()):
            if len(entry) > 1:
                totals = self._totals(entry)
                for option, total in zip(entry, totals, strict=True):
                    self.prices[option] *= max(totals) / total if total else 1

    def dearest(self) -> tuple[float, tuple[int, ...]]:
        """The price of the dearest legal loadouts, and each unit's form in them."""
        best: dict[tuple[frozenset[str], int], tuple[float, tuple[int, ...]]]
        best = {(frozenset(), 0): (0.0, ())}
        for number, attacker in enumerate(self._board.phase.attackers):
            before, best = best, {}
            for index, form in enumerate(attacker.forms):
                price = sum(max(self._totals(e)) for e in self._arsenal.choices[number, index])
                for (cards, spent), (total, forms) in before.items():
                    if form.card not in cards and spent + form.cost <= self._board.phase.cp:
                        key = cards | {form.card} - {""}, spent + form.cost
                        best[key] = max(best.get(key, (-1.0, ())), (total + price, (*forms, index)))
        return max(best.values())

    def lower_to(self, worth: Array) -> None:
        """Cut each price to the most that any buyer would pay. No profit changes."""
        self.prices = np.minimum(self.prices, np.maximum(worth, self.prices * _DEEPEST_CUT))
        self._level()

    def adjust(self, used: Array, forms: tuple[int, ...], rate: float) -> None:
        """Raise the price of what is bought more than it is supplied, and lower the rest."""
        share, steps = used / self._lots, np.zeros(len(used))
        weights = np.zeros(len(used))
        for (attacker, form), entries in self._arsenal.choices.items():
            for entry in entries:
                if total := max(self._totals(entry)):
                    taken = [self.prices[option] @ used[option] / total for option in entry]
                    excess = sum(taken) - (form == forms[attacker])
                    for option, own in zip(entry, taken, strict=True):
                        steps[option] = excess + share[option] - own
                    if form == forms[attacker]:
                        weights[entry[0]] = (self.prices * self._lots)[entry[0]]
        # Clipping keeps one greedy buyer from swamping the step, and must not shift its mean.
        clipped = np.clip(steps, -1, 2)
        if weights.any():
            mean = np.clip(np.average(steps, weights=weights), -1, 2)
            clipped += mean - np.average(clipped, weights=weights)
        self.prices = self.prices * np.exp(rate * clipped)
        self._level()


def bound(board: Board, rough: int, fine: int, advance: Callable[[], None] = lambda: None) -> float:
    """The lowest bound of `rough` rounds with every line unlimited, then `fine` rounds without."""
    buyers = [Buyer(column, board) for column in board.columns if column.kernels]
    market, lowest = _Market(board, buyers), sum(buyer.rewards[-1] for buyer in buyers)
    for rounds, limited, rate in ((rough, False, 0.12), (fine, True, 0.07)):
        best, kept, demand = np.inf, market.prices, None
        for number in range(rounds):
            shops = [each.shop(market.prices, each.once() if limited else []) for each in buyers]
            profits, bought, worth = map(np.array, zip(*shops, strict=True))
            market.lower_to(worth.max(0))
            supply, forms = market.dearest()
            if supply + profits.sum() < best:
                best, kept = supply + profits.sum(), market.prices
            demand = bought.sum(0) if demand is None else (demand + bought.sum(0)) / 2
            market.adjust(demand, forms, rate / (1 + number / 4))
            advance()
        market.prices, lowest = kept, min(lowest, best)
    return float(lowest)
