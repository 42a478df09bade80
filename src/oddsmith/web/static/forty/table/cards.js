// A card for each unit: its losses, its situation, its switches and its targets.

import { button, card, fill, h, note, notify } from "../../dom.js";
import { withoutFlags } from "../../engine.js";
import { chip, chips, fieldsOf, row, segments } from "../../fields.js";
import { keepingFocus } from "../../focus.js";
import { lossCounters, withSlain } from "../losses.js";
import { factText } from "../settings.js";
import { switchList } from "../switches.js";
import {
  entryOf,
  factsBetween,
  openEntry,
  other,
  put,
  reaches,
  setFact,
  setReach,
  SIDES,
  state,
  stated,
} from "./game.js";
import { forceCard, leaderMenu, merged, switchUnit } from "./rules.js";

const LOSSES = ["models_left", "wounds_left", "lost", "wounded"];
const COMMON = {
  cover: "In cover",
  stationary: "Stood still",
  advanced: "Advanced",
  charged: "Charged",
  half_range: "Half range",
  engaged: "Engaged",
  on_objective: "On an objective",
  battle_shocked: "Battle-shocked",
  fired: "Has fired",
  fought: "Has fought",
};
const RARE = {
  closest: "At the closest target",
  disembarked: "Disembarked",
  arrived: "Just arrived",
  overwatch: "Overwatch",
  indirect: "Firing indirectly",
  spotted: "Target spotted",
  plunging_fire: "Plunging fire",
  split_attacks: "Attacks split",
  one_shot_spent: "One Shot spent",
};
const ENDS = { stationary: "advanced", advanced: "stationary" };
const SHOWN_ELSEWHERE = [...LOSSES, "with", "without", "reach", "targets", "stratagem"];

function setLosses(player, member, losses) {
  const entry = openEntry(player, member);
  for (const field of LOSSES) delete entry[field];
  Object.assign(entry, losses);
}

function counters({ table, side, player, unit }, member) {
  const losses = entryOf(player, member);
  const falling = member.falling ?? [1];
  // Taps can outrun the answers, so the model that is next to fall is found from the entry.
  const left = losses.models_left ?? (losses.lost ? member.models_left : member.models);
  const set = (next) =>
    table.change(`a change to ${member.name}'s losses`, (game) =>
      setLosses(game[side], member, next),
    );
  const wounds = falling.at(-Math.max(left, 1)) ?? falling[0];
  const id = `${side} ${member.key}`;
  return [
    unit.members.length > 1 && h("p.whose", null, member.name),
    lossCounters({ id, name: member.name, size: member.models, wounds, losses, set }),
  ];
}

/** A menu for a loss that was not the plainest model. */
function namedLoss({ table, side }, member) {
  const choice = {};
  const after = () =>
    table.change(`losing ${member.name}'s ${choice.name}`, (game) => {
      const slain = withSlain(entryOf(game[side], member), member.models, choice.name);
      setLosses(game[side], member, slain);
    });
  const options = [["", "Choose…"], ...member.distinct.map((name) => [name, name])];
  const label = `${member.name}: lose a model by its name or wargear`;
  return row(
    "one",
    fieldsOf(choice, `${side} ${member.key}.`).select("name", label, options, { after }),
  );
}

function facts({ table, side, player, unit }, labels) {
  const one = ([field, label]) => {
    const set = (on) =>
      table.change(`${unit.name}: ${label.toLowerCase()}`, (game) => {
        if (on && field in ENDS) state(game[side], unit, ENDS[field], undefined);
        state(game[side], unit, field, on || undefined);
      });
    const focus = { "data-focus": `${side} ${unit.number} ${field}` };
    return chip(label, stated(player, unit, field), set, focus);
  };
  return chips(`${unit.name}: situation`, Object.entries(labels).map(one));
}

