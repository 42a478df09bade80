// Two army lists, and every unit of one against every unit of the other.

import { base64, link } from "../address.js";
import { heatMap } from "../charts.js";
import { bullets, button, card, fixed, h, note, notify, percent } from "../dom.js";
import { ask, withoutFlags } from "../engine.js";
import { chips, fieldsOf, row, segments } from "../fields.js";
import { blankSide, example, sideOf } from "./scenario.js";
import { situationToggles, tableFacts } from "./settings.js";

const LISTS = { army: "Your list", enemy: "Their list" };
const MOST_BYTES = 2_500_000;
const MOST_SHOWN = 100_000;
const MEASURES = {
  share: "Share of wounds lost",
  p_wipe: "Chance to destroy",
  models_slain: "Models slain",
  per_100: "Points slain per 100 spent",
};

const start = () => ({
  lists: { army: {}, enemy: {} },
  situation: {},
  view: { attackers: "army", melee: false },
});
const isGiven = (list) => Boolean(list.text?.trim() || list.base64);

/** A file as a list: as text if it is short and plainly text, and otherwise as its bytes. */
async function fromFile(file) {
  const bytes = await file.arrayBuffer();
  const text = new TextDecoder().decode(bytes);
  return file.size > MOST_SHOWN || /[\0\uFFFD]/.test(text)
    ? { name: file.name, base64: base64(bytes) }
    : { text };
}

function listCard(page, [key, title]) {
  const { lists } = page.state;
  const put = (list) => page.edit(() => (lists[key] = { ...list, edition: lists[key].edition }));
  const take = async (file) => {
    if (file?.size > MOST_BYTES)
      return notify(
        `${file.name} is over ${MOST_BYTES / 1e6} MB. Export the list as text or .rosz.`,
      );
    if (document.activeElement.matches("textarea")) document.activeElement.blur();
    if (file) put(await fromFile(file));
  };
  const hint =
    key === "army"
      ? "Paste a list here, or drop its file."
      : "Paste or drop theirs. Without it, the targets are standard ones.";
  const box = lists[key].base64
    ? h(
        "div.actions",
        { "data-field": key },
        h("b", null, lists[key].name),
        button("Remove", () => put({})),
      )
    : fieldsOf(lists[key]).text("text", `${title}, as text`, {
        lines: 6,
        placeholder: hint,
        "data-field": key,
      });
  const onchange = (event) => take(event.target.files[0]);
  const file = h("input", { type: "file", onchange, "data-focus": `file ${key}` });
  const held = [...new Set(page.choices.sources.map((each) => each.edition))];
  const editions = [["", "As the list says"], ...held.map((name) => [name, `Read it as ${name}`])];
  const element = card(
    title,
    row("one", box),
    row(
      "upload",
      h("label.field", null, h("span", null, "Or a file: text, .ros, .rosz or JSON"), file),
      fieldsOf(lists[key], `${key}.`).select("edition", "Edition", editions),
    ),
  );
  const drag = (over) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    element.classList.toggle("over", over);
    if (event.type === "drop") take(event.dataTransfer.files[0]);
  };
  return Object.assign(element, {
    ondragover: drag(true),
    ondragleave: drag(false),
    ondrop: drag(false),
  });
}

const form = (page) => [
  h(
    "div.sides",
    null,
    Object.entries(LISTS).map((each) => listCard(page, each)),
  ),
  h("div.situation", null, chips("Situation", situationToggles(page), tableFacts(page))),
];

/** Go to the 40k page, with one cell's two units. */
async function openFight(request, grid, cell, place) {
  const side = async (list, name) => sideOf(await ask("page/unit", { army: request[list], name }));
  try {
    const { melee, attackers, targets } = grid;
    const scenario =
      !cell.matchup &&
      (await ask("matrix-scenario", { ...request, cell: { attackers, melee, ...place } }));
    const sides = [await side(attackers, String(grid.units[place.row].number))];
    sides.push(
      scenario ? blankSide(scenario.target, [], []) : await side(targets, cell.matchup.target),
    );
    location.hash = await link("40k", { ...example(), sides, melee, situation: request.situation });
    scrollTo({ top: 0, behavior: "instant" });
  } catch (error) {
    notify(error.message);
  }
}

