"""A datasheet while an importer gathers it, and the steps that every prose source shares."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from oddsmith.datasheets import statlines
from oddsmith.datasheets.abilities import book
from oddsmith.datasheets.abilities.core import core_ability
from oddsmith.datasheets.abilities.reader import Interpreter
from oddsmith.datasheets.abilities.relevance import affects_odds, may_change
from oddsmith.datasheets.abilities.rules import owned_by
from oddsmith.datasheets.abilities.vocabulary import Vocabulary
from oddsmith.datasheets.markup import plain
from oddsmith.datasheets.records import (
    OUTDATED,
    Ability,
    Datasheet,
    Imported,
    Model,
    Origin,
    Report,
    Rule,
    Wargear,
)
from oddsmith.datasheets.statlines import Statline
from oddsmith.errors import InputError, shown
from oddsmith.names import mentions, name_key
from oddsmith.warhammer.rules.effects import Effect

FACTION_NAMES = {
    "Space Marines": "Adeptus Astartes",
    "Imperial Agents": "Agents of the Imperium",
    "Daemons": "Chaos Daemons",
    "Craftworlds": "Aeldari",
    "Asuryani": "Aeldari",
    "Heretic Astartes": "Chaos Space Marines",
    "Legiones Daemonica": "Chaos Daemons",
    "Black Templar": "Black Templars",
    "Votann": "Leagues of Votann",
}
"""Factions that the sources name differently, with the name that the default source uses."""

_DAMAGED = re.compile(
    r"(?i)while this model has \d+-\d+ wounds remaining, (?:subtract \d+ from [\w' ]+ objective "
    r"control characteristic,? and )?each time (?:this model|it) makes an attack, subtract 1 from "
    r"the hit roll\.?"
)


class Written(NamedTuple):
    """An ability as its source gives it."""

    name: str
    text: str
    kind: str = "unit"
    wargear: str = ""
    models: tuple[str, ...] = ()
    """The kinds of model that have it, if not all do."""
    condition: str = ""
    """What must be so for the unit to have it at all."""
    faction: str = ""
    detachment: str = ""
    cost: float | None = None
    phases: tuple[str, ...] = ()
    turn: str = ""
    keywords: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    psychic: bool = False


_OF_A_SHARED_ABILITY = ("faction", "detachment", "cost", "phases", "turn", "keywords", "excludes")


@dataclass
class Draft:
    """The parts of a datasheet. Models are plain fields until `finish` checks them."""

    name: str
    faction: str
    id: str = ""
    legends: bool = False
    keywords: list[str] = field(default_factory=list)
    faction_keywords: list[str] = field(default_factory=list)
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    sizes: list[dict[str, Any]] = field(default_factory=list)
    wargear: dict[str, Wargear] = field(default_factory=dict)
    options: list[dict[str, Any]] = field(default_factory=list)
    limits: list[dict[str, Any]] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    written: list[Written] = field(default_factory=list)
    abilities: list[Ability] = field(default_factory=list)
    leads: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    incomplete: list[str] = field(default_factory=list)
    translations: dict[str, str] = field(default_factory=dict)

    def add_wargear(self, name: str, lines: Sequence[Statline] = (), points: float = 0) -> str:
        """List an item, once however often it is met, and return its key."""
        profiles, read = [], []
        for line in lines:
            try:
                weapon, guesses = statlines.read_weapon(line)
            except InputError as error:
                self.incomplete.append(f"the profile of {line.name} cannot be read: {error}")
            else:
                profiles.append(weapon)
                read.append(line)
                self.guesses += guesses
        key, copy = name, 1
        while key in self.wargear and list(self.wargear[key].profiles) != profiles:
            copy += 1
            key = f"{name} ({copy})"
        if key not in self.wargear:
            self.wargear[key] = _wargear(name, key if copy > 1 else "", tuple(read), points)
        return key

    def add_model(self, name: str, toughness: str, wounds: str, save: str, **more: Any) -> bool:
        """List a kind of model, or else say why the datasheet is incomplete."""
        printed = {"toughness": toughness, "wounds": wounds, "save": save}
        for stat, value in printed.items():
            if "*" in value:
                self.guesses.append(f"{name}: {stat} {value} was read without its footnote")
        try:
            read = _statline(*(value.strip("* ") for value in printed.values()))
            self.models[name] = {"name": name, "wargear": {}} | read | more
        except InputError as error:
            self.incomplete.append(f"the profile of {name} cannot be read: {error}")
        return name in self.models

    def add_invulnerable(self, models: Iterable[str], printed: str, note: str) -> None:
        """Give these models a save, as far as the note beside it allows."""
        note = plain(note)
        try:
            always, limited = statlines.read_invulnerable(printed, note)
        except InputError:
            self.incomplete.append(f"the invulnerable save {shown(printed)} cannot be read")
            return
        models = self._named_in(note, list(models))
        if "*" in printed and not note and always:
            condition = "its save has a footnote that the source leaves out"
            self._defend("Invulnerable Save", "", models, Effect(invuln=always), condition)
        elif always:
            for name in models:
                self.models[name]["invuln"] = always
        for kind, value in limited.items():
            self._defend("Invulnerable Save", note, models, Effect(invuln=value, when=(kind,)))
        if re.search(r"(?i)first time", note):
            lost = "the save is lost when it first fails"
            self.abilities.append(
                Ability(name="Invulnerable Save", not_modelled=lost, side="defence")
            )

    def _named_in(self, note: str, models: list[str]) -> list[str]:
        if len(self.models) < 2:
            return models
        named = [name for name in self.models if mentions(note, _without_wargear(name))]
        if "excluding" in note.lower():
            return [name for name in models if name not in named]
        if not named and re.search(r"(?i)models? only|^(?!.*(?:this|models)).* has an? ", note):
            self.guesses.append(
                f"no model matches the note {shown(note)} on a save, so all have it"
            )
        return [name for name in models if name in named or not named]

    def _defend(
        self, name: str, text: str, models: Sequence[str], effect: Effect, condition: str = ""
    ) -> None:
        rules = tuple(
            Rule(side="defence", effect=effect, scope="model", model=model, condition=condition)
            for model in ([""] if set(models) >= set(self.models) else models)
        )
        self.abilities.append(Ability(name=name, kind="core", text=text, rules=rules))

    def add_core(self, name: str, models: Sequence[str] = (), condition: str = "") -> None:
        """A core ability, with its value in its name. Only three change an attack's odds."""
        ability = core_ability(name) or Ability(name=name, kind="core")
        if not ability.rules and re.fullmatch(r"(?i)feel no pain:? *[^: ].*", name):
            ability = Ability(name=name, not_modelled="its value cannot be read", side="defence")
        elif match := re.fullmatch(r"(?i)damaged:? (\d{1,3})", name):
            self._damage_at(int(match[1]))
        self.abilities.append(
            self._fitted(ability, Written(name, "", "core", "", (*models,), condition))
        )

    def add_damaged(self, text: str) -> None:
        """The damaged bracket. The ruleset holds its usual penalty to hit."""
        text = plain(text).replace("\n", " ")
        bracket = re.search(r"\d+ ?- ?(\d{1,3})", text)
        if bracket and re.search(r"(?i)subtract 1 from the hit roll|-1 to hit", text):
            self._damage_at(int(bracket[1]))
        if book.known(text):
            self.written.append(Written("Damaged", text))
            return
        unusual = affects_odds(text) and not _DAMAGED.fullmatch(text)
        gap = f"when damaged, it {may_change(text)}" if unusual else ""
        self.abilities.append(Ability(name="Damaged", text=text, not_modelled=gap, side="attack"))

    def _damage_at(self, wounds: int) -> None:
        for model in self.models.values():
            if model["wounds"] > wounds:
                model["damaged_at"] = wounds

    def finish(self, origin: Origin, interpreter: Interpreter) -> Datasheet:
        """The checked datasheet."""
        for written in dict.fromkeys(self.written):
            if statlines.names_weapon_keyword(written.name):
                self._set_conversion(written)
            else:
                ability = interpreter.read(
                    written.name, written.text, written.kind, written.psychic
                )
                self.abilities.append(self._fitted(ability, written))
        sizes = [
            size | {"models": models}
            for size in self.sizes
            if (models := {m: n for m, n in size["models"].items() if n and m in self.models})
        ]
        if not self.models and not self.incomplete:
            self.incomplete.append("the source gives it no model profile")
        weapons = {key for key, item in self.wargear.items() if item.profiles}
        if weapons and not any(weapons & model["wargear"].keys() for model in self.models.values()):
            self.incomplete.append("the source does not say which of its weapons it starts with")
        return Datasheet.read(
            {
                "name": self.name,
                "faction": self.faction,
                "edition": origin.edition,
                "source": origin.source,
                "id": self.id,
                "legends": self.legends,
                "models": list(self.models.values()),
                "sizes": sizes,
                "translations": self.translations,
                "wargear": tuple(self.wargear.values()),
                "options": _distinct(self.options),
                "limits": _distinct(self.limits),
                "doubts": _distinct(self.doubts),
                "abilities": _merged(self.abilities),
            }
            | {
                name: tuple(dict.fromkeys(getattr(self, name)))
                for name in ("keywords", "faction_keywords", "leads", "guesses", "incomplete")
            }
        )

    def _set_conversion(self, written: Written) -> None:
        """Conversion begins at a distance that only each datasheet's own text gives."""
        match = re.search(r'more than (\d+)"', plain(written.text))
        if written.name.lower() != "conversion" or not match:
            return
        for key, item in self.wargear.items():
            profiles = [
                weapon.replace(
                    keywords=[
                        f"{word} {match[1]}" if word.lower() == "conversion" else word
                        for word in weapon.keywords
                    ]
                )
                for weapon in item.profiles
            ]
            self.wargear[key] = item.replace(profiles=profiles)

    def _fitted(self, ability: Ability, written: Written) -> Ability:
        """The ability as this unit has it."""
        changes: dict[str, Any] = {"wargear": written.wargear} if written.wargear else {}
        checked = ability.basis == "book"
        rules = [r for r in ability.rules if checked or not r.weapon or self._has_one(r.weapon)]
        if len(rules) < len(ability.rules):
            unsure = "it is not clear which weapon it names"
            changes["not_modelled"] = f"{ability.not_modelled} {unsure}".strip()
        rules = rules if checked else owned_by(self.name, rules)
        if written.models and not set(written.models) >= set(self.models):
            rules = [
                rule.replace(model=name) if rule.scope == "model" else rule
                for rule in rules
                for name in written.models[: None if rule.scope == "model" else 1]
            ]
        shared = written.models and any(rule.scope == "unit" for rule in rules)
        if shared and self.sizes[0]["models"].keys().isdisjoint(written.models):
            optional = f"the unit includes {written.models[0]}"
            rules = [_provided(r, optional) if r.scope == "unit" else r for r in rules]
        if written.condition:
            rules = [
                r if checked and r.condition else _provided(r, written.condition) for r in rules
            ]
        if ability.rules:
            changes["rules"] = tuple(rules)
        return ability.model_copy(update=changes) if changes else ability

    def _has_one(self, weapon: str) -> bool:
        return (
            len({item.name for item in self.wargear.values() if mentions(item.name, weapon)}) == 1
        )

    def all_keywords(self) -> list[str]:
        """Those of the unit, its faction and its models."""
        of_models = [word for model in self.models.values() for word in model.get("keywords", ())]
        return [*self.keywords, *self.faction_keywords, *of_models]


