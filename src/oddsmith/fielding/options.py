"""The stratagems, enhancements and auras that a unit can really use in one fight."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oddsmith.datasheets.abilities.matching import has_keywords, switch_key
from oddsmith.datasheets.abilities.wording import changes, in_words, summary
from oddsmith.datasheets.catalogue import Selection
from oddsmith.datasheets.records import Ability, Rule
from oddsmith.fielding import accounts, facts
from oddsmith.fielding import switches as naming
from oddsmith.fielding.abilities import Abilities, Owned, bears_on, may_bear, stands
from oddsmith.fielding.equip import Member, equip
from oddsmith.fielding.fielded import Fielded
from oddsmith.fielding.losses import survivors
from oddsmith.fielding.switches import BASE, Switches
from oddsmith.names import stems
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


class _Moment(NamedTuple):
    """One side of one attack."""

    side: str
    melee: bool
    situation: Situation

    def bears(self, rule: Rule) -> bool:
        return bears_on(rule, self.side, self.melee)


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
    lenders, now = None if army is None else lent_by(army), _Moment(side, melee, situation)
    found: dict[tuple[str, str], Option] = {}
    for ability in abilities.known:
        if (
            (ability.owner or ability.kind in ("stratagem", "enhancement"))
            and (any(map(now.bears, ability.rules)) or _is_unread(ability, side))
            and switch_key(ability.name) not in printed
            and _is_on_offer(ability, abilities, lenders)
            and (ability.kind != "stratagem" or _may_use(ability, now))
        ):
            for option in _branches(ability, abilities, now, lenders):
                found.setdefault((option.name, option.detachment), option)
    return list(found.values())


def _is_unread(ability: Ability, side: str) -> bool:
    return bool(ability.not_modelled) and ability.side in ("both", side)


def lent_by(army: Sequence[Selection]) -> dict[str, str]:
    """Who has each enhancement that the list bought, and each ability that reaches friends."""
    found: dict[str, str] = {}
    for unit in army:
        members = survivors([equip(unit), *(equip(leader, True) for leader in unit.leaders)])
        for member in members:
            lent = [each.name for each in member.sheet.abilities if _lends(each, member, members)]
            for name in (*lent, *member.selection.enhancements):
                found.setdefault(switch_key(name), member.sheet.name)
    return found


def _lends(ability: Ability, member: Member, members: Sequence[Member]) -> bool:
    carried = not ability.wargear or any(f.carries[ability.wargear] for f in member.figures)
    lent = (rule for rule in ability.rules if rule.scope == "friends")
    return carried and any(stands(rule, member, members) for rule in lent)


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


def _may_use(stratagem: Ability, now: _Moment) -> bool:
    """Whether the phase, the turn and the unit's nerve allow a stratagem."""
    rules, situation, attacking = stratagem.rules, now.situation, now.side == "attack"
    shocked = situation.battle_shocked if attacking else situation.target_battle_shocked
    if shocked and all(rule.scope != "friends" for rule in rules):
        return False
    if situation.overwatch:  # It is in neither player's Shooting phase.
        meant = any("overwatch" in r.effect.when or r.effect.overwatch_hit for r in rules)
        return meant or switch_key(stratagem.name) == COMMAND_REROLL
    if any(rule.condition and not rule.mortals for rule in rules):
        return True  # The condition may be something that was set up earlier.
    phases = {phase.lower() for phase in stratagem.phases}
    if phases == {"shooting" if now.melee else "fight"}:
        return False
    if now.melee:
        reacts = "fight" not in phases and stratagem.turn == "opponent"
        return not (attacking and situation.charged and reacts)
    return not (attacking and stratagem.turn == "opponent")


def _timing(stratagem: Ability, now: _Moment) -> str:
    """When a stratagem must be used, unless that is simply now."""
    phases, turn = [phase.lower() for phase in stratagem.phases], stratagem.turn
    current = not phases or not {"any", "fight" if now.melee else "shooting"}.isdisjoint(phases)
    if current and now.melee:
        own_turn = now.side == "attack" and now.situation.charged
        return "in your own turn" if turn == "your" and not own_turn else ""
    if current and (not turn or (turn == "your") == (now.side == "attack")):
        return ""
    whose = {"your": "your", "opponent": "your opponent's", "": "the"}[turn]
    return f"used in {whose} {' or '.join(map(str.title, phases))} phase"


def _branches(
    ability: Ability, unit: Abilities, now: _Moment, lenders: dict[str, str] | None
) -> Iterator[Option]:
    """Each way to name an ability that turns on something new."""
    key = switch_key(ability.name)
    on = [g for g in unit.grants if g.on and switch_key(g.ability.name) == key]
    if any(grant.rule.option and not grant.rule.step for grant in on):
        return
    seen = [[grant.rule for grant in on if now.bears(grant.rule)]]
    seen = [] if _is_unread(ability, now.side) and not ability.rules else [[], *seen]
    for branch in ("", BASE, *naming.options(ability)):
        owned = unit.if_named(ability, branch)
        grants = [grant for grant in owned.grants if grant.on and now.bears(grant.rule)]
        rules, lender = [grant.rule for grant in grants], _lender(owned, unit, lenders)
        if rules in seen or lender is None or (branch == BASE and all(map(facts.asks, rules))):
            continue
        seen.append(rules)
        name = f"{ability.name}: {branch}" if branch else ability.name
        unread = ability.not_modelled and f"not modelled: {ability.not_modelled}"
        yield Option(
            name,
            "aura" if ability.owner else ability.kind,
            now.side,
            _cost(ability),
            _switches(name, ability, unit),
            ability.name,
            "; ".join(filter(None, (summary(*map(_as_printed, rules)), unread))),
            _condition(ability, branch, rules, now),
            "" if lenders is not None or unit.chosen else ability.detachment,
            lender,
            ability.cost if ability.kind == "enhancement" and lenders is None else None,
            not all(map(accounts.is_gap, grants)),
        )


def _cost(ability: Ability) -> int | None:
    if ability.kind != "stratagem":
        return 0
    return None if ability.cost is None else int(ability.cost)


def _lender(owned: Owned, unit: Abilities, lenders: dict[str, str] | None) -> str | None:
    """Whose it is: blank for the unit's own, and None if the unit cannot have it."""
    ability = owned.ability
    if ability.kind == "stratagem" or owned.held:
        return ""
    if ability.kind == "enhancement":
        has_one = any(
            each.named and each.ability.kind == "enhancement" and each.ability is not ability
            for each in unit.owned
        )
        if lenders is None and not has_one and _may_take(owned.member, ability):
            return ""
        if {grant.rule.scope for grant in owned.grants if grant.on} != {"friends"}:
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


def _condition(ability: Ability, branch: str, rules: Sequence[Rule], now: _Moment) -> str:
    """`rules` are those that naming this branch turns on, with what they ask for taken as met."""
    printed = [rule for rule in ability.rules if rule.option in ("", branch) and branch != BASE]
    asked = [each for rule in printed for each in facts.by_phase(rule) if now.bears(each)]
    unknown = (phrase for rule in asked for phrase in facts.unknown(rule, now.situation))
    said = [_timing(ability, now), *(rule.condition for rule in rules), *map(in_words, unknown)]
    own = [rule for rule in rules if rule.option]
    # A branch that is named neither for its effect nor with a condition is named for a state.
    named_for_effect = set(stems(branch)) & set(stems(changes(own)))
    if own and not named_for_effect and not any(r.condition or r.step for r in own):
        said.append(f"with {branch}")
    return "; ".join(dict.fromkeys(filter(None, said)))
