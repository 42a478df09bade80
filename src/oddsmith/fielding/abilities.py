"""Every rule that a unit could have, settled against a player's switches."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from oddsmith.datasheets.abilities.matching import has_keywords, is_for, switch_key
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.datasheets.lookup import kin
from oddsmith.datasheets.records import Ability, Model, Rule
from oddsmith.errors import InputError, shown
from oddsmith.fielding import facts
from oddsmith.fielding.army_rules import army_rules
from oddsmith.fielding.equip import Figure, Member
from oddsmith.fielding.retinues import characters
from oddsmith.fielding.switches import BASE, Meant, Switches, is_during, meaning, options
from oddsmith.names import nearest, offer, unique
from oddsmith.warhammer.rules.conditions import keyword_key
from oddsmith.warhammer.rules.effects import Effect

_OTHER_PHASE = {True: {"ranged", "not melee"}, False: {"melee", "not ranged"}, None: set()}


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


class Owned(NamedTuple):
    """An ability in play or on offer, and the member of the unit that would have it."""

    member: Member
    ability: Ability
    held: bool
    """Whether the unit has it without anyone's asking."""
    named: bool
    grants: list[Grant]


def bears_on(rule: Rule, side: str, melee: bool | None) -> bool:
    """Whether a rule can matter to this side of a fight, or of shooting. None is either."""
    return rule.side == side and _OTHER_PHASE[melee].isdisjoint(rule.effect.when)


