"""The models of a selection, one by one, and what each carries."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from oddsmith.datasheets.catalogue import Selection, Squad
from oddsmith.datasheets.lookup import counted
from oddsmith.datasheets.records import MAX_MODELS, Datasheet, Model, Size, Wargear
from oddsmith.errors import InputError, LimitError, shown
from oddsmith.names import name_key, stem, suggest
from oddsmith.warhammer.rules.profiles import Weapon


@dataclass(eq=False)
class Figure:
    """One model on the table."""

    model: Model
    carries: Counter[str]
    wounds_left: int | None = None
    """None unless it is the damaged model."""


@dataclass(eq=False)
class Member:
    """One datasheet's share of a unit: the bodyguard, or a leader."""

    selection: Selection
    is_leader: bool
    figures: list[Figure] = field(default_factory=list)
    fallen: list[Figure] = field(default_factory=list)
    """The models that it has lost, which are not among `figures`."""
    place: int = 0
    """Among its selection's members: 0, or a leader's place from 1."""
    points: float | None = None
    notes: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)

    @property
    def sheet(self) -> Datasheet:
        """Its datasheet."""
        return self.selection.datasheet

    @property
    def size(self) -> int:
        """Its starting strength."""
        return len(self.figures) + len(self.fallen)


def unit_name(members: Sequence[Member]) -> str:
    """Such as "5 Ash Wardens + Warden Captain", or "3 of 5 Ash Wardens" after losses."""
    return " + ".join(map(_counted_name, members))


def _counted_name(member: Member) -> str:
    if member.fallen:
        return f"{len(member.figures)} of {member.size} {member.sheet.name}"
    return f"{member.size} {member.sheet.name}" if member.size > 1 else member.sheet.name


def unit_points(members: Sequence[Member]) -> float | None:
    """A unit's price with its leaders', if all are known."""
    prices = [member.points for member in members if member.points is not None]
    return sum(prices) if len(prices) == len(members) else None


def equip(selection: Selection, is_leader: bool = False) -> Member:
    """A selection's own models, without its leaders'."""
    member, sheet = Member(selection, is_leader), selection.datasheet
    squads = selection.models if isinstance(selection.models, tuple) else ()
    total = (
        sum(s.count for s in squads) if isinstance(selection.models, tuple) else selection.models
    )
    if (total or 0) > MAX_MODELS:
        raise LimitError(f"{sheet.name} has {total:,} models; the limit is {MAX_MODELS}.")
    size = sheet.composition(total) if total else sheet.compositions[0]
    if size.total > (most := max(each.total for each in sheet.compositions)) and not squads:
        member.notes.append(f"{sheet.name} has at most {most} models; {total} were used.")
    if squads:
        for squad in squads:
            figures = _figures(_kind(member, squad, size), squad.count)
            _share_out(member, figures, squad.wargear)
            member.figures += figures
    else:
        for model in sheet.models:
            member.figures += _figures(model, size.models.get(model.name, 0))
    _line_up(member)
    _share_out(member, member.figures, selection.wargear)
    _line_up(member)
    member.points = selection.points
    if member.points is None and size.points is not None:
        prices = {item.key: item.points or 0 for item in sheet.wargear}
        extras = sum(prices[key] * n for f in member.figures for key, n in f.carries.items())
        member.points = size.points + extras
    return member


def _line_up(member: Member) -> None:
    """Put the models in the datasheet's order, so that a list's own order changes no answer."""
    kinds, items = [model.name for model in member.sheet.models], member.sheet.wargear
    member.figures.sort(
        key=lambda f: (kinds.index(f.model.name), _changed(f), [-f.carries[i.key] for i in items])
    )


def _figures(model: Model, count: int) -> list[Figure]:
    return [Figure(model, +Counter(model.wargear)) for _ in range(count)]


def _kind(member: Member, squad: Squad, size: Size) -> Model:
    """The kind of model that a list's name means."""
    models = member.sheet.models
    words = set(stem(squad.model).split())

    def likeness(model: Model) -> tuple[bool, float, int]:
        own = set(stem(model.name).split())
        shared = len(words & own) / max(len(words | own), 1)
        return model.name == squad.model, shared, size.models.get(model.name, 0)

    best = max(models, key=likeness)
    differ = len({(m.toughness, m.wounds, m.save, m.invuln) for m in models}) > 1
    if likeness(best)[1] < 1 and (differ or not squad.wargear) and len(models) > 1:
        member.notes.append(f"{member.sheet.name}: {squad.model!r} was taken to be {best.name!r}.")
    return best


def items_named(sheet: Datasheet, name: str) -> list[Wargear]:
    """The datasheet's items that have this key or name."""
    return (
        [item for item in sheet.wargear if item.id == name]
        or [i for i in sheet.wargear if name_key(i.name) == name_key(name)]
        or [item for item in sheet.wargear if stem(item.name) == stem(name)]
    )


