"""An army matrix as one HTML page, which has no script and fetches nothing."""

from collections.abc import Iterable
from html import escape

from oddsmith.charts import matrix
from oddsmith.charts.matrix import MEASURES, Data

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #111; background: #fff; margin: 0 auto;
  max-width: 78rem; padding: 1rem; }
h2 { font-size: 1.15rem; margin: 1.8rem 0 .4rem; }
p, small { color: #4a535c; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .5rem; font-weight: normal; }
.wide { overflow-x: auto; }
.best th { border-bottom: 1px solid #999; }
.best tr > * { text-align: right; }
.best tr > :nth-child(-n+2) { text-align: left; }
.weak { background: #fdeee4; }
.grid { font-size: 13px; }
.grid td { text-align: center; border: 1px solid #fff; min-width: 2.2rem;
  position: relative; }
.grid i { position: absolute; top: 0; right: 0; width: 1em; font: bold 9px/1.1 system-ui;
  background: #e8b339; }
.grid thead th { vertical-align: bottom; line-height: 1.15; }
.grid thead div { writing-mode: vertical-rl; rotate: 180deg; max-height: 11rem; margin: auto;
  text-align: left; text-orientation: sideways; }
.grid th[scope=row] { text-align: right; min-width: 9rem; max-width: 22rem; }
.grid .count { color: #4a535c; }
.grid td span { display: none; margin: -.25rem -.5rem; padding: .4rem .3rem; }
fieldset { border: 0; border-bottom: 1px solid #ccc; margin: 1.5rem 0 0; padding: .5rem 0;
  position: sticky; top: 0; background: #fff; z-index: 1; }
label { display: inline-block; margin-right: 1rem; cursor: pointer; }
summary { font-weight: 600; margin-top: .8rem; cursor: pointer; }
li { overflow-wrap: anywhere; }
@media print { * { print-color-adjust: exact; } section { break-inside: avoid; } }
""" + "".join(
    f"main:has(#{name}:checked) .grid span.{name} {{ display: block; }}\n" for name in MEASURES
)
_OPEN = ("Not computed", "Unresolved")


def page(answer: Data) -> str:
    """The report of what `api.matrix` answered."""
    title = escape(matrix.title(answer))
    choices = "".join(
        f'<label><input type="radio" name="measure" id="{name}"'
        f"{' checked' if name == 'kill' else ''}> {measure.title}</label>"
        for name, measure in MEASURES.items()
    )
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{_STYLE}</style></head><body><main><h1>{title}</h1>",
        f"<p>{escape(matrix.conditions(answer))} Each unit attacks once, with the "
        f"weapons that do most. {escape(matrix.good_answer(answer))}</p>",
        *(_best_attacks(answer, side) for side in answer["answers"]),
        f'<div><fieldset aria-label="What the cells show">{choices}</fieldset>',
        "<p>Rows attack columns; darker is deadlier. Point at a cell for its numbers, its weapons "
        'and the rules not applied, which a "!" marks. Points count slain models only.</p>',
        *(_grid(answer, grid) for grid in answer["grids"]),
        "</div>",
        *(
            f"<details{' open' if heading in _OPEN else ''}>"
            f"<summary>{heading} ({len(lines)})</summary><ul>{_each('li', lines)}</ul></details>"
            for heading, lines in matrix.remarks(answer).items()
        ),
        f"<p>{'<br>'.join(escape(n) for n in answer['notes'] if n.startswith('Data:'))}</p>",
        "</main></body></html>\n",
    ]
    return "\n".join(parts)


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _best_attacks(answer: Data, side: str) -> str:
    rows = "".join(
        f"<tr{'' if entry['good'] else ' class=weak'}>"
        f"{_each('td', [*row, 'yes' if entry['good'] else 'no'])}</tr>"
        for entry, row in matrix.best_attacks(answer, side)
    )
    own = answer["enemy" if side == "army" else "army"]["name"]
    weak, total = len(answer["unanswered"][side]), len(answer["answers"][side])
    verdict = f"has no good answer to {weak} of" if weak else "answers all"
    return (
        f"<section><h2>{escape(own)} {verdict} {total} units</h2>"
        '<div class="wide"><table class="best">'
        f"<tr>{_each('th', [*matrix.BEST_HEADER, 'Good'])}</tr>{rows}</table></div></section>"
    )


def _grid(answer: Data, grid: Data) -> str:
    attackers, targets = (answer[grid[key]]["units"] for key in ("attackers", "targets"))
    head = "".join(f'<th scope="col"><div>{_name(unit)}</div></th>' for unit in targets)
    rows = [
        f'<tr><th scope="row">{_name(attacker)}</th>'
        + "".join(_cell(cell, attacker, target) for cell, target in zip(row, targets, strict=True))
        + f'<td class="count">{matrix.left_out(row, targets)}</td></tr>'
        for attacker, row in zip(attackers, grid["cells"], strict=True)
    ]
    counts = _each("td", (str(len(unit["ignored"]["defence"])) for unit in targets))
    return (
        f"<section><h2>{escape(matrix.grid_title(answer, grid))}</h2>"
        f'<div class="wide"><table class="grid"><thead><tr><td></td>{head}'
        '<th scope="col" class="count"><div>Rules not applied</div></th></tr></thead>'
        f'<tbody>{"".join(rows)}<tr class="count"><th scope="row">Rules not applied</th>{counts}'
        "</tr></tbody></table></div></section>"
    )


def _name(unit: Data) -> str:
    return escape(unit["name"]) + (f" <small>{unit['points']:g}</small>" if unit["points"] else "")


def _cell(cell: Data | None, attacker: Data, target: Data) -> str:
    if cell is None:
        return f'<td title="No weapon for this phase">{matrix.UNARMED}</td>'
    if cell["problem"]:
        return f'<td title="{escape(cell["problem"])}">{matrix.UNKNOWN}</td>'
    lines = [
        f"{attacker['name']} into {target['name']}",
        *(f"{each.title}: {each.text(cell[each.key])}" for each in MEASURES.values()),
        f"Weapons: {', '.join(cell['weapons'])}",
        *(f"Not applied: {line}" for line in cell["ignored"]),
    ]
    spans = "".join(
        '<span class="{}" style="background:#{};color:#{}">{}</span>'.format(
            name, *each.colours(cell, target), escape(each.text(cell[each.key]))
        )
        for name, each in MEASURES.items()
    )
    mark = "<i>!</i>" if cell["ignored"] else ""
    return f'<td title="{"&#10;".join(map(escape, lines))}">{spans}{mark}</td>'
