"""Every legal loadout of a unit, each with a bound on what it does in one phase."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from oddsmith.datasheets.catalogue import Catalogue, Selection, Squad
from oddsmith.datasheets.kits import Armoury, Kit, uses_no_more
from oddsmith.datasheets.records import Datasheet, Model
from oddsmith.dice.arithmetic import Array
from oddsmith.errors import LimitError
from oddsmith.fielding.ceilings import Ceilings, adding
from oddsmith.fielding.equip import Figure, Member
from oddsmith.fielding.fielded import Fielded
from oddsmith.fielding.means import Terms, fingerprint
from oddsmith.fielding.refits import DEFAULT, listed
from oddsmith.fielding.samples import Samples
from oddsmith.warhammer.rules.profiles import OneOf, Weapon

_SCOPES = ("unit", "friends", "model")
MAX_CELLS = 12_000_000
"""The loadouts of a search, times the wounds of its largest target."""


class Loadout(NamedTuple):
    """A unit with all its wargear chosen."""

    name: str
    """Such as "2 x Bog-mortar for Peat gun, Pike Chief: Maul for Pike"."""
    selection: Selection
    uncapped: bool
    wargear: dict[str, int]
    squads: list[tuple[Squad, ...]]
    """The unit's, then each leader's."""


class _Post(NamedTuple):
    """A kit that the models of one kind may carry."""

    member: int
    model: Model
    kit: Kit
    price: float
    """Beyond the default kit's."""
    weapons: frozenset[tuple[str, int]]
    """Those of the phase."""
    banners: frozenset[str]
    """The items whose rules reach other models."""

    def as_free_as(self, other: "_Post") -> bool:
        """Whether it can take another's place at no cost to the rest of the unit."""
        return (
            self.price <= other.price
            and self.banners >= other.banners
            and uses_no_more(self.kit, other.kit)
        )


class _Step(NamedTuple):
    """Partial loadouts that each give one more kit to some models."""

    post: int
    count: int  # type: ignore[assignment]
    parents: Array
    first: int
    """The number of the first one that it makes."""


