"""Equipped models and their abilities, as the unit and the weapons of a scenario."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from oddsmith.datasheets.abilities.matching import is_for
from oddsmith.datasheets.abilities.wording import in_words, summary
from oddsmith.datasheets.records import Model, Wargear
from oddsmith.fielding import accounts, patches, retinues
from oddsmith.fielding.abilities import Abilities, Grant
from oddsmith.fielding.equip import Figure, Member, unit_name, unit_points
from oddsmith.fielding.losses import fallen_group, wounds_lost
from oddsmith.warhammer.rules.conditions import keyword_key, parse_term
from oddsmith.warhammer.rules.effects import CHANGES, GROUP_CHANGES, DefenceRules, Effect
from oddsmith.warhammer.rules.loadout import Carried, Entries, usable
from oddsmith.warhammer.rules.profiles import OneOf, Unit, Weapon, map_weapons
from oddsmith.warhammer.rules.ruleset_files import load_ruleset
from oddsmith.warhammer.rules.scenario import ONE_WAY

_MOST_MELEE_GROUPS = 4
"""Models that fight differently get groups of their own, so that an exchange knows which
weapons are lost, unless that would leave the defender too many orders to choose from."""


class Stance(NamedTuple):
    """A unit on one side of an attack."""

    unit: Unit
    weapons: Entries = ()
    ignored: tuple[str, ...] = ()
    """Its rules that are not applied."""
    unchecked: tuple[str, ...] = ()
    waiting: tuple[str, ...] = ()
    """Its rules that wait for a fact of the table."""


class Builder:
    """Makes one stance, gathering the rules that it has no place for.

    With `melee` None, a unit holds its rules for both shooting and fighting. `chosen` has the
    identities of the only profiles to attack with. A unit that is `replying` may lose a member
    before it attacks, so its effects say whom they need.
    """

    def __init__(
        self,
        abilities: Abilities,
        melee: bool | None,
        chosen: frozenset[int] = frozenset(),
        replying: bool = False,
    ) -> None:
        self._replying = replying
        self._abilities, self._melee, self._chosen = abilities, melee, chosen
        self._members, self._everyone = abilities.members, abilities.everyone
        self._name = unit_name(self._members)
        self._ruleset = load_ruleset(self._members[0].sheet.edition)
        self._patches = self._members[0].selection.patches
        self._left_out: list[str] = []

    def offence(self) -> Stance:
        """The unit as it attacks. Its groups are there for its own losses."""
        grants = self._active("attack")
        weapons = self._weapons([grant for grant in grants if not self._on_unit(grant)])
        weapons = (*self.mortals(), *weapons)
        effects = [self._effect(grant) for grant in grants if self._on_unit(grant)]
        effects += self._shared()
        spread = [grant for grant in self._active("defence") if _fits_a_group(grant)]
        unit = self._unit(spread, {"effects": _distinct(effects + self._gaps("attack"))})
        return self._stance("attack", unit, weapons)

    def defence(self) -> Stance:
        """The unit as it is attacked."""
        grants = self._active("defence")
        hidden = [grant for grant in grants if _is_plain(grant, {"stealth"})]
        stealth = frozenset().union(*(grant.figures for grant in hidden)) == self._everyone
        effects, personal = [], []
        for grant in grants:
            whole = grant.figures == self._everyone
            if grant in hidden and stealth:
                continue
            if _is_characteristic(grant) or (_fits_a_group(grant) and not whole):
                personal.append(grant)
            elif whole:
                effects.append(self._effect(grant))
            else:
                reason = f"{summary(grant.rule)}: not every model of the unit has it"
                self._left_out.append(f"{self._name}: {grant.name} ({reason})")
        effects += self._gaps("defence") + patches.on_the_unit(self._patches, "defence")
        effects += retinues.under_precision(self._members)
        unit = self._unit(personal, {"effects": _distinct(effects), "stealth": stealth})
        return self._stance("defence", unit, ())

    def self_contained(self) -> Entries:
        """Its weapons, each carrying the unit's effects too, as those that strike back must."""
        effects = self._shared()
        weapons = self._weapons(self._active("attack"))
        if not effects:
            return weapons
        return map_weapons(weapons, lambda w: w.replace(effects=(*w.effects, *effects)))

    def mortals(self) -> Entries:
        """Its mortal wounds outside an attack."""
        forms: dict[str, list[Weapon]] = {}
        for weapon in self._mortals(self._active("attack")):
            forms.setdefault(weapon.name, []).append(weapon)
        return tuple(entry for own in forms.values() for entry in _fitting(own))

    def carried(self) -> list[Weapon]:
        """Every profile of every weapon that it carries, with no choice made among them."""
        return [
            self._ready(member, item, profile, "", []).replace(count=count)
            for member in self._members
            for item in member.sheet.wargear
            if (count := sum(figure.carries[item.key] for figure in member.figures))
            for profile in item.profiles
        ]

    def wounds(self, figure: Figure) -> int:
        """A model's Wounds characteristic, with what its wargear and its rules add."""
        place = next(n for n, (_, own) in enumerate(self._groups().values()) if figure in own)
        return self.defence().unit.groups[place].wounds

    def lost_in_strike_back(self) -> list[str]:
        """The attacker's defences that a scenario has no place for."""
        return [
            f"{self._name}: {grant.name} ({ONE_WAY})"
            for grant in self._active("defence")
            if not _fits_a_group(grant) and not _is_plain(grant, {"stealth"})
        ]

    def is_character(self, member: Member, model: Model) -> bool:
        """Whether a model is attacked after the others. With no declared order, leaders only."""
        marked = retinues.characters(member.sheet)
        if member.is_leader:
            return not marked or model in marked
        ordered = self._ruleset.allocation != "each-wound"
        return ordered and model in marked and len(self._everyone) > 1

    def _shared(self) -> list[Effect]:
        """The effects on all its attacks that no ability gives."""
        effects = patches.on_the_unit(self._patches, "attack")
        if any(retinues.is_damaged(each) and self._has_bracket(each) for each in self._members):
            bracket = self._ruleset.effects["Damaged"]
            effects.append(bracket.replace(name="Damaged", when="not damaged"))
        return effects

    def _has_bracket(self, member: Member) -> bool:
        own = (each for each in member.sheet.abilities if each.name == "Damaged")
        return not any(map(self._abilities.is_off, own))

    def _active(self, side: str) -> list[Grant]:
        """The rules in force that change an attack."""
        grants = self._abilities.active(side, self._melee)
        return [grant for grant in grants if not (grant.rule.mortals or accounts.is_gap(grant))]

    def _gaps(self, side: str) -> list[Effect]:
        """Gaps that only the engine can tell the need of. The others are simply left out."""
        effects = []
        for line, grant in accounts.gaps(self._abilities, side, self._melee).items():
            if set(grant.rule.effect.when) <= {"melee", "ranged"}:
                self._left_out.append(line)
            else:
                effects.append(grant.rule.effect.replace(name=grant.name))
        return effects

    def _mortals(self, buffs: Sequence[Grant]) -> Iterator[Weapon]:
        """Mortal wounds outside an attack, each as a weapon of its own."""
        for grant in self._abilities.active("attack", self._melee):
            if not (weapon := grant.rule.mortals):
                continue
            if self._chosen and any(buff.ability is grant.ability for buff in buffs):
                self._left_out.append(f"{grant.name} (its mortal wounds: --weapon leaves them out)")
                continue
            toughest = max(figure.model.toughness for figure in grant.figures)
            count = {"unit": 1, "model": len(grant.figures), "toughness": toughest}[grant.rule.each]
            limits = [
                Effect(
                    name=f"only {in_words(phrase)}", when=(_negated(phrase),), cannot_attack=True
                )
                for phrase in grant.rule.effect.when
                if isinstance(phrase, str) and phrase not in ("melee", "ranged")
            ]
            if "(psychic" in grant.name.lower():
                weapon = weapon.replace(keywords=["Psychic"])
            if any(member.fallen for member in self._members):
                # The count is of survivors already, so no dead model may be taken for a bearer.
                groups = self._groups().items()
                bearers = (name for name, (_, own) in groups if not grant.figures.isdisjoint(own))
                weapon = weapon.replace(bearer=next(bearers))
            yield weapon.replace(name=grant.name, count=count, melee=self._melee, effects=limits)

    def _weapons(self, grants: Sequence[Grant]) -> Entries:
        melee, chosen = bool(self._melee), self._chosen
        entries: Entries = ()
        for name, (member, figures) in self._groups().items():
            alike: dict[object, list[Figure]] = {}
            for figure in figures:
                own = tuple(figure in grant.figures for grant in grants)
                alike.setdefault((_arms(member, figure, melee, chosen), own), []).append(figure)
            for figure, *others in alike.values():
                own_grants = [grant for grant in grants if figure in grant.figures]
                carried = [
                    Carried([self._ready(member, i, p, name, own_grants) for p in profiles], copies)
                    for i, profiles, copies in in_hand(member, figure, melee, chosen)
                ]
                words = (*member.sheet.keywords, *figure.model.keywords)
                entries += usable(
                    carried, self._ruleset, melee=melee, models=1 + len(others), keywords=words
                )
        return entries

    def _stance(self, side: str, unit: Unit, weapons: Entries) -> Stance:
        members, abilities = self._members, self._abilities
        lines = [
            f"{m.sheet.name} is incomplete: {why}" for m in members for why in m.sheet.incomplete
        ]
        lines += [line for member in members for line in member.ignored]
        lines += retinues.without_their_characters(members)
        lines += [*self._left_out, *accounts.not_modelled(abilities, side)]
        unchecked = accounts.unchecked(abilities, side, self._melee)
        waiting = accounts.waiting(abilities, side, self._melee)
        return Stance(unit, weapons, (*dict.fromkeys(lines),), (*unchecked,), (*waiting,))

    def _on_unit(self, grant: Grant) -> bool:
        return grant.figures == self._everyone and not (grant.rule.weapon or grant.rule.extra_range)

    def _known(self, keywords: Iterable[str], owner: str) -> list[str]:
        known, lines = self._ruleset.sift(keywords)
        self._left_out += [f"{owner}: {line}" for line in lines]
        return known

    def _effect(self, grant: Grant) -> Effect:
        effect = grant.rule.effect
        if self._replying and grant.rule.side == "attack":
            effect = self._abilities.while_alive(grant)
        return effect.replace(name=grant.name, keywords=self._known(effect.keywords, grant.name))

    def _ready(
        self, member: Member, item: Wargear, profile: Weapon, bearer: str, grants: Sequence[Grant]
    ) -> Weapon:
        name = profile.name or item.name
        grants = [grant for grant in grants if _is_for(grant, item)]
        effects = [self._effect(g) for g in grants if not g.rule.extra_range or _changes(g)]
        longer = {g.name: g.rule.extra_range for g in grants if self._lengthens(g, profile)}
        weapon = profile.replace(
            name=name,
            bearer=bearer,
            keywords=self._known(profile.keywords, f"{member.sheet.name}, {name}"),
            effects=_distinct([*profile.effects, *effects]),
        )
        if longer and profile.range:
            weapon = weapon.replace(range=profile.range + sum(longer.values()))
        return patches.weapon(self._patches, member, profile, weapon)

    def _lengthens(self, grant: Grant, profile: Weapon) -> bool:
        if profile.melee or not grant.rule.extra_range:
            return False
        known = self._ruleset.sift(profile.keywords)[0]
        has = {"weapon": {keyword_key(self._ruleset.keyword(each).name) for each in known}}
        terms = (parse_term(str(phrase)) for phrase in grant.rule.effect.when)
        return all(term.holds(has) for term in terms if term.is_decided(has))

    def _groups(self) -> dict[str, tuple[Member, list[Figure]]]:
        """The models that share a defence, by the group's name, the rank and file first."""
        grants = self._active("defence")
        for by_weapons in (bool(self._melee), False):
            found: dict[object, tuple[Member, list[Figure]]] = {}
            for member in self._members:
                for figure in member.figures:
                    model = figure.model
                    key = (
                        member,
                        (model.toughness, model.wounds, model.save, model.invuln),
                        (model.keywords, model.damaged_at),
                        tuple(patches.is_for(patch, model) for patch in self._patches),
                        tuple(figure in g.figures and _extra_wounds(g, figure) + 1 for g in grants),
                        by_weapons and _arms(member, figure, True, frozenset()),
                    )
                    found.setdefault(key, (member, []))[1].append(figure)
            if len(found) <= _MOST_MELEE_GROUPS:
                break
        groups: dict[str, tuple[Member, list[Figure]]] = {}
        for member, figures in sorted(found.values(), key=lambda g: (g[0].is_leader, -len(g[1]))):
            dead = (f for f in member.fallen if any(f.model is own.model for own in figures))
            [(name, _)] = Counter(f.model.name for f in (*figures, *dead)).most_common(1)
            names = [name, *(f"{name} {n}" for n in range(2, len(found) + 2))]
            groups[next(each for each in names if each not in groups)] = member, figures
        return groups

    def _unit(self, personal: Sequence[Grant], fields: dict[str, Any]) -> Unit:
        owned = [
            (member, self._group(name, member, own, [g for g in personal if own[0] in g.figures]))
            for name, (member, own) in self._groups().items()
        ]
        groups = retinues.with_unit_toughness(owned, self._left_out)
        # The unit keeps the keywords that all its models have. The rest die with their models.
        shared = [w for w in groups[0]["keywords"] if all(w in g["keywords"] for g in groups)]
        toughness = max(g["toughness"] for g in [g for g in groups if not g["character"]] or groups)
        for group in groups:
            group["keywords"] = [word for word in group["keywords"] if word not in shared]
        if all(group["toughness"] == toughness for group in groups):
            groups = [group | {"toughness": None} for group in groups]
        groups += [fallen_group(member) for member in self._members if member.fallen]
        unit = {"name": self._name, "toughness": toughness, "keywords": shared, "groups": groups}
        return Unit.read(unit | {"points": unit_points(self._members)} | fields)

    def _group(
        self, name: str, member: Member, figures: Sequence[Figure], grants: Sequence[Grant]
    ) -> dict[str, Any]:
        model, sheet = figures[0].model, member.sheet
        words = (*sheet.keywords, *sheet.faction_keywords, *model.keywords)
        group: dict[str, Any] = {
            "name": name,
            "count": len(figures),
            "wounds": max((grant.rule.set_wounds or 0 for grant in grants), default=0),
            "save": model.save,
            "invuln": model.invuln,
            "toughness": model.toughness,
            "character": self.is_character(member, model),
            "keywords": list(dict.fromkeys(words)),
            "points": member.points and round(member.points / member.size, 6),
            "damaged_at": model.damaged_at if self._has_bracket(member) else None,
        }
        group["wounds"] = group["wounds"] or model.wounds
        effects = []
        for grant in grants:
            effect = grant.rule.effect
            group["wounds"] += _extra_wounds(grant, figures[0])
            if not _is_characteristic(grant):
                effects.append(self._effect(grant))
                continue
            group["toughness"] = max(1, group["toughness"] + effect.toughness_modifier)
            for field in _changes(grant) & _ROLLS:
                group[field] = min(getattr(effect, field), group.get(field) or 7)
        group = patches.group(self._patches, model, group | {"effects": _distinct(effects)})
        for left in filter(None, (figure.wounds_left for figure in figures)):
            whose = name if name == sheet.name else f"{sheet.name}: {name}"
            group["wounds_lost"] = wounds_lost(whose, group["wounds"], left)
        return group


