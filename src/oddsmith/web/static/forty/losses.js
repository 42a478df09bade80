// A unit's losses, at one tap for a model or a wound.

import { button, h } from "../dom.js";

/** Losses as a game holds them, for a unit of `size` models, after `models` and `wounds` more. */
function after(losses, size, full, { models = 0, wounds = 0 }) {
  const now = standing(losses, size, full);
  // The wounded model is the first to fall.
  const total = models
    ? (now.models + models) * full - (models > 0 && now.models > 0 ? full - now.wounds : 0)
    : Math.max(0, now.models - 1) * full + (now.models ? now.wounds : 0) + wounds;
  const left = Math.min(size, Math.ceil(total / full));
  const hurt = total % full;
  const lost = withoutRevived(losses.lost ?? [], size - left);
  return {
    ...(left < size && { models_left: left }),
    ...(hurt > 0 && { wounds_left: hurt }),
    ...(hurt > 0 && left === now.models && losses.wounded && { wounded: losses.wounded }),
    ...(lost.length > 0 && { lost }),
  };
}

const namedDead = (lost) => lost.reduce((sum, text) => sum + (parseInt(text, 10) || 1), 0);
const withoutRevived = (lost, dead) =>
  namedDead(lost) > dead ? withoutRevived(lost.slice(0, -1), dead) : lost;

function standing({ models_left, wounds_left, lost = [] }, size, full) {
  const models = wounds_left === 0 ? 0 : Math.min(size, models_left ?? size - namedDead(lost));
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
    losses.lost?.length > 0 && h("p.hint", null, `Among the dead: ${losses.lost.join(", ")}`),
  );
}
