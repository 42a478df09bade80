// A side's datasheet: its size, wargear, leaders and abilities. Python turns them into numbers.

import { capital, h, note, notify, same } from "../dom.js";
import { ask } from "../engine.js";
import { fieldsOf, row, withItem } from "../fields.js";
import { phaseOf } from "./scenario.js";

/** For each side: the `options` and unedited `base` numbers of its pick, and the `draft` pick. */
const known = new WeakMap();

/** New numbers with the user's edits kept. Where both changed, the new win and `lost` is called. */
function merge(base, mine, fresh, lost) {
  if (same(base, mine)) return fresh;
  if (same(base, fresh)) return mine;
  const all = [base, mine, fresh];
  if (all.every(Array.isArray)) {
    const aligned =
      all.every((each) => each.length === base.length) &&
      base.every((each, i) => each.name === fresh[i].name);
    if (aligned) return base.map((each, i) => merge(each, mine[i], fresh[i], lost));
  } else if (all.every((each) => each?.constructor === Object)) {
    const keys = [...new Set(all.flatMap(Object.keys))];
    const pairs = keys.map((key) => [key, merge(base[key], mine[key], fresh[key], lost)]);
    return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
  }
  lost();
  return fresh;
}

/** Ask for a pick. `take` puts the answer into the side. */
async function fetchPick(page, side, pick, take, field) {
  const info = known.get(side) ?? known.set(side, {}).get(side);
  info.asking?.abort();
  const { signal } = (info.asking = new AbortController());
  if (take) page.results.classList.add("waiting");
  try {
    const answer = await ask("page/unit", { pick }, signal);
    if (info.key !== pick.key) info.leaders = await ask("page/leaders", { key: pick.key }, signal);
    page.errors.delete(side);
    page.edit(() => {
      take?.(answer, info.base);
      Object.assign(info, {
        key: pick.key,
        options: answer.options,
        base: structuredClone(answer.numbers),
        draft: structuredClone(answer.pick),
      });
    });
  } catch (error) {
    if (signal.aborted) return;
    if (field && error.problem) {
      page.errors.set(side, { problem: error.problem, field });
      page.changed(0);
      page.mark();
    } else {
      info.draft = structuredClone(side.pick);
      page.redraw();
      notify(
        take
          ? error.message
          : `The numbers stand, but the datasheet cannot be changed here: ${error.message}`,
      );
    }
  }
  page.results.classList.remove("waiting");
}

/** Make a side from a datasheet, dropping what it held. */
export function choose(page, side, pick) {
  return fetchPick(page, side, pick, (answer) =>
    Object.assign(side, { pick: answer.pick, numbers: answer.numbers, buffs: {} }),
  );
}

function change(page, side, field) {
  const take = (answer, base) => {
    const lost = () =>
      notify("That changed something that you had edited, so the datasheet's value is back.");
    Object.assign(side, {
      pick: answer.pick,
      numbers: merge(base, side.numbers, answer.numbers, lost),
    });
  };
  return fetchPick(page, side, structuredClone(known.get(side).draft), take, field);
}

function wargear(page, side, member, listed, path) {
  const counts = Object.fromEntries(
    listed.wargear.map((item) => [item.key, member.wargear?.[item.key] ?? item.count]),
  );
  const f = fieldsOf(counts, `${path}.wargear.`);
  const one = (item) => {
    const field = f.number(item.key, item.name, "0");
    field.addEventListener("input", (event) => {
      Object.assign(member, { wargear: { [item.key]: 0, ...counts }, points: null });
      change(page, side, event.target.dataset.field);
    });
    return field;
  };
  const hint = note("Totals for the unit. They are not checked against its options.");
  return (
    listed.wargear.length > 0 &&
    page.fold(`${path} wargear`, `Wargear: ${listed.name}`, [
      row("list", listed.wargear.map(one)),
      hint,
    ])
  );
}

