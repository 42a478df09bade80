"""Many attacks among the same units, each reduced to the few means that tables compare."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from oddsmith import values
from oddsmith.api._matchup import Names
from oddsmith.datasheets import lookup
from oddsmith.datasheets.abilities.matching import switch_key
from oddsmith.datasheets.catalogue import Catalogue, Scope, Selection
from oddsmith.dice.arithmetic import Number, arithmetic
from oddsmith.errors import InputError, in_field
from oddsmith.fielding.muster import Mustered, muster
from oddsmith.fielding.panel import Panel, read_panel
from oddsmith.fielding.switches import Switches
from oddsmith.values import Value
from oddsmith.warhammer import resolution
from oddsmith.warhammer.compile.allocation import model_points
from oddsmith.warhammer.engine.lines import DamageLines
from oddsmith.warhammer.engine.program import LOST, POINTS, SLAIN, WIPE, Engine
from oddsmith.warhammer.engine.search import best_attack
from oddsmith.warhammer.rules.fields import Text
from oddsmith.warhammer.rules.loadout import Entries
from oddsmith.warhammer.rules.profiles import Unit
from oddsmith.warhammer.rules.ruleset import Ruleset
from oddsmith.warhammer.rules.ruleset_files import load_ruleset, ruleset_data
from oddsmith.warhammer.rules.scenario import GOALS, HEURISTICS, Scenario, Situation

Progress = Callable[[int, int], None]


class Terms(Value):
    """The part of a request that holds for every attack in it."""

    panel: Annotated[Panel | None, values.read_by(read_panel)] = None
    phase: Annotated[str, values.one_of("both", "shooting", "melee")] = "both"
    switched_on: Names = Field((), alias="with")
    without: Names = ()
    edition: Text = ""
    source: Text = ""
    situation: Situation = Field(default_factory=Situation)
    ruleset: Annotated[Ruleset | None, values.read_by(lambda v: load_ruleset(v, folder=None))] = (
        None
    )
    order: Annotated[str, values.one_of("best", *HEURISTICS)] = "best"
    goal: Annotated[str, values.one_of(*GOALS)] = "models"

    @property
    def switches(self) -> Switches:
        """They reach every unit that has them, on either side."""
        return Switches(self.switched_on, self.without)

    @property
    def phases(self) -> list[bool]:
        """Whether each phase asked for is melee."""
        return {"both": [False, True], "shooting": [False], "melee": [True]}[self.phase]

    def settings(self) -> dict[str, Any]:
        """The fields that it lays over a scenario, as plain data."""
        fields = {"situation": self.situation.to_data(), "order": self.order, "goal": self.goal}
        return fields | ({"ruleset": ruleset_data(self.ruleset)} if self.ruleset else {})


class Offence(NamedTuple):
    """A unit as it shoots, or as it fights."""

    edition: str
    unit: Unit
    weapons: Entries


@dataclass(eq=False)
class Fielded:
    """A unit, built once for all its attacks. Its tables go by whether the attack is melee."""

    name: str
    points: float | None = None
    mustered: Mustered | None = None
    problem: str = ""
    """Why it cannot take part."""
    offences: dict[bool, Offence] = field(default_factory=dict)
    defences: dict[bool, Unit] = field(default_factory=dict)
    _ignored: dict[tuple[str, bool], list[str]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, catalogue: Catalogue, selection: Selection, switches: Switches, *sides: str
    ) -> "Fielded":
        """A unit from datasheets, ready for `attack`, `defence` or both."""
        unit = muster(catalogue, selection, switches)
        fielded = cls(unit.name, unit.points, unit)
        for side, melee in product(sides, (False, True)):
            before = unit.ignored(side)
            if side == "defence":
                fielded.defences[melee] = unit.target(melee)
            elif weapons := unit.weapons(melee):
                fielded.offences[melee] = Offence(unit.edition, unit.attacker(melee), weapons)
            fielded._ignored[side, melee] = unit.ignored(side)
            if fielded._ignored[side, melee] != before:
                # It would report what it left out here in every later attack too.
                unit = muster(catalogue, selection, switches)
        return fielded

    @classmethod
    def target(
        cls, target: Unit | str, catalogue: Catalogue, scope: Scope, switches: Switches
    ) -> "Fielded":
        """A target that is written out, or is named as in `matchup`."""
        if isinstance(target, str):
            return cls.of(catalogue, lookup.select(catalogue, target, scope), switches, "defence")
        points = resolution.unit_points(target)
        price = None if points is None else float(points)
        return cls(target.name or "The target", price, defences={False: target, True: target})

    def ignored(self, side: str, melee: bool | None = None) -> list[str]:
        """Its rules that are not applied in `attack` or in `defence`. None is either phase."""
        phases = (False, True) if melee is None else (melee,)
        return list(
            dict.fromkeys(x for each in phases for x in self._ignored.get((side, each), ()))
        )

    def knows(self, switch: str) -> bool:
        """Whether it has an ability or a detachment of this name."""
        names = self.mustered.abilities.names() if self.mustered else ()
        return switch_key(switch) in map(switch_key, names)

    def to_data(self) -> dict[str, Any]:
        """Its line in an answer."""
        groups = self.defences[False].groups if self.defences else ()
        return {
            "name": self.name,
            "points": self.points,
            "models": sum(g.count - g.wounds_lost // g.wounds for g in groups) or None,
            "wounds": sum(g.total_wounds - g.wounds_lost for g in groups) or None,
            "problem": self.problem,
        }


def panel_targets(terms: Terms, catalogue: Catalogue, edition: str) -> tuple[str, list[Fielded]]:
    """The name and the targets of the panel that a request gives, or of the standard one."""
    panel, targets = terms.panel or read_panel(None), []
    for index, target in enumerate(panel.targets):
        with in_field(f"panel.targets[{index}]"):
            scope = lookup.read_scope("", edition, "")
            targets.append(Fielded.target(target, catalogue, scope, terms.switches))
    return panel.name or "Your targets", targets


def notes_on(units: Iterable[Fielded]) -> list[str]:
    """Where the units' data came from, and what was assumed."""
    mustered = (unit.mustered for unit in units if unit.mustered)
    return list(dict.fromkeys(line for unit in mustered for line in unit.notes()))


