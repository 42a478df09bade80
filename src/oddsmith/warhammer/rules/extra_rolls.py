"""Extra d6 stages that a ruleset adds to the chain of hit, wound and save."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from oddsmith import reading, values
from oddsmith.dice import Dice
from oddsmith.errors import InputError
from oddsmith.names import suggest
from oddsmith.values import Value
from oddsmith.warhammer.rules.conditions import read_condition
from oddsmith.warhammer.rules.fields import Damage, Modifier, Roll, Text


def _needs(value: object) -> int | Callable[..., Any]:
    return value if callable(value) else reading.roll_needed(value, 1, 7)


class Stage(Value):
    """One more d6 for each die that gets this far.

    The attacker's die goes on when it succeeds; the defender's is stopped when it succeeds.
    An attacker's stage rolls like a wound roll and a defender's like a save: it takes the
    ruleset's automatic results and modifier cap from there.
    """

    name: Text
    after: Annotated[str, values.one_of("attacks", "hit", "wound", "save")]
    needs: Annotated[int | Callable[..., Any], values.read_by(_needs)]
    """A roll, or a function of the `Matchup` that gives one, or None to leave the stage out."""
    rolled_by: Annotated[str, values.one_of("attacker", "defender")] = "attacker"
    when: Annotated[tuple[str | Callable[..., Any], ...], values.read_by(read_condition)] = ()
    modifier: Modifier = 0
    reroll: Annotated[str, values.one_of("none", "ones", "failed")] = "none"
    critical: Roll = None
    """The attacker's natural roll that adds dice or skips a stage. Default: as a wound roll."""
    critical_adds: Damage = Dice()
    critical_skips: Text = ""
    """A later stage on the same side of the saves, or "save", or after it "feel-no-pain"."""


def chain(stages: Sequence[Stage]) -> tuple[list[str], list[str]]:
    """The names of the stages in order: up to the save, and after it."""

    def after(place: str) -> list[str]:
        return [stage.name for stage in stages if stage.after == place]

    before = [*after("attacks"), "hit", *after("hit"), "wound", *after("wound"), "save"]
    return before, [*after("save"), "feel-no-pain"]


def check_stages(stages: Sequence[Stage]) -> None:
    """Refuse stages that share a name or skip something out of reach."""
    before, after = chain(stages)
    for index, stage in enumerate(stages):
        field = f"stages[{index}]"
        if not stage.name or (before + after).count(stage.name) > 1:
            raise InputError("each stage needs a name of its own.", field=f"{field}.name")
        if stage.rolled_by == "defender" and (
            stage.critical or stage.critical_adds or stage.critical_skips
        ):
            raise InputError(
                "only the attacker's stages have criticals.", field=f"{field}.rolled_by"
            )
        side = after if stage.after == "save" else before
        later = side[side.index(stage.name) + 1 :]
        if stage.critical_skips and stage.critical_skips not in later:
            problem = (
                f"cannot skip {stage.critical_skips!r}. {suggest(stage.critical_skips, later)}"
            )
            raise InputError(problem, field=f"{field}.critical_skips")
