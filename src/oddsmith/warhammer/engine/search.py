"""The best attack: profiles, tactics and weapon order, fixed before any dice are rolled."""

from collections.abc import Sequence
from itertools import permutations, product
from math import factorial, prod
from typing import Any, NamedTuple

import numpy as np

from oddsmith.dice.arithmetic import Array
from oddsmith.errors import LimitError
from oddsmith.warhammer.compile.allocation import Preference
from oddsmith.warhammer.compile.compiler import Tactic
from oddsmith.warhammer.compile.salvo import Loadouts, Salvo, gather
from oddsmith.warhammer.engine.program import Engine, Firing, Program, held_steps, through_held
from oddsmith.warhammer.engine.states import TIE, Index, lower

MAX_PLAYS = 50_000
MAX_LOADOUTS = 256
MAX_WORK = 3_000_000_000
_CHUNK_CELLS = 400_000
OBVIOUS = Tactic(fish_for_hits=False, fish_for_wounds=False, lethal_hits=True, critical_first=True)

Play = tuple[Salvo, ...]


class Attack(NamedTuple):
    """The attack to make, with what the reader should know about how it was chosen."""

    program: Program
    notes: tuple[str, ...] = ()


def fixed_orders(engine: Engine) -> list[Preference]:
    """The orders to compare, where one serves the whole attack; else just the scenario's."""
    scenario = engine.scenario
    if scenario.order != "best" or scenario.ruleset.allocation != "once":
        return [None]
    lines = range(len(scenario.target.groups))
    engine.allocation.check_count(factorial(len(lines)))
    return [engine.allocation.ranked(order) for order in permutations(lines)]


def first_best(values: Array, criteria: int, highest: bool) -> int:
    """The first row that no other beats."""
    best = 0
    for row in range(1, len(values)):
        pair = (values[best], values[row]) if highest else (values[row], values[best])
        if lower(*pair, criteria):
            best = row
    return best


def defend(engine: Engine, play: Sequence[Salvo]) -> Program:
    """These batches against the scenario's defence."""
    orders = fixed_orders(engine)
    if len(orders) > 1:
        values = np.array([Program(engine, play, order).solve() for order in orders])
        orders = [orders[first_best(values, len(engine.criteria), highest=False)]]
    return Program(engine, play, orders[0])


def best_attack(engine: Engine, everything: bool = False) -> Attack:
    """The best of what the scenario leaves open or, with `everything`, of all that the rules do."""
    loadouts = Loadouts.of(engine.scenario.armed)
    reorder = everything or engine.scenario.weapon_order == "best"
    if loadouts.size <= MAX_LOADOUTS:
        plays = _plays(engine, loadouts, list(loadouts.picks()), everything, reorder)
        return Attack(defend(engine, best_play(engine, [play for _, play in plays])))
    if reorder:
        raise LimitError(
            f"there are {loadouts.size:,} choices of weapons, too many to try in every order. "
            "Name the weapons to use."
        )
    picks, settled = (0,) * len(loadouts.options), 0
    open_items = [item for item, options in enumerate(loadouts.options) if len(options) > 1]
    while settled < len(open_items):
        item = open_items[0]
        open_items = [*open_items[1:], item]
        options = range(len(loadouts.options[item]))
        rivals = [(*picks[:item], i, *picks[item + 1 :]) for i in options]
        plays = _plays(engine, loadouts, sorted(rivals, key=picks.__ne__), False, False)
        play = best_play(engine, [play for _, play in plays])
        better = next(own for own, rival in plays if rival is play)
        picks, settled = better, settled + 1 if better == picks else 1
    note = (
        f"There are {loadouts.size:,} choices of weapons, too many to try. No single change "
        "improves the one shown, and its odds are exact."
    )
    return Attack(defend(engine, play), (note,))


def tactics(salvo: Salvo, everything: bool) -> list[Salvo]:
    """A batch under each tactic that is open to choice, the obvious one first."""
    fields = [field for field, best in salvo.choices().items() if best or everything]
    if not fields:
        return [salvo]
    answers = product(*((getattr(OBVIOUS, f), not getattr(OBVIOUS, f)) for f in fields))
    return [salvo.using(Tactic(**dict(zip(fields, each, strict=True)))) for each in answers]


def _plays(
    engine: Engine,
    loadouts: Loadouts,
    picks: list[tuple[int, ...]],
    everything: bool,
    reorder: bool,
) -> list[tuple[tuple[int, ...], Play]]:
    loads = (gather(engine.compiler, loadouts.weapons(pick)) for pick in picks)
    options = [[tactics(salvo, everything) for salvo in salvos] for salvos in loads]
    size = sum(prod(map(len, each)) * (factorial(len(each)) if reorder else 1) for each in options)
    if size > MAX_PLAYS:
        raise LimitError(
            f"there are {size:,} ways to make this attack; a search's limit is {MAX_PLAYS:,}. "
            "Use fewer weapons, or leave fewer of their choices open."
        )
    return [
        (pick, play)
        for pick, each in zip(picks, options, strict=True)
        for order in (permutations(each) if reorder else [each])
        for play in product(*order)
    ]


