"""The chance to win from every state, and the defender's best dice, working back from the end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.dice.arithmetic import Arithmetic, Array, from_weights, to_weights
from oddsmith.risk.battle import Front
from oddsmith.risk.rounds import Round

_TIE = 1e-12
_NO_EXPONENT = -(2**30)


class Solved(NamedTuple):
    """`wins[attackers, defenders]`, and `policy[attackers, defenders, roll]`, the option taken."""

    wins: Array
    policy: Array


def solve(fronts: Sequence[Front], attackers: int, numbers: Arithmetic) -> list[Solved]:
    """For each front, the chance of taking it and all that follow, with up to so many attackers.

    The defender's choice still shapes the losses when the result is all but certain. So each
    state holds both the chance to win and the chance to lose, and doubles carry an exponent
    of their own, which never underflows.
    """
    solved: list[Solved] = []
    after, after_exponents = numbers.array([[1, 0]]), np.array([[0, _NO_EXPONENT]])
    for front in reversed(fronts):
        shape = (attackers + 1, front.defenders + 1)
        values, exponents = numbers.zeros((*shape, 2)), np.zeros((*shape, 2), np.int32)
        values[..., 1], exponents[..., 0] = 1, _NO_EXPONENT
        values[1:, 0], exponents[1:, 0] = after, after_exponents
        rounds = front.rounds()
        rolls = max(len(each.ways) for each in rounds.values())
        policy = np.zeros((*shape, rolls), np.int8)
        for armies in range(2, attackers + front.defenders + 1):
            for first, end, dice in front.stretches(armies, attackers):
                table, here = rounds[dice], np.arange(first, end)
                losses = np.array(table.moves)
                there = (here[:, None] - losses[:, 0], armies - here[:, None] - losses[:, 1])
                step = _exact_step if numbers.exact else _double_step
                state = (here, armies - here)
                found = step(table, values[there], exponents[there])
                values[state], exponents[state], choices = found
                policy[here, armies - here, : len(table.ways)] = choices
        wins = values[..., 0]
        if not numbers.exact:
            wins = np.minimum(np.ldexp(wins, exponents[..., 0]), 1.0)
        solved.append(Solved(wins, policy))
        # One conqueror stays behind, so `a` survivors start the next front as `a - 1`.
        after, after_exponents = values[:-1, -1], exponents[:-1, -1]
    return solved[::-1]


def chosen_ways(table: Round, choices: Array) -> Array:
    """`ways[state, move]` when each state answers each roll with its entry in `choices`."""
    rolls = np.arange(len(table.ways))
    return np.asarray(table.ways[rolls, choices[..., : len(rolls)]].sum(axis=-2))


def _exact_step(table: Round, following: Array, _: Array) -> tuple[Array, int, Array]:
    weights, bottom = to_weights(following[..., 0])
    choices = np.tensordot(weights, table.ways.astype(object), (1, 2)).argmin(axis=2)
    won = (chosen_ways(table, choices).astype(object) * weights).sum(axis=1)
    wins = from_weights(won, bottom * table.total)
    return np.stack([wins, 1 - wins], axis=1), 0, choices


def _double_step(table: Round, following: Array, exponents: Array) -> tuple[Array, Array, Array]:
    choices = np.zeros((len(following), 1), np.intp)
    if len(table.options) > 1:
        largest = exponents.max(axis=1)
        losing = largest[:, :1] <= largest[:, 1:]
        harm = _comparable(
            np.where(losing, following[..., 0], -following[..., 1]),
            np.where(losing, exponents[..., 0], exponents[..., 1]),
        )
        costs = np.einsum("sm,rom->sro", harm, table.ways.astype(float))
        least = costs.min(axis=2, keepdims=True)
        choices = (costs <= least + _TIE * np.abs(least)).argmax(axis=2)
    chances = (chosen_ways(table, choices) / table.total)[..., None]
    exponents = np.where(chances > 0, exponents, _NO_EXPONENT)
    scale = exponents.max(axis=1)
    values, shift = np.frexp(np.ldexp(chances * following, exponents - scale[:, None]).sum(axis=1))
    return values, np.where(values > 0, scale + shift, _NO_EXPONENT), choices


def _comparable(values: Array, exponents: Array) -> Array:
    """Each row as plain doubles, with vast gaps narrowed so that the smallest is not lost."""
    order = np.argsort(-exponents, axis=1)
    ranked = np.take_along_axis(exponents, order, axis=1)
    gaps = np.maximum(np.diff(ranked, prepend=ranked[:, :1]), -1000 // values.shape[1])
    narrowed = np.empty_like(exponents)
    np.put_along_axis(narrowed, order, gaps.cumsum(axis=1), axis=1)
    return np.asarray(np.ldexp(values, narrowed))
