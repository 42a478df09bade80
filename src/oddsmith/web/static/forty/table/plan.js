// The turn planner: what to fire next, what it did, and the plan for the rest.

import { bullets, button, card, fill, fixed, h, note, percent, plural } from "../../dom.js";
import { withoutFlags } from "../../engine.js";
import { chip, fieldsOf, row } from "../../fields.js";
import { keepingFocus } from "../../focus.js";
import { trust, trustMark } from "../trust.js";
import { distanceField } from "./cards.js";
import { other, reaches, setReach } from "./game.js";
import { everywhere, waitingNote } from "./map.js";

const GOALS = [
  ["", "Points of models slain"],
  ["units", "Points of units destroyed"],
  ["wounds", "Points, by wounds lost"],
];
const BUDGETS = [0, 1, 2, 3, 4, 5].map((cp) => [cp || "", `${cp} CP`]);

export function turnRequest({ view, page }, game) {
  const { safe, ...wishes } = page.state.plan;
  return { game, side: view.attackers, melee: view.melee, ...wishes, hazardous: !safe };
}

export function wishes(table) {
  const fields = fieldsOf(table.page.state.plan);
  return table.page.options("plan", "Goal and CP", [
    row(
      "menus",
      fields.select("goal", "Goal", GOALS),
      fields.select("cp", "To spend in this phase", BUDGETS),
    ),
    h("div.chips", null, fields.toggle("safe", "Leave Hazardous weapons unused")),
  ]);
}

/** A menu for each attacker: any target, none, or one. Its card can give it several. */
export function reachMenus(table) {
  const element = h("div");
  let drawn;

  function draw() {
    const side = table.view.attackers;
    const [all, foes] = [side, other(side)].map((each) => table.forces?.[each]?.units ?? []);
    const [units, standing] = [all, foes].map((own) => own.filter((each) => !each.destroyed));
    const within = (unit) => standing.filter((foe) => reaches(table.game[side], unit, foe));
    const basis = JSON.stringify([
      side,
      [...units, ...standing].map((each) => each.name),
      units.map((unit) => within(unit).map((foe) => foe.number)),
    ]);
    if (basis === drawn) return;
    drawn = basis;
    const limit = (what, chosen, choice) =>
      table.change(what, (game) => {
        for (const unit of chosen)
          setReach(game[side], unit, foes, (foe) => ["any", foe.number].includes(choice));
      });
    const menu = (unit) => {
      const { length, 0: first } = within(unit);
      const now = {
        reach:
          length === standing.length
            ? "any"
            : length > 1
              ? `${length} targets`
              : (first?.number ?? "none"),
      };
      const options = [
        ["any", "Any target"],
        ["none", "None"],
        ...standing.map((foe) => [foe.number, `Only ${foe.name}`]),
      ];
      const after = () => limit(`${unit.name}'s targets`, [unit], now.reach);
      return fieldsOf(now, `${unit.number}.`).select("reach", unit.name, options, { after });
    };
    const every = (label, choice) =>
      button(label, () => limit("every unit's targets", units, choice), { "data-focus": label });
    keepingFocus(element, () =>
      fill(
        element,
        h("div.actions", null, every("All reach any", "any"), every("All reach none", "none")),
        row("menus", units.map(menu)),
      ),
    );
  }

  return { element, draw };
}

/** A row of numbers from 0, of which one is chosen. The `last` may have a name of its own. */
function numbers(label, name, most, chosen, set, last) {
  const one = (_, n) =>
    chip(n === most && last ? last : String(n), n === chosen, () => set(n), {
      type: "radio",
      name,
      "data-focus": `${name} ${n}`,
    });
  const choices = Array.from({ length: most + 1 }, one);
  return [
    h("p.whose", null, label),
    h("div.numbers", { role: "radiogroup", "aria-label": name }, choices),
  ];
}

/** The wounds left on each of a unit's models, in the order that they fall. */
const healths = (unit) =>
  unit.members.flatMap(({ falling, models_left, wounds_left }) =>
    models_left ? [wounds_left, ...falling.slice(falling.length - models_left + 1)] : [],
  );

/** What one target lost, as it is tapped into `loss`. The wounds on offer never slay a model. */
function lossPicker({ name, models, wounds }, foe, loss) {
  const pick = (label, key, most, last, after) => {
    const set = (n) => ((loss[key] = n), after?.());
    return numbers(label, `${name}: ${label.toLowerCase()}`, most, loss[key], set, last);
  };
  if (models === 1) return pick("Wounds lost", "wounds", wounds, "Destroyed");
  const next = h("div");
  const drawNext = () => {
    const most = (healths(foe)[loss.models] ?? 1) - 1;
    if (loss.wounds > most) loss.wounds = 0;
    fill(next, most > 0 && pick("And wounds on the next", "wounds", most));
  };
  drawNext();
  return [pick("Models slain", "models", models, "All", drawNext), next];
}

