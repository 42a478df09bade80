"""The engine against enumeration, simulation and itself by another route."""

from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith import api
from oddsmith.dice import Distribution
from oddsmith.risk import VARIANTS, Battle, Rules, fewest_attackers, resolve, simulate, win_table
from tests.risk import oracle

LIGHT = [name for name in VARIANTS if name not in ("wall", "space_station")]


@st.composite
def battles(draw, territories=3):
    attackers = draw(st.integers(1, 8))
    territory = st.fixed_dictionaries(
        {
            "armies": st.integers(1, 4),
            "variants": st.sampled_from([[], [], ["bunker"], ["zombies"]]),
        }
    )
    rules = Rules(
        attack_commanders=draw(st.integers(0, 1)), defence_commanders=draw(st.integers(0, 1))
    )
    return Battle(
        attackers=attackers,
        defenders=draw(st.lists(territory, min_size=1, max_size=territories)),
        rules=rules.with_variants(*draw(st.lists(st.sampled_from(LIGHT), max_size=3, unique=True))),
        stop_at=draw(st.integers(0, min(3, attackers - 1))),
        stopping=draw(st.sampled_from(["set-aside", "full-dice"])),
        best_defence=draw(st.booleans()),
    )


def marginal(endings, side):
    chances = Counter()
    for state, chance in endings.items():
        chances[state[side]] += chance
    return Distribution(chances)


def agrees_with_enumeration(battle):
    endings, odds, doubles = oracle.endings(battle), resolve(battle, exact=True), resolve(battle)
    won = {state: chance for state, chance in endings.items() if not state[1] and chance}
    lost = {state: chance for state, chance in endings.items() if state[1]}
    assert odds.p_win == sum(won.values())
    assert (odds.attackers_left, odds.defenders_left) == (
        marginal(endings, 0),
        marginal(endings, 1),
    )
    assert odds.after_win == ((marginal(won, 0), marginal(won, 1)) if won else None)
    assert odds.after_loss == (marginal(lost, 0), marginal(lost, 1))
    assert doubles.attackers_left.pmf == pytest.approx(odds.attackers_left.pmf, abs=1e-12)
    assert doubles.defenders_left.pmf == pytest.approx(odds.defenders_left.pmf, abs=1e-12)
    assert doubles.p_reach == pytest.approx(odds.p_reach, abs=1e-12)


@settings(max_examples=25)
@given(battles())
def test_enumeration(battle):
    agrees_with_enumeration(battle)


@pytest.mark.slow
@settings(max_examples=300)
@given(battles())
def test_enumeration_at_length(battle):
    agrees_with_enumeration(battle)


def test_four_defence_dice():
    agrees_with_enumeration(Battle(attackers=5, defenders="5:capital,wall", best_defence=True))


@settings(max_examples=30)
@given(battles())
def test_simulation(battle):
    odds, run = resolve(battle), simulate(battle, 20_000, seed=1)
    for exact, sd, estimate in (
        (odds.p_win, (odds.p_win * (1 - odds.p_win)) ** 0.5, run.p_win),
        (odds.attackers_left.mean, odds.attackers_left.sd, run.attackers_left),
        (odds.defenders_left.mean, odds.defenders_left.sd, run.defenders_left),
    ):
        error = sd / run.trials**0.5
        assert abs(estimate.value - exact) <= 4.5 * error + 2 / run.trials
        assert estimate.se == pytest.approx(error, rel=0.2, abs=2 / run.trials)


def test_a_seed_fixes_a_simulation():
    battle = Battle(attackers=5, defenders=5)
    assert simulate(battle, 999, seed=3) == simulate(battle, 999, seed=3)
    assert simulate(battle, 999, seed=3).attackers_left != simulate(battle, 999).attackers_left


@settings(max_examples=30)
@given(battles(territories=1))
def test_backward_agrees_with_forward(battle):
    assert win_table(battle, exact=True)[-1, -1] == resolve(battle, exact=True).p_win


