"""The oracle's reading of a scenario: what one weapon needs to roll, and what its damage is.

It was written from the rules and shares nothing with oddsmith. It reads plain dicts in their
usual spelling only, and fails on any field or keyword that it does not know.
"""

import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from math import ceil

FACES = range(1, 7)
REROLLS = ["none", "ones", "failed", "non-critical"]
REDUCERS = ["damage_reduction", "halve_damage"]
WEAPON_ONLY = {
    *("name", "count", "attacks", "skill", "strength", "ap", "damage", "melee", "range"),
    *("keywords", "effects", "use_lethal_hits", "use_precision", "critical_pool"),
    *("mortal_on", "mortal_spills", "mortal_tiers", "mortal_most", "mortal_per_model"),
}
UNIT_ONLY = {
    *("name", "count", "wounds", "save", "toughness", "character", "keywords", "effects"),
    *("groups", "damage_to", "wounds_lost", "points"),
}
KNOWN_CHANGES = {
    *("hit_modifier", "wound_modifier", "skill_modifier", "critical_hit", "critical_wound"),
    *("reroll_hits", "reroll_wounds", "reroll_damage", "reroll_attacks", "reroll_saves"),
    *("single_rerolls", "critical_ap", "critical_hit_mortals", "critical_wound_mortals"),
    *("invuln", "fnp", "fnp_mortal", "fnp_psychic", "damage_reduction", "halve_damage"),
    *("save_modifier", "negate_first_failed_save", "attacks_modifier", "strength_modifier"),
    *("toughness_modifier", "improve_ap", "worsen_ap", "damage_modifier", "multiply_damage"),
    *("set_damage", "armour", "improve_save", "cover", "stealth", "keywords", "when", "name"),
    *("set_attacks", "set_skill", "overwatch_hit", "ignore_penalties"),
}
PLAIN_KEYWORDS = {
    *("Assault", "Blast", "Cleave", "Conversion", "Devastating Wounds", "Extra Attacks"),
    *("Hazardous", "Heavy", "Hunter", "Ignores Cover", "Indirect Fire", "Lance", "Lethal Hits"),
    *("Melta", "One Shot", "Pistol", "Precision", "Psychic", "Rapid Fire", "Sustained Hits"),
    *("Torrent", "Twin-linked", "Anti"),
}


def combined(first, second, join=lambda a, b: a + b):
    """Two independent rolls together."""
    both = Counter()
    for (a, p), (b, q) in product(first.items(), second.items()):
        both[join(a, b)] += p * q
    return both


def split(expression):
    """`2D6+1` is ([6, 6], 1)."""
    if isinstance(expression, int):
        return [], expression
    count, sides, bonus = re.fullmatch(r"(\d*)D(\d+)([+-]\d+)?", expression).groups()
    return [int(sides)] * int(count or 1), int(bonus or 0)


def faces_of(sides):
    """Every way that some dice can land."""
    rolls = list(product(*(range(1, n + 1) for n in sides)))
    return dict.fromkeys(rolls, Fraction(1, len(rolls)))


@cache
def roll(*expressions):
    """The chance of each total."""
    total = {0: Fraction(1)}
    for sides, bonus in map(split, expressions):
        one = Counter()
        for dice, p in faces_of(sides).items():
            one[sum(dice) + bonus] += p
        total = combined(total, one)
    return total


def average(chances):
    return sum(value * p for value, p in chances.items())


def rolled_again(chances, again):
    """Each result, and whether it came from a re-roll."""
    final = Counter()
    for first, p in chances.items():
        if again(first):
            for second, q in chances.items():
                final[second, True] += p * q
        else:
            final[first, False] += p
    return final


def low_test(chances, policy):
    """Which totals a permission to re-roll damage or attacks is used on."""
    limit = {"none": min(chances), "ones": min(chances) + 1, "low": average(chances)}[policy]
    return lambda total: total < limit


def wound_needed(strength, toughness):
    if strength >= 2 * toughness:
        return 2
    if strength > toughness:
        return 3
    if strength == toughness:
        return 4
    return 5 if 2 * strength > toughness else 6


def has(keywords, wanted):
    """`A/B` is either, and `non-A/B` is neither."""
    wanted = wanted.upper()
    if wanted.startswith("NON-"):
        return not has(keywords, wanted[4:])
    return any(word.upper() in wanted.split("/") for word in keywords)


