"""`wh40kdc`'s trees of effects and conditions, as rules.

The trees are written by a community and some are loose. Whatever is not understood in full
becomes a switch or is reported as not modelled: nothing doubtful is on by default.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from wh40kdc import describe_ability, describe_condition

from oddsmith.datasheets.abilities import wording
from oddsmith.datasheets.abilities.core import core_ability
from oddsmith.datasheets.abilities.matching import has_keywords
from oddsmith.datasheets.records import Ability, Rule
from oddsmith.datasheets.sources.kdc.changes import Change, NotModelled, changes
from oddsmith.datasheets.sources.kdc.review import reviewed
from oddsmith.errors import InputError
from oddsmith.names import name_key

Raw = dict[str, Any]
_PHASES = {"shooting": "ranged", "fight": "melee"}
_OWN_DEEDS = {
    "charged-this-turn": "charged",
    "remained-stationary": "stationary",
    "target-within-half-weapon-range": "half_range",
}
_COMPARISONS = {"greater-than": ">", "less-than": "<", "equal-to": "=", "greater-or-equal": ">="}
_SELECTIONS = {"select-units", "for-each-unit"}


class _Path(NamedTuple):
    """What lies between the root of a tree and one of its leaves."""

    conditions: tuple[Raw, ...] = ()
    said: tuple[str, ...] = ()
    option: str | None = None
    """Blank for an unnamed branch of a choice."""
    branch: int = 0
    target: str = ""
    by_chance: bool = False

    def saying(self, text: str) -> "_Path":
        return self._replace(said=(*self.said, text))


def _leaves(node: Any, path: _Path) -> Iterator[tuple[Raw, _Path]]:
    if not isinstance(node, dict):
        return
    kind, modifier = node.get("type"), node.get("modifier") or {}
    if kind == "conditional":
        conditions = (*path.conditions, node["condition"])
        yield from _leaves(node["effect"], path._replace(conditions=conditions))
        yield from _leaves(node.get("on_fail"), path._replace(by_chance=True))
    elif "steps" in node:
        for step in node["steps"]:
            yield from _leaves(step, path)
    elif "options" in node or "actions" in node:
        for option in node.get("options") or node.get("actions") or ():
            named = "type" not in option
            name = (option.get("name") or option.get("label") or "") if named else ""
            branch = path._replace(option=name or path.option or "", branch=id(option))
            yield from _leaves(option.get("effect") if named else option, branch)
    elif kind in {"dice-gated", "dice-table"}:
        outcomes = [each.get("effect") for each in node.get("outcomes", ())]
        for outcome in (node.get("on_success"), node.get("on_fail"), *outcomes):
            yield from _leaves(outcome, path._replace(by_chance=True))
    elif kind in {"designate-target", "persistent-designation"}:
        applies = node.get("applies") or node["consumer"]
        enemy = applies.get("to") == "target" and "enemy" in node["select"].get("scope", "")
        path = path._replace(target="defender") if enemy else path
        yield from _leaves(applies.get("effect"), path.saying("if the unit is the one chosen"))
    elif kind in _SELECTIONS:
        enemy = node["selector"].get("owner") == "enemy"
        path = path._replace(target="defender") if enemy else _limited(path, node["selector"])
        yield from _leaves(node["effect"], path.saying("if the unit is one of those chosen"))
    elif kind == "aura" and "effect" in modifier:
        path = _limited(path, modifier.get("recipient_filter") or {})
        yield from _leaves(modifier["effect"], path._replace(target=node["target"]))
    elif kind == "risk-reward":
        yield from _leaves(node["reward"], path.saying("if the risk is taken"))
    elif kind == "named-effect":
        yield from _leaves(node["effect"], path._replace(option=node["name"], branch=id(node)))
    elif kind == "leader-model-ability-grant":
        yield {"type": "for-its-leader"}, path
    else:
        yield node | {"target": path.target or node.get("target", "unit")}, path


def _limited(path: _Path, limits: Raw) -> _Path:
    """The path, for units with the keywords that a filter asks for."""
    needed = limits.get("required_keywords") or limits.get("keywords") or ()
    barred = limits.get("excluded_keywords") or ()
    tests = tuple(
        {"type": "unit-has-keyword", "parameters": {"keyword": keyword}, "negated": negated}
        for negated, keywords in ((False, needed), (True, barred))
        for keyword in keywords
    )
    return path._replace(conditions=path.conditions + tests)


def _conjuncts(condition: Raw) -> list[Raw]:
    if condition.get("operator") == "and" and not condition.get("negated"):
        return [each for operand in condition["operands"] for each in _conjuncts(operand)]
    return [condition]


def _why_a_switch(raw: Raw) -> str:
    """Why an ability is not simply always on, if it is not."""
    notes, scope = raw.get("community_notes") or "", raw["scope"]
    if raw.get("usage") or scope["duration"] == "one-use":
        return "limited uses"
    if raw["behavior"] == "aura" or scope["range"].startswith("aura"):
        return "if in range"
    if raw["behavior"] != "passive" or raw.get("trigger"):
        return "when used"
    if raw.get("disputed") or notes.startswith("auto-generated"):
        return "the data is unsure of this"
    return ""


class Reader:
    """Translates abilities, knowing which words are keywords of units."""

    def __init__(self, keywords: set[str], names: set[str]) -> None:
        self._keywords = {name_key(keyword) for keyword in keywords}
        self._words = [*keywords, *names]
        self._spelt: dict[str, bool] = {}
        self._done: dict[tuple[int, str, bool], Ability] = {}

    def damaged_at(self, raw: Raw) -> int | None:
        """The wounds left at which a "Damaged" ability starts. The rulesets hold what it does."""
        words = name_key(raw["name"]).split()
        numbers = [int(word) for word in words if word.isdecimal()]
        return numbers[-1] if words[:1] == ["damaged"] and numbers else None

    def ability(self, raw: Raw, kind: str, *, leader: bool = False) -> Ability:
        """One ability, as a datasheet of a leader or of another unit, or a faction, has it."""
        key = id(raw), kind, leader
        if key not in self._done:
            ability = self._ability(raw, kind, leader)
            ability = reviewed(ability, raw.get("faction_id") or "")
            self._done[key] = ability if kind == "core" else ability.replace(basis="source")
        return self._done[key]

    def _ability(self, raw: Raw, kind: str, leader: bool) -> Ability:
        head = {"name": raw["name"], "kind": kind, "text": " ".join(describe_ability(raw).split())}
        if core := core_ability(raw["name"]):
            return core
        if raw["ability_id"].startswith("deadly-demise"):
            return Ability.read(head)
        root = _limited(_Path(), raw.get("applies_to") or {})
        rules, gaps = list[tuple[Rule, _Path]](), list[NotModelled]()
        for leaf, path in _leaves(raw["effect"], root):
            try:
                for change in changes(leaf):
                    if path.by_chance:
                        raise NotModelled("it hangs on a roll of its own", change.side)
                    rules.append((self._rule(raw, kind, leader, change, path), path))
            except NotModelled as gap:
                gaps.append(gap)
            except InputError:
                gaps.append(NotModelled("the data's values cannot be read", "both"))
        if "stub" in (raw.get("community_notes") or "")[:30] and not rules:
            gaps.append(NotModelled("the data has only its name", "both"))
        sides = {gap.side for gap in gaps}
        return Ability.read(
            head
            | {"rules": _with_options(rules), "side": sides.pop() if len(sides) == 1 else "both"}
            | {"not_modelled": "; ".join(dict.fromkeys(gap.reason for gap in gaps))}
        )

    def _rule(self, raw: Raw, kind: str, leader: bool, change: Change, path: _Path) -> Rule:
        when, only, needs = list(change.when), [], "nothing"
        said = [*path.said, *change.said]
        for condition in (each for c in path.conditions for each in _conjuncts(c)):
            plain = not condition.get("parameters") and not condition.get("negated")
            if condition.get("type") in {"is-attached", "model-is-leader"} and plain:
                needs = "attached"
            elif (phrase := self._own_keywords(condition)) is not None:
                only.append(phrase)
            elif (phrase := self._phrase(condition, change.side, kind)) is not None:
                when += [phrase] if phrase else []
            else:
                said.append(_in_words(condition))
        if {"melee", "ranged"} <= set(when):
            raise NotModelled("the data contradicts itself", change.side)
        if not said and kind not in {"core", "stratagem"} and path.option is None:
            said.append(_why_a_switch(raw))
        # The older data says "unit" of a leader's own rules. Those for its unit ask for one.
        loose = leader and raw["game_version"]["dataslate"] == "pre-launch-provisional"
        alone = loose and needs == "nothing" and kind != "army" and change.reach == "unit"
        own = kind == "core" or change.reach == "model" or raw["scope"]["range"] == "self"
        personal = (own and change.reach != "others") or (alone and not path.said)
        return Rule.read(
            {"side": change.side, "effect": change.effect | {"when": list(dict.fromkeys(when))}}
            | {"scope": "model" if personal else "unit", "needs": needs, "only": only}
            | {"condition": ", ".join(filter(None, dict.fromkeys(said)))}
            | change.fields
        )

    def _own_keywords(self, condition: Raw) -> str | None:
        """A test of the owner's keywords, as `Rule.only` writes it."""
        negated, words = _alternatives(condition, "unit-has-keyword")
        for word in words:
            if word not in self._spelt:
                self._spelt[word] = "," not in word and has_keywords(self._words, word)
        if words and all(self._spelt[word] for word in words):
            return "non-" * negated + "/".join(words)
        return None

    def _phrase(self, condition: Raw, side: str, kind: str) -> str | None:
        """A condition as the engine tests it: blank if it always holds, None if it cannot."""
        negated, words = _alternatives(condition, "target-has-keyword")
        keys = set(map(name_key, words))
        # A stratagem's "target" is as often the friendly unit that it is used on.
        enemy = self._keywords if kind != "stratagem" else {"monster", "vehicle", "titanic", "fly"}
        if words and side == "attack" and keys <= enemy:
            return f"target: {'non-' * negated}{'/'.join(words).upper()}"
        negated, phases = _alternatives(condition, "phase-is", "phase")
        if phases and set(phases) <= _PHASES.keys() and not negated:
            return _PHASES[phases[0]] if len(set(phases)) == 1 else ""
        if condition.get("operator") == "not" and len(condition["operands"]) == 1:
            inner = self._phrase(condition["operands"][0], side, kind)
            return f"not {inner}" if inner and not inner.startswith("not ") else None
        phrase = _fact(condition.get("type"), condition.get("parameters") or {}, side)
        return f"not {phrase}" if phrase and condition.get("negated") else phrase


