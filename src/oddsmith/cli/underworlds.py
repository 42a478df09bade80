from typing import Annotated, Any

from oddsmith import api
from oddsmith.charts.numbers import number
from oddsmith.cli import games, output
from oddsmith.cli.flags import as_flags
from oddsmith.cli.options import Exact, Json, Text, Texts, argument, flag, option
from oddsmith.errors import InputError

_RESULTS = {
    "p_hit": "Hit",
    "p_critical": "  critical hit",
    "p_overrun": "  with more crits (overrun)",
    "p_stand_fast": "  with fewer crits (stand fast)",
    "p_draw": "Draw",
    "p_fail": "Fail",
    "p_backlash": "Caster takes damage",
}


def underworlds(
    attack: Annotated[Text, argument("Dice and swords, hammers, both, focus or channel.")] = None,
    defence: Annotated[Text, argument("Dice and shield or dodge.")] = None,
    edition: Annotated[Text, option("The default is 1.", "1|2")] = None,
    support: Annotated[Text, option("Fighters supporting the attacker.", "N")] = None,
    defence_support: Annotated[Text, option("Fighters supporting the target.", "N")] = None,
    guard: Annotated[bool, flag("--guard", "Shields and dodges both count.")] = False,
    cleave: Annotated[bool, flag("--cleave", "Shields do not count.")] = False,
    ensnare: Annotated[bool, flag("--ensnare", "Dodges do not count.")] = False,
    brutal: Annotated[bool, flag("--brutal", "The save's support does not count.")] = False,
    grievous: Annotated[bool, flag("--grievous", "A hit deals 1 more damage.")] = False,
    stagger: Annotated[bool, flag("--stagger", "A hit staggers the target.")] = False,
    on_crit: Annotated[Text, option("Those that need a crit, such as cleave.", "ABILITIES")] = None,
    trapped: Annotated[bool, flag("--trapped", "A draw is a hit.")] = False,
    staggered: Annotated[bool, flag("--staggered", "The target is staggered.")] = False,
    cover: Annotated[bool, flag("--cover", "The save counts single support.")] = False,
    innate: Annotated[Text, option("The attack's innate symbols.", "SYMBOLS")] = None,
    defence_innate: Annotated[Text, option("The defence's innate symbols.", "SYMBOLS")] = None,
    rerolls: Annotated[Text, option("Attack dice that may be re-rolled.", "N")] = None,
    defence_rerolls: Annotated[Text, option("Defence dice that may be re-rolled.", "N")] = None,
    best_play: Annotated[
        bool, flag("--best-play", "Re-roll successes too, when that is better.")
    ] = False,
    damage: Annotated[Text, option("The damage of a hit; 1 by default.", "N")] = None,
    wounds: Annotated[Text, option("The target's wounds left, to take it out.", "N")] = None,
    times: Annotated[Text, option("How many times the attack is made.", "N")] = None,
    then: Annotated[
        Texts, option("A further attack, such as '2 hammers, damage 3, cleave'.", "ATTACK")
    ] = None,
    table: Annotated[
        bool, flag("--table", "Attacks against defences; list each with commas.")
    ] = False,
    html: games.Html = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """The odds of a Warhammer Underworlds attack.

    \b
    Examples:
      oddsmith underworlds "3 swords" "1 shield"
      oddsmith underworlds "2 hammers" "2 dodge" --edition 2 --support 1 --rerolls 1
      oddsmith underworlds "2 hammers" "1 shield" --damage 2 --wounds 4 --times 3
      oddsmith underworlds --table --guard
    """
    request: Any = games.given(locals(), "table", "best_play", "then")
    if best_play:
        request["reroll_policy"] = "best"
    if then:
        request["then"] = [_later(each) for each in then]
    flags = {name: name for name in (*request, "wounds") if name not in ("attack", "defence")}
    if not table and (attack is None or defence is None):
        raise InputError('give an attack and a defence, as in "3 swords" "1 shield", or --table.')
    with as_flags(flags):
        answer = (api.underworlds_table if table else api.underworlds)(request, exact=exact)
    show, figure = (_show_table, "table") if table else (_show, "attack")
    games.deliver(answer, as_json, show, html, f"underworlds.{figure}_figure")


def _later(text: str) -> dict[str, Any]:
    attack, *options = (part.strip() for part in text.split(","))
    fields = (option.removeprefix("--").partition(" ") for option in options if option)
    return {"attack": attack} | {name.replace("-", "_"): value or True for name, _, value in fields}


def _show(answer: dict[str, Any]) -> None:
    output.say(f"{answer['attack']} against {answer['defence']}, {answer['edition']}", "bold")
    rows = [
        [label, games.chance(answer[key]), output.bar(number(answer[key]))]
        for key, label in _RESULTS.items()
        if key in answer
    ]
    output.block(["Result", "Chance", ""], rows, left=(0, 2))
    output.say()
    output.say(f"Damage: {games.spread(answer['damage'])}")
    if taking := answer.get("take_out"):
        output.heading(f"Taken out: {games.chance(answer['p_take_out'])}")
        rows = [
            [f"{place}. {each['attack']}", each["damage"], games.chance(each["p_out"])]
            for place, each in enumerate(taking["attacks"], 1)
        ]
        output.table(["Attack", "Damage", "Out so far"], rows)
        output.distribution_table(f"Wounds lost of {taking['wounds']}", taking["damage"])


def _show_table(answer: dict[str, Any]) -> None:
    output.say(f"Chance to hit, {answer['edition']}", "bold")
    pairs = zip(answer["attacks"], answer["p_hit"], strict=True)
    rows = [[attack, *(games.chance(p, 1) for p in row)] for attack, row in pairs]
    output.block(["Attack", *answer["defences"]], rows)