@lru_cache(maxsize=8192)
def _wargear(name: str, key: str, lines: tuple[Statline, ...], points: float) -> Wargear:
    profiles = tuple(statlines.read_weapon(line)[0] for line in lines)
    return Wargear(name=name, id=key, profiles=profiles, points=points or None)


@lru_cache(maxsize=1024)
def _statline(toughness: str, wounds: str, save: str) -> dict[str, int]:
    printed = {"toughness": toughness, "wounds": wounds, "save": save}
    model = Model.read({"name": "any"} | printed)
    return {stat: getattr(model, stat) for stat in printed}


def _provided(rule: Rule, condition: str) -> Rule:
    return rule.replace(condition=f"{condition}; {rule.condition}".removesuffix("; "))


def _without_wargear(model: str) -> str:
    return re.split(r"(?i) (?:w/|with |\()", model)[0]


def _distinct(items: list[Any]) -> list[Any]:
    return [item for index, item in enumerate(items) if item not in items[:index]]


def _merged(abilities: list[Ability]) -> tuple[Ability, ...]:
    """One ability for each name and item, so that none is applied twice."""
    by_name: dict[tuple[str, str], Ability] = {}
    for ability in abilities:
        first = by_name.setdefault((name_key(ability.name), ability.wargear), ability)
        if first is not ability:
            by_name[name_key(ability.name), ability.wargear] = first.replace(
                rules=_distinct([*first.rules, *ability.rules]),
                not_modelled=first.not_modelled or ability.not_modelled,
            )
    return tuple(by_name.values())