class Loadouts:
    """The loadouts that differ in one phase, by number. Other wargear stays as the default.

    They are grown as a tree, a kit at a time, so that those which start alike share the work.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        default: Fielded,
        targets: Sequence[Fielded],
        melee: bool,
        terms: Terms,
    ) -> None:
        self._members, self._points = default.members, default.points
        self._armouries = [Armoury(m.sheet, _models(m)) for m in self._members]
        self._kinds = list(self._posts(melee))
        self._flat = [post for posts, _ in self._kinds for post in posts]

        kits = [(post.member, Figure(post.model, post.kit.carries)) for post in self._flat]
        samples = Samples(catalogue, self._members, kits, terms.switches)
        attacker = default.offence(melee).unit.replace(effects=samples.effects)
        self._ceilings = Ceilings(terms.unarmed(attacker, default.edition, targets, melee))
        self._arms, mortals = samples.arms(melee, self._ceilings.may_hold)
        self._start = self._ceilings.of(mortals)

        self.armed = bool(mortals or any(self._arms))
        self._dominated, self._idle = self._compare_kits()
        self.complete = True
        """False if there were so many that those with a dominated kit were left out."""
        try:
            self._grow()
        except LimitError:
            self.complete = False
            self._grow()

    def __len__(self) -> int:
        return len(self._leaves)

    def points(self) -> Array | None:
        """Each loadout's price."""
        return self._points + self._total([p.price for p in self._flat]) if self._points else None

    def dominated(self) -> Array:
        """Whether each gives some model a kit that another beats against every target."""
        return self._total(self._dominated) > 0

    def disarmed(self) -> Array:
        """Whether each has a model give up a weapon, and get nothing that counts in this phase."""
        found = []
        for posts, _ in self._kinds:
            default, helpful = posts[-1], _helpful(self._members[posts[0].member].sheet, _SCOPES)
            found += [
                post.weapons < default.weapons
                and default.as_free_as(post)
                and helpful.isdisjoint(post.kit.carries - default.kit.carries)
                for post in posts
            ]
        return self._total(found) > 0

    def armaments(self) -> Array:
        """A number shared by loadouts that differ only in which model has which weapon."""
        if any(member.fallen for member in self._members):
            return np.arange(len(self))
        draw = Random(0)
        marks = defaultdict[object, int](lambda: draw.getrandbits(40))

        def mark(entry: Weapon | OneOf) -> int:
            if isinstance(entry, OneOf):
                return marks[fingerprint(entry)]
            return entry.count * marks[fingerprint(entry, "count")]

        return self._total(
            [
                sum(map(mark, arms)) + sum(marks[key] for key in post.banners) + post.price
                for post, arms in zip(self._flat, self._arms, strict=True)
            ]
        )

    def changes(self) -> Array:
        """How many options each takes."""
        return self._total([len(post.kit.picked) for post in self._flat])

    def bounds(self, measures: Sequence[str]) -> Array:
        """[measure, loadout, target]: a share of the target that the loadout cannot exceed."""
        shortfalls = np.array([self._ceilings.shortfalls(by) for by in measures])
        ceilings = [
            self._ceilings.of(self._arms[step.post], self._alive(step)) for step in self._steps
        ]
        found = np.empty((len(measures), len(self), len(self._start)))
        for target, start in enumerate(self._start):
            size = np.count_nonzero(shortfalls[0, target])
            wounds = np.empty((len(self._parents), size))
            wounds[0] = start[:size]
            for step, ceiling in zip(self._steps, ceilings, strict=True):
                made = wounds[step.first : step.first + len(step.parents)]
                np.matmul(wounds[step.parents], adding(ceiling[target, :size]), out=made)
            found[..., target] = 1 - (wounds @ shortfalls[:, target, :size].T)[self._leaves].T
        return found

    def loadout(self, number: int) -> Loadout:
        """One of them, spelt out."""
        taken, node = [], self._leaves[number]
        while node:
            step = self._steps[self._made_by[node]]
            taken.append((self._flat[step.post], step.count))
            node = self._parents[node]
        return self._spelt_out(sorted(taken, key=lambda each: each[0].member))

    def _posts(self, melee: bool) -> Iterator[tuple[list[_Post], int]]:
        """For each kind of model, its kits with the default last, and how many there are."""
        for place, member in enumerate(self._members):
            sheet = member.sheet
            prices = {item.key: item.points for item in sheet.wargear if item.points}
            weapons = {i.key for i in sheet.wargear if any(p.melee == melee for p in i.profiles)}
            banners = _helpful(sheet, ("unit", "friends"))
            matter = weapons | prices.keys() | _helpful(sheet, _SCOPES)
            for model in sheet.models:
                if count := _models(member).count(model):
                    kits = self._armouries[place].kits(model, matter)
                    costs = [sum(n * kit.carries[key] for key, n in prices.items()) for kit in kits]
                    posts = [
                        _Post(
                            place,
                            model,
                            kit,
                            cost - costs[0],
                            frozenset(each for each in kit.carries.items() if each[0] in weapons),
                            frozenset(banners & kit.carries.keys()),
                        )
                        for kit, cost in zip(kits, costs, strict=True)
                    ]
                    yield [*posts[1:], posts[0]], count

    def _compare_kits(self) -> tuple[list[bool], list[bool]]:
        """Whether each kit is dominated, and whether it is idle.

        It is dominated if one that is as free to take does as much to every target, and idle if
        that one also has the same weapons, and does no more.
        """
        standing = self._ceilings.shortfalls("kill") > 0
        at_most = np.array([self._ceilings.of(arms).cumsum(1)[standing] for arms in self._arms])
        sums, posts = at_most.sum(1).round(9), self._flat
        dominated, idle = [False] * len(posts), [False] * len(posts)
        kept: dict[tuple[int, str], list[int]] = {}
        plainest: dict[object, list[_Post]] = {}
        for at in sorted(range(len(posts)), key=lambda n: (sums[n], len(posts[n].kit.picked))):
            post = posts[at]
            rivals = kept.setdefault(kind := (post.member, post.model.name), [])
            alike = plainest.setdefault((kind, post.weapons, sums[at]), [])
            idle[at] = any(each.as_free_as(post) for each in alike)
            stronger = np.flatnonzero((at_most[rivals] <= at_most[at] + 1e-12).all(1))
            dominated[at] = any(posts[rivals[row]].as_free_as(post) for row in stronger)
            alike.append(post)
            if not dominated[at]:
                rivals.append(at)
        return dominated, idle

    def _grow(self) -> None:
        """Make the tree. A node's `room` is its models still to arm, then its allowances left."""
        allowances = [each.allowances for each in self._armouries]
        room = np.array([[0, *(n for own in allowances for n in own)]], np.int32)
        nodes, total, number = np.zeros(1, int), 1, 0
        self._steps: list[_Step] = []
        for posts, models in self._kinds:
            room[:, 0] = models
            done: list[tuple[Array, Array]] = []
            for number, post in enumerate(posts, number):  # noqa: B020
                dropped = self._dominated if not self.complete else self._idle
                if dropped[number] and post.kit.picked:
                    continue
                uses = np.zeros(room.shape[1], np.int32)
                offset = 1 + sum(map(len, allowances[: post.member]))
                uses[0], uses[offset : offset + len(post.kit.uses)] = 1, post.kit.uses
                most = (room[:, uses > 0] // uses[uses > 0]).min(1)
                going = [(nodes, room)]
                for count in range(1, most.max(initial=0) + 1):
                    fits = (most >= count) & ((room[:, 0] == count) | (post is not posts[-1]))
                    if fits.any():
                        self._steps.append(_Step(number, count, nodes[fits], total))
                        left = room[fits] - count * uses
                        made, full = total + np.arange(len(left)), left[:, 0] == 0
                        done.append((made[full], left[full]))
                        going.append((made[~full], left[~full]))
                        total += len(left)
                    if total * self._start.shape[1] > MAX_CELLS:
                        raise LimitError("there are too many loadouts to rank.")
                nodes, room = map(np.concatenate, zip(*going, strict=True))
            nodes, room = map(np.concatenate, zip(*done, strict=True))
            number += 1
        self._leaves = nodes
        self._parents = np.concatenate([[0], *(step.parents for step in self._steps)])
        sizes = [1, *(len(step.parents) for step in self._steps)]
        self._made_by = np.repeat(np.arange(-1, len(self._steps)), sizes)
        for member, choice in {(p.member, n) for p in self._flat for n in range(len(p.kit.sides))}:
            sides = [post.kit.sides[choice] if post.member == member else 0 for post in self._flat]
            agreed = self._total([abs(side) for side in sides]) == abs(self._total(sides))
            self._leaves = self._leaves[agreed]

    def _alive(self, step: _Step) -> int:
        """The most of a step's models that the losses leave. The plainest are the first to die."""
        post = self._flat[step.post]
        member = self._members[post.member]
        losses, kinds = member.selection.losses, Counter(model.name for model in _models(member))
        tied = list(kinds.values()).count(kinds[post.model.name]) > 1
        if not losses or losses.lost or losses.wounded or tied:
            return step.count
        dead = sum(figure.model is post.model for figure in member.fallen)
        if post.kit.picked:
            return min(step.count, kinds[post.model.name] - dead)
        return max(step.count - dead, 0)

    def _total(self, by_post: Sequence[float]) -> Array:
        """For each loadout, the sum of a number over its models' kits."""
        sums = np.zeros(len(self._parents))
        for post, count, parents, first in self._steps:
            sums[first : first + len(parents)] = sums[parents] + count * by_post[post]
        return sums[self._leaves]

    def _spelt_out(self, taken: Sequence[tuple[_Post, int]]) -> Loadout:
        wargear, names, squads, selections = Counter[str](), [], [], []
        takers = Counter[tuple[int, int]]()
        for place, member in enumerate(self._members):
            own = [(post, count) for post, count in taken if post.member == place]
            figures = [Figure(p.model, p.kit.carries) for p, count in own for _ in range(count)]
            for item in member.sheet.wargear:
                wargear[item.name] += sum(figure.carries[item.key] for figure in figures)
            names += _changes(member, own)
            squads.append(tuple(_squad(post, count) for post, count in reversed(own)))
            alone = tuple(
                _squad(post, 1) if post.kit.picked else Squad(post.model.name, 1)
                for post, count in own
                for _ in range(count)
            )
            selections.append(replace(member.selection, models=alone, wargear=None, leaders=()))
            for post, count in own:
                options = filter(self._armouries[place].is_uncapped, post.kit.picked)
                takers.update(dict.fromkeys(((place, id(option)) for option in options), count))
        selection = replace(selections[0], leaders=tuple(selections[1:]))
        uncapped = any(count > 1 for count in takers.values())
        return Loadout(", ".join(names) or DEFAULT, selection, uncapped, dict(+wargear), squads)


def _models(member: Member) -> list[Model]:
    """What is legal depends on the unit's starting strength."""
    return [figure.model for figure in (*member.figures, *member.fallen)]


def _helpful(sheet: Datasheet, scopes: Container[str]) -> set[str]:
    """The items that have a rule for attacks with one of these scopes."""
    return {
        each.wargear
        for each in sheet.abilities
        if each.wargear and any(r.side == "attack" and r.scope in scopes for r in each.rules)
    }


def _squad(post: _Post, count: int) -> Squad:
    return Squad(post.model.name, count, {key: n * count for key, n in post.kit.carries.items()})


def _changes(member: Member, taken: Sequence[tuple[_Post, int]]) -> list[str]:
    """Each kit that is not the default, in the words that `datasheets.swaps` reads."""
    sheet, counts = member.sheet, Counter[str]()
    several = [name for name, n in Counter(m.name for m in _models(member)).items() if n > 1]
    for post, count in reversed(taken):
        if not post.kit.picked:
            continue
        default = Counter(post.model.wargear)
        gained, lost = (
            listed(sheet, each) for each in (post.kit.carries - default, default - post.kit.carries)
        )
        name = f"{gained} for {lost}" if gained and lost else gained or f"no {lost}"
        if post.model.name in several:
            plain = len(several) == 1 and not member.is_leader
            counts[name if plain else f"{post.model.name}: {name}"] += count
            continue
        alone = member.size == 1 and not member.is_leader
        counts[name if alone else f"{post.model.name}: {name}"] = 0
    return [f"{count} x {name}" if count else name for name, count in counts.items()]
