"""`oddsmith turn`: who attacks what in a whole phase, and in which order."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from oddsmith import api, files, values
from oddsmith.cli import output
from oddsmith.cli.army import list_request
from oddsmith.cli.fights import Full, some
from oddsmith.cli.flags import FLAGS, Flag, signed
from oddsmith.cli.game import save_game
from oddsmith.cli.game_file import game_request, read_game
from oddsmith.cli.options import Db, Json, ask, document
from oddsmith.errors import InputError, blaming
from oddsmith.progress import progress_bar
from oddsmith.warhammer.rules.ruleset_files import load_ruleset, ruleset_data

Data = Mapping[str, Any]

_WISH, _RESULT, _LISTS = "What the plan is for", "Results so far", "With lists or a game"
_FLAGS = (
    Flag("goal", "any", "goal", "points (of models slain), units or wounds.", "text", _WISH),
    Flag("cp", "any", "cp", "Command points to spend in this phase, in all.", "text", _WISH),
    Flag("worth", "table", "worth", "'TARGET=300' counts it as 300 points.", "list", _WISH),
    Flag("kill", "table", "kill", "'TARGET=90%' asks for that chance.", "list", _WISH),
    Flag("fix", "pairs", "fix", "'UNIT=TARGET' has it attack nothing else.", "list", _WISH),
    Flag("forbid", "pairs", "forbid", "'UNIT=TARGET' rules that pairing out.", "list", _WISH),
    Flag("no-hazardous", "own", "safe", "Use no Hazardous weapon.", "switch", _WISH),
    Flag("order", "any", "order", "The defender's: best, or such as listed.", "text", _WISH),
    Flag("fired", "more", "fired", "A unit that has attacked.", "list", _RESULT),
    Flag("lost", "losses", "lost", "'TARGET=5' wounds, '=3 models' or '=all'.", "list", _RESULT),
    Flag("played", "more", "played", "The stratagem that the unit used.", "list", _RESULT),
    Flag("game", "own", "game", "A saved game. Results are written to it.", "text", _LISTS),
    Flag("side", "lists", "side", "Who attacks: army (default) or enemy.", "text", _LISTS),
    Flag("melee", "lists", "melee", "Plan the fights, and not the shooting.", "switch", _LISTS),
    Flag("attach", "own", "attach", "'LEADER + UNIT', in the first list.", "list", _LISTS),
    Flag("enemy-attach", "own", "enemy_attach", "The same, in the second.", "list", _LISTS),
    *(
        each._replace(place="lists", panel=_LISTS)
        for each in FLAGS
        if each.name in ("with", "without", "edition", "source")
    ),
    *(each._replace(place="own", panel="") for each in FLAGS if each.name == "ruleset"),
    *(each for each in FLAGS if each.place == "situation"),
)
_COUNTS = {
    "points": "points of models slain",
    "units": "points of units destroyed",
    "wounds": "points' worth of wounds",
}


def _turn(given: Any, full: Full = False, db: Db = None, as_json: Json = False) -> None:
    """Plan a whole phase: who attacks what, in which order, and how good that is.

    \b
    oddsmith turn mine.txt theirs.txt --cp 2
    oddsmith turn phase.toml --kill "Tank=90%"
    oddsmith turn --game game.toml --fired Hellblaster --lost "Trukk=6"
    """
    words, flags = given
    own = {flag.field: value for flag, value in flags.items() if flag.place == "own"}
    if len(words) not in ((0,) if "game" in own else (1, 2)):
        raise InputError("give two lists, or a phase's file, or --game FILE. See --help.")
    if len(words) < 2 and (own.keys() & {"attach", "enemy_attach"}):
        raise InputError("--attach and --enemy-attach join units of two lists. Give those.")
    if len(words) == 1:
        answer = _from_file(words[0], flags)
    elif words:
        if words == ["-", "-"]:
            raise InputError("only one list can come from standard input. Save the other.")
        army, enemy = map(list_request, words, (own.get("attach"), own.get("enemy_attach")))
        answer = ask(api.turn, db, _with_flags({"army": army, "enemy": enemy}, flags), "Planning")
    else:
        path = Path(own["game"])
        saved, request = read_game(path), _with_flags({"game": game_request(path)}, flags)
        answer = ask(api.turn, db, request, "Planning")
        if request.keys() & {"fired", "lost"}:
            kept = {"edition": saved.edition, "source": saved.source}
            save_game(path, saved, answer["game"] | {k: v for k, v in kept.items() if k in request})
    output.emit(answer, as_json, lambda answer: _show(answer, full, "game" in own))


def _run(words: list[str] | None, **arguments: Any) -> None:
    flags = {flag: value for flag in _FLAGS if (value := arguments.pop(flag.parameter))}
    _turn((words or [], flags), **arguments)


turn = signed(_run, _turn, _FLAGS, "[FILE | ARMY ENEMY]")


def _from_file(name: str, flags: dict[Flag, Any]) -> Any:
    for flag in (each for each in flags if each.place == "lists"):
        raise InputError(f"--{flag.name} is for lists or a game. A phase's file has its own units.")
    if name != "-":
        try:
            files.format_of(Path(name))
        except InputError as error:
            raise InputError(f"{name}: {error} If it is a list, give the enemy's too.") from None
    data = document(name)
    with blaming("standard input" if name == "-" else name), progress_bar("Planning") as progress:
        if not isinstance(data, Mapping):
            raise InputError("a phase is a table with `attackers` and `targets`.")
        if name != "-" and (data := values.by_field(data)).keys() & {"army", "enemy"}:
            raise InputError("this is a game. Give it with --game.")
        request = _with_flags(values.by_field(data), flags)
        return api.turn(request, folder=Path(name).parent, progress=progress)


def _with_flags(request: dict[str, Any], flags: dict[Flag, Any]) -> Any:
    """A request with the flags' values over its own."""
    for flag, value in flags.items():
        key = "situation" if flag.place == "situation" else flag.field
        if flag.place in ("situation", "table"):
            more = dict(_pairs(flag, value)) if flag.place == "table" else {flag.field: value}
            if isinstance(before := request.get(key, {}), Mapping):
                request[key] = {**before, **more}
        elif flag.place == "losses":
            if isinstance(before := request.get(key, {}), Mapping):
                lost = request[key] = dict(before)
                for name, loss in _pairs(flag, value):
                    lost[name] = [*_listed(lost.get(name, [])), loss]
        elif flag.place in ("pairs", "more"):
            added = _pairs(flag, value) if flag.place == "pairs" else value
            request[key] = [*_listed(request.get(key, [])), *added]
        elif key == "safe":
            request["hazardous"] = False
        elif key == "ruleset":
            with blaming("--ruleset"):
                request[key] = ruleset_data(load_ruleset(value, folder=Path()))
        elif flag.place != "own":
            request[key] = value
    return request


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _pairs(flag: Flag, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    seen = set()
    for text in texts:
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not (name and value):
            raise InputError(f"--{flag.name} {text!r} needs a name, = and a value. {flag.help}")
        if flag.place == "table" and name in seen:
            raise InputError(f"--{flag.name} names {name!r} twice. Give it once, in all.")
        seen.add(name)
        yield name, value


def _show(answer: Data, full: bool, saved: bool) -> None:
    if not (now := answer["next"]):
        output.say("No unit that has yet to attack has a target.", "bold")
    else:
        _show_next(now)
        _show_plan(answer["plan"])
        _show_worth(answer)
        output.heading(
            "After the dice, run it again with these results only"
            if saved
            else "After the dice, add these results to the command"
        )
        output.paragraph("N is the wounds lost, or such as '2 models' or all.")
        flags = [f"--fired {shlex.quote(now['attacker'])}"]
        flags += [f"--played {shlex.quote(now['stratagem'])}"] if now["stratagem"] else []
        flags += [f"--lost {shlex.quote(fate['name'] + '=N')}" for fate in now["targets"]]
        output.say(f"  {' '.join(flags)}")  # One line, to be copied.
    some("Assumed", answer["assumed"], full=True)
    some("Nothing to attack", answer["idle"], full)
    some("Not applied", answer["ignored"], full, 5)
    some("Applied, but not checked against printed text", answer["unchecked"], full, 3)
    some("Notes", answer["notes"], full, 8)


def _aims(step: Data) -> dict[str, str]:
    """The weapons that go to each target, and whose they are where a like one goes elsewhere."""
    counts: dict[str, dict[str, int]] = {}
    for aim in step["weapons"]:
        like = [each for each in step["weapons"] if each["name"] == aim["name"]]
        split = all(any(each[key] != aim[key] for each in like) for key in ("target", "bearer"))
        name = f"{aim['name']} of {aim['bearer']}" if split and aim["bearer"] else aim["name"]
        own = counts.setdefault(aim["target"], {})
        own[name] = own.get(name, 0) + aim["count"]
    return {t: ", ".join(f"{n} x {name}" for name, n in own.items()) for t, own in counts.items()}


def _extras(step: Data) -> Iterator[str]:
    if step["stratagem"]:
        yield f"Use {step['stratagem']} ({step['cost']} CP)."
    if risk := step["hazardous"]:
        tests = f"{risk['tests']} {output.plural('test', risk['tests'])}"
        cost = f"{risk['mortal_wounds']['mean']:.1f} mortal wounds on average"
        slain = risk["models_slain"]
        lost = f", {output.percent(1 - slain['pmf'][0], 0)} to lose a model" if slain else ""
        yield f"Hazardous: {tests}, {cost}{lost}."


def _show_next(now: Data) -> None:
    output.say(f"Now: {now['attacker']}", "bold")
    fates = {fate["name"]: fate for fate in now["targets"]}
    for target, weapons in _aims(now).items():
        fate = fates[target]
        outcome = f"{fate['wounds_lost']['mean']:.1f} of {fate['wounds']} wounds"
        outcome += f", {output.percent(fate['p_wipe'], 0)} to destroy"
        output.paragraph(f"{target}: {weapons} ({outcome})", "  at ")
    for line in (*_extras(now), now["why"]):
        output.paragraph(line)


def _show_plan(plan: Data) -> None:
    output.heading("The whole plan, if it had to be fixed before any dice")
    for number, step in enumerate(plan["steps"], 1):
        output.paragraph(f"{step['attacker']} (+{step['value']:.1f})", f"  {number:>2}. ")
        for target, weapons in _aims(step).items():
            output.paragraph(f"{target}: {weapons}", "      at ")
        for line in _extras(step):
            output.paragraph(line, "      ")
    aimed = {aim["target"] for step in plan["steps"] for aim in step["weapons"]}
    rows = [
        [
            fate["name"],
            f"{fate['worth']:g}",
            output.percent(fate["p_wipe"]),
            f"{fate['models_slain']['mean']:.1f} of {fate['models']}",
            f"{fate['wounds_lost']['mean']:.1f} of {fate['wounds']}",
            f"{fate['value']:.1f}",
        ]
        for fate in sorted(plan["targets"], key=lambda fate: -fate["value"])
        if fate["name"] in aimed or fate["kill"]
    ]
    output.say()
    output.named_rows(["Target", "Worth", "Destroyed", "Slain", "Wounds lost", "Value"], rows)
    for fate in (each for each in plan["targets"] if each["kill"]):
        verdict = "met" if fate["p_wipe"] >= fate["kill"] - 1e-12 else "NOT MET"
        output.paragraph(f"Asked: {100 * fate['kill']:.4g}% to destroy {fate['name']}: {verdict}.")


def _show_worth(answer: Data) -> None:
    figures = {
        "Each unit at its own best target": answer["obvious"]["value"],
        f"This plan ({answer['gain']:+.1f})": answer["plan"]["value"],
        "Planning again after each unit": answer["best"],
        "No play can beat": answer["bound"],
    }
    bound = answer["bound"]
    rows = [
        [label, f"{value:.1f}", output.percent(round(value / bound, 9), 0) if value else ""]
        for label, value in figures.items()
        if value is not None
    ]
    output.block([f"Exact mean, in {_COUNTS[answer['goal']]}", "", "Of the bound"], rows)