export function composition(page, side, role) {
  if (side.pick && !known.has(side)) fetchPick(page, side, side.pick);
  const { options, draft, leaders } = known.get(side) ?? {};
  if (!side.pick || !options) return null;
  const [body, ...attached] = options.members;
  const shown = { models: draft.models ?? body.models };
  const size = fieldsOf(shown, `${role}.pick.`).number("models", `Size (${body.sizes.join(", ")})`);
  size.addEventListener("input", (event) => {
    Object.assign(draft, { models: shown.models, squads: [], wargear: null, points: null });
    change(page, side, event.target.dataset.field);
  });
  const named = (each) => [
    each.key,
    each.faction === body.faction ? each.name : `${each.name} (${each.faction})`,
  ];
  // A menu for each leader, and an empty one for the next.
  const leader = (index) => {
    const joined = draft.leaders ?? [];
    const choice = { leader: joined[index]?.key };
    const unlisted = attached[index] && !leaders.some((each) => each.key === choice.leader);
    const after = () => {
      draft.leaders = (draft.leaders ?? []).toSpliced(
        index,
        1,
        ...(choice.leader ? [{ key: choice.leader }] : []),
      );
      change(page, side);
    };
    return fieldsOf(choice, `${role}.pick.${index}.`).select(
      "leader",
      index ? `Leader ${index + 1}` : "Leader",
      [
        ["", "None"],
        ...leaders.map(named),
        ...(unlisted ? [[choice.leader, attached[index].name]] : []),
      ],
      { after },
    );
  };
  const menus = Math.min(attached.length + Math.sign(leaders.length), page.choices.most_leaders);
  return [
    h(
      "p.sheet",
      null,
      h("b", null, body.name),
      h(
        "span.hint",
        null,
        body.faction,
        options.points != null &&
          ` · ${Math.round(options.points)} points${attached.length ? " with its leaders" : ""}`,
      ),
    ),
    row(
      "sized",
      size,
      Array.from({ length: menus }, (_, index) => leader(index)),
    ),
    [draft, ...(draft.leaders ?? [])].map(
      (member, index) =>
        options.members[index] &&
        wargear(page, side, member, options.members[index], `${role}.pick[${index}]`),
    ),
  ];
}

/** The datasheet's abilities for a side that attacks, or that defends. */
export function abilities(page, side, role) {
  const { options, draft } = known.get(side) ?? {};
  if (!side.pick || !options) return null;
  const one = ({ name, on, usual, does }) => {
    const oninput = ({ target: { checked } }) => {
      Object.assign(draft, {
        on: withItem(draft.on, name, checked && !usual),
        off: withItem(draft.off, name, !checked && usual),
      });
      change(page, side);
    };
    const input = h("input", {
      type: "checkbox",
      role: "switch",
      checked: on,
      oninput,
      "data-focus": `${role} ability ${name} ${usual}`,
    });
    return h(
      "label.ability",
      null,
      input,
      h("span", null, h("b", null, name), h("span.hint", null, capital(does.join("; ")))),
    );
  };
  const choice = {
    detachment: [...(draft.on ?? []), ...(draft.detachments ?? [])].find((name) =>
      options.detachments.includes(name),
    ),
  };
  const after = () => {
    const kept = (draft.on ?? []).filter((name) => !options.detachments.includes(name));
    Object.assign(draft, {
      on: withItem(kept, choice.detachment, choice.detachment),
      detachments: [],
    });
    change(page, side);
  };
  const detachments = [["", "None"], ...options.detachments.map((name) => [name, name])];
  const own = options.switches.filter(
    (each) =>
      each.side === (role === "attacker" ? "attack" : "defence") && each[phaseOf(page.state)],
  );
  const lent = own.filter((each) => each.lent);
  return [
    (own.length > 0 || detachments.length > 1) && h("h3", null, "Abilities"),
    detachments.length > 1 &&
      row(
        "one",
        fieldsOf(choice, `${role}.pick.`).select("detachment", "Detachment", detachments, {
          after,
        }),
      ),
    own.filter((each) => !each.lent).map(one),
    lent.length > 0 &&
      page.fold(
        `${role}-lent`,
        "From other units",
        lent.map(one),
        lent.some((each) => each.on),
      ),
  ];
}
