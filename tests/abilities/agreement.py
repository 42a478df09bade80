"""Whether two readings of one text mean the same.

Both are played out for every model that could have the ability, in every unit that it could be
part of, under every outcome of their tests, with nothing named and with each switch named.
"""

from collections import Counter
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from oddsmith.datasheets.abilities.matching import has_keywords, is_for
from oddsmith.datasheets.lookup import kin
from oddsmith.datasheets.records import Ability, Rule
from oddsmith.names import name_key
from oddsmith.warhammer import load_ruleset
from oddsmith.warhammer.rules.conditions import parse_term
from oddsmith.warhammer.rules.effects import CHANGES

AGREES, GAP, CONTRADICTS = "agrees", "names a gap", "contradicts"
SWITCHES = "has the same effects under other switches"
LOWEST_COUNTS = ("invuln", "fnp", "armour", "overwatch_hit", "critical_hit", "critical_wound")
LOWEST_COUNTS += ("fnp_mortal", "fnp_psychic", "critical_if_hit", "critical_if_wound")
RANGED_ONLY = ("cover", "stealth", "ignores_cover", "overwatch_hit")
GUN_KEYWORDS = {"pistol", "heavy", "rapid fire", "torrent", "blast", "melta"}
REROLLS = {"ones": 1, "failed": 2, "low": 2}
has = cache(has_keywords)


class Part(NamedTuple):
    """One change that a rule makes. Amounts are summed if it `adds`, and else the best counts."""

    ability: Ability
    rule: Rule
    terms: tuple
    what: str
    amount: int
    adds: bool = False


def amounts(effect):
    for field in CHANGES.keys() - {"keywords"}:
        value = getattr(effect, field)
        if value == CHANGES[field]:
            continue
        if field in LOWEST_COUNTS:
            yield field, 7 - value, False
        elif field.startswith("reroll_"):
            yield field, REROLLS[value], False
        elif field in ("single_rerolls", "ignore_penalties"):
            yield from ((f"{field} {one}", 1, field == "single_rerolls") for one in value)
        elif str(value).lstrip("-").isdigit() and not field.startswith(("set_", "lowest")):
            yield field, int(str(value)), field != "sustained_hits"
        else:
            yield field if value is True else f"{field} {value}", 1, False


def parts(ability):
    ruleset = load_ruleset("11e")
    for rule in ability.rules:
        rule = rule.replace(option="") if rule.step else rule  # its facts turn it on
        effects = [(rule.effect, ())]
        for word in map(ruleset.keyword, rule.effect.keywords):
            known = ruleset.keywords[word.name]
            value = known.default if word.value is None else word.value
            made = known.effects_with(word.name, value, word.subject, word.condition)
            effects += [(each, rule.effect.when) for each in made]
        for effect, more in effects:
            when = (w.lower().replace("weapon: psychic", "psychic") for w in (*effect.when, *more))
            terms = tuple(map(parse_term, when))
            changes = list(amounts(effect))
            if not more and effect is rule.effect:
                changes += [("wounds", rule.extra_wounds, True)] * bool(rule.extra_wounds)
                changes += [("range", rule.extra_range, True)] * bool(rule.extra_range)
                changes += [(f"wounds {rule.set_wounds}", 1, False)] * bool(rule.set_wounds)
                if rule.mortals:
                    changes.append((f"mortals {rule.mortals.to_data()} {rule.each}", 1, True))
            for change in changes:
                implied = (parse_term("overwatch"),) * (change[0] == "overwatch_hit")
                yield Part(ability, rule, terms + implied, *change)


class Member:
    """A datasheet's keywords, its models' and its weapons."""

    def __init__(self, sheet):
        self.sheet = sheet
        armies = [ability.name for ability in sheet.abilities if ability.kind == "army"]
        shared = [sheet.name, *sheet.keywords, *sheet.faction_keywords, *armies]
        mixed = any("Character" in model.keywords for model in sheet.models)
        self.models = {
            model: (
                *(word for word in shared if word != "Character" or model.keywords or not mixed),
                *(model.name, *model.keywords),
            )
            for model in map(Kind.of, sheet.models)
        }
        self.words = tuple({word for words in self.models.values() for word in words})
        self.weapons = {(item.name, p.melee) for item in sheet.wargear for p in item.profiles}
        self.phases = {("", melee) for _, melee in self.weapons}
        self.alone = max(size.total for size in sheet.compositions) == 1


