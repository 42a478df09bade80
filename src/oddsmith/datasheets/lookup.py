"""From a player's words to a datasheet."""

import re
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache

from oddsmith import values
from oddsmith.datasheets.catalogue import Catalogue, Entry, Scope, Selection
from oddsmith.datasheets.records import EDITIONS, MAX_MODELS, SOURCES, Datasheet
from oddsmith.datasheets.swaps import swapped
from oddsmith.errors import InputError, LimitError, in_field, shown
from oddsmith.names import holds, mentions, name_key, nearest, offer, stem, suggest, tidy

MAX_LEADERS = 4
_COUNTED = re.compile(r"(\d{1,9})(?: ?[x×])? (.+)", re.IGNORECASE)
_IN_FACTION = re.compile(r"(.+?) ?\(([^()]+)\)")
_ARMED = re.compile(r"(?:^|(?<=[+\]]))([^+\[\]]*)\[([^\[\]]*)\]")

# One faction under the names that sources and players give it, and those that share its units.
_FAMILIES = (
    (
        ("Adeptus Astartes", "Space Marines"),
        (
            "Black Templars",
            "Blood Angels",
            "Crimson Fists",
            "Dark Angels",
            "Deathwatch",
            "Imperial Fists",
            "Iron Hands",
            "Raven Guard",
            "Salamanders",
            "Space Wolves",
            "Ultramarines",
            "White Scars",
        ),
    ),
    (("Aeldari", "Craftworlds", "Asuryani", "Eldar"), ("Ynnari", "Harlequins")),
    (("Agents of the Imperium", "Imperial Agents"), ()),
    (("Astra Militarum", "Imperial Guard"), ()),
    (("Adepta Sororitas", "Sisters of Battle"), ()),
    (("Chaos Space Marines", "Heretic Astartes"), ()),
    (("Chaos Daemons", "Legiones Daemonica"), ()),
)


class UnknownUnitError(InputError):
    """No datasheet has this name."""


class AmbiguousUnitError(InputError):
    """Several datasheets have this name."""


def read_scope(faction: object = None, edition: object = None, source: object = None) -> Scope:
    """A scope from a user's words, any of which may be None."""
    words = {"faction": "", "edition": "", "source": ""}
    for field, value in zip(words, (faction, edition, source), strict=True):
        with in_field(field):
            text = "" if value is None else values.text(value)
            if text and field == "edition":
                text = values.word_from(re.sub(r"^(\d+)(th)?$", r"\1e", text), EDITIONS)
            if text and field == "source":
                text = values.word_from(text.removeprefix("wh"), SOURCES)
        words[field] = text
    return Scope(**words)


def counted(text: str) -> tuple[int | None, str]:
    """The number that starts a text such as `10x Ash Wardens`, if one does, and the rest."""
    match = _COUNTED.fullmatch(text := tidy(text))
    return (int(match[1]), match[2]) if match else (None, text)


def kin(faction: str) -> list[str]:
    """A faction's other names, then the factions that it shares units with."""
    key = name_key(faction)
    for names, members in _FAMILIES:
        if key in map(name_key, names + members):
            return [*names, *members]
    return []


@lru_cache(maxsize=1024)
def family(faction: str) -> str:
    """What all the factions that share their units have in common."""
    return stem((kin(faction) or [faction])[0])


def _is_branch(faction: str) -> bool:
    return any(faction in members for _, members in _FAMILIES)


def preferred(entries: Sequence[Entry]) -> list[Entry]:
    """The entries of one source for each faction, the user's aside.

    Game Datacards has the factions for which it is current, and the next source has the rest.
    """
    others = {entry.source for entry in entries} - {"user", "datacards"}
    sources = ("datacards", *sorted(others, key=SOURCES.index)[:1])
    found = [entry for entry in entries if entry.source in sources]
    first = {family(e.faction): e.source for e in sorted(found, key=lambda e: -e.precedence)}
    return [entry for entry in found if entry.source == first[family(entry.faction)]]