def _fact(kind: str | None, given: Raw, side: str) -> str | None:
    if kind in _OWN_DEEDS and side == "attack" and not given:
        return _OWN_DEEDS[kind]
    if kind == "attack-is-type":
        if given == {"comparison": "strength-greater-than-toughness"}:
            return "strength > toughness"
        if len(given) == 1 and given.get("attack_type") in {"ranged", "melee", "psychic"}:
            return str(given["attack_type"])
    sign = _COMPARISONS.get(given.get("comparison", ""))
    if sign and (given.get("attacker_stat"), given.get("target_stat")) == ("S", "T"):
        return f"strength {sign} toughness"
    return None


def _alternatives(condition: Raw, kind: str, field: str = "keyword") -> tuple[bool, list[str]]:
    """If a condition is only "any of these" or "none of these": whether none, and the words."""
    negated = bool(condition.get("negated"))
    operands = condition.get("operands", ())
    if condition.get("operator") == "not" and len(operands) == 1:
        inner, words = _alternatives(operands[0], kind, field)
        return inner == negated, words
    tests: list[Raw] = (
        operands if condition.get("operator") == "or" else [condition | {"negated": False}]
    )
    for test in tests:
        if test.get("type") != kind or test.get("negated") or [*test["parameters"]] != [field]:
            return False, []
    return negated, [str(test["parameters"][field]) for test in tests]


def _in_words(condition: Raw) -> str:
    # Many trees have the stray letter "A" where a condition on the target was lost.
    if (condition.get("parameters") or {}).get("keyword") == "A":
        return "against some targets, which the data does not name"
    with suppress(KeyError, TypeError):
        return describe_condition(condition)
    return "under a condition that the data does not spell out"


def _with_options(found: list[tuple[Rule, _Path]]) -> list[Rule]:
    """The rules, with each unnamed branch of a choice named by what it does."""
    rules = []
    for rule, path in found:
        if path.option is not None:
            branch = (each for each, its in found if its.branch == path.branch)
            rule = rule.replace(option=path.option or wording.changes(branch))
        if rule not in rules:
            rules.append(rule)
    return rules
