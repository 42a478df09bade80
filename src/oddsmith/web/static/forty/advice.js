// The panels of advice: orders, what-if, the plan, and how many it takes.

import { bar } from "../charts.js";
import { button, capital, fixed, h, note, percent, plural, signed, table } from "../dom.js";
import { withoutFlags } from "../engine.js";
import { batches } from "./outcome.js";
import { trustMark } from "./trust.js";

const FEW = 4;
const GOALS = {
  models: "models slain",
  survive: "chance to destroy",
  wounds: "wounds lost",
  points: "points lost",
};

const goalName = (goal) => GOALS[goal] ?? `chance to lose ${goal.replace("keep ", "")}`;
const isChance = (goal) => goalName(goal).startsWith("chance");
const goalValue = (goal, value) => (isChance(goal) ? percent(value) : fixed(value, 3));
const outcome = (goal, value) => `${goalValue(goal, value)} ${goalName(goal)}`;
const goalChange = (goal, value) =>
  isChance(goal) ? `${signed(100 * value, 1)} pts` : signed(value);
const says = (...parts) => h("p.says", null, parts);
const inOrder = (order) => order.join(" → ");

const remarks = (answer) => answer.notes.map((line) => note(withoutFlags(line)));

function declarations({ rule, rule_for: batch }) {
  const heading = h("h3", null, `What to declare against ${batch}`);
  if (new Set(rule.map((each) => inOrder(each.order))).size === 1)
    return [heading, h("p", null, `Always ${inOrder(rule[0].order)}.`)];
  const others = Object.keys(rule[0].pending);
  const span = ({ fewest, most }) => (fewest === most ? `${most}` : `${fewest} to ${most}`);
  const line = (each) => [
    ...others.map((name) => each.pending[name]),
    span(each),
    inOrder(each.order),
  ];
  return [
    heading,
    table([...others.map(capital), "Wounds to save", "Order"], rule.map(line), "wordy tall"),
  ];
}

export function orders(answer) {
  const { goal, best } = answer;
  const [first] = answer.orders;
  if (answer.orders.length < 2) return says("The defender has no choice of order here.");
  const adapts = best.goal < first.goal * (1 - 1e-9);
  const line = (each) => [
    each.order === "best" ? "Chosen as the dice fall" : inOrder(each.order),
    fixed(each.mean, 3),
    fixed(each.wounds_lost),
    percent(each.p_wipe),
  ];
  return [
    says(
      "The best fixed order is ",
      h("b", null, inOrder(first.order)),
      `: ${outcome(goal, first.goal)}.`,
      adapts && ` Choosing as the dice fall makes that ${goalValue(goal, best.goal)}.`,
    ),
    table(
      ["Order", "Slain", "Wounds", "Destroyed"],
      [...(adapts ? [best] : []), ...answer.orders].map(line),
      "tall",
    ),
    answer.rule.length > 0 && declarations(answer),
    remarks(answer),
  ];
}

/** A button that takes some advice, unless that is for a fight that has since changed. */
const offer = (verb, what, act) =>
  button(verb, (event) => event.target.closest("[aria-busy=true]") || act(), {
    "aria-label": `${verb} ${what}`,
  });

/** What the two datasheets can really use. `use(row)` switches one on. */
function usable({ usable: rows, goal }, use) {
  const line = (row) =>
    h(
      "li",
      null,
      h(
        "div",
        null,
        h("b", null, row.name),
        row.kind === "stratagem" && row.cost !== null && h("span.badge", null, `${row.cost} CP`),
        h("span.hint", null, about(row)),
      ),
      h("span.worth", null, goalChange(goal, row.gain.goal)),
      row.with.length > 0 && offer("Use", row.name, () => use(row)),
    );
  const shelf = (side, title, isOn) => {
    const own = rows.filter((row) => row.side === side && isOn(row)).map(line);
    const rest = own.splice(FEW);
    return (
      own.length > 0 && [
        h("h3", null, `The ${side}'s ${title}`),
        h("ul.offers", null, own),
        rest.length > 0 &&
          h("details", null, h("summary", null, `${rest.length} more`), h("ul.offers", null, rest)),
      ]
    );
  };
  return ["attacker", "defender"].map((side) => [
    shelf(side, "stratagems, best value first", (row) => row.kind === "stratagem"),
    shelf(side, "enhancements and auras", (row) => row.kind !== "stratagem"),
  ]);
}

const about = ({ does, condition, lender, detachments }) =>
  [
    capital(does),
    condition && `assumes: ${condition}`,
    lender && `from ${lender}`,
    detachments.join(" or "),
  ]
    .filter(Boolean)
    .join(" · ");

