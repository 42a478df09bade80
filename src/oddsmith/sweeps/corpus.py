"""The weapons and units of a sweep, stripped of all that cannot change a result."""

import json
import re
from collections.abc import Sequence
from hashlib import blake2b
from typing import Annotated, Any, NamedTuple

from oddsmith import reading, values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue, Entry, Scope, Selection
from oddsmith.datasheets.records import EDITIONS, Ability, Datasheet
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.errors import InputError, shown
from oddsmith.fielding import accounts
from oddsmith.fielding.fielded import lines, muster
from oddsmith.names import holds, name_key, nearest, offer
from oddsmith.values import Value
from oddsmith.warhammer.bulk.setting import Setting
from oddsmith.warhammer.compile.active_effects import keyword_use
from oddsmith.warhammer.compile.compiler import Compiler
from oddsmith.warhammer.compile.salvo import gather
from oddsmith.warhammer.rules.fields import Names, Text
from oddsmith.warhammer.rules.profiles import ModelGroup, Unit, Weapon
from oddsmith.warhammer.rules.ruleset_files import load_ruleset

_TESTS_A_NAME = re.compile(r"(?i)named *:")
_ANYONE = Unit(toughness=4, groups=(ModelGroup(wounds=1, save=4),))


class Filter(Value):
    """Which datasheets to sweep. A blank field allows any, and a list any of its entries."""

    faction: Text = ""
    target_faction: Text = ""
    attackers: Names = ()
    targets: Names = ()
    weapons: Names = ()
    melee: Annotated[bool | None, values.read_by(reading.yes_or_no)] = None


class Side(NamedTuple):
    """The weapons, or the units."""

    rows: list[dict[str, Any]]
    """One for each on a datasheet, as the store lists it."""
    texts: dict[int, str]
    """Each distinct one as JSON, by its digest."""


class Corpus(NamedTuple):
    """All that a sweep runs over."""

    weapons: Side
    units: Side
    ignored: list[str]
    skipped: list[str]


def edition_of(catalogue: Catalogue, scope: Scope) -> str:
    """The edition asked for, or else the newest that the scope holds."""
    held = {entry.edition for entry in lookup.in_scope(catalogue, scope._replace(faction=""))}
    return next((edition for edition in EDITIONS if edition in held), EDITIONS[0])


def read_corpus(catalogue: Catalogue, scope: Scope, wanted: Filter, setting: Setting) -> Corpus:
    """Every weapon profile and every unit in a scope that a filter lets through."""
    theirs = scope._replace(faction=wanted.target_faction)
    attackers = _entries(catalogue, scope, wanted.attackers, "attackers")
    targets = _entries(catalogue, theirs, wanted.targets, "targets")
    keys = list(dict.fromkeys(attackers + targets))
    sheets = dict(zip(keys, lookup.corrected(catalogue, keys), strict=True))
    corpus = Corpus(Side([], {}), Side([], {}), [], [])
    _add_units(corpus, {key: sheets[key] for key in targets}, _ArmyRules(catalogue))
    _add_weapons(corpus, {key: sheets[key] for key in attackers}, wanted, setting)
    for side, what in ((corpus.weapons, "weapon"), (corpus.units, "unit")):
        if not side.rows:
            why = corpus.skipped[0] if corpus.skipped else "Loosen the filters."
            raise InputError(f"there is no {what} to sweep. {why}")
    return corpus


def read_again(catalogue: Catalogue, attackers: set[str], targets: set[str]) -> Corpus:
    """The weapons and units of these datasheets, each under its own edition's rules."""
    keys = sorted(attackers | targets)
    sheets = dict(zip(keys, lookup.corrected(catalogue, keys), strict=True))
    corpus = Corpus(Side([], {}), Side([], {}), [], [])
    _add_units(corpus, {key: sheets[key] for key in sorted(targets)}, _ArmyRules(catalogue))
    for edition in EDITIONS:
        own = {key: sheets[key] for key in sorted(attackers) if sheets[key].edition == edition}
        _add_weapons(corpus, own, Filter(), Setting.read({"ruleset": load_ruleset(edition)}))
    return corpus


def _check_named(field: str, texts: Sequence[str], names: set[str]) -> None:
    for text in texts:
        if not name_key(text) or not any(holds(name, text) for name in names):
            hint = offer(nearest(text, sorted(names)), "Check the other filters too.")
            raise InputError(f"no name holds {shown(text)}. {hint}", field=field)


def _entries(catalogue: Catalogue, scope: Scope, texts: Sequence[str], field: str) -> list[str]:
    entries: list[Entry] = lookup.in_scope(catalogue, scope)
    _check_named(field, texts, {entry.name for entry in entries})
    return [e.key for e in entries if not texts or any(holds(e.name, text) for text in texts)]


