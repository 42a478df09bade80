"""`simulate`: an attack rolled many times, a block of trials at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from oddsmith.dice import Dice
from oddsmith.dice.arithmetic import Array
from oddsmith.errors import InputError, LimitError, as_field, shown
from oddsmith.warhammer.compile.allocation import model_points
from oddsmith.warhammer.compile.batch import DEVASTATING, MORTAL
from oddsmith.warhammer.resolution import applied, tactics, unit_points
from oddsmith.warhammer.results import Hazard
from oddsmith.warhammer.rules.conditions import keyword_key
from oddsmith.warhammer.rules.profiles import ModelGroup, Unit, Weapon
from oddsmith.warhammer.rules.scenario import Scenario
from oddsmith.warhammer.weapon_lines import profile
from oddsmith.warhammer.witness import estimates
from oddsmith.warhammer.witness.estimates import Histogram, Sample, Simulation, Sums
from oddsmith.warhammer.witness.plan import STAGES, Plan
from oddsmith.warhammer.witness.streams import MAX_SEED, Streams, whole
from oddsmith.warhammer.witness.trials import Trials

TRIALS = 100_000
MAX_TRIALS = 1_000_000_000
MAX_DICE = 50_000_000_000
MAX_DICE_A_TRIAL = 100_000
MAX_RIVALS = 24
_BLOCK = 25_000
_CELLS = 4_000_000
_LOSSES = ("models_slain", "wounds_lost", "p_wipe")


def simulate(
    scenario: Scenario,
    trials: int = TRIALS,
    *,
    seed: int = 0,
    compare: str | Sequence[object] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Simulation:
    """Roll an attack so many times. The same seed gives the same result.

    `compare` lists other values of the scenario's `order` to play on the same dice, or is "all"
    for every order of the groups. `progress(done, total)` is called as the trials go.

    >>> from oddsmith.warhammer import ModelGroup, Unit, Weapon
    >>> rifles = Weapon(count=10, attacks=2, skill=3, strength=4)
    >>> guards = Unit(toughness=4, groups=[ModelGroup(count=20, wounds=1, save=3)])
    >>> slain = simulate(Scenario(weapons=[rifles], target=guards), 10_000).models_slain
    >>> abs(slain.mean - 20 / 9) < 4 * slain.se
    True
    """
    trials, seed = whole("trials", trials, 2, MAX_TRIALS), whole("seed", seed, 0, MAX_SEED)
    plans = [Plan(each) for each in (scenario, *_rivals(scenario, compare))]
    _check_work(plans, trials)
    main, *rivals = map(_Tally, plans)
    tests, hazard = hazardous_tests(main.plan), defaultdict[str, Histogram](Histogram)
    width = max(len(plan.target.pools) + 8 * len(plan.salvos) for plan in plans)
    block = min(_BLOCK, _CELLS // max(width, len(tests.plan.target.pools) if tests else 0))
    for first in range(0, trials, block):
        size = min(block, trials - first)
        ours = main.add(Streams(seed, first, size))
        for rival in rivals:
            for measure, theirs in rival.add(Streams(seed, first, size)).items():
                rival.sums["change", measure].add(theirs - ours[measure])
        if tests:
            _take_tests(tests, Streams(seed, first, size, "hazard"), hazard)
        if progress:
            progress(first + size, trials)
    return _summary(trials, seed, main, rivals, _hazard(tests, hazard) if tests else None)


def _rivals(scenario: Scenario, compare: object) -> list[Scenario]:
    if isinstance(compare, str):
        compare = [compare]
    if not isinstance(compare, list | tuple):
        raise InputError(f"{shown(compare)} is not a list of orders, or 'all'.", field="compare")
    orders: list[object] = []
    for item in compare:
        for order in permutations(scenario.target.names) if item == "all" else [item]:
            if len(orders) == MAX_RIVALS:
                problem = f"that is more than {MAX_RIVALS} orders. List the ones to compare."
                raise LimitError(problem, field="compare")
            orders.append(order)
    with as_field("compare"):
        return [scenario.replace(order=order) for order in orders]


def _check_work(plans: Sequence[Plan], trials: int) -> None:
    each = [plan.typical_dice() for plan in plans]
    if max(each) > MAX_DICE_A_TRIAL:
        raise LimitError(
            f"one trial rolls about {max(each):,.0f} dice; the limit is {MAX_DICE_A_TRIAL:,}. "
            "Use fewer attacks."
        )
    if trials * sum(each) > MAX_DICE:
        problem = f"{trials:,} would take too long. Ask for at most {int(MAX_DICE / sum(each)):,}."
        raise LimitError(problem, field="trials")


def _losses(played: Trials) -> tuple[Array, Array]:
    """[pool, trial]: the models slain, and the wounds lost, in this attack."""
    target = played.plan.target
    sizes = np.array([[pool.wounds] for pool in target.pools], np.int32)
    before = np.array(target.start, np.int32)[:, None]
    return played.units.lost // sizes - before // sizes, played.units.lost - before


class _Tally:
    """The trials of one order so far."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.prices = plan, model_points(plan.target)
        self.seen: dict[Hashable, Histogram] = defaultdict(Histogram)
        self.sums: dict[Hashable, Sums] = defaultdict(Sums)
        self.models = [group.models_left for group in plan.target.unit.groups]

    def add(self, streams: Streams) -> dict[str, Array]:
        """Play a block of trials, and return each one's losses."""
        played, target = Trials(self.plan, streams).play(), self.plan.target
        for stage in STAGES:
            total = np.zeros(streams.size, np.int64)
            for number in range(len(self.plan.salvos)):
                self.seen[stage, number].add(played.tally[number, stage])
                total += played.tally[number, stage]
            self.seen[stage].add(total)
        slain, lost = _losses(played)
        for line, models in enumerate(self.models):
            own = [index for index, pool in enumerate(target.pools) if pool.line == line]
            self._count(slain[own].sum(0), lost[own].sum(0), models, line)
        if self.prices is not None:
            self.sums["points"].add(np.array(self.prices, float) @ slain)
        return self._count(slain.sum(0), lost.sum(0), target.models, None)

    def _count(self, slain: Array, lost: Array, models: int, line: int | None) -> dict[str, Array]:
        wiped = (slain == models).astype(np.int64)
        found = dict(zip(_LOSSES, (slain, lost, wiped), strict=True))
        for measure, counts in found.items():
            self.seen[measure, line].add(counts)
        return found

    def losses(self, line: int | None = None) -> tuple[Sample, Sample, float, float]:
        """A group's or the unit's models slain, wounds lost, and share of wipes with its error."""
        slain, lost, wiped = (self.seen[measure, line].sample() for measure in _LOSSES)
        return slain, lost, wiped.mean, wiped.se

    def batch(self, number: int) -> estimates.BatchSample:
        salvo, stages = self.plan.salvos[number], (self.seen[s, number].sample() for s in STAGES)
        return estimates.BatchSample(salvo.name, profile(salvo), tactics(salvo), *stages)

    def as_rival(self) -> estimates.Rival:
        change = {measure: self.sums["change", measure].estimate() for measure in _LOSSES}
        return estimates.Rival(self.plan.order, *self.losses(), change)