/** The distance from a unit to one foe, which is typed. */
export function distanceField(table, side, unit, foe) {
  const typed = { ...factsBetween(table.game[side], unit, foe) };
  const id = `${side} ${unit.number} ${foe.number}.`;
  const field = fieldsOf(typed, id).text("distance", ["Inches", `Inches to ${foe.name}`], {
    inputmode: "decimal",
    placeholder: "any",
  });
  field.classList.add("distance");
  field.onchange = () => {
    const text = typed.distance?.trim();
    const inches = text && Number(text.replace(",", "."));
    if (text && !(inches >= 0 && inches < 1000)) {
      field.querySelector("input").value = factsBetween(table.game[side], unit, foe).distance ?? "";
      return notify(`“${text}” is not a number of inches.`);
    }
    table.record(`the distance to ${foe.name}`, (game) =>
      setFact(game[side], unit, foe, "distance", inches),
    );
  };
  return field;
}

function targets({ table, side, player, unit, foes }) {
  const limit = (test) =>
    table.change(`${unit.name}'s targets`, (game) => setReach(game[side], unit, foes, test));
  const one = (foe) => {
    const oninput = ({ target: { checked } }) =>
      limit((each) => (each === foe ? checked : reaches(player, unit, each)));
    const id = `${side} ${unit.number} reaches ${foe.number}`;
    const box = {
      type: "checkbox",
      checked: reaches(player, unit, foe),
      oninput,
      "data-focus": id,
    };
    return h(
      "div.reach",
      null,
      h("label.ability", null, h("input", box), h("span", null, foe.name)),
      distanceField(table, side, unit, foe),
    );
  };
  const every = (label, all) =>
    button(label, () => limit(() => all), { "data-focus": `${side} ${unit.number} ${label}` });
  return table.page.fold(`${side} ${unit.number} targets`, "What it can attack, and how far", [
    h("div.actions", null, every("All", true), every("None", false)),
    foes.filter((foe) => !foe.destroyed).map(one),
  ]);
}

/** All that has been said of a unit, in a word or two each, so that a closed card hides nothing. */
function badges({ player, unit, foes }) {
  if (unit.destroyed) return h("span.badge", null, "Destroyed");
  const entries = unit.members.map((member) => entryOf(player, member));
  const standing = foes.filter((foe) => !foe.destroyed);
  const within = standing.filter((foe) => reaches(player, unit, foe)).length;
  const said = entries.flatMap((entry) => [
    ...Object.entries(entry)
      .filter(([field]) => !SHOWN_ELSEWHERE.includes(field))
      .map((fact) => factText(fact, { ...COMMON, ...RARE })),
    ...(entry.with ?? []),
    ...(entry.without ?? []).map((name) => `No ${name}`),
    entry.targets && "Distances given",
  ]);
  if (within < standing.length) said.push(`Reaches ${within} of ${standing.length}`);
  return [...new Set(said)].filter(Boolean).map((text) => h("span.badge", null, text));
}

function more(context) {
  const { table, side, force, unit, foes } = context;
  const id = `${side} ${unit.number}`;
  const set = (rule, checked) =>
    table.record(`${unit.name}: switching ${rule.name}`, (game) =>
      switchUnit(game[side], unit, rule, checked),
    );
  const rank = (label, threats) =>
    button(label, () => table.turnTo("map", { layout: "unit", unit: id, threats }));
  const destroy = () =>
    table.change(`destroying ${unit.name}`, (game) => {
      for (const member of unit.members) setLosses(game[side], member, { models_left: 0 });
    });
  const leaders = force.leaders.filter((each) => unit.members.some((m) => m.name === each.name));
  return table.page.fold(id, "Situation and rules", [
    facts(context, COMMON),
    table.page.fold(`${id} rare`, "More", facts(context, RARE)),
    foes.length > 0 && targets(context),
    switchList(table.page, id, merged(unit.switches), set),
    unit.members.map((member) => member.distinct?.length > 0 && namedLoss(context, member)),
    leaders.map(
      (leader) => (leader.joins || !leader.may.length) && leaderMenu(table, side, force, leader),
    ),
    h(
      "div.actions",
      null,
      rank("Its targets", false),
      foes.length > 0 && rank("Its threats", true),
      button("Destroyed", destroy),
    ),
  ]);
}

function unitCard(context) {
  const { table, side, force, unit } = context;
  const loose = force.leaders.find((each) => each.name === unit.name && each.may.length);
  return [
    h("h3"),
    unit.members.map((member) => counters(context, member)),
    !unit.destroyed && [
      loose && leaderMenu(table, side, force, loose),
      unit.problem ? h("p.remark", null, withoutFlags(unit.problem)) : more(context),
    ],
  ];
}

