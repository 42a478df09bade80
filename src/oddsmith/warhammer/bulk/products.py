"""Every weapon against every unit: each distinct offence times each distinct response."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise, product
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from oddsmith.dice import Dice
from oddsmith.dice.arithmetic import DOUBLES, Array
from oddsmith.warhammer.bulk import responses
from oddsmith.warhammer.bulk.classes import Classes, Numbered, combinations
from oddsmith.warhammer.bulk.offences import Chain, Kind
from oddsmith.warhammer.bulk.parts import HARM, HARM_FIELDS, HIT, SAVE_FIELDS, SAVES, VOLLEYS, WOUND
from oddsmith.warhammer.bulk.responses import LEADS, LEFT, LEFT_SQUARED, SLAIN_SQUARED, Response
from oddsmith.warhammer.bulk.setting import Setting
from oddsmith.warhammer.bulk.tables import Tables, with_saves, without_saves
from oddsmith.warhammer.compile.batch import Batch, Harm
from oddsmith.warhammer.compile.compiler import Tactic
from oddsmith.warhammer.engine import offence
from oddsmith.warhammer.engine.lines import stacked
from oddsmith.warhammer.engine.program import LOST, SLAIN, WIPE, Engine
from oddsmith.warhammer.engine.search import fixed_orders
from oddsmith.warhammer.engine.states import lower
from oddsmith.warhammer.rules.profiles import Unit, Weapon

_BLANK = Batch((), Dice(), (), (), (), True, "none", (), (), Dice(), 0, 0, (), (Harm(),), (), ())
_SD, _LEADER = 3, 4


class Outcomes(NamedTuple):
    """Arrays of [weapon, unit]."""

    mean_slain: Array
    sd_slain: Array
    mean_wounds_lost: Array
    p_wipe: Array
    leader: Array
    """The place of the group that most often takes the first wound."""


class _Offences(NamedTuple):
    """Offences of one kind and of much the same size."""

    stack: Array
    chains: Array
    volleys: Array


class _Run(NamedTuple):
    """Some of one stack's offences, which all meet one defence."""

    offences: _Offences
    rows: Array
    shape: list[int]
    pairs: Array


class _Work(NamedTuple):
    """One defence, by the numbers of its parts, and the offences that meet it."""

    saves: int
    harm: int
    body: int
    runs: list[_Run]
    shape: list[int]
    """Large enough for every run."""


