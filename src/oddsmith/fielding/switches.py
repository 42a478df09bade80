"""Which abilities are on, which could be, and which cannot be modelled."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from oddsmith.datasheets.abilities.matching import has_keywords, switch_key
from oddsmith.datasheets.abilities.relevance import may_matter
from oddsmith.datasheets.abilities.wording import summary
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.datasheets.lookup import kin
from oddsmith.datasheets.records import Ability, Rule
from oddsmith.errors import InputError, shown
from oddsmith.fielding.equip import Figure, Member
from oddsmith.names import nearest, offer


class Switches(NamedTuple):
    """The names of abilities and detachments that a player turns on and off."""

    on: tuple[str, ...] = ()
    off: tuple[str, ...] = ()


class Grant(NamedTuple):
    """A rule that a unit has, and the models that it reaches."""

    name: str
    ability: Ability
    rule: Rule
    figures: frozenset[Figure]
    on: bool
    offered: bool
    """Whether it is worth listing. A stratagem is not until its detachment is known."""
    assumes: str = ""


def bears_on(rule: Rule, side: str, melee: bool | None) -> bool:
    """Whether a rule can matter to this side of a fight, or of shooting. None is either."""
    other = {True: {"ranged", "not melee"}, False: {"melee", "not ranged"}, None: set()}[melee]
    return rule.side == side and other.isdisjoint(rule.effect.when)


class Abilities:
    """Every rule that an attached unit could have, settled against a player's switches."""

    def __init__(self, catalogue: Catalogue, members: Sequence[Member], switches: Switches) -> None:
        self.members = members
        self._on, self._off = ({switch_key(name) for name in names} for names in switches)
        self.everyone = frozenset(figure for member in members for figure in member.figures)
        self._chosen = self._on | set(map(switch_key, members[0].selection.detachments))
        shared = self._shared(catalogue)
        self.detachments = {a.detachment for a in shared if a.detachment}
        self._chosen &= set(map(switch_key, self.detachments))
        self._chosen -= self._off
        # Two detachments may hold a stratagem of one name. The chosen detachment's is meant.
        shared.sort(key=lambda ability: not self._in_play(ability))
        owned = [(member, ability) for member in members for ability in member.sheet.abilities]
        taken = {switch_key(ability.name) for _, ability in owned if ability.rules}
        for ability in shared:
            if (key := switch_key(ability.name)) not in taken:
                taken.add(key)
                owned.append((self._holder(ability), ability))
        self._owned = owned
        self.grants = [
            grant for member, ability in owned for grant in self._grants(member, ability)
        ]

    def _shared(self, catalogue: Catalogue) -> list[Ability]:
        unit, sheet = self.members[0].selection, self.members[0].sheet
        own = [name for p in self.members for name in (p.sheet.faction, *p.sheet.faction_keywords)]
        named = self._on | self._off or unit.detachments
        factions = list(dict.fromkeys(own + (kin(sheet.faction) if named else [])))
        sources = dict.fromkeys(("user", sheet.source))
        found = [a for s in sources for a in catalogue.abilities(s, sheet.edition, factions)]
        return [
            ability
            for ability in found
            if ability.faction in ("", *own) or ability.detachment or self._asked(ability)
        ]

    def _asked(self, ability: Ability) -> bool:
        return any(not self._on.isdisjoint(_keys(ability, rule)) for rule in ability.rules) or (
            switch_key(ability.name) in self._on
        )

    def _in_play(self, ability: Ability) -> bool:
        return not ability.detachment or switch_key(ability.detachment) in self._chosen

    def _bearer(self, ability: Ability) -> Member | None:
        key = switch_key(ability.name)
        bearers = (p for p in self.members if key in map(switch_key, p.selection.enhancements))
        return next(bearers, None)

    def _holder(self, ability: Ability) -> Member:
        """An enhancement that no list places goes on the first leader."""
        if ability.kind != "enhancement":
            return self.members[0]
        return self._bearer(ability) or self.members[min(1, len(self.members) - 1)]

    def _held(self, member: Member, ability: Ability) -> bool:
        """Whether the unit has it without anyone's asking."""
        if ability.wargear:
            return any(figure.carries[ability.wargear] for figure in member.figures)
        if ability.kind == "enhancement":
            return self._bearer(ability) is not None
        if ability.kind == "detachment" and not ability.detachment:
            return False
        return ability.kind != "stratagem" and self._in_play(ability)

    def _grants(self, member: Member, ability: Ability) -> Iterator[Grant]:
        held, attached = self._held(member, ability), len(self.members) > 1
        stands = {"leading": member.is_leader, "led": attached and not member.is_leader}
        stands |= {"nothing": True, "attached": attached}
        personal = ability.kind == "enhancement"
        owners = [member] if personal or ability in member.sheet.abilities else self.members
        words = [w for p in (owners if personal else self.members) for w in _keywords(p)]
        for rule in ability.rules:
            if not stands[rule.needs] or not all(has_keywords(words, k) for k in rule.only):
                continue
            figures = self.everyone
            if rule.scope == "model":
                figures = frozenset(f for p in owners for f in _reached(p, ability, rule, held))
            keys = _keys(ability, rule)
            default = held and not rule.condition and not rule.option
            on = (default or not self._on.isdisjoint(keys)) and self._off.isdisjoint(
                {*keys, switch_key(ability.name)}
            )
            assumes = [rule.condition, "it is carried" * bool(ability.wargear and not held)]
            if figures:
                name = f"{ability.name}: {rule.option}" if rule.option else ability.name
                offered = held or self._in_play(ability)
                said = "; ".join(filter(None, assumes))
                yield Grant(name, ability, rule, figures, on, offered, said)

    def names(self) -> set[str]:
        """Everything that `--with` or `--without` may name."""
        names = {ability.name for _, ability in self._owned} | self.detachments
        branches = [(a.name, r.option) for _, a in self._owned for r in a.rules if r.option]
        return names | {each for name, own in branches for each in (f"{name}: {own}", own)}

    def active(self, side: str, melee: bool | None) -> list[Grant]:
        """The rules that are on for this side."""
        return [g for g in self.grants if g.on and bears_on(g.rule, side, melee)]

    def available(self, side: str, melee: bool | None) -> list[str]:
        """A line for each switch that is off."""
        relevant = [grant for grant in self.grants if bears_on(grant.rule, side, melee)]
        lines = _lines(g for g in relevant if g.offered and not g.on)
        hidden = {g.ability.detachment for g in self.grants if not g.offered}
        if hidden and not self._chosen:
            faction = self.members[0].sheet.faction
            lines.append(
                f"{faction} detachments, such as {min(hidden)}: name one to turn on its rule and "
                "list its stratagems and enhancements ('oddsmith data show' lists them all)"
            )
        return lines

    def switched_on(self, side: str, melee: bool | None) -> list[str]:
        """A line for each ability that is on, saying how the data was read."""
        return _lines(self.active(side, melee))

    def not_modelled(self, side: str) -> list[str]:
        """A line for each ability in play that is left out, in whole or in member."""
        lines, idle = [], dict[str, list[str]]()
        for member, ability in self._owned:
            name, asked = member.sheet.name, self._asked(ability)
            if not (asked or self._held(member, ability)) or switch_key(ability.name) in self._off:
                continue
            if ability.not_modelled and (asked or ability.side in ("both", side)):
                # A detachment's rule is the whole army's, and one line serves for all its units.
                owner = "" if ability.kind == "detachment" else f"{name}: "
                lines.append(f"{owner}{ability.name} ({ability.not_modelled})")
            elif _unaccounted(member, ability):
                idle.setdefault(name, []).append(ability.name)
        known = set(map(switch_key, self.names()))
        for member in self.members:
            chosen = {
                name: f"{member.sheet.name}: {name}" for name in member.selection.enhancements
            }
            chosen |= {name: name for name in member.selection.detachments}
            lines += [
                f"{label} (not in the data)"
                for name, label in chosen.items()
                if switch_key(name) not in known
            ]
        return lines + [
            f"{name}: {', '.join(names)} (no effect on an attack is recorded)"
            for name, names in idle.items()
        ]


