"""How many models, or attacks, it takes to destroy the target."""

from bisect import bisect_left
from collections.abc import Callable, Container
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from oddsmith import reading
from oddsmith.dice import Dice
from oddsmith.dice.arithmetic import FRACTIONS, Number, arithmetic
from oddsmith.errors import InputError, LimitError
from oddsmith.names import name_key, suggest, unique
from oddsmith.warhammer.compile.target import Target
from oddsmith.warhammer.decisions.scores import score
from oddsmith.warhammer.engine import budget
from oddsmith.warhammer.engine.program import Engine
from oddsmith.warhammer.engine.search import best_attack
from oddsmith.warhammer.engine.states import TIE
from oddsmith.warhammer.resolution import attack, ignored
from oddsmith.warhammer.rules.profiles import Weapon, map_weapons
from oddsmith.warhammer.rules.scenario import Scenario
from oddsmith.warhammer.rules.survivors import FALLEN, each_weapon

MOST = 5000
_LIKE_THE_SURVIVORS = (
    "The scenario does not say what the attacker's dead carried, so the models added are like its "
    "survivors, special weapons and all. To add its plainest, ask by the unit's name, or give "
    "`matchup` `reinforced`."
)


class Needed(NamedTuple):
    """The number that reaches the chance, when one fewer does not."""

    chance: float
    unit: str
    """`models` or `attacks`."""
    needed: int | None
    """None if no number will do; `reason` then says why."""
    reason: str
    p_wipe: Number | None
    p_wipe_one_fewer: Number | None
    attacks: Number | None
    """The attacks made in all, on average."""
    scaled: tuple[str, ...]
    fixed: tuple[str, ...]
    """The weapons that stay as they are, such as a sergeant's."""
    ignored: tuple[str, ...]
    notes: tuple[str, ...]
    unit_size: int | None = None
    """Those models with the rest of their unit, leaders aside. None if that is not known."""
    most_models: int | None = None
    """The largest size that the attacker's datasheet allows."""


@budget.question()
def needed(scenario: Scenario, chance: object, *, weapon: str = "", exact: bool = False) -> Needed:
    """The fewest models or attacks that destroy the target with this chance, such as "85%".

    The models are those of the attacker's largest group, or else the copies of the most numerous
    weapons, or of the one named. A lone weapon with a fixed number of attacks grows by attacks.
    Mortal wounds that a unit deals once stay as they are. Both sides play for the wipe, whatever
    the scenario's goal.
    """
    wanted = reading.chance(chance)
    if FALLEN in scenario.attacker.names and not weapon:
        scenario = scenario.replace(notes=(_LIKE_THE_SURVIVORS, *scenario.notes))
    scenario = _as_it_stands(scenario).replace(goal="survive")
    weapons = list(each_weapon(scenario.weapons))
    if not weapons:
        raise InputError("list at least one weapon.", field="weapons")
    shares = _shares(scenario, weapons, weapon)
    lone = len(weapons) == weapons[0].count == 1 and not scenario.attacker.groups
    by_attacks = lone and not weapons[0].attacks.sides and not weapons[0].mortal_per_model

    def sized(size: int, others: bool = True) -> Scenario:
        def change(each: Weapon) -> Weapon:
            if id(each) not in shares:
                return each if others else each.replace(count=0)
            if by_attacks:
                return each.replace(attacks=Dice((), size))
            return each.replace(count=size * shares[id(each)])

        return scenario.replace(weapons=map_weapons(scenario.weapons, change))

    # Doubles cannot tell certainty from something close to it.
    numbers = FRACTIONS if wanted == 1 else arithmetic(exact)
    enough = Fraction(str(wanted)) if numbers.exact else wanted * (1 - TIE)

    @cache
    def wipe(size: int) -> Number:
        return score(best_attack(Engine(sized(size), numbers)).program).p_wipe

    size, reason = 0, ""
    if wipe(0) < enough:
        reason = _hopeless(sized(1, others=False), wanted == 1)
        if not reason and all(w.mortal_most for w in weapons if id(w) in shares):
            ceiling = best_attack(Engine(_at_their_caps(scenario, shares), numbers)).program
            if score(ceiling).p_wipe < enough:
                reason = "their mortal wounds are capped, and the most that they deal is too few"
        size = 0 if reason else _smallest(lambda n: wipe(n) >= enough, wanted)
    program, notes = best_attack(Engine(sized(size or 1), arithmetic(exact)))
    names = {id(each): each.name or f"weapon {n}" for n, each in enumerate(weapons, 1)}
    found = not reason
    others = None if weapon or by_attacks or reason else _others(scenario, weapons, shares)
    unit_size, most = None if others is None else size + others, scenario.attacker.most_models
    shown: Callable[[Number], Number] = (lambda p: p) if exact else float
    return Needed(
        wanted,
        "attacks" if by_attacks else "models",
        size if found else None,
        reason,
        shown(wipe(size)) if found else None,
        shown(wipe(size - 1)) if size else None,
        attack(sized(size), exact=exact).attacks.mean if found else None,
        unique(name for key, name in names.items() if key in shares),
        unique(name for key, name in names.items() if key not in shares),
        ignored(program),
        (*scenario.notes, *notes),
        unit_size,
        most,
    )


