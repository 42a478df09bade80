"""The stratagems, enhancements and auras that a unit can really use in one fight."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oddsmith.datasheets.abilities.matching import has_keywords, switch_key
from oddsmith.datasheets.abilities.wording import in_words, summary
from oddsmith.datasheets.catalogue import Selection
from oddsmith.datasheets.records import Ability, Rule
from oddsmith.fielding import accounts, facts
from oddsmith.fielding import switches as naming
from oddsmith.fielding.abilities import Abilities, Owned, bears_on, may_bear
from oddsmith.fielding.equip import Member, equip
from oddsmith.fielding.fielded import Fielded
from oddsmith.fielding.switches import BASE, Switches
from oddsmith.warhammer.rules.scenario import Situation

COMMAND_REROLL = switch_key("Command Re-roll")


class Option(NamedTuple):
    """Something that is off, and that the unit's player may turn on."""

    name: str
    """With its branch, as `--with` takes it."""
    kind: str
    """`stratagem`, `enhancement` or `aura`, which is any ability that another unit lends."""
    side: str
    """`attack` or `defence`."""
    cost: int | None
    """Command points. None: the data does not say."""
    switches: Switches
    """What to add to the unit's own switches to turn this on, and nothing else."""
    ability: str
    """The name that its branches share. A player takes only one of them."""
    does: str
    condition: str
    """What it takes as met, which the player must check on the table."""
    detachment: str = ""
    """The detachment that it needs, if the army's is not known."""
    lender: str = ""
    """The other unit that it comes from."""
    points: float | None = None
    """The price of an enhancement, if there is no list to have bought it."""
    modelled: bool = True
    """Whether any of it can be applied."""


def options(
    unit: Fielded,
    side: str,
    melee: bool,
    situation: Situation = Situation(),  # noqa: B008
    army: Sequence[Selection] | None = None,
) -> list[Option]:
    """What a unit can use on one `side` of a fight, or of shooting.

    `army` is the units of its list that are still on the table. Without one, any unit may lend an
    aura, any enhancement may be bought, and any detachment may be taken unless one is named.
    """
    if not (abilities := unit.abilities):
        return []
    printed = {switch_key(a.name) for member in unit.members for a in member.sheet.abilities}
    lenders = None if army is None else _lenders(army)
    found: dict[tuple[str, str], Option] = {}
    for ability in abilities.known:
        if (
            (ability.owner or ability.kind in ("stratagem", "enhancement"))
            and any(bears_on(rule, side, melee) for rule in ability.rules)
            and switch_key(ability.name) not in printed
            and _is_on_offer(ability, abilities, lenders)
            and (ability.kind != "stratagem" or _may_target(ability, side, situation))
        ):
            for option in _branches(ability, abilities, side, melee, situation, lenders):
                found.setdefault((option.name, option.detachment), option)
    return list(found.values())


def _lenders(army: Sequence[Selection]) -> dict[str, str]:
    """Who has each enhancement that the list bought, and each ability that reaches friends."""
    found: dict[str, str] = {}
    for unit in army:
        for member in (unit, *unit.leaders):
            lent = [a.name for a in member.datasheet.abilities if _lends(a, member, unit)]
            for name in (*lent, *member.enhancements):
                found.setdefault(switch_key(name), member.datasheet.name)
    return found


def _lends(ability: Ability, member: Selection, unit: Selection) -> bool:
    attached = bool(unit.leaders)
    stands = {"leading": member is not unit, "led": attached and member is unit}
    stands |= {"nothing": True, "attached": attached}
    return any(rule.scope == "friends" and stands[rule.needs] for rule in ability.rules) and (
        not ability.wargear or any(f.carries[ability.wargear] for f in equip(member).figures)
    )


def _is_on_offer(ability: Ability, unit: Abilities, lenders: dict[str, str] | None) -> bool:
    """Whether the army has it, or, if the army is not known, could have it."""
    if ability.basis == "retired" or unit.is_off(ability):
        return False
    if lenders is not None and ability.kind != "stratagem":
        in_play = not ability.detachment or ability.detachment in unit.chosen or not unit.chosen
        return in_play and switch_key(ability.name) in lenders
    if ability.detachment and (unit.chosen or lenders is not None):
        return ability.detachment in unit.chosen
    return not unit.is_foreign(ability)


