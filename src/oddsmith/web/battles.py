"""What only the Risk page asks. It is apart so that the exported page fetches no 40k code."""

from collections.abc import Mapping
from typing import Any, cast

from oddsmith import api
from oddsmith.errors import InputError, shown

_TRIALS = (10, 30, 100, 300, 1000, 3000, 10_000, 30_000)


def convergence(battle: object) -> dict[str, Any]:
    """A Risk battle's exact `p_win`, and the `runs` of ever longer simulations."""
    if not isinstance(battle, Mapping):
        raise InputError(f"{shown(battle)} is not a table of fields.")
    answers = [api.risk(cast(Any, {**battle, "trials": trials})) for trials in _TRIALS]
    return {"p_win": answers[0]["p_win"], "runs": [each["simulation"] for each in answers]}
