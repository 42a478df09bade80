"""The package's collections, indexed, and the abilities that are on no datasheet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from string import capwords
from typing import Any

from oddsmith.datasheets.abilities.matching import switch_key
from oddsmith.datasheets.records import Ability
from oddsmith.datasheets.sources.kdc.abilities import Reader

Raw = dict[str, Any]
_TURNS = {"your-turn": "your", "opponent-turn": "opponent"}


class Bundle:
    """The raw data. An id is unique only within a faction, so most keys are (faction, id)."""

    def __init__(self, data: Mapping[str, list[Raw]]) -> None:
        self._data = data
        self.units = data["units"]
        self.factions = {faction["id"]: faction for faction in data["factions"]}
        self.unit_names = {unit["id"]: unit["name"] for unit in self.units}
        self.weapons = {(w["faction_id"], w["id"]): w for w in data["weapons"]}
        self.wargear = {item["id"]: item["name"] for item in data["wargear"]}
        self.compositions = {(c["faction_id"], c["unit_id"]): c for c in data["unit_compositions"]}
        self.leaders: dict[str, list[Raw]] = {}
        for each in data["leader_attachments"]:
            self.leaders.setdefault(each["leader_id"], []).append(each)
        self.options: defaultdict[tuple[str, str], list[Raw]] = defaultdict(list)
        for option in data["wargear_options"]:
            self.options[option["faction_id"], option["unit_id"]].append(option)
        self._abilities = {(a.get("faction_id"), a["ability_id"]): a for a in data["abilities"]}
        keywords = {k for u in self.units for k in (*u["keywords"], *u["faction_keywords"])}
        self.reader = Reader(keywords, set(self.unit_names.values()))

    def ability(self, faction: str | None, key: str | None) -> Raw | None:
        """A faction's ability, its parent's, or else the core rules'."""
        parent = self.factions.get(faction, {}).get("parent_faction_id")
        found = (self._abilities.get((owner, key)) for owner in (faction, parent, None))
        return next(filter(None, found), None)

    def bodyguards(self, leader: Raw) -> list[str]:
        """The units that one can join. Namesakes in several factions share an id, not a list."""
        if not (lists := self.leaders.get(leader["id"])):
            return []
        own = {unit["id"] for unit in self.units if unit["faction_id"] == leader["faction_id"]}
        found = max(lists, key=lambda each: len(own & {*each.get("eligible_bodyguard_ids", ())}))
        names = [*map(self.unit_names.get, found.get("eligible_bodyguard_ids", ()))]
        if needed := set(found.get("eligible_bodyguard_keywords", ())):
            names += [unit["name"] for unit in self.units if needed <= set(unit["keywords"])]
        return list(dict.fromkeys(filter(None, names)))

    def shared_abilities(self) -> tuple[Ability, ...]:
        """Core stratagems, army rules, and each detachment's rules, enhancements and stratagems."""
        found: dict[tuple[str, str, str], Ability] = {}
        for faction, detachment, kind, name, key in self._listed():
            owner = self.factions[faction]["name"] if faction else ""
            if raw := self.ability(faction, key):
                ability = self.reader.ability(raw, kind, leader=kind == "enhancement")
            else:
                ability = Ability(name=name, kind=kind, not_modelled="the data has only its name")
            name = capwords(name) if name.isupper() else name or ability.name
            ability = ability.replace(name=name, faction=owner, detachment=detachment)
            found.setdefault((owner, detachment, switch_key(name)), ability)
        return tuple(ability for ability in found.values() if ability.name)

    def timed(self, abilities: Iterable[Ability]) -> Iterator[Ability]:
        """The abilities, each stratagem with its phases and whose turn it is for."""
        homes = {each["id"]: switch_key(each["name"]) for each in self._data["detachments"]}
        times = {
            (homes.get(each["detachment_id"], ""), switch_key(each["name"])): {
                "phases": each.get("phases") or (),
                "turn": _TURNS.get(each.get("player_turn", ""), ""),
            }
            for each in self._data["stratagems"]
        }
        for ability in abilities:
            time = times.get((switch_key(ability.detachment), switch_key(ability.name)))
            known = time and ability.kind == "stratagem" and not _outgrew(ability, time["phases"])
            yield ability.replace(**time) if time and known else ability

    def _listed(self) -> Iterator[tuple[str | None, str, str, str, str | None]]:
        """Each one's faction, detachment, kind, name (if it has its own) and ability id."""
        stratagems = {each["id"]: each for each in self._data["stratagems"]}
        enhancements = {each["id"]: each for each in self._data["enhancements"]}
        for each in stratagems.values():
            if not each["detachment_id"]:
                yield None, "", "stratagem", each["name"], each["ability_id"]
        for key, faction in self.factions.items():
            inherited = self.factions.get(faction["parent_faction_id"], {})
            for rule in faction["faction_rule_ids"]:
                if rule not in inherited.get("faction_rule_ids", ()):
                    yield key, "", "army", "", rule
        held = {(each["faction_id"], each["id"]) for each in self._data["detachments"]}
        for detachment in self._data["detachments"]:
            faction, name = detachment["faction_id"], detachment["name"]
            if (self.factions[faction]["parent_faction_id"], detachment["id"]) in held:
                continue
            rules = detachment.get("detachment_rule_ids") or [detachment.get("detachment_rule_id")]
            for rule in rules:
                known = self.ability(faction, rule)
                yield faction, name, "detachment", "" if known else f"{name} rule", rule
            for kind, table in (("enhancement", enhancements), ("stratagem", stratagems)):
                for each in filter(None, map(table.get, detachment.get(f"{kind}_ids") or ())):
                    yield faction, name, kind, each["name"], each.get("ability_id")


def _outgrew(stratagem: Ability, phases: Iterable[str]) -> bool:
    """Whether the book has it for shooting and melee, where the data has an older codex's one."""
    kind = {"shooting": "ranged", "fight": "melee"}.get(" ".join(phases))
    outright = (rule for rule in stratagem.rules if not (rule.condition or rule.mortals))
    wider = kind is not None and any(kind not in rule.effect.when for rule in outright)
    return wider and stratagem.basis == "book"
