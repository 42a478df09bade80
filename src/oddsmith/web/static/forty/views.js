// What Python makes of a side's pick, for the form to show. No answer depends on it.

import { same } from "../dom.js";
import { ask } from "../engine.js";

/** For each side: its `view`, the pick that was last `asked` about, and the `problem` with that. */
const known = new WeakMap();

export const viewOf = (side) => known.get(side)?.view;
export const problemWith = (side) => known.get(side)?.problem;
export const isLoading = (side) => Boolean(known.get(side)?.asking);

/** The form shows a model's wounds from the pick itself, and they may be over the datasheet's. */
function unwounded({ losses, leaders, ...part }) {
  const { wounds_left, ...dead } = losses ?? {};
  const left = wounds_left === 0 ? { models_left: 0 } : { ...dead, wounds_left: dead.wounded && 1 };
  return { ...part, losses: losses && left, leaders: leaders?.map(unwounded) };
}

const bare = ({ key, leaders }) => ({ key, leaders: leaders?.map(bare) });

/** Bring a side's view up to date. `arrived` is called when it is. */
export async function refreshView(side, arrived) {
  const info = known.get(side) ?? known.set(side, {}).get(side);
  const pick = structuredClone(unwounded(side.pick));
  info.arrived = arrived;
  if (same(pick, info.asked)) return;
  info.asking?.abort();
  const { signal } = (info.asking = new AbortController());
  info.asked = pick;
  const fetch = async (pick) => {
    const view = await ask("page/unit", { pick }, signal);
    const kept = info.view?.pick.key === pick.key && info.view.leaders;
    return { ...view, leaders: kept || (await ask("page/leaders", { key: pick.key }, signal)) };
  };
  try {
    Object.assign(info, { view: await fetch(pick), problem: null });
  } catch (problem) {
    // The controls that can put a wrong choice right need some view of the same datasheets.
    if (!info.view || !same(bare(info.view.pick), bare(pick))) {
      const plain = await fetch(bare(pick)).catch(() => info.view);
      if (!signal.aborted) info.view = plain;
    }
    if (signal.aborted) return;
    info.problem = problem;
  }
  info.asking = null;
  info.arrived();
}

/** Let a side show the view of the one that it replaces, if of one datasheet, until it has its own. */
export function lendView(from, to) {
  if (to.pick && to.pick.key === from.pick?.key) known.set(to, { view: viewOf(from) });
  return to;
}
