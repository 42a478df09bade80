"""The effects that were read from a text, as rules and their switches."""

import re
from collections.abc import Iterator, Sequence

from oddsmith.datasheets.abilities import wording
from oddsmith.datasheets.abilities.book import read_rule
from oddsmith.datasheets.abilities.phrases import Fields
from oddsmith.datasheets.abilities.scene import CHOSEN, Found, Limits, Scene
from oddsmith.datasheets.abilities.vocabulary import Unclear, terms, with_takers
from oddsmith.datasheets.records import Rule
from oddsmith.datasheets.statlines import is_weapon_keyword
from oddsmith.errors import InputError
from oddsmith.warhammer.rules.conditions import TABLE_FACTS

_BEST_ONE_COUNTS = re.compile(r"reroll_|fnp|invuln|critical_(?:hit|wound|if_hit)$|overwatch")
_OF_EITHER = ("battle_shocked", "below_strength", "below_half", "on_objective")
_LONGEST_CHARGE = 12
_SKILLS = {"weapon_skill": "melee", "ballistic_skill": "ranged"}
_DIRECT = {
    "lethal hits": "lethal_hits",
    "devastating wounds": "devastating_wounds",
    "precision": "precision",
    "hazardous": "hazardous",
    "ignores cover": "ignores_cover",
}


def _mortal_tests(limits: Limits, phases: frozenset[str]) -> tuple[str, ...]:
    """The kind of attack that mortal wounds go with, and their range."""
    if limits.enemy or "closest" in limits.when:
        raise Unclear
    ranges = [test for test in limits.when if test.startswith("distance <=")]
    if "charged" in limits.own or re.search("(?i)charge(?! or)", " ".join(limits.conditions)):
        return ("melee",)
    far = any(int(test.split()[-1]) > _LONGEST_CHARGE for test in ranges)
    if far or phases.isdisjoint({"charge", "fight"}):
        return ("ranged", *ranges)
    return ("melee",) if phases <= {"charge", "fight"} else tuple(ranges)


def timed(found: Found, scene: Scene) -> Found:
    """An effect, limited to the attacks that can be made while it lasts."""
    phases, limits = scene.phases, found.limits
    if "mortals" in found.fields:
        return found._replace(limits=limits._replace(when=_mortal_tests(limits, phases), own=()))
    if scene.late and found.side == "attack" and found.scope != "friends":
        if scene.lasts != "longer":
            raise Unclear
        limits &= Limits(conditions=("once it has attacked",) * (not limits.conditions))
    kind = ""
    if scene.lasts in ("", "phase") and phases:
        if not phases & {"shoot", "fight"} and scene.lasts:
            raise Unclear
        kind = "ranged" if phases == {"shoot"} else "melee" if phases == {"fight"} else ""
    elif scene.lasts == "turn" and phases and phases <= {"charge", "fight"}:
        kind = "melee"
    if "charged" in limits.own and found.side == "attack" and "ranged" not in limits.when:
        kind = kind or ("melee" if scene.lasts == "turn" else "")
    yours = scene.kind != "stratagem" and found.side == "attack" and found.scope != "friends"
    if kind == "ranged" and yours and scene.own_turn and not found.option:
        limits &= Limits(when=("not overwatch",))
    if found.fields.keys() & {"extra_wounds", "set_wounds"} and kind:
        raise Unclear
    if kind:
        limits &= Limits(when=(kind,))
    if kind and yours and not scene.late and CHOSEN in limits.conditions and scene.enemy:
        # An enemy that is chosen for the owner's own attacks is the one that it attacks.
        limits = (limits & scene.enemy.in_range()) - Limits(conditions=(CHOSEN,))
    return found._replace(limits=limits)


def with_states(found: Sequence[Found]) -> Iterator[Found]:
    """Some effects, each also without its switch where the enemy is sure to be in its state."""
    for each in found:
        for name, state in terms()["states"].items():
            said = "; ".join(each.limits.conditions).lower()
            sure = "within" in state and each.scope != "friends" and "mortals" not in each.fields
            if sure and re.fullmatch(f"the (?:enemy|target) is {name}", said):
                near = Limits(when=(f"distance <= {state['within']}",), only=(state["of"],))
                limits = each.limits._replace(conditions=()) & near
                yield each._replace(limits=limits, unless=each.limits.conditions)
        yield each


