"""`oddsmith risk`."""

from typing import Annotated, Any

from typer import Context, Typer

from oddsmith import api
from oddsmith.cli import games, risk_output
from oddsmith.cli.blame import as_flags
from oddsmith.cli.options import Exact, Json, Text, Texts, argument, flag, option
from oddsmith.errors import InputError, shown
from oddsmith.names import suggest
from oddsmith.risk.rules import VARIANTS

# A group only for its settings: they let "-3" through as a number, to be refused in plain words.
command = Typer(
    context_settings={"allow_interspersed_args": True, "ignore_unknown_options": True},
    subcommand_metavar="",
    rich_markup_mode=None,
)


def _switch(name: str, text: str = "") -> Any:
    summary = text or VARIANTS[name.replace("-", "_")].summary
    return flag(f"--{name}", f"{summary[0].upper()}{summary[1:]}.")


@command.callback(invoke_without_command=True)
def risk(
    context: Context,
    numbers: Annotated[
        Texts,
        argument(
            "The armies on the attacking territory, then each territory's defenders. "
            "8:capital gives one territory a variant.",
            "ARMIES DEFENDERS...",
        ),
    ] = None,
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
        "table": ("risk_table", risk_output.table, "table"),
        "rounds": ("risk_rounds", risk_output.rounds, "rounds"),
        "flow": ("risk_flow", risk_output.flow, "flow"),
        "need": ("risk_needed", risk_output.needed, "battle"),
    }.get("".join(chosen), ("risk", risk_output.battle, "battle"))
    with as_flags(renamed):
        answer = getattr(api, function)(request, exact=exact)
    games.deliver(answer, as_json, show, html, f"risk.{figure}_figure")
