"""When an effect applies: short phrases that must all hold, or a Python predicate."""

import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from oddsmith import values
from oddsmith.errors import InputError, shown
from oddsmith.names import name_key, suggest, tidy

# What is known first comes first. An effect may read one rank and change a later one.
GIVEN, KEYWORDS, STEALTH, COVER, NUMBERS = range(5)

TABLE_FACTS = {
    "closest": "the target is the closest eligible one",
    "on_objective": "the attacker is within range of an objective",
    "target_on_objective": "the target is within range of an objective",
    "advanced": "the attacker advanced this turn",
    "disembarked": "the attacker disembarked this turn",
    "arrived": "the attacker was set up on the battlefield this turn",
    "battle_shocked": "the attacker is battle-shocked",
    "target_battle_shocked": "the target is battle-shocked",
    "below_strength": "the attacker is below its starting strength",
    "below_half": "the attacker is below half strength",
    "target_below_strength": "the target is below its starting strength",
    "target_below_half": "the target is below half strength",
}
"""The facts that no core rule reads, and many abilities do."""
STRENGTH_FACTS = ("below_strength", "below_half", "target_below_strength", "target_below_half")
"""Those of them that a unit's losses also decide."""
SITUATIONS = (
    *TABLE_FACTS,
    "half_range",
    "stationary",
    "charged",
    "overwatch",
    "indirect",
    "spotted",
    "plunging_fire",
    "engaged",
    "target_engaged",
    "split_attacks",
    "one_shot_spent",
    "damaged",
)
FACTS = dict.fromkeys((*SITUATIONS, "melee", "ranged"), GIVEN) | {
    "psychic": STEALTH,
    "stealth": STEALTH,
    "cover": COVER,
}
SETS = {"target": GIVEN, "attacker": GIVEN, "named": GIVEN, "bearer": GIVEN, "weapon": KEYWORDS}
QUANTITIES = {
    "distance": GIVEN,
    "models": GIVEN,
    "strength": NUMBERS,
    "toughness": NUMBERS,
    "ap": NUMBERS,
    "damage": NUMBERS,
    "save": NUMBERS,
}
_COMPARE = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
_COMPARISON = re.compile(r"(\w+) ?(>=|<=|!=|==?|>|<) ?([a-z]+|-?\d{1,4}(?:\.\d{1,4})?)[+\"]?")


class Term(NamedTuple):
    """One phrase of a condition, parsed."""

    subject: str
    rank: int
    negated: bool = False
    any_of: frozenset[str] = frozenset()
    relation: str = ""
    other: str | float = 0

    def is_decided(self, known: Mapping[str, Any]) -> bool:
        """Whether all that the phrase reads is among what is known."""
        return self.subject in known and (not isinstance(self.other, str) or self.other in known)

    def holds(self, known: Mapping[str, Any]) -> bool:
        """Whether the phrase is true of what is known. An unknown number compares as false."""
        value = known[self.subject]
        if self.relation:
            other = known[self.other] if isinstance(self.other, str) else self.other
            value = (
                value is not None and other is not None and _COMPARE[self.relation](value, other)
            )
        elif self.any_of:
            value = not self.any_of.isdisjoint(value)
        return bool(value) != self.negated


@lru_cache(maxsize=4096)
def keyword_key(keyword: str) -> str:
    """A unit's keyword as conditions compare it: `BEASTS` and `Beast` are one keyword."""
    return name_key(keyword).removesuffix("s")


@lru_cache(maxsize=1024)
def parse_term(text: str) -> Term:
    """Read `charged`, `not cover`, `target: non-MONSTER/VEHICLE` or `strength > toughness`."""
    phrase = tidy(text).lower()
    negated = phrase.startswith("not ")
    phrase = phrase.removeprefix("not ")
    subject, colon, rest = (part.strip() for part in phrase.partition(":"))
    if colon:
        if subject not in SETS:
            raise InputError(f"{shown(text)} tests nothing known. {suggest(subject, SETS)}")
        if match := re.match(r"non[- ]", rest):
            negated, rest = not negated, rest[match.end() :]
        keys = frozenset(keyword_key(re.sub(r"^ ?non[- ]", "", k)) for k in rest.split("/"))
        if "" in keys:
            raise InputError(f"{shown(text)} lacks a keyword, as in '{subject}: VEHICLE'.")
        return Term(subject, SETS[subject], negated, keys)
    if match := _COMPARISON.fullmatch(phrase):
        left, relation, right = match.groups()
        names = [left, right] if right.isalpha() else [left]
        for name in names:
            if name not in QUANTITIES:
                raise InputError(f"{shown(text)} compares {name!r}. {suggest(name, QUANTITIES)}")
        rank = max(QUANTITIES[name] for name in names)
        other = right if right.isalpha() else float(right)
        return Term(left, rank, negated, relation=relation.replace("==", "="), other=other)
    fact = name_key(phrase).replace(" ", "_")
    if fact not in FACTS:
        raise InputError(
            f"{shown(text)} is not a condition. {suggest(fact, FACTS)} A condition may also be "
            "like 'target: VEHICLE' or 'strength > toughness'."
        )
    return Term(fact, FACTS[fact], negated)


def read_condition(value: object) -> tuple[str | Callable[..., Any], ...]:
    """The parts of a condition, each a phrase that parses or a function."""
    parts = (value,) if callable(value) else values.listed(value, 20)
    parts = tuple(part if callable(part) else values.text(part) for part in parts)
    for part in parts:
        if isinstance(part, str):
            parse_term(part)
    return parts
