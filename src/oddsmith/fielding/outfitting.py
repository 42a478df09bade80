"""A unit's best loadouts. Only those whose bound could beat the ones found are worked out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.dice.arithmetic import Array
from oddsmith.errors import InputError, LimitError
from oddsmith.fielding.fielded import Fielded, muster
from oddsmith.fielding.judge import Entrant, Judge, Row, merit, rating
from oddsmith.fielding.loadouts import Loadouts
from oddsmith.warhammer.engine.budget import TooOftenError

MAX_TRIED = 600
"""How many loadouts one phase works out exactly."""
_SHUFFLE_UNTIL = 40
"""Moving a weapon to another model, or leaving one behind, can gain only by the order in which
the rest then fire. A search tries that until it has worked out so many loadouts."""
_TIE = 1e-9


def best_loadouts(
    catalogue: Catalogue, unit: Fielded, judge: Judge, top: int, skip: bool
) -> dict[str, Any]:
    """The `loadouts`, `trade_offs` and `searches` of each phase, with `notes` and `left_out`."""
    keys = ("loadouts", "trade_offs", "searches", "notes", "left_out")
    answer: dict[str, list[Any]] = {key: [] for key in keys}
    for melee in () if skip else judge.terms.phases:
        phase = "melee" if melee else "shooting"
        try:
            search = _Search(catalogue, unit, judge, melee)
        except LimitError as error:
            answer["left_out"].append(f"{unit.name}: whole loadouts for {phase} ({error})")
            continue
        if not search.loadouts.armed:
            continue
        answer["loadouts"] += search.ranked(top)
        answer["trade_offs"] += search.trade_offs()
        answer["left_out"] += search.problems
        count, proven = len(search.loadouts), search.finished and search.loadouts.complete
        answer["searches"].append(
            {"melee": melee, "combinations": count, "tried": len(search.tried), "proven": proven}
        )
        if not proven:
            answer["notes"].append(
                f"There are too many loadouts for {phase}, or too hard, to rule them all out. "
                "Those shown are the best found, and their odds are exact."
            )
        elif not search.reshuffled:
            answer["notes"].append(
                f"In {phase}, the ways to hand the same weapons to other models, or to leave one "
                "behind, were not all tried. They could gain only by the order of attacks."
            )
    return answer


class _Search:
    """Branch and bound over one phase's loadouts."""

    def __init__(self, catalogue: Catalogue, unit: Fielded, judge: Judge, melee: bool) -> None:
        self._catalogue, self._judge, self._melee = catalogue, judge, melee
        self.loadouts = loadouts = Loadouts(catalogue, unit, judge.targets, melee, judge.terms)
        self.tried: dict[int, Entrant] = {}
        self.problems: list[str] = []
        self.finished = self.reshuffled = True
        self._shares, wounds = loadouts.bounds([judge.by, "wounds"])
        """[loadout, target]: a bound, until the exact share takes its place."""
        points = loadouts.points()
        self._scale = np.ones(len(loadouts)) if points is None else 100 / points
        self._dominated, changes = loadouts.dominated(), loadouts.changes()
        self._default = int(changes.argmin())
        self._tie_order = np.lexsort((changes, -wounds.sum(1).round(9)))
        firsts = np.unique(loadouts.armaments()[self._tie_order], return_index=True)[1]
        self._shuffled = np.ones(len(loadouts), bool)
        self._shuffled[self._tie_order[firsts]] = False
        """Whether a plainer loadout has the same weapons, on other models."""
        self._disarmed = loadouts.disarmed()
        self._slack = np.zeros(len(judge.targets))
        """How far each target's bounds have been above the truth."""
        self._first: list[int] = []

    def ranked(self, top: int) -> list[Row]:
        """The best rows, then the default's if it is not among them. With 0, every loadout."""
        worth = np.array(self._judge.worth, float)
        self._first = self._best(worth / len(worth), top)
        rows = [self._judge.row(self._entrant(number)) for number in self._first]
        order = sorted(range(len(rows)), key=lambda row: merit(rows[row]), reverse=True)
        self._first = [self._first[row] for row in order]
        rows = [rows[row] | {"rank": rank} for rank, row in enumerate(order, 1)]
        if self._default not in self._first and self._reaches(self._default, worth, -1):
            rows.append(self._judge.row(self._entrant(self._default)) | {"rank": None})
        return rows

    def trade_offs(self) -> list[Row]:
        """For each of several targets, the best loadout against it, beside the first overall."""
        judge, rows = self._judge, list[Row]()
        if len(judge.targets) < 2 or not self._first:
            return rows
        overall = self._entrant(self._first[0])
        for target, worth in enumerate(judge.worth):
            weights = float(worth) * np.eye(len(judge.targets))[target]
            special = self._entrant(self._best(weights, 1, self._first[:1])[0])
            best, all_round = (
                rating(judge.share(each, target) * worth, each.about["points"])
                for each in (special, overall)
            )
            rows.append(
                {key: special.about[key] for key in ("melee", "option", "wargear", "squads")}
                | {"target": judge.targets[target].name, "points": special.about["points"]}
                | {
                    "rating": best,
                    "all_round": all_round,
                    "gives_up": best and 1 - all_round / best,
                }
            )
        return rows

    def _best(self, weights: Array, top: int, known: Sequence[int] = ()) -> list[int]:
        """The loadouts with the highest weighted shares for their price. `known` ones win ties.

        One with a dominated kit is listed only if it is the best of all, as the order in which
        weapons fire can make it.
        """
        bounds = self._shares @ weights * self._scale
        order = self._tie_order[np.argsort(-bounds[self._tie_order].round(9), kind="stable")]
        shuffled = self._shuffled[order] | (self._disarmed[order] & bool(top))
        dropped, wanted = self._dominated[order] & bool(top), top or len(order)
        found = [(self._value(number, weights), number) for number in known]
        for chosen, places, most in (
            (~dropped & ~shuffled, wanted, MAX_TRIED),
            (dropped & ~shuffled, 1, MAX_TRIED),
            (shuffled, 1, _SHUFFLE_UNTIL),
        ):
            for number in order[chosen].tolist():
                bar = found[places - 1][0] + _TIE if len(found) >= places else -1
                if bounds[number] <= bar:
                    break
                if len(self.tried) >= most and number not in self.tried:
                    self.finished &= chosen is shuffled
                    self.reshuffled = False
                    break
                if self._reaches(number, weights, bar):
                    found = self._with(found, self._value(number, weights), number, bool(top))
        return [number for _, number in found[: top or None]]

    def _with(
        self, found: list[tuple[float, int]], value: float, number: int, brief: bool
    ) -> list[tuple[float, int]]:
        """Of loadouts with the same wargear, or if `brief` the same result, the best is kept."""
        wargear = self._entrant(number).about["wargear"]
        same = [each for each in found if self._entrant(each[1]).about["wargear"] == wargear]
        repeats = brief and any(abs(other - value) <= _TIE < value for other, _ in found)
        if repeats or any(other + _TIE >= value for other, _ in same):
            return found
        found = [*(each for each in found if each not in same), (value, number)]
        return sorted(found, key=lambda each: -each[0])

    def _reaches(self, number: int, weights: Array, bar: float) -> bool:
        """Put exact shares in place of bounds, the loosest first, while the loadout can pass."""
        for target in np.argsort(-self._slack * weights, kind="stable").tolist():
            if weights[target]:
                try:
                    share = float(self._judge.share(self._entrant(number), target))
                except TooOftenError:
                    raise
                except InputError as error:
                    self.problems.append(f"{self.loadouts.loadout(number).name} ({error})")
                    self._shares[number], self.finished = -1e9, False
                    return False
                self._slack[target] += self._shares[number, target] - share
                self._shares[number, target] = share
                if self._value(number, weights) <= bar:
                    return False
        return True

    def _value(self, number: int, weights: Array) -> float:
        return float(self._shares[number] @ weights * self._scale[number])

    def _entrant(self, number: int) -> Entrant:
        if number not in self.tried:
            loadout = self.loadouts.loadout(number)
            unit = muster(self._catalogue, loadout.selection, self._judge.terms.switches)
            about = {"name": unit.name, "faction": loadout.selection.datasheet.faction}
            self.tried[number] = Entrant(
                about
                | {"option": loadout.name, "uncapped": loadout.uncapped}
                | {"points": unit.points, "melee": self._melee, "wargear": loadout.wargear}
                | {"squads": [[squad._asdict() for squad in own] for own in loadout.squads]},
                unit,
            )
        return self.tried[number]