function map(answer, request, grid, measure) {
  const [rows, columns] = [grid.attackers, grid.targets].map((key) => answer[key].units);
  const isChance = ["p_wipe", "share"].includes(measure);
  const most = isChance
    ? 1
    : Math.max(1e-9, ...grid.cells.flat().map((cell) => cell?.[measure] ?? 0));
  const draw = (r, c) => {
    const cell = grid.cells[r][c];
    if (!cell) return { text: "–", title: `no ${grid.melee ? "melee" : "ranged"} weapons` };
    if (cell.problem) return { text: "?", title: cell.problem, open: () => notify(cell.problem) };
    const value = cell[measure];
    const text = value === null ? "n/a" : isChance ? percent(value) : fixed(value, 1);
    return {
      share: value / most,
      text,
      open: () => openFight(request, { ...grid, units: rows }, cell, { row: r, column: c }),
    };
  };
  const names = (units) => units.map((unit) => unit.name);
  return heatMap("Attacker", names(rows), names(columns), draw);
}

function caveats(answer) {
  const lists = [answer.army, answer.enemy];
  const units = lists.flatMap((list) => list.units);
  const cells = answer.grids.flatMap((grid) => grid.cells.flat()).filter(Boolean);
  const distinct = (lines) => [...new Set(lines)].filter(Boolean).map(withoutFlags);
  const unread = [
    ...lists.flatMap((list) => list.unresolved.map((line) => `${list.name}, ${line}`)),
    ...[...units, ...cells].map((each) => each.problem),
  ];
  const more = [
    bullets("Not applied", distinct(cells.flatMap((cell) => cell.ignored))),
    bullets("Notes", distinct(answer.notes)),
  ];
  return card(
    "What is left out",
    bullets("Not read, or not answered", distinct(unread)),
    h("details", null, h("summary", null, "Rules not applied, and notes"), more),
  );
}

function results(page) {
  const { lists, situation, view } = page.state;
  const request = () =>
    isGiven(lists.army)
      ? { army: lists.army, enemy: isGiven(lists.enemy) ? lists.enemy : null, situation }
      : null;

  function show(answer, asked) {
    if (!answer)
      return h(
        "section.card",
        null,
        note("Add your list to see what each unit does to each of theirs."),
      );
    const attackers = answer.enemy.panel ? "army" : view.attackers;
    const grid = answer.grids.find(
      (each) => each.attackers === attackers && each.melee === view.melee,
    );
    const set = (key) => (value) => {
      view[key] = value;
      panel.draw();
    };
    const measures = Object.entries(MEASURES).map(([key, name]) => [
      key === "share" ? "" : key,
      name,
    ]);
    const controls = h(
      "div.toolbar.views",
      null,
      !answer.enemy.panel &&
        segments(
          "Who attacks",
          [
            ["army", "You attack"],
            ["enemy", "They attack"],
          ],
          attackers,
          set("attackers"),
        ),
      segments(
        "Phase",
        [
          [false, "Shooting"],
          [true, "Fighting"],
        ],
        view.melee,
        set("melee"),
      ),
      fieldsOf(view).select("measure", "Show", measures, { after: () => panel.draw() }),
    );
    const gap = ({ name, best }) =>
      `${name}: ${best ? `at best ${percent(best.share)} of its wounds, from ${best.name}` : "nothing can attack it"}`;
    const title = `${answer[grid.attackers].name} against ${answer[grid.targets].name}`;
    return [
      card(
        title,
        controls,
        map(answer, asked, grid, view.measure ?? "share"),
        note("Choose a cell to open that fight. A dash is a unit with no weapon for this phase."),
        bullets(
          "No good answer, shooting or fighting, to",
          answer.unanswered[grid.targets].map(gap),
        ),
      ),
      caveats(answer),
    ];
  }

  const glance = () => "The heat map of every fight";
  const panel = page.panel({ route: "matrix", request, show, glance });
  return panel.element;
}

export default { tab: "Armies", title: "Army against army", start, form, results };
