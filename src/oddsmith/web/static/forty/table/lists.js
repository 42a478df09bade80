// The two lists, and the game as a file.

import { button, capital, card, fill, h, notify, same } from "../../dom.js";
import { ask } from "../../engine.js";
import { fieldsOf, row } from "../../fields.js";
import { saveJson, upload } from "../files.js";
import { blankGame, forget, isGiven, other, put, SIDES } from "./game.js";

const TITLES = { army: "Your list", enemy: "Their list" };
const HINTS = {
  army: "Paste a list here, or drop its file.",
  enemy: "Paste or drop theirs. Without it, the targets are standard ones.",
};
const MOST_SHOWN = 100_000;
const UNREAD = "The game could not be read, so losses stay by the units' names. Check their cards.";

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

/** Whether a game records anything that an edit to one side's list could misplace. */
function isRecorded(game, side) {
  const bare = structuredClone(game);
  forget(bare, side);
  return !same(bare, game);
}

/** What a game records once a side has another `list`, or null if it cannot be read. */
function renumbered(game, side, list) {
  const foe = isGiven(game[other(side)]) ? game[other(side)] : { list };
  return ask("page/edit", { game: { ...game, [other(side)]: foe }, side, list }).catch(() => null);
}

/**
 * A function that puts the list being `typed` in a `box` into the game. Where anything is recorded
 * it waits for Python to find each unit again, so that no moment has one unit's losses on another.
 */
function follower(table, side, box, typed, commit) {
  // Each keystroke is compared with the game before them all, as half a deletion is no list.
  let run, asking;
  return async () => {
    if (asking) return;
    asking = true;
    table.page.results.classList.add("waiting");
    while (box.isConnected && typed.text !== table.game[side].list.text) {
      const [{ text }, now] = [typed, structuredClone(table.game)];
      const from = same(run?.made, now) ? run.from : now;
      const answer = isRecorded(from, side)
        ? await renumbered(from, side, { ...now[side].list, text })
        : { sides: {}, notes: [] };
      if (!box.isConnected || text !== typed.text || !same(now, table.game)) continue;
      for (const [whose, fields] of Object.entries(answer?.sides ?? {}))
        for (const key in fields) put(table.game[whose], key, fields[key] ?? undefined);
      commit();
      table.page.changed();
      run = answer && { from, made: structuredClone(table.game) };
      const notes = answer?.notes ?? [UNREAD];
      const undo = button("Undo the edit", () => table.undo(), { class: "quiet" });
      if (notes.length) box.after(fill(table.remark, notes.join(" "), " ", undo));
    }
    asking = false;
    table.page.results.classList.remove("waiting");
  };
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
  const typed = { text: list.text };
  const box = list.base64
    ? h("div.actions", { "data-field": side }, h("b", null, list.name))
    : fieldsOf(typed).text("text", `${title}, as text`, {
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
  const boxRow = row("one", box);
  const element = card(
    title,
    boxRow,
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
  const step = () => table.commit(`editing ${title.toLowerCase()}`, side);
  const commit = () => (put(list, "text", typed.text), step());
  const follow = follower(table, side, boxRow, typed, commit);
  const oninput = ({ target }) => {
    if (!target.matches("textarea")) return step();
    const text = target.value.trim();
    const isAnother = !text || (overwritten && overwritten !== text);
    overwritten = "";
    if (!isAnother) return follow();
    if (isRecorded(table.game, side))
      notify("The old list's losses and switches went with it. Undo brings them back.");
    forget(table.game, side);
    commit();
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
