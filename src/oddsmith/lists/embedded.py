"""The datasheets that a structured list carries.

A roster's selections are BSData entries with every choice made. So each unit is written back as
a catalogue entry that allows only what was taken, and the BSData importer reads that.
"""

import json
import re
from collections.abc import Sequence
from itertools import count
from typing import Any

from oddsmith.datasheets.markup import label
from oddsmith.datasheets.records import Ability, Datasheet, Rule
from oddsmith.datasheets.sources.bsdata.tree import Node
from oddsmith.datasheets.sources.bsdata.unit import without_tags
from oddsmith.datasheets.sources.detect import read_files
from oddsmith.dice import Dice
from oddsmith.lists.selections import children, is_enhancement, is_model, number, profiles, walk
from oddsmith.names import tidy

# A roster does not say which of a unit's rules came from the game system's own file.
_CORE = re.compile(
    r"(?i)(?:feel no pain|deadly demise|scouts|firing deck)\b.*|stealth|deep strike|leader|support"
    r"|infiltrators|lone operative|fights first|hover"
)
_CHARACTERISTICS = (
    *("attacks_modifier", "skill_modifier", "strength_modifier", "improve_ap", "damage_modifier"),
    *("toughness_modifier", "improve_save"),
)
_STANDING = re.compile(r"melee|ranged|not .*|(?:weapon|named|bearer): .*")
"""Conditions that a weapon's profile settles, or that hold until something happens."""


def embedded_datasheets(units: Sequence[tuple[Node, Node]], edition: str) -> list[Datasheet]:
    """A datasheet for each force's top-level selection."""
    writer = _Writer(edition)
    catalogues: dict[str, Node] = {}
    for index, (force, top) in enumerate(units):
        name = tidy(force.get("catalogueName") or "Army")
        blank = {"id": f"catalogue {name}", "name": name, "gameSystemId": "system"}
        catalogue = catalogues.setdefault(blank["id"], blank | {"selectionEntries": []})
        entry = writer.entry(top, number(top), root=True)
        entry["rules"] += writer.own_rules(force)
        catalogue["selectionEntries"].append(entry | {"id": f"unit {index}"})
    trees = [{"gameSystem": writer.system}, *({"catalogue": each} for each in catalogues.values())]
    made = {f"part {n}.json": json.dumps(tree).encode() for n, tree in enumerate(trees)}
    [imported] = read_files(made, "the roster")
    sheets = []
    for index, (_, top) in enumerate(units):
        name = without_tags(label(top["name"]))
        found = [s for s in imported.datasheets if s.id in ("", f"unit {index}") and s.name == name]
        if not found:
            reasons = [line for line in imported.report.skipped if line.startswith(name)]
            problem = reasons[0] if reasons else "its profiles cannot be read"
            found = [Datasheet(name=name, edition=edition, source="bsdata", incomplete=(problem,))]
        sheets.append(_finished(found[0], top))
    return sheets


def _finished(sheet: Datasheet, top: Node) -> Datasheet:
    # The importer's guess at who has the unit's wargear gives way to the list's own counts.
    guesses = [guess for guess in sheet.guesses if not guess.endswith("given to every model")]
    # An enhancement went through the importer as wargear, which gives its rules to the bearer.
    chosen = {label(node["name"]) for node in walk(top) if is_enhancement(node)}
    abilities = []
    for each in sheet.abilities:
        if each.wargear in chosen:
            each = each.replace(kind="enhancement", wargear="")
        abilities.append(_beyond_the_profiles(each, bool(sheet.leads)))
        if abilities[-1] != each:
            guesses.append(f"the list's profiles are taken to include what {each.name} adds")
    return sheet.replace(guesses=guesses, abilities=abilities)


