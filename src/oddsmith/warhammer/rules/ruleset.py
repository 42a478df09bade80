"""A ruleset: every way in which editions and house rules differ, as one value."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from oddsmith import reading, values
from oddsmith.errors import InputError, in_field, shown
from oddsmith.values import Value
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.extra_rolls import Stage, check_stages
from oddsmith.warhammer.rules.fields import Amount, Measure, Roll, Switch, Text, Words
from oddsmith.warhammer.rules.keywords import Keyword, KeywordRule, parse_keyword

DAMAGE_STEPS = ("set", "multiply", "add", "divide", "subtract")
Cap = Annotated[int | None, values.optional(lambda value: reading.whole(value, 0, 20))]


class RollRules(Value):
    """The conventions of one stage's roll."""

    always_fails: Annotated[int | None, values.optional(lambda v: reading.whole(v, 0, 5))]
    """A natural roll of this or less fails."""
    always_succeeds: Roll
    """A natural roll of this or more succeeds."""
    modifier_cap: Cap
    """The most that modifiers add or take away. For saves, the most that they add."""
    critical: Roll = None

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.always_succeeds and self.always_succeeds <= (self.always_fails or 0):
            problem = f"a {self.always_succeeds} cannot both always fail and always succeed."
            raise InputError(problem, field="always_succeeds")
        return self


class WoundRow(Value):
    """The roll needed when Strength ÷ Toughness is `at_least` or `above` a ratio."""

    at_least: Measure = None
    above: Measure = None
    needs: Annotated[int | None, values.optional(lambda v: reading.roll_needed(v, 1, 12))]
    """None: the attack cannot wound at all."""

    @cached_property
    def bound(self) -> tuple[Fraction, bool]:
        """The ratio, and whether it is itself excluded."""
        return Fraction(str(self.above or self.at_least or 0)), bool(self.above)


def _wound_table(value: object) -> tuple[WoundRow, ...] | Callable[..., Any]:
    if callable(value):
        return value
    if not isinstance(value, list | tuple) or not 0 < len(value) <= 50:
        raise InputError("list rows such as {at_least = 2, needs = 2}, highest ratio first.")
    rows: list[WoundRow] = []
    for index, data in enumerate(value):
        with in_field(f"[{index}]"):
            row = WoundRow.read(data)
            if row.above is not None and row.at_least is not None:
                raise InputError("give at_least or above, not both.")
            if rows and row.bound >= rows[-1].bound:
                raise InputError("the row before hides this one. List the highest ratio first.")
        rows.append(row)
    if lowest := rows[-1].bound[0]:
        raise InputError(
            f"has a hole: no row covers Strength ÷ Toughness below {float(lowest):g}. "
            "End it with a row that has only 'needs'."
        )
    return tuple(rows)


def _damage_order(value: object) -> tuple[str, ...]:
    steps = tuple(values.word_from(step, DAMAGE_STEPS) for step in values.listed(value))
    if sorted(steps) != sorted(DAMAGE_STEPS):
        raise InputError(f"list each of these once: {', '.join(DAMAGE_STEPS)}.")
    return steps


def _function(value: object) -> object:
    if not callable(value):
        raise InputError(f"{shown(value)} is not a Python function.")
    return value


class HazardRules(Value):
    """What a failed Hazardous test costs."""

    fails_on: Annotated[int, values.whole(0, 6)]
    mortal_wounds: Amount
    large_mortal_wounds: Amount
    """For a unit made up of `large` models."""
    on_bearer: Switch
    """They go to one model that carries such a weapon, and do not spill."""


