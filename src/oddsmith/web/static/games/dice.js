// The plain dice page: an expression, or a pool of dice with symbols.

import { bars, distribution, lead, tiles } from "../charts.js";
import { bullets, button, card, fixed, h, note, percent, words } from "../dom.js";
import { fieldsOf, row, segments } from "../fields.js";

const EXAMPLES = {
  "2d6 + 3": "a sum",
  "4d6kh3": "keep the highest three",
  "2d6r1": "re-roll ones",
  "d6!3": "explode on a 6, up to three times",
  "10d6cs4+": "count the dice that show 4+",
  "2d6 >= 9": "make a 9-inch charge",
  "d20 + 5 > 2d10": "beat another roll",
};

const start = () => ({
  expression: "4d6kh3",
  pool: { dice: [{ count: 3, faces: "crit, hit, hit, -, -, -" }], against: [] },
});

function notation(page) {
  const example = ([text, meaning]) =>
    button(
      [h("code", null, text), h("span.hint", null, meaning)],
      () => page.edit(() => (page.state.expression = text)),
      { class: "example", "data-focus": text },
    );
  return card(
    "Roll",
    row("one", fieldsOf(page.state).text("expression", "Dice", { class: "large" })),
    h("h3", null, "Try"),
    Object.entries(EXAMPLES).map(example),
  );
}

function kinds(page, key) {
  const { pool } = page.state;
  const list = pool[key];
  // The symbols that decide come and go with the other pool.
  const edit = (change) => () =>
    page.edit(() => {
      change();
      if (pool.against.length) pool.compare ??= "hit";
      else delete pool.compare;
    });
  const one = (data, index) => {
    const f = fieldsOf(data, `${key}[${index}].`);
    const remove = button(
      "✕",
      edit(() => list.splice(index, 1)),
      {
        "aria-label": `Remove kind ${index + 1}`,
      },
    );
    return row(
      "kind",
      f.number("count", "Dice", "1"),
      f.text("faces", "Faces, with commas between"),
      remove,
    );
  };
  const add = edit(() => list.push({ count: 1, faces: "hit, hit, -, -, -, -" }));
  return h(
    "div",
    { "data-field": key },
    list.map(one),
    button("+ Add dice", add, { "data-focus": key }),
  );
}

function form(page) {
  const { state } = page;
  const mode = segments(
    "Kind of dice",
    [
      [false, "Numbers"],
      [true, "Symbols"],
    ],
    Boolean(state.symbols),
    (on) => page.edit(() => (state.symbols = on)),
  );
  const compare = row(
    "one",
    fieldsOf(state.pool).text("compare", "Symbols that decide, in order", {
      placeholder: "such as crit, hit vs block",
    }),
  );
  const pools = () => [
    card("Your pool", note("A dash is a blank face."), kinds(page, "dice")),
    card(
      "Against",
      kinds(page, "against"),
      (state.pool.against.length > 0 || state.pool.compare) && [
        compare,
        note("If their dice use another symbol, set yours against it: hit vs block."),
      ],
    ),
  ];
  return [h("div.toolbar", null, mode), state.symbols ? pools() : notation(page)];
}

function rolled(page, answer) {
  const instead = () => page.edit(() => (page.state.expression = answer.instead));
  const reading = [
    bullets("Taken to mean", answer.reading),
    answer.instead && h("div.actions", null, button(`Compare the total: ${answer.instead}`, instead)),
  ];
  const counted = answer.instead ? "dice counted on average" : "on average";
  if (!answer.margin) {
    return [
      lead(fixed(answer.mean), `${counted}, give or take ${fixed(answer.sd)}.`, reading),
      card("Results", distribution("Result", answer)),
    ];
  }
  const sides = tiles(
    ["Left is less", percent(answer.p_less)],
    ["Equal", percent(answer.p_equal)],
    ["Left is more", percent(answer.p_greater)],
  );
  return [
    lead(percent(answer.p_true), `chance that ${answer.expression}.`, sides, reading),
    card("Left total less right total", distribution("Margin", answer.margin)),
  ];
}

function pooled(answer) {
  const shows = ({ symbols }) =>
    Object.entries(symbols)
      .filter(([, n]) => n)
      .map(([name, n]) => `${n}\u00a0×\u00a0${name}`)
      .join(", ") || "nothing";
  const [likeliest] = answer.outcomes;
  const reading = [bullets("Taken to mean", answer.reading), bullets("Notes", answer.notes)];
  return [
    "p_win" in answer
      ? lead(
          percent(answer.p_win),
          "chance to win the roll.",
          tiles(["Draw", percent(answer.p_draw)], ["Lose", percent(answer.p_lose)]),
          reading,
        )
      : lead(percent(likeliest.p), `chance of the likeliest roll: ${shows(likeliest)}.`, reading),
    Object.entries(answer.symbols).map(([name, data]) =>
      card(`${words(name)}: ${fixed(data.mean)} on average`, distribution("Count", data)),
    ),
    card(
      "The likeliest rolls",
      bars(
        ["Roll", "Chance"],
        answer.outcomes.slice(0, 12).map((each) => [shows(each), each.p]),
        percent,
      ),
    ),
  ];
}

function results(page) {
  const { state } = page;
  const numbers = () => (state.symbols ? null : { expression: state.expression ?? "" });
  const glance = (answer) =>
    answer.margin
      ? [h("strong", null, percent(answer.p_true)), " true"]
      : [h("strong", null, fixed(answer.mean)), " on average"];
  return [
    page.panel({
      route: "roll",
      request: numbers,
      show: (answer) => answer && rolled(page, answer),
      glance,
      exact: (answer) => [answer.margin ? ["Chance", answer.p_true] : ["Average", answer.mean]],
    }).element,
    page.panel({
      route: "pool",
      request: () => (state.symbols ? state.pool : null),
      show: (answer) => answer && pooled(answer),
      glance: (answer) =>
        "p_win" in answer
          ? [h("strong", null, percent(answer.p_win)), " to win"]
          : [h("strong", null, percent(answer.outcomes[0].p)), " for the likeliest roll"],
      exact: (answer) =>
        "p_win" in answer
          ? [
              ["Win", answer.p_win],
              ["Draw", answer.p_draw],
              ["Lose", answer.p_lose],
            ]
          : [["The likeliest roll", answer.outcomes[0].p]],
    }).element,
  ];
}

export default { tab: "Dice", title: "Plain dice", start, form, results };
