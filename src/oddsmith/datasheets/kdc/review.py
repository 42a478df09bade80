"""Putting back the conditions that the package's abilities have lost."""

import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

from oddsmith.datasheets.records import Ability, Rule
from oddsmith.datasheets.switches import switch_key

Findings = dict[str, list[str]]
"""For each table of `review.toml` that lists an ability, the keys that it is under."""


@cache
def findings() -> dict[str, Findings]:
    """What `review.toml` says of each ability, by its `switch_key`."""
    tables = tomllib.loads(Path(__file__).with_name("review.toml").read_text(encoding="utf-8"))
    found = defaultdict[str, Findings](dict)
    for table, lists in tables.items():
        for finding, names in lists.items():
            for name in names:
                found[switch_key(name)].setdefault(table, []).append(finding)
    return dict(found)


def reviewed(ability: Ability, faction: str) -> Ability:
    """The ability, mended as the review says. `faction` is the package's id for its faction."""
    name = switch_key(ability.name)
    found = findings().get(f"{name} {switch_key(faction)}") or findings().get(name)
    if not found:
        return ability
    if "missing" in found and not (ability.rules or ability.not_modelled):
        return ability.replace(not_modelled=found["missing"][0])
    ability = ability.replace(rules=[_corrected(rule, found) for rule in ability.rules])
    unconditional = any(not rule.condition and not rule.option for rule in ability.rules)
    if not unconditional or ability.kind == "stratagem":
        return ability
    gaps = [ability.not_modelled, *found.get("dropped", ()), *found.get("partial", ())]
    if "dropped" in found:
        return ability.replace(rules=(), not_modelled="; ".join(filter(None, gaps)), side="both")
    return ability.replace(
        rules=[_mended(rule, found) for rule in ability.rules],
        not_modelled="; ".join(filter(None, gaps)),
        side=ability.side if ability.not_modelled or not any(gaps) else "both",
    )


def _corrected(rule: Rule, found: Findings) -> Rule:
    """With the effect that the data should have given it, whether or not it is a switch."""
    effect = rule.effect
    if (roll := effect.fnp or effect.fnp_psychic) and "feel_no_pain" in found:
        effect = effect.replace(**{"fnp": None} | dict.fromkeys(found["feel_no_pain"], roll))
    if effect.worsen_ap and "reversed" in found:
        effect = effect.replace(worsen_ap=0, improve_ap=effect.worsen_ap)
        return rule.replace(side="attack", effect=effect)
    if effect.cover and "reversed" in found:
        return rule.replace(side="attack", effect=effect.replace(cover=False, ignores_cover=True))
    return rule.replace(effect=effect)


def _mended(rule: Rule, found: Findings) -> Rule:
    effect = rule.effect
    when = [*dict.fromkeys((*effect.when, *found.get("when", ())))]
    fields = {"scope": "scope", "weapon": "weapon", "switch": "condition"}
    return rule.replace(
        effect=effect.replace(when=when),
        **{field: found[table][0] for table, field in fields.items() if table in found},
    )