def _share_out(member: Member, figures: Sequence[Figure], totals: Mapping[str, int] | None) -> None:
    """Change what some models carry until it comes to these totals."""
    if not totals or not figures:
        return
    sheet = member.sheet
    held = sum((figure.carries for figure in figures), Counter[str]())
    wanted = Counter[str]()
    for name, count in totals.items():
        if count > 20 * MAX_MODELS:
            raise LimitError(f"{sheet.name} cannot carry {count:,} of {name!r}.")
        if items := items_named(sheet, name):
            item = max(items, key=lambda item: held[item.key] - wanted[item.key])
            wanted[item.key] += count
        elif stem(name) not in (stem(a.name) for a in sheet.abilities if a.basis != "retired"):
            member.ignored.append(f"{sheet.name}: {name} (not on the datasheet)")
    slots = {item.key: item.slot for item in sheet.wargear}
    spare = held - wanted
    for key in sorted((wanted - held).elements(), key=list(slots).index):
        takers = {option.model for option in sheet.options if key in option.takes}
        figure = max(figures, key=lambda f: _fit(f, key, takers, spare, slots))
        if old := next((k for k in +figure.carries if spare[k] and slots[k] == slots[key]), None):
            figure.carries[old] -= 1
            spare[old] -= 1
        figure.carries[key] += 1
    for key in spare.elements():
        holders = [figure for figure in reversed(figures) if figure.carries[key]]
        loser = max(holders, key=lambda f: (f.carries[key], _changed(f), f.carries.total()))
        loser.carries[key] -= 1
    for figure in figures:
        figure.carries = +figure.carries


def _changed(figure: Figure) -> bool:
    return bool(figure.carries - Counter(figure.model.wargear))


def _fit(
    figure: Figure, key: str, takers: set[str], spare: Counter[str], slots: Mapping[str, str]
) -> tuple[int, ...]:
    """How likely it is that this model is the one to carry an item."""
    alike = [k for k in figure.carries.elements() if slots[k] == slots[key]]
    return (
        not takers or "" in takers or figure.model.name in takers or key in figure.model.wargear,
        any(spare[k] for k in alike),
        -figure.carries[key],
        -len(alike),
    )


def choose(members: Sequence[Member], names: Sequence[str], melee: bool) -> frozenset[int]:
    """The identities of the profiles that these names mean.

    A weapon that nobody carries is taken as its options allow, and a number before the name says
    how many.
    """
    chosen: set[int] = set()
    for text in names:
        count, name = None, text
        if not is_weapon(members, text):
            count, name = counted(text)
        if count is not None and not 0 < count <= MAX_MODELS:
            raise InputError(f"{shown(text)}: give from 1 to {MAX_MODELS}.", field="weapons")
        named = [(m, i, w) for m in members for i, w in profiles_named(m, name)]
        if not (fitting := [each for each in named if each[2].melee == melee]):
            raise InputError(_no_weapon(members, name, melee, bool(named)), field="weapons")
        held = [(m, i, w) for m, i, w in fitting if any(f.carries[i.key] for f in m.figures)]
        member, item, _ = (held or fitting)[0]
        _arm(member, item, count)
        meant = held if held and count is None else [e for e in fitting if e[1] is item]
        chosen |= {id(profile) for *_, profile in meant}
    return frozenset(chosen)


def is_weapon(members: Sequence[Member], name: str) -> bool:
    """Whether a name is that of a weapon or a profile on their datasheets."""
    return any(profiles_named(member, name) for member in members)


def profiles_named(member: Member, name: str) -> list[tuple[Wargear, Weapon]]:
    """By the weapon's name, the profile's, or the end of that, as in "supercharge"."""
    if whole := [(item, p) for item in items_named(member.sheet, name) for p in item.profiles]:
        return whole
    key = name_key(name)
    return [
        (item, profile)
        for item in member.sheet.wargear
        for profile in item.profiles
        if name_key(profile.name) in (key, f"{name_key(item.name)} {key}")
    ]


def _no_weapon(members: Sequence[Member], name: str, melee: bool, other_kind: bool) -> str:
    if other_kind:
        fix = "a ranged weapon. Leave out --melee" if melee else "a melee weapon. Add --melee"
        return f"{shown(name)} is {fix}."
    items = [item for member in members for item in member.sheet.wargear]
    known = {p.name or i.name: 0 for i in items for p in i.profiles if p.melee == melee}
    hint = suggest(name, known) if known else ""
    return f"{unit_name(members)} has no weapon {shown(name)}. {hint}"


def _arm(member: Member, item: Wargear, count: int | None) -> None:
    """Give an item to `count` models, or else to as many as the datasheet's options allow."""
    options = [option for option in member.sheet.options if item.key in option.takes]
    have = sum(figure.carries[item.key] for figure in member.figures)
    if count is None and have:
        return
    for option in options:
        takers = [f for f in member.figures if option.model in ("", f.model.name)]
        free = [figure for figure in reversed(takers) if not figure.carries[item.key]]
        for figure in free[: option.takers(member.size)]:
            figure.carries = figure.carries - Counter(option.replaces) + Counter(option.takes)
    allowed = sum(figure.carries[item.key] for figure in member.figures)
    wanted = count or allowed or 1
    for _ in range(wanted - allowed):
        min(reversed(member.figures), key=lambda f: f.carries[item.key]).carries[item.key] += 1
    for _ in range(allowed - wanted):
        max(member.figures, key=lambda f: f.carries[item.key]).carries[item.key] -= 1
    if wanted > allowed:
        reason = f"the data allows {allowed}" if allowed else "the data does not say who may"
        member.notes.append(f"{member.sheet.name}: {wanted} × {item.name} taken, though {reason}.")
    elif count is None:
        member.notes.append(
            f"{member.sheet.name}: {wanted} × {item.name} taken, the most that the data allows. "
            f"For another number, write it first: '1 {item.name}'."
        )
