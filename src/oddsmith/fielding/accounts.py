"""What an answer says of a unit's rules: on, on offer, unchecked, or left out."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from oddsmith.datasheets.abilities.matching import switch_key
from oddsmith.datasheets.abilities.relevance import may_matter
from oddsmith.datasheets.abilities.wording import summary
from oddsmith.datasheets.records import Ability, Rule
from oddsmith.fielding import facts
from oddsmith.fielding.abilities import Abilities, Grant, Owned, bears_on
from oddsmith.fielding.switches import is_during, meaning
from oddsmith.warhammer.rules.scenario import IDLE


def switched_on(unit: Abilities, side: str, melee: bool | None) -> list[str]:
    """A line for each ability that is on, saying how it was read."""
    grants = [grant for grant in unit.active(side, melee) if not is_gap(grant)]
    return _lines(g if g.figures == unit.everyone else _with_whom(g, unit) for g in grants)


def _with_whom(grant: Grant, unit: Abilities) -> Grant:
    figures = (f for member in unit.members for f in member.figures if f in grant.figures)
    whom = ", ".join(dict.fromkeys(figure.model.name for figure in figures))
    return grant._replace(assumes="; ".join(filter(None, (f"for {whom}", grant.assumes))))


def available(
    unit: Abilities, side: str, melee: bool | None, listed: Container[str] | None = None
) -> list[str]:
    """A line for each switch that is off, or that waits for a fact of the table.

    For one phase, those that other units lend share a line. If the unit is in a list, `listed` has
    the keys of the enhancements that were bought and of the abilities that its living units lend.
    """
    grants = [
        grant
        for grant in (*unit.grants, *unit.lent(side, melee))
        if grant.offered
        and (listed is None or _can_have(unit, grant, listed))
        and (facts.asks(grant.rule) if grant.on else not grant.rule.unless)
        and bears_on(grant.rule, side, melee)
    ]
    lent = [grant for grant in grants if grant.ability.owner and melee is not None]
    lines = _lines(grant for grant in grants if not (lent and grant.ability.owner))
    if lent:
        names = dict.fromkeys(f"{grant.name} (from {grant.ability.owner})" for grant in lent)
        lines.append(f"By other {unit.members[0].sheet.faction} units: {', '.join(names)}")
    if unit.detachments and not unit.chosen:
        lines.append(
            f"{unit.members[0].sheet.faction} detachments, such as {min(unit.detachments)}: name "
            "one to turn on its rule and list its stratagems and enhancements "
            "('oddsmith data show' lists them all)"
        )
    return lines


def _can_have(unit: Abilities, grant: Grant, listed: Container[str]) -> bool:
    ability = grant.ability
    if grant.on or not (ability.owner or ability.kind == "enhancement"):
        return True
    if any(owned.held and owned.ability is ability for owned in unit.owned):
        return True
    return grant.rule.scope == "friends" and switch_key(ability.name) in listed


def waiting(unit: Abilities, side: str, melee: bool | None) -> list[str]:
    """Those of the `available` lines that the situation can turn on."""
    return _lines(grant for grant in unit.active(side, melee) if facts.asks(grant.rule))


def unchecked(unit: Abilities, side: str, melee: bool | None) -> list[str]:
    """The rules that are on, though nobody has read them against printed text."""
    grants = unit.active(side, melee)
    names = (g.name for g in grants if g.ability.basis in ("source", "retired"))
    return list(dict.fromkeys(names))


def is_gap(grant: Grant) -> bool:
    """Whether a rule only says what it would change."""
    effect = grant.rule.effect
    return bool(effect.not_modelled) and effect.model_fields_set <= {"when", "not_modelled"}


def gaps(unit: Abilities, side: str, melee: bool | None) -> dict[str, Grant]:
    """The rules that are on and cannot be applied, by the line that says so."""
    return {
        f"{_label(owned)} ({grant.rule.effect.not_modelled})": grant
        for owned in unit.owned
        for grant in owned.grants
        if grant.on and is_gap(grant) and bears_on(grant.rule, side, melee)
    }


def not_modelled(unit: Abilities, side: str) -> list[str]:
    """A line for each ability in play whose text is not understood, in whole or in part."""
    lines, idle = [], dict[str, list[str]]()
    for owned in unit.owned:
        ability = owned.ability
        if not (owned.named or owned.held) or unit.is_off(ability):
            continue
        if ability.not_modelled and (owned.named or ability.side in ("both", side)):
            lines.append(f"{_label(owned)} ({ability.not_modelled})")
        elif _unaccounted(owned) and not _stands_for(ability, unit):
            idle.setdefault(owned.member.sheet.name, []).append(ability.name)
    for member in unit.members:
        chosen = {name: f"{member.sheet.name}: {name}" for name in member.selection.enhancements}
        chosen |= {name: name for name in member.selection.detachments}
        lines += [f"{text} (not in the data)" for n, text in chosen.items() if not unit.knows(n)]
    return lines + [
        f"{name}: {', '.join(names)} (no effect on an attack is recorded)"
        for name, names in idle.items()
    ]


def stratagems(unit: Abilities, side: str, melee: bool) -> list[str]:
    """Those that are on, and that target the unit itself."""
    own = (g.ability for g in unit.active(side, melee) if g.rule.scope != "friends")
    return list(dict.fromkeys(ability.name for ability in own if ability.kind == "stratagem"))


def sole_stratagems(unit: Abilities, side: str, melee: bool) -> list[str]:
    """The same, if the unit's edition allows it only one in a phase."""
    return stratagems(unit, side, melee) if unit.members[0].sheet.edition == "11e" else []


