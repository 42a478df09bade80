"""A battle to be fought: the armies, the territories and how each side plays."""

from collections.abc import Iterator, Mapping
from typing import Annotated, NamedTuple, Self

from pydantic import model_validator

from oddsmith.errors import InputError, LimitError, in_field
from oddsmith.risk.rounds import Round, round_table
from oddsmith.risk.rules import Rules, variant_name
from oddsmith.values import Switch, Value, one_of, read_by, whole, words

MAX_ARMIES = 20_000
MAX_EXACT_ARMIES = 500
MAX_BLITZ_CHAIN_ARMIES = 300
MAX_TERRITORIES = 50
MAX_STATES = 1_000_000
MAX_CHOICE_STATES = 250_000
MAX_EXACT_STATES = 10_000


class Territory(Value):
    """Defenders, and the variants that apply to them alone."""

    armies: Annotated[int, whole(1, MAX_ARMIES)]
    variants: Annotated[tuple[str, ...], read_by(lambda v: tuple(map(variant_name, words(v))))] = ()


def _territory(value: object) -> Territory:
    if isinstance(value, Territory | Mapping):
        return Territory.read(value)
    armies, _, variants = value.partition(":") if isinstance(value, str) else (value, "", "")
    return Territory.read({"armies": armies, "variants": variants})


def _territories(value: object) -> tuple[Territory, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    if not 1 <= len(items) <= MAX_TERRITORIES:
        raise InputError(f"give from 1 to {MAX_TERRITORIES} territories, not {len(items):,}.")
    territories = []
    for index, item in enumerate(items):
        with in_field(f"[{index}]"):
            territories.append(_territory(item))
    return tuple(territories)


class Front(NamedTuple):
    """The fight for one territory, as the numbers that the algorithms need.

    The attack ends at `floor` attackers or fewer, and `idle` attackers never roll.
    """

    defenders: int
    rules: Rules
    floor: int
    idle: int
    choosing: bool

    def rounds(self) -> dict[tuple[int, int], Round]:
        """The round for each number of attack dice and of defence dice."""
        return {
            (attack, defence): round_table(self.rules, attack, defence, self.choosing)
            for attack in range(1, self.rules.attack_dice + 1)
            for defence in range(1, self.rules.defence_dice + 1)
        }

    def stretches(self, armies: int, most: int) -> Iterator[tuple[int, int, tuple[int, int]]]:
        """The undecided states with so many armies in all, in runs that roll the same dice.

        Each run is its fewest attackers, one more than its most, and the two sides' dice.
        """
        attack_limit, defence_limit = self.rules.attack_dice, self.rules.defence_dice
        first, end = max(self.floor + 1, armies - self.defenders), min(most + 1, armies)
        while first < end:
            dice = min(first - self.idle, attack_limit), min(armies - first, defence_limit)
            full = dice == (attack_limit, defence_limit)
            stop = min(end, armies - defence_limit + 1) if full else first + 1
            yield first, stop, dice
            first = stop


class Battle(Value):
    """An attack on one territory, or on several in turn.

    `attackers` excludes the army that stays home. A territory is a number, text such as
    `"8:capital,wall"`, or a `Territory`. The attack is called off at `stop_at` attackers, who
    are either set aside from the start or roll with the rest (`stopping="full-dice"`).
    """

    attackers: Annotated[int, whole(1, MAX_ARMIES)]
    defenders: Annotated[tuple[Territory, ...], read_by(_territories)]
    rules: Rules = Rules()
    stop_at: Annotated[int, whole(0, MAX_ARMIES)] = 0
    stopping: Annotated[str, one_of("set-aside", "full-dice")] = "set-aside"
    best_defence: Switch = False
    balanced_blitz: Switch = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.stop_at >= self.attackers:
            problem = f"stopping at {self.stop_at} leaves no attacker to fight, of {self.attackers}"
            raise InputError(f"{problem}. Choose a lower number.", field="stop_at")
        if self.all_defenders > MAX_ARMIES:
            problem = f"{self.all_defenders:,} in all is past the limit of {MAX_ARMIES:,}."
            raise LimitError(problem, field="defenders")
        if self.balanced_blitz and (self.best_defence or self.stopping != "set-aside"):
            raise InputError(
                "the game's blitz always rolls the most defence dice and sets armies aside, so it "
                "goes with neither the best defence nor full-dice stopping. Drop one of them.",
                field="balanced_blitz",
            )
        self.fronts()
        return self

    @property
    def all_defenders(self) -> int:
        return sum(territory.armies for territory in self.defenders)

    def fronts(self) -> list[Front]:
        """Each territory's fight."""
        idle = self.stop_at if self.stopping == "set-aside" else 0
        play = self.stop_at, idle, self.best_defence
        return [
            Front(t.armies, self.rules.with_variants(*t.variants), *play) for t in self.defenders
        ]

    def most_attackers(self, exact: bool, *, every_state: bool = False) -> int:
        """The limit on attackers for this kind of battle. Raises if there are too many already.

        `every_state` is for work that holds a number for each pair of army sizes.
        """
        if exact and self.balanced_blitz:
            raise InputError(
                "its odds are irrational, so they have no exact fractions. Ask for doubles.",
                field="balanced_blitz",
            )
        most, kind = MAX_ARMIES, ""
        if exact:
            most, kind = MAX_EXACT_ARMIES, "in exact fractions"
        elif self.balanced_blitz and len(self.defenders) > 1:
            most, kind = MAX_BLITZ_CHAIN_ARMIES, "for a chain under Balanced Blitz"
        sizes = f"{self.attackers:,} attackers against {self.all_defenders:,} defenders"
        if max(self.attackers, self.all_defenders) > most:
            raise LimitError(f"{sizes} is past the limit {kind}, which is {most:,} a side.")
        if every_state or self.best_defence:
            states = MAX_CHOICE_STATES if self.best_defence else MAX_STATES
            states = MAX_EXACT_STATES if exact else states
            most = min(most, states // self.all_defenders)
            if self.attackers > most:
                work = f"{'the best defence' if self.best_defence else 'a table'} {kind}".strip()
                raise LimitError(
                    f"{sizes} is past the limit for {work}: "
                    f"attackers times defenders may be at most {states:,}."
                )
        return most
