"""Attacks rated against the same targets, and put in order."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from oddsmith.dice.arithmetic import Number
from oddsmith.errors import InputError
from oddsmith.fielding.fielded import Fielded
from oddsmith.fielding.means import Outcome, Range, Terms, fingerprint, outline, per_100
from oddsmith.warhammer.compile.allocation import group_prices
from oddsmith.warhammer.engine.budget import TooOftenError

Row = dict[str, Any]


class Entrant(NamedTuple):
    """One attack to be ranked."""

    about: Row
    """The start of its row, with `name` and `melee`."""
    unit: Fielded


class Judge:
    """Rates attacks by the share of each target that they take: `wounds`, `slain` or `kill`."""

    def __init__(self, terms: Terms, by: str, targets: Sequence[Fielded], exact: bool) -> None:
        self.terms, self.by, self.targets = terms, by, targets
        self.priced = all(target.points for target in targets)
        self.worth = [_worth(each) if self.priced else Fraction(100) for each in targets]
        self._models = [outline(each)["models"] for each in targets]
        self._ranges = {
            melee: [Range(each, melee, terms, exact) for each in targets] for melee in terms.phases
        }
        self._known: dict[object, dict[int, Outcome]] = {}
        self._by_unit: dict[tuple[Fielded, bool], dict[int, Outcome]] = {}

    def outcome(self, entrant: Entrant, target: int) -> Outcome:
        """One attack, which is worked out once however many entrants make it."""
        melee = entrant.about["melee"]
        if (known := self._by_unit.get((entrant.unit, melee))) is None:
            stance = entrant.unit.offence(melee)
            key = fingerprint((melee, stance.weapons, stance.unit))
            known = self._by_unit[entrant.unit, melee] = self._known.setdefault(key, {})
        if target not in known:
            known[target] = self._ranges[melee][target].attacked(entrant.unit)
        if known[target].problem:
            raise InputError(known[target].problem)
        return known[target]

    def share(self, entrant: Entrant, target: int) -> Any:
        """How much of a target an attack takes."""
        outcome: Any = self.outcome(entrant, target)
        if self.by == "slain":
            return outcome.models_slain / self._models[target]
        return outcome.share if self.by == "wounds" else outcome.p_wipe

    def row(self, entrant: Entrant) -> Row:
        """An attack against every target."""
        outcomes = [self.outcome(entrant, target) for target in range(len(self.targets))]
        taken = (self.share(entrant, target) * worth for target, worth in enumerate(self.worth))
        damage = sum(taken) / len(outcomes)
        ignored = [
            *entrant.unit.offence(entrant.about["melee"]).ignored,
            *(line for each in outcomes for line in each.ignored),
        ]
        return entrant.about | {
            "damage": damage,
            "rating": rating(damage, entrant.about.get("points")),
            "cells": [
                {k: v for k, v in each._asdict().items() if k not in ("ignored", "problem")}
                for each in outcomes
            ],
            "ignored": list(dict.fromkeys(ignored)),
        }

    def rows(self, entrant: Entrant, left_out: list[str]) -> list[Row]:
        """Its row, or none if it cannot be rated, which `left_out` is told."""
        try:
            return [self.row(entrant)]
        except TooOftenError:
            raise
        except InputError as error:
            about = (entrant.about.get(key) for key in ("name", "option"))
            left_out.append(f"{', '.join(filter(None, about))} ({error})")
            return []


def _worth(target: Fielded) -> Fraction:
    """Its price, less that of the models that it has lost."""
    unit = target.defence(False).unit
    prices = group_prices(unit.points, *((group.count, group.points) for group in unit.groups))
    dead = (price * (g.count - g.models_left) for g, price in zip(unit.groups, prices, strict=True))
    return Fraction(str(target.points)) - sum(dead)


def rating(damage: Number, points: float | None) -> Number:
    """Damage for each 100 points, or the damage itself if there is no price."""
    return per_100(damage, points) or damage


def merit(row: Mapping[str, Any]) -> tuple[float, float]:
    """Ratings that differ only by rounding tie, and then the wounds taken decide."""
    wounds = sum(cell["share"] for cell in row["cells"])
    return float(f"{float(row['rating']):.12g}"), float(f"{float(wounds):.12g}")
