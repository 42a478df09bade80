// Opens the page that the address names.

import { unpack } from "./address.js";
import { fill, h, notify } from "./dom.js";
import { ask, inBrowser } from "./engine.js";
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

function drawTabs(current) {
  const tab = ([name, game]) =>
    h("a", { href: `#/${name}`, "aria-current": name === current && "page" }, game.tab);
  fill(document.querySelector("nav"), [...GAMES].map(tab));
}

async function open() {
  const hash = location.hash;
  const [, asked, packed] = hash.split("/");
  const name = GAMES.has(asked) ? asked : "40k";
  const game = GAMES.get(name);
  const show = (state) => {
    page?.close();
    page = new Page(name, game, { ...game.start(), ...state }, choices);
    fill(main, page.element);
    visited.set(name, page);
  };
  try {
    const state = packed ? await unpack(packed) : visited.get(name)?.state;
    if (hash !== location.hash) return;
    show(state);
  } catch {
    notify("This link is damaged, so the page starts afresh.");
    show();
  }
  drawTabs(name);
  document.title = `${game.title} · oddsmith`;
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

async function keepOffline() {
  await navigator.serviceWorker.register("offline.js");
  await navigator.serviceWorker.ready;
  fill(document.getElementById("offline"), "Ready to use offline.");
}

drawTabs();
if (inBrowser)
  fill(
    main,
    h(
      "p.loading",
      null,
      "Starting the engine. The first visit downloads it; later ones work offline.",
    ),
  );
try {
  choices = await ask("page/choices", {});
  drawCredits();
  addEventListener("hashchange", open);
  await open();
} catch (error) {
  fill(main, h("p.problem", { role: "alert" }, error.message));
}
if (inBrowser)
  keepOffline().catch(() =>
    fill(document.getElementById("offline"), "This site cannot be kept for offline use here."),
  );
