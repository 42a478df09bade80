// Every unit against every unit: as a heat map, or ranked for one unit.

import { bar, heatMap } from "../../charts.js";
import { bullets, card, fixed, h, note, notify, percent, plural } from "../../dom.js";
import { ask, withoutFlags } from "../../engine.js";
import { chips, fieldsOf, row, segments } from "../../fields.js";
import { blankSide, example, sideOf } from "../scenario.js";
import { factText, otherFacts, situationToggles, tableFacts } from "../settings.js";
import { trust, trustMark } from "../trust.js";
import { other, SIDES } from "./game.js";

const MEASURES = {
  share: "Share of wounds lost",
  p_wipe: "Chance to destroy",
  models_slain: "Models slain",
  per_100: "Points slain per 100 spent",
};
const NARROW = matchMedia("(max-width: 759px)");

/** Where the map was last scrolled to. It outlives the page, so that Back finds its place. */
let scrolled = { left: 0, top: 0 };

const isChance = (measure) => ["p_wipe", "share"].includes(measure);
const figure = (value, measure) =>
  value === null ? "n/a" : isChance(measure) ? percent(value) : fixed(value, 1);
const largest = (cells, measure) =>
  isChance(measure) ? 1 : Math.max(1e-9, ...cells.map((cell) => cell?.[measure] ?? 0));
const gridOf = ({ grids }, attackers, melee) =>
  grids.find((each) => each.attackers === attackers && each.melee === melee);
const distinct = (lines) => [...new Set(lines)].filter(Boolean).map(withoutFlags);

/** Go to the 40k page, with one cell's two units as they stand. */
function openFight({ table, asked, grid, measure }, row, column) {
  const { attackers, melee } = grid;
  table.page.go("40k", async () => {
    const fight = await ask("page/cell", { ...asked, cell: { attackers, melee, row, column } });
    const sides = fight.sides.map((side) =>
      side.target ? blankSide(side.target, [], []) : sideOf(side),
    );
    return { ...example(), sides, situation: fight.situation, melee, measure, fromGame: true };
  });
}

function wholeMap(shown) {
  const { answer, grid, measure } = shown;
  const most = largest(grid.cells.flat(), measure);
  const draw = (r, c) => {
    const cell = grid.cells[r][c];
    if (!cell) return { text: "–", title: "no attack" };
    if (cell.problem) return { text: "?", title: cell.problem, open: () => notify(cell.problem) };
    const [text, { length }] = [figure(cell[measure], measure), cell.ignored];
    return {
      share: cell[measure] / most,
      text: [text, length > 0 && trustMark(cell.ignored)],
      title: length ? `${text}, ${plural(length, "rule")} not applied` : text,
      open: () => openFight(shown, r, c),
    };
  };
  const names = (side) => answer[side].units.map((unit) => unit.name);
  const map = heatMap("Attacker", names(grid.attackers), names(grid.targets), draw);
  map.onscroll = () => (scrolled = { left: map.scrollLeft, top: map.scrollTop });
  queueMicrotask(() => map.scrollTo(scrolled));
  const legend = "Choose a cell to open that fight. A dash is out of reach, or has no weapon.";
  return {
    body: [map, note(legend, " A cell with no mark has all its rules applied.")],
    cells: grid.cells.flat(),
  };
}

function ranking(shown, place, threats) {
  const { answer, grid, measure } = shown;
  const fights = answer[threats ? grid.attackers : grid.targets].units.map((unit, n) => {
    const [r, c] = threats ? [n, place] : [place, n];
    return { unit, r, c, cell: grid.cells[r][c] };
  });
  const rated = fights.filter(({ cell }) => cell && !cell.problem);
  rated.sort((one, another) => another.cell[measure] - one.cell[measure]);
  const cells = rated.map(({ cell }) => cell);
  const most = largest(cells, measure);
  const line = ({ unit, r, c, cell }) => {
    const onclick = (event) => event.target.closest("[aria-busy=true]") || openFight(shown, r, c);
    const detail = `${percent(cell.p_wipe)} to destroy · ${fixed(cell.models_slain, 1)} slain`;
    return h(
      "li",
      null,
      h(
        "button",
        { type: "button", onclick, "data-focus": `fight ${r} ${c}` },
        h("span", null, h("b", null, unit.name), h("span.hint", null, detail)),
        bar(cell[measure] / most, figure(cell[measure], measure)),
        trustMark(cell.ignored),
      ),
    );
  };
  const without = (why, test) => {
    const names = fights.filter(test).map(({ unit }) => unit.name);
    return names.length > 0 && note(`${why}: ${names.join(", ")}.`);
  };
  const body = [
    h("ol.ranked", { "aria-label": threats ? "Threats" : "Targets" }, rated.map(line)),
    rated.length
      ? without("Out of reach, or no weapon", ({ cell }) => !cell)
      : note(`No attack in this phase: there is no weapon for it, or nothing is in reach.`),
    without("Not answered", ({ cell }) => cell?.problem),
  ];
  return { body, cells };
}

