"""`oddsmith game`: start a saved game, record what happens in it, and see how it stands."""

import base64
import os
import sys
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from oddsmith import api, files
from oddsmith.cli import output
from oddsmith.cli.army import Attach, list_request
from oddsmith.cli.flags import FLAGS, Flag, as_flags, signed
from oddsmith.cli.game_file import game_request, in_game, read_game
from oddsmith.cli.options import (
    Db,
    Json,
    Listing,
    Panelled,
    Text,
    Texts,
    argument,
    ask,
    flag,
    option,
)
from oddsmith.errors import InputError, blaming
from oddsmith.fielding.game import SIDES, Game, stated

Data = Mapping[str, Any]
File = Annotated[Path, argument("The game: a .toml, .yaml or .json file.", "FILE")]

_PLACE = "Where it stands, and what it did"
_OWN_WORDS = {
    "cover": "It has cover. With --target: the target has cover from it.",
    "engaged": "It is in close combat, with whatever it shoots at.",
    "distance": "Inches to the enemy, or to --target.",
}
_FLAGS = (
    Flag("models-left", "set", "models_left", "Models still standing; 0 if it is destroyed."),
    Flag("wounds-left", "set", "wounds_left", "Wounds left on its damaged model."),
    Flag("lost", "set", "lost", "A model just slain, by name or wargear. Repeatable.", "list"),
    Flag("wounded", "set", "wounded", "The damaged model. Default: the plainest."),
    Flag("with", "set", "with", "Switch an ability on. Repeatable.", "list"),
    Flag("without", "set", "without", "Switch an ability off. Repeatable.", "list"),
    Flag("fired", "set", "fired", "It has shot this turn.", "switch"),
    Flag("fought", "set", "fought", "It has fought this turn.", "switch"),
    Flag("reach", "set", "reach", "It can attack only this enemy unit. Repeatable.", "list"),
    Flag("cp", "set", "cp", "The side's command points."),
    *(
        each._replace(
            place="set",
            panel=_PLACE,
            help=_OWN_WORDS.get(each.name, each.help.replace("The attacker", "It")),
        )
        for each in FLAGS
        if each.place == "situation" and not each.name.startswith(("target-", "below-", "damaged"))
    ),
)

game = typer.Typer(
    cls=Listing,
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Keep a game's lists, losses and command points in a file, for --game.\n\n"
    "Example: oddsmith game new game.toml mine.txt theirs.txt",
)


