"""Risk as its rules read: every throw of every die, and plain recursion."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product


@cache
def throws(dice, commanders, spare, highest, every, lead):
    large = min(dice, commanders)
    sizes = [8] * large + [6] * (dice - large + spare)
    rolls = list(product(*(range(1, size + 1) for size in sizes)))
    seen = Counter()
    for roll in rolls:
        kept = sorted(zip(roll, sizes, strict=True), reverse=True)[:dice]
        changed = [face + every for face, _ in kept]
        changed[0] += highest
        faces = sorted(max(1, min(n, size)) for n, (_, size) in zip(changed, kept, strict=True))
        faces[-1] += lead
        seen[tuple(faces[::-1])] += 1
    return {faces: Fraction(count, len(rolls)) for faces, count in seen.items()}


def side(rules, who, dice):
    names = ("commanders", "spare", "highest", "every", "lead")
    return throws(dice, *(getattr(rules, f"{who}_{name}") for name in names))


@cache
def losses(rules, attack, dice):
    result = Counter()
    for defence, chance in side(rules, "defence", dice).items():
        pairs = list(zip(attack, defence, strict=False))
        slain = sum(a > d or (a == d and rules.ties == "attacker") for a, d in pairs)
        result[len(pairs) - slain, slain] += chance
    return result


def endings(battle):
    """The chance of each (attackers, all defenders) at the end."""
    sizes = [territory.armies for territory in battle.defenders]
    idle = battle.stop_at if battle.stopping == "set-aside" else 0

    @cache
    def wins(*state):
        return sum(chance for (_, left), chance in play(*state).items() if not left)

    @cache
    def play(place, a, d):
        if not d and place + 1 < len(sizes):
            return play(place + 1, a - 1, sizes[place + 1])
        if not d or a <= battle.stop_at:
            return {(a, d + sum(sizes[place + 1 :])): Fraction(1)}
        rules = battle.rules.with_variants(*battle.defenders[place].variants)
        most, moves = min(d, rules.defence_dice), Counter()
        for attack, chance in side(rules, "attack", min(a - idle, rules.attack_dice)).items():
            options = [losses(rules, attack, dice) for dice in range(most, 0, -1)]
            chosen = options[0]
            if battle.best_defence:
                chosen = min(
                    options,
                    key=lambda o: sum(p * wins(place, a - i, d - j) for (i, j), p in o.items()),
                )
            for move, share in chosen.items():
                moves[move] += chance * share
        result = Counter()
        for (lost, slain), chance in moves.items():
            for ending, share in play(place, a - lost, d - slain).items():
                result[ending] += chance * share
        return result

    return play(0, battle.attackers, sizes[0])