class Products:
    """Answers for any weapons against a fixed list of units. Later calls reuse earlier work."""

    def __init__(self, setting: Setting, units: Sequence[Unit]) -> None:
        self.setting, self._classes = setting, Classes(setting, units)
        bodies = Numbered()
        self._bodies = np.array([bodies[_body(unit)] for unit in units])
        self._examples = np.unique(self._bodies, return_index=True)[1].tolist()
        self._chains: dict[tuple[int, int], Chain] = {}
        self._attacks: list[Array] = []
        self._tables = Tables()

    def outcomes(self, weapons: Sequence[Weapon]) -> Outcomes:
        """Each of these weapons, alone, against each unit."""
        if self.setting.copies > 1:
            weapons = [w.replace(count=w.count * self.setting.copies) for w in weapons]
        engine, found = self._classes.engine(0), self._under(weapons, Tactic())
        fields = [field for field in Tactic._fields if field in self._classes.choices]
        for answers in product((False, True), repeat=len(fields)) if fields else ():
            rival = self._under(weapons, Tactic(**dict(zip(fields, answers, strict=True))))
            values = np.moveaxis(found, 0, -1), np.moveaxis(rival, 0, -1)
            better = lower(*values, len(engine.criteria))
            found = np.where(better, rival, found)
        named = dict(zip(responses.measures(engine), found, strict=False))
        leader = found[_LEADER].astype(np.int8)
        return Outcomes(named[SLAIN], found[_SD], named[LOST], named[WIPE].clip(0, 1), leader)

    def _under(self, weapons: Sequence[Weapon], tactic: Tactic) -> Array:
        """[column, weapon, unit]: the three measures, the sd and the leading group."""
        numbers = self._classes.numbers(weapons, tactic)
        chain, rolls = combinations(numbers[HIT], numbers[WOUND])
        attack, (chain_of, volley_of) = combinations(chain, numbers[VOLLEYS])
        defence, defences = combinations(numbers[SAVES], numbers[HARM], self._bodies)
        pair, (defence_of, attack_of) = combinations(defence, attack)

        chains = [self._chain(*each) for each in zip(*(r.tolist() for r in rolls), strict=True)]
        joints = self._joints(chains, chain_of, volley_of)
        lines = max(len(unit.groups) for unit in self._classes.units)
        values = np.zeros((len(attack_of), LEADS + lines))
        kinds = Numbered()
        kind_of = np.array([kinds[each.kind] for each in chains])[chain_of]
        described = np.array(defences).T.tolist()
        for number, kind in sorted(enumerate(kinds.things), key=lambda each: len(each[1].counts)):
            mine = np.flatnonzero(kind_of == number)
            pairs = np.flatnonzero(kind_of[attack_of] == number)
            offences, origins = [joints[i] for i in mine], (chain_of[mine], volley_of[mine])
            places = np.searchsorted(mine, attack_of[pairs])
            runs = _runs(offences, origins, pairs, places, defence_of[pairs])
            example = chains[chain_of[mine[0]]].batch
            work = [_Work._make((*described[d], *own)) for d, own in runs.items()]
            self._multiply(kind, example, work, chains, values)
        return self._summarised(values).take(pair, 1)

    def _chain(self, hit: int, wound: int) -> Chain:
        if (hit, wound) not in self._chains:
            before = self._classes.pieces[HIT].things[hit]
            strength, after, direct = self._classes.pieces[WOUND].things[wound]
            chains = tuple(before + rest for rest in after)
            batch = _BLANK._replace(strength=strength, chains=chains, direct=direct)
            self._chains[hit, wound] = Chain(batch)
        return self._chains[hit, wound]

    def _joints(self, chains: list[Chain], chain_of: Array, volley_of: Array) -> list[Array]:
        """The offence of each chain and volley. They come sorted by chain."""
        volleys = self._classes.pieces[VOLLEYS].things
        for each in volleys[len(self._attacks) :]:
            self._attacks.append(offence.attacks(each, DOUBLES).to_array())
        joints = []
        for chain, span in zip(chains, _spans(chain_of), strict=True):
            own = volley_of[span].tolist()
            joints += chain.offences([volleys[v] for v in own], [self._attacks[v] for v in own])
        return joints

    def _defence(self, example: Batch, work: _Work) -> tuple[Engine, Batch]:
        pieces = self._classes.pieces
        batch = Batch(
            example.volleys,
            example.strength,
            example.chains,
            **dict(zip(SAVE_FIELDS, pieces[SAVES].things[work.saves], strict=True)),
            **dict(zip(HARM_FIELDS, pieces[HARM].things[work.harm], strict=True)),
            direct=example.direct,
        )
        return self._classes.engine(self._examples[work.body]), batch

    def _multiply(
        self, kind: Kind, example: Batch, work: list[_Work], chains: list[Chain], values: Array
    ) -> None:
        """Fill in the values of every pair of one kind."""
        alone: dict[tuple[int, int, Hashable], list[_Work]] = {}
        saves_of = self._classes.pieces[SAVES].things
        # The largest first, since a table that is too small is built again.
        for each in sorted(work, key=attrgetter("shape"), reverse=True):
            saves = saves_of[each.saves]
            if len(saves.needs) == 1:
                alone.setdefault((each.harm, each.body, saves.besides_the_roll), []).append(each)
                continue
            engine, batch = self._defence(example, each)
            for place, fixed in enumerate(fixed_orders(engine)):
                preference = fixed or engine.allocation.preference(batch, None)  # type: ignore[arg-type]
                response = Response(engine, batch, preference)
                for run, own in self._several(kind, response, each, chains):
                    rows, columns = run.pairs, own.shape[1]
                    if place:
                        better = lower(own, values[rows], len(engine.criteria))
                        rows, own = rows[better], own[better]
                    values[rows, :columns] = own
        for members in alone.values():
            engine, batch = self._defence(example, members[0])
            shape = [max(sizes) for sizes in zip(*(each.shape for each in members), strict=True)]
            failed = self._tables.table(kind, engine, without_saves(batch), (0,), shape)
            for each in members:
                corner: Any = tuple(map(slice, each.shape))
                table = with_saves(failed[corner], saves_of[each.saves], kind.counts)
                for run in each.runs:
                    values[run.pairs, :LEADS] = _product(run, table)

    def _several(
        self, kind: Kind, response: Response, work: _Work, chains: list[Chain]
    ) -> Iterator[tuple[_Run, Array]]:
        """The values against a unit of several pools."""
        engine, own, runs = response.engine, response.resolver, work.runs
        if not own.attack_by_attack:
            table = self._tables.table(kind, engine, own.batch, own.preference, work.shape)
            yield from ((run, _product(run, table)) for run in runs)
            return
        for run in runs:
            used, chain_of = np.unique(run.offences.chains[run.rows], return_inverse=True)
            odds = stacked([self._attacks[v] for v in run.offences.volleys[run.rows]], DOUBLES)
            shape = dict(zip(kind.counts, run.shape, strict=True))
            ones = stacked([chains[chain].one for chain in used], DOUBLES)
            by_attacks = response.by_attacks(ones, shape, odds.shape[1] - 1)
            yield run, np.einsum("pn,pnc->pc", odds, by_attacks[chain_of])

    def _summarised(self, values: Array) -> Array:
        slain = values[:, responses.measures(self._classes.engine(0)).index(SLAIN)]
        near_none = values[:, SLAIN_SQUARED] <= values[:, LEFT_SQUARED]
        second = np.where(near_none, values[:, SLAIN_SQUARED], values[:, LEFT_SQUARED])
        variance = second - np.where(near_none, slain, values[:, LEFT]) ** 2
        sd = np.sqrt(np.where(variance > 1e-14 * second, variance, 0))
        leads = values[:, LEADS:]
        leader = (leads >= leads.max(1, keepdims=True) * (1 - 1e-9)).argmax(1)
        return np.array([*values[:, :_SD].T, sd, leader])


