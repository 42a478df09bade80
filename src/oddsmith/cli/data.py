"""`oddsmith data`: browsing, querying and filling the store of datasheets."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from oddsmith import api
from oddsmith.cli import output
from oddsmith.cli.data_transfer import export, fetch, import_source, update
from oddsmith.cli.options import Db, Json, Listing, Text, Texts, argument, ask, flag, option
from oddsmith.datasheets.catalogue import Scope
from oddsmith.datasheets.query import cell_text

Faction = Annotated[Text, option("Only this faction.")]
Edition = Annotated[Text, option("11e or 10e.")]
Source = Annotated[Text, option("datacards, 40kdc, bsdata, wahapedia or user.")]

data = typer.Typer(
    cls=Listing,
    no_args_is_help=True,
    rich_markup_mode=None,
    help='Browse and import datasheets.\n\nExample: oddsmith data show "Intercessor Squad"',
)
data.command("import")(import_source)
data.command()(fetch)
data.command()(update)
data.command()(export)


@data.command()
def show(
    name: Annotated[str, argument('A unit, such as "10 Boyz + Warboss".')],
    faction: Faction = None,
    edition: Edition = None,
    source: Source = None,
    switched_on: Annotated[Texts, flag("--with", "Turn on an ability or a detachment.")] = None,
    without: Annotated[Texts, option("Turn off an ability.")] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Show a unit's profiles, weapons and switches.

    Example: oddsmith data show "Intercessor Squad" --with "Gladius Task Force"
    """
    request = {"name": name, "faction": faction, "edition": edition, "source": source}
    answer = ask(api.datasheet, db, request | {"with": switched_on, "without": without})
    output.emit(answer, as_json, _show_unit)


def _roll(value: int | None) -> str:
    return f"{value}+" if value and value < 7 else "-"


def _show_unit(unit: Mapping[str, Any]) -> None:
    target = unit["target"]
    price = "" if unit["points"] is None else f", {unit['points']:g} points"
    origin = ", ".join(filter(None, (unit["faction"], unit["edition"], unit["source"])))
    output.say(f"{target['name']} ({origin}){price}", "bold")
    output.say(", ".join(target.get("keywords", ())))
    rows = [
        [g["name"], g.get("count", 1), g.get("toughness", target["toughness"]), g["wounds"]]
        + [_roll(g.get(field)) for field in ("save", "invuln", "fnp")]
        for g in target["groups"]
    ]
    output.block(["Models", "Count", "T", "W", "Save", "Invulnerable", "Feel No Pain"], rows)
    _show_weapons("Carried", unit["weapons"], counts=True)
    _show_weapons("Other weapons", unit["other_weapons"], counts=False)
    sizes = [
        f"{size['models']}" + (f" ({size['points']:g} points)" if size["points"] else "")
        for size in unit["sizes"]
    ]
    output.say()
    lists = {"Sizes": sizes, "Can join": unit["leads"], "Detachments": unit["detachments"]}
    for title, names in lists.items():
        if names:
            output.say(f"{title}: {', '.join(names)}")
    output.bullets("On (turn off with --without NAME)", unit["applied"])
    output.bullets("Available (turn on with --with NAME)", list(dict.fromkeys(unit["available"])))
    output.bullets("Not applied", unit["ignored"])
    output.bullets("Not checked against printed text", unit["unchecked"])
    output.bullets("Notes", unit["notes"])


def _show_weapons(title: str, weapons: Sequence[Mapping[str, Any]], *, counts: bool) -> None:
    rows = [
        [
            f"{w.get('count', 1)} × {w['name']}" if counts else w["name"],
            "Melee" if w.get("melee") else f'{w["range"]:g}"' if w.get("range") else "-",
            w["attacks"],
            _roll(w.get("skill")),
            w.get("strength", "-"),
            w.get("ap", 0),
            w.get("damage", 1),
            ", ".join(w.get("keywords", ())),
        ]
        for w in sorted(weapons, key=lambda weapon: weapon.get("melee", False))
    ]
    if rows:
        output.block([title, "Range", "A", "Skill", "S", "AP", "D", "Keywords"], rows, left=(0, 7))


