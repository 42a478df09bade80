"""A unit on the table, and the one way from two of them to a scenario."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from oddsmith.datasheets.catalogue import Catalogue, Selection
from oddsmith.datasheets.lookup import leads
from oddsmith.datasheets.records import IF_TAKEN, Ability
from oddsmith.errors import InputError
from oddsmith.fielding import accounts
from oddsmith.fielding.abilities import Abilities
from oddsmith.fielding.equip import Member, choose, equip, is_weapon, unit_name, unit_points
from oddsmith.fielding.losses import reinforce, survivors
from oddsmith.fielding.patches import check_patches, replaced
from oddsmith.fielding.stances import Builder, Stance
from oddsmith.fielding.switches import Switches, meaning
from oddsmith.names import mentions
from oddsmith.warhammer import resolution
from oddsmith.warhammer.rules.profiles import Unit
from oddsmith.warhammer.rules.scenario import Scenario, Situation

_LONGEST_LINE = 2000


@dataclass(frozen=True, eq=False)
class Fielded:
    """A unit, built once for all its fights."""

    name: str
    offence: Callable[[bool], Stance]
    """How it attacks in melee, or else at range."""
    defence: Callable[[bool | None], Stance]
    """How it meets such an attack. None: either kind."""
    edition: str = ""
    points: float | None = None
    notes: tuple[str, ...] = ()
    """Where its data came from, and what was assumed."""
    abilities: Abilities | None = None
    """None unless it comes from datasheets."""
    problem: str = ""
    """Why it cannot take part."""

    @property
    def members(self) -> Sequence[Member]:
        """The bodyguard, then its leaders."""
        return self.abilities.members if self.abilities else ()

    @property
    def most_models(self) -> int:
        """The largest size that its bodyguard's datasheet allows."""
        return max(size.total for size in self.members[0].sheet.compositions)

    def weakened(self, situation: Situation) -> Situation:
        """A situation that says outright how far its losses put it below strength."""
        facts = situation.facts(self.defence(None).unit)
        return situation.replace(**{key: facts[key] for key in ("below_strength", "below_half")})

    def ignored(self, side: str) -> list[str]:
        """Its rules that are not applied in `attack`, or in `defence`, in either phase."""
        stances = map(self.offence if side == "attack" else self.defence, (False, True))
        gaps = accounts.gaps(self.abilities, side, None) if self.abilities else ()
        return lines(*(line for stance in stances for line in stance.ignored), *gaps)

    def knows(self, switch: str) -> bool:
        """Whether it has an ability or a detachment of this name."""
        return self.abilities is not None and self.abilities.knows(switch)


def muster(
    catalogue: Catalogue,
    selection: Selection,
    switches: Switches = Switches(),  # noqa: B008
    only: Sequence[str] = (),
    melee: bool = False,
    reinforced: bool = False,
) -> Fielded:
    """Equip a selection and settle its abilities. `only` names the weapons of a `melee` or not.

    If `reinforced`, the plainest of its dead stand again.
    """
    for sheet in (each.datasheet for each in (selection, *selection.leaders)):
        if not sheet.models:
            raise InputError(f"{sheet.name} is incomplete: {'; '.join(sheet.incomplete)}")
    members = [equip(selection), *(equip(leader, True) for leader in selection.leaders)]
    chosen, numbered = frozenset[int](), list[str]()
    if only:
        known = [a for a in Abilities(catalogue, members, switches).known if _deals_mortals(a)]
        mortal = [n for n in only if meaning(n, known) and not is_weapon(members, n)]
        switches = switches._replace(on=(*switches.on, *mortal))
        weapons = [name for name in only if name not in mortal]
        numbered = [name for name in weapons if not is_weapon(members, name)]
        chosen = choose(members, [name for name in weapons if name not in numbered], melee) | {0}
    check_patches(members, selection.patches)
    members = survivors(members)
    if reinforced:
        reinforce(members[0])
    chosen |= choose(members, numbered, melee)  # A number of weapons is that of the survivors.
    abilities = Abilities(
        catalogue, members, Switches.combined(replaced(selection.patches), switches)
    )
    return Fielded(
        unit_name(members),
        cache(lambda melee: Builder(abilities, melee, chosen).offence()),
        cache(lambda melee: Builder(abilities, melee).defence()),
        selection.datasheet.edition,
        unit_points(members),
        _notes(catalogue, members),
        abilities,
    )


def written(stance: Stance, edition: str = "") -> Fielded:
    """A unit whose numbers are given, the same in either phase."""
    points = resolution.unit_points(stance.unit)
    price = None if points is None else float(points)
    name = stance.unit.name or "The target"
    return Fielded(name, lambda _: stance, lambda _: stance, edition, price)


def absent(name: str, points: float | None, problem: str) -> Fielded:
    """A unit that cannot be fielded, yet keeps its place in a table."""
    nobody = Stance(Unit())
    return Fielded(name, lambda _: nobody, lambda _: nobody, points=points, problem=problem)


def fight(attacker: Fielded, target: Fielded, melee: bool, /, **terms: object) -> Scenario:
    """One unit's attack on another. `terms` are more fields of the scenario."""
    offence, defence = attacker.offence(melee), target.defence(melee)
    scenario = {
        "name": f"{attacker.name} {'fight' if melee else 'shoot at'} {target.name}"[:_LONGEST_LINE],
        "ruleset": attacker.edition,
        "weapons": offence.weapons,
        "attacker": offence.unit,
        "target": defence.unit,
        "ignored": lines(*offence.ignored, *defence.ignored),
        "available": lines(*offence.waiting, *defence.waiting),
        "unchecked": lines(*offence.unchecked, *defence.unchecked),
        "notes": lines(*attacker.notes, *target.notes),
    }
    return Scenario.read(scenario | terms)


def lines(*texts: str) -> list[str]:
    """Each text once, cut to the length that a scenario holds."""
    return list(dict.fromkeys(text[:_LONGEST_LINE] for text in texts))


def _deals_mortals(ability: Ability) -> bool:
    return any(rule.mortals for rule in ability.rules)


def _notes(catalogue: Catalogue, members: Sequence[Member]) -> tuple[str, ...]:
    used = {(member.sheet.source, member.sheet.edition) for member in members}
    notes = [
        " ".join(filter(None, ("Data:", o.source, o.version, f"({o.edition}).", o.credit)))
        for o in catalogue.origins()
        if (o.source, o.edition) in used
    ]
    unit = members[0].sheet
    for member in members:
        carried = [
            item.name
            for item in member.sheet.wargear
            if any(figure.carries[item.key] for figure in member.figures)
        ]
        notes += [
            f"{member.sheet.name}: {guess}"
            for guess in member.sheet.guesses
            if not guess.startswith(IF_TAKEN) or any(mentions(guess, name) for name in carried)
        ]
        notes += [*member.selection.notes, *member.notes]
        if member.is_leader and not members[0].is_leader and not leads(member.sheet, unit):
            notes.append(f"The data does not say that {member.sheet.name} can join {unit.name}.")
    return tuple(notes)
