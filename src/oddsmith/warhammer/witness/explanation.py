"""`explain`: one attack, or one batch's typed saves, as a trace."""

import re
from collections.abc import Sequence

from oddsmith.dice import Dice
from oddsmith.errors import InputError, LimitError, shown
from oddsmith.warhammer.compile.batch import FACES, SAVE, Batch, Roll, Volley
from oddsmith.warhammer.compile.salvo import Salvo
from oddsmith.warhammer.compile.target import View
from oddsmith.warhammer.rules.scenario import Scenario
from oddsmith.warhammer.weapon_lines import profile
from oddsmith.warhammer.witness.literal import Record, Table
from oddsmith.warhammer.witness.models import Models
from oddsmith.warhammer.witness.plan import STAGES, Plan
from oddsmith.warhammer.witness.streams import MAX_SEED, Hand, whole
from oddsmith.warhammer.witness.trace import BatchTrace, Trace

MAX_TYPED = 500
MAX_DICE = 30_000


def explain(
    scenario: Scenario,
    dice: str | Sequence[int] | None = None,
    *,
    seed: int = 0,
    trial: int = 0,
    batch: int | None = None,
) -> Trace:
    """Resolve an attack once, and record every die.

    Without `dice`, this replays trial number `trial` of `simulate` under the same seed. With them,
    they are the saves of one batch (by default the first) against the target as it first stands,
    and the seed gives only the other dice: re-rolls, damage and Feel No Pain.

    >>> from oddsmith.warhammer import ModelGroup, Unit, Weapon
    >>> guards = Unit(toughness=4, groups=[ModelGroup(count=5, wounds=1, save=3)])
    >>> rifles = Weapon(attacks=10, skill=3, strength=4)
    >>> trace = explain(Scenario(weapons=[rifles], target=guards), [5, 2, 3])
    >>> [(step.die, step.result) for step in trace.batches[0].steps]
    [(2, 'failed'), (3, 'saved'), (5, 'saved')]
    """
    seed, trial = whole("seed", seed, 0, MAX_SEED), whole("trial", trial, 0, MAX_SEED)
    typed = None if dice is None else read_saves(dice)
    if typed is None and batch is not None:
        raise InputError("says which batch the typed dice save against. Give dice.", field="batch")
    plan = Plan(scenario)
    ignored, first = plan.ignored, 0
    if any(part.hazardous for salvo in plan.salvos for part in salvo.parts()):
        ignored += ("Hazardous: its tests are not traced. `attack` and `simulate` give their cost",)
    if typed:
        first = _batch_to_save(plan, batch)
        plan.fire_instead([_Wounded(plan.salvos[first], len(typed)), *plan.salvos[first + 1 :]])
    if plan.typical_dice() > MAX_DICE:
        raise LimitError(f"this attack rolls over {MAX_DICE:,} dice, too many to list. Use fewer.")
    hand = Hand(seed, trial, {(0, SAVE): typed} if typed else None)
    table = Table(plan, hand).play(1 if typed else None)
    batches = tuple(_batch(plan, record, first) for record in table.records)
    held = tuple(step for record in table.records for step in record.held)
    before, left = Models(plan.target).left(), table.models.left()
    return Trace(
        ruleset=scenario.ruleset.name,
        order=plan.order,
        seed=seed,
        trial=trial,
        dice=typed,
        batches=batches,
        held=held,
        failures=sum(step.result == "failed" for each in batches for step in each.steps),
        unsaved=sum(each.unsaved for each in batches),
        wounds_lost=sum(group.wounds for group in before) - sum(group.wounds for group in left),
        models_slain=plan.target.models - sum(group.models for group in left),
        left=left,
        ignored=ignored,
        notes=plan.notes,
    )


def read_saves(dice: object) -> tuple[int, ...]:
    """Typed save dice: a list, or text such as "1,1,3"."""
    faces = re.findall(r"[^\s,;\[\]]+", dice) if isinstance(dice, str) else dice
    if not isinstance(faces, list | tuple) or not 0 < len(faces) <= MAX_TYPED:
        problem = f"{shown(dice)} is not a list of 1 to {MAX_TYPED} dice, such as 1,1,3,4."
        raise InputError(problem, field="dice")
    return tuple(whole("dice", face, 1, 6) for face in faces)


def _batch_to_save(plan: Plan, batch: int | None) -> int:
    saved = [place for place, each in enumerate(plan.batches) if not each.direct]
    if not saved:
        raise InputError("no weapon here makes the target roll saves.", field="dice")
    place = saved[0] if batch is None else whole("batch", batch, 1, len(plan.salvos)) - 1
    if place not in saved:
        raise InputError(f"{plan.salvos[place].name} allows no saves.", field="batch")
    return place


class _Wounded(Salvo):
    """A batch whose hit and wound rolls are over, and gave so many ordinary wounds."""

    def __init__(self, salvo: Salvo, wounds: int) -> None:
        vars(self).update(vars(salvo))
        self._wounds = wounds

    def batch(self, view: View) -> Batch:
        chain = tuple(Roll(name, frozenset(FACES), automatic=True) for name in ("hit", "wound"))
        volley = Volley(self._wounds, Dice((), 1))
        return super().batch(view)._replace(volleys=(volley,), strength=Dice(), chains=(chain,))


def _batch(plan: Plan, record: Record, first: int) -> BatchTrace:
    salvo = plan.salvos[record.facing.number]
    steps = tuple(step._replace(batch=step.batch + first) for step in record.steps)
    dice = record.strength, tuple(record.rolls), tuple(record.orders), steps
    return BatchTrace(salvo.name, profile(salvo), *dice, *(record.tally[s] for s in STAGES))
