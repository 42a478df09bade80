"""The two cross-checks: the engine against the simulator, and the simulator against the table."""

from math import sqrt

from oddsmith.warhammer import attack, simulate
from oddsmith.warhammer.witness.literal import Table
from oddsmith.warhammer.witness.plan import STAGES, Plan
from oddsmith.warhammer.witness.streams import Hand, Streams
from oddsmith.warhammer.witness.trials import Trials

LOSSES = ("wounds_lost", "models_slain")


def assert_same_dice_agree(scenario, seed=0, trials=12):
    plan = Plan(scenario)
    together = Trials(plan, Streams(seed, 0, trials)).play()
    for trial in range(trials):
        alone = Table(plan, Hand(seed, trial)).play()
        assert alone.models.lost == tuple(together.units.lost[:, trial]), trial
        for number, record in enumerate(alone.records):
            for stage in STAGES:
                assert record.tally[stage] == together.tally[number, stage][trial], (trial, stage)


def _pairs(exact, rolled):
    """Each measure's name, exact distribution and sample."""
    owners = [("unit", exact, rolled, STAGES + LOSSES)]
    owners += [(a.name, a, b, STAGES) for a, b in zip(exact.batches, rolled.batches, strict=True)]
    owners += [(a.name, a, b, LOSSES) for a, b in zip(exact.groups, rolled.groups, strict=True)]
    assert (exact.hazardous is None) == (rolled.hazardous is None)
    if exact.hazardous:
        known = LOSSES if exact.hazardous.wounds_lost else ()
        owners.append(("hazardous", exact.hazardous, rolled.hazardous, ("mortal_wounds", *known)))
    for owner, ours, theirs, measures in owners:
        for measure in measures:
            yield f"{owner} {measure}", getattr(ours, measure), getattr(theirs, measure)


def strays(exact, rolled):
    """The measures, and the chances of each number slain, that are over four standard errors out.

    The error is the exact distribution's. A few trials' worth is allowed besides, since a rare
    outcome is far from normal.
    """
    trials, found = rolled.trials, {}

    def compare(name, expected, sd, seen):
        if abs(seen - expected) > 4 * sd / sqrt(trials) + 3 / trials:
            found[name] = (expected, seen)

    for name, distribution, sample in _pairs(exact, rolled):
        compare(name, distribution.mean, distribution.sd, sample.mean)
    shares = rolled.models_slain.distribution
    chances = [(k, p, shares.exactly(k)) for k, p in exact.models_slain.items()]
    for name, chance, share in [*chances, ("wipe", exact.p_wipe, rolled.p_wipe)]:
        compare(f"chance of {name}", chance, sqrt(chance * (1 - chance)), share)
    if exact.points:
        sd = rolled.points.destroyed_se * sqrt(trials) or exact.points.destroyed * sqrt(trials)
        compare("points", exact.points.destroyed, sd, rolled.points.destroyed)
    return found


def assert_engine_agrees(scenario, seed=0, trials=10_000):
    """Every measure is within four standard errors.

    The suite makes tens of thousands of comparisons, so chance alone puts a few outside. One that
    is must come within four of the smaller errors of a new run, eight times as long.
    """
    exact = attack(scenario, full=True)
    rolled = simulate(scenario, trials, seed=seed)
    assert (exact.order, exact.applied, exact.ignored) == (
        rolled.order,
        rolled.applied,
        rolled.ignored,
    )
    assert not exact.hazardous or exact.hazardous.tests == rolled.hazardous.tests
    if first := strays(exact, rolled):
        again = strays(exact, simulate(scenario, 8 * trials, seed=seed + 1))
        assert not first.keys() & again.keys(), again
