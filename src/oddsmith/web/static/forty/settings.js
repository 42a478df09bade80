// The situation, the players' choices, and the ruleset.

import { capital, card, h, same, words } from "../dom.js";
import { chip, chips, fieldsOf, row } from "../fields.js";
import { put } from "./edits.js";
import { MEASURES } from "./outcome.js";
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

/** One fact of a situation, in words. */
export function factText([key, value], names = { ...COMMON, ...RARE, ...FACTS }) {
  const label = names[key] ?? capital(key.replaceAll("_", " "));
  if (value === false) return `Not ${label.toLowerCase()}`;
  return value === true || typeof value === "object" ? label : `${label} ${value}`;
}

/** A switch for each fact that the common ones and `tableFacts` cannot show, as from a file. */
export const otherFacts = (facts) =>
  Object.entries(facts)
    .filter(([key, value]) => value !== true || !(key in COMMON || key in FACTS))
    .map(([key, value]) =>
      chip(factText([key, value]), true, (on) => (on ? (facts[key] = value) : delete facts[key])),
    );

const situationFields = (facts) => fieldsOf(facts, "situation.");

export const situationToggles = (facts, names = COMMON) =>
  Object.entries(names).map(([key, label]) => situationFields(facts).toggle(key, label));

/** The facts of the table that only abilities read. */
export const tableFacts = (page, facts) =>
  page.options(
    "facts",
    "For abilities",
    chips("Facts that abilities ask for", situationToggles(facts, FACTS)),
  );

export function situation(page, toolbar) {
  const facts = page.state.situation;
  const distance = situationFields(facts).text("distance", ["Distance", "Distance in inches"], {
    inputmode: "decimal",
    placeholder: "any",
  });
  distance.classList.add("distance");
  const rare = chips("More of the situation", situationToggles(facts, RARE));
  return h(
    "section.card.situation",
    { "aria-label": "Situation" },
    toolbar,
    chips(
      "Situation",
      situationToggles(facts),
      distance,
      page.options("situation", "More", rare),
      tableFacts(page, facts),
    ),
  );
}

/** For each page: the groups that its order and its goal were last seen to name. */
const meant = new WeakMap();

/** A file may spell a group's name loosely. */
const loose = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const isLike = (name) => (group) => loose(group.name) === loose(name);

/** An order or a goal follows a group that is renamed, and goes with one that is removed. */
function follow(page, groups) {
  const { play } = page.state;
  const before = meant.get(page) ?? {};
  const now = {};
  const renamed = (key, names) => {
    const named = (name) =>
      (groups.find((group) => group.name === name) ?? groups.find(isLike(name)))?.identity;
    const known = same(names, before[key]?.names) && before[key].identities;
    const current = (identity) => groups.find((group) => group.identity === identity)?.name;
    const identities = known && known.every(current) ? known : names.map(named);
    if (!identities.every(Boolean)) return null;
    now[key] = { identities, names: identities.map(current) };
    return now[key].names;
  };
  if (Array.isArray(play.order)) put(play, ["order"], renamed("order", play.order) ?? undefined);
  if (play.goal?.startsWith("keep ")) {
    const [name] = renamed("goal", [play.goal.slice(5)]) ?? [];
    put(play, ["goal"], name && `keep ${name}`);
  }
  meant.set(page, now);
}

/** `groups` are the target's, each with its `name` and an `identity`; or null until they are known. */
export function play(page, groups) {
  const { state, choices } = page;
  const f = fieldsOf(state.play);
  if (groups) follow(page, groups);
  const names = (groups ?? []).map((group) => group.name);
  const after = () => groups && follow(page, groups);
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
      f.select("order", "Defender's order", orders, { after }),
      f.select("goal", "Both play for", [...GOALS, ...keep], { after }),
      f.select("weapon_order", "Weapon order", [
        ["", "As listed"],
        ["best", "Best"],
      ]),
      fieldsOf(state).select("measure", "Headline", MEASURES, {
        after: () => page.panels[0].draw(),
      }),
      f.select("ruleset", "Ruleset", rulesets, { after: () => page.redraw() }),
    ),
    page.fold("rules", "Edit the ruleset", ruleFields(page), edits),
  );
}
