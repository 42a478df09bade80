"""One attack against one defence, and the faces that count for each."""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, NamedTuple, Self

from pydantic import model_validator

from oddsmith.dice.symbols import Die
from oddsmith.errors import InputError, LimitError, shown
from oddsmith.names import name_key, stem, suggest, tidy
from oddsmith.underworlds import rules
from oddsmith.underworlds.rules import Edition
from oddsmith.values import Switch, Value, listed, one_of, read_by, text, whole, word_from

MAX_DICE = 15
ABILITIES = ("cleave", "ensnare", "brutal", "grievous", "stagger")


class Characteristic(NamedTuple):
    """A number of dice and a symbol, such as `3 swords`."""

    dice: int
    symbol: str

    def __str__(self) -> str:
        return f"{self.dice} {self.symbol}"

    def to_data(self) -> str:
        """As a request holds it."""
        return str(self)


class Side(NamedTuple):
    """A roll as plain numbers: its dice, a die's faces of each kind, and what is added to it."""

    dice: int
    crit_faces: int
    success_faces: int
    miss_faces: int
    innate_crits: int
    innate_successes: int
    rerolls: int


def _symbol(word: str, known: Collection[str]) -> str:
    spelt = stem(name_key(word).removesuffix(" support"))
    spelt = next((stem(v) for k, v in rules.OTHER_NAMES.items() if stem(k) == spelt), spelt)
    for name in known:
        if stem(name) == spelt:
            return name
    raise InputError(f"{shown(word)} is not a symbol of this roll. {suggest(word, known)}")


def _characteristic(symbols: Mapping[str, object], example: str) -> read_by:
    def read(value: object) -> Characteristic:
        line = tidy(str(value) if isinstance(value, Characteristic) else text(value))
        parts = re.fullmatch(r"(-?\d{1,9}) ?(?:x )?([^\W\d].*)", line)
        if not parts:
            problem = f"is not a number of dice and a symbol, as in {example}."
            raise InputError(f"{shown(value)} {problem}")
        if not 1 <= int(parts[1]) <= MAX_DICE:
            kind = LimitError if int(parts[1]) > MAX_DICE else InputError
            raise kind(f"{shown(value)}: roll from 1 to {MAX_DICE} dice.")
        return Characteristic(int(parts[1]), _symbol(parts[2], symbols))

    return read_by(read)


def _innate(*dice: Die) -> read_by:
    known = dict.fromkeys(symbol for die in dice for symbol in die.symbols)
    return read_by(lambda value: tuple(_symbol(text(word), known) for word in listed(value, 5)))


class Matchup(Value):
    """An attack, its target and the edition.

    `support` and `defence_support` count each side's supporting fighters. Abilities in `on_crit`
    apply only when the attack roll holds a crit.

    >>> Matchup(attack="2 Smash", defence="1 block").attack
    Characteristic(dice=2, symbol='hammers')
    """

    attack: Annotated[Characteristic, _characteristic(rules.ATTACK_SYMBOLS, "'3 swords'")]
    defence: Annotated[Characteristic, _characteristic(rules.DEFENCE_SYMBOLS, "'1 shield'")]
    edition: Annotated[Edition, read_by(rules.read_edition)] = rules.EDITIONS[1]
    damage: Annotated[int, whole(1, 50)] = 1
    support: Annotated[int, whole(0, 10)] = 0
    cleave: Switch = False
    ensnare: Switch = False
    brutal: Switch = False
    grievous: Switch = False
    stagger: Switch = False
    on_crit: Annotated[
        tuple[str, ...],
        read_by(lambda value: tuple(word_from(w, ABILITIES) for w in listed(value))),
    ] = ()
    innate: Annotated[tuple[str, ...], _innate(rules.ATTACK_DIE, rules.MAGIC_DIE)] = ()
    rerolls: Annotated[int, whole(0, MAX_DICE)] = 0
    reroll_policy: Annotated[str, one_of("misses", "best")] = "misses"
    defence_support: Annotated[int, whole(0, 10)] = 0
    guard: Switch = False
    staggered: Switch = False
    trapped: Switch = False
    cover: Switch = False
    defence_innate: Annotated[tuple[str, ...], _innate(rules.DEFENCE_DIE)] = ()
    defence_rerolls: Annotated[int, whole(0, MAX_DICE)] = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        edition, abilities = self.edition, self.abilities(crit=True)
        for field, rule, used, allowed in (
            ("trapped", "trapped rule", self.trapped, edition.trapped),
            ("innate", "innate symbols", self.innate, edition.innate),
            ("defence_innate", "innate symbols", self.defence_innate, edition.innate),
            ("attack", "magic dice", self.magic, edition.magic),
            ("brutal", "brutal ability", "brutal" in abilities, edition.brutal),
            ("cover", "cover rule", self.cover, edition.cover),
        ):
            if used and not allowed:
                problem = f"the {edition.name} has no {rule}. Leave it out, or change the edition."
                raise InputError(problem, field=field)
        if edition.one_ability and len(abilities) > 1:
            problem = f"in the {edition.name} an attack uses one weapon ability."
            raise InputError(f"{problem} Choose {' or '.join(abilities)}.", field=abilities[1])
        return self

    @property
    def magic(self) -> bool:
        """Whether the attack is a spell."""
        return self.attack.symbol in rules.MAGIC_DIE.symbols

    @property
    def support_levels(self) -> tuple[int, int]:
        """How many support faces count for the attack, and for the defence."""
        cancelled = min(self.support, self.defence_support) if self.edition.net_support else 0
        return min(self.support - cancelled, 2), min(self.defence_support - cancelled, 2)

    def abilities(self, *, crit: bool) -> list[str]:
        """The weapon abilities in force when the attack roll does or does not hold a crit."""
        return [n for n in ABILITIES if getattr(self, n) or (crit and n in self.on_crit)]

    def attacker(self) -> Side:
        """The attack roll."""
        counted = {
            *rules.ATTACK_SYMBOLS[self.attack.symbol],
            *rules.SUPPORT_FACES[: self.support_levels[0]],
        }
        die = rules.MAGIC_DIE if self.magic else rules.ATTACK_DIE
        return _side(self.attack.dice, die, counted, self.innate, self.rerolls + self.staggered)

    def defender(self, *, crit: bool) -> Side:
        """The defence roll against an attack roll that does or does not hold a crit."""
        guarding = self.guard and not self.staggered
        counted = {
            *rules.DEFENCE_SYMBOLS["both" if guarding else self.defence.symbol],
            *rules.SUPPORT_FACES[: max(self.support_levels[1], self.cover)],
        }
        for ability in self.abilities(crit=crit):
            counted.difference_update(rules.STOPPED_BY.get(ability, ()))
        innate, rerolls = self.defence_innate, self.defence_rerolls
        return _side(self.defence.dice, rules.DEFENCE_DIE, counted, innate, rerolls)


def _side(dice: int, die: Die, counted: set[str], innate: tuple[str, ...], rerolls: int) -> Side:
    faces = [symbol for ((symbol, _),) in die.dice[0]]
    crits, successes = faces.count("crit"), sum(face in counted for face in faces)
    added = innate.count("crit"), sum(symbol in counted for symbol in innate)
    return Side(dice, crits, successes, len(faces) - crits - successes, *added, min(rerolls, dice))
