// The page's state, and the scenario that it stands for.
//
// A side holds only what the player chose: a `pick` of datasheets with the `edits` to it, or typed
// `numbers`; and the names of the `buffs` switched on. Either side can be the attacker. A side from
// a link or a profile of format 1 has both a pick and numbers, and the numbers are played.

export const blankWeapon = (melee) => ({
  attacks: 1,
  skill: 3,
  strength: 4,
  ap: 0,
  damage: 1,
  ...(melee && { melee }),
});
export const blankGroup = () => ({ count: 5, wounds: 1, save: 4 });

export function blankSide(
  unit = { toughness: 4, groups: [blankGroup()] },
  guns = [blankWeapon()],
  blades = [blankWeapon(true)],
) {
  return { numbers: { unit, shooting: { weapons: guns }, fighting: { weapons: blades } } };
}

export function example() {
  const gunners = blankSide(
    {
      name: "Plasma gunners",
      toughness: 4,
      keywords: "Infantry",
      groups: [{ name: "Gunners", count: 10, wounds: 2, save: 3 }],
    },
    [{ name: "Plasma gun", count: 10, attacks: 2, skill: 3, strength: 8, ap: -3, damage: 2 }],
    [{ ...blankWeapon(true), name: "Knife", count: 10, attacks: 3 }],
  );
  const groups = [
    { name: "Shields", count: 2, wounds: 2, save: 4, invuln: 4 },
    { name: "Armour", count: 4, wounds: 2, save: 2 },
  ];
  const veterans = blankSide(
    { name: "Veterans", toughness: 5, keywords: "Infantry", groups },
    [{ name: "Rifle", count: 6, attacks: 2, skill: 3, strength: 4, ap: -1, damage: 1 }],
    [
      {
        name: "Sword",
        count: 6,
        attacks: 4,
        skill: 3,
        strength: 5,
        ap: -2,
        damage: 2,
        melee: true,
      },
    ],
  );
  return { sides: [gunners, veterans], situation: {}, play: {}, rules: {} };
}

/** The side for an answer of "page/unit". */
export const sideOf = ({ pick, numbers }) => (pick ? { pick } : { numbers });

export const phaseOf = (state) => (state.melee ? "fighting" : "shooting");
const editionOf = ({ numbers, pick }) => (numbers ? numbers.edition : pick.key.split("/")[1]);
export const rulesetOf = ({ state, choices }) =>
  state.play.ruleset ?? editionOf(state.sides[0]) ?? choices.ruleset;

/** Edited fields, such as "hit.critical", as a table. Lists and tables are typed as JSON. */
function ruleChanges(rules) {
  const changes = {};
  for (const [path, typed] of Object.entries(rules)) {
    const [name, part] = path.split(".");
    let value = typed;
    try {
      if (/^\s*[[{]/.test(typed)) value = JSON.parse(typed);
    } catch {
      // Python says what is wrong with it, at its field.
    }
    changes[name] = part ? { ...changes[name], [part]: value } : value;
  }
  return changes;
}

/** What stands for a scenario in a request. Python makes the fight of its two sides. */
export function scenario(page) {
  const { state } = page;
  const typed = (numbers, role, stance) => ({
    edition: numbers.edition,
    unit: numbers.unit,
    ...(role === "attacker" && numbers[phaseOf(state)]),
    ignored: numbers.ignored?.[stance],
    unchecked: numbers.unchecked?.[stance],
    waiting: numbers.waiting?.[stance],
    notes: numbers.notes,
  });
  const side = ({ numbers, pick, edits, buffs }, role, stance) => ({
    ...(numbers ? typed(numbers, role, stance) : { pick, edits }),
    buffs: buffs?.[role],
  });
  const base = rulesetOf(page);
  const edited = Object.keys(state.rules).length > 0;
  return {
    ...state.play,
    ruleset: edited
      ? { extends: base, name: `${base}, changed`, ...ruleChanges(state.rules) }
      : base,
    situation: state.situation,
    melee: Boolean(state.melee),
    sides: [
      side(state.sides[0], "attacker", "attack"),
      side(state.sides[1], "defender", "defence"),
    ],
  };
}
