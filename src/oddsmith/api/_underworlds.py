"""Warhammer Underworlds. A request holds a `Matchup`'s fields."""

from collections.abc import Mapping
from typing import Annotated, Any, cast

from pydantic import Field

from oddsmith import reading
from oddsmith.api import requests
from oddsmith.api.answers import dice as answers
from oddsmith.dice.arithmetic import plain
from oddsmith.errors import InputError, in_field, shown
from oddsmith.underworlds import Matchup, resolve, take_out
from oddsmith.underworlds.contest import work
from oddsmith.underworlds.odds import MAX_ATTACKS, MAX_WOUNDS, caveats, check_work
from oddsmith.values import listed, optional, whole

_MAX_LINES = 30
_LINES = {
    "attack": [f"{dice} {symbol}" for symbol in ("swords", "hammers") for dice in (1, 2, 3, 4)],
    "defence": [f"{dice} {symbol}" for symbol in ("dodge", "shield") for dice in (1, 2, 3)],
}
_CHANCES = ("p_hit", "p_draw", "p_fail", "p_critical")
_INHERITED = {
    *("edition", "reroll_policy", "defence", "defence_support", "defence_innate"),
    *("defence_rerolls", "guard", "staggered", "trapped", "cover"),
}


class _Request(Matchup):
    wounds: Annotated[int | None, optional(lambda n: reading.whole(n, 1, MAX_WOUNDS))] = None
    times: Annotated[int, whole(1, MAX_ATTACKS)] = 1
    then: Annotated[tuple[dict[str, Any], ...], Field(max_length=MAX_ATTACKS)] = ()


def underworlds(request: requests.Underworlds, *, exact: bool = False) -> answers.Underworlds:
    """The odds of an attack and, given `wounds`, of taking the target out.

    The attack is made `times` times, `then` any others, which share its target and edition.

    >>> underworlds({"attack": "3 swords", "defence": "1 shield"}, exact=True)["p_hit"]
    '707/1296'
    """
    asked = _Request.read(request)
    first = Matchup.read({name: getattr(asked, name) for name in Matchup.model_fields})
    attacks = [first] * asked.times
    inherited = {name: getattr(first, name) for name in _INHERITED}
    for index, later in enumerate(asked.then):
        with in_field(f"then[{index}]"):
            attacks.append(Matchup.read(inherited | later))
    answer: dict[str, Any] = {}
    if asked.wounds:
        result = take_out(attacks, asked.wounds, exact=exact)
        answer["p_take_out"] = plain(result.p_take_out)
        answer["take_out"] = {
            "wounds": asked.wounds,
            "attacks": [
                {"attack": str(each.attack), "damage": each.damage, "p_out": plain(chance)}
                for each, chance in zip(attacks, result.p_after, strict=True)
            ],
            "damage": result.damage.to_data(),
        }
    elif len(attacks) > 1:
        problem = "several attacks need the wounds that the target has left."
        raise InputError(problem, field="wounds")
    odds = resolve(first, exact=exact)
    chances = {k: plain(v) for k, v in vars(odds).items() if k.startswith("p_") and v is not None}
    rolls = {"attack": str(first.attack), "defence": str(first.defence)}
    one = {"edition": first.edition.name, **rolls, **chances, "damage": odds.damage.to_data()}
    return cast(answers.Underworlds, one | answer | {"notes": caveats(attacks)})


def underworlds_table(
    request: requests.Underworlds, *, exact: bool = False
) -> answers.UnderworldsTable:
    """`p_hit[row][column]`, and so on, for a list under `attack` against one under `defence`."""
    if not isinstance(request, Mapping):
        raise InputError(f"{shown(request)} is not a table of fields.")
    lines = {}
    for side, usual in _LINES.items():
        with in_field(side):
            lines[side] = listed(request.get(side), _MAX_LINES) or tuple(usual)
    grid = [
        [Matchup.read({**request, "attack": a, "defence": d}) for d in lines["defence"]]
        for a in lines["attack"]
    ]
    every = [matchup for row in grid for matchup in row]
    check_work(sum(map(work, every)))
    odds = [[resolve(matchup, exact=exact) for matchup in row] for row in grid]
    answer = {
        "edition": every[0].edition.name,
        "attacks": [str(row[0].attack) for row in grid],
        "defences": [str(matchup.defence) for matchup in grid[0]],
        **{name: [[plain(getattr(o, name)) for o in row] for row in odds] for name in _CHANCES},
    }
    return cast(answers.UnderworldsTable, answer | {"notes": caveats(every)})
