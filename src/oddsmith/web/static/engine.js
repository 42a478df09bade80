// Asks Python a question: over HTTP when served, and in a worker when exported.

import { count } from "./status.js";

export const inBrowser = document.documentElement.dataset.engine === "browser";

// Restarting Python takes seconds, so an unwanted answer gets this long to finish by itself.
const PATIENCE = 4000;
const FIRST_RETRY = 500;
const LONGEST_RETRY = 4000;
const UNAVAILABLE = [502, 503, 504];

/**
 * The answer, in fractions if `exact`. A refusal is thrown as an error with a `problem` and a
 * `field`. Without a connection it tries again, until it is answered or `signal` aborts.
 */
export async function ask(route, request, signal, exact = false) {
  const question = { route, body: JSON.stringify(request), exact };
  const send = () => (inBrowser ? askWorker : askServer)(question, signal);
  let reply;
  count("asking", 1);
  try {
    reply = (await send()) ?? (await retry(send, signal));
  } finally {
    count("asking", -1);
  }
  signal?.throwIfAborted();
  const [status, text] = reply;
  const answer = JSON.parse(text);
  if (status === 200) return answer;
  const problem = withoutFlags(answer.problem);
  throw Object.assign(new Error(withoutFlags(answer.error)), { problem, field: answer.field });
}

async function retry(send, signal) {
  count("lost", 1);
  try {
    for (let wait = FIRST_RETRY; ; wait = Math.min(2 * wait, LONGEST_RETRY)) {
      await pause(wait, signal);
      signal?.throwIfAborted();
      const reply = await send();
      if (reply) return reply;
    }
  } finally {
    count("lost", -1);
  }
}

/** Wait, but no longer than the question is wanted. */
function pause(wait, signal) {
  return new Promise((resolve) => {
    setTimeout(resolve, wait);
    signal?.addEventListener("abort", resolve, { once: true });
  });
}

/** Advice for the command line, as advice for the page. */
export const withoutFlags = (text) =>
  text.replace(/ \(--[\w-]+\)/g, "").replace(/add --edition (\w+)/g, "set its edition to $1");

/** The status and the text of the reply, or null if none came. */
async function askServer({ route, body, exact }, signal) {
  try {
    const headers = { "Content-Type": "application/json" };
    const address = `api/${route}${exact ? "?exact=true" : ""}`;
    const response = await fetch(address, { method: "POST", headers, body, signal });
    return UNAVAILABLE.includes(response.status) ? null : [response.status, await response.text()];
  } catch {
    signal?.throwIfAborted();
    return null;
  }
}

const waiting = [];
let worker, running;

function askWorker(question, signal) {
  return new Promise((resolve, reject) => {
    const job = { question, signal, resolve, reject };
    signal?.addEventListener("abort", () => {
      reject(signal.reason);
      setTimeout(() => running === job && job.begun && restart(), PATIENCE);
    });
    waiting.push(job);
    next();
  });
}

function next() {
  while (!running && waiting.length) {
    const job = waiting.shift();
    if (job.signal?.aborted) continue;
    running = job;
    worker ??= startWorker();
    worker.postMessage(job.question);
  }
}

function restart() {
  worker.terminate();
  worker = running = null;
  next();
}

function startWorker() {
  const started = new Worker(new URL("python.js", import.meta.url), { type: "module" });
  const fail = (reason) => {
    running?.reject(new Error(`Python failed in this browser: ${reason}`));
    restart();
  };
  started.onerror = (event) => fail(event.message ?? "its files did not load.");
  started.onmessage = ({ data }) => {
    if (data.failure) return fail(data.failure);
    if (data.begun) return (running.begun = true);
    running.resolve(data.reply);
    running = null;
    next();
  };
  return started;
}
