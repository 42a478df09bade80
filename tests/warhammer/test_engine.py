"""The engine against enumeration and against icepool, and its doubles against its fractions."""

from fractions import Fraction
from itertools import combinations
from random import Random

import icepool
import pytest

from oddsmith import api
from tests.warhammer import oracle, small

every_ruleset = pytest.mark.parametrize("ruleset", small.RULESETS)


def seeds(quick, slow):
    more = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, slow)]
    return pytest.mark.parametrize("seed", [*range(quick), *more])


def check(scenario):
    exact = api.attack(scenario, exact=True, full=True)
    assert not small.differences(exact, oracle.attack(scenario, stages=True)), scenario
    assert not small.differences(exact, api.attack(scenario, full=True), 1e-12), scenario


@every_ruleset
@seeds(12, 70)
def test_the_engine_equals_enumeration(ruleset, seed):
    check(small.scenario(seed, ruleset))


@every_ruleset
@seeds(4, 30)
def test_the_rarer_rules_equal_enumeration(ruleset, seed):
    check(small.unusual(seed, ruleset))


@every_ruleset
@seeds(6, 40)
def test_what_abilities_need_equals_enumeration(ruleset, seed):
    check(small.with_abilities(seed, ruleset))


@seeds(2, 12)
def test_reducers_can_be_made_to_work_on_devastating_wounds(seed):
    scenario = small.scenario(seed, {"extends": "11e", "devastating_reduced": True})
    scenario["weapons"][0]["keywords"].append("Devastating Wounds")
    scenario["target"]["groups"][0]["damage_reduction"] = 1
    check(scenario)


@pytest.mark.parametrize("ruleset", ["11e", "10e"])
def test_precision_tells_two_like_characters_apart(ruleset):
    rifle = {"attacks": 1, "skill": 4, "strength": 3}
    pair = {"name": "pair", "count": 2, "wounds": 2, "save": 3, "character": True}
    weapons = [rifle | {"critical_hit_mortals": 1}, rifle | {"keywords": ["Precision"]}]
    check({"ruleset": ruleset, "weapons": weapons, "target": {"toughness": 4, "groups": [pair]}})


def with_pair(pair, ruleset):
    """Two keywords in a situation that lets each of them work."""
    rng = Random(str(pair))
    weapon = {"attacks": 1, "skill": 4, "strength": 4, "ap": -1, "damage": rng.choice([2, "D2"])}
    groups = [
        {"name": "guards", "count": 4, "wounds": 1, "save": 4, "fnp_mortal": 5},
        {"name": "seer", "wounds": 3, "save": 3, "character": True, "fnp_psychic": 4},
    ]
    groups[1]["keywords"] = ["Psyker"] * (rng.random() < 0.7)
    situation = dict.fromkeys(("half_range", "stationary", "charged", "indirect", "spotted"), True)
    return {
        "ruleset": ruleset,
        "weapons": [weapon | {"keywords": list(pair)}],
        "target": {"toughness": 5, "keywords": ["Infantry"], "groups": groups},
        "situation": situation | {"distance": 18, "cover": rng.random() < 0.5},
    }


PAIRS = list(combinations(small.KEYWORDS, 2))


@every_ruleset
@pytest.mark.parametrize(
    "share", [0, *(pytest.param(share, marks=pytest.mark.slow) for share in range(1, 8))]
)
def test_keywords_in_pairs(ruleset, share):
    # Each ruleset starts at another pair, so the quick tests cover half of them.
    for pair in PAIRS[(share + small.RULESETS.index(ruleset)) % 8 :: 8]:
        check(with_pair(pair, ruleset))


@every_ruleset
@seeds(2, 6)
def test_doubles_equal_fractions_beyond_enumeration(ruleset, seed):
    scenario = small.scenario(1000 + seed, ruleset, coupled=False)
    for weapon in scenario["weapons"]:
        weapon["count"] = 2
    for group in scenario["target"]["groups"]:
        group["count"] += not group.get("character")
    exact, doubles = (api.attack(scenario, exact=exact) for exact in (True, False))
    for field in ("models_slain", "wounds_lost"):
        expected = [float(Fraction(p)) for p in exact[field]["pmf"]]
        found = doubles[field]["pmf"]
        assert found + [0] * (len(expected) - len(found)) == pytest.approx(expected, abs=1e-12)


def test_the_comparison_notices_a_change_of_one_rule():
    scenario = with_pair(("Lance", "Lethal Hits"), "11e")
    other = oracle.attack(with_pair(("Heavy", "Lethal Hits"), "11e"), stages=True)
    assert "hits" in small.differences(api.attack(scenario, exact=True, full=True), other)


def chances(die):
    return [die.probability(n) for n in range(die.max_outcome() + 1)]


