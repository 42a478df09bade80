"""Risk. A request counts the whole attacking stack unless it says `all_attack`."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from oddsmith import reading
from oddsmith import risk as game
from oddsmith.dice.arithmetic import plain
from oddsmith.errors import InputError, in_field, shown
from oddsmith.names import suggest
from oddsmith.risk.battle import MAX_ARMIES
from oddsmith.risk.odds import Survivors
from oddsmith.risk.simulation import MAX_SEED, MAX_TRIALS
from oddsmith.values import Switch, Value, optional, read_by, whole

_TABLE_SIZE = 10
_RULES = ("rules", "commanders", "defence_commanders", *game.VARIANTS)
_PLAY = ("defenders", "all_attack", "stop_at", "stopping", "best_defence", "balanced_blitz")


class _Request(Value):
    """The fields that are not a `Battle`'s own."""

    armies: Annotated[int, whole(1, MAX_ARMIES)] = 0
    all_attack: Switch = False
    rules: game.Rules = game.Rules()
    commanders: Annotated[int, whole(0, 5)] = 0
    defence_commanders: Annotated[int, whole(0, 5)] = 0
    chance: Annotated[float, read_by(reading.chance)] = 0.5
    trials: Annotated[int | None, optional(lambda n: reading.whole(n, 2, MAX_TRIALS))] = None
    seed: Annotated[int, whole(0, MAX_SEED)] = 0


class _Question(NamedTuple):
    asked: _Request
    variants: list[str]
    rules: game.Rules
    play: dict[str, Any]

    @property
    def home(self) -> int:
        """The armies in the request's count that do not attack."""
        return 0 if self.asked.all_attack else 1

    def battle(self) -> game.Battle:
        if self.asked.armies == self.home:
            raise InputError(
                "1 army cannot attack, since one stays home. Give 2 or more, or say that "
                "all attack (--all-attack).",
                field="armies",
            )
        return self.battle_of(self.asked.armies - self.home)

    def battle_of(self, attackers: int) -> game.Battle:
        battle = game.Battle.read(self.play | {"attackers": attackers, "rules": self.asked.rules})
        # A variant that is in force everywhere counts once where a territory names it too.
        territories = [
            each.replace(variants=[name for name in each.variants if name not in self.variants])
            for each in battle.defenders
        ]
        return battle.replace(defenders=territories, rules=self.rules)


def risk(request: Mapping[str, Any], *, exact: bool = False) -> dict[str, Any]:
    """The odds of a battle or a chain of them. With `trials`, a simulation too.

    >>> risk({"armies": 3, "defenders": [3]}, exact=True)["p_win"]
    '692225/3359232'
    """
    question = _read(request, (*_PLAY, "armies", "trials", "seed"), ("armies", "defenders"))
    battle, asked = question.battle(), question.asked
    battle.most_attackers(exact)
    run = game.simulate(battle, asked.trials, seed=asked.seed) if asked.trials else None
    answer = _odds(question, battle, exact)
    if run:
        answer["simulation"] = {
            name: value if isinstance(value, int) else value._asdict()
            for name, value in run._asdict().items()
        }
    return answer


def risk_needed(request: Mapping[str, Any], *, exact: bool = False) -> dict[str, Any]:
    """What `risk` answers for the fewest armies that win with the wanted `chance`."""
    question = _read(request, (*_PLAY, "chance"), ("chance", "defenders"))
    chance = question.asked.chance
    attackers = game.fewest_attackers(question.battle_of(MAX_ARMIES), chance, exact=exact)
    return {"chance": chance} | _odds(question, question.battle_of(attackers), exact)


def risk_table(request: Mapping[str, Any], *, exact: bool = False) -> dict[str, Any]:
    """`p_win[row][column]` for each of `armies` against each of `defenders`, up to those given."""
    question = _read(request, (*_PLAY, "armies"), ())
    question.play.setdefault("defenders", _TABLE_SIZE)
    if question.asked.armies:
        battle = question.battle()
    else:
        battle = question.battle_of(MAX_ARMIES)
        battle = battle.replace(attackers=battle.stop_at + _TABLE_SIZE)
    first = battle.stop_at + 1
    table = game.win_table(battle, exact=exact)[first:, 1:].tolist()
    return {
        "armies": [a + question.home for a in range(first, battle.attackers + 1)],
        "defenders": list(range(1, battle.all_defenders + 1)),
        "balanced_blitz": battle.balanced_blitz,
        "p_win": [[plain(chance) for chance in row] for row in table] if exact else table,
        "counting": "Armies exclude the one that stays home."
        if question.asked.all_attack
        else "Armies include the one that stays home.",
        **_context(question, battle),
    }


