"""Seeded random scenarios, and the variations that the cross-checks must cover."""

import random

from oddsmith.warhammer import Scenario, load_ruleset

SHIPPED = ("11e", "10e", "classic", "classic-sequential")
ORDERS = ("listed", "best-save-first", "worst-save-first", "toughest-first", "weakest-first")
KEYWORDS = (
    "Sustained Hits 1",
    "Sustained Hits D3",
    "Lethal Hits",
    "Devastating Wounds",
    "Anti-Infantry 4+",
    "Anti-Psyker 3+",
    "Twin-linked",
    "Melta 2",
    "Rapid Fire D3",
    "Blast",
    "Precision",
    "Torrent",
    "Psychic",
    "Hazardous",
)

# For each field of an effect: settings that use it, with whatever it needs in order to matter.
EFFECTS = {
    "hit_modifier": [{"hit_modifier": 2}, {"hit_modifier": -1}],
    "wound_modifier": [{"wound_modifier": -1}],
    "skill_modifier": [{"skill_modifier": -1}],
    "critical_hit": [{"critical_hit": 4, "sustained_hits": 1}],
    "critical_wound": [{"critical_wound": 3, "devastating_wounds": True}],
    "reroll_hits": [
        {"reroll_hits": "ones"},
        {"reroll_hits": "non-critical", "lethal_hits": True},
        {"reroll_hits": "best", "sustained_hits": 2},
    ],
    "reroll_wounds": [
        {"reroll_wounds": "failed"},
        {"reroll_wounds": "best", "devastating_wounds": True},
    ],
    "reroll_damage": [{"reroll_damage": "ones"}, {"reroll_damage": "low"}],
    "reroll_attacks": [{"reroll_attacks": "ones"}, {"reroll_attacks": "low"}],
    "single_rerolls": [
        {"single_rerolls": ["hit", "wound"], "sustained_hits": 1, "reroll_hits": "ones"},
        {"single_rerolls": ["damage", "damage", "wound"], "devastating_wounds": True},
    ],
    "critical_ap": [{"critical_ap": 3, "critical_wound": 5}],
    "critical_hit_mortals": [{"critical_hit_mortals": 1}],
    "critical_wound_mortals": [{"critical_wound_mortals": "D3"}],
    "invuln": [{"invuln": 3}],
    "fnp": [{"fnp": 5}],
    "fnp_mortal": [{"fnp_mortal": 3, "devastating_wounds": True, "critical_hit_mortals": 1}],
    "fnp_psychic": [{"fnp_psychic": 4, "psychic": True}],
    "damage_reduction": [{"damage_reduction": 1}],
    "halve_damage": [{"halve_damage": True, "damage_modifier": 1}],
    "save_modifier": [{"save_modifier": 2}],
    "negate_first_failed_save": [{"negate_first_failed_save": True, "damage_modifier": 1}],
    "name": [{"name": "Grit", "fnp": 6}],
    "when": [{"when": "strength > toughness", "wound_modifier": -1}],
    "keywords": [{"keywords": ["Sustained Hits 2"]}],
    "attacks_modifier": [{"attacks_modifier": "D3"}, {"attacks_modifier": -2}],
    "attacks_per_five_models": [{"attacks_per_five_models": "D3"}],
    "attacks_locked": [{"attacks_locked": True, "attacks_modifier": 2}],
    "strength_modifier": [{"strength_modifier": 3}],
    "toughness_modifier": [{"toughness_modifier": 2}],
    "improve_ap": [{"improve_ap": 2}],
    "worsen_ap": [{"worsen_ap": 1}],
    "damage_modifier": [{"damage_modifier": "D3"}, {"damage_modifier": -1}],
    "multiply_damage": [{"multiply_damage": 2, "damage_reduction": 1}],
    "set_damage": [{"set_damage": 1}, {"set_damage": 0, "damage_modifier": 1}],
    "armour": [{"armour": 2}],
    "improve_save": [{"improve_save": 1}],
    "reroll_saves": [{"reroll_saves": "ones"}, {"reroll_saves": "failed"}],
    "cover": [{"cover": True}],
    "stealth": [{"stealth": True}],
    "automatic_hits": [{"automatic_hits": True}],
    "sustained_hits": [{"sustained_hits": "D3", "lethal_hits": True}],
    "lethal_hits": [{"lethal_hits": True}],
    "devastating_wounds": [{"devastating_wounds": True}],
    "precision": [{"precision": True, "devastating_wounds": True, "critical_hit_mortals": 1}],
    "hazardous": [{"hazardous": True}],
    "psychic": [{"psychic": True, "fnp_psychic": 3}],
    "ignores_cover": [{"ignores_cover": True, "cover": True}],
    "ignore_hit_penalties": [{"ignore_hit_penalties": True, "hit_modifier": -1}],
    "lowest_hit": [{"lowest_hit": 5}],
    "critical_if_hit": [{"critical_if_hit": 4, "lethal_hits": True}],
    "critical_if_wound": [{"critical_if_wound": 4, "devastating_wounds": True}],
    "no_hit_rerolls": [{"no_hit_rerolls": True, "reroll_hits": "failed"}],
    "cannot_attack": [{"cannot_attack": True, "when": "named: first"}],
    "not_modelled": [{"not_modelled": "a die becomes a 6", "when": "strength > toughness"}],
    "set_attacks": [{"set_attacks": 5, "attacks_modifier": -1}],
    "set_skill": [{"set_skill": 6, "skill_modifier": 1}],
    "ignore_penalties": [
        {"ignore_penalties": ["wound", "damage"], "wound_modifier": -1, "halve_damage": True}
    ],
    "overwatch_hit": [{"overwatch_hit": 4, "sustained_hits": 1}],
}

