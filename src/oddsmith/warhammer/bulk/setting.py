"""All that the pairs of one sweep have in common."""

from typing import Annotated, Any

from oddsmith import values
from oddsmith.values import Value
from oddsmith.warhammer.compile.active_effects import standing_rules
from oddsmith.warhammer.rules.conditions import SITUATIONS
from oddsmith.warhammer.rules.profiles import Effects, Unit
from oddsmith.warhammer.rules.ruleset import Ruleset
from oddsmith.warhammer.rules.ruleset_files import load_ruleset, ruleset_data
from oddsmith.warhammer.rules.scenario import HEURISTICS, Scenario, Situation


class Setting(Value):
    """The rules, the defender's policy, the situation and the buffs on either side."""

    ruleset: Annotated[Ruleset, values.read_by(lambda source: load_ruleset(source, folder=None))]
    order: Annotated[str, values.one_of("best", *HEURISTICS)] = "best"
    goal: Annotated[str, values.one_of("models", "survive", "wounds")] = "models"
    situation: Situation = Situation()
    attack: Effects = ()
    defence: Effects = ()
    copies: Annotated[int, values.whole(1, 100)] = 1
    """Of each weapon, fired as one batch."""

    def against(self, unit: Unit) -> Scenario:
        """This setting with a target, and no weapons yet."""
        if self.defence:
            unit = unit.replace(effects=(*unit.effects, *self.defence))
        shared = {name: getattr(self, name) for name in ("ruleset", "order", "goal", "situation")}
        return Scenario(**shared, attacker=Unit(effects=self.attack), target=unit, weapons=())

    def caveats(self) -> list[str]:
        """The rules in play that need a fact which a lone weapon, or this situation, lacks."""
        notes = []
        for rule in standing_rules(self.ruleset):
            asked = [
                getattr(self.situation, t.subject) != t.negated
                for t in rule.terms
                if t.subject in SITUATIONS
            ]
            if all(asked) and any(term.subject == "attacker" for term in rule.terms):
                notes.append(
                    f"{rule.name}: every weapon is taken to be on a model with no keywords."
                )
        if self.situation.distance is None:
            notes.append("With no distance given, every weapon is in range and Conversion is off.")
        if any("damage" in effect.single_rerolls for effect in self.attack):
            notes.append("A single damage re-roll is spent on the first roll below average.")
        return notes

    def to_data(self) -> dict[str, Any]:
        """Plain data that stands alone: a ruleset's own file is written into it."""
        others = {
            name: values.to_data(value) for name, value in self.__repr_args__() if name != "ruleset"
        }
        return {"ruleset": ruleset_data(self.ruleset)} | others
