// A form and the panels that answer it. Fields write straight into `state`; panels follow.

import { link } from "./address.js";
import { capital, fill, h, notify } from "./dom.js";
import { jumpTo, keepingFocus } from "./focus.js";
import { Panel } from "./panel.js";

const PAUSE = 120;

function isSet(control) {
  if (control.type === "radio") return false;
  if (control.type === "checkbox") return control.checked;
  return control.matches("select") ? control.selectedIndex > 0 : control.value !== "";
}

/** `game` has a `title`, a `start()` state, a `form(page)` and `results(page)`. */
export class Page {
  panels = [];
  #opened = new Map();
  #timer;
  #address = location.hash;
  #saves = 0;
  #saved = 0;
  #closed = false;
  #leaving = false;
  #scroll = history.state?.scroll;

  constructor(name, game, state, choices) {
    Object.assign(this, { name, game, state, choices });
    this.form = h("div.form", null, game.form(this));
    this.glance = h("button.glance", {
      type: "button",
      onclick: () => jumpTo(this.results),
    });
    this.results = h("div.results", null, game.results(this));
    const title = h("h1", null, game.title);
    this.element = h(
      `div.page.page-${name}`,
      { oninput: () => this.changed() },
      title,
      this.form,
      this.results,
      this.glance,
    );
    new IntersectionObserver(([seen]) => (this.glance.hidden = seen.isIntersecting), {
      rootMargin: "0px 0px -30% 0px",
    }).observe(this.results);
    this.changed(0);
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
    for (const panel of this.panels) panel.asking?.abort();
  }

  /** Answers on screen or on their way are for an older state from this moment. */
  changed(pause = PAUSE) {
    if (this.#closed) return;
    for (const panel of this.panels) panel.expire();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      this.save();
      await Promise.all(this.panels.map((panel) => panel.refresh()));
      if (this.#scroll && !this.#closed) scrollTo({ top: this.#scroll, behavior: "instant" });
      this.#scroll = null;
    }, pause);
  }

  /** Change the state's shape, and draw the form again. */
  edit(change) {
    change();
    this.redraw();
    this.changed(0);
  }

  redraw() {
    keepingFocus(this.form, () => fill(this.form, this.game.form(this)));
    this.mark();
  }

  async save() {
    const turn = ++this.#saves;
    const hash = await link(this.name, this.state);
    const left = this.#closed || location.hash !== this.#address;
    if (left || turn < this.#saved) return;
    this.#saved = turn;
    history.replaceState({ ...history.state, scroll: null }, "", (this.#address = hash));
  }

  /** Open another page, with the state that `make()` gives. Back returns to this very place. */
  async go(name, make) {
    if (this.#leaving) return;
    this.#leaving = true;
    try {
      const hash = await link(name, await make());
      await this.save();
      if (this.#closed) return;
      history.replaceState({ ...history.state, scroll: scrollY }, "");
      location.hash = hash;
      scrollTo({ top: 0, behavior: "instant" });
    } catch (error) {
      this.#leaving = false;
      notify(error.message);
    }
  }

  /** A section that folds, and stays as the user left it when the form is drawn again. */
  fold(id, summary, children, open = false) {
    const details = h(
      "details",
      { open: this.#opened.get(id) ?? open },
      h("summary", { "data-focus": id }, summary),
      children,
    );
    details.firstChild.addEventListener("click", () => this.#opened.set(id, !details.open));
    return details;
  }

  /** A fold of options that are blank by default. It opens if any is set, and counts them. */
  options(id, summary, children) {
    const [body, tally] = [h("div", null, children), h("span.tally")];
    const recount = () => {
      const { length } = [...body.querySelectorAll("input, select, textarea")].filter(isSet);
      fill(tally, length > 0 && `${length} set`);
      return length;
    };
    body.addEventListener("input", recount);
    if (recount() && !this.#opened.has(id)) this.unfold(id);
    return this.fold(id, [summary, tally], body);
  }

  unfold(id) {
    this.#opened.set(id, true);
  }

  /** A place for the answer to `request()`. One with a `title` is folded, and asks when open. */
  panel(options) {
    const panel = new Panel(this, options);
    this.panels.push(panel);
    return panel;
  }

  /** The field that an error's path names, or else the nearest one that holds it. */
  fieldFor(path = "") {
    for (; path; path = path.replace(/(\.[^.[]*|\[[^[]*|^[^.[]*)$/, "")) {
      const field = this.element.querySelector(`[data-field="${CSS.escape(path)}"]`);
      if (field) return field;
    }
  }

  /** Put each refusal beside its field. */
  mark() {
    for (const old of this.element.querySelectorAll(".wrong")) old.remove();
    for (const old of this.element.querySelectorAll("[aria-invalid]")) {
      old.removeAttribute("aria-invalid");
      old.removeAttribute("aria-describedby");
    }
    const refusals = this.panels.map((panel) => [panel.error, panel.wrongField()]);
    refusals.forEach(([error, field], index) => {
      if (!field || field.hasAttribute("aria-invalid")) return;
      field.setAttribute("aria-invalid", "true");
      field.setAttribute("aria-describedby", `wrong-${index}`);
      const message = h("p.wrong", { id: `wrong-${index}` }, capital(error.problem));
      const row = field.closest(".fields, .chips");
      if (row) row.after(message);
      else field.append(message);
      for (let fold = field; (fold = fold.parentElement?.closest("details"));) fold.open = true;
    });
  }
}
