// A side's weapons or models, ready to edit: typed ones, or a datasheet's under the side's edits.

import { note } from "../dom.js";
import { groups, weapons } from "./editors.js";
import { added, edited, editsAt, groupKey, leaves, reset, weaponKey } from "./edits.js";
import { phaseOf } from "./scenario.js";

/** Weapons without one of them. A choice with nothing left in it goes too. */
const without = (entries, gone) =>
  entries.flatMap((entry) => {
    if (!entry.one_of) return entry === gone ? [] : [entry];
    const left = entry.one_of.map((own) => without(own, gone)).filter((own) => own.length);
    return left.length > 1 ? [{ one_of: left }] : left.flat();
  });

/** The line of something `base` on a datasheet. Its `twins` share its edits. */
function printedLine({ page, side, role, redraw }, path, base, twins) {
  const isEdited = () =>
    Object.keys(editsAt(side, path) ?? {}).some((field) => !["only", "unused"].includes(field));
  const printed = {
    id: [role, ...path, twins.indexOf(base)].join(" "),
    isEdited,
    reset: () => page.edit(() => reset(side, path)),
    changed: () => twins.length > 1 && redraw(),
  };
  return { data: edited(side, path, base), printed };
}

/** The typed weapons or groups, as a `list` and a way to `set` it. */
function typed(side, place) {
  if (!side.numbers) return added(side, place);
  const [holder, key] =
    place === "groups" ? [side.numbers.unit, "groups"] : [side.numbers[place], "weapons"];
  return { list: holder[key], set: (list) => (holder[key] = list) };
}

const typedLine = ({ page, side }, data, { list, set }) => ({
  data,
  open: !side.pick,
  remove: () => page.edit(() => set(without(list, data))),
});

export function weaponEditors(unit) {
  const { page, side, view } = unit;
  const phase = phaseOf(page.state);
  const own = typed(side, phase);
  const printed = side.numbers ? [] : (view.numbers[phase].weapons ?? []);
  const all = leaves(printed);
  const lineOf = (weapon) => {
    if (!all.includes(weapon)) return typedLine(unit, weapon, own);
    const key = weaponKey(view, weapon);
    const twins = all.filter((other) => weaponKey(view, other) === key);
    return printedLine(unit, [phase, key], weapon, twins);
  };
  return [
    weapons(page, [...printed, ...own.list], lineOf, (weapon) => own.set([...own.list, weapon])),
    looseEffects(side, side.numbers?.[phase].attacker),
  ];
}

const printedGroups = ({ page, side, view }) =>
  side.numbers ? [] : view.options.targets[phaseOf(page.state)].groups;

export function groupEditors(unit) {
  const { page, side, view } = unit;
  const [own, printed] = [typed(side, "groups"), printedGroups(unit)];
  const printedOne = (group) => {
    const kind = groupKey(view, group);
    const twins = printed.filter((other) => groupKey(view, other) === kind);
    return kind ? printedLine(unit, ["groups", kind], group, twins) : null;
  };
  const lines = [...printed.map(printedOne), ...own.list.map((each) => typedLine(unit, each, own))];
  return [
    groups(page, lines, (group) => own.set([...own.list, group])),
    looseEffects(side, side.numbers?.unit),
  ];
}

/** The living groups, by the `name` that an answer gives each, with an `identity` that outlasts it. */
export function groupNames(unit) {
  const printed = printedGroups(unit);
  const named = (group, index) => ({
    name: String(group.name ?? "").trim() || `group ${index + 1}`,
    identity: index < printed.length ? groupKey(unit.view, group) && group.name : group,
  });
  return [...printed, ...typed(unit.side, "groups").list].map(named).filter((g) => g.identity);
}

/** The unit's own fields: its name, Toughness, keywords and Stealth. */
export const unitFields = ({ page, side, view }) =>
  side.numbers?.unit ?? edited(side, ["unit"], view.options.targets[phaseOf(page.state)]);

/** Effects that came with the numbers, when no datasheet is there to switch them. */
function looseEffects(side, unit) {
  const names = side.pick
    ? []
    : (unit?.effects ?? []).map((effect) => effect.name || "an unnamed effect");
  return names.length > 0 && note(`Also has: ${names.join(", ")}.`);
}
