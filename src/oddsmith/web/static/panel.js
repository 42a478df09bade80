// A place on a page for the answer to one question.

import { capital, fill, h, note } from "./dom.js";
import { ask } from "./engine.js";
import { keepingFocus } from "./focus.js";

/** Each route's last request and answer, so that going back to a page costs nothing. */
const latest = new Map();

export class Panel {
  #asked;
  #wantsFractions = false;

  constructor(page, { route, request, show, title, hint, controls, open, glance, exact }) {
    Object.assign(this, { page, route, request, show, glance, exact });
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
    keepingFocus(this.body, () => {
      fill(this.body, this.show(this.answer, this.answered));
      if (this.exact && this.answer) this.body.querySelector(".lead")?.append(this.#fractions());
    });
    if (this.glance && this.answer) fill(this.page.glance, this.glance(this.answer));
    else if (this.glance && this.page.panels.every((each) => !(each.glance && each.request())))
      fill(this.page.glance);
  }

  /** A fold with the [name, fraction] pairs that `exact` picks. Fractions are slow, so it waits. */
  #fractions() {
    const [request, { signal }] = [this.answered, this.asking];
    const place = h("div");
    const pair = ([name, value]) => h("p", null, `${name}: `, h("b", null, String(value)));
    const ontoggle = async () => {
      this.#wantsFractions = fold.open;
      if (!fold.open || place.hasChildNodes()) return;
      fill(place, h("p.waiting", null, "Working…"));
      try {
        const answer = await ask(this.route, request, signal, true);
        fill(place, this.exact(answer).filter(Boolean).map(pair));
      } catch (error) {
        fill(place, !signal.aborted && note(`No fraction: ${error.problem ?? error.message}`));
      }
    };
    const summary = h("summary", { "data-focus": "fractions" }, "Exact fraction");
    const fold = h("details.fractions", { open: this.#wantsFractions, ontoggle }, summary, place);
    return fold;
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