def _unaccounted(member: Member, ability: Ability) -> bool:
    """Whether the data says nothing of what it does to an attack, though it may do something."""
    if ability.rules or ability.not_modelled:
        return False
    if ability.name == "Damaged" and any(model.damaged_at for model in member.sheet.models):
        return False  # The ruleset applies it.
    return may_matter(ability.name, ability.text)


def _keywords(member: Member) -> list[str]:
    sheet = member.sheet
    own = (word for model in sheet.models for word in model.keywords)
    return [sheet.name, sheet.faction, *sheet.keywords, *sheet.faction_keywords, *own]


def _keys(ability: Ability, rule: Rule) -> set[str]:
    """The names that turn a rule on."""
    if rule.option:
        return {switch_key(f"{ability.name} {rule.option}"), switch_key(rule.option)}
    return {switch_key(ability.name)} | {
        key for other in ability.rules if other.option for key in _keys(ability, other)
    }


def _reached(member: Member, ability: Ability, rule: Rule, held: bool) -> list[Figure]:
    figures = [figure for figure in member.figures if rule.model in ("", figure.model.name)]
    if not ability.wargear:
        return figures
    if held:
        return [figure for figure in figures if figure.carries[ability.wargear]]
    takers = {o.model for o in member.sheet.options if ability.wargear in o.takes} or {""}
    return [figure for figure in figures if not takers.isdisjoint(("", figure.model.name))]


def _lines(grants: Iterable[Grant]) -> list[str]:
    found: dict[str, dict[str, list[Rule]]] = {}
    for grant in grants:
        kind = "" if grant.ability.kind in {"core", "unit"} else f" ({grant.ability.kind})"
        found.setdefault(grant.name + kind, {}).setdefault(grant.assumes, []).append(grant.rule)
    return [
        f"{name}: "
        + "; ".join(
            summary(*rules) + (f" ({assumes})" if assumes else "")
            for assumes, rules in cases.items()
        )
        for name, cases in found.items()
    ]


def check_switches(switches: Switches, sides: Sequence[Abilities]) -> None:
    """Refuse a name that neither side has, or that leaves a choice open."""
    names = {name for side in sides for name in side.names()}
    known = set(map(switch_key, names))
    for field, asked in (("with", switches.on), ("without", switches.off)):
        for name in asked:
            if switch_key(name) not in known:
                close = nearest(name, sorted(names), 4)
                hint = offer(close, "An answer lists those that are available.")
                raise InputError(f"there is no switch named {shown(name)}. {hint}", field=field)
    for name in switches.on:
        if switch_key(name) in map(switch_key, switches.off):
            raise InputError(f"{shown(name)} is switched both on and off.", field="with")
        grants = [
            g
            for side in sides
            for g in side.grants
            if switch_key(g.ability.name) == switch_key(name)
        ]
        if grants and not any(grant.on for grant in grants):
            options = ", ".join(dict.fromkeys(repr(grant.name) for grant in grants))
            raise InputError(f"{shown(name)} is a choice. Name one of: {options}.", field="with")
