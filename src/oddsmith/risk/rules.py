"""The rules of a battle as plain numbers, and the variants that change them."""

from typing import Annotated, NamedTuple, Self

from oddsmith.errors import InputError, in_field, shown
from oddsmith.names import name_key, suggest
from oddsmith.values import Value, one_of, whole

MAX_DICE = 5


class Variant(NamedTuple):
    """A named change to the rules. Numbers add to those in force; words replace them."""

    summary: str
    changes: dict[str, int | str]
    caveat: str = ""
    game: str = ""


_DOMINATION, _LEGACY, _RINGS = "Global Domination", "Legacy", "Lord of the Rings"
_PAST_SIX = "Leaders and strongholds stack and can lift a die past 6; this is unconfirmed."

VARIANTS = {
    "capital": Variant("the defender may roll one more die", {"defence_dice": 1}, game=_DOMINATION),
    "wall": Variant("the defender may roll one more die", {"defence_dice": 1}, game=_DOMINATION),
    "zombies": Variant("the defenders lose ties", {"ties": "attacker"}, game=_DOMINATION),
    "attacking_zombies": Variant(
        "the attacker's dice limit is one lower", {"attack_dice": -1}, game=_DOMINATION
    ),
    "bunker": Variant("+1 to the highest defence die", {"defence_highest": 1}, game=_LEGACY),
    "ammo_shortage": Variant(
        "-1 to the highest defence die", {"defence_highest": -1}, game=_LEGACY
    ),
    "fortification": Variant(
        "+1 to every defence die",
        {"defence_every": 1},
        "The fortification lasts the whole battle; wearing out is not modelled.",
        game=_LEGACY,
    ),
    "leader": Variant("+1 to the highest attack die", {"attack_lead": 1}, _PAST_SIX, game=_RINGS),
    "defence_leader": Variant(
        "+1 to the highest defence die", {"defence_lead": 1}, _PAST_SIX, game=_RINGS
    ),
    "stronghold": Variant(
        "+1 to the highest defence die", {"defence_lead": 1}, _PAST_SIX, game=_RINGS
    ),
    "space_station": Variant(
        "every defender rolls a d8", {"defence_commanders": MAX_DICE}, game="2210 AD"
    ),
    "bonus_defence_die": Variant(
        "the defender rolls one more die and drops the lowest",
        {"defence_spare": 1},
        game="2008 revision",
    ),
}


class Side(NamedTuple):
    """How one side rolls."""

    limit: int
    commanders: int
    spare: int
    highest: int
    every: int
    lead: int

    def sides(self, dice: int) -> list[int]:
        """The dice thrown when so many armies fight. Commanders are the last to fall."""
        large = min(self.commanders, dice)
        return [8] * large + [6] * (dice - large + self.spare)


class Rules(Value):
    """How a round is rolled. The defaults are classic Risk.

    A side throws its dice and `spare` more, and drops that many of the lowest. `highest` and
    `every` then modify dice within their own faces; the dice are sorted again, and `lead` is
    added to the best without limit.

    >>> Rules().with_variants("capital", "wall", "zombies")
    Rules(defence_dice=4, ties='attacker')
    """

    attack_dice: Annotated[int, whole(1, MAX_DICE)] = 3
    defence_dice: Annotated[int, whole(1, MAX_DICE)] = 2
    ties: Annotated[str, one_of("defender", "attacker")] = "defender"
    attack_commanders: Annotated[int, whole(0, 10)] = 0
    defence_commanders: Annotated[int, whole(0, 10)] = 0
    attack_spare: Annotated[int, whole(0, 2)] = 0
    defence_spare: Annotated[int, whole(0, 2)] = 0
    attack_highest: Annotated[int, whole(-5, 5)] = 0
    defence_highest: Annotated[int, whole(-5, 5)] = 0
    attack_every: Annotated[int, whole(-5, 5)] = 0
    defence_every: Annotated[int, whole(-5, 5)] = 0
    attack_lead: Annotated[int, whole(0, 5)] = 0
    defence_lead: Annotated[int, whole(0, 5)] = 0

    def with_variants(self, *names: str) -> Self:
        """These rules with some of `VARIANTS` added. One that is named twice counts once."""
        rules = self
        for name in dict.fromkeys(map(variant_name, names)):
            changes = {
                field: change if isinstance(change, str) else getattr(rules, field) + change
                for field, change in VARIANTS[name].changes.items()
            }
            with in_field(name):
                rules = rules.replace(**changes)
        return rules

    @property
    def attacker(self) -> Side:
        return self._side("attack")

    @property
    def defender(self) -> Side:
        return self._side("defence")

    def _side(self, prefix: str) -> Side:
        return Side(*(getattr(self, f"{prefix}_{name}") for name in ("dice", *Side._fields[1:])))


def variant_name(spelling: str) -> str:
    """The key in `VARIANTS` that a spelling means."""
    name = name_key(spelling).replace(" ", "_").replace("defense", "defence")
    if name not in VARIANTS:
        raise InputError(f"there is no variant {shown(spelling)}. {suggest(name, VARIANTS)}")
    return name
