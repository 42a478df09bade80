"""The odds of a small attack by enumeration, in fractions, with every choice of the defender tried.

It was written from the rules and imports nothing from oddsmith. Every step of the attack returns
a *tally*: the chances of all that follows, as {(what is counted, its value): chance}.
"""

from collections import Counter
from fractions import Fraction
from functools import cache, lru_cache
from itertools import combinations_with_replacement, permutations, product
from math import factorial, prod
from types import SimpleNamespace
from typing import NamedTuple

from tests.warhammer import oracle_rules as book
from tests.warhammer.oracle_rules import FACES, combined, roll

STAGES = ("attacks", "hits", "wounds", "unsaved")
CERTAIN = Fraction(1)
DIE = dict.fromkeys(FACES, Fraction(1, 6))


class State(NamedTuple):
    """The target, by *slot*: a listed group, or one CHARACTER model."""

    lost: tuple[int, ...]
    assigned: frozenset = frozenset()
    negations_used: frozenset = frozenset()
    damage_rerolls: int = 0


class Rolled(NamedTuple):
    """What some attacks have come to before any save."""

    hits: int = 0
    to_wound: int = 0
    saves: int = 0
    critical_saves: int = 0
    devastating: int = 0
    mortals: int = 0
    hit_misses: int = 0
    wound_misses: int = 0
    """Misses are the failed dice that may still be re-rolled."""

    def __add__(self, other):
        return Rolled(*(a + b for a, b in zip(self, other, strict=True)))


def read_rules(ruleset):
    changes = dict(ruleset) if isinstance(ruleset, dict) else {"extends": ruleset}
    name = changes.pop("extends")
    reduced = changes.pop("devastating_reduced", name != "11e")
    assert name in ("11e", "10e", "classic", "classic-sequential")
    assert not changes
    classic = name.startswith("classic")
    return SimpleNamespace(
        name=name, eleventh=name == "11e", classic=classic, characters=not classic, reduced=reduced
    )


def mix(weighted):
    """Tallies, or any other chances, each with its own chance."""
    weighted, total = list(weighted), {}
    if len(weighted) == 1 and weighted[0][0] == 1:
        return weighted[0][1]
    for p, tally in weighted:
        for key, q in tally.items():
            total[key] = total[key] + p * q if key in total else p * q
    return total


def counting(tally, batch, **counts):
    """The tally, with more of some stages in one batch and so in the totals."""
    more = {(stage, where): n for stage, n in counts.items() if n for where in (batch, "all")}
    if not more:
        return tally
    return {(what, n + more[what] if what in more else n): p for (what, n), p in tally.items()}


def judged(results, policy):
    """One hit or wound die after its re-roll: (result, whether it was re-rolled)."""

    def again(face):
        result = results[face - 1]
        return {
            "none": False,
            "ones": face == 1,
            "failed": result == "failed",
            "non-critical": result != "critical",
        }[policy]

    final = Counter()
    for (face, rerolled), p in book.rolled_again(DIE, again).items():
        final[results[face - 1], rerolled] += p
    return final


@lru_cache(maxsize=16)
def hit_die(attack, policy):
    if not attack.hit:
        return {Rolled(1, 1): CERTAIN}
    found = Counter()
    for (result, rerolled), p in judged(attack.hit, policy).items():
        if result == "critical":
            extras = roll(attack.sustained or 0).items()
            for (n, q), (mortals, r) in product(extras, roll(*attack.hit_mortals).items()):
                automatic = int(attack.lethal)
                found[Rolled(1 + n, 1 + n - automatic, automatic, mortals=mortals)] += p * q * r
        elif result == "plain":
            found[Rolled(1, 1)] += p
        else:
            found[Rolled(hit_misses=int(attack.singles[0] and not rerolled))] += p
    return found


@lru_cache(maxsize=16)
def wound_die(attack, policy):
    found = Counter()
    for (result, rerolled), p in judged(attack.wound, policy).items():
        if result == "critical":
            pool = "saves" if attack.critical_ap == attack.ap else "critical_saves"
            pool = "devastating" if attack.devastating else pool
            for mortals, q in roll(*attack.wound_mortals).items():
                found[Rolled(mortals=mortals, **{pool: 1})] += p * q
        elif result == "plain":
            found[Rolled(saves=1)] += p
        else:
            found[Rolled(wound_misses=int(attack.singles[1] and not rerolled))] += p
    return found


