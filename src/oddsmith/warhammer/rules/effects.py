"""Effects: what a keyword, an ability, a stratagem or a user's toggle does, and when."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import model_validator

from oddsmith import reading, values
from oddsmith.dice import Dice
from oddsmith.errors import InputError
from oddsmith.values import Value
from oddsmith.warhammer.rules import conditions
from oddsmith.warhammer.rules.fields import (
    Amount,
    Bonus,
    Damage,
    LowReroll,
    Modifier,
    Positive,
    Reroll,
    Roll,
    Switch,
    Text,
    Words,
)

PENALTIES = ("hit", "skill", "wound", "attacks", "strength", "ap", "damage")


def _penalties(value: object) -> tuple[str, ...]:
    return tuple(values.word_from(word, PENALTIES) for word in values.listed(value))


def _single_rerolls(value: object) -> tuple[str, ...]:
    return tuple(values.word_from(v, ("hit", "wound", "damage")) for v in values.listed(value, 6))


class AttackRules(Value):
    """The changes that a weapon can also state directly."""

    hit_modifier: Modifier = 0
    wound_modifier: Modifier = 0
    skill_modifier: Modifier = 0
    """+1 makes BS or WS one better. Unlike `hit_modifier`, it escapes the cap."""
    critical_hit: Roll = None
    critical_wound: Roll = None
    reroll_hits: Reroll = "none"
    reroll_wounds: Reroll = "none"
    reroll_damage: LowReroll = "none"
    """`ones` re-rolls the lowest possible roll, and `low` any roll below its average."""
    reroll_attacks: LowReroll = "none"
    single_rerolls: Annotated[tuple[str, ...], values.read_by(_single_rerolls)] = ()
    """One re-roll for each "hit", "wound" or "damage" listed, for the whole batch."""
    critical_ap: Amount = 0
    """A critical wound's AP is better by this much."""
    critical_hit_mortals: Damage = Dice()
    critical_wound_mortals: Damage = Dice()
    """Mortal wounds that a critical wound inflicts as well. They spill."""


class DefenceRules(Value):
    """The defences that a unit, or one group in it, can also state directly."""

    invuln: Roll = None
    fnp: Roll = None
    fnp_mortal: Roll = None
    fnp_psychic: Roll = None
    damage_reduction: Amount = 0
    halve_damage: Switch = False
    save_modifier: Modifier = 0
    """Added to armour save rolls."""
    negate_first_failed_save: Switch = False
    """The first failed save has its damage set to 0."""


class Effect(AttackRules, DefenceRules):
    """A change to an attack, under a condition.

    A weapon, the attacker, the target or one of its groups can carry it. Signs are those of
    the roll or characteristic that changes, whoever carries it.

    >>> Effect(name="Bulwark", when="strength > toughness", wound_modifier=-1).when
    ('strength > toughness',)
    """

    name: Text = ""
    when: Annotated[
        tuple[str | Callable[..., Any], ...], values.read_by(conditions.read_condition)
    ] = ()
    """Phrases and predicates over the `Matchup`, all of which must hold."""
    not_modelled: Text = ""
    """What else it would change. While its condition holds, the answer lists that as ignored."""
    keywords: Words = ()
    """Weapon keywords that it grants."""

    attacks_modifier: Bonus = Dice()
    set_attacks: Positive = None
    set_skill: Roll = None
    """These replace the characteristic, before any modifier. Of several, the best counts."""
    attacks_per_five_models: Damage = Dice()
    attacks_locked: Switch = False
    """A unit's effect changes this weapon's Attacks only if its condition names the weapon."""
    strength_modifier: Modifier = 0
    toughness_modifier: Modifier = 0
    improve_ap: Amount = 0
    worsen_ap: Amount = 0
    damage_modifier: Bonus = Dice()
    """A change to the weapon's Damage, such as Melta. The defender's is `damage_reduction`."""
    multiply_damage: Positive = None
    set_damage: Annotated[int | None, values.optional(lambda v: reading.whole(v, 0, 100))] = None

    armour: Roll = None
    """Gives this Save characteristic, if it is better."""
    improve_save: Modifier = 0
    reroll_saves: Annotated[str, values.one_of("none", "ones", "failed")] = "none"
    cover: Switch = False
    stealth: Switch = False

    automatic_hits: Switch = False
    sustained_hits: Damage = Dice()
    lethal_hits: Switch = False
    devastating_wounds: Switch = False
    precision: Switch = False
    hazardous: Switch = False
    psychic: Switch = False
    ignores_cover: Switch = False
    ignore_hit_penalties: Switch = False
    ignore_penalties: Annotated[tuple[str, ...], values.read_by(_penalties)] = ()
    """The rolls and characteristics that nothing makes worse."""
    overwatch_hit: Roll = None
    """In Overwatch, a natural roll of this or more hits. It makes no more rolls critical."""
    lowest_hit: Roll = None
    """A natural hit roll below this misses, even one that would be critical."""
    critical_if_hit: Roll = None
    critical_if_wound: Roll = None
    """A natural roll of this or more is critical, provided that it succeeds."""
    no_hit_rerolls: Switch = False
    cannot_attack: Switch = False

    def gap(self, name: str = "") -> str:
        """The line for what it leaves out, if anything, under its own name or another."""
        return self.not_modelled and f"{name or self.name or 'An effect'} ({self.not_modelled})"

    @model_validator(mode="after")
    def _reads_before_it_writes(self) -> Self:
        for phrase in self.when:
            rank = conditions.parse_term(phrase).rank if isinstance(phrase, str) else 0
            for field, changes in _CHANGES_RANK.items():
                if getattr(self, field) and rank >= changes:
                    raise InputError(
                        f"cannot depend on {phrase!r}, which is settled after {field}.",
                        field=field,
                    )
        return self


_CHANGES_RANK = {
    "keywords": conditions.KEYWORDS,
    "psychic": conditions.STEALTH,
    "stealth": conditions.STEALTH,
    "cover": conditions.COVER,
    "ignores_cover": conditions.COVER,
}
CHANGES = {
    name: field.default
    for name, field in Effect.model_fields.items()
    if name not in {"name", "when", "not_modelled"}
}
"""Every field that changes an attack, with the value that leaves it alone."""

GROUP_CHANGES = frozenset(DefenceRules.model_fields) | {"armour", "improve_save", "set_damage"}
"""What can differ between the groups of a unit: hits and wounds are rolled against all of it."""
