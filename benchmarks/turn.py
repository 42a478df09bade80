"""The turn planner on pairs of 2,000-point lists, where every unit reaches every target.

Each pair has a new process, in which only the imports and the store are loaded beforehand. A new
plan is timed after each unit's result is recorded in the game. Real lists are used too if
ODDSMITH_REAL_DATA names a folder whose `rosters` has some. Figures with an error are simulated.
"""

import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean, stdev

from benchmarks.harness import check, peak_megabytes
from benchmarks.matrix import PAIRS, built, real
from benchmarks.yardstick import yardstick
from oddsmith import api
from oddsmith.datasheets.store import Store, open_catalogue
from oddsmith.fielding.phases import Clash, field_phase
from oddsmith.warhammer.decisions.turn.board import Board
from oddsmith.warhammer.decisions.turn.outcomes import Spread
from oddsmith.warhammer.decisions.turn.plain import read_phase
from oddsmith.warhammer.decisions.turn.planner import AGAIN, FIRST, decide
from oddsmith.warhammer.decisions.turn.scoring import Scorer
from oddsmith.warhammer.decisions.turn.search import Search

FOLLOWED, GREEDY, SMALL = 4, 100, 20
"""How many phases are played in each way."""


def estimate(samples):
    return fmean(samples), stdev(samples) / len(samples) ** 0.5


def after(board, activation, states):
    """The phase once a unit has fired and left its targets in these states.

    Every unit and every line keeps its number. Also returns the living targets' new numbers.
    """
    phase, targets, numbers = board.phase, [], {}
    for number, (target, column) in enumerate(zip(phase.targets, board.columns, strict=True)):
        if number in states:
            unit = column.victim.target.with_losses(target.unit, states[number])
            target = target._replace(unit=unit)
        if any(group.models_left for group in target.unit.groups):
            numbers[number] = len(targets)
            targets.append(target)
    attackers = list(phase.attackers)
    attackers[activation.attacker] = attackers[activation.attacker]._replace(reach={})
    return replace(phase, attackers=tuple(attackers), targets=tuple(targets)), numbers


def followed(phase, draw, effort=FIRST, again=AGAIN):
    """What following `next` destroys, from one simulated phase.

    The first plan's value is exact, and so is the gain of each new plan over the rest of the old
    one. Their sum has the mean of the points destroyed, and far less variance.
    """
    total, rest = 0.0, []
    while True:
        board = Board(phase)
        scorer = Scorer(board)
        steps, _, first, best = decide(board, scorer, effort)
        total += (scorer.score(steps).value if best is None else best) - scorer.score(rest).value
        if best is not None:
            return total
        states = {}
        for volley in first[0].volleys:
            victim = board.columns[volley.target].victim
            [states[volley.target]] = draw.choices(*victim.after(volley, victim.fresh))
        phase, numbers = after(board, first[0], states)
        rest, effort = [], again
        for step in steps[1:]:
            kept = [
                v._replace(target=numbers[v.target]) for v in step.volleys if v.target in numbers
            ]
            rest += [step._replace(volleys=tuple(kept))] if kept else []


def greedy(phase, draw):
    """Mean and error for a player who always takes the whole attack that gains most just now."""
    board = Board(phase)
    victims, search = [column.victim for column in board.columns], Search(board)
    attacks = [(u, a.volleys[0]) for u in range(len(phase.attackers)) for _, a in search.alone(u)]

    @cache
    def outcome(number, state):
        volley = attacks[number][1]
        victim = victims[volley.target]
        spread = victim.after(volley, Spread([state], victim.fresh.chances))
        return spread.chances @ victim.values(spread.states) - victim.values([state])[0], spread

    def play():
        states, left, total = [v.engine.start for v in victims], list(range(len(attacks))), 0.0
        while left:
            number = max(left, key=lambda n: outcome(n, states[attacks[n][1].target])[0])
            unit, volley = attacks[number]
            gain, spread = outcome(number, states[volley.target])
            [states[volley.target]] = draw.choices(*spread)
            left, total = [n for n in left if attacks[n][0] != unit], total + gain
        return total

    return estimate([play() for _ in range(GREEDY)])


