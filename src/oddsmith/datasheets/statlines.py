"""Weapon profiles and invulnerable saves, as the community's sources spell them."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from oddsmith import reading
from oddsmith.datasheets.markup import label
from oddsmith.errors import InputError
from oddsmith.names import name_key, tidy
from oddsmith.warhammer.rules.keywords import parse_keyword
from oddsmith.warhammer.rules.profiles import Weapon
from oddsmith.warhammer.rules.ruleset_files import load_ruleset

_PREY = "MONSTER/VEHICLE"


class Statline(NamedTuple):
    """A weapon profile, as text."""

    name: str
    melee: bool
    range: str
    attacks: str
    skill: str
    strength: str
    ap: str
    damage: str
    keywords: str


@lru_cache(maxsize=1024)
def is_weapon_keyword(text: str) -> bool:
    """Whether the shipped rules can read this as a weapon keyword."""
    try:
        parse_keyword(text, load_ruleset().keywords)
    except InputError:
        return False
    return True


@lru_cache(maxsize=4096)
def names_weapon_keyword(name: str) -> bool:
    """Whether this is a weapon keyword, perhaps without its value, as a glossary heads it."""
    key = name_key(name)
    return key in _keyword_names() or (key.startswith(_keyword_names()) and is_weapon_keyword(name))


@cache
def _keyword_names() -> tuple[str, ...]:
    rules = load_ruleset().keywords.items()
    return tuple(name_key(each) for name, rule in rules for each in (name, *rule.aliases))


@lru_cache(maxsize=4096)
def split_mode(name: str) -> tuple[str, str]:
    """A profile's weapon and its full name.

    >>> split_mode("➤ Arc lance – wide"), split_mode("1-2 Whizzer - fizzle")[0]
    (('Arc lance', 'Arc lance - wide'), 'Whizzer')
    """
    full = re.sub(r"^\W*(?:[1-6]-[1-6] )?", "", label(name), count=1) or name
    parts = re.split(r" [-–—] ?|[-–—] ", full, maxsplit=1)
    weapon = re.sub(r"(?i) \((?:ranged|melee)\)$", "", parts[0])
    return weapon, " - ".join(parts)


@lru_cache(maxsize=16384)
def read_weapon(line: Statline) -> tuple[Weapon, tuple[str, ...]]:
    """The weapon, and what had to be assumed. Raises `InputError` if it has no fixed profile."""
    name, guesses = split_mode(line.name)[1], []
    keywords = [word.strip() for word in re.split(r"[,;]|\.(?!\d)", label(line.keywords))]
    strength = line.strength.strip()
    if re.fullmatch(r"\d+\+", strength):
        guesses.append(f"{name}: Strength {strength} was read as {strength[:-1]}")
        strength = strength[:-1]
    if reading.is_blank(line.skill) and "torrent" not in line.keywords.lower():
        guesses.append(f"{name} has no BS or WS, so it was taken to hit automatically")
    if _lacks_its_prey(name, keywords):
        keywords = [*(word for word in keywords if word.lower() != "hunter"), f"Hunter-{_PREY}"]
        guesses.append(f"the data does not say what {name} may target, so it is taken as {_PREY}")
    if re.match(r"\W*[1-6]-[1-6] ", line.name):
        guesses.append(f"{split_mode(name)[0]} rolls for its profile, but is treated as choosing")
    melee = line.melee or line.range.strip().lower() == "melee"
    read = {"name": name, "range": None if melee else line.range, "strength": strength}
    return Weapon.read(line._asdict() | read | {"keywords": keywords}), tuple(guesses)


def _lacks_its_prey(name: str, keywords: list[str]) -> bool:
    """Whether it is a Hunter profile, which some sources mark by its name alone."""
    marks = [word.lower() for word in keywords if word.lower().startswith("hunter")]
    return marks == ["hunter"] or (not marks and name.lower().endswith(" - hunter"))


def read_invulnerable(printed: str, note: str) -> tuple[int | None, dict[str, int]]:
    """The save that always holds, and those that hold against some kinds of attack.

    >>> read_invulnerable("5+*", "Against ranged attacks only")
    (None, {'ranged': 5})
    >>> read_invulnerable("6", "It is improved to 4+ against melee attacks.")
    (6, {'melee': 4})
    """
    text = tidy(f"{printed} {note}").lower()
    value = None
    if not reading.is_blank(printed):
        value = reading.roll_needed(re.split(r"[*(]", printed)[0])
    always, limited = value, {}
    for number, kind in re.findall(r"([2-6])\+|(?:against |\()(ranged|melee|psychic)", text):
        if number:
            value = int(number)
            always = always or value
        elif value:
            limited[kind] = value
    return (None if always in limited.values() else always), limited
