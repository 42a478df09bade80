"""`oddsmith army`: what a list holds, and what in it could not be matched."""

import base64
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from oddsmith import api, files
from oddsmith.cli import output
from oddsmith.cli.options import Db, Json, Texts, argument, ask, option
from oddsmith.lists.army import Unresolved
from oddsmith.lists.checks import listing
from oddsmith.lists.formats import MAX_BYTES

Attach = Annotated[Texts, option("Join a leader to a unit. Repeatable.", "'LEADER + UNIT'")]


def list_request(file: str | Path, attach: Texts = None) -> dict[str, Any]:
    """A list's file, or standard input for `-`, as the api takes it."""
    if str(file) != "-":
        raw = files.read_bytes(Path(file), MAX_BYTES)
    else:
        if sys.stdin.isatty():
            end = "Ctrl+Z and Enter" if sys.platform == "win32" else "Ctrl+D"
            print(f"Paste the list, then press {end} on a new line.", file=sys.stderr)
        raw, file = sys.stdin.buffer.read(MAX_BYTES + 1), "standard input"
    return {"base64": base64.b64encode(raw).decode("ascii"), "name": str(file), "attach": attach}


def army(
    file: Annotated[
        str, argument("The list. Without it, or with -, standard input.", "FILE")
    ] = "-",
    faction: Annotated[str, option("Use this faction, not the list's own.")] = "",
    edition: Annotated[str, option("Use 10e or 11e, not the list's own.")] = "",
    source: Annotated[str, option("Use only datacards, 40kdc, bsdata, wahapedia or user.")] = "",
    attach: Attach = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Read an army list: its units, wargear, leaders and points.

    It reads the text of the official app, in five languages, New Recruit, WTC, ListForge,
    BattleBase, IronBuilt and WarOrgan, and New Recruit's JSON, .ros and .rosz.

    Example: oddsmith army my-list.txt
    """
    scope = {"faction": faction, "edition": edition, "source": source}
    answer = ask(api.army, db, list_request(file, attach) | scope)
    output.emit(answer, as_json, _show)


def _show(army: Mapping[str, Any]) -> None:
    units = army["units"]
    title = [army["name"], army["faction"], ", ".join(army["detachments"])]
    output.say(" | ".join(filter(None, title)) or "Army list", "bold")
    counts = {"unit": len(units), "model": army["models"]}
    size = ", ".join(f"{n:,} {output.plural(noun, n)}" for noun, n in counts.items())
    output.say(f"{size}, {army['points']:,} points ({army['edition']}, {army['format']})")
    output.say()
    width = max(len(unit["name"]) for unit in units)
    output.say(f"  {'#':>3}  {'Unit':<{width}}  Models  Points", "dim")
    for unit in units:
        points = "?" if unit["points"] is None else f"{unit['points']:,}"
        row = f"{unit['number']:>3}  {unit['name']:<{width}}  {unit['models']:>6}  {points:>6}"
        output.say(f"  {row}  {', '.join(_remarks(unit))}".rstrip(), "bold")
        _show_wargear(unit)
    output.bullets("Unresolved", [str(Unresolved(**each)) for each in army["unresolved"]])
    of_units = [
        f"{unit['name']} (unit {unit['number']}): {line}"
        for unit in units
        for line in (*unit["notes"], *(f"incomplete: {why}" for why in unit["incomplete"]))
    ]
    output.bullets("Notes", [*army["notes"], *of_units])


def _show_wargear(unit: Mapping[str, Any]) -> None:
    lines = [(f"{g['count']} {g['name']}", g["wargear"]) for g in unit["groups"]]
    if unit["wargear"] and not any(wargear for _, wargear in lines):
        lines = [(", ".join(models for models, _ in lines), unit["wargear"])]
    for models, wargear in lines:
        label = f"{models}: " if unit["models"] > 1 else ""
        output.say(f"         {label}{listing(wargear) or 'default wargear'}")


def _remarks(unit: Mapping[str, Any]) -> list[str]:
    remarks = (["Warlord"] if unit["warlord"] else []) + unit["enhancements"] + unit["options"]
    if unit["attached_to"]:
        verb = "supports" if unit["role"] == "support" else "leads"
        remarks.insert(0, f"{verb} unit {unit['attached_to']}")
    return [*remarks, "no profiles"] if unit["datasheet"] is None else remarks
