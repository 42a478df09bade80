"""A target reduced to two tracks of wounds, so that one die is one small matrix.

One track holds the rank and file, the other the characters. A *sketch* lays the models out as the
defender will probably lose them. A *generous* layout stays at or ahead of the real unit whatever
the defender does: every model has the fewest wounds of its track, and the dearest die first.
For a unit of identical models, both are the unit itself.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.errors import LimitError
from oddsmith.warhammer.decisions.turn.outcomes import Victim

MAX_WOUNDS = 200
MAX_POOLS = 8
MAX_GRID = 200


class Model(NamedTuple):
    """One living model, on a track."""

    wounds: int
    pool: int
    price: float


class Die(NamedTuple):
    """What one die that has wounded does, saves and all."""

    wounds: tuple[tuple[float, ...], ...]
    """By pool: the chance that its model loses 0, 1, 2, ... wounds."""
    precise: bool = False
    spills: bool = False
    """Whether what is left over goes on to the next model."""


@dataclass(frozen=True)
class Tracks:
    """A position is the wounds lost along each track."""

    guards: tuple[Model, ...]
    characters: tuple[Model, ...]
    grid: bool = False
    """Whether characters can be hit while a guard lives."""
    spills: bool = False
    """Whether the real unit may have two wounded models on one track, so that no waste is sure."""

    @cached_property
    def _places(self) -> list[list[tuple[int, int]]]:
        """For each wound of each track: its model's pool, and the wounds that it has left."""
        return [
            [(model.pool, left) for model in track for left in range(model.wounds, 0, -1)]
            for track in (self.guards, self.characters)
        ]

    @cached_property
    def ends(self) -> tuple[int, int]:
        """The position of the destroyed unit."""
        return len(self._places[0]), len(self._places[1])

    @cached_property
    def positions(self) -> list[tuple[int, int]]:
        """In an order that no die goes back in: the start first, and the destroyed unit last."""
        guards, characters = self.ends
        every = product(range(guards + 1), range(characters + 1))
        return [(g, c) for g, c in every if self.grid or g == guards or not c]

    def matrix(self, die: Die) -> Array:
        """[position, position]: the chances of one die."""
        index = {position: row for row, position in enumerate(self.positions)}
        matrix = np.zeros((len(index), len(index)))
        matrix[-1, -1] = 1
        first = int(die.precise and self.grid)
        for row, position in enumerate(self.positions[:-1]):
            hit = first if position[first] < self.ends[first] else 1 - first
            pool, left = self._places[hit][position[hit]]
            for wounds, chance in enumerate(die.wounds[pool]):
                then = list(position)
                then[hit] += wounds if die.spills else min(wounds, left)
                if (over := then[hit] - self.ends[hit]) > 0:
                    then[hit] -= over
                    then[1 - hit] = min(then[1 - hit] + over, self.ends[1 - hit])
                matrix[row, index[then[0], then[1]]] += chance
        return matrix

    @cached_property
    def progress(self) -> Array:
        """The wounds lost at each position."""
        return np.array(list(map(sum, self.positions)))

    def rewards(self, victim: Victim, goal: str) -> Array:
        """What the goal counts at each position."""
        if goal == "wounds":
            return self.progress * victim.worth / sum(victim.target.totals)
        if goal == "units":
            return np.where(self.progress == sum(self.ends), victim.worth, 0.0)
        guards, characters = (
            np.cumsum([0, *(m.price * (n == 1) for m in track for n in range(m.wounds, 0, -1))])
            for track in (self.guards, self.characters)
        )
        return np.array([guards[g] + characters[c] for g, c in self.positions], float)


def _living(victim: Victim) -> tuple[list[Model], list[Model]]:
    """The guards and the characters, each with the wounds that it has left."""
    pools, name = victim.target.pools, victim.quarry.name
    wounds = sum(pool.total - pool.lost for pool in pools)
    if wounds > MAX_WOUNDS or len(victim.target.alive(victim.target.start)) > MAX_POOLS:
        raise LimitError(
            f"{name} is too large to plan for: a target may have {MAX_WOUNDS} wounds and "
            f"{MAX_POOLS} groups, each character counting as one. Leave it out, or use `combine`."
        )
    tracks: tuple[list[Model], list[Model]] = ([], [])
    for index, pool in enumerate(pools):
        whole, part = divmod(pool.total - pool.lost, pool.wounds)
        for left in [part] * bool(part) + [pool.wounds] * whole:
            tracks[pool.character].append(Model(left, index, victim.prices[index]))
    return tracks


def _fits(guards: list[Model], characters: list[Model], most: int) -> bool:
    return (1 + sum(m.wounds for m in guards)) * (1 + sum(m.wounds for m in characters)) <= most


def sketched(victim: Victim, precision: bool, most: int = MAX_GRID) -> Tracks:
    """Wounded models first, then those that give least away for each wound."""
    pools = victim.target.pools

    def rank(model: Model) -> tuple[bool, float]:
        return model.wounds == pools[model.pool].wounds, model.price / model.wounds

    guards, characters = (sorted(track, key=rank) for track in _living(victim))
    grid = precision and bool(guards and characters) and _fits(guards, characters, most)
    return Tracks(tuple(guards), tuple(characters), grid)


def generous(victim: Victim, precision: bool, goal: str) -> Tracks:
    """A layout on which the attacker does at least as well as against any real defence.

    A real model counts as unhurt until it is down to the fewest wounds of its track. So a real
    blow never moves the unit further than the same blow does here.
    """
    pools, rules = victim.target.pools, victim.target.ruleset
    guards, characters = _living(victim)
    precision = precision and bool(characters) and len(guards + characters) > 1
    spills = not rules.wounded_first or rules.damage_spills or rules.devastating_spills
    spills |= any(stage.after == "save" for stage in rules.stages)
    spills |= any(pool.damage_to for pool in pools)
    spills |= precision and (len(characters) > 1 or not _fits(guards, characters, MAX_GRID))
    if spills:
        guards, characters = guards + characters, []
    tracks = []
    grid = precision and bool(characters)
    for track in (guards, characters):
        sizes = {pools[model.pool].wounds for model in track}
        spills |= sum(model.wounds < pools[model.pool].wounds for model in track) > 1
        spills |= goal == "wounds" and len(sizes) > 1
        most = (max if goal == "wounds" else min)(sizes, default=0)
        wounds = sorted(min(model.wounds, most) for model in track)
        dearest = sorted(track, key=lambda model: -model.price)
        tracks.append(tuple(m._replace(wounds=n) for m, n in zip(dearest, wounds, strict=True)))
    return Tracks(tracks[0], tracks[1], grid, spills)
