"""Wargear written after a unit's name, as in `5 Wardens [2 x Lance for Rifle, Chief: Lantern]`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from oddsmith.datasheets.catalogue import Selection, Squad
from oddsmith.datasheets.records import Datasheet, Model
from oddsmith.errors import InputError, shown
from oddsmith.names import name_key, stem, suggest

_NOTE = "The wargear in brackets is taken as written, legal or not."
_NUMBER = re.compile(r"(\d{1,4})(?: ?[x×])? (.+)", re.IGNORECASE)
_PREFIX = re.compile(r"\s*(?:(\d{1,4}) ?[x×] |([^:]+):)", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;:+]|(?<= )for(?= )", re.IGNORECASE)


@dataclass
class _Bearer:
    place: int
    """0 in the unit itself, or its leader's place from 1."""
    sheet: Datasheet
    model: Model
    peers: int
    """How many of its kind there are."""
    carries: Counter[str]
    changed: bool = False


def swapped(unit: Selection, changes: str) -> Selection:
    """A unit with these changes to its own default wargear and its leaders'."""
    members = [unit, *unit.leaders]
    bearers = [each for place, member in enumerate(members) for each in _bearers(place, member)]
    for sheet in (member.datasheet for member in members):
        for name in [sheet.name] + [m.name for m in sheet.models] + [i.name for i in sheet.wargear]:
            changes = changes.replace(name, _plain(name))
    for change in re.split("[,;]", changes):
        if name_key(change) not in ("", "default wargear"):
            _make(change.strip(" *"), bearers)
    for place in {each.place for each in bearers if each.changed}:
        own = (each for each in bearers if each.place == place)
        squads = tuple(Squad(b.model.name, 1, dict(b.carries) if b.changed else None) for b in own)
        members[place] = replace(members[place], models=squads, notes=(_NOTE,))
    return replace(members[0], leaders=tuple(members[1:]))


def _plain(name: str) -> str:
    """A name without what would end it in a list of changes."""
    return _SEPARATOR.sub(" ", name)


def _is(name: str, text: str) -> bool:
    return stem(_plain(name)) == stem(text)


def _bearers(place: int, member: Selection) -> list[_Bearer]:
    sheet, count = member.datasheet, member.models
    size = sheet.composition(count) if isinstance(count, int) else sheet.compositions[0]
    return [
        _Bearer(place, sheet, model, size.models[model.name], +Counter(model.wargear))
        for model in sheet.models
        for _ in range(size.models.get(model.name, 0))
    ]


def _make(change: str, bearers: Sequence[_Bearer]) -> None:
    """Give one change to models that have had none, the rank and file first."""
    count, rest = 1, change
    while prefix := _PREFIX.match(rest):
        rest = rest[prefix.end() :].strip()
        if prefix[1]:
            count = int(prefix[1])
        else:
            bearers = _called(prefix[2].strip(), bearers)
    gained, lost = [*re.split(r"(?i) for |^no ", rest, maxsplit=1), ""][:2]
    takes, gives = _counts(gained, bearers), _counts(lost, bearers)
    if not (count and (takes or gives)):
        raise InputError(f"{shown(change)} is not like '2 x New item for Old item'.")
    able = [(each, swap) for each in bearers if (swap := _swap(each, takes, gives))]
    if len(able) < count:
        raise InputError(f"{shown(change)}: {len(able)} of the models can make this change.")
    able.sort(key=lambda p: (p[0].changed, not _offered(p[0], p[1][0]), p[0].place, -p[0].peers))
    for bearer, (new, old) in able[:count]:
        if not old:
            _check_addition(change, bearer, new)
        bearer.carries, bearer.changed = bearer.carries - old + new, True


def _called(name: str, bearers: Sequence[_Bearer]) -> list[_Bearer]:
    found = [each for each in bearers if name_key(_plain(each.model.name)) == name_key(name)]
    found = found or [b for b in bearers if _is(b.model.name, name) or _is(b.sheet.name, name)]
    if not found:
        hint = suggest(name, {each.model.name: 0 for each in bearers})
        raise InputError(f"the unit has no model {shown(name)}. {hint}")
    return found


def _counts(text: str, bearers: Sequence[_Bearer]) -> Counter[str]:
    """The names in a text such as `2 Pike + Lantern`."""
    known = {item.name: 0 for each in bearers for item in each.sheet.wargear}
    counts = Counter[str]()
    for name in (part.strip() for part in text.split("+")):
        count = 1
        if (match := _NUMBER.fullmatch(name)) and not any(_is(each, name) for each in known):
            count, name = int(match[1]), match[2]
        if any(_is(each, name) for each in known):
            counts[name] += count
        elif name_key(name) not in ("", "nothing"):
            raise InputError(f"there is no wargear {shown(name)} here. {suggest(name, known)}")
    return counts


def _swap(
    bearer: _Bearer, takes: Counter[str], gives: Counter[str]
) -> tuple[Counter[str], Counter[str]] | None:
    """The keys that a model would gain and lose, if it can."""
    new, old = Counter[str](), Counter[str]()
    for names, keys in ((gives, old), (takes, new)):
        for name, count in names.items():
            items = [item for item in bearer.sheet.wargear if _is(item.name, name)]
            items.sort(key=lambda item: name_key(_plain(item.name)) != name_key(name))
            if keys is old:
                items = [item for item in items if bearer.carries[item.key] >= count]
            else:
                items.sort(key=lambda item: (item.key in old, not _offered(bearer, {item.key: 1})))
            if not items:
                return None
            keys[items[0].key] += count
    return (new, old) if old <= bearer.carries else None


def _offered(bearer: _Bearer, items: Counter[str] | dict[str, int]) -> bool:
    own = [each for each in bearer.sheet.options if each.model in ("", bearer.model.name)]
    return all(any(key in option.takes for option in own) for key in items)


def _check_addition(change: str, bearer: _Bearer, new: Counter[str]) -> None:
    """Refuse what was surely meant as a swap, since the model would fire both weapons."""
    names = {item.key: item.name for item in bearer.sheet.wargear}
    changes = [(Counter(each.takes), Counter(each.replaces)) for each in bearer.sheet.options]
    regained = {key for takes, replaces in changes if replaces <= takes for key in takes - replaces}
    for key in sorted(new.keys() - bearer.model.wargear.keys()):
        losses = [replaces - takes for takes, replaces in changes if key in takes]
        if losses and all(each.keys() - regained for each in losses):
            old = max(losses, key=lambda each: each <= bearer.carries)
            swap = f"{names[key]} for {' + '.join(names[each] for each in old)}"
            raise InputError(f"{shown(change)}: say what it replaces, as in {swap!r}.")
