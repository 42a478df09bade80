// Opens the page that the address names.

import { copyLink, isNewer, pageIn, stateIn } from "./address.js";
import { fill, h, notify } from "./dom.js";
import { ask } from "./engine.js";
import armies from "./forty/armies.js";
import forty from "./forty/fight.js";
import dice from "./games/dice.js";
import risk from "./games/risk.js";
import underworlds from "./games/underworlds.js";
import { Page } from "./page.js";

const GAMES = new Map(Object.entries({ "40k": forty, armies, risk, underworlds, dice }));
const main = document.querySelector("main");
const visited = new Map();
let page, choices;

const tabs = new Map(
  [...GAMES].map(([name, game]) => [name, h("a", { href: `#/${name}` }, game.tab)]),
);

/** A link to the page that is open would only put it in the history twice. */
function stayIfOpen(event) {
  const hash = event.target.closest("a")?.hash;
  const plain = !(event.ctrlKey || event.metaKey || event.shiftKey);
  if (hash && plain && pageIn(hash) === pageIn(location.hash)) event.preventDefault();
}

const fail = (message) => fill(main, h("p.problem", { role: "alert" }, message));

async function open() {
  const hash = location.hash;
  const name = GAMES.has(pageIn(hash)) ? pageIn(hash) : "40k";
  const game = GAMES.get(name);
  for (const [own, tab] of tabs) tab.ariaCurrent = own === name ? "page" : null;
  document.title = `${game.title} · oddsmith`;
  page?.close();
  if (isNewer(hash))
    return fail("This link was made by a newer oddsmith. Reload the page, or update oddsmith.");
  const show = (state) => {
    const focused = main.contains(document.activeElement);
    page = new Page(name, game, { ...game.start(), ...state }, choices);
    fill(main, page.element);
    visited.set(name, page);
    if (focused) main.focus({ preventScroll: true });
  };
  try {
    const state = (await stateIn(hash)) ?? visited.get(name)?.state;
    if (hash === location.hash) show(state);
  } catch {
    notify("This link is damaged, so the page starts afresh.");
    show();
  }
}

function drawCredits() {
  const linked = (text) =>
    text
      .split(/(https:\/\/[^\s)]+)/)
      .map((part, odd) => (odd % 2 ? h("a", { href: part, rel: "noreferrer" }, part) : part));
  const credit = (each) => [
    `Datasheets: ${each.source} ${each.version} (${each.edition}). `,
    linked(each.credit),
    " ",
  ];
  fill(document.getElementById("credits"), choices.sources.map(credit));
}

fill(document.querySelector("nav"), [...tabs.values()]);
document.querySelector("body > header").addEventListener("click", stayIfOpen);
document.getElementById("copy").addEventListener("click", async () => {
  await page?.save();
  copyLink();
});
try {
  choices = await ask("page/choices", {});
  drawCredits();
  addEventListener("hashchange", open);
  await open();
} catch (error) {
  fail(error.message);
}
