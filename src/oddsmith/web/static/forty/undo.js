// Each side's earlier selves. A side is only choices, so a copy of it is all that Undo needs.

import { same } from "../dom.js";

const MOST = 100;

/** For each side: its `past`, how it was last `seen`, and the `field` that was then being typed. */
const histories = new WeakMap();

const historyOf = (side) =>
  histories.get(side) ?? histories.set(side, { past: [], seen: structuredClone(side) }).get(side);

/** Notice any change to a side, and tell whether there is one to undo. A field's typing is one. */
export function track(side, field) {
  const history = historyOf(side);
  if (!same(side, history.seen)) {
    if (!field || field !== history.field)
      history.past = [...history.past.slice(-MOST), history.seen];
    Object.assign(history, { seen: structuredClone(side), field });
  }
  return history.past.length > 0;
}

/** Let `next` take a side's place, with its history. */
export function succeeding(side, next) {
  histories.set(next, { ...historyOf(side), field: null });
  return next;
}

/** A side as it was before its last change. */
export function undone(side) {
  const { past } = historyOf(side);
  const earlier = structuredClone(past.at(-1));
  histories.set(earlier, { past: past.slice(0, -1), seen: past.at(-1) });
  return earlier;
}
