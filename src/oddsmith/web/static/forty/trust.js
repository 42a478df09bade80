// How far an answer can be trusted: the rules that it leaves out, and the age of its data.

import { button, capital, fill, h, plural } from "../dom.js";
import { ask, inBrowser, withoutFlags } from "../engine.js";

const FEW = 3;
const ORIGIN = /^Data: (.*?\(\w+\))\.(?: ([^.]*\b20\d\d\b[^.]*)\.)?/;

/** The mark alone, as for a cell of a table. */
export const trustMark = (ignored) =>
  h(
    "span.trust-mark",
    {
      class: ignored.length > 0 && "partial",
      role: "img",
      "aria-label": verdict(ignored),
      title: [verdict(ignored), ...ignored].join("\n"),
    },
    ignored.length ? "!" : "✓",
  );

const verdict = (ignored) =>
  ignored.length ? `${plural(ignored.length, "rule")} not applied` : "All rules applied";

const list = (lines) =>
  h(
    "ul.lines",
    null,
    lines.map((line) => h("li", null, withoutFlags(line))),
  );

/** What goes beside a headline, from an answer's own lists. */
export function trust({ ignored, unchecked = [], notes = [] }) {
  const rest = ignored.slice(FEW);
  const origins = notes.map((line) => line.match(ORIGIN)).filter(Boolean);
  const dated = origins.map(([, source, date]) => (date ? `${source}. ${date}` : source));
  return h(
    "div.trust",
    { class: ignored.length > 0 && "partial" },
    h("p", null, trustMark(ignored), h("b", null, verdict(ignored))),
    ignored.length > 0 && list(ignored.slice(0, FEW)),
    rest.length > 0 && h("details", null, h("summary", null, `${rest.length} more`), list(rest)),
    unchecked.length > 0 &&
      h("p.hint", null, `Not checked against printed text: ${unchecked.join("; ")}`),
    dated.length > 0 &&
      h("p.hint.dated", null, `Data: ${[...new Set(dated)].join(". ")}.`, updater()),
  );
}

let offered, updating;

/** A place for the update button. The server says whether it has one, and asking downloads nothing. */
function updater() {
  if (inBrowser) return null;
  const place = h("span.update", { role: "status" });
  const start = () => follow(place, (updating = ask("page/update", {})));
  const offer = button("Update", start, {
    title: "Download the newest printed rules from Game Datacards",
    class: "link",
    "data-focus": "update",
  });
  const follow = async (place, update) => {
    fill(place, "Downloading the printed rules…");
    try {
      fill(
        place,
        summary(await update),
        " ",
        button("Reload", () => location.reload()),
      );
    } catch (error) {
      updating = null;
      fill(place, h("span.wrong", null, capital(error.message)), " ", offer);
    }
  };
  offered ??= fetch("api/page/update").then((response) => response.json());
  if (updating) follow(place, updating);
  else
    offered.then(
      (answer) => answer.offered && fill(place, offer),
      () => (offered = null),
    );
  return place;
}

const summary = ({ added, changed, removed, sources, notes }) =>
  [
    `Updated to ${sources[0].version}: ${plural(added, "datasheet")} added, ${changed} changed, ${removed} removed.`,
    ...notes,
  ].join(" ");
