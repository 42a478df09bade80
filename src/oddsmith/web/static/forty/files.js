// Scenario files: the page as one, and one as the page.

import { base64 } from "../address.js";
import { button, h, notify } from "../dom.js";
import { ask } from "../engine.js";
import { leaves } from "./edits.js";
import { typedRules } from "./ruleset.js";
import { blankSide, example } from "./scenario.js";

const MOST_BYTES = 2_500_000;

export function saveJson(name, data) {
  const text = JSON.stringify(data, null, 2);
  const href = URL.createObjectURL(new Blob([text, "\n"], { type: "application/json" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A file as a request holds it. */
export async function upload(file) {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is over ${MOST_BYTES / 1e6} MB.`);
  return { name: file.name, base64: base64(await file.arrayBuffer()) };
}

export async function download(request) {
  try {
    saveJson("scenario.json", await ask("page/file", request));
  } catch (error) {
    notify(error.message);
  }
}

/** The page's state for a scenario, whose units become typed ones. */
function stateOf({ ruleset, weapons = [], attacker = {}, target, situation = {}, ...rest }) {
  const melee = weapons.length > 0 && leaves(weapons).every((weapon) => weapon.melee);
  const { effects, ...defences } = structuredClone(attacker);
  const ours = blankSide({ ...defences, groups: defences.groups ?? [] }, [], []);
  const { ignored, unchecked, available, notes, order, goal, weapon_order } = rest;
  Object.assign(ours.numbers, {
    [melee ? "fighting" : "shooting"]: { weapons, attacker },
    ignored: { attack: ignored },
    unchecked: { attack: unchecked },
    waiting: { attack: available },
    notes,
  });
  const shipped = typeof ruleset === "string";
  return {
    ...example(),
    sides: [ours, blankSide(target, [], rest.strike_back ?? [])],
    melee,
    situation,
    play: { ruleset: shipped ? ruleset : ruleset.extends, order, goal, weapon_order },
    rules: shipped ? {} : typedRules(ruleset),
  };
}

/** A button that opens a scenario file. Back returns to the fight that it replaces. */
export function opener(page) {
  const read = async (file) => stateOf(await ask("page/open", await upload(file)));
  const onchange = () => {
    const [file] = input.files;
    if (file) page.go(page.name, () => read(file));
    input.value = "";
  };
  const input = h("input", { type: "file", hidden: true, onchange, "aria-label": "Scenario file" });
  const title = "Open a scenario file";
  return [button("Open…", () => input.click(), { title, "data-focus": "open" }), input];
}
