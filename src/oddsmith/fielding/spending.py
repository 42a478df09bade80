"""What each stratagem, enhancement and aura that two units can use would do for its player."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from typing import Annotated, Any, NamedTuple

from oddsmith import reading, values
from oddsmith.datasheets.abilities.matching import switch_key
from oddsmith.datasheets.catalogue import Catalogue, Selection
from oddsmith.errors import InputError, in_field
from oddsmith.fielding import accounts, named
from oddsmith.fielding.fielded import Fielded, lines, muster
from oddsmith.fielding.options import COMMAND_REROLL, Option, options
from oddsmith.fielding.switches import Switches
from oddsmith.warhammer.decisions import buffs
from oddsmith.warhammer.decisions.scores import Score, gain
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.profiles import Unit
from oddsmith.warhammer.rules.ruleset_files import load_ruleset
from oddsmith.warhammer.rules.scenario import Scenario

_Points = Annotated[int | None, values.optional(lambda cp: reading.whole(cp, 0, 99))]
_PLAYERS = {"attack": "attacker", "defence": "defender"}


class Question(named.Pairing):
    """Two units, how they play, and the command points, if a game does not give them."""

    cp: _Points = None
    target_cp: _Points = None
    ruleset: Any = None
    order: Any = None
    goal: Any = None
    weapon_order: Any = None
    effects: tuple[Effect, ...] = ()
    """More for the attacking unit to carry."""


class Offer(NamedTuple):
    """An option, and the attack with it."""

    option: Option
    detachments: tuple[str, ...]
    """Each one that has it, of which the army needs any."""
    scenario: Scenario


class Choices(NamedTuple):
    """An attack and all that may be added to it. Solving them needs no catalogue."""

    scenario: Scenario
    offers: list[Offer]
    cp: dict[str, int | None]


def gather(asked: Question, catalogue: Catalogue) -> Choices:
    """Field both units as they stand, and again with each option."""
    if asked.reply:
        raise InputError("name the unit that strikes back as the attacker.", field="reply")
    bout, melee = named.look_up(asked, catalogue), asked.melee
    scenario = _played(named.staged(asked, bout, catalogue), asked)
    given = zip((asked.cp, asked.target_cp), bout.cp, strict=True)
    cp = [saved if stated is None else stated for stated, saved in given]
    choices = Choices(scenario, [], dict(zip(_PLAYERS.values(), cp, strict=True)))

    def switched(side: str, corner: named.Corner, more: Switches) -> Scenario:
        switches = Switches.combined(corner.switches, more)
        if side == "defence":
            stance = muster(catalogue, corner.selection, switches).defence(melee)
            return scenario.replace(target=stance.unit, ignored=lines(*stance.ignored))
        stance = muster(catalogue, corner.selection, switches, asked.weapons, melee).offence(melee)
        fields = {"attacker": _carrying(stance.unit, asked.effects), "weapons": stance.weapons}
        return scenario.replace(**fields, ignored=lines(*stance.ignored))

    corners = bout.attacker, bout.target
    for side, corner, army, spent in zip(_PLAYERS, corners, bout.armies, bout.spent, strict=True):
        if isinstance(corner, named.Corner):
            unit = muster(catalogue, *corner, asked.weapons if side == "attack" else (), melee)
            attack = partial(switched, side, corner)
            choices = offering(choices, unit, side, melee, attack, army, spent)
    return choices


def offering(
    choices: Choices,
    unit: Fielded,
    side: str,
    melee: bool,
    switched: Callable[[Switches], Scenario],
    army: Sequence[Selection] | None = None,
    spent: Container[str] = (),
) -> Choices:
    """The choices with one unit's options. `switched` is the attack with more of its switches."""
    scenario, offers = choices.scenario, list(choices.offers)
    ignored = list(scenario.ignored)
    found, notes = options(unit, side, melee, scenario.situation, army), list(scenario.notes)
    if gone := dict.fromkeys(each.ability for each in found if each.ability in spent):
        found = [each for each in found if each.ability not in gone]
        notes.append(f"Played or switched on in this phase, so not offered: {', '.join(gone)}.")
    for option, detachments in _merged([*filter(_is_ranked, found)]):
        offers.append(Offer(option, detachments, changed := switched(option.switches)))
        ignored += [line for line in changed.ignored if option.modelled and option.ability in line]
    if gaps := dict.fromkeys(each.ability for each in found if not _is_ranked(each)):
        ignored.append(f"Not ranked for the {_PLAYERS[side]}: {', '.join(gaps)} (not modelled)")
    notes += _remarks(unit, side, scenario, melee, army)
    scenario = scenario.replace(ignored=lines(*ignored), notes=lines(*notes))
    return Choices(scenario, offers, choices.cp)


