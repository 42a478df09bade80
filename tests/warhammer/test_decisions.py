"""Each optimiser against an exhaustive search, in which the oracle values every candidate."""

from collections import Counter
from copy import deepcopy
from fractions import Fraction
from itertools import permutations, product
from random import Random

import pytest

from oddsmith import api
from oddsmith.errors import InputError, LimitError
from oddsmith.warhammer.rules.scenario import HEURISTICS
from tests.warhammer import oracle, small

every_ruleset = pytest.mark.parametrize("ruleset", small.RULESETS)
FISHING = ("failed", "non-critical")


def seeds(quick, slow):
    more = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, slow)]
    return pytest.mark.parametrize("seed", [*range(quick), *more])


def triple(score):
    return tuple(Fraction(score[field]) for field in ("goal", "models_slain", "wounds_lost"))


def value(scenario, **changes):
    return oracle.attack(scenario | changes)["score"]


def found(scenario, **changes):
    return small.score(scenario | changes, api.attack(scenario | changes, exact=True))


def mean(pmf):
    return sum(n * Fraction(p) for n, p in enumerate(pmf))


def names(scenario):
    return [group["name"] for group in scenario["target"]["groups"]]


def models(scenario):
    return sum(group["count"] for group in scenario["target"]["groups"])


def tiny(seed, ruleset, weapons=2):
    """Weapons of one attack each, which never merge, into two groups or more."""
    rng = Random(seed)
    scenario = small.scenario(seed, ruleset, best=True)
    while not 2 <= len(names(scenario)) <= models(scenario) <= 2 + seed % 3:
        scenario["target"] = small.target(rng)
    if scenario["goal"].startswith("keep"):
        scenario["goal"] = f"keep {names(scenario)[0]}"
    scenario["weapons"] = [small.weapon(rng, f"w{n}", [1], coupled=False) for n in range(weapons)]
    for weapon, strength in zip(scenario["weapons"], (4, 8, 5), strict=False):
        weapon["strength"] = strength
    return scenario


@every_ruleset
@seeds(3, 20)
def test_orders_are_valued_and_ranked_as_enumeration_has_them(ruleset, seed):
    scenario = tiny(seed, ruleset)
    answer = api.orders(scenario, exact=True)

    def row(ranked):
        return tuple(Fraction(ranked[field]) for field in ("goal", "mean", "wounds_lost"))

    for ranked in answer["orders"]:
        expected = oracle.attack(scenario | {"order": ranked["order"]})
        assert row(ranked) == expected["score"]
        assert Fraction(ranked["p_wipe"]) == expected["p_wipe"]
        assert Fraction(ranked["p_no_losses"]) == expected["models_slain"][0]
    rows = list(map(row, answer["orders"]))
    assert rows == sorted(rows)
    assert row(answer["best"]) == value(scenario)
    assert rows[0] == min(value(scenario, order=order) for order in permutations(names(scenario)))


@every_ruleset
@seeds(4, 25)
def test_the_best_defence_is_never_worse_than_a_fixed_one(ruleset, seed):
    scenario = small.scenario(seed, ruleset, best=True)
    # A heuristic may change its order from batch to batch, which the classic rules' best may not.
    policies = HEURISTICS if ruleset in ("11e", "10e") else ["listed"]
    best = found(scenario)
    for order in (*permutations(names(scenario)), *policies):
        assert best <= found(scenario, order=order)


def test_the_table_rule_is_the_best_order_for_each_number_of_saves():
    groups = [
        {"name": "shields", "count": 1, "wounds": 3, "save": 7, "invuln": 4},
        {"name": "troops", "count": 2, "wounds": 3, "save": 3},
    ]
    scenario = {
        "weapons": [{"attacks": 7, "skill": 3, "strength": 8, "ap": -3, "damage": 2}],
        "target": {"toughness": 5, "groups": groups},
    }
    rule = api.orders(scenario)["rule"]
    declared = {n: row["order"] for row in rule for n in range(row["fewest"], row["most"] + 1)}
    assert sorted(declared) == list(range(1, 8))
    for saves, order in declared.items():
        scores = {}
        for rival in permutations(range(2)):
            fight = oracle.Fight(scenario, rival)
            line, view = tuple((slot,) for slot in rival), fight.view(fight.start)
            ends = fight.sorted_saves(fight.start, line, saves, -3, 0, 0, view)
            tally = oracle.mix((p, {("end", end.lost): 1}) for (end, _), p in ends.items())
            scores[groups[rival[0]]["name"]] = fight.score(tally)
        assert scores[order[0]] == min(scores.values())


