// Two army lists, and the game between them. The state's `game` is a game file's JSON; Python
// derives the units' cards, the map and the plan from it.

import { button, capital, fill, h, note, notify, same } from "../dom.js";
import { ask } from "../engine.js";
import { keepingFocus } from "../focus.js";
import { Cards, crowd } from "./table/cards.js";
import { blankGame, isGiven, muster, played, SIDES, upgrade } from "./table/game.js";
import { isBare, kept, Ledger } from "./table/ledger.js";
import { lists } from "./table/lists.js";
import { forEveryAttack, mapOf, whoAndWhen } from "./table/map.js";
import { newTurn, planOf, reachMenus, turnRequest, wishes } from "./table/plan.js";
import { tally } from "./table/rules.js";

const TABS = { units: "Units", map: "Map", turn: "Turn" };

/** An address that holds no state resumes the game that this browser kept. */
function start() {
  const view = { attackers: "army", melee: false };
  return { game: blankGame(), draft: {}, plan: {}, view, ...(isBare() && kept()?.state) };
}

const redrawn = (element, ...children) => keepingFocus(element, () => fill(element, children));

/** Scroll to an element, unless it starts in the upper half of the screen. */
function bringUp(element) {
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) element.scrollIntoView({ behavior: "instant" });
}

class Table {
  /** Both sides' units, as Python last laid them out. */
  forces = null;
  /** What is switched on and off for each list. The map and the plan both show it. */
  rules = h("div");
  /** What the last edit to a list did to its units' records, until the game moves on. */
  remark = h("p.remark", { role: "status" });
  #laidOut;
  #asking = false;
  /** How far down the cards the player was. */
  #depth = 0;
  #reach = reachMenus(this);
  #cards = new Cards(this);
  #parts = {
    bar: h("div.table-bar"),
    displaced: h(
      "p.card.displaced",
      null,
      "This browser keeps another game, or another moment of this one. ",
      button("Go back to that", () => this.undo(), { class: "link" }),
    ),
    everywhere: h("div"),
    crowd: h("div.stack.crowd"),
    view: h("div.stack"),
    controls: h("div.toolbar.views"),
  };

  constructor(page) {
    upgrade(page.state);
    this.page = page;
    this.ledger = new Ledger(page.state);
    if (!SIDES.every((side) => isGiven(this.game[side]))) page.unfold("lists");
  }

  get game() {
    return this.page.state.game;
  }

  /** The step that is `chosen` or begun, and the results tapped in. Both outlast a new plan. */
  get draft() {
    return this.page.state.draft;
  }

  get view() {
    return this.page.state.view;
  }

  get #tab() {
    return this.view.tab ?? "map";
  }

  /** Make a step of an edit that a field has made. */
  commit(what, field) {
    this.ledger.commit(what, field);
    this.#moved();
  }

  /** Edit the game as one step, and leave the controls as they are until Python answers. */
  record(what, edit) {
    edit(this.game);
    this.commit(what);
    this.page.changed(0);
  }

  /** The same, and the cards show it at once. */
  change(what, edit) {
    this.record(what, edit);
    this.#drawCards();
  }

  /** The same, for an edit that may replace the lists or the whole game. */
  rearrange(what, edit) {
    this.record(what, edit);
    this.#drawAll();
  }

  replace(what, game) {
    this.rearrange(what, () => (this.page.state.game = game));
    this.page.state.draft = {};
    this.ledger.keep();
  }

  /** Have Python change the `game` of a request. Once only, and not if the game has moved on. */
  async ask(what, route, request) {
    if (this.#asking || !same(request.game, this.game)) return;
    const asked = structuredClone(request);
    this.#asking = true;
    this.#parts.view.classList.add("waiting");
    try {
      const game = await ask(route, asked);
      if (!same(asked.game, this.game))
        throw new Error("The game has changed, so enter that again.");
      this.replace(what, game);
      bringUp(this.plan.element);
    } catch (error) {
      notify(capital(error.problem ?? error.message));
    }
    this.#asking = false;
    this.#parts.view.classList.remove("waiting");
  }

  undo() {
    notify(`Undid ${this.ledger.undo()}.`);
    this.#moved();
    this.#drawAll();
    this.page.changed(0);
  }

  /** Take up what another tab has done. */
  catchUp() {
    if (!this.ledger.catchUp()) return this.#drawBar();
    this.#moved();
    this.#drawAll();
    if (same(this.plan.answered?.game, this.game)) this.plan.draw();
    this.page.changed(0);
  }

  /** Change what is shown, and not the game. */
  look(changes) {
    Object.assign(this.view, changes);
    this.ledger.keep();
    this.#drawView();
    this.page.changed(0);
  }

  turnTo(tab, changes) {
    const lists = this.page.form.querySelector("details.lists[open] > summary");
    if (isGiven(this.game.army)) lists?.click();
    this.#cards.expire();
    const { results } = this.page;
    const isBack = tab === "units" && this.#tab !== tab && !changes;
    if (this.#tab === "units") this.#depth = -results.getBoundingClientRect().top;
    this.look({ tab, ...changes });
    if (!(isBack && this.#depth > 0)) return bringUp(results);
    scrollBy({ top: this.#depth + results.getBoundingClientRect().top, behavior: "instant" });
  }

  choose(step) {
    this.draft.chosen = step;
    this.look({});
    bringUp(this.plan.element);
  }

  #moved() {
    this.remark.remove();
    this.#cards.element.inert = !same(this.#laidOut, muster(this.game));
    this.#drawBar();
  }

  form() {
    const summary = [
      h("h2", null, "Lists"),
      h("span.hint", null, "Paste, download or open a game"),
    ];
    const fold = this.page.fold("lists", summary, lists(this));
    fold.className = "card lists";
    return fold;
  }

  /** A panel that asks only while its tab is shown, and keeps its last answer meanwhile. */
  #panel(tab, route, make, show) {
    let last = null;
    const request = () => {
      if (this.#tab === tab) last = structuredClone(make(played(this.game)));
      else if (panel.error) last = null;
      return last;
    };
    const panel = this.page.panel({ route, request, show });
    return panel;
  }

  results() {
    const { page } = this;
    const wanting = (text) => h("section.card", null, note(text));
    const layout = page.panel({
      route: "page/cards",
      request: () => played(this.game) && { game: played(this.game) },
      show: (answer, asked) => this.#layOut(answer, asked),
    });
    this.map = this.#panel(
      "map",
      "page/map",
      (game) => game && { game },
      (answer, asked) =>
        answer
          ? mapOf(this, answer, asked)
          : wanting("Add your list to see what each unit does to each of theirs."),
    );
    this.plan = this.#panel(
      "turn",
      "turn",
      (game) => (game?.enemy ? turnRequest(this, game) : null),
      (answer, asked) => {
        if (!answer) return wanting("Add both lists to plan a turn.");
        return (
          same(this.#laidOut, muster(asked.game)) && this.forces && planOf(this, answer, asked)
        );
      },
    );
    this.#drawEverywhere();
    this.#parts.planning = h(
      "div.planning",
      null,
      this.#parts.controls,
      this.page.fold("reach", "Reach", this.#reach.element),
      wishes(this),
    );
    this.#parts.turn = newTurn(this);
    this.#parts.settings = h(
      "section.card.settings",
      { "aria-label": "Settings" },
      this.#parts.everywhere,
    );
    this.#parts.none = h("div.unasked", null, wanting("Add your list to see its units' cards."));
    this.#drawView();
    const { bar, displaced, crowd, view } = this.#parts;
    return h(
      "div.stack.game",
      { oninput: () => this.ledger.keep() },
      bar,
      displaced,
      layout.element,
      crowd,
      view,
    );
  }

  #layOut(answer, asked) {
    const before = this.forces && this.#laidOut;
    this.forces = answer?.crowded ? null : answer;
    this.#laidOut = asked && muster(asked.game);
    this.#cards.element.inert = false;
    redrawn(this.#parts.crowd, answer?.crowded && crowd(this, answer));
    if (!same(before, this.forces && this.#laidOut)) this.#drawView();
    else if (this.#tab === "turn" && same(this.plan.answered?.game, asked?.game)) this.plan.draw();
    this.#drawCards();
    const line = (side) => {
      const open = () => {
        this.page.unfold(`${side} rules`);
        this.turnTo("units", { side });
      };
      const force = this.forces[side];
      const change = button("Change", open, {
        class: "link",
        "aria-label": `Change the rules of ${force.name}`,
      });
      return note(h("b", null, `${force.name}: `), tally(force), " ", change);
    };
    redrawn(this.rules, Object.keys(this.forces ?? {}).map(line));
  }

  #drawAll() {
    this.page.redraw();
    this.#cards.expire();
    this.#drawCards();
    this.#drawEverywhere();
  }

  #drawEverywhere() {
    redrawn(this.#parts.everywhere, forEveryAttack(this));
  }

  #drawCards() {
    if (this.#cards.element.inert) return;
    if (this.#tab === "units") this.#cards.draw();
    if (this.#tab === "turn") this.#reach.draw();
  }

  #drawBar() {
    const tab = ([tab, name]) =>
      button(name, () => this.turnTo(tab), {
        "aria-pressed": String(tab === this.#tab),
        "data-focus": tab,
      });
    const step = this.ledger.past.at(-1);
    const undo = button("Undo", () => this.undo(), {
      class: "undo",
      disabled: !step,
      title: step && `Undo ${step.what}`,
      "data-focus": "undo",
    });
    this.#parts.displaced.hidden = !this.ledger.displaces;
    redrawn(this.#parts.bar, Object.entries(TABS).map(tab), undo);
  }

  #drawView() {
    const { view, controls, planning, settings, turn, none } = this.#parts;
    const tab = this.#tab;
    const shown = {
      units: [this.forces ? this.#cards.element : none],
      map: [this.map.element, settings],
      turn: [planning, this.plan.element, settings],
    }[tab];
    redrawn(controls, whoAndWhen(this, true));
    if (tab !== "turn" || !this.forces?.enemy) turn.remove();
    else if (!turn.parentElement) settings.append(turn);
    planning.hidden = !this.forces?.enemy;
    if (shown.some((element, place) => view.children[place] !== element)) fill(view, shown);
    ({ map: this.map, turn: this.plan })[tab]?.draw();
    this.#drawCards();
    this.#drawBar();
  }
}

let table;
const tableOf = (page) => (table?.page === page ? table : (table = new Table(page)));

// A tab that was asleep may have heard nothing of the others.
for (const event of ["storage", "visibilitychange"])
  addEventListener(event, () => table?.page.element?.isConnected && table.catchUp());

export default {
  tab: "Armies",
  title: "Army against army",
  start,
  form: (page) => tableOf(page).form(),
  results: (page) => tableOf(page).results(),
};