def _as_it_stands(scenario: Scenario) -> Scenario:
    """The same attack by a unit of just the survivors, so that its numbers can be changed."""
    unit = scenario.attacker
    if all(group.models_left == group.count for group in unit.groups):
        return scenario
    groups = [
        group.replace(
            name=name, count=n, wounds_lost=group.wounds_lost % group.wounds, damage_to=""
        )
        for name, group in zip(unit.names, unit.groups, strict=True)
        if (n := group.models_left)
    ]
    facts = scenario.situation.facts(unit)
    return scenario.replace(
        attacker=unit.replace(groups=groups),
        weapons=map_weapons(scenario.armed, lambda w: w if w.count else w.replace(bearer="")),
        situation=scenario.situation.replace(
            **{k: facts[k] for k in ("below_strength", "below_half")}
        ),
    )


def _others(scenario: Scenario, weapons: list[Weapon], shares: dict[int, int]) -> int | None:
    """How many of the unit's models, leaders aside, are not of those that grow."""
    groups = scenario.attacker.groups
    if not groups:
        return 0 if len(shares) == len(weapons) else None
    largest = max(groups, key=lambda group: group.count)
    if any(w.bearer not in ("", largest.name) for w in weapons if id(w) in shares):
        return None  # A larger unit would have no more of these.
    growing = max(w.count // shares[id(w)] for w in weapons if id(w) in shares)
    # One datasheet, with no "+ Leader" in its name, counts its own characters.
    alone = scenario.attacker.most_models and "+" not in scenario.attacker.name
    size = sum(group.count for group in groups if alone or not group.character)
    return size - growing if size >= growing else None


def _shares(scenario: Scenario, weapons: list[Weapon], named: str) -> dict[int, int]:
    """For each weapon that grows, by identity: the copies that one more model brings."""
    if named:
        key = name_key(named)
        found = {id(w): 1 for w in weapons if f"{name_key(w.name)} ".startswith(f"{key} ")}
        if not found:
            hint = suggest(named, (w.name for w in weapons))
            raise InputError(f"no weapon is named {named!r}. {hint}", field="weapon")
        return found
    attacks = [w for w in weapons if not w.mortal_on]
    if groups := scenario.attacker.groups:
        largest = max(groups, key=lambda group: group.count)
        carried = [w for w in attacks if w.bearer == largest.name or len(groups) == 1]
        found = {
            id(w): w.count // largest.count
            for w in carried
            if w.count and not w.count % largest.count
        }
        if found or not attacks:
            found |= _one_each(weapons, largest.count, largest.name)
        if found:
            return found
    most = max(w.count for w in attacks or weapons)
    return {id(w): 1 for w in attacks or weapons if w.count == most} | _one_each(weapons, most, "")


def _one_each(weapons: list[Weapon], models: int, bearer: str) -> dict[int, int]:
    """The mortal wounds that each of several models deals, and not the unit as a whole."""
    mortals = (w for w in weapons if w.mortal_on and w.bearer in ("", bearer))
    return {id(w): 1 for w in mortals if w.count == models > 1}


def _at_their_caps(scenario: Scenario, growing: Container[int]) -> Scenario:
    """The scenario with the weapons that grow sure to deal all that they can."""

    def change(each: Weapon) -> Weapon:
        sure = {"count": each.mortal_most, "attacks": 1, "mortal_on": 1, "damage": 1}
        return each.replace(**sure, mortal_tiers=()) if id(each) in growing else each

    return scenario.replace(weapons=map_weapons(scenario.weapons, change))


def _hopeless(one: Scenario, certainly: bool) -> str:
    """Why no number of these will do, or nothing if some number will."""
    # Each group is tried alone, but with the keywords that the whole unit has.
    keywords = sorted(Target(one.target, one.ruleset).first_view.keywords)
    unaimed = map_weapons(one.weapons, lambda each: each.replace(use_precision=False))
    one = one.replace(target=one.target.replace(keywords=keywords), weapons=unaimed)
    for name, group in zip(one.target.names, one.target.groups, strict=True):
        if group.wounds_lost < group.total_wounds:
            bare = group.replace(damage_to="", negate_first_failed_save=False)
            alone = one.target.replace(groups=[bare], negate_first_failed_save=False)
            lost = attack(one.replace(target=alone, order="best"), exact=certainly).wounds_lost
            negates = any(e.negate_first_failed_save for e in (*group.effects, *alone.effects))
            if not lost.max and not negates:
                return f"these attacks cannot harm {name}"
            if certainly and not lost.min:
                return "the dice can always fail, so nothing is certain"
    return ""


def _smallest(reaches: Callable[[int], bool], wanted: float) -> int:
    low, high = 0, 1
    try:
        while not reaches(high):
            low, high = high, min(2 * high, MOST)
            if low == MOST:
                raise LimitError("the search is past its limit.")
    except InputError as error:
        raise LimitError(
            f"{low:,} are too few for a {wanted * 100:.10g}% chance, and with more, {error}"
        ) from None
    return bisect_left(range(high), True, low + 1, key=reaches)
