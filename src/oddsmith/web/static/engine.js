// Asks Python a question: over HTTP when served, and in a worker when exported.

export const inBrowser = document.documentElement.dataset.engine === "browser";

// Restarting Python takes seconds, so an unwanted answer gets this long to finish by itself.
const PATIENCE = 4000;

/** The answer. A refusal is thrown as an error with a `problem` and a `field`. */
export async function ask(route, request, signal) {
  const [status, text] = await (inBrowser ? askWorker : askServer)(
    route,
    JSON.stringify(request),
    signal,
  );
  signal?.throwIfAborted();
  const answer = JSON.parse(text);
  if (status === 200) return answer;
  const problem = withoutFlags(answer.problem);
  throw Object.assign(new Error(withoutFlags(answer.error)), { problem, field: answer.field });
}

/** Advice for the command line, as advice for the page. */
export const withoutFlags = (text) =>
  text.replace(/ \(--[\w-]+\)/g, "").replace(/add --edition (\w+)/g, "set its edition to $1");

async function askServer(route, body, signal) {
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(`api/${route}`, { method: "POST", headers, body, signal });
    return [response.status, await response.text()];
  } catch {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Is “oddsmith app” still running?");
  }
}

const waiting = [];
let worker, running;

function askWorker(route, body, signal) {
  return new Promise((resolve, reject) => {
    const job = { route, body, signal, resolve, reject };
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
    worker.postMessage([job.route, job.body]);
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
