"""The abilities that are on no datasheet, as all of an army's units share them."""

from functools import lru_cache

from oddsmith.datasheets.abilities.matching import switch_key
from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.datasheets.records import Ability


class ArmyRules:
    """Those of some `factions` and their `kindred`, with the detachments of the `named` keys."""

    def __init__(
        self,
        catalogue: Catalogue,
        source: str,
        edition: str,
        factions: tuple[str, ...],
        kindred: tuple[str, ...],
        named: frozenset[str],
    ) -> None:
        found = [
            ability
            for each in dict.fromkeys(("user", source))
            for ability in catalogue.abilities(each, edition, factions + kindred)
        ]
        self.factions = {"", *factions}
        self.every_detachment = {ability.detachment for ability in found} - {""}
        self.detachments = {a.detachment for a in found if a.basis != "retired"} - {""}
        self.chosen = {name for name in self.every_detachment if switch_key(name) in named}
        # Two detachments may hold a stratagem of one name. The chosen detachment's is meant.
        self.every = sorted(found, key=lambda a: (not self.in_play(a), a.basis == "retired"))
        self.standing = list(filter(self.stands, self.every))

    def in_play(self, ability: Ability) -> bool:
        """Whether it belongs to no detachment, or to a chosen one."""
        return not ability.detachment or ability.detachment in self.chosen

    def stands(self, ability: Ability) -> bool:
        """Whether it is in force or on offer though nobody names it."""
        if ability.detachment:
            return ability.detachment in self.chosen
        return ability.faction in self.factions


army_rules = lru_cache(maxsize=256)(ArmyRules)
