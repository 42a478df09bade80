"""Dice notation, and pools of custom dice."""

from itertools import accumulate
from typing import Annotated, Any, cast

from pydantic import Field

from oddsmith.api import requests
from oddsmith.api.answers import dice as answers
from oddsmith.dice import notation
from oddsmith.dice.arithmetic import plain
from oddsmith.dice.distribution import Distribution
from oddsmith.dice.rolls import Roll, signs
from oddsmith.dice.symbols import MAX_POOL, Pool, opposed
from oddsmith.dice.typed import Contest, Spellings, TypedDie, described, read_die
from oddsmith.errors import InputError, in_field
from oddsmith.names import unique
from oddsmith.values import Value, read_by, text, whole, words


class _RollRequest(Value):
    expression: Annotated[Roll, read_by(lambda value: notation.parse(text(value)))]


class _Dice(Value):
    count: Annotated[int, whole(1, MAX_POOL)] = 1
    faces: Annotated[TypedDie, read_by(read_die)]


class _PoolRequest(Value):
    dice: Annotated[tuple[_Dice, ...], Field(max_length=MAX_POOL)]
    against: Annotated[tuple[_Dice, ...], Field(max_length=MAX_POOL)] = ()
    compare: Annotated[tuple[str, ...], read_by(words)] = ()


def roll(request: requests.Roll, *, exact: bool = False) -> answers.Roll:
    """The distribution of an `expression`, with `at_least` and `at_most` in step with `pmf`.

    A comparison is 1 or 0, and also has `p_true`, `p_less`, `p_equal`, `p_greater` and `margin`.

    >>> roll({"expression": "d4"}, exact=True)["at_least"]
    ['1', '1', '3/4', '1/2', '1/4']
    """
    parsed = _RollRequest.read(request).expression
    margin = parsed.margin(exact=exact)
    result = parsed.verdict(margin)
    answer = {
        "expression": text(request["expression"]),
        "reading": list(parsed.reading),
        **result.to_data(),
        "at_least": _running(result, -1),
        "at_most": _running(result, 1),
    }
    if parsed.instead:
        answer["instead"] = parsed.instead
    if parsed.comparison:
        answer |= zip(("p_less", "p_equal", "p_greater"), map(plain, signs(margin)), strict=True)
        answer |= {"p_true": plain(result.exactly(1)), "margin": margin.to_data()}
    return cast(answers.Roll, answer)


def pool(request: requests.Pool, *, exact: bool = False) -> answers.Pool:
    """A pool's `outcomes`, likeliest first, and the distribution of each of its `symbols`.

    With `against`, also `p_win`, `p_draw` and `p_lose`. Each entry of `compare` names symbols to
    add up, as `hit+crit` or `hit vs block`; the first entry on which the two rolls differ decides.
    """
    asked = _PoolRequest.read(request)
    names = Spellings(group.faces.die for group in asked.dice + asked.against)
    ours, theirs = _pool(asked.dice, names), _pool(asked.against, names)
    if not ours.dice:
        raise InputError("give at least one die.", field="dice")
    if bool(theirs.dice) != bool(asked.compare):
        missing = "compare" if theirs.dice else "against"
        problem = "an opposed roll needs both the other pool and the symbols to compare."
        raise InputError(problem, field=missing)
    outcomes = sorted(ours.outcomes(exact=exact).items(), key=lambda item: -item[1])
    answer: dict[str, Any] = {
        "outcomes": [{"symbols": dict(shows), "p": plain(chance)} for shows, chance in outcomes],
        "symbols": {name: ours.count(name, exact=exact).to_data() for name in ours.symbols},
        "reading": [
            side + described(group.count, names.die(group.faces.die))
            for side, groups in (("", asked.dice), ("Against ", asked.against))
            for group in groups
        ],
    }
    notes = [note for group in asked.dice + asked.against for note in group.faces.notes]
    if theirs.dice:
        with in_field("compare"):
            contest = Contest(asked.compare, (ours, theirs), names)
        results = opposed(ours, theirs, contest.result, exact=exact)
        for name in ("win", "draw", "lose"):
            answer[f"p_{name}"] = plain(results.get(name, 0 if exact else 0.0))
        answer["reading"].append(str(contest))
        notes += contest.notes
    return cast(answers.Pool, answer | {"notes": list(unique(notes, names.notes))})


def _pool(groups: tuple[_Dice, ...], names: Spellings) -> Pool:
    return sum((group.count * names.die(group.faces.die) for group in groups), Pool())


def _running(result: Distribution, direction: int) -> list[float | str]:
    """Cumulative chances, each summed from its own end so that thin tails keep their precision."""
    chances, certain = result.pmf[::direction], 1 if result.exact else 1.0
    last = max(place for place, chance in enumerate(chances) if chance)
    sums = [min(total, certain) for total in accumulate(chances[:last])]
    return [plain(total) for total in sums + [certain] * (len(chances) - last)][::direction]
