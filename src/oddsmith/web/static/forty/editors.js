// The numbers of weapons and of groups of models.
//
// A line is typed, and is written to directly, or printed on a datasheet. A printed one has `data`
// that writes to the side's edits, tells whether it `isEdited()`, and can be `reset()`.

import { button, fill, h, note, plural } from "../dom.js";
import { chips, fieldsOf, row } from "../fields.js";
import { leaves } from "./edits.js";
import { lossCounters } from "./losses.js";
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

/** A roll with just its own sign, however many were typed. */
const plus = (value, sign = "+") =>
  String(value ?? "–").replace(/^\s*(\d+)\s*\+*\s*$/, `$1${sign}`);
const dice = (value) => String(value).replace(/^\d*d/i, "\u00a0$&");
const unbroken = (text) => text.replace(/ (?=\S{1,2}$)/, "\u00a0");
const title = ({ count = 1, at_most: most, name }, fallback) =>
  `${most < count ? `${most} of ` : ""}${count} × ${name || fallback}`;
const mortalLine = (w) =>
  [
    `${w.attacks ?? "?"} × D6${w.mortal_per_model ? " for each enemy model" : ""}`,
    ...[[w.mortal_on, w.damage ?? 1], ...(w.mortal_tiers ?? [])].map(
      ([roll, wounds]) => `${plus(roll)}: ${wounds} mortal`,
    ),
    ...(w.mortal_most ? [`at most ${w.mortal_most}`] : []),
  ].join(" · ");
const weaponLine = (w) =>
  `A${dice(w.attacks ?? "?")} · ${plus(w.skill)} · S${w.strength ?? "?"} · AP${w.ap ?? 0} · D${dice(w.damage ?? 1)}`;
const groupLine = (g) =>
  `W${g.wounds ?? "?"} · ${plus(g.save ?? 7)}${g.invuln ? ` · ${plus(g.invuln, "++")}` : ""}${g.fnp ? ` · FNP\u00a0${plus(g.fnp)}` : ""}${g.character ? " · leader" : ""}`;

const action = (label, what, act, path) =>
  button(label, act, {
    class: "quiet",
    "aria-label": `${label} ${what}`,
    "data-focus": `${path} ${label}`,
  });

/** A folded item whose heading follows its fields. */
function item(page, path, { printed, open }, heading, fields, actions) {
  const [name, badge, line] = [h("b"), h("span.badge"), h("span.hint")];
  const reset = printed && action("Reset", "edits", printed.reset, path);
  const retitle = () => {
    [name.textContent, line.textContent] = heading();
    badge.textContent = printed?.isEdited() ? "edited" : "";
    if (reset) reset.hidden = !printed.isEdited();
  };
  retitle();
  const summary = [h("span", null, name, badge), line];
  const all = [fields, h("div.actions", null, reset, actions)];
  const fold = page.fold(printed?.id ?? path, summary, all, open);
  fold.addEventListener("input", () => (retitle(), printed?.changed()));
  fold.className = "item";
  fold.dataset.field = path;
  return fold;
}

function weapon(page, line, path) {
  const { data, printed, remove } = line;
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
    !printed && row("named", f.text("name", "Weapon"), f.number("count", "How many", "1")),
    row(
      "stats",
      f.text("attacks", ["A", "Attacks"]),
      f.number("skill", [data.melee ? "WS" : "BS", "Skill"], "–"),
      f.text("strength", ["S", "Strength"]),
      f.text("ap", ["AP", "Armour penetration"], { placeholder: "0" }),
      f.text("damage", ["D", "Damage"], { placeholder: "1" }),
    ),
    row(
      printed ? "named" : "one",
      f.text("keywords", "Weapon keywords", { placeholder: "such as Lethal Hits, Melta 2" }),
      printed && f.number("at_most", "At most", "all"),
    ),
    page.fold(`${printed?.id ?? path} more`, "Modifiers, re-rolls", more),
  ];
  const heading = () => [
    title(data, "weapon"),
    [(data.mortal_on ? mortalLine : weaponLine)(data), data.keywords]
      .flat()
      .filter(Boolean)
      .map(unbroken)
      .join(" · "),
  ];
  const leave = () => page.edit(() => (data.unused = true));
  const use = () => page.edit(() => delete data.unused);
  if (data.unused)
    return h(
      "div.item.unused",
      null,
      h("span", null, heading()[0], h("span.hint", null, " · not used")),
      action("Use", "weapon", use, path),
    );
  const away = printed
    ? action("Do not use", "weapon", leave, path)
    : action("Remove", "weapon", remove, path);
  return item(page, path, line, heading, fields, away);
}