@every_ruleset
@seeds(2, 10)
def test_the_best_weapon_order(ruleset, seed):
    scenario = tiny(seed, ruleset, 2 + seed % 2)
    best = max(value(scenario, weapons=order) for order in permutations(scenario["weapons"]))
    assert found(scenario, weapon_order="best") == best


@every_ruleset
@seeds(2, 12)
def test_the_best_of_several_profiles(ruleset, seed):
    scenario = tiny(seed, ruleset, 3)
    a, b, c = scenario["weapons"]
    choice = {"one_of": [a, [b, {"one_of": [a, c]}]]}
    best = max(value(scenario, weapons=weapons) for weapons in ([a], [b, a], [b, c]))
    assert found(scenario, weapons=[choice]) == best


def with_open_choices(seed, ruleset):
    """A scenario whose first weapon has a reason to fish, and every way to use that weapon."""
    rng, scenario = Random(seed), tiny(seed, ruleset)
    weapon = scenario["weapons"][0]
    weapon["keywords"] = ["Lethal Hits", "Devastating Wounds"]
    weapon["keywords"] += rng.choice([[], ["Anti-Infantry 3+"], ["Sustained Hits 1"]])
    weapon |= {"reroll_hits": "failed", "reroll_wounds": "failed", "use_lethal_hits": True}
    return scenario, [
        weapon | {"reroll_hits": hits, "reroll_wounds": wounds, "use_lethal_hits": lethal}
        for hits, wounds, lethal in product(
            FISHING, FISHING, (True, False)[: 1 + (ruleset == "11e")]
        )
    ]


@every_ruleset
@seeds(2, 10)
def test_the_best_rerolls_and_lethal_hits(ruleset, seed):
    scenario, uses = with_open_choices(seed, ruleset)
    first, second = scenario["weapons"]
    left_open = first | dict.fromkeys(("reroll_hits", "reroll_wounds", "use_lethal_hits"), "best")
    best = max(value(scenario, weapons=[use, second]) for use in uses)
    assert found(scenario, weapons=[left_open, second]) == best


@every_ruleset
@seeds(1, 6)
def test_plan_searches_everything(ruleset, seed):
    scenario, uses = with_open_choices(seed, ruleset)
    plain = {"name": "plain", "attacks": 1, "skill": 3, "strength": 8, "ap": -1, "damage": 2}
    heavy = plain | {"name": "heavy", "skill": 4, "strength": 9, "ap": -3, "damage": 3}
    scenario["attacker"] = {}
    answer = api.plan(scenario | {"weapons": [uses[0], {"one_of": [plain, heavy]}]}, exact=True)
    plays = [order for pair in product(uses, (plain, heavy)) for order in permutations(pair)]
    best, obvious = (
        max(value(scenario, weapons=play) for play in plays),
        value(scenario, weapons=[uses[0], plain]),
    )
    assert triple(answer["best"]) == small.score(scenario, answer["result"]) == best
    assert triple(answer["obvious"]) == obvious
    assert triple(answer["gain"]) == tuple(a - b for a, b in zip(best, obvious, strict=True))


def test_plan_values_declining_lethal_hits():
    keywords = ["Lethal Hits", "Devastating Wounds", "Anti-Vehicle 2+"]
    scenario = {
        "goal": "wounds",
        "weapons": [{"attacks": 6, "skill": 3, "strength": 4, "keywords": keywords}],
        "target": {"toughness": 9, "keywords": ["Vehicle"], "groups": [{"wounds": 12, "save": 2}]},
    }
    # One critical hit on average: 1/6 as an automatic wound, 5/6 if it rolls to wound.
    [choice] = api.plan(scenario, exact=True)["choices"]
    assert (choice["kind"], choice["taken"], choice["gain"]["goal"]) == ("lethal_hits", True, "2/3")


def test_a_search_that_is_too_large_is_refused():
    weapons = [{"attacks": 1, "skill": 3, "strength": 1 + n} for n in range(12)]
    target = {"toughness": 4, "groups": [{"wounds": 9, "save": 3}]}
    with pytest.raises(LimitError, match="Use fewer weapons"):
        api.plan({"weapons": weapons, "target": target})