_CRITICALS = {"devastating_wounds": True, "critical_wound": 4}
_MORTALS = {"critical_hit_mortals": 1, "critical_hit": 5}
_TOGETHER = {"allocation": "each-batch"}
_EACH_WOUND = {"allocation": "each-wound", "save_order": "rolled"}

STAGES = [
    [{"name": "lock", "after": "attacks", "needs": 2, "critical": 5, "critical_skips": "hit"}],
    [{"name": "swarm", "after": "hit", "needs": 2, "critical_adds": "D3", "reroll": "ones"}],
    [{"name": "pierce", "after": "wound", "needs": 2, "critical": 4, "critical_skips": "save"}],
    [{"name": "dodge", "after": "hit", "needs": 5, "rolled_by": "defender", "modifier": 1}],
    [{"name": "ward", "after": "save", "needs": 5, "rolled_by": "defender", "reroll": "failed"}],
    [
        {"name": "rend", "after": "save", "needs": 2, "critical": 5, "critical_adds": 1},
        {"name": "venom", "after": "save", "needs": 2, "critical_skips": "feel-no-pain"},
    ],
    [
        {"name": "aim", "after": "attacks", "needs": 2, "critical": 4, "critical_skips": "save"},
        {"name": "burn", "after": "save", "needs": 3, "critical": 4, "critical_skips": "charm"},
        {"name": "charm", "after": "save", "needs": 4, "rolled_by": "defender", "when": "save > 3"},
    ],
]