class Abilities:
    """The abilities of an attached unit: its own, its army's, and those that friends lend it."""

    def __init__(
        self,
        catalogue: Catalogue,
        members: Sequence[Member],
        switches: Switches,
        offers: bool = True,
    ) -> None:
        """Without `offers`, those that it neither holds nor was asked for are not worked out."""
        self.members, self._offers = members, offers
        self.everyone = frozenset(figure for member in members for figure in member.figures)
        self._words = tuple(word for member in members for word in _keywords(member))
        unit = members[0].selection
        listed, self._stated = unit.detachments, (unit.losses is not None, unit.foe_stated)
        self._bearers = {switch_key(n): m for m in members[::-1] for n in m.selection.enhancements}
        chosen = set(map(switch_key, (*switches.on, *listed))) - set(map(switch_key, switches.off))
        sheet, sheets = members[0].sheet, [member.sheet for member in members]
        factions = unique(*((each.faction, *each.faction_keywords) for each in sheets))
        kindred = kin(sheet.faction) if any(switches) or listed else ()
        self._army = army = army_rules(
            catalogue.now(), sheet.source, sheet.edition, factions, (*kindred,), frozenset(chosen)
        )
        self._switches, self.detachments, self.chosen = switches, army.detachments, army.chosen
        own = [(member, ability) for member in members for ability in member.sheet.abilities]
        self.known = [*(ability for _, ability in own), *army.every]
        self._on, self._off = (
            set(filter(None, (meaning(name, self.known) for name in names))) for names in switches
        )
        # A retired branch holds all of its ability, and stands in for it.
        retired = (each.name for each in self.known if each.basis == "retired") if self._on else ()
        branches = [name for name in retired if ": " in name and self._named(switch_key(name))]
        self._off |= {Meant(switch_key(name.partition(": ")[0])) for name in branches}
        self.owned = [self._own(member, ability, True) for member, ability in own]
        taken = {switch_key(o.ability.name) for o in self.owned if _speaks(o.ability)}
        self._lent: list[Ability] = []
        for ability in army.every if self._on or self._bearers else army.standing:
            key = switch_key(ability.name)
            wanted = self._named(key) or self._bearer(ability)
            if key in taken or not (wanted or army.stands(ability)):
                continue
            if ability.owner and not wanted:
                self._lent.append(ability)
                continue
            self.owned.append(owned := self._own(self._holder(ability), ability, False))
            if owned.grants or not (ability.rules or ability.owner):
                taken.add(key)
        self.grants = [grant for owned in self.owned for grant in owned.grants]

    def active(self, side: str, melee: bool | None) -> list[Grant]:
        """The rules that are on for this side."""
        return [g for g in self.grants if g.on and bears_on(g.rule, side, melee)]

    def lent(self, side: str, melee: bool | None) -> list[Grant]:
        """The rules for this side that other units could lend it, and that nobody has named."""
        found: dict[str, list[Grant]] = {}
        for ability in self._lent:
            key = switch_key(ability.name)
            if not found.get(key) and any(bears_on(rule, side, melee) for rule in ability.rules):
                found[key] = self._own(self._holder(ability), ability, False).grants
        return [g for grants in found.values() for g in grants if bears_on(g.rule, side, melee)]

    def while_alive(self, grant: Grant) -> Effect:
        """A rule's effect, for as long as the members live that it comes from, or needs."""
        guard, *leaders = self.members
        owners = [
            each.member
            for each in self.owned
            if any((g.name, g.rule) == (grant.name, grant.rule) for g in each.grants)
            and (each.ability.kind == "enhancement" or each.ability in each.member.sheet.abilities)
        ]
        needs = {"leading": [[guard]], "led": [leaders], "attached": [[guard], leaders]}
        effect = grant.rule.effect
        for some in (owners, *needs.get(grant.rule.needs, ())):
            if not some or not (others := [each for each in self.members if each not in some]):
                continue
            # A member is known by a keyword that dies with it, as its datasheet's name does.
            rest = {keyword_key(word) for each in others for word in _keywords(each)}
            own = [[w for w in each.sheet.keywords if keyword_key(w) not in rest] for each in some]
            if all(own):
                phrase = f"attacker: {'/'.join(words[0] for words in own)}"
                effect = effect.replace(when=(*effect.when, phrase))
            else:
                effect = effect.replace(not_modelled="it outlasts a slain leader or bodyguard")
        return effect

    def knows(self, name: str) -> bool:
        """Whether `--with` or `--without` may name this."""
        return (
            switch_key(name) in map(switch_key, self._army.every_detachment)
            or meaning(name, self.known) is not None
            or any(is_during(rule, name) for each in self.known for rule in each.rules)
        )

    def is_off(self, ability: Ability) -> bool:
        """Whether the player has turned it off."""
        return Meant(switch_key(ability.name)) in self._off

    def is_foreign(self, ability: Ability) -> bool:
        """Whether it is a kindred faction's, and not the unit's own."""
        return ability.faction not in self._army.factions

    def if_named(self, ability: Ability, option: str = "") -> Owned:
        """What an ability that is on no datasheet would give, were it or its branch named."""
        named = copy(self)
        named._on = self._on | {Meant(switch_key(ability.name), option)}
        return named._own(self._holder(ability), ability, False)

    def _named(self, key: str) -> bool:
        return any(meant.key == key for meant in self._on)

    def _in_full(self, key: str) -> bool:
        """Whether it was named so that all its conditions are met."""
        return any(meant.key == key and meant.option != BASE for meant in self._on)

    def _bearer(self, ability: Ability) -> Member | None:
        """The member that the list gives an enhancement to."""
        return (
            self._bearers.get(switch_key(ability.name)) if ability.kind == "enhancement" else None
        )

    def _holder(self, ability: Ability) -> Member:
        """An enhancement that no list places goes on the first leader that may bear it."""
        if ability.kind != "enhancement":
            return self.members[0]
        members = [*self.members[1:], self.members[0]]
        return self._bearer(ability) or max(members, key=lambda each: may_bear(each, ability))

    def _held(self, member: Member, ability: Ability) -> bool:
        # A retired detachment, once chosen, is played as it was.
        gone = ability.detachment and ability.detachment not in self.detachments
        if ability.owner or (
            ability.basis == "retired" and not (gone and self._army.in_play(ability))
        ):
            return False
        if ability.wargear:
            return any(figure.carries[ability.wargear] for figure in member.figures)
        if ability.kind == "enhancement":
            return self._bearer(ability) is not None
        if ability.kind == "detachment" and not ability.detachment:
            return False
        return ability.kind != "stratagem" and self._army.in_play(ability)

    def _own(self, member: Member, ability: Ability, printed: bool) -> Owned:
        """`printed`: it is on the member's own datasheet."""
        held, key = self._held(member, ability), switch_key(ability.name)
        named = self._named(key)
        wanted = (
            named and self._is_latest(ability)
            if ability.basis == "retired"
            else named or self._offers
        )
        if not (held or wanted):
            return Owned(member, ability, False, False, [])
        owners = [member] if printed or ability.kind == "enhancement" else self.members
        reached = [
            (each, figures)
            for rule in ability.rules
            if (held or rule.scope == "friends" or may_bear(member, ability))
            and self._stands(rule, member, printed or held)
            and (figures := self._reached(owners, ability, rule, held))
            for each in facts.by_phase(rule)
        ]
        if not reached:
            return Owned(member, ability, held, named, [])
        on = [rule for rule, _ in reached if self._is_on(key, rule, held)]
        steps = [rule for rule, _ in reached if rule.step and not self._is_off(key, rule)]
        replaced = {text for rule in on for text in (rule.option, rule.condition) if text}
        offered = held or (self._army.in_play(ability) and ability.basis != "retired")
        grants = []
        for rule, figures in reached:
            is_on = (rule in on or (rule in steps and bool(on))) and rule.unless not in replaced
            settled: Rule | None = rule
            if is_on and self._in_full(key):
                settled = facts.as_met(rule, on, facts.stated(rule.side, *self._stated))
            if settled:
                name = f"{ability.name}: {rule.option}" if rule.option else ability.name
                lent = f"from {ability.owner}" if ability.owner else ""
                carried = "it is carried" if ability.wargear and not held else ""
                assumes = "; ".join(filter(None, (lent, rule.condition, carried)))
                grants.append(Grant(name, ability, settled, figures, is_on, offered, assumes))
        return Owned(member, ability, held, named, grants)

    def _is_latest(self, retired: Ability) -> bool:
        """Whether no rule that is still printed has a retired one's name."""
        key = switch_key(retired.name)
        return all(a.basis == "retired" or switch_key(a.name) != key for a in self.known)

    def _is_off(self, key: str, rule: Rule) -> bool:
        return bool(self._off) and not self._off.isdisjoint({Meant(key), Meant(key, rule.option)})

    def _is_on(self, key: str, rule: Rule, held: bool) -> bool:
        if self._is_off(key, rule):
            return False
        if any(is_during(rule, name) for name in self._switches.on) and (held or self._named(key)):
            return True
        if rule.option:
            return Meant(key, rule.option) in self._on
        plain = not rule.condition and not rule.mortals
        return self._in_full(key) or (plain and (held or self._named(key)))

    def _stands(self, rule: Rule, member: Member, own: bool) -> bool:
        """Whether the unit is attached as a rule needs, and has its keywords and its weapon."""
        items = (item for each in self.members for item in each.sheet.wargear)
        return (
            (stands(rule, member, self.members) or (rule.scope == "friends" and not own))
            and all(has_keywords(self._words, phrase) for phrase in rule.only)
            and (not rule.weapon or any(is_for(rule.weapon, item.name) for item in items))
        )

    def _reached(
        self, owners: Sequence[Member], ability: Ability, rule: Rule, held: bool
    ) -> frozenset[Figure]:
        if rule.scope != "model" and not (rule.models or rule.pair):
            return self.everyone
        found = []
        for member in owners if rule.scope == "model" else self.members:
            fitting = [
                model
                for model in member.sheet.models
                if rule.model in ("", model.name)
                and all(has_keywords(_keywords(member, model), each) for each in rule.models)
            ]
            if ability.kind == "enhancement" and rule.scope == "model":
                bearers = characters(member.sheet) or fitting
                fitting = [model for model in fitting if model in bearers]
            figures = [figure for figure in member.figures if figure.model in fitting]
            if rule.pair:
                keys = [i.key for i in member.sheet.wargear if is_for(rule.pair, i.name)]
                figures = [f for f in figures if sum(f.carries[key] for key in keys) > 1]
            personal = ability.wargear and rule.scope == "model"
            found += _carriers(member, figures, ability.wargear, held) if personal else figures
        return frozenset(found)


