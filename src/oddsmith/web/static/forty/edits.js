// Edits to a datasheet's numbers. Only the changed fields are kept, under a weapon's or a kind of
// model's name, so they outlive a change of size, wargear, leaders or losses.

import { same } from "../dom.js";

const PHASES = ["shooting", "fighting"];
const GROUP_FACTS = ["name", "count", "effects", "keywords", "wounds_lost", "points"];
const WEAPON_PROFILE = ["attacks", "skill", "ap", "damage", "keywords"];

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

/** A field that `old` lacks may be new to the data, so it was blanked only if it is `printed`. */
function copyChanges(target, base, old, skipped, printed = []) {
  for (const field of Object.keys({ ...base, ...old }))
    if (!skipped.includes(field) && !same(base[field], old[field]))
      if (field in old) target[field] = old[field];
      else if (printed.includes(field)) delete target[field];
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
  const extra = [...numbers.unit.groups];
  const isNew = (old) => fresh.unit.groups.every((group) => group.name !== old.name);
  fresh.unit.groups.forEach((base, place) => {
    const renamed = [numbers.unit.groups[place]].find((old) => old && isNew(old));
    const old = extra.find((each) => each.name === base.name) ?? renamed;
    const kind = groupKey(view, base);
    if (!kind) return;
    if (old) {
      extra.splice(extra.indexOf(old), 1);
      copyChanges(edited(side, ["groups", kind], base), base, old, GROUP_FACTS, ["invuln"]);
    }
    addLosses(side.pick, view, base, old ?? { count: 0, wounds: 1 });
  });
  added(side, "groups").set(extra);
  for (const phase of PHASES) {
    const olds = leaves(numbers[phase].weapons);
    for (const base of leaves(fresh[phase].weapons)) {
      const named = (old) => old.name === base.name && old.bearer === base.bearer;
      const [old] = olds.some(named) ? olds.splice(olds.findIndex(named), 1) : [];
      const weapon = edited(side, [phase, weaponKey(view, base)], base);
      if (old) copyChanges(weapon, base, old, ["count", "effects"], WEAPON_PROFILE);
      else weapon.unused = true;
      if (Number(old?.count) < (base.count ?? 1)) weapon.at_most = old.count;
    }
    added(side, phase).set(olds.map(({ bearer, ...weapon }) => weapon));
  }
  return side;
}

/** The models that an `old` group has fewer than its `base`, and its lost wounds, as losses. */
function addLosses(pick, view, base, { count = 1, wounds, wounds_lost: lost = 0 }) {
  const [dead, hurt] = [(base.count ?? 1) - count + Math.floor(lost / wounds), lost % wounds];
  if (!(dead > 0 || hurt > 0)) return;
  const { prefix } = view.options.owners[base.name];
  const place = Math.max(
    0,
    view.options.members.findIndex((each) => `${each.name}: ` === prefix),
  );
  const { models, special } = view.options.members[place];
  const losses = ((place ? pick.leaders[place - 1] : pick).losses ??= {});
  const isSpecial = Object.hasOwn(special, base.name);
  if (dead > 0) losses.models_left = (losses.models_left ?? models) - dead;
  if (dead > 0 && isSpecial) (losses.lost ??= []).push(`${dead} ${base.name}`);
  if (hurt > 0)
    Object.assign(losses, { wounds_left: wounds - hurt }, isSpecial && { wounded: base.name });
}
