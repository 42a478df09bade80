"""Seeded scenarios small enough to enumerate, and the comparison of two answers."""

from fractions import Fraction
from itertools import zip_longest
from random import Random

from tests.warhammer.oracle import STAGES

RULESETS = ("11e", "10e", "classic", "classic-sequential")
KEYWORDS = (
    *("Anti-Infantry 4+", "Anti-Psyker 3+", "Blast", "Blast 2", "Cleave 1", "Conversion"),
    *("Devastating Wounds", "Heavy", "Ignores Cover", "Indirect Fire", "Lance", "Lethal Hits"),
    *("Lethal Hits: non-PSYKER", "Melta 2", "Melta D3", "Precision", "Psychic", "Rapid Fire 1"),
    *("Sustained Hits 1", "Sustained Hits D2: INFANTRY/BEAST", "Torrent", "Twin-linked"),
)
WEAPON_RULES = {
    "hit_modifier": [-2, -1, 1],
    "wound_modifier": [-1, 1, 2],
    "skill_modifier": [-1, 1],
    "critical_hit": [4, 5],
    "critical_wound": [3, 5],
    "reroll_hits": ["ones", "failed", "non-critical"],
    "reroll_wounds": ["ones", "failed", "non-critical"],
    "reroll_damage": ["ones", "low"],
    "reroll_attacks": ["ones", "low"],
    "use_lethal_hits": [False],
}
COUPLING_RULES = {
    "single_rerolls": [["hit"], ["wound"], ["damage"], ["hit", "wound"], ["wound", "wound"]],
    "critical_ap": [1, 3],
    "critical_pool": ["last"],
    "critical_hit_mortals": [1],
    "critical_wound_mortals": [1, "D2"],
}
GROUP_RULES = {
    "invuln": [4, 5],
    "fnp": [4, 6],
    "fnp_mortal": [3],
    "fnp_psychic": [4],
    "damage_reduction": [1],
    "halve_damage": [True],
    "save_modifier": [-1, 1, 2],
}
ATTACKER_EFFECTS = (
    {"strength_modifier": 2},
    {"attacks_modifier": 1},
    {"improve_ap": 1},
    {"damage_modifier": 1},
    {"multiply_damage": 2},
    {"set_damage": 2},
    {"toughness_modifier": -1},
    {"when": "target: PSYKER", "wound_modifier": 1},
    {"when": "charged", "keywords": ["Lethal Hits"]},
)
TARGET_EFFECTS = (
    {"when": "strength > toughness", "wound_modifier": -1},
    {"worsen_ap": 1},
    {"attacks_modifier": -1},
    {"reroll_saves": "ones"},
    {"reroll_saves": "failed"},
    {"negate_first_failed_save": True},
    {"stealth": True},
    {"set_damage": 1},
    {"improve_save": 1},
    {"armour": 3},
    {"when": "ranged", "invuln": 5},
)
GROUP_EFFECTS = (
    {"negate_first_failed_save": True},
    {"set_damage": 1},
    {"armour": 3},
    {"improve_save": 1},
    {"invuln": 4},
    {"when": "strength > toughness", "damage_reduction": 1},
)
SITUATIONS = {
    **dict.fromkeys(("cover", "half_range", "stationary", "charged", "indirect", "spotted"), 0.35),
    **dict.fromkeys(("plunging_fire", "damaged", "overwatch"), 0.08),
}


def some(rng, choices, chance):
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < chance}


def weapon(rng, name, attacks, coupled=True):
    made = {
        "name": name,
        "attacks": rng.choice(attacks),
        "skill": rng.randint(2, 5),
        "strength": rng.choice([3, 4, 5, 8]),
        "ap": -rng.randint(0, 3),
        "damage": rng.choice([1, 1, 2, 3, "D3", "D2+1"]),
        "keywords": rng.sample(KEYWORDS, rng.randint(0, 3)),
    }
    made["keywords"] += [k for k in ("Devastating Wounds", "Precision") if rng.random() < 0.2]
    if "Torrent" in made["keywords"]:
        made["keywords"] = [k for k in made["keywords"] if k not in ("Indirect Fire", "Precision")]
    return made | some(rng, WEAPON_RULES, 0.12) | some(rng, COUPLING_RULES, 0.12 * coupled)


