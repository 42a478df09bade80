"""What models with different kits attack with, from one settling of their unit's abilities."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from oddsmith.datasheets.abilities.matching import is_for
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.datasheets.records import Wargear
from oddsmith.fielding import patches
from oddsmith.fielding.abilities import Abilities, Grant
from oddsmith.fielding.equip import Figure, Member
from oddsmith.fielding.stances import Builder, in_hand
from oddsmith.fielding.switches import Switches
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.loadout import Carried, Entries, usable
from oddsmith.warhammer.rules.profiles import OneOf, Weapon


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
        builder = _Sampler(self._abilities, melee)
        return builder.by_model(self._figures, may_hold), builder.mortals()


class _Sampler(Builder):
    def by_model(
        self, figures: Sequence[Figure], may_hold: Callable[[Effect], bool]
    ) -> list[Entries]:
        """Some models' weapons with every effect that may hold, whatever their fellows carry.

        A rule that hangs on another model's wargear gives a choice: with it, and without.
        """
        grants = [grant for grant in self._active("attack") if may_hold(grant.rule.effect)]
        named = [owned.ability for owned in self._abilities.owned if owned.named]
        chancy = [
            grant
            for grant in grants
            if grant.ability.wargear and (grant.rule.scope != "model" or grant.ability in named)
        ]
        melee, made = bool(self._melee), dict[object, Weapon]()

        def ready(member: Member, item: Wargear, profile: Weapon, given: list[Grant]) -> Weapon:
            _, unknown = self._ruleset.sift(profile.keywords)
            changed = (
                unknown
                or self._patches
                or any(is_for(grant.rule.weapon, item.name) for grant in given)
            )
            if profile.name and not changed:
                return profile
            if (key := (id(profile), *map(id, given))) not in made:
                made[key] = self._ready(member, item, profile, "", given)
            return made[key]

        def arms(member: Member, figure: Figure, given: list[Grant]) -> Entries:
            carried = [
                Carried([ready(member, item, each, given) for each in profiles], copies)
                for item, profiles, copies in in_hand(member, figure, melee, self._chosen)
            ]
            words = (*member.sheet.keywords, *figure.model.keywords)
            return usable(carried, self._ruleset, melee=melee, keywords=words)

        found, owner = [], {figure: each for each in self._members for figure in each.figures}
        for figure in figures:
            own = [grant for grant in grants if figure in grant.figures and grant not in chancy]
            entries = arms(owner[figure], figure, own)
            if chancy and entries:
                helped = arms(owner[figure], figure, own + chancy)
                entries = (OneOf.read({"one_of": [entries, helped]}),)
            found.append(entries)
        return found
