// The page's `game`, which is a game file's JSON, and the ways that it is read and changed.

export const SIDES = ["army", "enemy"];
export const other = (side) => SIDES[Number(side === SIDES[0])];

export const blankGame = () => ({ format: 1, army: { list: {} }, enemy: { list: {} } });
export const isGiven = ({ list }) => Boolean(list.text?.trim() || list.base64);

/** A page's state in today's shape. Older ones have `lists`, or a `situation` beside the game. */
export function upgrade(state) {
  if (state.lists) {
    state.game = blankGame();
    for (const side of SIDES) state.game[side].list = state.lists[side] ?? {};
  }
  if (Object.keys(state.situation ?? {}).length) state.game.situation = state.situation;
  delete state.lists;
  delete state.situation;
  return state;
}

/** The game as Python takes it, or null until there is a list. Theirs may be left out. */
export function played({ enemy, ...game }) {
  if (!isGiven(game.army)) return null;
  return isGiven(enemy) ? { ...game, enemy } : game;
}

/** What decides which units a game has. */
export const muster = (game) =>
  SIDES.map((side) => game[side] && isGiven(game[side]) && [game[side].list, game[side].attach]);

/** Set a field, or take it out if the value is its default. */
export function put(object, key, value) {
  if (value === undefined || value === false || value === "" || value.length === 0)
    delete object[key];
  else object[key] = value;
}

/** A member's entry, for reading. */
export const entryOf = (player, { key }) => player.units?.[key] ?? {};

/** A member's entry, for writing. */
export const openEntry = (player, { key }) => ((player.units ??= {})[key] ??= {});

/** What any member's entry says, since a leader's reaches its unit. */
export const stated = (player, unit, field) =>
  unit.members.map((member) => entryOf(player, member)[field]).find((each) => each !== undefined);

/** Say something of a whole unit, in its first member's entry alone. */
export function state(player, unit, field, value) {
  for (const member of unit.members) delete entryOf(player, member)[field];
  if (value !== undefined) openEntry(player, unit.members[0])[field] = value;
}

export function reaches(player, unit, foe) {
  const lists = unit.members.map((member) => entryOf(player, member).reach).filter(Boolean);
  return !lists.length || foe.members.some(({ key }) => lists.flat().includes(key));
}

/** Let a unit attack only those of the `foes` that pass a test. */
export function setReach(player, unit, foes, test) {
  const within = foes.filter(test).map((foe) => foe.members[0].key);
  state(player, unit, "reach", within.length < foes.length ? within : undefined);
}

/** Where the facts of one unit's attacks on another are, or would go: a member and a key. */
function pair(player, unit, foe) {
  for (const member of unit.members)
    for (const { key } of foe.members)
      if (entryOf(player, member).targets?.[key]) return [member, key];
  return [unit.members[0], foe.members[0].key];
}

export function factsBetween(player, unit, foe) {
  const [member, key] = pair(player, unit, foe);
  return entryOf(player, member).targets?.[key] ?? {};
}

export function setFact(player, unit, foe, field, value) {
  const [member, key] = pair(player, unit, foe);
  put(((openEntry(player, member).targets ??= {})[key] ??= {}), field, value);
}

/** Drop all that is recorded of a side, and what the other says of its units. */
export function forget(game, side) {
  game[side] = { list: game[side].list };
  for (const entry of Object.values(game[other(side)].units ?? {})) {
    delete entry.reach;
    delete entry.targets;
  }
}

/** Take out the entries that no longer say anything. */
export function tidy(game) {
  const prune = (owner, key) => {
    if (owner[key] && !Object.keys(owner[key]).length) delete owner[key];
  };
  prune(game, "situation");
  for (const player of SIDES.map((side) => game[side])) {
    for (const [name, entry] of Object.entries(player.units ?? {})) {
      for (const target of Object.keys(entry.targets ?? {})) prune(entry.targets, target);
      prune(entry, "targets");
      prune(player.units, name);
    }
    prune(player, "units");
  }
}