def _body(unit: Unit) -> Hashable:
    """Equal for the units that allocate wounds alike."""
    if len(unit.groups) == 1 and not unit.groups[0].character:
        return unit.groups[0].count, unit.groups[0].wounds, unit.groups[0].wounds_lost
    return repr((unit.invuln, unit.groups))


def _spans(numbers: Array) -> list[slice]:
    """The stretches of equal numbers."""
    edges = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist(), len(numbers)]
    return [slice(*pair) for pair in pairwise(edges)]


def _runs(
    joints: list[Array], origins: tuple[Array, Array], pairs: Array, attack: Array, defence: Array
) -> dict[int, tuple[list[_Run], list[int]]]:
    """Each defence's pairs, split so that no small offence is padded much, and their bounds."""
    shapes = np.array([joint.shape for joint in joints])
    size_of = np.log2(np.maximum(shapes.prod(1), 64)).astype(int) // 2
    stacks, row_of = {}, np.zeros(len(joints), int)
    for size in set(size_of.tolist()):
        at = np.flatnonzero(size_of == size)
        stack = stacked([joints[i] for i in at], DOUBLES)
        stacks[size] = _Offences(stack, origins[0][at], origins[1][at])
        row_of[at] = np.arange(len(at))
    keys = defence * 64 + size_of[attack]
    order = keys.argsort(kind="stable")
    keys, pairs, attack = keys[order], pairs[order], attack[order]
    spans, rows = _spans(keys), row_of[attack]
    firsts = [span.start for span in spans]
    bounds, keys = np.maximum.reduceat(shapes[attack], firsts), keys[firsts]
    runs = [
        _Run(stacks[size], rows[span], shape, pairs[span])
        for span, size, shape in zip(spans, (keys % 64).tolist(), bounds.tolist(), strict=True)
    ]
    spans = _spans(keys // 64)
    firsts = [span.start for span in spans]
    shapes = np.maximum.reduceat(bounds, firsts).tolist()
    defences = (keys[firsts] // 64).tolist()
    return {d: (runs[span], shape) for d, span, shape in zip(defences, spans, shapes, strict=True)}


def _product(run: _Run, table: Array) -> Array:
    corner: Any = tuple(map(slice, run.shape))
    offences = run.offences.stack[run.rows, *corner].reshape(len(run.rows), -1)
    return np.asarray(offences @ table[corner].reshape(offences.shape[1], -1))