def target(rng):
    groups = []
    for name in "abc"[: rng.choice([1, 2, 2, 3, 3])]:
        group = {
            "name": name,
            "count": rng.choice([1, 1, 2]),
            "wounds": rng.choice([1, 2, 2, 3]),
            "save": rng.choice([2, 3, 3, 4, 5, 7]),
            "points": rng.choice([10, 25, 70]),
        }
        group |= some(rng, GROUP_RULES, 0.13)
        if groups and rng.random() < 0.4:
            group |= {"character": True} | some(rng, {"keywords": [["Psyker"]]}, 0.5)
        elif groups and rng.random() < 0.25:
            group |= {field: groups[0][field] for field in ("wounds", "save")}
        if rng.random() < 0.25:
            group["wounds_lost"] = rng.randrange(group["count"] * group["wounds"])
        groups.append(group | some(rng, {"toughness": [3, 6]}, 0.25))
    if len(groups) > 1 and rng.random() < 0.15:
        guarded, shield = rng.sample(groups, 2)
        guarded["damage_to"] = shield["name"]
    rng.shuffle(groups)
    effects = rng.sample(TARGET_EFFECTS, rng.choice([0, 0, 1, 2]))
    return {"toughness": 4, "keywords": ["Infantry"], "groups": groups, "effects": effects}


def scenario(seed, ruleset, *, best=None, coupled=True):
    """One to three weapons into one to three groups, with a sprinkling of every rule."""
    rng = Random(seed)
    attacks = rng.choice([[[2, 3, "D3"]], [[1, 2], [1, "D2"]], [[1, 2], [1]], [[1], [1], [1]]])
    weapons = [weapon(rng, f"w{i}", each, coupled) for i, each in enumerate(attacks)]
    if len(weapons) > 1 and rng.random() < 0.2:
        weapons[-1] = weapons[0] | {"name": "twin", "attacks": 1}
    unit = target(rng)
    names = [group["name"] for group in unit["groups"]]
    situation = {name: True for name, chance in SITUATIONS.items() if rng.random() < chance}
    declared = rng.sample(names, len(names))
    best = rng.random() < 0.6 if best is None else best
    return {
        "ruleset": ruleset,
        "order": "best" if best else declared,
        "goal": rng.choice(["models", "models", "survive", "wounds", "points", f"keep {names[0]}"]),
        "weapons": weapons,
        "attacker": {"effects": rng.sample(ATTACKER_EFFECTS, rng.choice([0, 0, 1]))},
        "target": unit,
        "situation": situation | some(rng, {"distance": [18]}, 0.5),
    }


def unusual(seed, ruleset):
    """A scenario with rarer rules: a group's own effects, bare mortal wounds, close combat."""
    rng, made = Random(-seed), scenario(seed, ruleset)
    weapons, groups = made["weapons"], made["target"]["groups"]
    made["target"]["effects"] = [e for e in made["target"]["effects"] if e not in GROUP_EFFECTS]
    for group in groups:
        if rng.random() < 0.4:
            group["effects"] = [rng.choice(GROUP_EFFECTS)]
        if rng.random() < 0.3 and not group.get("character"):
            group |= {"wounds": 2, "save": 4, "wounds_lost": rng.randint(0, 1)}
    if rng.random() < 0.4:
        burst = {"attacks": rng.randint(1, 2), "mortal_on": 4, "damage": rng.choice([1, "D2"])}
        weapons[rng.randrange(len(weapons))] = burst | some(rng, {"mortal_spills": [False]}, 0.4)
    leaders = [group["name"] for group in groups if group.get("character")]
    aim = some(rng, {"use_precision": [False, *leaders]}, 0.3)
    for each in weapons:
        if "skill" in each:
            each |= aim | rng.choice([{}, {}, {"melee": True}, {"range": 12}, {"range": 36}])
            each["keywords"] = each["keywords"] + ["Pistol"] * (rng.random() < 0.3)
    if all("skill" in each for each in weapons) and rng.random() < 0.3:
        made["situation"][rng.choice(["engaged", "target_engaged"])] = True
        made["attacker"]["keywords"] = [rng.choice(["Vehicle", "Infantry"])]
        made["target"]["keywords"].append("Monster")
    return made