_ROLLS = {name for name in DefenceRules.model_fields if name.startswith(("fnp", "invuln"))}


def _changes(grant: Grant) -> set[str]:
    effect = grant.rule.effect
    return {n for n in effect.model_fields_set & CHANGES.keys() if getattr(effect, n) != CHANGES[n]}


def _is_plain(grant: Grant, fields: set[str]) -> bool:
    """Whether a rule always holds, and changes some of these fields and no others."""
    return not grant.rule.effect.when and bool(_changes(grant)) and _changes(grant) <= fields


def _extra_wounds(grant: Grant, figure: Figure) -> int:
    """Wargear adds its wounds for each copy that the model carries."""
    return grant.rule.extra_wounds * max(figure.carries[grant.ability.wargear], 1)


def _is_characteristic(grant: Grant) -> bool:
    """Whether a rule is simply written into a group's profile."""
    return not _changes(grant) or _is_plain(grant, _ROLLS | {"toughness_modifier"})


def _fits_a_group(grant: Grant) -> bool:
    return _is_characteristic(grant) or _changes(grant) <= GROUP_CHANGES


def _distinct(effects: Sequence[Effect]) -> list[Effect]:
    """An ability that two members of a unit have counts once."""
    return [effect for index, effect in enumerate(effects) if effect not in effects[:index]]