/** The weapons of a step, by their target, and whose they are where a like one goes elsewhere. */
export function volleys(step) {
  const whose = (aim) => {
    const differs = (key) =>
      step.weapons.some((each) => each.name === aim.name && each[key] !== aim[key]);
    const split = aim.bearer && differs("target") && differs("bearer");
    return split ? `${aim.name} of ${aim.bearer}` : aim.name;
  };
  const listed = (weapons) =>
    [...Map.groupBy(weapons, whose)]
      .map(
        ([name, alike]) =>
          `${alike.reduce((sum, each) => sum + each.count, 0)}\u00a0×\u00a0${name}`,
      )
      .join(", ");
  const aimed = Map.groupBy(step.weapons, (weapon) => weapon.target);
  return [...aimed].map(([target, weapons]) => [target, listed(weapons)]);
}

/** What tells a step from those of other units, sides and phases. */
const idOf = ({ side, melee }, { attacker }) => JSON.stringify([side, melee, attacker]);
const isHit = (loss) => Boolean(loss?.models || loss?.wounds);

function stepCard(table, answer, asked, step) {
  const { side, melee } = asked;
  const [units, foes] = [side, other(side)].map((each) => table.forces[each].units);
  const unit = units.find((each) => each.name === step.attacker);
  const id = idOf(asked, step);
  const { draft } = table;
  /** What the draft holds of this step, and a listener that puts it there. */
  const tapped = (blank, ...about) => {
    const key = JSON.stringify([side, melee, step.attacker, ...about]);
    const value = draft[key] ?? blank;
    return [value, () => Object.assign(draft, { chosen: id, [key]: value })];
  };
  const lossOf = ({ name, models, wounds }) =>
    tapped({ models: 0, wounds: 0, of: models }, name, models, wounds);
  const losses = new Map();
  const [used, keepUse] = tapped({ stratagem: Boolean(step.stratagem) }, step.stratagem);
  // A result that is tapped in stays, though a new plan aims elsewhere.
  const aims = new Map(volleys(step));
  for (const each of answer.plan.targets)
    if (isHit(lossOf(each)[0]) && !aims.has(each.name)) aims.set(each.name, "Earlier attacks");

  function target([name, weapons]) {
    const foe = foes.find((each) => each.name === name);
    const [now, odds] = [answer.plan, step].map(({ targets }) =>
      targets?.find((each) => each.name === name),
    );
    const [loss, keepLoss] = lossOf(now);
    losses.set(name, loss);
    const bar = () => {
      loss.models = loss.wounds = 0;
      table.change(`${name} out of ${unit.name}'s reach`, (game) =>
        setReach(game[side], unit, foes, (each) => each !== foe && reaches(game[side], unit, each)),
      );
    };
    const mean =
      odds && (now.models > 1 ? [odds.models_slain, "slain"] : [odds.wounds_lost, "wounds"]);
    return h(
      "div.volley",
      { role: "group", "aria-label": `At ${name}` },
      h("p", null, weapons, melee ? " into " : " at ", h("b", null, name)),
      odds &&
        h(
          "p.hint",
          null,
          `${percent(odds.p_wipe)} to destroy · ${fixed(mean[0].mean, 1)} ${mean[1]} on average`,
        ),
      h("div", { oninput: keepLoss }, lossPicker(now, foe, loss)),
      h(
        "div.actions",
        null,
        button("Out of reach", bar, { class: "quiet", "aria-label": `Out of reach: ${name}` }),
        !melee && distanceField(table, side, unit, foe),
      ),
    );
  }

  const finish = (results) =>
    table.ask(`${step.attacker}'s ${melee ? "fight" : "shooting"}`, "page/result", {
      ...asked,
      fired: [step.attacker],
      ...results,
    });
  const done = () => {
    const hit = [...losses].filter(([, loss]) => isHit(loss));
    const said = ({ models, wounds, of }) =>
      models === of ? "all" : `${models} models ${wounds} wounds`;
    const lost = Object.fromEntries(hit.map(([name, loss]) => [name, said(loss)]));
    return finish({ lost, played: used.stratagem ? [step.stratagem] : [] });
  };
  const { hazardous } = step;
  const remarks = [
    answer.notes.find((line) => line.includes(" CP left")),
    units.every((each) => !each.reach && !each.targets.length) &&
      "Every unit is taken to reach every target, until you set its reach.",
  ];
  return h(
    "section.card.lead.step",
    { "aria-label": "Next" },
    h(
      "p.verdict",
      { role: "status" },
      h("span", null, melee ? "Fight next with " : "Fire next ", trustMark(answer.ignored)),
      h("strong", null, step.attacker),
    ),
    answer.plan.steps.length > 1 &&
      h(
        "p.hint",
        null,
        `${plural(answer.plan.steps.length, "unit")} to go, for ${fixed(answer.plan.value, 0)} points on average`,
      ),
    step.stratagem &&
      h(
        "div.chips",
        { oninput: keepUse },
        fieldsOf(used).toggle("stratagem", `Use ${step.stratagem} (${step.cost} CP)`),
      ),
    everywhere(asked),
    remarks.map((text) => text && h("p.remark", null, text)),
    [...aims].map(target),
    hazardous &&
      note(
        `Then take ${plural(hazardous.tests, "Hazardous test")}, and mark any losses on its card.`,
      ),
    h(
      "div.actions.finish",
      null,
      button("Skip it", () => finish({}), { "data-focus": "skip" }),
      button("Done: plan again", done, { class: "primary", "data-focus": "done" }),
    ),
    step.why && note(step.why),
    trust(answer),
    waitingNote(),
    table.rules,
  );
}