def psychic(found: Found) -> Found:
    """An effect of a Psychic ability, whose mortal wounds count as a Psychic Attack."""
    if mortals := found.fields.get("mortals"):
        return found._replace(fields=found.fields | {"mortals": mortals | {"keywords": "Psychic"}})
    return found


def owned_by(owner: str, rules: Sequence[Rule]) -> list[Rule]:
    """The rules of a datasheet's aura on enemies. For the owner, only the distance decides it."""
    auras = {(rule.side, rule.condition) for rule in rules if rule.scope == "friends"}
    auras &= {(rule.side, rule.unless) for rule in rules if rule.unless.startswith("within")}
    owned = []
    for rule in rules:
        if (rule.side, rule.unless) in auras:
            owned.append(rule.replace(unless=""))
        elif (rule.side, rule.condition) in auras:
            owned.append(rule.replace(only=(*rule.only, f"non-{owner}")))
        else:
            owned.append(rule)
    return owned


def replaced(earlier: Sequence[Found], later: Sequence[Found]) -> list[Found]:
    """Some effects, once others hold "instead" of them."""
    fields = {field for each in later for field in each.fields}
    overlap = [each for each in earlier if each.fields.keys() & fields]
    if not (overlap or len(earlier) == 1):
        raise Unclear
    kept = []
    for each in earlier:
        best = each in overlap and all(map(_BEST_ONE_COUNTS.match, each.fields))
        if best or (overlap and each not in overlap):
            kept.append(each)
            continue
        extra = later[0].limits - each.limits
        if extra.conditions and extra == Limits(conditions=extra.conditions):
            kept.append(each._replace(unless=later[0].limits.conditions))
        else:
            kept.append(each._replace(limits=each.limits & extra.opposite()))
    return kept


def harmless(earlier: Sequence[Found], words: str) -> list[Found]:
    """The effects that are right even while something unread holds "instead" of them."""
    rerolls = bool(re.search(r"re-roll|feel no pain|invulnerable|hits are scored", words.lower()))
    return [each for each in earlier if rerolls and all(map(_BEST_ONE_COUNTS.match, each.fields))]


def _tests(found: Found) -> Iterator[str]:
    limits, attacking = found.limits, found.side == "attack"
    yield from limits.when
    for facts, attacker in ((limits.own, attacking), (limits.enemy, not attacking)):
        for fact in facts:
            name = fact.removeprefix("not ")
            if not attacker and name not in _OF_EITHER:
                raise Unclear
            yield fact if attacker else fact.replace(name, f"target_{name}")
    for keywords in limits.enemy_is:
        test = f"{'target' if attacking else 'attacker'}: {keywords.removeprefix('non-')}"
        yield "not " * keywords.startswith("non-") + test


def _direct(fields: Fields) -> Fields:
    """Granted keywords as fields, for a test that is settled only after a weapon's keywords."""
    fields = dict(fields)
    for word in map(str.lower, fields.pop("keywords", ())):
        if word in _DIRECT:
            fields[_DIRECT[word]] = True
        elif sustained := re.fullmatch(r"sustained hits (\w+)", word):
            fields["sustained_hits"] = sustained[1]
        else:
            raise Unclear
    return fields