class Tests(NamedTuple):
    """Hazardous tests, as a roll for mortal wounds that the attacker makes against itself."""

    number: int
    each: int
    """The mortal wounds of one failure."""
    plan: Plan
    has_models: bool
    """False if the attacker's models are unknown, and the plan's target is a stand-in."""


def hazardous_tests(plan: Plan) -> Tests | None:
    """The tests that follow an attack, if it used a Hazardous weapon."""
    bearers: Counter[str] = Counter()
    for salvo in plan.salvos:
        for weapon, part in zip(salvo.weapons, salvo.parts(), strict=True):
            if part.hazardous:
                bearers[weapon.bearer] += weapon.count
    if not bearers:
        return None
    unit, rules = plan.scenario.attacker, plan.ruleset.hazardous
    large = {keyword_key(word) for word in plan.ruleset.large}
    each = rules.large_mortal_wounds
    for own in [group.keywords for group in unit.groups if group.models_left] or [()]:
        if large.isdisjoint(map(keyword_key, (*unit.keywords, *own))):
            each = rules.mortal_wounds
    groups = _exposed(unit, bearers if rules.on_bearer and "" not in bearers else None)
    roll = Weapon(
        attacks=Dice((), bearers.total() if rules.fails_on else 0),
        mortal_on=7 - (rules.fails_on or 1),
        damage=Dice((), each),
        mortal_spills=not rules.on_bearer,
    )
    target = unit.replace(groups=groups or [{"wounds": 1, "save": 7}], toughness=1, effects=())
    own_attack = Scenario(ruleset=plan.ruleset, weapons=(roll,), target=target)
    return Tests(bearers.total(), each, Plan(own_attack), bool(groups))


