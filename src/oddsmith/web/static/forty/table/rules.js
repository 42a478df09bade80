// What holds for a whole list: its detachment, its leaders, its command points and its switches.

import { button, h, note, plural } from "../../dom.js";
import { fieldsOf, row, withItem } from "../../fields.js";
import { switchList } from "../switches.js";
import { entryOf, openEntry, put } from "./game.js";

const KINDS = {
  "army or detachment rule": (each) => !each.lent && ["army", "detachment"].includes(each.kind),
  stratagem: (each) => !each.lent && each.kind === "stratagem",
  aura: (each) => each.lent,
};

const names = (switches) => [...new Set(switches.map((each) => each.name))];
const isShared = (each) => Object.values(KINDS).some((test) => test(each));
const sharedBy = (force) => force.units.flatMap((unit) => unit.switches).filter(isShared);

/** One switch for a rule that works both in attack and in defence, or for several units. */
export function merged(switches) {
  const alike = Map.groupBy(switches, (each) => `${each.usual} ${each.name}`);
  return [...alike.values()].map((all) => ({
    ...all[0],
    does: [...new Set(all.flatMap((each) => each.does))],
  }));
}

function setSwitch(entry, name, on, off) {
  put(entry, "with", withItem(entry.with, name, on));
  put(entry, "without", withItem(entry.without, name, off));
}

/** Switch a rule for one unit, against its list's switch if need be. */
export function switchUnit(player, unit, { name, usual }, checked) {
  for (const member of unit.members) setSwitch(entryOf(player, member), name, false, false);
  const otherwise = usual ? !player.without?.includes(name) : Boolean(player.with?.includes(name));
  if (checked !== otherwise) setSwitch(openEntry(player, unit.members[0]), name, checked, !checked);
}

/** Which of a list's rules are on for any unit, and how many are off for all. */
export function tally(force) {
  const shared = sharedBy(force);
  const on = names(shared.filter((each) => each.on && !each.usual));
  const idle = shared.filter((each) => !each.on && !on.includes(each.name));
  const off = Object.entries(KINDS)
    .map(([kind, test]) => [names(idle.filter(test)).length, kind])
    .filter(([count]) => count)
    .map(([count, kind]) => plural(count, kind));
  const detachment = force.chosen.length
    ? `${force.chosen.join(" and ")}.`
    : force.detachments.length > 0 && "No detachment, so its rule and stratagems are off.";
  return [detachment, on.length && `On: ${on.join(", ")}.`, off.length && `Off: ${off.join(", ")}.`]
    .filter(Boolean)
    .join(" ");
}

function detachments(table, side, force) {
  const one = (name) => {
    const set = ({ target: { checked } }) =>
      table.change(`switching ${name}`, (game) => {
        const listed = force.listed.includes(name);
        setSwitch(game[side], name, checked && !listed, !checked && listed);
      });
    const checked = force.chosen.includes(name);
    const box = { type: "checkbox", checked, oninput: set, "data-focus": `${side} ${name}` };
    return h("label.ability", null, h("input", box), h("span", null, name));
  };
  const summary = ["Detachment", h("span.hint", null, force.chosen.join(", ") || "none")];
  return (
    force.detachments.length > 0 &&
    table.page.fold(`${side} detachment`, summary, force.detachments.map(one))
  );
}

/** A game's `attach`, for these leaders: each unit with all who join it against the list. */
function attachments(leaders) {
  const moved = leaders.filter((each) => each.joins && each.joins !== each.listed);
  return [...Map.groupBy(moved, (each) => each.joins)].map(([unit, own]) =>
    [...names(own), unit].join(" + "),
  );
}

/** A menu of the units that a character can join. */
export function leaderMenu(table, side, force, leader) {
  const options = [
    leader.listed ? [leader.listed, `${leader.listed} (as listed)`] : ["", "No unit"],
    ...leader.may.map((name) => [name, name]),
    ...leader.rest.map((name) => [name, `${name} (the data does not allow it)`]),
  ].filter(([name], place) => !place || name !== leader.listed);
  const chosen = { ...leader };
  const after = () =>
    table.change(`attaching ${leader.name}`, (game) => {
      const leaders = force.leaders.map((each) => (each.name === leader.name ? chosen : each));
      put(game[side], "attach", attachments(leaders));
    });
  const fields = fieldsOf(chosen, `${side} ${leader.name}.`);
  return row("one", fields.select("joins", `${leader.name} leads`, options, { after }));
}

function commandPoints(table, side) {
  const { cp } = table.game[side];
  const step = (sign, by, name) =>
    button(sign, () => table.change(name, (game) => (game[side].cp = (cp ?? 0) + by)), {
      "aria-label": name,
      "data-focus": `${side} ${name}`,
      disabled: by < 0 ? !cp : cp >= 99,
    });
  return h(
    "div.counter",
    null,
    step("−", -1, "spending a CP"),
    h("output", null, h("span.hint", null, "CP"), h("b", null, cp ?? "–")),
    step("+", 1, "gaining a CP"),
  );
}

export function forceCard(table, side, force) {
  const player = table.game[side];
  const isOn = ({ name, usual }) =>
    usual ? !player.without?.includes(name) : Boolean(player.with?.includes(name));
  const switches = merged(sharedBy(force)).map((each) => ({ ...each, on: isOn(each) }));
  const set = ({ name, usual }, checked) =>
    table.change(`switching ${name}`, (game) =>
      setSwitch(game[side], name, checked && !usual, !checked && usual),
    );
  return h(
    "section.card.side",
    { class: side === "enemy" && "target", "aria-label": `${force.name}: the whole list` },
    h("div.heading", null, h("h2", null, force.name), commandPoints(table, side)),
    note(tally(force)),
    table.page.fold(`${side} rules`, "Rules for the whole list", [
      detachments(table, side, force),
      note("A switch here reaches every unit that could have it. One unit's is on its own card."),
      switchList(table.page, side, switches, set),
    ]),
  );
}
