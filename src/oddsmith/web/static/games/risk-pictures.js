// Risk's two pictures: the states of a battle, and a simulation closing in.

import { figure, gridLine, label } from "../charts.js";
import { note, percent, plural, svg, table } from "../dom.js";

const MOST_LABELLED = 12;

export function flow({ states, links }) {
  const [{ attackers, defenders }] = states;
  const size = Math.max(attackers, defenders);
  const step = 330 / Math.max(size + 1, 5);
  const x = (state) => 62 + step * (state.defenders + 0.5);
  const y = (state) => 8 + step * (attackers - state.attackers + 0.5);
  const bottom = 8 + step * (attackers + 1);
  const line = ({ source, target, p }) => {
    const [from, to] = [states[source], states[target]];
    return svg("line", {
      class: "link",
      x1: x(from),
      y1: y(from),
      x2: x(to),
      y2: y(to),
      "stroke-width": 0.2 + (step / 5) * Math.sqrt(p),
    });
  };
  const mark = (state) => {
    const r = 1 + step * 0.4 * Math.sqrt(state.p);
    const title = svg(
      "title",
      null,
      `${plural(state.attackers, "attacker")}, ${plural(state.defenders, "defender")}: ${percent(state.p)}`,
    );
    if (state.ending === "loss")
      return svg(
        "rect",
        { class: "area second", x: x(state) - r, y: y(state) - r, width: 2 * r, height: 2 * r },
        title,
      );
    return svg(
      "circle",
      { class: state.ending ? "area" : "state", cx: x(state), cy: y(state), r },
      title,
    );
  };
  const ticks = (most) =>
    Array.from({ length: most + 1 }, (_, n) => n).filter(
      (n) => size <= MOST_LABELLED || n % 5 === 0,
    );
  const [width, middle] = [70 + step * (defenders + 1), bottom / 2];
  return [
    figure(
      "The battle starts at the top right, and moves down and to the left",
      [Math.max(width, 400), bottom + 36],
      links.map(line),
      states.map(mark),
      ticks(attackers).map((n) => label(52, y({ attackers: n }) + 4, n, "end")),
      ticks(defenders).map((n) => label(x({ defenders: n }), bottom + 12, n)),
      label((62 + width) / 2, bottom + 30, "Defenders left"),
      svg("g", { transform: `rotate(-90 20 ${middle})` }, label(20, middle, "Attackers left")),
    ),
    note(
      "Larger marks and thicker lines are likelier. Filled discs are wins for the attacker, squares are losses, and rings are still fighting.",
    ),
  ];
}

export function convergence({ p_win: exact, runs }) {
  const edges = [exact, ...runs.flatMap((run) => run.p_win_interval)];
  const [low, high] = [Math.min(...edges), Math.max(...edges)];
  const x = (place) => 75 + place * (305 / (runs.length - 1));
  const y = (chance) => 160 - (150 * (chance - low)) / (high - low);
  const point = ({ trials, p_win: { value }, p_win_interval: [least, most] }, place) => [
    svg("line", {
      class: "whisker",
      x1: x(place),
      x2: x(place),
      y1: y(least),
      y2: y(most),
    }),
    svg("circle", { class: "area", cx: x(place), cy: y(value), r: 4 }),
    label(x(place), 180, trials < 1000 ? trials : `${trials / 1000}k`),
  ];
  const line = ({ trials, p_win: { value }, p_win_interval: interval }) => [
    trials.toLocaleString("en"),
    percent(value),
    interval.map(percent).join(" to "),
  ];
  return [
    figure(
      `Share of battles won, by the number simulated. The dashed line is the exact ${percent(exact)}.`,
      [400, 188],
      [low, high].map((chance) => gridLine(50, 395, y(chance), percent(chance))),
      svg("line", { class: "exact", x1: 50, x2: 395, y1: y(exact), y2: y(exact) }),
      runs.map(point),
    ),
    table(["Battles", "Won", "95% interval"], runs.map(line)),
    note("About one interval in 20 will miss the exact figure."),
  ];
}
