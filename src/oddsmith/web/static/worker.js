// Gives the exported site's questions to its worker, one at a time.

import { offerOffline } from "./keeping.js";
import { fetchedText, Lost } from "./packs.js";
import { showLoading } from "./status.js";

// Restarting Python takes seconds, so an unwanted answer gets this long to finish by itself.
const PATIENCE = 4000;

const waiting = [];
let worker, running, impatience;
let loaded = false;

/** The status and the text of the reply, or null if something it needs could not be fetched. */
export function askWorker(question, signal) {
  return new Promise((resolve, reject) => {
    const job = { question, signal, resolve, reject };
    signal?.addEventListener("abort", () => {
      reject(signal.reason);
      if (running === job) watch();
    });
    waiting.push(job);
    next();
  });
}

/** Stop an answer that is no longer wanted, but never a download, which the next will need. */
function watch() {
  clearTimeout(impatience);
  if (running?.begun && running.signal?.aborted) impatience = setTimeout(restart, PATIENCE);
}

function next() {
  while (!running && waiting.length) {
    const job = waiting.shift();
    if (job.signal?.aborted) continue;
    running = job;
    worker ??= startWorker();
    worker.postMessage(job.question);
  }
  watch();
}

function restart() {
  worker.terminate();
  worker = running = null;
  showLoading(null);
  next();
}

function fail(reason) {
  running?.reject(new Error(`Python failed in this browser: ${reason}`));
  restart();
}

function hear({ failure, loading, begun, reply }) {
  if (failure) return fail(failure);
  if (!running) return;
  showLoading(loading);
  if (loading) loaded = true;
  if (loading || begun) running.begun = begun;
  else {
    running.resolve(reply);
    running = null;
    if (loaded && reply) offerOffline();
    loaded &&= !reply;
  }
  next();
}

function startWorker() {
  const started = new Worker(new URL("python.js", import.meta.url), { type: "module" });
  showLoading({ what: "the engine", done: 0, total: 0 });
  started.onmessage = ({ data }) => hear(data);
  started.onerror = async ({ message }) => {
    // An error without a message is a script that did not arrive, perhaps for want of a network.
    const cause = message ?? (await fetchedText("pyodide/pyodide.asm.js").catch((error) => error));
    if (!(cause instanceof Lost)) return fail(message ?? "its files did not load.");
    running?.resolve(null);
    restart();
  };
  return started;
}
