// The Warhammer 40,000 page.

import { link } from "../address.js";
import { button, h, note } from "../dom.js";
import { fieldsOf, row, segments } from "../fields.js";
import { keepingFocus } from "../focus.js";
import * as advice from "./advice.js";
import { download, opener } from "./files.js";
import * as outcome from "./outcome.js";
import { example, phaseOf, scenario } from "./scenario.js";
import { play, situation } from "./settings.js";
import { sideCard } from "./sides.js";
import { hasGame } from "./table/ledger.js";
import { trace } from "./trace.js";
import { trust } from "./trust.js";
import { viewOf } from "./views.js";

// It outlives a page, so that two cells of the armies' map can be compared.
let pinned;

function form(page) {
  const { state } = page;
  if (state.measure === "p_wipe") delete state.measure;
  const swap = () => page.edit(() => state.sides.reverse());
  const phase = segments(
    "Phase",
    [
      [false, "Shooting"],
      [true, "Fighting"],
    ],
    Boolean(state.melee),
    (melee) => page.edit(() => (state.melee = melee)),
  );
  // The menus of orders and goals name the target's groups.
  const settings = h("div");
  const drawPlay = () =>
    keepingFocus(settings, () => settings.replaceChildren(play(page, target.groups())));
  // The headline remarks on a unit's switches, and may have come before the unit did.
  const arrived = () => (page.panels[0]?.draw(), page.changed(0));
  const attacker = sideCard(page, 0, arrived);
  const target = sideCard(page, 1, () => (drawPlay(), arrived()));
  target.element.addEventListener("input", drawPlay);
  drawPlay();
  const toolbar = h(
    "div.toolbar",
    null,
    phase,
    button("⇄ Swap sides", swap, { "data-focus": "swap" }),
  );
  return [
    state.fromGame &&
      hasGame() &&
      h(
        "p.card.copied",
        null,
        "This fight is a copy. Losses and switches set here do not reach your game. ",
        h("a", { href: "#/armies" }, "Back to the game"),
      ),
    situation(page, toolbar),
    h("div.sides", null, attacker.element, target.element),
    settings,
  ];
}

/** An answer with only the notes that its question added to the units' own. */
function withOwnNotes(answer, { sides }) {
  const given = sides.flatMap((side) => (side.numbers ?? viewOf(side)?.numbers)?.notes ?? []);
  const own = (notes) => notes.filter((line) => !given.includes(line));
  const { notes, result } = answer;
  return { ...answer, notes: own(notes ?? []), result: result && withOwnNotes(result, { sides }) };
}

/** The switches that are on together, though the rules may not allow it. */
const clashes = (state) =>
  ["attack", "defence"].flatMap((stance, place) => {
    const side = state.sides[place];
    return (!side.numbers && viewOf(side)?.options.clashes[stance][phaseOf(state)]) || [];
  });

function results(page) {
  const request = () => scenario(page);
  const asking = (more) => ({ scenario: request(), ...more });
  const rules = h("div.answer");
  let view;

  function show(answer, asked) {
    const redraw = (change) => async (value) => {
      await change(value);
      main.draw();
    };
    const pin = async () => {
      const [attacker, target] = answer.names;
      const name = `${attacker || "Attacker"} against ${target || "target"}, ${answer.ruleset}`;
      pinned = { answer, name, link: await link(page.name, page.state) };
    };
    const actions = h(
      "div.actions",
      null,
      button("Pin to compare", redraw(pin), { "data-focus": "pin" }),
      button("Download", () => download(asked), { title: "A scenario file for the command line" }),
      opener(page),
    );
    rules.replaceChildren(outcome.rulesUsed(answer));
    return [
      outcome.verdict(
        answer,
        page.state.measure,
        !answer.armed && outcome.unarmed(answer, asked.melee),
        trust(answer),
        outcome.waiting(answer),
        clashes(page.state).map((line) => h("p.remark", null, line)),
        actions,
      ),
      pinned &&
        outcome.comparison(
          answer,
          pinned,
          redraw(() => (pinned = null)),
        ),
      outcome.spread(
        answer,
        pinned,
        view,
        redraw((key) => (view = key)),
      ),
      outcome.funnel(answer),
      outcome.losses(answer),
    ];
  }

  const exact = (answer) => [
    ["Chance to destroy", answer.p_wipe],
    ["Models slain", answer.models_slain.mean],
    ["Wounds lost", answer.wounds_lost.mean],
  ];
  const glance = (answer) => outcome.glance(answer, page.state.measure);
  const main = page.panel({ route: "page/fight", request, show, exact, glance });
  const folded = (route, title, hint, draw, { unasked, ...more } = {}) => {
    const show = (answer) =>
      answer ? draw(withOwnNotes(answer, page.state), page) : note(unasked);
    return page.panel({ route, title, hint, request, show, ...more });
  };
  const wanted = (page.state.needed ??= { chance: "85%" });
  const panels = [
    main,
    folded("orders", "Defender's orders", "What to declare", advice.orders),
    folded("page/options", "What if", "Where the command point should go", advice.whatIf, {
      request: () => ({ fight: request() }),
    }),
    folded("page/loadouts", "Loadouts", "The best wargear for this target", advice.loadouts, {
      request: () => (page.state.sides[0].numbers ? null : { fight: request() }),
      unasked: "Only a datasheet has loadouts. Search for the attacker's.",
    }),
    folded("plan", "Attacker's plan", "Profiles, order and re-rolls", advice.plan),
    folded("page/needed", "How many it takes", "For a sure enough kill", advice.needed, {
      request: () => ({ fight: request(), ...wanted }),
      controls: row(
        "two",
        fieldsOf(wanted).text("chance", "Chance wanted", {
          inputmode: "decimal",
          placeholder: "85%",
        }),
      ),
    }),
    trace(page, asking),
  ];
  return [panels.map((panel) => panel.element), rules];
}

export default { tab: "40k", title: "Warhammer 40,000", start: example, form, results };