def best_play(engine: Engine, plays: list[Play]) -> Play:
    """The first of these plays that does most against the best defence."""
    if len(plays) == 1:
        return plays[0]
    criteria = engine.criteria
    contests = [_Contest(engine, plays, order) for order in fixed_orders(engine)]
    # The first criterion does not depend on how ties are broken, and alone it is much cheaper.
    everyone = range(len(plays))
    first = np.min([contest.values(everyone, criteria[:1])[:, 0] for contest in contests], axis=0)
    slack = 0 if engine.numbers.exact else first.max() * TIE
    tied = np.flatnonzero(first >= first.max() - slack).tolist()
    if len(tied) == 1:
        return plays[tied[0]]
    values = contests[0].values(tied, criteria)
    for contest in contests[1:]:
        rival = contest.values(tied, criteria)
        values = np.where(lower(rival, values, len(criteria))[:, None], rival, values)
    return plays[tied[first_best(values, len(criteria), highest=True)]]


class _Contest:
    """Many plays valued together. Those that end alike share the work for their common end."""

    def __init__(self, engine: Engine, plays: list[Play], fixed: Preference) -> None:
        self.engine, self.index = engine, Index.of([engine.start])
        self.plays: list[list[Firing]] = [[] for _ in plays]
        views = engine.target.views()
        keys = {
            salvo: (tuple(engine.resolver(salvo, view, fixed) for view in views), salvo.tactic)
            for salvo in {salvo for play in plays for salvo in play}
        }
        built: dict[tuple[Any, int], Firing] = {}
        for place in range(max(map(len, plays))):
            # The index only grows, so a state keeps its number from one place to the next.
            starts = list(self.index)
            for play, firings in zip(plays, self.plays, strict=True):
                if place < len(play):
                    key = (keys[play[place]], len(starts))
                    if key not in built:
                        built[key] = Firing(engine, play[place], starts, self.index, fixed)
                    firings.append(built[key])
            if place == 0:
                self._check_work(plays, keys, len(self.index))

    def _check_work(self, plays: list[Play], keys: dict[Salvo, Any], states: int) -> None:
        ends = {tuple(play[place:]) for play in plays for place in range(1, len(play))}
        work = states * sum(keys[end[0]][0][0].offence.size for end in ends)
        if work > (MAX_WORK // 1000 if self.engine.numbers.exact else MAX_WORK):
            raise LimitError(
                f"trying all {len(plays):,} ways to attack would take too long. Use fewer "
                "weapons, or declare the defender's order."
            )

    def values(self, wanted: Sequence[int], measures: Sequence[str]) -> Array:
        """[play, measure] for some of the plays."""
        criteria = len(measures) if len(measures) > 1 else 0
        result = self.engine.numbers.zeros((len(wanted), len(measures)))
        by_held: dict[tuple[Any, ...], list[int]] = {}
        for row, number in enumerate(wanted):
            key = tuple((each.first, *each.held) for each in self.plays[number] if each.held)
            by_held.setdefault(key, []).append(row)
        for rows in by_held.values():
            plays = [tuple(self.plays[wanted[row]]) for row in rows]
            steps, states = held_steps(plays[0], list(self.index))
            last, _ = through_held(steps, self.engine.values(states, measures), criteria)
            after: dict[tuple[Firing, ...], Array] = {}
            for place in reversed(range(max(map(len, plays)))):
                ends = dict.fromkeys(play[place:] for play in plays if place < len(play))
                after = self._before(list(ends), after | {(): last}, criteria)
            for row, play in zip(rows, plays, strict=True):
                result[row] = (after[play] if play else last)[0, 0]
        return result

    @staticmethod
    def _before(
        ends: list[tuple[Firing, ...]], after: dict[tuple[Firing, ...], Array], criteria: int
    ) -> dict[tuple[Firing, ...], Array]:
        by_firing: dict[tuple[Firing, Any], list[tuple[Firing, ...]]] = {}
        for end in ends:
            by_firing.setdefault((end[0], after[end[1:]].shape), []).append(end)
        found: dict[tuple[Firing, ...], Array] = {}
        for (firing, shape), group in by_firing.items():
            cells = len(firing.starts) * firing.first.offence.size * prod(shape[1:])
            together = max(1, _CHUNK_CELLS // cells)
            for first in range(0, len(group), together):
                chunk = group[first : first + together]
                joined = np.concatenate([after[end[1:]] for end in chunk], axis=1)
                values, _ = firing.backward(joined, criteria)
                found |= zip(chunk, np.split(values, len(chunk), axis=1), strict=True)
        return found
