"""The best of many units or weapons. Only those whose bound could place them are fielded."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.datasheets.records import Datasheet
from oddsmith.dice.arithmetic import Array
from oddsmith.fielding.ceilings import Ceilings, asks_who, together
from oddsmith.fielding.equip import Figure, Member, equip
from oddsmith.fielding.fielded import Fielded, muster, written
from oddsmith.fielding.judge import Entrant, Judge, Row, merit
from oddsmith.fielding.refits import DEFAULT, Refit
from oddsmith.fielding.samples import Samples
from oddsmith.fielding.stances import Stance
from oddsmith.names import name_key
from oddsmith.warhammer.compile.active_effects import rule_of
from oddsmith.warhammer.rules.loadout import Entries
from oddsmith.warhammer.rules.profiles import Unit, Weapon
from oddsmith.warhammer.rules.ruleset_files import load_ruleset
from oddsmith.warhammer.rules.survivors import each_weapon

_ROUNDING = 1e-9


class Candidate(NamedTuple):
    """An attack that has not been worked out."""

    melee: bool
    bound: float
    """On its rating."""
    enter: Callable[[], Entrant | None]
    rivals: object
    """Of the candidates that share this, only the best is listed."""
    differs: bool = True
    """Whether its weapons or their rules differ from its unit's default."""


def shortlist(
    candidates: Sequence[Candidate], judge: Judge, top: int, left_out: list[str]
) -> list[Row]:
    """Rows in order of merit, among which are each phase's `top` best, or with 0 all."""
    found: list[tuple[int, Row]] = []
    for melee in judge.terms.phases:
        best: dict[object, tuple[tuple[float, float], int, Row]] = {}
        own = [pair for pair in enumerate(candidates) if pair[1].melee == melee]
        bar = -1.0
        for number, each in sorted(own, key=lambda pair: -pair[1].bound):
            reach = each.bound + _ROUNDING
            if reach < bar:
                break
            rival = best.get(each.rivals)
            if (rival and reach < rival[0][0]) or not (entered := each.enter()):
                continue
            for row in judge.rows(entered, left_out):
                if not rival or (merit(row), -number) > rival[:2]:
                    best[each.rivals] = merit(row), -number, row
            if 0 < top <= len(best):
                bar = nlargest(top, (score[0] for score, _, _ in best.values()))[-1]
        found += [(-place, row) for _, place, row in best.values()]
    return sorted((row for _, row in sorted(found, key=lambda f: f[0])), key=merit, reverse=True)


def entrant(way: Refit, unit: Fielded, default: Fielded, melee: bool) -> Entrant | None:
    """A unit's attack with an option, unless it has none or the option leaves it as it was."""
    ours, usual = unit.offence(melee), default.offence(melee)
    alike = (ours.weapons, ours.unit.effects) == (usual.weapons, usual.unit.effects)
    if not ours.weapons or (alike and way.name != DEFAULT):
        return None
    about: Row = {"name": unit.name, "faction": way.selection.datasheet.faction}
    about |= {"option": way.name, "uncapped": way.uncapped, "points": unit.points, "melee": melee}
    return Entrant(about, unit)


