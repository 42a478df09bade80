from typing import Annotated, Any

from oddsmith import api
from oddsmith.cli import games, output
from oddsmith.cli.flags import as_flags
from oddsmith.cli.options import Exact, Json, Text, Texts, argument, option

_MOST_OUTCOMES = 30


def roll(
    expression: Annotated[list[str], argument("Dice notation, in quotes.")],
    html: games.Html = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """The odds of any roll of numbered dice.

    \b
    Examples:
      oddsmith roll "2d6 + d4 - 1"     a sum
      oddsmith roll "4d6kh3"           keep the highest 3 (kl: lowest; dl, dh: drop)
      oddsmith roll "2d6r1"            re-roll 1s once (rr: until another face shows)
      oddsmith roll "d6!3"             explode on a 6, at most 3 times
      oddsmith roll "10d6>=3"          count the dice that show 3 or more
      oddsmith roll "d20+5 > 2d10"     compare two totals
    """
    answer = api.roll({"expression": " ".join(expression)}, exact=exact)
    games.deliver(answer, as_json, _show_roll, html, "dice.roll_figure")


def pool(
    dice: Annotated[list[str], argument("Each kind of die, as COUNT: FACE, FACE, ...")],
    against: Annotated[Texts, option("A kind of die that the opponent rolls.", "DICE")] = None,
    compare: Annotated[
        Text, option("What wins, then what breaks ties: 'crit, hit+crit'.", "SYMBOLS")
    ] = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """The odds of custom dice with symbols on their faces. A blank face is -.

    \b
    Examples:
      oddsmith pool "3: crit, sword, -, -, -, -" "sword sword, sword, -, -"
      oddsmith pool "3: hit, hit, -" --against "2: block, -" --compare "hit vs block"
    """
    request: Any = {"dice": _groups(dice), "against": _groups(against or []), "compare": compare}
    with as_flags({"against": "against", "compare": "compare"}):
        answer = api.pool(request, exact=exact)
    games.deliver(answer, as_json, _show_pool)


def _groups(kinds: list[str]) -> list[dict[str, str]]:
    parts = (kind.rpartition(":") for kind in kinds)
    return [{"count": count or "1", "faces": faces} for count, _, faces in parts]


def _show_roll(answer: dict[str, Any]) -> None:
    output.say(answer["expression"], "bold")
    for line in answer["reading"]:
        output.say(f"  {line}")
    output.say()
    if "p_true" in answer:
        output.say(f"True: {games.chance(answer['p_true'])}", "bold")
        names = {"p_greater": "Left is higher", "p_equal": "Equal", "p_less": "Right is higher"}
        output.table(["", "Chance"], [[name, games.chance(answer[k])] for k, name in names.items()])
        output.heading(f"Left less right: {games.spread(answer['margin'])}")
        output.distribution_table("Margin", answer["margin"], at_most=True)
    else:
        output.say(games.spread(answer).capitalize(), "bold")
        output.distribution_table("Result", answer, at_most=True)


def _show_pool(answer: dict[str, Any]) -> None:
    outcomes, symbols = answer["outcomes"], answer["symbols"]
    for line in answer["reading"]:
        output.say(line)
    output.heading(f"Outcomes: {len(outcomes):,}")
    rows = [[*o["symbols"].values(), games.chance(o["p"])] for o in outcomes[:_MOST_OUTCOMES]]
    output.table([*symbols, "Chance"], rows, left=())
    if len(outcomes) > _MOST_OUTCOMES:
        output.say(f"  These are the likeliest {_MOST_OUTCOMES}; --json lists them all.")
    for name, data in symbols.items():
        output.heading(f"{name}: {games.spread(data)}")
        output.distribution_table("Count", data)
    if "p_win" in answer:
        output.heading("Against the other pool")
        results = [
            [name, games.chance(answer[f"p_{name.lower()}"])] for name in ("Win", "Draw", "Lose")
        ]
        output.table(["", "Chance"], results)
