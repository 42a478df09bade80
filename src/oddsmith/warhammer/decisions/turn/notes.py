"""What an answer says beside its figures: what it assumes, and what the player should check."""

from collections.abc import Iterator, Sequence

from oddsmith.names import unique
from oddsmith.warhammer.decisions.turn.arsenal import MAX_COPIES, Activation, has_singles
from oddsmith.warhammer.decisions.turn.board import Board
from oddsmith.warhammer.decisions.turn.outcomes import STAND_IN
from oddsmith.warhammer.decisions.turn.phase import Quarry
from oddsmith.warhammer.decisions.turn.scoring import Plan
from oddsmith.warhammer.rules.doubts import has_keyword, of_attacker
from oddsmith.warhammer.rules.profiles import Weapon
from oddsmith.warhammer.rules.scenario import Situation

_ENGAGEMENT_RANGE = 2


def assumed(board: Board) -> Iterator[str]:
    """The simplifications that bear on this phase."""
    arsenal = board.arsenal
    lines = [arsenal.lines[line] for line, targets in board.able.items() if targets]
    yield (
        "Each unit resolves its weapons in the order shown. The defender allocates for one unit's "
        "attack at a time, and plays no stratagem that is not switched on."
    )
    if any(arsenal.needs[line.attacker, line.form].singles for line in lines):
        yield "A unit's single re-roll, such as Command Re-roll, goes with its first weapon shown."
    if any(line.weapon.melee for line in lines):
        yield (
            "All the attacks of one melee weapon take one target, and no enemy strikes between "
            "your units."
        )
    choices = (entry for entries in arsenal.choices.values() for entry in entries if entry[1:])
    options = (line for entry in choices for option in entry for line in option)
    if any(arsenal.lines[line].weapon.count > 1 and board.able[line] for line in options):
        yield "Models that are armed alike make the same choice of weapon and profile."
    for line in lines:
        name, count = line.weapon.name or "A weapon", line.weapon.count
        if count > MAX_COPIES:
            yield (
                f"{name} has more than {MAX_COPIES} copies, so they all take one target. "
                "List it twice to let it split."
            )
        elif line.lots < count:
            rule = "single re-rolls" if has_singles(line.weapon) else "mortal wounds"
            yield f"{name} has {rule} of its own, so all its copies take one target."
    for column in board.columns:
        if column.victim.simplified and column.kernels:
            yield (
                f"{column.victim.quarry.name} has too many groups to search its defence, so it "
                f"allocates {STAND_IN}. The figures are exact for that order."
            )


def warnings(board: Board, plan: Plan, steps: Sequence[Activation]) -> Iterator[str]:
    """The demands that a plan misses, and what the table may not allow of these steps."""
    for fate in plan.targets:
        if fate.kill and fate.p_wipe < fate.kill - 1e-12:
            yield (
                f"No fixed plan was found that destroys {fate.name} with a chance of "
                f"{100 * fate.kill:.4g}%. This one has {100 * fate.p_wipe:.4g}%."
            )
    if sum(bool(fate.kill) for fate in plan.targets) > 1 and plan.shortfall:
        yield (
            "The chances asked for compete, and the plan misses them by the least in all. "
            "Ask for one alone to see its own best chance."
        )
    if any(fate.kill for fate in plan.targets):
        yield "The bound and the obvious play take no account of the chances asked for."
    doubted: dict[str, list[str]] = {}
    for step in steps:
        attacker = board.phase.attackers[step.attacker]
        for volley in step.volleys:
            target = board.phase.targets[volley.target]
            weapons = [board.arsenal.lines[line].weapon for line, _ in volley.lots]
            for name, doubt in _doubts(attacker.name, target, attacker.reach[target.name], weapons):
                doubted.setdefault(doubt, []).append(name)
    for doubt, names in doubted.items():
        first, *others = unique(names)
        yield f"{first} {doubt}" + (f" The same holds for {', '.join(others)}." if others else "")
    if any(step.hazardous for step in plan.steps):
        yield "What Hazardous costs you is not taken off any figure. --no-hazardous avoids it."


def _doubts(
    unit: str, target: Quarry, how: Situation, weapons: Sequence[Weapon]
) -> Iterator[tuple[str, str]]:
    """A name, and what to check of it. Many abilities change who may attack whom."""
    led = len({group.character for group in target.unit.groups if group.models_left}) > 1
    if led and any(has_keyword(weapon, "precision") for weapon in weapons):
        advice = "Record a character's wounds in its own entry: other losses reach it last."
        yield target.name, f"is attacked with Precision. {advice}"
    yield from ((unit, doubt) for doubt in of_attacker(how, weapons))
    if all(weapon.melee for weapon in weapons):
        if (how.distance or 0) > _ENGAGEMENT_RANGE and not how.charged:
            yield unit, f"fights at {how.distance:g} inches. If it cannot, give its reach."
        return
    if how.target_engaged and not how.engaged:
        yield target.name, "is engaged, yet is shot at. Unless that is allowed, forbid it."
    if not how.one_shot_spent and any(has_keyword(weapon, "one shot") for weapon in weapons):
        yield unit, "fires One Shot weapons. Once they are spent, say so: --one-shot-spent."
