"""Many attacks among the same units, each reduced to the few means that tables compare."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from oddsmith import values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue, Scope
from oddsmith.dice import Dice
from oddsmith.dice.arithmetic import Number, arithmetic
from oddsmith.errors import InputError, in_field
from oddsmith.fielding.fielded import Fielded, fight, muster, written
from oddsmith.fielding.panel import Panel, read_panel
from oddsmith.fielding.stances import Stance
from oddsmith.fielding.switches import Switches
from oddsmith.values import Value
from oddsmith.warhammer import resolution
from oddsmith.warhammer.compile.allocation import model_points
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.lines import DamageLines
from oddsmith.warhammer.engine.program import LOST, POINTS, SLAIN, WIPE, Engine
from oddsmith.warhammer.engine.search import best_attack
from oddsmith.warhammer.rules.fields import Names, Text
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

    def scenario(
        self, attacker: Fielded, target: Fielded, melee: bool, situation: Situation | None = None
    ) -> Scenario:
        """One attack under these terms, or in another `situation`."""
        terms = {"situation": situation or self.situation, "order": self.order, "goal": self.goal}
        return fight(attacker, target, melee, ruleset=self.ruleset or attacker.edition, **terms)

    def unarmed(
        self, attacker: Unit, edition: str, targets: Sequence[Fielded], melee: bool
    ) -> list[Scenario]:
        """An attack with no weapons yet, on each target."""
        unit = written(Stance(attacker), edition)
        return [self.scenario(unit, target, melee) for target in targets]


def field_target(
    target: Unit | str, catalogue: Catalogue, scope: Scope, switches: Switches
) -> Fielded:
    """A target that is written out, or is named as in `matchup`."""
    if isinstance(target, str):
        return muster(catalogue, lookup.select(catalogue, target, scope), switches)
    return written(Stance(target))


def outline(unit: Fielded) -> dict[str, Any]:
    """A unit's line in an answer."""
    groups = unit.defence(False).unit.groups
    return {
        "name": unit.name,
        "points": unit.points,
        "models": sum(g.models_left for g in groups) or None,
        "wounds": sum(g.total_wounds - g.wounds_lost for g in groups) or None,
        "problem": unit.problem,
    }


def panel_targets(terms: Terms, catalogue: Catalogue, edition: str) -> tuple[str, list[Fielded]]:
    """The name and the targets of the panel that a request gives, or of the standard one."""
    panel, targets = terms.panel or read_panel(None), []
    for index, target in enumerate(panel.targets):
        with in_field(f"panel.targets[{index}]"):
            scope = lookup.read_scope("", edition, "")
            targets.append(field_target(target, catalogue, scope, terms.switches))
    return panel.name or "Your targets", targets


def notes_on(units: Iterable[Fielded]) -> list[str]:
    """Where the units' data came from, and what was assumed."""
    return list(dict.fromkeys(line for unit in units for line in unit.notes))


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
    """Beyond what the two units' stances leave out."""
    notes: Sequence[str] = ()
    problem: str = ""


class Range:
    """One target, attacked many times. The attacks share its tables."""

    def __init__(self, target: Fielded, melee: bool, terms: Terms, exact: bool) -> None:
        self._target, self._melee, self._terms = target, melee, terms
        self._numbers, self._wounds = arithmetic(exact), outline(target)["wounds"]
        self._lines: dict[str, DamageLines] = {}

    def attacked(self, attacker: Fielded, situation: Situation | None = None) -> Outcome:
        """The best attack against the best defence, from the backward pass alone."""
        numbers = self._numbers
        budget.spend(-budget.CELL)
        try:
            scenario = self._terms.scenario(attacker, self._target, self._melee, situation)
            engine = Engine(scenario, numbers, self._lines.get(attacker.edition))
            self._lines[attacker.edition] = engine.lines
            program, notes = best_attack(engine)
            wanted = [WIPE] if model_points(engine.target) is None else [WIPE, POINTS]
            extra = [measure for measure in wanted if measure not in engine.criteria]
            solved = zip([*engine.criteria, *extra], program.solve(extra), strict=True)
        except budget.TooOftenError:
            raise
        except InputError as error:
            return Outcome(problem=error.problem)
        means = {measure: resolution.number(max(mean, 0), numbers) for measure, mean in solved}
        destroyed, spent = means.get(POINTS), resolution.unit_points(scenario.attacker)
        weapons = (weapon.name for firing in program.firings for weapon in firing.salvo.weapons)
        return Outcome(
            resolution.chance(means[WIPE], numbers),
            means[SLAIN],
            means[LOST],
            resolution.chance(means[LOST] / self._wounds, numbers),
            destroyed,
            per_100(destroyed, spent),
            tuple(dict.fromkeys(weapons)),
            [line for line in resolution.ignored(program) if line not in scenario.ignored],
            (*notes, *resolution.caveats(program)),
        )


def per_100(amount: Number | None, points: float | Fraction | None) -> Number | None:
    """An amount for each 100 points spent, if both are known."""
    return None if amount is None or not points else 100 * amount / Fraction(str(points))


def fingerprint(value: object, *ignoring: str) -> Hashable:
    """A key that only equal weapons or units share. They have tables, and so no hash."""
    if type(value) in (int, str, bool, Dice):
        return value
    if type(value) is tuple:
        return tuple(map(fingerprint, value))
    if isinstance(value, Value):
        fields, names = vars(value), value.model_fields_set.difference(ignoring)
        return frozenset([(name, fingerprint(fields[name])) for name in names])
    return value if isinstance(value, Hashable) else repr(value)