def _exposed(unit: Unit, bearers: Counter[str] | None) -> list[ModelGroup]:
    """The living models that can take the mortal wounds: the bearers, or else any."""
    groups = []
    for line, group in enumerate(unit.groups):
        slain, wounded = divmod(group.wounds_lost, group.wounds)
        count = group.count - slain
        if bearers is not None:
            count = min(count, sum(n for name, n in bearers.items() if unit.index(name) == line))
        if count:
            groups.append(group.replace(count=count, wounds_lost=wounded, damage_to=""))
    return groups


def _take_tests(tests: Tests, streams: Streams, seen: dict[str, Histogram]) -> None:
    played = Trials(tests.plan, streams).play()
    slain, lost = _losses(played)
    seen["mortal_wounds"].add(played.tally[0, MORTAL] + tests.each * played.tally[0, DEVASTATING])
    seen["wounds_lost"].add(lost.sum(0))
    seen["models_slain"].add(slain.sum(0))


def _hazard(tests: Tests, seen: dict[str, Histogram]) -> Hazard[Sample]:
    losses = ("wounds_lost", "models_slain") if tests.has_models else ()
    return Hazard(tests.number, *(seen[name].sample() for name in ("mortal_wounds", *losses)))


def _points(tally: _Tally) -> estimates.PointsSample | None:
    if tally.prices is None:
        return None
    destroyed, se = tally.sums["points"].estimate()
    if cost := unit_points(tally.plan.scenario.attacker):
        return estimates.PointsSample(destroyed, se, float(cost), 100 * destroyed / cost)
    return estimates.PointsSample(destroyed, se, None, None)


def _summary(
    trials: int, seed: int, main: _Tally, rivals: Sequence[_Tally], hazardous: Hazard[Sample] | None
) -> Simulation:
    plan, scenario = main.plan, main.plan.scenario
    slain, lost, p_wipe, p_wipe_se = main.losses()
    return Simulation(
        trials=trials,
        seed=seed,
        ruleset=scenario.ruleset.name,
        goal=scenario.goal,
        order=plan.order,
        **{stage: main.seen[stage].sample() for stage in STAGES},
        wounds_lost=lost,
        models_slain=slain,
        p_wipe=p_wipe,
        p_wipe_se=p_wipe_se,
        groups=tuple(
            estimates.GroupSample(name, main.models[line], *main.losses(line))
            for line, name in enumerate(plan.target.names)
        ),
        batches=tuple(map(main.batch, range(len(plan.salvos)))),
        hazardous=hazardous,
        points=_points(main),
        compared=tuple(rival.as_rival() for rival in rivals),
        applied=applied(plan.salvos),
        available=scenario.available,
        ignored=plan.ignored,
        notes=plan.notes,
        unchecked=scenario.unchecked,
    )
