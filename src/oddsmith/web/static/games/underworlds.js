// The Warhammer Underworlds page.

import { bars, chanceCell, distribution, heatMap, lead } from "../charts.js";
import { bullets, card, h, note, notify, percent, words } from "../dom.js";
import { chip, chips, fieldsOf, row, segments } from "../fields.js";

const SYMBOLS = {
  attack: ["hammers", "swords", "both", "focus", "channel"],
  defence: ["shield", "dodge", "both"],
};
const SPELLS = ["focus", "channel"];
const ABILITIES = ["cleave", "ensnare", "brutal", "grievous", "stagger"];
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

const editionOf = ({ state, choices }) => choices.underworlds_editions[state.rules.edition] ?? {};

/** Whether the edition has the rule behind a field or a symbol. Most are named alike. */
const has = (page, name) =>
  editionOf(page)[SPELLS.includes(name) ? "magic" : name.replace(/^defence_/, "")] !== false;

const singular = (dice) => dice.replace(/^(1 \w+)s$/, "$1");

/** Change the edition, and take off whatever the new one does not allow. */
function setEdition(page, edition) {
  const { rules, attack } = page.state;
  rules.edition = edition;
  const dropped = Object.keys(rules).filter((name) => !has(page, name));
  if (editionOf(page).one_ability)
    dropped.push(...ABILITIES.filter((name) => rules[name] && has(page, name)).slice(1));
  for (const name of dropped) delete rules[name];
  if (!has(page, attack.symbol)) {
    dropped.push(attack.symbol);
    attack.symbol = "swords";
  }
  if (dropped.length)
    notify(`Taken off for the ${editionOf(page).name}: ${dropped.map(words).join(", ")}.`);
}

function abilities(page, offered) {
  const { rules } = page.state;
  const single = editionOf(page).one_ability;
  const one = (name) => {
    const set = (on) =>
      page.edit(() => {
        for (const other of on && single ? ABILITIES : [name]) delete rules[other];
        if (on) rules[name] = true;
      });
    return chip(words(name), rules[name], set, { "data-field": name });
  };
  return [
    chips("Abilities", ABILITIES.filter(offered).map(one)),
    single && note("An attack uses one ability."),
  ];
}

function roll(page, side, label) {
  const { state } = page;
  const f = fieldsOf(state[side]);
  const dice = f.stepper("dice", label);
  dice.querySelector("input").dataset.field = side;
  return row(
    "two",
    dice,
    f.select(
      "symbol",
      `${words(side)} symbol`,
      SYMBOLS[side].filter((name) => has(page, name)).map((name) => [name, words(name)]),
    ),
  );
}

function form(page) {
  const { state } = page;
  const [f, blows] = [fieldsOf(state.rules), fieldsOf(state.blows)];
  // An older link may hold what its edition lacks. That is shown, and refused, but never hidden.
  const offered = (name) => has(page, name) || name in state.rules;
  const toggles = (...names) => names.filter(offered).map((name) => f.toggle(name, words(name)));
  const editions = segments(
    "Edition",
    [
      [1, "First edition"],
      [2, "Second edition"],
    ],
    state.rules.edition,
    (edition) => page.edit(() => setEdition(page, edition)),
  );
  return [
    h("div.toolbar", null, editions),
    card(
      "Attack",
      roll(page, "attack", "Attack dice"),
      row(
        "stats",
        f.number("damage", "Damage", "1"),
        f.number("support", "Supporters", "0"),
        f.number("rerolls", "Re-rolls", "0"),
      ),
      abilities(page, offered),
      page.options(
        "more",
        "More",
        row(
          "two",
          f.text("on_crit", "Abilities on a crit", { placeholder: "such as cleave" }),
          offered("innate") && f.text("innate", "Innate symbols", { placeholder: "such as hammer" }),
          f.select("reroll_policy", "Dice re-rolled", [
            ["", "Misses"],
            ["best", "Whichever is best"],
          ]),
          offered("defence_innate") && f.text("defence_innate", "Target's innate symbols"),
        ),
      ),
    ),
    card(
      "Target",
      roll(page, "defence", "Defence dice"),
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
      `chance to hit with ${singular(answer.attack)} against ${answer.defence}, in the ${answer.edition}.`,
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
      heatMap("Attack", answer.attacks.map(singular), answer.defences, cell),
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