def clashes(unit: Abilities, side: str, melee: bool) -> list[str]:
    """A line for the switches that are on together, though the rules may not allow it."""
    grants = unit.active(side, melee)
    chosen = {(g.ability.name, g.rule.option) for g in grants if g.rule.option and not g.rule.step}
    counts = Counter(name for name, _ in sorted(chosen))
    lines = [
        f"{n} branches of {name} are on. Check that it allows that."
        for name, n in counts.items()
        if n > 1
    ]
    if len(spent := sole_stratagems(unit, side, melee)) > 1:
        lines.append(
            f"{len(spent)} stratagems are on: {', '.join(spent)}. In the 11th edition, "
            "only one can target a unit in a phase."
        )
    return lines


def remarks(names: Sequence[str], sides: dict[str, Abilities], melee: bool) -> list[str]:
    """What to say of the names switched on: that they clash, or one is retired, waiting or idle."""
    lines = [line for side, unit in sides.items() for line in clashes(unit, side, melee)]
    for name in names:
        on, waiting, unread, armed = list[Grant](), list[Grant](), False, False
        for side, unit in sides.items():
            meant = meaning(name, unit.known)
            on += [grant for grant in unit.active(side, melee) if is_during(grant.rule, name)]
            for owned in unit.owned:
                ability = owned.ability
                rule = ability.kind == "detachment"
                whole = rule and switch_key(ability.detachment) == switch_key(name)
                if whole or (meant and meant.key == switch_key(ability.name)):
                    grants = [g for g in owned.grants if bears_on(g.rule, side, melee)]
                    on += [g for g in grants if g.on]
                    if whole and not owned.named:
                        waiting += [g for g in grants if not g.on or facts.asks(g.rule)]
                    unread |= bool(ability.not_modelled)
                    items = (i for i in owned.member.sheet.wargear if i.key == ability.wargear)
                    armed |= not owned.held and any(item.profiles for item in items)
        if any(grant.ability.basis == "retired" for grant in on):
            lines.append(f"{name} is not in the current rules. Its old effect was applied.")
        if waiting:
            switches = ", ".join(dict.fromkeys(repr(grant.name) for grant in waiting))
            lines.append(f"{name}: part of its rule needs a fact or a choice. Name {switches}.")
        elif armed:
            lines.append(f"{name} is not carried, and a switch adds no weapon. Use --weapon.")
        elif not (on or unread):
            lines.append(name + IDLE)
    return lines


def _label(owned: Owned) -> str:
    """A detachment's rule is the whole army's, and one line serves for all its units."""
    name = owned.ability.name
    return name if owned.ability.kind == "detachment" else f"{owned.member.sheet.name}: {name}"


def _stands_for(ability: Ability, unit: Abilities) -> bool:
    """Whether it only says that the datasheet has an army rule which is given elsewhere."""
    key = switch_key(ability.name)
    others = (each for each in unit.known if each.faction and switch_key(each.name) == key)
    return ability.kind == "army" and not ability.text and any(others)


def _unaccounted(owned: Owned) -> bool:
    """Whether the data says nothing of what it does to an attack, though it may do something."""
    ability = owned.ability
    if ability.rules or ability.not_modelled or ability.basis in ("book", "retired"):
        return False
    if ability.name == "Damaged" and any(model.damaged_at for model in owned.member.sheet.models):
        return False  # The ruleset applies it.
    return may_matter(ability.name, ability.text)


def _lines(grants: Iterable[Grant]) -> list[str]:
    found: dict[str, dict[str, list[Rule]]] = {}
    for grant in grants:
        kind = "" if grant.ability.kind in {"core", "unit"} else f" ({grant.ability.kind})"
        found.setdefault(grant.name + kind, {}).setdefault(grant.assumes, []).append(grant.rule)
    said = {
        name: "; ".join(
            summary(*rules) + (f" ({case})" if case else "") for case, rules in cases.items()
        )
        for name, cases in found.items()
    }
    return [text if text.startswith(name) else f"{name}: {text}" for name, text in said.items()]
