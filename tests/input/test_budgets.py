"""Questions that would take too long, or too much memory, are refused with what to narrow."""

from functools import partial

import pytest

from oddsmith import api
from oddsmith.datasheets import query
from oddsmith.datasheets.store import Store
from oddsmith.errors import LimitError
from oddsmith.fielding import means
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.search import best_attack
from tests.input.test_limits import fight
from tests.matrix.armies import CATALOGUE, FENS

SMALL = fight(best=True, batches=2, models=6)
SMALL |= {"attacker": SMALL["target"], "strike_back": SMALL["weapons"]}


@pytest.mark.parametrize(
    "ask",
    [
        *(api.what_if, api.needed, api.orders, api.plan, api.exchange),
        lambda scenario: api.combine([scenario] * 2),
        partial(api.versus, ruleset="10e"),
    ],
)
def test_a_questions_attacks_share_one_budget(ask, monkeypatch):
    with budget.question():
        api.attack(SMALL)
        one_attack = budget.spent()
    assert ask(SMALL)
    monkeypatch.setattr(budget, "MAX_QUESTION", one_attack)
    with pytest.raises(LimitError, match="repeats the attack"):
        ask(SMALL)
    assert api.attack(SMALL | {"weapons": SMALL["weapons"] * 3})


@pytest.mark.parametrize(
    ("ask", "request_"),
    [
        (api.matrix, {"army": FENS}),
        (api.best, {"faction": "Fen Wardens"}),
        (api.best, {"for": "Pike Squad"}),
    ],
)
def test_a_table_is_refused_whole_and_for_hard_attacks_only(ask, request_, monkeypatch):
    def attack(engine):
        attacks.append(engine)
        budget.spend(10**12 * (len(attacks) == hard))
        return best_attack(engine)

    def asked(distance):  # a new distance, so that no cell is remembered
        attacks.clear()
        return ask(request_ | {"situation": {"distance": distance}}, CATALOGUE)

    monkeypatch.setattr(means, "best_attack", attack)
    monkeypatch.setattr(budget, "MAX_QUESTION", budget.CELL)
    attacks, hard = [], None
    asked(1.25)
    for distance, hard in ((1.5, len(attacks)), (1.75, 1)):  # noqa: B007
        with pytest.raises(LimitError, match="repeats the attack"):
            asked(distance)
    hard = None
    assert "too long" not in str(asked(1.75))


@pytest.mark.slow
def test_what_if_is_refused_where_one_attack_is_slow():
    with pytest.raises(LimitError, match="repeats the attack"):
        api.what_if(fight(dice=1000, groups=8, batches=20))


def test_a_query_of_endless_wide_rows_is_refused_early(tmp_path, monkeypatch):
    monkeypatch.setattr(query, "MAX_BYTES", 1_000_000)
    store, wide = Store(tmp_path / "odds.duckdb", fill=False), "SELECT repeat('x', 1000) FROM range"
    assert len(api.sql({"query": f"{wide}(900)"}, store)["rows"]) == 900
    with pytest.raises(LimitError, match=r"more than 1 MB\. Add a LIMIT"):
        api.sql({"query": f"{wide}(1000000000000)"}, store)


@pytest.mark.slow
def test_a_query_that_fills_duckdbs_memory_is_told_to_add_a_limit(tmp_path):
    store = Store(tmp_path / "odds.duckdb", fill=False)
    with pytest.raises(LimitError, match=r"memory\. Add a LIMIT"):
        api.sql({"query": "SELECT list(range) FROM range(1000000000000)"}, store)
