"""The attacker's best play, and what each choice in it is worth."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oddsmith.dice.arithmetic import arithmetic
from oddsmith.warhammer.compile.compiler import AS_WRITTEN, Tactic
from oddsmith.warhammer.compile.salvo import Loadouts, Salvo, gather
from oddsmith.warhammer.decisions.scores import Score, gain, score
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.program import Engine
from oddsmith.warhammer.engine.search import best_attack, defend
from oddsmith.warhammer.resolution import TACTICS, summarise
from oddsmith.warhammer.results import Result
from oddsmith.warhammer.rules.scenario import Scenario


class Choice(NamedTuple):
    """One departure from the obvious play, and what it gains by itself."""

    kind: str
    """`weapons`, `weapon_order`, or a field of the batch's tactic such as `lethal_hits`."""
    what: str
    taken: bool
    """Whether the best play makes it."""
    gain: Score


class Plan(NamedTuple):
    """The best attack beside the obvious one: the first profiles, as listed and as written."""

    best: Score
    obvious: Score
    gain: Score
    choices: tuple[Choice, ...]
    result: Result
    """The best attack's answer. Its batches are in the order to fire them."""


@budget.question()
def plan(scenario: Scenario, *, exact: bool = False) -> Plan:
    """Search every profile, weapon order and tactic against the defender's replies.

    Order and tactics are valued with the best play's weapons.
    """
    engine = Engine(scenario, arithmetic(exact))
    program, notes = best_attack(engine, everything=True)
    best, play = score(program), program.salvos
    loadouts = Loadouts.of(scenario.armed)
    first = gather(engine.compiler, loadouts.weapons([0] * len(loadouts.options)))
    in_order = [salvo.using(AS_WRITTEN) for salvo in play]
    listed = sorted(in_order, key=lambda salvo: salvo.slot)
    obvious = plain = score(defend(engine, first))
    choices = []
    if _weapons(listed) != _weapons(first):
        plain = score(defend(engine, listed))
        used = ", ".join(s.name for s in listed if not _weapons([s]) <= _weapons(first))
        what = f"use {used or 'fewer weapons'}"
        choices.append(Choice("weapons", what, True, gain(plain, obvious)))
    if in_order != listed:
        what = f"resolve {', then '.join(salvo.name for salvo in play)}"
        value = score(defend(engine, in_order))
        choices.append(Choice("weapon_order", what, True, gain(value, plain)))
    chosen = {salvo.slot: salvo.tactic for salvo in play}
    for salvo in listed:
        for field, answer in _departures(engine, salvo):
            changed = salvo.using(Tactic(**{field: answer}))
            value = score(defend(engine, [changed if s is salvo else s for s in listed]))
            taken = getattr(chosen[salvo.slot], field) == answer
            what = f"{salvo.name}: {TACTICS[field][answer]}"
            choices.append(Choice(field, what, taken, gain(value, plain)))
    return Plan(best, obvious, gain(best, obvious), tuple(choices), summarise(program, notes))


def _weapons(salvos: Sequence[Salvo]) -> set[int]:
    return {id(weapon) for salvo in salvos for weapon in salvo.weapons}


def _departures(engine: Engine, salvo: Salvo) -> Iterator[tuple[str, bool]]:
    """Each answer to an open choice that is not how the weapons are written."""
    views = engine.target.views()
    for field in salvo.choices():
        for answer in (False, True):
            changed = salvo.using(Tactic(**{field: answer}))
            if any(changed.batch(view) != salvo.batch(view) for view in views):
                yield field, answer