class Kind(NamedTuple):
    name: str
    keywords: tuple

    @classmethod
    def of(cls, model):
        return cls(model.name, model.keywords)


class Armies:
    """The units that each faction can field: a datasheet alone, or one with a leader."""

    def __init__(self, sheets):
        self.members = list(map(Member, sheets))
        self.units = cache(self._units)

    def _units(self, faction):
        names = {name_key(name) for name in (faction, *kin(faction))}
        own = [each for each in self.members if name_key(each.sheet.faction) in names]
        named = {name_key(each.sheet.name): each for each in own}
        led = [(named.get(name_key(name)), each) for each in own for name in each.sheet.leads]
        units = [(each,) for each in own] + [pair for pair in led if pair[0]]
        return [(unit, sum((each.words for each in unit), ())) for unit in units]

    def reaches(self, changes, kind, faction, owners):
        """For each distinct case: its side, its phase, whether it is held, and what reaches it."""
        rules = list({id(part.rule): part for part in changes}.values())
        armed = any(part.rule.weapon for part in rules)
        cases = set()
        for unit, words in self.units(faction):
            if owners:
                holders = [each for each in unit if each.sheet.name in owners]
            else:
                holders = unit if kind == "enhancement" else unit[:1]
            lent = [None] * any(part.rule.scope == "friends" for part in rules)
            for holder in (*holders, *lent):
                stands = [_stands(part, unit, words, holder) for part in rules]
                if any(stands):
                    own = holder if owners or kind == "enhancement" else None
                    held = bool(holder) and kind != "stratagem"
                    cases |= {(held, *case) for case in _models(rules, stands, unit, own, armed)}
        index = {id(part.rule): number for number, part in enumerate(rules)}
        return [
            (held, side, melee, [part for part in changes if reached[index[id(part.rule)]]])
            for held, side, melee, reached in cases
        ]


def _stands(part, unit, words, holder):
    rule = part.rule
    if not all(has(words, phrase) for phrase in rule.only):
        return False
    if holder is None:
        return rule.scope == "friends"
    attached, leads = len(unit) > 1, holder is not unit[0]
    needs = {"nothing": True, "attached": attached, "leading": leads, "led": attached and not leads}
    return needs[rule.needs] and all(has(holder.words, each) for each in part.ability.bearer)


def _models(rules, stands, unit, own, armed):
    for member in unit:
        for (model, words), bears in product(member.models.items(), {True, member.alone}):
            reached = [
                fits
                and (
                    bool(rule.mortals and rule.each == "unit")
                    or (
                        (rule.scope != "model" or own in (None, member))
                        and (rule.scope != "model" or bears or not ability.wargear)
                        and rule.model in ("", model.name)
                        and all(has(words, phrase) for phrase in rule.models)
                    )
                )
                for fits, (ability, rule, *_) in zip(stands, rules, strict=True)
            ]
            both = {("", True), ("", False)}
            attacks = member.weapons if armed else member.phases
            attacks = both if any(part.rule.mortals for part in rules) else attacks
            for side, weapons in (("attack", attacks), ("defence", both)):
                for name, melee in weapons:
                    reach = tuple(
                        fits and rule.side == side and (not rule.weapon or _is(rule.weapon, name))
                        for fits, (_, rule, *_) in zip(reached, rules, strict=True)
                    )
                    yield side, melee, reach


_is = cache(is_for)


