"""What each single buff or defence would do."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from oddsmith.dice.arithmetic import Number, arithmetic
from oddsmith.names import unique
from oddsmith.warhammer.compile.salvo import Loadouts, gather
from oddsmith.warhammer.decisions.scores import Score, gain, score
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.program import Engine, Program
from oddsmith.warhammer.engine.search import best_attack
from oddsmith.warhammer.resolution import caveats, ignored
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.scenario import Matchup, Scenario

_UNDERSTATED = (
    "Seeing a batch's wounds early helps the defender, so a Command Re-roll can be worth more to "
    "the attacker than is shown."
)


class Option(NamedTuple):
    """One change, the attack's score with it, and how far that is from the score without."""

    name: str
    side: str
    score: Score
    gain: Score


class WhatIf(NamedTuple):
    """The changes that apply, the most useful first, and those that would change no roll."""

    ruleset: str
    goal: str
    base: Score
    options: tuple[Option, ...]
    no_effect: tuple[str, ...]
    ignored: tuple[str, ...]
    notes: tuple[str, ...]


@cache
def buffs() -> dict[str, dict[str, Effect]]:
    """The effects to try, by who carries them and then by name."""
    tables = tomllib.loads(Path(__file__).with_name("buffs.toml").read_text(encoding="utf-8"))
    return {
        side: {name: Effect.read({"name": name, **data}) for name, data in table.items()}
        for side, table in tables.items()
    }


@budget.question()
def what_if(scenario: Scenario, *, exact: bool = False) -> WhatIf:
    """Try each buff alone, with both players' open choices made anew, and rank them by the goal."""
    engine = Engine(scenario, arithmetic(exact))
    program, chosen = best_attack(engine)
    base, work, rolls = score(program), budget.spent(), _rolls(engine)
    options, idle, notes, rivals = [], [], [*scenario.notes, *chosen], []
    for side, effect in _candidates(program):
        carrier = "target" if side == "defender" else "attacker"
        unit = getattr(scenario, carrier)
        changed = scenario.replace(**{carrier: unit.replace(effects=(*unit.effects, effect))})
        if _rolls(rival := Engine(changed, engine.numbers, engine.lines)) != rolls:
            rivals.append((effect.name, side, rival))
            budget.expect(work * len(rivals))
        elif not effect.when:
            idle.append(effect.name)
    while rivals:
        name, side, rival = rivals.pop(0)  # an engine keeps its tables, so let each one go
        attack = best_attack(rival).program
        value = score(attack)
        options.append(Option(name, side, value, gain(value, base)))
        notes += caveats(attack)
        if _seen_early(attack) > _seen_early(program):
            notes.append(_UNDERSTATED)
    options.sort(key=_worth, reverse=True)
    named = scenario.ruleset.name, scenario.goal
    return WhatIf(*named, base, tuple(options), tuple(idle), ignored(program), unique(notes))


def _worth(option: Option) -> list[Number]:
    """The gain to the side that takes the option. Compulsory Lethal Hits can make it a loss."""
    return [part if option.side == "attacker" else -part for part in option.gain]


def _seen_early(program: Program) -> int:
    return sum(bool(firing.first.seen_early) for firing in program.firings)


def _candidates(program: Program) -> Iterator[tuple[str, Effect]]:
    for firing in program.firings:

        def is_this(matchup: Matchup, weapon: object = firing.salvo.weapons[0]) -> bool:
            return matchup.weapon is weapon

        for name, effect in buffs()["batch"].items():
            which = f" ({firing.salvo.name})" if len(program.firings) > 1 else ""
            yield "attacker", effect.replace(name=name + which, when=is_this)
    for side in ("attacker", "defender"):
        for effect in buffs()[side].values():
            yield side, effect


def _rolls(engine: Engine) -> list[Any]:
    """The numbers of every weapon that might be used, to tell whether an effect changes any."""
    options = Loadouts.of(engine.scenario.armed).options
    salvos = [s for item in options for weapons in item for s in gather(engine.compiler, weapons)]
    views = engine.target.views()
    budget.spend(budget.BATCH * len(salvos) * len(views))
    return [{view: salvo.batch(view) for view in views} for salvo in salvos]