def rank(choices: Choices, exact: bool) -> dict[str, Any]:
    """The generic buffs, and the options by what each gains for a command point."""
    forms = [offer.scenario for offer in choices.offers]
    generic, scores = buffs.what_if_beside(choices.scenario, forms, exact)
    rows, idle = [], dict[str, list[str]]({player: [] for player in choices.cp})
    scored = [(choices.offers[place], score) for place, score in scores.items()]
    for offer, score in _with_best_reroll(scored, generic):
        player = _PLAYERS[offer.option.side]
        worth = buffs.worth(gain(score, generic.base), player)
        # A stratagem that backfires is worth a warning. An aura that only hinders is no option.
        if not any(worth) or (offer.option.kind == "aura" and max(worth) <= 0):
            idle[player].append(offer.option.name)
        else:
            rows.append(_row(offer, score, generic.base, choices.cp[player]))
    rows.sort(key=_standing)
    idle = {player: list(dict.fromkeys(names)) for player, names in idle.items()}
    unsolved = [each.option.name for n, each in enumerate(choices.offers) if n not in scores]
    if unsolved:
        line = f"Not ranked: {', '.join(unsolved)} (too much work: try each with `attack --with`)"
        generic = generic._replace(ignored=(*generic.ignored, line))
    return generic._asdict() | {"usable": rows, "idle": idle, "cp": choices.cp}


def _played(scenario: Scenario, asked: Question) -> Scenario:
    terms = {key: getattr(asked, key) for key in ("order", "goal", "weapon_order")}
    terms["attacker"] = _carrying(scenario.attacker, asked.effects)
    if asked.ruleset is not None:
        with in_field("ruleset"):
            terms["ruleset"] = load_ruleset(asked.ruleset, folder=None)
    return scenario.replace(**{key: value for key, value in terms.items() if value is not None})


def _carrying(unit: Unit, effects: Sequence[Effect]) -> Unit:
    return unit.replace(effects=(*unit.effects, *effects))


def _is_reroll(option: Option) -> bool:
    return option.side == "attack" and switch_key(option.ability) == COMMAND_REROLL


def _is_ranked(option: Option) -> bool:
    """The generic buffs have the Command Re-roll, even if its text was not understood."""
    return option.modelled or _is_reroll(option)


def _merged(found: Sequence[Option]) -> Iterator[tuple[Option, tuple[str, ...]]]:
    """Each option once, with every detachment that has it in the very same form."""
    alike: dict[Option, list[Option]] = {}
    for option in found:
        alike.setdefault(option._replace(detachment=""), []).append(option)
    for option, copies in alike.items():
        yield option, tuple(sorted(each.detachment for each in copies if each.detachment))


def _with_best_reroll(
    scored: Sequence[tuple[Offer, Score]], generic: buffs.WhatIf
) -> Iterator[tuple[Offer, Score]]:
    """The Command Re-roll once, where it does most. Its switch reaches only the first weapon."""
    rerolls = []
    for offer, score in scored:
        if _is_reroll(offer.option):
            rerolls.append((offer, score))
        else:
            yield offer, score
    tried = (each for each in generic.options if each.name.startswith((*buffs.buffs()["batch"],)))
    if rerolls and (best := next(tried, None)):
        same = (each.option.switches for each, score in rerolls if score == best.score)
        offer, does = rerolls[0][0], best.name.partition(" of ")[2]
        option = offer.option._replace(
            name=offer.option.ability, does=f"re-roll {does}", switches=next(same, Switches())
        )
        yield offer._replace(option=option), best.score


def _row(offer: Offer, score: Score, base: Score, cp: int | None) -> dict[str, Any]:
    option, change = offer.option, gain(score, base)
    return {
        "name": option.name,
        "kind": option.kind,
        "side": _PLAYERS[option.side],
        "cost": option.cost,
        "affordable": None if cp is None or option.cost is None else option.cost <= cp,
        "detachments": offer.detachments,
        "lender": option.lender,
        "points": option.points,
        "does": option.does,
        "condition": option.condition,
        "with": option.switches.on,
        "without": option.switches.off,
        "score": score,
        "gain": change,
        "per_cp": change.goal / option.cost if option.cost else None,
    }


def _standing(row: dict[str, Any]) -> tuple[Any, ...]:
    """Each player's stratagems, by gain for a command point, and then what costs none."""
    worth = [-part / (row["cost"] or 1) for part in buffs.worth(row["gain"], row["side"])]
    return row["side"], row["kind"] != "stratagem", worth, bool(row["condition"]), row["name"]


def _remarks(
    unit: Fielded, side: str, scenario: Scenario, melee: bool, army: Sequence[Selection] | None
) -> Iterator[str]:
    """Why some options are missing, or cannot be taken together."""
    assert unit.abilities
    abilities, player, situation = unit.abilities, _PLAYERS[side], scenario.situation
    listed = unit.members[0].selection.detachments
    current = set(map(switch_key, abilities.detachments))
    for name in sorted({*listed, *abilities.chosen}):
        if switch_key(name) not in current:
            yield f"The data has no current stratagems for the {player}'s {name}."
    if army is not None and not (listed or abilities.chosen):
        yield f"The {player}'s list names no detachment, so it has only the core stratagems."
    if army is None and abilities.detachments and not abilities.chosen:
        yield (
            f"The {player}'s detachment is not known, so each option is tried without its "
            "detachment's rule. Name the detachment to turn that on, and to see only its options."
        )
    if situation.battle_shocked if side == "attack" else situation.target_battle_shocked:
        yield f"The {player}'s unit is battle-shocked, so no stratagem can target it."
    if situation.overwatch:
        yield "In Overwatch, only the Command Re-roll and stratagems made for it are offered."
    for name in accounts.sole_stratagems(abilities, side, melee):
        yield (
            f"{name} is on for the {player}. Under the 11th edition's rules, no second stratagem "
            "can target that unit in the same phase."
        )
