"""What each single buff or defence would do."""

import tomllib
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from oddsmith.dice.arithmetic import Number, arithmetic
from oddsmith.errors import LimitError
from oddsmith.names import unique
from oddsmith.warhammer.compile.salvo import Loadouts, gather
from oddsmith.warhammer.decisions.scores import Score, gain, score
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.program import Engine, Program
from oddsmith.warhammer.engine.search import best_attack, tactics
from oddsmith.warhammer.resolution import caveats, ignored
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.profiles import Weapon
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


def what_if(scenario: Scenario, *, exact: bool = False) -> WhatIf:
    """Try each buff alone, with both players' open choices made anew, and rank them by the goal."""
    return what_if_beside(scenario, (), exact)[0]


@budget.question()
def what_if_beside(
    scenario: Scenario, others: Sequence[Scenario], exact: bool
) -> tuple[WhatIf, dict[int, Score]]:
    """The same, and by their places the scores of other forms of the attack, as the budget allows.

    Those that come to the same numbers, as a stratagem and a buff often do, are solved once.
    """
    engine = Engine(scenario, arithmetic(exact))
    program, chosen = best_attack(engine)
    base, work, rolls = score(program), budget.spent(), _rolls(engine)
    notes, rivals = [*scenario.notes, *chosen], dict[Hashable, Engine]()
    scores: dict[Hashable, Score] = {None: base}

    def enter(changed: Scenario) -> Hashable:
        """What a form shares with its equals: None if it changes no roll."""
        same = changed.target.groups == scenario.target.groups
        rival = Engine(changed, engine.numbers, engine.lines if same else None)
        key = None if (own := _rolls(rival)) == rolls else (own, _first_play(rival))
        if key not in scores:
            rivals.setdefault(key, rival)
            budget.expect(work * len(rivals))
        return key

    def solved(key: Hashable) -> Score:
        if key not in scores:
            attack = best_attack(rivals.pop(key)).program  # an engine keeps its tables: let it go
            scores[key] = score(attack)
            notes.extend(caveats(attack))
            if _seen_early(attack) > _seen_early(program):
                notes.append(_UNDERSTATED)
        return scores[key]

    tried = [(s, effect, enter(_with(scenario, s, effect))) for s, effect in _candidates(program)]
    options = [
        Option(effect.name, side, solved(key), gain(solved(key), base))
        for side, effect, key in tried
        if key
    ]
    options.sort(key=lambda option: worth(option.gain, option.side), reverse=True)
    idle = tuple(effect.name for _, effect, key in tried if not key and not effect.when)
    beside = {}
    for place, other in enumerate(others):
        with suppress(LimitError):
            beside[place] = solved(enter(other))
    named = scenario.ruleset.name, scenario.goal
    answer = WhatIf(*named, base, tuple(options), idle, ignored(program), unique(notes))
    return answer, beside


def worth(change: Score, side: str) -> list[Number]:
    """The gain to the side that takes an option. Compulsory Lethal Hits can make it a loss."""
    return [part if side == "attacker" else -part for part in change]


def _with(scenario: Scenario, side: str, effect: Effect) -> Scenario:
    carrier = "target" if side == "defender" else "attacker"
    unit = getattr(scenario, carrier)
    return scenario.replace(**{carrier: unit.replace(effects=(*unit.effects, effect))})


def _seen_early(program: Program) -> int:
    return sum(bool(firing.first.seen_early) for firing in program.firings)


def _candidates(program: Program) -> Iterator[tuple[str, Effect]]:
    names = [firing.salvo.name for firing in program.firings]
    for firing, own in zip(program.firings, names, strict=True):
        bearers = unique(weapon.bearer for weapon in firing.salvo.weapons if weapon.bearer)
        whose = f" of {' and '.join(bearers)}" if bearers and names.count(own) > 1 else ""

        def is_this(matchup: Matchup, weapon: object = firing.salvo.weapons[0]) -> bool:
            return matchup.weapon is weapon

        for name, effect in buffs()["batch"].items():
            which = f" ({own}{whose})" if len(names) > 1 else ""
            yield "attacker", effect.replace(name=name + which, when=is_this)
    for side in ("attacker", "defender"):
        for effect in buffs()[side].values():
            yield side, effect


def _rolls(engine: Engine) -> Hashable:
    """The target's wounds, and the numbers of every weapon that might be used, by every tactic."""
    options = Loadouts.of(engine.scenario.armed).options
    pools = tuple((p.line, p.wounds, p.total, p.lost, p.group.points) for p in engine.target.pools)
    return pools, tuple(tuple(_batches(engine, weapons) for weapons in item) for item in options)


def _first_play(engine: Engine) -> Hashable:
    """How the weapons merge, and which has the unit's single re-rolls, which no one alone shows."""
    options = Loadouts.of(engine.scenario.armed).options
    return len(options) > 1 and _batches(engine, [w for item in options for w in item[0]])


def _batches(engine: Engine, weapons: Sequence[Weapon]) -> Hashable:
    salvos = [each for salvo in gather(engine.compiler, weapons) for each in tactics(salvo, False)]
    views = engine.target.views()
    budget.spend(budget.BATCH * len(salvos) * len(views))
    return tuple(frozenset((view, salvo.batch(view)) for view in views) for salvo in salvos)
