"""A selection, as the units and weapons of a scenario."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from oddsmith.datasheets.abilities.wording import summary
from oddsmith.datasheets.catalogue import Catalogue, Selection
from oddsmith.datasheets.lookup import counted, leads
from oddsmith.datasheets.records import MAX_MODELS, Wargear
from oddsmith.errors import InputError, shown
from oddsmith.fielding.equip import Figure, Part, arm, equip, items_named
from oddsmith.fielding.switches import Abilities, Grant, Switches
from oddsmith.names import name_key, stem, suggest
from oddsmith.warhammer.rules.conditions import keyword_key
from oddsmith.warhammer.rules.effects import CHANGES, GROUP_CHANGES, DefenceRules, Effect
from oddsmith.warhammer.rules.loadout import Carried, Entries, usable
from oddsmith.warhammer.rules.profiles import Unit, Weapon
from oddsmith.warhammer.rules.ruleset_files import load_ruleset

_MOST_MELEE_GROUPS = 4
"""Models that fight differently get groups of their own, so that an exchange knows which
weapons are lost, unless that would leave the defender too many orders to choose from."""


class Mustered:
    """A unit and its leaders, equipped, with their abilities settled.

    `melee=None` asks for a unit that holds its rules for both shooting and fighting.
    """

    def __init__(self, catalogue: Catalogue, selection: Selection, switches: Switches) -> None:
        for sheet in (each.datasheet for each in (selection, *selection.leaders)):
            if not sheet.models:
                raise InputError(f"{sheet.name} is incomplete: {'; '.join(sheet.incomplete)}")
        self.edition = selection.datasheet.edition
        self.parts = [equip(selection), *(equip(leader, True) for leader in selection.leaders)]
        self._catalogue, self._switches = catalogue, switches
        self._ruleset = load_ruleset(self.edition)
        self.abilities = Abilities(catalogue, self.parts, switches)
        self._everyone = frozenset(figure for part in self.parts for figure in part.figures)
        self._left_out: dict[str, None] = {}

    @property
    def name(self) -> str:
        """Such as "5 Ash Wardens + Warden Captain"."""
        return " + ".join(
            f"{len(part.figures)} " * (len(part.figures) > 1) + part.sheet.name
            for part in self.parts
        )

    @property
    def points(self) -> float | None:
        """Its price with its leaders', if all are known."""
        prices = [part.points for part in self.parts if part.points is not None]
        return sum(prices) if len(prices) == len(self.parts) else None

    def attacker(self, melee: bool | None = None) -> Unit:
        """The unit as it attacks. Its groups are there for its own losses."""
        grants = self.abilities.active("attack", melee)
        effects = [self._effect(grant) for grant in grants if self._on_unit(grant)]
        spread = [g for g in self.abilities.active("defence", melee) if _fits_a_group(g)]
        return self._unit(melee, spread, {"effects": _distinct(effects)})

    def target(self, melee: bool | None = None) -> Unit:
        """The unit as it is attacked."""
        grants = self.abilities.active("defence", melee)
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
                self._left_out[f"{self.name}: {grant.name} ({reason})"] = None
        return self._unit(melee, personal, {"effects": _distinct(effects), "stealth": stealth})

    def weapons(
        self, melee: bool, only: Sequence[str] = (), *, striking_back: bool = False
    ) -> Entries:
        """What it attacks with: everything, or `only` the weapons and profiles named.

        A named weapon that nobody carries is taken as its options allow, and a number before
        the name says how many. Weapons that are `striking_back` carry the unit's effects too.
        """
        chosen = self._choose(only, melee) if only else None
        grants = self.abilities.active("attack", melee)
        grants = [grant for grant in grants if striking_back or not self._on_unit(grant)]
        entries: Entries = ()
        for name, (part, figures) in self._groups(melee).items():
            alike: dict[object, list[Figure]] = {}
            for figure in figures:
                own = tuple(figure in grant.figures for grant in grants)
                alike.setdefault((_arms(part, figure, melee, chosen), own), []).append(figure)
            for figure, *others in alike.values():
                own_grants = [grant for grant in grants if figure in grant.figures]
                carried = [
                    Carried([self._ready(part, i, p, name, own_grants) for p in profiles], copies)
                    for i, profiles, copies in _carried(part, figure, melee, chosen)
                ]
                words = (*part.sheet.keywords, *figure.model.keywords)
                entries += usable(
                    carried, self._ruleset, melee=melee, models=1 + len(others), keywords=words
                )
        return entries

    def carried(self) -> list[Weapon]:
        """Every profile of every weapon that it carries, with no choice made among them."""
        return [
            self._ready(part, item, profile, "", []).replace(count=count)
            for part in self.parts
            for item in part.sheet.wargear
            if (count := sum(figure.carries[item.key] for figure in part.figures))
            for profile in item.profiles
        ]

    def ignored(self, side: str) -> list[str]:
        """The rules not applied on this side, among them those met in building it so far."""
        lines = [
            f"{part.sheet.name} is incomplete: {reason}"
            for part in self.parts
            for reason in part.sheet.incomplete
        ]
        if side == "attack":
            lines += [line for part in self.parts for line in part.ignored]
            lines += [
                f"{self.name}: {grant.name} (it is for {grant.rule.weapon!r}, which the unit lacks)"
                for grant in self.abilities.active(side, None)
                if grant.rule.weapon
                and not any(_is_for(grant, i) for p in self.parts for i in p.sheet.wargear)
            ]
        return [*lines, *self._left_out, *self.abilities.not_modelled(side)]

    def lost_in_strike_back(self) -> list[str]:
        """The attacker's defences that a scenario has no place for."""
        return [
            f"{self.name}: {grant.name} (left out only when the target strikes back)"
            for grant in self.abilities.active("defence", True)
            if not _fits_a_group(grant) and not _is_plain(grant, {"stealth"})
        ]

    def notes(self) -> list[str]:
        """Where its data came from, and what was assumed."""
        used = {(part.sheet.source, part.sheet.edition) for part in self.parts}
        lines = [
            " ".join(filter(None, ("Data:", o.source, o.version, f"({o.edition}).", o.credit)))
            for o in self._catalogue.origins()
            if (o.source, o.edition) in used
        ]
        for part in self.parts:
            lines += [f"{part.sheet.name}: {guess}" for guess in part.sheet.guesses]
            lines += [*part.selection.notes, *part.notes]
            if part.is_leader and not leads(part.sheet, self.parts[0].sheet):
                unit = self.parts[0].sheet.name
                lines.append(f"The data does not say that {part.sheet.name} can join {unit}.")
        return lines

    def _on_unit(self, grant: Grant) -> bool:
        return grant.figures == self._everyone and not grant.rule.weapon

    def _known(self, keywords: Iterable[str], owner: str) -> list[str]:
        known = []
        for text in keywords:
            try:
                self._ruleset.keyword(text)
            except InputError:
                reason = f"the {self.edition} rules here have no such weapon keyword"
                self._left_out[f"{owner}: {text} ({reason})"] = None
            else:
                known.append(text)
        return known

    def _effect(self, grant: Grant) -> Effect:
        effect = grant.rule.effect
        return effect.replace(name=grant.name, keywords=self._known(effect.keywords, grant.name))

    def _ready(
        self, part: Part, item: Wargear, profile: Weapon, bearer: str, grants: Sequence[Grant]
    ) -> Weapon:
        name = profile.name or item.name
        effects = [self._effect(grant) for grant in grants if _is_for(grant, item)]
        return profile.replace(
            name=name,
            bearer=bearer,
            keywords=self._known(profile.keywords, f"{part.sheet.name}, {name}"),
            effects=_distinct([*profile.effects, *effects]),
        )

    def _choose(self, only: Sequence[str], melee: bool) -> set[int]:
        """The identities of the profiles that these names mean, handed out if need be."""
        chosen: set[int] = set()
        for text in only:
            count, name = None, text
            if not any(_profiles_named(part, text) for part in self.parts):
                count, name = counted(text)
            if count is not None and not 0 < count <= MAX_MODELS:
                raise InputError(f"{shown(text)}: give from 1 to {MAX_MODELS}.", field="weapons")
            named = [(p, i, w) for p in self.parts for i, w in _profiles_named(p, name)]
            if not (fitting := [each for each in named if each[2].melee == melee]):
                raise InputError(self._no_weapon(name, melee, bool(named)), field="weapons")
            held = [(p, i, w) for p, i, w in fitting if any(f.carries[i.key] for f in p.figures)]
            part, item, _ = (held or fitting)[0]
            arm(part, item, count)
            meant = held if held and count is None else [e for e in fitting if e[1] is item]
            chosen |= {id(profile) for *_, profile in meant}
        self.abilities = Abilities(self._catalogue, self.parts, self._switches)
        return chosen

    def _no_weapon(self, name: str, melee: bool, other_kind: bool) -> str:
        if other_kind:
            fix = "a ranged weapon. Leave out --melee" if melee else "a melee weapon. Add --melee"
            return f"{shown(name)} is {fix}."
        items = [item for part in self.parts for item in part.sheet.wargear]
        known = {p.name or i.name: 0 for i in items for p in i.profiles if p.melee == melee}
        return f"{self.name} has no weapon {shown(name)}. {suggest(name, known) if known else ''}"

    def _groups(self, melee: bool | None) -> dict[str, tuple[Part, list[Figure]]]:
        """The models that share a defence, by the group's name, the rank and file first."""
        grants = self.abilities.active("defence", melee)
        for by_weapons in (bool(melee), False):
            found: dict[object, tuple[Part, list[Figure]]] = {}
            for part in self.parts:
                for figure in part.figures:
                    model = figure.model
                    key = (
                        part,
                        (model.toughness, model.wounds, model.save, model.invuln),
                        (model.keywords, model.damaged_at),
                        tuple(figure in g.figures and _extra_wounds(g, figure) + 1 for g in grants),
                        by_weapons and _arms(part, figure, True, None),
                    )
                    found.setdefault(key, (part, []))[1].append(figure)
            if len(found) <= _MOST_MELEE_GROUPS:
                break
        groups: dict[str, tuple[Part, list[Figure]]] = {}
        for part, figures in sorted(found.values(), key=lambda g: (g[0].is_leader, -len(g[1]))):
            [(name, _)] = Counter(figure.model.name for figure in figures).most_common(1)
            names = [name, *(f"{name} {n}" for n in range(2, len(found) + 2))]
            groups[next(each for each in names if each not in groups)] = part, figures
        return groups

    def _unit(self, melee: bool | None, personal: Sequence[Grant], fields: dict[str, Any]) -> Unit:
        groups = [
            self._group(name, part, figures, [g for g in personal if figures[0] in g.figures])
            for name, (part, figures) in self._groups(melee).items()
        ]
        # The unit keeps the keywords that all its models have. The rest die with their models.
        shared = [w for w in groups[0]["keywords"] if all(w in g["keywords"] for g in groups)]
        toughness = max(g["toughness"] for g in groups if not g["character"])
        for group in groups:
            group["keywords"] = [word for word in group["keywords"] if word not in shared]
        if all(group["toughness"] == toughness for group in groups):
            groups = [group | {"toughness": None} for group in groups]
        unit = {"name": self.name, "toughness": toughness, "keywords": shared, "groups": groups}
        return Unit.read(unit | {"points": self.points} | fields)

    def _group(
        self, name: str, part: Part, figures: Sequence[Figure], grants: Sequence[Grant]
    ) -> dict[str, Any]:
        model, sheet = figures[0].model, part.sheet
        marked = [m for m in sheet.models if "character" in map(keyword_key, m.keywords)]
        words = (*sheet.keywords, *sheet.faction_keywords, *model.keywords)
        group: dict[str, Any] = {
            "name": name,
            "count": len(figures),
            "wounds": max((grant.rule.set_wounds or 0 for grant in grants), default=0),
            "save": model.save,
            "invuln": model.invuln,
            "toughness": model.toughness,
            "character": part.is_leader and (not marked or model in marked),
            "keywords": list(dict.fromkeys(words)),
            "points": part.points and round(part.points / len(part.figures), 6),
            "damaged_at": model.damaged_at,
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
        return group | {"effects": _distinct(effects)}


def muster(
    catalogue: Catalogue,
    selection: Selection,
    switches: Switches = Switches(),  # noqa: B008
) -> Mustered:
    """Equip a selection and settle its abilities."""
    return Mustered(catalogue, selection, switches)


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
    return stem(grant.rule.weapon) in stem(item.name)


def _carried(
    part: Part, figure: Figure, melee: bool, chosen: set[int] | None
) -> list[tuple[Wargear, list[Weapon], int]]:
    """A model's weapons that have a profile to use, those profiles, and its number of each."""
    return [
        (item, profiles, copies)
        for item in part.sheet.wargear
        if (copies := figure.carries[item.key])
        and (
            profiles := [
                p for p in item.profiles if p.melee == melee and (not chosen or id(p) in chosen)
            ]
        )
    ]


def _arms(part: Part, figure: Figure, melee: bool, chosen: set[int] | None) -> object:
    return tuple((item.key, copies) for item, _, copies in _carried(part, figure, melee, chosen))


def _profiles_named(part: Part, name: str) -> list[tuple[Wargear, Weapon]]:
    """By the weapon's name, the profile's, or the end of that, as in "supercharge"."""
    if whole := [(item, p) for item in items_named(part.sheet, name) for p in item.profiles]:
        return whole
    key = name_key(name)
    return [
        (item, profile)
        for item in part.sheet.wargear
        for profile in item.profiles
        if name_key(profile.name) in (key, f"{name_key(item.name)} {key}")
    ]
