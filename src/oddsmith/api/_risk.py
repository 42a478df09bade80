"""Risk. A request counts the whole attacking stack unless it says `all_attack`."""

from collections import defaultdict
from typing import Any, cast

from oddsmith import risk as game
from oddsmith.api import requests
from oddsmith.api.answers import dice as answers
from oddsmith.dice.arithmetic import plain
from oddsmith.risk.battle import MAX_ARMIES
from oddsmith.risk.odds import Survivors
from oddsmith.risk.questions import PLAY, Question, context, counting, read_question, table_counting

_TABLE_SIZE = 10


def risk(request: requests.Risk, *, exact: bool = False) -> answers.Risk:
    """The odds of a battle or a chain of them. With `trials`, a simulation too.

    >>> risk({"armies": 3, "defenders": [3]}, exact=True)["p_win"]
    '692225/3359232'
    """
    question = read_question(request, (*PLAY, "armies", "trials", "seed"), ("armies", "defenders"))
    battle, asked = question.battle(), question.asked
    battle.most_attackers(exact)
    run = game.simulate(battle, asked.trials, seed=asked.seed) if asked.trials else None
    answer = _odds(question, battle, exact)
    if run:
        answer["simulation"] = {
            name: value if isinstance(value, int) else value._asdict()
            for name, value in run._asdict().items()
        } | {"p_win_interval": list(run.p_win_interval)}
    return cast(answers.Risk, answer)


def risk_needed(request: requests.Risk, *, exact: bool = False) -> answers.RiskNeeded:
    """What `risk` answers for the fewest armies that win with the wanted `chance`."""
    question = read_question(request, (*PLAY, "chance"), ("chance", "defenders"))
    chance = question.asked.chance
    attackers = game.fewest_attackers(question.battle_of(MAX_ARMIES), chance, exact=exact)
    odds = _odds(question, question.battle_of(attackers), exact)
    return cast(answers.RiskNeeded, {"chance": chance} | odds)


def risk_table(request: requests.Risk, *, exact: bool = False) -> answers.RiskTable:
    """`p_win[row][column]` for each of `armies` against each of `defenders`, up to those given.

    In a chain the columns are the first territory's defenders, and a win takes every territory.
    """
    question = read_question(request, (*PLAY, "armies"), ())
    question.play.setdefault("defenders", _TABLE_SIZE)
    if question.asked.armies:
        battle = question.battle()
    else:
        battle = question.battle_of(MAX_ARMIES)
        battle = battle.replace(attackers=battle.stop_at + _TABLE_SIZE)
    first = battle.stop_at + 1
    table = game.win_table(battle, exact=exact)[first:, 1:].tolist()
    answer = {
        "armies": [a + question.home for a in range(first, battle.attackers + 1)],
        "defenders": list(range(1, battle.defenders[0].armies + 1)),
        "balanced_blitz": battle.balanced_blitz,
        "p_win": [[plain(chance) for chance in row] for row in table] if exact else table,
        "counting": table_counting(question, battle),
    }
    return cast(answers.RiskTable, answer | context(question, battle))


def risk_rounds(request: requests.Risk, *, exact: bool = False) -> answers.RiskRounds:
    """One round's losses for each pairing of dice."""
    question = read_question(request, (), ())
    rules, rounds = question.rules, []
    for defence in range(1, rules.defence_dice + 1):
        for attack in range(1, rules.attack_dice + 1):
            losses = game.round_odds(attack, defence, rules, exact=exact)
            pairs = min(attack, defence)
            outcomes = [
                {"attackers_lost": n, "defenders_lost": pairs - n, "p": plain(losses.exactly(n))}
                for n in range(pairs + 1)
            ]
            rounds.append({"attack_dice": attack, "defence_dice": defence, "outcomes": outcomes})
    duel = game.Battle.read({"attackers": 1, "defenders": 1})
    return cast(answers.RiskRounds, {"rounds": rounds, **context(question, duel)})


def risk_flow(request: requests.Risk, *, exact: bool = False) -> answers.RiskFlow:
    """What `risk` answers, with the `states` that the battle can pass through and their `links`.

    A link's `source` and `target` are places in `states`.
    """
    question = read_question(request, (*PLAY, "armies"), ("armies", "defenders"))
    battle = question.battle()
    links = game.flow(battle, exact=exact)
    visits: dict[tuple[int, int], Any] = defaultdict(int)
    visits[battle.attackers, battle.all_defenders] = 1 if exact else 1.0
    for link in links:
        visits[link.target] += link.chance
    places = {state: place for place, state in enumerate(visits)}
    states = [
        {
            "attackers": a,
            "defenders": d,
            "p": plain(chance if exact else min(chance, 1.0)),
            "ending": "win" if not d else "loss" if a <= battle.stop_at else None,
        }
        for (a, d), chance in visits.items()
    ]
    steps = [{"source": places[a], "target": places[b], "p": plain(p)} for a, b, p in links]
    answer = _odds(question, battle, exact) | {"states": states, "links": steps}
    return cast(answers.RiskFlow, answer)


def _odds(question: Question, battle: game.Battle, exact: bool) -> dict[str, Any]:
    odds, attackers = game.resolve(battle, exact=exact), battle.attackers
    fronts = zip(battle.defenders, odds.p_reach, odds.p_take, strict=True)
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
            for territory, reach, take in fronts
        ],
        "advice": [{"roll": list(roll), "dice": dice} for roll, dice in odds.advice.items()],
        "counting": counting(question, battle),
        **context(question, battle),
    }


def _survivors(survivors: Survivors | None) -> dict[str, Any] | None:
    if survivors is None:
        return None
    return {f"{side}_left": left.to_data() for side, left in survivors._asdict().items()}