def replans(answer, catalogue, draw):
    """The time of each new plan, as a player records results through the api."""
    while now := answer["next"]:
        pmfs = {fate["name"]: fate["wounds_lost"]["pmf"] for fate in now["targets"]}
        lost = {name: draw.choices(range(len(pmf)), pmf)[0] for name, pmf in pmfs.items()}
        request = {"game": answer["game"], "fired": [now["attacker"]], "lost": lost}
        start = time.perf_counter()
        answer = api.turn(request, catalogue)
        yield time.perf_counter() - start


def measure(path, army, enemy):
    catalogue, turn, draw = Store(path), api.turn, random.Random(1)
    catalogue.now()
    request = {"army": army, "enemy": enemy}
    start = time.perf_counter()
    answer = turn(request, catalogue)
    first = time.perf_counter() - start
    again = list(replans(answer, catalogue, draw))
    peak = peak_megabytes(
        "from pathlib import Path\nfrom oddsmith import api\n"
        "from oddsmith.datasheets.store import Store\n"
        f"api.turn({request!r}, Store(Path({str(path)!r})))"
    )
    phase, _ = field_phase(Clash.read(request), catalogue.now())
    ours, error = estimate([followed(phase, draw) for _ in range(FOLLOWED)])
    theirs, their_error = greedy(phase, draw)
    plan, obvious, bound = answer["plan"]["value"], answer["obvious"]["value"], answer["bound"]
    sides = api.game({"game": answer["game"]}, catalogue)
    print(" shoot at ".join(sides[side]["faction"] for side in ("army", "enemy")))
    print(
        f"     obvious {obvious:.0f}, greedy {theirs:.0f} ± {their_error:.0f}, fixed {plan:.0f}, "
        f"followed {ours:.0f} ± {error:.0f}, bound {bound:.0f} (followed: {ours / bound:.0%})"
    )
    detail, usual = f"{first:.1f} s", f"mean {fmean(again) / yardstick():.1f}"
    return all(
        [
            check("the first plan, yardsticks", first / yardstick(), at_most=60, detail=detail),
            check("its peak memory, MB", peak, at_most=500),
            check("the slowest new plan", max(again) / yardstick(), at_most=12, detail=usual),
            check("the fixed plan, % of the bound", 100 * plan / bound, at_least=75),
            check("followed, over the obvious play", ours / obvious, at_least=1),
            check("followed, over the greedy planner", ours / theirs, at_least=1),
        ]
    )


def small_phase(draw):
    """Four units, two of them with two weapons, at three targets of which one has a leader."""

    def weapon():
        return {
            "attacks": draw.randint(2, 6),
            "skill": draw.randint(2, 4),
            "strength": draw.choice([4, 5, 8, 12]),
            "ap": -draw.randint(0, 3),
            "damage": draw.choice([1, 1, 2, "D3", "D6"]),
            "keywords": ["Blast"] * (draw.random() < 0.2),
        }

    def target(led):
        count, wounds = draw.choice([(1, 6), (1, 9), (3, 2), (2, 3), (6, 1)])
        groups = [{"count": count, "wounds": wounds, "save": draw.randint(3, 5)}]
        groups += [{"wounds": 3, "save": 3, "character": True}] * led
        toughness = draw.choice([3, 4, 6, 9])
        return {"points": 10 * draw.randint(6, 19), "toughness": toughness, "groups": groups}

    return {
        "goal": draw.choice(["points", "points", "units", "wounds"]),
        "attackers": [{"weapons": [weapon() for _ in range(n)]} for n in (2, 2, 1, 1)],
        "targets": [target(led) for led in (True, False, False)],
    }


def small():
    draw, shares = random.Random(2), []
    for _ in range(SMALL):
        written = small_phase(draw)
        phase, best = read_phase(written), api.turn(written)["best"]
        efforts = [each._replace(solve=False) for each in (FIRST, AGAIN)]
        shares.append(fmean(followed(phase, draw, *efforts) for _ in range(8)) / best)
    share, error = estimate(shares)
    label = "small phases followed as if large, % of the best"
    return check(label, 100 * share, at_least=97, detail=f"± {100 * error:.1f}")


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder, open_catalogue(Path(folder, "db")) as catalogue:
        pairs = [[built(catalogue, faction) for faction in pair] for pair in PAIRS] + real()
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            results = [pool.submit(measure, catalogue.path, *pair).result() for pair in pairs]
    return all([*results, small()])


if __name__ == "__main__":
    sys.exit(not main())
