// What is chosen from a side's datasheets: size, leaders, losses, wargear and abilities.
//
// Each function is given a `unit`: the `page`, the side's `role`, its `view`, its `choices` to show,
// and `choose(change)`, which calls `change` with the pick to alter.

import { button, h, note, words } from "../dom.js";
import { withoutFlags } from "../engine.js";
import { fieldsOf, row, withItem } from "../fields.js";
import { editsAt, put } from "./edits.js";
import { lossCounters, withSlain } from "./losses.js";
import { phaseOf } from "./scenario.js";
import { switchList, withSwitch } from "./switches.js";

/** For a control that already shows its new value. */
const TYPED = { redraw: false };

const partOf = (pick, place) => (place ? pick.leaders[place - 1] : pick);
const pathOf = (role, place) => `${role}.pick${place ? `.leaders[${place - 1}]` : ""}`;

/** The datasheets of the view that the pick still has, each with its place and its `part`. */
function members({ view, choices: { pick } }) {
  const seen = [view.pick, ...(view.pick.leaders ?? [])];
  return [pick, ...(pick.leaders ?? [])].flatMap((part, place) =>
    seen[place]?.key === part.key ? [{ ...view.options.members[place], part, place }] : [],
  );
}

export function title({ view, choices, choose }) {
  const [body, ...attached] = view.options.members;
  const { points } = view.options;
  const renew = () =>
    choose((pick) =>
      view.options.members.forEach(
        ({ newer }, place) => newer && (partOf(pick, place).key = newer),
      ),
    );
  const name = editsAt(choices, ["unit", "name"]);
  return [
    h(
      "p.sheet",
      null,
      h("b", null, body.name),
      h(
        "span.hint",
        null,
        name && `“${name}” · `,
        body.faction,
        points != null &&
          ` · ${Math.round(points)} points${attached.length ? " with its leaders" : ""}`,
      ),
    ),
    view.options.members.some((each) => each.newer) &&
      note("There is a newer datasheet. ", button("Use it", (event) => (event.target.blur(), renew()))),
  ];
}

export function composition(unit) {
  const { page, role, view, choices, choose } = unit;
  const [body, ...attached] = view.options.members;
  const { pick } = choices;
  const typed = { size: pick.size ?? body.models };
  const size = fieldsOf(typed, `${role}.pick.`).number(
    "size",
    `Size (${body.sizes.join(", ")})`,
    body.models,
  );
  size.addEventListener("input", () => choose((pick) => put(pick, ["size"], typed.size), TYPED));
  const joined = pick.leaders ?? [];
  const named = (each) => [
    each.key,
    each.faction === body.faction ? each.name : `${each.name} (${each.faction})`,
  ];
  // A menu for each leader, and an empty one for the next.
  const leader = (index) => {
    const choice = { leader: joined[index]?.key };
    const unlisted = choice.leader && !view.leaders.some((each) => each.key === choice.leader);
    const after = () =>
      choose((pick) => {
        const chosen = choice.leader ? [{ key: choice.leader }] : [];
        pick.leaders = (pick.leaders ?? []).toSpliced(index, 1, ...chosen);
      });
    return fieldsOf(choice, `${role}.pick.${index}.`).select(
      "leader",
      index ? `Leader ${index + 1}` : "Leader",
      [
        ["", "None"],
        ...view.leaders.map(named),
        ...(unlisted ? [[choice.leader, attached[index]?.name ?? choice.leader]] : []),
      ],
      { after },
    );
  };
  const menus = Math.min(joined.length + Math.sign(view.leaders.length), page.choices.most_leaders);
  return row(
    "sized",
    size,
    Array.from({ length: menus }, (_, index) => leader(index)),
  );
}

/** What was assumed in making the unit. The data's credit is in the footer. */
export const remarks = ({ view }) =>
  view.numbers.notes
    .filter((line) => !line.startsWith("Data: "))
    .map((line) => h("p.remark", null, withoutFlags(line)));

