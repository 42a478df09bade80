"""One weapon's compiled attack, and the account of the rules behind it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from oddsmith.warhammer.compile import rolls
from oddsmith.warhammer.compile.active_effects import (
    CompiledRule,
    KeywordUse,
    Modifiers,
    without_duplicates,
)
from oddsmith.warhammer.compile.batch import Batch
from oddsmith.warhammer.compile.defences import Defence
from oddsmith.warhammer.compile.target import Target
from oddsmith.warhammer.rules.effects import CHANGES
from oddsmith.warhammer.rules.profiles import Weapon
from oddsmith.warhammer.rules.unit_keywords import near_misses

_EVERY = frozenset(CHANGES)
_OUTSIDE_OVERWATCH = _EVERY - {"overwatch_hit"}
_FELT_OUTSIDE_AN_ATTACK = frozenset({"fnp", "fnp_mortal", "psychic", "hazardous", "cannot_attack"})
_WORD = re.compile(r"\w")


class Compiled(NamedTuple):
    """One weapon against one view of the target.

    Most are only compared with others, so the account is written when it is asked for.
    """

    batch: Batch
    identity: tuple[Any, ...]
    """The characteristics that identical attacks share, besides their rolls."""
    choices: dict[str, bool]
    """Each `Tactic` field that makes a difference here, and whether the weapon says "best"."""
    weapon: Weapon
    target: Target
    by_strength: Sequence[Modifiers]
    """The rules in force, for each total of Strength from the lowest."""
    pools: Sequence[Defence]
    uses: Sequence[KeywordUse]
    rules: Sequence[CompiledRule]
    group_rules: Sequence[Sequence[CompiledRule]]
    """With `rules` and the keywords', all that might have applied."""
    known: dict[str, Any]
    stopped: Sequence[str]
    """The reasons why it cannot attack."""
    available: Sequence[str]

    @property
    def modifiers(self) -> Modifiers:
        """The rules in force at the lowest Strength."""
        return self.by_strength[0]

    @property
    def hazardous(self) -> bool:
        """Whether its bearers must take a test."""
        return "hazardous" in self.by_strength[0] and not self.stopped

    @property
    def keywords(self) -> tuple[KeywordUse, ...]:
        """Its own and those granted, each name once."""
        return tuple(without_duplicates(self.uses, self.known))

    @property
    def singles(self) -> frozenset[CompiledRule]:
        """The unit's single re-rolls that this weapon has taken."""
        modifiers = self.by_strength[0]
        if self.stopped or "single_rerolls" not in modifiers:
            return frozenset()
        return frozenset(r for r in modifiers.rules if r.shared and r.touches({"single_rerolls"}))

    @property
    def applied(self) -> list[str]:
        """The name of each rule in force that can touch it."""
        rules = [rule for each in self.pools for rule in each.rules if rule.name]
        rules += [rule for each in self.by_strength for rule in each.rules if rule.name]
        return [rule.name for rule in rules if rule.touches(self._felt())]

    @property
    def gaps(self) -> list[str]:
        """What the rules in force would also do, which is not modelled."""
        if self.stopped or not self.weapon.count:
            return []
        gaps = [rule.gap for each in self.by_strength for rule in each.rules if rule.gap]
        living = self.target.alive(self.target.start)
        return gaps + [rule.gap for pool in living for rule in self.pools[pool].rules if rule.gap]

    @property
    def ignored(self) -> list[str]:
        """What was left out, or may have been by mistake."""
        known, felt = self.known, self._felt()
        if self.by_strength[1:]:
            known = {fact: value for fact, value in known.items() if fact != "strength"}
        lines = [use.notice for use in self.uses if use.notice]
        for rule in chain(self.rules, *[use.rules for use in self.uses], *self.group_rules):
            if rule.terms and (rule.gap or rule.touches(felt)):
                lines += [f"{rule.name or 'An effect'}: {why}" for why in self._doubts(rule, known)]
        if self.stopped:
            lines.append(f"{self.weapon.name or 'A weapon'} cannot attack: {self.stopped[0]}")
        return lines + [line for pool in self.pools for line in pool.ignored]

    def _felt(self) -> frozenset[str]:
        """The fields through which a rule can touch this weapon."""
        modifiers = self.by_strength[0]
        if self.weapon.mortal_on:
            return _FELT_OUTSIDE_AN_ATTACK | ({"fnp_psychic"} if "psychic" in modifiers else set())
        limited = "lowest_hit" in modifiers and any(map(rolls.limits_overwatch, modifiers.rules))
        return _EVERY if limited else _OUTSIDE_OVERWATCH

    def _doubts(self, rule: CompiledRule, known: dict[str, Any]) -> Iterator[str]:
        """Why a rule may be off only because of how the scenario is written."""
        for term in rule.terms:
            if term.subject in ("target", "attacker"):
                yield from near_misses(term, known[term.subject])
            elif term.subject == "distance" and known["distance"] is None and not term.negated:
                others = (t for t in rule.terms if t.subject != "distance" and t.is_decided(known))
                # Like a weapon's range, a limit on attacking is met unless a distance is given.
                told = self._offered(rule.name) or ("cannot_attack", True) in rule.changes
                if all(other.holds(known) for other in others) and not told:
                    yield "no distance is given"

    def _offered(self, name: str) -> bool:
        return bool(name) and any(
            line.startswith(name) and not _WORD.match(line, len(name)) for line in self.available
        )
