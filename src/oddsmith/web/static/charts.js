// Charts. Each prints its numbers or has a table of them, so none depends on colour.

import { fixed, h, note, percent, svg, table } from "./dom.js";

const VISIBLE = 0.0005;
const MOST_ROWS = 22;
const MOST_LISTED = 400;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** A bar filled to `share`, and its figure. `mark` is a second share to compare it with. */
export const bar = (share, text, kind = "", mark) =>
  h(
    "span.meter",
    { class: kind },
    h("span.track", { "--share": share || 0 }, mark != null && h("i", { "--mark": mark })),
    h("span.figure", null, text),
  );

/** Rows of [label, number], as bars on one scale. */
export function bars(
  header,
  rows,
  format = fixed,
  most = Math.max(...rows.map((each) => each[1])),
) {
  return table(
    header,
    rows.map(([label, value]) => [label, bar(value / most, format(value))]),
    "bars",
  );
}

export const lead = (figure, sentence, ...more) =>
  h(
    "section.card.lead",
    null,
    h("p.verdict", { role: "status" }, h("strong", null, figure), " ", h("span", null, sentence)),
    more,
  );

export const tiles = (...pairs) =>
  h(
    "dl.tiles",
    null,
    pairs
      .filter(Boolean)
      .map(([name, value]) => h("div", null, h("dt", null, name), h("dd", null, value))),
  );

function outcomes({ pmf, min = 0 }, least, length) {
  const values = Array.from({ length }, (_, place) => least + place);
  const rows = values.map((value) => ({ value, exactly: pmf[value - min] ?? 0 }));
  rows.reduceRight((above, each) => (each.atLeast = above + each.exactly), 0);
  return rows;
}

/** The chance of each outcome, exactly and at least, beside a `pinned` distribution if given. */
export function distribution(name, data, pinned) {
  const both = pinned ? [data, pinned] : [data];
  const least = Math.min(...both.map(({ min = 0 }) => min));
  const length = Math.max(...both.map(({ min = 0, pmf }) => min + pmf.length)) - least;
  const [all, before] = both.map((each) => outcomes(each, least, length));
  const top = all.reduce((most, each) => Math.max(most, each.exactly), 0);
  const likely = (each, place) =>
    each.exactly >= Math.min(VISIBLE, top / 200) || before?.[place].exactly >= VISIBLE;
  const rows = all.slice(all.findIndex(likely), all.findLastIndex(likely) + 1);
  const line = (each) => {
    const old = before?.[each.value - least].atLeast;
    const cells = [
      bar(each.exactly / top, percent(each.exactly)),
      bar(each.atLeast, percent(each.atLeast), "second", old),
    ];
    return [each.value, ...cells, ...(before ? [percent(old)] : [])];
  };
  const step = Math.ceil(rows.length / MOST_LISTED);
  const some = rows.filter((_, place) => place % step === 0);
  const listed = table(
    [name, "Exactly", "At least", ...(before ? ["Pinned"] : [])],
    some.map(line),
    "bars spread",
  );
  const trimmed = all.some(
    (each) => each.exactly > 0 && (each.value < rows[0].value || each.value > rows.at(-1).value),
  );
  const caveat = trimmed && note("Outcomes beyond these are each rarer than 1 in 2,000.");
  if (rows.length <= MOST_ROWS) return [listed, caveat];
  return [
    h(
      "div.pair",
      null,
      columns(`${name}: exactly`, rows, "exactly"),
      columns(`${name}: at least`, rows, "atLeast"),
    ),
    h(
      "details",
      null,
      h("summary", null, step > 1 ? `The numbers, for one outcome in ${step}` : "The numbers"),
      listed,
    ),
    caveat,
  ];
}

function columns(title, rows, key) {
  const top = rows.reduce((most, each) => Math.max(most, each[key]), 0);
  const [left, width, height] = [42, 270, 120];
  const x = (place) => left + (place * width) / rows.length;
  const steps = rows
    .map((each, place) => `V${10 + height * (1 - each[key] / top)}H${x(place + 1)}`)
    .join("");
  const tick = (share) => {
    const place = Math.round(share * (rows.length - 1));
    return label(x(place + 0.5), height + 26, rows[place].value);
  };
  return figure(
    title,
    [330, 152],
    [0, 0.5, 1].map((share) =>
      gridLine(left, left + width, 10 + height * (1 - share), percent(share * top)),
    ),
    svg("path", {
      class: key === "exactly" ? "area" : "area second",
      d: `M${left} ${10 + height}${steps}V${10 + height}z`,
    }),
    [0, 0.25, 0.5, 0.75, 1].map(tick),
  );
}

export const label = (x, y, text, anchor = "middle") =>
  svg("text", { x, y, "text-anchor": anchor }, text);

export const gridLine = (x1, x2, y, text) => [
  svg("line", { class: "grid", x1, x2, y1: y, y2: y }),
  label(x1 - 5, y + 4, text, "end"),
];

export const figure = (title, size, ...children) =>
  h(
    "figure",
    null,
    h("figcaption", null, title),
    svg("svg", { viewBox: `0 0 ${size.join(" ")}`, role: "img", "aria-label": title }, children),
  );

/** A chance in whole per cent, never rounded to a certainty. */
export function chanceCell(chance, open) {
  const rounded = fixed(100 * chance, 0);
  const exact = percent(chance) === `${rounded}%`;
  const text = exact ? rounded : ({ 0: "<1", 100: ">99" }[rounded] ?? rounded);
  return { share: chance, text, title: percent(chance), open };
}

/** A grid of buttons. `cell(row, column)` gives a `share` for the shade, a `text` and an `open`. */
export function heatMap(corner, rows, columns, cell) {
  const draw = (r, c) => {
    const { share, text, open, title } = cell(r, c);
    const name = `${rows[r]} against ${columns[c]}: ${title ?? text}`;
    const attributes = { type: "button", "--share": share ?? 0, "aria-label": name, title: name };
    // A map that waits for a newer answer would open what is no longer asked.
    const onclick = (event) => event.target.closest("[aria-busy=true]") || open(event);
    return h(
      "button",
      { ...attributes, onclick, disabled: !open, "data-focus": `cell ${r} ${c}` },
      text,
    );
  };
  const heads = columns.map((name) => h("span", { title: name }, name));
  const cells = rows.map((_, r) => columns.map((_, c) => draw(r, c)));
  const map = table(
    [corner, ...heads],
    rows.map((name, r) => [name, ...cells[r]]),
    "heat",
  );
  map.addEventListener("keydown", (event) => {
    const [down, across] = ARROWS[event.key] ?? [];
    let r = cells.findIndex((line) => line.includes(event.target));
    if (down === undefined || r < 0) return;
    event.preventDefault();
    let c = cells[r].indexOf(event.target);
    do [r, c] = [r + down, c + across];
    while (cells[r]?.[c]?.disabled);
    cells[r]?.[c]?.focus();
  });
  return map;
}