def _add_weapons(
    corpus: Corpus, sheets: dict[str, Datasheet], wanted: Filter, setting: Setting
) -> None:
    profiles = [
        (key, sheet, index, profile.name or item.name, profile)
        for key, sheet in sheets.items()
        for index, (item, profile) in enumerate(
            ((item, profile) for item in sheet.wargear for profile in item.profiles), 1
        )
        if wanted.melee in (None, profile.melee)
    ]
    _check_named("weapons", wanted.weapons, {name for *_, name, _ in profiles})
    compiler = Compiler(setting.against(_ANYONE))
    rules = (text_of(setting.to_data()), *corpus.units.texts.values())
    names_matter = any(map(_TESTS_A_NAME.search, rules))
    known: dict[object, tuple[int, list[str]] | InputError] = {}
    found: dict[int, tuple[Any, ...]] = {}
    for key, sheet, index, name, profile in profiles:
        if wanted.weapons and not any(holds(name, text) for text in wanted.weapons):
            continue
        kept = name if names_matter or profile.effects else ""
        fields = vars(profile) | {"name": kept, "extra": None}
        if (entry := known.get(likeness := tuple(fields.values()))) is None:
            try:
                data, left_out = _stripped(profile, kept, compiler)
            except InputError as error:
                entry = known[likeness] = error
            else:
                number = digest(text := text_of(data))
                entry = known[likeness] = number, left_out
                found[number] = (profile.damage, profile.ap, text)
        if isinstance(entry, InputError):
            corpus.skipped.append(f"{sheet.name}, {name}: {entry}")
            continue
        corpus.ignored.extend(f"{sheet.name}, {name}: {line}" for line in entry[1])
        corpus.weapons.rows.append(
            {"key": f"{key}#{index}", "unit_key": key, "digest": entry[0], "name": name}
            | {"attacker": sheet.name, "faction": sheet.faction, "melee": profile.melee}
        )
    # Weapons of one damage and AP meet the same response tables, so they share a chunk. Random
    # damage is the slowest, and goes first so that no core waits for it at the end.
    order = sorted(found, key=found.__getitem__, reverse=True)
    corpus.weapons.texts.update((n, found[n][2]) for n in order)


def _stripped(profile: Weapon, name: str, compiler: Compiler) -> tuple[dict[str, Any], list[str]]:
    """One copy of a weapon as plain data, and a line for each keyword that is not applied."""
    known, lines = compiler.ruleset.sift(profile.keywords)
    uses = [keyword_use(compiler.ruleset, text) for text in known]
    lines += [use.notice for use in uses if use.notice]
    data = _stated(profile, {"name", "keywords", "count", "bearer", "extra"})
    data |= {"name": name, "keywords": [use.spelling for use in uses]}
    if profile.skill is None or profile.effects or profile.attacks.max > 50:
        [salvo] = gather(compiler, [Weapon.read(data)])
        salvo.batch(compiler.target.first_view)
    return data, lines


class _ArmyRules(Snapshot):
    """The shared abilities that a unit has without a detachment, read once for all units."""

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self._catalogue = catalogue
        self._rules: dict[tuple[str, str], list[Ability]] = {}

    def abilities(self, source: str, edition: str, factions: Sequence[str] | None) -> list[Ability]:
        if (source, edition) not in self._rules:
            every = self._catalogue.abilities(source, edition, None)
            self._rules[source, edition] = [
                each
                for each in every
                if not (each.detachment or each.owner or each.kind == "stratagem")
            ]
        return [a for a in self._rules[source, edition] if a.faction in ("", *(factions or ()))]


def _add_units(corpus: Corpus, sheets: dict[str, Datasheet], rules: Catalogue) -> None:
    for key, sheet in sheets.items():
        try:
            fielded = muster(rules, Selection(sheet))
            unit, _, ignored, *_ = fielded.defence(None)
        except InputError as error:
            corpus.skipped.append(f"{sheet.name}: {error}" if sheet.models else str(error))
            continue
        assert fielded.abilities
        text = text_of(_bare(unit))
        corpus.units.texts[number := digest(text)] = text
        corpus.units.rows.append(
            {"key": key, "unit_key": key, "digest": number, "name": sheet.name}
            | {"faction": sheet.faction, "models": sum(group.count for group in unit.groups)}
            | {"points": unit.points, "group_names": unit.names}
            | {"not_applied": lines(*ignored, *accounts.gaps(fielded.abilities, "defence", None))}
        )


def _bare(unit: Unit) -> dict[str, Any]:
    """A unit as plain data, without its prices and any name that nothing refers to."""
    idle = {"points"} if any(group.damage_to for group in unit.groups) else {"points", "name"}
    groups = [_stated(group, idle) for group in unit.groups]
    return _stated(unit, {"name", "points", "groups"}) | {"groups": groups}


def _stated(value: Value, without: set[str]) -> dict[str, Any]:
    """A value's `to_data` without some fields, in an order that its digest can rely on."""
    return {name: own for name, own in sorted(value.to_data().items()) if name not in without}


def text_of(data: object) -> str:
    """Plain data as JSON."""
    return json.dumps(data, separators=(",", ":"))


def digest(text: str) -> int:
    """A 63-bit digest, which fits a BIGINT."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1
