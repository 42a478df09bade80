"""The facts of the table that rules ask for, as a fight or the player settles them."""

from collections.abc import Iterator, Sequence, Set

from oddsmith.datasheets.records import Rule
from oddsmith.warhammer.rules.conditions import STRENGTH_FACTS, TABLE_FACTS, Term, parse_term
from oddsmith.warhammer.rules.scenario import Situation

_IN_MELEE = {"distance": 1}
_OPPOSITES = {"<=": ">", "<": ">=", ">": "<=", ">=": "<"}


def asks(rule: Rule) -> bool:
    """Whether a rule waits for a fact of the table, or for a distance."""
    return any(_is_open(term) and not term.negated for term in _terms(rule).values())


def unknown(rule: Rule, situation: Situation) -> list[object]:
    """The phrases that naming a rule takes as met, though the situation does not say so."""
    return [
        phrase
        for phrase, term in _terms(rule).items()
        if _is_open(term) and not term.negated and not getattr(situation, term.subject)
    ]


def by_phase(rule: Rule) -> Iterator[Rule]:
    """A rule that tests the distance, as one for shooting and one for melee, which needs none."""
    when = rule.effect.when
    tests = {phrase: term for phrase, term in _terms(rule).items() if _is_distance(term)}
    if not tests or "ranged" in when:
        yield rule
        return
    if "melee" not in when:
        yield _under(rule, [*when, "ranged"])
    if all(term.holds(_IN_MELEE) for term in tests.values()):
        yield _under(rule, [*(each for each in when if each not in (*tests, "melee")), "melee"])


def stated(side: str, own: bool, foe: bool) -> set[str]:
    """The facts that losses decide for a rule of this side: its `own` unit's, and its `foe`'s."""
    attacker, target = (own, foe) if side == "attack" else (foe, own)
    return {f for f in STRENGTH_FACTS if (target if f.startswith("target_") else attacker)}


def as_met(rule: Rule, beside: Sequence[Rule], known: Set[str] = frozenset()) -> Rule | None:
    """A rule once all that it and those `beside` it ask for is so; None if it is for otherwise.

    A distance that the question states still decides, and so do the `known` facts.
    """
    asked = [term for each in beside for term in _terms(each).values() if not term.negated]
    met = {term.subject for term in asked if term.subject in TABLE_FACTS} - known
    near = any(_is_distance(term) and term.relation[0] == "<" for term in asked)
    terms, when = _terms(rule), list[object]()
    for phrase in rule.effect.when:
        term = terms.get(phrase)
        if term and term.subject in met:
            if term.negated:
                return None
        elif term and rule in beside and _is_distance(term) and (term.relation[0] == "<") == near:
            # An unknown distance fails every comparison, and so passes its negated opposite.
            opposite = f"distance {_OPPOSITES[term.relation]} {term.other:g}"
            when.append(opposite if term.negated else f"not {opposite}")
        else:
            when.append(phrase)
    return _under(rule, when)


def _terms(rule: Rule) -> dict[object, Term]:
    return {each: parse_term(each) for each in rule.effect.when if isinstance(each, str)}


def _is_distance(term: Term) -> bool:
    numeric = not isinstance(term.other, str)
    return term.subject == "distance" and term.relation in _OPPOSITES and numeric


def _is_open(term: Term) -> bool:
    return term.subject in TABLE_FACTS or _is_distance(term)


def _under(rule: Rule, when: Sequence[object]) -> Rule:
    if tuple(when) == rule.effect.when:
        return rule
    return rule.replace(effect=rule.effect.replace(when=when))
