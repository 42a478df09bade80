// Asks Python a question: over HTTP when served, and in a worker when exported.

import { fetchedText, Lost } from "./packs.js";
import { count } from "./status.js";
import { askWorker } from "./worker.js";

export const inBrowser = document.documentElement.dataset.engine === "browser";

const FIRST_RETRY = 500;
const LONGEST_RETRY = 4000;
const UNAVAILABLE = [502, 503, 504];

/**
 * The answer, in fractions if `exact`. A refusal is thrown as an error with a `problem` and a
 * `field`. Without a connection it tries again, until it is answered or `signal` aborts.
 */
export async function ask(route, request, signal, exact = false) {
  const question = { route, body: JSON.stringify(request), exact };
  const send = () => (inBrowser ? askSite : askServer)(question, signal);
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
  text
    .replace(/ \(--[\w-]+\)/g, "")
    .replace(/add --edition (\w+)/g, "set its edition to $1")
    .replace(/; `oddsmith army` shows[^.]*/g, "")
    .replace(/ `oddsmith data update` gets[^.]*\./g, "")
    .replace("--cp says", "“Goal and CP” says")
    .replace("add --melee", "choose Fighting")
    .replace("Add --melee", "Choose Fighting")
    .replace("Leave out --melee", "Choose Shooting");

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

/** What never changes on an exported site is a file, so that its forms need not wait for Python. */
async function askSite(question, signal) {
  if (question.route !== "page/choices") return askWorker(question, signal);
  try {
    return [200, await fetchedText("choices.json")];
  } catch (error) {
    if (error instanceof Lost) return null;
    throw error;
  }
}
