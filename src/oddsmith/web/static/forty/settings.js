// The situation, the players' choices, and the ruleset.

import { card, h, words } from "../dom.js";
import { chips, fieldsOf, row } from "../fields.js";
import { ruleFields } from "./ruleset.js";
import { rulesetOf } from "./scenario.js";

const COMMON = {
  cover: "Cover",
  half_range: "Half range",
  stationary: "Stood still",
  charged: "Charged",
};
const RARE = {
  overwatch: "Overwatch",
  indirect: "Firing indirectly",
  spotted: "Target spotted",
  plunging_fire: "Plunging fire",
  engaged: "Attacker engaged",
  target_engaged: "Target engaged",
  split_attacks: "Attacks split",
  one_shot_spent: "One Shot spent",
  damaged: "Attacker damaged",
};
const FACTS = {
  closest: "Closest target",
  on_objective: "Attacker on an objective",
  target_on_objective: "Target on an objective",
  advanced: "Advanced",
  disembarked: "Disembarked",
  arrived: "Just arrived",
  battle_shocked: "Attacker battle-shocked",
  target_battle_shocked: "Target battle-shocked",
  below_strength: "Attacker below starting strength",
  below_half: "Attacker below half strength",
  target_below_strength: "Target below starting strength",
  target_below_half: "Target below half strength",
};
const GOALS = [
  ["", "Models slain"],
  ["survive", "The unit's survival"],
  ["wounds", "Wounds lost"],
  ["points", "Points lost"],
];

const situationFields = (page) => fieldsOf(page.state.situation, "situation.");

export const situationToggles = (page, names = COMMON) =>
  Object.entries(names).map(([key, label]) => situationFields(page).toggle(key, label));

/** The facts of the table that only abilities read. */
export function tableFacts(page) {
  const used = Object.keys(page.state.situation).some((key) => key in FACTS);
  const toggles = chips("Facts that abilities ask for", situationToggles(page, FACTS));
  return page.fold("facts", "For abilities", [toggles], used);
}

export function situation(page, toolbar) {
  const distance = situationFields(page).text("distance", "Distance in inches", {
    inputmode: "decimal",
  });
  const rare = [chips("More of the situation", situationToggles(page, RARE)), row("two", distance)];
  const used = Object.keys(page.state.situation).some((key) => !(key in COMMON || key in FACTS));
  const more = page.fold("situation", "More", rare, used);
  return h(
    "section.card.situation",
    { "aria-label": "Situation" },
    toolbar,
    chips("Situation", situationToggles(page), more, tableFacts(page)),
  );
}

export function play(page) {
  const { state, choices } = page;
  const f = fieldsOf(state.play);
  const names = state.sides[1].numbers.unit.groups.map(
    (group, index) => group.name || `group ${index + 1}`,
  );
  // An order or a goal goes with the groups that it names.
  const { order, goal } = state.play;
  if (Array.isArray(order) && !order.every((name) => names.includes(name))) delete state.play.order;
  if (goal?.startsWith("keep ") && !names.some((name) => goal === `keep ${name}`))
    delete state.play.goal;
  const first = names.map((name) => [
    [name, ...names.filter((other) => other !== name)],
    `${name} first`,
  ]);
  const orders = [
    ["", "Best"],
    ...choices.orders.map((name) => [name, name === "listed" ? "As listed" : words(name)]),
    ...(names.length > 1 ? first : []),
  ];
  const keep =
    names.length > 1 ? names.map((name) => [`keep ${name}`, `Keeping ${name} alive`]) : [];
  const own = rulesetOf({ choices, state: { ...state, play: {} } });
  const rulesets = [
    ["", `Auto (${own})`],
    ...Object.keys(choices.rulesets).map((name) => [name, name]),
  ];
  const edits = Object.keys(state.rules).length > 0;
  return card(
    "Rules and play",
    row(
      "auto",
      f.select("order", "Defender's order", orders),
      f.select("goal", "Both play for", [...GOALS, ...keep]),
      f.select("weapon_order", "Weapon order", [
        ["", "As listed"],
        ["best", "Best"],
      ]),
      f.select("ruleset", "Ruleset", rulesets, { after: () => page.redraw() }),
    ),
    page.fold("rules", "Edit the ruleset", ruleFields(page), edits),
  );
}
