// Units saved in this browser, as a list of [name, side] pairs. A side with no `format` is of
// format 1, and has numbers.

import { button, fill, h, notify, same } from "../dom.js";
import { fieldsOf, row } from "../fields.js";

const KEY = "oddsmith profiles";
const FORMAT = 2;

function stored() {
  try {
    return new Map(JSON.parse(localStorage.getItem(KEY)));
  } catch {
    return new Map();
  }
}

/** The saved [name, side] pairs that this version can open. */
export const profiles = () =>
  [...stored()].flatMap(([name, { format = 1, ...side }]) =>
    format > FORMAT ? [] : [[name, side]],
  );

function change(page, act, done) {
  const saved = stored();
  act(saved);
  try {
    localStorage.setItem(KEY, JSON.stringify([...saved]));
    notify(done);
  } catch {
    notify("This browser will not store profiles. Copy the link instead.");
  }
  page.redraw();
}

function freeName(name) {
  let number = 2;
  while (stored().has(`${name} (${number})`)) number++;
  return `${name} (${number})`;
}

/** The `buttons` that save a side under `nameOf()` and forget it, and a place for their `question`. */
export function saving(page, side, role, nameOf) {
  const question = h("div.question", { role: "group", "aria-label": "Profile's name" });
  const write = (name) =>
    change(
      page,
      (saved) => saved.set(name, { format: FORMAT, ...side }),
      `Saved “${name}”. The search box lists it.`,
    );
  const isSavedAs = ([, saved]) => same(saved, side);
  const save = (name) => {
    const taken =
      stored().has(name) && !profiles().some((each) => each[0] === name && isSavedAs(each));
    if (!taken) return write(name);
    const other = { name: freeName(name) };
    fill(
      question,
      h("p", { role: "alert" }, `Another profile is saved as “${name}”.`),
      row("one", fieldsOf(other).text("name", "A new name")),
      h(
        "div.actions",
        null,
        button("Keep both", () => save(other.name?.trim() || name), { class: "primary" }),
        button("Replace it", () => write(name)),
        button("Cancel", () => page.redraw(), { class: "quiet" }),
      ),
    );
    question.querySelector("button").focus();
  };
  // Only the profile that is on show can be forgotten, so that it can be saved again.
  const forget = button(
    "Forget",
    () => {
      const [name] = profiles().find(isSavedAs);
      change(page, (saved) => saved.delete(name), `Forgot “${name}”.`);
    },
    { class: "quiet" },
  );
  const refresh = () => (forget.hidden = !profiles().some(isSavedAs));
  const attributes = { class: "quiet", "data-focus": `save ${role}`, "aria-label": "Save profile" };
  const buttons = [button("Save", () => save(nameOf() || "Unnamed unit"), attributes), forget];
  return { buttons, question, refresh };
}