def pmf(answer, field):
    return [Fraction(p) for p in answer[field]["pmf"]]


def hurt(lost, damage, wounds, models):
    return min(lost + damage, (lost // wounds + 1) * wounds, wounds * models)


@every_ruleset
def test_a_whole_chain_against_icepool(ruleset):
    d6 = icepool.d6
    wound = d6.reroll([1, 2, 3, 4], depth=1) >= 5
    wounds = d6.reroll([1], depth=1).map(
        lambda hit: 1 + icepool.d3 @ wound if hit == 6 else wound if hit >= 3 else 0
    )
    wounds = (3 @ (icepool.d3 + 1)) @ wounds
    felt = (icepool.d3 + 1) @ (d6 < 5)
    blow = (d6 < 5).if_else(felt, 0)
    lost = wounds.map(
        lambda n: icepool.map(lambda a, b: hurt(a, b, 3, 4), 0, blow, repeat=n) if n else 0
    )

    weapon = {"count": 3, "attacks": "D3+1", "skill": 3, "strength": 4, "ap": -2, "damage": "D3+1"}
    weapon |= {"keywords": "Sustained Hits D3, Lethal Hits, Twin-linked", "reroll_hits": "ones"}
    target = {"toughness": 5, "groups": [{"count": 4, "wounds": 3, "save": 3, "fnp": 5}]}
    answer = api.attack({"ruleset": ruleset, "weapons": [weapon], "target": target}, exact=True)
    assert pmf(answer, "wounds") == chances(wounds)
    assert pmf(answer, "wounds_lost") == chances(lost)
    assert pmf(answer, "models_slain") == chances(lost // 3)


@pytest.mark.parametrize("ruleset", ["11e", "classic"])
@pytest.mark.parametrize("order", [("shields", "troops"), ("troops", "shields")])
def test_sorted_saves_against_icepool(ruleset, order):
    needs, size = {"shields": 4, "troops": 6}, {"shields": 2, "troops": 3}

    def slain(dice):
        models, failures = [needs[name] for name in order for _ in range(size[name])], 0
        for face in dice:
            failures += failures < 2 * len(models) and face < models[failures // 2]
        return failures // 2

    wounds = 11 @ ((icepool.d6 >= 3) & (icepool.d6 >= 3))
    expected = wounds.map(lambda n: icepool.d6.pool(n).expand().map(slain, star=False))

    groups = [
        {"name": "shields", "count": 2, "wounds": 3, "save": 7, "invuln": 4},
        {"name": "troops", "count": 3, "wounds": 3, "save": 3},
    ]
    scenario = {
        "ruleset": ruleset,
        "order": order,
        "weapons": [{"attacks": 11, "skill": 3, "strength": 8, "ap": -3, "damage": 2}],
        "target": {"toughness": 5, "groups": groups},
    }
    assert pmf(api.attack(scenario, exact=True), "models_slain") == chances(expected)


SURE = {"attacks": 1, "strength": 8, "keywords": ["Torrent"]}


@pytest.mark.parametrize("ruleset", ["11e", "10e"])
def test_the_total_of_attacks_follows_the_survivors(ruleset):
    """The first weapon slays the only beast 5 times in 6, which costs the second 2 attacks."""
    bonus = {"when": "target: Beast", "attacks_modifier": 2}
    second = SURE | {"attacks": "D3", "ap": -1, "effects": [bonus]}  # its AP keeps it from merging
    beast = {"name": "beast", "wounds": 1, "save": 7, "keywords": ["Beast"]}
    groups = [beast, {"name": "keeper", "wounds": 9, "save": 7, "character": True}]
    scenario = {
        "ruleset": {"extends": ruleset, "recheck_target": True},
        "weapons": [SURE, second],
        "target": {"toughness": 4, "groups": groups},
    }
    pmf = api.attack(scenario, exact=True, full=True)["attacks"]["pmf"]
    assert [Fraction(chance) * 18 for chance in pmf] == [0, 0, 5, 5, 6, 1, 1]


def test_too_many_choices_are_made_one_at_a_time_and_the_answer_says_so():
    """Of each of nine pairs, the weapon with two attacks is the better, wherever it is listed."""
    pairs = [[SURE | {"name": f"{n}/{a}", "attacks": a} for a in (1, 2)] for n in range(9)]
    weapons = [{"one_of": pair[:: (-1) ** n]} for n, pair in enumerate(pairs)]
    target = {"toughness": 4, "groups": [{"count": 20, "wounds": 1, "save": 7}]}
    answer = api.attack({"weapons": weapons, "target": target}, exact=True)
    assert Fraction(answer["models_slain"]["mean"]) == 18 * Fraction(5, 6)
    assert "512 choices of weapons" in answer["notes"][0]