def abilities(written, keywords):
    """The best value of each weapon ability that works against a unit with these keywords."""
    found = {}
    for text in written:
        text, _, condition = text.partition(": ")
        name, subject, value = re.fullmatch(
            r"(Anti|Hunter|Twin-linked|[A-Za-z ]+?)(?:-(\S+))?(?: (\d+|\d*D\d\S*)\+?)?", text
        ).groups()
        assert name in PLAIN_KEYWORDS, text
        value = int(value) if value and value.isdigit() else value
        if condition and not has(keywords, condition):
            continue
        if name == "Hunter":
            value = has(keywords, subject)
        elif subject and not has(keywords, subject):
            continue
        found.setdefault(name, []).append(value)
    best = {"Anti": min, "Hunter": all}
    return {
        name: best[name](values)
        if name in best
        else max(values, key=lambda v: average(roll(v or 1)))
        for name, values in found.items()
    }


class Profile:
    """One weapon's rolls and damage against one target."""

    def __init__(self, **fields):
        vars(self).update(fields)


class Changes:
    """The effects in force, field by field."""

    def __init__(self, effects):
        self.effects = list(effects)
        for effect in self.effects:
            assert effect.keys() <= KNOWN_CHANGES, effect

    def __getitem__(self, field):
        return [effect[field] for effect in self.effects if field in effect]

    def lowest(self, *fields, default=7):
        return min((value for field in fields for value in self[field]), default=default)

    def widest(self, field, order=REROLLS):
        return max(["none", *self[field]], key=order.index)


def effects_of(carrier, own_fields):
    stated = {field: value for field, value in carrier.items() if field not in own_fields}
    return [stated, *carrier.get("effects", ())]


def holds(effect, facts):
    """Conditions on the situation, on the target's keywords, and on Strength."""
    when = effect.get("when")
    if when is None:
        return True
    if when.startswith("target: "):
        return has(facts["target"], when.removeprefix("target: "))
    if when.startswith("not "):
        return not facts.get(when.removeprefix("not "), False)
    return facts.get(when, False)


def unhindered(effects, everyone):
    """These effects without the penalties that any effect in force lets the attacker ignore."""
    kinds = {kind for effect in everyone for kind in effect.get("ignore_penalties", ())}
    negative = {f"{kind}_modifier" for kind in kinds}
    always = ["worsen_ap"] * ("ap" in kinds) + REDUCERS * ("damage" in kinds)

    def stays(field, value):
        return field not in always and not (field in negative and average(roll(value)) < 0)

    return [{f: value for f, value in effect.items() if stays(f, value)} for effect in effects]