/** A way to bring lists that are too long within the limit. */
export function crowd(table, { crowded, most }) {
  const one = ([side, units]) => {
    const isIn = (unit) =>
      unit.keys.some((key) => entryOf(table.game[side], { key }).models_left !== 0);
    const leave = (game, unit, out) => {
      for (const key of unit.keys) put(openEntry(game[side], { key }), "models_left", out && 0);
    };
    const box = (unit) => {
      const set = (on) =>
        table.change(`leaving out ${unit.name}`, (game) => leave(game, unit, !on));
      return chip(unit.name, isIn(unit), set, { "data-focus": `${side} ${unit.name}` });
    };
    const playing = units.filter(isIn);
    const trim = () =>
      table.change("leaving units out", (game) => {
        for (const unit of playing.slice(most)) leave(game, unit, true);
      });
    return card(
      `${side === "army" ? "Your" : "Their"} list has ${playing.length} units in play`,
      note(`The limit is ${most}. Untick those to leave out; their cards can bring them back.`),
      playing.length > most && button(`Keep the first ${most}`, trim, { class: "primary" }),
      chips("Units in play", units.map(box)),
    );
  };
  return Object.entries(crowded).map(one);
}

/** Both sides' cards. One is drawn again only if it has changed, so that taps are not lost. */
export class Cards {
  element = h("div.cards");
  #places = new Map();

  constructor(table) {
    this.table = table;
  }

  /** The element for `key`, drawn anew if `basis` is not what it was. */
  #place(key, tag, basis, draw) {
    const place = this.#places.get(key) ?? { element: h(tag) };
    const text = JSON.stringify(basis);
    if (place.text !== text) keepingFocus(place.element, () => fill(place.element, draw()));
    this.#places.set(key, { ...place, text });
    return place.element;
  }

  /** Forget what is drawn, as when the game is another object. */
  expire() {
    for (const place of this.#places.values()) place.text = null;
  }

  #column(side) {
    const { table } = this;
    const [force, player] = [table.forces[side], table.game[side]];
    const foes = table.forces[other(side)]?.units ?? [];
    const { units, ...whole } = player;
    const own = force.units.map((unit) => {
      // A distance is left out, so that its field stays while the next is typed.
      const entries = unit.members.map((member) => ({ ...entryOf(player, member), targets: null }));
      const members = unit.members.map((m) => [m.key, m.models, m.falling, m.distinct]);
      const rivals = foes.map((foe) => [foe.name, foe.destroyed]);
      const basis = [
        unit.name,
        unit.destroyed,
        unit.switches,
        members,
        entries,
        rivals,
        force.leaders,
      ];
      const context = { table, side, force, player, unit, foes };
      const element = this.#place(`${side} ${unit.number}`, "section.card.unit", basis, () =>
        unitCard(context),
      );
      fill(element.querySelector("h3"), unit.name, badges(context));
      element.ariaLabel = unit.name;
      element.classList.toggle("destroyed", unit.destroyed);
      return element;
    });
    const basis = [whole, force.name, force.chosen, force.units.map((unit) => unit.switches)];
    const head = this.#place(side, "div", basis, () => forceCard(table, side, force));
    const column = this.#place(`${side} column`, `div.force.${side}`, null, () => null);
    return arrange(column, [head, ...own]);
  }

  draw() {
    const { forces, view } = this.table;
    const sides = SIDES.filter((side) => forces?.[side]);
    const shown = sides.length > 1 ? (view.side ?? "army") : "army";
    const options = [
      ["army", "Yours"],
      ["enemy", "Theirs"],
    ];
    const picker = this.#place(
      "picker",
      "div.whose-units",
      [sides, shown],
      () =>
        sides.length > 1 &&
        segments("Whose units", options, shown, (side) => this.table.look({ side })),
    );
    this.element.dataset.side = shown;
    arrange(this.element, [picker, ...sides.map((side) => this.#column(side))]);
  }
}

/** Give an element these children, without touching them if it has them already. */
function arrange(element, children) {
  const has = (child, place) => element.children[place] === child;
  if (element.children.length !== children.length || !children.every(has))
    keepingFocus(element, () => fill(element, children));
  return element;
}
