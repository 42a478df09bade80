"""Weapon, target, situation and effects, compiled by a ruleset to plain numbers."""

from functools import lru_cache
from typing import Any, NamedTuple

from oddsmith.dice import Dice
from oddsmith.errors import InputError
from oddsmith.warhammer.compile import rolls
from oddsmith.warhammer.compile.active_effects import (
    CompiledRule,
    Modifiers,
    rule_of,
    settle,
    standing_rules,
)
from oddsmith.warhammer.compile.batch import Batch, Roll, Volley
from oddsmith.warhammer.compile.compiled import Compiled
from oddsmith.warhammer.compile.defences import Defence, defence, weapons_harm
from oddsmith.warhammer.compile.target import Target, View
from oddsmith.warhammer.rules.conditions import keyword_key
from oddsmith.warhammer.rules.effects import CHANGES, GROUP_CHANGES
from oddsmith.warhammer.rules.fields import REROLLS
from oddsmith.warhammer.rules.profiles import ModelGroup, Unit, Weapon
from oddsmith.warhammer.rules.scenario import Matchup, Scenario

_BUT_SINGLES = frozenset(CHANGES) - {"single_rerolls"}
# Mortal wounds outside an attack keep the target's saves only to know its groups apart.
_OUTSIDE_AN_ATTACK = GROUP_CHANGES | {"cannot_attack"}
_AFTER_STRENGTH = {
    "wound_modifier",
    "critical_wound",
    "critical_if_wound",
    "reroll_wounds",
    "critical_wound_mortals",
}


class Tactic(NamedTuple):
    """The attacker's answers to a batch's open choices. None leaves one as the weapon has it."""

    fish_for_hits: bool | None = None
    fish_for_wounds: bool | None = None
    lethal_hits: bool | None = None
    critical_first: bool | None = None


AS_WRITTEN = Tactic()


def unit_keywords(unit: Unit) -> frozenset[str]:
    """A unit's keywords and its living models', as conditions compare them."""
    living = (group for group in unit.groups if group.models_left)
    words = [*unit.keywords, *(word for group in living for word in group.keywords)]
    return frozenset(map(keyword_key, words))


@lru_cache(maxsize=2048)
def _keys(keywords: frozenset[str]) -> frozenset[str]:
    """Some keywords as conditions compare them."""
    return frozenset(map(keyword_key, keywords))


def _stated(carrier: Weapon | Unit | ModelGroup) -> list[CompiledRule]:
    rule = rule_of(carrier)
    return [rule] if rule.changes else []


def _effects(carrier: Weapon | Unit | ModelGroup, shared: bool = False) -> list[CompiledRule]:
    return [rule_of(effect, effect.name, shared=shared) for effect in carrier.effects]


@lru_cache(maxsize=4096)
def _names(weapon: str) -> frozenset[str]:
    """A weapon's name as conditions compare it, with and without its profile's."""
    return frozenset(map(keyword_key, (weapon, weapon.split(" - ")[0].split(" (")[0])))


