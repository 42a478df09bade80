// Edits to a datasheet's numbers. Only the changed fields are kept, under a weapon's or a kind of
// model's name, so they outlive a change of size, wargear, leaders or losses.

import { same } from "../dom.js";

const PHASES = ["shooting", "fighting"];
const NOT_EDITS = ["name", "count", "bearer", "effects", "keywords", "wounds_lost", "groups"];

const text = (value) => [value ?? ""].flat().join(", ");

export const leaves = (entries) =>
  entries.flatMap((entry) => (entry.one_of ? leaves(entry.one_of.flat()) : [entry]));

export const weaponKey = (view, weapon) =>
  (view.options.owners[weapon.bearer]?.prefix ?? "") + weapon.name;
export const groupKey = (view, group) => view.options.owners[group.name]?.kind;

/** Set or remove a value at a path, leaving no empty table behind. */
export function put(object, [key, ...rest], value) {
  const inner = rest.length ? put(object[key] ?? {}, rest, value) : value;
  if (inner === undefined || (rest.length && !Object.keys(inner).length)) delete object[key];
  else object[key] = inner;
  return object;
}

export const editsAt = (side, path) => path.reduce((table, key) => table?.[key], side.edits);
export const reset = (side, path) => put(side, ["edits", ...path]);

/** `base` as it is edited. What is written to it goes to the side's edits, at `path`. */
export function edited(side, path, base) {
  const write = (field, value) => {
    const unchanged = text(value) === text(base[field]);
    put(side, ["edits", ...path, field], unchanged ? undefined : value);
    return true;
  };
  const read = (field) => {
    const changes = editsAt(side, path) ?? {};
    return Object.hasOwn(changes, field) ? (changes[field] ?? undefined) : base[field];
  };
  return new Proxy(base, {
    get: (_, field) => read(field),
    set: (_, field, value) => write(field, value),
    deleteProperty: (_, field) => write(field, null),
  });
}

/** The weapons or groups that the player added, as a list to show and a way to replace it. */
export const added = (side, place) => ({
  list: side.edits?.added?.[place] ?? [],
  set: (list) => put(side, ["edits", "added", place], list.length ? list : undefined),
});

function copyChanges(target, base, old, skipped) {
  for (const field of Object.keys({ ...base, ...old }))
    if (!skipped.includes(field) && !same(base[field], old[field]))
      if (field in old) target[field] = old[field];
      else delete target[field];
}

/**
 * A side that has both a pick and numbers, as choices alone. Where its numbers differ from the
 * datasheets' in the `view`, that becomes an edit, and its lost wounds become losses.
 */
export function asChoices({ numbers, ...rest }, view) {
  const side = structuredClone(rest);
  const fresh = view.numbers;
  const unit = edited(side, ["unit"], fresh.unit);
  copyChanges(unit, fresh.unit, numbers.unit, ["groups", "effects", "points"]);
  const extra = [];
  for (const old of numbers.unit.groups) {
    const base = fresh.unit.groups.find((group) => group.name === old.name);
    const kind = base && groupKey(view, base);
    if (kind) copyChanges(edited(side, ["groups", kind], base), base, old, [...NOT_EDITS, "points"]);
    else extra.push(old);
    if (kind) addLosses(side.pick, view, old);
  }
  added(side, "groups").set(extra);
  for (const phase of PHASES) {
    const olds = leaves(numbers[phase].weapons);
    for (const base of leaves(fresh[phase].weapons)) {
      const named = (old) => old.name === base.name && old.bearer === base.bearer;
      const [old] = olds.some(named) ? olds.splice(olds.findIndex(named), 1) : [];
      const weapon = edited(side, [phase, weaponKey(view, base)], base);
      if (old) copyChanges(weapon, base, old, ["count", "effects"]);
      else weapon.unused = true;
      if (Number(old?.count) < (base.count ?? 1)) weapon.at_most = old.count;
    }
    added(side, phase).set(olds.map(({ bearer, ...weapon }) => weapon));
  }
  return side;
}

function addLosses(pick, view, { name, wounds, wounds_lost: lost }) {
  if (!(Number(lost) > 0)) return;
  const { prefix } = view.options.owners[name];
  const place = view.options.members.findIndex((each) => `${each.name}: ` === prefix);
  const part = place > 0 ? pick.leaders[place - 1] : pick;
  const losses = (part.losses ??= {});
  const before = losses.models_left ?? view.options.members[Math.max(place, 0)].models;
  losses.models_left = before - Math.floor(lost / wounds);
  if (lost % wounds) losses.wounds_left = wounds - (lost % wounds);
}
