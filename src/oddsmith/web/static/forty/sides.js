// The attacker's and the target's cards.

import { button, h, note } from "../dom.js";
import { chip, chips, fieldsOf, row, withItem } from "../fields.js";
import { abilities, choose, composition } from "./datasheet.js";
import { groups, weapons } from "./editors.js";
import { blankSide, phaseOf } from "./scenario.js";
import { profileButtons, search } from "./search.js";

function buffs(page, side, whose) {
  const on = side.buffs?.[whose] ?? [];
  const one = (name) => {
    const set = (checked) =>
      page.edit(() => (side.buffs = { ...side.buffs, [whose]: withItem(on, name, checked) }));
    return chip(name, on.includes(name), set, { "data-focus": `${whose} ${name}` });
  };
  const title = whose === "attacker" ? "Buffs" : "Defences";
  const summary = [title, h("span.hint", null, on.join(", "))];
  return page.fold(
    `${whose} buffs`,
    summary,
    chips(title, Object.keys(page.choices.buffs[whose]).map(one)),
  );
}

/** Effects that came with the numbers, when no datasheet is there to switch them. */
function looseEffects(side, unit) {
  const names = side.pick
    ? []
    : (unit?.effects ?? []).map((effect) => effect.name || "an unnamed effect");
  return names.length > 0 && note(`Also has: ${names.join(", ")}.`);
}

export function sideCard(page, index) {
  const { state } = page;
  const [side, role] = [state.sides[index], index ? "target" : "attacker"];
  const replace = (other) =>
    page.edit(() => {
      page.errors.delete(side);
      state.sides[index] = other;
    });
  const found = ({ key, models, side: saved }) =>
    saved ? replace(saved) : choose(page, side, { key, models });
  const { unit, [phaseOf(state)]: phase } = side.numbers;
  const f = fieldsOf(unit, `${role}.`);
  const name = f.text("name", "Unit name");
  const keywords = f.text("keywords", "Unit keywords", {
    placeholder: "such as Infantry, Vehicle",
  });
  const numbers = index
    ? [
        row("named", name, f.number("toughness", "Toughness")),
        groups(page, unit.groups, !side.pick),
        looseEffects(side, unit),
      ]
    : [
        !side.pick && row("one", name),
        weapons(page, phase.weapons, !side.pick),
        looseEffects(side, phase.attacker),
      ];
  const title = index ? "Target" : "Attacker";
  const clear = button("Clear", () => replace(blankSide()), {
    class: "quiet",
    "data-focus": `clear ${role}`,
  });
  return h(
    `section.card.side.${role}`,
    { "aria-label": title },
    h("div.heading", null, h("h2", null, title), profileButtons(page, side), clear),
    search(role, found),
    composition(page, side, role),
    numbers,
    abilities(page, side, role),
    h(
      "div.extras",
      null,
      buffs(page, side, index ? "defender" : "attacker"),
      page.fold(`${role} keywords`, "Keywords", [
        row("one", keywords),
        index > 0 && chips("Unit rules", f.toggle("stealth", "Stealth")),
      ]),
    ),
  );
}