def rules_of(found: Found, condition: str = "", option: str = "", unless: str = "") -> list[Rule]:
    """The rules for one effect, if it can have any."""
    fields, limits, when = dict(found.fields), found.limits, [*dict.fromkeys(_tests(found))]
    if not all(map(is_weapon_keyword, fields.get("keywords", ()))) or limits.needs[1:]:
        raise Unclear
    if "keywords" in fields and any(re.search("weapon:|psychic|strength|tough", w) for w in when):
        fields = _direct(fields)
        when = ["weapon: Psychic" if test == "psychic" else test for test in when]
    skills = {_SKILLS[name]: fields.pop(name) for name in _SKILLS if name in fields}
    skills = {
        kind: amount for kind, amount in skills.items() if {*_SKILLS.values()} & {*when} <= {kind}
    }
    parts = []
    if len(skills) == 2 or skills.keys() & {*when}:
        fields["skill_modifier"] = skills.popitem()[1]
    elif skills:
        kind, amount = skills.popitem()
        parts.append({"skill_modifier": amount, "when": [*when, kind]})
    if fields:
        parts.append(fields | {"when": when})
    if not parts or {"melee", "ranged"} <= {*when}:
        raise Unclear
    if when and fields.keys() & {"extra_wounds", "set_wounds"}:
        raise Unclear
    if any(f"non-{word}" in limits.models for word in limits.only):
        raise Unclear  # a source may not say which of a unit's models have its keyword
    if "toughness_modifier" in fields and limits.needs and limits.models:
        # A led unit has one Toughness, which is its bodyguard's.
        limits = limits._replace(only=limits.only + limits.models, models=())
    whose = {"side": found.side, "scope": found.scope, "needs": "".join(limits.needs) or "nothing"}
    switch = {"condition": condition, "option": option, "unless": unless}
    reach = {"only": with_takers(limits.only), "models": with_takers(limits.models)}
    try:
        return [
            read_rule(whose | switch | reach | part | {"weapon": weapon})
            for part in parts
            for weapon in limits.weapons or [""]
        ]
    except InputError:
        raise Unclear from None


def _said(conditions: Sequence[str], most: int = 200) -> str:
    text = "; ".join(each[:1].lower() + each[1:] for each in conditions)
    return text if len(text) <= most else text[: most - 3].rsplit(" ", 1)[0] + "..."


def _facts(limits: Limits) -> set[str]:
    facts = (*limits.own, *limits.enemy, *limits.when)
    return {fact for fact in facts if fact in TABLE_FACTS}


def _is_a_tier(found: Found, others: Sequence[Found], always_a_switch: bool) -> bool:
    """Whether it needs a fact that the first effect of its switch does not."""
    switch = found.side, found.limits.conditions
    first = next(each for each in others if (each.side, each.limits.conditions) == switch)
    named = always_a_switch or first.scope == "friends" or first.limits.conditions
    return bool((named or _facts(first.limits)) and _facts(found.limits) - _facts(first.limits))


def switched(found: Sequence[Found], always_a_switch: bool) -> list[Rule]:
    """The rules of an ability.

    One switch must not turn on effects that need different things. So those that need more than
    the least that any does are options, named after their effects.
    """
    plain = [each for each in found if not each.option]
    needed = [
        set(each.limits.conditions)
        for each in plain
        if each.limits.conditions or always_a_switch or "mortals" in each.fields
    ]
    least = set.intersection(*needed) if needed else set()
    groups: dict[tuple[str, frozenset[str]], list[Found]] = {}
    for each in found:
        groups.setdefault((each.option, frozenset(each.limits.conditions)), []).append(each)
    titles: dict[tuple[str, frozenset[str]], str] = {}
    for (option, conditions), members in groups.items():
        title = option
        if option.startswith("?") or option in titles.values() or not option:
            title = wording.changes(rule for each in members for rule in rules_of(each))
            title = title if option[:1] in "?" else f"{option} {title}"
        paid = ("", frozenset()) in groups and any("spend" in each for each in conditions)
        if not option and not paid and (conditions == least or not conditions):
            title = ""
        elif title in titles.values():
            title = f"{title} {len(titles)}"
        titles[option, conditions] = title
    rules = []
    for each in found:
        title = titles[each.option, frozenset(each.limits.conditions)]
        unless = each.unless and (
            titles.get((each.option, frozenset(each.unless))) or _said(each.unless)
        )
        made = rules_of(each, _said(each.limits.conditions), title, unless or "")
        if not title and _is_a_tier(each, plain, always_a_switch):
            # Naming the ability takes its facts as met, which must not reach a further tier.
            made = [rule.replace(option=wording.changes(made), step=True) for rule in made]
        rules += made
    return _merged(rules)


def _merged(rules: Sequence[Rule]) -> list[Rule]:
    """The same rules, with neighbours that differ only in what they change made one."""
    merged: list[Rule] = []
    for rule in rules:
        if merged and not rule.mortals and not rule.extra_wounds:
            last, new = merged[-1], rule.effect.to_data()
            old = last.effect.to_data()
            alike = last.model_copy(update={"effect": rule.effect}) == rule
            if alike and old.get("when") == new.get("when") and old.keys() & new.keys() <= {"when"}:
                merged[-1] = last.replace(effect=old | new)
                continue
        merged.append(rule)
    return merged
