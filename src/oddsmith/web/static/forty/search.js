// A box that finds datasheets and saved profiles.

import { fill, h } from "../dom.js";
import { ask } from "../engine.js";
import { profiles } from "./profiles.js";

const MOST = 30;

/** `choose` is given a datasheet's line, or a saved `side`. */
export function search(role, choose) {
  const list = h("ul.found", {
    id: `found-${role}`,
    role: "listbox",
    "aria-label": "Units found",
    tabindex: -1,
    hidden: true,
  });
  const input = h("input", {
    type: "search",
    role: "combobox",
    placeholder: "Search datasheets…",
    autocomplete: "off",
    spellcheck: "false",
    "aria-label": `Find the ${role}`,
    "aria-controls": list.id,
    "aria-expanded": "false",
    "data-focus": `search ${role}`,
  });
  let [found, active, asking] = [[], 0];

  function draw(lines, problem) {
    found = lines;
    const option = (each, index) =>
      h(
        "li",
        {
          id: `${list.id}-${index}`,
          role: "option",
          "aria-selected": String(index === active),
          onclick: () => take(each),
        },
        h("b", null, each.name),
        h(
          "span.hint",
          null,
          each.side
            ? "Saved profile"
            : `${each.faction} · ${each.edition} ${each.source}${each.legends ? " · Legends" : ""}`,
        ),
      );
    fill(list, lines.map(option), problem && h("li.hint", null, problem));
    list.hidden = !lines.length && !problem;
    input.setAttribute("aria-expanded", String(!list.hidden));
    input.setAttribute("aria-activedescendant", lines.length ? `${list.id}-${active}` : "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    asking?.abort();
    draw([]);
  }

  function take(each) {
    close();
    input.value = "";
    choose(each);
  }

  async function look() {
    asking?.abort();
    const { signal } = (asking = new AbortController());
    const typed = input.value.trim();
    const [, count, name] = typed.match(/^(?:(\d+)x? +)?(.*)$/s);
    const saved = profiles()
      .filter(([own]) => own.toLowerCase().includes(typed.toLowerCase()))
      .map(([own, side]) => ({ name: own, side }));
    try {
      const units = name ? (await ask("datasheets", { name }, signal)).units : [];
      const lines = [...saved, ...units.slice(0, MOST).map((unit) => ({ ...unit, models: count }))];
      active = 0;
      draw(lines, name && !lines.length && "No datasheet has a name like that.");
    } catch (error) {
      if (!signal.aborted) draw(saved, error.message);
    }
  }

  let looking;
  const relook = () => (looking = look());
  input.addEventListener("input", relook);
  input.addEventListener("click", relook);
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) event.preventDefault();
    if (step && !found.length) relook();
    else if (step) {
      active = (active + step + found.length) % found.length;
      draw(found);
    } else if (event.key === "Escape") close();
    else if (event.key === "Enter") {
      await looking;
      if (found[active]) take(found[active]);
    }
  });
  return h("div.search", null, input, list);
}
