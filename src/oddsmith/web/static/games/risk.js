// The Risk page.

import { bars, chanceCell, distribution, heatMap, lead, tiles } from "../charts.js";
import { bullets, button, capital, card, fixed, h, note, percent, plural, table, words } from "../dom.js";
import { chips, fieldsOf, row } from "../fields.js";
import { convergence, flow } from "./risk-pictures.js";

const TABLE_SIDE = 12;
const TABLE_REACH = 200;

const start = () => ({
  battle: { armies: 11 },
  territories: [{ armies: 10 }],
  wanted: { chance: "80%" },
  seed: Math.floor(Math.random() * 1e9),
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
    ...Object.entries(page.choices.risk_variants).map(([name, { summary }]) => [
      name,
      `${words(name)}: ${summary}`,
    ]),
  ];
  const remove = button("✕", () => page.edit(() => territories.splice(index, 1)), {
    "aria-label": `Remove territory ${index + 1}`,
    disabled: territories.length === 1,
  });
  return row(
    "territory",
    f.stepper("armies", `Territory ${index + 1}`),
    remove,
    f.select("variants", "It has", variants, { wide: true }),
  );
}

/** A fold for each game's variants. */
function variants(page, f) {
  const all = Object.entries(page.choices.risk_variants);
  const more = {
    "Global Domination": f.tick("balanced_blitz", "Balanced Blitz", "The game's reshaped odds"),
    "2210 AD": row(
      "two",
      f.number("commanders", "Attacking commanders", "0"),
      f.number("defence_commanders", "Defending commanders", "0"),
    ),
  };
  const fold = (game) => {
    const own = all.filter(([, variant]) => variant.game === game);
    const ticks = own.map(([name, { summary }]) => f.tick(name, words(name), capital(summary)));
    return page.options(game, game, [ticks, more[game]]);
  };
  return [...new Set(all.map(([, { game }]) => game))].map(fold);
}

/** Dice can turn any battle, though a double may round its chance to 1. */
const uncertain = (chance, answer) => (answer.balanced_blitz ? chance : Math.min(chance, 1 - 1e-9));

function form(page) {
  const { state } = page;
  const f = fieldsOf(state.battle);
  const add = () => page.edit(() => state.territories.push({ armies: 2 }));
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
      "Play",
      f.tick("best_defence", "Defender picks dice", "After seeing the attack, and as best it can"),
      row(
        "two",
        f.number("stop_at", "Stop with this many left", "0"),
        f.select("stopping", "Those kept back", [
          ["", "Never roll"],
          ["full-dice", "Roll until then"],
        ]),
      ),
    ),
    card("Variants, by game", variants(page, f)),
  ];
}

function odds(answer) {
  const { territories, after_win: won, after_loss: lost } = answer;
  const whole = territories.length > 1 ? `all ${territories.length} territories` : "the territory";
  const chain = territories.map((each, index) => [
    `${index + 1}: ${each.defenders} defending`,
    uncertain(each.p_take, answer),
  ]);
  const advice = answer.advice.map((each) => [each.roll.join(" "), each.dice]);
  return [
    lead(
      percent(uncertain(answer.p_win, answer)),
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
      h("b", null, plural(answer.armies, "army", "armies")),
      `: ${percent(answer.p_win)}.`,
    ),
    note(answer.counting),
  ];
  const grid = (answer) => {
    const [armies, defenders] = [answer.armies, answer.defenders].map((all) => all.slice(-TABLE_SIDE));
    const chances = answer.p_win.slice(-TABLE_SIDE).map((line) => line.slice(-TABLE_SIDE));
    const cell = (r, c) => {
      const open = () =>
        page.edit(() => {
          state.battle.armies = armies[r];
          state.territories[0].armies = defenders[c];
        });
      return chanceCell(uncertain(chances[r][c], answer), open);
    };
    return [
      note(`Per cent to win: attacking armies down, defenders across. ${answer.counting}`),
      heatMap("v", armies, defenders, cell),
    ];
  };
  // The table is a window that ends just past the battle's own numbers.
  const end = (typed, least) => Math.max(Math.min((Number(typed) || 0) + 2, TABLE_REACH), least);
  const tableRequest = () => {
    const [first, ...rest] = request().defenders;
    const idle = (state.battle.all_attack ? 0 : 1) + (Number(state.battle.stop_at) || 0);
    return {
      ...request(),
      armies: end(state.battle.armies, idle + TABLE_SIDE),
      defenders: [{ ...first, armies: end(first.armies, TABLE_SIDE) }, ...rest],
    };
  };
  const again = () => {
    state.seed = start().seed;
    page.changed(0);
  };
  const panels = [
    {
      route: "risk",
      request,
      show: odds,
      exact: (answer) => [["Chance to win", answer.p_win]],
      glance: (answer) => [h("strong", null, percent(uncertain(answer.p_win, answer))), " to win"],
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
