// Switches for a unit's abilities, its detachment's stratagems, and what other units lend it.

import { capital, h } from "../dom.js";
import { withItem } from "../fields.js";

const price = ({ kind, cost }) =>
  cost != null && h("span.badge", null, kind === "stratagem" ? `${cost} CP` : `${cost} pts`);

/** The names that are `on` and `off` once a switch has been set. */
export const withSwitch = ({ on, off }, { name, usual }, checked) => ({
  on: withItem(on, name, checked && !usual),
  off: withItem(off, name, !checked && usual),
});

/**
 * A list of `switches`, as "page/unit" gives them, with the paid and the lent ones folded.
 * `set(switch, checked)` is told of each tap. `id` tells its controls from another unit's.
 */
export function switchList(page, id, switches, set) {
  const one = (each) =>
    h(
      "label.ability",
      null,
      h("input", {
        type: "checkbox",
        role: "switch",
        checked: each.on,
        oninput: (event) => set(each, event.target.checked),
        "data-focus": `${id} ability ${each.name} ${each.side} ${each.usual}`,
      }),
      h(
        "span",
        null,
        h("b", null, each.name),
        price(each),
        h("span.hint", null, capital(each.does.join("; "))),
      ),
    );
  const shelf = (each) =>
    each.lent
      ? "From other units"
      : ({ stratagem: "Stratagems", enhancement: "Enhancements" }[each.kind] ?? "");
  const shelves = Map.groupBy(switches, shelf);
  const folded = (title) =>
    shelves.has(title) && page.options(`${id} ${title}`, title, shelves.get(title).map(one));
  return [
    shelves.get("")?.map(one),
    ["Stratagems", "Enhancements", "From other units"].map(folded),
  ];
}
