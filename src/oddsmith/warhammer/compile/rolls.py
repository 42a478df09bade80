"""From modifiers to faces: which natural rolls hit, wound and save."""

from functools import lru_cache
from typing import Any

from oddsmith import reading
from oddsmith.dice import Dice
from oddsmith.errors import MissingFieldError, as_field
from oddsmith.warhammer.compile.active_effects import CompiledRule, Modifiers, rule_of
from oddsmith.warhammer.compile.batch import (
    CRITICAL_SAVE,
    DEVASTATING,
    FACES,
    NO_FACES,
    Roll,
    Volley,
)
from oddsmith.warhammer.rules.extra_rolls import Stage
from oddsmith.warhammer.rules.fields import NO_SAVE, REROLLS
from oddsmith.warhammer.rules.profiles import Weapon
from oddsmith.warhammer.rules.ruleset import RollRules, Ruleset
from oddsmith.warhammer.rules.scenario import Matchup

ALL_FACES = frozenset(FACES)
LOW_REROLLS = ("none", "ones", "low")


@lru_cache(maxsize=64)
def faces_from(lowest: int) -> frozenset[int]:
    """The faces that reach a number."""
    return frozenset(face for face in FACES if face >= lowest)


def _natural(needed: int, rules: RollRules) -> int:
    """The lowest natural roll that succeeds, once automatic results are counted; 7 is none."""
    return min(max(needed, (rules.always_fails or 0) + 1), rules.always_succeeds or 7)


def _capped(modifier: int, rules: RollRules) -> int:
    cap = rules.modifier_cap
    return modifier if cap is None else max(-cap, min(cap, modifier))


def _thresholds(needed: int, rules: RollRules, granted: int) -> tuple[int, int]:
    """The lowest natural success and critical. A critical that a rule grants always succeeds."""
    granted = max(granted, (rules.always_fails or 0) + 1)
    success = min(_natural(needed, rules), granted)
    return success, min(granted, max(rules.critical or 7, success))


def _rerolled(policy: str, passes: frozenset[int], critical: frozenset[int]) -> frozenset[int]:
    if policy == "none":
        return NO_FACES
    if policy == "ones":
        return frozenset({1})
    return ALL_FACES - (critical if policy == "non-critical" else passes)


@lru_cache(maxsize=4096)
def final_skill(skill: int | None, modifiers: Modifiers, ruleset: Ruleset) -> int:
    """BS or WS after the changes to the characteristic."""
    skill = min(modifiers["set_skill"], default=skill)
    if skill is None:
        raise MissingFieldError(
            "this field is needed, unless the weapon has Torrent.", field="skill"
        )
    changed = skill - modifiers.total("skill_modifier")
    return min(max(changed, ruleset.best_skill or changed), ruleset.worst_skill or 99)


def limits_overwatch(rule: CompiledRule) -> bool:
    """Whether a rule sets the natural roll that Overwatch needs."""
    in_overwatch = any(term.subject == "overwatch" and not term.negated for term in rule.terms)
    return in_overwatch and rule.touches({"lowest_hit"})


@lru_cache(maxsize=4096)
def hit_and_wound(
    skill: int | None,
    needed: int | None,
    modifiers: Modifiers,
    ruleset: Ruleset,
    lethal: bool,
    fishing: tuple[bool | None, bool | None],
) -> tuple[Roll, Roll, tuple[tuple[str, bool], ...]]:
    """Both rolls, and each choice of tactic that they leave, with whether a rule says "best".

    `needed` is the unmodified roll that wounds. `fishing` is whether to re-roll the hit rolls, and
    the wound rolls, that are not critical: None leaves it to the rules in force.
    """
    hits, wounds = (modifiers.widest(field, REROLLS) for field in ("reroll_hits", "reroll_wounds"))
    lethal = lethal or not ruleset.lethal_hits_optional
    hit = _hit_roll(skill, modifiers, ruleset, _policy(hits, fishing[0]), lethal)
    wound = _wound_roll(needed, modifiers, ruleset, _policy(wounds, fishing[1]))
    can_be_lethal, choices = "lethal_hits" in modifiers and bool(hit.critical), {}
    if can_be_lethal and ruleset.lethal_hits_optional:
        choices["lethal_hits"] = False
    if hits in REROLLS[2:] and hit.reroll and (can_be_lethal or hit.adds or hit.mortals):
        choices["fish_for_hits"] = hits == "best"
    if wounds in REROLLS[2:] and (wound.critical_to or wound.mortals):
        choices["fish_for_wounds"] = wounds == "best"
    return hit, wound, tuple(choices.items())


