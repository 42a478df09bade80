// The editor of a ruleset's fields.

import { button, h, note, words } from "../dom.js";
import { chip, chips, fieldsOf, row } from "../fields.js";
import { rulesetOf } from "./scenario.js";

const AS_JSON = ["wound_table", "keywords", "effects", "stages"];
const ROLLS = {
  always_fails: "always fails up to",
  always_succeeds: "always succeeds from",
  modifier_cap: "largest modifier",
  critical: "critical from",
};
const LABELS = {
  best_skill: "Best BS or WS",
  worst_skill: "Worst BS or WS",
  best_save: "Best Save",
  ap_affects: "AP worsens",
  save_choice: "A model saves with",
  allocation: "The defender chooses",
  save_order: "Saves are resolved",
  defender_sees: "Choosing a model, the defender sees",
  wounded_first: "Wounded models are hit first",
  characters_last: "Characters are hit last",
  merge_groups: "Models with equal saves form one group",
  merge_weapons: "Identical attacks are rolled together",
  recheck_target: "Toughness follows the survivors",
  damage_order: "Order of damage modifiers",
  zero_damage_is_final: "Damage set to 0 stays 0",
  damage_spills: "Excess damage spills over",
  devastating_timing: "Devastating wounds land",
  devastating_is_mortal: "Devastating wounds are mortal",
  devastating_reduced: "Devastating damage can be reduced",
  devastating_spills: "Devastating damage spills over",
  mortal_timing: "Other mortal wounds land",
  lethal_hits_optional: "Lethal Hits are optional",
  single_reroll_takes: "One re-roll of 2D6 damage takes",
  large: "Keywords of large models",
  "hazardous.fails_on": "Hazardous fails up to",
  "hazardous.mortal_wounds": "Hazardous mortal wounds",
  "hazardous.large_mortal_wounds": "Hazardous mortal wounds, if large",
  "hazardous.on_bearer": "Hazardous hurts only its bearer",
  keywords: "Weapon keywords",
  effects: "Rules for every attack",
  stages: "Extra rolls",
};
const LATER = {
  "after-batch": "After each weapon's saves",
  "after-activation": "After all the unit's attacks",
};
const MENUS = {
  ap_affects: { armour: "Armour saves", both: "Invulnerable saves too", neither: "No save" },
  save_choice: {
    best: "Its better save",
    invuln: "Its invulnerable save, if any",
    armour: "Its armour, if that can succeed",
  },
  allocation: {
    "each-batch": "An order for each weapon",
    "each-wound": "A model for each wound",
    once: "One order, before any dice",
  },
  save_order: {
    ascending: "Lowest first",
    descending: "Highest first",
    rolled: "As rolled",
    leading: "All against the first group",
  },
  defender_sees: { batch: "All of a weapon's wounds", attack: "One attack at a time" },
  devastating_timing: { first: "Before each weapon's saves", ...LATER },
  mortal_timing: LATER,
  single_reroll_takes: { "one-die": "One die", "all-dice": "Both dice" },
};

function label(name) {
  const [table, part] = name.split(".");
  return LABELS[name] ?? (ROLLS[part] ? `${words(table)}: ${ROLLS[part]}` : words(name));
}

/** A ruleset's fields, with those of its small tables as "hit.critical" and so on. */
function flat(fields) {
  const isTable = (name, value) =>
    value && typeof value === "object" && !Array.isArray(value) && !AS_JSON.includes(name);
  const spread = ([name, value]) =>
    isTable(name, value)
      ? Object.entries(value).map(([part, v]) => [`${name}.${part}`, v])
      : [[name, value]];
  return Object.entries(fields)
    .flatMap(spread)
    .filter(([name]) => name !== "save.critical");
}

/** A scenario file's table of rules, as the fields would hold it had it been typed. */
export function typedRules({ extends: base, name, format, ...changes }) {
  const typed = ([name, value]) => [
    name,
    AS_JSON.includes(name) ? JSON.stringify(value) : (value ?? "none"),
  ];
  return Object.fromEntries(flat(changes).map(typed));
}

export function ruleFields(page) {
  const { rules } = page.state;
  const fields = flat(page.choices.rulesets[rulesetOf(page)] ?? {});
  const f = fieldsOf(rules, "ruleset.");
  const typed = ([name, value]) =>
    f.text(name, label(name), {
      placeholder: [value ?? "none"].flat().join(", "),
      wide: Array.isArray(value),
    });
  const menu = ([name, value]) => {
    if (rules[name] === value) delete rules[name];
    const options = Object.entries(MENUS[name]).map(([key, text]) => [
      key === value ? "" : key,
      text,
    ]);
    return f.select(name, label(name), options);
  };
  const toggle = ([name, value]) =>
    chip(
      label(name),
      rules[name] ?? value,
      (on) => (on === value ? delete rules[name] : (rules[name] = on)),
      { "data-field": `ruleset.${name}` },
    );
  const json = ([name, value]) => {
    const field = f.text(name, label(name), { lines: 6 });
    if (!(name in rules)) field.querySelector("textarea").value = JSON.stringify(value, null, 1);
    return field;
  };
  const plain = fields.filter(([name]) => !AS_JSON.includes(name) && !(name in MENUS));
  const tables = [
    note("A keyword or rule left out of its table stays as it was. To switch one off, make it {}."),
    row("one", fields.filter(([name]) => AS_JSON.includes(name)).map(json)),
  ];
  return h(
    "div",
    null,
    note("A blank field keeps the value shown in it. Type “none” to lift a limit."),
    row("auto", plain.filter(([, value]) => typeof value !== "boolean").map(typed)),
    row("menus", fields.filter(([name]) => name in MENUS).map(menu)),
    chips("Rules", plain.filter(([, value]) => typeof value === "boolean").map(toggle)),
    page.fold(
      "rule tables",
      "Tables, as JSON",
      tables,
      AS_JSON.some((name) => name in rules),
    ),
    button("Undo all edits", () => page.edit(() => (page.state.rules = {})), {
      "data-focus": "undo rules",
    }),
  );
}
