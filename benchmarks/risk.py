"""Risk 300 v 300 beside icepool, and the memory of 10,000 v 10,000."""

import time
from fractions import Fraction

import icepool

from benchmarks.harness import check, peak_megabytes, seconds, typical
from oddsmith import api

SIZE = 300
LARGE = """
from oddsmith import api
answer = api.risk({"armies": 10_001, "defenders": [10_000]})
chances = [answer["p_win"], *answer["attackers_left"]["pmf"], *answer["defenders_left"]["pmf"]]
assert all(0 <= chance <= 1 for chance in chances)
"""


def icepool_battle(attackers, defenders):
    """Every ending, with each pairing of dice worked out once."""

    def losses(attack, defence):
        pairs = min(attack, defence)
        ours, theirs = (icepool.d6.pool(dice).highest(pairs) for dice in (attack, defence))
        slain = ours.sort_pair(">", theirs).size()
        return slain.map(lambda n: (pairs - n, n), star=False).simplify()

    rounds = {(a, d): losses(a, d) for a in (1, 2, 3) for d in (1, 2)}

    def step(a, d):
        if not a or not d:
            return a, d
        outcomes = rounds[min(a, 3), min(d, 2)].items()
        return icepool.Die({(a - lost, d - slain): ways for (lost, slain), ways in outcomes})

    # A bound on the rounds beats repeat="inf" many times over, and memoised recursion a little.
    return icepool.Die([(attackers, defenders)]).map(step, star=True, repeat=attackers + defenders)


def ours(defenders, exact=False):
    return api.risk({"armies": SIZE + 1, "defenders": [defenders]}, exact=exact)


def main() -> bool:
    start = time.perf_counter()
    endings = icepool_battle(SIZE, SIZE)
    expected = endings.marginals[1].probability(0)
    peer = time.perf_counter() - start
    agree = Fraction(ours(SIZE, exact=True)["p_win"]) == expected
    agree &= abs(ours(SIZE)["p_win"] - expected) < 1e-12
    print(f"{'ok  ' if agree else 'MISS'} the same chance to win as icepool")
    doubles = typical(ours, range(SIZE - 4, SIZE + 5))
    fractions = typical(lambda size: ours(size, exact=True), range(SIZE - 1, SIZE + 2))
    met = [agree]
    for kind, taken, target in (("doubles", doubles, 200), ("fractions", fractions, 10)):
        detail = f"{taken * 1000:,.1f} ms beside {peer:.2f} s"
        label = f"300 v 300 in {kind}, times as fast as icepool"
        met.append(check(label, peer / taken, at_least=target, detail=detail))
    taken = seconds(api.risk, {"armies": 10_001, "defenders": [10_000]})
    label = "10,000 v 10,000, peak MB"
    met.append(check(label, peak_megabytes(LARGE), at_most=500, detail=f"{taken:.2f} s"))
    return all(met)


if __name__ == "__main__":
    raise SystemExit(not main())