def _policy(permission: str, fish: bool | None) -> str:
    if permission not in REROLLS[2:]:
        return permission
    return "non-critical" if (permission == "non-critical" if fish is None else fish) else "failed"


def _hit_roll(
    skill: int | None, modifiers: Modifiers, ruleset: Ruleset, reroll: str, lethal: bool
) -> Roll:
    """The hit roll, given the attacker's re-roll policy and whether Lethal Hits are taken."""
    if "automatic_hits" in modifiers:
        return Roll("hit", ALL_FACES, automatic=True)
    modifier = _capped(modifiers.total("hit_modifier"), ruleset.hit)
    needed = final_skill(skill, modifiers, ruleset) - modifier
    success, critical = _thresholds(needed, ruleset.hit, modifiers.best("critical_hit"))
    success = max([success, *modifiers["lowest_hit"]])
    crits = faces_from(max(success, min(critical, modifiers.best("critical_if_hit"))))
    if "overwatch_hit" in modifiers and any(map(limits_overwatch, modifiers.rules)):
        others = (dict(rule.changes) for rule in modifiers.rules if not limits_overwatch(rule))
        lowest = max((changes.get("lowest_hit", 0) for changes in others), default=0)
        success = min(success, max(modifiers.best("overwatch_hit"), lowest))
    passes = faces_from(success)
    allowed = "no_hit_rerolls" not in modifiers
    return Roll(
        "hit",
        passes,
        crits,
        _rerolled(reroll, passes, crits).union(modifiers.faces("reroll_hits"))
        if allowed
        else NO_FACES,
        adds=max(modifiers["sustained_hits"], key=lambda dice: dice.mean, default=Dice()),
        skips="wound" if lethal and "lethal_hits" in modifiers else "",
        mortals=modifiers.dice("critical_hit_mortals"),
        single_rerolls=_singles(modifiers, "hit") if allowed else 0,
    )


def _wound_roll(needed: int | None, modifiers: Modifiers, ruleset: Ruleset, reroll: str) -> Roll:
    if needed is None:
        return Roll("wound", NO_FACES)
    needed -= _capped(modifiers.total("wound_modifier"), ruleset.wound)
    success, critical = _thresholds(needed, ruleset.wound, modifiers.best("critical_wound"))
    critical = max(success, min(critical, modifiers.best("critical_if_wound")))
    passes, crits = faces_from(success), faces_from(critical)
    better_ap = CRITICAL_SAVE if "critical_ap" in modifiers else ""
    return Roll(
        "wound",
        passes,
        crits,
        _rerolled(reroll, passes, crits).union(modifiers.faces("reroll_wounds")),
        mortals=modifiers.dice("critical_wound_mortals"),
        critical_to=DEVASTATING if "devastating_wounds" in modifiers else better_ap,
        single_rerolls=_singles(modifiers, "wound"),
    )


def mortal_roll(weapon: Weapon) -> Roll:
    """The one roll of a weapon that makes no attack."""
    tiers = [(weapon.mortal_on or 1, weapon.damage), *weapon.mortal_tiers]
    while tiers[1:] and not tiers[0][1]:
        del tiers[0]
    faces, wounds = faces_from(tiers[0][0]), tiers[0][1]
    if not weapon.mortal_spills:
        return Roll("mortal", faces, faces, critical_to=DEVASTATING)
    return Roll(
        "mortal", faces, faces, mortals=wounds, tiers=tuple(tiers[1:]), cap=weapon.mortal_most
    )


