// A unit's losses, at one tap for a model or a wound.

import { button, h } from "../dom.js";

/** The losses of a unit of `size` models of `full` wounds, once it gains or loses one of either. */
function after(losses, size, full, { models = 0, wounds = 0 }) {
  const [now, { wounded }] = [standing(losses, size, full), losses];
  let [left, health] = [now.models + models, now.wounds + wounds];
  if (!now.models) [left, health] = [models + wounds, models ? full : 1];
  else if (!health && wounded) return withSlain(losses, size, wounded);
  else if (!health) [left, health] = [left - 1, full];
  else if (health > full) [left, health] = [left + 1, 1];
  else if (models < 0 && !wounded) health = full; // the wounded model is the one that fell
  const lost = withoutRevived(losses.lost ?? [], size - left);
  return {
    ...(left < size && { models_left: left }),
    ...(left > 0 && health < full && { wounds_left: health, ...(wounded && { wounded }) }),
    ...(lost.length > 0 && { lost }),
  };
}

const namedDead = (lost) => lost.reduce((sum, text) => sum + (parseInt(text, 10) || 1), 0);
const withoutRevived = (lost, dead) =>
  namedDead(lost) > dead ? withoutRevived(lost.slice(0, -1), dead) : lost;

function standing({ models_left, wounds_left, lost = [] }, size, full) {
  const most = Math.max(size - namedDead(lost), 0);
  const models = wounds_left === 0 ? 0 : Math.min(most, models_left ?? most);
  return { models, wounds: models ? Math.min(full, wounds_left ?? full) : 0 };
}

/**
 * Counters for the models left of one datasheet, and for the wounds left on its damaged model.
 *
 * `name` labels them, `size` is its starting strength and `wounds` that model's Wounds. `losses` has
 * a game's `models_left`, `wounds_left`, `lost` and `wounded`; `set` is given them anew, and `{}`
 * for none. `id` tells its buttons from others' when the form is drawn again.
 */
export function lossCounters({ id, name, size, wounds: full, losses = {}, set }) {
  const now = standing(losses, size, full);
  const isWhole = now.models === size && now.wounds === full;
  const { lost = [], wounded } = losses;
  const named = [
    lost.length > 0 && `Slain: ${lost.join(", ")}`,
    wounded && `Wounded: ${wounded}`,
  ].filter(Boolean);
  const plain = () =>
    set(
      after({ models_left: now.models, wounds_left: wounded ? full : now.wounds }, size, full, {}),
    );
  const counter = (what, most) => {
    const step = (sign, by, verb, disabled) =>
      button(sign, () => set(after(losses, size, full, { [what]: by })), {
        "aria-label": `${name}: ${verb} a ${what.slice(0, -1)}`,
        "data-focus": `${id} ${what} ${verb}`,
        disabled,
      });
    const label = what === "models" ? "Models left" : "Wounds left";
    return h(
      "div.counter",
      { role: "group", "aria-label": `${name}: ${label.toLowerCase()}` },
      step("−", -1, "lose", now.models === 0),
      h(
        "output",
        { class: now[what] < most && "down" },
        h("span.hint", null, label),
        h("span", null, h("b", null, now[what]), ` of ${most}`),
      ),
      step("+", 1, "restore", what === "models" ? now.models === size : isWhole),
    );
  };
  return h(
    "div.counters",
    null,
    (size > 1 || full === 1) && counter("models", size),
    full > 1 && counter("wounds", full),
    named.length > 0 &&
      h(
        "p.hint",
        null,
        `${named.join(". ")}. `,
        button("Use the plainest instead", plain, { class: "link" }),
      ),
  );
}

/** The losses once the model that a kind's or an item's `name` means has been slain. */
export function withSlain(losses = {}, size, name) {
  const { lost = [], wounded, wounds_left } = losses;
  const left = standing(losses, size, 1).models - 1;
  const hurt = wounds_left && wounded !== name && left > 0;
  return {
    models_left: left,
    lost: [...lost, name],
    ...(hurt && { wounds_left, ...(wounded && { wounded }) }),
  };
}
