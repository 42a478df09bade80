"""Dice with symbols as a player types them, and what each was taken to mean."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from oddsmith.dice.symbols import Die, Pool, Symbols
from oddsmith.errors import InputError, shown
from oddsmith.names import stem, suggest, tidy


class TypedDie(NamedTuple):
    """A die, and `notes` on whatever in its text could have meant another."""

    die: Die
    notes: tuple[str, ...] = ()


def read_die(value: object) -> TypedDie:
    """A die from a list of faces, or from text with commas between them."""
    if isinstance(value, list | tuple):
        return TypedDie(Die(*value))
    if not isinstance(value, str):
        raise InputError(f"{shown(value)} is not a list of faces.")
    faces, notes = [tidy(face) for face in re.split("[,;，]", value)], []
    if len(faces) > 1 and all(faces[:-1]) and not faces[-1]:
        faces.pop()
        notes.append("A comma at the end adds no face. For a blank one, write a dash.")
    elif not all(faces):
        notes.append("Where nothing stands beside a comma, that is a blank face.")
    die = Die(*faces)
    for face in faces:
        parts = re.sub(r" ?\+ ?", "+", face).split()
        if len(parts) > 1 and ("-" in parts or (len(faces) == 1 and len(set(parts)) > 1)):
            raise InputError(f"{shown(face)} needs commas between its faces, as in 'hit, hit, -'.")
        if len({part.casefold() for part in parts}) > 1:
            notes.append(
                f"{shown(face)} is one face with {len(parts)} symbols. For one symbol write "
                f"{shown('-'.join(parts))}, and for separate faces put commas between."
            )
    return TypedDie(die, tuple(notes))


class Spellings:
    """The symbols of some dice. Those that differ only in capitals are one, in its first form."""

    def __init__(self, dice: Iterable[Die]) -> None:
        self._names: dict[str, str] = {}
        self.notes: list[str] = []
        for name in dict.fromkeys(name for die in dice for name in die.symbols):
            if (first := self._names.setdefault(name.casefold(), name)) != name:
                self.notes.append(f"{shown(name)} and {shown(first)} are one symbol.")
        self.notes += [
            f"{shown(one)} and {shown(other)} are two different symbols."
            for one, other in combinations(self._names.values(), 2)
            if stem(one) and stem(one) == stem(other)
        ]

    def name(self, typed: str) -> str:
        if typed.casefold() not in self._names:
            hint = suggest(typed, self._names.values())
            raise InputError(f"these dice have no symbol {shown(typed)}. {hint}")
        return self._names[typed.casefold()]

    def die(self, die: Die) -> Die:
        faces: list[Counter[str]] = [Counter() for _ in die.dice[0]]
        for counts, face in zip(faces, die.dice[0], strict=True):
            for name, count in face:
                counts[self.name(name)] += count
        return Die(*faces)


def described(count: int, die: Die) -> str:
    """Some dice in words.

    >>> described(2, Die("hit", "hit", "crit hit", ""))
    '2 dice with 4 faces: hit on 2, crit + hit on 1, blank on 1.'
    """
    faces = Counter(" + ".join(Counter(dict(face)).elements()) or "blank" for face in die.dice[0])
    dice = "1 die" if count == 1 else f"{count} dice"
    sides = "1 face" if faces.total() == 1 else f"{faces.total()} faces"
    return f"{dice} with {sides}: {', '.join(f'{face} on {n}' for face, n in faces.items())}."


class Contest:
    """What decides an opposed roll. An entry is `hit+crit` for both sides, or `hit vs block`."""

    def __init__(self, entries: Sequence[str], pools: tuple[Pool, Pool], names: Spellings) -> None:
        halves = [
            re.split(r" (?:vs?\.?|against) ", each, maxsplit=1, flags=re.I) for each in entries
        ]
        self._steps = [
            [list(map(names.name, text.replace("+", " ").split())) for text in (each[0], each[-1])]
            for each in halves
        ]
        self.notes: list[str] = []
        for side, whose in enumerate(("your", "the other")):
            compared = {name for step in self._steps for name in step[side]}
            unused = [name for name in pools[side].symbols if name not in compared]
            if unused and len(unused) == len(pools[side].symbols) and max(map(len, halves)) == 1:
                example = [entries[0], unused[0]][:: 1 if side else -1]
                raise InputError(
                    f"{whose} pool shows none of these symbols, so its roll would count for "
                    f"nothing. Set one symbol against another, as in {shown(' vs '.join(example))}."
                )
            if unused:
                self.notes.append(f"In {whose} pool, these count for nothing: {', '.join(unused)}.")

    def __str__(self) -> str:
        steps = (f"your {' + '.join(a)} against their {' + '.join(b)}" for a, b in self._steps)
        return f"The higher count wins: {'; if equal, '.join(steps)}."

    def result(self, ours: Symbols, theirs: Symbols) -> str:
        """`win`, `draw` or `lose`."""
        for own, other in self._steps:
            if margin := sum(ours[name] for name in own) - sum(theirs[name] for name in other):
                return "win" if margin > 0 else "lose"
        return "draw"
