// Keeps the exported site for use offline, and says in the footer how much of it is kept.

import { button, fill, fixed } from "./dom.js";
import { download, kept, packs } from "./packs.js";

const say = (...words) => fill(document.getElementById("offline"), words);

async function absent() {
  const all = Object.values(await packs());
  const held = await Promise.all(all.map(kept));
  return all.filter((_, place) => !held[place]);
}

async function keepAll() {
  say("Downloading the rest for offline use…");
  await Promise.allSettled((await absent()).map((pack) => download(pack, () => {})));
  await report();
}

async function report() {
  const megabytes = (await absent()).reduce((sum, pack) => sum + pack.size / 1e6, 0);
  if (!megabytes) return say("Ready to use offline.");
  say(
    "What you have used here also works offline. ",
    button(`Keep the rest too (${fixed(megabytes, 1)} MB)`, keepAll),
  );
}

export async function offerOffline() {
  try {
    await navigator.serviceWorker.register("offline.js");
    await navigator.serviceWorker.ready;
    // Whoever opens a 40k page will want its datasheets at the table, where there may be no signal.
    await ((await kept((await packs()).warhammer)) ? keepAll() : report());
  } catch {
    say("This site cannot be kept for offline use here.");
  }
}