def _factions(wanted: str, known: Iterable[str]) -> set[str]:
    """The known factions that a user's word means: itself, its aliases and its parent."""
    keys = {name_key(wanted)}
    for names, members in _FAMILIES:
        if not keys.isdisjoint(map(name_key, names + members)):
            keys |= set(map(name_key, names))
    known = set(known)
    words = set(stem(wanted).split())
    return {f for f in known if name_key(f) in keys} or {
        f for f in known if words <= set(stem(f).split())
    }


def in_scope(catalogue: Catalogue, scope: Scope) -> list[Entry]:
    """The catalogue's entries within a scope. A scope that holds nothing is an error."""
    return list(_by_key(catalogue.now(), scope).values())


@lru_cache(maxsize=128)
def _by_key(catalogue: Catalogue, scope: Scope) -> dict[str, Entry]:
    return {entry.key: entry for entry in _in_scope(catalogue, scope)}


def _in_scope(catalogue: Catalogue, scope: Scope) -> list[Entry]:
    entries = [
        entry
        for entry in catalogue.entries()
        if scope.edition in ("", entry.edition) and scope.source in ("", entry.source)
    ]
    if not entries and (scope.edition or scope.source):
        what = " ".join(filter(None, (scope.edition, scope.source)))
        raise UnknownUnitError(
            f"there are no {what} datasheets yet. Add some with 'oddsmith data fetch' or "
            "'oddsmith data import'."
        )
    if not scope.faction:
        return entries
    known = sorted({entry.faction for entry in entries if entry.faction})
    if not (factions := _factions(scope.faction, known)):
        hint = suggest(scope.faction, known)
        raise UnknownUnitError(f"there is no faction {shown(scope.faction)}. {hint}")
    # The default source files a chapter's units under its parent, and Game Datacards does not.
    branches = (
        () if any(map(_is_branch, (*factions, scope.faction.title()))) else kin(min(factions))
    )
    return [
        entry
        for entry in entries
        if entry.faction in factions or (entry.source == "datacards" and entry.faction in branches)
    ]


def corrected(catalogue: Catalogue, keys: Sequence[str]) -> list[Datasheet]:
    """The datasheets of these keys, with the user's corrections."""
    sheets = catalogue.datasheets(keys)
    for correction in catalogue.corrections():
        sheets = [correction.apply(s) if correction.concerns(s) else s for s in sheets]
    return sheets


def find(catalogue: Catalogue, name: str, scope: Scope = Scope()) -> Datasheet:  # noqa: B008
    """The datasheet of this name. `Name (Faction)` also names its faction.

    The newest edition wins, then the user's own unit, then the sources in their order.
    """
    return corrected(catalogue, [_entry(catalogue, name, scope).key])[0]


@lru_cache(maxsize=4)
def _by_stem(catalogue: Catalogue) -> dict[str, list[Entry]]:
    index: dict[str, list[Entry]] = {}
    for entry in catalogue.entries():
        index.setdefault(stem(entry.name), []).append(entry)
    return index


def _named(catalogue: Catalogue, name: str, keys: Container[str] | None = None) -> list[Entry]:
    alike = _by_stem(catalogue.now()).get(stem(name), ())
    close = [entry for entry in alike if keys is None or entry.key in keys]
    return [entry for entry in close if name_key(entry.name) == name_key(name)] or close


def _entry(catalogue: Catalogue, name: str, scope: Scope, home: Datasheet | None = None) -> Entry:
    """`home` is a datasheet whose faction and source settle a tie."""
    entries = _by_key(catalogue.now(), scope)
    found = [entries[name]] if name in entries else _named(catalogue, name, entries)
    if not found and (match := _IN_FACTION.fullmatch(tidy(name))):
        return _entry(catalogue, match[1], scope._replace(faction=match[2]), home)
    if not found:
        raise UnknownUnitError(_unknown(catalogue, name, list(entries.values())))
    if len(found) == 1:
        return found[0]

    edition = min((entry.edition for entry in found), key=EDITIONS.index)
    leading = preferred([entry for entry in found if entry.edition == edition])

    def rank(entry: Entry) -> tuple[int, ...]:
        return (
            EDITIONS.index(entry.edition),
            entry.source != "user",
            home is not None and entry.source != home.source,
            entry not in leading,
            0 if entry in leading else SOURCES.index(entry.source),
            home is not None and entry.faction != home.faction,
            name_key(entry.faction) != name_key(scope.faction),
            entry.legends,
            _is_branch(entry.faction),
        )

    first = min(map(rank, found))
    best = [entry for entry in found if rank(entry) == first]
    if len(best) > 1:
        labels = [f"{entry.name} ({entry.faction})" for entry in best]
        labels = labels if len(set(labels)) == len(best) else [entry.key for entry in best]
        raise AmbiguousUnitError(
            f"{shown(name)} names {len(best)} datasheets. Write one of: "
            f"{', '.join(map(repr, labels))}."
        )
    return best[0]


