"""Answers as dataframes, with real pandas."""

import subprocess
import sys

import pytest

from oddsmith import api
from oddsmith.errors import InputError
from oddsmith.frames import dataframe, sweep_dataframe
from tests.matrix.armies import CATALOGUE, DUNES, FENS
from tests.sweeps.armoury import stocked

WALL = {"name": "Wall", "toughness": 4, "groups": [{"count": 50, "wounds": 1, "save": 7}]}
FIGHT = {"weapons": [{"attacks": 6, "skill": 4, "strength": 4}], "target": WALL}


def test_a_matrix_has_a_row_for_each_attack():
    answer = api.matrix({"army": FENS, "enemy": DUNES, "phase": "shooting"}, CATALOGUE)
    frame = dataframe(answer)
    assert len(frame) == 2 * 4 * 3
    table = frame[frame.army == "Wet Feet"].pivot(index="attacker", columns="target")
    # Three shots that hit on 3+, wound on 2+, and are saved on a 6.
    assert table["models_slain"].loc["Sluice Gun #1", "Dune Mob #2"] == pytest.approx(25 / 18)
    assert "Soggy" in table["not_applied"].loc["Sluice Gun #1", "Dune Mob #2"]


def test_a_ranking_has_a_row_for_each_entry_and_target_with_fractions_as_floats():
    request = {"for": "Pike Squad", "panel": [WALL, WALL | {"name": "Dyke", "toughness": 8}]}
    answer = api.best(request | {"phase": "shooting"}, CATALOGUE, exact=True)
    frame = dataframe(answer, "options")
    plain = frame[frame.option == "Default wargear"].set_index("target").models_slain
    assert plain.to_dict() == pytest.approx({"Wall": 10 * 2 / 3 / 2, "Dyke": 10 * 2 / 3 / 6})
    assert len(frame) == 2 * len(answer["options"])
    assert (frame.rating.dtype, frame.p_wipe.dtype) == (float, float)
    assert frame.attrs["notes"] == answer["notes"]


def test_what_if_has_each_score_and_gain():
    row = dataframe(api.what_if(FIGHT, exact=True)).set_index("name").loc["+1 to hit"]
    assert (row.side, row.models_slain, row.gain_models_slain) == ("attacker", 2, 0.5)


@pytest.mark.slow
def test_a_sweep_gives_its_own_rows_alone(tmp_path):
    store = stocked(tmp_path / "store.duckdb", 2)
    api.sweep({"targets": "Cohort A"}, store)
    frame = sweep_dataframe({"targets": "Cohort B"}, store)
    query = "SELECT * FROM sweep WHERE target = 'Cohort B'"
    stored = dataframe(api.sql({"query": query}, store))
    assert set(frame.target) == {"Cohort B"}
    assert sorted(frame.mean_slain) == sorted(stored.mean_slain)
    with pytest.raises(InputError, match="sweep_dataframe"):
        dataframe(api.sweep({"targets": "Cohort B"}, store))


def test_an_answer_without_that_table_is_refused():
    with pytest.raises(InputError, match="give the answer of matrix"):
        dataframe(api.attack(FIGHT))
    with pytest.raises(InputError, match="has: options"):
        dataframe(api.what_if(FIGHT), "units")


@pytest.mark.slow
def test_without_pandas_only_a_dataframe_is_refused():
    script = (
        "import sys; sys.modules['pandas'] = None\n"
        "from oddsmith import api, frames\n"
        f"answer = api.what_if({FIGHT}); print('answered'); frames.dataframe(answer)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "answered\n"
    assert run.stderr.endswith("which is not installed. Run: pip install pandas\n")