PENALTIES = {
    "hit": {"hit_modifier": -1},
    "skill": {"skill_modifier": -1},
    "wound": {"wound_modifier": -1},
    "attacks": {"attacks_modifier": -1},
    "strength": {"strength_modifier": -2},
    "ap": {"worsen_ap": 1},
    "damage": {"damage_reduction": 1, "damage_modifier": -1},
}
ABILITIES = {"set_attacks": [1, 2], "set_skill": [2, 5], "overwatch_hit": [3, 5]}
MORTALS = {
    "mortal_tiers": [[[6, "D2+1"]], [[5, 2], [6, 0]]],
    "mortal_most": [1, 3],
    "mortal_per_model": [True],
}


def with_abilities(seed, ruleset):
    """A scenario with ignored penalties, set characteristics and mortal wounds of every form."""
    rng, made = Random(f"abilities {seed}"), scenario(seed, ruleset)
    # Under "keep", twin groups can tie, and the oracle need not break the tie as oddsmith does.
    made |= {"weapons": made["weapons"][:1], "goal": "models"}
    made["target"]["effects"] += rng.sample(list(PENALTIES.values()), 4)
    made["attacker"]["effects"] += [
        {"ignore_penalties": rng.sample(list(PENALTIES), 4)} | some(rng, ABILITIES, 0.5),
        {"when": rng.choice(["target_below_strength", "not target_below_half"]), "improve_ap": 1},
    ]
    made["situation"]["overwatch"] = rng.random() < 0.4
    if rng.random() < 0.6:
        burst = {"attacks": rng.randint(1, 2), "mortal_on": 3, "damage": rng.choice([1, "D2"])}
        made["weapons"].insert(rng.randrange(2), burst | some(rng, MORTALS, 0.6))
    return made


def numbers(answer):
    """Every chance in an answer of oddsmith's or of the oracle's, by its path."""
    losses = ("models_slain", "wounds_lost", "p_wipe")
    places = [("", answer, losses + STAGES)]
    places += [(f"groups[{i}].", group, losses) for i, group in enumerate(answer["groups"])]
    # oddsmith lists a weapon that cannot attack as a batch of no attacks.
    fired = [
        b for b in answer["batches"] if isinstance(b["attacks"], list) or b["attacks"]["pmf"][1:]
    ]
    places += [(f"batches[{i}].", batch, STAGES) for i, batch in enumerate(fired)]
    found = {}
    for prefix, place, fields in places:
        for field in fields:
            value = place[field]
            value = value["pmf"] if isinstance(value, dict) else value
            found[prefix + field] = list(
                map(Fraction, value if isinstance(value, list) else [value])
            )
    return found


def differences(first, second, tolerance=0):
    """The paths at which two answers disagree."""
    first, second = numbers(first), numbers(second)
    return [
        path
        for path in first | second
        if any(
            abs(a - b) > tolerance
            for a, b in zip_longest(first.get(path, ()), second.get(path, ()), fillvalue=0)
        )
    ]


def score(scenario, answer):
    """What the defender minimises, read from oddsmith's exact answer."""
    slain, lost = (Fraction(answer[field]["mean"]) for field in ("models_slain", "wounds_lost"))
    pairs = list(zip(scenario["target"]["groups"], answer["groups"], strict=True))
    goals = {
        "models": slain,
        "wounds": lost,
        "survive": Fraction(answer["p_wipe"]),
        "points": sum(g.get("points", 0) * Fraction(a["models_slain"]["mean"]) for g, a in pairs),
    } | {f"keep {group['name']}": Fraction(losses["p_wipe"]) for group, losses in pairs}
    return goals[scenario.get("goal", "models")], slain, lost
