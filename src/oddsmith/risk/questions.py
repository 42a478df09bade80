"""A battle as a player states it: the whole stack, and variants by name."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from oddsmith import reading
from oddsmith.errors import InputError, in_field, shown
from oddsmith.names import suggest
from oddsmith.risk.battle import MAX_ARMIES, Battle
from oddsmith.risk.rules import VARIANTS, Rules
from oddsmith.risk.simulation import MAX_SEED, MAX_TRIALS
from oddsmith.values import Switch, Value, optional, read_by, whole

_RULES = ("rules", "commanders", "defence_commanders", *VARIANTS)
PLAY = ("defenders", "all_attack", "stop_at", "stopping", "best_defence", "balanced_blitz")


class _Request(Value):
    """The fields that are not a `Battle`'s own."""

    armies: Annotated[int, whole(1, MAX_ARMIES)] = 0
    all_attack: Switch = False
    rules: Rules = Rules()
    commanders: Annotated[int, whole(0, 5)] = 0
    defence_commanders: Annotated[int, whole(0, 5)] = 0
    chance: Annotated[float, read_by(reading.chance)] = 0.5
    trials: Annotated[int | None, optional(lambda n: reading.whole(n, 2, MAX_TRIALS))] = None
    seed: Annotated[int, whole(0, MAX_SEED)] = 0


class Question(NamedTuple):
    """A request, with its variants laid over its rules."""

    asked: _Request
    variants: list[str]
    rules: Rules
    play: dict[str, Any]

    @property
    def home(self) -> int:
        """The armies in the request's count that do not attack."""
        return 0 if self.asked.all_attack else 1

    def battle(self) -> Battle:
        if self.asked.armies == self.home:
            raise InputError(
                "1 army cannot attack, since one stays home. Give 2 or more, or say that "
                "all attack (--all-attack).",
                field="armies",
            )
        return self.battle_of(self.asked.armies - self.home)

    def battle_of(self, attackers: int) -> Battle:
        battle = Battle.read(self.play | {"attackers": attackers, "rules": self.asked.rules})
        # A variant that is in force everywhere counts once where a territory names it too.
        territories = [
            each.replace(variants=[name for name in each.variants if name not in self.variants])
            for each in battle.defenders
        ]
        return battle.replace(defenders=territories, rules=self.rules)


def read_question(request: object, fields: tuple[str, ...], needed: tuple[str, ...]) -> Question:
    """A request that may hold the rules and these `fields`, and must hold those `needed`."""
    if not isinstance(request, Mapping):
        raise InputError(f"{shown(request)} is not a table of fields.")
    known = (*fields, *_RULES)
    for name in request:
        if name not in known:
            problem = f"this question has no such field. {suggest(str(name), known)}"
            raise InputError(problem, field=str(name)[:70])
    for name in needed:
        if name not in request:
            raise InputError("this field is needed.", field=name)
    asked = _Request.read({k: v for k, v in request.items() if k in _Request.model_fields})
    variants = []
    for name in VARIANTS:
        with in_field(name):
            variants += [name] * reading.yes_or_no(request.get(name, False))
    rules = asked.rules.replace(
        attack_commanders=max(asked.rules.attack_commanders, asked.commanders),
        defence_commanders=max(asked.rules.defence_commanders, asked.defence_commanders),
    )
    play = {k: v for k, v in request.items() if k in PLAY and k not in _Request.model_fields}
    return Question(asked, variants, rules.with_variants(*variants), play)


def counting(question: Question, battle: Battle) -> str:
    """How the armies of a battle are counted, in words."""
    attackers = battle.attackers
    if question.home:
        return (
            f"Of {attackers + 1:,} armies on the territory, one stays home and {attackers:,} can "
            "attack. Attackers left never count an army that stays behind."
        )
    every = "The 1 army attacks." if attackers == 1 else f"All {attackers:,} armies can attack."
    if len(battle.defenders) == 1:
        return every
    return f"{every} One is left in each territory on the way, and is not among the attackers left."


def table_counting(question: Question, battle: Battle) -> str:
    """What a table's rows and columns count, in words."""
    rows = "Armies include the one that stays home." if question.home else "All armies can attack."
    if len(battle.defenders) == 1:
        return rows
    later = ", then ".join(f"{each.armies:,}" for each in battle.defenders[1:])
    return f"{rows} Defenders are the first territory's; a win also beats {later} more."


def context(question: Question, battle: Battle) -> dict[str, Any]:
    """The rules in force, as numbers and in words."""
    local = [name for territory in battle.defenders for name in territory.variants]
    names = dict.fromkeys([*question.variants, *local])
    notes = [f"{n.replace('_', ' ').capitalize()}: {VARIANTS[n].summary}." for n in names]
    notes += dict.fromkeys(filter(None, (VARIANTS[name].caveat for name in names)))
    if question.variants and len(battle.defenders) > 1:
        notes.append(f"Applied at every territory: {', '.join(question.variants)}.")
    if question.rules.attack_commanders or question.asked.defence_commanders:
        notes.append("Commanders count among the armies, roll d8s, and are the last to fall.")
    if battle.stop_at:
        notes.append(
            f"The attacker sets {battle.stop_at} aside, never to roll or fall."
            if battle.stopping == "set-aside"
            else f"The attacker rolls full dice until {battle.stop_at} or fewer attackers are left."
        )
    if battle.best_defence:
        notes.append("The defender sees the attack dice, then rolls the best number of dice.")
    if battle.balanced_blitz:
        notes.append(
            "Balanced Blitz as in Global Domination 3.3. The game approximates large battles, "
            "and later versions may differ."
        )
    return {"variants": question.variants, "rules": question.rules.to_data(), "notes": notes}