def volley(weapon: Weapon, modifiers: Modifiers, models: int) -> Volley:
    """A weapon's attacks, or its dice for mortal wounds, against so many models."""
    if weapon.mortal_on:
        return Volley(weapon.count * (models if weapon.mortal_per_model else 1), weapon.attacks)
    return Volley(weapon.count, *_attacks(weapon.attacks, modifiers, models // 5))


@lru_cache(maxsize=4096)
def _attacks(printed: Dice, modifiers: Modifiers, fives: int) -> tuple[Dice, int, Dice]:
    bonus, set_to = modifiers.dice("attacks_modifier"), list(modifiers["set_attacks"])
    if "attacks_locked" in modifiers:
        bonus, set_to = Dice(), []
        for rule in modifiers.rules:
            if not rule.shared or any(term.subject == "named" for term in rule.terms):
                for field, value in rule.changes:
                    if field == "set_attacks":
                        set_to.append(value)
                    elif field == "attacks_modifier" and not modifiers.ignores(field, value):
                        bonus = bonus.plus(value)
    for dice in modifiers["attacks_per_five_models"] * fives:
        bonus = bonus.plus(dice)
    attacks = Dice((), max(set_to)) if set_to else printed
    reroll = reroll_up_to(attacks, modifiers.widest("reroll_attacks", LOW_REROLLS))
    return attacks, reroll, bonus


def _singles(modifiers: Modifiers, kind: str) -> int:
    return sum(kinds.count(kind) for kinds in modifiers["single_rerolls"])


def final_save(save: int, modifiers: Modifiers, ruleset: Ruleset) -> int:
    """The Save characteristic after the changes to it."""
    changed = min(save, modifiers.best("armour")) - modifiers.total("improve_save")
    return max(changed, ruleset.best_save or changed)


def save_needed(
    save: int, ap: int, modifiers: Modifiers, ruleset: Ruleset, matchup: Matchup
) -> int:
    """The natural roll that stops an attack; 7 if none does."""
    if not ruleset.effective_save:
        return _usual_save(save, ap, modifiers, ruleset)
    armour, invuln = _armour(save, modifiers, ruleset), modifiers.best("invuln")
    needed = ruleset.effective_save(armour, None if invuln == NO_SAVE else invuln, ap, matchup)
    with as_field("ruleset.effective_save"):
        return _natural(NO_SAVE if needed is None else reading.whole(needed, -99, 99), ruleset.save)


def _armour(save: int, modifiers: Modifiers, ruleset: Ruleset) -> int:
    modifier, cap = modifiers.total("save_modifier"), ruleset.save.modifier_cap
    return final_save(save, modifiers, ruleset) - (modifier if cap is None else min(modifier, cap))


@lru_cache(maxsize=4096)
def _usual_save(save: int, ap: int, modifiers: Modifiers, ruleset: Ruleset) -> int:
    rules, invuln = ruleset.save, modifiers.best("invuln")
    armour = _armour(save, modifiers, ruleset)
    has_invuln = invuln < NO_SAVE
    armour -= ap if ruleset.ap_affects != "neither" else 0
    invuln -= ap if ruleset.ap_affects == "both" else 0
    if ruleset.save_choice == "invuln" and has_invuln:
        return _natural(invuln, rules)
    if ruleset.save_choice == "armour" and armour < NO_SAVE:
        return _natural(armour, rules)
    return _natural(min(armour, invuln), rules)


@lru_cache(maxsize=4096)
def final_ap(ap: int, modifiers: Modifiers) -> int:
    """AP after the changes to it. It is never worse than 0."""
    return min(0, ap - modifiers.total("improve_ap") + modifiers.total("worsen_ap"))


def extra_rolls(
    after: str, ruleset: Ruleset, known: dict[str, Any], matchup: Matchup
) -> tuple[Roll, ...]:
    """The ruleset's own stages that follow one part of the chain, as far as they apply."""
    made = (
        _extra_roll(stage, ruleset, matchup)
        for stage in ruleset.stages
        if stage.after == after and rule_of(stage).holds({"save": None} | known, matchup)
    )
    return tuple(roll for roll in made if roll)


def _extra_roll(stage: Stage, ruleset: Ruleset, matchup: Matchup) -> Roll | None:
    """A ruleset's own stage, or None if it gives no roll for this matchup."""
    needs = stage.needs(matchup) if callable(stage.needs) else stage.needs
    if needs is None:
        return None
    with as_field(f"the stage {stage.name!r}"):
        needed = reading.whole(needs, -99, 99)
    if stage.rolled_by == "defender":
        cap = ruleset.save.modifier_cap
        modifier = stage.modifier if cap is None else min(stage.modifier, cap)
        stops = faces_from(_natural(needed - modifier, ruleset.save))
        return Roll(stage.name, ALL_FACES - stops, reroll=_rerolled(stage.reroll, stops, NO_FACES))
    needed -= _capped(stage.modifier, ruleset.wound)
    passes, crits = map(faces_from, _thresholds(needed, ruleset.wound, stage.critical or 7))
    reroll = _rerolled(stage.reroll, passes, crits)
    return Roll(
        stage.name, passes, crits, reroll, adds=stage.critical_adds, skips=stage.critical_skips
    )


def reroll_up_to(dice: Dice, policy: str) -> int:
    """The highest total of a damage or attacks roll that a policy re-rolls; -1 for none."""
    if policy == "none" or not dice.sides:
        return -1
    return dice.min if policy == "ones" else (dice.min + dice.max - 1) // 2