def _is_for(grant: Grant, item: Wargear) -> bool:
    return is_for(grant.rule.weapon, item.name)


def _fitting(forms: Sequence[Weapon]) -> Entries:
    """Forms of one ability that are each for some targets only, as a choice among them."""
    if len(forms) > 1 and all(form.effects for form in forms):
        limits = [frozenset(effect.when for effect in form.effects) for form in forms]
        groups = [
            [f for f, own in zip(forms, limits, strict=True) if own == each]
            for each in dict.fromkeys(limits)
        ]
        return (OneOf.read({"one_of": groups}),) if len(groups) > 1 else tuple(forms)
    return tuple(forms)


def _negated(phrase: str) -> str:
    return phrase.removeprefix("not ") if phrase.startswith("not ") else f"not {phrase}"


def in_hand(
    member: Member, figure: Figure, melee: bool, chosen: frozenset[int]
) -> list[tuple[Wargear, list[Weapon], int]]:
    """A model's weapons that have a profile to use, those profiles, and its number of each."""
    return [
        (item, profiles, copies)
        for item in member.sheet.wargear
        if (copies := figure.carries[item.key])
        and (
            profiles := [
                p for p in item.profiles if p.melee == melee and (not chosen or id(p) in chosen)
            ]
        )
    ]


def _arms(member: Member, figure: Figure, melee: bool, chosen: frozenset[int]) -> object:
    return tuple((item.key, copies) for item, _, copies in in_hand(member, figure, melee, chosen))