export function losses(unit) {
  const { page, role, choices, choose } = unit;
  const all = members(unit);
  const fullWounds = ({ kind, wounds }) => {
    const typed = Number(editsAt(choices, ["groups", kind, "wounds"]));
    return Number.isInteger(typed) && typed > 0 ? typed : wounds;
  };
  const setter = (place) => (losses) =>
    choose((pick) =>
      put(partOf(pick, place), ["losses"], Object.keys(losses).length ? losses : undefined),
    );
  const counters = ({ name, models: size, next, part: { losses }, place }) => {
    const [id, wounds, set] = [`${role} ${place}`, fullWounds(next), setter(place)];
    return [
      all.length > 1 && h("p.whose", null, name),
      lossCounters({ id, name, size, wounds, losses, set }),
    ];
  };
  const special = all.flatMap(({ models, special, part: { losses }, place }) =>
    Object.entries(special).map(([name, model]) => {
      const act = (label, changed) =>
        button(label, () => setter(place)(changed), {
          "aria-label": `${name}: ${label.toLowerCase()}`,
          "data-focus": `${role} ${name} ${label}`,
        });
      const left = fullWounds(model) - 1;
      return h(
        "li",
        null,
        h("div", null, name),
        left > 0 && act("Wounded", { ...losses, wounded: name, wounds_left: left }),
        act("Slain", withSlain(losses, models, name)),
      );
    }),
  );
  const hint = note("The plainest models are lost first, unless you choose another here.");
  return [
    all.map(counters),
    // A refusal that is no one field's, such as of a unit with no model left, is put here.
    h("div", { "data-field": `${role}.pick` }),
    special.length > 0 &&
      page.fold(`${role} special`, "Lose a particular model", [
        hint,
        h("ul.offers", null, special),
      ]),
  ];
}

export function wargear(unit) {
  const { page, role, choose } = unit;
  const all = members(unit);
  const one = ({ name, models, wargear: items, part, place }) => {
    // Totals that were typed at this size stay as typed, even if they are wrong.
    const own = part.models === models ? part.wargear : null;
    const counts = Object.fromEntries(items.map(({ key, count }) => [key, own?.[key] ?? count]));
    const f = fieldsOf(counts, `${pathOf(role, place)}.wargear.`);
    const field = (item) => {
      const element = f.number(item.key, item.name, "0");
      const arm = (part) => {
        // A list's own squads know who carries what, but only at their own size.
        const listed = part.squads?.reduce((sum, squad) => sum + squad.count, 0) === models;
        if (!listed) delete part.squads;
        delete part.points;
        Object.assign(part, { models, wargear: { [item.key]: 0, ...counts } });
      };
      element.addEventListener("input", () => choose((pick) => arm(partOf(pick, place)), TYPED));
      return element;
    };
    const changes = items
      .filter((item) => item.count !== item.default)
      .map((item) => `${item.count} × ${item.name}`);
    const disarm = (part) => {
      for (const key of ["squads", "wargear", "points"]) delete part[key];
      part.models = models;
    };
    const restore = () => choose((pick) => disarm(partOf(pick, place)));
    const summary = [`Wargear: ${name}`, h("span.hint", null, changes.join(", "))];
    return page.fold(`${role} wargear ${place}`, summary, [
      row("list", items.map(field)),
      note("Totals at its full size. They are not checked against its options."),
      changes.length > 0 && button("Default wargear", restore),
    ]);
  };
  return h("div.wargear", null, all.filter((each) => each.wargear.length > 0).map(one));
}

/** The datasheet's abilities for a side that attacks, or that defends. */
export function abilities({ page, role, view, choices, choose }) {
  const { options } = view;
  const { pick } = choices;
  const set = (each, checked) =>
    choose((pick) => Object.assign(pick, withSwitch(pick, each, checked)), TYPED);
  const choice = {
    detachment: [...(pick.on ?? []), ...(pick.detachments ?? [])].find((name) =>
      options.detachments.includes(name),
    ),
  };
  // A detachment's stratagems and enhancements go with it.
  const its = options.switches.filter((each) => each.detachment).map((each) => each.name);
  const kept = (names = []) =>
    names.filter((name) => ![...options.detachments, ...its].includes(name));
  const after = () =>
    choose((pick) =>
      Object.assign(pick, {
        on: withItem(kept(pick.on), choice.detachment, choice.detachment),
        off: kept(pick.off),
        detachments: [],
      }),
    );
  const detachments = [["", "None"], ...options.detachments.map((name) => [name, name])];
  const side = role === "attacker" ? "attack" : "defence";
  const own = options.switches.filter((each) => each.side === side && each[phaseOf(page.state)]);
  const drop = () => choose((pick) => delete pick.patches);
  const patches = [pick.patches ?? []].flat().flatMap(Object.entries);
  return [
    (own.length > 0 || detachments.length > 1) && h("h3", null, "Abilities"),
    detachments.length > 1 &&
      row(
        "one",
        fieldsOf(choice, `${role}.pick.`).select("detachment", "Detachment", detachments, {
          after,
        }),
      ),
    switchList(page, role, own, set),
    patches.length > 0 &&
      note(
        `From the game: ${patches.map(([key, value]) => `${words(key)} ${JSON.stringify(value)}`).join(", ")}. `,
        button("Drop", drop, { class: "quiet" }),
      ),
  ];
}
