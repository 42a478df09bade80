"""A batch of attacks as plain numbers: all that the engine and the simulator ever see."""

from typing import NamedTuple

from oddsmith.dice import Dice

FACES = (1, 2, 3, 4, 5, 6)
NO_FACES: frozenset[int] = frozenset()

# Where a die that comes through every stage ends up.
SAVE = "save"
CRITICAL_SAVE = "critical save"  # saved apart from the rest, at a better AP
UNSAVEABLE = "unsaveable"  # skipped the save, and otherwise is a failed one
DEVASTATING = "devastating"
MORTAL = "mortal"  # one point of mortal damage, which spills


class Roll(NamedTuple):
    """One d6 stage, by natural face. A re-rolled die stands."""

    name: str
    passes: frozenset[int]
    """The faces on which the die goes on. In a defender's stage, those on which it fails."""
    critical: frozenset[int] = NO_FACES
    reroll: frozenset[int] = NO_FACES
    automatic: bool = False
    """No die is rolled: it passes, and is not critical."""
    adds: Dice = Dice()
    """A critical adds this many ordinary dice, which start at the next stage."""
    skips: str = ""
    """A critical die, but not those it adds, passes this later stage unrolled."""
    mortals: Dice = Dice()
    """A critical also inflicts this many mortal wounds."""
    critical_to: str = ""
    """A critical die ends up here and not at `SAVE`."""
    single_rerolls: int = 0
    """After the stage, so many failed dice that were not re-rolled are."""
    tiers: tuple[tuple[int, Dice], ...] = ()
    """From each of these faces up, a critical inflicts these in place of `mortals`."""
    cap: int | None = None
    """The most mortal wounds that the whole batch inflicts. Only a `direct` one has a cap."""

    def mortals_on(self, face: int) -> Dice:
        """The mortal wounds of a critical that shows this face."""
        return next((dice for low, dice in reversed(self.tiers) if face >= low), self.mortals)

    @property
    def most_mortals(self) -> int:
        """The most that one critical inflicts."""
        return max(self.mortals_on(face).max for face in FACES)


class Volley(NamedTuple):
    """Copies of one weapon. Each rolls its own number of attacks."""

    copies: int
    attacks: Dice
    reroll_up_to: int = -1
    """A roll of `attacks` that totals this or less is re-rolled."""
    bonus: Dice = Dice()
    """Added afterwards. It never leaves a weapon that had an attack with none."""


class Harm(NamedTuple):
    """How a damage roll becomes wounds lost by one group's model."""

    set_to: int | None = None
    multiplier: int = 1
    bonus: Dice = Dice()
    halve: bool = False
    reduction: int = 0
    fnp: int = 7
    """7 is no Feel No Pain."""


class Batch(NamedTuple):
    """Attacks that are rolled together. A tuple "by pool" follows `Target.pools`."""

    volleys: tuple[Volley, ...]
    strength: Dice
    chains: tuple[tuple[Roll, ...], ...]
    """The stages before the save, for each total of `strength` from the lowest."""
    needs: tuple[int, ...]
    """By pool: the natural roll that saves. 7 never does."""
    critical_needs: tuple[int, ...]
    critical_first: bool
    reroll_saves: str
    after_save: tuple[tuple[Roll, ...], ...]
    """By the pool that failed the save: the stages that follow."""
    negates: tuple[int | None, ...]
    """By the pool that failed the save: whose once-only "set the damage to 0" it can use.
    -1 is the unit's."""
    damage: Dice
    reroll_damage_up_to: int
    single_damage_rerolls: int
    """Each is spent on the first roll below its average that was not re-rolled already."""
    harm: tuple[Harm, ...]
    """By the pool that takes the damage."""
    devastating_harm: tuple[Harm, ...]
    mortal_fnp: tuple[int, ...]
    precision: tuple[int, ...]
    """The first of these pools that lives takes the attack."""
    direct: bool = False
    """No attack: its one stage deals mortal wounds at once, as `MORTAL` or `DEVASTATING`."""
    slot: int = 0
    """Tells apart the batches that each have their own single damage re-rolls."""
