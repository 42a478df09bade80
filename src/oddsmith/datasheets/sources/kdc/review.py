"""Mending the package's abilities where `review.toml` finds that they differ from the print."""

import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from oddsmith.datasheets.abilities.book import read_rule
from oddsmith.datasheets.abilities.matching import switch_key
from oddsmith.datasheets.records import Ability, Rule

Findings = dict[str, list[Any]]
"""For each table that lists an ability, the keys that it is under. For `rules`, its rules."""
_FIELDS = {"scope": "scope", "switch": "condition"}


@cache
def findings() -> dict[str, Findings]:
    """What `review.toml` says of each ability, by its `switch_key`."""
    tables = tomllib.loads(Path(__file__).with_name("review.toml").read_text(encoding="utf-8"))
    found = defaultdict[str, Findings](dict)
    for name, rules in tables.pop("rules").items():
        found[switch_key(name)]["rules"] = [read_rule(fields) for fields in rules]
    for table, lists in tables.items():
        for finding, names in lists.items():
            for name in names:
                found[switch_key(name)].setdefault(table, []).append(finding)
    return dict(found)


def review_keys(ability: Ability, faction: str) -> list[str]:
    """What the review may call an ability, the most exact last."""
    tags = ("", ability.kind, faction, f"{ability.kind} {faction}")
    return [switch_key(f"{ability.name} {tag}") for tag in tags]


def reviewed(ability: Ability, faction: str) -> Ability:
    """The ability, mended as the review says. `faction` is the package's id for its faction."""
    found: Findings = {}
    for key in review_keys(ability, faction):
        found |= findings().get(key, {})
    if "missing" in found and not (ability.rules or ability.not_modelled):
        return ability.replace(not_modelled=found["missing"][0])
    if not found or not ability.rules:
        return ability
    if "rules" in found:
        ability = ability.replace(rules=found["rules"], not_modelled="")
    gaps = found.get("dropped", [])
    return ability.replace(
        rules=() if "dropped" in found else [_mended(rule, found) for rule in ability.rules],
        not_modelled="; ".join(filter(None, (ability.not_modelled, *gaps))),
        side="both" if gaps else ability.side,
    )


def _mended(rule: Rule, found: Findings) -> Rule:
    when = [*dict.fromkeys((*rule.effect.when, *found.get("when", ())))]
    return rule.replace(
        effect=rule.effect.replace(when=when),
        **{field: found[table][0] for table, field in _FIELDS.items() if table in found},
    )