def matches(text: str, entries: Sequence[Entry]) -> list[Entry]:
    """The entries whose names hold every word of a text, shortest first; else the nearest."""
    words = [word for word in name_key(text).split() if mentions(stem(text), word)]
    if holding := [e for e in entries if all(holds(e.name, word) for word in words)]:
        return sorted(holding, key=lambda entry: len(entry.name))
    close = nearest(text, {entry.name: 0 for entry in entries}, 5)
    return [entry for name in close for entry in entries if entry.name == name]


def _unknown(catalogue: Catalogue, name: str, entries: Sequence[Entry]) -> str:
    if elsewhere := _named(catalogue, name):
        places = dict.fromkeys(f"{e.faction} ({e.edition}, {e.source})" for e in elsewhere)
        return f"{shown(name)} is not among the datasheets asked for. It is in {', '.join(places)}."
    close = list(dict.fromkeys(entry.name for entry in matches(name, entries)))[:6]
    hint = offer(close, "Try 'oddsmith data list'.")
    return f"no datasheet is named {shown(name)}. {hint}"


def select(catalogue: Catalogue, text: str, scope: Scope = Scope()) -> Selection:  # noqa: B008
    """The unit that a text such as `5 Ash Wardens + Warden Captain` describes.

    Changes of wargear may follow, in square brackets.
    """
    if armed := [m for m in _ARMED.finditer(text) if not _is_name(catalogue, m[1], m[0])]:
        names = _ARMED.sub(lambda m: m[0] if _is_name(catalogue, m[1], m[0]) else m[1], text)
        return swapped(select(catalogue, names, scope), tidy(", ".join(m[2] for m in armed)))
    parts = [part.strip() for part in text.split("+")]
    if not all(map(name_key, parts)):
        raise InputError(f"{shown(text)} is not like '10 Unit' or '5 Unit + Leader'.")
    if len(parts) > MAX_LEADERS + 1:
        raise LimitError(f"{shown(text)} has more than {MAX_LEADERS} leaders.")
    unit = _part(catalogue, parts[0], scope, None)
    within = Scope(edition=unit.datasheet.edition)
    leaders = [_part(catalogue, part, within, unit.datasheet) for part in parts[1:]]
    if len(leaders) == 1 and leads(unit.datasheet, leaders[0].datasheet):
        unit, leaders = leaders[0], [unit]
    return Selection(unit.datasheet, unit.models, leaders=tuple(leaders))


def _is_name(catalogue: Catalogue, before: str, text: str) -> bool:
    """Whether the brackets belong to a name, as in `Ash Wardens [Legends]`."""
    return bool(before.strip()) and any(_named(catalogue, n) for n in (text, counted(text)[1]))


def leads(leader: Datasheet, unit: Datasheet) -> bool:
    """Whether the data lets one join the other."""
    return stem(unit.name) in map(stem, leader.leads)


def _part(catalogue: Catalogue, text: str, scope: Scope, home: Datasheet | None) -> Selection:
    count, name = counted(text)
    if count is not None and _named(catalogue, text):
        count, name = None, text
    if count is not None and not 0 < count <= MAX_MODELS:
        raise InputError(f"{shown(text)}: a unit has from 1 to {MAX_MODELS} models.")
    [sheet] = corrected(catalogue, [_entry(catalogue, name, scope, home).key])
    return Selection(sheet, count)