# For each field of a ruleset: changes to it, each with an effect under which it matters.
RULES = {
    "name": [({"name": "ours"}, {})],
    "hit": [
        ({"hit": {"modifier_cap": None, "always_fails": None}}, {"hit_modifier": 3}),
        ({"hit": {"always_succeeds": 5, "critical": 5}}, {"sustained_hits": 1}),
    ],
    "wound": [
        ({"wound": {"modifier_cap": 2, "always_succeeds": None}}, {"wound_modifier": -2}),
        ({"wound": {"always_fails": 3, "critical": 5}}, {"devastating_wounds": True}),
    ],
    "save": [
        ({"save": {"always_succeeds": 6, "always_fails": 2}}, {"improve_ap": 2}),
        ({"save": {"always_fails": None, "modifier_cap": 2}}, {"save_modifier": 4}),
    ],
    "wound_table": [
        (
            {
                "wound_table": [
                    {"above": 1, "needs": 2},
                    {"above": 0.7, "needs": 5},
                    {"needs": None},
                ]
            },
            {},
        )
    ],
    "best_skill": [({"best_skill": 4}, {"skill_modifier": 2})],
    "worst_skill": [({"worst_skill": 4}, {"skill_modifier": -2})],
    "best_save": [({"best_save": 4}, {"improve_save": 2})],
    "ap_affects": [({"ap_affects": way}, {"improve_ap": 1}) for way in ("both", "neither")],
    "save_choice": [({"save_choice": way}, {"invuln": 5}) for way in ("invuln", "armour")],
    "effective_save": [({"effective_save": lambda save, invuln, ap, _: save - ap // 2}, {})],
    "allocation": [(_EACH_WOUND, _CRITICALS), (_TOGETHER, {}), ({"allocation": "once"}, {})],
    "save_order": [
        (_TOGETHER | {"save_order": way}, {"reroll_saves": "failed"} if again else {})
        for way in ("ascending", "descending", "rolled", "leading")
        for again in (False, True)
    ],
    "defender_sees": [
        (_EACH_WOUND | {"defender_sees": way}, {"critical_ap": 3, "critical_wound": 5})
        for way in ("attack", "batch")
    ],
    "wounded_first": [({"wounded_first": on}, {}) for on in (True, False)],
    "characters_last": [({"characters_last": on}, {}) for on in (True, False)],
    "merge_groups": [
        (_TOGETHER | {"merge_groups": on}, {"attacks_modifier": 3}) for on in (True, False)
    ],
    "merge_weapons": [({"merge_weapons": on}, {}) for on in (True, False)],
    "recheck_target": [({"recheck_target": on}, {}) for on in (True, False)],
    "damage_order": [
        (
            {"damage_order": ["subtract", "add", "divide", "set", "multiply"]},
            {"halve_damage": True, "multiply_damage": 3, "damage_reduction": 1},
        )
    ],
    "zero_damage_is_final": [
        ({"zero_damage_is_final": on}, {"negate_first_failed_save": True, "damage_modifier": 2})
        for on in (True, False)
    ],
    "damage_spills": [({"damage_spills": True}, {"damage_modifier": 1})],
    "devastating_timing": [
        ({"devastating_timing": when}, _CRITICALS)
        for when in ("first", "after-batch", "after-activation")
    ],
    "devastating_is_mortal": [
        ({"devastating_is_mortal": on}, _CRITICALS | {"fnp_mortal": 4}) for on in (True, False)
    ],
    "devastating_reduced": [
        ({"devastating_reduced": on}, _CRITICALS | {"halve_damage": True}) for on in (True, False)
    ],
    "devastating_spills": [({"devastating_spills": True}, _CRITICALS | {"damage_modifier": 1})],
    "mortal_timing": [
        ({"mortal_timing": when}, _MORTALS) for when in ("after-batch", "after-activation")
    ],
    "lethal_hits_optional": [
        ({"lethal_hits_optional": on}, {"lethal_hits": True}) for on in (True, False)
    ],
    "single_reroll_takes": [
        ({"single_reroll_takes": way}, {"single_rerolls": ["damage", "damage"]})
        for way in ("one-die", "all-dice")
    ],
    "large": [({"large": ["Infantry"]}, {"hazardous": True})],
    "hazardous": [
        ({"hazardous": {"fails_on": 3, "mortal_wounds": 2, "on_bearer": on}}, {"hazardous": True})
        for on in (True, False)
    ],
    "keywords": [
        ({"keywords": {"Lance": {"effects": [{"reroll_wounds": "failed"}]}}}, {"keywords": "Lance"})
    ],
    "effects": [({"effects": {"Night": {"when": "ranged", "hit_modifier": -1}}}, {})],
    "stages": [({"stages": stages}, {"fnp": 5}) for stages in STAGES],
}


def _weapon(pick, name):
    weapon = {
        "name": name,
        "count": pick.choice([1, 1, 2]),
        "attacks": pick.choice([2, 3, 4, "D3", "D3+1", "D3-1"]),
        "skill": pick.randint(2, 4),
        "strength": pick.choice([3, 4, 4, 5, 8, "D6+2"]),
        "ap": -pick.randint(0, 3),
        "damage": pick.choice([1, 2, 3, "D3", "D6", "2D3", "D3-1", "D6+D3"]),
        "keywords": pick.sample(KEYWORDS, pick.choice([0, 1, 1, 2])),
        "use_lethal_hits": pick.choice([True, False, "best"]),
        "critical_pool": pick.choice(["first", "last", "best"]),
        "bearer": pick.choice(["", "gunners"]),
    }
    if pick.random() < 0.1:
        weapon |= {"mortal_on": 4, "mortal_spills": pick.random() < 0.5, "damage": "D3"}
    return weapon


def _group(pick, name):
    group = {
        "name": name,
        "count": pick.randint(1, 3),
        "wounds": pick.randint(1, 3),
        "save": pick.randint(2, 7),
    }
    options = {
        "invuln": pick.randint(3, 5),
        "fnp": pick.randint(4, 6),
        "fnp_mortal": 4,
        "damage_reduction": 1,
        "halve_damage": True,
        "negate_first_failed_save": True,
        "toughness": pick.choice([3, 6]),
        "keywords": ["Psyker"],
        "wounds_lost": pick.randrange(group["count"] * group["wounds"]),
    }
    return group | {field: value for field, value in options.items() if pick.random() < 0.17}


def _target(pick):
    groups = [_group(pick, name) for name in "abc"[: pick.choice([1, 2, 2, 2, 3, 3])]]
    if len(groups) > 1:
        if pick.random() < 0.3:  # one allocation group under 11e
            groups[1] |= {key: groups[0][key] for key in ("wounds", "save")} | {"wounds_lost": 0}
        if pick.random() < 0.4:
            groups[-1] |= {"character": True, "count": pick.choice([1, 1, 2]), "wounds_lost": 0}
        if pick.random() < 0.2:
            giver, taker = pick.sample(groups, 2)
            giver["damage_to"] = taker["name"]
    return {"toughness": 4, "keywords": ["Infantry"], "points": 90, "groups": groups}


def scenario(seed, ruleset="11e", changes=None, effect=None, **fields):
    """A small random scenario. Half of them leave the order to the best defence."""
    pick = random.Random(f"scenario {seed}")
    target = _target(pick)
    names = [group["name"] for group in target["groups"]]
    weapons = [_weapon(pick, name) for name in ("first", "second")[: pick.choice([1, 2, 2])]]
    if pick.random() < 0.15:
        weapons.append(weapons[0] | {"name": "twin"})
    elif pick.random() < 0.1:
        weapons = [{"one_of": weapons}]
    gunners = {"name": "gunners", "count": 2, "wounds": 2, "save": 3, "fnp": pick.choice([6, 7])}
    data = {
        "ruleset": load_ruleset(ruleset).extend(**changes) if changes else ruleset,
        "order": pick.choice(["best", "best", pick.choice(ORDERS), pick.sample(names, len(names))]),
        "goal": pick.choice(["models", "models", "survive", "wounds", "points", "keep a"]),
        "weapon_order": "best" if pick.random() < 0.1 else "listed",
        "weapons": weapons,
        "attacker": {
            "keywords": ["Infantry"],
            "points": 50,
            "groups": [gunners, {"name": "chief", "wounds": 3, "save": 3, "character": True}],
            "effects": [effect] if effect else [],
        },
        "target": target,
        "situation": {"half_range": pick.random() < 0.5, "cover": pick.random() < 0.2},
    }
    data["situation"]["overwatch"] = "overwatch_hit" in (effect or ())
    return Scenario.read(data | fields)


def mixed(seed):
    """A scenario under a few random changes of rules and effects at once."""
    pick = random.Random(f"mixed {seed}")
    ruleset, changes, effect = pick.choice(SHIPPED), {}, {}
    for field in pick.sample(sorted(RULES), 3):
        change, needed = pick.choice(RULES[field])
        changes, effect = changes | change, effect | needed
    for field in pick.sample(sorted(set(EFFECTS) - {"when", "cannot_attack", "not_modelled"}), 2):
        effect |= pick.choice(EFFECTS[field])
    if changes.get("allocation") == "each-wound":
        changes["save_order"] = "rolled"
    return scenario(seed, ruleset, changes, effect)


def variations():
    """Each listed use of a field, by a name such as "ruleset save_order 2"."""
    for field, uses in RULES.items():
        for number, (changes, effect) in enumerate(uses):
            yield f"ruleset {field} {number}", (field, changes, effect)
    for field, uses in EFFECTS.items():
        for number, effect in enumerate(uses):
            yield f"effect {field} {number}", (field, {}, effect)


def with_and_without(seed, field, changes, effect):
    """A random scenario that uses a field, and the same with that field left alone."""

    def less(table):
        return {name: value for name, value in table.items() if name != field}

    ruleset = SHIPPED[seed % len(SHIPPED)]
    changed = scenario(seed, ruleset, changes, effect)
    others = effect if changes else less(effect)
    return changed, scenario(seed, ruleset, less(changes), others, situation=changed.situation)