/** One option of a choice. Its `rivals` are the weapons that cannot be used with it. */
function option(page, content, own, rivals, path) {
  const isMarked = (weapons) => weapons.some((data) => data.only && !data.unused);
  const fixed = isMarked(own) && !isMarked(rivals);
  const only = () =>
    page.edit(() => {
      for (const data of [...rivals, ...own]) delete data.only;
      if (!fixed) for (const data of own) data.only = true;
    });
  return h(
    "div.option",
    { class: isMarked(rivals) && !isMarked(own) && "idle" },
    h("div", null, content),
    button("Only", only, {
      class: "only",
      title: "Use only this choice",
      "aria-pressed": String(fixed),
      "data-focus": `${path} only`,
    }),
  );
}

/** Weapons, and choices among them. `lineOf(weapon)` gives each one's line. */
function entries(page, list, lineOf, path, rivals) {
  const dataIn = (entries) => leaves(entries).map((each) => lineOf(each).data);
  return list.map((entry, index) => {
    const here = `${path}[${index}]`;
    if (!entry.one_of) return weapon(page, lineOf(entry), here);
    const options = entry.one_of.map((own, place) => {
      const others = [...(rivals ?? []), ...dataIn(entry.one_of.toSpliced(place, 1).flat())];
      const inner = `${here}.one_of[${place}]`;
      const bare = own.length === 1 && own[0].one_of;
      const content = entries(page, own, lineOf, inner, others);
      return bare ? content : option(page, content, dataIn(own), others, inner);
    });
    if (rivals && list.length === 1) return options;
    const about = note(rivals ? "One profile of:" : "One of these. The best is used.");
    return h("div.choice", { "data-field": here }, about, options);
  });
}

/** `list` is the weapons to show, and `add(weapon)` puts one after them. */
export function weapons(page, list, lineOf, add) {
  const more = () =>
    page.edit(() => {
      page.unfold(`weapons[${list.length}]`);
      add(blankWeapon(page.state.melee));
    });
  return h(
    "div.items",
    { "data-field": "weapons" },
    h("h3", null, page.state.melee ? "Melee weapons" : "Ranged weapons"),
    list.length
      ? entries(page, list, lineOf, "weapons")
      : note("None. Add one, or switch between shooting and fighting."),
    button("+ Add weapon", more, { "data-focus": "add weapon" }),
  );
}

/** Counters for a typed group, whose losses are its `wounds_lost`. */
function typedLosses(page, data, name, path) {
  const [size, wounds, lost] = [data.count ?? 1, data.wounds, data.wounds_lost ?? 0].map(Number);
  const f = fieldsOf(data, `${path}.`);
  if (![size, wounds].every((n) => Number.isInteger(n) && n > 0) || !(lost <= size * wounds))
    return "wounds_lost" in data && row("two", f.number("wounds_lost", "Wounds already lost", "0"));
  const losses = {
    models_left: size - Math.floor(lost / wounds),
    wounds_left: wounds - (lost % wounds),
  };
  const set = ({ models_left: left = size, wounds_left: hurt = wounds }) =>
    page.edit(() => {
      data.wounds_lost = (size - left) * wounds + wounds - hurt;
      if (!data.wounds_lost) delete data.wounds_lost;
    });
  return lossCounters({ id: path, name, size, wounds, losses, set });
}

function group(page, line, index) {
  const { data, printed, remove } = line;
  const [path, unnamed] = [`target.groups[${index}]`, `group ${index + 1}`];
  const [f, counters] = [fieldsOf(data, `${path}.`), h("div")];
  const more = [
    row(
      "two",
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
    !printed &&
      row(
        "named",
        f.text("name", "Group", { placeholder: unnamed }),
        f.number("count", "Models", "1"),
      ),
    row(
      "stats",
      f.number("wounds", ["W", "Wounds"]),
      f.number("save", ["Sv", "Save"], "7+"),
      f.number("invuln", ["Inv", "Invulnerable save"], "–"),
      f.number("fnp", ["FNP", "Feel No Pain"], "–"),
    ),
    counters,
    page.fold(`${printed?.id ?? path} more`, "Leader, damage, more", more),
  ];
  const hurt = () =>
    !printed && Number(data.wounds_lost) > 0 ? ` · ${plural(data.wounds_lost, "wound")} lost` : "";
  const heading = () => [title(data, unnamed), groupLine(data) + hurt()];
  const away = !printed && action("Remove", "group", remove, path);
  const fold = item(page, path, line, heading, fields, away);
  const count = () =>
    fill(counters, !printed && typedLosses(page, data, data.name || unnamed, path));
  fold.addEventListener("input", (event) => counters.contains(event.target) || count());
  count();
  return fold;
}

/** A line for each group, or null for one that is not shown. `add(group)` puts one after them. */
export function groups(page, lines, add) {
  const more = () =>
    page.edit(() => {
      page.unfold(`target.groups[${lines.length}]`);
      add(blankGroup());
    });
  return h(
    "div.items",
    { "data-field": "target.groups" },
    h("h3", null, "Models"),
    lines.map((line, index) => line && group(page, line, index)),
    button("+ Add group", more, { "data-focus": "add group" }),
  );
}
