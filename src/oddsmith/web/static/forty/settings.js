// The situation, the players' choices, and the ruleset.

import { button, card, h, note, words } from "../dom.js";
import { chip, chips, fieldsOf, row } from "../fields.js";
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
const GOALS = [
  ["", "Models slain"],
  ["survive", "The unit's survival"],
  ["wounds", "Wounds lost"],
  ["points", "Points lost"],
];
const AS_JSON = ["wound_table", "keywords", "effects", "stages"];

const situationFields = (page) => fieldsOf(page.state.situation, "situation.");

export const situationToggles = (page, names = COMMON) =>
  Object.entries(names).map(([key, label]) => situationFields(page).toggle(key, label));

export function situation(page, toolbar) {
  const distance = situationFields(page).text("distance", "Distance in inches", {
    inputmode: "decimal",
  });
  const rare = [chips("More of the situation", situationToggles(page, RARE)), row("two", distance)];
  const used = Object.keys(page.state.situation).some((key) => !(key in COMMON));
  const more = page.fold("situation", "More", rare, used);
  return h(
    "section.card.situation",
    { "aria-label": "Situation" },
    toolbar,
    chips("Situation", situationToggles(page), more),
  );
}

/** A ruleset's fields, with those of its small tables as "hit.critical" and so on. */
function flat(fields) {
  const isTable = (name, value) =>
    value && typeof value === "object" && !Array.isArray(value) && !AS_JSON.includes(name);
  const spread = ([name, value]) =>
    isTable(name, value)
      ? Object.entries(value).map(([part, v]) => [`${name}.${part}`, v])
      : [[name, value]];
  return Object.entries(fields).flatMap(spread);
}

function ruleFields(page) {
  const { rules } = page.state;
  const fields = flat(page.choices.rulesets[rulesetOf(page)] ?? {});
  const f = fieldsOf(rules, "ruleset.");
  const label = (name) => words(name.replace(".", ": ")).replace(/^Ap /, "AP ");
  const typed = ([name, value]) =>
    f.text(name, label(name), {
      placeholder: [value ?? "none"].flat().join(", "),
      wide: Array.isArray(value),
    });
  const toggle = ([name, value]) =>
    chip(
      label(name),
      rules[name] ?? value,
      (on) => (on === value ? delete rules[name] : (rules[name] = on)),
      { "data-field": `ruleset.${name}` },
    );
  const json = ([name, value]) => {
    const field = f.text(name, `${label(name)} (JSON)`, { lines: 3 });
    if (!(name in rules)) field.querySelector("textarea").value = JSON.stringify(value);
    return field;
  };
  const plain = fields.filter(([name]) => !AS_JSON.includes(name));
  return [
    note(
      "A blank field keeps the value shown in it. A keyword or effect left out of its table stays as it was; to switch one off, make it {}.",
    ),
    row("auto", plain.filter(([, value]) => typeof value !== "boolean").map(typed)),
    chips("Rules", plain.filter(([, value]) => typeof value === "boolean").map(toggle)),
    row("one", fields.filter(([name]) => AS_JSON.includes(name)).map(json)),
    button("Undo all edits", () => page.edit(() => (page.state.rules = {})), {
      "data-focus": "undo rules",
    }),
  ];
}

export function play(page) {
  const { state, choices } = page;
  const f = fieldsOf(state.play);
  const names = state.sides[1].numbers.unit.groups.map(
    (group, index) => group.name || `group ${index + 1}`,
  );
  const first = names.map((name) => [
    [name, ...names.filter((other) => other !== name)],
    `${name} first`,
  ]);
  const orders = [
    ["", "Best"],
    ...choices.orders.map((name) => [name, words(name)]),
    ...(names.length > 1 ? first : []),
  ];
  const keep =
    names.length > 1 ? names.map((name) => [`keep ${name}`, `Keeping ${name} alive`]) : [];
  const own = rulesetOf({ choices, state: { ...state, play: {} } });
  const rulesets = [
    ["", `Automatic (${own})`],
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
    page.fold("rules", "Edit the ruleset", h("div", null, ruleFields(page)), edits),
  );
}
