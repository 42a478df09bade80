// The line that says what the engine is doing: working, downloading, or out of reach.

import { fill, fixed, h } from "./dom.js";

const WORDS = {
  "": "",
  working: "Working…",
  lost: "No connection, so the answer is out of date. Trying again…",
};

const bar = h("progress");
const line = document.getElementById("status");
const now = { asking: 0, lost: 0, loading: null };

function draw() {
  const busy = now.loading ? "loading" : "working";
  const state = now.lost && !now.loading?.done ? "lost" : now.asking ? busy : "";
  // Only a change of words is drawn, so that a screen reader is not told of every byte.
  const words = state === "loading" ? loadingWords(now.loading) : WORDS[state];
  if (words !== line.textContent) fill(line, words, state === "loading" && bar);
  const { done, total } = now.loading ?? {};
  if (done < total) bar.value = done / total;
  else bar.removeAttribute("value");
  line.dataset.state = state;
}

const loadingWords = ({ what, done, total }) =>
  done < total ? `Downloading ${what} (${fixed(total / 1e6, 1)} MB)…` : `Starting ${what}…`;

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