def outcomes(changes, melee):
    """Every way in which the tests of some rules can come out."""
    values = {}
    for term in {term for part in changes for term in part.terms}:
        seen = values.setdefault(term.subject, set())
        if term.any_of:
            seen |= term.any_of
        elif isinstance(term.other, str):
            seen |= {4, 5}
            values.setdefault(term.other, set()).update((4, 5))
        else:
            seen |= {term.other + step for step in (-1, 0, 1)} if term.relation else {True, False}
    for subject in values.keys() & {"target", "attacker", "weapon"}:
        words = values[subject] - (GUN_KEYWORDS if melee and subject == "weapon" else set())
        values[subject] = [set(some) for n in range(3) for some in combinations(words, n)]
    values |= {"melee": [melee], "ranged": [not melee]}
    if melee:
        values |= {"distance": [1], "overwatch": [False], "indirect": [False]}
    for outcome in product(*values.values()):
        known = dict(zip(values, outcome, strict=True))
        if not any(
            known.get(f"{whose}below_half") and known.get(f"{whose}below_strength") is False
            for whose in ("", "target_")
        ):
            yield known


def applied(changes, switch, held, melee):
    """What is on, if `switch` is None (nothing named), "" (the ability) or one of its options."""
    on = [
        part
        for part in changes
        if part.rule.option in ("", switch)
        and (switch is not None or (held and not part.rule.condition and not part.rule.mortals))
        and not (melee and part.what in RANGED_ONLY)
    ]
    replaced = {text for part in on for text in (part.rule.option, part.rule.condition) if text}
    return [part for part in on if part.rule.unless not in replaced]


def behaviours(ability, cells):
    """For each way to name the ability, the amount of each change in each cell."""
    found = {}
    for switch in {None, "", *(rule.option for rule in ability.rules if not rule.step)}:
        total = found[switch] = Counter()
        for number, (held, melee, changes, knowns) in enumerate(cells):
            own = [part for part in changes if part.ability is ability]
            for part, case in product(applied(own, switch, held, melee), range(len(knowns))):
                if all(term.holds(knowns[case]) for term in part.terms):
                    key = number, case, part.what
                    before = total[key]
                    total[key] = before + part.amount if part.adds else max(before, part.amount)
    return {switch: {k: n for k, n in total.items() if n} for switch, total in found.items()}


def within(less, more):
    return all(key in more and 0 < amount / more[key] <= 1 for key, amount in less.items())


def gap_sides(ability):
    sides = {rule.side for rule in ability.rules if rule.effect.not_modelled}
    if ability.not_modelled:
        sides |= {"attack", "defence"} if ability.side == "both" else {ability.side}
    return sides


def verdict(book, reader, armies, faction, owners):
    """How the reader's ability stands to the book's. `owners` names the datasheets that have it."""
    changes = [*parts(book), *parts(reader)]
    cases = armies.reaches(changes, book.kind, faction, owners) if changes else []
    cells = [(held, melee, some, list(outcomes(some, melee))) for held, _, melee, some in cases]
    right, read = behaviours(book, cells), behaviours(reader, cells)
    by_default = right.pop(None), read.pop(None)
    if not within(by_default[1], by_default[0]) or not all(
        any(within(mine, theirs) for theirs in right.values()) for mine in read.values()
    ):
        return CONTRADICTS
    missing = {
        cases[key[0]][1]
        for theirs, mine in [([by_default[0]], [by_default[1]]), (right.values(), read.values())]
        for each in theirs
        for key, amount in each.items()
        if not any(within({key: amount}, other) for other in mine)
    }
    if (missing | gap_sides(book)) - gap_sides(reader):
        return CONTRADICTS
    if book.rules and not reader.rules:
        return GAP if gap_sides(reader) else CONTRADICTS
    if missing or gap_sides(reader) - gap_sides(book):
        return GAP
    same = right[""] == read[""] and len(right) == len(read)
    same = same and all(each in read.values() for each in right.values())
    return AGREES if same else SWITCHES


def texts(imported):
    """Each distinct printed text that is no core ability: its ability, faction and datasheets."""
    found = {}
    for ability in imported.abilities:
        if not ability.owner:
            found.setdefault(ability.text, (ability, ability.faction, set()))
    for sheet in imported.datasheets:
        for ability in sheet.abilities:
            _, faction, owners = found.setdefault(ability.text, (ability, sheet.faction, set()))
            if ability.kind in ("unit", "wargear") and faction == sheet.faction:
                owners.add(sheet.name)
    return {text: entry for text, entry in found.items() if text and entry[0].kind != "core"}