class Scout:
    """Makes candidates of units and of weapons."""

    def __init__(self, catalogue: Catalogue, judge: Judge, edition: str) -> None:
        self._catalogue, self._judge, self._edition = catalogue, judge, edition
        self._bare = {
            melee: Ceilings(judge.terms.unarmed(Unit(), edition, judge.targets, melee))
            for melee in judge.terms.phases
        }
        worth = np.array(judge.worth, float)[:, None] / len(judge.worth)
        self._whole = float(worth.sum())
        self._missed = {m: own.shortfalls(judge.by) * worth for m, own in self._bare.items()}

    def unit(self, ways: Sequence[Refit]) -> list[Candidate]:
        """A unit with no leader, in each of its ways."""
        terms, selection = self._judge.terms, ways[0].selection
        member, sheet = equip(selection), selection.datasheet
        places: dict[object, int] = {}
        kits: list[tuple[int, Figure]] = []
        tallies = []
        for way in ways:
            tallies.append(tally := Counter[int]())
            for figure in way.figures:
                key = figure.model.name, frozenset(figure.carries.items())
                tally[place := places.setdefault(key, len(kits))] += 1
                if place == len(kits):
                    kits.append((0, Figure(figure.model, figure.carries)))
        samples = Samples(self._catalogue, [member], kits, terms.switches)
        prices = {item.key: item.points for item in sheet.wargear if item.points}
        costs = [sum(n * figure.carries[key] for key, n in prices.items()) for _, figure in kits]
        extras = [sum(costs[kit] * n for kit, n in tally.items()) for tally in tallies]
        fielded = cache(lambda n: muster(self._catalogue, ways[n].selection, terms.switches))

        def enter(number: int, melee: bool) -> Entrant | None:
            return entrant(ways[number], fielded(number), fielded(0), melee)

        found = []
        for melee in terms.phases:
            arms, mortals = samples.arms(melee, self._bare[melee].may_hold)
            ceilings = self._ceilings(member, samples, [mortals, *arms], melee)
            alike = [arms.index(own) for own in arms]
            armed = [
                Counter(alike[kit] for kit in tally.elements() if arms[kit]) for tally in tallies
            ]
            part = cache(lambda kit, n: ceilings.of(arms[kit], n))  # noqa: B023
            for number, own in enumerate(armed):
                if own or mortals:
                    parts = [part(kit, n) for kit, n in own.items()]
                    damage = self._damage(reduce(together, parts, ceilings.of(mortals)), melee)
                    points = (member.points or 0) + extras[number] - extras[0]
                    bound, differs = 100 * damage / points, not number or own != armed[0]
                    made = partial(enter, number, melee)
                    found.append((number, Candidate(melee, bound, made, sheet.key, differs)))
        return [each for _, each in sorted(found, key=lambda pair: pair[0])]

    def weapons(self, sheets: Iterable[Datasheet]) -> list[Candidate]:
        """One copy of each distinct profile, as printed: no unit's abilities help it."""
        carriers: dict[str, list[str]] = {}
        found = []
        for sheet in sheets:
            for item in sheet.wargear:
                for profile in (each for each in item.profiles if each.melee in self._bare):
                    name, melee = profile.name or item.name, profile.melee
                    key = name_key(name) + repr(profile.to_data() | {"name": ""})
                    if key not in carriers:
                        weapon = profile if profile.name else profile.replace(name=name)
                        bound = self._damage(self._bare[melee].of([weapon]), melee)
                        enter = partial(self._weapon, weapon, carriers.setdefault(key, []))
                        found.append(Candidate(melee, bound, enter, key))
                    if sheet.name not in carriers[key]:
                        carriers[key].append(sheet.name)
        return found

    def _ceilings(
        self, member: Member, samples: Samples, arms: Sequence[Entries], melee: bool
    ) -> Ceilings:
        """Those that all units share, unless it matters who attacks."""
        shared, sheet = self._bare[melee], member.sheet
        effects = (e for own in arms for weapon in each_weapon(own) for e in weapon.effects)
        personal = samples.effects or any(asks_who(rule_of(e)) for e in effects if e.when)
        if shared.suits_anyone and not personal:
            return shared
        words = [*sheet.keywords, *sheet.faction_keywords]
        words += [word for figure in member.figures for word in figure.model.keywords]
        attacker = Unit.read({"keywords": list(dict.fromkeys(words)), "effects": samples.effects})
        judge = self._judge
        return Ceilings(judge.terms.unarmed(attacker, self._edition, judge.targets, melee), shared)

    def _damage(self, ceiling: Array, melee: bool) -> float:
        return self._whole - float(np.vdot(ceiling, self._missed[melee]))

    def _weapon(self, weapon: Weapon, carriers: list[str]) -> Entrant:
        weapon = weapon.replace(count=1)
        known, lines = load_ruleset(self._edition).sift(weapon.keywords)
        ignored = tuple(f"{weapon.name}: {line}" for line in lines)
        about = {"name": weapon.name, "melee": weapon.melee, "profile": weapon.to_data()}
        stance = Stance(Unit(), (weapon.replace(keywords=known),), ignored)
        return Entrant(about | {"carried_by": carriers}, written(stance, self._edition))
