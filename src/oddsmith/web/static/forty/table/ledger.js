// The game's earlier states, for Undo, and the copy of it all that this browser keeps.
// The planner's `draft` goes wherever its game does, so that it never meets another.

import { notify, same } from "../../dom.js";
import { blankGame, isGiven, SIDES, tidy, upgrade } from "./game.js";

const KEY = "oddsmith.game";
// Raise this when the stored shape changes, and have `kept` convert the older ones.
const FORMAT = 1;
const MOST_STEPS = 100;

/** What is kept where the browser stores nothing. */
let unstored = null;
/** The number of the line of play that this tab follows, or null while it shows another game. */
let line;

const withLists = (game, swap) => ({
  ...game,
  ...Object.fromEntries(
    SIDES.map((side) => [side, { ...game[side], list: swap(game[side].list) }]),
  ),
});

/** Each list is stored once, and a game holds its place among them. */
function packed({ game, ...rest }, past) {
  const places = new Map();
  const place = (list) => {
    const text = JSON.stringify(list);
    if (!places.has(text)) places.set(text, places.size);
    return places.get(text);
  };
  const state = { ...rest, game: withLists(game, place) };
  const steps = past.map((step) => ({ ...step, game: withLists(step.game, place) }));
  const lists = [...places.keys()].map((text) => JSON.parse(text));
  return JSON.stringify({ format: FORMAT, line, lists, state, past: steps });
}

function stored() {
  try {
    return JSON.parse(unstored ?? localStorage.getItem(KEY));
  } catch {
    return null;
  }
}

/** The page's `state` as this browser last kept it, its `past` and its `line`. */
export function kept() {
  try {
    const { format, line = 0, lists, state, past } = stored();
    if (format !== FORMAT) return null;
    const list = (n) => ({ ...lists[n] });
    const whole = (each) => ({ draft: {}, ...each, game: withLists(each.game, list) });
    return { line, state: upgrade(whole(state)), past: past.map(whole) };
  } catch {
    return null;
  }
}

export const isBare = () => location.hash.split("/").length < 3;

const listsOf = (game) => SIDES.map((side) => game[side].list);
const isBegun = (game) => SIDES.some((side) => isGiven(game[side]));

export const hasGame = () => isBegun(kept()?.state.game ?? blankGame());

export class Ledger {
  #state;
  #last;
  #typing = null;
  past = [];
  /** Whether the browser keeps some other game, which stays until this one is changed. */
  displaces;

  /** A link asks for its own moment. Back and a reload return to the game, wherever it has got to. */
  constructor(state) {
    this.#state = state;
    this.#last = structuredClone(state.game);
    if (history.state?.line !== undefined) line = history.state.line;
    else if (!isBare()) line = null;
    else if (line === undefined) line = kept()?.line;
    this.catchUp();
    this.keep();
  }

  /** Follow the kept game if this is it, and say whether it had moved on, as in another tab. */
  catchUp() {
    const before = kept();
    const { game: now, draft } = before?.state ?? {};
    const isOurs = now && (!isBegun(this.#last) || same(listsOf(now), listsOf(this.#last)));
    const moves =
      isOurs && before.line === line && !same([now, draft], [this.#last, this.#state.draft]);
    if (moves) {
      Object.assign(this.#state, { game: now, draft });
      [this.#last, this.#typing] = [structuredClone(now), null];
    }
    this.#compare();
    return moves;
  }

  /** Take the kept steps. Any other game that is kept becomes the last of them. */
  #compare() {
    const before = kept();
    const { game, draft } = before?.state ?? {};
    this.past = before?.past ?? this.past;
    this.displaces = Boolean(game) && isBegun(game) && !same(game, this.#last);
    line = this.displaces ? null : (before?.line ?? 0);
    if (!this.displaces) return;
    this.past.push({ game, draft, what: "opening this game" });
    this.#typing = null;
  }

  /** Make a step of whatever has changed. A run of keystrokes in one `field` is one step. */
  commit(what, field = null) {
    tidy(this.#state.game);
    if (same(this.#state.game, this.#last)) return;
    this.#compare();
    const { game, draft } = this.#state;
    if (!field || field !== this.#typing) this.past.push({ game: this.#last, draft, what });
    // In another list, the same name may be another unit's.
    if (!same(listsOf(game), listsOf(this.#last))) this.#state.draft = {};
    this.past = this.past.slice(-MOST_STEPS);
    // The tabs that showed the displaced game do not follow this one.
    line ??= kept().line + 1;
    this.#moved(field);
  }

  /** Go back one step, and say which it was. */
  undo() {
    this.#compare();
    const { game, draft, what } = this.past.pop();
    Object.assign(this.#state, { game, draft });
    line ??= kept().line;
    this.#moved(null);
    return what;
  }

  #moved(field) {
    this.#last = structuredClone(this.#state.game);
    this.#typing = field;
    this.displaces = false;
    this.#store();
  }

  /** Keep what is being looked at, unless that would replace another game. */
  keep() {
    this.#compare();
    this.#store();
  }

  #store() {
    // Browsers limit how often the history may be written.
    if (history.state?.line !== line) history.replaceState({ ...history.state, line }, "");
    if (this.displaces || stored()?.format > FORMAT) return;
    const text = packed(this.#state, this.past);
    try {
      localStorage.setItem(KEY, text);
      unstored = null;
    } catch {
      if (!unstored && isGiven(this.#state.game.army))
        notify("This browser will not store the game. Keep the link, or download it.");
      unstored = text;
    }
  }
}