def assemble(
    origin: Origin, drafts: list[Draft], shared: Iterable[Written], report: Report
) -> Imported:
    """Finish every draft, and the abilities that are on no datasheet, adding to the report."""
    interpreter = Interpreter(Vocabulary(word for each in drafts for word in each.all_keywords()))
    namesakes = Counter((draft.faction, name_key(draft.name)) for draft in drafts)
    sheets: dict[str, Datasheet] = {}
    skipped = list(report.skipped)
    for draft in drafts:
        if namesakes[draft.faction, name_key(draft.name)] == 1:
            draft.id = ""
        try:
            sheet = draft.finish(origin, interpreter)
        except InputError as error:
            skipped.append(f"{draft.name} ({draft.faction}): {error}")
        else:
            sheets[sheet.key] = sheet
    abilities = [
        interpreter.read(each.name, each.text, each.kind).model_copy(
            update={name: getattr(each, name) for name in _OF_A_SHARED_ABILITY}
        )
        for each in dict.fromkeys(shared)
    ]
    old = dict.fromkeys(sheet.faction for sheet in sheets.values() if OUTDATED in sheet.guesses)
    guessed = [f"from an older codex, so 40kdc comes first: {', '.join(old)}"] if old else []
    guessed += [
        f"{sheet.name} ({sheet.faction}): {guess}"
        for sheet in sheets.values()
        for guess in sheet.guesses
        if guess != OUTDATED
    ]
    skipped += unknown_keywords(sheets.values())
    return Imported(
        origin=origin,
        datasheets=tuple(sheets.values()),
        abilities=(*abilities, *book.lent(sheets.values())),
        report=Report(report.read, (*report.guessed, *guessed), tuple(skipped)),
    )


def unknown_keywords(sheets: Iterable[Datasheet]) -> list[str]:
    """A line for each weapon keyword that the shipped rules lack, naming one unit that has it."""
    units = {
        word: sheet.name
        for sheet in sheets
        for item in sheet.wargear
        for weapon in item.profiles
        for word in weapon.keywords
    }
    return [
        f"{unit}: no rule for the weapon keyword {word!r}"
        for word, unit in units.items()
        if not statlines.is_weapon_keyword(word)
    ]