def stands(rule: Rule, member: Member, members: Sequence[Member]) -> bool:
    """Whether a member of a unit leads, or is led, as a rule needs."""
    attached = len(members) > 1 and not members[0].is_leader
    ways = {"leading": member.is_leader, "led": not member.is_leader, "attached": True}
    return rule.needs == "nothing" or (attached and ways[rule.needs])


def _speaks(ability: Ability) -> bool:
    """Whether a datasheet's ability stands for any of the army's of that name."""
    return bool(ability.rules) and ability.basis != "retired"


def may_bear(member: Member, ability: Ability) -> bool:
    """Whether a member has the keywords that an enhancement asks of its bearer."""
    return all(has_keywords(_keywords(member), phrase) for phrase in ability.bearer)


def _keywords(member: Member, model: Model | None = None) -> list[str]:
    """A member's keywords, or one model's. Names and army rules count among them."""
    sheet = member.sheet
    models = [model] if model else {id(f.model): f.model for f in member.figures}.values()
    words = [sheet.name, *sheet.keywords, *(sheet.faction_keywords or [sheet.faction])]
    if model and not model.keywords and characters(sheet):
        words = [word for word in words if word != "Character"]
    words += [ability.name for ability in sheet.abilities if ability.kind == "army"]
    return words + [word for each in models for word in (each.name, *each.keywords)]


def _carriers(member: Member, figures: list[Figure], item: str, held: bool) -> list[Figure]:
    """The models that carry an item, or else as many as could take it."""
    if held:
        return [figure for figure in figures if figure.carries[item]]
    ways = [option for option in member.sheet.options if item in option.takes]
    takers = [
        figure
        for way in ways
        for figure in [f for f in figures if way.model in ("", f.model.name)][
            : way.takers(member.size)
        ]
    ]
    return takers if ways else figures


def check_switches(switches: Switches, sides: Sequence[Abilities]) -> None:
    """Refuse a name that neither side has, or that leaves a choice open."""
    for field, asked in (("with", switches.on), ("without", switches.off)):
        for name in asked:
            if not any(side.knows(name) for side in sides):
                hint = offer(nearest(name, _names(sides), 4), "An answer lists those available.")
                raise InputError(f"there is no switch named {shown(name)}. {hint}", field=field)
    for name in switches.on:
        key = switch_key(name)
        if key in map(switch_key, switches.off):
            raise InputError(f"{shown(name)} is switched both on and off.", field="with")
        grants = [g for side in sides for g in side.grants if switch_key(g.ability.name) == key]
        if grants and all(grant.rule.option and not grant.on for grant in grants):
            choices = ", ".join(dict.fromkeys(repr(grant.name) for grant in grants))
            raise InputError(f"{shown(name)} is a choice. Name one of: {choices}.", field="with")


def _names(sides: Sequence[Abilities]) -> list[str]:
    abilities = [each for side in sides for each in side.known if each.basis != "retired"]
    names = {each.name for each in abilities}.union(*(side.detachments for side in sides))
    return sorted(names | {f"{a.name}: {option}" for a in abilities for option in options(a)})
