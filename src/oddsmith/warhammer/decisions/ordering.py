"""The defender's orders, ranked, and the rule to use at the table."""

from functools import cmp_to_key
from itertools import groupby, product
from typing import NamedTuple

from oddsmith.dice.arithmetic import Array, Number, arithmetic
from oddsmith.errors import LimitError
from oddsmith.warhammer.compile.allocation import MAX_ORDERS
from oddsmith.warhammer.compile.batch import CRITICAL_SAVE, SAVE
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.program import Engine, Program
from oddsmith.warhammer.engine.search import best_attack
from oddsmith.warhammer.engine.states import lower
from oddsmith.warhammer.resolution import ignored, losses, number
from oddsmith.warhammer.rules.scenario import Scenario


class Ranked(NamedTuple):
    """One policy and its losses. `mean` and `sd` are of models slain."""

    order: tuple[str, ...] | str
    goal: Number
    mean: Number
    sd: float
    wounds_lost: Number
    p_no_losses: Number
    p_wipe: Number


class Advice(NamedTuple):
    """Declare `order` when there are from `fewest` to `most` saves to roll."""

    fewest: int
    most: int
    order: tuple[str, ...]
    pending: dict[str, int]
    """The batch's other wounds, which are known by then: devastating ones, say."""


class Orders(NamedTuple):
    """Every legal order, best first, beside the best policy."""

    ruleset: str
    goal: str
    orders: tuple[Ranked, ...]
    best: Ranked
    rule_for: str
    """The batch that `rule` is for: the first."""
    rule: tuple[Advice, ...]
    ignored: tuple[str, ...]
    notes: tuple[str, ...]


@budget.question()
def orders(scenario: Scenario, *, exact: bool = False) -> Orders:
    """Rank every order that is legal when the attack starts, each held for the whole attack.

    All of them face the same attack: the best one against the best defence.
    """
    engine = Engine(scenario.replace(order="best"), arithmetic(exact))
    allocation = engine.allocation
    try:
        every = allocation.orders(engine.start, None)
    except LimitError:
        raise LimitError(
            f"the groups have more than {MAX_ORDERS:,} legal orders, too many to rank. Merge some "
            "groups, or try a few orders with `attack --order`."
        ) from None
    legal = dict.fromkeys(tuple(allocation.names(order)) for order in every)
    best, notes = best_attack(engine)
    play = best.salvos
    rows, before = [], budget.spent()
    for names in legal:
        fixed = allocation.ranked([scenario.target.index(name) for name in names])
        rows.append(_ranked(Program(engine, play, fixed), names))
        budget.expect((budget.spent() - before) * len(legal) // len(rows))

    def compare(a: tuple[Ranked, Array], b: tuple[Ranked, Array]) -> int:
        return int(lower(b[1], a[1], len(a[1]))) - int(lower(a[1], b[1], len(a[1])))

    rule = _rule(best) if scenario.ruleset.allocation == "each-batch" and play else ()
    return Orders(
        scenario.ruleset.name,
        scenario.goal,
        tuple(row for row, _ in sorted(rows, key=cmp_to_key(compare))),
        _ranked(best, tuple(allocation.names(best.fixed)) if best.fixed else "best")[0],
        play[0].name if rule else "",
        rule,
        ignored(best),
        (*scenario.notes, *notes),
    )


def _ranked(program: Program, order: tuple[str, ...] | str) -> tuple[Ranked, Array]:
    engine, chances = program.engine, program.run()[:, 0]
    criteria = chances @ engine.values(program.states, engine.criteria)
    lost, slain, wipe, _ = losses(engine, program.states, chances)
    goal = number(criteria[0], engine.numbers)
    return Ranked(order, goal, slain.mean, slain.sd, lost.mean, slain.exactly(0), wipe), criteria


def _rule(program: Program) -> tuple[Advice, ...]:
    """The best order for the first batch's first saves, for each count that it can have."""
    engine, resolver = program.engine, program.firings[0].first
    counts, joint = resolver.now + resolver.held, resolver.offence
    if counts[0] not in (SAVE, CRITICAL_SAVE):
        return ()
    advice = []
    for others in product(*map(range, joint.shape[1:])):
        pending = dict(zip(counts[1:], others, strict=True))

        def declared(saves: int, pending: dict[str, int] = pending) -> tuple[str, ...]:
            known = {(0, name): n for name, n in (pending | {counts[0]: saves}).items()}
            order = program.decision(0, (0, counts[0]), engine.start, known)
            return tuple(engine.allocation.names(order))

        possible = [saves for saves in range(1, len(joint)) if joint[(saves, *others)]]
        for order, run in groupby(possible, declared):
            saves = list(run)
            advice.append(Advice(saves[0], saves[-1], order, pending))
    return tuple(advice)
