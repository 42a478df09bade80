"""What `matrix` and `best` share: the flags that hold for every attack, and long lists."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from oddsmith import files
from oddsmith.cli import options, output
from oddsmith.cli.flags import FLAGS, Flag, naming_flags, signed, state_from
from oddsmith.errors import InputError, blaming
from oddsmith.fielding.panel import read_panel
from oddsmith.warhammer.rules.ruleset_files import load_ruleset, ruleset_data
from oddsmith.warhammer.rules.scenario import Situation

Full = Annotated[bool, options.flag("--full", "Print every rule and note.")]

_MOST_LINES = 8
_SHARED = ("with", "without", "edition", "source", "ruleset")
_DEFENSIVE = ("damage-reduction", "halve-damage", "stealth")
_FLAGS = (
    Flag("panel", "own", "panel", "A TOML, YAML or JSON file of your own targets."),
    Flag("shooting", "own", "shooting", "Only shooting.", "switch"),
    Flag("melee", "own", "melee", "Only melee.", "switch"),
    *(flag for flag in FLAGS if flag.name in _SHARED or flag.place == "situation"),
    Flag("order", "scenario", "order", "The defender's: best, or such as best-save-first."),
    Flag("goal", "scenario", "goal", "What both play for: models, survive, wounds or points."),
)


def takes_terms(command: Callable[..., None], roles: Sequence[str] = ()) -> Callable[..., None]:
    """Give a command those flags, and the ones for the state and patches of these `roles`.

    Its first parameter receives their part of the request.
    """
    flags = (*_FLAGS, *(flag for flag in FLAGS if _role(flag) in roles))

    def run(**arguments: Any) -> None:
        given = {flag: arguments.pop(flag.parameter) for flag in flags}
        given = {flag: value for flag, value in given.items() if value}
        terms = _terms({flag: value for flag, value in given.items() if not _role(flag)})
        for role in roles:
            own = {flag.field: value for flag, value in given.items() if flag.place == role}
            patch = {
                "unit_keywords" if flag.name == "target-keywords" else flag.field: (
                    ", ".join(value) if flag.kind == "list" else value
                )
                for flag, value in given.items()
                if _role(flag) == role != flag.place
            }
            terms[f"{role}_state"] = state_from(role, own) | ({"patch": patch} if patch else {})
        command(terms, **arguments)

    return signed(run, command, flags)


def _role(flag: Flag) -> str:
    """The unit whose state a flag sets, or whose datasheet it patches, if either."""
    if flag.field == "count":
        return ""
    if flag.place in ("target", "unit", "group") or flag.name in _DEFENSIVE:
        return "target"
    return "attacker" if flag.place in ("attacker", "weapon", "effect") else ""


def _terms(given: dict[Flag, Any]) -> dict[str, Any]:
    terms = {flag.field: value for flag, value in given.items() if flag.place != "situation"}
    terms["situation"] = {f.field: value for f, value in given.items() if f.place == "situation"}
    with naming_flags():
        Situation.read(terms["situation"])
    phases = [phase for phase in ("shooting", "melee") if terms.pop(phase, False)]
    if len(phases) == 1:
        terms["phase"] = phases[0]
    if "ruleset" in terms:
        with blaming("--ruleset"):
            terms["ruleset"] = ruleset_data(load_ruleset(terms["ruleset"], folder=Path()))
    if path := terms.get("panel"):
        terms["panel"] = files.read_document(Path(path))
        with blaming(path):
            if not terms["panel"]:
                raise InputError("the file is empty. List your targets in it.")
            read_panel(terms["panel"])
    return terms


def some(title: str, lines: Sequence[str], full: bool, most: int = _MOST_LINES) -> None:
    """A section that counts its lines and, unless `full`, lists only the first."""
    if not full and len(lines) > most + 1:
        rest = f"{len(lines) - most:,} more: --full lists them."
        output.bullets(f"{title} ({len(lines):,})", [*lines[:most], rest])
    else:
        output.bullets(title, lines)