class Outcome(NamedTuple):
    """One attack, on average. With a `problem`, it has no numbers."""

    p_wipe: Number | None = None
    models_slain: Number | None = None
    wounds_lost: Number | None = None
    share: Number | None = None
    """Of the target's wounds."""
    points_destroyed: Number | None = None
    """Counting slain models only."""
    per_100: Number | None = None
    """Points destroyed for each 100 that the attacker costs."""
    weapons: Sequence[str] = ()
    """Those chosen, where there was a choice."""
    ignored: Sequence[str] = ()
    notes: Sequence[str] = ()
    problem: str = ""


class Range:
    """One target, attacked many times. The attacks share its tables."""

    def __init__(self, target: Unit, terms: Terms, exact: bool) -> None:
        self.target, self._terms, self._numbers = target, terms, arithmetic(exact)
        self._wounds = sum(group.total_wounds - group.wounds_lost for group in target.groups)
        self._lines: dict[str, DamageLines] = {}

    def scenario(self, offence: Offence) -> Scenario:
        """The scenario of one attack."""
        terms = self._terms
        return Scenario.read(
            {
                "ruleset": terms.ruleset or offence.edition,
                "weapons": offence.weapons,
                "attacker": offence.unit,
                "target": self.target,
                "situation": terms.situation,
                "order": terms.order,
                "goal": terms.goal,
            }
        )

    def attacked(self, offence: Offence) -> Outcome:
        """The best attack against the best defence, from the backward pass alone."""
        numbers = self._numbers
        try:
            engine = Engine(self.scenario(offence), numbers, self._lines.get(offence.edition))
            self._lines[offence.edition] = engine.lines
            program, notes = best_attack(engine)
            wanted = [WIPE] if model_points(engine.target) is None else [WIPE, POINTS]
            extra = [measure for measure in wanted if measure not in engine.criteria]
            solved = zip([*engine.criteria, *extra], program.solve(extra), strict=True)
        except InputError as error:
            return Outcome(problem=error.problem)
        means = {measure: resolution.number(max(mean, 0), numbers) for measure, mean in solved}
        destroyed, spent = means.get(POINTS), resolution.unit_points(offence.unit)
        weapons = (weapon.name for firing in program.firings for weapon in firing.salvo.weapons)
        return Outcome(
            resolution.chance(means[WIPE], numbers),
            means[SLAIN],
            means[LOST],
            resolution.chance(means[LOST] / self._wounds, numbers),
            destroyed,
            per_100(destroyed, spent),
            tuple(dict.fromkeys(weapons)),
            resolution.ignored(program),
            (*notes, *resolution.caveats(program)),
        )


def per_100(amount: Number | None, points: float | Fraction | None) -> Number | None:
    """An amount for each 100 points spent, if both are known."""
    return None if amount is None or not points else 100 * amount / Fraction(str(points))
