"""Underworlds as its rules read: every face of every die, and every set of dice to re-roll."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product

ATTACK = ("crit", "hammer", "hammer", "sword", "single", "double")
DEFENCE = ("crit", "shield", "shield", "dodge", "single", "double")
MAGIC = ("crit", "focus", "focus", "channel", "channel", "channel")


@cache
def rolls(die, dice):
    counts = Counter(tuple(sorted(roll)) for roll in product(die, repeat=dice))
    return {roll: Fraction(count, 6**dice) for roll, count in counts.items()}


def average(parts):
    total = Counter()
    for share, outcomes in parts:
        for outcome, chance in outcomes.items():
            total[outcome] += share * chance
    return total


def attack(case, worth=lambda result, crit, damage: (result == "hit", result == "draw")):
    """The chance of each (result, whether the attack held a crit, damage)."""
    get, first = case.get, case.get("edition", 1) == 1
    dice, symbol = case["attack"].split()
    saves, save_symbol = case["defence"].split()
    ours, theirs = get("support", 0), get("defence_support", 0)
    if first:
        ours, theirs = max(ours - theirs, 0), max(theirs - ours, 0)
    hits = {"crit", *["single", "double"][:ours]}
    hits |= {"both": {"hammer", "sword"}, "focus": {"focus"}}.get(symbol, {symbol.rstrip("s")})

    def has(ability, roll):
        return get(ability) or (ability in get("on_crit", []) and "crit" in roll)

    def blocks(roll):
        faces = {"crit", save_symbol, *["single", "double"][:theirs]}
        faces |= {"shield", "dodge"} if get("guard") and not get("staggered") else set()
        faces |= {"single"} if get("cover") else set()
        faces -= {"shield"} if has("cleave", roll) else set()
        faces -= {"dodge"} if has("ensnare", roll) else set()
        return faces - ({"single", "double"} if has("brutal", roll) else set())

    def judge(roll, save):
        save += tuple(get("defence_innate", ()))
        a, d = sum(face in hits for face in roll), sum(face in blocks(roll) for face in save)
        crits = roll.count("crit"), save.count("crit")
        mine, yours = ((crits[0], a), (crits[1], d)) if first else (a, d)
        result = "hit" if mine > yours else "draw" if mine == yours and a else "fail"
        result = "hit" if result == "draw" and get("trapped") else result
        damage = get("damage", 1) + bool(has("grievous", roll))
        if not first and crits[1] > crits[0]:
            damage = max(damage - 1, 1)
        return {(result, crits[0] > 0, damage * (result == "hit")): 1}

    def value(outcomes):
        rows = [[chance * n for n in worth(*outcome)] for outcome, chance in outcomes.items()]
        return [sum(column) for column in zip(*rows, strict=True)]

    def play(die, count, rerolls, good, then, pick):
        then = cache(then)

        def decide(roll):
            misses = tuple(place for place, face in enumerate(roll) if face not in good)
            sets = [misses[:rerolls]]
            if get("reroll_policy") == "best":
                sets = [s for n in range(rerolls + 1) for s in combinations(range(count), n)]
            options = []
            for places in sets:
                kept = tuple(face for place, face in enumerate(roll) if place not in places)
                again = rolls(die, len(places)).items()
                options.append(average((p, then(tuple(sorted(kept + new)))) for new, p in again))
            return pick(options, key=value)

        return average((chance, decide(roll)) for roll, chance in rolls(die, count).items())

    def defend(roll):
        roll += tuple(get("innate", ()))
        rerolls = get("defence_rerolls", 0)
        return play(DEFENCE, int(saves), rerolls, blocks(roll), lambda s: judge(roll, s), min)

    die = MAGIC if symbol in ("focus", "channel") else ATTACK
    return play(die, int(dice), get("rerolls", 0) + bool(get("staggered")), hits, defend, max)


def take_out(cases, wounds):
    """The chance to deal so much damage, with any choices made for that end."""

    @cache
    def chance(place, left, staggered):
        if left <= 0 or place == len(cases):
            return Fraction(left <= 0)
        case = cases[place] | ({"staggered": True} if staggered else {})

        def worth(result, crit, damage):
            staggers = case.get("stagger") or (crit and "stagger" in case.get("on_crit", []))
            return (chance(place + 1, left - damage, staggered or bool(staggers and damage)),)

        return sum(p * worth(*outcome)[0] for outcome, p in attack(case, worth).items())

    return chance(0, wounds, False)
