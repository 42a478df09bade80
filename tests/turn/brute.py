"""Small seeded phases, and their solution by trying everything on the enumerating oracle."""

from functools import cache
from itertools import combinations_with_replacement, permutations, product
from random import Random

from tests.warhammer import oracle, small

DEFENCE = {"points": "points", "units": "survive", "wounds": "wounds"}


def squad(rng, name):
    """Troops, often with a second kind of model and a leader. No two cost the same."""
    groups = [
        {"name": "troops", "count": rng.randint(1, 3), "wounds": rng.randint(1, 2), "save": 4}
    ]
    if rng.random() < 0.5:
        groups.append({"name": "heavy", "count": 1, "wounds": 3, "save": rng.choice([3, 5])})
    if rng.random() < 0.7:
        leader = {"name": "leader", "count": 1, "wounds": 2, "save": rng.choice([2, 6])}
        groups.append(leader | {"character": True, "toughness": rng.choice([3, 4, 6])})
    groups = [g | {"points": 11 + 19 * n + rng.randint(0, 7)} for n, g in enumerate(groups)]
    return {"name": name, "toughness": 4, "groups": groups}


def gun(rng, name):
    keywords = ["Blast", "Precision", "Devastating Wounds", "Sustained Hits 1"]
    return {
        "name": name,
        "count": rng.choice([1, 1, 2]),
        "attacks": 1,
        "skill": rng.randint(2, 4),
        "strength": rng.choice([4, 5, 8]),
        "ap": -rng.randint(0, 2),
        "damage": rng.choice([1, 2, "D3"]),
        "keywords": [word for word in keywords if rng.random() < 0.2],
    }


def phase(seed):
    """Two or three units, with split fire and a bonus against the weakened, at two squads."""
    rng = Random(seed)
    attackers = [
        {"name": f"unit {n}", "weapons": [gun(rng, f"gun {i}") for i in range(1 + (n == 0))]}
        for n in range(rng.randint(2, 3))
    ]
    attackers[-1]["effects"] = [{"when": "target_below_strength", "improve_ap": 2}]
    targets = [squad(rng, name) for name in ("left", "right")]
    return {"goal": list(DEFENCE)[seed % 3], "attackers": attackers, "targets": targets}


def wild(seed, ruleset):
    """Three attacks with a sprinkling of every rule, on the first one's target."""
    makers = (small.scenario, small.unusual, small.with_abilities)
    fights = [makers[(seed + n) % 3](seed + 1000 * n, ruleset) for n in range(3)]
    attackers = [
        fight["attacker"]
        | {"situation": fight["situation"]}
        | {
            "weapons": [
                {k: v for k, v in w.items() if k != "use_precision"} for w in fight["weapons"][:2]
            ]
        }
        for fight in fights
    ]
    attackers[0]["weapons"][0]["count"] = 2
    target = fights[0]["target"]
    target["groups"][0]["count"] += seed % 4
    goal = list(DEFENCE)[seed // 3 % 3]
    return {"ruleset": ruleset, "goal": goal, "attackers": attackers, "targets": [target]}


class Brute:
    """A state is each target's wounds lost by group."""

    def __init__(self, phase):
        self.phase, self.targets = phase, phase["targets"]
        self.start = tuple((0,) * len(target["groups"]) for target in self.targets)
        self.units = range(len(phase["attackers"]))
        for name in ("ends", "best", "declarations"):
            setattr(self, name, cache(getattr(self, name)))

    def declarations(self, unit):
        """Each way to give every copy a target, as each target's copies of each weapon."""
        places = range(len(self.targets))
        weapons = self.phase["attackers"][unit]["weapons"]
        aims = product(*(combinations_with_replacement(places, w["count"]) for w in weapons))
        return [[tuple(own.count(place) for own in aim) for place in places] for aim in aims]

    def ends(self, unit, place, copies, lost):
        target, attacker = self.targets[place], self.phase["attackers"][unit]
        if not any(copies) or lost == tuple(g["count"] * g["wounds"] for g in target["groups"]):
            return {lost: 1.0}
        groups = [g | {"wounds_lost": n} for g, n in zip(target["groups"], lost, strict=True)]
        pairs = zip(attacker["weapons"], copies, strict=True)
        scenario = {
            "goal": DEFENCE[self.phase["goal"]],
            "weapons": [weapon | {"count": count} for weapon, count in pairs if count],
            "attacker": {"effects": attacker.get("effects", [])},
            "target": target | {"groups": groups},
        }
        fight = oracle.Fight(scenario, None)
        tally = fight.batch(fight.start, 0, ())
        return {end: float(chance) for (what, end), chance in tally.items() if what == "end"}

    def worth(self, place, lost):
        groups = self.targets[place]["groups"]
        points = sum(g["points"] * g["count"] for g in groups)
        wounds = sum(g["wounds"] * g["count"] for g in groups)
        return {
            "points": sum(
                n // g["wounds"] * g["points"] for g, n in zip(groups, lost, strict=True)
            ),
            "units": points * (sum(lost) == wounds),
            "wounds": points * sum(lost) / wounds,
        }[self.phase["goal"]]

    def first(self, unit, declaration, left, state):
        """The mean if this is declared now, and the best is done afterwards."""
        each = (self.ends(unit, p, c, state[p]).items() for p, c in enumerate(declaration))
        return sum(
            a * b * self.best(left - {unit}, (one, other))
            for (one, a), (other, b) in product(*each)
        )

    def best(self, left, state):
        if not left:
            return sum(self.worth(place, lost) for place, lost in enumerate(state))
        return max(self.first(u, d, left, state) for u in left for d in self.declarations(u))

    def value(self, steps):
        """Of a fixed plan: pairs of a unit and its declaration."""
        total = 0
        for place, start in enumerate(self.start):
            going = {start: 1.0}
            for unit, declaration in steps:
                before, going = going, {}
                for lost, chance in before.items():
                    for end, share in self.ends(unit, place, declaration[place], lost).items():
                        going[end] = going.get(end, 0) + chance * share
            total += sum(chance * self.worth(place, lost) for lost, chance in going.items())
        return total

    def best_fixed(self):
        return max(
            self.value(list(zip(order, declared, strict=True)))
            for order in permutations(self.units)
            for declared in product(*map(self.declarations, order))
        )

    def declared(self, step):
        """An answer's step, as a unit and its declaration."""
        unit = [each["name"] for each in self.phase["attackers"]].index(step["attacker"])
        counts = {(aim["name"], aim["target"]): aim["count"] for aim in step["weapons"]}
        weapons = self.phase["attackers"][unit]["weapons"]
        return unit, [
            tuple(counts.get((w["name"], t["name"]), 0) for w in weapons) for t in self.targets
        ]
