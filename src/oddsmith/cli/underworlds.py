"""`oddsmith underworlds`."""

from typing import Annotated, Any

from typer import Argument, Option

from oddsmith import api
from oddsmith.cli import games, output
from oddsmith.cli.blame import as_flags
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


def _number(text: str) -> Any:
    return Option(metavar="N", help=text)


def underworlds(
    attack: Annotated[
        str | None, Argument(help="Dice and swords, hammers, both, focus or channel.")
    ] = None,
    defence: Annotated[str | None, Argument(help="Dice and shield or dodge.")] = None,
    edition: Annotated[str | None, Option(metavar="1|2", help="The default is 1.")] = None,
    support: Annotated[str | None, _number("Fighters supporting the attacker.")] = None,
    defence_support: Annotated[str | None, _number("Fighters supporting the target.")] = None,
    guard: Annotated[bool, Option("--guard", help="Shields and dodges both count.")] = False,
    cleave: Annotated[bool, Option("--cleave", help="Shields do not count.")] = False,
    ensnare: Annotated[bool, Option("--ensnare", help="Dodges do not count.")] = False,
    brutal: Annotated[bool, Option("--brutal", help="The save's support does not count.")] = False,
    grievous: Annotated[bool, Option("--grievous", help="A hit deals 1 more damage.")] = False,
    stagger: Annotated[bool, Option("--stagger", help="A hit staggers the target.")] = False,
    on_crit: Annotated[
        str | None, Option(metavar="ABILITIES", help="Those that need a crit, such as cleave.")
    ] = None,
    trapped: Annotated[bool, Option("--trapped", help="A draw is a hit.")] = False,
    staggered: Annotated[bool, Option("--staggered", help="The target is staggered.")] = False,
    cover: Annotated[bool, Option("--cover", help="The save counts single support.")] = False,
    innate: Annotated[
        str | None, Option(metavar="SYMBOLS", help="The attack's innate symbols.")
    ] = None,
    defence_innate: Annotated[
        str | None, Option(metavar="SYMBOLS", help="The defence's innate symbols.")
    ] = None,
    rerolls: Annotated[str | None, _number("Attack dice that may be re-rolled.")] = None,
    defence_rerolls: Annotated[str | None, _number("Defence dice that may be re-rolled.")] = None,
    best_play: Annotated[
        bool, Option("--best-play", help="Re-roll successes too, when that is better.")
    ] = False,
    damage: Annotated[str | None, _number("The damage of a hit; 1 by default.")] = None,
    wounds: Annotated[str | None, _number("The target's wounds left, to take it out.")] = None,
    times: Annotated[str | None, _number("How many times the attack is made.")] = None,
    then: Annotated[
        list[str] | None,
        Option(metavar="ATTACK", help="A further attack, such as '2 hammers, damage 3, cleave'."),
    ] = None,
    table: Annotated[
        bool, Option("--table", help="Attacks against defences; list each with commas.")
    ] = False,
    html: games.Html = None,
    exact: output.Exact = False,
    as_json: output.Json = False,
) -> None:
    """The odds of a Warhammer Underworlds attack.

    \b
    Examples:
      oddsmith underworlds "3 swords" "1 shield"
      oddsmith underworlds "2 hammers" "2 dodge" --edition 2 --support 1 --rerolls 1
      oddsmith underworlds "2 hammers" "1 shield" --damage 2 --wounds 4 --times 3
      oddsmith underworlds --table --guard
    """
    request = games.given(locals(), "table", "best_play", "then")
    if best_play:
        request["reroll_policy"] = "best"
    if then:
        request["then"] = [_later(each) for each in then]
    flags = {name: name for name in (*request, "wounds") if name not in ("attack", "defence")}
    if table:
        with as_flags(flags):
            answer = api.underworlds_table(request, exact=exact)
        games.deliver(answer, as_json, _show_table, html, "underworlds.table_figure")
    elif attack is None or defence is None:
        raise InputError('give an attack and a defence, as in "3 swords" "1 shield", or --table.')
    else:
        with as_flags(flags):
            answer = api.underworlds(request, exact=exact)
        games.deliver(answer, as_json, _show, html, "underworlds.attack_figure")


def _later(text: str) -> dict[str, Any]:
    attack, *options = (part.strip() for part in text.split(","))
    fields = (option.removeprefix("--").partition(" ") for option in options if option)
    return {"attack": attack} | {name.replace("-", "_"): value or True for name, _, value in fields}


def _show(answer: dict[str, Any]) -> None:
    output.say(f"{answer['attack']} against {answer['defence']}, {answer['edition']}", "bold")
    output.say()
    rows = [
        [label, games.chance(answer[key]), output.bar(output.number(answer[key]))]
        for key, label in _RESULTS.items()
        if key in answer
    ]
    output.table(["Result", "Chance", ""], rows, left=(0, 2))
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
    output.say()
    rows = zip(answer["attacks"], answer["p_hit"], strict=True)
    output.table(
        ["Attack", *answer["defences"]],
        [[attack, *(games.chance(p, 1) for p in row)] for attack, row in rows],
    )
