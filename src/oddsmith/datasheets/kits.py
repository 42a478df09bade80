"""What a datasheet's options let one model carry, and what that uses of the unit's allowances."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, combinations_with_replacement
from operator import le
from typing import NamedTuple

from oddsmith.datasheets.records import Datasheet, Model, Option
from oddsmith.errors import LimitError

MAX_KITS = 5000
_LACKS_LIMITS = {
    "40kdc": "the default data lacks some limits, such as '1 in 10' and 'all or none'; "
    "`oddsmith data update` gets the printed ones",
    "bsdata": "limits that several options share, or that grow with the unit, are not read from "
    "BSData",
}


class Kit(NamedTuple):
    """All that one model carries."""

    carries: Counter[str]
    picked: tuple[Option, ...] = ()
    uses: tuple[int, ...] = ()
    """How much of each allowance."""
    sides: tuple[int, ...] = ()
    """For each choice that models make `together`: 1 if it does, -1 if it refuses, else 0."""


class Armoury:
    """A datasheet's options at one size.

    A unit is legal if its kits' `uses` fit `allowances`, and no two take opposite `sides`.
    """

    def __init__(self, sheet: Datasheet, models: Sequence[Model]) -> None:
        """`models` has an entry for each model of the unit."""
        self._sheet, size = sheet, len(models)
        self._options = [each for each in sheet.options if each.takers(size) and not each.shorthand]
        self._capped = [each for each in self._options if each.most or each.per_models]
        self._limits = [limit for limit in sheet.limits if not limit.each_model]
        self._joint: dict[object, list[Option]] = {}
        for option in (each for each in self._options if each.together):
            self._joint.setdefault(option.choice or id(option), []).append(option)
        # No limit makes the default wargear illegal.
        self.allowances = [option.takers(size) for option in self._capped] + [
            max(limit.allows(size), sum(limit.counted(m.name, m.wargear) for m in models))
            for limit in self._limits
        ]

    def kits(self, model: Model, matter: Collection[str]) -> list[Kit]:
        """The cheapest way to each set of the items that `matter`. The default is the first."""
        default = +Counter(model.wargear)
        ways = [(self._kit(model, default, ()), default)]
        for choice in self._choices(model, matter):
            found: dict[object, tuple[Kit, Counter[str]]] = {}
            for way in ways:
                for picks in _picks(choice):
                    if (after := self._after(*way, picks, model)) is not None:
                        kit, stock = after
                        key = _frozen(kit.carries), _frozen(stock), kit.uses, kit.sides
                        found.setdefault(key, after)
                if len(found) > MAX_KITS:
                    raise LimitError(f"one {model.name} can be armed in over {MAX_KITS:,} ways.")
            ways = list(found.values())
        alike: dict[object, list[Kit]] = {}
        for kit in sorted((kit for kit, _ in ways), key=lambda k: (sum(k.uses), len(k.picked))):
            if not kit.picked or self._may_carry(kit):
                own = alike.setdefault(_frozen(kit.carries, matter), [])
                if not kit.picked or not any(uses_no_more(other, kit) for other in own):
                    own.append(kit)
        return sorted((kit for own in alike.values() for kit in own), key=lambda k: len(k.picked))

    def is_uncapped(self, option: Option) -> bool:
        """Whether no limit is given for an option, by a source that leaves some out."""
        return (
            self._sheet.source in _LACKS_LIMITS
            and not (option.most or option.per_models)
            and not any(
                limit.counted(option.model, option.takes)
                for limit in self._limits
                if not limit.model
            )
        )

    def _choices(self, model: Model, matter: Collection[str]) -> list[list[Option]]:
        """The options that bear on these items, by choice. Those that need another come last."""
        own = [option for option in self._options if option.model in ("", model.name)]
        needed = {
            key
            for option in own
            if any(key in matter for key in option.takes)
            for key in option.replaces.keys() - model.wargear.keys()
        }
        choices: dict[object, list[Option]] = {}
        for number, option in enumerate(own):
            if any(key in matter or key in needed for key in (*option.takes, *option.replaces)):
                choices.setdefault(option.choice or number, []).append(option)
        return sorted(
            choices.values(),
            key=lambda choice: all(each.replaces.keys() - model.wargear.keys() for each in choice),
        )

    def _after(
        self, kit: Kit, stock: Counter[str], picks: Sequence[Option], model: Model
    ) -> tuple[Kit, Counter[str]] | None:
        """A kit with more options. `stock` is the default wargear that is still free to go.

        A default item that an option gives is not given up again, or swaps could go in circles.
        """
        if not picks:
            return kit, stock
        carries, stock = kit.carries.copy(), stock.copy()
        for option in picks:
            stock.subtract({key: n for key, n in option.replaces.items() if key in model.wargear})
            stock.subtract(option.keeps)
            carries.subtract(option.replaces)
            if min((*stock.values(), *carries.values()), default=0) < 0:
                return None
            carries.update(option.takes)
        kit = self._kit(model, +carries, (*kit.picked, *picks))
        if any(used > most for used, most in zip(kit.uses, self.allowances, strict=True)):
            return None
        return kit, stock

    def _kit(self, model: Model, carries: Counter[str], picked: tuple[Option, ...]) -> Kit:
        options, choices = set(map(id, picked)), {each.choice for each in picked} - {""}
        uses = [int(id(option) in options) for option in self._capped]
        uses += [(cap.choice in choices) + cap.counted(model.name, carries) for cap in self._limits]
        sides = (_side(choice, model, carries, picked) for choice in self._joint.values())
        return Kit(carries, picked, tuple(uses), tuple(sides))

    def _may_carry(self, kit: Kit) -> bool:
        limits = (limit for limit in self._sheet.limits if limit.each_model)
        return all(sum(kit.carries[key] for key in each.items) <= each.most for each in limits)


def _side(
    choice: Sequence[Option], model: Model, carries: Counter[str], picked: Sequence[Option]
) -> int:
    """A model refuses by keeping what the choice replaces, or by joining a rival for it."""
    if any(option in choice for option in picked):
        return 1
    free = sum((Counter(each.replaces) for each in picked if each.together), carries)
    return -any(o.model in ("", model.name) and Counter(o.replaces) <= free for o in choice)


def uses_no_more(kit: Kit, other: Kit) -> bool:
    """Whether a kit is legal wherever another is."""
    return all(map(le, kit.uses, other.uses)) and all(
        ours in (0, theirs) for ours, theirs in zip(kit.sides, other.sides, strict=True)
    )


def _frozen(items: Counter[str], only: Collection[str] | None = None) -> frozenset[object]:
    return frozenset(
        each for each in items.items() if each[1] and (only is None or each[0] in only)
    )


def _picks(choice: Sequence[Option]) -> Iterator[tuple[Option, ...]]:
    """Each handful that one model may pick from a choice, the empty one first."""
    for count in range(1 + max(option.picks or 1 for option in choice)):
        for picks in combinations_with_replacement(choice, count):
            if all(one is not other or one.repeats for one, other in combinations(picks, 2)):
                yield picks


def doubts(sheet: Datasheet) -> list[str]:
    """What the data cannot tell about a unit's legal wargear."""
    lines = list(sheet.doubts)
    if sheet.options and sheet.source in _LACKS_LIMITS:
        lines.append(_LACKS_LIMITS[sheet.source])
    if sheet.source == "wahapedia" and not all(option.choice for option in sheet.options):
        lines.append(
            "an older oddsmith imported it, without shared limits and footnotes; import it again"
        )
    elif any(_may_overlap(*pair) for pair in combinations(sheet.options, 2)):
        lines.append(
            "the data does not say whether its options exclude each other or share a limit, so "
            "each was allowed in full"
        )
    given = {key for model in sheet.models for key in model.wargear}
    for _ in range(2):
        given |= {k for each in sheet.options if given >= each.replaces.keys() for k in each.takes}
    if idle := [item.name for item in sheet.wargear if item.profiles and item.key not in given]:
        lines.append(f"the data does not say who may take {', '.join(idle)}")
    return [f"{sheet.name}: {line}" for line in lines]


def _may_overlap(one: Option, other: Option) -> bool:
    """Two additions, or two limited swaps of one item, might be one printed list."""
    limited = all(each.most or each.per_models for each in (one, other))
    return (
        not (one.choice or other.choice)
        and (one.model, one.replaces) == (other.model, other.replaces)
        and (limited or not one.replaces)
    )
