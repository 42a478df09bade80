// The numbers of weapons and of groups of models.

import { button, h, note } from "../dom.js";
import { chips, fieldsOf, row } from "../fields.js";
import { blankGroup, blankWeapon } from "./scenario.js";

const REROLLS = [
  ["", "None"],
  ["ones", "Ones"],
  ["failed", "Failed"],
  ["non-critical", "All but criticals"],
  ["best", "Whichever is best"],
];
const LOW_REROLLS = [
  ["", "None"],
  ["ones", "The lowest"],
  ["low", "Below average"],
];

const plus = (value) => (/^\d+$/.test(value) ? `${value}+` : (value ?? "–"));
const unbroken = (text) => text.replace(/ (?=\S{1,2}$)/, "\u00a0");
const title = (item, fallback) => `${item.count ?? 1} × ${item.name || fallback}`;
const mortalLine = (w) =>
  [
    `${w.attacks ?? "?"} × D6${w.mortal_per_model ? " for each enemy model" : ""}`,
    ...[[w.mortal_on, w.damage ?? 1], ...(w.mortal_tiers ?? [])].map(
      ([roll, wounds]) => `${plus(roll)}: ${wounds} mortal`,
    ),
    ...(w.mortal_most ? [`at most ${w.mortal_most}`] : []),
  ].join(" · ");
const weaponLine = (w) =>
  `A${w.attacks ?? "?"} · ${plus(w.skill)} · S${w.strength ?? "?"} · AP${w.ap ?? 0} · D${w.damage ?? 1}`;
const groupLine = (g) =>
  `W${g.wounds ?? "?"} · ${plus(g.save)}${g.invuln ? ` · ${plus(g.invuln)}+` : ""}${g.fnp ? ` · FNP\u00a0${plus(g.fnp)}` : ""}${g.character ? " · leader" : ""}`;

const removal = (what, remove) =>
  button("Remove", remove, { class: "quiet", "aria-label": `Remove ${what}` });

/** A folded item whose heading follows its fields. */
function item(page, path, heading, fields, open) {
  const [name, line] = [h("b"), h("span.hint")];
  const retitle = () => ([name.textContent, line.textContent] = heading());
  retitle();
  const fold = page.fold(path, [name, line], fields, open);
  fold.addEventListener("input", retitle);
  fold.className = "item";
  fold.dataset.field = path;
  return fold;
}

function weapon(page, data, path, remove, open) {
  const f = fieldsOf(data, `${path}.`);
  const more = [
    row(
      "two",
      f.text("hit_modifier", "To hit", { placeholder: "+0" }),
      f.text("wound_modifier", "To wound", { placeholder: "+0" }),
      f.select("reroll_hits", "Re-roll hits", REROLLS),
      f.select("reroll_wounds", "Re-roll wounds", REROLLS),
      f.select("reroll_damage", "Re-roll damage", LOW_REROLLS),
      f.select("reroll_attacks", "Re-roll attacks", LOW_REROLLS),
      f.number("critical_hit", "Critical hit on", "6+"),
      f.number("critical_wound", "Critical wound on", "6+"),
      f.select("use_lethal_hits", "Lethal Hits", [
        ["", "Take them"],
        [false, "Roll to wound"],
        ["best", "Whichever is best"],
      ]),
      f.select("use_precision", "Precision", [
        ["", "Use it"],
        [false, "Do not"],
      ]),
      f.number("range", "Range", "any"),
      f.number("mortal_on", "Mortal wounds only, on", "–"),
      f.number("mortal_most", "Mortal wounds at most", "–"),
    ),
  ];
  const fields = [
    row("named", f.text("name", "Weapon"), f.number("count", "How many", "1")),
    row(
      "stats",
      f.text("attacks", ["A", "Attacks"]),
      f.number("skill", [data.melee ? "WS" : "BS", "Skill"], "–"),
      f.text("strength", ["S", "Strength"]),
      f.text("ap", ["AP", "Armour penetration"], { placeholder: "0" }),
      f.text("damage", ["D", "Damage"], { placeholder: "1" }),
    ),
    row(
      "one",
      f.text("keywords", "Weapon keywords", { placeholder: "such as Lethal Hits, Melta 2" }),
    ),
    page.fold(`${path} more`, "Modifiers, re-rolls", more),
    h("div.actions", null, removal("weapon", remove)),
  ];
  return item(
    page,
    path,
    () => [
      title(data, "weapon"),
      [(data.mortal_on ? mortalLine : weaponLine)(data), data.keywords]
        .flat()
        .filter(Boolean)
        .map(unbroken)
        .join(" · "),
    ],
    fields,
    open,
  );
}

