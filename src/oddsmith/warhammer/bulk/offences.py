"""The offences of many batches. Those that roll alike share the powers of one attack."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from oddsmith.dice.arithmetic import DOUBLES, Array
from oddsmith.warhammer.compile.batch import Batch, Volley
from oddsmith.warhammer.engine import offence
from oddsmith.warhammer.engine.lines import stacked

_MOST_CELLS = 2_000_000


class Kind(NamedTuple):
    """What the defence needs to know of a chain of rolls."""

    counts: tuple[str, ...]
    """The axes of its offences."""
    independent: bool
    """One attack's dice tell nothing about another's."""
    direct: bool


class Chain:
    """The rolls before the save, for any number of attacks."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        together = len(batch.chains) > 1 or any(r.single_rerolls or r.cap for r in batch.chains[0])
        self.kind = Kind(tuple(sorted(offence.outcomes(batch))), not together, batch.direct)
        self.one = offence.one_attack(batch, self.kind.counts, DOUBLES)
        self._known: dict[tuple[Volley, ...], Array] = {}

    def offences(self, volleys: Sequence[tuple[Volley, ...]], odds: Sequence[Array]) -> list[Array]:
        """The joint distribution of the counts for each of these, given its odds of n attacks."""
        known = self._known
        new = {each: own for each, own in zip(volleys, odds, strict=True) if each not in known}
        small = {each: own for each, own in new.items() if self._fits(len(own) - 1)}
        if small:
            known.update(zip(small, self._mixed(list(small.values())), strict=True))
        for each in new.keys() - small.keys():
            batch = self.batch._replace(volleys=each)
            attacks = offence.attacks(each, DOUBLES)
            known[each] = offence.joint(batch, self.kind.counts, attacks, DOUBLES)
        return [known[each] for each in volleys]

    def _fits(self, most: int) -> bool:
        cells = (most + 1) * prod((size - 1) * most + 1 for size in self.one.shape)
        return self.kind.independent and cells <= _MOST_CELLS

    def _mixed(self, odds: list[Array]) -> list[Array]:
        powers = self._powers(max(map(len, odds)) - 1)
        weights = stacked(odds, DOUBLES)
        joints = (weights @ powers.reshape(len(powers), -1)).reshape(-1, *powers.shape[1:])
        sizes = []
        for axis in range(1, joints.ndim):
            margin = joints.sum(tuple(other for other in range(1, joints.ndim) if other != axis))
            sizes.append((margin[:, ::-1].cumsum(1) >= offence.NEGLIGIBLE).sum(1).tolist())
        return [
            joint[tuple(map(slice, shape))].copy()
            for joint, *shape in zip(joints, *sizes, strict=True)
        ]

    def _powers(self, most: int) -> Array:
        """[n, counts...]: what n attacks come to."""
        one = self.one
        powers = np.zeros((most + 1, *((size - 1) * most + 1 for size in one.shape)))
        powers.flat[0] = 1
        # Laid flat, no axis can overflow into the next, so a product is a sum of shifted copies.
        flat, terms = powers.reshape(most + 1, -1), one.nonzero()
        if most:
            shifts = np.ravel_multi_index(terms, powers.shape[1:]).tolist()
            weights, length = one[terms].tolist(), 1
            for n in range(most):
                before, after = flat[n, :length], flat[n + 1]
                for shift, weight in zip(shifts, weights, strict=True):
                    after[shift : shift + length] += weight * before
                length += shifts[-1]
        return powers
