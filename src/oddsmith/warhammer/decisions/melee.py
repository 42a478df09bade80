"""A melee exchange: one unit fights, and the survivors of the other strike back."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from oddsmith.dice import Distribution
from oddsmith.dice.arithmetic import Number, arithmetic
from oddsmith.errors import InputError
from oddsmith.names import unique
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.program import Engine
from oddsmith.warhammer.engine.search import best_attack
from oddsmith.warhammer.engine.states import State
from oddsmith.warhammer.resolution import attack, points, summarise
from oddsmith.warhammer.results import BatchResult, GroupLosses, Points, Result
from oddsmith.warhammer.rules.profiles import map_weapons
from oddsmith.warhammer.rules.scenario import IDLE, ONE_WAY, Scenario

_HAZARD_LEFT_OUT = "Hazardous: the first unit's own losses do not carry into the blows it takes"


class Reply(NamedTuple):
    """What the unit that struck first loses in return."""

    wounds_lost: Distribution
    models_slain: Distribution
    p_wipe: Number
    groups: tuple[GroupLosses, ...]
    points: Points | None
    batches: tuple[BatchResult, ...]
    """The return attack's batches, as they would be if nobody fell first."""


class Exchange(NamedTuple):
    """Both halves of a fight."""

    first: Result
    reply: Reply
    ignored: tuple[str, ...]
    notes: tuple[str, ...]


@budget.question()
def exchange(scenario: Scenario, reply: Scenario | None = None, *, exact: bool = False) -> Exchange:
    """The attack, then the blows of whoever is left.

    `reply` is the return attack at full strength. Without it, the scenario's `strike_back`
    weapons attack its `attacker`.
    """
    engine = Engine(scenario, arithmetic(exact))
    program, notes = best_attack(engine)
    first, left_out = summarise(program, notes), []
    if reply is None:
        reply, left_out = _reversed(scenario), _one_way(scenario)
    elif [g.count for g in reply.attacker.groups] != [g.count for g in scenario.target.groups]:
        problem = "the reply's attacker must have the groups of the first attack's target."
        raise InputError(problem, field="reply")
    else:
        used = {line for line in {*scenario.notes} ^ {*reply.notes} if line.endswith(IDLE)}
        reply = reply.replace(notes=[line for line in reply.notes if line not in used])
        first = first._replace(
            ignored=tuple(line for line in first.ignored if ONE_WAY not in line),
            notes=tuple(line for line in first.notes if line not in used),
        )
    if first.hazardous:
        left_out.append(_HAZARD_LEFT_OUT)

    blades = map_weapons(reply.weapons, lambda weapon: weapon.replace(melee=True))
    answers: dict[Any, Result] = {}

    def blows(state: State) -> Any:
        """The key in `answers` of the return attack from this state."""
        unit = engine.target.with_losses(reply.attacker, state)
        left = tuple(g.models_left for g in unit.groups)
        key = (
            left,
            unit.weakened,
            tuple(g.total_wounds - g.wounds_lost <= (g.damaged_at or 0) for g in unit.groups),
        )
        if key not in answers:
            answers[key] = attack(reply.replace(attacker=unit, weapons=blades), exact=exact)
        return key

    chances: dict[Any, Any] = defaultdict(int)
    for state, chance in zip(program.states, program.run()[:, 0].tolist(), strict=True):
        chances[blows(state)] += max(chance, 0)
    weights, results = chances.values(), [answers[key] for key in chances]

    def mixed(parts: Sequence[Any], field: str) -> Distribution:
        return Distribution.mix(zip(weights, (getattr(part, field) for part in parts), strict=True))

    groups = []
    for parts in zip(*(result.groups for result in results), strict=True):
        slain, (name, models) = mixed(parts, "models_slain"), parts[0][:2]
        lost = mixed(parts, "wounds_lost")
        groups.append(GroupLosses(name, models, slain, lost, slain.exactly(models)))
    lost, slain = mixed(results, "wounds_lost"), mixed(results, "models_slain")
    back, batches = Engine(reply, engine.numbers), answers[blows(engine.start)].batches
    wipe, worth = slain.exactly(back.target.models), points(back, groups, [reply.attacker])
    theirs = (line for result in results for line in result.ignored if ONE_WAY not in line)
    return Exchange(
        first,
        Reply(lost, slain, wipe, tuple(groups), worth, batches),
        unique(first.ignored, theirs, left_out),
        unique(first.notes, *(result.notes for result in results)),
    )


def _reversed(scenario: Scenario) -> Scenario:
    if not scenario.strike_back:
        raise InputError("list the target's melee weapons here.", field="strike_back")
    attacker, target = (unit.replace(effects=()) for unit in (scenario.target, scenario.attacker))
    sides = {"weapons": scenario.strike_back, "attacker": attacker, "target": target}
    try:
        return Scenario.read({"ruleset": scenario.ruleset, **sides})
    except InputError as error:
        raise InputError(error.problem, field=error.field.replace("target", "attacker")) from None


def _one_way(scenario: Scenario) -> list[str]:
    effects = (*scenario.attacker.effects, *scenario.target.effects)
    return [f"{e.name or 'A unit effect'}: applied to the first attack only" for e in effects]
