"""The keys of each request, for type checkers and for OpenAPI. At run time they are plain dicts.

Any key may be left out as far as these types go: the function says which it needs.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from typing_extensions import TypedDict

Number = float | str | None
"""A number, or a text such as "3+" or "D6+1"."""
Names = Sequence[str] | None
Text = str | None

Play = TypedDict("Play", {"ruleset": Any, "order": Any, "goal": str}, total=False)
Scope = TypedDict("Scope", {"faction": Text, "edition": Text, "source": Text}, total=False)
Switches = TypedDict("Switches", {"with": Names, "without": Names}, total=False)
_For = TypedDict("_For", {"for": Text}, total=False)
Spot = TypedDict("Spot", {"attackers": str, "melee": bool, "row": int, "column": int}, total=False)
Query = TypedDict("Query", {"query": str}, total=False)
Import = TypedDict("Import", {"path": str | Path, "edition": Text}, total=False)
Fetch = TypedDict("Fetch", {"source": str, "url": Text, "timeout": Number}, total=False)
Roll = TypedDict("Roll", {"expression": str}, total=False)
Dice = TypedDict("Dice", {"count": Number, "faces": Any}, total=False)


class AttackRules(TypedDict, total=False):
    hit_modifier: Number
    wound_modifier: Number
    skill_modifier: Number
    critical_hit: Number
    critical_wound: Number
    reroll_hits: Any
    reroll_wounds: Any
    reroll_damage: str
    reroll_attacks: str
    single_rerolls: Names
    critical_ap: Number
    critical_hit_mortals: Number
    critical_wound_mortals: Number


class DefenceRules(TypedDict, total=False):
    invuln: Number
    fnp: Number
    fnp_mortal: Number
    fnp_psychic: Number
    damage_reduction: Number
    halve_damage: bool
    save_modifier: Number
    negate_first_failed_save: bool


class Effect(AttackRules, DefenceRules, total=False):
    name: str
    when: Any
    not_modelled: str
    keywords: Names
    attacks_modifier: Number
    set_attacks: Number
    set_skill: Number
    attacks_per_five_models: Number
    attacks_locked: bool
    strength_modifier: Number
    toughness_modifier: Number
    improve_ap: Number
    worsen_ap: Number
    damage_modifier: Number
    multiply_damage: Number
    set_damage: Number
    armour: Number
    improve_save: Number
    reroll_saves: str
    cover: bool
    stealth: bool
    automatic_hits: bool
    sustained_hits: Number
    lethal_hits: bool
    devastating_wounds: bool
    precision: bool
    hazardous: bool
    psychic: bool
    ignores_cover: bool
    ignore_hit_penalties: bool
    ignore_penalties: Names
    overwatch_hit: Number
    lowest_hit: Number
    critical_if_hit: Number
    critical_if_wound: Number
    no_hit_rerolls: bool
    cannot_attack: bool


class Profile(TypedDict, total=False):
    name: str
    keywords: Names
    effects: Sequence[Effect]
    extra: dict[str, Any]


class Weapon(Profile, AttackRules, total=False):
    count: Number
    attacks: Number
    skill: Number
    strength: Number
    ap: Number
    damage: Number
    melee: bool
    range: Number
    mortal_on: Number
    mortal_tiers: Sequence[Sequence[Number]]
    mortal_most: Number
    mortal_per_model: bool
    mortal_spills: bool
    bearer: str
    use_lethal_hits: Any
    use_precision: Any
    critical_pool: str
    one_of: Sequence[Any]


class Group(Profile, DefenceRules, total=False):
    count: Number
    wounds: Number
    save: Number
    toughness: Number
    character: bool
    damage_to: str
    wounds_lost: Number
    points: Number
    damaged_at: Number


class Unit(Profile, DefenceRules, total=False):
    toughness: Number
    groups: Sequence[Group]
    stealth: bool
    points: Number
    most_models: Number


class Situation(TypedDict, total=False):
    cover: bool
    half_range: bool
    stationary: bool
    charged: bool
    distance: Number
    overwatch: bool
    indirect: bool
    spotted: bool
    plunging_fire: bool
    engaged: bool
    target_engaged: bool
    split_attacks: bool
    one_shot_spent: bool
    damaged: bool
    closest: bool
    on_objective: bool
    target_on_objective: bool
    advanced: bool
    disembarked: bool
    arrived: bool
    battle_shocked: bool
    target_battle_shocked: bool
    below_strength: bool
    below_half: bool
    target_below_strength: bool
    target_below_half: bool
    extra: dict[str, Any]


class Scenario(Play, total=False):
    format: int
    name: str
    weapon_order: str
    weapons: Sequence[Weapon]
    strike_back: Sequence[Weapon]
    attacker: Unit
    target: Unit
    situation: Situation
    ignored: Names
    available: Names
    unchecked: Names
    notes: Names


class Browse(Scope, total=False):
    name: str


class Datasheet(Browse, Switches): ...


class Army(Browse, total=False):
    text: str
    base64: str
    attach: Names


class Losses(TypedDict, total=False):
    models_left: Number
    wounds_left: Number
    lost: Names
    wounded: Text


class Condition(Losses, Switches, total=False):
    patch: Any


class State(Condition, total=False):
    leaders: dict[str, Losses]


class UnitState(Condition, Situation, total=False):
    situation: Situation
    fired: bool
    fought: bool
    stratagem: str
    reach: Names
    targets: dict[str, Situation]


class Player(Switches, total=False):
    list: Army | str
    file: str
    attach: Names
    cp: Number
    units: dict[str, UnitState]


class Game(TypedDict, total=False):
    format: int
    name: str
    edition: Text
    source: Text
    situation: Situation
    army: Player
    enemy: Player


class InGame(TypedDict, total=False):
    game: Game


class Change(InGame, total=False):
    side: Text
    unit: Text
    target: Text
    set: dict[str, Any]
    clear: bool
    new_turn: bool


class Matchup(Scope, Switches, total=False):
    attacker: str
    target: Unit | str
    attacker_state: State
    target_state: State
    situation: Situation
    panel: Any
    game: Game | None
    side: Text
    reply: bool
    reinforced: bool
    melee: bool
    weapons: Names
    target_faction: Text
    attacker_army: Army | str | None
    target_army: Army | str | None


class Options(Matchup, Play, total=False):
    weapon_order: str
    effects: Sequence[Effect]
    cp: Number
    target_cp: Number


class Terms(Play, Switches, total=False):
    panel: Any
    phase: str
    edition: Text
    source: Text
    situation: Situation


class Matrix(Terms, total=False):
    army: Army | str | None
    enemy: Army | str | None
    game: Game | None
    army_with: Names
    army_without: Names
    enemy_with: Names
    enemy_without: Names
    good: Number


class Cell(Matrix, total=False):
    cell: Spot


class Best(Terms, _For, total=False):
    against: Unit | str | None
    faction: Text
    target_faction: Text
    by: str
    top: Number
    legends: bool
    default_wargear: bool
    attacker_state: State
    target_state: State


class Attacker(Unit, total=False):
    weapons: Sequence[Weapon]
    reach: Names
    situation: Situation
    against: dict[str, Situation]
    fired: bool


class Target(Unit, total=False):
    worth: Number
    kill: Number
    situation: Situation


class Stratagem(TypedDict, total=False):
    name: str
    cost: Number
    effects: Sequence[Effect]
    units: Names


class Turn(Play, Switches, total=False):
    format: int
    name: str
    attackers: Sequence[Attacker]
    targets: Sequence[Target]
    stratagems: Sequence[Stratagem]
    army: Army | str | None
    enemy: Army | str | None
    game: Game | None
    side: str
    melee: bool
    edition: Text
    source: Text
    situation: Situation
    cp: Number
    worth: dict[str, Number]
    kill: dict[str, Number]
    fix: Sequence[Sequence[str]]
    forbid: Sequence[Sequence[str]]
    hazardous: bool
    fired: Names
    played: Names
    lost: dict[str, Number | Sequence[Number]]


class Sweep(Scope, Play, total=False):
    target_faction: Text
    attackers: Names
    targets: Names
    weapons: Names
    situations: Names
    buffs: Names
    melee: bool | None
    copies: Sequence[int] | int
    workers: Number
    chunk_size: Number
    scheduler: Text


class Update(TypedDict, total=False):
    edition: str | None
    url: str | None
    timeout: Number


class Export(Scope, total=False):
    path: str | Path
    units: Names
    overwrite: bool


class Pool(TypedDict, total=False):
    dice: Sequence[Dice]
    against: Sequence[Dice]
    compare: Names


class Risk(TypedDict, total=False):
    armies: Number
    stop_at: Number
    commanders: Number
    defence_commanders: Number
    trials: Number
    seed: Number
    chance: Number
    defenders: Any
    rules: Any
    stopping: str
    all_attack: bool
    best_defence: bool
    balanced_blitz: bool
    capital: bool
    wall: bool
    zombies: bool
    attacking_zombies: bool
    bunker: bool
    ammo_shortage: bool
    fortification: bool
    leader: bool
    defence_leader: bool
    stronghold: bool
    space_station: bool
    bonus_defence_die: bool


class Underworlds(TypedDict, total=False):
    attack: Any
    defence: Any
    edition: Any
    damage: Number
    support: Number
    cleave: bool
    ensnare: bool
    brutal: bool
    grievous: bool
    stagger: bool
    on_crit: Names
    innate: Names
    rerolls: Number
    reroll_policy: str
    defence_support: Number
    guard: bool
    staggered: bool
    trapped: bool
    cover: bool
    defence_innate: Names
    defence_rerolls: Number
    wounds: Number
    times: Number
    then: Sequence["Underworlds"]
