"""The names that a player turns on and off, and the abilities and branches that they mean."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from oddsmith.datasheets.abilities.matching import switch_key
from oddsmith.datasheets.abilities.wording import changes
from oddsmith.datasheets.records import Ability, Rule
from oddsmith.fielding.facts import asks
from oddsmith.names import stems


class Switches(NamedTuple):
    """The names of abilities and detachments that a player turns on and off."""

    on: tuple[str, ...] = ()
    off: tuple[str, ...] = ()

    @staticmethod
    def combined(*layers: "Switches") -> "Switches":
        """Several sets as one. Where two disagree about a name, the later wins."""
        on, off = dict[str, str](), dict[str, str]()
        for layer in filter(any, layers):
            ons, offs = ({switch_key(name): name for name in names} for names in layer)
            # A branch cannot be on while the whole of its ability is off.
            needed = {*_spellings(layer.on), *map(_ability, layer.on)}
            ended = {*_spellings(layer.off), *(k for k, n in on.items() if _ability(n) in offs)}
            on = {k: n for k, n in on.items() if not _is_among(n, offs, ended)} | ons
            off = {k: n for k, n in off.items() if not _is_among(n, ons, needed)} | offs
        return Switches(tuple(on.values()), tuple(off.values()))


def _ability(name: str) -> str:
    return switch_key(name.split(": ", maxsplit=1)[0])


def _spellings(names: Iterable[str]) -> set[str]:
    """The keys of some names, and of their branches alone: "Ability: branch" is also "branch"."""
    return {switch_key(text) for name in names for text in (name, name.split(": ")[-1])}


def _is_among(name: str, keys: Container[str], spellings: Container[str]) -> bool:
    return switch_key(name) in spellings or switch_key(name.split(": ")[-1]) in keys


BASE = "base"
"""The branch of any ability that takes nothing as met."""


class Meant(NamedTuple):
    """An ability, by its `switch_key`, and the branch of it that was named, if one was."""

    key: str
    option: str = ""


def meaning(text: str, abilities: Sequence[Ability]) -> Meant | None:
    """What a name means among these abilities, of which the earlier are the likelier."""
    current = [ability for ability in abilities if ability.basis != "retired"]
    retired = (ability.name for ability in abilities if ability.basis == "retired")
    branches = (name for name in retired if switch_key(name.partition(": ")[2]) == switch_key(text))
    return (
        _meaning(text, current)
        or _meaning(text, abilities)
        or next((Meant(switch_key(name)) for name in branches), None)
    )


def _meaning(text: str, abilities: Sequence[Ability]) -> Meant | None:
    key = switch_key(text)
    names = [switch_key(ability.name) for ability in abilities]
    if key in names:
        return Meant(key)
    if valued := [
        n
        for n, a in zip(names, abilities, strict=True)
        if a.kind == "core" and n.startswith(f"{key} ")
    ]:
        return Meant(valued[0])
    for name, ability in zip(names, abilities, strict=True):
        if key.startswith(f"{name} "):
            rest = key.removeprefix(f"{name} ")
            if (option := _branch(rest, ability)) is not None:
                return Meant(name, option)
            if rest in names:  # A choice may be printed as an ability of its own.
                return Meant(rest)
    bare = [
        (ability.kind in ("stratagem", "enhancement"), Meant(name, rule.option))
        for name, ability in zip(names, abilities, strict=True)
        for rule in ability.rules
        if rule.option and not rule.during and switch_key(rule.option) == key
    ]
    # A branch's name alone never picks one of several things that must be paid for.
    free = [meant for paid, meant in bare if not paid or len(set(bare)) == 1]
    words = set(stems(text))
    near = {
        Meant(name, option)
        for name, ability in zip(names, abilities, strict=True)
        if ability.kind in ("army", "unit") and not ability.owner
        for option in options(ability)
        if words and words <= set(stems(option)) and ability.basis == "book"
    }
    return free[0] if free else near.pop() if len(near) == 1 else None


def is_during(rule: Rule, name: str) -> bool:
    """Whether a name, such as "Tides: High Tide", is that of the state which a rule waits for."""
    return any(switch_key(name).endswith(switch_key(state)) for state in rule.during)


def options(ability: Ability) -> list[str]:
    """The names of its branches."""
    return list(dict.fromkeys(rule.option for rule in ability.rules if rule.option))


def _branch(text: str, ability: Ability) -> str | None:
    """The one branch that some words fit: by its name, or else by what it does."""
    words, branches = set(stems(text)), options(ability) or [""]
    plain = [rule for rule in ability.rules if not (rule.condition or rule.option or asks(rule))]
    further = [rule for rule in ability.rules if rule not in plain]
    theirs = set(stems(changes(further))).union(*map(stems, branches))
    if text == BASE or (further and words <= set(stems(changes(plain))) and not words <= theirs):
        return BASE
    names = {each: set(stems(each)) for each in branches}
    deeds = {
        each: names[each].union(stems(changes(r for r in ability.rules if r.option == each)))
        for each in branches
    }
    fits: Iterable[list[str]] = (
        [each for each in branches if words == names[each]],
        [each for each in branches if words <= names[each]],
        [each for each in branches if words <= deeds[each]],
        [each for each in branches if each and names[each] <= words],
    )
    return next((found[0] for found in fits if len(found) == 1), None)
