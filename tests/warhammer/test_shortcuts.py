"""The engine's quick responses against its general one, and what it keeps between attacks."""

from random import Random

import pytest

from oddsmith import api
from oddsmith.warhammer import Effect, Scenario, Unit, Weapon, attack, load_ruleset
from oddsmith.warhammer.engine import budget, lines
from oddsmith.warhammer.engine.blows import Blows
from tests.warhammer import small

TROOPS = {"toughness": 4, "groups": [{"count": 5, "wounds": 2, "save": 4}]}


def fight(seed, led):
    """Too large to enumerate. The dice sometimes stop just short of the leaders."""
    rng = Random(seed)
    extras = [{}, {}, {"keywords": ["Devastating Wounds"]}, {"critical_hit_mortals": 1}]
    weapons = [
        {"attacks": rng.randint(2, 6), "skill": 3, "strength": 4 + place, "ap": rng.randint(0, 2)}
        | {"damage": rng.choice([1, 2, 2, "D3"])}
        | rng.choice(extras)
        for place in range(2)
    ]
    groups = [{"count": rng.randint(2, 4), "wounds": rng.randint(1, 3), "save": 4}]
    groups[0] |= rng.choice([{}, {}, {"fnp": 5}, {"wounds_lost": 1}])
    if led:
        groups.append({"count": rng.randint(1, 2), "wounds": 2, "save": 6, "invuln": 4})
        groups += [{"wounds": w, "save": s, "character": True} for w, s in ((1, 5), (3, 2))]
    return {"weapons": weapons, "target": {"toughness": 4, "groups": groups}}


@pytest.mark.parametrize("led", [False, True])
@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 60))]
)
def test_the_quick_responses_equal_the_walk(monkeypatch, seed, led):
    monkeypatch.setattr(lines, "_BLOCK", 200)
    quick = api.attack(fight(seed, led), full=True)
    monkeypatch.setattr(Blows, "plain", False)
    assert not small.differences(api.attack(fight(seed, led), full=True), quick, 1e-12)


def test_a_question_costs_the_same_whatever_was_asked_before():
    weapon = {"attacks": 13, "skill": 5, "strength": 3, "keywords": ["Devastating Wounds"]}
    costs = []
    for _ in range(2):
        with budget.question():
            api.attack({"weapons": [weapon | {"critical_hit_mortals": 2}], "target": TROOPS})
            costs.append(budget.spent())
    assert costs[0] == costs[1] > 0


def hits(weapon, **more):
    return attack(Scenario(weapons=[weapon], target=Unit.read(TROOPS), **more)).hits.mean


def test_rulesets_of_one_name_share_no_rolls():
    weapon = Weapon(attacks=6, skill=5, strength=4, hit_modifier=2)
    capped, free = (load_ruleset().extend(hit={"modifier_cap": cap}) for cap in (1, None))
    assert capped.name == free.name
    assert [hits(weapon, ruleset=each) for each in (capped, free)] == pytest.approx([3, 4])


def test_a_predicate_is_asked_in_every_attack_even_if_it_has_no_hash():
    class Switch(list):
        def __call__(self, matchup):
            return bool(self)

    switch = Switch([1])
    weapon = Weapon(attacks=6, skill=4, strength=4, effects=[Effect(when=switch, hit_modifier=1)])
    assert hits(weapon) == pytest.approx(4)
    switch.clear()
    assert hits(weapon) == pytest.approx(3)


def test_changing_an_answer_changes_no_later_one():
    scenario = {"weapons": [{"attacks": 1, "skill": 4, "strength": 4}], "target": TROOPS}
    api.attack(scenario)["hits"]["pmf"].clear()
    assert api.attack(scenario)["hits"]["pmf"] == [0.5, 0.5]