def _may_target(stratagem: Ability, side: str, situation: Situation) -> bool:
    """None is for a battle-shocked unit, and Overwatch is in neither player's Shooting phase."""
    if situation.battle_shocked if side == "attack" else situation.target_battle_shocked:
        return any(rule.scope == "friends" for rule in stratagem.rules)
    if not situation.overwatch or switch_key(stratagem.name) == COMMAND_REROLL:
        return True
    return any("overwatch" in r.effect.when or r.effect.overwatch_hit for r in stratagem.rules)


def _branches(
    ability: Ability,
    unit: Abilities,
    side: str,
    melee: bool,
    situation: Situation,
    lenders: dict[str, str] | None,
) -> Iterator[Option]:
    """Each way to name an ability that turns on something new."""
    key = switch_key(ability.name)
    on = [g for g in unit.grants if g.on and switch_key(g.ability.name) == key]
    if any(grant.rule.option and not grant.rule.step for grant in on):
        return
    seen = [[], [g.rule for g in on if bears_on(g.rule, side, melee)]]
    for branch in ("", BASE, *naming.options(ability)):
        owned = unit.if_named(ability, branch)
        grants = [g for g in owned.grants if g.on and bears_on(g.rule, side, melee)]
        settled = [grant.rule for grant in grants]
        lender = _lender(owned, lenders)
        if settled in seen or lender is None or (branch == BASE and all(map(facts.asks, settled))):
            continue
        seen.append(settled)
        asked = [
            phased
            for rule in ability.rules
            if rule.option in ("", branch) and branch != BASE
            for phased in facts.by_phase(rule)
            if bears_on(phased, side, melee)
        ]
        name = f"{ability.name}: {branch}" if branch else ability.name
        needed = "" if lenders is not None or unit.chosen else ability.detachment
        unbought = ability.kind == "enhancement" and lenders is None
        yield Option(
            name,
            "aura" if ability.owner else ability.kind,
            side,
            _cost(ability),
            _switches(name, ability, unit),
            ability.name,
            summary(*map(_as_printed, settled)),
            _condition(settled, asked, situation),
            needed,
            lender,
            ability.cost if unbought else None,
            not all(map(accounts.is_gap, grants)),
        )


def _cost(ability: Ability) -> int | None:
    if ability.kind != "stratagem":
        return 0
    return None if ability.cost is None else int(ability.cost)


def _lender(owned: Owned, lenders: dict[str, str] | None) -> str | None:
    """Whose it is: blank for the unit's own, and None if the unit cannot have it."""
    ability = owned.ability
    if ability.kind == "stratagem" or owned.held:
        return ""
    if ability.kind == "enhancement":
        if lenders is None and _may_take(owned.member, ability):
            return ""
        if any(grant.rule.scope != "friends" for grant in owned.grants if grant.on):
            return None
    return lenders[switch_key(ability.name)] if lenders else ability.owner or "its bearer"


def _may_take(member: Member, enhancement: Ability) -> bool:
    """Only a Character who is no Epic Hero may, unless it is an Upgrade or names the datasheet."""
    sheet = member.sheet
    words = [
        *sheet.keywords,
        *(word for figure in member.figures for word in figure.model.keywords),
    ]
    return may_bear(member, enhancement) and (
        "(upgrade" in enhancement.name.lower()
        or any(sheet.name in phrase.split("/") for phrase in enhancement.bearer)
        or (has_keywords(words, "Character") and has_keywords(words, "non-Epic Hero"))
    )


def _switches(name: str, ability: Ability, unit: Abilities) -> Switches:
    """A name that several detachments use needs its detachment, without that one's own rule."""
    key, home = switch_key(ability.name), ability.detachment
    namesakes = (a for a in unit.known if a.basis != "retired" and switch_key(a.name) == key)
    if home in unit.chosen or next(namesakes).rules == ability.rules:
        return Switches((name,))
    rules = (a.name for a in unit.known if a.kind == "detachment" and a.detachment == home)
    return Switches((home, name), tuple(dict.fromkeys(rules)))


def _as_printed(rule: Rule) -> Rule:
    """A rule without the phase, which is known, or the distance, which is a condition."""
    when = [each for each in rule.effect.when if not str(each).endswith(("melee", "ranged"))]
    when = [each for each in when if "distance" not in str(each)]
    return rule.replace(effect=rule.effect.replace(when=when))


def _condition(settled: Sequence[Rule], asked: Sequence[Rule], situation: Situation) -> str:
    unknown = (phrase for rule in asked for phrase in facts.unknown(rule, situation))
    said = [*(rule.condition for rule in settled), *map(in_words, unknown)]
    return "; ".join(dict.fromkeys(filter(None, said)))