@game.command()
def new(
    file: File,
    army: Annotated[str, argument("Your list; - is standard input.", "ARMY")],
    enemy: Annotated[str, argument("Theirs.", "ENEMY")],
    attach: Attach = None,
    enemy_attach: Annotated[Texts, option("The same, in ENEMY.", "'LEADER + UNIT'")] = None,
    edition: Annotated[str, option("Use 10e or 11e, not the lists' own.")] = "",
    source: Annotated[str, option("Use only datacards, 40kdc, bsdata, wahapedia or user.")] = "",
    link: Annotated[bool, flag("--link", "Keep the lists' paths, and no copy of them.")] = False,
    overwrite: Annotated[bool, flag("--overwrite", "Replace a file that is there.")] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Start a game between two lists.

    Example: oddsmith game new game.toml mine.txt theirs.rosz
    """
    with blaming(file):
        files.format_of(file)
    if file.resolve() in (Path(army).resolve(), Path(enemy).resolve()):
        raise InputError(f"{file}: this is one of the lists. Name another file.")
    if file.exists() and not overwrite:
        raise InputError(f"{file}: the file is there already. Add --overwrite to replace it.")
    if army == enemy == "-" or (link and "-" in (army, enemy)):
        raise InputError("standard input can give just one list, and none to --link. Use a file.")
    data: dict[str, Any] = {"edition": edition, "source": source}
    for side, path, joined in zip(SIDES, (army, enemy), (attach, enemy_attach), strict=True):
        held = {"file": os.path.relpath(path, file.parent)} if link else {"list": _copy(path)}
        data[side] = held | {"attach": joined, "cp": 0}
    started = Game.read(data)
    answer = ask(api.game, db, {"game": started.with_lists(file.parent).to_data()})
    files.write_document(file, started.to_data())
    output.emit(answer, as_json, _show)


def _copy(path: str) -> str | dict[str, str]:
    """A list as its text, or as its bytes if it is none."""
    packed = list_request(path)["base64"]
    try:
        return files.decode(base64.b64decode(packed)) or {"base64": packed}
    except InputError:
        return {"base64": packed}


@game.command()
def show(file: File, db: Db = None, as_json: Json = False) -> None:
    """Show each unit as it stands.

    Example: oddsmith game show game.toml
    """
    request = {"game": game_request(file)}
    with in_game(file):
        output.emit(ask(api.game, db, request), as_json, _show)


def set_(
    changes: dict[str, Any],
    file: File,
    unit: Annotated[str, argument("A name or a number. Default: the side.", "[UNIT]")] = "",
    side: Annotated[Text, option("army or enemy. Default: the unit's, or army.")] = None,
    target: Annotated[Text, option("Set the situation of its attacks on this enemy only.")] = None,
    untrue: Annotated[Texts, flag("--not", "No longer so: cover, fired. Repeatable.")] = None,
    clear: Annotated[bool, flag("--clear", "First forget all that was set for it.")] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Record a unit's losses, switches or situation, or a side's command points.

    \b
    oddsmith game set game.toml "Boyz #2" --models-left 6 --cover
    oddsmith game set game.toml Hellblaster --target Trukk --distance 11
    oddsmith game set game.toml --side enemy --cp 2 --with "Waaagh!"
    """
    for name in untrue or ():
        field = name.replace("-", "_")
        # Against one target, a stated "no" overrides what is said of the unit.
        changes[field] = False if target and field != "distance" else None
        if field not in (each.field for each in _FLAGS):
            raise InputError(f"{name!r} is not one of this command's flags.", field="--not")
    if not (changes or clear):
        raise InputError("say what has changed, such as --models-left 3. See --help.")
    if unit and "cp" in changes:
        raise InputError("command points are a side's. Leave out the unit.", field="--cp")
    if not unit and changes.keys() - {"cp", "with", "without"}:
        raise InputError("name the unit that this is true of.")
    if target:
        with blaming("--target"):
            stated(changes)
    change = {"side": side, "unit": unit, "target": target, "set": changes, "clear": clear}
    _record(file, change, db, as_json)


def _set(**given: Any) -> None:
    typed = {each.field: given.pop(each.parameter) for each in _FLAGS}
    set_({field: value for field, value in typed.items() if value}, **given)


game.command("set", cls=Panelled)(signed(_set, set_, _FLAGS))


@game.command("next")
def next_turn(file: File, db: Db = None, as_json: Json = False) -> None:
    """Start a turn: forget who fired, fought, stood still, advanced or charged, and their reach.

    Example: oddsmith game next game.toml
    """
    _record(file, {"new_turn": True}, db, as_json)


def _record(file: Path, change: Data, db: Path | None, as_json: bool) -> None:
    """Change the file, and show what that changed."""
    saved, whole = read_game(file), game_request(file)
    with in_game(file):
        before = ask(api.game, db, {"game": whole})
    with as_flags({"side": "side", "target": "target"}):
        changed = ask(api.record, db, {"game": whole, **change})
    after = ask(api.game, db, {"game": changed})
    save_game(file, saved, changed)
    output.emit(after, as_json, lambda answer: _show(answer, before))


def save_game(file: Path, saved: Game, changed: Data) -> None:
    """Write a game over the one `saved` in a file. A list that it linked to stays a link."""
    data = dict(changed)
    for side in SIDES:
        if path := saved.player(side).file:
            data[side] = {"file": path} | {k: v for k, v in data[side].items() if k != "list"}
    _keep_comments(file, saved)
    files.write_document(file, data)


def _keep_comments(file: Path, saved: Game) -> None:
    """Writing drops a file's comments, so a file that has any is first copied."""
    raw = files.read_bytes(file)
    if files.decode(raw).count("#") > repr(saved.to_data()).count("#"):
        names = (file.with_name(f"{file.name}.{n}.bak") for n in count(1))
        with files.writing(copy := next(name for name in names if not name.exists())) as draft:
            draft.write_bytes(raw)
        print(f"The file's comments are kept in {copy}.", file=sys.stderr)


def _show(answer: Data, before: Data | None = None) -> None:
    """Both sides, or only what differs from `before`."""
    if answer == before:
        output.say("Recorded.")
    if facts := _facts(answer["situation"]):
        output.say(f"For every attack: {', '.join(facts)}.")
    for side, foe in (SIDES, SIDES[::-1]):
        force = answer[side]
        if before and force == before[side]:
            continue
        cp = [] if force["cp"] is None else [f"{force['cp']} CP"]
        output.heading(", ".join([f"{force['name']} ({side})", *cp, *_switches(force)]))
        names = {unit["number"]: unit["name"] for unit in answer[foe]["units"]}
        rows = [
            [unit["number"], unit["name"], _strength(unit), ", ".join(_state(unit, force, names))]
            for unit in force["units"]
            if not (before and unit in before[side]["units"])
        ]
        if rows:
            output.table(["#", "Unit", "Left", ""], rows, left=(1, 2, 3))
        if not before:
            output.bullets("Unresolved", force["unresolved"])


def _strength(unit: Data) -> str:
    if unit["destroyed"]:
        return "destroyed"
    parts = []
    for each in unit["members"]:
        hurt = each["wounds_left"] != each["wounds"]
        wounds = f"{each['wounds_left']}/{each['wounds']} W"
        models = f"{each['models_left']}/{each['models']}"
        lone = each["models"] == 1 and each["wounds"]
        left = wounds if lone else f"{models} (one on {wounds})" if hurt else models
        parts.append(left if each["models_left"] else "dead")
    return " + ".join(parts)


def _switches(own: Data, shared: Data | None = None) -> list[str]:
    return [
        f"{key} {name}"
        for key in ("with", "without")
        for name in own[key]
        if not (shared and name in shared[key])
    ]


def _facts(situation: Data, cover: str = "cover") -> list[str]:
    words = {
        cover if key == "cover" else key.replace("_", " "): value
        for key, value in situation.items()
        if value is not None
    }
    inches = [f'{words.pop("distance"):g}"'] if "distance" in words else []
    return inches + [word if value else f"not {word}" for word, value in words.items()]


def _state(unit: Data, force: Data, foes: Mapping[int, str]) -> list[str]:
    if unit["destroyed"]:
        return []
    words = [*_facts(unit["situation"]), *(key for key in ("fired", "fought") if unit[key])]
    words += _switches(unit, force)
    if unit["reach"] is not None:
        words.append(f"reaches {' and '.join(foes[n] for n in unit['reach']) or 'nothing'}")
    words += [
        f"at {foes[t['number']]}: {' '.join(_facts(t['situation'], 'target in cover'))}"
        for t in unit["targets"]
    ]
    return [*words, unit["problem"]] if unit["problem"] else words
