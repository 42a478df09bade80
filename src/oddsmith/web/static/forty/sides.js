// The attacker's and the target's cards.

import { button, capital, fill, h, note, notify, plural } from "../dom.js";
import { chip, chips, fieldsOf, row, withItem } from "../fields.js";
import { keepingFocus } from "../focus.js";
import * as datasheet from "./datasheet.js";
import { asChoices, editsAt, reset } from "./edits.js";
import { groupEditors, groupNames, unitFields, weaponEditors } from "./numbers.js";
import { saving } from "./profiles.js";
import { blankSide } from "./scenario.js";
import { search } from "./search.js";
import { succeeding, track, undone } from "./undo.js";
import { isLoading, lendView, problemWith, refreshView, viewOf } from "./views.js";

// A control that is replaced between the press and the release gets no tap.
let released = Promise.resolve();
addEventListener("pointerdown", () => {
  released = new Promise((resolve) => {
    for (const name of ["pointerup", "pointercancel"])
      addEventListener(name, () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 1000); // a menu keeps the release to itself
  });
});

function buffs(page, side, whose) {
  const on = side.buffs?.[whose] ?? [];
  const one = (name) => {
    const set = (checked) =>
      page.edit(() => (side.buffs = { ...side.buffs, [whose]: withItem(on, name, checked) }));
    return chip(name, on.includes(name), set, { "data-focus": `${whose} ${name}` });
  };
  // Cover is the situation's. It is here only while an older link has it on.
  const names = Object.keys(page.choices.buffs[whose]).filter(
    (name) => name !== "Cover" || on.includes(name),
  );
  const title = whose === "attacker" ? "Buffs" : "Defences";
  const summary = [title, h("span.hint", null, on.join(", "))];
  return page.fold(`${whose} buffs`, summary, chips(title, names.map(one)));
}

function details(unit) {
  const { page, side, role, view } = unit;
  const problem = problemWith(side);
  if (!side.numbers && !view)
    return problem ? h("p.problem", null, capital(problem.message)) : note("Working…");
  const attacks = role === "attacker";
  const f = fieldsOf(unitFields(unit), `${role}.`);
  const name = f.text("name", "Unit name");
  const keywords = f.text("keywords", "Unit keywords", {
    placeholder: "such as Infantry, Vehicle",
  });
  const toughness = f.number("toughness", "Toughness");
  const restore = button("Reset", () => page.edit(() => reset(side, ["unit"])), {
    class: "quiet",
    "aria-label": "Reset the unit's edits",
  });
  const changed = Object.keys(editsAt(side, ["unit"]) ?? {});
  const parts = ["title", "composition", "remarks", "losses", "wargear"];
  return [
    side.numbers && side.pick && savedNumbers(unit, problem),
    view && parts.map((part) => datasheet[part](unit)),
    attacks
      ? [!side.pick && row("one", name), typedDead(side), weaponEditors(unit)]
      : [side.pick ? row("two", toughness) : row("named", name, toughness), groupEditors(unit)],
    view && datasheet.abilities(unit),
    h(
      "div.extras",
      null,
      buffs(page, side, attacks ? "attacker" : "defender"),
      page.fold(
        `${role} keywords`,
        side.pick ? "Name and keywords" : "Keywords",
        [
          row("one", side.pick && name, keywords),
          !attacks && chips("Unit rules", f.toggle("stealth", "Stealth")),
        ],
        changed.some((field) => field !== "toughness"),
      ),
      changed.length > 0 && note(`Edited: ${changed.join(", ")}. `, restore),
    ),
  ];
}

/** Typed losses are set while the unit is the target, and tell when it attacks. */
function typedDead({ numbers }) {
  const slain = ({ wounds = 1, wounds_lost: lost = 0 }) => Math.floor(lost / wounds) || 0;
  const dead = (numbers?.unit.groups ?? []).reduce((sum, group) => sum + slain(group), 0);
  const said = `It has lost ${plural(dead, "model")}, and the dead do not attack.`;
  return dead > 0 && h("p.remark", null, said, " Swap sides to change its losses.");
}

const savedNumbers = ({ view, choose }, problem) =>
  h(
    "p.remark",
    null,
    "These numbers are as they were saved. ",
    view && button("Follow the datasheet", () => choose(() => {}), { class: "quiet" }),
    !view && problem && capital(problem.message),
  );

/** A side's `element`, and its `groups()` once they are known. `arrived` is called when they are. */
export function sideCard(page, index, arrived) {
  const { sides } = page.state;
  const [side, role] = [sides[index], index ? "target" : "attacker"];
  const body = h("div.details");
  const swapIn = (other) => page.edit(() => (sides[index] = lendView(side, other)));
  const replace = (other) => swapIn(succeeding(side, other));

  function choose(change, { redraw = true } = {}) {
    if (side.numbers) {
      const chosen = asChoices(side, viewOf(side));
      change(chosen.pick);
      notify("The unit now follows today's datasheets. Its other numbers are kept as edits.");
      return replace(chosen);
    }
    change(side.pick);
    refresh();
    if (redraw) draw();
    page.changed();
  }

  function unit() {
    const view = viewOf(side);
    const choices = side.numbers && view ? asChoices(side, view) : side;
    return { page, side, role, view, choices, choose, redraw: draw };
  }

  function draw() {
    keepingFocus(body, () => fill(body, details(unit())));
    noticeChange();
    if (body.isConnected) page.mark();
  }

  /** A field that is typed in is known by its path. */
  function noticeChange() {
    const field = document.activeElement;
    undo.hidden = !track(side, field?.selectionStart != null && field.dataset.field);
    profile.refresh();
  }

  function refresh() {
    if (!side.pick) return;
    refreshView(side, async () => {
      await released;
      if (isLoading(side) || !body.isConnected) return;
      body.ariaBusy = "false";
      draw();
      arrived();
    });
    body.ariaBusy = String(isLoading(side));
  }

  const isKnown = () => side.numbers || viewOf(side);
  const profile = saving(page, side, role, () => isKnown() && unitFields(unit()).name);
  const quiet = (label, act) =>
    button(label, act, { class: "quiet", "data-focus": `${label} ${role}` });
  const undo = quiet("Undo", () => swapIn(undone(side)));
  const found = ({ key, models, side: saved }) =>
    replace(saved ?? { pick: { key, ...(models && { size: models }) } });
  const title = capital(role);
  refresh();
  draw();
  const element = h(
    `section.card.side.${role}`,
    { "aria-label": title, oninput: noticeChange },
    h(
      "div.heading",
      null,
      h("h2", null, title),
      undo,
      profile.buttons,
      quiet("Clear", () => replace(blankSide())),
    ),
    profile.question,
    search(role, found),
    body,
  );
  const groups = () =>
    side.numbers || (viewOf(side) && !isLoading(side) && !problemWith(side))
      ? groupNames(unit())
      : null;
  return { element, groups };
}