function overCard(answer, { melee }) {
  const why = answer.idle.length
    ? "No unit that is left can harm anything in its reach."
    : `Every unit has ${melee ? "fought" : "fired"}.`;
  return h(
    "section.card.lead.step",
    { "aria-label": "Next" },
    h(
      "p.verdict",
      { role: "status" },
      h("strong", null, "The phase is over."),
      " ",
      h("span", null, why),
    ),
    trust(answer),
  );
}

function planCard(table, answer, asked) {
  const { plan, best, gain, bound } = answer;
  const line = (step) => {
    const choose = () => table.choose(idOf(asked, step));
    const aims = volleys(step).map(([target]) => target);
    return h(
      "li",
      null,
      h(
        "button",
        { type: "button", onclick: choose, "data-focus": `step ${step.attacker}` },
        h(
          "span",
          null,
          h("b", null, step.attacker),
          h("span.hint", null, aims.join(", "), step.stratagem && `, with ${step.stratagem}`),
        ),
        h("span.worth", null, fixed(step.value, 0)),
      ),
    );
  };
  const fate = ({ name, p_wipe, value }) =>
    `${name}: ${percent(p_wipe)} destroyed, ${fixed(value, 0)} points`;
  const notes = answer.notes.map((line) =>
    withoutFlags(line).replace("A game file holds both.", "Each unit's card takes both."),
  );
  return card(
    "The rest of the phase",
    plan.steps.length > 0 && [
      h(
        "p.says",
        null,
        h("b", null, `${fixed(plan.value, 0)} points`),
        " on average",
        gain >= 0.5 && `, ${fixed(gain, 0)} more than if each unit took its own best target`,
        ". ",
        best === null
          ? `No play can average over ${fixed(bound, 0)}.`
          : `Planning again after each result makes it ${fixed(best, 0)}.`,
      ),
      h("ol.ranked.steps", null, plan.steps.map(line)),
      note("Choose a unit to take it out of order."),
      table.page.fold(
        "fates",
        "Each target",
        bullets("By the end", plan.targets.filter((each) => each.wounds_lost.mean > 0).map(fate)),
      ),
    ],
    answer.fired.length > 0 &&
      table.page.fold(
        "fired",
        `Done: ${plural(answer.fired.length, "unit")}`,
        note(answer.fired.join(", ")),
      ),
    answer.idle.length > 0 && note(`With nothing to attack: ${answer.idle.join(", ")}.`),
    table.page.fold("plan notes", "Notes", bullets("What was assumed", notes)),
  );
}

export function planOf(table, answer, asked) {
  const { next, plan } = answer;
  const isChosen = (step) => step && idOf(asked, step) === table.draft.chosen;
  const step = [next, ...plan.steps].find(isChosen) ?? next;
  return [
    step ? stepCard(table, answer, asked, step) : overCard(answer, asked),
    planCard(table, answer, asked),
  ];
}

export function newTurn(table) {
  const start = () => table.ask("the new turn", "record", { game: table.game, new_turn: true });
  return h(
    "div.new-turn",
    null,
    button("New turn", start, { "data-focus": "new turn" }),
    h(
      "span.hint",
      null,
      "Forgets who fired, fought, moved and was in reach. Distances and switches stay.",
    ),
  );
}
