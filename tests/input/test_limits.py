"""The figures in docs/limits.md: the largest question is answered, and the next is refused."""

import tracemalloc

import pytest

from oddsmith import api
from oddsmith.errors import InputError, LimitError
from tests.dice.commands import printed, refused

pytestmark = pytest.mark.slow

PROFILE = "--skill 3 --strength 4 --toughness 4 --save 3"
SWING = "underworlds '3 swords' '1 shield'"


@pytest.mark.parametrize(
    ("line", "most"),
    [
        (f"attack {PROFILE} --attacks 1 --models 100 --count {{}}", 5000),
        (f"attack {PROFILE} --attacks 10 --models {{}}", 6000),
        (f"attack {PROFILE} --attacks 10 --models 1 --wounds {{}}", 1000),
        (f"attack {PROFILE} --attacks {{}}", 1999),
        (f"attack {PROFILE} --attacks {{}}D6 --models 5", 100),
        ("risk {} 5 --all-attack", 20_000),
        ("risk 5 {}", 20_000),
        ("risk 5 {} --exact", 500),
        ("risk {} 500 --all-attack --best-defence", 500),
        ("risk {} 100 --all-attack --best-defence --exact", 100),
        ("risk --table {} 100 --all-attack --exact", 100),
        ("risk {} 150 150 --all-attack --balanced-blitz", 300),
        ("risk {} 60 --all-attack --flow", 60),
        ("underworlds '{} swords' '15 shield'", 15),
        (f"{SWING} --wounds {{}}", 30),
        (f"{SWING} --wounds 30 --times {{}}", 20),
        ("roll {}d6", 1000),
        ("roll d{}", 1000),
        ("roll d6!{}", 20),
        ("pool '{}: hit, -'", 200),
    ],
)
def test_a_limit_is_where_it_is_stated(line, most):
    assert printed(line.format(most))
    assert refused(line.format(most + 1))


def test_needed_says_how_far_it_searched():
    message = refused(f"needed {PROFILE} --attacks 1 --models 3000 --chance 99%")
    assert "5,000 are too few for a 99% chance" in message


def fight(ruleset="11e", best=False, dice=10, models=16, groups=2, batches=1):
    weapons = [
        {"attacks": dice, "skill": 3, "strength": 4 + n // 4, "ap": -(n % 4)}
        | {"damage": ("D3", 1, 2)[n % 3]}
        for n in range(batches)
    ]
    unit = [
        {"name": f"g{n}", "count": models // groups + (n < models % groups), "wounds": 2 + n // 8}
        | {"save": 2 + n % 4, "invuln": (7, 5)[n // 4 % 2]}
        for n in range(groups)
    ]
    order = "best" if best else [group["name"] for group in unit]
    target = {"toughness": 4, "groups": unit}
    return {"ruleset": ruleset, "order": order, "weapons": weapons, "target": target}


@pytest.mark.parametrize(("size", "most"), [("groups", 24), ("batches", 40)])
def test_the_most_groups_and_batches(size, most):
    assert api.attack(fight(**{"models": 30, size: most}))["models_slain"]["mean"] > 0
    with pytest.raises(InputError, match=f"limit is {most}"):
        api.attack(fight(**{"models": 30, size: most + 1}))


LARGE = {"dice": 1000, "models": 100, "groups": 8, "batches": 20}
COLUMNS = [("11e", False), ("11e", True), ("10e", False), ("10e", True)]
TOGETHER = {
    "dice": "yes yes yes yes",
    "models": "yes yes yes yes",
    "batches": "yes yes yes yes",
    "groups": "yes no yes no",
    "dice models": "yes yes yes no",
    "dice models groups": "yes no yes no",
    "models groups batches": "yes no yes no",
    "dice batches": "yes no yes yes",
    "dice groups batches": "yes no yes no",
    "dice models batches": "no no yes no",
    "dice models groups batches": "no no yes no",
}


@pytest.mark.parametrize("sizes", TOGETHER)
def test_large_figures_together(sizes):
    for (ruleset, best), works in zip(COLUMNS, TOGETHER[sizes].split(), strict=True):
        scenario = fight(ruleset, best, **{size: LARGE[size] for size in sizes.split()})
        if works == "yes":
            assert sum(api.attack(scenario)["models_slain"]["pmf"]) == pytest.approx(1)
        else:
            with pytest.raises(LimitError):
                api.attack(scenario)


def test_many_batches_share_one_budget_for_their_tables():
    tracemalloc.start()
    try:
        answer = api.attack(fight(best=True, models=100, batches=20))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    declared = api.attack(fight(models=100, batches=20))
    assert 0 < answer["models_slain"]["mean"] <= declared["models_slain"]["mean"] + 1e-9
    assert peak < 1e9
