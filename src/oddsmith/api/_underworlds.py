"""Warhammer Underworlds. A request holds a `Matchup`'s fields."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field

from oddsmith import reading
from oddsmith.dice.arithmetic import plain
from oddsmith.errors import InputError, in_field, shown
from oddsmith.underworlds import Matchup, resolve, take_out
from oddsmith.underworlds.contest import work
from oddsmith.underworlds.odds import MAX_ATTACKS, MAX_WOUNDS, check_work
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


def underworlds(request: Mapping[str, Any], *, exact: bool = False) -> dict[str, Any]:
    """The odds of an attack and, given `wounds`, of taking the target out.

    The attack is made `times` times, `then` any others, which share its target and edition.

    >>> underworlds({"attack": "3 swords", "defence": "1 shield"}, exact=True)["p_hit"]
    '707/1296'
    """
    asked = _Request.read(request)
    first = Matchup.read({name: getattr(asked, name) for name in Matchup.model_fields})
    attacks = [first] * asked.times
    for index, later in enumerate(asked.then):
        with in_field(f"then[{index}]"):
            attacks.append(
                Matchup.read({name: getattr(first, name) for name in _INHERITED} | later)
            )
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
        raise InputError(
            "several attacks need the wounds that the target has left.", field="wounds"
        )
    odds = resolve(first, exact=exact)
    chances = {k: plain(v) for k, v in vars(odds).items() if k.startswith("p_") and v is not None}
    return {
        "edition": first.edition.name,
        "attack": str(first.attack),
        "defence": str(first.defence),
        **chances,
        "damage": odds.damage.to_data(),
        **answer,
        "notes": _notes(attacks),
    }


def underworlds_table(request: Mapping[str, Any], *, exact: bool = False) -> dict[str, Any]:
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
    return {
        "edition": every[0].edition.name,
        "attacks": [str(row[0].attack) for row in grid],
        "defences": [str(matchup.defence) for matchup in grid[0]],
        **{name: [[plain(getattr(o, name)) for o in row] for row in odds] for name in _CHANCES},
        "notes": _notes(every),
    }


def _notes(matchups: Sequence[Matchup]) -> list[str]:
    """How the request was read, and each unconfirmed rule on which the answer rests."""
    notes: dict[str, None] = {}
    for each in matchups:
        edition, attacker, abilities = each.edition, each.attacker(), each.abilities(crit=True)
        levels = each.support_levels
        counted = attacker.innate_crits + attacker.innate_successes
        applies = {
            f"Only the side with more supporters benefits: the attack has support level "
            f"{levels[0]} and the defence {levels[1]}. Later seasons may count each side "
            "separately.": edition.net_support and each.support and each.defence_support,
            "Magic dice have no support faces.": each.magic and levels[0],
            "Unconfirmed: two or more crits deal the caster 1 damage.": each.magic,
            "Unconfirmed: an innate symbol is added to the roll, and must count as a success.": (
                each.innate or each.defence_innate
            ),
            f"An innate symbol is no success for {each.attack}.": counted < len(each.innate),
            "Only misses are re-rolled; best play can do better.": (
                each.reroll_policy == "misses" and attacker.rerolls + each.defence_rerolls
            ),
            "A staggered target gives the attacker a re-roll and (unconfirmed) loses guard.": (
                each.staggered or "stagger" in abilities
            ),
            "Unconfirmed: brutal stops the save's support faces counting.": "brutal" in abilities,
            "Unconfirmed: cover lets the save count its single-support face.": each.cover,
            f"Unconfirmed: no successes on either side is a "
            f"{'draw' if edition.blank_draws else 'fail'}.": not edition.crits_first,
            f"Unconfirmed: standing fast never takes damage below {edition.stand_fast_floor}.": (
                edition.stand_fast and each.damage == 1
            ),
        }
        notes |= {note: None for note, holds in applies.items() if holds}
    return list(notes)
