// The Risk page.

import { bars, chanceCell, distribution, heatMap, lead, tiles } from "../charts.js";
import { bullets, button, card, fixed, h, note, percent, table, words } from "../dom.js";
import { chips, fieldsOf, row } from "../fields.js";
import { convergence, flow } from "./risk-pictures.js";

const TABLE_SIDE = 12;

const start = () => ({
  battle: { armies: 11 },
  territories: [{ armies: 10 }],
  wanted: { chance: "80%" },
  seed: 2,
});

const battle = ({ state }) => ({
  ...state.battle,
  defenders: state.territories.map(({ armies = "", variants }) =>
    variants ? { armies, variants } : { armies },
  ),
});

function territory(page, data, index) {
  const { territories } = page.state;
  const f = fieldsOf(data, `defenders[${index}].`);
  if (territories.length === 1 && !data.variants)
    return row("one", f.stepper("armies", "Defenders"));
  const variants = [
    ["", "Nothing"],
    ...Object.keys(page.choices.risk_variants).map((name) => [name, words(name)]),
  ];
  const remove = button("✕", () => page.edit(() => territories.splice(index, 1)), {
    "aria-label": `Remove territory ${index + 1}`,
    disabled: territories.length === 1,
  });
  return row(
    "territory",
    f.stepper("armies", `Territory ${index + 1}`),
    f.select("variants", "It has", variants),
    remove,
  );
}

function form(page) {
  const { state, choices } = page;
  const f = fieldsOf(state.battle);
  const add = () => page.edit(() => state.territories.push({ armies: 2 }));
  const variants = Object.entries(choices.risk_variants).map(([name, summary]) =>
    f.toggle(name, words(name), summary),
  );
  return [
    card(
      "Battle",
      row("one", f.stepper("armies", "Attacking armies")),
      h(
        "div",
        { "data-field": "defenders" },
        state.territories.map((data, index) => territory(page, data, index)),
      ),
      chips(
        "Counting",
        button("+ Another territory", add, { "data-focus": "add" }),
        f.toggle("all_attack", "None stays home"),
      ),
    ),
    card(
      "Variants",
      chips(
        "Variants",
        f.toggle("balanced_blitz", "Balanced Blitz"),
        f.toggle("best_defence", "Defender picks dice"),
        variants,
      ),
      row(
        "two",
        f.number("commanders", "Attacking commanders", "0"),
        f.number("defence_commanders", "Defending commanders", "0"),
        f.number("stop_at", "Stop with this many left", "0"),
        f.select("stopping", "Those kept back", [
          ["", "Never roll"],
          ["full-dice", "Roll until then"],
        ]),
      ),
    ),
  ];
}

function odds(answer) {
  const { territories, after_win: won, after_loss: lost } = answer;
  const whole = territories.length > 1 ? `all ${territories.length} territories` : "the territory";
  const chain = territories.map((each, index) => [
    `${index + 1}: ${each.defenders} defending`,
    each.p_take,
  ]);
  const advice = answer.advice.map((each) => [each.roll.join(" "), each.dice]);
  return [
    lead(
      percent(answer.p_win),
      `chance to take ${whole}.`,
      tiles(
        won && ["Attackers left, if it falls", fixed(won.attackers_left.mean)],
        lost && ["Defenders left, if it holds", fixed(lost.defenders_left.mean)],
      ),
      note(answer.counting),
      bullets("Rules in force", answer.notes),
    ),
    territories.length > 1 &&
      card("Along the chain", bars(["Territory", "Chance to take it"], chain, percent, 1)),
    h(
      "div.pair.wide",
      null,
      card("Attackers left", distribution("Armies", answer.attackers_left)),
      card("Defenders left", distribution("Armies", answer.defenders_left)),
    ),
    advice.length > 0 &&
      card("The defender's dice", table(["Against the roll", "Roll this many"], advice, "tall")),
  ];
}

function results(page) {
  const { state } = page;
  const request = () => battle(page);
  const without = (...keys) =>
    Object.fromEntries(Object.entries(request()).filter(([key]) => !keys.includes(key)));
  const needed = (answer) => [
    h(
      "p.says",
      null,
      "It takes ",
      h("b", null, `${answer.armies} armies`),
      `: ${percent(answer.p_win)}.`,
    ),
    note(answer.counting),
  ];
  const grid = (answer) => {
    const cell = (r, c) => {
      const open = () =>
        page.edit(() => {
          state.battle.armies = answer.armies[r];
          state.territories = [{ ...state.territories[0], armies: answer.defenders[c] }];
        });
      return chanceCell(answer.p_win[r][c], open);
    };
    return [
      note(`Per cent to win: attacking armies down, defenders across. ${answer.counting}`),
      heatMap("Armies", answer.armies, answer.defenders, cell),
    ];
  };
  const side = (typed) => Math.min(Math.max(Number(typed) || 0, TABLE_SIDE), 30);
  const tableRequest = () => {
    const [first] = request().defenders;
    return {
      ...request(),
      armies: side(state.battle.armies) + (Number(state.battle.stop_at) || 0),
      defenders: [{ ...first, armies: side(first.armies) }],
    };
  };
  const again = () => {
    state.seed += 1;
    page.changed(0);
  };
  const panels = [
    {
      route: "risk",
      request,
      show: odds,
      exact: (answer) => [["Chance to win", answer.p_win]],
      glance: (answer) => [h("strong", null, percent(answer.p_win)), " to win"],
    },
    {
      route: "risk-needed",
      title: "Armies needed",
      hint: "For a sure enough win",
      controls: row(
        "two",
        fieldsOf(state.wanted).text("chance", "Chance wanted", { inputmode: "decimal" }),
      ),
      request: () => ({ ...without("armies"), ...state.wanted }),
      show: needed,
    },
    {
      route: "risk-table",
      title: "The table",
      hint: "Every matchup, as a heat map",
      request: tableRequest,
      show: grid,
    },
    {
      route: "risk-flow",
      title: "The flow of the battle",
      hint: "Every way that it can go",
      request,
      show: flow,
    },
    {
      route: "page/convergence",
      title: "Simulation",
      hint: "Watch it close in on the exact figure",
      controls: button("Roll again", again),
      request: () => ({ ...request(), seed: state.seed }),
      show: convergence,
    },
  ];
  return panels.map((options) => page.panel(options).element);
}

export default { tab: "Risk", title: "Risk", start, form, results };
