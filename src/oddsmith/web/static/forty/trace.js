// One attack, die by die.

import { button, capital, h, note, plural, table } from "../dom.js";
import { fieldsOf, row } from "../fields.js";

const WITHOUT_A_DIE = { unsaveable: "No save", devastating: "Devastating", mortal: "Mortal" };
const RESULTS = { critical: "critical", passed: "through", stopped: "stopped" };
const WORDS = {
  hit: { passed: "hit", stopped: "missed" },
  wound: { passed: "wounded", stopped: "failed" },
};

// A phone's number pad has no space bar.
const spaced = (digits) => digits?.replace(/\d(?=\d)/g, "$& ");

function die({ die: face, rerolled_from: first }, result = "") {
  const rerolled = first !== null;
  return h(
    "span.die",
    { class: result, title: rerolled && `Re-rolled from ${first}` },
    rerolled && h("s", null, first),
    face,
  );
}

function rolls(batch) {
  const stages = [...new Set(batch.rolls.map((each) => each.stage))];
  const kind =
    (stage) =>
    ([result, word]) => {
      const own = batch.rolls
        .filter((each) => each.stage === stage && each.result === result)
        .sort((a, b) => b.die - a.die);
      return (
        own.length > 0 &&
        h(
          "span.dice",
          null,
          own.map((each) => die(each, result)),
          h("span.hint", null, WORDS[stage]?.[result] ?? word),
        )
      );
    };
  return stages.map((stage) =>
    h("p.rolls", null, h("b", null, capital(stage)), Object.entries(RESULTS).map(kind(stage))),
  );
}

function effect(step) {
  const blow = (hit) => {
    const details = [
      hit.rolled !== null && `rolled ${hit.rolled}`,
      hit.feel_no_pain.length > 0 && `Feel No Pain ${hit.feel_no_pain.join(" ")}`,
    ].filter(Boolean);
    const who = hit.group === step.group ? "" : ` to ${hit.group}`;
    const lost = hit.wounds_lost === hit.damage ? "" : `, ${plural(hit.wounds_lost, "wound")} lost`;
    return `${hit.damage} damage${who}${details.length ? ` (${details.join(", ")})` : ""}${lost}${hit.slain ? ", slain" : ""}`;
  };
  const others = step.rolls.map((each) => `${each.stage} ${each.die} ${each.result}`);
  return capital(
    [step.result, step.negated && "damage set to 0", ...others, ...step.damage.map(blow)]
      .filter(Boolean)
      .join("; "),
  );
}

function steps(list) {
  const line = (step) => [
    WITHOUT_A_DIE[step.kind] ?? die(step, step.result === "saved" ? "stopped" : "passed"),
    [step.group ?? "–", step.needs && ` ${step.needs}+`].filter(Boolean),
    effect(step),
  ];
  return list.length > 0 && table(["Save", "Taken by", "Result"], list.map(line), "wordy");
}

function show(answer) {
  const left = answer.left
    .filter((g) => g.models > 0)
    .map((g) => `${g.models} × ${g.group} (${plural(g.wounds, "wound")})`);
  const batch = (each) => [
    h("h3", null, each.name),
    note(each.profile),
    !answer.dice && rolls(each),
    each.orders
      .filter((order) => order.length > 1)
      .map((order) => note(`Order: ${order.join(" → ")}`)),
    steps(each.steps),
  ];
  return [
    h(
      "p.says",
      null,
      h("b", null, `${plural(answer.models_slain, "model")} slain`),
      `, ${plural(answer.wounds_lost, "wound")} lost, from ${plural(answer.failures, "failed save")}.`,
    ),
    answer.batches.map(batch),
    answer.held.length > 0 && [
      h("h3", null, "Held until the other attacks are over"),
      steps(answer.held),
    ],
    note(`Left: ${left.join(", ") || "nothing"}.`),
  ];
}

export function trace(page, asking) {
  const typed = (page.state.trace ??= {});
  const f = fieldsOf(typed);
  const dice = f.text("dice", "Save dice, as rolled", {
    placeholder: "1 1 3 4 6",
    inputmode: "numeric",
  });
  const roll = () => {
    dice.querySelector("input").value = "";
    delete typed.dice;
    typed.seed = crypto.getRandomValues(new Uint32Array(1))[0];
    page.changed(0);
  };
  return page.panel({
    title: "Die by die",
    hint: "Follow your dice, or roll some",
    route: "explain",
    controls: row(
      "rolling",
      dice,
      f.number("batch", "Weapon no.", "1"),
      button("Roll", roll, { class: "primary" }),
    ),
    request: () =>
      asking({ seed: typed.seed, dice: spaced(typed.dice), batch: typed.dice && typed.batch }),
    show: (answer) => answer && show(answer),
  });
}