def strength_of(unit):
    """Whether a unit is below its starting strength, and below half of it."""
    groups = unit["groups"]
    start = sum(group.get("count", 1) for group in groups)
    lost = sum(group.get("wounds_lost", 0) // group["wounds"] for group in groups)
    if start == 1:
        start, lost = groups[0]["wounds"], groups[0].get("wounds_lost", 0)
    return lost > 0, lost > start / 2


def profile(scenario, weapon, rules, toughness, keywords, models):
    """One weapon against a target of this Toughness, with these keywords. None if it cannot."""
    eleventh, target, attacker = rules.eleventh, scenario["target"], scenario.get("attacker", {})
    facts = dict(scenario.get("situation", {}), target=keywords)
    ranged = facts["ranged"] = not weapon.get("melee")
    facts["melee"] = not ranged
    facts["target_below_strength"], facts["target_below_half"] = strength_of(target)
    if ranged and "distance" in facts and "range" in weapon:
        if facts["distance"] > weapon["range"]:
            return None
        facts["half_range"] = facts["distance"] <= weapon["range"] / 2
    mine = effects_of(weapon, WEAPON_ONLY)
    mine += [] if "mortal_on" in weapon else attacker.get("effects", [])
    theirs = effects_of(target, UNIT_ONLY)
    given = [e for e in mine + theirs if holds(e, facts)]
    early = Changes(unhindered(given, given))
    able = abilities(sum(early["keywords"], weapon.get("keywords", [])), keywords)
    toughness = max(1, toughness + sum(early["toughness_modifier"]))
    strength = max(1, weapon.get("strength", 1) + sum(early["strength_modifier"]))
    facts["strength > toughness"] = strength > toughness
    mine, theirs = (
        unhindered([e for e in side if holds(e, facts)], given) for side in (mine, theirs)
    )
    ignores = {kind for kinds in early["ignore_penalties"] for kind in kinds}
    now = Changes(mine + theirs)

    engaged = ranged and facts.get("engaged")
    into_combat = ranged and facts.get("target_engaged")
    large = has(attacker.get("keywords", ()), "MONSTER/VEHICLE")
    if (
        not able.get("Hunter", True)
        or ("One Shot" in able and facts.get("one_shot_spent"))
        or ("Blast" in able and (engaged or into_combat))
        or (engaged and not large and "Pistol" not in able)
    ):
        return None

    extra = [] if "mortal_on" in weapon else now["attacks_modifier"]
    if "Rapid Fire" in able and facts.get("half_range"):
        extra.append(able["Rapid Fire"])
    if "Blast" in able:
        extra += [able["Blast"] or 1 if eleventh else 1] * (models // 5)
    if "Cleave" in able and eleventh and not facts.get("split_attacks"):
        extra += [able["Cleave"] or 1] * (models // 5)
    printed = roll(max(now["set_attacks"], default=weapon["attacks"]))
    again = low_test(printed, now.widest("reroll_attacks", ["none", "ones", "low"]))
    each = combined(rolled_again(printed, again), roll(*extra), lambda a, b: max(1, a[0] + b))
    attacks = {0: Fraction(1)}
    for _ in range(weapon.get("count", 1) * (models if weapon.get("mortal_per_model") else 1)):
        attacks = combined(attacks, each)

    overwatch = ranged and facts.get("overwatch")
    indirect = "Indirect Fire" in able and facts.get("indirect")
    stealth = ranged and any(now["stealth"])
    cover = facts.get("cover") or any(now["cover"]) or indirect or (eleventh and stealth)
    cover = bool(cover and ranged and "Ignores Cover" not in able)
    plunging = ranged and facts.get("plunging_fire")
    to_roll, to_skill, lowest = now["hit_modifier"], now["skill_modifier"], 2
    if facts.get("damaged"):
        to_roll.append(-1)
    if "Heavy" in able and facts.get("stationary") and not (eleventh and (engaged or overwatch)):
        to_roll.append(1)
    if engaged and "Pistol" not in able:
        to_roll.append(-1)
    at_large = into_combat and not engaged and has(keywords, "MONSTER/VEHICLE")
    if at_large and (eleventh or "Pistol" not in able):
        to_roll.append(-1)
    reroll_hits = now.widest("reroll_hits")
    singles = Counter(kind for kinds in now["single_rerolls"] for kind in kinds)
    if eleventh:
        flying = has([*keywords, *attacker.get("keywords", ())], "AIRCRAFT")
        to_skill += [-1] * cover + [1] * bool(plunging and not flying)
        if indirect:
            lowest = 4 if facts.get("stationary") and facts.get("spotted") else 6
        if indirect or overwatch:
            reroll_hits, singles["hit"] = "none", 0
        if "Psychic" in able:
            to_roll, to_skill = ([m for m in kind if m > 0] for kind in (to_roll, to_skill))
    else:
        to_roll += [-1] * stealth + [-1] * bool(indirect)
        lowest = 4 if indirect else 2
    to_roll = [m for m in to_roll if m > 0 or "hit" not in ignores]
    to_skill = [m for m in to_skill if m > 0 or "skill" not in ignores]
    skill = None
    if "Torrent" not in able and "skill" in weapon:
        skill = max(2, now.lowest("set_skill", default=weapon["skill"]) - sum(to_skill))
        skill = min(6, skill) if eleventh else skill
    bonus = max(-1, min(1, sum(to_roll)))
    converts = "Conversion" in able and facts.get("distance", 0) > (able["Conversion"] or 12)

    def hit(face):
        if face < lowest:
            return "failed"
        if overwatch and face < 6:
            return "plain" if face >= now.lowest("overwatch_hit") else "failed"
        if face >= now.lowest("critical_hit", default=6):
            return "critical"
        if face + bonus < skill:
            return "failed"
        return "critical" if converts and face >= 4 else "plain"

    to_wound = sum(now["wound_modifier"]) + bool("Lance" in able and facts.get("charged"))
    to_wound = max(-1, min(1, to_wound))

    def wound(face):
        if face >= min(now.lowest("critical_wound", default=6), able.get("Anti", 6)):
            return "critical"
        enough = face > 1 and face + to_wound >= wound_needed(strength, toughness)
        return "plain" if enough else "failed"

    ap = weapon.get("ap", 0) - sum(now["improve_ap"]) + sum(now["worsen_ap"])
    ap -= bool(plunging and not eleventh)
    melta = [able["Melta"]] if "Melta" in able and facts.get("half_range") else []
    twin = ["failed"] * ("Twin-linked" in able)
    has_leader = any(group.get("character") for group in target["groups"])
    precise = "Precision" in able and rules.characters and has_leader
    made = Profile(
        printed=(
            ranged,
            skill,
            strength,
            weapon.get("mortal_on"),
            weapon.get("mortal_spills", True),
        ),
        hit=skill and tuple(map(hit, FACES)),
        wound=tuple(map(wound, FACES)),
        reroll_hits=skill and reroll_hits,
        reroll_wounds=max([now.widest("reroll_wounds"), *twin], key=REROLLS.index),
        reroll_damage=now.widest("reroll_damage", ["none", "ones", "low"]),
        reroll_saves=now.widest("reroll_saves"),
        sustained=skill and able.get("Sustained Hits"),
        lethal=bool(skill)
        and "Lethal Hits" in able
        and (weapon.get("use_lethal_hits", True) or not eleventh),
        devastating="Devastating Wounds" in able,
        precision=precise and weapon.get("use_precision", True),
        psychic="Psychic" in able and any("fnp_psychic" in g for g in [target, *target["groups"]]),
        hit_mortals=tuple(now["critical_hit_mortals"]) if skill else (),
        wound_mortals=tuple(now["critical_wound_mortals"]),
        ap=min(0, ap),
        critical_ap=min(0, ap - sum(now["critical_ap"])),
        critical_pool=weapon.get("critical_pool", "first"),
        damage=weapon.get("damage", 1),
        added=tuple(now["damage_modifier"] + melta),
        multiplied=tuple(now["multiply_damage"]),
        set_by_attacker=tuple(Changes(mine)["set_damage"]),
        cover=cover,
    )
    made.identity = tuple(vars(made).values())
    made.attacks = attacks
    made.singles = (singles["hit"] if skill else 0, singles["wound"], singles["damage"])
    made.mortal_on, made.mortal_spills = made.printed[-2:]
    made.mortal_tiers, made.mortal_most = weapon.get("mortal_tiers", ()), weapon.get("mortal_most")
    made.own = [
        Changes(unhindered([e for e in effects_of(group, UNIT_ONLY) if holds(e, facts)], given))
        for group in target["groups"]
    ]
    made.unit = Changes(theirs)
    made.defences = [Changes(theirs + own.effects) for own in made.own]
    return made


def save_characteristics(group, defence):
    armour = min(group["save"], defence.lowest("armour")) - sum(defence["improve_save"])
    return max(2, armour), defence.lowest("invuln")


def saves(face, ap, group, defence, cover, rules):
    """Whether this natural roll stops the attack."""
    armour, invulnerable = save_characteristics(group, defence)
    bonus = sum(defence["save_modifier"])
    if not rules.eleventh:
        bonus = min(1, bonus + (cover and not (ap == 0 and armour <= 3)))
    return face > 1 and (face >= invulnerable or face + ap + bonus >= armour)


def modified_damage(rolled, added, attack, defence, negated, rules):
    """Section 5's steps. `defence` is None when the defender's reducers do not apply."""
    defence = defence or Changes([])
    set_to = [*attack.set_by_attacker, *defence["set_damage"], *[0] * negated]
    damage = Fraction(min(set_to, default=rolled))
    if rules.eleventh and 0 in set_to:
        return 0
    halves = 2 ** sum(defence["halve_damage"])
    if not rules.eleventh:
        damage /= halves
    for factor in attack.multiplied:
        damage *= factor
    damage += added
    if rules.eleventh:
        damage /= halves
    return max(ceil(damage - sum(defence["damage_reduction"])), 0 if 0 in set_to else 1)
