"""A good fixed plan by local search on the sketch, and the unit whose dice to see first."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.warhammer.decisions.turn.arsenal import Activation, Choice
from oddsmith.warhammer.decisions.turn.board import Board
from oddsmith.warhammer.decisions.turn.sketch import Sketch

_SWAPS = 100


class Search:
    """Improves one plan until nothing helps, or until it has done so much work."""

    def __init__(self, board: Board) -> None:
        self._board, self._arsenal = board, board.arsenal
        self.best = self._empty = Sketch(board)
        empty, columns = self._empty, board.columns
        self._smooth = [
            column.sketch.progress / column.sketch.progress[-1] * reward[-1]
            for column, reward in zip(columns, empty.rewards, strict=True)
        ]
        """Rewards that count every wound, so that a first shot at a tough target has a value."""
        rows = empty.bases + empty.lots
        pairs = zip(empty.stacks, self._smooth, strict=True)
        self._punch = np.array([stack[rows, 0] @ smooth for stack, smooth in pairs]).T
        """[line, target]: that value, for the whole line alone."""

    def obvious(self) -> list[Activation]:
        """Each unit in turn fires all that it has at the target that is best for it alone."""
        plan = []
        for attacker in range(len(self._board.phase.attackers)):
            if found := list(self.alone(attacker)):
                plan.append(max(found, key=lambda each: each[0])[1])
        return plan

    def alone(self, attacker: int) -> Iterator[tuple[tuple[float, float], Activation]]:
        """A unit's whole attack on each target, with its value alone and its smooth value."""
        empty = self._empty
        for target, column in enumerate(self._board.columns):
            options = (self._hardest(entry, target) for entry in self._arsenal.choices[attacker, 0])
            if lines := [line for line in chain(*options) if line in column.kernels]:
                rows = (empty.bases + empty.lots)[lines]
                ends = reduce(
                    np.matmul, empty.stacks[target][rows[1:]], empty.stacks[target][rows[0], 0]
                )
                aims = [(line, target) for line in lines for _ in range(empty.lots[line])]
                worth = ends @ empty.rewards[target], ends @ self._smooth[target]
                yield worth, self._arsenal.activation(attacker, 0, aims)

    def _hardest(self, entry: Choice, target: int | None = None) -> list[int]:
        """The option that hits a target hardest, or else any target."""
        punch = self._punch.max(1) if target is None else self._punch[:, target]
        return max(entry, key=lambda option: punch[option].sum())

    def run(self, work: float) -> None:
        """Find a plan."""
        plan, arsenal = self._empty.copy(), self._arsenal
        units = range(len(plan.forms))
        lines = [line for u in units for e in arsenal.choices[u, 0] for line in self._hardest(e)]
        plan.rewards = list(self._smooth)
        plan.reorder(sorted(units, key=self._haste))
        plan.place(sorted(lines, key=lambda line: -self._punch[line].max()))
        plan.descend()
        plan.rewards = list(self._empty.rewards)
        plan.refresh(range(len(plan.values)))
        plan.descend()
        self.best = plan
        self.improve(work)

    def _haste(self, attacker: int) -> tuple[bool, float]:
        """Blast goes first, and then the heaviest blows, which waste most on the wounded."""
        weapons = [self._arsenal.lines[n].weapon for n in self._arsenal.lines_of(attacker, 0)]
        heaviest = max((float(weapon.damage.mean) for weapon in weapons), default=0)
        return not self._arsenal.needs[attacker, 0].fives, -heaviest

    def improve(self, work: float) -> None:
        """Try larger changes. The first round of profiles and stratagems is always finished."""
        limit, score = self.best.work[0] + work, -np.inf
        while self.best.score > score + self.best.tie and self.best.work[0] < limit:
            score = self.best.score
            self._rearm()
            self._spend()
            for trial in chain(self._bargains(), self._tilts(), self._swaps(), self._orders()):
                self._consider(trial)
                if self.best.work[0] > limit:
                    break

    def demand(self, target: int, chance: float) -> None:
        """Ask another chance of destroying a target."""
        self.best.demands[target] = chance
        self.best.refresh([target])
        self.best.descend()

    def _consider(self, trial: Sketch) -> None:
        trial.descend()
        if trial.score > self.best.score + trial.tie:
            self.best = trial

    def _bargains(self) -> Iterator[Sketch]:
        """The plan after its demands count for more and more, which meets them cheaply."""
        if demanded := np.flatnonzero(self.best.demands).tolist():
            trial = self.best.copy()
            for share in np.geomspace(1e-5, 1, 12).tolist():
                trial.penalty = share * self.best.penalty
                trial.refresh(demanded)
                trial.descend()
            yield trial

    def _tilts(self) -> Iterator[Sketch]:
        """The plan after each target is given up for a while, or pursued."""
        for target, smooth in enumerate(self._smooth):
            for weight in (0, 1.5, 4):
                trial = self.best.copy()
                if weight or trial.counts[:, target].any():
                    trial.rewards[target] = weight * smooth
                    trial.refresh([target])
                    trial.descend()
                    if (trial.counts != self.best.counts).any():
                        trial.rewards[target] = self._empty.rewards[target]
                        trial.refresh([target])
                        yield trial

    def _swaps(self) -> Iterator[Sketch]:
        """The plan after each of the moves that lose least, in case another then repays it."""
        if not self.best.counts.any():
            return
        lines, sources, lots, change = self.best.moves()
        for cell in np.argsort(-change, axis=None, kind="stable")[:_SWAPS].tolist():
            row, target = divmod(cell, change.shape[1])
            held = self.best.counts[lines[row], sources[row]]
            if np.isfinite(change[row, target]) and held >= lots[row]:
                trial = self.best.copy()
                trial.move(lines[row], sources[row], lots[row], target)
                yield trial

    def _orders(self) -> Iterator[Sketch]:
        """The plan with a unit first, or last, where that helps."""
        for attacker in self.best.order:
            for first in (True, False):
                trial = self.best.copy()
                aimed = np.flatnonzero(trial.counts[trial.owners == attacker].any(0))
                trial.reorder(_with(trial.order, attacker, first), aimed)
                if trial.score > self.best.score + trial.tie:
                    trial.refresh(range(len(trial.values)))
                    yield trial

    def _rearm(self) -> None:
        for attacker in range(len(self.best.forms)):
            for entry in self._arsenal.choices[attacker, self.best.forms[attacker]]:
                for option in entry if len(entry) > 1 else ():
                    if not self.best.counts[option].any() and self._punch[option].any():
                        trial = self.best.copy()
                        trial.withdraw(list(chain(*entry)))
                        trial.place(option)
                        self._consider(trial)

    def _spend(self) -> None:
        """Place stratagems, those that gain most for a point first."""
        rates = {}
        for attacker, form in self._arsenal.choices:
            if form not in (0, self.best.forms[attacker]):
                gain = self._reformed(self.best, attacker, form).score - self.best.score
                rates[attacker, form] = gain / max(self._arsenal.form(attacker, form).cost, 0.5)
        for attacker, form in sorted(rates, key=rates.__getitem__, reverse=True):
            if rates[attacker, form] > self.best.tie:
                for trial in self._afforded(self._reformed(self.best, attacker, form), attacker):
                    self._consider(trial)
        for attacker, form in enumerate(self.best.forms):
            if form:
                plain = self._reformed(self.best, attacker, 0)
                if plain.score >= self.best.score - plain.tie:
                    self.best = plain

    def _afforded(self, plan: Sketch, buyer: int) -> Iterator[Sketch]:
        """The plan, with other units' stratagems given up until it is legal."""
        forms = [self._arsenal.form(*each) for each in enumerate(plan.forms)]
        others = [unit for unit, form in enumerate(plan.forms) if form and unit != buyer]
        rivals = [unit for unit in others if forms[unit].card == forms[buyer].card]
        if not rivals and sum(form.cost for form in forms) <= self._board.phase.cp:
            yield plan
            return
        poorer = (self._reformed(plan, unit, 0) for unit in rivals or others)
        yield from self._afforded(max(poorer, key=lambda each: each.score), buyer)

    def _reformed(self, plan: Sketch, attacker: int, form: int) -> Sketch:
        """A unit in another form, with the weapons that it keeps aimed as they were."""
        arsenal, trial = self._arsenal, plan.copy()
        old, new = (arsenal.lines_of(attacker, each) for each in (plan.forms[attacker], form))
        trial.forms[attacker] = form
        shapes = [[(arsenal.lines[n].weapon.name, plan.lots[n]) for n in own] for own in (old, new)]
        able = [[self._board.able[line] for line in own] for own in (old, new)]
        if shapes[0] == shapes[1] and able[0] == able[1]:
            trial.counts[new], trial.counts[old] = plan.counts[old], 0
            trial.refresh(np.flatnonzero(plan.counts[old].any(0)))
        else:
            trial.withdraw(old)
            trial.place(chain(*map(self._hardest, arsenal.choices[attacker, form])))
        return trial

    def look_ahead(self) -> None:
        """Put first the unit whose result does most to tell the others what to do."""
        plan = self.best
        if any(plan.demands) or not plan.counts.any():
            return
        lines, targets = plan.counts.nonzero()
        lots = plan.counts[lines, targets]
        elsewhere = plan.gains(lines, lots)
        elsewhere[np.arange(len(lines)), targets] = 0
        other_use = np.zeros(plan.counts.shape)
        other_use[lines, targets] = elsewhere.max(1)
        losses = plan.values[targets] - plan.tables[targets, plan.bases[lines]]

        def foresight(attacker: int, target: int) -> float:
            firing = plan.firing(target)
            own, rest = (
                firing[(plan.owners[firing] == attacker) == side] for side in (True, False)
            )

            def yields(kept: Sequence[int] | Array) -> Array:
                matrices = plan.matrices(target, kept)[::-1]
                freed = other_use[rest, target].sum() - other_use[kept, target].sum()
                return np.asarray(
                    reduce(lambda v, m: m @ v, matrices, plan.rewards[target]) + freed
                )

            options = [yields(rest), yields(rest[:0])]
            options += [yields(rest[plan.owners[rest] != u]) for u in set(plan.owners[rest])]
            free = (plan.owners[lines] != attacker) & (plan.counts[lines, target] == 0)
            help = plan.stacks[target][plan.bases[lines[free]] + lots[free]] @ options[0]
            options += list(help - losses[free, None])
            first, *later = plan.matrices(target, own)
            ends = reduce(np.matmul, later, first[0])
            return float(ends @ np.max(options, axis=0) - plan.values[target])

        def worth(attacker: int) -> float:
            aimed = np.flatnonzero(plan.counts[plan.owners == attacker].any(0))
            return sum(foresight(attacker, target) for target in aimed.tolist())

        active = [attacker for attacker in plan.order if attacker in plan.owners[lines]]
        plan.reorder(_with(plan.order, max(active, key=worth), first=True))


def _with(order: list[int], attacker: int, first: bool) -> list[int]:
    others = [each for each in order if each != attacker]
    return [attacker, *others] if first else [*others, attacker]