/** The unit that the ranking is for, and the controls that choose it. */
function chosenUnit(table, answer) {
  const { view } = table;
  const sides = answer.enemy.panel ? ["army"] : SIDES;
  const all = sides.flatMap((side) =>
    answer[side].units.map(({ name, number }, place) => {
      const whose = sides.length > 1 ? (side === "army" ? "Yours: " : "Theirs: ") : "";
      return { side, place, id: `${side} ${number}`, label: whose + name };
    }),
  );
  const { cells = [] } = gridOf(answer, view.attackers, view.melee) ?? {};
  const own = all.filter((each) => each.side === view.attackers);
  const first = own.find(({ place }) => cells[place]?.some(Boolean)) ?? own[0] ?? all[0];
  const unit = all.find((each) => each.id === view.unit) ?? first;
  const threats = sides.length > 1 && Boolean(view.threats);
  const choice = { unit: unit.id };
  const menu = fieldsOf(choice).select(
    "unit",
    "Rank for",
    all.map(({ id, label }) => [id, label]),
    { after: () => table.look(choice) },
  );
  const ways = [
    [false, "Targets"],
    [true, "Threats"],
  ];
  const way =
    sides.length > 1 && segments("Rank", ways, threats, (threats) => table.look({ threats }));
  return { ...unit, threats, menu, way };
}

/** Who attacks, and in which phase. The map and the planner share both. */
export function whoAndWhen(table, who) {
  const { view } = table;
  const sides = [
    ["army", "You attack"],
    ["enemy", "They attack"],
  ];
  const phases = [
    [false, "Shooting"],
    [true, "Fighting"],
  ];
  return [
    who && segments("Who attacks", sides, view.attackers, (attackers) => table.look({ attackers })),
    segments("Phase", phases, view.melee, (melee) => table.look({ melee })),
  ];
}

/** The controls for the game's own `situation`. */
export function forEveryAttack(table) {
  const facts = { ...table.game.situation };
  const toggles = chips(
    "Situation",
    situationToggles(facts),
    otherFacts(facts),
    tableFacts(table.page, facts),
  );
  toggles.oninput = () =>
    table.record("a change for every attack", (game) => (game.situation = { ...facts }));
  return table.page.options("everywhere", "For every attack", toggles);
}

export const waitingNote = () =>
  note("A rule that needs a distance, or another fact of the table, waits until a card gives it.");

/** What a game lays over every attack. Its controls are far below the numbers. */
export function everywhere({ game: { situation = {} } }) {
  const facts = Object.entries(situation).map((fact) => factText(fact).toLowerCase());
  return facts.length > 0 && h("p.remark", null, `For every attack: ${facts.join(", ")}.`);
}

/** What was not read or could not be answered, which no fold may hide. */
function omissions(answer) {
  const lists = [answer.army, answer.enemy];
  const cells = answer.grids.flatMap((grid) => grid.cells.flat());
  const lines = distinct([
    ...[...lists.flatMap((list) => list.units), ...cells].map((each) => each?.problem),
    ...lists.flatMap((list) => list.unresolved.map((line) => `${list.name}, ${line}`)),
  ]);
  return (
    lines.length > 0 &&
    h("div.trust.partial.omitted", null, bullets("Not read, or not answered", lines))
  );
}

export function mapOf(table, answer, asked) {
  const { view } = table;
  const layout = view.layout ?? (NARROW.matches ? "unit" : "map");
  const one = layout === "unit" && chosenUnit(table, answer);
  const wanted = one ? (one.threats ? other(one.side) : one.side) : view.attackers;
  const attackers = answer.enemy.panel ? "army" : wanted;
  const grid = gridOf(answer, attackers, view.melee);
  const shown = { table, answer, asked, grid, measure: view.measure ?? "share" };
  const { body, cells } = one ? ranking(shown, one.place, one.threats) : wholeMap(shown);
  const all = (key) => distinct(cells.flatMap((cell) => cell?.[key] ?? []));
  const measures = Object.entries(MEASURES).map(([key, name]) => [
    key === "share" ? "" : key,
    name,
  ]);
  const layouts = [
    ["unit", "Unit"],
    ["map", "All"],
  ];
  const gap = ({ name, best }) =>
    `${name}: ${best ? `at best ${percent(best.share)} of its wounds, from ${best.name}` : "nothing can attack it"}`;
  // The library's advice on attaching a leader is for the command line.
  const notes = answer.notes.map((line) =>
    line.replace(/To attach one, .*/, "Its card can attach one."),
  );
  return [
    card(
      `${answer[grid.attackers].name} against ${answer[grid.targets].name}`,
      omissions(answer),
      one && row("one", one.menu),
      h(
        "div.toolbar.views",
        null,
        one?.way,
        whoAndWhen(table, !one && !answer.enemy.panel),
        fieldsOf(view).select("measure", "Show", measures, { after: () => table.look() }),
        segments("Layout", layouts, layout, (layout) => table.look({ layout })),
      ),
      everywhere(asked),
      body,
      cells.some(Boolean) && [
        trust({ ignored: all("ignored"), unchecked: all("unchecked"), notes }),
        waitingNote(),
      ],
      table.rules,
      bullets("No good answer, shooting or fighting, to", answer.unanswered[grid.targets].map(gap)),
      table.page.fold("map notes", "Notes", bullets("What was assumed", distinct(notes))),
    ),
  ];
}
