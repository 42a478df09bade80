"""The names that the official app prints in a German, Spanish, French or Italian list."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from oddsmith.datasheets.markup import label
from oddsmith.datasheets.records import Ability
from oddsmith.datasheets.sources.datacards.cards import Faction
from oddsmith.datasheets.statlines import split_mode

_LANGUAGES = ("de", "es", "fr", "it")
_NAMED_IN_LISTS = ("stats", "rangedWeapons", "meleeWeapons", "wargearOptions")
_NOT_THE_NAME = re.compile(
    r"(?i)^[\W\d]+(?:(?:miniaturas?|figurines?|modell[oi]) (?:de |d'|di )?)?"
    r"|[ -](?:models?|modelle?)$"
)
_LONGEST = 100


def of_card(card: Mapping[str, object]) -> dict[str, str]:
    """Each translation of a card's own name, and of its models' and its wargear's."""
    models = [pair for line in _listed(card.get("composition")) for pair in _pairs(line)]
    parts = [*models, *_names([card.get(key) for key in _NAMED_IN_LISTS])]
    bare = ([_NOT_THE_NAME.sub("", split_mode(name)[0]) for name in pair] for pair in parts)
    found = {name: english for name, english in bare if name not in ("", english)}
    return found | dict(_pairs(card.get("name")))


def of_factions(factions: Iterable[Faction]) -> dict[str, list[str]]:
    """The translations of each detachment and enhancement, by its English name."""
    found = defaultdict[str, list[str]](list)
    for faction in factions:
        for name, english in _names([faction.detachment_names, faction.enhancement_names]):
            found[english].append(name)
    return found


def added(ability: Ability, names: Mapping[str, list[str]]) -> Ability:
    """An enhancement with its translations, or a detachment's rule with the detachment's."""
    english = {"enhancement": ability.name, "detachment": ability.detachment}.get(ability.kind, "")
    if english not in names:
        return ability
    return ability.replace(translations=dict.fromkeys(names[english], english))


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else []


def _names(value: object, depth: int = 6) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        yield from _pairs(value.get("name"))
        value = list(value.values())
    for part in _listed(value) if depth else ():
        yield from _names(part, depth - 1)


def _pairs(text: object) -> Iterator[tuple[str, str]]:
    if isinstance(text, dict):
        english, *others = (_plain(text.get(language)) for language in ("en", *_LANGUAGES))
        yield from ((name, english) for name in others if english and name not in ("", english))


def _plain(text: object) -> str:
    return label(text.replace("*", "")) if isinstance(text, str) and len(text) < _LONGEST else ""
