from typing import Annotated, Any

from typer import Context, Typer

from oddsmith import api
from oddsmith.charts.numbers import number
from oddsmith.cli import games, output
from oddsmith.cli.flags import as_flags
from oddsmith.cli.options import Exact, Json, Text, Texts, argument, flag, option
from oddsmith.errors import InputError, shown
from oddsmith.names import suggest
from oddsmith.risk.rules import VARIANTS

# A group only for its settings: they let "-3" through as a number, to be refused in plain words.
risk = Typer(
    context_settings={"allow_interspersed_args": True, "ignore_unknown_options": True},
    subcommand_metavar="",
    rich_markup_mode=None,
)
_NUMBERS = (
    "The armies on the attacking territory, then each territory's defenders. "
    "8:capital gives one territory a variant."
)


def _switch(name: str, text: str = "") -> Any:
    summary = text or VARIANTS[name.replace("-", "_")].summary
    return flag(f"--{name}", f"{summary[0].upper()}{summary[1:]}.")


@risk.callback(invoke_without_command=True)
def _risk(
    context: Context,
    numbers: Annotated[Texts, argument(_NUMBERS, "ARMIES DEFENDERS...")] = None,
    all_attack: Annotated[bool, _switch("all-attack", "ARMIES excludes the one at home")] = False,
    table: Annotated[bool, _switch("table", "Every battle up to these sizes, or 10 by 10")] = False,
    rounds: Annotated[bool, _switch("rounds", "One round's odds for each pairing of dice")] = False,
    flow: Annotated[bool, _switch("flow", "The chance of passing through each state")] = False,
    need: Annotated[
        Text, option("The fewest armies for this chance; give only defenders.", "CHANCE")
    ] = None,
    simulate: Annotated[Text, option("Also fight so many battles with dice.", "N")] = None,
    seed: Annotated[Text, option("The simulation's seed; 0 by default.", "N")] = None,
    stop_at: Annotated[Text, option("Call the attack off at so many attackers.", "N")] = None,
    stopping: Annotated[
        Text, option("Whether those roll; by default they do not.", "set-aside|full-dice")
    ] = None,
    best_defence: Annotated[
        bool, _switch("best-defence", "The defender picks its dice after seeing the attack")
    ] = False,
    capital: Annotated[bool, _switch("capital")] = False,
    wall: Annotated[bool, _switch("wall")] = False,
    zombies: Annotated[bool, _switch("zombies")] = False,
    attacking_zombies: Annotated[bool, _switch("attacking-zombies")] = False,
    bunker: Annotated[bool, _switch("bunker")] = False,
    ammo_shortage: Annotated[bool, _switch("ammo-shortage")] = False,
    fortification: Annotated[bool, _switch("fortification")] = False,
    leader: Annotated[bool, _switch("leader")] = False,
    defence_leader: Annotated[bool, _switch("defence-leader")] = False,
    stronghold: Annotated[bool, _switch("stronghold")] = False,
    commanders: Annotated[Text, option("Attackers who roll a d8.", "N")] = None,
    defence_commanders: Annotated[Text, option("Defenders who roll a d8.", "N")] = None,
    space_station: Annotated[bool, _switch("space-station")] = False,
    bonus_defence_die: Annotated[bool, _switch("bonus-defence-die")] = False,
    balanced_blitz: Annotated[
        bool, _switch("balanced-blitz", "Global Domination's reshaped odds")
    ] = False,
    html: games.Html = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """The odds of a Risk battle.

    \b
    Examples:
      oddsmith risk 11 10                 11 on the territory, so 10 attack
      oddsmith risk 16 8 4 4:capital      a chain of territories
      oddsmith risk --need 80% 12         the fewest armies that beat 12 defenders
      oddsmith risk --table --html odds.html
      oddsmith risk 6 4 --flow --html flow.html
    """
    request = games.given(locals(), "numbers", "table", "rounds", "flow", "need", "simulate")
    renamed = {name: name for name in request} | {"chance": "need", "trials": "simulate"}
    numbers = numbers or []
    for word in numbers:
        if word.startswith("-") and not word[1:2].isdigit():
            flags = [flag for each in context.command.params for flag in each.opts[:1]]
            raise InputError(f"there is no option {shown(word)}. {suggest(word, flags[1:])}")
    modes = {"table": table, "rounds": rounds, "flow": flow, "need": need, "simulate": simulate}
    chosen = [name for name, value in modes.items() if value not in (None, False)]
    if len(chosen) > 1:
        raise InputError(f"--{chosen[0]} and --{chosen[1]} ask different questions. Give one.")
    if seed is not None and simulate is None:
        raise InputError("--seed goes with --simulate N.")
    if stopping is not None and stop_at is None:
        raise InputError("--stopping goes with --stop-at N.")
    if rounds:
        if numbers:
            raise InputError("--rounds shows every pairing of dice, so give no armies.")
    elif need is not None:
        if not numbers:
            raise InputError("give the defenders, as in: oddsmith risk --need 80% 12")
        request |= {"chance": need, "defenders": numbers}
    elif len(numbers) > 1:
        request |= {"armies": numbers[0], "defenders": numbers[1:]}
    elif numbers or not table:
        raise InputError("give the attacking armies and the defenders, as in: oddsmith risk 11 10")
    if simulate is not None:
        request["trials"] = simulate
    function, show, figure = {
        "table": ("risk_table", _show_table, "table"),
        "rounds": ("risk_rounds", _show_rounds, "rounds"),
        "flow": ("risk_flow", _show_flow, "flow"),
        "need": ("risk_needed", _show_needed, "battle"),
    }.get("".join(chosen), ("risk", _show_battle, "battle"))
    with as_flags(renamed):
        answer = getattr(api, function)(request, exact=exact)
    games.deliver(answer, as_json, show, html, f"risk.{figure}_figure")


def _show_battle(answer: dict[str, Any]) -> None:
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


def _show_needed(answer: dict[str, Any]) -> None:
    """The fewest armies, then their battle."""
    wanted, attackers = f"{answer['chance'] * 100:.10g}%", answer["attackers"]
    line = f"For {wanted} you need {attackers + 1:,} armies there: {attackers:,} to attack."
    output.say(line, "bold")
    output.say()
    _show_battle(answer)


def _show_table(answer: dict[str, Any]) -> None:
    """The chance to win for each number of armies and of defenders."""
    output.say("The attacker's chance to win: armies down, defenders across", "bold")
    output.say(answer["counting"])
    rows = [
        [armies, *(_uncertain(answer, chance, 1) for chance in row)]
        for armies, row in zip(answer["armies"], answer["p_win"], strict=True)
    ]
    output.block(["Armies", *map(str, answer["defenders"])], rows, left=())


def _show_rounds(answer: dict[str, Any]) -> None:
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


def _show_flow(answer: dict[str, Any]) -> None:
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


def _chance(answer: dict[str, Any], value: float | str, territory: int, digits: int = 2) -> str:
    enough = answer["attackers"] - answer["stop_at"] >= territory
    return _uncertain(answer, value, digits) if enough else games.chance(value)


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
    exact, share = (
        _chance(answer, number(answer["p_win"]), len(answer["territories"]), 3),
        run["p_win"]["value"],
    )
    error = run["p_win"]["se"]
    rows = [["Chance to win", exact, output.percent(share, 3), f"{error:.3%}" if error else "-"]]
    for side in ("attackers", "defenders"):
        mean, error = run[f"{side}_left"].values()
        means = (f"{n:.4f}" for n in (number(answer[f"{side}_left"]["mean"]), mean))
        rows.append([f"Mean {side} left", *means, f"{error:.4f}" if error else "-"])
    output.table(["", "Exact", "Simulated", "Standard error"], rows)
    low, high = (output.percent(edge, 3) for edge in run["p_win_interval"])
    output.say(f"  With 95% confidence, these battles put the chance between {low} and {high}.")
