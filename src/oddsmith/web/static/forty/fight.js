// The Warhammer 40,000 page.

import { copyLink, link } from "../address.js";
import { button, capital, h, notify } from "../dom.js";
import { ask } from "../engine.js";
import { fieldsOf, row, segments } from "../fields.js";
import { jumpTo } from "../focus.js";
import * as advice from "./advice.js";
import * as outcome from "./outcome.js";
import { example, scenario } from "./scenario.js";
import { play, situation } from "./settings.js";
import { sideCard } from "./sides.js";
import { trace } from "./trace.js";

// It outlives a page, so that two cells of the armies' map can be compared.
let pinned;

function form(page) {
  const { state } = page;
  const swap = () =>
    page.edit(() => {
      state.sides.reverse();
      for (const error of page.errors.values())
        error.field = error.field.replace(/^\w+/, (role) =>
          role === "target" ? "attacker" : "target",
        );
    });
  const phase = segments(
    "Phase",
    [
      [false, "Shooting"],
      [true, "Fighting"],
    ],
    Boolean(state.melee),
    (melee) => page.edit(() => (state.melee = melee)),
  );
  const [attacker, target] = [0, 1].map((index) => sideCard(page, index));
  let settings = play(page);
  // The menus of orders and goals name the target's groups.
  target.addEventListener("input", () => settings.replaceWith((settings = play(page))));
  const toolbar = h(
    "div.toolbar",
    null,
    phase,
    button("⇄ Swap sides", swap, { "data-focus": "swap" }),
  );
  return [situation(page, toolbar), h("div.sides", null, attacker, target), settings];
}

async function download(request) {
  try {
    const text = JSON.stringify(await ask("page/file", request), null, 2);
    const href = URL.createObjectURL(new Blob([text, "\n"], { type: "application/json" }));
    h("a", { href, download: "scenario.json" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    notify(error.message);
  }
}

function results(page) {
  const request = () => (page.errors.size ? null : scenario(page));
  const asking = (more) => request() && { scenario: request(), ...more };
  const rules = h("div.answer");
  let view;

  function show(answer, asked) {
    if (!answer)
      return [...page.errors.values()].map((error) =>
        h("p.problem", { role: "alert" }, capital(error.problem)),
      );
    const redraw = (change) => async (value) => {
      await change(value);
      main.draw();
    };
    const pin = async () => {
      const [attacker, target] = asked.sides.map((side) => side.unit.name);
      const name = `${attacker || "Attacker"} against ${target || "target"}, ${answer.ruleset}`;
      pinned = { answer, name, link: await link(page.name, page.state) };
    };
    const actions = h(
      "div.actions",
      null,
      button("Pin to compare", redraw(pin), { "data-focus": "pin" }),
      button("Copy link", copyLink),
      button("Download", () => download(asked), { title: "A scenario file for the command line" }),
    );
    const left = answer.ignored.length;
    const jump = () => jumpTo(rules);
    rules.replaceChildren(outcome.rulesUsed(answer));
    return [
      outcome.verdict(
        answer,
        asked,
        asked.sides[0].weapons.length === 0 && outcome.unarmed(asked),
        left > 0 && button("Some rules are not applied: see which", jump, { class: "caution" }),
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

  const main = page.panel({ route: "attack", request, show, glance: outcome.glance });
  const folded = (route, title, hint, draw, more) =>
    page.panel({ route, title, hint, request, show: (a, asked) => a && draw(a, asked), ...more });
  const wanted = (page.state.needed ??= { chance: "85%" });
  const panels = [
    main,
    folded("orders", "Defender's orders", "What to declare", advice.orders),
    folded("what-if", "What if", "Where the command point should go", advice.whatIf),
    folded("plan", "Attacker's plan", "Profiles, order and re-rolls", advice.plan),
    folded("needed", "How many it takes", "For a sure enough kill", advice.needed, {
      request: () => asking(wanted),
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
