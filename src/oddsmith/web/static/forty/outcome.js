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
import { withoutFlags } from "../engine.js";
import { segments } from "../fields.js";
import { trustMark } from "./trust.js";

export const MEASURES = [
  ["", "Chance to destroy"],
  ["models_slain", "Models slain"],
  ["share", "Share of wounds lost"],
  ["per_100", "Points slain per 100 spent"],
];
const STAGES = ["attacks", "hits", "wounds", "unsaved", "wounds_lost", "models_slain"];

const modelsIn = (answer) => answer.groups.reduce((sum, group) => sum + group.models, 0);
const roll = (needs) =>
  needs.every((each) => each > 6) ? "never" : needs.map((each) => `${each}+`).join(" or ");

/** "To destroy 3 of 5 Wardens" would read as three of them. */
const spelt = (name) => name.replace(/(\d+ of \d+) (.+?)(?= \+ |$)/g, "$2 ($1 left)");

/** The headline's `figure` for a measure, what it is `of` in brief, and its whole `sentence`. */
function headline(answer, measure) {
  const { models_slain: slain, wounds_lost: lost, points } = answer;
  const [target, models] = [spelt(answer.names[1]) || "the target", modelsIn(answer)];
  const destroyed = `The chance to destroy it is ${percent(answer.p_wipe)}.`;
  if (measure === "share")
    return {
      figure: percent(lost.mean / answer.health),
      of: "of its wounds",
      sentence: `of the wounds of ${target} are lost, on average. ${destroyed}`,
    };
  if (measure === "models_slain")
    return {
      figure: fixed(slain.mean, 1),
      of: `slain of ${models}`,
      sentence: `models of ${target} are slain, on average. ${destroyed}`,
    };
  if (measure === "per_100" && points?.per_100 != null)
    return {
      figure: fixed(points.per_100, 1),
      of: "points per 100",
      sentence: `points of ${target} are slain for each 100 spent, on average. ${destroyed}`,
    };
  const mean = fixed((models > 1 ? slain : lost).mean, 1);
  return {
    figure: percent(answer.p_wipe),
    of: `to destroy · ${mean} ${models > 1 ? "slain" : "wounds"}`,
    sentence: `chance to destroy ${target}. On average it loses ${mean} ${models > 1 ? `of its ${models} models` : "wounds"}.`,
  };
}

export function glance(answer, measure) {
  const { figure, of } = headline(answer, measure);
  const mark = answer.ignored.length > 0 && trustMark(answer.ignored);
  return [h("strong", null, figure), mark, h("span", null, of)];
}

export const unarmed = ({ names: [attacker] }, melee) =>
  h(
    "p.says",
    null,
    h(
      "b",
      null,
      `${attacker || "The attacker"} has no ${melee ? "melee" : "ranged"} weapons here.`,
    ),
    ` Choose ${melee ? "Shooting" : "Fighting"}, or add one.`,
  );

export function verdict(answer, measure, ...more) {
  const { models_slain: slain, wounds_lost: lost, points, hazardous } = answer;
  const { figure, sentence } = headline(answer, measure);
  return lead(
    figure,
    sentence,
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

/** The rules that are on, but ask for a fact of the situation. */
export const waiting = ({ available }) =>
  available.length > 0 && note(`Depends on the situation: ${available.join(". ")}.`);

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
  const dead = answer.groups.filter((group) => !group.models).map((group) => group.name);
  const one = (batch) => {
    const living = batch.saves.filter((save) => !dead.includes(save.group));
    const saves = living.map(
      (save) =>
        `${save.needs ? `${save.needs}+` : "none"}${living.length > 1 ? ` (${save.group})` : ""}`,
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

export function losses(answer) {
  const groups = answer.groups.filter((group) => group.models > 0);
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
    answer.applied.length ? bullets("Applied", answer.applied) : note("No special rule comes in."),
    bullets("Notes", answer.notes.map(withoutFlags)),
  );
