"""Battles fought with random dice, all trials at once. It shares no odds with the exact engine."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from oddsmith import reading
from oddsmith.dice.arithmetic import DOUBLES, Array
from oddsmith.errors import InputError, LimitError
from oddsmith.risk.battle import Battle, Front
from oddsmith.risk.odds import policies
from oddsmith.risk.rules import MAX_DICE, Side

MAX_TRIALS = 1_000_000
MAX_WORK = 50_000_000
MAX_SEED = 2**53
_Z = 1.959964  # standard deviations that hold 95% of a normal distribution


class Estimate(NamedTuple):
    """An average over the trials, and its standard error."""

    value: float
    se: float


class Simulation(NamedTuple):
    """The share of trials won, and the average armies left, counted as `Odds` counts them."""

    trials: int
    seed: int
    p_win: Estimate
    attackers_left: Estimate
    defenders_left: Estimate

    @property
    def p_win_interval(self) -> tuple[float, float]:
        """A 95% interval for the chance to win: Wilson's, with a correction for continuity.

        Unlike the standard error, it does not shrink to nothing when every trial ends alike.
        """
        share, n = self.p_win.value, self.trials

        def edge(sign: int) -> float:
            p = share + sign / (2 * n)
            if not 0 < p < 1:
                return share
            reach = _Z * sqrt(p * (1 - p) / n + (_Z / (2 * n)) ** 2)
            return (p + _Z**2 / (2 * n) + sign * reach) / (1 + _Z**2 / n)

        return edge(-1), edge(1)


def simulate(battle: Battle, trials: int = 100_000, *, seed: int = 0) -> Simulation:
    """Fight the battle so many times. The same seed gives the same result."""
    trials, seed = reading.whole(trials, 2, MAX_TRIALS), reading.whole(seed, 0, MAX_SEED)
    if battle.balanced_blitz:
        raise InputError("it rolls no dice, so it cannot be simulated.", field="balanced_blitz")
    armies = battle.attackers + battle.all_defenders
    if trials * armies > MAX_WORK:
        raise LimitError(
            f"{trials:,} trials of {armies:,} armies is past the limit. "
            f"Ask for at most {MAX_WORK // armies:,} trials."
        )
    battle.most_attackers(exact=False)
    random = np.random.default_rng(seed)
    attackers, left = np.full(trials, battle.attackers), np.zeros(trials, int)
    fronts = zip(battle.fronts(), policies(battle, DOUBLES), strict=True)
    for index, (front, policy) in enumerate(fronts):
        advancing = left == 0
        if index:
            attackers[advancing] -= 1
        defenders = np.full(trials, front.defenders)
        live = np.flatnonzero(advancing & (attackers > front.floor))
        while live.size:
            lost, slain = _round(front, attackers[live], defenders[live], policy, random)
            attackers[live] -= lost
            defenders[live] -= slain
            live = live[(attackers[live] > front.floor) & (defenders[live] > 0)]
        left += defenders
    estimates = (
        Estimate(float(each.mean()), float(each.std(ddof=1)) / sqrt(trials))
        for each in (left == 0, attackers, left)
    )
    return Simulation(trials, seed, *estimates)


def _round(
    front: Front,
    attackers: Array,
    defenders: Array,
    policy: Array | None,
    random: np.random.Generator,
) -> tuple[Array, Array]:
    rules = front.rules
    attack_dice = np.minimum(attackers - front.idle, rules.attack_dice)
    defence_dice = np.minimum(defenders, rules.defence_dice)
    attack = _throw(rules.attacker, attack_dice, random)
    if policy is not None:
        allowed = defence_dice.copy()
        for (thrown, most), table in front.rounds().items():
            rows = np.flatnonzero((attack_dice == thrown) & (allowed == most))
            if most > 1:
                digits = 16 ** np.arange(table.rolls.shape[1])[::-1]
                seen = np.searchsorted(table.rolls @ digits, attack[rows, : len(digits)] @ digits)
                choices = policy[attackers[rows], defenders[rows], seen]
                defence_dice[rows] = np.array(table.options)[choices]
    defence = _throw(rules.defender, defence_dice, random)
    pairs = np.minimum(attack_dice, defence_dice)
    slain = np.zeros(len(pairs), int)
    for place in range(min(rules.attack_dice, rules.defence_dice)):
        ours, theirs = attack[:, place], defence[:, place]
        slain += (place < pairs) & (ours > theirs if rules.ties == "defender" else ours >= theirs)
    return pairs - slain, slain


def _throw(side: Side, dice: Array, random: np.random.Generator) -> Array:
    """Each trial's dice as they are compared, highest first, with 0 for a die not thrown."""
    shown = np.zeros((len(dice), MAX_DICE), np.int16)
    for count in range(1, side.limit + 1):
        rows = np.flatnonzero(dice == count)
        if not rows.size:
            continue
        # A die is held as 16 * face + sides, so that sorting keeps the two together.
        sides = side.sides(count)
        thrown = [16 * random.integers(1, n + 1, rows.size, np.int16) + n for n in sides]
        kept = np.stack(_descending(thrown)[:count])
        faces = (kept >> 4) + side.every
        faces[0] += side.highest
        faces = np.stack(_descending(list(np.clip(faces, 1, kept & 15))))
        faces[0] += side.lead
        shown[rows, :count] = faces.T
    return shown


def _descending(dice: list[Array]) -> list[Array]:
    """Sort every trial's dice by exchanges, which beats `np.sort` on so many short rows."""
    for end in range(1, len(dice)):
        for place in range(end, 0, -1):
            pair = dice[place - 1], dice[place]
            dice[place - 1], dice[place] = np.maximum(*pair), np.minimum(*pair)
    return dice
