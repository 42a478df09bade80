// The answer to an attack.

import { bar, bars, distribution, lead, tiles } from "../charts.js";
import {
  bullets,
  button,
  card,
  fixed,
  h,
  note,
  percent,
  plural,
  signed,
  table,
  words,
} from "../dom.js";
import { segments } from "../fields.js";

const STAGES = ["attacks", "hits", "wounds", "unsaved", "wounds_lost", "models_slain"];

const modelsIn = (answer) => answer.groups.reduce((sum, group) => sum + group.models, 0);
const roll = (needs) =>
  needs.every((each) => each > 6) ? "never" : needs.map((each) => `${each}+`).join(" or ");

export const glance = (answer) => [
  h("strong", null, percent(answer.p_wipe)),
  h(
    "span",
    null,
    `to destroy · ${modelsIn(answer) > 1 ? `${fixed(answer.models_slain.mean, 1)} slain` : `${fixed(answer.wounds_lost.mean, 1)} wounds`}`,
  ),
];

export const unarmed = ({ sides: [attacker], melee }) =>
  h(
    "p.says",
    null,
    h(
      "b",
      null,
      `${attacker.unit.name || "The attacker"} has no ${melee ? "melee" : "ranged"} weapons here.`,
    ),
    ` Choose ${melee ? "Shooting" : "Fighting"}, or add one.`,
  );

export function verdict(answer, scenario, ...more) {
  const { models_slain: slain, wounds_lost: lost, points, hazardous } = answer;
  const models = modelsIn(answer);
  const losses =
    models > 1
      ? `${fixed(slain.mean, 1)} of its ${models} models`
      : `${fixed(lost.mean, 1)} wounds`;
  return lead(
    percent(answer.p_wipe),
    `chance to destroy ${scenario.sides[1].unit.name || "the target"}. On average it loses ${losses}.`,
    tiles(
      ["Models slain", fixed(slain.mean)],
      ["Wounds lost", fixed(lost.mean)],
      points && ["Points lost", fixed(points.destroyed, 1)],
    ),
    hazardous &&
      note(
        `Hazardous: ${plural(hazardous.tests, "test")}, costing the attacker ${fixed(hazardous.mortal_wounds.mean)} mortal wounds`,
        hazardous.models_slain && ` and ${fixed(hazardous.models_slain.mean)} models`,
        " on average.",
      ),
    more,
  );
}

export function comparison(answer, pinned, unpin) {
  const mean = (key) => [
    words(key),
    fixed(pinned.answer[key].mean),
    fixed(answer[key].mean),
    signed(answer[key].mean - pinned.answer[key].mean),
  ];
  const [before, now] = [pinned.answer.p_wipe, answer.p_wipe];
  const rows = [
    ["Destroyed", percent(before), percent(now), `${signed(100 * (now - before), 1)} pts`],
    mean("models_slain"),
    mean("wounds_lost"),
  ];
  const links = h(
    "div.actions",
    null,
    h("a", { href: pinned.link }, "Go back to it"),
    button("Unpin", unpin, { class: "quiet" }),
  );
  return card(
    "Against the pinned result",
    note(pinned.name),
    table(["Measure", "Pinned", "Now", "Change"], rows),
    links,
  );
}

export function spread(answer, pinned, view, setView) {
  const key = view ?? (modelsIn(answer) > 1 ? "models_slain" : "wounds_lost");
  const views = segments(
    "Count",
    [
      ["models_slain", "Models"],
      ["wounds_lost", "Wounds"],
    ],
    key,
    setView,
  );
  const heading = h("div.heading", null, h("h2", null, words(key)), views);
  return h(
    "section.card",
    { "aria-label": "Distribution" },
    heading,
    distribution(key === "models_slain" ? "Slain" : "Lost", answer[key], pinned?.answer[key]),
  );
}

export function batches(answer) {
  const one = (batch) => {
    const saves = batch.saves.map(
      (save) =>
        `${save.needs ? `${save.needs}+` : "none"}${batch.saves.length > 1 ? ` (${save.group})` : ""}`,
    );
    const rolls = `Hit ${batch.hit === null ? "automatically" : roll([batch.hit])}, wound ${roll(batch.wound)}, save ${saves.join(", ")}`;
    return h(
      "li",
      null,
      h("b", null, batch.name),
      h("span.hint", null, batch.profile),
      saves.length > 0 && h("span", null, [rolls, ...batch.tactics].join("; ")),
    );
  };
  return h("ol.batches", null, answer.batches.map(one));
}

export const funnel = (answer) =>
  card(
    "From attacks to models slain",
    bars(
      ["Stage", "On average"],
      STAGES.map((key) => [words(key), answer[key].mean]),
    ),
    batches(answer),
  );

export function losses({ groups }) {
  const line = (g) => [
    `${g.models}\u00a0×\u00a0${g.name}`,
    bar(g.models_slain.mean / g.models, fixed(g.models_slain.mean)),
    fixed(g.wounds_lost.mean),
    percent(g.p_wipe),
  ];
  return (
    groups.length > 1 &&
    card(
      "Each group's losses",
      table(["Group", "Slain", "Wounds", "All slain"], groups.map(line), "bars losses"),
    )
  );
}

export const rulesUsed = (answer) =>
  card(
    `Rules: ${answer.ruleset}`,
    answer.ignored.length ? bullets("Not applied", answer.ignored) : note("No rule was left out."),
    answer.unchecked.length > 0 &&
      note(`Applied, but not checked against printed text: ${answer.unchecked.join("; ")}`),
    bullets("Applied", answer.applied),
    bullets("Notes", answer.notes),
  );