/** Weapons, and choices among them. A choice with nothing left in it goes too. */
function entries(page, list, path, open, emptied) {
  return list.map((entry, index) => {
    const here = `${path}[${index}]`;
    const drop = () => {
      list.splice(index, 1);
      if (!list.length) emptied?.();
    };
    if (!entry.one_of) return weapon(page, entry, here, () => page.edit(drop), open);
    const options = entry.one_of.map((option, place) => {
      const gone = () => {
        entry.one_of.splice(place, 1);
        if (!entry.one_of.length) drop();
      };
      const only = () => page.edit(() => list.splice(index, 1, ...option));
      const inner = entries(page, option, `${here}.one_of[${place}]`, open, gone);
      const bare = option.length === 1 && option[0].one_of;
      return h(
        "div.option",
        null,
        h("div", null, inner),
        !bare && button("Only", only, { class: "quiet", title: "Use only this choice" }),
      );
    });
    const inside = Boolean(emptied) && list.length === 1;
    return inside
      ? options
      : h(
          "div.choice",
          { "data-field": here },
          note(emptied ? "One profile of:" : "One of these. The best is used."),
          options,
        );
  });
}

export function weapons(page, list, open) {
  const add = () =>
    page.edit(() => {
      page.unfold(`weapons[${list.length}]`);
      list.push(blankWeapon(page.state.melee));
    });
  return h(
    "div.items",
    { "data-field": "weapons" },
    h("h3", null, page.state.melee ? "Melee weapons" : "Ranged weapons"),
    list.length
      ? entries(page, list, "weapons", open)
      : note("None. Add one, or switch between shooting and fighting."),
    button("+ Add weapon", add, { "data-focus": "add weapon" }),
  );
}

function group(page, data, path, remove, open) {
  const f = fieldsOf(data, `${path}.`);
  const more = [
    row(
      "two",
      f.number("wounds_lost", "Wounds already lost", "0"),
      f.number("toughness", "Own Toughness", "–"),
      f.number("damage_reduction", "Damage reduced by", "0"),
      f.number("fnp_mortal", "FNP against mortals", "–"),
      f.text("damage_to", "Passes damage to", { placeholder: "a group" }),
      f.text("points", "Points each", { inputmode: "decimal" }),
    ),
    chips(
      "Defences",
      f.toggle("character", "Leader"),
      f.toggle("halve_damage", "Halves damage"),
      f.toggle("negate_first_failed_save", "Blanks first failed save"),
    ),
  ];
  const fields = [
    row("named", f.text("name", "Group"), f.number("count", "Models", "1")),
    row(
      "stats",
      f.number("wounds", ["W", "Wounds"]),
      f.number("save", ["Sv", "Save"], "7+"),
      f.number("invuln", ["Inv", "Invulnerable save"], "–"),
      f.number("fnp", ["FNP", "Feel No Pain"], "–"),
    ),
    page.fold(`${path} more`, "Leader, damage, more", more),
    h("div.actions", null, removal("group", remove)),
  ];
  return item(page, path, () => [title(data, "model"), groupLine(data)], fields, open);
}

export function groups(page, list, open) {
  const add = () =>
    page.edit(() => {
      page.unfold(`target.groups[${list.length}]`);
      list.push(blankGroup());
    });
  const one = (data, index) =>
    group(
      page,
      data,
      `target.groups[${index}]`,
      () => page.edit(() => list.splice(index, 1)),
      open,
    );
  return h(
    "div.items",
    { "data-field": "target.groups" },
    h("h3", null, "Models"),
    list.map(one),
    button("+ Add group", add, { "data-focus": "add group" }),
  );
}
