// Labelled fields that write into an object. What was typed is kept as typed; Python reads it.

import { button, h } from "./dom.js";

export const row = (kind, ...children) => h(`div.fields.${kind}`, null, children);
export const chips = (label, ...children) =>
  h("div.chips", { role: "group", "aria-label": label }, children);

const shown = (value) => (Array.isArray(value) ? value.join(", ") : String(value ?? ""));

/** A label is a text, or a datasheet's short form and its meaning. */
function labelled(label, control, wide) {
  const [short, long] = Array.isArray(label) ? label : [label];
  if (long) control.setAttribute("aria-label", long);
  return h("label.field", { class: wide && "wide" }, h("span", { title: long }, short), control);
}

/** Fields for the keys of `object`, which a request holds at the path `prefix`. */
export function fieldsOf(object, prefix = "") {
  const path = (key) => ({ "data-field": prefix + key });
  const put = (key, value) => (value === "" ? delete object[key] : (object[key] = value));
  return {
    text(key, label, { wide, lines, ...attributes } = {}) {
      const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
      const oninput = (event) => put(key, event.target.value);
      const input = h(lines ? "textarea" : "input", {
        rows: lines,
        ...plain,
        ...path(key),
        oninput,
        ...attributes,
      });
      input.value = shown(object[key]);
      return labelled(label, input, wide);
    },

    number(key, label, placeholder, attributes) {
      return this.text(key, label, { inputmode: "numeric", placeholder, ...attributes });
    },

    /** A number with buttons for one fewer and one more, for thumbs. */
    stepper(key, label, least = 1) {
      const field = this.number(key, label);
      const input = field.querySelector("input");
      const step = (by) => () => {
        input.value = Math.max(least, (parseInt(input.value, 10) || 0) + by);
        input.dispatchEvent(new Event("input", { bubbles: true }));
      };
      const nudge = (sign, by, name) =>
        button(sign, step(by), { "aria-label": `${name}: ${label}` });
      return h("div.stepper", null, nudge("−", -1, "One fewer"), field, nudge("+", 1, "One more"));
    },

    /** `options` are [value, label] pairs. The value "" leaves the key out. */
    select(key, label, options, { wide, after } = {}) {
      const current = shown(object[key]);
      const listed = options.some(([value]) => shown(value) === current)
        ? options
        : [...options, [object[key], current]];
      const oninput = (event) => {
        put(key, listed[event.target.selectedIndex][0] ?? "");
        after?.();
      };
      const items = listed.map(([value, name]) =>
        h("option", { selected: shown(value) === current }, name),
      );
      return labelled(
        label,
        h("select", { ...path(key), oninput, "aria-label": label }, items),
        wide,
      );
    },

    toggle(key, label, title) {
      return chip(label, object[key], (on) => put(key, on || ""), { ...path(key), title });
    },

    tick(key, label, meaning) {
      return explained(label, meaning, object[key], (on) => put(key, on || ""), path(key));
    },
  };
}

export function chip(label, checked, set, { title, type = "checkbox", ...attributes } = {}) {
  const oninput = (event) => set(event.target.checked);
  return h(
    "label.chip",
    { title },
    h("input", { type, checked: Boolean(checked), oninput, ...attributes }),
    h("span", null, label),
  );
}

/** A tick box with a line under its name that says what it does. */
export function explained(label, meaning, checked, set, attributes) {
  const oninput = (event) => set(event.target.checked);
  return h(
    "label.ability",
    null,
    h("input", { type: "checkbox", checked: Boolean(checked), oninput, "aria-label": label, ...attributes }),
    h("span", null, label, h("span.hint", null, meaning)),
  );
}

/** One of a few [value, label] pairs, side by side. */
export function segments(label, options, current, set) {
  const one = ([value, name]) =>
    chip(name, value === current, () => set(value), {
      type: "radio",
      name: label,
      "data-focus": `${label} ${value}`,
    });
  return h("div.segments", { role: "radiogroup", "aria-label": label }, options.map(one));
}

/** A list with an item put in or taken out. */
export const withItem = (list = [], item, on) => [
  ...list.filter((each) => each !== item),
  ...(on ? [item] : []),
];