def throw(start, die, count):
    chances = {start: CERTAIN}
    for _ in range(count):
        chances = combined(chances, die)
    return chances


def hit_and_wound(attack, count, spare):
    """Roll `count` attacks together: {(what they came to, single re-rolls left): chance}."""
    found = Counter()
    hit, wound = hit_die(attack, attack.reroll_hits), wound_die(attack, attack.reroll_wounds)
    after_hits = Counter()
    for first, p in throw(Rolled(), hit, count).items():
        used = min(first.hit_misses, spare[0])
        for second, q in throw(first, hit_die(attack, "none"), used).items():
            after_hits[second._replace(hit_misses=0), spare[0] - used] += p * q
    fresh = wound_die(attack, "none")
    for (hits, left), p in after_hits.items():
        for first, q in throw(hits._replace(to_wound=0), wound, hits.to_wound).items():
            used = min(first.wound_misses, spare[1])
            for second, r in throw(first, fresh, used).items():
                found[second._replace(wound_misses=0), (left, spare[1] - used)] += p * q * r
    return found


class Fight:
    """One scenario. `declared` is an order of the listed groups, or None to search.

    `later` are the scenarios of other units that then attack, and `start` what earlier ones left.
    """

    def __init__(self, scenario, declared, later=(), start=None, stages=False):
        self.next_unit = cache(lambda state: Fight(later[0], declared, later[1:], state))
        self.last, self.counts_stages = not later, stages
        self.scenario, self.rules = scenario, read_rules(scenario.get("ruleset", "11e"))
        self.groups = scenario["target"]["groups"]
        self.group_of, self.size, lost = [], [], []
        for index, group in enumerate(self.groups):
            apart = group.get("character") and self.rules.characters
            models, before = group.get("count", 1), group.get("wounds_lost", 0)
            for count in [1] * models if apart else [models]:
                self.group_of.append(index)
                self.size.append(count * group["wounds"])
                lost.append(min(before, self.size[-1]))
                before -= lost[-1]
        self.start = start or State(tuple(lost))
        self.slots = range(len(lost))
        self.declared = declared and sorted(
            self.slots, key=lambda slot: declared.index(self.group_of[slot])
        )
        self.models = sum(self.models_left(self.start.lost, i) for i in range(len(self.groups)))
        for name in ("attack", "batch", "one_by_one", "allocate", "pools", "mortals", "held"):
            setattr(self, name, cache(getattr(self, name)))
        for name in ("blow", "walk", "rolls", "measures", "failing", "save_die"):
            setattr(self, name, cache(getattr(self, name)))
        self.batches = self.form_batches()

    # The target

    def group(self, slot):
        return self.groups[self.group_of[slot]]

    def living(self, state):
        return [slot for slot in self.slots if state.lost[slot] < self.size[slot]]

    def wounded(self, state, slot):
        return state.lost[slot] % self.group(slot)["wounds"] > 0

    def leader(self, slot):
        return bool(self.rules.characters and self.group(slot).get("character"))

    def lost_by(self, lost, index):
        return sum(lost[slot] for slot in self.slots if self.group_of[slot] == index)

    def models_left(self, lost, index):
        slots = [slot for slot in self.slots if self.group_of[slot] == index]
        return sum(-((lost[s] - self.size[s]) // self.groups[index]["wounds"]) for s in slots)

    def view(self, state):
        """The target's Toughness and keywords. A destroyed unit counts as it first stood."""
        target = self.scenario["target"]
        living = (self.rules.eleventh and self.living(state)) or self.living(self.start)
        guards = [slot for slot in living if not self.leader(slot)] or living
        toughness = max(self.group(s).get("toughness", target.get("toughness")) for s in guards)
        words = [word for slot in living for word in self.group(slot).get("keywords", ())]
        return toughness, frozenset(words + target.get("keywords", []))

    def form_batches(self):
        batches = {}
        for index, weapon in enumerate(self.scenario["weapons"]):
            made = book.profile(
                self.scenario, weapon, self.rules, *self.view(self.start), self.models
            )
            if made:
                merges = self.rules.eleventh and not made.mortal_on
                batches.setdefault(made.identity if merges else index, []).append(weapon)
        return list(batches.values())

    def attack(self, batch, view):
        first, *others = (
            book.profile(self.scenario, weapon, self.rules, *view, self.models)
            for weapon in self.batches[batch]
        )
        for other in others:
            first.attacks = combined(first.attacks, other.attacks)
            first.singles = tuple(map(sum, zip(first.singles, other.singles, strict=True)))
        return first

    # The defender's choices

    def measures(self, lost):
        """The goal, then models slain, then wounds lost."""
        indices = range(len(self.groups))
        left = [self.models_left(lost, i) for i in indices]
        slain = [self.models_left(self.start.lost, i) - left[i] for i in indices]
        wounds = sum(lost) - sum(self.start.lost)
        goals = {
            "models": sum(slain),
            "wounds": wounds,
            "survive": int(not any(left)),
            "points": sum(n * g.get("points", 0) for n, g in zip(slain, self.groups, strict=True)),
        } | {f"keep {g['name']}": int(not n) for n, g in zip(left, self.groups, strict=True)}
        return goals[self.scenario.get("goal", "models")], sum(slain), wounds

    def score(self, tally):
        ends = [(self.measures(lost), p) for (what, lost), p in tally.items() if what == "end"]
        return tuple(sum(measures[i] * p for measures, p in ends) for i in range(3))

    def choose(self, tallies):
        tallies = list(tallies)
        return tallies[0] if len(tallies) == 1 else min(tallies, key=self.score)

    def aimed_at(self, state, attack):
        """The CHARACTER that Precision picks, if any."""
        leaders = [slot for slot in self.living(state) if self.leader(slot)]
        if isinstance(attack.precision, str):
            leaders = [slot for slot in leaders if self.group(slot)["name"] == attack.precision]
        return leaders[0] if leaders and attack.precision else None

    def may_take(self, state, aimed):
        """The slots that the defender may give one wound to, outside a batch's declared order."""
        living = self.living(state)
        if aimed in living:
            return [aimed]
        if self.rules.characters:
            living = [slot for slot in living if not self.leader(slot)] or living
            marked = [s for s in living if self.wounded(state, s) or s in state.assigned]
            living = marked or living
        return [min(living, key=self.declared.index)] if self.declared else living

    def orders(self, state, attack, aimed):
        """Every legal order, each as a tuple of allocation groups, which are tuples of slots."""
        living = self.living(state)
        listed = [[s for s in self.declared if s in living]] if self.declared else None
        if self.rules.classic:
            return [tuple((slot,) for slot in listed[0])]

        def tier(slots):
            hurt = any(self.wounded(state, slot) for slot in slots)
            return aimed not in slots, self.leader(slots[0]), not hurt

        found = {}
        for order in listed or permutations(living):
            formed = {}
            for slot in order:
                group, defence = self.group(slot), attack.defences[self.group_of[slot]]
                alike = (group["wounds"], *book.save_characteristics(group, defence))
                formed.setdefault(slot if self.leader(slot) else alike, []).append(slot)
            found[tuple(sorted(map(tuple, formed.values()), key=tier))] = None
        return list(found)

    def current(self, state, order):
        living = self.living(state)
        for members in order:
            if left := [slot for slot in members if slot in living]:
                return next((slot for slot in left if self.wounded(state, slot)), left[0])
        return None

    # Damage

    def damage_rolls(self, attack, spare):
        """{(the Damage rolled, single re-rolls left): chance}."""
        totals, (sides, bonus) = roll(attack.damage), book.split(attack.damage)
        always = book.low_test(totals, attack.reroll_damage)
        found = Counter()
        for dice, p in book.faces_of(sides).items():
            total = sum(dice) + bonus
            if always(total):
                again, left = totals, spare
            elif spare and sides and self.rules.eleventh and 2 * min(dice) < sides[0] + 1:
                again, left = roll(f"D{sides[0]}", total - min(dice)), spare - 1
            elif spare and not self.rules.eleventh and total < book.average(totals):
                again, left = totals, spare - 1
            else:
                again, left = {total: CERTAIN}, spare
            for final, q in again.items():
                found[final, left] += p * q
        return found

    def blow(self, state, slot, batch, view, kind):
        """The states after one "failed" save, "devastating" wound, mortal "point" or "lump"."""
        attack, rules, negated = self.attack(batch, view), self.rules, False
        kind = "failed" if kind == "devastating" and rules.classic else kind
        if kind == "failed":
            index = self.group_of[slot]
            carriers = [(index, attack.own[index]), ("unit", attack.unit)]
            for carrier, changes in carriers:
                unused = carrier not in state.negations_used
                if any(changes["negate_first_failed_save"]) and unused and not negated:
                    negated = True
                    state = state._replace(negations_used=state.negations_used | {carrier})
            shield = self.group(slot).get("damage_to")
            slot = next((s for s in self.living(state) if self.group(s)["name"] == shield), slot)
        defence = attack.defences[self.group_of[slot]]
        amounts = Counter()
        if kind in ("point", "lump"):
            for n, p in roll(1 if kind == "point" else attack.damage).items():
                amounts[n, state.damage_rerolls] += p
        else:
            reducers = defence if kind == "failed" or rules.reduced else None
            rolls = self.damage_rolls(attack, 0 if negated else state.damage_rerolls)
            for ((n, left), p), (more, q) in product(rolls.items(), roll(*attack.added).items()):
                amount = book.modified_damage(n, more, attack, reducers, negated, rules)
                amounts[amount, state.damage_rerolls if negated else left] += p * q
        versions = ["fnp"] + ["fnp_mortal"] * (kind != "failed") + ["fnp_psychic"] * attack.psychic
        point = Counter()
        for face, p in DIE.items():
            point[int(face < defence.lowest(*versions))] += p
        full = self.group(slot)["wounds"]
        remaining = full - state.lost[slot] % full
        found = Counter()
        for (amount, left), p in amounts.items():
            for felt, q in throw(0, point, amount).items():
                lost = list(state.lost)
                lost[slot] += min(felt, remaining)
                assigned = state.assigned - {slot} if felt >= remaining else state.assigned
                found[State(tuple(lost), assigned, state.negations_used, left)] += p * q
        return found

    def failing(self, face, ap, attack):
        """The slots that fail their save on this roll."""
        return frozenset(
            slot
            for slot, index in enumerate(self.group_of)
            if not book.saves(
                face, ap, self.groups[index], attack.defences[index], attack.cover, self.rules
            )
        )

    def save_die(self, ap, attack, slot):
        """One save after any re-roll, which is judged against this slot."""

        def again(face):
            failed = slot in self.failing(face, ap, attack)
            return {"none": False, "ones": face == 1, "failed": failed}[attack.reroll_saves]

        final = Counter()
        for (face, _), p in book.rolled_again(DIE, again).items():
            final[face] += p
        return final

    def walk(self, state, order, dice, batch, view):
        """Resolve save dice, each known by the slots that fail it: {(state, unsaved): chance}."""
        slot = self.current(state, order)
        if not dice or slot is None:
            return {(state, 0): CERTAIN}
        if slot not in dice[0]:
            return self.walk(state, order, dice[1:], batch, view)
        return mix(
            (p, {(end, n + 1): q for (end, n), q in rest.items()})
            for after, p in self.blow(state, slot, batch, view, "failed").items()
            for rest in [self.walk(after, order, dice[1:], batch, view)]
        )

    def sorted_saves(self, state, order, count, ap, zeros, batch, view):
        """`zeros` are the classic rules' devastating wounds: dice that every slot fails."""
        attack, first = self.attack(batch, view), self.current(state, order)
        die, everyone = self.save_die(ap, attack, first), frozenset(self.slots)
        if zeros and self.rules.name == "classic":
            # They need no roll, so re-rolls are judged against whoever leads once they have landed.
            return mix(
                (p, {(end, n + m): q for (end, m), q in rest.items()})
                for (after, n), p in self.walk(
                    state, order, (everyone,) * zeros, batch, view
                ).items()
                for rest in [self.sorted_saves(after, order, count, ap, 0, batch, view)]
            )
        fails = {face: self.failing(face, ap, attack) for face in FACES}
        if self.rules.name == "classic-sequential":
            fails = {face: everyone if first in fails[face] else frozenset() for face in FACES}
        throws = Counter()
        for faces in combinations_with_replacement(FACES, count):
            ways = factorial(count) // prod(map(factorial, Counter(faces).values()))
            dice = (everyone,) * zeros + tuple(fails[face] for face in faces)
            throws[dice] += ways * prod(die[face] for face in faces)
        return mix((p, self.walk(state, order, dice, batch, view)) for dice, p in throws.items())

    # The sequence

    def rolls(self, batch, view, count, spare):
        return hit_and_wound(self.attack(batch, view), count, spare)

    def batch(self, state, batch, held):
        """All that follows from the start of this batch."""
        state = state._replace(damage_rerolls=0)
        if batch == len(self.batches):
            return self.held(state, held)
        view = self.view(state)
        attack = self.attack(batch, view)
        if attack.mortal_on:
            return self.ability(state, batch, view, held)
        state = state._replace(damage_rerolls=attack.singles[2])
        step = self.one_by_one if self.rules.name == "10e" else self.together
        return mix(
            (p, counting(step(state, batch, view, n, attack.singles[:2], held), batch, attacks=n))
            for n, p in attack.attacks.items()
        )

    def ability(self, state, batch, view, held):
        """Mortal wounds that no attack causes."""
        attack = self.attack(batch, view)
        deals = dict.fromkeys(DIE, 0)
        first = (attack.mortal_on, attack.damage if attack.mortal_spills else 1)
        for lowest, wounds in (first, *sorted(attack.mortal_tiers)):
            deals |= dict.fromkeys(range(lowest, 7), wounds)
        die = mix((p, roll(deals[face])) for face, p in DIE.items())
        kind = "point" if attack.mortal_spills else "lump"
        then = ("batch", batch + 1, held)
        return mix(
            (p * q, counting(tally, batch, attacks=dice))
            for dice, p in attack.attacks.items()
            for n, q in throw(0, die, dice).items()
            for dealt in [min(n, attack.mortal_most or n)]
            for tally in [self.mortals(state, batch, view, (kind,) * dealt, None, then)]
        )

    def pools_of(self, attack, rolled):
        pools = [(rolled.critical_saves, attack.critical_ap), (rolled.saves, attack.ap)]
        pools = pools[::-1] if attack.critical_pool == "last" else pools
        return tuple(pool for pool in pools if pool[0])

    def together(self, state, batch, view, count, spare, held):
        attack = self.attack(batch, view)
        aimed, found = self.aimed_at(state, attack), []
        for (rolled, _), p in self.rolls(batch, view, count, spare).items():
            pools, zeros, later = self.pools_of(attack, rolled), 0, ("point",) * rolled.mortals
            if self.rules.classic:
                zeros, pools = rolled.devastating, pools or ((0, 0),)
            else:
                later = ("devastating",) * rolled.devastating + later
            tally = self.pools(state, batch, view, pools, zeros, later, aimed)
            wounds = rolled.saves + rolled.critical_saves + rolled.devastating
            found.append((p, counting(tally, batch, hits=rolled.hits, wounds=wounds)))
        return mix(found)

    def pools(self, state, batch, view, pools, zeros, later, aimed):
        if not pools or not self.living(state):
            return self.mortals(state, batch, view, later, aimed, ("batch", batch + 1, ()))

        def declare(order):
            ends = self.sorted_saves(state, order, *pools[0], zeros, batch, view)
            return mix(
                (p, counting(rest, batch, unsaved=n))
                for (end, n), p in ends.items()
                for rest in [self.pools(end, batch, view, pools[1:], 0, later, aimed)]
            )

        return self.choose(map(declare, self.orders(state, self.attack(batch, view), aimed)))

    def mortals(self, state, batch, view, blows, aimed, then):
        """Land some mortal wounds, and go on to the step named by `then`."""
        if not blows or not self.living(state):
            return getattr(self, then[0])(state, *then[1:])
        kind = blows[0]
        tenth = self.rules.name == "10e" and not self.attack(batch, view).mortal_on
        if tenth:
            aimed = self.aimed_at(state, self.attack(batch, view))

        def give(slot):
            marked = state._replace(assigned=state.assigned | {slot}) if tenth else state
            tally = mix(
                (p, self.mortals(after, batch, view, blows[1:], aimed, then))
                for after, p in self.blow(marked, slot, batch, view, kind).items()
            )
            return counting(tally, batch, unsaved=int(kind == "devastating"))

        precise = tenth or kind == "devastating"
        return self.choose(map(give, self.may_take(state, aimed if precise else None)))

    def one_by_one(self, state, batch, view, count, spare, held):
        """10th edition: each attack is resolved before the next, unless a re-roll couples them."""
        if not count:
            return self.batch(state, batch + 1, held)
        attack, found, thrown = self.attack(batch, view), [], count if any(spare) else 1
        for (rolled, left), p in self.rolls(batch, view, thrown, spare).items():
            aps = tuple(ap for n, ap in self.pools_of(attack, rolled) for _ in range(n))
            more = [(batch, "devastating")] * rolled.devastating
            more += [(batch, "point")] * rolled.mortals
            then = (count - thrown, left, tuple(sorted([*held, *more])))
            tally = self.allocate(state, batch, view, aps, then)
            wounds = len(aps) + rolled.devastating
            found.append((p, counting(tally, batch, hits=rolled.hits, wounds=wounds)))
        return mix(found)

    def allocate(self, state, batch, view, aps, then):
        if not aps or not self.living(state):
            return self.one_by_one(state, batch, view, *then)
        attack = self.attack(batch, view)

        def give(slot):
            marked, ends = state._replace(assigned=state.assigned | {slot}), Counter()
            for face, p in self.save_die(aps[0], attack, slot).items():
                if slot in self.failing(face, aps[0], attack):
                    for after, q in self.blow(marked, slot, batch, view, "failed").items():
                        ends[after, 1] += p * q
                else:
                    ends[marked, 0] += p
            return mix(
                (p, counting(self.allocate(after, batch, view, aps[1:], then), batch, unsaved=n))
                for (after, n), p in ends.items()
            )

        return self.choose(map(give, self.may_take(state, self.aimed_at(state, attack))))

    def held(self, state, held):
        """The end of the activation."""
        if held:
            batch, kind = held[0]
            return self.mortals(state, batch, self.view(state), (kind,), None, ("held", held[1:]))
        places = ["all", *range(len(self.batches))] if self.counts_stages else []
        zeros = {((stage, place), 0): CERTAIN for stage in STAGES for place in places}
        if self.last or not self.living(state):
            return zeros | {("end", state.lost): CERTAIN}
        tally = self.next_unit(state).batch(state, 0, ())
        return zeros | {key: p for key, p in tally.items() if key[0] == "end"}

    def answer(self):
        tally = self.batch(self.start, 0, ())

        def pmf(what, measure=lambda value: value):
            chances = Counter()
            for (counted, value), p in tally.items():
                if counted == what and p:
                    chances[measure(value)] += p
            assert sum(chances.values()) == 1
            return [Fraction(chances[n]) for n in range(max(chances) + 1)]

        def losses(indices):
            def left(lost):
                return sum(self.models_left(lost, i) for i in indices)

            def hurt(lost):
                return sum(self.lost_by(lost, i) for i in indices)

            return {
                "models_slain": pmf("end", lambda lost: left(self.start.lost) - left(lost)),
                "wounds_lost": pmf("end", lambda lost: hurt(lost) - hurt(self.start.lost)),
                "p_wipe": pmf("end", left)[0],
            }

        def stages(place):
            return {stage: pmf((stage, place)) for stage in STAGES if self.counts_stages}

        everyone = range(len(self.groups))
        return {
            **losses(everyone),
            **stages("all"),
            "groups": [losses([index]) for index in everyone],
            "batches": [stages(batch) for batch in range(len(self.batches))],
            "score": self.score(tally),
        }


def attack(scenario, *later, stages=False):
    """The answer, with a list of fractions for each distribution, and the defender's `score`.

    The losses include those to any `later` units' attacks on the same target. Counting the four
    `stages` as well takes several times as long.
    """
    names = [group["name"] for group in scenario["target"]["groups"]]
    order = scenario.get("order", "best")
    if order != "best":
        return Fight(
            scenario, [names.index(name) for name in [*order, *names]], later, stages=stages
        ).answer()
    if read_rules(scenario.get("ruleset", "11e")).classic:
        answers = (
            Fight(scenario, o, later, stages=stages).answer()
            for o in permutations(range(len(names)))
        )
        return min(answers, key=lambda answer: answer["score"])
    return Fight(scenario, None, later, stages=stages).answer()
