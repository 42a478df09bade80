"""The five parts of a compiled batch, and what the compiler can read in making each.

No rule is restated here. A part lists only its inputs, so that pairs which agree on them can
share one run of the compiler. A field that no part lists counts as an input of them all.
"""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from oddsmith.dice import Dice
from oddsmith.warhammer.compile.active_effects import CompiledRule
from oddsmith.warhammer.compile.batch import Batch, Roll
from oddsmith.warhammer.rules.conditions import Term
from oddsmith.warhammer.rules.effects import CHANGES
from oddsmith.warhammer.rules.profiles import Weapon

STAGE = "stage"
"""The change that stands for one of a ruleset's own stages."""
_HARM = "damage reroll_damage_up_to single_damage_rerolls harm devastating_harm mortal_fnp"


class Saves(NamedTuple):
    """The fields of a batch that say how wounds are allocated and saved."""

    needs: tuple[int, ...]
    critical_needs: tuple[int, ...]
    reroll_saves: str
    critical_first: bool
    after_save: tuple[tuple[Roll, ...], ...]
    negates: tuple[int | None, ...]
    precision: tuple[int, ...]

    @property
    def besides_the_roll(self) -> tuple[Any, ...]:
        """All that still matters once it is known how many saves fail."""
        return self.critical_first, self.after_save, self.negates, self.precision


SAVE_FIELDS, HARM_FIELDS = Saves._fields, tuple(_HARM.split())
saves_of, harm_of = attrgetter(*SAVE_FIELDS), attrgetter(*HARM_FIELDS)


class BatchPart(NamedTuple):
    """Some of a batch's numbers."""

    cut: Callable[[Batch], Any]
    facts: frozenset[str]
    """Fields of the weapon, and facts about the target, that it always reads."""
    changes: frozenset[str]
    """The fields of an effect that it reads."""


def _wound_stage(batch: Batch) -> int:
    return 0 if batch.direct else [roll.name for roll in batch.chains[0]].index("wound")


def _from_the_wound_roll(batch: Batch) -> Any:
    at, strength = _wound_stage(batch), batch.strength if len(batch.chains) > 1 else Dice()
    return strength, tuple(chain[at:] for chain in batch.chains), batch.direct


def _part(cut: Callable[[Batch], Any], facts: str, changes: str) -> BatchPart:
    return BatchPart(cut, frozenset(facts.split()), frozenset(changes.split()))


PARTS = (
    VOLLEYS := _part(
        lambda batch: batch.volleys,
        "count attacks",
        "attacks_modifier attacks_per_five_models attacks_locked reroll_attacks cannot_attack "
        "set_attacks",
    ),
    HIT := _part(
        lambda batch: batch.chains[0][: _wound_stage(batch)],
        "skill use_lethal_hits",
        "hit_modifier skill_modifier critical_hit reroll_hits single_rerolls critical_hit_mortals "
        "automatic_hits sustained_hits lethal_hits ignore_hit_penalties lowest_hit "
        "critical_if_hit no_hit_rerolls set_skill overwatch_hit stage",
    ),
    WOUND := _part(
        _from_the_wound_roll,
        "strength toughness",
        "wound_modifier critical_wound critical_if_wound reroll_wounds single_rerolls critical_ap "
        "critical_wound_mortals devastating_wounds stage",
    ),
    SAVES := _part(
        lambda batch: Saves._make(saves_of(batch)),
        "ap save pools use_precision critical_pool",
        "invuln save_modifier negate_first_failed_save reroll_saves devastating_wounds precision "
        "stage",
    ),
    HARM := _part(
        harm_of,
        "damage pools",
        "fnp fnp_mortal fnp_psychic damage_reduction halve_damage multiply_damage set_damage "
        "reroll_damage single_rerolls psychic",
    ),
)

# The effects that decide each fact.
_BEHIND = {
    "psychic": {"psychic"},
    "stealth": {"stealth"},
    "cover": {"cover", "ignores_cover"},
    "strength": {"strength_modifier"},
    "toughness": {"toughness_modifier"},
    "ap": {"improve_ap", "worsen_ap", "critical_ap"},
    "damage": {"damage_modifier"},
    "save": {"armour", "improve_save"},
}
_UNLISTED_CHANGES = CHANGES.keys() - {"hazardous"}.union(
    *(part.changes for part in PARTS), *_BEHIND.values()
)
_UNLISTED_FIELDS = (Weapon.model_fields.keys() - CHANGES.keys()).difference(
    *(part.facts for part in PARTS), {"name", "bearer", "extra", "effects", "melee", "range"}
)


class Lens(NamedTuple):
    """All that can reach one part, given the rules in play."""

    facts: frozenset[str]
    changes: frozenset[str]
    target_terms: frozenset[Term]

    def sees(self, rule: CompiledRule) -> bool:
        """Whether a rule can reach the part."""
        return rule.touches(self.changes)

    def of(self, rules: Iterable[CompiledRule]) -> tuple[Any, ...]:
        """These rules without their names, and without whatever cannot reach the part."""
        return tuple(
            (frozenset(c for c in rule.changes if c[0] in self.changes), rule.terms, rule.by_group)
            for rule in rules
            if self.sees(rule)
        )


@lru_cache(maxsize=256)
def reader(facts: frozenset[str]) -> Callable[[Weapon], Any]:
    """What reads those of these facts that are a weapon's fields."""
    return attrgetter(*sorted(facts & Weapon.model_fields.keys()))


@cache
def bare_lens(part: BatchPart, by_models: bool) -> Lens:
    """What a part reads when no rule has a condition. Attacks may grow with the target's size."""
    facts = part.facts | {"models"} if by_models and part is VOLLEYS else part.facts
    return Lens(facts | _UNLISTED_FIELDS, part.changes | _UNLISTED_CHANGES, frozenset())


def widened(lens: Lens, rules: Iterable[CompiledRule]) -> Lens:
    """The lens with all that these rules' conditions read, and all that decides those in turn."""
    conditional = [rule for rule in rules if rule.terms]
    while True:
        terms = {term for rule in conditional if lens.sees(rule) for term in rule.terms}
        read = {name for t in terms for name in (t.subject, t.other) if isinstance(name, str)}
        facts = lens.facts | {"melee" if name == "ranged" else name for name in read}
        wider = Lens(
            facts,
            lens.changes.union(*(_BEHIND.get(fact, ()) for fact in facts)),
            lens.target_terms | {term for term in terms if term.subject == "target"},
        )
        if wider == lens:
            return lens
        lens = wider
