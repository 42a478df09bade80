"""Risk answers, for people."""

from typing import Any

from oddsmith.charts.numbers import number
from oddsmith.cli import games, output


def battle(answer: dict[str, Any]) -> None:
    """The chance to win, each territory, the survivors, and any advice or simulation."""
    _summary(answer)
    territories = answer["territories"]
    if len(territories) > 1:
        rows = [
            [
                " ".join([f"{place}.", *each["variants"]]),
                each["defenders"],
                _chance(answer, each["p_reach"], place) if place > 1 else "100%",
                _chance(answer, each["p_take"], place),
            ]
            for place, each in enumerate(territories, 1)
        ]
        output.block(["Territory", "Defenders", "Reached", "Taken"], rows)
    for result, side in (("win", "attackers"), ("loss", "defenders"), ("loss", "attackers")):
        left = (answer[f"after_{result}"] or {}).get(f"{side}_left")
        if left and (left["sd"] or (result, side) != ("loss", "attackers")):
            output.heading(f"After a {result}, {side} left: {games.spread(left)}")
            output.distribution_table(side.capitalize(), left)
    if answer["advice"]:
        _advice(answer["advice"])
    if run := answer.get("simulation"):
        _simulation(answer, run)


def needed(answer: dict[str, Any]) -> None:
    """The fewest armies, then their battle."""
    wanted, attackers = f"{answer['chance'] * 100:.10g}%", answer["attackers"]
    output.say(
        f"For {wanted} you need {attackers + 1:,} armies there: {attackers:,} to attack.",
        "bold",
    )
    output.say()
    battle(answer)


def table(answer: dict[str, Any]) -> None:
    """The chance to win for each number of armies and of defenders."""
    output.say("The attacker's chance to win: armies down, defenders across", "bold")
    output.say(answer["counting"])
    rows = [
        [armies, *(_uncertain(answer, chance, 1) for chance in row)]
        for armies, row in zip(answer["armies"], answer["p_win"], strict=True)
    ]
    output.block(["Armies", *map(str, answer["defenders"])], rows, left=())


def rounds(answer: dict[str, Any]) -> None:
    """Each pairing of dice."""
    output.say("One round", "bold")
    rows = [
        [
            "" if outcome["attackers_lost"] else f"{each['attack_dice']} v {each['defence_dice']}",
            outcome["attackers_lost"],
            outcome["defenders_lost"],
            games.chance(outcome["p"]),
        ]
        for each in answer["rounds"]
        for outcome in each["outcomes"]
    ]
    output.block(["Dice", "Attacker loses", "Defender loses", "Chance"], rows)


def flow(answer: dict[str, Any]) -> None:
    """The chance of passing through each state, with the endings marked."""
    _summary(answer)
    output.heading("The chance of passing through each state: attackers down, defenders across")
    cells = {
        (s["attackers"], s["defenders"]): output.percent(s["p"]) + ("*" if s["ending"] else " ")
        for s in answer["states"]
    }
    down, across = (sorted(set(side), reverse=True) for side in zip(*cells, strict=True))
    rows = [[a, *(cells.get((a, d), "") for d in across)] for a in down]
    output.table(["", *(f"{d} " for d in across)], rows, left=())
    output.say("  * The battle ends here. --html FILE draws the flow between states.")


def _summary(answer: dict[str, Any]) -> None:
    defenders = ", ".join(f"{each['defenders']:,}" for each in answer["territories"])
    output.say(f"Attackers {answer['attackers']:,} v defenders {defenders}", "bold")
    for sentence in answer["counting"].replace(". ", ".\n").splitlines():
        output.say(sentence)
    wins = _chance(answer, answer["p_win"], len(answer["territories"]))
    output.heading(f"The attacker wins: {wins}")


def _chance(answer: dict[str, Any], value: float | str, territory: int) -> str:
    enough = answer["attackers"] - answer["stop_at"] >= territory
    return _uncertain(answer, value, 2) if enough else games.chance(value)


def _uncertain(answer: dict[str, Any], value: float | str, digits: int) -> str:
    """A chance that a double has rounded to 0 or 1, though dice can always turn a battle."""
    if isinstance(value, float) and not answer["balanced_blitz"]:
        value = min(max(value, 1e-15), 1 - 1e-15)
    return games.chance(value, digits)


def _advice(advice: list[dict[str, Any]]) -> None:
    output.heading("The defender's best dice in the first round")
    for dice in sorted({each["dice"] for each in advice}):
        rolls = ["-".join(map(str, each["roll"])) for each in advice[::-1] if each["dice"] == dice]
        against = "any attack" if len(rolls) == len(advice) else ", ".join(rolls)
        output.say(f"  Roll {dice} against {against}")


def _simulation(answer: dict[str, Any], run: dict[str, Any]) -> None:
    output.heading(f"Beside {run['trials']:,} simulated battles (seed {run['seed']})")
    rows = [
        [label, *(f"{n:{form}}" for n in (number(exact), *run[key].values()))]
        for label, key, exact, form in (
            ("Chance to win", "p_win", answer["p_win"], ".3%"),
            ("Mean attackers left", "attackers_left", answer["attackers_left"]["mean"], ".4f"),
            ("Mean defenders left", "defenders_left", answer["defenders_left"]["mean"], ".4f"),
        )
    ]
    output.table(["", "Exact", "Simulated", "Standard error"], rows)