def _beyond_the_profiles(ability: Ability, leader: bool) -> Ability:
    """An export has applied wargear to the Wounds, and enhancements to every characteristic."""
    if ability.kind not in ("wargear", "enhancement"):
        return ability
    sentence = re.search(r"([^.]*?)(?:characteristic|\+\d)", ability.text[:2000].lower())
    printed = sentence and "each time" not in sentence[1]
    fields = _CHARACTERISTICS if printed and ability.kind == "enhancement" else ()
    standing = [rule for rule in ability.rules if _is_standing(rule, leader)]
    rules, gap = [], ability.not_modelled
    for rule in ability.rules:
        # A larger bonus that applies instead adds only the difference.
        for base in [rule] if rule in standing else [b for b in standing if _replaces(rule, b)][:1]:
            if base.scope != rule.scope:
                gap = f"{gap} used for the whole unit, it counts twice for the bearer".strip()
                continue
            less = {f: _minus(getattr(rule.effect, f), getattr(base.effect, f)) for f in fields}
            own = "extra_wounds", "extra_range"
            rest = {f: max(getattr(rule, f) - getattr(base, f), 0) for f in own}
            rule = rule.replace(effect=rule.effect.replace(**less), **rest)
        rules.append(rule)
    return ability.replace(rules=rules, not_modelled=gap)


def _is_standing(rule: Rule, leader: bool) -> bool:
    """Whether a rule always holds, and for its own datasheet's models only."""
    own = rule.scope == "model" or (rule.scope == "unit" and not leader)
    always = rule.needs == "nothing" and not (rule.condition or rule.option)
    return own and always and all(_STANDING.fullmatch(str(phrase)) for phrase in rule.effect.when)


def _replaces(rule: Rule, base: Rule) -> bool:
    opposite = any(f"not {phrase}" in base.effect.when for phrase in rule.effect.when)
    return opposite or (bool(base.unless) and base.unless in (rule.option, rule.condition))


def _minus(value: Any, base: Any) -> Any:
    """A bonus, as a number or as dice, without the part that a profile holds already."""
    if isinstance(value, Dice):
        return Dice(
            () if value.sides == base.sides else value.sides, _minus(value.bonus, base.bonus)
        )
    return max(value - base, 0) if base > 0 else value


class _Writer:
    """Writes selections as entries, and gathers the core rules that they link to."""

    def __init__(self, edition: str) -> None:
        name = f"Warhammer 40,000 {edition.removesuffix('e')}th Edition"
        self.system: Node = {"id": "system", "name": name, "sharedRules": []}
        self._ids = map(str, count(1))

    def entry(self, node: Node, above: int, *, root: bool = False) -> Node:
        """The entry for a selection, whose parent was taken `above` times."""
        each = -(-number(node) // above)
        limit = {"value": each, "field": "selections", "scope": "parent"}
        limits = [{"id": next(self._ids), "type": kind, **limit} for kind in ("min", "max")]
        # The rules on wargear only explain the words in its text.
        has_rules = root or is_model(node)
        return {
            "id": next(self._ids),
            "name": node["name"],
            "type": "unit" if root and node["type"] == "upgrade" else node["type"],
            "constraints": [] if root else limits,
            "profiles": [self._profile(profile) for profile in profiles(node)],
            "rules": self.own_rules(node) if has_rules else [],
            "infoLinks": self._core_rules(node) if has_rules else [],
            "categoryLinks": [
                {"targetId": f"category {each['name']}", "name": each["name"]}
                for each in node.get("categories", ())
            ],
            "selectionEntries": [self.entry(child, number(node)) for child in children(node)],
        }

    def _profile(self, profile: Node) -> Node:
        cells = [
            {
                "name": cell["name"],
                "$text": "" if (text := cell.get("$text")) is None else str(text),
            }
            for cell in profile.get("characteristics", ())
        ]
        named = {key: profile[key] for key in ("name", "typeName")}
        return named | {"id": next(self._ids), "characteristics": cells}

    def _rule(self, rule: Node) -> Node:
        return {
            "id": next(self._ids),
            "name": rule["name"],
            "description": rule.get("description", ""),
        }

    def own_rules(self, node: Node) -> list[Node]:
        """Its army's and detachment's rules."""
        return [self._rule(r) for r in node.get("rules", ()) if not _CORE.fullmatch(r["name"])]

    def _core_rules(self, node: Node) -> list[Node]:
        rules = [self._rule(r) for r in node.get("rules", ()) if _CORE.fullmatch(r["name"])]
        self.system["sharedRules"] += rules
        return [{"targetId": rule["id"], "type": "rule"} for rule in rules]
