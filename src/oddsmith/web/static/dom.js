// Elements and wording. Text only ever becomes text nodes, so no name can become markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** An element, from a tag such as "p.note". */
export function h(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = build(document.createElement(name), attributes, children);
  if (classes.length) element.classList.add(...classes);
  return element;
}

export const svg = (name, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((each) => each || each === 0));
  return element;
}

export const button = (label, onclick, attributes) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export const card = (title, ...children) =>
  h("section.card", { "aria-label": title }, h("h2", null, title), children);

export const note = (...children) => h("p.note", null, children);

export const bullets = (title, lines) =>
  lines?.length > 0 && [
    h("h3", null, title),
    h(
      "ul.lines",
      null,
      lines.map((line) => h("li", null, line)),
    ),
  ];

/** A table whose first column heads the rows. Other columns are numbers, unless it is `wordy`. */
export function table(header, rows, kind = "") {
  const cell = (value, index) => (index ? h("td", null, value) : h("th", { scope: "row" }, value));
  return h(
    "div.scroll",
    null,
    h(
      "table",
      { class: kind },
      h(
        "thead",
        null,
        h(
          "tr",
          null,
          header.map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      h(
        "tbody",
        null,
        rows.map((row) => h("tr", null, row.map(cell))),
      ),
    ),
  );
}

/** A chance, never rounded to a certainty. */
export function percent(chance) {
  if (chance <= 0) return "0%";
  if (chance >= 1 - 1e-12) return "100%";
  if (chance < 0.0005) return "<0.1%";
  return chance >= 0.9995 ? ">99.9%" : `${(100 * chance).toFixed(1)}%`;
}

/** A number to so many places. One that rounds to zero has no sign. */
export const fixed = (number, digits = 2) => number.toFixed(digits).replace(/^-(?=[0.]+$)/, "");

export function signed(number, digits = 2) {
  const size = fixed(Math.abs(number), digits);
  return `${Number(size) ? (number < 0 ? "−" : "+") : "±"}${size}`;
}

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const words = (name) => capital(name.replace(/[_-]/g, " "));
export const plural = (count, one, many = `${one}s`) =>
  `${count} ${String(count) === "1" ? one : many}`;

const sorted = (_, value) =>
  value && typeof value === "object" && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
/** Whether two values are equal as JSON, in whatever order their keys came. */
export const same = (one, other) => JSON.stringify(one, sorted) === JSON.stringify(other, sorted);

let hiding;
export function notify(text) {
  const notice = fill(document.getElementById("notice"), text);
  clearTimeout(hiding);
  hiding = setTimeout(() => fill(notice), 3000 + 40 * text.length);
}
