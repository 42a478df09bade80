"""A fixed plan's exact outcome, step by step."""

from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.dice import Distribution
from oddsmith.warhammer.decisions.turn.arsenal import Activation, Volley
from oddsmith.warhammer.decisions.turn.board import Board
from oddsmith.warhammer.decisions.turn.outcomes import Spread
from oddsmith.warhammer.resolution import hazard, losses
from oddsmith.warhammer.results import Hazard


class Aim(NamedTuple):
    """Some copies of a weapon, and their target."""

    name: str
    count: int  # type: ignore[assignment]
    target: str
    bearer: str


class Step(NamedTuple):
    """One unit's attack."""

    attacker: str
    stratagem: str | None
    cost: int
    weapons: tuple[Aim, ...]
    value: float
    """What it adds to the steps before it, on average."""
    hazardous: Hazard[Distribution] | None


class Fate(NamedTuple):
    """What becomes of one target. `models` and `wounds` are what it has now."""

    name: str
    worth: float
    models: int
    wounds: int
    value: float
    p_wipe: float
    models_slain: Distribution
    wounds_lost: Distribution
    kill: float | None
    """The chance of destroying it that was asked for."""


class Plan(NamedTuple):
    """Steps that are fixed before any dice."""

    value: float
    cost: int
    steps: tuple[Step, ...]
    targets: tuple[Fate, ...]

    @property
    def shortfall(self) -> float:
        """By how much it misses the chances that were asked for, in all."""
        return sum(max((fate.kill or 0) - fate.p_wipe - 1e-12, 0) for fate in self.targets)


class Scorer:
    """Scores plans. Those that begin alike on a target share that work."""

    def __init__(self, board: Board) -> None:
        self._board, self._victims = board, [column.victim for column in board.columns]
        self._steps: dict[Activation, Step] = {}
        self._spreads: dict[tuple[Volley, ...], Spread] = {}

    def score(self, activations: Sequence[Activation]) -> Plan:
        """The plan of these declarations, in this order."""
        taken: list[tuple[Volley, ...]] = [() for _ in self._victims]
        steps = []
        for activation in activations:
            gain = 0.0
            for volley in activation.volleys:
                gain -= self._value(volley.target, taken[volley.target])
                taken[volley.target] += (volley,)
                gain += self._value(volley.target, taken[volley.target])
            if activation not in self._steps:
                self._steps[activation] = self._step(activation)
            steps.append(self._steps[activation]._replace(value=max(gain, 0.0)))
        fates = tuple(self._fate(*each) for each in enumerate(taken))
        cost = sum(step.cost for step in steps)
        return Plan(sum(fate.value for fate in fates), cost, tuple(steps), fates)

    def _spread(self, target: int, volleys: tuple[Volley, ...]) -> Spread:
        if not volleys:
            return self._victims[target].fresh
        if volleys not in self._spreads:
            before = self._spread(target, volleys[:-1])
            self._spreads[volleys] = self._victims[target].after(volleys[-1], before)
        return self._spreads[volleys]

    def _value(self, target: int, volleys: tuple[Volley, ...]) -> float:
        states, chances = self._spread(target, volleys)
        return float(chances @ self._victims[target].values(states))

    def _fate(self, target: int, volleys: tuple[Volley, ...]) -> Fate:
        victim = self._victims[target]
        lost, slain, wipe, _ = losses(victim.engine, *self._spread(target, volleys))
        return Fate(
            name=victim.quarry.name,
            worth=victim.worth,
            models=victim.target.models,
            wounds=sum(victim.target.totals) - sum(victim.target.start),
            value=self._value(target, volleys),
            p_wipe=min(float(wipe), 1.0),
            models_slain=slain,
            wounds_lost=lost,
            kill=victim.quarry.kill,
        )

    def _step(self, activation: Activation) -> Step:
        arsenal, aims = self._board.arsenal, []
        firsts = arsenal.lines_of(activation.attacker, activation.form)
        for volley in activation.volleys:
            for line, lots in volley.lots:
                weapon = arsenal.lines[line].part(lots)
                name = weapon.name or f"weapon {firsts.index(line) + 1}"
                target = self._victims[volley.target].quarry.name
                aims.append(Aim(name, weapon.count, target, weapon.bearer))
        plays = [self._victims[volley.target].play(volley) for volley in activation.volleys]
        risk = hazard(plays[0][0], [salvo for _, salvos in plays for salvo in salvos])
        form = arsenal.form(activation.attacker, activation.form)
        name = self._board.phase.attackers[activation.attacker].name
        return Step(name, form.stratagem or None, form.cost, tuple(aims), 0.0, risk)