@data.command("list")
def list_units(
    faction: Annotated[Text, option("List this faction's units.")] = None,
    edition: Edition = None,
    source: Source = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """List the factions in the store, or one faction's units.

    Example: oddsmith data list --faction Necrons
    """
    answer = ask(api.datasheets, db, {"faction": faction, "edition": edition, "source": source})
    output.emit(answer, as_json, _show_units if faction or source == "user" else _show_factions)


def _show_factions(answer: Mapping[str, Any]) -> None:
    counts = Counter((u["faction"], u["edition"], u["source"]) for u in answer["units"])
    rows = [(*place, count) for place, count in counts.items()]
    output.table(["Faction", "Edition", "Source", "Units"], rows, left=(0, 1, 2))
    lines = [" ".join(filter(None, source.values())) for source in answer["sources"]]
    output.bullets("Sources", lines)
    output.say()
    output.say("Add --faction NAME to see its units.")


def _show_units(answer: Mapping[str, Any]) -> None:
    rows = [
        (u["name"] + (" [Legends]" if u["legends"] else ""), *(u[key] for key in Scope._fields))
        for u in answer["units"]
    ]
    if rows:
        output.table(["Unit", "Faction", "Edition", "Source"], rows, left=range(4))
    else:
        output.say("No unit has a name like that.")


@data.command()
def search(
    words: Annotated[list[str], argument("Part of a unit's name.")],
    faction: Faction = None,
    edition: Edition = None,
    source: Source = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Find units by name.

    Example: oddsmith data search terminator --faction "Death Guard"
    """
    request = {"name": " ".join(words), "faction": faction, "edition": edition, "source": source}
    output.emit(ask(api.datasheets, db, request), as_json, _show_units)


@data.command()
def sql(
    query: Annotated[str, argument('One SELECT. "SHOW TABLES" lists the tables.')],
    file: Annotated[
        Path | None, flag("--output -o", "Write a .csv, .json or .parquet file.")
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Run a read-only query.

    Example: oddsmith data sql "SELECT DISTINCT name, strength FROM weapons WHERE strength > 12"
    """
    output.emit(ask(api.sql, db, {"query": query}, output=file), as_json, _show_rows)


def _show_rows(answer: Mapping[str, Any]) -> None:
    if "written" in answer:
        output.say(f"Wrote {answer['written']:,} rows to {answer['file']}.")
        return
    columns, rows = answer["columns"], answer["rows"]
    words = [i for i, c in enumerate(columns) if any(isinstance(r[c], str | list) for r in rows)]
    output.table(columns, [list(map(cell_text, row.values())) for row in rows], left=words)
    output.say(f"{len(rows):,} {output.plural('row', len(rows))}")


@data.command()
def check(
    name: Annotated[Text, argument("Only units with names like this.")] = None,
    faction: Faction = None,
    edition: Edition = None,
    source: Source = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """List where two sources of one edition disagree.

    Example: oddsmith data check --faction Necrons
    """
    request = {"name": name, "faction": faction, "edition": edition, "source": source}
    output.emit(ask(api.disagreements, db, request), as_json, _show_differences)


def _show_differences(answer: Mapping[str, Any]) -> None:
    if not answer["agreement"]:
        output.say("No unit is in two sources. Add a source with 'oddsmith data fetch'.")
        return
    for each in answer["differences"]:
        output.say(f"{each['unit']} ({each['faction']}, {each['edition']}): {each['about']}")
        for source, value in zip(each["sources"], each["values"], strict=True):
            output.say(f"  {source:<10} {value}")
    kinds = ("models", "points", "weapons")
    rows = [
        [" and ".join(pair["sources"]), pair["edition"], pair["units"]]
        + [f"{pair[kind]['agree']:,} of {pair[kind]['compared']:,}" for kind in kinds]
        for pair in answer["agreement"]
    ]
    output.heading("Agreement")
    output.table(["Sources", "Edition", "Units", "Profiles", "Points", "Weapons"], rows)


@data.command()
def coverage(
    faction: Faction = None,
    edition: Edition = None,
    source: Source = None,
    outdated: Annotated[bool, flag("--outdated", "List the texts that the book lacks.")] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Count the combat abilities that are modelled, by faction.

    Example: oddsmith data coverage --source datacards
    """
    answer = ask(api.coverage, db, {"faction": faction, "edition": edition, "source": source})
    output.emit(answer, as_json, lambda answer: _show_coverage(answer, outdated))


def _show_coverage(answer: Mapping[str, Any], outdated: bool) -> None:
    keys = ("modelled", "partly_modelled", "not_modelled", "from_book", "unchecked")
    for source, own in groupby(answer["factions"], lambda row: (row["source"], row["edition"])):
        counts = {row["faction"]: [row[key] for key in keys] for row in own}
        counts["All"] = [sum(column) for column in zip(*counts.values(), strict=True)]
        rows = [
            [name, total := sum(row[:3]), *(f"{n / (total or 1):.0%}" for n in row)]
            for name, row in counts.items()
        ]
        headings = ["Combat abilities", "Whole", "In part", "Gap", "From the book", "Unchecked"]
        output.block([" ".join(source), *headings], rows)
    if outdated:
        output.bullets("Texts that the book lacks", answer["outdated"] or ["None"])
    elif answer["outdated"]:
        output.say(f"The book lacks {len(answer['outdated']):,} texts. --outdated lists them.")
