"""What every picture of an army matrix shares: its measures, colours, titles and remarks."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from oddsmith.charts.numbers import number

Data = Mapping[str, Any]
UNARMED, UNKNOWN = "-", "?"
_SHADES = ("f7fbff", "deebf7", "c6dbef", "9ecae1", "6baed6", "2171b5", "08519c", "08306b")
_HARMLESS = "(no effect on an attack is recorded)"


class Measure(NamedTuple):
    """A number of each cell, as a heat map shows it."""

    key: str
    title: str
    short: str
    kind: str
    """`chance`, `mean` or `points`."""
    whole: str | int
    """What takes the darkest shade: a number, or the key of one of the target's."""

    def text(self, value: Any) -> str:
        """A value in at most four characters, which never rounds to nothing or to certainty.

        >>> [MEASURES["kill"].text(value) for value in (0, 0.001, "1/3", 0.999, 1.0, None)]
        ['0%', '<1%', '33%', '>99%', '100%', '?']
        """
        if value is None:
            return UNKNOWN
        size = number(value)
        if self.kind == "mean":
            return "<0.1" if 0 < size < 0.05 else f"{size:.{int(size < 99.95)}f}"
        if self.kind == "points":
            return "<1" if 0 < size <= 0.5 else f"{size:.0f}"
        return "<1%" if 0 < size <= 0.005 else ">99%" if 0.995 <= size < 1 else f"{size:.0%}"

    def colours(self, cell: Data, target: Data) -> tuple[str, str]:
        """A cell's background and text, as six hex digits each. Darker is deadlier."""
        whole = target[self.whole] if isinstance(self.whole, str) else self.whole
        share = number(cell[self.key] or 0) / whole if whole else 0
        shade = min(int(share * len(_SHADES)), len(_SHADES) - 1)
        return _SHADES[shade], "ffffff" if shade > 4 else "111111"


MEASURES = {
    "kill": Measure("p_wipe", "Chance to destroy the unit", "Kill", "chance", 1),
    "slain": Measure("models_slain", "Mean models slain", "Slain", "mean", "models"),
    "wounds": Measure("share", "Mean share of its wounds lost", "Wounds", "chance", 1),
    "points": Measure("points_destroyed", "Mean points destroyed", "Points", "points", "points"),
    "trade": Measure("per_100", "Points destroyed for each 100 spent", "Per 100", "points", 100),
}


def phase(melee: bool) -> str:
    return "melee" if melee else "shooting"


def title(answer: Data) -> str:
    """Who meets whom."""
    return f"{answer['army']['name']} against {answer['enemy']['name']}"


def grid_title(answer: Data, grid: Data) -> str:
    """Who attacks whom, and how."""
    attackers, targets = (answer[grid[key]]["name"] for key in ("attackers", "targets"))
    return f"{attackers} {'fighting' if grid['melee'] else 'shooting at'} {targets}"


def cells(answer: Data) -> Iterator[tuple[Data, Data, Data, Data]]:
    """Every attack's grid, attacker, target and cell."""
    for grid in answer["grids"]:
        attackers, targets = (answer[grid[key]]["units"] for key in ("attackers", "targets"))
        for attacker, row in zip(attackers, grid["cells"], strict=True):
            for target, cell in zip(targets, row, strict=True):
                if cell:
                    yield grid, attacker, target, cell


def conditions(answer: Data) -> str:
    """The situation and the rules that every attack shares, in a sentence or two."""
    settings = answer["settings"]
    situation = settings["situation"]
    said = [
        name.replace("_", " ") + ("" if value is True else f" {value}")
        for name, value in situation.items()
    ]
    said += [
        f"{key} {value if isinstance(value, str) else value.get('name', 'of your own')}"
        for key, default in (("ruleset", ""), ("order", "best"), ("goal", "models"))
        if (value := settings.get(key, default)) != default
    ]
    if answer.get("in_game"):
        states = ", ".join(("each unit's own in the game", *said))
        return f"Situation: {states}. Where no distance is given, every weapon is in range."
    reach = "" if "distance" in situation else " Every weapon is in range."
    return f"Situation: {', '.join(said) or 'no cover, no charge, beyond half range'}.{reach}"


def good_answer(answer: Data) -> str:
    """What makes an attack a good answer."""
    phases = " or ".join(dict.fromkeys(phase(grid["melee"]) for grid in answer["grids"]))
    share = f"{answer['good']}% of a unit's wounds"
    return f"A good answer takes {share}, on average, with one unit's {phases}."


def left_out(row: list[Data | None], targets: list[Data]) -> int:
    """How many rules are not applied in a row's attacks, besides those of the targets."""
    lines = set[str]()
    for cell, target in zip(row, targets, strict=True):
        lines |= set(cell["ignored"] if cell else ()) - set(target["ignored"]["defence"])
    return len(lines)


def best_attacks(answer: Data, side: str) -> list[tuple[Data, list[str]]]:
    """The answer to each of a side's units, the worst first, and its row under `BEST_HEADER`."""
    rows = []
    for entry in (*answer["unanswered"][side], *(e for e in answer["answers"][side] if e["good"])):
        best = entry["best"]
        doubt = f" ({entry['unknown']} not computed)" if entry["unknown"] else ""
        attack = f"{best['name']}, {phase(best['melee'])}" if best else "none"
        numbers = [each.text(best[each.key]) if best else UNARMED for each in MEASURES.values()]
        rows.append((entry, [entry["name"], attack + doubt, *numbers]))
    return rows


BEST_HEADER = ["Target", "Best attack", *(measure.short for measure in MEASURES.values())]


def not_applied(lines: list[str]) -> list[str]:
    """Each line once, with those last that are not known to change the odds."""
    return sorted(dict.fromkeys(lines), key=lambda line: line.endswith(_HARMLESS))


def remarks(answer: Data) -> dict[str, list[str]]:
    """All that the reader should know beside the numbers, under its headings."""
    sides = answer["army"], answer["enemy"]
    units = [unit for side in sides for unit in side["units"]]
    attacks = list(cells(answer))
    failed = [unit["problem"] for unit in units if unit["problem"]] + [
        f"{attacker['name']} into {target['name']}, {phase(grid['melee'])}: {cell['problem']}"
        for grid, attacker, target, cell in attacks
        if cell["problem"] and not (attacker["problem"] or target["problem"])
    ]
    found = {
        "Not computed": failed,
        "Unresolved": [f"{s['name']}: {line}" for s in sides for line in s["unresolved"]],
        "Rules not applied": not_applied([line for *_, c in attacks for line in c["ignored"]]),
        "Switched on": [f"{u['name']}: {line}" for u in units for line in u["switched_on"]],
        "Could be switched on": [line for unit in units for line in unit["available"]],
        "Notes": answer["notes"],
    }
    return {heading: list(dict.fromkeys(lines)) for heading, lines in found.items() if lines}