export function whatIf(answer, page) {
  const use = (row) =>
    page.edit(() => {
      const { pick } = page.state.sides[row.side === "attacker" ? 0 : 1];
      const but = (names = [], gone) => names.filter((name) => !gone.includes(name));
      const all = [...row.with, ...row.without];
      pick.on = [...but(pick.on, all), ...row.with];
      pick.off = [...but(pick.off, all), ...row.without];
    });
  const { goal, options } = answer;
  const most = Math.max(...options.map((each) => Math.abs(each.gain.goal)));
  const ranking = (side, kind) => {
    const line = ({ name, gain, score }) => [
      name,
      bar(Math.abs(gain.goal) / most, goalChange(goal, gain.goal), kind),
      percent(score.p_wipe),
    ];
    const own = options.filter((each) => each.side === side);
    return (
      own.length > 0 &&
      table(
        [`For the ${side}`, capital(goalName(goal)), "Destroyed"],
        own.map(line),
        "bars ranking",
      )
    );
  };
  return [
    says(`As it stands: ${outcome(goal, answer.base.goal)}. Each change is tried alone.`),
    usable(answer, use),
    answer.usable.length > 0 && h("h3", null, "Any buff"),
    ranking("attacker"),
    ranking("defender", "second"),
    answer.no_effect.length > 0 && note(`Would change no roll: ${answer.no_effect.join("; ")}.`),
    answer.ignored.filter((line) => line.startsWith("Not ranked")).map((line) => note(line)),
    remarks(answer),
  ];
}

export function plan({ best, obvious, gain, choices, result }) {
  const { goal } = result;
  const [top, plain] = [best, obvious].map((score) => goalValue(goal, score.goal));
  const against = top === plain ? "barely better than" : `against ${plain} for`;
  const verdict = Object.values(gain).some(Boolean)
    ? `The best play gives ${outcome(goal, best.goal)}, ${against} the obvious one.`
    : `The obvious play is the best: ${outcome(goal, best.goal)}.`;
  const line = (each) => [
    capital(each.what),
    each.taken ? "Yes" : "No",
    goalChange(goal, each.gain.goal),
  ];
  return [
    says(verdict),
    batches(result),
    choices.length > 0 && table(["Choice", "Do it?", "Worth"], choices.map(line)),
    remarks(result),
  ];
}

export function needed(answer) {
  const wanted = percent(answer.chance);
  if (answer.needed === null)
    return says(`No number of ${answer.unit} has a ${wanted} chance: ${answer.reason}.`);
  const [whole, most] = [answer.unit_size || answer.needed, answer.most_models];
  const amount = plural(whole, answer.unit.replace(/s$/, ""));
  const isPart = whole > answer.needed;
  const who = isPart ? `${answer.needed} of them` : "Each model";
  return [
    says(
      "It takes ",
      h("b", null, isPart ? `a unit of ${amount}` : amount),
      `: ${percent(answer.p_wipe)}.`,
      answer.needed > 0 && ` With one fewer, ${percent(answer.p_wipe_one_fewer)}.`,
    ),
    most && answer.unit_size > most && note(`The datasheet allows ${most} at most.`),
    answer.unit === "models" && note(`${who} can use: ${answer.scaled.join(", ")}.`),
    answer.fixed.length > 0 && note(`Not multiplied, but counted too: ${answer.fixed.join(", ")}.`),
    remarks(answer),
  ];
}

/** The attacker's best whole loadouts against this target. Each can be taken at a tap. */
export function loadouts(answer, page) {
  const take = (row) =>
    page.edit(() => {
      const [{ pick }] = page.state.sides;
      [pick, ...(pick.leaders ?? [])].forEach((part, place) => {
        for (const key of ["models", "size", "wargear", "points"]) delete part[key];
        part.squads = row.squads[place];
      });
    });
  const line = (row) => {
    const [cell] = row.cells;
    const figures = [
      `${fixed(cell.models_slain)} slain`,
      `${fixed(cell.wounds_lost)} wounds`,
      `${percent(cell.p_wipe)} to destroy`,
      row.points !== null && `${Math.round(row.points)} points`,
    ];
    return h(
      "li",
      null,
      h(
        "div",
        null,
        h("b", null, row.option),
        row.ignored.length > 0 && [" ", trustMark(row.ignored)],
        h("span.hint", null, figures.filter(Boolean).join(" · ")),
      ),
      offer("Take", row.option, () => take(row)),
    );
  };
  if (!answer.loadouts.length) return says("No loadout has a weapon for this phase.");
  return [
    says("The best first, for the unit at full strength and without your edits or buffs."),
    h("ul.offers", null, answer.loadouts.map(line)),
    [...answer.legality, ...answer.left_out].map((line) => note(withoutFlags(line))),
    remarks(answer),
  ];
}
