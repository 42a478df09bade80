// The line that says what the engine is doing: working, downloading, or out of reach.

import { fill, fixed, h } from "./dom.js";

const line = document.getElementById("status");
const now = { asking: 0, lost: 0, loading: null };

function draw() {
  const state = now.lost ? "lost" : !now.asking ? "" : now.loading ? "loading" : "working";
  if (state === line.dataset.state && state !== "loading") return;
  line.dataset.state = state;
  if (state === "lost") fill(line, "No connection, so the answer is out of date. Trying again…");
  else if (state === "loading") fill(line, progress(now.loading));
  else fill(line, state && "Working…");
}

function progress({ what, done, total }) {
  if (done >= total) return [`Starting ${what}…`, h("progress")];
  const share = h("span", { "aria-hidden": "true" }, ` ${fixed((100 * done) / total, 0)}%`);
  return [`Downloading ${what}…`, share, h("progress", { value: done, max: total })];
}

/** Count one more question, or one fewer, as "asking" or as "lost". */
export function count(kind, by) {
  now[kind] += by;
  draw();
}

/** `what` is being fetched, with `done` of its `total` bytes. Null once it is ready. */
export function showLoading(loading) {
  now.loading = loading;
  draw();
}
