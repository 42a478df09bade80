"""The literal resolver, the simulator and the exact engine, each against the next."""

import json
from pathlib import Path

import pytest

from oddsmith.warhammer import Effect, Ruleset, attack, simulate
from oddsmith.warhammer.rules.ruleset_files import SHIPPED
from tests.witness import scenarios
from tests.witness.checks import assert_engine_agrees, assert_same_dice_agree, strays

VARIATIONS = dict(scenarios.variations())
# For each variation, a scenario in which its field makes a difference that a simulation can see.
SEEDS = json.loads((Path(__file__).parent / "seeds.json").read_text(encoding="utf-8"))
LABELS = {"ruleset name 0", "effect name 0", "effect not_modelled 0"}


def assert_all_agree(scenario, seed):
    assert_same_dice_agree(scenario, seed, trials=8)
    assert_engine_agrees(scenario, seed)


def test_every_ruleset_and_every_field_is_covered():
    assert set(scenarios.SHIPPED) == set(SHIPPED)
    assert set(scenarios.RULES) == set(Ruleset.model_fields)
    assert set(scenarios.EFFECTS) == set(Effect.model_fields)
    assert set(SEEDS) == set(VARIATIONS) - LABELS


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("ruleset", SHIPPED)
def test_shipped_rulesets(ruleset, seed):
    assert_all_agree(scenarios.scenario(seed, ruleset), seed)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.slow if n % 4 else ()) for n, name in enumerate(SEEDS)],
)
def test_a_field_is_agreed_on_where_it_matters(name):
    seed = SEEDS[name]
    changed, unchanged = scenarios.with_and_without(seed, *VARIATIONS[name])
    assert_all_agree(changed, seed)
    # The check can fail: it tells these dice from the odds without the field.
    without, rolled = attack(unchanged, full=True), simulate(changed, 10_000, seed=seed)
    alike = len(without.batches) == len(rolled.batches)
    if alike and bool(without.hazardous) == bool(rolled.hazardous):
        assert strays(without, rolled)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "form",
    [
        {"mortal_tiers": [[4, "D3"], [6, "D3+3"]]},
        {"mortal_most": 2, "damage": "D3"},
        {"mortal_per_model": True, "mortal_tiers": [[6, 2]], "mortal_most": 4},
    ],
)
def test_mortal_wounds_outside_an_attack(form, seed):
    base = scenarios.scenario(seed, scenarios.SHIPPED[seed])
    burst = {"attacks": "D2", "count": 2, "mortal_on": 3} | form
    assert_all_agree(base.replace(weapons=[burst, *base.weapons]), seed)


@pytest.mark.slow
@pytest.mark.parametrize("name", VARIATIONS)
@pytest.mark.parametrize("ruleset", SHIPPED)
def test_every_field_under_every_ruleset(ruleset, name):
    seed = 1000 + 4 * list(VARIATIONS).index(name) + SHIPPED.index(ruleset)
    _, changes, effect = VARIATIONS[name]
    assert_all_agree(scenarios.scenario(seed, ruleset, changes, effect), seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(144, 300))
def test_several_changes_at_once(seed):
    assert_all_agree(scenarios.mixed(seed), seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(300, 400))
def test_many_trials_on_the_same_dice(seed):
    assert_same_dice_agree(scenarios.scenario(seed, SHIPPED[seed % 4]), seed, trials=60)
