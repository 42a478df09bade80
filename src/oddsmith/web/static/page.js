// A form and the panels that answer it. Fields write straight into `state`; panels follow.

import { link } from "./address.js";
import { capital, fill, h } from "./dom.js";
import { ask } from "./engine.js";
import { jumpTo, keepingFocus } from "./focus.js";

const PAUSE = 120;

/** `game` has a `title`, a `start()` state, a `form(page)` and `results(page)`. */
export class Page {
  /** Refusals of requests that are no panel's. */
  errors = new Map();
  #panels = [];
  #opened = new Map();
  #timer;
  #address = location.hash;
  #saves = 0;
  #closed = false;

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
    for (const panel of this.#panels) panel.asking?.abort();
  }

  /** Answers on screen or on their way are for an older state from this moment. */
  changed(pause = PAUSE) {
    if (this.#closed) return;
    for (const panel of this.#panels) panel.expire();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.save();
      for (const panel of this.#panels) panel.refresh();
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
    if (turn === this.#saves && !left) history.replaceState(null, "", (this.#address = hash));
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

  unfold(id) {
    this.#opened.set(id, true);
  }

  /** A place for the answer to `request()`. One with a `title` is folded, and asks when open. */
  panel(options) {
    const panel = new Panel(this, options);
    this.#panels.push(panel);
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
    const refusals = [
      ...[...this.errors.values()].map((error) => [error, this.fieldFor(error.field)]),
      ...this.#panels.map((panel) => [panel.error, panel.wrongField()]),
    ];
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

/** Each route's last request and answer, so that going back to a page costs nothing. */
const latest = new Map();

class Panel {
  #asked;

  constructor(page, { route, request, show, title, hint, controls, open, glance }) {
    Object.assign(this, { page, route, request, show, glance });
    this.body = h("div.answer", { "data-answer": route, "aria-busy": "true" });
    const summary = h("summary", null, h("h2", null, title), h("span.hint", null, hint));
    const ontoggle = () => this.refresh();
    this.element = title
      ? h("details.card", { open, ontoggle }, summary, controls, this.body)
      : this.body;
  }

  expire() {
    const request = this.request();
    if (request && JSON.stringify(request) === this.#asked) return;
    this.asking?.abort();
    this.#asked = null;
    this.body.setAttribute("aria-busy", "true");
  }

  async refresh() {
    const request = structuredClone(this.request());
    if (this.element.open === false || JSON.stringify(request) === this.#asked) return;
    this.#asked = JSON.stringify(request);
    this.asking?.abort();
    this.body.setAttribute("aria-busy", "true");
    const { signal } = (this.asking = new AbortController());
    try {
      const [before, answer] = latest.get(this.route) ?? [];
      this.answer =
        request && (before === this.#asked ? answer : await ask(this.route, request, signal));
      latest.set(this.route, [this.#asked, this.answer]);
      Object.assign(this, { answered: request, error: null });
      this.draw();
    } catch (error) {
      if (signal.aborted) return;
      Object.assign(this, { answer: null, error });
      this.#refuse(error);
      if (!error.problem) this.#asked = null;
    }
    this.body.setAttribute("aria-busy", "false");
    this.page.mark();
  }

  /** Show the answer again, as when a view of it is switched. The focus stays where it was. */
  draw() {
    if (this.error || this.answer === undefined) return;
    keepingFocus(this.body, () => fill(this.body, this.show(this.answer, this.answered)));
    if (this.glance) fill(this.page.glance, this.answer && this.glance(this.answer));
  }

  /** The field at fault. A folded panel's refusal, such as of a size, is no fault of the form's. */
  wrongField() {
    const field = this.error && this.element.open !== false && this.page.fieldFor(this.error.field);
    return field && (this.element === this.body || this.element.contains(field)) && field;
  }

  #refuse(error) {
    error.field = error.field?.replace(/^scenario\./, "");
    const field = this.page.fieldFor(error.field);
    const label = field?.closest("label")?.querySelector("span");
    const name = label && (label.title || label.textContent);
    const text = name
      ? `${name}: ${error.problem}`
      : capital(field ? error.problem : error.message);
    fill(this.body, h("p.problem", { role: "alert" }, text));
    if (this.glance) fill(this.page.glance, "No answer: see why");
  }
}