BUFFS = {
    "Re-roll hit rolls of 1": {"reroll_hits": "ones"},
    "Re-roll misses": {"reroll_hits": "failed"},
    "Re-roll wound rolls of 1": {"reroll_wounds": "ones"},
    "Re-roll failed wound rolls": {"reroll_wounds": "failed"},
    "Re-roll low damage": {"reroll_damage": "low"},
    "+1 to hit": {"hit_modifier": 1},
    "+1 to wound": {"wound_modifier": 1},
    "+1 Strength": {"strength_modifier": 1},
    "+1 AP": {"improve_ap": 1},
    "+1 Damage": {"damage_modifier": 1},
    **{name: {"keywords": [name]} for name in ("Lethal Hits", "Sustained Hits 1", "Ignores Cover")},
    **{
        f"Command Re-roll of a {x} roll": {"single_rerolls": [x]}
        for x in ("hit", "wound", "damage")
    },
}
DEFENCES = {
    "Cover": {"cover": True},
    "-1 to hit": {"hit_modifier": -1},
    "-1 to wound": {"wound_modifier": -1},
    "-1 AP": {"worsen_ap": 1},
    "-1 Damage": {"damage_reduction": 1},
    "Feel No Pain 6+": {"fnp": 6},
}


@every_ruleset
@seeds(1, 6)
def test_what_if_values_every_change_as_enumeration_does(ruleset, seed):
    scenario = tiny(seed, ruleset, 1)
    scenario["weapons"][0]["attacks"] = 1 + bool(seed)
    answer, base = api.what_if(scenario, exact=True), value(scenario)
    assert triple(answer["base"]) == base
    options = {option["name"]: option for option in answer["options"]}
    assert options.keys() <= BUFFS.keys() | DEFENCES.keys()
    for side, effects in (("attacker", BUFFS), ("target", DEFENCES)):
        for name, effect in effects.items():
            changed = deepcopy(scenario)
            changed[side]["effects"].append(effect)
            assert value(changed) == (triple(options[name]["score"]) if name in options else base)
    signs = {"attacker": 1, "defender": -1}
    worth = [signs[each["side"]] * Fraction(each["gain"]["goal"]) for each in answer["options"]]
    assert worth == sorted(worth, reverse=True)


def volley(**weapon):
    """Each attack slays one of two models with chance 2/3 * 1/2 * 1/2."""
    return {
        "weapons": [{"attacks": 1, "skill": 3, "strength": 4} | weapon],
        "target": {"toughness": 4, "groups": [{"count": 2, "wounds": 1, "save": 4}]},
    }


def two_or_more(attacks):
    return (
        1 - Fraction(5, 6) ** attacks - attacks * Fraction(1, 6) * Fraction(5, 6) ** (attacks - 1)
    )


@pytest.mark.parametrize("percent", [1, 50, 85, 99])
@pytest.mark.parametrize(("weapon", "each"), [({}, 1), ({"count": 2, "attacks": 3}, 3)])
def test_needed_is_the_smallest_number_that_reaches_the_chance(percent, weapon, each):
    fewest = next(n for n in range(1, 99) if two_or_more(n * each) >= Fraction(percent, 100))
    answer = api.needed(volley(**weapon), f"{percent}%", exact=True)
    assert (answer["needed"], answer["unit"]) == (fewest, "models" if weapon else "attacks")
    assert Fraction(answer["p_wipe"]) == two_or_more(fewest * each)
    assert Fraction(answer["p_wipe_one_fewer"]) == two_or_more((fewest - 1) * each)
    assert api.needed(volley(**weapon), f"{percent}%")["needed"] == fewest


@pytest.mark.parametrize(
    ("weapon", "chance"),
    [({}, "100%"), ({"damage": 0}, "50%"), ({"keywords": "Hunter-Vehicle"}, "50%")],
)
def test_needed_says_when_no_number_will_do(weapon, chance):
    answer = api.needed(volley(**weapon), chance)
    assert answer["needed"] is None
    assert answer["reason"]


@pytest.mark.parametrize(
    "weapon", [{"keywords": "Hunter-Psyker"}, {"keywords": "Precision", "use_precision": "seer"}]
)
def test_needed_against_a_unit_whose_leader_the_weapon_names(weapon):
    scenario, trooper = volley(**weapon), {"wounds": 1, "save": 4}
    seer = trooper | {"name": "seer", "character": True, "keywords": ["Psyker"]}
    scenario["target"]["groups"] = [trooper, seer]
    fewest = next(n for n in range(1, 99) if two_or_more(n) >= 0.5)
    assert api.needed(scenario, "50%")["needed"] == fewest