class Ruleset(Value):
    """The rules of one edition, or of one table. `load_ruleset` finds and extends them."""

    name: Text
    hit: RollRules
    wound: RollRules
    save: RollRules
    wound_table: Annotated[tuple[WoundRow, ...] | Callable[..., Any], values.read_by(_wound_table)]
    best_skill: Roll
    worst_skill: Roll
    best_save: Roll
    ap_affects: Annotated[str, values.one_of("armour", "both", "neither")]
    save_choice: Annotated[str, values.one_of("best", "invuln", "armour")]
    effective_save: Annotated[Callable[..., Any] | None, values.optional(_function)] = None

    allocation: Annotated[str, values.one_of("each-batch", "each-wound", "once")]
    save_order: Annotated[str, values.one_of("ascending", "descending", "rolled", "leading")]
    defender_sees: Annotated[str, values.one_of("batch", "attack")]
    wounded_first: Switch
    characters_last: Switch
    merge_groups: Switch
    merge_weapons: Switch
    recheck_target: Switch

    damage_order: Annotated[tuple[str, ...], values.read_by(_damage_order)]
    zero_damage_is_final: Switch
    damage_spills: Switch
    devastating_timing: Annotated[str, values.one_of("first", "after-batch", "after-activation")]
    devastating_is_mortal: Switch
    devastating_reduced: Switch
    devastating_spills: Switch
    mortal_timing: Annotated[str, values.one_of("after-batch", "after-activation")]
    lethal_hits_optional: Switch
    single_reroll_takes: Annotated[str, values.one_of("one-die", "all-dice")]
    large: Words
    """The unit keywords of models that fire all their guns, and suffer more from Hazardous."""
    hazardous: HazardRules

    keywords: Annotated[dict[str, KeywordRule], Field(max_length=200)]
    effects: Annotated[dict[str, Effect], Field(max_length=200)]
    """Rules that apply to every attack, by name."""
    stages: Annotated[tuple[Stage, ...], Field(max_length=6)] = ()

    # As a cache's key it counts by identity, since it holds tables and functions.
    __hash__ = object.__hash__

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.allocation == "each-wound" and self.save_order != "rolled":
            raise InputError(
                f"saves cannot be {self.save_order!r} when each wound is allocated before its save "
                "is rolled. Set allocation = 'each-batch' too.",
                field="save_order",
            )
        if (self.best_skill or 0) > (self.worst_skill or 7):
            raise InputError("is worse than worst_skill.", field="best_skill")
        if self.save.critical:
            raise InputError("saves have no criticals. Use always_succeeds.", field="save.critical")
        check_stages(self.stages)
        return self

    def extend(self, **changes: object) -> "Ruleset":
        """These rules with some fields changed. Tables are merged, field by field.

        >>> from oddsmith.warhammer import load_ruleset
        >>> load_ruleset("11e").extend(hit={"modifier_cap": None}).hit.always_fails
        1
        """
        changes = {"name": f"{self.name}, changed"} | changes
        return self.read(
            merged({name: getattr(self, name) for name in self.model_fields_set}, changes)
        )

    def keyword(self, text: str) -> Keyword:
        """Read a weapon keyword. Raises `UnknownKeywordError` if these rules have no such name."""
        found = _keyword(self, text)
        if isinstance(found, InputError):
            raise found.within("")
        return found

    def sift(self, keywords: Iterable[str]) -> tuple[list[str], list[str]]:
        """The weapon keywords that these rules can read, and a line for each of the others."""
        known, lines = [], []
        for text in keywords:
            try:
                self.keyword(text)
            except InputError:
                lines.append(f"{text} (the {self.name} rules here have no such weapon keyword)")
            else:
                known.append(text)
        return known, lines

    def wound_needed(self, strength: int, toughness: int) -> int | None:
        """The unmodified roll that wounds, or None if nothing does."""
        if callable(self.wound_table):
            needed = self.wound_table(strength, toughness)
            try:
                return None if needed is None else reading.roll_needed(needed, 1, 12)
            except InputError as error:
                problem = f"for Strength {strength} and Toughness {toughness}, {error}"
                raise InputError(problem, field="ruleset.wound_table") from None
        return _from_wound_table(self, strength, toughness)


@lru_cache(maxsize=1024)
def _keyword(ruleset: Ruleset, text: str) -> Keyword | InputError:
    try:
        return parse_keyword(text, ruleset.keywords)
    except InputError as error:  # kept too, since finding what to suggest is slow
        return error.within("")


@lru_cache(maxsize=1024)
def _from_wound_table(ruleset: Ruleset, strength: int, toughness: int) -> int | None:
    assert not callable(ruleset.wound_table)
    for row in ruleset.wound_table:
        ratio, excluded = row.bound
        if strength * ratio.denominator - toughness * ratio.numerator >= excluded:
            break
    return row.needs


def merged(base: dict[str, Any], changes: dict[str, Any], depth: int = 1) -> dict[str, Any]:
    """A ruleset's fields with changes laid over them.

    A table such as `hit` or `keywords` keeps the entries that the changes do not name. One
    keyword or effect is replaced whole.
    """
    result = dict(base)
    for name, change in changes.items():
        old = base.get(name)
        if depth and isinstance(change, dict) and isinstance(old, dict | Value):
            if name not in ("keywords", "effects"):
                change = values.by_field(change, dict(old))
            change = merged(dict(old), change, depth - 1)
        result[name] = change
    return result
