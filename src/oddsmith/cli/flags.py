"""The table of a scenario's flags, the signatures made from it, and errors that name a flag."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, NamedTuple

import typer

from oddsmith.errors import InputError, MissingFieldError
from oddsmith.warhammer.rules.conditions import TABLE_FACTS


class Flag(NamedTuple):
    """A flag, and where its value goes: the `weapon`, `group`, `names`, a role, or a table."""

    name: str
    place: str
    field: str
    help: str
    kind: str = "text"
    panel: str = ""
    """Its heading in the help, if it is not listed with the rest."""

    @property
    def parameter(self) -> str:
        """Its name in Python."""
        return f"flag_{self.name.replace('-', '_')}"


def _situation(name: str, help: str, panel: str = "") -> Flag:
    return Flag(name, "situation", name.replace("-", "_"), help, "switch", panel)


def _state(role: str) -> Iterator[Flag]:
    for name, help, kind in (
        ("models-left", "Its models still standing, leaders aside.", "text"),
        ("wounds-left", "Wounds left on its damaged model.", "text"),
        ("lost", "A dead model, by name or wargear. Repeatable.", "list"),
        ("wounded", "Its damaged model. Default: the plainest.", "text"),
        ("leader", "A leader's wounds left: 'Captain=2'; 0 is dead. Repeatable.", "list"),
        ("with", "Switch an ability on for it alone. Repeatable.", "list"),
        ("without", "Switch an ability off for it alone. Repeatable.", "list"),
    ):
        field = name.replace("-", "_")
        yield Flag(
            f"{role}-{name}", role, field, help, kind, f"The {role}, in the middle of a game"
        )


FLAGS = (
    Flag("melee", "names", "melee", "Fight instead of shooting.", "switch"),
    Flag("weapon", "names", "weapons", "Use only this weapon or profile. Repeatable.", "list"),
    Flag("with", "names", "with", "Switch an ability on. Repeatable.", "list"),
    Flag("without", "names", "without", "Switch an ability off. Repeatable.", "list"),
    Flag("faction", "names", "faction", "The attacker's faction."),
    Flag("target-faction", "names", "target_faction", "The target's faction."),
    Flag("edition", "names", "edition", "The datasheets' edition: 11e or 10e."),
    Flag("source", "names", "source", "datacards, 40kdc, bsdata, wahapedia or user."),
    Flag("army", "names", "attacker_army", "An army list's file that has the attacker."),
    Flag("target-army", "names", "target_army", "An army list's file that has the target."),
    Flag(
        "attach", "names", "attacker_attach", "Join 'Leader + Unit' in --army. Repeatable.", "list"
    ),
    Flag("target-attach", "names", "target_attach", "The same, in --target-army.", "list"),
    Flag("game", "names", "game", "A saved game that has both units."),
    Flag("side", "names", "side", "The attacker's side in --game: army or enemy."),
    *_state("attacker"),
    *_state("target"),
    Flag("db", "store", "db", "The datasheet store's file."),
    Flag("attacks", "weapon", "attacks", "Attacks for each weapon: 15, D6, 2D6+1."),
    Flag("count", "weapon", "count", "Copies of the weapon."),
    Flag("skill", "weapon", "skill", "BS or WS: 3+."),
    Flag("strength", "weapon", "strength", "Strength."),
    Flag("ap", "weapon", "ap", "Armour penetration: -2."),
    Flag("damage", "weapon", "damage", "Damage: 2, D3."),
    Flag("keywords", "weapon", "keywords", "Weapon keywords: 'Lethal Hits, Melta 2'.", "list"),
    Flag("toughness", "unit", "toughness", "The target's Toughness."),
    Flag("target-keywords", "unit", "keywords", "The target's keywords: Infantry.", "list"),
    Flag("save", "group", "save", "Armour save: 4+, or 7 for none."),
    Flag("invuln", "group", "invuln", "Invulnerable save: 4++."),
    Flag("fnp", "group", "fnp", "Feel No Pain: 5+."),
    Flag("models", "group", "count", "Models in the target. Default: too many to wipe out."),
    Flag("wounds", "group", "wounds", "Wounds of each model. Default: 1."),
    Flag("hit-modifier", "effect", "hit_modifier", "Added to hit rolls."),
    Flag("wound-modifier", "effect", "wound_modifier", "Added to wound rolls."),
    Flag("critical-hit", "effect", "critical_hit", "Critical hits on this roll."),
    Flag("critical-wound", "effect", "critical_wound", "Critical wounds on this roll."),
    Flag("reroll-hits", "effect", "reroll_hits", "ones, failed, non-critical or best."),
    Flag("reroll-wounds", "effect", "reroll_wounds", "ones, failed, non-critical or best."),
    Flag("damage-reduction", "effect", "damage_reduction", "Taken from each attack's damage."),
    Flag("halve-damage", "effect", "halve_damage", "The target halves damage.", "switch"),
    Flag("stealth", "effect", "stealth", "The target has Stealth.", "switch"),
    _situation("cover", "The target has cover."),
    _situation("half-range", "The target is within half range."),
    _situation("stationary", "The attacker stayed still."),
    _situation("charged", "The attacker charged."),
    _situation("overwatch", "The attacker fires Overwatch."),
    _situation("indirect", "Indirect Fire weapons fire indirectly."),
    _situation("spotted", "A friendly unit sees the target of indirect fire."),
    _situation("plunging-fire", "The attacker fires from above."),
    _situation("engaged", "The attacker shoots at the unit that it is fighting."),
    _situation("target-engaged", "The target is fighting another unit."),
    _situation("damaged", "The attacker is in its damaged bracket."),
    _situation("one-shot-spent", "One Shot weapons have been used."),
    _situation("split-attacks", "Some melee attacks go elsewhere: no Cleave."),
    Flag("distance", "situation", "distance", "Inches to the target."),
    *(
        _situation(fact.replace("_", "-"), f"{words.capitalize()}.", "Facts that abilities ask for")
        for fact, words in TABLE_FACTS.items()
    ),
    Flag("ruleset", "scenario", "ruleset", "11e, 10e, classic, classic-sequential or a file."),
    Flag("order", "scenario", "order", "best, a heuristic, or groups' names: 'shields, troops'."),
    Flag("goal", "scenario", "goal", "models, survive, wounds, points or 'keep NAME'."),
    Flag("weapon-order", "scenario", "weapon_order", "listed or best."),
    Flag("save-scenario", "output", "path", "Also write the scenario to this file."),
)


_KINDS = {"text": (str | None, None), "switch": (bool, False), "list": (list[str] | None, None)}


def signed(
    run: Callable[..., None], command: Callable[..., None], flags: Sequence[Flag], words: str = ""
) -> Callable[..., None]:
    """Give `run` a command's help, its parameters but the first, and these flags.

    With `words`, the metavar of any number of arguments, it takes those too.
    """
    own = list(inspect.signature(command).parameters.values())[1:]
    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in own]
    if words:
        argument = typer.Argument(metavar=words, show_default=False)
        parameters.insert(0, _parameter("words", "list", argument))
    for flag in flags:
        option = typer.Option(
            f"--{flag.name}", help=flag.help, show_default=False, rich_help_panel=flag.panel or None
        )
        parameters.append(_parameter(flag.parameter, flag.kind, option))
    run.__doc__, run.__name__ = command.__doc__, command.__name__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _parameter(name: str, kind: str, declaration: Any) -> inspect.Parameter:
    held, default = _KINDS[kind]
    annotation = Annotated[held, declaration]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


@contextmanager
def as_flags(flags: Mapping[str, str]) -> Iterator[None]:
    """Rename an error about one of these fields after its flag, given by its name in Python."""
    try:
        yield
    except InputError as error:
        head = re.split(r"[.\[]", error.field)[0]
        if head not in flags:
            raise
        flag = f"--{flags[head].replace('_', '-')}"
        raise type(error)(error.problem, field=flag + error.field[len(head) :]) from None


def state_from(role: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """A unit's state in a request, from its flags' fields."""
    state = dict(given)
    for text in state.pop("leader", ()):
        name, equals, wounds = text.rpartition("=")
        if not (name and equals):
            raise InputError("write it as 'Captain=2'.", field=f"--{role}-leader")
        state.setdefault("leaders", {})[name] = {"wounds_left": wounds}
    return state


@contextmanager
def naming_states() -> Iterator[None]:
    """Name the flag, and not the field of a unit's state that it set."""
    try:
        yield
    except InputError as error:
        head, *path = re.split(r"[.\[]", error.field)
        if not head.endswith("_state"):
            raise
        role, field = head.removesuffix("_state"), path[0] if path else ""
        name = f"{role}-{field.replace('leaders', 'leader')}" if field else ""
        if field == "patch" and len(path) > 1:
            name = path[1].replace("unit_", "target-")
        raise type(error)(error.problem, field=name and f"--{name.replace('_', '-')}") from None


@contextmanager
def naming_flags() -> Iterator[None]:
    """Name the flag, and not the scenario's field that it set."""
    try:
        yield
    except InputError as error:
        head, last = error.field.split(".")[0], error.field.split(".")[-1]
        others = ("weapon", "effect", "situation", "scenario")
        places = ("unit", "group") if head == "target" else others
        for flag in FLAGS:
            if flag.field == last and flag.place in places and "ruleset." not in error.field:
                problem = error.problem
                if isinstance(error, MissingFieldError):
                    problem = problem.replace("field", "flag", 1)
                raise type(error)(problem, field=f"--{flag.name}") from None
        raise