@settings(max_examples=15)
@given(battles(territories=2), st.sampled_from([0.1, 0.5, 0.8]))
def test_no_smaller_force_is_enough(battle, chance):
    battle = battle.replace(best_defence=False)
    fewest = fewest_attackers(battle, chance)
    wins = [
        resolve(battle.replace(attackers=n)).p_win for n in range(battle.stop_at + 1, fewest + 1)
    ]
    assert max(wins[:-1], default=0) < chance <= wins[-1]


def test_each_territory_is_taken_as_often_as_the_chain_that_ends_there():
    odds = resolve(Battle(attackers=6, defenders=[3, 2, 1]), exact=True)
    first = oracle.endings(Battle(attackers=6, defenders=3))
    second = oracle.endings(Battle(attackers=6, defenders=[3, 2]))
    for place, endings in enumerate((first, second)):
        assert odds.p_take[place] == sum(p for (_, d), p in endings.items() if not d)
        assert odds.p_reach[place + 1] == sum(p for (a, d), p in endings.items() if a > 1 and not d)


def test_a_blitz_chain_reshapes_each_battle_on_its_own():
    def blitz(attackers, defenders):
        return resolve(Battle(attackers=attackers, defenders=defenders, balanced_blitz=True))

    survivors = blitz(9, 6).attackers_left.items()
    expected = sum(chance * blitz(left - 1, 3).p_win for left, chance in survivors if left > 1)
    assert blitz(9, [6, 3]).p_win == pytest.approx(expected, abs=1e-12)
    assert (blitz(30, 2).p_win, blitz(30, 2).after_loss, blitz(2, 30).p_win) == (1, None, 0)


@pytest.mark.parametrize(("attackers", "defenders"), [(450, 3), (3, 450)])
def test_the_best_defence_survives_underflow(attackers, defenders):
    rules = Rules(attack_every=3, ties="attacker") if defenders == 3 else Rules(defence_every=3)
    battle = Battle(attackers=attackers, defenders=defenders, rules=rules, best_defence=True)
    exact, doubles = resolve(battle, exact=True), resolve(battle)
    assert min(exact.p_win, 1 - exact.p_win) < Fraction(1, 10**330)
    assert doubles.advice == exact.advice
    assert doubles.attackers_left.mean == pytest.approx(exact.attackers_left.mean, abs=1e-9)
    assert doubles.defenders_left.mean == pytest.approx(exact.defenders_left.mean, abs=1e-9)


@pytest.mark.parametrize(
    ("attackers", "defenders"), [(10_000, 10_000), (8_500, 10_000), (5, 10_000)]
)
def test_huge_battles_stay_probabilities(attackers, defenders):
    answer = api.risk({"armies": attackers + 1, "defenders": [defenders]})
    assert 0 <= answer["p_win"] <= 1
    for side in ("attackers_left", "defenders_left"):
        assert all(0 <= chance <= 1 for chance in answer[side]["pmf"])
        assert sum(answer[side]["pmf"]) == pytest.approx(1, abs=1e-9)
    if attackers == defenders:  # by Wald's identity, from the losses of 3 dice v 2
        lost = defenders * (2611 + 2 * 2275) / (2611 + 2 * 2890)
        assert answer["attackers_left"]["mean"] == pytest.approx(attackers - lost, abs=2)


@pytest.mark.parametrize(
    "more", [{}, {"best_defence": True}, {"stop_at": 2, "stopping": "full-dice"}]
)
def test_flow_is_conserved(more):
    answer = api.risk_flow({"armies": 7, "defenders": [4], **more}, exact=True)
    leaving = Counter()
    for link in answer["links"]:
        leaving[link["source"]] += Fraction(link["p"])
    for place, state in enumerate(answer["states"]):
        assert leaving[place] == (0 if state["ending"] else Fraction(state["p"]))
    ends = {
        (s["attackers"], s["defenders"]): Fraction(s["p"]) for s in answer["states"] if s["ending"]
    }
    assert ends == oracle.endings(Battle(attackers=6, defenders=4, **more))
