// The Warhammer Underworlds page.

import { bars, chanceCell, distribution, heatMap, lead } from "../charts.js";
import { bullets, card, h, note, percent, words } from "../dom.js";
import { chips, fieldsOf, row, segments } from "../fields.js";

const SYMBOLS = {
  attack: ["hammers", "swords", "both", "focus", "channel"],
  defence: ["shield", "dodge", "both"],
};
const OUTCOMES = {
  p_hit: "Hit",
  p_draw: "Draw",
  p_fail: "Fail",
  p_critical: "Hit with a crit",
  p_overrun: "Overrun",
  p_stand_fast: "Stand fast",
  p_backlash: "Backlash",
};

const start = () => ({
  attack: { dice: 3, symbol: "swords" },
  defence: { dice: 1, symbol: "shield" },
  rules: { edition: 1 },
  blows: {},
});

function roll(state, side, label) {
  const f = fieldsOf(state[side]);
  const dice = f.stepper("dice", label);
  dice.querySelector("input").dataset.field = side;
  return row(
    "two",
    dice,
    f.select(
      "symbol",
      `${words(side)} symbol`,
      SYMBOLS[side].map((name) => [name, words(name)]),
    ),
  );
}

function form(page) {
  const { state } = page;
  const [f, blows] = [fieldsOf(state.rules), fieldsOf(state.blows)];
  const toggles = (...names) => names.map((name) => f.toggle(name, words(name)));
  const editions = segments(
    "Edition",
    [
      [1, "First edition"],
      [2, "Second edition"],
    ],
    state.rules.edition,
    (edition) => (state.rules.edition = edition),
  );
  return [
    h("div.toolbar", null, editions),
    card(
      "Attack",
      roll(state, "attack", "Attack dice"),
      row(
        "stats",
        f.number("damage", "Damage", "1"),
        f.number("support", "Supporters", "0"),
        f.number("rerolls", "Re-rolls", "0"),
      ),
      chips("Abilities", toggles("cleave", "ensnare", "brutal", "grievous", "stagger")),
      page.options(
        "more",
        "More",
        row(
          "two",
          f.text("on_crit", "Abilities on a crit", { placeholder: "such as cleave" }),
          f.text("innate", "Innate symbols", { placeholder: "such as hammer" }),
          f.select("reroll_policy", "Dice re-rolled", [
            ["", "Misses"],
            ["best", "Whichever is best"],
          ]),
          f.text("defence_innate", "Target's innate symbols"),
        ),
      ),
    ),
    card(
      "Target",
      roll(state, "defence", "Defence dice"),
      row(
        "two",
        f.number("defence_support", "Its supporters", "0"),
        f.number("defence_rerolls", "Its re-rolls", "0"),
      ),
      chips("State", toggles("guard", "staggered", "trapped", "cover")),
      row(
        "two",
        blows.number("wounds", "Wounds left", "any"),
        blows.number("times", "Times attacked", "1"),
      ),
    ),
  ];
}

function odds(answer) {
  const outcomes = Object.entries(OUTCOMES)
    .filter(([key]) => key in answer)
    .map(([key, name]) => [name, answer[key]]);
  const out = answer.take_out;
  const after = out?.attacks.map((each, index) => [`After attack ${index + 1}`, each.p_out]);
  return [
    lead(
      percent(answer.p_hit),
      `chance to hit with ${answer.attack} against ${answer.defence}, in the ${answer.edition}.`,
      bullets("Notes", answer.notes),
    ),
    card("One attack", bars(["Outcome", "Chance"], outcomes, percent, 1)),
    out &&
      card(
        `Taking it out: ${percent(answer.p_take_out)}`,
        bars(["Attacks", "Out of action"], after, percent, 1),
      ),
    card("Damage", distribution("Damage", (out ?? answer).damage)),
  ];
}

function results(page) {
  const { state } = page;
  const written = (side) => `${state[side].dice ?? ""} ${state[side].symbol}`;
  const request = () => ({
    ...state.rules,
    ...state.blows,
    attack: written("attack"),
    defence: written("defence"),
  });
  const grid = (answer) => {
    const parts = (text) => ({ dice: text.split(" ")[0], symbol: text.split(" ")[1] });
    const cell = (r, c) => {
      const open = () =>
        page.edit(() =>
          Object.assign(state, {
            attack: parts(answer.attacks[r]),
            defence: parts(answer.defences[c]),
          }),
        );
      return chanceCell(answer.p_hit[r][c], open);
    };
    return [
      note("Per cent to hit, with the abilities and support chosen."),
      heatMap("Attack", answer.attacks, answer.defences, cell),
    ];
  };
  return [
    page.panel({
      route: "underworlds",
      request,
      show: odds,
      exact: (answer) => [
        ["Chance to hit", answer.p_hit],
        answer.take_out && ["Chance to take it out", answer.p_take_out],
      ],
      glance: (answer) => [h("strong", null, percent(answer.p_hit)), " to hit"],
    }).element,
    page.panel({
      route: "underworlds-table",
      title: "The table",
      hint: "Every attack against every defence",
      request: () => state.rules,
      show: grid,
    }).element,
  ];
}

export default { tab: "Underworlds", title: "Warhammer Underworlds", start, form, results };