def risk_rounds(request: Mapping[str, Any], *, exact: bool = False) -> dict[str, Any]:
    """One round's losses for each pairing of dice."""
    question = _read(request, (), ())
    rules, rounds = question.rules, []
    for defence in range(1, rules.defence_dice + 1):
        for attack in range(1, rules.attack_dice + 1):
            losses, pairs = (
                game.round_odds(attack, defence, rules, exact=exact),
                min(attack, defence),
            )
            outcomes = [
                {"attackers_lost": n, "defenders_lost": pairs - n, "p": plain(losses.exactly(n))}
                for n in range(pairs + 1)
            ]
            rounds.append({"attack_dice": attack, "defence_dice": defence, "outcomes": outcomes})
    duel = game.Battle.read({"attackers": 1, "defenders": 1})
    return {"rounds": rounds, **_context(question, duel)}


def risk_flow(request: Mapping[str, Any], *, exact: bool = False) -> dict[str, Any]:
    """What `risk` answers, with the `states` that the battle can pass through and their `links`.

    A link's `source` and `target` are places in `states`.
    """
    question = _read(request, (*_PLAY, "armies"), ("armies", "defenders"))
    battle = question.battle()
    links = game.flow(battle, exact=exact)
    visits: dict[tuple[int, int], Any] = defaultdict(int)
    visits[battle.attackers, battle.all_defenders] = 1 if exact else 1.0
    for link in links:
        visits[link.target] += link.chance
    places = {state: place for place, state in enumerate(visits)}
    return _odds(question, battle, exact) | {
        "states": [
            {
                "attackers": a,
                "defenders": d,
                "p": plain(chance if exact else min(chance, 1.0)),
                "ending": "win" if not d else "loss" if a <= battle.stop_at else None,
            }
            for (a, d), chance in visits.items()
        ],
        "links": [
            {"source": places[source], "target": places[target], "p": plain(chance)}
            for source, target, chance in links
        ],
    }


def _read(request: object, fields: tuple[str, ...], needed: tuple[str, ...]) -> _Question:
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
    for name in game.VARIANTS:
        with in_field(name):
            variants += [name] * reading.yes_or_no(request.get(name, False))
    rules = asked.rules.replace(
        attack_commanders=max(asked.rules.attack_commanders, asked.commanders),
        defence_commanders=max(asked.rules.defence_commanders, asked.defence_commanders),
    )
    play = {k: v for k, v in request.items() if k in _PLAY and k not in _Request.model_fields}
    return _Question(asked, variants, rules.with_variants(*variants), play)


def _odds(question: _Question, battle: game.Battle, exact: bool) -> dict[str, Any]:
    odds, attackers = game.resolve(battle, exact=exact), battle.attackers
    return {
        "p_win": plain(odds.p_win),
        "attackers_left": odds.attackers_left.to_data(),
        "defenders_left": odds.defenders_left.to_data(),
        "after_win": _survivors(odds.after_win),
        "after_loss": _survivors(odds.after_loss),
        "armies": attackers + question.home,
        "attackers": attackers,
        "stop_at": battle.stop_at,
        "balanced_blitz": battle.balanced_blitz,
        "territories": [
            {
                "defenders": territory.armies,
                "variants": list(territory.variants),
                "p_reach": plain(reach),
                "p_take": plain(take),
            }
            for territory, reach, take in zip(
                battle.defenders, odds.p_reach, odds.p_take, strict=True
            )
        ],
        "advice": [{"roll": list(roll), "dice": dice} for roll, dice in odds.advice.items()],
        "counting": f"Of {attackers + 1:,} armies on the territory, one stays home and "
        f"{attackers:,} can attack. Attackers left never count an army that stays behind.",
        **_context(question, battle),
    }


def _survivors(survivors: Survivors | None) -> dict[str, Any] | None:
    if survivors is None:
        return None
    return {f"{side}_left": left.to_data() for side, left in survivors._asdict().items()}


def _context(question: _Question, battle: game.Battle) -> dict[str, Any]:
    """The rules in force, as numbers and in words."""
    local = [name for territory in battle.defenders for name in territory.variants]
    names = dict.fromkeys([*question.variants, *local])
    notes = [f"{n.replace('_', ' ').capitalize()}: {game.VARIANTS[n].summary}." for n in names]
    notes += dict.fromkeys(filter(None, (game.VARIANTS[name].caveat for name in names)))
    if question.variants and len(battle.defenders) > 1:
        notes.append(f"Applied at every territory: {', '.join(question.variants)}.")
    if question.rules.attack_commanders or question.asked.defence_commanders:
        notes.append("Commanders count among the armies, roll d8s, and are the last to fall.")
    if battle.stop_at:
        notes.append(
            f"{battle.stop_at} of the attackers are set aside: they never roll or fall."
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
