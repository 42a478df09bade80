// The two lists, and the game as a file.

import { button, capital, card, h, notify, same } from "../../dom.js";
import { ask } from "../../engine.js";
import { fieldsOf, row } from "../../fields.js";
import { saveJson, upload } from "../files.js";
import { blankGame, forget, isGiven, SIDES } from "./game.js";

const TITLES = { army: "Your list", enemy: "Their list" };
const HINTS = {
  army: "Paste a list here, or drop its file.",
  enemy: "Paste or drop theirs. Without it, the targets are standard ones.",
};
const MOST_SHOWN = 100_000;

/** A file as a list: as text if it is short and plainly text, and otherwise as its bytes. */
async function listIn(file) {
  const whole = await upload(file);
  const text = new TextDecoder().decode(await file.arrayBuffer());
  await ask("army", whole); // It throws if the file is no list.
  return file.size > MOST_SHOWN || /[\0\uFFFD]/.test(text) ? whole : { text };
}

/** Run `read`, and say why if it refuses a file. */
async function unlessRefused(read, outcome) {
  try {
    await read();
  } catch (error) {
    notify(`${capital(error.message)} ${outcome}`);
  }
}

function listCard(table, side) {
  const { page, game } = table;
  const [title, { list }] = [TITLES[side], game[side]];
  const replace = (what, next) =>
    table.rearrange(`${what} ${title.toLowerCase()}`, (game) => {
      forget(game, side);
      game[side].list = { ...next, ...(list.edition && { edition: list.edition }) };
    });
  const take = (file) =>
    unlessRefused(async () => {
      if (document.activeElement.matches("textarea")) document.activeElement.blur();
      if (file) replace("replacing", await listIn(file));
    }, "The list is as it was.");
  const box = list.base64
    ? h("div.actions", { "data-field": side }, h("b", null, list.name))
    : fieldsOf(list).text("text", `${title}, as text`, {
        lines: 6,
        placeholder: HINTS[side],
        "data-field": side,
      });
  const onchange = () => {
    take(file.files[0]);
    file.value = "";
  };
  const file = h("input", { type: "file", onchange, "data-focus": `file ${side}` });
  const held = [...new Set(page.choices.sources.map((each) => each.edition))];
  const editions = [["", "As the list says"], ...held.map((name) => [name, `Read it as ${name}`])];
  const clear = () =>
    table.rearrange(`clearing ${title.toLowerCase()}`, (game) => forget(game, side));
  const quiet = (label, act) =>
    button(label, act, { class: "quiet", "data-focus": `${label} ${side}` });
  const element = card(
    title,
    row("one", box),
    row(
      "upload",
      h("label.field", null, h("span", null, "Or a file: text, .ros, .rosz or JSON"), file),
      fieldsOf(list, `${side}.`).select("edition", "Edition", editions),
    ),
    h(
      "div.actions",
      null,
      quiet("Remove", () => replace("removing", {})),
      quiet("Forget its losses and switches", clear),
    ),
  );
  const drag = (over) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    element.classList.toggle("over", over);
    if (event.type === "drop") take(event.dataTransfer.files[0]);
  };
  // Text put in place of all the old is another list, whose units have lost nothing.
  let overwritten = "";
  const onbeforeinput = ({ target: { value, selectionStart, selectionEnd } }) => {
    const selected = value.slice(selectionStart, selectionEnd).trim();
    overwritten = selected === value.trim() ? selected : "";
  };
  const oninput = ({ target }) => {
    const before = structuredClone(table.game);
    const text = target.value.trim();
    if (target.matches("textarea") && (!text || (overwritten && overwritten !== text)))
      forget(table.game, side);
    overwritten = "";
    const forgot = !same(before, table.game);
    if (forgot) notify("The old list's losses and switches went with it. Undo brings them back.");
    table.commit(`editing ${title.toLowerCase()}`, side);
  };
  return Object.assign(element, {
    onbeforeinput,
    oninput,
    ondragover: drag(true),
    ondragleave: drag(false),
    ondrop: drag(false),
  });
}

function fileButtons(table) {
  const download = () =>
    SIDES.every((side) => isGiven(table.game[side]))
      ? saveJson("game.json", table.game)
      : notify("A game's file needs both lists.");
  const onchange = () => {
    const [file] = input.files;
    unlessRefused(async () => {
      if (file) table.replace(`opening ${file.name}`, await ask("page/game", await upload(file)));
    }, "The game is as it was.");
    input.value = "";
  };
  const input = h("input", { type: "file", hidden: true, onchange, "aria-label": "Game file" });
  const afresh = () => {
    const { list, attach } = table.game.army;
    table.replace("the new game", { ...blankGame(), army: { list, ...(attach && { attach }) } });
    notify("A new game, with your list. Undo brings the last one back.");
  };
  return h(
    "div.actions",
    null,
    button("New game", afresh, { "data-focus": "new game" }),
    button("Download", download, { title: "A file for --game", "data-focus": "download" }),
    button("Open…", () => input.click(), { title: "Open a game's file", "data-focus": "open" }),
    input,
  );
}

export const lists = (table) => [
  h(
    "div.sides",
    null,
    SIDES.map((side) => listCard(table, side)),
  ),
  fileButtons(table),
];