def test_needed_can_be_certain():
    assert api.needed(volley(mortal_on=1), "100%")["needed"] == 2


def test_needed_keeps_the_sergeants_weapon():
    scenario = volley(name="rifle", count=4)
    scenario["weapons"].append(scenario["weapons"][0] | {"name": "relic", "count": 1, "attacks": 5})
    answer = api.needed(scenario, "85%")
    assert answer["needed"] + 5 == next(n for n in range(1, 99) if two_or_more(n) >= 0.85)
    assert (answer["scaled"], answer["fixed"]) == (["rifle"], ["relic"])


@every_ruleset
@seeds(4, 30)
def test_several_units_against_a_defender_who_knows_what_is_coming(ruleset, seed):
    whole = tiny(seed, ruleset, 3)
    if seed % 2:
        whole["order"] = names(whole)[::-1]
    units = [whole | {"weapons": [weapon]} for weapon in whole["weapons"]]
    after = api.combine(units, exact=True)["after"]
    assert len(after) == 3
    # Only a declared order makes the losses so far independent of the later attacks.
    for done in (1, 2, 3) if seed % 2 else (3,):
        expected = oracle.attack(*units[:done])
        assert small.score(whole, after[done - 1]) == expected["score"]
        assert Fraction(after[done - 1]["p_wipe"]) == expected["p_wipe"]


def test_precision_finds_the_character_that_earlier_units_left():
    groups = [
        {"name": "pair", "count": 2, "wounds": 2, "save": 2, "character": True},
        {"name": "other", "wounds": 2, "save": 5, "character": True},
    ]
    shared = {"ruleset": "10e", "target": {"toughness": 4, "groups": groups}}
    units = [volley(attacks=2) | shared, volley(keywords=["Precision"]) | shared]
    last = api.combine(units, exact=True)["after"][-1]
    assert small.score(units[0], last) == oracle.attack(*units)["score"]


def test_blast_counts_the_models_that_the_earlier_units_left():
    first, second = volley(mortal_on=4), volley(keywords="Blast")
    first["target"]["groups"][0]["count"] = second["target"]["groups"][0]["count"] = 5
    after = api.combine([first, second], exact=True)["after"]
    assert Fraction(after[1]["models_slain"]["mean"]) == Fraction(1, 2) + Fraction(3, 2) / 6


def test_several_units_need_one_target():
    other = volley()
    other["target"]["groups"][0]["count"] = 3
    with pytest.raises(InputError, match="attack 2 has another target"):
        api.combine([volley(), other])


@every_ruleset
@seeds(2, 12)
def test_only_the_survivors_strike_back(ruleset, seed):
    rng = Random(seed)
    attacker = small.target(rng) | {"effects": []}
    groups = [
        {"name": "troops", "count": 2, "wounds": 1, "save": 5},
        {"name": "boss", "wounds": 2, "save": 4, "character": True},
    ]
    blade = {"attacks": 1, "skill": 3, "strength": 4, "melee": True}
    axe = blade | {"strength": 8, "ap": -2, "damage": 2}
    scenario = {
        "ruleset": ruleset,
        "order": ["troops", "boss"],
        "weapons": [blade | {"attacks": 3, "damage": 2}],
        "target": {"toughness": 4, "groups": groups},
    }
    back = [blade | {"count": 2, "bearer": "troops"}, axe | {"bearer": "boss"}]
    answer = api.exchange(scenario | {"attacker": attacker, "strike_back": back}, exact=True)

    expected = Counter()
    for slain, p in enumerate(oracle.attack(scenario)["models_slain"]):
        weapons = [blade | {"count": max(2 - slain, 0)}, axe | {"count": int(slain < 3)}]
        reply = oracle.attack({"ruleset": ruleset, "weapons": weapons, "target": attacker})
        for n, q in enumerate(reply["wounds_lost"]):
            expected[n] += p * q
    lost = answer["reply"]["wounds_lost"]["pmf"]
    assert Counter(dict(enumerate(map(Fraction, lost)))) == expected
    assert Fraction(answer["reply"]["wounds_lost"]["mean"]) == mean(lost)
