"""The answer for a phase: what to do now, the whole plan, and how good it is."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import NamedTuple

from oddsmith.dice import Distribution
from oddsmith.errors import LimitError
from oddsmith.names import unique
from oddsmith.warhammer.decisions.turn.arsenal import Activation
from oddsmith.warhammer.decisions.turn.board import Board
from oddsmith.warhammer.decisions.turn.bound import bound
from oddsmith.warhammer.decisions.turn.notes import assumed, warnings
from oddsmith.warhammer.decisions.turn.phase import Phase
from oddsmith.warhammer.decisions.turn.scoring import Aim, Fate, Plan, Scorer
from oddsmith.warhammer.decisions.turn.search import Search
from oddsmith.warhammer.decisions.turn.small import Solver
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.results import Hazard


class Effort(NamedTuple):
    """How much work a plan gets. It is counted, so every machine gives the same answer."""

    search: float
    rough: int
    fine: int
    solve: bool = True
    """Whether a small phase is solved exactly."""


FIRST, AGAIN = Effort(8e8, 25, 12), Effort(1.3e8, 10, 0)
_DEMAND_ROUNDS = 5
_DECIDING = 20
"""The search's share of the progress bar, in steps."""


class Next(NamedTuple):
    """What to do now, and what that alone does to its targets."""

    attacker: str
    stratagem: str | None
    cost: int
    weapons: tuple[Aim, ...]
    value: float
    hazardous: Hazard[Distribution] | None
    targets: tuple[Fate, ...]
    why: str


class Turn(NamedTuple):
    """Every figure is an exact mean or chance, for the plan that it describes."""

    ruleset: str
    goal: str
    next: Next | None
    plan: Plan
    obvious: Plan
    """Each unit in turn at the target that is best for it alone, with no stratagem."""
    gain: float
    best: float | None
    bound: float
    fired: tuple[str, ...]
    idle: tuple[str, ...]
    """The units with nothing to attack."""
    assumed: tuple[str, ...]
    """The simplifications that the plans, the best play and the bound all share."""
    ignored: tuple[str, ...]
    unchecked: tuple[str, ...]
    notes: tuple[str, ...]


class Decision(NamedTuple):
    """The plans of a phase, as declarations."""

    steps: list[Activation]
    obvious: list[Activation]
    first: list[Activation]
    """What to do now, if there is anything."""
    best: float | None = None
    """The mean under the best play, which takes no account of demands."""


def decide(board: Board, scorer: Scorer, effort: Effort) -> Decision:
    """Search for a plan, and then solve the phase if it is small."""
    if not any(board.able.values()):
        return Decision([], [], [], 0.0)
    search = Search(board)
    obvious = search.obvious()

    def merit(steps: list[Activation]) -> tuple[float, float]:
        plan = scorer.score(steps)
        return -plan.shortfall, plan.value

    steps = max([*_searched(search, scorer, effort.search), obvious], key=merit)
    if effort.solve:
        with suppress(LimitError), budget.question():
            solver, (surplus, value) = Solver(board), merit(steps)
            best, adaptive = solver.best()
            steps = solver.fixed(0 if surplus else value)
            demands = any(target.kill for target in board.phase.targets)
            return Decision(steps, obvious, steps[:1] if demands else adaptive, best)
    return Decision(steps, obvious, steps[:1])


def plan_turn(
    phase: Phase, progress: Callable[[int, int], None] | None = None, effort: Effort | None = None
) -> Turn:
    """Plan a phase. Once a unit has fired, speed counts for more than a tight bound."""
    effort, done = effort or (AGAIN if phase.fired else FIRST), count(1)
    total = len(phase.targets) + _DECIDING + effort.rough + effort.fine

    def advance(steps: int = 1) -> None:
        if progress:
            progress(min(max(islice(done, steps)), total), total)

    board = Board(phase, advance)
    scorer = Scorer(board)
    steps, plain, first, solved = decide(board, scorer, effort)
    plan, obvious = scorer.score(steps), scorer.score(plain)
    advance(_DECIDING)
    ceiling = bound(board, effort.rough, effort.fine, advance) if solved is None else solved
    advance(total)
    if (
        plan.value <= ceiling * (1 + 1e-9) + 1e-9
    ):  # Rounding may put a perfect plan above its bound.
        ceiling = max(ceiling, plan.value)
    best = None if solved is None or any(target.kill for target in phase.targets) else ceiling
    now = _next(scorer.score(first), plan, best) if first else None
    armed = {step.attacker for step in plan.steps}
    ignored, unchecked, caveats = _left_out(board, [*first, *steps])
    return Turn(
        ruleset=phase.ruleset.name,
        goal=phase.goal,
        next=now,
        plan=plan,
        obvious=obvious,
        gain=plan.value - obvious.value,
        best=best,
        bound=ceiling,
        fired=unique(phase.fired),
        idle=tuple(each.name for each in phase.attackers if each.name not in armed),
        assumed=unique(assumed(board)) if first else (),
        ignored=ignored,
        unchecked=unchecked,
        notes=unique(warnings(board, plan, [*first, *steps]), caveats, phase.notes),
    )


def _searched(search: Search, scorer: Scorer, work: float) -> Iterator[list[Activation]]:
    """The best plan found. Where the sketch flattered a demand, more that ask it for more."""
    search.run(work)
    search.look_ahead()
    for round_ in range(1, _DEMAND_ROUNDS + 1):
        yield (steps := search.best.activations())
        if not (plan := scorer.score(steps)).shortfall:
            return
        for target, fate in enumerate(plan.targets):
            if fate.kill and fate.p_wipe < fate.kill:
                asked = max(search.best.wipes[target], search.best.demands[target])
                search.demand(target, asked + round_ * (fate.kill - fate.p_wipe))
        search.improve(work / _DEMAND_ROUNDS)


def _next(alone: Plan, plan: Plan, best: float | None) -> Next:
    [step] = alone.steps
    aimed = {aim.target for aim in step.weapons}
    followers = [
        later.attacker
        for later in plan.steps
        if later.attacker != step.attacker and aimed & {aim.target for aim in later.weapons}
    ]
    if len(plan.steps) == 1:
        why = "It is the only unit left with a target."
    elif best is not None:
        why = "Every order and every target was tried, and no other first step does better."
    elif any(fate.kill for fate in plan.targets):
        why = "It is the first step of the best plan found for the chances that you asked for."
    else:
        why = "Of the plan's steps, its result does most to tell the other units what to do."
    if followers:
        others = ", ".join(followers[:3]) + (" and others" if followers[3:] else "")
        why += f" If it does well, that frees {others} for other targets."
    return Next(*step, tuple(fate for fate in alone.targets if fate.name in aimed), why)


def _left_out(
    board: Board, steps: Sequence[Activation]
) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """What is ignored, what is unchecked and the caveats, of every unit that could take part."""
    arsenal, phase = board.arsenal, board.phase
    armed = sorted({arsenal.lines[line].attacker for line, own in board.able.items() if own})
    forms = [arsenal.form(unit, 0) for unit in armed]
    forms += [arsenal.form(step.attacker, step.form) for step in steps]
    targets = [column.victim.quarry for column in board.columns if column.kernels]
    volleys = [(board.columns[v.target].victim, v) for step in steps for v in step.volleys]
    return (
        unique(
            phase.ignored,
            *(each.ignored for each in forms),
            *(each.ignored for each in targets),
            *(victim.ignored.get(volley, ()) for victim, volley in volleys),
        ),
        unique(*(each.unchecked for each in forms), *(each.unchecked for each in targets)),
        unique(*(victim.caveats.get(volley, ()) for victim, volley in volleys)),
    )