class Compiler:
    """Compiles the weapons of one scenario."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.ruleset = scenario, scenario.ruleset
        self.target = Target(scenario.target, scenario.ruleset)
        self._defences = tuple(_effects(scenario.target, shared=True))
        self._rules = [
            *standing_rules(self.ruleset, scenario.situation),
            *_stated(scenario.target),
            *_effects(scenario.attacker, shared=True),
            *self._defences,
        ]
        self._group_rules = [_stated(group) + _effects(group) for group in scenario.target.groups]
        situation = scenario.situation
        self._known = situation.facts(scenario.attacker, scenario.target)
        self._known["attacker"] = unit_keywords(scenario.attacker)
        self._known["distance"], self._known["models"] = situation.distance, self.target.models
        self._cache: dict[tuple[Any, ...], tuple[Weapon, Compiled]] = {}

    def compile(
        self,
        weapon: Weapon,
        view: View,
        tactic: Tactic = AS_WRITTEN,
        taken: frozenset[CompiledRule] = frozenset(),
    ) -> Compiled:
        """One weapon's batch. `taken` holds the unit's single re-rolls that earlier ones used."""
        key = (id(weapon), view, tactic, taken)
        if key not in self._cache:
            try:
                self._cache[key] = weapon, self._compile(weapon, view, tactic, taken)
            except InputError as error:
                listed = [i for i, other in enumerate(self.scenario.weapons) if other is weapon]
                if error.field.startswith("ruleset"):
                    raise
                raise error.within(f"weapons[{listed[0]}]" if listed else weapon.name) from None
        return self._cache[key][1]

    def _facts(self, weapon: Weapon, view: View) -> dict[str, Any]:
        scenario, known = self.scenario, dict(self._known)
        known["melee"], known["ranged"] = weapon.melee, not weapon.melee
        known["target"] = _keys(view.keywords)
        known["named"], known["bearer"] = _names(weapon.name), {keyword_key(weapon.bearer)}
        if weapon.range and known["distance"] is not None:
            known["half_range"] |= known["distance"] <= weapon.range / 2
        groups = scenario.attacker.groups
        if weapon.bearer and groups:
            groups = (groups[scenario.attacker.index(weapon.bearer, "bearer")],)
        for group in groups:
            if group.damaged_at and 0 < group.total_wounds - group.wounds_lost <= group.damaged_at:
                known["damaged"] = True
        return known

    def _compile(
        self, weapon: Weapon, view: View, tactic: Tactic, taken: frozenset[CompiledRule]
    ) -> Compiled:
        scenario, ruleset = self.scenario, self.ruleset
        matchup = Matchup(
            weapon,
            scenario.attacker,
            scenario.target,
            scenario.situation,
            view.toughness,
            view.keywords,
        )
        known = self._facts(weapon, view)
        shared = self._rules
        if taken:
            shared = [rule.keeping(_BUT_SINGLES) if rule in taken else rule for rule in shared]
        if weapon.mortal_on:
            shared = [rule.keeping(_OUTSIDE_AN_ATTACK) for rule in shared]
        rules = _stated(weapon) + _effects(weapon) + shared
        base, late, keywords = settle(ruleset, rules, known, matchup)

        known["toughness"] = max(1, view.toughness + base.total("toughness_modifier"))
        known["ap"] = rolls.final_ap(weapon.ap, base)
        damage = weapon.damage
        if "damage_modifier" in base:
            damage = damage.plus(base.dice("damage_modifier"))
        known["damage"] = None if damage.sides else damage.bonus
        unit_wide = [rule for rule in late if not rule.by_group]
        late = [rule for rule in late if rule.by_group]
        by_strength = []
        for rolled in range(weapon.strength.min, weapon.strength.max + 1):
            known["strength"] = max(1, rolled + base.total("strength_modifier"))
            by_strength.append(base.taking(unit_wide, known, matchup))
        modifiers = by_strength[0]
        if weapon.strength.sides:
            _check_random_strength(
                by_strength, late + [r for own in self._group_rules for r in own]
            )

        stopped = [rule.name for rule in modifiers.rules if ("cannot_attack", True) in rule.changes]
        if weapon.range and not weapon.melee and (known["distance"] or 0) > weapon.range:
            stopped.append("out of range")
        choices: dict[str, bool] = {}
        if weapon.mortal_on:
            chains: tuple[tuple[Roll, ...], ...] = ((rolls.mortal_roll(weapon),),)
        else:
            chains = tuple(
                self._chain(rolled, each, tactic, choices, known, matchup)
                for rolled, each in enumerate(by_strength, weapon.strength.min)
            )
        volleys = () if stopped else (rolls.volley(weapon, modifiers, self.target.models),)
        batch, pools = self._against_groups(modifiers, late, known, matchup, volleys, chains)
        if "critical_ap" in modifiers and "devastating_wounds" not in modifiers:
            choices["critical_first"], first = weapon.critical_pool == "best", tactic.critical_first
            first = weapon.critical_pool != "last" if first is None else first
            batch = batch._replace(critical_first=first)
        if "precision" in modifiers and not weapon.mortal_on:
            batch = batch._replace(precision=self._precision(weapon, view))
        rolled_to_hit = not (weapon.mortal_on or chains[0][0].automatic)
        skill = rolls.final_skill(weapon.skill, modifiers, ruleset) if rolled_to_hit else None
        return Compiled(
            batch,
            (skill, known["strength"], rolls.final_ap(weapon.ap, modifiers), weapon.melee),
            choices,
            weapon,
            self.target,
            by_strength,
            pools,
            keywords,
            rules,
            self._group_rules,
            known,
            stopped,
            scenario.available,
        )

    def _chain(
        self,
        rolled: int,
        modifiers: Modifiers,
        tactic: Tactic,
        choices: dict[str, bool],
        known: dict[str, Any],
        matchup: Matchup,
    ) -> tuple[Roll, ...]:
        ruleset, weapon = self.ruleset, matchup.weapon
        lethal = tactic.lethal_hits
        if lethal is None:
            lethal = weapon.use_lethal_hits is not False
        strength = max(1, rolled + modifiers.total("strength_modifier"))
        toughness = max(1, matchup.toughness + modifiers.total("toughness_modifier"))
        needed = ruleset.wound_needed(strength, toughness)
        fishing = tactic.fish_for_hits, tactic.fish_for_wounds
        hit, wound, left_open = rolls.hit_and_wound(
            weapon.skill, needed, modifiers, ruleset, lethal, fishing
        )
        choices.update(left_open)
        if "lethal_hits" in choices:
            choices["lethal_hits"] = weapon.use_lethal_hits == "best"
        if not ruleset.stages:
            return hit, wound
        first, second, third = (
            rolls.extra_rolls(p, ruleset, known, matchup) for p in ("attacks", "hit", "wound")
        )
        return (*first, hit, *second, wound, *third)

    def _against_groups(
        self,
        unit: Modifiers,
        late: list[CompiledRule],
        known: dict[str, Any],
        matchup: Matchup,
        volleys: tuple[Volley, ...],
        chains: tuple[tuple[Roll, ...], ...],
    ) -> tuple[Batch, list[Defence]]:
        ruleset, weapon = self.ruleset, matchup.weapon
        direct, harm = weapon.mortal_on is not None, weapons_harm(unit, self._defences)
        pools, rest = [], matchup[:-1]
        for pool in self.target.pools:
            rules, facing = self._group_rules[pool.line] + late, Matchup._make((*rest, pool.group))
            pools.append(defence(pool.line, rules, unit, harm, known, facing, ruleset))
        needs, critical_needs, after_save, negates, harms, devastating, mortal_fnp, *_ = zip(
            *pools, strict=True
        )
        up_to, singles = -1, 0
        if weapon.damage.sides and not direct:
            singles = sum(kinds.count("damage") for kinds in unit["single_rerolls"])
            up_to = rolls.reroll_up_to(
                weapon.damage, unit.widest("reroll_damage", rolls.LOW_REROLLS)
            )
        batch = Batch(
            volleys=volleys,
            strength=Dice() if direct else weapon.strength,
            chains=chains,
            needs=needs,
            critical_needs=critical_needs,
            critical_first=True,
            reroll_saves=unit.widest("reroll_saves", REROLLS),
            after_save=after_save,
            negates=negates,
            damage=weapon.damage,
            reroll_damage_up_to=up_to,
            single_damage_rerolls=singles,
            harm=harms,
            devastating_harm=devastating,
            mortal_fnp=mortal_fnp,
            precision=(),
            direct=direct,
        )
        return batch, pools

    def _precision(self, weapon: Weapon, view: View) -> tuple[int, ...]:
        target, wanted = self.target, weapon.use_precision
        each_wound = self.ruleset.allocation == "each-wound"
        everyone = tuple(index for index, pool in enumerate(target.pools) if pool.character)
        characters = (everyone if each_wound else view.characters) if wanted else ()
        if isinstance(wanted, str):
            line = target.unit.index(wanted, "use_precision")
            if not target.unit.groups[line].character:
                raise InputError(f"{wanted!r} is not a character.", field="use_precision")
            characters = tuple(pool for pool in characters if target.pools[pool].line == line)
        return characters if each_wound else characters[:1]


def _check_random_strength(by_strength: list[Modifiers], by_group: list[CompiledRule]) -> None:
    varying = [
        r for s in by_strength for r in s.rules if not all(r in t.rules for t in by_strength)
    ]
    varying += [r for r in by_group if any("strength" in (t.subject, t.other) for t in r.terms)]
    for rule in varying:
        if any(field not in _AFTER_STRENGTH for field, _ in rule.changes):
            raise InputError(
                f"{rule.name or 'an effect'} depends on a random Strength, so it can only change "
                "the wound roll. Give the weapon a fixed Strength.",
                field="strength",
            )
