"""What the attackers can aim, and the ways in which a unit can declare its targets."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations_with_replacement, product
from math import comb, prod
from typing import NamedTuple

from oddsmith.errors import LimitError
from oddsmith.warhammer.compile.active_effects import CompiledRule, keyword_use, rule_of
from oddsmith.warhammer.compile.salvo import Loadouts
from oddsmith.warhammer.decisions.turn.phase import Form, Phase
from oddsmith.warhammer.rules.profiles import ModelGroup, Unit, Weapon
from oddsmith.warhammer.rules.ruleset import Ruleset

MAX_COPIES = 40
MAX_LINES = 1200


class Line(NamedTuple):
    """Copies of one weapon profile, in one form of one unit."""

    attacker: int
    form: int
    weapon: Weapon
    lots: int
    """How many equal parts of it can be aimed apart: its copies, or else 1."""

    def part(self, lots: int) -> Weapon:
        """The weapon, with the copies of so many lots."""
        return self.weapon if lots == self.lots else self.weapon.replace(count=lots)


class Volley(NamedTuple):
    """One unit's attacks on one target."""

    target: int
    lots: tuple[tuple[int, int], ...]
    """Each line that fires, and how many of its lots."""
    rerolls: bool = True
    """Whether it has the unit's single re-rolls, which go with the unit's first weapon."""


class Activation(NamedTuple):
    """All that a unit declares before it rolls."""

    attacker: int
    form: int
    volleys: tuple[Volley, ...]


class Needs(NamedTuple):
    """What some rules can read of a target that has losses, and whether they grant Precision."""

    fives: bool = False
    models: bool = False
    strength: bool = False
    precision: bool = False
    singles: bool = False

    def join(self, other: "Needs") -> "Needs":
        """What either needs."""
        return Needs(*map(max, self, other))


def needs_of(ruleset: Ruleset, unit: Unit, weapons: Sequence[Weapon] = ()) -> Needs:
    """The needs of every rule that a unit and some weapons bring to an attack."""
    carriers: list[Unit | ModelGroup | Weapon] = [unit, *unit.groups, *weapons]
    effects = [*ruleset.effects.values(), *(e for each in carriers for e in each.effects)]
    lists = [weapon.keywords for weapon in weapons] + [effect.keywords for effect in effects]
    words, _ = ruleset.sift(set(chain(*lists)))
    rules: list[CompiledRule] = [rule_of(effect) for effect in effects]
    rules += (rule for word in words for rule in keyword_use(ruleset, word).rules)
    read = {name for rule in rules for term in rule.terms for name in (term.subject, term.other)}
    changed = {field for rule in rules for field, _ in rule.changes}
    unknown = any(rule.predicates for rule in rules)
    return Needs(
        fives="attacks_per_five_models" in changed,
        models=unknown or "models" in read or any(w.mortal_per_model for w in weapons),
        strength=unknown or not read.isdisjoint(("target_below_strength", "target_below_half")),
        precision="precision" in changed,
        singles=any(effect.single_rerolls for effect in unit.effects),
    )


def has_singles(weapon: Weapon) -> bool:
    """Whether it has single re-rolls of its own."""
    return any(each.single_rerolls for each in (weapon, *weapon.effects))


Choice = list[list[int]]
"""One entry of a unit's weapons: its options, each as lines."""


class Arsenal:
    """Every line of a phase."""

    def __init__(self, phase: Phase) -> None:
        self.phase = phase
        self.lines: list[Line] = []
        self.choices: dict[tuple[int, int], list[Choice]] = {}
        """By attacker and form."""
        self.needs: dict[tuple[int, int], Needs] = {}
        for number, attacker in enumerate(phase.attackers):
            for index, form in enumerate(attacker.forms):
                options = Loadouts.of(form.weapons).options
                self.choices[number, index] = [
                    [[self._add(number, index, w) for w in option if w.count] for option in entry]
                    for entry in options
                ]
                weapons = [self.lines[line].weapon for line in self.lines_of(number, index)]
                self.needs[number, index] = needs_of(phase.ruleset, form.unit, weapons)

    def _add(self, attacker: int, form: int, weapon: Weapon) -> int:
        if len(self.lines) == MAX_LINES:
            raise LimitError(
                f"the attackers have more than {MAX_LINES:,} weapon profiles, counting each again "
                "for each stratagem. Plan fewer units, or with fewer command points."
            )
        whole = weapon.mortal_on or has_singles(weapon) or weapon.count > MAX_COPIES
        self.lines.append(Line(attacker, form, weapon, 1 if whole else weapon.count))
        return len(self.lines) - 1

    def form(self, attacker: int, form: int) -> Form:
        """One form of one attacker."""
        return self.phase.attackers[attacker].forms[form]

    def lines_of(self, attacker: int, form: int) -> list[int]:
        """A form's lines, in every option."""
        return [line for entry in self.choices[attacker, form] for line in chain(*entry)]

    def activation(self, attacker: int, form: int, aims: Iterable[tuple[int, int]]) -> Activation:
        """A declaration, from the line and the target of each lot."""
        by_target: dict[int, dict[int, int]] = {}
        for line, target in sorted(aims):
            lots = by_target.setdefault(target, {})
            lots[line] = lots.get(line, 0) + 1
        shared = self.needs[attacker, form].singles
        volleys = (
            Volley(target, tuple(lots.items()), not (shared and place))
            for place, (target, lots) in enumerate(by_target.items())
        )
        return Activation(attacker, form, tuple(volleys))

    def count_activations(self, attacker: int, able: Mapping[int, Sequence[int]]) -> int:
        """How many declarations a unit has. `able` gives the targets that each line can attack."""

        def ways(line: int) -> int:
            lots = self.lines[line].lots
            return comb(max(len(able[line]), 1) + lots - 1, lots)

        return sum(
            prod(sum(prod(map(ways, option)) for option in entry) for entry in entries)
            for (number, _), entries in self.choices.items()
            if number == attacker
        )

    def activations(self, attacker: int, able: Mapping[int, Sequence[int]]) -> list[Activation]:
        """Every declaration of a unit, the cheapest and simplest first."""

        def ways(line: int) -> list[list[tuple[int, int]]]:
            aims = [(line, target) for target in able[line]]
            return list(map(list, combinations_with_replacement(aims, self.lines[line].lots))) or [
                []
            ]

        def of_form(form: int) -> Iterator[Activation]:
            for options in product(*self.choices[attacker, form]):
                for aims in product(*map(ways, chain(*options))):
                    yield self.activation(attacker, form, chain(*aims))

        forms = self.phase.attackers[attacker].forms
        found = dict.fromkeys(each for form in range(len(forms)) for each in of_form(form))
        return sorted(found, key=lambda a: (forms[a.form].cost, bool(a.form), len(a.volleys)))
