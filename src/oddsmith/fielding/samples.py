"""What models with different kits attack with, from one settling of their unit's abilities."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.fielding import patches
from oddsmith.fielding.abilities import Abilities
from oddsmith.fielding.equip import Figure, Member
from oddsmith.fielding.stances import Builder
from oddsmith.fielding.switches import Switches
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.loadout import Entries


class Samples:
    """A unit with a model of each kit added. It is no legal unit, and serves only for bounds."""

    def __init__(
        self,
        catalogue: Catalogue,
        members: Sequence[Member],
        kits: Sequence[tuple[int, Figure]],
        switches: Switches,
    ) -> None:
        """Each of the `kits` comes with its member's place."""
        self._figures = [figure for _, figure in kits]
        swollen = [
            replace(member, figures=member.figures + [f for own, f in kits if own == place])
            for place, member in enumerate(members)
        ]
        self._abilities = Abilities(catalogue, swollen, switches, offers=False)
        self.effects = patches.on_the_unit(members[0].selection.patches, "attack")
        """Those of the unit that its weapons do not carry."""

    def arms(
        self, melee: bool, may_hold: Callable[[Effect], bool]
    ) -> tuple[list[Entries], Entries]:
        """The weapons of each kit, and at least the unit's mortal wounds outside an attack."""
        builder = Builder(self._abilities, melee)
        return builder.by_model(self._figures, may_hold), builder.mortals()
