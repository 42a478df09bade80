"""The book, laid over the package's datasheets and abilities by name."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

from oddsmith.datasheets.abilities import book
from oddsmith.datasheets.abilities.core import core_ability
from oddsmith.datasheets.abilities.matching import switch_key
from oddsmith.datasheets.lookup import kin
from oddsmith.datasheets.records import Ability, Datasheet, Rule, Wargear
from oddsmith.names import name_key, stem


def _current() -> Iterator[book.Codex]:
    return (codex for codex in book.codexes() if codex.faction and not codex.superseded)


@cache
def _pages() -> dict[tuple[str, str], tuple[book.Codex, list[book.Entry], list[str]]]:
    """By faction and datasheet: its codex, its entries, and its core abilities."""
    pages = {}
    # A datasheet that a new codex dropped still has the profiles of the old one.
    for codex in sorted(book.codexes(), key=lambda codex: not codex.superseded):
        for name, core in codex.core.items():
            own = [e for e in codex.entries if e.owner == name and e.kind in ("unit", "wargear")]
            pages[_family(codex.faction), stem(name)] = codex, own, core
    return pages


def with_printed_abilities(sheet: Datasheet) -> Datasheet:
    """The datasheet with the book's abilities in place of its own, if the book has it."""
    if not (page := _pages().get((_family(sheet.faction), stem(sheet.name)))) or not sheet.models:
        printed = {name for codex in _current() for name in codex.armies}
        rules = [a for a in sheet.abilities if a.kind == "army" and a.name in printed]
        marks = [Ability(name=each.name, kind="army", basis="book") for each in rules]
        own = [_retired(a) if a.kind == "army" else a for a in sheet.abilities if a not in rules]
        return sheet.replace(abilities=[*own, *marks])
    codex, entries, core = page
    items, models, abilities = list(sheet.wargear), sheet.models, []
    for entry in entries:
        ability = entry.ability()
        if entry.kind == "wargear":
            name = ability.wargear or ability.name
            if not (item := next((i for i in items if _squeezed(i.name) == _squeezed(name)), None)):
                items.append(item := Wargear(name=name))
            ability = ability.replace(wargear=item.key)
        abilities.append(ability)
    for name in core:
        if name.startswith("Damaged "):
            left = int(name.split()[1])
            models = tuple(m.replace(damaged_at=left) if m.wounds > left else m for m in models)
        else:
            abilities.append(core_ability(name) or Ability(name=name, kind="core"))
    armies = [rule for rule, units in codex.armies.items() if stem(sheet.name) in map(stem, units)]
    abilities += [Ability(name=name, kind="army", basis="book") for name in armies]
    saves = [each for each in sheet.abilities if each.name == "Invulnerable Save"]
    others = _left_behind([each for each in sheet.abilities if each not in saves], abilities)
    return sheet.replace(
        models=models,
        wargear=items,
        abilities=[*abilities, *saves, *others],
        guesses=[guess for guess in sheet.guesses if guess != NO_ABILITIES],
    )


NO_ABILITIES = "the data has no ability of its own, so check the printed datasheet"


def with_printed_rules(shared: Sequence[Ability]) -> list[Ability]:
    """The book's army rules and detachments, then those of the package that it does not cover."""
    factions = {name_key(ability.faction): ability.faction for ability in shared}
    printed = book.core_stratagems(book.EDITION)
    superseded: list[Ability] = []
    for codex in book.codexes():
        faction = factions.get(name_key(codex.faction), codex.faction)
        (superseded if codex.superseded else printed).extend(
            entry.ability().replace(faction=faction, detachment=entry.owner)
            for entry in codex.entries
            if faction and entry.kind not in ("unit", "wargear")
        )
    current = {(_place(ability), switch_key(ability.name)) for ability in printed}
    printed += [
        _retired(each.replace(rules=[_for_anyone(rule, each.name) for rule in each.rules]))
        for each in superseded
        if (_place(each), switch_key(each.name)) not in current
    ]
    rest: list[Ability] = []
    for place, group in groupby(sorted(shared, key=_place), _place):
        own, covered = list(group), [each for each in printed if _place(each) == place]
        # Where the package lacks a detachment's rule, this name only stands in for the book's.
        real = (each for each in own if each.name != f"{each.detachment} rule")
        rest += _left_behind(real, covered) if covered else own
    names = {_place(ability): ability.detachment for ability in printed}
    return printed + [a.replace(detachment=names.get(_place(a), a.detachment)) for a in rest]


def _place(ability: Ability) -> tuple[str, str]:
    return _family(ability.faction), switch_key(ability.detachment)


@cache
def _family(faction: str) -> str:
    return name_key((kin(faction) or [faction])[0])


def _left_behind(old: Iterable[Ability], printed: Sequence[Ability]) -> Iterator[Ability]:
    """What keeps a command working that names a rule, or a branch, which is not printed."""
    names = {switch_key(ability.name) for ability in printed}
    names |= {switch_key(f"{a.name}: {rule.option}") for a in printed for rule in a.rules}
    for ability in old:
        if switch_key(ability.name) not in names:
            yield _retired(ability)
            continue
        for option in dict.fromkeys(rule.option for rule in ability.rules if rule.option):
            rules = [r.replace(option="") for r in ability.rules if r.option in ("", option)]
            if switch_key(name := f"{ability.name}: {option}") not in names:
                yield _retired(ability.replace(name=name, rules=rules, detachment=""))


def _for_anyone(rule: Rule, army_rule: str) -> Rule:
    """No new datasheet lists a retired army rule."""
    only, models = ([p for p in each if p != army_rule] for each in (rule.only, rule.models))
    return rule.replace(only=only, models=models)


def _retired(ability: Ability) -> Ability:
    return ability.replace(basis="retired", text="")


def _squeezed(name: str) -> str:
    return stem(name.partition("(")[0]).replace(" ", "")
